"""The long text form in UTF-8, laid out as Praat lays it out."""

import re
from collections.abc import Iterator

from tierwork.formats.annotations.textgrid.layers import Layer, layers
from tierwork.formats.format import WriteOptions
from tierwork.formats.losses import unheld
from tierwork.model.annotation import Annotation
from tierwork.model.flatten import flatten
from tierwork.model.loss import Loss

# Praat drops NUL and reads a carriage return as a line feed; half a surrogate pair has no UTF-8.
_UNWRITABLE = re.compile("\r\n?|[\0\ud800-\udfff]")


def write(annotation: Annotation, options: WriteOptions) -> tuple[bytes, list[Loss]]:
    resolved = annotation.resolved()
    flat, changes = flatten(resolved, spread=options.spread)
    losses = unheld(resolved, "textgrid") + changes
    span = flat.span or (0.0, 0.0)
    taken = {tier.name for tier in flat.tiers}
    written: list[Layer] = []
    for tier in flat.tiers:
        more, changes = layers(tier, span, taken)
        written += more
        losses += changes
        if odd := len(_UNWRITABLE.findall(" ".join((tier.name, *tier.labels)))):
            message = "characters that a TextGrid cannot hold had to be replaced"
            losses.append(Loss(tier.name, "characters", odd, message))
    heading = (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
        f"xmin = {_time(span[0])} \nxmax = {_time(span[1])} \ntiers? <exists> \nsize = {len(written)} \nitem []: \n"
    )
    text = heading + "".join(piece for number, layer in enumerate(written, 1) for piece in _tier(number, layer))
    return _UNWRITABLE.sub(lambda match: "\n" if match[0][0] == "\r" else "\ufffd", text).encode(), losses


def _tier(number: int, layer: Layer) -> Iterator[str]:
    yield (
        f"    item [{number}]:\n"
        f'        class = "{"TextTier" if layer.kind == "point" else "IntervalTier"}" \n'
        f"        name = {_quoted(layer.name)} \n"
        f"        xmin = {_time(layer.span[0])} \n"
        f"        xmax = {_time(layer.span[1])} \n"
        f"        {layer.kind}s: size = {len(layer.rows)} \n"
    )
    for position, (start, end, label) in enumerate(layer.rows, 1):
        if layer.kind == "point":
            yield (
                f"        points [{position}]:\n"
                f"            number = {_time(start)} \n"
                f"            mark = {_quoted(label)} \n"
            )
        else:
            yield (
                f"        intervals [{position}]:\n"
                f"            xmin = {_time(start)} \n"
                f"            xmax = {_time(end)} \n"
                f"            text = {_quoted(label)} \n"
            )


def _time(seconds: float) -> str:
    return repr(float(seconds)).removesuffix(".0")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
