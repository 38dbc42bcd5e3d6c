"""A number that a scenario expects: exact, or between `min` and `max`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from gas.files.places import Place
from gas.files.structure import shown
from gas.lab.scenario.limits import check_name

TOLERANCE = 1e-6


class Range(NamedTuple):
    low: float
    high: float

    def holds(self, value: float, slack: float = 0.0) -> bool:
        return self.low - slack - TOLERANCE <= value <= self.high + slack + TOLERANCE

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.low:.10g}"
        bounds = (("at least", self.low), ("at most", self.high))
        return " and ".join(f"{words} {bound:.10g}" for words, bound in bounds if math.isfinite(bound))


def read_number(value: object, place: Place) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 2**63:
        raise place.error(f"expected a number, not {shown(value)}")
    return float(value)


def read_range(value: object, place: Place, read: Callable[[object, Place], float] = read_number) -> Range:
    if not (isinstance(value, dict) and value):
        exact = read(value, place)
        return Range(exact, exact)
    bounds = {
        check_name("bound", it, ("min", "max"), place / it): read(value[it], place / it) for it in value
    }
    allowed = Range(bounds.get("min", -math.inf), bounds.get("max", math.inf))
    if allowed.low > allowed.high:
        raise (place / "min").error(f"this is above `max`, which is {allowed.high:g}, so nothing could fit")
    return allowed
