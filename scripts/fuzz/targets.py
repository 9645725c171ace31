"""What is fuzzed. A target takes any bytes, and may raise `TierworkError` and nothing else."""

import io
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import soundfile

import tierwork
from tierwork.align.model import load_model
from tierwork.align.reductions import load_reductions
from tierwork.audio.containers.sphere_edit import edited, objection
from tierwork.audio.containers.sphere_header import read_header
from tierwork.audio.file import open_audio, reads_to_its_end
from tierwork.base.errors import TierworkError
from tierwork.base.findings import UNREADABLE
from tierwork.check.waivers import Waivers
from tierwork.corpus.chosen_markup import load_markup
from tierwork.corpus.layout.files import load_layout, shipped
from tierwork.corpus.opened import open_corpus
from tierwork.corpus.records.tables import read_as
from tierwork.edit import journal
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.lexicon import read_lexicon
from tierwork.formats.lexicon.writer import FORMS, write_lexicon
from tierwork.formats.manifests import kaldi, lhotse, wav_commands
from tierwork.formats.manifests.emudb_config import read_config
from tierwork.formats.manifests.emudb_database import write_config
from tierwork.formats.source import Source
from tierwork.formats.tables import read_table
from tierwork.formats.tables.wordlist import read_list
from tierwork.formats.tables.writer import write_list, write_records, write_sheet, write_table
from tierwork.formats.tables.xml_rows import read_records
from tierwork.lexicon.spoken import read_replacements, render_spoken, verbaliser
from tierwork.miniatures import lay_out
from tierwork.phonetics import alphabet
from tierwork.phonetics.markup import TYPES, convention_names, is_phone, render, tokenise, tokens_of
from tierwork.phonetics.markup.styles import STYLES
from tierwork.query.review.queues import Reviews
from tierwork.studio.booth.script import read_script
from tierwork.studio.prompts.sentences import sentences_of
from tierwork.studio.prompts.units import read_wanted

VOICE = Path(__file__).parents[2] / "tests/stored/voice-1"
KALDI_FILES = ("wav.scp", "segments", "text", "utt2spk", "spk2gender", "utt2lang", "reco2file_and_channel")
PARTITION = b"\n====\n"
"""Parts the files of a target that takes several."""

_FOLDER = tempfile.TemporaryDirectory(prefix="tierwork-fuzz-")
FOLDER = Path(_FOLDER.name)


@cache
def miniatures() -> dict[str, Path]:
    return lay_out(FOLDER / "miniatures")


@cache
def _corpus() -> tierwork.Corpus:
    return tierwork.open(miniatures()["taxi"])


def _saved(data: bytes, name: str = "input") -> Path:
    (FOLDER / name).write_bytes(data)
    return FOLDER / name


def _text(data: bytes) -> str:
    return data.decode(errors="replace")


def _one_of(choices, data: bytes):
    """The input's start decides, so that it does the same when it is replayed or grown."""
    return list(choices)[zlib.crc32(data[:2500]) % len(choices)]


def annotation(name: str, data: bytes) -> None:
    """Tell the format, read the file, and write it in its own format and in another."""
    suffix = _one_of(registry.named(name).suffixes, data)
    registry.identify(Source(f"take{suffix}", data))
    found = registry.read_source(Source(f"take{suffix}", data, rate=16000), name)
    found[0].resolved()
    for format in dict.fromkeys([name, _one_of(registry.formats(), data)]):
        with suppress(TierworkError):
            options = WriteOptions(rate=16000, spread=_one_of((False, True), data[1:]))
            given = found if registry.named(format).write_all else found[:1]
            written, losses = registry.all_to_bytes(given, format, options)
            if format == name == "utf" and not losses and not found[0].findings:
                _check_labels(found[0], Source("take.utf", written))


def _check_labels(annotation: tierwork.Annotation, written: Source) -> None:
    """What was written without a loss must say the same."""
    (back,) = registry.read_source(written)
    before, after = ({tier.name: tier.labels for tier in each.tiers if len(tier)} for each in (annotation, back))
    if before != after:
        raise AssertionError(f"{before} came back as {after}")


def table(data: bytes) -> None:
    write_sheet(read_table(Source("speakers.csv", data)))


