"""Reading the free corpora that the starting model is trained on. docs/reference/accuracy.md credits each."""

import gzip
import re
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import soundfile
from numpy.typing import NDArray

from tierwork.align.hmm.features import RATE
from tierwork.align.hmm.units import units_of
from tierwork.align.script import ScriptWord, Variant
from tierwork.lexicon.pronouncer import Pronouncer, Pronunciation
from tierwork.phonetics.markup import Token

Samples = NDArray[np.float32]

_FESTVOX_PROMPT = re.compile(r'\( (\w+) "(.*)" \)')
_RUSSIAN_PHONES = (
    "a:ɐ aa:a ae:ə ay:ə e:ɪ ee:e i:ɪ ii:i oo:o u:ʊ ur:ʊ uu:u y:ɨ yy:ɨ j:j c:t͡s ch:t͡ɕ sch:ɕ sh:ʂ zh:ʐ h:x hh:ç "
    "b:b bb:bʲ d:d dd:dʲ f:f ff:fʲ g:ɡ gg:ɟ k:k kk:c l:ɫ ll:lʲ m:m mm:mʲ n:n nn:nʲ p:p pp:pʲ r:r rr:rʲ s:s ss:sʲ "
    "t:t tt:tʲ v:v vv:vʲ z:z zz:zʲ"
)


class Sentence(NamedTuple):
    """A recording at the aligner's rate, with its speaker and the ways to say each of its words."""

    speaker: str
    samples: Samples
    words: Sequence[ScriptWord]


def arctic(folder: Path, english: Pronouncer) -> Iterator[Sentence]:
    """Read CMU ARCTIC: `txt.done.data`, and a folder of WAV files for each speaker."""
    texts = dict(_FESTVOX_PROMPT.findall((folder / "txt.done.data").read_text()))
    for path in sorted(folder.glob("*/*.wav")):
        if words := _english_words(texts.get(path.stem, ""), path, english):
            yield Sentence(path.parent.name, _read(path), words)


def an4(folder: Path, english: Pronouncer) -> Iterator[Sentence]:
    """Read the training set of CMU's AN4, in which 74 adults say letters, numbers and dates."""
    transcripts = (folder / "etc/an4_train.transcription").read_text()
    for text, name, speaker in re.findall(r"<s> (.*) </s> \((\w+-(\w+)-\w+)\)", transcripts):
        path = folder / f"wav/an4_clstk/{speaker}/{name}.wav"
        if words := _english_words(text, path, english):
            yield Sentence(speaker, _read(path), words)


def speechocean(folder: Path, english: Pronouncer) -> Iterator[Sentence]:
    """Read every other sentence of speechocean762, in which 250 children and adults read English as learners."""
    for part in ("train", "test"):
        paths = dict(line.split("\t") for line in (folder / part / "wav.scp").read_text().splitlines())
        for line in (folder / part / "text").read_text().splitlines()[::2]:
            name, text = line.split("\t")
            path = folder / paths[name]
            if words := _english_words(text, path, english):
                yield Sentence(path.parent.name, _read(path), words)


def festvox_russian(folder: Path) -> Iterator[Sentence]:
    """Read half of the voice `msu_ru_nsh_clunits`. Its labels give the phones, and their times are not used."""
    ipa = dict(pair.split(":") for pair in _RUSSIAN_PHONES.split())
    for path in sorted(folder.glob("lab/*.lab"))[::2]:
        labels = " ".join(line.split()[2] for line in path.read_text().splitlines()[1:])
        phrases = [phrase.split() for phrase in labels.split("pau")]
        words = [_word([tuple(ipa[label] for label in phrase)]) for phrase in phrases if phrase]
        yield Sentence("nsh", _read(folder / f"wav/{path.stem}.wav"), words)


def asterisk_italian(folder: Path, texts: Path) -> Iterator[Sentence]:
    """Read Asterisk's Italian prompts, which ffmpeg decodes from G.722 and eSpeak NG pronounces."""
    italian = Pronouncer((), "it", "ipa")
    for name, text in re.findall(
        r"(?m)^([\w/-]+): ([^\d\[(*#\n]{4,200})$", gzip.decompress(texts.read_bytes()).decode()
    ):
        path = folder / f"{name}.g722"
        forms = [[units_of(said.labels, "ipa") for said in italian.pronounce(word)] for word in _spellings(text)]
        if path.exists() and forms and all(forms):
            command = ["ffmpeg", "-v", "error", "-f", "g722", "-i", str(path), "-f", "f32le", "-"]
            decoded = subprocess.run(command, capture_output=True, check=True).stdout
            yield Sentence("carlo", np.frombuffer(decoded, np.float32), list(map(_word, forms)))


def _english_words(text: str, path: Path, english: Pronouncer) -> list[ScriptWord]:
    """The words of a sentence, or none if the lexicon lacks one.

    A third of the recordings lose their stress digits, since lexica without them write ə as ʌ, and ɚ as ɝ.
    """
    stressed = crc32(f"{path.parent.name}/{path.stem}".encode()) % 3 > 0
    forms = [
        [units_of(said.labels if stressed else said.phones, "arpabet") for said in english.look_up(word)]
        for word in _spellings(text)
    ]
    return list(map(_word, forms)) if all(forms) else []


def _spellings(text: str) -> list[str]:
    """The words of a text, in lower case."""
    return re.findall(r"\w+(?:'\w+)?", text.lower())


def _word(forms: Sequence[tuple[str, ...]]) -> ScriptWord:
    """A word that is equally likely to be said in each of these ways."""
    distinct = dict.fromkeys(forms)
    variants = (Variant(Pronunciation(units, (), units, ""), units, 1 / len(distinct)) for units in distinct)
    return ScriptWord(Token("", "word"), tuple(variants))


def _read(path: Path) -> Samples:
    """Read a recording, which must have the aligner's rate."""
    samples, rate = soundfile.read(path, dtype="float32")
    if rate != RATE:
        raise ValueError(f"{path} is sampled at {rate} Hz, and not at {RATE}")
    return samples
