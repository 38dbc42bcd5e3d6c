"""How modifiers combine into a value."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Literal, TypeAlias, get_args

import attrs

if TYPE_CHECKING:
    from gas._core.effects.active import ActiveEffect
    from gas._core.system import AbilitySystem
    from gas._definitions.attributes import Attribute
    from gas._definitions.effect import Effect

Op: TypeAlias = Literal["add", "multiply", "divide", "compound", "add_final", "override"]
OPS: tuple[Op, ...] = get_args(Op)
ADD, MULTIPLY, DIVIDE, COMPOUND, ADD_FINAL, OVERRIDE = range(6)

Term: TypeAlias = "tuple[int, float, ActiveEffect | None]"
"""A lasting modifier as the formula reads it: its op's index, its amount with stacks in, and its effect."""


def combine(base: float, terms: Iterable[Term]) -> float:
    """The current value before its clamp. Terms come oldest first, so the newest override wins."""
    added = final = 0.0
    scale = divisor = product = 1.0
    override = None
    for op, amount, _ in terms:
        if not op:
            added += amount
        elif op == 1:
            scale += amount - 1.0
        elif op == 2:
            divisor += amount - 1.0
        elif op == 3:
            product *= amount
        elif op == 4:
            final += amount
        else:
            override = amount
    if override is not None:
        return override
    # Divisors that cancel on paper can miss zero by a rounding error, and must count as zero too.
    if -1e-12 < divisor < 1e-12:
        divisor = 1.0
    return (base + added) * scale / divisor * product + final


def execute_on(base: float, op: int, amount: float) -> float:
    """What one modifier of an instant or periodic effect makes of a base value."""
    if op in (ADD, ADD_FINAL):
        return base + amount
    if op == DIVIDE:
        return base / amount if amount else base
    return amount if op == OVERRIDE else base * amount


def stacked(op: int, magnitude: float, stacks: int) -> float:
    if stacks == 1 or op == OVERRIDE:
        return magnitude
    if op == COMPOUND:
        try:
            return magnitude**stacks
        except OverflowError:
            return float("inf")
    return 1.0 + stacks * (magnitude - 1.0) if op in (MULTIPLY, DIVIDE) else stacks * magnitude


@attrs.frozen(eq=False)
class Contribution:
    """One lasting modifier on an attribute, as `select` is given it and an `Explanation` lists it."""

    op: Op
    magnitude: float
    """Its amount, with its stacks counted in."""
    effect: Effect | None
    """None for the sum of the effects that a client is not told about."""
    source: AbilitySystem | None
    counted: bool = True
    """False if the attribute's `select` left it out."""

    @classmethod
    def _of(cls, term: Term) -> Contribution:
        op, amount, active = term
        if active is None:
            return cls(OPS[op], amount, None, None)
        return cls(OPS[op], amount, active.effect, active.source)


def strongest_slow_only(modifiers: Sequence[Contribution]) -> list[Contribution]:
    """Keep only the lowest of the multipliers below 1, and every other modifier. Pass it as an attribute's `select`."""
    slows = [each for each in modifiers if each.op in ("multiply", "compound") and each.magnitude < 1]
    strongest = min(slows, key=lambda slow: slow.magnitude, default=None)
    return [each for each in modifiers if each is strongest or each not in slows]


@attrs.frozen
class Explanation:
    """Why an attribute has its value, from `actor.explain`. Print it to read it."""

    attribute: Attribute
    base: float
    modifiers: tuple[Contribution, ...]
    unclamped: float
    """The value after the modifiers, before `min` and `max` are applied."""
    min: float
    max: float
    value: float

    def __str__(self) -> str:
        lines = [f"{self.attribute} = {self.value:g}", f"  base {self.base:g}"]
        for each in self.modifiers:
            origin = "the server" if each.effect is None else each.effect.name
            source = "" if each.source is None else f" ({each.source.name})"
            ignored = "" if each.counted else ", not counted"
            lines.append(f"  {each.op} {each.magnitude:g} from {origin}{source}{ignored}")
        clamped = "" if self.unclamped == self.value else f", from {self.unclamped:g}"
        return "\n".join([*lines, f"  clamp {self.min:g} to {self.max:g}{clamped}"])
