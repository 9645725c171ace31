"""The list of shipped layouts."""

from tierwork.corpus.layout.files import shipped


def layouts() -> list[dict[str, str | None]]:
    """List the shipped layouts, in the order of their names.

    Each has its `name`, `title`, `about`, `language`, `licence`, `source` and `checked`. What is unknown is None.

    >>> next(layout["licence"] for layout in layouts() if layout["name"] == "librispeech")
    'CC-BY-4.0'
    """
    keys = ("name", "title", "about", "language", "licence", "source", "checked")
    return [{key: getattr(layout, key) or None for key in keys} for layout in shipped().values()]
