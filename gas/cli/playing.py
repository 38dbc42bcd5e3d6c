"""The command line of a game that has a window: alone, hosting or joining, on a bad network if asked."""

from __future__ import annotations

import contextlib
import inspect
import logging
import math
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Concatenate, Protocol, Self, get_type_hints

import attrs
import typer
from typer import Option

from gas._core.cues.handlers import CueHandlers
from gas.cli.app import PlainFlags
from gas.cli.output import fail, logging_to_stderr, reporting_errors, say
from gas.net import Game, NetworkError, PlaySession, Server, open_session

__all__ = ["PlayOptions", "play", "run_command", "with_play_options"]

_ADDRESS, _PORT = "127.0.0.1", 7777


class Screen(Protocol):
    """What shows a game, such as `gas.topdown.view.Window`. It is open inside a `with` block."""

    @property
    def cues(self) -> CueHandlers | None: ...

    def __enter__(self) -> object: ...

    def __exit__(self, *exception: object) -> None: ...

    def run(self, session: PlaySession, until: Callable[[], object]) -> None: ...

    def save_picture(self, path: Path) -> None: ...


@attrs.frozen(kw_only=True)
class PlayOptions:
    """The options that every such game has."""

    name: Annotated[str, Option(help="Your name in the game.", show_default=False)] = ""
    host: Annotated[bool, Option("--host", help="Let others join, and print an invitation.")] = False
    join: Annotated[str | None, Option(metavar="INVITATION", help="Play on another's server.")] = None
    address: Annotated[str, Option(help="Where to listen. 0.0.0.0 lets other machines in.")] = _ADDRESS
    port: Annotated[int, Option(min=0, max=65535, help="The UDP port. 0 takes a free one.")] = _PORT
    rtt: Annotated[float, Option(min=0, max=2, help="Seconds of round trip to add.")] = 0
    loss: Annotated[float, Option(min=0, max=0.5, help="The chance that a packet is lost.")] = 0
    seconds: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None
    screenshot: Annotated[Path | None, Option(help="Save the last frame as this PNG file.")] = None

    def checked(self) -> Self:
        """With a name, if none was given. If the options do not go together, it says so and exits."""
        if any(math.isnan(number) for number in (self.rtt, self.loss, self.seconds or 0)):
            fail("--rtt, --loss and --seconds take numbers")
        if self.host and self.join is not None:
            fail("--host does not apply with --join, as the server is another's")
        if not self.host and (self.address, self.port) != (_ADDRESS, _PORT):
            fail("--address and --port need --host, as only a server listens")
        if (path := self.screenshot) is not None:
            if path.suffix.lower() != ".png" or not path.parent.is_dir() or path.is_dir():
                fail(f"--screenshot takes a .png file in a folder that exists, not {path}")
        # Two windows on one machine have one key, so with one name the second would replace the first.
        unnamed = "player" if self.join is None else f"guest {secrets.token_hex(2)}"
        return attrs.evolve(self, name=self.name or unnamed)

    @contextlib.contextmanager
    def open_session(
        self, game: Game, *, as_client: bool = True, make_server: Callable[[], Server] | None = None
    ) -> Iterator[PlaySession]:
        """A host logs, and prints its invitation. A connection that was lost is raised at the end of the block."""
        opening = open_session(
            game,
            self.name if as_client else None,
            host=self.host,
            join=self.join,
            address=self.address,
            port=self.port,
            rtt=self.rtt,
            loss=self.loss,
            make_server=make_server,
        )
        with logging_to_stderr(logging.INFO if self.host else logging.WARNING), opening as session:
            if self.host:
                say(str(session.invitation))
            yield session
            if session.left == "the server has stopped":
                say("The server has stopped.", error=True)
            elif session.left is not None:
                raise NetworkError(f"the connection ended: {session.left}")


def with_play_options(function: Callable[Concatenate[PlayOptions, ...], None]) -> Callable[..., None]:
    """Make a Typer command of a function whose first argument is the `PlayOptions`, and whose others are its own."""
    hints = get_type_hints(PlayOptions, include_extras=True)
    shared = inspect.signature(PlayOptions).parameters
    own = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
    parameters = [it.replace(annotation=hints[name]) for name, it in shared.items()]
    parameters += [it.replace(kind=it.KEYWORD_ONLY) for it in own]

    def command(**given: Any) -> None:
        with reporting_errors():
            function(PlayOptions(**{name: given.pop(name) for name in shared}), **given)

    command.__name__, command.__doc__ = function.__name__, function.__doc__
    command.__annotations__ = {it.name: it.annotation for it in parameters}
    vars(command)["__signature__"] = inspect.Signature(parameters)
    return command


def run_command(command: Callable[..., None]) -> None:
    """Run a Typer command on the program's arguments, and exit."""
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command(cls=PlainFlags)(command)
    app()


def play(game: Game, window: Screen) -> None:
    """Read the program's arguments, play the game in the window, and exit."""

    @with_play_options
    def command(options: PlayOptions) -> None:
        """Play alone, host a game, or join one."""
        options = options.checked()
        with window, options.open_session(attrs.evolve(game, cues=window.cues or game.cues)) as session:
            end = time.perf_counter() + (math.inf if options.seconds is None else options.seconds)
            window.run(session, lambda: time.perf_counter() >= end)
            if options.screenshot is not None:
                window.save_picture(options.screenshot)

    run_command(command)
