"""What the names in a query mean in one corpus: tiers, roles, properties and groups of labels."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import normalize

from tierwork.base.errors import UsageError, unknown
from tierwork.base.messages import some
from tierwork.corpus.roles import IMPLIED_ROLES, ROLES
from tierwork.index.columns import Column, Mask, TextColumn
from tierwork.index.layers import RAW, TIMINGS, Index, Layer, durations, layer_key
from tierwork.phonetics.alphabet import Phone
from tierwork.phonetics.tones import Tone
from tierwork.query.dominance import Dominance
from tierwork.query.patterns import Member, TierUnion, fitting, members_of, pattern_for
from tierwork.query.sounds import Sounds, sounds_of

if TYPE_CHECKING:
    from tierwork.query.review.queues import Mark
    from tierwork.query.units.implied import Implied

_OF_EVERY_ITEM = ("label", "start", "end", "duration", "timing")
_OF_ALIGNMENT = ("canonical", "stress", "edit")
_OF_SOUNDS: dict[str, Callable[[Phone | Tone], str | None]] = {
    "base": lambda sound: sound.base,
    "ipa": lambda sound: sound.ipa if isinstance(sound, Phone) else None,
    "stress": lambda sound: sound.stress if isinstance(sound, Phone) else None,
    "type": lambda sound: sound.type if isinstance(sound, Tone) else None,
    "uncertain": lambda sound: str(sound.uncertain).lower() if isinstance(sound, Tone) else None,
}


class View(NamedTuple):
    """A layer, read through its labels or through one of its attributes."""

    layer: Layer
    attribute: str | None = None

    @property
    def name(self) -> str:
        """The name by which a query calls this view."""
        return self.attribute or self.layer.name

    @property
    def labels(self) -> TextColumn:
        """The text of each row: its label, or the value of the view's attribute."""
        return self.layer.text(self.attribute)


