"""Comparing the names in a file, and quoting them in a message."""

from __future__ import annotations

from collections.abc import Iterable

from gas._base.errors import nearest


def loose(name: str) -> str:
    """The form in which `MaxHealth`, `max_health` and `Max Health` are one name."""
    return "".join(name.casefold().replace("_", "").split())


def misspelling_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one misses by a letter or two. Other unknown names are a team's own."""
    return next(iter(nearest(name, known, cutoff=0.88, key=loose)), None)


def quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
