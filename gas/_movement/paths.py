"""A way for a body to go in a given time, whatever its player does: a vault, a dash, a blink or a push."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from types import NoneType
from typing import Any, Literal, NamedTuple, TypeAlias

from gas._base.curves import Curve
from gas._base.errors import UsageError, check_choice, finite
from gas._core.cues.cue import Vector

FOLLOW, DASH, BLINK, PUSH = range(4)
"""A wall ends all but the first. A dash or a blink gives way to a push, and does not move what is rooted."""

Easing: TypeAlias = Literal["linear", "ease_in", "ease_out", "ease_in_out"] | Callable[[float], float]

MAX_POINTS = 16
_SAMPLES, _WHOLE = 16, 10_000
_LARGEST = 1e9
_EASINGS: dict[str, Callable[[float], float]] = {
    "linear": lambda time: time,
    "ease_in": lambda time: time * time,
    "ease_out": lambda time: time * (2 - time),
    "ease_in_out": lambda time: time * time * (3 - 2 * time),
}


class Path(NamedTuple):
    """It is plain data, since a report of the motion has to carry it."""

    name: str
    points: tuple[Vector, ...]
    """Offsets from where it starts."""
    seconds: float
    base: int = 0
    """The id of the platform that it moves with, or 0."""
    kind: int = FOLLOW
    curve: tuple[int, ...] = ()
    """How much of the way is gone at even times between the start and the end. With none, the pace is even."""
    exit: Vector | None = None
    """The velocity that is left at its end."""
    gravity: bool | None = False
    """Whether a pawn on it keeps to the ground, and falls. A pawn replaces None with its own choice."""

    def at(self, elapsed: float) -> Vector:
        share = min(1.0, elapsed / self.seconds)
        if self.curve and share < 1:
            index, part = divmod(share * _SAMPLES, 1)
            early, late = (0, *self.curve, _WHOLE)[int(index) : int(index) + 2]
            share = (early + (late - early) * part) / _WHOLE
        legs = list(pairwise(((0.0,) * len(self.points[0]), *self.points)))
        left = sum(math.dist(*leg) for leg in legs) * share
        for start, end in legs:
            if left < (length := math.dist(start, end)):
                return tuple(
                    [one + (other - one) * (left / length) for one, other in zip(start, end, strict=True)]
                )
            left -= length
        return self.points[-1]

    def is_over(self, elapsed: float) -> bool:
        return elapsed >= self.seconds - 1e-6

    @classmethod
    def read(cls, data: Sequence[Any], dimensions: int) -> Path:
        """From a report or a save. It raises `ValueError` or `TypeError` if that is malformed."""
        path = cls(*data)
        vectors = (*path.points, *([] if path.exit is None else [path.exit]))
        numbers = [path.seconds, *path.curve, *(part for vector in vectors for part in vector)]
        if not (
            type(path.name) is str
            and type(path.base) is int
            and path.kind in (FOLLOW, DASH, BLINK, PUSH)
            and type(path.gravity) in (bool, NoneType)
            and 0 < len(path.points) <= MAX_POINTS
            and len(path.curve) in (0, _SAMPLES - 1)
            and all(len(vector) == dimensions for vector in vectors)
            and all(abs(number) < _LARGEST for number in numbers)
            and path.seconds > 0
        ):
            raise ValueError("a path that cannot be")
        return path


def sampled(curve: Easing | None) -> tuple[int, ...]:
    if curve is None or curve == "linear":
        return ()
    if not callable(curve):
        check_choice("`curve`", curve, _EASINGS)
    shape = curve if callable(curve) else _EASINGS[curve]
    shares = [finite("a curve's value", shape(step / _SAMPLES)) for step in range(_SAMPLES + 1)]
    if abs(shares[0]) > 1e-3 or abs(shares[-1] - 1) > 1e-3 or not all(-1e-3 < it < 1.001 for it in shares):
        raise UsageError("a curve gives the share of the way for a share of the time, from 0 at 0 to 1 at 1")
    return tuple(round(share * _WHOLE) for share in shares[1:-1])


def as_curve(shape: Callable[[float], float]) -> Curve:
    """One that is sampled just as the function is, and that a recording can hold."""
    return Curve((step / _SAMPLES, shape(step / _SAMPLES)) for step in range(_SAMPLES + 1))


def may_replace(present: Path | None, new: Path) -> bool:
    return present is None or present.kind != PUSH or new.kind in (PUSH, FOLLOW)


def next_path(
    path: Path | None, elapsed: float, start: Path | None, stop: Path | None
) -> tuple[Path | None, float]:
    """The path that a move goes along and the time on it, given what the move is asked to start and to stop."""
    if stop is not None and path == stop:
        path = None
    if start is not None and may_replace(path, start):
        return start, 0.0
    return path, elapsed if path else 0.0
