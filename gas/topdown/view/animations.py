"""What a cue starts, and what then plays out by itself: damage numbers, sparks and rings."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from random import Random

import attrs
from pygame import Vector2

from gas.topdown.view.camera import Camera
from gas.topdown.view.canvas import Canvas
from gas.topdown.view.pixels import Colour

_GRAIN = 1 / 20
"""The size of numbers' and sparks' paths, as a share of the camera's span, so that they suit a map in any unit."""


@attrs.define
class _Running:
    seconds: float
    draw: Callable[[float], object]
    age: float = 0


class Animations:
    def __init__(self, canvas: Canvas, camera: Camera) -> None:
        self._canvas, self._camera = canvas, camera
        self._running: list[_Running] = []
        self._random = Random(0)
        self._drifts = itertools.cycle((0.6, -0.6, 0.2, -1.0, 1.0, -0.2))
        """Numbers that come together go different ways, so that each can be read."""

    def start(self, seconds: float, draw: Callable[[float], object]) -> None:
        """Call `draw` at each frame for this long, with the share of the time that has passed."""
        self._running.append(_Running(seconds, draw))

    def number(self, at: Sequence[float], text: str, colour: Colour) -> None:
        """It floats up and fades."""
        grain, drift = self._camera.span * _GRAIN, next(self._drifts)

        def draw(share: float) -> None:
            way = _ease_out(share)
            place = (at[0] + drift * way * grain, at[1] - (0.8 + 1.3 * way) * grain)
            self._canvas.text(place, text, colour, size=32, alpha=3 * (1 - share))

        self.start(0.9, draw)

    def sparks(self, at: Sequence[float], colour: Colour) -> None:
        grain, roll = self._camera.span * _GRAIN, self._random.uniform
        ways = [Vector2(roll(0.4, 1.2) * grain, 0).rotate(roll(0, 360)) for _ in range(10)]

        def draw(share: float) -> None:
            for way in ways:
                x, y = way * _ease_out(share) + at
                self._canvas.circle((x, y), 0.12 * grain * (1 - share), colour)

        self.start(0.4, draw)

    def ring(self, at: Sequence[float], radius: float, colour: Colour) -> None:
        """It spreads to the radius and fades."""

        def draw(share: float) -> None:
            reach = radius * _ease_out(min(1, 2 * share))
            self._canvas.circle(at, reach, colour, alpha=0.25 * (1 - share))
            self._canvas.circle(at, reach, colour, width=radius / 30, alpha=1 - share)

        self.start(0.45, draw)

    def _draw(self, seconds: float) -> None:
        """Each is drawn at least once, however long the frame took."""
        for running in tuple(self._running):
            running.draw(running.age / running.seconds if running.age else 0)
            running.age += seconds
        self._running = [it for it in self._running if it.age < it.seconds]


def _ease_out(share: float) -> float:
    return 1 - (1 - share) ** 2