class Catalogue:
    """An index with what queries have worked out from it so far. Unknown names raise `UsageError`."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._sounds: dict[View, Sounds | None] = {}
        self._properties: dict[tuple[View, str], Column] = {}
        self._unions: dict[tuple[Member, ...], TierUnion] = {}

    @cached_property
    def dominance(self) -> Dominance:
        """Which items lie under which, worked out as queries ask for it."""
        return Dominance(self.index)

    @cached_property
    def implied(self) -> "Implied":
        """The roles and properties that are worked out from the others."""
        from tierwork.query.units.implied import Implied

        phones = View(self.index.layers["phones"])

        def marked_stress() -> TextColumn:
            """The stress that the phones' labels or their canonical forms state."""
            stated = self._stated(phones, "stress")
            return stated if isinstance(stated, TextColumn) else phones.layer.text("stress")

        return Implied(self.index, self.dominance, lambda: self.sounds(phones), marked_stress)

    @cached_property
    def coded_marks(self) -> "dict[str, list[Mark]]":
        """By variable, the marks in the user's review file that code it."""
        if not (path := self.index.corpus.study.review):
            return {}
        from tierwork.query.review.marks import coded_marks

        return coded_marks(path)

    def view(self, name: str) -> View:
        """Look up a name of a query.

        It is a role, else a tier, else an attribute that only one tier has, as emuDB levels do, else a pattern.
        """
        layers = self.index.layers
        if name in IMPLIED_ROLES:
            return View(self.implied.role(name))
        for key in (name, normalize("NFC", name), layer_key(name)):
            if key in layers:
                return View(layers[key])
        having = [layer for key, layer in layers.items() if key not in ROLES and name in layer.attributes]
        if len(having) > 1:
            tiers = " and ".join(layer.name for layer in having)
            raise UsageError(f"{name!r} is an attribute of {tiers}; name one, and add `& item.{name} == ...`")
        if having:
            return View(having[0], name)
        members = tuple(fitting(self.index, name)) if "*" in name else ()
        if not members:
            raise self._unknown_name(name)
        if members not in self._unions:
            self._unions[members] = TierUnion(name, members, len(self.index.recordings))
        return View(self._unions[members])

    def _unknown_name(self, name: str) -> UsageError:
        """The error for a name that is no tier or role, with a hint at what was meant."""
        layers = self.index.layers.values()
        if name.startswith('"'):
            return UsageError(f"there is no tier or role {name!r}; only single quotes enclose a name")
        if "*" in name:
            return unknown("tier that fits", name, [layer.name for layer in layers if layer.key not in ROLES])
        pattern = pattern_for(self.index, name)
        if pattern:
            tiers = some([member.layer.name for member in fitting(self.index, pattern)], 4)
            return UsageError(f"there is no tier or role {name!r}; the pattern '{pattern}' names {tiers}")
        attributes = (name for level in self._levels() for name in level)
        return unknown(
            "tier or role", name, [*(layer.name for layer in layers), *IMPLIED_ROLES, *attributes, *self.coded_marks]
        )

    def sounds(self, view: View) -> Sounds | None:
        """What a view's labels mean as phones or tones, or None if they are neither."""
        if view not in self._sounds:
            self._sounds[view] = sounds_of(self.index, *view)
        return self._sounds[view]

    def label_groups(self, view: View) -> dict[str, tuple[str, ...]]:
        """The label groups that an emuDB defines for this view: its own, and then the database's."""
        played_by = (lower for upper, lower, kind in self.index.links if upper == view.layer.key and kind == "same")
        tiers = [*played_by] if view.layer.key in ROLES else [member.layer.key for member in members_of(view.layer)]
        names = [view.attribute] if view.attribute else [tier.removeprefix(RAW) for tier in tiers]
        found: dict[str, tuple[str, ...]] = {}
        for configuration in self.index.corpus.reference.configurations:
            found |= configuration.label_groups
            for attribute in (a for level in configuration.levels for a in level.attributes if a.name in names):
                found |= attribute.label_groups
        return found

    def in_class(self, view: View, name: str) -> Mask | None:
        """The rows of a phone or tone class; None if the view has no such class."""
        sounds = self.sounds(view)
        if sounds is None or name not in sounds.classes:
            return None
        return sounds.codes.where([sound is not None and name in sound.classes for sound in sounds.meanings])

    def is_from_word_table(self, view: View, name: str) -> bool:
        """Whether a property is a column of the user's table of words."""
        has_table = view.layer.key == "words" and bool(self.index.corpus.study.word_table)
        return has_table and name.removeprefix("item.").lower() in self.implied.listed

    def property(self, view: View, name: str) -> Column:
        """The value of `item.…`, `speaker.…` or `recording.…` for each row."""
        if (view, name) not in self._properties:
            owner, _, key = name.partition(".")
            read = {"item": self._of_item, "speaker": self._of_speaker, "recording": self._of_recording}[owner]
            column = read(view, key)
            if column is None and key in _OF_ALIGNMENT and owner == "item" and view.layer.plays("phones"):
                marks = " these phones carry no stress marks, no --lexicon has any, and" if key == "stress" else ""
                raise UsageError(f"there is no {name}:{marks} no tier gives the words' canonical phones, as KAN does")
            if column is None:
                raise unknown(f"property of {view.name} named", name, self._property_names(view, owner))
            self._properties[view, name] = column
        return self._properties[view, name]

    def _of_item(self, view: View, key: str) -> Column | None:
        """The column of the property `item.KEY`, or None if the view's items have no such property.

        What the files state comes first, and then what the corpus implies.
        """
        stated = self._stated(view, key)
        if stated is not None and len(view.layer):
            return stated
        implied = self.implied.of_item(view.layer, key)
        has_no_stress = key == "stress" and isinstance(implied, TextColumn) and not any(set(implied.tolist()))
        return stated if implied is None or (has_no_stress and view.layer.key == "phones") else implied

    def _stated(self, view: View, key: str) -> Column | None:
        """The column of the property `item.KEY` as the files and the labels' alphabet state it, or None."""
        layer = view.layer
        if key in ("start", "end"):
            return layer.start if key == "start" else layer.end
        if key == "duration":
            return durations(layer.start, layer.end, layer.timing)
        if key in ("label", "timing"):
            return view.labels if key == "label" else TextColumn(layer.timing, TIMINGS)
        own = layer.text(key)
        sounds = self.sounds(View(layer)) if key in _OF_SOUNDS and (own.codes < 0).any() else None
        if sounds and any((implied := sounds.column(_OF_SOUNDS[key])).values):
            return own.otherwise(implied)
        is_unknown = sounds and sounds.strange and not any(sounds.meanings)  # They are phones, but of no alphabet.
        return own if own.values or is_unknown or not len(layer) else None

    def _of_speaker(self, view: View, key: str) -> Column | None:
        """The column of the property `speaker.KEY`, or None if no speaker has it."""
        speakers = self.index.speakers
        if key == "id":
            return view.layer.speaker
        if not any(key in speaker.attrs for speaker in speakers.values()):
            return self.implied.speakers_rates(view.layer) if key == "speech_rate" else None
        return view.layer.speaker.map(lambda id: speakers[id].attrs.get(key) if id in speakers else None)

    def _of_recording(self, view: View, key: str) -> Column | None:
        """The column of the property `recording.KEY`, or None if no recording has it."""
        text = TextColumn.of(
            [recording.id if key == "id" else recording.attrs.get(key) for recording in self.index.recordings]
        )
        return TextColumn(text.codes[view.layer.recording], text.values) if text.values or key == "id" else None

    def _property_names(self, view: View, owner: str) -> list[str]:
        """List the properties that `item`, `speaker` or `recording` has, for an error message."""
        if owner == "item":
            of_sounds = (key for key in _OF_SOUNDS if self._stated(view, key) is not None)
            keys = [*_OF_EVERY_ITEM, *view.layer.attributes, *of_sounds, *self.implied.names(view.layer)]
        else:
            owners = self.index.speakers.values() if owner == "speaker" else self.index.recordings
            keys = ["id", *(key for each in owners for key in each.attrs), *["speech_rate"] * (owner == "speaker")]
        return [f"{owner}.{key}" for key in keys]

    def _levels(self) -> Iterator[list[str]]:
        """The names of the attributes of each level that an emuDB defines."""
        for configuration in self.index.corpus.reference.configurations:
            yield from ([attribute.name for attribute in level.attributes] for level in configuration.levels)
