"""Sound inputs to start from: what tierwork writes, the miniatures, the stored examples, and $TIERWORK_SAMPLES."""

import gzip
import io
import json
import os
import re
import sys
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl
import soundfile
from targets import KALDI_FILES, PARTITION, VOICE, miniatures, noise

from tierwork import Annotation, Relation, Tier, TierworkError
from tierwork.formats import registry
from tierwork.formats.format import WriteOptions
from tierwork.formats.lexicon import read_lexicon
from tierwork.formats.lexicon.writer import FORMS, write_lexicon
from tierwork.formats.source import Source

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "tests"))
import sound_kit  # noqa: E402

Seeds = Iterator[tuple[str, bytes]]

_LONGEST = 2500
"""Short inputs are tried more often. Only a format that cannot be cut has longer ones."""
_WHOLE = ("aligner", "layout", "emudb-config", "lhotse")
_MOST_OF_A_KIND = 6

TAKE = Annotation(
    (
        Tier("utterances", "interval", ("grün kite",), (0.0,), (1.25,), item_attrs={"speaker": ("Ann",)}),
        Tier("words", "symbol", ("grün", "kite"), item_attrs={"pos": ("A", None)}),
        Tier("phones", "interval", ("g", "y:", "k"), (0.0, 0.25, 0.5), (0.25, 0.5, 1.25)),
        Tier("tones", "point", ("H*",), (0.75,)),
    ),
    (Relation(0, 1, "covers", (0, 0), (0, 1)), Relation(1, 2, "covers", (0, 0, 1), (0, 1, 2))),
    span=(0.0, 2.0),
)
_BY_NAME = {
    r"(SPRK|BITS-US|MAPPING)\.TBL|TRANS\.TXT|.*\.[ct]sv": ("table", "declared-table"),
    r"BITS-US\.XML": ("xml-table",),
    r"PHONEME\.TBL|SAMPA\.txt|WORDS_..\.TXT|vocabulary\.tbl": ("word-list",),
    r"LEXICON\.TBL|.*\.(LEX|dict?)|vocab_assim\.tbl": ("lexicon",),
    r"SPKRINFO\.TXT|TIMITDIC\.TXT|PROMPTS\.TXT|txt\.done\.data": ("timit-doc",),
    r".*_DBconfig\.json": ("emudb-config",),
    r"(cuts|audio|supervision|recordings).*\.jsonl?(\.gz)?": ("lhotse",),
    r"ENcall.*\.txt": ("markup", "prompt-text"),
    r"waivers-\d+\.toml": ("waivers",),
    r"journal-\d+\.jsonl": ("journal",),
    r"review-\d+\.json": ("review",),
    r"aligner-\d+\.json": ("aligner",),
    r"aligner-rules-\d+\.toml": ("reductions",),
}
_TYPED = {
    "table": ['Speakers\n\nid;sex;"first language"\ns1;f;"a ""b""\nc"\ns2;m;\n', "id  sex  age\ns1  f    30\n"],
    "timit-doc": [
        ";ID  Sex DR Use  RecDate    BirthDate  Ht    Race Edu  Comments\n"
        "ABC0  M  6  TRN  03/03/86  06/17/60  5'11\"  WHT  BS   hoarse\n",
        "; words\nuse~n  /y uw1 s/\n",
        'She had it. (sa1)\n( a0001 "Author of the \\"trail\\"." )\n',
    ],
    "wav-scp": [
        "/opt/sph2pipe -f wav -p -c 2 'my calls/a.sph' | sox -t wav - -r 16000 -t wav - remix 1 rate 8k",
        'ffmpeg -v 8 -i "a b.mp3" -ac 1 -ar 16000 -map_channel 0.0.1 -f wav pipe:1 2>/dev/null',
        "cat a\\ b.flac | flac -cds -",
    ],
    "markup": [
        "%uh {breath [noise] +Wort ((so)) <fragment>ab- ^Name _A <nitl:x> th*[e] <bn>, 1,5. [spk] ~ab **",
        "„Ja, [fil], (so [spk]) – gut.“ ¿Qué?",
        "sil uh huh pau sp",
        "my<ln> na[me]* <nitl:oui<pron>> .br",
    ],
    "word-list": [
        "word\nja\n[fil]\n#\n",
        "All symbols\n\na:  Tat, Bahn\n@  bitte\nThese are the vowels of German.\n",
        'sep=;\nsymbol;example\n"""";"a; b"\n',
        "ja 12\nnein 3 # rare\n",
    ],
    "utf": [
        f"<utf><conversation_trans><turn speaker=a male startTime=0 endTime=3>\n{text}\n</turn></utf>"
        for text in (
            "ano [NOISE\n,\n<time sec=1>\n((\nne\n))",
            "<b_enamex type=a>Brno<e_enamex>'s <contraction e_form=a>it's<wtime startTime=1 endTime=2> <!-- a -->",
            "<b_overlap startTime=1 endTime=2>a <b_unclear><e_unclear><e_overlap><b_aside><e_aside>",
        )
    ]
    + [
        "<utf><bn_episode_trans program=a><recording_change show=a date=b sec=0><section report startTime=0 endTime=3>"
        "<background startTime=0 music low><turn speaker=a male startTime=0 endTime=3>a</turn></section>"
        "</bn_episode_trans></utf>"
    ],
    "phones": ["g|r|'y:|n aI_~ tS", "AH0 B AW1 T tcl t", "ˈʃɔ̃ːt͡s"],
    "query": [
        "[#words =~ '^[a-m].*' & item.duration > 0.1 & speaker.id != x -> words == ja | nein]",
        "[Num(utterances, words) >= 5 & recording.role == CL ^ [phones == vowel & End(words, phones) == 1]]",
        "[tier:'ORT' !~ (a|b){2} & Start(utterances, ORT) == T ^ MAU == a: & item.stress == primary]",
    ],
    "script": [
        "id\tprompt\tseconds\ttopic\na1\tSay it.\t5\t\na2\t\t1:30\tYour day\n",
        "# remark\n1. One\n2. [30 s] A topic\n",
        '( a1 "One." )\n( a2 "Two." )\n',
        "0001;Q|a|m;Am See.;am See\n",
        '<script><recordingscript><section name="s" order="random" mode="autoprogress">\n'
        '<recording itemcode="a1" recduration="5000" prerecdelay="500">\n<recinstructions>Read</recinstructions>\n'
        "<recprompt><mediaitem><promptdoc><p>One</p></promptdoc></mediaitem></recprompt>\n</recording>\n"
        "<nonrecording><mediaitem>Rest</mediaitem></nonrecording>\n</section></recordingscript></script>",
        '<script><recordingscript><recording itemcode="a"><mediaitem src="a.txt"/></recording>'
        "</recordingscript></script>",
    ],
    "own-csv": [
        'file,start,end,speaker,text,split\na.wav,0.1,0.9,Ann,"Yes, I do",train\nb.wav,1.0,1.5,Bo,no thanks,test\n',
        "a\t00:00:00,100\t00:00:01,900\tAnn: yes I do\nb\t00:00:00,200\t00:00:01,000\tBo: no thanks\n",
        "Title\n\npath;sentence;channel\na.wav;yes I do;0\nb.wav;no thanks;0\n",
    ],
    "own-json": [
        '[{"audio": {"path": "a.wav"}, "offset": 0.5, "duration": 1, "text": "yes I do", "speaker": 7}]',
        '{"audio_filepath": "a.wav", "text": "yes I do"}\n{"audio_filepath": "b.wav", "text": "no thanks"}\n',
        '{"a": "yes I do", "b": "no thanks"}',
    ],
    "typed": ["[00:01] Ann: yes I do\n[00:05] Bo: no\n", "Ann  0:01\nyes I do\n\nBo  0:05\nno thanks\n"],
    "speaker-table": ["speaker;Sex;born\na;F;1.2.1990\nb;M;\n", '"","id","age"\n"1","a",31\n"2","b",7\n'],
    "word-table": ["word,pos,count\nyes,X,3\nno,DET,1.5\n"],
    "spelling": ["Grapheme\tIPA\nng\tŋ\na\ta\n^b\tp\nb\tNULL\n"],
    "replacements": ["written,spoken\nB52,bee fifty two\n1250,twelve fifty\n"],
    "spoken": ["Dr. Who paid $5.20 on 3rd May 1984 at 9:30, -1,250.5 km/h 7% 1/2 2.3.2001 10–12 € 0042 IV."],
    "prompt-text": ["Dr. Who came. “Did he?” Yes!\n\nA title\n", "# units\na b\nb c\n"],
}
_RECORDING = {"id": "r", "sources": [{"type": "file", "channels": [0], "source": "r.wav"}]}
_SAID = {"id": "u", "recording_id": "r", "start": 0.5, "duration": 1, "alignment": {"word": [["a", 0.5, 1, 0.9]]}}
_KALDI = ("r a.wav\ns sox b.sph -t wav - |", "u r 0 1.5\nv s 1 -1 1", "u a b\nv c", "u A\nv B", "A f", "u en", "r a A")


