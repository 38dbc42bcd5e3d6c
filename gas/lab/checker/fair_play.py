"""Whether honest play gets right results on a healthy link. The machines could agree on a wrong result.

A link is healthy once it has been connected, lost nothing and kept its latency, for `RECOVERY` seconds or from
the start. From then on, input must not be delayed, and an action must go as it was predicted, unless
something happened on the server that the client could not have known. Other actors' movement does not count, since
the server rewinds them.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator

from gas._base.clock import FLICKS
from gas._base.trace import TraceEvent
from gas._core.targeting import Aimed
from gas._definitions.visibility import View
from gas.lab.call_recorder import Run
from gas.lab.checker.call_findings import finding_at
from gas.lab.checker.findings import Finding, ability_named, fault_in_gas, place_of
from gas.lab.links import LabLink
from gas.lab.pipe import Pipe, transmissions
from gas.lab.simulation import Simulation

RECOVERY = 3.0
_SPARE_DELAY = 0.02
"""Seconds that a command may wait on the server, on top of the ticks that it takes to arrive."""
_FORESEEABLE = ("cooldown", "cost", "blocked_tags", "blocked_by_ability", "already_active")
"""The refusals that follow from replicated state alone. A game's own may rest on state that is not sent."""


def check(sim: Simulation) -> Iterator[Finding]:
    pairs = [(run, copy) for run, copy in sim.calls.with_server_copies() if copy is not None]
    for link in sim.links:
        if not link.tampered:
            play = _LinkChecks(sim, link)
            own = [it for it in pairs if it[0].activation.actor.runtime.world is link.client.world]
            yield from play.rejections(own)
            for run, server_run in own:
                yield from play.input_delay(run, server_run)
                yield from play.aims(run, server_run)


class _Latency:
    """The latency of one direction of a link, over time. Times are seconds since the lab began."""

    def __init__(self, pipe: Pipe, tick: int) -> None:
        self._disturbances: list[tuple[float, float]] = []
        """When each loss or change of latency began, and when it was over."""
        self._changes, self._values = [0.0], [pipe.conditions.latency]
        steady: int | None = None
        for message in transmissions(pipe):
            sent, arrives = message.sent, message.arrives
            if arrives is None or message.departed != sent:
                self._disturbances.append((sent / FLICKS, (arrives or sent) / FLICKS))
            elif steady is None or abs(arrives - sent - steady) > tick:
                if steady is not None:
                    self._disturbances.append((sent / FLICKS, arrives / FLICKS))
                steady = arrives - sent
                self._changes.append(sent / FLICKS)
                self._values.append(steady / FLICKS)

    def at(self, time: float) -> float:
        return self._values[bisect_left(self._changes, time + 1e-9) - 1]

    def is_healthy(self, start: float, end: float) -> bool:
        return not any(began <= end and over >= start - RECOVERY for began, over in self._disturbances)


