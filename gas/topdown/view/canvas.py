"""Shapes and text at places on the map."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import pygame
from pygame import Rect, Surface, Vector2

from gas.topdown.view import pixels
from gas.topdown.view.camera import Camera
from gas.topdown.view.pixels import INK, PAPER, Colour


class Canvas:
    """Draws shapes and text at places on the map. A window has one as `window.canvas`.

    Places and lengths are in the map's units, and `alpha` is from 0 to 1. For sprites and all else, draw on its
    pygame `surface`.
    """

    def __init__(self, surface: Surface, camera: Camera) -> None:
        self.surface, self._camera = surface, camera

    def circle(
        self, at: Sequence[float], radius: float, colour: Colour, *, width: float = 0, alpha: float = 1
    ) -> None:
        """Draw a disc, or with a `width`, a ring."""
        scale = self._camera.scale
        thickness = max(1, round(width * scale)) if width else 0
        pixels.circle(self.surface, self._camera.to_screen(at), radius * scale, colour, thickness, alpha)

    def line(
        self,
        start: Sequence[float],
        end: Sequence[float],
        colour: Colour,
        *,
        width: float = 0,
        alpha: float = 1,
    ) -> None:
        """Draw a straight line of this width, or with none, 2 pixels wide."""
        camera = self._camera
        thickness = width * camera.scale or 2
        pixels.line(self.surface, camera.to_screen(start), camera.to_screen(end), thickness, colour, alpha)

    def shape(
        self,
        at: Sequence[float],
        corners: Iterable[Sequence[float]],
        colour: Colour,
        *,
        facing: Sequence[float] = (1, 0),
        size: float = 1,
        alpha: float = 1,
    ) -> None:
        """Draw a polygon at `at`.

        Its corners are given round (0, 0) and facing along x, and it is turned to `facing`.
        """
        centre, angle = self._camera.to_screen(at), Vector2(facing).as_polar()[1]
        turned = [centre + Vector2(it).rotate(angle) * size * self._camera.scale for it in corners]
        pixels.polygon(self.surface, turned, colour, alpha)

    def figure(
        self,
        at: Sequence[float],
        radius: float,
        colour: Colour,
        *,
        facing: Sequence[float] = (1, 0),
        rim: Colour | None = None,
        alpha: float = 1,
    ) -> None:
        """Draw a round body with eyes, to stand in until a game has art."""
        self.circle(at, radius, colour, alpha=alpha)
        self.circle(at, radius * 1.12, rim or INK, width=radius * (0.3 if rim else 0.15))
        for side in (-1, 1):
            eye = [(0.3, 0.2 * side), (0.72, 0.2 * side), (0.62, 0.5 * side), (0.3, 0.5 * side)]
            self.shape(at, eye, INK, facing=facing, size=radius)

    def glow(self, at: Sequence[float], radius: float, colour: Colour) -> None:
        """Draw a soft light, which brightens what has been drawn under it."""
        image = pixels.halo(round(radius * self._camera.scale), pixels.shade(colour, "black", 0.55))
        box = image.get_rect(center=self._camera.to_screen(at))
        self.surface.blit(image, box, special_flags=pygame.BLEND_RGB_ADD)

    def bar(self, at: Sequence[float], share: float, colour: Colour, *, width: float = 0) -> None:
        """Draw a thin bar centred on a point, filled to a `share` from 0 to 1. With no `width` it is 40 pixels wide."""
        box = Rect(0, 0, width * self._camera.scale or 40, 4).move_to(center=self._camera.to_screen(at))
        pixels.bar(self.surface, box, share, colour)

    def text(
        self, at: Sequence[float], text: str, colour: Colour = PAPER, *, size: int = 20, alpha: float = 1
    ) -> None:
        """Draw text centred on a point. `size` is in pixels."""
        pixels.write(self.surface, text, size, colour, alpha, center=self._camera.to_screen(at))
