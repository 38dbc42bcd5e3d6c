"""The window in which a person plays any game made of the kit. Each frame ticks the world, takes input, and draws."""

from __future__ import annotations

import contextlib
import functools
import itertools
import time
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Self

import attrs

import cues
import gas
from abilities.inventory import Inventory
from abilities.weapons import Loadout
from gas.cli.output import say
from gas.lab.recording import RecordedServer
from gas.net import PlaySession
from gas.scene import Scene

from .blows import handlers
from .controls import BINDINGS, Controls, check_keys
from .hiding import is_hidden
from .match import weapons_in
from .view.display import Display
from .view.figures import Figures
from .view.hud import Hud
from .view.meshes import Mesh
from .view.overlay import Overlay
from .view.palette import Colour, colour
from .view.props import Props
from .view.sounds import Speakers
from .view.sparks import Sparks
from .view.stage import Stage
from .view.weapons import Models

__all__ = ["Mesh", "Window", "colour"]

_SHORTEST_FRAME = 1 / 250


class Window:
    """It is open inside a `with` block, and the game's world needs its `cues`. `play` sees to both."""

    def __init__(
        self,
        title: str = "gas arena",
        *,
        keys: Mapping[str, str] | None = None,
        models: Mapping[str, Mesh] | None = None,
        tracers: Mapping[str, Colour] | None = None,
        glows: Mapping[str, Colour] | None = None,
        size: tuple[int, int] = (1280, 720),
        sensitivity: float = 0.12,
        mute: bool = False,
    ) -> None:
        """`keys` gives an input for a key, and `models` a mesh for an item.

        `tracers` gives a colour for a projectile's `tracer`. `glows` gives one for a lasting cue, which then lights
        the muzzle of its target's weapon.
        """
        self.size, self.sensitivity, self.mute = size, sensitivity, mute
        self.cues = handlers()
        self._title, self._keys = title, dict(keys or {})
        self._meshes, self._tracers = dict(models or {}), dict(tracers or {})
        self._glowing: dict[tuple[gas.AbilitySystem, str], Colour] = {}
        check_keys(self._keys)
        for name, mesh in self._meshes.items():
            if not isinstance(mesh, Mesh):
                raise gas.UsageError(f"the model of {name!r} must be a Mesh, not {mesh!r}")
        for name, tint in [*self._tracers.items(), *(glows or {}).items()]:
            if not (isinstance(tint, tuple) and len(tint) == 4):
                raise gas.UsageError(f"{name!r} needs a colour, such as colour(0x62D5F2), not {tint!r}")
        for tag, tint in (glows or {}).items():
            self.cues.on(tag)(functools.partial(self._note_glow, tint))

    def __enter__(self) -> Self:
        """Open the window and the audio device."""
        with contextlib.ExitStack() as stack:
            self._display = stack.enter_context(contextlib.closing(Display(self.size, self._title)))
            self._stage = Stage(self._display)
            self._speakers = stack.enter_context(contextlib.closing(Speakers(self.mute)))
            self._open = stack.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._open.close()

    def run(self, session: PlaySession, until: Callable[[], object] = lambda: False) -> None:
        """Play until the window is closed, the connection ends or `until` holds."""
        self._sit(session)
        last = time.perf_counter()
        while self._display.is_open:
            time.sleep(max(0.0, last + _SHORTEST_FRAME - time.perf_counter()))
            now = time.perf_counter()
            session.poll()
            if session.left is not None:
                return
            self._take_input(self._display.keys(), self._display.mouse())
            self._draw(now - last)
            last = now
            if until():
                return

    def save_picture(self, path: str | PathLike[str]) -> None:
        """The last frame, as a PNG file."""
        self._display.save_picture(Path(path))

    def _sit(self, session: PlaySession) -> None:
        me, weapons = session.me, weapons_in(session.game.catalog)
        if me is None or not (me.has_attributes(Loadout) and me.has_attributes(Inventory)):
            raise gas.UsageError(
                "the window needs a player with the kit's weapons, as `shooter.outfit` gives"
            )
        self._session, self._me, self._scene = session, me, Scene.of(me)
        self._shown_time = session.world.time
        self._presenter = cues.Presenter(me)
        self._controls = Controls(me, self.sensitivity, BINDINGS | self._keys)
        self._gunshots = {weapon.cosmetics.sound for weapon in weapons.values()}
        models = Models(weapons, self._meshes)
        self._props = Props(self._stage, self._scene, models)
        self._figures = Figures(self._stage, models)
        self._sparks = Sparks(self._stage, self._scene, self._tracers)
        self._hud = Hud(self._display, self._stage, me, self._keys)
        self._overlay = Overlay(self._display, session)

    def _note_glow(self, tint: Colour, cue: gas.Cue) -> None:
        if cue.phase == "remove":
            self._glowing.pop((cue.target, str(cue.tag)), None)
        elif cue.phase != "execute":
            self._glowing[cue.target, str(cue.tag)] = tint

    def _take_input(self, keys: list[tuple[str, bool]], moved: tuple[float, float]) -> None:
        display, playing = self._display, self._display.has_mouse
        for key in [key for key, down in keys if down]:
            match key:
                case "escape" if playing:
                    display.hold_mouse(False)
                case "escape":
                    display.is_open = False
                case "mouse1" if not playing:
                    display.hold_mouse(True)
                case "f1":
                    self._hud.shows_keys = not self._hud.shows_keys
                case "f3":
                    self._overlay.toggle()
                case "f5":
                    self._hud.notify(self._save_recording())
        if playing:
            self._controls.take(keys, moved)
        else:
            self._controls.let_go()

    def _draw(self, seconds: float) -> cues.Frame:
        # The time that is shown runs evenly, and is kept within the tick that the world has reached.
        ticked, tick = self._session.world.time, self._scene.tick
        self._shown_time = min(max(self._shown_time + seconds, ticked), ticked + tick)
        between = min(1.0, (self._shown_time - ticked) / tick)

        frame, rules = self._presenter.frame(seconds, between), self._session.game.visibility
        seen = tuple(it for it in frame.figures if not (it.player and is_hidden(it.player, self._me, rules)))
        frame = attrs.evolve(frame, figures=seen)
        self._props.show(between, self._shown_time)
        self._figures.show(frame)
        self._sparks.show(frame, seconds)
        self._show_glows(frame)
        self._stage.show(frame, self._scene, seconds)
        self._hud.reconnecting = self._session.reconnecting
        self._hud.show(frame, seconds, keys=not self._overlay.visible)
        self._overlay.show(seconds)
        self._speakers.play(frame, self._gunshots)
        self._display.render()
        return frame

    def _show_glows(self, frame: cues.Frame) -> None:
        for (actor, _), tint in self._glowing.items():
            for figure in frame.figures:
                arms = frame.arms if figure.is_local else None
                if figure.player is actor and (held := (arms or figure).weapon):
                    self._sparks.show_glow(held.muzzle, tint, first_person=arms is not None)

    def _save_recording(self) -> str:
        server = self._session.server
        if server is None:
            return "Only the server has the recording: F5 there, or --record"
        if not isinstance(server, RecordedServer):
            return "This game is not being recorded"
        names = (Path(f"arena-{number}.gasrec") for number in itertools.count(1))
        path = next(name for name in names if not name.exists())
        try:
            server.save(path)
        except gas.GasError as error:
            say(str(error), error=True)
            return f"Not saved: {error}"
        say(f"Saved {path}. To see its timeline: gas replay {path} --html {path.stem}.html")
        return f"Saved {path}"
