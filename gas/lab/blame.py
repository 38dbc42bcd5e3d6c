"""Reporting an error in a game's code with the game's own files, lines and module names."""

from __future__ import annotations

import functools
import linecache
import os
import re
import sysconfig
import traceback
from collections.abc import Callable
from pathlib import Path
from types import CodeType

from gas._base.errors import FileError, GasError, suggest

GAME_PREFIX = "_gas_game_"
"""Starts the name of each private package into which a game's files are loaded."""


def game_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """An error's traceback, without the frames of this package and of Python's own library."""
    ours = str(Path(__file__).parents[1]) + os.sep
    library = sysconfig.get_path("stdlib") + os.sep
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith((ours, "<"))
        and (not frame.filename.startswith(library) or "site-packages" in frame.filename)
    ]
    # Python replaces a `StopIteration` that leaves a coroutine, and only the old error knows its line.
    return frames + game_frames(error.__cause__) if isinstance(error.__cause__, StopIteration) else frames


def public_name(text: str) -> str:
    """The text, with the private package of `loading` taken out of each module's name."""
    return re.sub(rf"{GAME_PREFIX}\d+\.", "", text)


def summary(error: BaseException) -> str:
    """An error as one line of text, with the nearest name if it is about a misspelt one."""
    if isinstance(error, GasError):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else public_name(str(error))
    if isinstance(error, AttributeError) and error.name:
        text += suggest(error.name, (name for name in dir(error.obj) if not name.startswith("_")))
    elif isinstance(error, NameError) and error.name and error.__traceback__:
        *_, (frame, _) = traceback.walk_tb(error.__traceback__)
        text += suggest(error.name, [*frame.f_locals, *frame.f_globals, *frame.f_builtins])
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def blame(error: BaseException, entry: Path | str) -> FileError:
    """An error at the line of the game's code that raised it, or else at `entry`."""
    if isinstance(error, FileError) and error.path.endswith(".py"):
        return error
    if isinstance(error, SyntaxError) and error.filename and not error.filename.startswith("<"):
        return FileError(error.filename, summary(error), error.lineno)
    frames = game_frames(error)
    # The last frames may be a library's that the game misused.
    own = [frame for frame in frames if "site-packages" not in frame.filename] or frames
    if not own:
        return FileError(entry, summary(error))
    return FileError(own[-1].filename, summary(error), own[-1].lineno)


def name_of(function: Callable[..., object]) -> str:
    """A function's name, or for a lambda its body as it is written."""
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__name__", type(function).__name__)
    return _body_of(function.__code__.co_filename, function.__code__) if name == "<lambda>" else name


@functools.lru_cache(maxsize=256)
def _body_of(file: str, code: CodeType) -> str:
    line = code.co_firstlineno
    spans = [
        (start, end or 0) for *lines, start, end in code.co_positions() if start and lines == [line, line]
    ]
    if spans and (text := linecache.getline(file, line).encode()):
        return text[min(spans)[0] : max(end for _, end in spans)].decode(errors="replace")
    return f"the action at line {line}"


def part_name(kind: object) -> str:
    """A class that has been renamed or moved gives the name that recordings know it by as `recorded_as`."""
    own = f"{public_name(getattr(kind, '__module__', ''))}:{getattr(kind, '__qualname__', '')}"
    return str(getattr(kind, "__dict__", {}).get("recorded_as", own))
