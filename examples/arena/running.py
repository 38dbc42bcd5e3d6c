"""A match from its start to its end, with a window or without."""

from __future__ import annotations

import contextlib
import logging
import math
import signal
import time
from collections.abc import Callable, Iterator
from random import Random

from gas.cli.output import logging_to_stderr, say
from gas.net import NetworkError, PlaySession
from gas.scene import Scene

from .bots import Bot
from .match import Match, standings
from .options import Options
from .sessions import open_session

_LINGER = 2.0
"""Seconds for which the game goes on after the winning kill, so that everyone hears of it."""


def run(options: Options) -> None:
    with contextlib.ExitStack() as stack:
        stack.enter_context(
            logging_to_stderr(logging.INFO if options.host or options.dedicated else logging.WARNING)
        )
        if not options.dedicated:
            from .playing import Player  # only a window needs the renderer

            player = stack.enter_context(contextlib.closing(Player(options)))
        session = stack.enter_context(open_session(options))
        if options.join is None and (options.host or options.dedicated):
            say(str(session.invitation))
        ending = _Ending(session, options.seconds)
        stack.enter_context(_on_interrupt(ending.interrupt))
        if options.dedicated:
            _run_without_window(session, ending.reached)
        else:
            player.play(session, ending.reached)
        for name, kills, deaths in ending.table:
            say(f"{kills:3} kills {deaths:3} deaths  {name}")
        if ending.winner:
            say(f"{ending.winner} wins")
        elif session.left == "the server has stopped":
            say("The server has stopped.", error=True)
        elif session.left is not None:
            raise NetworkError(f"the connection ended: {session.left}")


def _run_without_window(session: PlaySession, over: Callable[[], bool]) -> None:
    scene = Scene.of(session.world)
    if session.me is not None:
        scene.on_tick(Bot(session.me, Random()).tick)
    while not over():
        session.poll()
        time.sleep(scene.tick / 4)


class _Ending:
    """When to stop. It keeps the last table of scores, since a client's actors go with her connection."""

    def __init__(self, session: PlaySession, seconds: float) -> None:
        self.table: list[tuple[str, int, int]] = []
        self.winner = ""
        self._session = session
        self._at = time.perf_counter() + seconds

    def interrupt(self) -> None:
        self._at = -math.inf

    def reached(self) -> bool:
        if self._session.left is not None:
            return True
        if not self.winner:
            match = Match.within(self._session.world)
            self.table, self.winner = standings(self._session.world), match.winner if match else ""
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
