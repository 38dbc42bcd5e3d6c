"""The command line of a game that has a window: alone, hosting or joining, on a bad network if asked."""

from __future__ import annotations

import logging
import math
import secrets
import time
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Protocol

import attrs
import typer
from typer import Option

from gas._core.cues.handlers import CueHandlers
from gas.cli.app import PlainFlags
from gas.cli.output import fail, logging_to_stderr, reporting_errors, say
from gas.net import Game, NetworkError, PlaySession, open_session

__all__ = ["play"]


class Screen(Protocol):
    """What shows a game, such as `gas.topdown.view.Window`. It is open inside a `with` block."""

    cues: CueHandlers | None

    def __enter__(self) -> object: ...

    def __exit__(self, *exception: object) -> None: ...

    def run(self, session: PlaySession, until: Callable[[], object]) -> None: ...

    def save_picture(self, path: Path) -> None: ...


def play(game: Game, window: Screen) -> None:
    """Read the program's arguments, play the game in the window, and exit."""

    def command(
        name: Annotated[str | None, Option(help="Your name in the game.")] = None,
        host: Annotated[bool, Option("--host", help="Let others join, and print an invitation.")] = False,
        join: Annotated[str | None, Option(metavar="INVITATION", help="Play on another's server.")] = None,
        address: Annotated[
            str | None, Option(help="Where to listen: 127.0.0.1, or 0.0.0.0 to let other machines in.")
        ] = None,
        port: Annotated[
            int | None, Option(min=0, max=65535, help="The UDP port: 7777, or 0 for a free one.")
        ] = None,
        rtt: Annotated[float, Option(min=0, max=2, help="Seconds of round trip to add.")] = 0,
        loss: Annotated[float, Option(min=0, max=0.5, help="The chance that a packet is lost.")] = 0,
        seconds: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None,
        screenshot: Annotated[Path | None, Option(help="Save the last frame as this PNG file.")] = None,
    ) -> None:
        """Play alone, host a game, or join one."""
        if any(math.isnan(number) for number in (rtt, loss, seconds or 0)):
            fail("--rtt, --loss and --seconds take numbers")
        if host and join is not None:
            fail("--host does not apply with --join, as the server is another's")
        if not host and (address, port) != (None, None):
            fail("--address and --port need --host, or nobody can join")
        if screenshot is not None and (screenshot.suffix.lower() != ".png" or not screenshot.parent.is_dir()):
            fail(f"--screenshot takes a .png file in a folder that exists, not {screenshot}")
        if name is None:
            # Two windows on one machine have one key, so with one name the second would replace the first.
            name = "player" if join is None else f"guest {secrets.token_hex(2)}"
        opening = open_session(
            attrs.evolve(game, cues=window.cues or game.cues),
            name,
            host=host,
            join=join,
            address="127.0.0.1" if address is None else address,
            port=7777 if port is None else port,
            rtt=rtt,
            loss=loss,
        )
        level = logging.INFO if host else logging.WARNING
        with reporting_errors(), logging_to_stderr(level), window, opening as session:
            if host:
                say(str(session.invitation))
            end = time.perf_counter() + (math.inf if seconds is None else seconds)
            window.run(session, lambda: time.perf_counter() >= end)
            if screenshot is not None:
                window.save_picture(screenshot)
            if session.left == "the server has stopped":
                say("The server has stopped.", error=True)
            elif session.left is not None:
                raise NetworkError(f"the connection ended: {session.left}")

    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(cls=PlainFlags)(command)
    app()
