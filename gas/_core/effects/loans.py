"""One stack of an effect, lent by something that will take it back: an ability set, or an aura."""

from __future__ import annotations

from typing import TYPE_CHECKING

from gas._core.effects.active import ActiveEffect
from gas._core.results import Result

if TYPE_CHECKING:
    from gas._core.effects.spec import Spec
    from gas._core.system import AbilitySystem


def lend(target: AbilitySystem, spec: Spec) -> Result:
    stack = target._effects.stack_for(spec)
    before = 0 if stack is None else stack.stacks
    result = target._effects.apply(spec)
    if result is stack and stack.stacks == before:
        stack._surplus += 1  # it was at its limit, so the next loan to end must take no stack
    return result


def take_back(loan: Result) -> None:
    if isinstance(loan, ActiveEffect) and loan._surplus:
        loan._surplus -= 1
    elif isinstance(loan, ActiveEffect):
        loan.target._effects.drop(loan, 1)