def declared_table(data: bytes) -> None:
    shape = {"columns": ("id", "text", "more"), "separator": "\t", "free": "text", "required": 2}
    shape["key"] = _one_of((re.compile(r"\D*+\d\w*+"), None), data)
    write_table(read_table(Source("TRANS.TXT", data), **shape), **shape)


def word_list(data: bytes) -> None:
    for columns in ((), ("symbol", "example")):
        write_list(read_list(Source("WORDS.TXT", data), columns=columns), columns=columns)


def lexicon(data: bytes) -> None:
    write_lexicon(read_lexicon(Source("lexicon.txt", data)), _one_of(FORMS, data))


def timit_doc(data: bytes) -> None:
    kinds = (*shipped()["timit"].tables, *shipped()["festvox"].tables)
    for read in (partial(read_as, kind) for kind in kinds):
        with suppress(TierworkError):
            read(Source("DOC.TXT", data))


def kaldi_directory(data: bytes) -> None:
    parts = zip(KALDI_FILES, data.split(PARTITION), strict=False)
    kaldi.read_directory({name: Source(name, part) for name, part in parts if part})


def lhotse_manifest(data: bytes) -> None:
    lhotse.is_manifest(str(_saved(data)))
    lhotse.read_manifest(Source("cuts.jsonl", data))


def wav_scp(data: bytes) -> None:
    with suppress(wav_commands.NotPlainError):
        wav_commands.decoded_by(_text(data))


def layout(data: bytes) -> None:
    """Load the layout, and open a miniature by it."""
    path = _saved(data, "layout.toml")
    corpus = tierwork.open(miniatures().get(load_layout(path).name, miniatures()["cslu-stories"]), layout=path)
    for recording in list(corpus)[:1]:
        _ = recording.annotation, recording.attrs, corpus.tables, corpus.lexica


def markup(data: bytes) -> None:
    labels = _text(data).split(" ")
    types = tuple(_one_of((None, *TYPES), label.encode()) for label in labels)
    stated = _one_of(({}, {}, {"type": types, "noise": types}), data)
    for convention in convention_names():
        tokens = tokenise(_text(data), convention)
        words = tokens_of(tierwork.Tier("words", "symbol", labels, item_attrs=stated), convention)
        for style in STYLES:
            render(tokens, style)
            render(words, style)
        for label in labels:
            is_phone(label, convention)


def phones(data: bytes) -> None:
    for each in map(alphabet.load, alphabet.names()):
        each.to_ipa(_text(data))
        for label in each.split(_text(data)):
            each.phone(label)


