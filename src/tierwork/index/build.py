"""What the index holds of a recording: its tiers, its roles, and the links among them."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import compress, repeat

from tierwork.base.findings import has_errors
from tierwork.corpus.census import stated_speakers
from tierwork.corpus.derived.automatic import AUTOMATIC
from tierwork.corpus.derived.confidence import CONFIDENCE
from tierwork.corpus.derived.glossed_words import links_to_timed_words
from tierwork.corpus.derived.realisation import Attributes, realisations
from tierwork.corpus.layout.schema import Layout
from tierwork.corpus.recording import RecordingReader
from tierwork.corpus.recording_files import RecordingFiles
from tierwork.corpus.roles import OF_IMPLIED_UNITS
from tierwork.corpus.utterances import Utterance, mismatch_findings, utterances_of
from tierwork.formats.registry import FORMAT_PLUGINS
from tierwork.index.columns import Tables
from tierwork.index.gather import IndexBuilder, TierPlace
from tierwork.index.layers import layer_key
from tierwork.index.signature import UNSETTLED, signature_of
from tierwork.model.tier import Tier
from tierwork.phonetics.markup import is_phone, is_unclear, render

_OF_TOKENS = {"verbatim": "label", "type": "type", "noise": "noise"}


def index_batch(layout: Layout, batch: Sequence[RecordingFiles]) -> Tables:
    """The tables for some recordings, which are numbered from 0."""
    builder = IndexBuilder()
    readers = [RecordingReader(recording, layout) for recording in batch]
    before = [signature_of(reader.recording) for reader in readers]
    # One stage at a time for all, since then its code stays in the processor's caches.
    for stage in ("seconds", "assembly", "roles", "annotation"):
        for reader in readers:
            getattr(reader, stage)
    realised = list(map(realisations, readers))
    plugin_versions = FORMAT_PLUGINS.versions() if FORMAT_PLUGINS.were_looked_up else None
    for number, (signature, reader, more) in enumerate(zip(before, readers, realised, strict=True)):
        recording = reader.recording
        # Where anything is amiss, a repeat or another channel may have been read in place of the usual file.
        is_wide = has_errors(reader.findings(all_signals=False))
        if is_wide and signature != UNSETTLED:
            signature = signature_of(recording, wide=True) if signature == signature_of(recording) else UNSETTLED
        builder.begin(number)
        builder.add_row("recordings", recording.id, signature, is_wide)
        _add_recording(builder, reader, more)
        if plugin_versions:
            builder.add_row("plugins", plugin_versions)
        for id, attrs in stated_speakers(reader).items():
            builder.add_row("speakers", id, json.dumps(attrs) if attrs else "{}")
        for finding in reader.annotation.findings:
            if finding.severity != "note":
                builder.add_row("findings", json.dumps(asdict(finding)))
    return builder.finish()


def _add_recording(builder: IndexBuilder, reader: RecordingReader, more: dict[int, Attributes]) -> None:
    """Add a recording's tiers, links and roles. `more` has further item attributes, by the tier's position."""
    tiers, roles, markup = reader.annotation.tiers, reader.roles, reader.layout.markup
    plays = {part.position: role for role in ("tones", "phones") for part in getattr(roles, role)}
    places = [
        builder.add_tier(layer_key(_name_of(tier, reader)), tier, plays.get(n), more.get(n))
        for n, tier in enumerate(tiers)
    ]
    linked = {(link.parent, link.child) for link in reader.annotation.relations}
    implied = [link for link in links_to_timed_words(reader) if (link.parent, link.child) not in linked]
    for link in (*reader.annotation.relations, *implied):
        if link.kind in ("covers", "same"):
            builder.add_links(link.kind, places[link.parent], places[link.child], link.parents, link.children)
    for turn, part in enumerate(roles.words):
        tokens = reader.tokens[part]
        keep = [token.spoken for token in tokens]
        taken = builder.add_role_items("words", turn, places[part.position], tiers[part.position], part.attribute, keep)
        taken.words += [token.text for token in compress(tokens, keep)]
    for turn, part in enumerate(roles.phones):
        tier = part.of(tiers)
        keep = list(map(is_phone, tier.labels, repeat(tier.attrs.get("markup", markup))))
        builder.add_role_items("phones", turn, places[part.position], tier, part.attribute, keep)
    _add_utterances(builder, reader, places)


def _name_of(tier: Tier, reader: RecordingReader) -> str:
    """A tier's name in the index. Under a new alignment, syllables or pauses from an earlier one lose their role."""
    overlaid = reader.assembly.overlaid
    is_outdated = CONFIDENCE in overlaid and tier.name not in overlaid and OF_IMPLIED_UNITS.fullmatch(tier.name)
    return f"earlier {tier.name.replace(' - ', ' ')}" if is_outdated else tier.name


