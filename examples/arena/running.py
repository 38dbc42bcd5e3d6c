"""A match from its start to its end, with a window or without."""

from __future__ import annotations

import contextlib
import math
import signal
import time
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import TYPE_CHECKING

import attrs

import gas
from gas.cli.output import say
from gas.net import Game, PlaySession
from gas.scene import Levels, Scene

from .bots import Bot
from .match import Match, standings
from .options import Options
from .sessions import open_session

if TYPE_CHECKING:
    from .window import Window

_LINGER = 2.0
"""Seconds for which the game goes on after the winning kill, so that everyone hears of it."""


def run(game: Game, code: Sequence[str], options: Options, window: Window | None) -> None:
    if Match not in list(game.catalog) or not isinstance(game.space, Levels):
        raise gas.UsageError(
            "this game was not made by `deathmatch`; give it to gas.cli.playing.play instead"
        )
    levels = [level.name for level in game.space]
    if options.level not in (None, *levels):
        raise gas.UsageError(f"there is no level {options.level!r}; choose from {', '.join(levels)}")
    if window is not None:
        game = attrs.evolve(game, cues=window.cues)
    # The window opens first, so that no server waits on that.
    with window or contextlib.nullcontext(), open_session(game, options, code) as session:
        ending = _Ending(session, options.play.seconds)
        with _on_interrupt(ending.interrupt):
            if window is None:
                _run_without_window(session, ending.reached)
            else:
                window.run(session, ending.reached)
        if window is not None and options.play.screenshot is not None:
            window.save_picture(options.play.screenshot)
        for name, kills, deaths in ending.table:
            say(f"{kills:3} kills {deaths:3} deaths  {name}")
        if ending.winner:
            say(f"{ending.winner} wins")


def _run_without_window(session: PlaySession, over: Callable[[], bool]) -> None:
    scene = Scene.of(session.world)
    if session.me is not None:
        scene.on_tick(Bot(session.me, Random()).tick)
    while not over():
        session.poll()
        time.sleep(scene.tick / 4)


class _Ending:
    """When to stop. It keeps the last table of scores, since a client's actors go with its connection."""

    def __init__(self, session: PlaySession, seconds: float | None) -> None:
        self.table: list[tuple[str, int, int]] = []
        self.winner = ""
        self._session = session
        self._at = time.perf_counter() + (math.inf if seconds is None else seconds)

    def interrupt(self) -> None:
        self._at = -math.inf

    def reached(self) -> bool:
        if self._session.left is not None:
            return True
        if not self.winner:
            match = Match.within(self._session.world)
            self.table = standings(self._session.world)
            self.winner = match.winner if match and not match.has_rounds else ""
            if self.winner:
                self._at = min(self._at, time.perf_counter() + _LINGER)
        return time.perf_counter() >= self._at


@contextlib.contextmanager
def _on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """Ctrl-C lets the tick finish, so that the recording is whole. A second one does not wait."""

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        stop()

    previous = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
