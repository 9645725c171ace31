"""How a task's function becomes a method of `tierwork.Corpus`.

A task declares its options once, in its own function, whose first parameter is the corpus. That function is the public
method: nothing lies between the two.
"""

from pkgutil import resolve_name
from typing import Any, Protocol

from tierwork.corpus.opened import OpenedCorpus


class PublicCorpus(Protocol):
    """What a task needs of `tierwork.Corpus`, which lies in a layer above it."""

    _opened: OpenedCorpus


class TaskMethod:
    """Stands for the method `module:function` until its first use, and then imports it and puts it in its place."""

    def __init__(self, function: str) -> None:
        self._function = function

    def __set_name__(self, owner: type, name: str) -> None:
        self._owner, self._name = owner, name

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        function = resolve_name(self._function)
        # `help` and the messages about wrong arguments use these names.
        function.__name__ = self._name
        function.__qualname__ = f"{self._owner.__name__}.{self._name}"
        setattr(self._owner, self._name, function)
        return function.__get__(instance, owner)