def seeds() -> dict[str, list[bytes]]:
    """By target, the shortest first."""
    found = defaultdict(set)
    folders = [*miniatures().values(), ROOT / "tests/stored"]
    if samples := os.environ.get("TIERWORK_SAMPLES"):
        folders += sorted(path for path in Path(samples).iterdir() if path.is_dir())
    for target, data in (*_written(), *_audio(), *_packed()):
        found[target].add(data)
    for target, data in (seed for folder in folders for seed in _files(folder)):
        found[target].add(data[: 16_000 if target in _WHOLE else _LONGEST])
    return {target: sorted(inputs, key=lambda data: (len(data), data)) for target, inputs in found.items()}


def _written() -> Seeds:
    for name in registry.formats():
        yield name, registry.to_bytes(TAKE, name, WriteOptions(rate=16000))[0]
    lexicon = read_lexicon(Source("lexicon.txt", "grün\tg r y: n\nkite\tk aI t\nkite\tk I t\n".encode()))
    yield from (("lexicon", write_lexicon(lexicon, form)[0]) for form in FORMS)
    yield from ((target, text.encode()) for target, texts in _TYPED.items() for text in texts)
    yield from (("layout", path.read_bytes()) for path in ROOT.glob("src/tierwork/corpus/layout/shipped/*.toml"))
    small = (path for path in sorted(VOICE.iterdir()) if path.stat().st_size < 16_000)
    yield from (("voice", b"%b\n%b" % (path.name.encode(), path.read_bytes())) for path in small)
    yield "kaldi", PARTITION.join(text.encode() for text, _ in zip(_KALDI, KALDI_FILES, strict=True))
    cut = {"id": "c", "start": 1, "supervisions": [_SAID], "recording": _RECORDING}
    entries = [_RECORDING, _SAID, {"id": "m", "tracks": [{"cut": cut}, {"cut": cut}]}]
    lines = "\n".join(map(json.dumps, entries)).encode()
    yield from (("lhotse", data) for data in (lines, gzip.compress(lines, mtime=0), json.dumps(entries).encode()))


