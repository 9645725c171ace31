"""The tiers of words, of the noises between them, and of their canonical pronunciations."""

from collections.abc import Sequence

from tierwork.lexicon.words import headwords
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import Token, tokenise, tokens_of
from tierwork.release.annotation.builder import ALIGNED, AnnotationBuilder, intervals
from tierwork.release.annotation.excerpts import ExcerptPhone, ExcerptWord
from tierwork.release.annotation.phones import filled
from tierwork.release.annotation.spelling import is_noise, running, spell, unaccented
from tierwork.release.plan import Said
from tierwork.release.spec import ReleaseSpec


def _is_word(token: Token, target: ReleaseSpec) -> bool:
    """Whether an untimed tier of words has an item for it."""
    return token.type != "punctuation" and not is_noise(token) and bool(spell(token, target))


def text_of(draft: AnnotationBuilder) -> Sequence[Token]:
    """The source's transcript, with its noises and punctuation, if it has the words of the tier; else those."""
    tokens, target = [word.token for word in draft.words], draft.target
    one, other = (
        [spell(t, target).lower() for t in each if _is_word(t, target)] for each in (draft.piece.text, tokens)
    )
    return draft.piece.text if one and one == other else [word.token for word in draft.piece.words]


def add_words(draft: AnnotationBuilder) -> None:
    """A transcript that was corrected in an overlay goes before words that were not."""
    target, roles, overlaid = draft.target, draft.roles, draft.overlaid
    name, old = target.name("words"), draft.name_of(roles.words)
    is_stale = draft.name_of(roles.transcript) in overlaid and old not in overlaid and bool(draft.piece.text)
    if is_stale and text_of(draft) is not draft.piece.text:
        draft.words = [ExcerptWord(token) for token in draft.piece.text]
    elif draft.is_kept("words"):
        draft.word_tier = old
        if is_stale:
            _add_noises(draft, draft.piece.text)
        return
    text = text_of(draft)
    if name is None or not any(_is_word(word.token, target) for word in draft.words):
        return
    if text is draft.piece.text and any(same.other == name for same in draft.layout.check.same):
        # The two must agree to the letter, and a tier of words has often lost its capitals.
        written = (token for token in text if _is_word(token, target))
        draft.words = [w._replace(token=next(written)) if _is_word(w.token, target) else w for w in draft.words]
    if (tier := _symbols(draft, name) if target.holds_symbols(name) else _timed(draft, name)) is None:
        return
    draft.drop([old, draft.name_of(roles.canonical)] if draft.keeps else [])
    draft.put(tier)
    draft.word_tier = name
    draft.use(roles.words)
    if tier.kind == "symbol":
        _add_noises(draft, text)
    elif draft.is_aligned(roles.words) or (old == "ORT" and draft.is_aligned(roles.phones)):
        draft.automatic[name] = ALIGNED


def _symbols(draft: AnnotationBuilder, name: str) -> Tier:
    draft.words = [word for word in draft.words if _is_word(word.token, draft.target)]
    return Tier(name, "symbol", tuple(spell(word.token, draft.target) for word in draft.words))


def _timed(draft: AnnotationBuilder, name: str) -> Tier | None:
    """None unless every word has times of its own."""
    target, release = draft.target, draft.layout.release
    said = [word for word in draft.words if _is_word(word.token, target) or (is_noise(word.token) and word.span)]
    rows = []
    for n, word in enumerate(said):
        if word.span is None:
            return None
        label = release.noise if is_noise(word.token) and release.pause else spell(word.token, target)
        rows.append(ExcerptPhone(*word.span, label, (0, n)))
    home = target.home(name)
    if not (home and home.format == "timit"):  # Its words may overlap, and have no pauses between them.
        rows = list(filled(rows, release.pause, draft.piece.seconds))
    draft.words = [said[row.word[1]] if row.word else ExcerptWord(Token(row.label, "pause")) for row in rows]
    return intervals(name, rows)


def _add_noises(draft: AnnotationBuilder, tokens: Sequence[Token]) -> None:
    """Each noise lies after one word and before the next."""
    name, words, done = draft.target.noises, draft.word_tier or "", 0
    noises = []
    for token in tokens:
        noises += [(spell(token, draft.target), done)] * is_noise(token)
        done += _is_word(token, draft.target)
    draft.drop([name])
    if name and noises:
        after = [(word - 1, n) for n, (_, word) in enumerate(noises) if word > 0]
        before = [(word, n) for n, (_, word) in enumerate(noises) if word < len(draft.words)]
        tier = Tier(name, "symbol", tuple(label for label, _ in noises))
        draft.put(tier, (words, name, "after", after), (words, name, "before", before))
    elif not name:
        draft.lose(words, "noises", len(noises), "the layout has no place for noises between words")


def note_words(draft: AnnotationBuilder) -> None:
    """Keep what the lexica must cover, and say what spelling the words anew has cost."""
    target, markup = draft.target, draft.layout.markup
    name = draft.word_tier or target.name("words")
    if name and draft.has(name):
        tokens = tokens_of(draft.annotation.tier(name), markup)
    else:
        tokens = tokenise(running(text_of(draft), target), markup)
    originals = (word.token.text for word in draft.words if word.token.spoken and not draft.keeps)
    changed = [(bare.lower(), text) for text in originals if (bare := unaccented(text, target)) != text]
    accented = dict(changed)
    forms = [word.form for word in draft.words] if draft.word_tier else [None] * len(tokens)
    draft.said = tuple(
        Said(token.label.strip(), " ".join(headwords([token], markup)) or None, form, accented.get(token.text.lower()))
        for token, form in zip(tokens, forms, strict=True)
    )
    draft.lose(None, "accents", len(changed), "words lost the accents that the layout's files cannot hold")
    if markup != target.source.markup:
        marked = sum(word.token.type not in ("word", "pause", "punctuation") for word in draft.words)
        draft.lose(None, "markup", marked, f"marks of {target.source.markup} became the nearest of {markup}, if any")


def add_canonical(draft: AnnotationBuilder) -> None:
    name, words = draft.target.name("canonical"), draft.word_tier
    wanted = name in draft.target.stated or (draft.target.is_open and any(word.form for word in draft.words))
    if not (name and words and wanted) or draft.has(name):
        return
    items = [n for n, word in enumerate(draft.words) if word.token.type != "pause"]
    labels = tuple(draft.plan.forms.get(draft.said[n], draft.layout.release.noise) for n in items)
    draft.put(Tier(name, "symbol", labels), (words, name, "same", [(n, at) for at, n in enumerate(items)]))
    draft.use(draft.roles.canonical)
    if not all(draft.words[n].form for n in items):
        draft.automatic[name] = "looked up in a lexicon, or pronounced by rule"
