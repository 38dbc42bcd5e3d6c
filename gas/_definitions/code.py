"""How the code within a definition is compared."""

from __future__ import annotations

from functools import partial
from types import CellType, FunctionType, MethodType

_UNSET = CellType()
_DEPTH = 8
"""How far closures within closures are compared. It ends the walk of one that refers to itself."""


def qualified_name(function: object) -> str:
    named = function if hasattr(function, "__qualname__") else type(function)
    return f"{named.__module__}.{named.__qualname__}"


class Code:
    """A callable as a key. Two are equal if they have the same name and code, and close over equal values."""

    __slots__ = ("_function",)

    def __init__(self, function: object) -> None:
        self._function = function

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Code) and _same(self._function, other._function, _DEPTH)

    def __hash__(self) -> int:
        return hash(qualified_name(self._function))


def _same(one: object, other: object, depth: int) -> bool:
    if one is other or not depth:
        return True
    if not callable(one) or isinstance(one, type):
        return (one == other) is True  # arrays answer with an array
    if type(one) is not type(other) or qualified_name(one) != qualified_name(other):
        return False
    mine, theirs = _parts(one), _parts(other)
    return mine.keys() == theirs.keys() and all(_same(mine[it], theirs[it], depth - 1) for it in mine)


def _parts(function: object) -> dict[object, object]:
    """All that decides what a call does, besides its arguments and the module's globals."""
    if isinstance(function, partial):
        return {"": function.func, **dict(enumerate(function.args)), **function.keywords}  # type: ignore[dict-item]
    if isinstance(function, MethodType):
        return {"": function.__func__, "self": function.__self__}
    if isinstance(function, FunctionType):
        code, cells = function.__code__, function.__closure__ or ()
        values = [*(function.__defaults__ or ()), *(it.cell_contents for it in cells if it != _UNSET)]
        body = (code.co_code, code.co_consts, code.co_names)
        return {"": body, **dict(enumerate(values)), **(function.__kwdefaults__ or {})}  # type: ignore[dict-item]
    return {"": function.__getstate__()}
