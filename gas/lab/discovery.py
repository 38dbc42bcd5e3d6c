"""Finding the variables and definitions in a game's modules, which a scenario or a replay refers to by name."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any

import attrs

from gas._core.catalog import definitions_for, walk
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.effect import Effect
from gas._state.codec import MAX_NESTING
from gas.net.server import Game

_CONTAINERS = (AttributeSet, tuple, list, set, frozenset, Mapping)


def variables_of(modules: Iterable[ModuleType]) -> Iterator[tuple[str, Any]]:
    """Each top-level name and its value. A `Game` also gives its parts, under names such as `game.catalog`."""
    for module in modules:
        for name, value in vars(module).items():
            if not name.startswith("__"):
                yield name, value
                for part in (
                    ("catalog", "tags", "cues", "space", "visibility") if isinstance(value, Game) else ()
                ):
                    yield f"{name}.{part}", getattr(value, part)


def definitions_within(value: object) -> Iterator[object]:
    """The game's definitions that a recording of a value can name, even in an attribute set's plain fields."""
    for each in walk(value, lambda it: isinstance(it, _CONTAINERS) or attrs.has(type(it)), MAX_NESTING):
        # A recording has its own codes for gas's attrs classes, such as `AbilitySet`.
        is_ours = attrs.has(type(each)) and type(each).__module__.startswith("gas.")
        if isinstance(each, AttributeSet):
            yield type(each)
        elif isinstance(each, Effect) or not (is_ours or isinstance(each, Member)):
            yield from definitions_for([each])
