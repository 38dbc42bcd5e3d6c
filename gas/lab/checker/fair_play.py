"""Whether honest play gets right results on a healthy link. The machines can agree on a wrong one.

A link is healthy once it has lost nothing, and kept its latency, for `RECOVERY` seconds or since it opened.
From then on, earlier trouble is no excuse: input is not delayed, and an action goes as it was predicted unless
something happened on the server that the client could not have known. That others moved is no such news,
since the server rewinds.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gas._base.clock import FLICKS
from gas._core.targeting import Aimed
from gas.lab.checker.deeds import blame
from gas.lab.checker.findings import OUR_FAULT, Finding, place_of
from gas.lab.checker.witness import Run

if TYPE_CHECKING:
    from gas._base.trace import TraceEvent
    from gas.lab.actors import LabLink
    from gas.lab.lab import Lab
    from gas.lab.pipe import Pipe

RECOVERY = 3.0
_SPARE_DELAY = 0.02
"""Seconds that a command may wait on the server, on top of the ticks that it takes to arrive."""
_FORESEEABLE = ("cooldown", "cost", "blocked_tags", "blocked_by_ability", "already_active")
"""The refusals that follow from replicated state alone. A game's own reasons may rest on its secrets."""


def check(lab: Lab) -> Iterator[Finding]:
    twins = [(run, twin) for run, twin in lab._witness.with_twins() if twin is not None]
    for link in lab._links:
        if not link.tampered:
            play = _Play(lab, link)
            yield from play.rejections()
            for run, twin in twins:
                if run.activation.actor.runtime.world is link.client.world:
                    yield from play.input_delay(run, twin)
                    yield from play.aims(run, twin)


class _Latency:
    """One direction's, over time. Times are seconds on the lab's clock before any restart."""

    def __init__(self, pipe: Pipe, tick: int) -> None:
        self._troubles: list[tuple[float, float]] = []
        """When each loss or change of latency began, and when it was over."""
        self._changes, self._values = [0.0], [pipe.conditions.latency]
        steady: int | None = None
        for message in pipe.messages:
            sent, arrives = message._sent, message._arrives
            if arrives is None or message._departed != sent:
                self._troubles.append((sent / FLICKS, (arrives or sent) / FLICKS))
            elif steady is None or abs(arrives - sent - steady) > tick:
                if steady is not None:
                    self._troubles.append((sent / FLICKS, arrives / FLICKS))
                steady = arrives - sent
                self._changes.append(sent / FLICKS)
                self._values.append(steady / FLICKS)

    def at(self, time: float) -> float:
        return self._values[bisect_left(self._changes, time + 1e-9) - 1]

    def is_healthy(self, start: float, end: float) -> bool:
        return not any(began <= end and over >= start - RECOVERY for began, over in self._troubles)


class _Play:
    """One player's."""

    def __init__(self, lab: Lab, link: LabLink) -> None:
        self._lab, self._name = lab, link.client.name
        self._up, self._down = _Latency(link.up, lab._tick), _Latency(link.down, lab._tick)
        self._tick, self._origin = 1 / lab.tick_rate, lab._origin / FLICKS
        sent = link.up.messages
        self._span = (sent[0]._sent / FLICKS, sent[-1]._sent / FLICKS) if sent else (0.0, 0.0)

    def input_delay(self, mine: Run, servers: Run) -> Iterator[Finding]:
        start, end = mine.began_at / FLICKS, servers.began_at / FLICKS
        allowed = self._up.at(start) + 2 * self._tick
        if mine.began_by_input and end - start > allowed + _SPARE_DELAY and self._is_healthy(start, end):
            message = (
                f"{self._name}'s input takes {end - start:.2f} s to take effect on the server, on a link that "
                f"takes {self._up.at(start):.2f} s and has been healthy for {RECOVERY:g} s. {OUR_FAULT}"
            )
            yield Finding(
                "lasting_lag", message, "", 0, end - self._origin, "server", mine.activation.actor.name
            )

    def rejections(self) -> Iterator[Finding]:
        opened: dict[str | None, TraceEvent] = {}
        for event in self._lab.trace:
            if event.kind == "key.open" and event.machine == self._name:
                opened[event.key] = event
            elif event.kind == "key.reject" and event.machine == "server" and event.key in opened:
                start, end = opened[event.key].time + self._origin, event.time + self._origin
                judged = event.detail["reason"] in _FORESEEABLE and self._span[0] <= start <= self._span[1]
                if judged and self._is_healthy(start, end) and not self._had_news(event, start):
                    message = (
                        f"{event.name} was rejected ({event.detail['reason']}), though {self._name}'s link was "
                        "healthy and the client had all the news. Look for state that only one side changes."
                    )
                    place = place_of(self._lab.catalog._named["ability"].get(event.name))
                    yield Finding("unfair_rejection", message, *place, event.time, "server", event.actor)

    def aims(self, mine: Run, servers: Run) -> Iterator[Finding]:
        judged = {deed.key: deed for deed in servers.deeds if isinstance(deed.subject, Aimed)}
        for deed in mine.deeds:
            other = judged.get(deed.key)
            if isinstance(deed.subject, Aimed) and other is not None and isinstance(other.subject, Aimed):
                wrong = _misjudged(deed.subject, other.subject)
                rewind = self._down.at(deed.time) + other.time - deed.time + 0.1 + 2 * self._tick
                in_reach = rewind <= self._lab.server.limits.max_rewind
                if wrong and in_reach and self._is_healthy(deed.time, other.time):
                    message = (
                        f"{mine.activation.rules.name} {wrong}, though {self._name}'s link was healthy. A space "
                        "of your own must answer from attributes and replicated fields, which the server rewinds."
                    )
                    yield blame(
                        "unfair_miss", message, servers, other._replace(time=other.time - self._origin)
                    )

    def _is_healthy(self, start: float, end: float) -> bool:
        return self._up.is_healthy(start, end) and self._down.is_healthy(start, end)

    def _had_news(self, rejection: TraceEvent, start: float) -> bool:
        """Whether anything else happened to the actor on the server that the client had yet to hear of."""
        since = start - self._down.at(start) - 2 * self._tick - self._origin
        return any(
            event.machine == "server" and event.actor == rejection.actor and event.key != rejection.key
            for event in self._lab.trace
            if since <= event.time <= rejection.time
        )


def _misjudged(mine: Aimed, servers: Aimed) -> str | None:
    if mine.population != servers.population:
        return None  # an actor came or went meanwhile
    if mine.origin is None or servers.origin is None or math.dist(mine.origin, servers.origin) > 1e-3:
        return None  # the server moved the owner, and a move that the client predicted began elsewhere
    if isinstance(servers.found, str):
        unfair = mine.in_range and servers.found == "out of range"
        return "was rejected as out of range, and was in range on the client" if unfair else None
    found = {actor.id for actor in servers.found.actors}
    missed = [actor.name for actor in mine.claimed.actors if actor.id not in found]
    return f"found {missed[0]} on the client and not on the server" if missed else None
