"""What an ability's code refers to, read without running it. It is a guess at which input the ability needs."""

from __future__ import annotations

import dis
import inspect
from collections.abc import Iterator
from functools import cached_property
from types import CodeType, FunctionType

from gas._core.abilities.ability import Ability


class AbilityCode:
    """The game's own methods and properties of an ability, and the functions of their modules that they call."""

    def __init__(self, ability: type[Ability]) -> None:
        self._names: set[str] = set()
        self.values: list[object] = []
        """Its constants, and the globals and class attributes that it names."""
        own = (vars(it).values() for it in ability.__mro__ if it not in Ability.__mro__)
        functions = [function for members in own for it in members if (function := _function_of(it))]
        for function in functions:  # it grows
            for instruction in _instructions(function.__code__):
                if instruction.opcode in dis.hasname:
                    self._names.add(name := instruction.argval)
                    value = function.__globals__.get(name, getattr(ability, name, None))
                    self.values.append(value)
                    helper = _function_of(value)
                    if helper and helper.__globals__ is function.__globals__ and helper not in functions:
                        functions.append(helper)
                elif instruction.opname in ("LOAD_CONST", "LOAD_SMALL_INT"):
                    self.values.append(instruction.argval)

    def mentions(self, *names: str) -> bool:
        return not self._names.isdisjoint(names)


def _function_of(member: object) -> FunctionType | None:
    if isinstance(member, property):
        member = member.fget
    elif isinstance(member, cached_property):
        member = member.func
    if isinstance(member, FunctionType | staticmethod | classmethod):
        member = inspect.unwrap(member)  # type: ignore[arg-type]
    return member if isinstance(member, FunctionType) else None


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
