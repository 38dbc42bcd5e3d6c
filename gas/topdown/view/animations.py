"""What a cue starts, and what then plays out by itself: damage numbers, sparks, rings, swings and trails."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

import attrs
from pygame import Vector2

from gas._base.errors import UsageError
from gas._core.system import AbilitySystem
from gas._core.targeting import Cone
from gas.topdown.view.camera import Camera
from gas.topdown.view.canvas import Canvas
from gas.topdown.view.pixels import Colour
from gas.topdown.walker import Walker
from gas.topdown.walls import Point

Place: TypeAlias = Sequence[float] | AbilitySystem

_GRAIN = 1 / 20
"""The size of numbers' and sparks' paths, as a share of the camera's span, so that they suit a map in any unit."""


@attrs.define
class _Running:
    seconds: float
    draw: Callable[[float], object]
    age: float = 0


class Animations:
    """Short visual effects that play out by themselves. A cue handler starts one on `window.animations`.

    A place is a point or an actor. Numbers and sparks stay where a walker was, and the others follow it.
    """

    def __init__(self, canvas: Canvas, camera: Camera) -> None:
        self._canvas, self._camera = canvas, camera
        self._running: list[_Running] = []
        self._random = Random(0)
        self._drifts = itertools.cycle((0.6, -0.6, 0.2, -1.0, 1.0, -0.2))
        """Numbers that come together go different ways, so that each can be read."""

    def start(self, seconds: float, draw: Callable[[float], object]) -> None:
        """Start an animation of your own. `draw` gets the share of `seconds` that has passed, at each frame."""
        self._running.append(_Running(seconds, draw))

    def number(self, at: Place, text: str, colour: Colour) -> None:
        """Show a damage number, or any text, that floats up and fades."""
        (x, y), grain, drift = _following(at)(), self._camera.span * _GRAIN, next(self._drifts)

        def draw(share: float) -> None:
            way = _ease_out(share)
            place = (x + drift * way * grain, y - (0.8 + 1.3 * way) * grain)
            self._canvas.text(place, text, colour, size=32, alpha=3 * (1 - share))

        self.start(0.9, draw)

    def sparks(self, at: Place, colour: Colour) -> None:
        """Show a burst of sparks, as for a hit."""
        origin, grain, roll = _following(at)(), self._camera.span * _GRAIN, self._random.uniform
        ways = [Vector2(roll(0.4, 1.2) * grain, 0).rotate(roll(0, 360)) for _ in range(10)]

        def draw(share: float) -> None:
            for way in ways:
                x, y = way * _ease_out(share) + origin
                self._canvas.circle((x, y), 0.12 * grain * (1 - share), colour)

        self.start(0.4, draw)

    def ring(self, at: Place, radius: float, colour: Colour) -> None:
        """Show a ring that spreads to the radius and fades."""
        centre = _following(at)

        def draw(share: float) -> None:
            reach = radius * _ease_out(min(1, 2 * share))
            self._canvas.circle(centre(), reach, colour, alpha=0.25 * (1 - share))
            self._canvas.circle(centre(), reach, colour, width=radius / 30, alpha=1 - share)

        self.start(0.45, draw)

    def swing(self, at: Place, towards: Place, cone: Cone, colour: Colour) -> None:
        """Show a blade's arc towards a place, as long and as wide as the cone."""
        centre = _following(at)
        way = tuple(Vector2(_following(towards)()) - centre())

        def draw(share: float) -> None:
            swept = cone.angle * _ease_out(min(1, 0.3 + 2 * share))
            rays = [Vector2(cone.range, 0).rotate(swept * step / 12 - cone.angle / 2) for step in range(13)]
            inner = [ray * (1 - 0.05 * step) for step, ray in enumerate(rays)]
            corners = [tuple(it) for it in (*rays, *reversed(inner))]
            self._canvas.shape(centre(), corners, colour, facing=way, alpha=0.8 * (1 - share))

        self.start(0.25, draw)

    def trail(self, actor: AbilitySystem, width: float, colour: Colour) -> None:
        """Show a streak from where the actor is now to wherever it goes in the next 0.4 s."""
        centre = _following(actor)
        origin = Vector2(centre())

        def draw(share: float) -> None:
            head = centre()
            way = head - origin
            tail = -way.length() * (1 - share**2)
            corners = [(0, -width / 2), (0, width / 2), (tail, 0)]
            self._canvas.shape(head, corners, colour, facing=tuple(way), alpha=0.6 * (1 - share))

        self.start(0.4, draw)

    def _draw(self, seconds: float) -> None:
        """Each is drawn at least once, however long the frame took."""
        for running in tuple(self._running):
            running.draw(running.age / running.seconds if running.age else 0)
            running.age += seconds
        self._running = [it for it in self._running if it.age < it.seconds]


def _following(at: Place) -> Callable[[], Point]:
    """Where to draw it at each frame. A walker that has gone stays where it was last seen."""
    if isinstance(at, AbilitySystem) and (walker := at.attributes(Walker)) is not None:
        return lambda: walker.drawn
    point = at.world.space.position(at) if isinstance(at, AbilitySystem) else at
    if point is None:
        raise UsageError(f"an animation needs a point or an actor that is on the map, not {at!r}")
    return lambda: (point[0], point[1])


def _ease_out(share: float) -> float:
    return 1 - (1 - share) ** 2
