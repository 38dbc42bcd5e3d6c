"""Every error that the package raises on purpose, and the wording that they share."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Collection, Iterable
from os import PathLike
from typing import Any


class GasError(Exception):
    """The base of every error that this package raises on purpose."""


class DefinitionError(GasError, ValueError):
    """A tag, attribute set, effect or ability is written wrongly."""


class FieldError(DefinitionError):
    """An error that blames one field of an attrs class.

    Raise it in a validator or in `__attrs_post_init__`. If the class is read from a file, the error gives the
    field's line.
    """

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(field, cause)
        self.field = field
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.field}: {self.cause}"


class UsageError(GasError, ValueError):
    """A call was given a bad argument, or came at a moment when it cannot work."""


class LoopError(GasError):
    """Callbacks or attributes feed each other without end. The message names the loop."""


class DataError(GasError, ValueError):
    """Bytes from a save, a recording or a peer are damaged, too new, or name something unknown."""


class FileError(DataError):
    """A file cannot be used. The message gives the file, the place in it and the cause."""

    def __init__(self, path: str | PathLike[str], cause: str, line: int | None = None) -> None:
        super().__init__(path, cause, line)
        self.path = str(path)
        self.cause = cause
        self.line = line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


class Cancelled(BaseException):
    """Raised inside an ability to stop it. It is no `Exception`, so `except Exception` lets it pass."""


class Gone(Cancelled):
    """Raised by a wait that can never end, since its actor has despawned or has lost the attribute.

    Unless the ability catches it, it is cancelled. In a `race`, the other tasks go on.
    """

    _actor: Any = None


def as_exception(raised: BaseException) -> Exception | None:
    """What a game's code raised, as an error to report. None if it must pass, as Ctrl-C or a test's failure must.

    asyncio's CancelledError is no `Exception`, but a game's code is never a task of asyncio's, so it is a mistake.
    """
    if isinstance(raised, Exception):
        return raised
    asyncio = sys.modules.get("asyncio")  # it is slow to import, and without it nothing can have raised this
    if asyncio is None or not isinstance(raised, asyncio.CancelledError):
        return None
    error = UsageError("the game's code raised asyncio.CancelledError; to stop an ability, cancel it")
    error.__cause__ = raised
    return error.with_traceback(raised.__traceback__)


def nearest(
    word: str, choices: Iterable[str], *, cutoff: float = 0.6, key: Callable[[str], str] = str.casefold
) -> list[str]:
    """Up to three choices like a word, best first. They are compared as `key` spells them.

    `cutoff` is the least similarity that counts, from 0 to 1.
    """
    import difflib

    spelling = {key(choice): str(choice) for choice in choices}
    return [spelling[match] for match in difflib.get_close_matches(key(word), spelling, cutoff=cutoff)]


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return the end of a message about an unknown word, such as `; did you mean 'lever'?`.

    It names up to three near choices, or else all the choices if there are at most 16. Otherwise it is empty.
    """
    names = {choice.casefold(): choice for choice in choices}.values()
    if near := nearest(word, names):
        return "; did you mean " + " or ".join(map(repr, near)) + "?"
    return "; choose from " + ", ".join(sorted(names)) if 0 < len(names) <= 16 else ""


def check_choice(what: str, word: object, choices: Collection[str]) -> None:
    """Refuse a word that is not one of a closed set."""
    if not isinstance(word, str) or word not in choices:
        raise DefinitionError(f"{what} cannot be {word!r}{suggest(str(word), choices)}")


def finite(what: str, value: object, error: type[GasError] = UsageError) -> float:
    """Give a number as a float, and refuse NaN, infinity and anything that is no number."""
    if type(value) is float and value - value == 0:
        return value
    if isinstance(value, str | bool) or not hasattr(value, "__float__"):
        raise error(f"{what} must be a number, not {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    if not math.isfinite(number):
        raise error(f"{what} must be finite, not {number}")
    return number