class _LinkChecks:
    """The checks on one player's link."""

    def __init__(self, sim: Simulation, link: LabLink) -> None:
        self._sim, self._name = sim, link.client.name
        self._up, self._down = _Latency(link.up, sim.tick_length), _Latency(link.down, sim.tick_length)
        self._tick, self._origin = 1 / sim.game.tick_rate, sim.origin / FLICKS
        self._absences = [(it.start / FLICKS, (it.end or math.inf) / FLICKS) for it in link.absences]
        if link.took_over_at is not None:
            self._absences.append((0.0, link.took_over_at / FLICKS))
        sent = transmissions(link.up)
        self._span = (sent[0].sent / FLICKS, sent[-1].sent / FLICKS) if sent else (0.0, 0.0)

    def input_delay(self, client: Run, server: Run) -> Iterator[Finding]:
        start, end = client.began_at / FLICKS, server.began_at / FLICKS
        allowed = self._up.at(start) + 2 * self._tick
        if client.began_by_input and end - start > allowed + _SPARE_DELAY and self._is_healthy(start, end):
            what = (
                f"{self._name}'s input takes {end - start:.2f} s to take effect on the server, on a link that "
                f"takes {self._up.at(start):.2f} s and has been healthy for {RECOVERY:g} s"
            )
            yield fault_in_gas(
                "lasting_lag", what, end - self._origin, "server", client.activation.actor.name
            )

    def rejections(self, pairs: list[tuple[Run, Run]]) -> Iterator[Finding]:
        opened: dict[str | None, TraceEvent] = {}
        for event in self._sim.trace:
            if event.kind == "key.open" and event.machine == self._name:
                opened[event.key] = event
            elif event.kind == "key.reject" and event.machine == "server" and event.key in opened:
                start, end = opened[event.key].time + self._origin, event.time + self._origin
                judged = event.detail["reason"] in _FORESEEABLE and self._span[0] <= start <= self._span[1]
                judged = judged and not self._may_rest_on_a_secret(event)
                judged = judged and not any(self._is_running_late(*it, end) for it in pairs)
                if judged and self._is_healthy(start, end) and not self._had_unseen_change(event, start):
                    message = (
                        f"{event.name} was rejected ({event.detail['reason']}), though {self._name}'s link was "
                        "healthy and the client was up to date. Look for state that only one side changes."
                    )
                    place = place_of(ability_named(self._sim.game.catalog, event.name))
                    yield Finding("unfair_rejection", message, *place, event.time, "server", event.actor)

    def aims(self, client: Run, server: Run) -> Iterator[Finding]:
        judged = {call.key: call for call in server.calls if isinstance(call.subject, Aimed)}
        for call in client.calls:
            other = judged.get(call.key)
            if isinstance(call.subject, Aimed) and other is not None and isinstance(other.subject, Aimed):
                wrong = _misjudged(call.subject, other.subject)
                rewind = self._down.at(call.time) + other.time - call.time + 0.1 + 2 * self._tick
                in_reach = rewind <= self._sim.server.limits.max_rewind
                is_judged = wrong and in_reach and self._is_healthy(call.time, other.time)
                if is_judged and not self._has_lost_an_actor(other.time - rewind, other.time):
                    message = (
                        f"{client.name} {wrong}, though {self._name}'s link was healthy. A space "
                        "of your own must answer from attributes and replicated fields, which the server rewinds."
                    )
                    in_trace_time = other._replace(time=other.time - self._origin)
                    yield finding_at("unfair_miss", message, server, in_trace_time)

    def _is_healthy(self, start: float, end: float) -> bool:
        if any(began <= end and over >= start - RECOVERY for began, over in self._absences):
            return False
        return self._up.is_healthy(start, end) and self._down.is_healthy(start, end)

    def _is_running_late(self, client: Run, server: Run, time: float) -> bool:
        """A run that trouble on the link made start late also ends late, however long it lasts."""
        began = server.began_at / FLICKS
        ended = math.inf if server.ending is None else server.ended_at / FLICKS
        is_late = server.activation.began != client.activation.began and not self._is_healthy(began, began)
        return is_late and began <= time <= ended

    def _may_rest_on_a_secret(self, rejection: TraceEvent) -> bool:
        """On one of the owner's own, or on the tags of an event's actor, which the client may not be told."""
        sim, ability = self._sim, ability_named(self._sim.game.catalog, rejection.name)
        if sim.game.visibility is None:
            return False
        secrets, rules = sim.sightings.secrets[View.OWNER], getattr(ability, "_rules", None)
        if rejection.detail["reason"] == "cost":
            return bool(secrets.members)
        asks_of_others = rules is None or rules.source_blocked_tags or rules.target_blocked_tags
        return bool(secrets.tags or secrets.effects or asks_of_others)

    def _has_lost_an_actor(self, start: float, end: float) -> bool:
        """An actor that despawned and one that is hidden can leave both sides with the same count."""
        ends = (it.end for it in self._sim.trace.lives if it.machine == "server" and it.end is not None)
        return self._sim.game.visibility is not None and any(start <= it + self._origin <= end for it in ends)

    def _had_unseen_change(self, rejection: TraceEvent, start: float) -> bool:
        """Whether anything else happened to the actor on the server that the client had not yet received."""
        since = start - self._down.at(start) - 2 * self._tick - self._origin
        return any(
            event.machine == "server" and event.actor_id == rejection.actor_id and event.key != rejection.key
            for event in self._sim.trace
            if since <= event.time <= rejection.time
        )


def _misjudged(client: Aimed, server: Aimed) -> str | None:
    """How the server's targeting fell short of the client's, or None if it did not or had a reason to."""
    if client.population != server.population:
        return None  # an actor came or went meanwhile
    if client.origin is None or server.origin is None or math.dist(client.origin, server.origin) > 1e-3:
        return None  # the server moved the owner, and a move that the client predicted began elsewhere
    if isinstance(server.found, str):
        unfair = client.in_range and server.found == "out of range"
        return "was rejected as out of range, and was in range on the client" if unfair else None
    found = {actor.id for actor in server.found.actors}
    missed = [actor.name for actor in client.claimed.actors if actor.id not in found]
    return f"found {missed[0]} on the client and not on the server" if missed else None
