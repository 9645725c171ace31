"""The limits in docs/reference/limits.md: that they are the code's, and hold under a cap on memory and time."""

import gzip
import json
import re
import struct
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import sound_kit
from kit import grid, put

ROOT = Path(__file__).parents[1]


def test_the_table_gives_the_codes_limits():
    rows = re.findall(
        r"\| ([\d,]+)( MiB)? \| `([\w.]+)\.(\w+)` \|", (ROOT / "docs/reference/limits.md").read_text("utf-8")
    )
    stated = {(module, name): int(number.replace(",", "")) << 20 * bool(mib) for number, mib, module, name in rows}
    assert len(stated) > 25
    assert stated == {(module, name): getattr(import_module(f"tierwork.{module}"), name) for module, name in stated}


_CAPPED = """
import json, resource, sys
import tierwork
from tierwork.corpus.layout.files import load_layout
from tierwork.formats.manifests.lhotse import read_manifest
from tierwork.formats.source import Source
from tierwork.query.syntax import parse
import numpy, soundfile, lxml.etree, tierwork.api.files, tierwork.audio.containers.shorten_kernels

used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (600 << 20),) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
def size(path):
    name, _, to = path.partition(">")
    suffix = name.rpartition(".")[2]
    if suffix in ("sph", "wav"):
        return len(tierwork.read_audio(name, dtype="int16")[0])
    if other := {"toml": load_layout, "gz": lambda _: read_manifest(Source.open(name))}.get(suffix):
        return other(name)
    if suffix == "eql":
        return parse(open(name).read())
    annotation = tierwork.read(name).resolved()
    if to:
        tierwork.write(annotation, "out", to=to, overwrite=True)
    return sum(map(len, annotation.tiers))
for path in sys.argv[1:]:
    try:
        print(size(path))
    except tierwork.TierworkError as error:
        print(str(error).splitlines()[0][:300])
"""


def capped(folder, files):
    """By name, how many items or frames each file has, or why it is refused. `a.txt>elan` is also written."""
    for name, content in files.items():
        if content is not None:
            put(folder / name.partition(">")[0], content)
    done = subprocess.run([sys.executable, "-c", _CAPPED, *files], cwd=folder, capture_output=True, timeout=600)
    assert done.returncode == 0, (done.stdout, done.stderr[-2000:])
    return dict(zip(files, done.stdout.decode().splitlines(), strict=True))


def _silence(blocks):
    bits = sound_kit.unsigned(sound_kit.ZERO, 2) * blocks
    return sound_kit.sphere(sound_kit.stream(bits, block=65535), sample_count=10**12)


_ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")
_GRID = 'File type = "ooTextFile"\nObject class = "TextGrid"\n0 1 <exists> {} "IntervalTier" "a" 0 1 {}\n0 1 "b"\n'


@pytest.mark.full
@_ON_LINUX
def test_past_a_limit_a_file_is_refused_within_the_caps(tmp_path):
    with open(tmp_path / "huge.txt", "wb") as file:
        file.truncate(3 << 30)
    grid(tmp_path / "tiers.TextGrid", {f"t{n}": [] for n in range(1001)})
    wide = ",".join(f"c{n}" for n in range(20_000))
    said = {"id": "u", "recording_id": "r", "start": 0, "duration": 1}
    fields = "\n".join(json.dumps(said | {"custom": {f"c{n}": 1}}) for n in range(501))
    cases = {
        "huge.txt": (None, "256 MB"),
        "tiers.TextGrid": (None, "1,000 tiers"),
        "wide.csv": (f"start,end,label,{wide}\n0,1,a,{wide}\n" + "0,1,a\n" * 20_000, "1,000 columns"),
        "deep.eaf": ("<ANNOTATION_DOCUMENT>" + "<a>" * 100_000, "256 levels"),
        "deep.json": ('{"format": "tierwork", "version": 1, "extra": ' + "[" * 100_000, "nest"),
        "deep.toml": ("a" + ".a" * 100_000 + " = 1", "64 parts"),
        "deep.eql": ("[" * 100_000, "64 levels"),
        "long.eql": ("a == " + "b" * 1_000_000, "1,000,000 characters"),
        "bomb.gz": (gzip.compress(b"\n" * (1 << 22)) * 200, "256 MB"),
        "fields.gz": (fields, "500 different fields"),
        "header.sph": (b"NIST_1A\n999999999999\n", "the limit is 1,048,576"),
        "channels.sph": (sound_kit.sphere(b"", channel_count=10**9), "channel_count is 1000000000"),
        "bomb.sph": (_silence(20_000), "512 samples a byte"),
        "chunks.wav": (b"RIFF\0\0\0\0WAVE" + struct.pack("<4sI", b"junk", 0) * 100_000, "10,000 chunks"),
    }
    said = capped(tmp_path, {name: content for name, (content, _) in cases.items()})
    assert {name: said[name] for name, (_, cause) in cases.items() if cause not in said[name]} == {}


@pytest.mark.full
@_ON_LINUX
def test_what_is_long_in_one_respect_is_read_within_the_caps(tmp_path):
    """Each of these would take minutes or gigabytes, if its cost grew with the square of its size or with its claim."""
    blanks, pile = " " * 500_000, "0.5\t1.5\ta\n" * 10_000
    cases = {
        "tiers.TextGrid": (_GRID.format(10**12, 1), 1),
        "items.TextGrid": (_GRID.format(1, 10**12), 1),
        "count.sph": (sound_kit.sphere(b"ab", sample_count=10**14), 1),
        "voice.vtt": (f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v{blanks}a\n", 1),
        "blanks.txt>transcript": (f"a{blanks}b", 1),
        "unit.csv": (f"label,end,start,x{'_' * 500_000}\na,1,0,b\n", 1),
        "pile.txt>elan": (pile, 10_000),
        "pile.txt>emudb": (pile, 10_000),
    }
    said = capped(tmp_path, {name: content for name, (content, _) in cases.items()})
    assert said == {name: str(size) for name, (_, size) in cases.items()}


_SEEDED = """
from seeds import seeds
from targets import TARGETS, TierworkError

def is_read(target, data):
    try:
        target(data)
    except TierworkError:
        return False
    return True

inputs = seeds()
print([name for name, target in TARGETS.items() if not any(is_read(target, data) for data in inputs[name])])
"""


@pytest.mark.full
def test_every_target_of_the_fuzzer_has_a_seed_that_it_reads(monkeypatch):
    monkeypatch.delenv("TIERWORK_SAMPLES", raising=False)
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    done = subprocess.run([sys.executable, "-c", _SEEDED], cwd=ROOT / "scripts/fuzz", capture_output=True, timeout=600)
    assert done.stdout.strip() == b"[]", done.stderr[-2000:]