def _add_utterances(builder: IndexBuilder, reader: RecordingReader, places: list[TierPlace]) -> None:
    """Add the role `utterances`, with its links to the tiers that hold them and to their words."""
    tiers = reader.annotation.tiers
    found = [u for u in utterances_of(reader) if u.item is None or (u.tokens and any(t.label for t in u.tokens))]
    for finding in mismatch_findings(reader, found):
        builder.add_row("findings", json.dumps(asdict(finding)))
    if not found:
        return
    whole = found[0].item is None
    items = [tiers[u.item[0]][u.item[1]] for u in found if u.item]
    tier = Tier(
        "utterances",
        "interval",
        tuple(render(utterance.tokens, "plain") for utterance in found),
        (None if reader.seconds is None else 0.0,) if whole else tuple(utterance.start for utterance in found),
        (reader.seconds,) if whole else tuple(utterance.end for utterance in found),
        item_attrs={
            "unclear": tuple("true" if is_unclear(utterance.tokens) else "false" for utterance in found),
            AUTOMATIC: ("false",) if whole else tuple("true" if AUTOMATIC in item.attrs else "false" for item in items),
        },
        attrs={"scope": "recording"} if whole else {},
        timings=tuple(item.timing for item in items),
        speakers=tuple(utterance.speaker for utterance in found),
    )
    role = builder.add_tier("utterances", tier)
    for position in () if whole else sorted({part.position for part in reader.roles.utterances}):
        pairs = [(n, u.item[1]) for n, u in enumerate(found) if u.item and u.item[0] == position]
        if pairs:
            builder.add_links("same", role, places[position], *zip(*pairs, strict=True))
    if _add_tokenised_words(builder, role, tier, found) and reader.roles.words:
        _link_timed_words(builder, role, reader, found)


def _add_tokenised_words(builder: IndexBuilder, role: TierPlace, windows: Tier, found: list[Utterance]) -> bool:
    """Add the words of the utterances that have only running text. Returns whether there are any."""
    untimed = [(n, utterance) for n, utterance in enumerate(found) if not utterance.spans]
    said = [(n, utterance, token) for n, utterance in untimed for token in utterance.tokens if token.spoken]
    if said:
        owners, utterances, tokens = zip(*said, strict=True)
        tier = Tier(
            "words",
            "symbol",
            tuple(token.text for token in tokens),
            tuple(windows.starts[n] for n in owners),
            tuple(windows.ends[n] for n in owners),
            item_attrs={name: tuple(getattr(token, field) for token in tokens) for name, field in _OF_TOKENS.items()},
            timings=tuple("none" if windows.starts[n] is None else "bounded" for n in owners),
            speakers=tuple(utterance.speaker for utterance in utterances),
        )
        builder.add_links("covers", role, builder.add_tier("words", tier), owners, range(len(said)))
    return bool(said)


def _link_timed_words(builder: IndexBuilder, role: TierPlace, reader: RecordingReader, found: list[Utterance]) -> None:
    """Link the word tiers' words to their utterances too: once a recording has such links, time is not consulted."""
    tiers = reader.annotation.tiers
    words = [
        item
        for part in reader.roles.words
        for item, token in zip(tiers[part.position], reader.tokens[part], strict=True)
        if token.spoken
    ]
    rows_at: dict[object, list[int]] = {}
    for row, word in enumerate(words):
        rows_at.setdefault((word.start, word.end), []).append(row)
    pairs = [
        (n, row)
        for n, utterance in enumerate(found)
        for span in utterance.spans
        for row in rows_at.get(span, ())
        if utterance.speaker is None or words[row].speaker in (None, utterance.speaker)
    ]
    if pairs:
        builder.add_links("covers", role, TierPlace("words", 0, 0), *zip(*pairs, strict=True))
