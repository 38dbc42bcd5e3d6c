"""When an active effect expires, and when its periods fall."""

from __future__ import annotations

from gas._base.clock import FLICKS, Clock
from gas._core.effects.active import ActiveEffect, resolve_period
from gas._core.effects.execute import execute, resolve
from gas._core.effects.spec import Inputs

_ROUNDING = FLICKS // 1_000_000
"""A period that is no whole number of flicks can miss the expiry by rounding. Within this, it counts."""


def set_expiry(active: ActiveEffect, due: int | None) -> None:
    clock = active._clock
    if active._expiry is not None:
        clock.cancel(active._expiry)
    active._expiry = None if due is None else clock.at(max(due, clock.now), expire, active)


def set_tick(active: ActiveEffect, due: int | None) -> None:
    if active._tick is not None:
        active._clock.cancel(active._tick)
    active._tick = None if due is None else active._clock.at(due, _tick, active)


def restart_duration(active: ActiveEffect) -> None:
    duration = active._numbers.duration
    set_expiry(active, None if duration is None else active._clock.now + duration)


def restart_period(active: ActiveEffect) -> None:
    period = active._numbers.period
    if period is not None and runs_periods(active):
        set_tick(active, active._clock.now + period)


def runs_periods(active: ActiveEffect) -> bool:
    return active.target._runtime.authority or (active.effect.predictable and active._origin is not None)


def move(active: ActiveEffect, clock: Clock) -> None:
    """Put the effect on another clock, with the same time left."""
    shift = clock.now - active._clock.now
    expiry, tick = (None if timer is None else timer[0] + shift for timer in (active._expiry, active._tick))
    set_expiry(active, None)
    set_tick(active, None)
    active._clock = clock
    set_expiry(active, expiry)
    set_tick(active, tick)


def execute_now(active: ActiveEffect) -> None:
    """Execute a periodic effect out of turn: on application, or when it resumes."""
    target = active.target
    if active.stacks and not active.inhibited and runs_periods(active):
        runtime = target._runtime
        if not runtime.silent and (runtime.authority or runtime.key is not None):
            runtime.call(active.effect, _execute, active, within=runtime.running)


def _execute(active: ActiveEffect) -> None:
    if not active._fixed:
        execute(active.target, active.spec, resolve(active.target, active.spec, active.stacks), active)


def _tick(active: ActiveEffect) -> None:
    target, clock, effect = active.target, active._clock, active.effect
    period = active._numbers.period
    assert period is not None
    active._tick = clock.at(clock.now + period, _tick, active)
    if not isinstance(effect.period, float) and not active._fixed:
        active._numbers = active._numbers._replace(period=resolve_period(Inputs(active.spec, target)))
        restart_period(active)
    if effect.predictable and target._peer is not None and active._origin is not None:
        target._peer.run_period(active, _execute)
    elif not active.inhibited:
        _execute(active)


def run_due_period(active: ActiveEffect) -> None:
    """An effect that ends at the very moment of a period still has that period."""
    tick = active._tick
    if tick is not None and tick[0] <= active._clock.now + _ROUNDING:
        active._clock.cancel(tick)
        try:
            _tick(active)
        except Exception as error:
            active.target._runtime.fail(error)


def expire(active: ActiveEffect) -> None:
    expiry = active._expiry
    if active.effect._simple:
        active._expiry = None
        active.target._effects.drop(active, None, expired=True)
        return
    if active._tick is not None:
        run_due_period(active)
    if active._expiry is expiry:  # unless that last period removed or refreshed the effect
        lapse(active)


def lapse(active: ActiveEffect) -> None:
    """The effect's time is up: it goes, loses a stack or starts again, as its stacking says."""
    effects, stacking = active.target._effects, active.effect.stacking
    policy = "clear" if stacking is None or not active._numbers.duration else stacking.expiry
    if policy == "clear" or (policy == "one" and active.stacks == 1):
        effects.drop(active, None, expired=True)
        return
    restart_duration(active)
    active.target._touch()
    if policy == "one":
        effects.drop(active, 1)
