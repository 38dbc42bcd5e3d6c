"""One stack of an effect, lent by something that will take it back: an ability set, or an aura."""

from __future__ import annotations

from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Spec
from gas._core.results import Result


def lend(target: Actor, spec: Spec) -> Result:
    stack = target.effects.stack_for(spec)
    before = 0 if stack is None else stack.stacks
    result = target.effects.apply(spec)
    if result is stack and stack.stacks == before:
        stack.surplus += 1  # it was at its limit, so the next loan to end must take no stack
    return result


def take_back(loan: Result) -> None:
    if isinstance(loan, EffectInstance) and loan.surplus:
        loan.surplus -= 1
    elif isinstance(loan, EffectInstance):
        loan.actor.effects.drop(loan, 1)
