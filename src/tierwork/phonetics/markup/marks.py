"""What the conventions have in common: names of events, double parentheses, and punctuation."""

from dataclasses import replace
from unicodedata import category

from tierwork.phonetics.markup.tokens import Token, TokenType

_NAMES: dict[TokenType, str] = {
    "pause": "p p: pau pause sil silence sp eps s /s",
    "hesitation": 'fil fp filler filled_pause hes hesitation uh uhm um er erm eh ah mm hm hmm äh ähm häs "ah "ahm h"as',
    "unclear": "unk unknown oov usb spn uu % ? ?? ??? xxx unclear inaudible unintelligible indistinct unverständlich "
    "spoken_noise foreign",
    "speaker_noise": "spk speaker_other br breath breathing inhale exhale sigh sighs laugh laughs laughing laughter lg "
    "cough coughs coughing cg ls lipsmack lip_smack smack mouth sniff sneeze yawn throat throat_clear clears_throat "
    "vocnoise vocalized_noise atmen lachen husten räuspern schmatzen schlucken",
    "background_noise": "noise music applause",
}
EVENTS = {name: type for type, names in _NAMES.items() for name in names.split()}

_READ_ALOUD = frozenset("%‰&@#§")
_DRAWN = frozenset("<>|~`´♪♫")


def event(label: str) -> Token:
    """The token for a name between two brackets. One that is not known is taken for a background noise.

    >>> event("[Lip smack]").type, event("<p:>").type, event("[door]").type
    ('speaker_noise', 'pause', 'background_noise')
    """
    return Token(label, EVENTS.get(event_name(label), "background_noise"))


def event_name(label: str) -> str:
    """The name between an event's brackets, as `EVENTS` spells it."""
    return "_".join(label[1:-1].lower().replace("-", " ").split())


def may_be_speech(token: Token) -> bool:
    """Whether a token is a noise only for its square brackets, which some transcribers put round overlapping speech.

    >>> may_be_speech(event("[I know]")), may_be_speech(event("[loud cough]"))
    (True, False)
    """
    is_bracketed = token.type == "background_noise" and token.label.startswith("[")
    return is_bracketed and EVENTS.keys().isdisjoint(event_name(token.label).split("_"))


def is_mark(character: str) -> bool:
    """Whether a character is punctuation, in any script. Signs that are read aloud, such as `%`, are not."""
    return character in _DRAWN or (category(character)[0] == "P" and character not in _READ_ALOUD)


def word(label: str, type: TokenType, text: str, noise: str | None = None) -> Token:
    """The token for a label that is no event, once its convention's marks are taken out to leave `text`."""
    if not text:
        return Token(label, "unclear", "", noise)
    return Token(label, "punctuation" if all(map(is_mark, text)) else type, text, noise)


def with_guesses(tokens: list[Token]) -> list[Token]:
    """Type the words between `((` and `))` as unclear."""
    found, inside = [], False
    for token in tokens:
        inside = token.label == "((" or (inside and token.label != "))")
        found.append(replace(token, type="unclear") if inside and token.spoken else token)
    return found
