"""A walker's side of predicted movement. `gas._movement.mover` saves, compares and replays its moves."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from gas._base.clock import FLICKS
from gas._core.attributes.slot import Slot
from gas._definitions.attributes import Replicated
from gas._definitions.tag_query import TagQuery
from gas._movement.effects import MoveEffects
from gas._movement.mover import ServerMove
from gas._movement.paths import BLINK, Path
from gas._movement.scheduler import MoveScheduler
from gas._movement.travel import PathMover, Travel
from gas._prediction.limits import Allowance
from gas.topdown.areas import Areas, AreaZone
from gas.topdown.bodies import Bodies, Body
from gas.topdown.coding import Controls, decode_motion, encode_motion
from gas.topdown.crowds import Avoidance
from gas.topdown.layout import Layout, Zone
from gas.topdown.walking import STILL, Motion, Move, advance
from gas.topdown.walls import Point

_TOLERANCE = 0.02
"""How far the owner may be from the server before it is corrected, as a share of its radius."""
_SMOOTHING = 0.1
"""Seconds in which what is drawn closes all but 1/e of a correction."""
_SNAP = 20
"""A correction of more radii than this is not eased."""
_CHANGES_PER_SECOND, _BURST = 12, 8
"""A stick that follows a mouse changes at every frame. Past the burst, a client holds each change until its turn."""


class Traits(NamedTuple):
    """What a mover reads of its actor's `Walker`."""

    speed: Slot
    roots: frozenset[str]
    """The keys of `rooted_by`, for a quick first test."""
    rooted_if: TagQuery | None
    doing: Callable[[], Collection[str]] | None
    report: Replicated[tuple[Any, ...]]