def _audio() -> Seeds:
    mono, stereo = sound_kit.signal(24), sound_kit.signal(24, 2)
    for coding in ("pcm", "ulaw", "alaw"):
        yield "sphere", sound_kit.sphere(mono.tobytes(), size=192, sample_coding=coding, sample_checksum=1)
    packed = sound_kit.shortpack(mono, chunk=10)
    yield "shortpack", sound_kit.sphere(packed, size=192, sample_count=24, sample_byte_format="shortpack-v0")
    for subtype in ("PCM_U8", "PCM_24", "FLOAT", "ALAW", "PCM_16"):
        for format in ("WAVEX", "WAV"):
            soundfile.write(wave := io.BytesIO(), stereo, 8000, subtype, format=format)
            yield "riff", wave.getvalue()
    yield "shorten", sound_kit.shorten(stereo, block=8, head=wave.getvalue()[:44])
    for version, type, shift in ((1, 5, 0), (2, 3, 2), (2, 0, 0), (2, 7, 0), (2, 8, 1), (2, 1, 0)):
        values = stereo if type in (3, 5) else mono >> 7
        options = {"version": version, "type": type, "shift": shift, "commands": (0, 1, sound_kit.QLPC, 2, 3)}
        body = sound_kit.shorten(values, block=5, **options)
        coding = "pcm" if type in (3, 5) else "ulaw"
        yield "shorten", sound_kit.sphere(body, size=160, sample_count=24, sample_coding=coding)


def _packed() -> Seeds:
    yield from ((kind, noise(kind.upper(), 1500)) for kind in ("flac", "mp3", "ogg"))
    yield "mp3", noise("MP3", 1500) * 2
    grid = registry.to_bytes(TAKE, "textgrid", WriteOptions())[0]
    yield "own-gz", gzip.compress(grid, mtime=0)
    members = {"x/c.wav": noise("WAV", 40), "x/c.txt": b"yes"}
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        yield "own-zip", file.getvalue()
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as tar:
        for name, data in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    yield "own-tar", file.getvalue()[:3072]
    rows = pl.DataFrame({"file": ["a.wav", "b.wav"], "text": ["yes I do", "no thanks"]})
    for kind, write in (("parquet", rows.write_parquet), ("xlsx", rows.write_excel)):
        write(file := io.BytesIO())
        yield f"own-{kind}", file.getvalue()
    yield from (("convention", path.read_bytes()) for path in ROOT.glob("src/tierwork/phonetics/markup/shipped/*.toml"))


def _files(folder: Path) -> Seeds:
    taken = defaultdict(int)
    for path in sorted((path for path in folder.rglob("*") if path.is_file()), key=lambda path: path.stat().st_size):
        targets = [t for pattern, them in _BY_NAME.items() if re.fullmatch(pattern, path.name, re.I) for t in them]
        if not targets and registry.by_suffix(path) and taken[path.suffix] < _MOST_OF_A_KIND:
            with suppress(TierworkError):
                targets = [registry.read_source(Source.open(path, rate=16000))[0].format]
        taken[path.suffix] += not any(re.fullmatch(pattern, path.name, re.I) for pattern in _BY_NAME)
        yield from ((target, path.read_bytes()) for target in targets)
