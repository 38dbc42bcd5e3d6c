"""A person at a window. Each frame ticks the world, takes her input, and draws."""

from __future__ import annotations

import itertools
import time
from collections.abc import Callable
from pathlib import Path

import cues
import gas
from gas.cli.output import say
from gas.lab.recording import RecordedServer
from gas.net import PlaySession
from gas.scene import Scene

from .controls import Controls
from .options import Options
from .view.figures import Figures
from .view.hud import Hud
from .view.overlay import Overlay
from .view.props import Props
from .view.sounds import Speakers
from .view.sparks import Sparks
from .view.stage import Stage
from .view.window import Window

_SHORTEST_FRAME = 1 / 250


class Player:
    """It opens the window before there is a match, so that no server waits on that."""

    def __init__(self, options: Options) -> None:
        self._options = options
        self.window = Window(options.size)
        try:
            self.stage = Stage(self.window)
        except BaseException:
            self.window.close()
            raise
        self._speakers = Speakers(options.mute)

    def close(self) -> None:
        self._speakers.close()
        self.window.close()

    def play(self, session: PlaySession, over: Callable[[], bool]) -> None:
        self.sit(session)
        last = time.perf_counter()
        while self.window.is_open:
            time.sleep(max(0.0, last + _SHORTEST_FRAME - time.perf_counter()))
            now = time.perf_counter()
            session.poll()
            if session.left is None:
                self.take_input(self.window.keys(), self.window.mouse())
                self.draw(now - last)
            last = now
            if over():
                break
        if self._options.screenshot is not None:
            self.window.save_picture(self._options.screenshot)

    def sit(self, session: PlaySession) -> None:
        assert session.me is not None
        self._session, self._scene = session, Scene.of(session.me)
        self._shown_time = session.world.time
        self._presenter = cues.Presenter(session.me)
        self._controls = Controls(session.me, self._options.sensitivity)
        self._props = Props(self.stage, self._scene)
        self._figures = Figures(self.stage)
        self._sparks = Sparks(self.stage, self._scene)
        self.hud = Hud(self.window, self.stage, session.me)
        self.overlay = Overlay(self.window, session)

    def take_input(self, keys: list[tuple[str, bool]], moved: tuple[float, float]) -> None:
        window, playing = self.window, self.window.has_mouse
        for key in [key for key, down in keys if down]:
            match key:
                case "escape" if playing:
                    window.hold_mouse(False)
                case "escape":
                    window.is_open = False
                case "mouse1" if not playing:
                    window.hold_mouse(True)
                case "f1":
                    self.hud.shows_keys = not self.hud.shows_keys
                case "f3":
                    self.overlay.toggle()
                case "f5":
                    self.hud.notify(self._save_recording())
        if playing:
            self._controls.take(keys, moved)
        else:
            self._controls.let_go()

    def draw(self, seconds: float) -> cues.Frame:
        # The time that is shown runs evenly, and is kept within the tick that the world has reached.
        ticked, tick = self._session.world.time, self._scene.tick
        self._shown_time = min(max(self._shown_time + seconds, ticked), ticked + tick)
        between = min(1.0, (self._shown_time - ticked) / tick)

        frame = self._presenter.frame(seconds, between)
        self._props.show(between, self._shown_time)
        self._figures.show(frame)
        self._sparks.show(frame, seconds)
        self.stage.show(frame, self._scene, seconds)
        self.hud.reconnecting = self._session.reconnecting
        self.hud.show(frame, seconds, keys=not self.overlay.visible)
        self.overlay.show(seconds)
        self._speakers.play(frame)
        self.window.render()
        return frame

    def _save_recording(self) -> str:
        server = self._session.server
        if not isinstance(server, RecordedServer):
            return "Only the server has the recording: F5 there, or --record"
        names = (Path(f"arena-{number}.gasrec") for number in itertools.count(1))
        path = next(name for name in names if not name.exists())
        try:
            server.save(path)
        except gas.GasError as error:
            say(str(error), error=True)
            return f"Not saved: {error}"
        say(f"Saved {path}. To see its timeline: gas replay {path} --html {path.stem}.html")
        return f"Saved {path}"
