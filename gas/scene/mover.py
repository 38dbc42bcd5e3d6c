"""The capsule's side of predicted movement. `gas._movement.mover` saves, compares and replays its moves."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from gas._base.clock import FLICKS
from gas._core.actor import Actor
from gas._movement.mover import Mover, ServerMove
from gas.scene.avatar import Avatar
from gas.scene.collider import Collider
from gas.scene.entities import Entities
from gas.scene.level_set import LevelSet
from gas.scene.motion import FLYING, WALKING, Intent, Motion, Move, Path, Steering
from gas.scene.pawn_entity import PawnEntity
from gas.scene.poses import decode_motion, encode_motion
from gas.scene.solids import Bounds, Solid
from gas.scene.vectors import ZERO, Vec3, add, length, scale, sub, wrap
from gas.scene.volumes import MoveEffects, volumes_met
from gas.scene.walking import advance

_SNAP = 250.0
"""A correction larger than this is not eased."""


class CapsuleMover(Mover[Motion, Move]):
    """An actor with an `Avatar` has one on the server, and one on its owner's client."""

    pawn: PawnEntity | None

    def __init__(self, entities: Entities, levels: LevelSet, actor: Actor, avatar: Avatar) -> None:
        super().__init__(entities.timing, actor)
        self.avatar = avatar
        self.controls = self.steering = Steering()
        """As the player gave them, and as they cross the wire."""
        self.launch: Vec3 | None = None
        self.path: Path | None = None
        self.accelerating = False
        self.ease = ZERO
        """From the capsule to where it is drawn."""
        self.effects = MoveEffects(actor, levels.effects)
        self._entities, self._levels, self._stance = entities, levels, avatar.standing

    @property
    def view(self) -> tuple[float, float]:
        return self.steering.yaw, self._allowed(self.steering.pitch)

    def steer(self, changes: Mapping[str, float]) -> None:
        forward, right, yaw, pitch = self.controls._replace(**changes)
        stick = (max(-1.0, min(1.0, part)) for part in (forward, right))
        self.controls = Steering(next(stick), next(stick), wrap(yaw), self._allowed(pitch))
        packed = self.controls.packed()
        if (steering := Steering.unpacked(packed)) != self.steering:
            self.steering = steering
            self.send_controls(packed)

    def receive_controls(self, packed: int) -> None:
        self.controls = self.steering = Steering.unpacked(packed)

    def jump(self) -> None:
        x, y, z = self.launch or ZERO
        self.launch = (x, y, max(z, self.avatar.handling.jump_speed))

    def possess(self, pawn: PawnEntity | None) -> None:
        old, self.pawn, self.launch, self.path = self.pawn, pawn, None, None
        self._stance, self.accelerating, self.ease = self.avatar.standing, False, ZERO
        authority = self.actor.runtime.authority
        if old is not None and old.mover is self:
            old.mover = None
            if not authority:
                old.motion = None
                old.reset()
        if authority:
            if self.actor.alive:
                self.effects.change((), ())
            if pawn is not None:
                pawn.mover = self
                self.announce_placement(turn=True)
        else:
            self.effects.forget()

    # As a `Mover`

    def step(self, state: Motion, input: Move) -> Motion:
        return advance(state, input, self.avatar.handling, self, self.timing.tick)

    def next_input(self, time: int) -> Move:
        assert self.pawn is not None
        move = Move(time, self.steering, self.avatar.intent(self.pawn.front), self.launch, self.path)
        self.launch = self.path = None
        return move

    def bare_input(self, time: int, steered: bool) -> Move:
        return Move(time, self.steering if steered else Steering(), Intent())

    def complete_input(self, input: Move) -> Move:
        assert self.pawn is not None
        return input._replace(intent=self.avatar.intent(self.pawn.front))

    def apply(self, before: Motion, input: Move, after: Motion) -> None:
        pawn, (time, steering, intent, _, _) = self.pawn, input
        assert pawn is not None
        self.accelerating = not intent.frozen and any(steering[:2])
        if after.half_height == intent.stance.half_height:
            self._stance = intent.stance
        pawn.set_motion(after)
        if self.actor.is_local:
            self._ease(before, after)
        if self.actor.runtime.authority and (self.accelerating or after != before):
            self.quiet_reports = 0  # pushing against a wall is activity too
            if after.mode != FLYING and not after.base and after.position[2] < self._entities.kill_height:
                start = self._levels.spawn_point(self._entities, self.avatar.start)
                pawn.teleport(start.at, start.yaw)
        if volumes := self._entities.level.volumes:
            ends = self._in_the_world(before, time), self._in_the_world(after, time)
            volumes = volumes_met(volumes, *ends, after.half_height * 2)
        self.effects.publish(volumes, self.avatar.doing(pawn.front))

    def agree(self, predicted: Motion, actual: Motion) -> bool:
        return (
            max(0, predicted.base) == max(0, actual.base)
            and math.dist(predicted.position, actual.position) <= self.avatar.handling.tolerance
            and abs(predicted.half_height - actual.half_height) < 0.01
            and (predicted.path is None) == (actual.path is None)
        )

    def distance(self, one: Motion, other: Motion, time: int) -> float:
        return math.dist(self._in_the_world(one, time), self._in_the_world(other, time))

    def has_moved(self, before: Motion, after: Motion) -> bool:
        return before.position != after.position

    def encode(self, state: Motion) -> Sequence[object]:
        return encode_motion(state)

    def decode(self, fields: Sequence[Any]) -> Motion:
        return decode_motion(*fields)

    def send_reliably(self, report: tuple[object, ...]) -> None:
        self.actor.front.set(Avatar._last_word, report)

    def announce_placement(self, turn: bool) -> None:
        assert self.pawn is not None
        self.launch = self.path = None
        super().announce_placement(turn)
        if turn and self.actor.is_local:
            self.steer({"yaw": self.pawn.pawn_pose.yaw, "pitch": 0.0})

    def place(self, move: ServerMove[Motion]) -> None:
        assert self.pawn is not None
        self.ease, self.pawn.mover = ZERO, self
        super().place(move)
        if move.placement < 0:
            self.steer({"yaw": move.state.yaw, "pitch": 0.0})

    def correct(self, move: ServerMove[Motion]) -> None:
        assert self.pawn is not None
        drawn = self.pawn.front.drawn
        super().correct(move)
        self.ease = sub(drawn, self.pawn.position) if math.dist(drawn, self.pawn.position) <= _SNAP else ZERO

    # As the `Surroundings` of a step

    @property
    def level(self) -> Collider:
        return self._entities.colliders["move"]

    def nearby(self, bounds: Bounds, time: int) -> Sequence[Solid]:
        return self._entities.solids_within(bounds, "move", time, self.pawn)

    def platform(self, base: int, time: int) -> Vec3:
        return self._entities.platform_position(base, time) if base > 0 else ZERO

    def _in_the_world(self, motion: Motion, time: int) -> Vec3:
        return add(motion.position, self.platform(motion.base, time))

    def _allowed(self, pitch: float) -> float:
        return max(self._stance.least_pitch, min(self._stance.most_pitch, pitch))

    def _ease(self, before: Motion, motion: Motion) -> None:
        """What is drawn closes on the capsule. A step up or down is eased as a correction is."""
        x, y, z = self.ease
        if before.mode == motion.mode == WALKING and before.base == motion.base:
            east, north, rise = sub(motion.position, before.position)
            z -= math.copysign(max(0.0, abs(rise) - math.hypot(east, north)), rise)
        fade = math.exp(-self.timing.tick / FLICKS / self.avatar.handling.smoothing)
        self.ease = scale((x, y, z), fade) if length((x, y, z)) > 0.01 else ZERO
