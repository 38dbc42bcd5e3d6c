"""Smooth shapes and outlined text, in pixels."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import TypeAlias

import pygame
from pygame import Color, Rect, Surface, Vector2

Colour: TypeAlias = str | tuple[int, int, int]
"""A name such as "gold", a code such as "#ffd700", or red, green and blue."""

INK, PAPER = "#0b0c12", "#f2efe6"


def shade(colour: Colour, towards: Colour, share: float) -> tuple[int, int, int]:
    mixed = Color(colour).lerp(towards, clamp(share))
    return (mixed.r, mixed.g, mixed.b)


def clamp(share: float) -> float:
    return min(1.0, max(0.0, share))


@contextlib.contextmanager
def layer(surface: Surface, box: Rect, alpha: float) -> Iterator[tuple[Surface, Vector2]]:
    """Something to draw on, and the offset to draw at. pygame's shapes do not blend, so a faint one needs a sheet."""
    if alpha >= 1:
        yield surface, Vector2()
        return
    box = box.inflate(4, 4).clip(surface.get_rect())
    sheet = Surface(box.size, pygame.SRCALPHA)
    yield sheet, -Vector2(box.topleft)
    sheet.set_alpha(round(255 * clamp(alpha)))
    surface.blit(sheet, box)


def circle(
    surface: Surface, centre: Vector2, radius: float, colour: Colour, width: int = 0, alpha: float = 1
) -> None:
    box = Rect(centre - (radius, radius), (2 * radius, 2 * radius))
    if radius >= 1 and box.colliderect(surface.get_rect()):
        with layer(surface, box, alpha) as (sheet, offset):
            pygame.draw.aacircle(sheet, colour, round(centre + offset), radius, width)


def polygon(surface: Surface, corners: Sequence[Vector2], colour: Colour, alpha: float = 1) -> None:
    """pygame's polygons have hard edges on whole pixels, so it is drawn larger and shrunk."""
    box = box_round(corners).inflate(4, 4).clip(surface.get_rect())
    if not box:
        return
    zoom = 4 if box.width * box.height < 100**2 else 2
    sheet = Surface(Vector2(box.size) * zoom, pygame.SRCALPHA)
    sheet.fill((*shade(colour, colour, 0), 0))  # or the edge would be blended with black
    pygame.draw.polygon(sheet, colour, [(corner - box.topleft) * zoom for corner in corners])
    sheet = pygame.transform.smoothscale(sheet, box.size)
    sheet.set_alpha(round(255 * clamp(alpha)))
    surface.blit(sheet, box)


def line(
    surface: Surface, start: Vector2, end: Vector2, width: float, colour: Colour, alpha: float = 1
) -> None:
    if start != end:
        side = (end - start).normalize().rotate(90) * width / 2
        polygon(surface, [start + side, end + side, end - side, start - side], colour, alpha)


def panel(surface: Surface, box: Rect) -> None:
    with layer(surface, box, 0.72) as (sheet, offset):
        pygame.draw.rect(sheet, INK, box.move(offset), border_radius=10)


def bar(surface: Surface, box: Rect, share: float, colour: Colour) -> None:
    rounding = min(4, box.height // 2)
    pygame.draw.rect(surface, INK, box.inflate(4, 4), border_radius=rounding + 2)
    pygame.draw.rect(surface, shade(colour, INK, 0.8), box, border_radius=rounding)
    if share > 0:
        filled = Rect(box.topleft, (max(2, box.width * clamp(share)), box.height))
        pygame.draw.rect(surface, colour, filled, border_radius=rounding)


def box_round(points: Sequence[Vector2]) -> Rect:
    return Rect(points[0], (1, 1)).unionall([Rect(point, (1, 1)) for point in points])


def write(
    surface: Surface, text: str, size: int, colour: Colour = PAPER, alpha: float = 1, **place: object
) -> Rect:
    """`place` is one of a `Rect`'s attributes, such as `center`."""
    image = lettering(text, size, colour)
    image.set_alpha(round(255 * clamp(alpha)))
    return surface.blit(image, image.get_rect(**place))


@functools.lru_cache(maxsize=512)
def lettering(text: str, size: int, colour: Colour) -> Surface:
    """A player chooses a name, and pygame raises on a NUL or on text of no width. The spaces give it some."""
    text = " " + "".join(letter if letter.isprintable() else "?" for letter in text) + " "
    edge, face = (_font(2 * size).render(text, True, it) for it in (INK, colour))
    image = Surface(Vector2(face.get_size()) + Vector2(6), pygame.SRCALPHA)
    image.blits([(edge, (x, y)) for x in (0, 3, 6) for y in (0, 3, 6)])
    image.blit(face, (3, 3))
    return pygame.transform.smoothscale_by(image, 0.5)  # drawn at its own size, small text is unevenly spaced


@functools.cache
def _font(size: int) -> pygame.font.Font:
    pygame.font.init()
    return pygame.font.Font(None, size)


@functools.lru_cache(maxsize=64)
def halo(radius: int, colour: Colour, core: float = 0) -> Surface:
    """Full colour out to the share `core` of the radius, fading to black at its edge."""
    steps, image = 64, Surface((128, 128))
    for step in range(steps, 0, -1):
        light = clamp((1 - step / steps) / (1 - core))
        pygame.draw.circle(image, shade("black", colour, light**2 * (3 - 2 * light)), (steps, steps), step)
    return pygame.transform.smoothscale(image, (2 * radius, 2 * radius))
