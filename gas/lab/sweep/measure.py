"""The figures of one run. They are of remote players only, since a host has no network to wait for."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from gas._base.clock import FLICKS
from gas._base.trace import TraceEvent
from gas.lab.lab import Lab
from gas.lab.pipe import Pipe
from gas.lab.scenario.model import Step
from gas.lab.scenario.outcome import Outcome
from gas.lab.waiting import ticks_in

_VERDICTS = ("key.confirm", "key.reject")
_CHANGES = ("attribute.change", "field.change")
_ENDS = ("ability.end", "ability.cancel")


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
    lab, inputs = outcome.lab, list(_inputs(outcome))
    events = lab.trace.events
    ticks = ticks_in(outcome.scenario.end, lab.tick_rate)
    start, end = lab._origin, lab._origin + ticks * lab._tick
    answered: set[int] = set()
    feedback = [_feedback(lab, it, answered) for it in inputs]
    verdict = [_verdict(events, it) for it in inputs]
    rejections, corrections = _mistakes(events, (end - start) / FLICKS)
    return Figures(
        len(inputs),
        [delay for delay in feedback if delay is not None],
        [delay for delay in verdict if delay is not None],
        rejections,
        corrections + sum(event.kind == "move.correct" for event in events),
        # In a tick, clients send before the clock moves on, and the server after.
        sum(_bytes(link.up, range(start, end)) for link in lab._links),
        sum(_bytes(link.down, range(start + 1, end + 1)) for link in lab._links),
    )


def _inputs(outcome: Outcome) -> Iterator[_Input]:
    machines = outcome.scenario.machines
    for step, time, caused in outcome.taken:
        player = step.player or step.actor or ""
        if step.activate or step.cancel or step.press or step.release or step.event:
            if machines.get(player) == player and step.machine in (None, player):
                yield _Input(player, step, time, caused)


def _is_seen(event: TraceEvent) -> bool:
    return not event.kind.startswith("key.") and event.kind not in ("ability.fail", "finding")


def _verdict(events: Sequence[TraceEvent], it: _Input) -> float | None:
    key = next((events[at].key for at in it.caused if events[at].kind == "key.open"), None)
    for at in range(it.caused.start, len(events)) if key else ():
        event = events[at]
        if event.key == key and event.machine == it.player and event.kind in _VERDICTS:
            return None if event.detail.get("reason") == "disconnected" else event.time - it.time
    return None


def _feedback(lab: Lab, it: _Input, answered: set[int]) -> float | None:
    """At once if the client did anything. Otherwise, when it first sees the server's response to the input."""
    events = lab.trace.events
    if any(_is_seen(events[at]) for at in it.caused):
        return 0.0
    if any(events[at].kind == "ability.fail" for at in it.caused):
        return None
    start = _answer(lab, it, answered)
    if start is None or events[start].kind == "ability.fail":
        return None
    first = events[start]
    news = _first_arrival(lab, it.player, "down", first.time)  # what comes sooner answers an earlier input
    done: set[tuple[str, str, str]] = set()
    running = True
    for event in islice(events, start, None):
        subject = (event.kind, event.actor, event.name)
        if event.machine == it.player and event.time >= news and not event.predicted and subject in done:
            return event.time - it.time
        if event.machine == "server" and event.key in (None, first.key) and _is_seen(event):
            if running or (first.kind == "ability.cancel" and event.time == first.time):
                done.add(subject)
            running &= not (event.kind in _ENDS and (event.actor, event.name) == (first.actor, first.name))
    return None


def _answer(lab: Lab, it: _Input, answered: set[int]) -> int | None:
    """Where in the trace the server takes up an input that the client did not predict.

    No key ties the two together. The response is matched by kind, by ability, and by the input's datagram.
    """
    earliest = _first_arrival(lab, it.player, "up", it.time)
    if earliest == math.inf or it.step.release:
        return None
    latest = earliest + lab.server.limits.max_lag + 1 / lab.tick_rate
    kinds = ("ability.cancel",) if it.step.cancel else ("ability.activate", "ability.fail")
    names, events = _abilities_meant(lab, it), lab.trace.events
    for at in range(it.caused.stop, len(events)):
        event = events[at]
        if event.time > latest:
            break
        if event.machine == "server" and event.actor == it.player and event.kind in kinds:
            if event.time >= earliest and at not in answered and (names is None or event.name in names):
                answered.add(at)
                return at
    return None


def _first_arrival(lab: Lab, player: str, way: str, time: float) -> float:
    """When the first of what is sent from this time on gets there."""
    sent = lab._origin + round(time * lab.tick_rate) * lab._tick
    pipes: list[Pipe] = [getattr(link, way) for link in lab._links if link.client.name == player]
    arrivals = (it._arrives for pipe in pipes for it in pipe.messages if it._sent >= sent and it._arrives)
    return (min(arrivals, default=math.inf) - lab._origin) / FLICKS


def _abilities_meant(lab: Lab, it: _Input) -> set[str] | None:
    """None if it may be any, as when the step gives a tag."""
    system = lab.players[it.player]._system
    grants = list(system._actor.abilities) if system else []
    if it.step.press:
        return {grant.rules.name for grant in grants if grant.input == it.step.press}
    name = it.step.activate or it.step.cancel
    return {
        grant.rules.name for grant in grants if name in (grant.rules.name, grant.ability.__name__)
    } or None


def _mistakes(events: Sequence[TraceEvent], end: float) -> tuple[int, int]:
    """How many keys were rejected, and how many predicted values were put right by their keys' verdicts.

    A value that changes as a right guess is confirmed has changed for another cause, and is no correction.
    """
    rejections = corrections = 0
    open_keys: set[str | None] = set()
    changes: dict[tuple[str, str | None], dict[tuple[str, str], list[TraceEvent]]] = {}
    wrong: dict[tuple[str, str, str], float] = {}
    for event in events:
        if event.kind == "key.open" and event.predicted and event.time <= end:
            open_keys.add(event.key)
        elif (
            event.kind in _CHANGES
            and event.key in open_keys
            and (event.predicted or event.machine == "server")
        ):
            under_key = changes.setdefault((event.machine, event.key), {})
            under_key.setdefault((event.actor, event.name), []).append(event)
        elif event.kind in _CHANGES:
            corrections += wrong.pop((event.machine, event.actor, event.name), None) == event.time
        elif event.kind in _VERDICTS and event.machine != "server" and event.key in open_keys:
            open_keys.remove(event.key)
            guessed = changes.pop((event.machine, event.key), {})
            real = changes.pop(("server", event.key), {})
            if event.detail.get("reason") != "disconnected":
                rejections += event.kind == "key.reject"
                for value, guesses in guessed.items():
                    if _net(guesses) != _net(real.get(value, [])):
                        wrong[event.machine, *value] = event.time
    return rejections, corrections


def _net(changes: list[TraceEvent]) -> Any:
    """By how much an attribute moved, or what a field became."""
    if changes and changes[0].kind == "field.change":
        return changes[-1].detail["new"]
    return round(sum(event.detail["new"] - event.detail["old"] for event in changes), 6)


def _bytes(pipe: Pipe, during: range) -> int:
    """Every attempt counts, lost or not."""
    return sum(
        len(message.data)
        for message in pipe.messages
        for start in (*message._lost_at, message._departed)
        if start is not None and start in during
    )
