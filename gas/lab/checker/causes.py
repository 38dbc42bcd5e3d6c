"""What in an ability's code can make its two copies differ though they have the same replicated state."""

from __future__ import annotations

import dis
import functools
import inspect
from collections.abc import Iterator
from enum import Enum
from random import Random
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

from gas._base.sites import Site
from gas.lab.call_recorder import Run
from gas.lab.checker.source import CLIENT, unreachable

_ROLL = "Roll with `self.random`, which gives both sides the same numbers, or only on the authority."
_CLOCK = "Use `self.time`, which is the same on both sides."
_RANDOM = ("random", "secrets", "numpy.random")
_PLAIN = (type(None), bool, int, float, str, tuple, frozenset, Enum)
_INEXACT = {"cooldown", "random", "remaining", "space", "time"}
"""What an ability may read, and a client has only roughly: after a rejection, or by the length of a trip."""
_MOST_HELPERS = 50


class Cause(NamedTuple):
    words: str
    remedy: str


class _Use(NamedTuple):
    """An ability's code names something."""

    site: Site
    name: str
    module: str
    """For a global or an import, the module that it is or that it comes from."""
    is_read: bool


def cause_of(client: Run, server: Run, before: int) -> Cause | None:
    """Look at what the client's copy did `before` a position of the trace, and at its source."""
    for call in client.calls:
        if call.verb == "roll" and call.position <= before:
            return Cause(
                f"it rolls with {call.name} on line {call.sites[0].line}, and each machine has its own", _ROLL
            )
    ability: Any = client.activation.grant.ability
    previous = ""
    for use in _uses(ability):
        line, is_clock = use.site.line, use.module == "time"
        if (is_clock or use.module in _RANDOM) and not unreachable([use.site], CLIENT):
            what, remedy = (
                ("reads the real clock", _CLOCK) if is_clock else ("rolls with Python's random", _ROLL)
            )
            return Cause(f"it {what} on line {line}", remedy)
        if (previous, use.name) == ("world", "time") and not unreachable([use.site], CLIENT):
            return Cause(f"it reads world.time on line {line}, which is later on the server", _CLOCK)
        previous = use.name
        if use.is_read and use.name not in ("event", "_grant", "_latest"):
            ours, theirs = (
                it.fields.get(use.name, getattr(ability, use.name, None)) for it in (client, server)
            )
            if isinstance(ours, _PLAIN) and isinstance(theirs, _PLAIN) and ours != theirs:
                return Cause(
                    f"it reads the plain field `{use.name}` on line {line}, which was {ours!r:.40} on the client and "
                    f"{theirs!r:.40} on the server",
                    "A rejection does not undo a plain field. Keep it in a tag, an effect or a gas.Replicated field; "
                    "or, if it counts on from its last value, in an attribute that add_base changes.",
                )
    return None


def reads_inexact(ability: type) -> bool:
    return any(use.name in _INEXACT for use in _uses(ability))


def _module_of(value: object) -> str:
    if isinstance(getattr(value, "__self__", value), Random):
        return "random"
    return value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))


@functools.lru_cache(maxsize=64)
def _uses(ability: Any) -> list[_Use]:
    """In `activate`, and in the game's own functions and methods that it names."""
    uses, functions = [], [inspect.unwrap(ability.activate)]
    for function in functions:
        for code in _with_nested(function.__code__) if isinstance(function, FunctionType) else ():
            for step in dis.get_instructions(code):
                if step.opcode in dis.hasname and step.positions and step.positions.lineno:
                    name, is_read = step.argval, step.opname in ("LOAD_ATTR", "LOAD_METHOD")
                    value = function.__globals__.get(name) if step.opname == "LOAD_GLOBAL" else None
                    module = name if step.opname == "IMPORT_NAME" else _module_of(value)
                    uses.append(_Use(Site(code, step.positions.lineno), name, module, is_read))
                    helper = inspect.getattr_static(ability, name, None) if is_read else value
                    helper = getattr(helper, "fget", helper) if isinstance(helper, property) else helper
                    if isinstance(helper, FunctionType) and not helper.__module__.startswith("gas."):
                        functions += [helper] * (helper not in functions and len(functions) < _MOST_HELPERS)
    return uses


def _with_nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_nested(constant)
