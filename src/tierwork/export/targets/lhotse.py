"""For Lhotse: manifests of recordings and of the supervisions within them."""

import gzip
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

import polars as pl

from tierwork.audio.file import ends_in_whole_frame
from tierwork.audio.handle import AudioFile
from tierwork.base.bulk.frames import mapped
from tierwork.export.job import Job
from tierwork.export.table.rows import as_printable
from tierwork.export.target import ALL_ATTRIBUTES, Export, Target


def write(job: Job) -> None:
    """Write a recording's audio, with a file for each channel in use."""
    job.write_each_channel()


def _lhotse_reads(file: AudioFile, is_one_utterance: bool) -> bool:
    """Whether Lhotse reads a file to the very sample. In MP3 it cannot seek that exactly."""
    return (file.format in ("wav", "flac") and "PCM" in file.coding) or (
        file.format == "mp3" and is_one_utterance and ends_in_whole_frame(file)
    )


def finish(export: Export) -> None:
    """Write each split's manifests of recordings and supervisions."""
    for split in export.splits:
        with (
            _manifest(export, split, "recordings") as recordings,
            _manifest(export, split, "supervisions") as supervisions,
        ):
            for rows in export.in_whole_files(split):
                files = rows.unique("file", keep="first").sort("plan", "file")
                with ThreadPoolExecutor(1) as beside:  # Neither Polars nor zlib holds up the other thread.
                    written = beside.submit(_write_lines, recordings, files, _recording())
                    _write_lines(supervisions, rows, _supervision(export, rows))
                    written.result()


def _recording() -> pl.Expr:
    """The manifest's line for a row's audio file."""
    source = _object({"type": pl.lit('"file"'), "channels": pl.lit("[0]"), "source": _json("path")})
    return _object(
        {
            "id": _json("file"),
            "sources": "[" + source + "]",
            "sampling_rate": _json("rate"),
            "num_samples": _json("frames"),
            "duration": _json("seconds"),
            "channel_ids": pl.lit("[0]"),
        }
    )


def _supervision(export: Export, rows: pl.DataFrame) -> pl.Expr:
    """The manifest's line for each of the rows."""
    custom = {"unclear": _json("unclear")}
    if export.options.window:
        custom["segments"] = pl.lit(export.windows_as_json(rows))
    custom |= {name: _text(pl.col(name)) for name in ("split", "corpus")}
    custom |= {column.name: _text(pl.lit(column)) for column in export.attributes.of(rows)}
    if rows["translation"].count():  # As Lhotse's recipes for speech translation have it.
        language = _json(pl.col("translation_language").replace("", None).fill_null("und"))
        custom["translated_text"] = "{" + language + ":" + _text(pl.col("translation")) + "}"
    return _object(
        {
            "id": _text(pl.col("name")),
            "text": _text(pl.col("text")),
            "speaker": _text(pl.lit(as_printable(rows["speaker"]))),
            "language": _text(pl.col("language")),
            "gender": _text(pl.lit(mapped(rows["speaker"], export.sex))),
            "recording_id": _json("file"),
            "start": _json("file_start"),
            "duration": _json((pl.col("file_end") - pl.col("file_start")).round(9)),
            "channel": pl.lit("0"),
            "custom": _object(custom),
        }
    )


def _json(value: str | pl.Expr) -> pl.Expr:
    """A column's values as JSON."""
    return pl.struct(v=value).struct.json_encode().str.strip_prefix('{"v":').str.strip_suffix("}")


def _text(value: pl.Expr) -> pl.Expr:
    """A column of text as JSON, with null where it is empty."""
    return pl.when(value.cast(pl.String) != "").then(_json(value.cast(pl.String)))


def _object(members: Mapping[str, pl.Expr]) -> pl.Expr:
    """A JSON object of values that are JSON already. It lacks the members that are null."""
    pairs = [pl.lit(f'"{name}":') + value for name, value in members.items()]
    return "{" + pl.concat_str(pairs, separator=",", ignore_nulls=True) + "}"


def _manifest(export: Export, split: str, kind: str) -> gzip.GzipFile:
    """Open a manifest for writing. It has no timestamp, so that equal rows give equal bytes."""
    # The fastest level takes a quarter of the usual one's time, for files that are a fifth larger.
    return gzip.GzipFile(export.file(split, f"{kind}.jsonl.gz"), "wb", compresslevel=1, mtime=0)


def _write_lines(file: gzip.GzipFile, rows: pl.DataFrame, line: pl.Expr) -> None:
    file.write(rows.select((line + "\n").str.join().cast(pl.Binary)).item())


TARGET = Target("lhotse", write, finish, attributes=ALL_ATTRIBUTES, reads=_lhotse_reads)
