"""Small annotation files of each editable format, as other programs write them, with things that tierwork's own
writers would drop or spell otherwise. Each such thing has the word `keep` in it."""

import json
import struct
from itertools import pairwise

RATE = 16000
SECONDS = 10


def random_rows(rng, accent=""):
    """Intervals without gaps from 0 to `SECONDS`, each with a label of its own."""
    edges = [0, *(tick / 4 for tick in sorted(rng.sample(range(1, 4 * SECONDS), rng.randint(3, 7)))), SECONDS]
    return [(a, b, f"w{letter}x{accent}") for (a, b), letter in zip(pairwise(edges), "abcdefgh", strict=False)]


def _tiers(rows):
    return ("IntervalTier", "words", rows), ("TextTier", "tones", [(2.125, "H"), (7.125, "L")]), ("TextTier", "new", [])


def long_grid(rows, comment=""):
    text = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\nxmin = 0.000\nxmax = 10.000\ntiers? <exists>\n'
    text += "size = 3\nitem []:\n"
    for number, (kind, name, items) in enumerate(_tiers(rows), 1):
        word, keys = ("intervals", "xmin xmax text") if kind == "IntervalTier" else ("points", "number mark")
        text += f'\titem [{number}]:\n\t\tclass = "{kind}"\n\t\tname = "{name}"\n\t\txmin = 0.0\n\t\txmax = 10.0\n'
        text += f"\t\t{word}: size = {len(items)}\n"
        for position, (*times, label) in enumerate(items, 1):
            values = [*(f"{time:.3f}" for time in times), f'"{label}"']
            text += f"{comment}\t\t{word} [{position}]:\n"
            text += "".join(f"\t\t\t{key} = {value}\n" for key, value in zip(keys.split(), values, strict=True))
    return text


def short_grid(rows, between="\n"):
    text = 'File type = "ooTextFile"\nObject class = "TextGrid"\n\n0\n10\n<exists>\n3\n'
    for kind, name, items in _tiers(rows):
        text += f'"{kind}"\n"{name}"\n0\n10\n{len(items)}\n'
        text += "".join(between.join([*map(str, times), f'"{label}"']) + "\n" for *times, label in items)
    return text


def chronological_grid(rows):
    text = '"Praat chronological TextGrid text file"\n0 10   ! Time domain, keep\n3   ! Number of tiers.\n'
    text += "\n".join(f'"{kind}" "{name}" 0 10' for kind, name, _ in _tiers(rows))
    items = [(item, number, name) for number, (_, name, its) in enumerate(_tiers(rows), 1) for item in its]
    for (*times, label), number, name in sorted(items, key=lambda each: each[0][0]):
        text += f'\n\n! {name}:\n{number} {" ".join(map(str, times))}\n    "{label}"'
    return text


def binary_grid(rows):
    def text(value):
        if value.isascii():
            return struct.pack(">H", len(value)) + value.encode()
        return struct.pack(">HH", 0xFFFF, len(value)) + value.encode("utf-16-be")

    data = b"ooBinaryFile\x08TextGrid" + struct.pack(">2d?i", 0, 10, True, 3)
    for kind, name, items in _tiers(rows):
        data += bytes([len(kind)]) + kind.encode() + text(name) + struct.pack(">2di", 0, 10, len(items))
        data += b"".join(struct.pack(f">{len(times)}d", *times) + text(label) for *times, label in items)
    return data


def _each(rows, pattern, scale=1):
    """The pattern for each row, with its number `n`, `a` and `b` for its times, and `d` for its length less one."""
    scaled = [(a, b, label) if scale == 1 else (round(a * scale), round(b * scale), label) for a, b, label in rows]
    return "".join(
        pattern.format(n=n, m=n + 1, a=a, b=b, d=b - a - 1, length=b - a, label=label)
        for n, (a, b, label) in enumerate(scaled)
    )


def _emudb(rows):
    items = [
        {"id": n, "sampleStart": round(a * RATE), "sampleDur": round((b - a) * RATE) - 1}
        | {"labels": [{"name": "words", "value": label}]}
        for n, (a, b, label) in enumerate(rows, 1)
    ]
    levels = [{"name": "words", "type": "SEGMENT", "items": items}]
    bundle = {"name": "take", "annotates": "take.wav", "keep": "me", "sampleRate": RATE, "levels": levels, "links": []}
    return json.dumps(bundle, indent=4, ensure_ascii=False)


