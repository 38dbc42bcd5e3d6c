"""When an active effect expires, and when its periods fall."""

from __future__ import annotations

from gas._base.clock import FLICKS, Clock
from gas._core.effects.active import EffectInstance, resolve_period
from gas._core.effects.execute import execute, resolve
from gas._core.effects.spec import Inputs

_ROUNDING = FLICKS // 1_000_000
"""A period that is no whole number of flicks can miss the expiry by rounding. Within this, it counts."""


def set_expiry(active: EffectInstance, due: int | None) -> None:
    clock = active.clock
    if active.expiry is not None:
        clock.cancel(active.expiry)
    active.expiry = None if due is None else clock.at(max(due, clock.now), expire, active)
    active.touch()


def set_tick(active: EffectInstance, due: int | None) -> None:
    if active.tick is not None:
        active.clock.cancel(active.tick)
    active.tick = None if due is None else active.clock.at(due, _tick, active)
    active.touch()


def restart_duration(active: EffectInstance) -> None:
    duration = active.numbers.duration
    set_expiry(active, None if duration is None else active.clock.now + duration)


def restart_period(active: EffectInstance) -> None:
    period = active.numbers.period
    if period is not None and runs_periods(active):
        set_tick(active, active.clock.now + period)


def runs_periods(active: EffectInstance) -> bool:
    return active.actor.runtime.authority or (active.effect.predictable and active.origin is not None)


def move(active: EffectInstance, clock: Clock) -> None:
    """Put the effect on another clock, with the same time left."""
    shift = clock.now - active.clock.now
    expiry, tick = (None if timer is None else timer.due + shift for timer in (active.expiry, active.tick))
    set_expiry(active, None)
    set_tick(active, None)
    active.clock = clock
    set_expiry(active, expiry)
    set_tick(active, tick)


def execute_now(active: EffectInstance) -> None:
    """Execute a periodic effect out of turn: on application, or when it resumes."""
    target = active.target
    if active.stacks and not active.inhibited and runs_periods(active):
        runtime = target._actor.runtime
        if not runtime.silent and (active.actor.writable or runtime.key is not None):
            runtime.call(active.effect, _execute, active, within=runtime.running)


def _execute(active: EffectInstance) -> None:
    if not active.fixed:
        execute(active.actor, active.spec, resolve(active.actor, active.spec, active.stacks), active)


def _tick(active: EffectInstance) -> None:
    target, clock, effect = active.target, active.clock, active.effect
    period = active.numbers.period
    assert period is not None
    active.tick = clock.at(clock.now + period, _tick, active)
    if not isinstance(effect.period, float) and not active.fixed:
        active.numbers = active.numbers._replace(period=resolve_period(Inputs(active.spec, target)))
        restart_period(active)
    if effect.predictable and target._actor.peer is not None and active.origin is not None:
        active.touch()
        target._actor.peer.run_period(active, _execute)
    elif not active.inhibited:
        _execute(active)


def run_due_period(active: EffectInstance) -> None:
    """An effect that ends at the very moment of a period still has that period."""
    tick = active.tick
    if tick is not None and tick.due <= active.clock.now + _ROUNDING:
        active.clock.cancel(tick)
        try:
            _tick(active)
        except Exception as error:
            active.actor.runtime.fail(error)


def expire(active: EffectInstance, last_period: bool = True) -> None:
    """The effect's time is up: it goes, loses a stack or starts again, as its stacking says."""
    if active.tick is not None and last_period:
        expiry = active.expiry
        run_due_period(active)
        if active.expiry is not expiry:
            return  # that last period removed or refreshed the effect
    stacking = active.effect.stacking
    if stacking is not None and active.numbers.duration:
        if stacking.expiry == "refresh" or (stacking.expiry == "one" and active.stacks > 1):
            restart_duration(active)
            if stacking.expiry == "one":
                active.actor.effects.drop(active, 1)
            return
    actor = active.actor
    if actor.peer is not None and active.is_foreseen:
        actor.peer.foresee(active.origin.key if active.origin else 0, actor.effects.drop, active, None, True)
    else:
        actor.effects.drop(active, None, expired=True)
