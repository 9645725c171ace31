"""An example of a package that adds a format, a layout and an export target to tierwork."""

from pathlib import Path

from tierwork import Annotation, Format, Loss, Target, Tier


def is_kite(source):
    return source.head.startswith("KITE\n")


def read_kite(source):
    """Read the lines `START|END|WORD` that follow the line `KITE`."""
    items = []
    for number, line in enumerate(source.text.splitlines()[1:], 2):
        try:
            start, end, word = line.split("|", 2)
            items.append((float(start), float(end), word))
        except ValueError:
            raise source.error("a line is START|END|WORD", number) from None
    return [Annotation((Tier.from_items("words", items),))]


def write_kite(annotation, options):
    first, *others = annotation.tiers
    lines = ["KITE", *(f"{item.start}|{item.end}|{item.label}" for item in first)]
    losses = [Loss(tier.name, "tiers", 1, "a kite file holds one tier") for tier in others]
    return "".join(f"{line}\n" for line in lines).encode(), losses


def write_clips(job):
    job.write_clips(lambda segment: ("clips", f"{segment.name}.wav"))


def write_lists(export):
    for split in export.splits:
        lines = [f"clips/{row['id']}.wav|{row['text']}\n" for _, row in export.rows(split)]
        export.file(f"{split or 'all'}.txt").write_text("".join(lines), encoding="utf-8")


FORMAT = Format("kite", "kite file", (".kite",), is_kite, read_kite, write_kite)
LAYOUT = Path(__file__).with_name("study.toml")
TARGET = Target("kite-list", write_clips, write_lists, audio_formats=("wav",), translations=False)
