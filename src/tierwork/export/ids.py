"""The ids that recordings, segments and speakers have in an export."""

from collections.abc import Mapping

import polars as pl
from msgspec.structs import replace

from tierwork.base.bulk.frames import REPEATED, distinct, folded, mapped
from tierwork.base.names import safe_id, unique
from tierwork.corpus.census import described_speakers, people_of
from tierwork.corpus.speakers.identity import are_ids_already
from tierwork.export.selection import SpeakerAttributes
from tierwork.export.sources import ExportedCorpus
from tierwork.export.table.columns import voices_of
from tierwork.export.table.plans import IS_KEPT, PlanTable, as_frame, attributes_in
from tierwork.export.target import Target


def identify_speakers(table: PlanTable) -> tuple[SpeakerAttributes, set[str]]:
    """Replace the speakers' labels in each recording by their ids, which no other corpus of the export has.

    Returns the speakers' attributes, and the ids of those who are known within one recording only.
    """
    speakers: dict[str, Mapping[str, str]] = {}
    local_ids: set[str] = set()
    all_voices, all_ids = [], []
    for corpus, is_own in table.by_corpus():
        voices, labels = table.voices.filter(is_own), table.segments.select("plan", "speaker").filter(is_own)
        ids = labels["speaker"]
        if corpus.opened.whole or not are_ids_already(
            distinct(pl.concat([voices["speaker"], ids])), corpus.opened.layout
        ):
            numbers = table.recordings.select("plan").filter(is_own)["plan"]
            people = people_of(corpus.opened, ((plan.recording, plan.speakers) for plan in table.plans(numbers)))
            stated = [people.described(plan.recording.id, plan.speakers) for plan in table.plans(numbers)]
            voices = as_frame(voices_of(stated), numbers[0])
            heard = zip(table.of_recordings("id", labels), ids, strict=True)
            ids = pl.Series(
                "speaker", [label and people.id_of(recording, label) for recording, label in heard], REPEATED
            )
            local_ids.update(corpus.prefix + id for id in people.local_ids)
        statements = voices.select("speaker", "stated").unique(maintain_order=True).iter_rows()
        described = described_speakers(corpus.opened, ((id, attributes_in(attrs)) for id, attrs in statements))
        speakers |= {corpus.prefix + id: speaker.attrs for id, speaker in described.items()}
        all_voices.append(voices.with_columns(_with_prefix(voices["speaker"], corpus)))
        all_ids.append(_with_prefix(ids, corpus))
    table.voices, table.segments = pl.concat(all_voices), table.segments.with_columns(pl.concat(all_ids))
    return speakers, local_ids


def _with_prefix(ids: pl.Series, corpus: ExportedCorpus) -> pl.Series:
    return mapped(ids, lambda id: id and corpus.prefix + id)


def give_ids(
    table: PlanTable, speakers: SpeakerAttributes, target: Target
) -> tuple[SpeakerAttributes, dict[str, dict[str, str]]]:
    """Give recordings, speakers and segments ids that are safe and unique in the export.

    Returns the speakers' attributes under their new ids, and the originals of the ids that had to change.

    All recordings and speakers take part, so that an id does not depend on the filters. If a corpus is a subset,
    those of its whole corpus take part, so that two subsets never give one id to two people or recordings.
    """
    source_ids = table.source_ids(table.recordings)
    table.recordings = table.recordings.with_columns(name=_recording_names(table, source_ids, target))
    people = _give_speaker_ids(table) if target.speaker_ids else {}
    if target.speaker_ids:
        speakers = {people[id]: attrs for id, attrs in speakers.items() if id in people}

    places = table.segments.select(IS_KEPT).to_series().arg_true()
    kept = table.kept("plan", "speaker", pl.col("number").cast(pl.String))
    own, number = pl.lit(table.of_recordings("name", kept)), pl.col("number")
    names = kept.select(pl.when(number == "").then(own).otherwise(own + "-" + number)).to_series()
    table.segments = table.segments.with_columns(table.segments["name"].scatter(places, _unique(names)))

    pairs = pl.DataFrame({"new": table.recordings["name"], "old": source_ids})[kept["plan"].unique().sort()]
    speaking = set(kept["speaker"].unique())
    return speakers, {
        "recordings": dict(pairs.filter(pl.col("new") != pl.col("old")).iter_rows()),
        "speakers": {new: old for old, new in people.items() if new != old and new in speaking},
    }


def _recording_names(table: PlanTable, source_ids: pl.Series, target: Target) -> pl.Series:
    """The name that the target wants for each plan's recording, numbered where several are the same."""
    if not any(corpus.opened.whole for corpus in table.corpora):
        return _unique(table.recordings["name"], source_ids)
    ids, names = [], []
    for corpus in table.corpora:
        for recording in (corpus.opened.whole or corpus.opened).recordings.values():
            ids.append(corpus.prefix + recording.id)
            names.append(target.naming(replace(recording, id=ids[-1])))
    return source_ids.replace_strict(ids, unique(names, ids))


def _give_speaker_ids(table: PlanTable) -> dict[str, str]:
    """Give every segment a speaker whose id is of letters, digits and `_`. Returns the new id of each old one."""
    everyone = (corpus.prefix + id for corpus in table.corpora for id in corpus.opened.whole_speakers)
    given = sorted({*everyone, *filter(None, distinct(table.segments["speaker"]))})
    # Where no speaker is known, the recording stands in.
    unnamed = table.kept("plan", "speaker").filter(pl.col("speaker").fill_null("") == "").unique("plan").sort("plan")
    new = unique([safe_id(id, also="") for id in (*given, *table.of_recordings("name", unnamed))], given)
    people = dict(zip(given, new, strict=False))
    stand_ins = table.segments["plan"].replace_strict(
        unnamed["plan"], new[len(given) :], default=None, return_dtype=pl.String
    )
    named = mapped(table.segments["speaker"], people.get).cast(pl.String)
    table.segments = table.segments.with_columns(named.fill_null(stand_ins.cast(pl.String)).cast(REPEATED))
    return people


def _unique(names: pl.Series, originals: pl.Series | None = None) -> pl.Series:
    """The names as `unique` numbers them."""
    if folded(names).n_unique() == len(names):
        return names
    return pl.Series(unique(names.to_list(), [] if originals is None else originals.to_list()))
