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
Phase: TypeAlias = Literal["execute", "add", "present", "remove"]


@attrs.frozen
class Cue:
    """A one-shot cue has the phase `execute`. A lasting one has `add` and later `remove`.

    A machine that finds a lasting cue already running gets `present` in place of `add`, and should skip
    the opening burst.
    """

    tag: Tag
    phase: Phase
    target: AbilitySystem
    source: AbilitySystem | None = None
    magnitude: float = 0.0
    level: float = 1
    location: Vector | None = None
    normal: Vector | None = None
    surface: str | None = None
    context: Context | None = None
    local: bool = False
    """It never leaves this machine."""
    results: tuple[object, ...] = ()
    """What the effect's executions yielded beside modifiers."""

    def result(self, kind: type[T]) -> T | None:
        """The first of `results` that is of this class."""
        return next((it for it in self.results if isinstance(it, kind)), None)
