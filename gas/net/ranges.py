"""Which actors are within the radius of which eyes, as they move.

Searching round an actor at every step would cost as much as it has neighbours. So each search leaves an *anchor*, and
notes the few pairs that are close to coming into range or leaving it. Until the actor strays more than the *slack*
from its anchor, only those pairs are measured. The result is the same as if all were.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Generic, Self, TypeVar

import attrs

from gas._base.spatial_index import Ball, SpatialIndex
from gas._core.cues.cue import Vector


@attrs.define(eq=False, repr=False, weakref_slot=False, kw_only=True)
class Placed:
    place: Vector | None = None
    is_eye: bool = False
    eyes: set[Self] = attrs.Factory(set)
    """Those that have it in range. `in_range` is the other way round."""
    in_range: set[Self] = attrs.Factory(set)
    anchor: Vector | None = None
    borderline: set[Self] = attrs.Factory(set)
    """The other halves of its pairs that could change before either is anchored again."""


P = TypeVar("P", bound=Placed)


class Ranges(Generic[P]):
    """One comes into an eye's range at `radius`, and leaves it past `reach`. `on_flip` hears the eye and the other."""

    def __init__(self, radius: float, reach: float, on_flip: Callable[[P, P], None]) -> None:
        self._radius, self._reach, self._on_flip = radius, reach, on_flip
        self._slack = radius / 16
        self._all, self._eyes = SpatialIndex[P](_ball_of, ()), SpatialIndex[P](_ball_of, ())
        self._moved: dict[P, None] = {}

    def move(self, item: P, place: Vector | None) -> None:
        item.place, self._moved[item] = place, None

    def set_eye(self, item: P, is_eye: bool) -> None:
        if is_eye != item.is_eye:
            item.is_eye, item.anchor, self._moved[item] = is_eye, None, None

    def remove(self, item: P) -> None:
        item.place = item.anchor = None
        self._search(item)
        self._moved.pop(item, None)
        self._all.remove(item)
        self._eyes.remove(item)

    def update(self) -> None:
        moved, self._moved = self._moved, {}
        strayed = {
            it: None
            for it in moved
            if not (it.place and it.anchor and distance(it.place, it.anchor) <= self._slack)
        }
        for item in strayed:
            item.anchor = item.place
            self._all.moved(item)
            (self._eyes.moved if item.is_eye else self._eyes.remove)(item)
        for item in moved:
            if item in strayed:
                self._search(item)
            else:
                for other in item.borderline:
                    self._measure(item, other)

    def _search(self, item: P) -> None:
        for other in item.borderline - {item}:
            other.borderline.remove(item)
        item.borderline, anchor, slack = set(), item.anchor, self._slack
        index = self._all if item.is_eye else self._eyes
        far = self._reach + 2 * slack
        near = () if anchor is None else index.near(anchor, far)
        apart = {it: gap for it in near if (gap := distance(anchor, it.anchor)) <= far}  # type: ignore[arg-type]
        for other in item.in_range - apart.keys() if item.is_eye else tuple(item.in_range):
            self._flip(item, other)
        for other in item.eyes - apart.keys():
            self._flip(other, item)
        inside, in_range, eyes = self._radius - 2 * slack, item.in_range, item.eyes
        for other, gap in apart.items():
            if gap < inside and (other in in_range) == item.is_eye and (other in eyes) == other.is_eye:
                continue  # well in range, as most are, and known to be
            for limit in self._measure(item, other):
                if abs(gap - limit) <= 2 * slack:
                    item.borderline.add(other)
                    other.borderline.add(item)

    def _measure(self, one: P, other: P) -> list[float]:
        """Bring a pair up to date. It gives the distances at which either would next come or go."""
        gap, limits = distance(one.place, other.place), []  # type: ignore[arg-type]
        for eye, seen in ((one, other), (other, one)):
            if eye.is_eye:
                was_in_range = seen in eye.in_range
                is_in_range = gap <= (self._reach if was_in_range else self._radius)
                if is_in_range != was_in_range:
                    self._flip(eye, seen)
                limits.append(self._reach if is_in_range else self._radius)
        return limits

    def _flip(self, eye: P, seen: P) -> None:
        eye.in_range ^= {seen}
        seen.eyes ^= {eye}
        self._on_flip(eye, seen)


def distance(one: Vector, other: Vector) -> float:
    try:
        return math.dist(one, other)
    except (ValueError, TypeError):  # they have different dimensions, or one has just lost its place
        return math.inf


def _ball_of(item: Placed) -> Ball | None:
    return None if item.anchor is None else Ball(item.anchor, 0.0)
