"""On generated conversations, no word is lost, doubled or given to another speaker.

The speech is a toy language of hums and hisses. What tierwork writes is read back with readers of this file's own.
"""

import gzip
import json
import re
import tarfile
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
import soundfile
from kit import grid, put

import tierwork

RATE = 16000
PEAKS = {"a": (750, 1300), "i": (280, 2300), "u": (320, 750), "m": (200, 260), "s": (3600, 3900), "ʃ": (2200, 2700)}
WORDS = ("masi", "sum", "ʃima", "asu", "miʃ", "usam", "ʃa", "imuʃa", "sa", "amis")
NAMES = ("Ann", "S07", "Bo Ek", "INT", "Žofie")


@dataclass
class Turn:
    speaker: str
    start: float
    end: float
    words: list

    @property
    def text(self):
        first, *rest = [word for _, _, word in self.words]
        return f"{first}, {' '.join(rest)}?" if rest else f"{first}."


def phone_sound(phone, random):
    size = 16 * random.integers(60, 120)
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    shape = sum(1 / (1 + ((hertz - peak) / 150) ** 2) for peak in PEAKS[phone])
    source = random.normal(size=size) if phone in "sʃ" else np.arange(size) % 128 == 0
    sound = np.fft.irfft(np.fft.rfft(source - source.mean()) * shape, size)
    return sound / sound.std() * (0.08 if phone in "aiu" else 0.03)


def converse(random, speakers):
    """Turns of one to five words, a third of which begin before the last has ended, and each speaker's voice."""
    voices = {speaker: np.zeros(40 * RATE) for speaker in speakers}
    turns, free_from = [], dict.fromkeys(speakers, 0.2)
    for speaker in [*speakers * 3, *map(str, random.choice(speakers, 3))]:
        gap = -0.4 if random.random() < 1 / 3 else 0.2
        start = round(max(free_from[speaker], turns[-1].end + gap if turns else 0), 3)
        at, words = round((start + 0.1) * RATE), []
        for word in random.choice(WORDS, random.integers(1, 6)):
            sound = np.concatenate([phone_sound(phone, random) for phone in word])
            voices[speaker][at : at + len(sound)] = sound
            words.append((at / RATE, (at + len(sound)) / RATE, str(word)))
            at += len(sound)
        turns.append(Turn(speaker, start, round(at / RATE + 0.1, 3), words))
        free_from[speaker] = turns[-1].end + 0.1
    frames = round((max(turn.end for turn in turns) + 0.3) * RATE)
    return turns, {speaker: voice[:frames] for speaker, voice in voices.items()}


def with_gaps(rows, seconds):
    filled, reach = [], 0
    for start, end, label in rows:
        filled += [(reach, start, "")] if start > reach else []
        filled.append((start, end, label))
        reach = end
    return [*filled, (reach, seconds, "")]


def as_textgrid(tier_name):
    def write(stem, turns, seconds):
        tiers = {}
        for turn in turns:
            tiers.setdefault(tier_name.format(turn.speaker), []).append((turn.start, turn.end, turn.text))
        grid(f"{stem}.TextGrid", {name: with_gaps(rows, seconds) for name, rows in tiers.items()}, seconds)

    return write


