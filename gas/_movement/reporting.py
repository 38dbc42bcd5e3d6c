"""The things of one machine that can move, and the reports by which clients follow them.

While a thing moves, its pose goes by datagram 20 times a second. When it has been still for three reports, the last
pose goes reliably, in a replicated field, and after that it costs nothing.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Generic, Protocol, Self, TypeVar

from gas._base.clock import FLICKS
from gas._base.errors import DataError
from gas._core.peers import Peer
from gas._core.scenery import Poses
from gas._core.system import AbilitySystem
from gas._movement.mover import Mover
from gas._movement.timing import Timing


class Reported(Protocol):
    id: int
    actor: AbilitySystem
    target: AbilitySystem
    """The actor that moves it: its own, or the one that possesses it."""

    @property
    def position(self) -> tuple[float, ...]: ...

    @property
    def track_end(self) -> int:
        """On a client, the time of the latest pose that has come."""

    def packed(self) -> bytes: ...

    def receive(self, time: int, data: bytes, held: bool) -> None:
        """On a client, take a pose that the server packed. `Track.add` explains `held`."""

    def record(self, now: int) -> None:
        """On the authority, keep its pose for queries that rewind."""

    def send_rest(self) -> None:
        """Write its pose into its replicated field."""

    def is_apart_from(self, copy: Self) -> bool:
        """Whether a client shows it elsewhere, by more than the rounding of a pose."""


R = TypeVar("R", bound=Reported)
M = TypeVar("M", bound=Mover[Any, Any])


class Reporting(Generic[R, M]):
    def __init__(self, timing: Timing) -> None:
        self.timing = timing
        self.by_id: dict[int, R] = {}
        self.movers: dict[AbilitySystem, M] = {}
        self.moving: dict[R, int] = {}
        """On the authority, those whose poses are being sent, each with the number of reports since it moved."""
        self._moves: dict[Peer, list[object]] = {}

    def mark_at_rest(self, thing: R) -> None:
        self.moving.pop(thing, None)
        thing.send_rest()

    def end_tick(self) -> None:
        """On the authority, once all have moved. It may change replicated fields."""
        timing, now = self.timing, self.timing.clock.now
        for thing in self.moving:
            thing.record(now)
        self._moves = {}
        if now % timing.interval:
            return
        for thing, quiet in tuple(self.moving.items()):
            self.moving[thing] = quiet + 1
            if quiet == 2:
                self.mark_at_rest(thing)
        for mover in tuple(self.movers.values()) if not now % timing.delay else ():
            if mover.actor.peer is not None and mover.pawn is not None and (report := mover.report_due()):
                self._moves.setdefault(mover.actor.peer, []).append((mover.actor.id, *report))

    def poses(self) -> Poses | None:
        if self.timing.clock.now % self.timing.interval or not (self._moves or self.moving):
            return None
        return Poses(
            self._moves, [(it.actor._actor, it.target._actor.peer, it.packed()) for it in self.moving]
        )

    def hear(self, datagram: Sequence[Any]) -> None:
        timing, (tick, moves, *poses) = self.timing, datagram
        time = int(tick) * timing.tick
        if time > timing.clock.now + 60 * FLICKS:
            raise DataError("its poses are of the far future")
        for actor, *report in moves:
            if (system := timing.runtime.actors.front(actor)) in self.movers:
                self.movers[system].receive(report)
        for actor, pose in zip(poses[::2], poses[1::2], strict=True):
            if (thing := self.by_id.get(actor)) is not None:
                thing.receive(time, pose, held=False)
