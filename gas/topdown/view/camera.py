"""From the map's units to pixels, and back. y points down in both."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pygame import Vector2

from gas.topdown.walls import Point

_EASING = 0.08
"""Seconds in which it closes all but 1/e of the way to what it follows."""


class Camera:
    def __init__(self, span: float, size: tuple[int, int]) -> None:
        self.span = span
        """How much of the map the window shows from top to bottom."""
        self.size = size
        self.centre: Point = (0.0, 0.0)

    @property
    def scale(self) -> float:
        """Pixels in one of the map's units."""
        return self.size[1] / self.span

    @property
    def origin(self) -> Vector2:
        """The pixel of the map's (0, 0). It is a whole one, so that figures do not shimmer against the ground."""
        return round(Vector2(self.size) / 2 - Vector2(self.centre) * self.scale)

    def follow(self, point: Point, seconds: float) -> None:
        """Ease towards a point, or cut to one that is out of sight."""
        is_far = math.dist(point, self.centre) > self.span / 2
        x, y = Vector2(point).lerp(self.centre, 0 if is_far else math.exp(-seconds / _EASING))
        self.centre = (x, y)

    def to_screen(self, point: Sequence[float]) -> Vector2:
        return self.origin + Vector2(point) * self.scale

    def to_map(self, pixel: Sequence[float]) -> Point:
        x, y = (Vector2(pixel) - self.origin) / self.scale
        return (x, y)
