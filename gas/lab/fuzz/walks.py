"""Made-up sticks, clicks and pushes on a map. Their sizes follow the map's, since it may be in any unit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from gas._core.cues.cue import Vector
from gas._core.space import step

STICKS = (*((x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)), (0.4, 0), (0.6, -0.8), (-1, 0.1), (0.1, 1))
PUSH_SECONDS = (0.02, 0.1, 0.2, 0.6)

_MOST_LANDMARKS = 48
_HEADINGS = [(math.cos(turn * math.tau / 8), math.sin(turn * math.tau / 8)) for turn in range(8)]


class Walks(NamedTuple):
    goals: list[list[Vector]]
    """In groups, which are drawn equally often. No group is empty."""
    offsets: list[Vector]


def make_up_walks(landmarks: Sequence[Vector], actors: Sequence[Vector]) -> Walks:
    """Goals are at the actors' starts, at the landmarks, which may be inside a wall, and in the open or outside."""
    landmarks = landmarks[:: len(landmarks) // _MOST_LANDMARKS + 1]
    xs, ys = zip(*([*landmarks, *actors] or [(0.0, 0.0)]), strict=True)
    size = math.hypot(max(xs) - min(xs), max(ys) - min(ys)) or 10.0
    middle = ((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2)

    def around(centre: Vector, *shares: float) -> list[Vector]:
        return [step(centre, heading, size * share) for heading in _HEADINGS for share in shares]

    groups = (actors, landmarks, around(middle, 0.1, 0.25, 1))
    return Walks([_rounded(it) for it in groups if it], _rounded(around((0.0, 0.0), 0.01, 0.1, 0.3)))


def _rounded(points: Sequence[Vector]) -> list[Vector]:
    """So that a saved scenario is easy to read. A map ends a million from the origin."""
    return [tuple(max(-1e6, min(1e6, round(part, 2))) + 0.0 for part in it) for it in points]
