"""Fog of war. It only darkens the picture: the server decides which actors a client is told of.

Each eye has a disc of light, from which the walls' shadows are cut. That is done at a fraction of the window's size
and stretched, which makes it cheap and its edges soft.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable

import pygame
from pygame import Color, FRect, Surface, Vector2

from gas.topdown.view import pixels
from gas.topdown.view.camera import Camera
from gas.topdown.view.pixels import Colour
from gas.topdown.walls import Point, Segment

_SHRINK = 6
_FULL_LIGHT = 0.7
"""The share of the radius within which nothing is dimmed."""


def draw_fog(
    surface: Surface,
    camera: Camera,
    eyes: Iterable[Point],
    radius: float | None,
    walls_in: Callable[[FRect], Iterable[Segment]],
    dark: Colour,
) -> None:
    light = Surface(Vector2(camera.size) // _SHRINK + (1, 1))
    for eye in eyes:
        centre, sight = camera.to_screen(eye) / _SHRINK, Surface(light.get_size())
        if radius is None:
            lit = sight.fill("white")
        else:
            disc = pixels.halo(round(radius * camera.scale / _SHRINK), "white", _FULL_LIGHT)
            lit = sight.blit(disc, disc.get_rect(center=centre))
        if not lit:
            continue
        between = FRect(lit).union(FRect(centre, (1, 1)))  # an ally's eye may be outside the window
        corner, size = Vector2(between.topleft) * _SHRINK, Vector2(between.size) * _SHRINK
        on_map = FRect(camera.to_map(tuple(corner)), size / camera.scale)
        far = 1.5 * Vector2(between.size).length()
        for wall in walls_in(on_map):
            if ends := between.clipline(*(camera.to_screen(end) / _SHRINK for end in wall)):
                _cut_shadow(sight, centre, Vector2(ends[0]), Vector2(ends[1]), far)
        light.blit(sight, (0, 0), special_flags=pygame.BLEND_RGB_MAX)
    light.fill(Color("white") - Color(dark), special_flags=pygame.BLEND_RGB_MULT)
    light.fill(dark, special_flags=pygame.BLEND_RGB_ADD)
    stretched = pygame.transform.smoothscale_by(pygame.transform.box_blur(light, 1), _SHRINK)
    surface.blit(stretched, (0, 0), special_flags=pygame.BLEND_RGB_MULT)


def _cut_shadow(sight: Surface, eye: Vector2, start: Vector2, end: Vector2, far: float) -> None:
    if abs((start - eye).cross(end - eye)) < 1e-6:
        return  # it is seen edge on
    first, last = (start - eye).normalize(), (end - eye).normalize()
    # Close to a wall its two rays point almost opposite ways, so a third between them keeps the shadow deep.
    rays = (last, (first + last).normalize() if (first + last).length() > 1e-6 else first, first)
    # It starts a pixel late, which leaves the wall's face lit.
    pygame.draw.polygon(sight, "black", [start + first, end + last, *(eye + ray * far for ray in rays)])
