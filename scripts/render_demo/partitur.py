"""A BITS-US sentence in its three forms: Partitur, TextGrid and annotation graph."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.sax.saxutils import escape

RATE = 48000
LATEX = str.maketrans({"ä": '"a', "ö": '"o', "ü": '"u', "Ä": '"A', "Ö": '"O', "Ü": '"U', "ß": '"s', "§": r"\S"})


@dataclass(frozen=True)
class Segment:
    label: str
    start: int
    end: int
    word: int = -1


@dataclass(frozen=True)
class Sentence:
    name: str
    speaker: str
    words: list[str]
    canonical: list[str]
    segments: list[Segment]
    tones: list[tuple[int, str]]


def header(rate: int, speaker: str) -> dict[str, str]:
    signal = {"SNB": "2", "SAM": str(rate), "SBF": "01", "SSB": "16", "NCH": "1"}
    return {"LHD": "Partitur 1.3", "REP": "eSpeak NG", **signal, "SPN": speaker}


def header_lines(rate: int, speaker: str) -> list[str]:
    return [*(f"{key}: {value}" for key, value in header(rate, speaker).items()), "LBD:"]


def partitur(sentence: Sentence) -> Iterator[str]:
    yield from header_lines(RATE, sentence.speaker)
    yield from (f"ORT:\t{number}\t{word.translate(LATEX)}" for number, word in enumerate(sentence.words))
    yield from (f"KAN:\t{number}\t{word}" for number, word in enumerate(sentence.canonical))
    for each in sentence.segments:  # a duration is the length minus one
        yield f"SAP:\t{each.start}\t{each.end - each.start - 1}\t{each.word}\t{each.label.translate(LATEX)}"
    yield from (f"PRM:\t{sample}\t{label}" for sample, label in sentence.tones)


def textgrid(sentence: Sentence) -> Iterator[str]:
    extent = ["xmin = 0", f"xmax = {sentence.segments[-1].end / RATE}"]
    intervals = [
        [f"xmin = {each.start / RATE}", f"xmax = {each.end / RATE}", f'text = "{each.label}"']
        for each in sentence.segments
    ]
    points = [[f"number = {sample / RATE}", f'mark = "{label}"'] for sample, label in sentence.tones]
    yield from ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", *extent]
    yield from ["tiers? <exists>", "size = 2", "item []:"]
    tiers = [("IntervalTier", "phonemes", "intervals", intervals), ("TextTier", "prosody", "points", points)]
    for number, (kind, name, noun, items) in enumerate(tiers, 1):
        yield f"    item [{number}]:"
        fields = [f'class = "{kind}"', f'name = "{name}"', *extent, f"{noun}: size = {len(items)}"]
        yield from (8 * " " + line for line in fields)
        for place, item in enumerate(items, 1):
            yield f"        {noun} [{place}]:"
            yield from (12 * " " + line for line in item)


def graph(sentence: Sentence) -> Iterator[str]:
    """As BAS writes it: the header in attribute names, one graph a tier, and all anchors in the first."""
    tiers = {
        "ORT": [(f"w{n}", f"w{n + 1}", word) for n, word in enumerate(sentence.words)],
        "KAN": [(f"w{n}", f"w{n + 1}", word) for n, word in enumerate(sentence.canonical)],
        "SAP": [(f"s{each.start}", f"s{each.end}", each.label) for each in sentence.segments],
        "PRM": [(f"s{sample}", f"s{sample}", label) for sample, label in sentence.tones],
    }
    anchors = dict.fromkeys(anchor for arcs in tiers.values() for arc in arcs for anchor in arc[:2])
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<!DOCTYPE AGSet SYSTEM "ag.dtd">'
    yield (
        f'<AGSet id="{sentence.name}" version="1.0" xmlns="http://www.ldc.upenn.edu/atlas/ag/"'
        ' xmlns:xlink="http://www.w3.org/1999/xlink">'
    )
    yield "<Metadata>"
    yield from (f'\t<OtherMetadata {key}="{value}"/>' for key, value in header(RATE, sentence.speaker).items())
    yield from ["</Metadata>", '<Timeline id="timeline">']
    yield (
        '\t<Signal id="signal" mimeClass="text" mimeType="plain" encoding="ascii" unit="word"'
        f' xlink:type="simple" xlink:href="{sentence.name}.par"/>'
    )
    yield "</Timeline>"
    for number, (key, arcs) in enumerate(tiers.items(), 1):
        yield f'<AG id="t{number}" type="{key}" timeline="timeline">'
        for anchor in anchors if number == 1 else ():
            yield f'\t<Anchor id="{anchor}" offset="{anchor[1:]}" unit="{"word" if anchor[0] == "w" else "48kHz"}"/>'
        for place, (start, end, label) in enumerate(arcs):
            yield f'\t<Annotation id="{key}{place}" type="{key}" start="{start}" end="{end}">'
            yield f'\t\t<Feature name="{key.lower()}">{escape(label.translate(LATEX))}</Feature>'
            yield "\t</Annotation>"
        yield "</AG>"
    yield "</AGSet>"
