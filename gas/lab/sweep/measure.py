"""The figures of one run. They are of remote players only, since a host has no network to wait for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from gas._base.clock import FLICKS
from gas._base.trace import TraceEvent
from gas.lab.lab import simulation_of
from gas.lab.pipe import Pipe, transmissions
from gas.lab.scenario.model import Step
from gas.lab.scenario.outcome import Outcome
from gas.lab.simulation import Simulation
from gas.lab.waiting import ticks_in
from gas.lab.wording import CHANGES, VERDICTS

_ABILITY_ENDS = ("ability.end", "ability.cancel")


class Figures(NamedTuple):
    inputs: int
    feedback: list[float]
    """For each input of which its player saw anything, how many seconds that took."""
    verdict: list[float]
    """For each input that opened a key, how many seconds it took the client to hear the verdict."""
    rejections: int
    corrections: int
    bytes_up: int
    bytes_down: int


class _Input(NamedTuple):
    player: str
    step: Step
    time: float
    caused: range


def measure(outcome: Outcome) -> Figures:
    """The lab should have settled, or the slowest answers, which come after the end, would go uncounted."""
    sim, inputs = simulation_of(outcome.lab), list(_inputs(outcome))
    events = sim.trace.events
    ticks = ticks_in(outcome.scenario.end, sim.game.tick_rate)
    start, end = sim.origin, sim.origin + ticks * sim.tick_length
    answered: set[int] = set()
    feedback = [_feedback(sim, it, answered) for it in inputs]
    verdict = [_verdict(events, it) for it in inputs]
    rejections, corrections = _mispredictions(events, (end - start) / FLICKS)
    return Figures(
        len(inputs),
        [delay for delay in feedback if delay is not None],
        [delay for delay in verdict if delay is not None],
        rejections,
        corrections + sum(event.kind == "move.correct" for event in events),
        # In a tick, clients send before the clock moves on, and the server after.
        sum(_bytes(link.up, range(start, end)) for link in sim.links),
        sum(_bytes(link.down, range(start + 1, end + 1)) for link in sim.links),
    )


def _inputs(outcome: Outcome) -> Iterator[_Input]:
    machines = outcome.scenario.machines
    for step, time, caused in outcome.taken:
        player = step.player or step.actor or ""
        if step.activate or step.cancel or step.press or step.release or step.event:
            if machines.get(player) == player and step.machine in (None, player):
                yield _Input(player, step, time, caused)


def _is_visible(event: TraceEvent) -> bool:
    return not event.kind.startswith("key.") and event.kind not in ("ability.fail", "finding")


def _verdict(events: Sequence[TraceEvent], it: _Input) -> float | None:
    key = next((events[at].key for at in it.caused if events[at].kind == "key.open"), None)
    for at in range(it.caused.start, len(events)) if key else ():
        event = events[at]
        if event.key == key and event.machine == it.player and event.kind in VERDICTS:
            return None if event.detail.get("reason") == "disconnected" else event.time - it.time
    return None


def _feedback(sim: Simulation, it: _Input, answered: set[int]) -> float | None:
    """At once if the client did anything. Otherwise, when it first sees the server's response to the input."""
    events = sim.trace.events
    if any(_is_visible(events[at]) for at in it.caused):
        return 0.0
    if any(events[at].kind == "ability.fail" for at in it.caused):
        return None
    start = _answer(sim, it, answered)
    if start is None or events[start].kind == "ability.fail":
        return None
    first = events[start]
    earliest = _first_arrival(sim, it.player, "down", first.time)  # anything sooner answers an earlier input
    done: set[tuple[str, str, str]] = set()
    running, ticks = True, _ticks_at_work(sim, first)
    for event in islice(events, start, None):
        subject = (event.kind, event.actor, event.name)
        if event.machine == it.player and event.time >= earliest and not event.predicted and subject in done:
            return event.time - it.time
        if event.machine == "server" and event.key in (None, first.key) and _is_visible(event):
            is_at_work = running and round(event.time * sim.game.tick_rate) in ticks
            if is_at_work or (first.kind == "ability.cancel" and event.time == first.time):
                done.add(subject)
            running &= not (
                event.kind in _ABILITY_ENDS and (event.actor, event.name) == (first.actor, first.name)
            )
    return None


