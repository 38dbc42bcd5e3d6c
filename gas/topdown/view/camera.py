"""From the map's units to pixels, and back. y points down in both."""

from __future__ import annotations

import math
from collections.abc import Sequence

from pygame import Vector2

from gas.topdown.walls import Point

_EASING = 0.08
"""Seconds in which it closes all but 1/e of the way to what it follows."""
_FILLED, _SLACK = 0.7, 0.45
"""As shares of half the window: how much the map should fill, and how far off centre the followed may be."""


class Camera:
    """A window's view of the map, which follows the player and converts between the map's units and pixels."""

    def __init__(self, span: float, size: tuple[int, int]) -> None:
        self.span = span
        """How much of the map the window shows from top to bottom. Set it to zoom."""
        self.size = size
        """The window's width and height in pixels."""
        self.centre: Point = (0.0, 0.0)
        """The point of the map at the middle of the window."""

    @property
    def scale(self) -> float:
        """Pixels in one of the map's units."""
        return self.size[1] / self.span

    @property
    def origin(self) -> Vector2:
        """The pixel of the map's (0, 0). It is a whole one, so that figures do not shimmer against the ground."""
        return round(Vector2(self.size) / 2 - Vector2(self.centre) * self.scale)

    def follow(self, point: Point, seconds: float, bounds: tuple[Point, Point] | None = None) -> None:
        """Ease towards a point, or cut to one that is far. Near the `bounds` it hangs back, to show more map."""
        half = Vector2(self.size) / 2 / self.scale
        goal = Vector2(point) if bounds is None else Vector2(*map(_framed, point, half, *bounds))
        is_far = goal.distance_to(self.centre) > self.span / 2
        x, y = goal.lerp(self.centre, 0 if is_far else math.exp(-seconds / _EASING))
        self.centre = (x, y)

    def to_screen(self, point: Sequence[float]) -> Vector2:
        """Return the pixel at which a point of the map is drawn."""
        return self.origin + Vector2(point) * self.scale

    def to_map(self, pixel: Sequence[float]) -> Point:
        """Return the point of the map that is under a pixel."""
        x, y = (Vector2(pixel) - self.origin) / self.scale
        return (x, y)


def _framed(followed: float, half: float, low: float, high: float) -> float:
    """Along one axis, the centre that shows little past the map, and keeps what it follows clear of the HUD."""
    inset = min(half * _FILLED, (high - low) / 2)
    centre = min(max(followed, low + inset), high - inset)
    return min(max(centre, followed - half * _SLACK), followed + half * _SLACK)
