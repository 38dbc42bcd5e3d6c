"""The mapping that a loaded table is."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from typing import TypeVar

from gas._base.errors import GasError, suggest

T = TypeVar("T")


class UnknownRowError(GasError, KeyError):
    """A table has no row of that name. The message suggests the nearest."""

    def __init__(self, name: object, path: str = "the table", names: Collection[str] = ()) -> None:
        super().__init__(name)
        self.path = path
        self._names = names

    def __str__(self) -> str:
        # Made on demand, so that `in` and `get` do not pay for the search.
        name = self.args[0]
        return f"{self.path} has no row {name!r}{suggest(str(name), self._names)}"


class Table(Mapping[str, T]):
    """A read-only mapping of a table's rows by name, in the file's order. Names ignore letter case, as Unreal's do."""

    def __init__(self, path: str, rows: Mapping[str, T]) -> None:
        self.path = path
        self._names = tuple(rows)
        self._rows = {name.casefold(): row for name, row in rows.items()}

    def __getitem__(self, name: str) -> T:
        """Return the row of this name. Raise `UnknownRowError` if there is none."""
        if not isinstance(name, str) or name.casefold() not in self._rows:
            raise UnknownRowError(name, self.path, self._names)
        return self._rows[name.casefold()]

    def __iter__(self) -> Iterator[str]:
        """Iterate over the rows' names, in the file's order."""
        return iter(self._names)

    def __len__(self) -> int:
        """Return the number of rows."""
        return len(self._names)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self)} rows from {self.path}>"
