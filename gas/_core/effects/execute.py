"""One execution of an instant or periodic effect: base values, hooks, *execute*, cues."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import TYPE_CHECKING, TypeVar

import attrs

from gas._base.errors import UsageError, finite
from gas._core.actor import Actor
from gas._core.attributes.slot import Slot
from gas._core.attributes.values import may_run
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Inputs, Spec
from gas._definitions.attributes import Attribute
from gas._definitions.effect import Write
from gas._definitions.formula import OPS, Op, stacked
from gas._definitions.modifiers import Execution, Modifier

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem

T = TypeVar("T")


@attrs.frozen
class Executed:
    """A modifier of an instant or periodic effect, as `before_execute` and `after_execute` are given it.

    `before_execute` gets each modifier. `after_execute` gets an attribute's last modifier, with the magnitudes of
    all those that have its op summed or multiplied in.
    """

    attribute: Attribute
    op: Op
    magnitude: float
    spec: Spec
    source: AbilitySystem

    def result(self, kind: type[T]) -> T | None:
        """Return the first result of this class that the effect's executions yielded, or None."""
        return self.spec.result(kind)


class _Writes(list[Write]):
    results: tuple[object, ...] = ()


def resolve(actor: Actor, spec: Spec, stacks: int = 1) -> Sequence[Write]:
    """Work out what an execution would write, and change nothing."""
    effect = spec.effect
    if effect._writes is not None and stacks == 1:
        return effect._writes
    inputs = Inputs(spec, actor.front)
    modifiers = [each for index, each in enumerate(effect.modifiers) if not spec._excluded >> index & 1]
    writes = _Writes()
    for each in effect.executions:
        if each.predictable or actor.runtime.authority:
            adjusted = Inputs(spec, actor.front, each.adjustments)
            for output in actor.runtime.ask(effect, _outputs, each, adjusted):
                if isinstance(output, Modifier):
                    actor.attributes.slot(output.attribute)
                    if output.source_tags is None or inputs.source._actor.tags.shared_satisfy(
                        output.source_tags
                    ):
                        modifiers.append(output)
                elif attrs.has(type(output)) or isinstance(output, Enum):
                    actor.check_sendable(output if effect.cues else None)
                    writes.results += (output,)
                else:
                    raise UsageError(
                        f"an execution of {effect} must output Modifiers, or attrs instances or enums as its "
                        f"results, not {output!r}"
                    )
    writes += [
        (each.attribute, each._code, stacked(each._code, inputs._evaluate(each.magnitude), stacks))
        for each in modifiers
        if each.target_tags is None or actor.tags.shared_satisfy(each.target_tags)
    ]
    return writes


def _outputs(execution: Execution, inputs: Inputs) -> list[object]:
    outputs = execution.function(inputs)
    return [] if outputs is None else list(outputs) if isinstance(outputs, Iterable) else [outputs]


def execute(actor: Actor, spec: Spec, writes: Sequence[Write], active: EffectInstance | None = None) -> None:
    """Any step can despawn the actor or remove the periodic effect, and nothing is heard after that."""
    runtime, attributes = actor.runtime, actor.attributes
    if not actor.alive:
        return
    proposed, effect = writes, spec.effect
    if type(writes) is _Writes and (writes.results or spec.results):
        spec = copy.copy(spec)  # one spec may be applied to many targets
        spec.results = writes.results
    if attributes.hooked and _meets_hooks(actor, writes):
        writes = _write_with_hooks(actor, spec, writes)
    else:
        attributes.write(writes, spec)
    if not actor.alive or (active is not None and not active.stacks):
        return
    if runtime.observers:
        runtime.emit("effect.execute", actor, effect.name)
    if actor.effects.listeners:
        actor.effects.tell_listeners("execute", spec, None)
    if effect.components:
        tell_components(actor, spec, "on_execute")
    if not effect.cues or (proposed and not writes):  # or `before_execute` has vetoed every modifier
        return
    # A cue carries the amount, which a client that skipped an execution does not know.
    known = not effect.executions or runtime.authority or all(each.predictable for each in effect.executions)
    for tag in effect.cues if known else ():
        if actor.alive and (active is None or active.stacks):
            actor.cues.execute(spec._cue(tag, "execute", actor.front, writes[0][2] if writes else 0.0))


def tell_components(actor: Actor, spec: Spec, hook: str) -> None:
    runtime = actor.runtime
    for component in spec.effect.components:
        if (
            actor.alive
            and not runtime.silent
            and not actor.is_retraced
            and may_run(actor, getattr(component, hook))
        ):
            runtime.call(spec.effect, getattr(component, hook), spec, actor.front)


def _meets_hooks(actor: Actor, writes: Sequence[Write]) -> bool:
    slots = actor.attributes.slots
    return any(it in slots and (it.meta or slots[it].home._hooked) for it, _, _ in writes)


def _write_with_hooks(actor: Actor, spec: Spec, proposed: Sequence[Write]) -> list[Write]:
    runtime, slots = actor.runtime, actor.attributes.slots
    source = spec.source
    writes: list[Write] = []
    totals: dict[Slot, Executed] = {}
    for attribute, op, amount in proposed:
        slot = slots.get(attribute)
        if slot is None:
            continue
        proposal = Executed(attribute, OPS[op], amount, spec, source)
        allowed = runtime.ask(spec.effect, slot.home.before_execute, proposal)
        if allowed is not None:
            total = finite(f"what before_execute returns for {attribute}", allowed)
            writes.append((attribute, op, total))
            if slot in totals and totals[slot].op == OPS[op] != "override":
                earlier = totals[slot].magnitude
                total = earlier + total if OPS[op].startswith("add") else earlier * total
            totals[slot] = Executed(attribute, OPS[op], total, spec, source)
    # A hook may set off another execution. Each starts its meta attributes from zero and then puts back
    # what it found, so each reads its own amount, and the outermost leaves zero.
    found = {slot: slot.base for slot, each in totals.items() if each.attribute.meta}
    try:
        for slot in found:
            slot.base = 0.0
        actor.attributes.write(writes, spec)
        with runtime.caused_by(spec):
            for slot, executed in totals.items():
                if actor.alive and may_run(actor, slot.home.after_execute):
                    runtime.call(spec.effect, slot.home.after_execute, executed)
    finally:
        for slot, base in found.items():
            slot.base = slot.value = base
    return writes
