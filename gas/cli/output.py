"""How every command prints: errors, JSON, timelines and plain lines.

Rich is slow to import, so it is loaded only for output that may be coloured.
"""

from __future__ import annotations

import contextlib
import io
import json
import logging
import os
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, NoReturn

from gas._base.errors import GasError
from gas.lab.timeline import Timeline
from gas.lab.wording import printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.progress import Progress

__all__ = ["fail", "logging_to_stderr", "reporting_errors", "say"]

JSON_VERSION = 1
"""The version of what `--json` prints. Adding a key does not change it."""
_PIPED_WIDTH = 110
_COLOUR_OVERRIDES = {"FORCE_COLOR", "TTY_COMPATIBLE"}
"""The environment variables with which Rich may colour output that is no terminal."""


def fail(error: GasError | str) -> NoReturn:
    """Say on standard error what is wrong with the user's input, and exit with 2."""
    lines = [*str(error).split("\n"), *getattr(error, "__notes__", ())]
    _write("error: " + "\n".join(map(printable, lines)) + "\n", error=True)
    raise SystemExit(2)


@contextlib.contextmanager
def reporting_errors() -> Iterator[None]:
    """Turn a `GasError` raised inside a `with` block into a message on standard error, and exit with 2."""
    try:
        yield
    except GasError as error:
        fail(error)


def print_json(report: Mapping[str, object]) -> None:
    """Print one object, in ASCII so that its bytes are the same on every console."""
    _write(json.dumps({"version": JSON_VERSION, **report}, indent=1) + "\n")


def say(text: str = "", style: str = "", *, error: bool = False) -> None:
    """Print a line to standard output, or with `error` to standard error. `style` is a Rich style, for a terminal.

    The text is never read as markup or wrapped, and its control characters are spelt out.
    """
    text = "\n".join(map(printable, text.split("\n")))
    if style and not error and _may_be_coloured():
        from rich.text import Text

        _write_coloured(Text(text, style))
    else:
        _write(text + "\n", error=error)


def paragraphs(text: str) -> None:
    """Print a user's prose, wrapped to the console, and a blank line."""
    for block in text.strip().split("\n\n"):
        say(textwrap.fill(" ".join(block.split()), min(_width(), _PIPED_WIDTH)) + "\n")


def show(timeline: Timeline) -> None:
    if _may_be_coloured():
        _write_coloured(timeline)
    else:
        is_unicode = (sys.stdout.encoding or "utf-8").lower().startswith("utf")
        _write(timeline.text(_width(), ascii_only=not is_unicode) + "\n")


def progress_bar() -> Progress:
    """It is drawn only on a terminal."""
    from rich import progress
    from rich.console import Console

    counts = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    console, hidden = Console(stderr=True), not sys.stderr.isatty()
    return progress.Progress("{task.description}", *counts, console=console, transient=True, disable=hidden)


@contextlib.contextmanager
def game_output_to_stderr() -> Iterator[None]:
    """Keep what a game prints, even from C or a child process, out of a command's own output."""
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError, ValueError):  # under a test runner there may be no descriptors
            real, out, err = sys.stdout, sys.stdout.fileno(), sys.stderr.fileno()
            real.flush()
            saved = os.dup(out)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, out)
            stack.callback(real.flush)
            os.dup2(err, out)
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield


@contextlib.contextmanager
def logging_to_stderr(level: int, *, with_time: bool = False) -> Iterator[None]:
    """Print what gas logs at this level and above to standard error, inside a `with` block."""
    logger, handler = logging.getLogger("gas"), _EscapingHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s " * with_time + "%(message)s", "%H:%M:%S"))
    before = logger.level
    logger.addHandler(handler)
    logger.setLevel(level)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(before)


class _EscapingHandler(logging.Handler):
    """A client chooses its player's name, so control characters in a line are escaped."""

    def emit(self, record: logging.LogRecord) -> None:
        with contextlib.suppress(OSError):  # a closed terminal or a full disk must not stop a server
            say(self.format(record), error=True)


def _may_be_coloured() -> bool:
    return sys.stdout.isatty() or not _COLOUR_OVERRIDES.isdisjoint(os.environ)


def _width() -> int:
    """`COLUMNS` if it is set, or else the terminal's width if there is one."""
    return shutil.get_terminal_size((_PIPED_WIDTH, 0)).columns


def _write_coloured(renderable: RenderableType) -> None:
    from rich.console import Console

    console = Console(width=None if sys.stdout.isatty() else _width(), soft_wrap=True)
    if console.legacy_windows:  # an old Windows console is coloured by API calls, not by text
        console.print(renderable)
        return
    with console.capture() as captured:
        console.print(renderable)
    _write(captured.get())


def _write(text: str, *, error: bool = False) -> None:
    stream = sys.stderr if error else sys.stdout
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except BrokenPipeError:
        # The pipe was closed, as by `head`. Go on without output, so that the exit status is still right.
        with contextlib.suppress(io.UnsupportedOperation), open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
