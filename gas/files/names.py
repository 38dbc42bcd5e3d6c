"""Names that one file gives and another refers to, such as surfaces. Letter case does not matter, as with tags."""

from __future__ import annotations

import difflib
from collections.abc import Collection, Iterable, Mapping
from typing import TypeVar

from gas._base.errors import FieldError

T = TypeVar("T")


def look_up(table: Mapping[str, T], name: str | None) -> T | None:
    """Return the table's value for a name in any letter case, or None."""
    if not isinstance(name, str):
        return None
    if name in table:
        return table[name]
    wanted = name.casefold()
    return next((value for key, value in table.items() if key.casefold() == wanted), None)


def check_names(field: str, names: Iterable[str], known: Collection[str] = ()) -> None:
    """Raise `FieldError` for a name that is given twice, or that misspells a `known` one which is not given too.

    Any other name passes, since a game has names of its own.
    """
    given: dict[str, str] = {}
    for name in names:
        if name.casefold() in given:
            raise FieldError(field, f"{given[name.casefold()]!r} and {name!r} are the same name")
        given[name.casefold()] = name
    for meant in (it for it in known if it.casefold() not in given):
        for key, name in given.items():
            if _is_misspelling(key.strip(), meant.casefold()):
                raise FieldError(field, f"{name!r} is unknown; did you mean {meant!r}?")


def _is_misspelling(word: str, meant: str) -> bool:
    """Letters out of order, or one added, dropped or changed.

    A changed letter counts only in words of five or more, since `lead`, `heat` and `logs` are real surfaces.
    """
    if word[:1] != meant[:1] or abs(len(word) - len(meant)) > 1:
        return False
    return sorted(word) == sorted(meant) or difflib.SequenceMatcher(None, word, meant).ratio() >= 0.8
