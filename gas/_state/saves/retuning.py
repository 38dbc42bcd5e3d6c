"""A saved effect under its present definition.

A save keeps causes: the level, the stacks, the snapshots, the set-by-caller values and the time left. The numbers are
worked out from those again. One that came from anything else, such as a roll, stays as it was saved.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from types import NoneType
from typing import Any, NoReturn

from gas._base.clock import to_flicks
from gas._base.errors import DataError, GasError, finite
from gas._core.effects.spec import NO_VALUES, Inputs, Spec, read
from gas._core.snapshot import EffectRecord, State
from gas._core.system import AbilitySystem
from gas._definitions.effect import MAX_SECONDS, MIN_PERIOD, Numbers
from gas._definitions.magnitudes import Calculation, FromAttribute, Magnitude, captures_of

_UNSAVED = "its calculation reads what a save does not hold"


class _NotSaved(GasError):
    """A magnitude has asked for something that is no part of its effect's record."""

    def __str__(self) -> str:
        return _UNSAVED


class _SavedInputs(Inputs):
    __slots__ = ()

    @property
    def source(self) -> NoReturn:
        raise _NotSaved

    @property
    def random(self) -> NoReturn:
        raise _NotSaved

    def __getitem__(self, capture: FromAttribute) -> float:
        if not capture.snapshot and (capture.of == "target" or self.spec.source.alive):
            raise _NotSaved  # it is live, and is followed again once the effect is in place
        return Inputs(self.spec, self.spec.source)[capture]


def retune(
    record: EffectRecord, was: Sequence[object] | None, state: State, target: AbilitySystem, now: int
) -> EffectRecord:
    """`was` has the attribute and the operation of each modifier as it was saved, if the save says."""
    spec, old, effect = record.spec, record.numbers, record.spec.effect
    if record.stacks < 1:
        raise DataError(f"{effect} has {record.stacks} stacks")
    stacks = min(record.stacks, 1 if effect.stacking is None else effect.stacking.limit or record.stacks)
    if effect._captures:
        _renew_snapshots(spec, state, target)
    if (
        effect._constants is not None
        and type(effect.duration) is float
        and type(effect.period) in (float, NoneType)
    ):
        spec._excluded, numbers = 0, effect._numbers
    else:
        numbers = _numbers(spec, old, _old_places(spec, old, was))
    tick = None if numbers.period is None else now + numbers.period
    if tick is not None and record.tick is not None:
        tick = min(tick, record.tick)
    inhibited = record.inhibited and effect.active_if is not None
    return EffectRecord(
        spec, numbers, stacks, inhibited, record.end, tick, False, None, revoked=record.revoked
    )


def _old_places(spec: Spec, old: Numbers, was: Sequence[object] | None) -> list[int | None]:
    """For each present modifier, its place in the saved effect."""
    modifiers = spec.effect.modifiers
    if was is None:
        same = len(old.magnitudes) == len(modifiers)
        return [place if same else None for place in range(len(modifiers))]
    unmatched, places = dict(enumerate(was)), []
    for each in modifiers:
        places.append(next((at for at, key in unmatched.items() if key == (each.attribute, each.op)), None))
        unmatched.pop(places[-1], None)  # type: ignore[arg-type]
    return places


def _numbers(spec: Spec, old: Numbers, places: list[int | None]) -> Numbers:
    effect, magnitudes, excluded, muted = spec.effect, [], 0, 0
    for index, (modifier, place) in enumerate(zip(effect.modifiers, places, strict=True)):
        kept = old.magnitudes[place] if place is not None and place < len(old.magnitudes) else None
        magnitudes.append(_evaluate(spec, modifier.magnitude, kept))
        if place is not None and modifier.source_tags is not None:
            excluded |= (spec._excluded >> place & 1) << index
        if place is not None and modifier.target_tags is not None:
            muted |= (old.muted >> place & 1) << index
    spec._excluded = excluded
    duration = None if effect.duration == math.inf else _flicks(spec, effect.duration, old.duration, 0)
    period = None if effect.period is None else _flicks(spec, effect.period, old.period, MIN_PERIOD)
    numbers = Numbers(tuple(magnitudes), muted | excluded, duration, period)
    return effect._numbers if numbers == effect._numbers else numbers


def _flicks(spec: Spec, magnitude: Any, kept: int | None, least: float) -> int:
    if type(magnitude) is float:
        return to_flicks(magnitude)
    seconds = _evaluate(spec, magnitude, None if kept is None else math.nan)
    flicks = kept if math.isnan(seconds) and kept is not None else to_flicks(min(seconds, MAX_SECONDS))
    return max(flicks, to_flicks(least))


def _evaluate(spec: Spec, magnitude: Magnitude, kept: float | None) -> float:
    inputs = _SavedInputs.__new__(_SavedInputs)  # with no `target`, which is not yet as it was saved
    inputs.spec, inputs._adjustments = spec, ()
    try:
        if isinstance(magnitude, Calculation):
            return finite("a magnitude", magnitude.function(inputs))
        return inputs._evaluate(magnitude)
    except Exception as error:  # a game's calculation may raise anything
        if kept is not None:
            return kept
        if any(not each.snapshot for each in captures_of(magnitude)):
            return 0.0
        cause = str(error) if isinstance(error, GasError) else _UNSAVED
        raise DataError(f"{spec.effect} has gained a magnitude that cannot be worked out: {cause}") from None


def _renew_snapshots(spec: Spec, state: State, target: AbilitySystem) -> None:
    """Keep those that are still needed, and take any that the definition has gained."""
    snapshots, source = {}, spec.source
    for capture in spec.effect._captures:
        attribute, label = capture.attribute, capture._label
        is_own = capture.of == "target" or source is target
        if not capture.snapshot and (is_own or source.alive):
            continue
        if label in spec._snapshots:
            snapshots[label] = spec._snapshots[label]
        elif is_own and any(issubclass(kind, attribute._declared_in) for kind in state.sets):
            snapshots[label] = (
                0.0 if capture.part == "bonus" else state.bases.get(attribute, attribute.default)
            )
        elif not is_own and attribute in source._slots:
            snapshots[label] = read(source, capture)
        elif capture.snapshot:
            raise DataError(f"{spec.effect} now captures {attribute}, which its {capture.of} lacks")
    spec._snapshots = snapshots or NO_VALUES
