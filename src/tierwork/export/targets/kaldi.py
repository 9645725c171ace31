"""For Kaldi and ESPnet: a data directory for each split, with audio that needs no pipe."""

from collections.abc import Callable, Iterable, Iterator

import polars as pl

from tierwork.audio.containers.riff import is_plain_riff
from tierwork.audio.handle import AudioFile, reading
from tierwork.base.bulk.frames import distinct
from tierwork.base.findings import Finding, Rule
from tierwork.export.job import Job
from tierwork.export.target import Export, Target
from tierwork.formats.lines.timed import decimal
from tierwork.lexicon.toolkits import KALDI, kaldi_text
from tierwork.model.loss import Loss

MIXED_RATES = Rule(
    "EXP007",
    "mixed-rates",
    "warning",
    "Kaldi computes features at one sample rate, and the recordings have several. Export again with --rate.",
)

_COLUMNS = ("speaker", "text", "language", "translation", "file", "path", "rate", "seconds", "file_start", "file_end")


def write(job: Job) -> None:
    """Write a recording's audio with at most 16 bits, with a file for each channel in use."""
    job.write_each_channel(max_bits=16)


def _kaldi_reads(file: AudioFile, is_one_utterance: bool) -> bool:
    """Whether Kaldi's own reader takes an audio file."""
    if (file.format, file.coding) != ("wav", "16-bit PCM"):
        return False
    with reading(file.path) as stream:
        return is_plain_riff(stream)


def finish(export: Export) -> Iterator[Loss | Finding]:
    """Write each split's data directory, and yield what Kaldi cannot take. Mixed sample rates give a finding."""
    changed, rates = 0, set[int]()
    for split in export.splits:
        # No speaker's id holds a sign as low as the hyphen, so utterances sort the same by id and by speaker.
        id = (pl.col("speaker").cast(pl.String) + "-" + pl.col("name")).alias("id")
        rows = pl.concat(part.select(id, *_COLUMNS) for part in export.in_whole_files(split)).sort("id")
        sexes = {speaker: (export.sex(speaker) or "")[:1] for speaker in distinct(rows["speaker"])}
        tables = dict(_tables(rows))
        if set(sexes.values()) <= {"f", "m"}:
            tables["spk2gender"] = sexes.items()
        else:
            known = sum(map(bool, sexes.values()))
            yield Loss(None, "attributes", known, "speakers' sexes are left out, since Kaldi needs everyone's")
        for name, lines in tables.items():
            with export.file(split, name).open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(f"{key} {rest}\n" for key, rest in lines)
        changed += sum(kaldi_text(text) != " ".join(text.split()) for text in rows["text"])
        rates.update(rows["rate"].unique())
    yield Loss(None, "labels", changed, "texts lost what Kaldi refuses: <s>, </s>, #0 or unprintable characters")
    if len(rates) > 1:
        listed = ", ".join(map(str, sorted(rates)))
        yield MIXED_RATES.finding(f"the recordings have the rates {listed}; choose one with --rate")


def _tables(rows: pl.DataFrame) -> Iterator[tuple[str, Iterable[tuple[str, str]]]]:
    """Yield the files of a data directory by name, each as the id and the rest of its lines.

    `rows` are in order of id. Polars sorts text by its UTF-8 bytes, which is Kaldi's order.
    """

    def lines(frame: pl.DataFrame, *columns: str, spell: Callable[..., str] = str) -> Iterator[tuple[str, str]]:
        return ((key, spell(*cells)) for key, *cells in frame.select(columns).iter_rows())

    files = rows.select("file", "path", "seconds").unique("file").sort("file")
    times = ("file_start", "file_end")
    yield "wav.scp", lines(files, "file", "path")
    yield "reco2dur", lines(files, "file", "seconds", spell=decimal)
    yield "segments", lines(rows, "id", "file", *times, spell=lambda file, *span: " ".join([file, *map(decimal, span)]))
    yield "utt2dur", lines(rows, "id", *times, spell=lambda start, end: decimal(round(end - start, 9)))
    yield "text", lines(rows, "id", "text", spell=kaldi_text)
    yield "utt2spk", lines(rows, "id", "speaker")
    yield "spk2utt", rows.group_by("speaker", maintain_order=True).agg(pl.col("id").str.join(" ")).iter_rows()
    if rows["language"].str.contains(r"\S").all():
        yield "utt2lang", lines(rows, "id", "language", spell=lambda language: "_".join(language.split()))
    if not (translated := rows.filter(pl.col("translation") != "")).is_empty():
        yield "translation", lines(translated, "id", "translation", spell=kaldi_text)


TARGET = Target(
    "kaldi",
    write,
    finish,
    audio_formats=("wav",),
    text=KALDI.style,
    tokens=KALDI.tokens,
    reads=_kaldi_reads,
    speaker_ids=True,
    attributes=("speaker_sex",),
)