def audio(data: bytes) -> None:
    file = open_audio(_saved(data))
    samples, _ = file.read(dtype=_one_of(("int16", "float32"), data))
    file.read(len(samples) // 2, len(samples) // 2 + 7)


def sphere(data: bytes) -> None:
    """Read the samples, and judge an edit of the header."""
    with suppress(TierworkError):
        audio(data)
    with open(FOLDER / "input", "rb") as stream:
        header = read_header(stream.name, stream)
        objection(stream.name, stream, header, edited(header, {"sample_count": "5", "speaker_id": "x"}, ()))


def query(data: bytes) -> None:
    len(_corpus().find(_text(data)))


def waivers(data: bytes) -> None:
    Waivers(_saved(data)).apply([UNREADABLE.finding("empty", "DATA/US10010001_0.wav", 1, "US10010001")], bool)


def journal_file(data: bytes) -> None:
    journal.stale(journal.read([_saved(data, journal.NAME).parent]), [("take", "a", 0.0, 1.0)])


@cache
def _reviews() -> Reviews:
    return Reviews(open_corpus([miniatures()["cslu-stories"]]), FOLDER / "review.json", None)


def review(data: bytes) -> None:
    _saved(data, "review.json")
    _reviews().read()


def voice(data: bytes) -> None:
    """Replace one file of the stored voice, which the input names in its first line, and speak."""
    name, _, content = data.partition(b"\n")
    if _text(name) in os.listdir(VOICE):
        shutil.copytree(VOICE, FOLDER / "voice", dirs_exist_ok=True)
        _saved(content, f"voice/{_text(name)}")
        tierwork.Voice(FOLDER / "voice").speak("misu", diphone=_one_of((False, True), data))


def prompt_text(data: bytes) -> None:
    for lines in (False, True):
        list(sentences_of(Source("text.txt", data), lines=lines))
    read_wanted(Source("wanted.txt", data), None)


def _folder_with(name: str, data: bytes) -> Path:
    """A new folder that has this file beside two seconds of noise in `a.wav` and in `b.wav`."""
    shutil.rmtree(folder := FOLDER / "folder", ignore_errors=True)
    folder.mkdir()
    for stem in "ab":
        (folder / f"{stem}.wav").write_bytes(noise("WAV"))
    (folder / name).write_bytes(data)
    return folder


@cache
def noise(format: str, frames: int = 16000) -> bytes:
    soundfile.write(file := io.BytesIO(), np.random.default_rng(0).normal(0, 0.1, frames), 8000, format=format)
    return file.getvalue()


def own_file(name: str, data: bytes) -> None:
    """Open a user's folder that has this file, and read all of it."""
    for recording in tierwork.open(_folder_with(name, data)):
        _ = recording.annotation, recording.attrs
        with suppress(TierworkError):
            recording.audio()


def compressed(suffix: str, data: bytes) -> None:
    """Read the file both by its ends and by its decoder."""
    file = open_audio(_saved(data, f"input{suffix}"), check_end=True)
    reads_to_its_end(file)
    file.read()


def speaker_table(data: bytes) -> None:
    _ = tierwork.open(_folder_with("a.txt", b"yes"), pattern="{speaker}", speakers=_saved(data, "people.csv")).speakers


def convention(data: bytes) -> None:
    tokenise("I do n't ?{ kno::w }? xxx wh/ [noise] <STOP> (0.5)", load_markup(_saved(data, "marks.toml")))


def spelling(data: bytes) -> None:
    tierwork.lexicon_pronounce(_saved(b"ngaba\nab", "words.txt"), spelling=_saved(data, "letters.csv"))


def spoken(data: bytes) -> None:
    language = _one_of(("en", "de", "cs", "fr"), data)
    render_spoken(tokenise(_text(data), "plain"), "plain", language, verbaliser(language))


def word_table(data: bytes) -> None:
    corpus = tierwork.open(_folder_with("a.txt", b"yes no"), word_table=_saved(data, "words.csv"))
    corpus.find("words =~ .").add("item.pos")


TARGETS: dict[str, Callable[[bytes], object]] = {
    **{name: partial(annotation, name) for name in registry.formats()},
    "table": table,
    "declared-table": declared_table,
    "xml-table": lambda data: write_records(read_records(Source("TABLE.XML", data))),
    "word-list": word_list,
    "lexicon": lexicon,
    "timit-doc": timit_doc,
    "emudb-config": lambda data: write_config(read_config(Source("x_DBconfig.json", data))),
    "kaldi": kaldi_directory,
    "lhotse": lhotse_manifest,
    "wav-scp": wav_scp,
    "layout": layout,
    "markup": markup,
    "phones": phones,
    "sphere": sphere,
    "riff": audio,
    "shorten": audio,
    "shortpack": audio,
    "query": query,
    "waivers": waivers,
    "journal": journal_file,
    "review": review,
    "aligner": lambda data: load_model(_saved(data)),
    "reductions": lambda data: load_reductions(_saved(data)),
    "prompt-text": prompt_text,
    "script": lambda data: read_script(Source(FOLDER / _one_of(("script.txt", "script.tsv"), data), data)),
    "voice": voice,
    **{f"own-{kind}": partial(own_file, f"rows.{kind}") for kind in ("csv", "json", "parquet", "xlsx", "zip", "tar")},
    "own-gz": partial(own_file, "a.TextGrid.gz"),
    **{kind: partial(compressed, f".{kind}") for kind in ("flac", "mp3", "ogg")},
    "speaker-table": speaker_table,
    "word-table": word_table,
    "convention": convention,
    "spelling": spelling,
    "replacements": lambda data: read_replacements(_saved(data, "pairs.csv")),
    "spoken": spoken,
}
