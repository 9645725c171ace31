"""Saying why a column that is worked out has no value in some rows."""

from collections.abc import Iterable, Iterator

from tierwork.base.messages import count
from tierwork.query.catalogue import Catalogue
from tierwork.query.results import as_list, result_of
from tierwork.query.spans import Spans

_BESIDE_A_TURN = "at the edge of a turn, beside unclear speech, and where words have no times"
_WITHOUT_SYLLABLES = "where no timed word with syllables is there"
_REASONS = {
    "item.pause_before": _BESIDE_A_TURN,
    "item.pause_after": _BESIDE_A_TURN,
    "item.gap": "for a recording's first turn",
    "item.overlapped": "for an item without times or without a speaker",
    "item.speech_rate": "outside a phrase, for words without times, and if some of a phrase is unclear or skipped",
    "speaker.speech_rate": "for a speaker without timed words and phones",
    "item.place": _WITHOUT_SYLLABLES,
    "item.position": _WITHOUT_SYLLABLES,
    "item.stress": "for a consonant, and where neither the labels nor a lexicon has the word with that many syllables",
}


def reasons_for_nulls(catalogue: Catalogue, spans: Spans, columns: Iterable[str]) -> Iterator[str]:
    """A hint for each of these columns that is worked out, and is null in some rows."""
    for name in columns:
        reason = next((why for property, why in _REASONS.items() if name.endswith(property)), None)
        if not reason and catalogue.index.corpus.study.word_table and "item." in name:
            is_listed = name.rpartition("item.")[2].lower() in catalogue.implied.listed
            reason = "for a word that the table lacks, or leaves empty" if is_listed else None
        if reason and (nulls := as_list(result_of(catalogue, spans, name)).count(None)):
            elsewhere = "" if name in _REASONS else ", or where there is no such item"
            yield f"{name} is empty in {count(nulls, 'row')}: it has no value {reason}{elsewhere}"
