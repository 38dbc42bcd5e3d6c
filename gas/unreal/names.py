"""Comparing the names in a file, and quoting them in a message."""

from __future__ import annotations

import difflib
from collections.abc import Iterable


def loose(name: str) -> str:
    """The form in which `MaxHealth`, `max_health` and `Max Health` are one name."""
    return "".join(name.casefold().replace("_", "").split())


def misspelling_of(name: str, known: Iterable[str]) -> str | None:
    """The known name that this one misses by a letter or two. Other unknown names are a team's own."""
    spelling = {loose(word): word for word in known}
    nearest = difflib.get_close_matches(loose(name), spelling, n=1, cutoff=0.88)
    return spelling[nearest[0]] if nearest else None


def quote(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 80 else text[:77] + "..."