def _graph(rows):
    anchors = _each(rows, '\t<Anchor id="s{n}" offset="{a}" unit="sec"/>\n')
    arcs = _each(
        rows,
        '\t<Annotation type="words" id="x{n}" start="s{n}" end="s{m}">\n'
        '\t\t<Feature name="label">{label}</Feature>\n\t</Annotation>\n',
    )
    return (
        '<?xml version="1.0"?>\n<!-- keep -->\n'
        '<AGSet id="keep" version="1.0" xmlns="http://www.ldc.upenn.edu/atlas/ag/">\n'
        '<Timeline id="keepline">\n\t<Signal id="keepsignal" mimeClass="audio" mimeType="wav" unit="sec"/>\n'
        "</Timeline>\n"
        f'<AG id="keepgraph" type="words" timeline="keepline">\n{anchors}'
        f'\t<Anchor id="s{len(rows)}" offset="10" unit="sec"/>\n{arcs}</AG>\n</AGSet>\n'
    )


def _transcriber(rows):
    syncs = _each(rows, '<Sync time="{a:.3f}"/>\n{label}\n')
    return (
        '<?xml version="1.0"?>\n<!DOCTYPE Trans SYSTEM "trans-14.dtd">\n<!-- keep -->\n'
        '<Trans scribe="keep" audio_filename="take" version="2">\n<Speakers>\n<Speaker id="spk1" name="keep"/>\n'
        '</Speakers>\n<Episode>\n<Section type="report" startTime="0" endTime="10">\n'
        f'<Turn startTime="0" endTime="10" speaker="spk1">\n{syncs}</Turn>\n</Section>\n</Episode>\n</Trans>\n'
    )


def _utf(rows):
    chunks = _each(rows, '<time sec="{a:.3f}">\n {label}\n')
    return (
        '<utf dtd_version="utf-1.0" audio_filename="take" language="Czech" scribe="keep">\n'
        '<bn_episode_trans program="keep">\n<section type="report" startTime="0.000" endTime="10.000">\n'
        f'<turn speaker="Ann" spkrtype="female" startTime="0.000" endTime="10.000">\n{chunks}</turn>\n</section>\n'
        "</bn_episode_trans>\n</utf>\n"
    )


def _partitur(rows):
    words, segments = _each(rows, "ORT: {n} word\n"), _each(rows, "MAU: {a} {d} {n} {label}\n", RATE)
    return f"LHD: Partitur 1.3\nREP: keep\nSAM: {RATE}\nXYZ: keep too\nLBD:\n{words}ZZZ: 0 keep this\n{segments}"


def _webvtt(rows):
    cues = [_each([row], "\ncue-{a}\n00:{a:06.3f} --> 00:{b:06.3f} line:0\n{label}\n") for row in rows]
    return "".join(["WEBVTT keep\n\nSTYLE\n::cue(keep) { color: red }\n", cues[0], "\nNOTE keep\n", *cues[1:]])


def _subrip(rows):
    return _each(rows, "{m}\n00:00:{a:06.3f} --> 00:00:{b:06.3f}\n{label}\n\n").replace(".", ",")


def _spreadsheet(rows):
    body = _each(rows, "{label};{a};{length};note {n}\n").replace(".", ",")
    return f"Export to keep:\nText;Begin (s);Duration;keep\n{body}"


FILES = {
    "long": ("take.TextGrid", "words", long_grid),
    "commented": ("take.TextGrid", "words", lambda rows: long_grid(rows, "! keep\n")),
    "short": ("take.TextGrid", "words", short_grid),
    "compact": ("take.TextGrid", "words", lambda rows: short_grid(rows, " ")),
    "chronological": ("take.TextGrid", "words", chronological_grid),
    "binary": ("take.TextGrid", "words", binary_grid),
    "audacity": ("take.txt", 0, lambda rows: _each(rows, "{a:.6f}\t{b:.6f}\t{label}\n")),
    "timit": ("take.phn", 0, lambda rows: _each(rows, "{a}  {b}  {label}\n", RATE) + "keep this bad row\n"),
    "htk": ("take.lab", 0, lambda rows: _each(rows, "{a}\t{b}\t{label}\n", 10**7)),
    "esps": ("take.lab", 0, lambda rows: "signal keep\nnfields 1\n#\n" + _each(rows, "  {b:.4f} 121 {label}\n")),
    "srt": ("take.srt", 0, _subrip),
    "webvtt": ("take.vtt", 0, _webvtt),
    "csv": ("take.csv", 0, _spreadsheet),
    "tsv": ("take.tsv", 0, lambda rows: "start\tend\ttext\n" + _each(rows, "{a}\t{b}\t{label}\n", 1000)),
    "partitur": ("take.par", "MAU", _partitur),
    "emudb": ("take_annot.json", "words", _emudb),
    "graph": ("take.ags", "words", _graph),
    "transcriber": ("take.trs", "chunk", _transcriber),
    "utf": ("take.utf", "chunk", _utf),
    "transcript": ("take.txt", 0, lambda rows: _each(rows, "  {label} is said\n\n")),
}
"""By name: the file's name, the tier that has the rows, and what makes the file from them."""
