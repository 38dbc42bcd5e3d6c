"""What a game's modules hold, for a scenario or a replay to pick from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from types import ModuleType
from typing import Any

import attrs

from gas._core.abilities.ability import Ability
from gas._definitions.attributes import AttributeSet
from gas._definitions.effect import Effect
from gas._state.codec import MAX_NESTING
from gas.net.game import Game


def variables_of(modules: Iterable[ModuleType]) -> Iterator[tuple[str, Any]]:
    """Their top-level names and values. A `Game` brings its catalog, tags, cues and space."""
    for module in modules:
        for name, value in vars(module).items():
            if not name.startswith("__"):
                yield name, value
                for part in ("catalog", "tags", "cues", "space") if isinstance(value, Game) else ():
                    yield f"{name}.{part}", getattr(value, part)


def definitions_within(value: Any, depth: int = 0) -> Iterator[object]:
    """Those that a recording of a value can name. An attribute set may keep them in plain Python fields."""
    parts: Iterable[object] = ()
    if isinstance(value, Effect) or (isinstance(value, type) and issubclass(value, Ability | AttributeSet)):
        yield value
    elif isinstance(value, Enum):
        yield type(value)
    elif isinstance(value, AttributeSet):
        yield type(value)
        parts = vars(value).values()
    elif attrs.has(type(value)):
        if not type(value).__module__.startswith("gas."):
            yield type(value)
        parts = attrs.astuple(value, recurse=False)
    elif isinstance(value, tuple | list | set | frozenset | Mapping):
        parts = value.values() if isinstance(value, Mapping) else value
    for part in parts if depth < MAX_NESTING else ():
        yield from definitions_within(part, depth + 1)
