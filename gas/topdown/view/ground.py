"""Drawing a map: floor, zones, walls and solids.

The picture is made in square chunks as they come into view, and kept.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Mapping, Sequence

import attrs
import pygame
from pygame import FRect, Surface, Vector2

from gas.topdown.map import Map
from gas.topdown.solids import bounds_of
from gas.topdown.view import pixels
from gas.topdown.view.camera import Camera
from gas.topdown.view.pixels import Colour
from gas.topdown.walls import Point, Segment

_CHUNK = 256
_WALL_PIXELS = 6


@attrs.frozen
class Style:
    floor: Colour
    wall: Colour
    zones: Mapping[str, Colour]
    tile: float


class Ground:
    def __init__(self, map: Map) -> None:
        self.map = map
        self._box = _box_of(map.bounds)
        self._wall_boxes = [_box_of(wall) for wall in map.walls]
        self._solid_boxes = [_box_of(solid) for solid in map.solids]
        inner = self._box.scale_by(0.999)
        corners = (inner.topleft, inner.topright, inner.bottomleft, inner.bottomright)
        self.is_cave = all(map.is_solid(corner) for corner in corners)
        """If so, its rock is drawn on past its edge, and the camera need not show much of that."""
        self._look: tuple[Style, float] | None = None
        self._chunk = functools.lru_cache(maxsize=256)(self._draw_chunk)

    def walls_in(self, box: FRect) -> list[Segment]:
        return [self.map.walls[index] for index in box.collidelistall(self._wall_boxes)]

    def draw(self, surface: Surface, camera: Camera, style: Style) -> None:
        if self._look != (style, camera.scale):
            self._look = (style, camera.scale)
            self._chunk.cache_clear()
        origin = camera.origin
        columns, rows = (
            range(math.floor(-start / _CHUNK), math.ceil((length - start) / _CHUNK))
            for start, length in zip(origin, camera.size, strict=True)
        )
        for column, row in itertools.product(columns, rows):
            surface.blit(self._chunk(column, row), origin + Vector2(column, row) * _CHUNK)

    def _draw_chunk(self, column: int, row: int) -> Surface:
        assert self._look is not None
        (style, scale), corner = self._look, Vector2(column, row) * _CHUNK
        box = FRect(corner / scale, Vector2(_CHUNK / scale))
        chunk = Surface((_CHUNK, _CHUNK))
        chunk.fill(style.floor)
        _draw_tiles(chunk, corner, style.tile * scale, style.floor)
        for zone in self.map.zones:
            outline = [Vector2(point) * scale - corner for point in zone.outline]
            if pixels.box_round(outline).inflate(4, 4).colliderect(chunk.get_rect()):
                colour = style.zones.get(zone.name, style.wall)
                pixels.polygon(chunk, outline, colour, alpha=0.25)
                pygame.draw.lines(chunk, pixels.shade(colour, style.floor, 0.4), True, outline, 2)
        # A wall shows only where no solid covers it, so solids that touch are drawn as one.
        near = box.inflate(Vector2(2 * _WALL_PIXELS / scale))
        rock = pixels.shade(style.wall, pixels.INK, 0.85)
        for wall in self.walls_in(near):
            start, end = (Vector2(point) * scale - corner for point in wall)
            pixels.line(chunk, start, end, _WALL_PIXELS, style.wall)
            for point in (start, end):
                pixels.circle(chunk, point, _WALL_PIXELS // 2, style.wall)
        for index in near.collidelistall(self._solid_boxes):
            pygame.draw.polygon(
                chunk, rock, [round(Vector2(it) * scale) - corner for it in self.map.solids[index]]
            )
        if self.is_cave:
            inside = pygame.Rect(Vector2(self._box.topleft) * scale - corner, Vector2(self._box.size) * scale)
            inside = inside.inflate(-2, -2).clip(chunk.get_rect())
            cave = Surface(chunk.get_size())
            cave.fill(rock)
            cave.blit(chunk, inside, inside)
            return cave
        return chunk


def _box_of(points: Sequence[Point]) -> FRect:
    """It is a little larger, since pygame finds that a box of no width meets nothing."""
    low, high = map(Vector2, bounds_of(points))
    return FRect(low, high - low).inflate(Vector2(max(high.length(), low.length(), 1) * 1e-6))


def _draw_tiles(chunk: Surface, corner: Vector2, side: float, floor: Colour) -> None:
    """Flagstones of slightly different shades, by which a player sees that the camera moves."""
    if side < 4:
        return
    columns, rows = (range(math.floor(it / side), math.ceil((it + _CHUNK) / side)) for it in corner)
    chunk.fill(pixels.shade(floor, "black", 0.14))
    for column, row in itertools.product(columns, rows):
        stone = pygame.Rect(round(Vector2(column, row) * side) - corner, Vector2(round(side) - 2))
        pygame.draw.rect(chunk, pixels.shade(floor, "black", hash((column, row)) % 7 / 90), stone)