def as_elan(tier_name, participant):
    def write(stem, turns, seconds):
        slots, tiers = "", {}
        for n, turn in enumerate(turns):
            slots += f'<TIME_SLOT TIME_SLOT_ID="s{n}" TIME_VALUE="{round(1000 * turn.start)}"/>'
            slots += f'<TIME_SLOT TIME_SLOT_ID="e{n}" TIME_VALUE="{round(1000 * turn.end)}"/>'
            tiers.setdefault(turn.speaker, []).append(
                f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{n}" TIME_SLOT_REF1="s{n}" TIME_SLOT_REF2="e{n}">'
                f"<ANNOTATION_VALUE>{turn.text}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
        body = "".join(
            f'<TIER LINGUISTIC_TYPE_REF="t" TIER_ID="{tier_name.format(speaker)}" {participant.format(speaker)}>'
            f"{''.join(annotations)}</TIER>"
            for speaker, annotations in tiers.items()
        )
        put(
            f"{stem}.eaf",
            '<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0">'
            f'<HEADER TIME_UNITS="milliseconds"/><TIME_ORDER>{slots}</TIME_ORDER>{body}'
            '<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="t" TIME_ALIGNABLE="true"/></ANNOTATION_DOCUMENT>',
        )

    return write


def as_captions(cue):
    def write(stem, turns, seconds):
        cues = (f"00:{t.start:06.3f} --> 00:{t.end:06.3f}\n{cue.format(t.speaker, t.text)}\n\n" for t in turns)
        put(f"{stem}.vtt", "WEBVTT\n\n" + "".join(cues))

    return write


FORMS = {
    "bare tier names": as_textgrid("{}"),
    "SPEAKER - utterances": as_textgrid("{} - utterances"),
    "tx@SPEAKER": as_elan("tx@{}", ""),
    "participants": as_elan("tx@{}", 'PARTICIPANT="{}"'),
    "FLEx": as_elan("{}_Transcription-txt-en", ""),
    "voice spans": as_captions("<v {}>{}"),
    "names before colons": as_captions("{}: {}"),
}


def write_conversation(folder, seed):
    """Each seed picks the transcript's form, two or three speakers, and one microphone or one for each speaker."""
    random = np.random.default_rng(seed)
    speakers = [str(name) for name in random.choice(NAMES, random.integers(2, 4), replace=False)]
    turns, voices = converse(random, speakers)
    everyone = sum(voices.values())
    if seed % 2:
        bleed = random.choice([0, 0.2])
        order = random.permutation(speakers)
        channels = [voices[speaker] + bleed * (everyone - voices[speaker]) for speaker in order]
    else:
        channels = [everyone]
    samples = np.stack(channels, axis=1)
    folder.mkdir()
    soundfile.write(folder / "talk.wav", samples + random.normal(0, 0.0005, samples.shape), RATE, "PCM_16")
    [*FORMS.values()][seed % len(FORMS)](folder / "talk", turns, len(everyone) / RATE)
    return sorted(turns, key=lambda turn: turn.start)


def by_speaker(rows):
    """Each speaker's words in order of time, from rows of start, speaker and text.

    Toolkits' ids hold only some letters, so speakers are told apart by their last character.
    """
    words = {}
    for _, speaker, text in sorted(rows, key=lambda row: float(row[0])):
        words.setdefault(speaker[-1], []).extend(re.findall(r"\w+", text))
    return words


def json_lines(path):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [json.loads(line) for line in data.splitlines()]


def clip_rows(rows):
    return [(row["start"], row["speaker"], row["text"]) for row in rows]


def kaldi_rows(folder):
    segments, speakers, texts = (
        dict(line.split(" ", 1) for line in (folder / name).read_text("utf-8").splitlines())
        for name in ("segments", "utt2spk", "text")
    )
    return [(segments[id].split()[1], speakers[id], text) for id, text in texts.items()]


def stm_rows(folder):
    lines = (folder / "reference.stm").read_text("utf-8").splitlines()
    fields = [line.split(" ", 5) for line in lines if not line.startswith(";;") and "IGNORE_TIME" not in line]
    return [(start, speaker, text) for _, _, speaker, start, _, text in fields]


def textgrid_rows(folder, tier_pattern):
    rows = []
    for path in folder.rglob("*.TextGrid"):
        for tier in path.read_text("utf-8").split('name = "')[1:]:
            if name := re.fullmatch(tier_pattern, tier.partition('"')[0]):
                items = re.findall(r'xmin = (\S+)\s+xmax = \S+\s+text = "(.+)"', tier)
                rows += [(start, name[1], label) for start, label in items]
    return rows


def tar_rows(folder):
    with tarfile.open(folder / "train-000000.tar") as shard:
        return clip_rows([json.load(shard.extractfile(each)) for each in shard if each.name.endswith(".json")])


def elan_rows(folder):
    rows = []
    for path in folder.rglob("*.eaf"):
        root = ElementTree.parse(path).getroot()
        times = {slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE") for slot in root.iter("TIME_SLOT")}
        for tier in (tier for tier in root.iter("TIER") if tier.get("TIER_ID").endswith("words")):
            items = [item for item in tier.iter("ALIGNABLE_ANNOTATION") if item[0].text]
            rows += [(times[item.get("TIME_SLOT_REF1")], tier.get("PARTICIPANT"), item[0].text) for item in items]
    return rows


def emudb_rows(folder):
    rows = []
    for path in folder.rglob("*_annot.json"):
        for level in json.loads(path.read_bytes())["levels"]:
            if name := re.fullmatch("(.+?)[ _-]+words", level["name"]):
                rows += [(item["sampleStart"], name[1], item["labels"][0]["value"]) for item in level["items"]]
    return rows


READERS = {
    "huggingface": lambda folder: clip_rows(json_lines(folder / "metadata.jsonl")),
    "parquet": lambda folder: clip_rows(pl.read_parquet(folder / "data/*.parquet").to_dicts()),
    "nemo": lambda folder: clip_rows(json_lines(folder / "manifest.json")),
    "lhotse": lambda folder: clip_rows(json_lines(folder / "supervisions.jsonl.gz")),
    "webdataset": tar_rows,
    "kaldi": kaldi_rows,
    "stm": stm_rows,
    "mfa": lambda folder: textgrid_rows(folder, "(.+)"),
    "textgrid": lambda folder: textgrid_rows(folder, "(.+) - words"),
    "elan": elan_rows,
    "emudb": emudb_rows,
}


def found_words(corpus):
    return by_speaker(corpus.find("words =~ .").table.select("start", "speaker", "label").rows())


def test_every_export_target_has_a_reader_here():
    targets = Path(tierwork.__file__).parent / "export/targets"
    assert {path.stem for path in targets.glob("[a-z]*.py")} == set(READERS)


@pytest.mark.parametrize("seed", [0, 3, *(pytest.param(n, marks=pytest.mark.full) for n in range(4, 32))])
def test_every_word_keeps_its_speaker(tmp_path, seed):
    turns = write_conversation(tmp_path / "corpus", seed)
    said = by_speaker((turn.start, turn.speaker, turn.text) for turn in turns)
    plain = tierwork.open(tmp_path / "corpus")
    assert found_words(plain) == said

    lexicon = put(tmp_path / "toy.dict", "".join(f"{word}\t{' '.join(word)}\n" for word in WORDS))
    plain.align(tmp_path / "aligned", lexicon=lexicon)
    assert by_speaker(textgrid_rows(tmp_path / "aligned", "(.+) - words")) == said

    aligned = tierwork.open(tmp_path / "corpus", overlay=tmp_path / "aligned")
    assert found_words(aligned) == said
    assert set(aligned.speakers) == {turn.speaker for turn in turns}
    assert [str(finding) for finding in aligned.check().findings if finding.severity == "error"] == []

    for target, read in READERS.items():
        aligned.export(tmp_path / target, to=target)
        assert by_speaker(read(tmp_path / target)) == said, target
        if target not in ("textgrid", "elan", "emudb"):
            plain.export(tmp_path / f"plain-{target}", to=target)
            assert by_speaker(read(tmp_path / f"plain-{target}")) == said, target
    clips = sorted(READERS["huggingface"](tmp_path / "huggingface"))
    assert [row[1:] for row in clips] == [
        (t.speaker, t.text) for t in sorted(turns, key=lambda t: (t.start, t.speaker))
    ]


@pytest.mark.parametrize("seed", range(len(FORMS)))
def test_another_aligners_overlay_keeps_every_word(tmp_path, seed):
    """The overlay has the true times, in tiers named as the Montreal Forced Aligner names them."""
    turns = write_conversation(tmp_path / "corpus", seed)
    seconds, tiers = soundfile.info(tmp_path / "corpus/talk.wav").duration, {}
    for turn in turns:
        tiers.setdefault(f"{turn.speaker} - words", []).extend(turn.words)
    grid(tmp_path / "mfa/talk.TextGrid", {name: with_gaps(rows, seconds) for name, rows in tiers.items()}, seconds)

    corpus = tierwork.open(tmp_path / "corpus", overlay=tmp_path / "mfa")
    hits = corpus.find("words =~ .").table.select("speaker", "start", "label").rows()
    assert sorted(hits) == sorted((turn.speaker, start, word) for turn in turns for start, _, word in turn.words)
    corpus.export(tmp_path / "clips", to="huggingface")
    clips = READERS["huggingface"](tmp_path / "clips")
    assert sorted(clips) == sorted((turn.start, turn.speaker, turn.text) for turn in turns)


def test_of_flexs_writing_systems_the_filled_one_holds_the_words(tmp_path):
    words = [(0, 1, "ña"), (1, 2, "jaye"), (2, 3, "tsa")]
    grid(tmp_path / "a.TextGrid", {"B_word-txt-old": [(0, 1, "ya")], "B_word-txt-new": words}, 3)
    assert tierwork.open(tmp_path).find("words =~ .").table["label"].to_list() == ["ña", "jaye", "tsa"]
