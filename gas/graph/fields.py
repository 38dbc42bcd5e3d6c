"""Reading a definition's fields by a table, and finding the line on which each was written."""

from __future__ import annotations

import ast
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from gas._definitions.tag_query import TagQuery
from gas.files import MAX_BYTES, Place
from gas.files.text import read_text
from gas.graph.contents import Contents
from gas.graph.model import Line
from gas.graph.sources import Source, assigned_name


class Term(NamedTuple):
    """One tag, definition or function in a field."""

    value: Any
    negated: bool = False
    exact: bool = False
    query: TagQuery | None = None


def terms_at(holder: object, path: str, only: Callable[[Any], bool] | None = None) -> Iterator[Term]:
    values = [holder]
    for step, name in enumerate(path.split(".")):
        found = [getattr(it, name, None) for it in values]
        values = [it for each in found for it in (each if isinstance(each, tuple | list) else [each])]
        values = [it for it in values if it is not None and (step > 0 or only is None or only(it))]
    for value in values:
        yield from _terms_of(value, value, False) if isinstance(value, TagQuery) else [Term(value)]


def _terms_of(query: TagQuery, whole: TagQuery, negated: bool) -> Iterator[Term]:
    negated ^= query.mode == "none_of"
    for term in query.terms:
        if isinstance(term, TagQuery):
            yield from _terms_of(term, whole, negated)
        else:
            yield Term(term, negated, query.exact, whole)


class Lines:
    """Where definitions are written. `inspect` would parse a file again for each class, and cannot find
    one that a factory has renamed.
    """

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._found: dict[type, tuple[Source, ast.ClassDef] | None] = {}
        self._texts: dict[Path, tuple[str, list[str]]] = {}

    def in_file(self, key: Place, value: object) -> Line:
        """The line of a key in a TOML file, or for a tag the first from there on that has it."""
        if key.path not in self._texts:
            self._texts[key.path] = (
                str(key.path.resolve()),
                read_text(key.path, max_bytes=MAX_BYTES).split("\n"),
            )
        (file, lines), start = self._texts[key.path], key.line or 1
        following = range(start, len(lines) + 1) if isinstance(value, str) else ()
        spellings = (f'"{value}"', f"'{value}'")
        return Line(
            file, next((it for it in following if any(map(lines[it - 1].__contains__, spellings))), start)
        )

    def of_class(self, kind: type) -> Line:
        written = self._written(kind)
        return self._contents.classes[kind] if written is None else written[0].line(written[1])

    def of_field(self, kind: type, field: str, value: object) -> Line:
        """Where a class, or the one from which it inherits the field, gives it this value."""
        for home in (it for it in kind.__mro__ if it in self._contents.classes):
            if (written := self._written(home)) is None:
                if all(getattr(it, field, None) != getattr(home, field, None) for it in home.__bases__):
                    return self.spelt(value, self._contents.classes[home])
                continue
            source, node = written
            for statement in (it for it in reversed(node.body) if assigned_name(it) == field):
                for part in ast.walk(statement) if isinstance(value, str) else ():
                    if isinstance(part, ast.Constant) and part.value == value:
                        return source.line(part)
                if "<locals>" in source.names[node]:  # the value is an argument of a factory
                    return self.spelt(value, self._contents.classes[home], source.line(statement))
                return source.line(statement)
        return self.of_class(kind)

    def spelt(self, value: object, near: Line, otherwise: Line | None = None) -> Line:
        source = self._contents.sources.get(near.file)
        if source is not None and isinstance(value, str) and value in source.strings:
            lines = source.strings[value]
            return Line(near.file, min((it for it in lines if it >= near.number), default=max(lines)))
        return otherwise or near

    def _written(self, kind: type) -> tuple[Source, ast.ClassDef] | None:
        if kind not in self._found:
            self._found[kind] = None
            if source := self._contents.modules.get(sys.modules.get(kind.__module__)):  # type: ignore[arg-type]
                codes = [it.__code__ for it in vars(kind).values() if isinstance(it, FunctionType)]
                names = [kind.__qualname__, *(it.co_qualname.rpartition(".")[0] for it in codes)]
                if nodes := next((source.classes[it] for it in names if it in source.classes), None):
                    self._found[kind] = source, max(nodes, key=lambda it: it.lineno)
        return self._found[kind]
