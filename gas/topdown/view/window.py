"""The window and its loop: tick, take input, draw."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Mapping
from os import PathLike
from typing import Self

import pygame
from pygame import Surface

from gas._base.errors import FileError, UsageError, finite
from gas._core.cues.handlers import CueHandlers
from gas._core.system import AbilitySystem
from gas._core.targeting import side_of
from gas.net.playing import PlaySession
from gas.topdown.map import Map
from gas.topdown.view.animations import Animations
from gas.topdown.view.camera import Camera
from gas.topdown.view.canvas import Canvas
from gas.topdown.view.controls import Controls
from gas.topdown.view.fog import draw_fog
from gas.topdown.view.ground import Ground, Style
from gas.topdown.view.hud import Hud
from gas.topdown.view.pixels import INK, Colour
from gas.topdown.walker import Walker
from gas.topdown.walls import Point

_LONGEST_FRAME = 0.1
_UNSEEN_DRIVERS = ("offscreen", "dummy")
"""With no display, SDL falls back on one of these, and the game would run where nobody can see or close it."""


class Window:
    """A pygame window for a top-down game. It takes input, and calls `draw` with the player's actor at each frame.

    Making one opens nothing: a `with` block does.

    `keys` gives the input that each key presses, and `icons` the picture of an ability or an effect, by its name.
    `span` is how much of the map it shows from top to bottom.
    """

    def __init__(
        self,
        title: str,
        draw: Callable[[AbilitySystem], object],
        *,
        keys: Mapping[str, str] | None = None,
        icons: Mapping[str, Surface] | None = None,
        cues: CueHandlers | None = None,
        span: float = 20,
        size: tuple[int, int] = (1280, 720),
    ) -> None:
        if finite("a window's span", span) <= 0:
            raise UsageError(f"a window's span is above 0, not {span:g}")
        self.cues = cues
        self.camera = Camera(span, size)
        self.canvas = Canvas(Surface((0, 0)), self.camera)
        self.animations = Animations(self.canvas, self.camera)
        self.hud = Hud(self.canvas, dict(keys or {}), dict(icons or {}))
        self._title, self._draw, self._controls = title, draw, Controls(keys or {})
        self._session: PlaySession | None = None
        self._ground: Ground | None = None
        self._is_open = False
        self._unanimated = 0.0
        """Seconds by which the animations have yet to be moved on."""

    def __enter__(self) -> Self:
        """Open the window until the end of the `with` block. Raise `UsageError` if there is no display."""
        try:
            pygame.display.init()
            if pygame.display.get_driver() in _UNSEEN_DRIVERS and "SDL_VIDEODRIVER" not in os.environ:
                raise pygame.error("there is no display; to run without one, set SDL_VIDEODRIVER=dummy")
            pygame.display.set_caption(self._title)
            self.canvas.surface = pygame.display.set_mode(self.camera.size, pygame.RESIZABLE)
        except pygame.error as error:
            pygame.display.quit()
            raise UsageError(f"the window cannot open: {error}") from None
        pygame.key.stop_text_input()  # or an input method would take the keys
        self._is_open = True
        return self

    def __exit__(self, *exception: object) -> None:
        self._is_open = False
        pygame.display.quit()

    def run(self, session: PlaySession, until: Callable[[], object] = lambda: False) -> None:
        """Play until the window is closed, the connection ends or `until` holds.

        Things move only at a tick, so there is one frame for each.
        """
        shown_time, shown_at = math.nan, time.perf_counter()
        while self._is_open:
            session.poll()
            if session.left is not None:
                return
            now = time.perf_counter()
            if session.world.time == shown_time and now - shown_at < _LONGEST_FRAME:
                time.sleep(0.001)
                continue
            self.frame(session, now - shown_at)
            shown_time, shown_at = session.world.time, now
            if until():
                return

    def frame(self, session: PlaySession, seconds: float) -> None:
        """Take the input and draw once, for a loop of your own. `seconds` is the time since the last frame."""
        me, events = session.me, pygame.event.get()
        if me is None:
            raise UsageError("a window needs a session in which somebody plays; give `open_session` a name")
        self._is_open &= not any(map(_closes, events))
        surface = self.canvas.surface = pygame.display.get_surface() or self.canvas.surface
        self.camera.size = surface.get_size()
        is_first = session is not self._session
        if is_first:
            self._session, self._ground = session, Ground(Map.of(session.world))
        if me.alive:
            if (walker := me.attributes(Walker)) is not None:
                ground = self._in_frame()[1]
                bounds = ground.map.bounds if ground.is_cave else None
                self.camera.follow(walker.drawn, math.inf if is_first else seconds, bounds)
            self._controls.take(events, me, self.camera.to_map(pygame.mouse.get_pos()))
            surface.fill(INK)
            self._unanimated = seconds
            self._draw(me)
            self._draw_network(session, walker)
        pygame.display.flip()

    def draw_map(
        self,
        floor: Colour = "#474d63",
        wall: Colour = "#a3abc7",
        *,
        zones: Mapping[str, Colour] | None = None,
        tile: float | None = None,
    ) -> None:
        """Draw the map's floor, walls and zones. Call it from the window's `draw` function.

        `zones` has a colour for each zone's name, and `tile` is the side of a flagstone in the map's units.
        """
        style = Style(floor, wall, dict(zones or {}), self.camera.span / 20 if tile is None else tile)
        self._in_frame()[1].draw(self.canvas.surface, self.camera, style)

    def draw_fog(self, dark: Colour = "#5a5e78") -> None:
        """Darken what the player's team does not see: all past the game's `radius`, and with a `rule`, past a wall."""
        session, ground = self._in_frame()
        rules = session.game.visibility
        if rules is not None and session.me is not None:
            walls_in = ground.walls_in if rules.rule is not None else lambda box: ()
            draw_fog(self.canvas.surface, self.camera, _eyes(session.me), rules.radius, walls_in, dark)

    def draw_animations(self) -> None:
        """Draw the running animations, and move them on. Call it from the window's `draw` function."""
        seconds, self._unanimated = self._unanimated, 0
        self.animations._draw(seconds)

    def save_picture(self, path: str | PathLike[str]) -> None:
        """Write the last frame to an image file, such as a PNG. Raise `FileError` if it cannot be written."""
        try:
            pygame.image.save(self.canvas.surface, path)
        except (pygame.error, OSError) as error:
            raise FileError(path, f"the picture cannot be written: {error}") from None

    def _in_frame(self) -> tuple[PlaySession, Ground]:
        if self._session is None or self._ground is None:
            raise UsageError("the map and the fog can be drawn only from the window's `draw` function")
        return self._session, self._ground

    def _draw_network(self, session: PlaySession, walker: Walker | None) -> None:
        if session.reconnecting:
            self.hud.notice("Reconnecting")
        elif session.client is not None and session.invitation is not None:
            corrections = "" if walker is None else f"   corrections {walker.corrections}"
            self.hud._status(f"ping {session.client.round_trip * 1000:.0f} ms{corrections}")


def _closes(event: pygame.Event) -> bool:
    return event.type == pygame.QUIT or (
        event.type == pygame.KEYDOWN and event.scancode == pygame.KSCAN_ESCAPE
    )


def _eyes(me: AbilitySystem) -> list[Point]:
    """Where the player's team is. With no team, that is the player's own actors."""
    side, places = side_of(me), []
    for actor in me.world.actors:
        if side_of(actor) == side if side else actor.is_local:
            walker = actor.attributes(Walker)
            place = me.world.space.position(actor) if walker is None else walker.drawn
            places += [] if place is None else [(place[0], place[1])]
    return places
