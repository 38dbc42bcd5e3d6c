"""What a cue handler is told."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, TypeAlias, TypeVar

import attrs

from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.effects.spec import Context
    from gas._core.system import AbilitySystem


T = TypeVar("T")
Vector: TypeAlias = tuple[float, ...]
"""A point or a direction, with as many numbers as the game has dimensions."""
Phase: TypeAlias = Literal["execute", "add", "present", "remove"]


@attrs.frozen
class Cue:
    """Something cosmetic to show, such as a sound or a particle effect, as a cue handler is given it."""

    tag: Tag
    phase: Phase
    """`execute` for a one-shot cue. A lasting one has `add`, and later `remove`.

    A machine that finds a lasting cue already running gets `present` in place of `add`, and should skip the opening
    burst.
    """
    target: AbilitySystem
    """The actor on which it plays."""
    source: AbilitySystem | None = None
    """The actor that caused it."""
    magnitude: float = 0.0
    """For an effect's cue, the amount of its first modifier. It is 0 where that would give a secret away."""
    level: float = 1
    location: Vector | None = None
    """For an effect's cue, this, `normal` and `surface` come from the context's `hit`."""
    normal: Vector | None = None
    surface: str | None = None
    context: Context | None = None
    local: bool = False
    """Whether it plays only on this machine."""
    results: tuple[object, ...] = ()
    """What the effect's executions yielded beside modifiers."""

    def result(self, kind: type[T]) -> T | None:
        """Return the first of `results` that is of this class, or None."""
        return next((it for it in self.results if isinstance(it, kind)), None)
