"""An attribute set's own Python fields, which its `__init__` makes.

A replay calls the class with no arguments, and replaces only numbers and collections, each by one of its own
type. A recording can come from anyone, and must not be able to hand a set the path of a file.
"""

from __future__ import annotations

from typing import Any

from gas._base.errors import DataError, UsageError
from gas._definitions.attributes import AttributeSet
from gas._state.codec import MAX_NESTING

_REPLACEABLE = (bool, int, float, tuple, list, dict, set, frozenset)


def plain_fields(value: AttributeSet) -> dict[str, Any]:
    return {name: it for name, it in vars(value).items() if name not in ("_starting", "_owner")}


def changed_fields(value: AttributeSet) -> dict[str, Any]:
    """Those that differ from a new instance's."""
    try:
        fresh = plain_fields(type(value)())
    except TypeError:  # it needs arguments
        fresh = {}
    own = plain_fields(value)
    changed = {name: it for name, it in own.items() if name not in fresh or not _alike(it, fresh[name], 0)}
    for name, it in changed.items():
        if not _can_replace(fresh.get(name), it):
            raise UsageError(f"{type(value).__name__}.{name} is a plain Python field")
    return changed


def made_again(kind: type[AttributeSet], starting: dict[str, Any], changed: dict[str, Any]) -> AttributeSet:
    if not issubclass(kind, AttributeSet):
        raise DataError(f"{kind.__name__} is no attribute set")
    made = kind()
    vars(made).pop("_starting", None)
    AttributeSet.__init__(made, **starting)
    for name, it in changed.items():
        if not _can_replace(plain_fields(made).get(name), it):
            raise DataError(f"{kind.__name__}.{name[:40]} cannot be set by a recording")
        setattr(made, name, it)
    return made


def _can_replace(fresh: object, value: object) -> bool:
    return type(fresh) in _REPLACEABLE and type(value) is type(fresh)


def _alike(one: Any, other: Any, depth: int) -> bool:
    """Objects with no equality of their own are compared by what they hold."""
    if type(one) is not type(other) or depth > MAX_NESTING:
        return False
    if one is other or one == other:
        return True
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_alike(one[key], other[key], depth + 1) for key in one)
    return hasattr(one, "__dict__") and not callable(one) and _alike(vars(one), vars(other), depth + 1)