def _ticks_at_work(sim: Simulation, start: TraceEvent) -> set[int]:
    """The ticks in which the server ran the code of the ability that `start` began, or of one begun in such a tick.

    What changes on the server while they all wait is not their doing.
    """

    def tick(flicks: float) -> int:
        return round((flicks - sim.origin) / sim.tick_length)

    ticks = {round(start.time * sim.game.tick_rate)}
    for run in sim.calls.runs.values():
        if (
            run.machine == "server"
            and run.activation.actor.name == start.actor
            and tick(run.began_at) in ticks
        ):
            ticks.update(tick(call.time * FLICKS) for call in run.calls)
            if run.ending is not None:
                ticks.add(tick(run.ended_at))
    return ticks


def _answer(sim: Simulation, it: _Input, answered: set[int]) -> int | None:
    """The index of the trace event at which the server acts on an input that the client did not predict.

    No key ties the two together. The response is matched by kind, by ability, and by the input's datagram.
    """
    earliest = _first_arrival(sim, it.player, "up", it.time)
    if earliest == math.inf or it.step.release:
        return None
    latest = earliest + sim.server.limits.max_lag + 1 / sim.game.tick_rate
    kinds = ("ability.cancel",) if it.step.cancel else ("ability.activate", "ability.fail")
    names, events = _abilities_meant(sim, it), sim.trace.events
    for at in range(it.caused.stop, len(events)):
        event = events[at]
        if event.time > latest:
            break
        if event.machine == "server" and event.actor == it.player and event.kind in kinds:
            if event.time >= earliest and at not in answered and (names is None or event.name in names):
                answered.add(at)
                return at
    return None


def _first_arrival(sim: Simulation, player: str, way: str, time: float) -> float:
    """The earliest arrival of any message that is sent at this time or later."""
    sent = sim.origin + round(time * sim.game.tick_rate) * sim.tick_length
    pipes: list[Pipe] = [getattr(link, way) for link in sim.links if link.client.name == player]
    arrivals = (it.arrives for pipe in pipes for it in transmissions(pipe) if it.sent >= sent and it.arrives)
    return sim.trace_time(min(arrivals, default=math.inf))


def _abilities_meant(sim: Simulation, it: _Input) -> set[str] | None:
    """The names of the abilities that an input can start. None if it may be any, as when the step gives a tag."""
    system = sim.link_of(it.player).actor
    grants = list(system._actor.abilities) if system else []
    if it.step.press:
        return {grant.rules.name for grant in grants if grant.input == it.step.press}
    name = it.step.activate or it.step.cancel
    named = {grant.rules.name for grant in grants if name in (grant.rules.name, grant.ability.__name__)}
    return named or None


def _mispredictions(events: Sequence[TraceEvent], end: float) -> tuple[int, int]:
    """How many keys were rejected, and how many predicted values were corrected by their keys' verdicts.

    A value that changes as a right prediction is confirmed has changed for another cause, and is no correction.
    """
    rejections = corrections = 0
    open_keys: set[str | None] = set()
    changes: dict[tuple[str, str | None], dict[tuple[str, str], list[TraceEvent]]] = {}
    wrong: dict[tuple[str, str, str], float] = {}
    for event in events:
        by_open_key = event.key in open_keys and (event.predicted or event.machine == "server")
        if event.kind == "key.open" and event.predicted and event.time <= end:
            open_keys.add(event.key)
        elif event.kind in CHANGES and by_open_key:
            under_key = changes.setdefault((event.machine, event.key), {})
            under_key.setdefault((event.actor, event.name), []).append(event)
        elif event.kind in CHANGES:
            corrections += wrong.pop((event.machine, event.actor, event.name), None) == event.time
        elif event.kind in VERDICTS and event.machine != "server" and event.key in open_keys:
            open_keys.remove(event.key)
            guessed = changes.pop((event.machine, event.key), {})
            real = changes.pop(("server", event.key), {})
            if event.detail.get("reason") != "disconnected":
                rejections += event.kind == "key.reject"
                for value, guesses in guessed.items():
                    if _net_change(guesses) != _net_change(real.get(value, [])):
                        wrong[event.machine, *value] = event.time
    return rejections, corrections


def _net_change(changes: list[TraceEvent]) -> Any:
    """By how much an attribute moved, or what a field became."""
    if changes and changes[0].kind == "field.change":
        return changes[-1].detail["new"]
    return round(sum(event.detail["new"] - event.detail["old"] for event in changes), 6)


def _bytes(pipe: Pipe, during: range) -> int:
    """Every attempt counts, lost or not."""
    return sum(
        len(message.data)
        for message in transmissions(pipe)
        for start in (*message.lost_at, message.departed)
        if start is not None and start in during
    )
