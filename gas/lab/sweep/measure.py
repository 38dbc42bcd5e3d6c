"""The figures of one run. They are of remote players only, since a host has no network to wait for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from gas._base.clock import FLICKS
from gas._base.trace import TraceEvent
from gas.lab.lab import simulation_of
from gas.lab.pipe import Pipe, transmissions
from gas.lab.scenario.outcome import Outcome, Taken
from gas.lab.simulation import Simulation
from gas.lab.sweep.causes import Causes
from gas.lab.waiting import ticks_in
from gas.lab.wording import CHANGES, VERDICTS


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


def measure(outcome: Outcome, causes: Causes) -> Figures:
    """The lab should have settled, or the slowest answers, which come after the end, would go uncounted."""
    sim, inputs = simulation_of(outcome.lab), list(_inputs(outcome))
    events = sim.trace.events
    ticks = ticks_in(outcome.scenario.end, sim.game.tick_rate)
    start, end = sim.origin, sim.origin + ticks * sim.tick_length
    feedback = [_feedback(sim, it, causes) for it in inputs]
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


def _inputs(outcome: Outcome) -> Iterator[Taken]:
    machines = outcome.scenario.machines
    for taken in outcome.taken:
        step = taken.step
        player = step.player or step.actor or ""
        if step.activate or step.cancel or step.press or step.release or step.event:
            if machines.get(player) == player and step.machine in (None, player):
                yield taken


def _is_visible(event: TraceEvent) -> bool:
    return not event.kind.startswith("key.") and event.kind not in ("ability.fail", "finding")


def _verdict(events: Sequence[TraceEvent], it: Taken) -> float | None:
    key = next((events[at].key for at in it.caused if events[at].kind == "key.open"), None)
    for at in range(it.caused.start, len(events)) if key else ():
        event = events[at]
        if event.key == key and event.machine != "server" and event.kind in VERDICTS:
            return None if event.detail.get("reason") == "disconnected" else event.time - it.time
    return None


def _feedback(sim: Simulation, it: Taken, causes: Causes) -> float | None:
    """At once if the client did anything. Otherwise, when it first sees what the input caused on the server."""
    events, link = sim.trace.events, it.link
    if any(_is_visible(events[at]) for at in it.caused):
        return 0.0
    if link is None:
        return None
    arrivals = {message.sent: message.arrives for message in transmissions(link.down) if message.reliable}

    def flicks(event: TraceEvent) -> int:
        return sim.origin + round(event.time * sim.game.tick_rate) * sim.tick_length

    # The client hears of an event in the state that the server sends at the end of that tick.
    done = [events[at] for number in it.commands for at in causes.events_of.get((link, number), ())]
    news = {(arrivals.get(flicks(each)), *_subject(each)) for each in done if _is_visible(each)}
    for event in islice(events, it.caused.stop, None) if news else ():
        if (
            event.machine == link.client.name
            and not event.predicted
            and (flicks(event), *_subject(event)) in news
        ):
            return event.time - it.time
    return None


def _subject(event: TraceEvent) -> tuple[str, int, str]:
    return event.kind, event.actor_id, event.name


def _mispredictions(events: Sequence[TraceEvent], end: float) -> tuple[int, int]:
    """How many keys were rejected, and how many predicted values were corrected by their keys' verdicts.

    A value that changes as a right prediction is confirmed has changed for another cause, and is no correction.
    """
    rejections = corrections = 0
    open_keys: set[str | None] = set()
    changes: dict[tuple[str, str | None], dict[tuple[int, str], list[TraceEvent]]] = {}
    wrong: dict[tuple[str, int, str], float] = {}
    for event in events:
        by_open_key = event.key in open_keys and (event.predicted or event.machine == "server")
        if event.kind == "key.open" and event.predicted and event.time <= end:
            open_keys.add(event.key)
        elif event.kind in CHANGES and by_open_key:
            under_key = changes.setdefault((event.machine, event.key), {})
            under_key.setdefault((event.actor_id, event.name), []).append(event)
        elif event.kind in CHANGES:
            corrections += wrong.pop((event.machine, event.actor_id, event.name), None) == event.time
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
