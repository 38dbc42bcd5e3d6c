"""Which of several targets gets the focus."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from abilities.interaction.settings import Choice
from abilities.interaction.target.interactable import Query


class Candidate(NamedTuple):
    query: Query
    id: int
    """The actor's id. It breaks the remaining ties, in the same way on every run."""
    distance: float
    priority: int
    off_centre: float
    """Degrees from the middle of the view."""


def _priority_when_close(it: Candidate, close: float) -> tuple[float, ...]:
    return (0, -it.priority, it.distance) if it.distance <= close else (1, it.distance)


_RANKS: Mapping[Choice, Callable[[Candidate, float], tuple[float, ...]]] = {
    "nearest": lambda it, close: (it.distance,),
    "priority": lambda it, close: (-it.priority,),
    "nearest then priority": lambda it, close: (
        round(it.distance),
        -it.priority,
    ),  # ties are to the centimetre
    "priority then nearest": lambda it, close: (-it.priority, it.distance),
    "priority when close": _priority_when_close,
    "centre": lambda it, close: (it.off_centre,),
}


def choose(candidates: Iterable[Candidate], choice: Choice, close: float) -> Candidate | None:
    rank = _RANKS[choice]
    return min(candidates, key=lambda it: (rank(it, close), it.id), default=None)
