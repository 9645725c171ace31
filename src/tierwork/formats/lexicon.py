"""Pronunciation lexica: on each line a word, then how it is said."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from tierwork.base.findings import Rule
from tierwork.base.words import excerpt
from tierwork.formats.cells import Row, bare_name, commonest_separator, filled, filled_lines, split_rows
from tierwork.formats.source import Source
from tierwork.model.reference import Entry, Lexicon

HALF_ENTRY = Rule(
    "LEX001",
    "half-entry",
    "error",
    "The line has a word without a pronunciation, or the reverse, so it is left out. "
    "Write the word, a tab and the pronunciation.",
)
SKIPPED_TITLE = Rule(
    "LEX002",
    "skipped-title",
    "note",
    "A line above the entries was taken for a title and is not in the lexicon. "
    "If it is an entry, write it like the others. If not, start it with `# ` to make it a comment.",
)
UNNAMED_COLUMNS = Rule(
    "LEX003",
    "unnamed-columns",
    "warning",
    "The lexicon has more than two columns, or seems to have them in reverse, and no header says what they hold. "
    "Of the first two, the second is read as the pronunciation unless only the first looks like phones. "
    "Others are kept as attributes. "
    "Add a header row with `word` and `pronunciation`, and give each variant a line of its own.",
)

WORD_NAME = re.compile(r"(head)?words?|wort|slovo|ort(ho.*)?|graphemes?|spelling|entry|token|lemma")
_PRONUNCIATION_NAME = re.compile(r"pron(s|unciations?)?|phon(es|em.+|etic.*)|x?sampa|ipa|kan|transcription|aussprache")
_COMMENT_MARKS = ("#", ";;", "//")
_PROBABILITY = re.compile(r"\d+\.\d+(e-?\d+)?")
_PHONE = re.compile(r"[^\s|]+")
_PHONETIC = re.compile(r"""\w[:@]|['"][aeiouyAEIOUYQV{2369]|[\u0250-\u02b8\u02c8-\u02d1]""")
"""SAMPA's length, schwa and stress, and the IPA's letters."""
_PROSE = re.compile(r"[A-Za-z]{4}|\d{4}")
_WORDS = re.compile(r"[A-Z]?[a-z]{4,}( |:|$)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")
# `#` is also SAMPA's compound boundary, so only one that words follow starts a comment.
_TRAILING_COMMENT = re.compile(r" # (?=[a-z]{3})")
_VARIANT = re.compile(r"(.+)\((\d+)\)")
_OUTPUT = re.compile(r"\[([^\]]*)\]\s+([^\s\[,][^\[]*)")
_SLASHED = re.compile(r"(?:/ ?[^/\s][^/]*/[,; ]*)+")
_HEAD = 12
"""Rows in which a title and a header are sought."""


@dataclass(frozen=True)
class _Habits:
    """How most lines of a lexicon are written, which tells an odd entry from prose."""

    rows: list[Row]
    separated: bool
    """A tab, semicolon or comma follows the word, and not just blanks."""

    @cached_property
    def _phones(self) -> set[str] | None:
        """The symbols of the later entries, or None if nothing parts them."""
        later = self.rows[min(_HEAD, len(self.rows) // 2) :]
        parts = filled if self.separated else _parts
        said = [_PHONE.findall(cell) for _, cells in later[:: len(later) // 2000 + 1] for cell in parts(cells)[1:2]]
        if 2 * sum(len(phones) > 1 for phones in said) <= len(said):
            return None
        return {phone for phones in said for phone in phones}

    def is_prose(self, text: str) -> bool:
        """Whether what stands in the place of a pronunciation cannot be one."""
        text = found[2] if (found := _OUTPUT.fullmatch(text)) else text
        if self._phones is None:
            return " " in text and bool(_PROSE.search(text))
        return any(_PROSE.search(phone) and phone not in self._phones for phone in _PHONE.findall(text))

    def is_comment(self, cells: list[str]) -> bool:
        """A word may start with `#` too."""
        if not cells[0].lstrip().startswith(_COMMENT_MARKS):
            # The mark `;;;` has been cut into empty cells.
            return len(cells) > 3 and not "".join(cells[:3])
        word, *rest = _parts(cells)
        if self.separated:
            return len(filled(cells)) == 1 or " " in word
        return not rest or word in ("##", ";;", ";;;", "//") or self.is_prose(rest[0]) or bool(_WORDS.match(rest[0]))

    def is_title(self, cells: list[str], *, apart: bool) -> bool:
        """Whether a line at the top is a title or an export's detail. `apart` says that an empty line follows."""
        word, *rest = _parts(cells)
        if not rest:
            return apart
        if (len(word) > 3 and word.endswith(":")) or _DATE.match(rest[0]):
            return True
        # Fillers such as `<unk> NOISE` have symbols of their own.
        if len(filled(cells)) > 1 or not word[0].isalnum():
            return False
        return self.is_prose(rest[0]) or (apart and (self.separated or bool(_WORDS.match(rest[0]))))


def read_lexicon(source: Source) -> Lexicon:
    """Read a lexicon, with its variants and duplicates in their order and each pronunciation as it is written.

    A tab, blanks, a semicolon or a comma may follow the word. CMUdict's `word(2)` is a variant of `word`, and
    probabilities and comments become attributes. Raises `ReadError` if the file is binary or has no entry.
    """
    lines, hint = filled_lines(source)
    separator = hint or commonest_separator(lines)
    rows = split_rows(lines, separator or "\t")
    habits = _Habits(rows, separated=separator is not None)
    names, start = _header(rows) or (None, _title_length(source, rows, habits))

    entries = []
    for number, cells in rows[start:]:
        # The usual line takes a short way.
        pair = cells if len(cells) > 1 or separator else cells[0].split(None, 1)
        if len(pair) == 2 and not names:
            word, said = pair[0].strip(), pair[1].strip()
            if word and said and word[0] not in "#;/" and "#" not in said and "." not in said:
                entries.append(Entry(word, said, {}, number))
                continue
        if entry := _entry(source, number, cells, names, habits):
            entries.append(entry)
    if not entries and not names:
        raise source.error("no line has a word and its pronunciation", lines[0][0])
    if not names:
        entries = _in_order(source, _with_whole_probabilities(entries))
    if "(" in source.text:
        entries = _with_variants(entries)
    entries = _without_slashes(_without_output_symbols(entries))
    return Lexicon(tuple(entries), source.path, source.findings)


def _parts(cells: list[str]) -> list[str]:
    """The filled cells, where blanks stand in for a missing separator."""
    parts = filled(cells)
    return parts[0].split(None, 1) if len(parts) == 1 else parts


def _header(rows: list[Row]) -> tuple[list[str], int] | None:
    """The names of the columns, unless they are the usual two, and where the entries start."""
    for at, (_, cells) in enumerate(rows[:_HEAD]):
        names = [cell.strip("# ").lower() for cell in (cells if len(cells) > 1 else cells[0].lstrip("# ").split())]
        word = next((n for n, name in enumerate(names) if WORD_NAME.fullmatch(bare_name(name))), None)
        said = next((n for n, name in enumerate(names) if _PRONUNCIATION_NAME.fullmatch(bare_name(name))), None)
        if word is None or said is None or (len(cells) == 1 and len(names) > 2):
            continue
        names[word], names[said] = "word", "pronunciation"
        return [] if len(cells) == 1 or filled(names) == ["word", "pronunciation"] else names, at + 1
    return None


def _title_length(source: Source, rows: list[Row], habits: _Habits) -> int:
    """How many rows stand above the entries."""
    head = [(at, *row) for at, row in enumerate(rows[:_HEAD]) if filled(row[1])]
    length = 0
    for (at, number, cells), (_, next_number, _) in pairwise(head):
        if not habits.is_comment(cells):
            if not habits.is_title(cells, apart=next_number - number > 1):
                break
            source.report(SKIPPED_TITLE, f"{excerpt(' '.join(filled(cells)))} is taken for a title", number)
        length = at + 1
    return length


def _entry(source: Source, number: int, cells: list[str], names: list[str] | None, habits: _Habits) -> Entry | None:
    """The entry on a line of any form. None if it has none, with a finding unless it is empty or a comment."""
    parts = _parts(cells)
    if not parts or habits.is_comment(cells):
        return None
    if names:
        names = names + [""] * (len(cells) - len(names))
        pairs = enumerate(zip(names, cells, strict=False), 1)
        attrs = {name or f"column {n}": cell.strip() for n, (name, cell) in pairs if cell.strip()}
        word, said = attrs.pop("word", ""), attrs.pop("pronunciation", "")
    else:
        word, said, attrs = _by_position(parts)
        lone = habits.separated and len(filled(cells)) == 1
        if lone and (len(cells) > 1 or habits.is_prose(said)):
            word, said = cells[0].strip(), ""
    if word and said:
        return Entry(word, said, attrs, number)
    lacks = "pronunciation" if word else "word"
    source.report(HALF_ENTRY, f"{excerpt(word or ' '.join(filled(cells)))} has no {lacks}", number)
    return None


def _by_position(parts: list[str]) -> tuple[str, str, dict[str, str]]:
    """Word, pronunciation and attributes. Kaldi and the Montreal Forced Aligner put probabilities between the two."""
    word, *rest = parts
    attrs = {}
    if rest and "." in rest[0] and len(pair := rest[0].split(None, 1)) == 2 and _PROBABILITY.fullmatch(pair[0]):
        rest[:1] = pair
    numbers = next((n for n, cell in enumerate(rest) if not _PROBABILITY.fullmatch(cell)), len(rest))
    if numbers:
        attrs["probability"] = " ".join(rest[:numbers])
    said, *more = rest[numbers:] or [""]
    if "#" in said:
        said, *comment = _TRAILING_COMMENT.split(said, 1)
        more += [f"# {text}" for text in comment]
    for n, cell in enumerate(more, numbers + 3):
        attrs |= {"comment": cell.lstrip("# ")} if cell.startswith("#") else {f"column {n}": cell}
    return word, said.rstrip(), attrs


def _in_order(source: Source, entries: list[Entry]) -> list[Entry]:
    """The entries of a lexicon without a header, turned round if only the first column looks like phones."""
    if wide := next((e for e in entries if e.attrs and e.attrs.keys() - {"comment", "probability"}), None):
        message = f"more columns follow the pronunciation {excerpt(wide.pronunciation)} of {excerpt(wide.word)}"
        source.report(UNNAMED_COLUMNS, message, wide.line)
    sample = entries[:: len(entries) // 200 + 1]
    backwards = [e for e in sample if _is_spelling(e.pronunciation) and _is_phones(e.word)]
    if len(backwards) < 2 or 2 * len(backwards) <= len(sample):
        return entries
    first = backwards[0]
    message = (
        f"the columns seem reversed: {excerpt(first.word)} is read as the phones of {excerpt(first.pronunciation)}"
    )
    source.report(UNNAMED_COLUMNS, message, first.line)
    return [replace(entry, word=entry.pronunciation, pronunciation=entry.word) for entry in entries]


def _is_spelling(text: str) -> bool:
    return text.isalpha() and (text[1:].islower() or text.isupper()) and not _PHONETIC.search(text)


def _is_phones(text: str) -> bool:
    """Short symbols that are parted, or signs of SAMPA or the IPA among letters."""
    symbols = _PHONE.findall(text)
    return 1 < len(symbols) >= len("".join(symbols)) / 2.5 or (len(symbols) == 1 and bool(_PHONETIC.search(text)))


def _with_variants(entries: list[Entry]) -> list[Entry]:
    words = {entry.word for entry in entries}
    return [
        replace(entry, word=found[1], attrs={**entry.attrs, "variant": found[2]})
        if entry.word[-1] == ")" and (found := _VARIANT.fullmatch(entry.word)) and found[1] in words
        else entry
        for entry in entries
    ]


def _with_whole_probabilities(entries: list[Entry]) -> list[Entry]:
    """A spreadsheet saves `1.0` as `1`. That is no phone where all the other entries have a probability."""
    bare = (entry for entry in entries if "probability" not in entry.attrs)
    if not all(e.pronunciation.startswith("1 ") or (e.pronunciation == "1" and e.attrs) for e in bare):
        return entries
    mended = []
    for entry in entries:
        if "probability" not in entry.attrs:
            _, said, attrs = _by_position([entry.word, "1.0" + entry.pronunciation[1:], *entry.attrs.values()])
            mended.append(replace(entry, pronunciation=said or entry.pronunciation, attrs=attrs))
        else:
            mended.append(entry)
    return mended


def _without_output_symbols(entries: list[Entry]) -> list[Entry]:
    """HTK's and Julius's dictionaries have `WORD [output] phones`."""
    if 2 * sum(e.pronunciation[0] == "[" and bool(_OUTPUT.fullmatch(e.pronunciation)) for e in entries) <= len(entries):
        return entries
    return [
        replace(entry, pronunciation=found[2], attrs={**entry.attrs, "output": found[1]})
        if (found := _OUTPUT.fullmatch(entry.pronunciation))
        else entry
        for entry in entries
    ]


def _without_slashes(entries: list[Entry]) -> list[Entry]:
    """Dictionaries write `/ɹiːd/, /ɹɛd/`, which is two entries."""
    if not any(entry.pronunciation[0] == "/" for entry in entries):
        return entries
    return [
        replace(entry, pronunciation=said.strip())
        for entry in entries
        for said in (
            entry.pronunciation.split("/")[1::2] if _SLASHED.fullmatch(entry.pronunciation) else [entry.pronunciation]
        )
    ]
