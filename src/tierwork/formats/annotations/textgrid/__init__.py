"""Praat TextGrid. The long, short, chronological and binary forms are read, and the long one is written."""

from tierwork.formats.annotations.textgrid import binary, bulk, grammar, writer
from tierwork.formats.format import Format
from tierwork.formats.source import Source
from tierwork.model.annotation import Annotation


def sniff(source: Source) -> bool:
    return source.data.startswith((bulk.OPENING, binary.MAGIC)) or grammar.HEADER.match(source.head) is not None


def read(source: Source) -> list[Annotation]:
    if source.data.startswith(binary.MAGIC):
        return [binary.read(source)]
    return [bulk.read(source.text) or grammar.read(source)]


FORMAT = Format("textgrid", "Praat TextGrid", (".TextGrid",), sniff, read, writer.write)
