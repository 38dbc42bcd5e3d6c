"""Icons drawn in code, to stand in until a game has art."""

from __future__ import annotations

import functools
import math
import zlib
from collections.abc import Sequence

import pygame
from pygame import Color, Surface, Vector2

from gas._base.errors import check_choice
from gas.topdown.view import pixels
from gas.topdown.view.pixels import INK, PAPER, Colour
from gas.topdown.walls import Point

_SIDE = 160


def _star(points: int, outer: float, inner: float) -> list[Point]:
    turns = ((step * math.pi / points, inner if step % 2 else outer) for step in range(2 * points))
    return [(reach * math.sin(angle), -reach * math.cos(angle)) for angle, reach in turns]


_LID: list[Point] = [(x, -5 * math.cos(x * math.pi / 16)) for x in range(-8, 9)]
_LID += [(x * 0.8, y * 0.65) for x, y in reversed(_LID)]
_ARROW = [(-7, -4.5), (2, -4.5), (2, -7), (7, -3.5), (2, 0), (2, -2.5), (-7, -2.5)]
_SYMBOLS: dict[str, Sequence[Sequence[Point]]] = {
    "arrows": [[(x - 3, -6), (x, -6), (x + 4, 0), (x, 6), (x - 3, 6), (x + 1, 0)] for x in (-3.5, 2.5)],
    "blade": [
        [(7, -7), (6, -3), (-1, 3), (-3, 1), (3, -6)],
        [(-5.5, -0.5), (0.5, 5.5), (-0.7, 6.7), (-6.7, 0.7)],
        [(-4, 2.6), (-2.6, 4), (-6, 7.4), (-7.4, 6)],
    ],
    "cross": [[(-2, -7), (2, -7), (2, 7), (-2, 7)], [(-7, -2), (7, -2), (7, 2), (-7, 2)]],
    "eye": [_LID, [(x, -y) for x, y in _LID], _star(12, 2.3, 2.3)],
    "flame": [[(1, -8), (2, -4), (5, -1), (5.5, 4), (2, 7.5), (-2, 7.5), (-5.5, 4), (-4.5, -3), (-2.5, 0)]],
    "star": [_star(6, 8, 2.8)],
    "swap": [_ARROW, [(-x, -y) for x, y in _ARROW]],
}
"""Polygons, in a square from -10 to 10."""


def icon(symbol: str, colour: Colour) -> Surface:
    """Return a square icon of this colour, with one of the symbols: arrows, blade, cross, eye, flame, star, swap."""
    check_choice("an icon's symbol", symbol, tuple(_SYMBOLS))
    image = _tile(colour)
    for corners in _SYMBOLS[symbol]:
        placed = [(Vector2(it) * 0.85 + (10, 10)) * _SIDE / 20 for it in corners]
        pygame.draw.polygon(image, pixels.shade(colour, PAPER, 0.8), placed)
    return image


@functools.lru_cache(maxsize=256)
def initials(name: str) -> Surface:
    """For what the game has given no icon. The name decides the colour."""
    colour = Color.from_hsva(zlib.crc32(name.encode()) % 360, 60, 85, 100)
    image = _tile((colour.r, colour.g, colour.b))
    pixels.write(image, name[:2].title(), _SIDE * 2 // 3, center=image.get_rect().center)
    return image


def _tile(colour: Colour) -> Surface:
    image = Surface((_SIDE, _SIDE), pygame.SRCALPHA)
    for row in range(_SIDE):
        image.fill(pixels.shade(colour, INK, 0.15 + 0.5 * row / _SIDE), (0, row, _SIDE, 1))
    return image