class WalkerMover(PathMover[Motion, Move]):
    """A walker has one on the server, and one on its owner's client. One with no player sleeps while it is idle."""

    pawn: Body

    def __init__(
        self,
        bodies: Bodies,
        areas: Areas,
        scheduler: MoveScheduler,
        layout: Layout,
        body: Body,
        traits: Traits,
    ) -> None:
        actor = body.actor._actor
        super().__init__(bodies.timing, actor)
        self.pawn, self.traits = body, traits
        self.stick = STILL
        self.asked_stick = STILL
        """As its player last gave it. `stick` is that rounded and cut to a length of 1, once it has been sent."""
        self.order: Point | tuple[()] | None = None
        """For the next move, as `Move.order`."""
        self.draw_offset = STILL
        """From the walker to where it is drawn. It decays after a correction."""
        self.effects = MoveEffects[Zone | AreaZone](actor, lambda zone: zone.effect)
        self._bodies, self._areas, self._scheduler, self._layout = bodies, areas, scheduler, layout
        self._seconds = bodies.timing.tick / FLICKS
        self._avoidance = None if actor.peer is not None or actor.player_id else Avoidance(bodies, body)
        self._avoid = None if self._avoidance is None else self._avoidance.avoid
        self._allowance = Allowance(_CHANGES_PER_SECOND, bodies.timing.clock.now, _BURST)
        self._held_back: int | None = None
        self.last_reliable: object = None
        """On a client, the report that was last taken from the replicated field."""

    def wake(self) -> None:
        self._scheduler.add(self)

    def steer(self, controls: Controls) -> None:
        """Its player's, or the server's for a monster."""
        self.asked_stick = controls.stick
        self._steer(controls.packed())

    def _steer(self, packed: int) -> None:
        motion = self.pawn.motion
        stick, goal = Controls.unpacked(packed)
        present = (motion and motion.goal) if self.order is None else self.order or None
        self._held_back = None
        if (stick, goal) == (self.stick, present):
            return
        if not self.actor.runtime.authority:
            is_stop, now = goal is None and stick == STILL, self.timing.clock.now
            if self._allowance.left(now) < 1 and not is_stop:
                self._held_back = packed
                return
            self._allowance.spend(now, 0 if is_stop else 1)
            self.send_controls(packed)
        self.receive_controls(packed)

    def receive_controls(self, packed: int) -> None:
        self.stick, goal = Controls.unpacked(packed)
        self.order = goal or ()
        self.wake()

    def release(self) -> None:
        self.asked_stick, self._held_back, self.quiet_reports = STILL, None, 0
        self.receive_controls(Controls().packed())
        self.send_controls(Controls().packed())

    def begin(self, path: Path) -> Travel:
        self.wake()
        return super().begin(path)

    def put(self, motion: Motion) -> None:
        """On the authority, set it down somewhere. For a predicting owner that is no correction."""
        self.pawn.jump_cut()
        self.pawn.set_motion(motion)
        self._bodies.moving[self.pawn] = 0
        self.forget_paths()
        if self._avoidance is not None:
            self._avoidance.forget()
        self.announce_placement(turn=False)
        self.wake()

    # As a `Mover`

    def step(self, state: Motion, input: Move) -> Motion:
        return advance(state, input, self._layout, self._seconds, self._avoid)

    def next_input(self, time: int) -> Move:
        traits, tags = self.traits, self.actor.tags
        query = None if traits.roots.isdisjoint(tags.implied) else traits.rooted_if
        is_rooted = query is not None and tags.shared_satisfy(query)
        fields = (
            self.stick,
            traits.speed.value,
            self.pawn.size.value,
            is_rooted,
            self.order,
            self.path,
            self.stop,
        )
        move = tuple.__new__(Move, fields)  # twice as quick as calling the class
        self.order = self.path = self.stop = None
        return move

    def bare_input(self, time: int, steered: bool) -> Move:
        order, self.order = (self.order, None) if steered else (None, self.order)
        return Move(self.stick if steered else STILL, order=order)

    def complete_input(self, input: Move) -> Move:
        return input._replace(speed=self.traits.speed.value, radius=self.pawn.radius)

    def apply(self, before: Motion, input: Move, after: Motion) -> None:
        if input.path is not None and input.path.kind == BLINK:
            self.pawn.jump_cut()
        self.pawn.set_motion(after)
        if self._layout.zones or self.traits.doing or self._areas.history or self.effects.volumes:
            zones: tuple[Zone | AreaZone, ...] = self._layout.zones_at(after.position)
            if self._areas.history:
                zones += self._areas.zones_at(after.position, self.time, self.actor.front)
            self.effects.publish(zones, (self.traits.doing and self.traits.doing()) or ())
        if self.travels:
            self.end_travels(input.path or before.path, after)
        if not self.actor.runtime.authority:
            self._end_predicted_move()
        elif (
            self._avoidance is not None
            and after == before
            and self._is_idle(after)
            and not self._avoidance.is_waiting
        ):
            self._avoidance.forget()
            self._scheduler.remove(self)

    def agree(self, predicted: Motion, actual: Motion) -> bool:
        near = math.dist(predicted.position, actual.position) <= self.pawn.radius * _TOLERANCE
        return near and predicted.goal == actual.goal and predicted.path == actual.path

    def distance(self, one: Motion, other: Motion, time: int) -> float:
        return math.dist(one.position, other.position)

    def measured(self, distance: float) -> dict[str, object]:
        return {"distance": round(distance, 3), "unit": "units"}

    def has_moved(self, before: Motion, after: Motion) -> bool:
        return before.position != after.position

    def encode(self, state: Motion) -> Sequence[object]:
        return encode_motion(state)

    def decode(self, fields: Sequence[Any]) -> Motion:
        return decode_motion(fields, lambda: self._layout.routes(self.pawn.radius))

    def send_reliably(self, report: tuple[object, ...]) -> None:
        self.actor.attributes.set_field(self.traits.report, report)

    def place(self, move: ServerMove[Motion]) -> None:
        self.draw_offset = STILL
        super().place(move)

    def correct(self, move: ServerMove[Motion]) -> None:
        (x, y), (off_x, off_y) = self.pawn.position, self.draw_offset
        super().correct(move)
        offset = (x + off_x - self.pawn.position[0], y + off_y - self.pawn.position[1])
        self.draw_offset = offset if math.hypot(*offset) <= _SNAP * self.pawn.radius else STILL

    def _is_idle(self, motion: Motion) -> bool:
        """A listener may have given it something to do during this very move."""
        is_asked = self.order is not None or self.path or self.stop or self.stick != STILL
        return not (is_asked or motion.journey or motion.wanted or motion.path) and self.pawn.motion is motion

    def _end_predicted_move(self) -> None:
        if self.draw_offset is not STILL:
            (x, y), fade = self.draw_offset, math.exp(-self._seconds / _SMOOTHING)
            self.draw_offset = (x * fade, y * fade) if math.hypot(x, y) > self.pawn.radius / 1000 else STILL
        if self._held_back is not None:
            self._steer(self._held_back)
