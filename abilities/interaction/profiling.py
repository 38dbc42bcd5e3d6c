"""Timing brackets. They are put in for a block and taken out after it, so otherwise they cost nothing."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from abilities.interaction.act.grants import Grants
from abilities.interaction.focus.focus import Focus
from abilities.interaction.request.holds import HoldCheck
from abilities.interaction.request.server import RequestValidator
from abilities.interaction.request.session import Session

_BRACKETS = {
    "detect": (Focus, "scan"),
    "grant": (Grants, "refresh"),
    "validate": (RequestValidator, "admit"),
    "begin": (Session, "begin"),
    "hold tick": (HoldCheck, "fault"),
}


@contextmanager
def profiling() -> Iterator[dict[str, list[float]]]:
    """Gives, for each bracket, the seconds that each call took, on every machine of this process."""
    timings: dict[str, list[float]] = {name: [] for name in _BRACKETS}
    plain = {name: getattr(*place) for name, place in _BRACKETS.items()}
    for name, place in _BRACKETS.items():
        setattr(*place, _timed(plain[name], timings[name]))
    try:
        yield timings
    finally:
        for name, place in _BRACKETS.items():
            setattr(*place, plain[name])


def _timed(method: Callable[..., Any], seconds: list[float]) -> Callable[..., Any]:
    def bracket(*arguments: object) -> Any:
        start = time.perf_counter()
        try:
            return method(*arguments)
        finally:
            seconds.append(time.perf_counter() - start)

    return bracket
