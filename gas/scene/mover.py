"""The capsule's side of predicted movement. `gas._movement.mover` saves, compares and replays its moves."""

from __future__ import annotations

import math
from collections.abc import Mapping

from gas._base.clock import FLICKS
from gas._core.actor import Actor
from gas._definitions.events import LANDED, Event
from gas._movement.effects import MoveEffects
from gas._movement.mover import ServerMove
from gas._movement.paths import BLINK
from gas._prediction.client.predictor import Predictor
from gas.scene.avatar import Avatar
from gas.scene.entities import Entities
from gas.scene.level import Volume
from gas.scene.motion import FALLING, FLYING, WALKING, Intent, Motion, Move, Steering
from gas.scene.pawn_entity import PawnEntity, PawnMover
from gas.scene.poses import decode_motion, encode_motion
from gas.scene.pushing import push_bodies
from gas.scene.solids import around, overlap
from gas.scene.vectors import ZERO, Vec3, add, length, scale, sub, wrap
from gas.scene.walking import advance, wish_of

_LAG_BITS, _LAG_STEP = 48, FLICKS // 20
"""The round trip goes in three bits above those of the steering, in steps of 50 ms."""
_SNAP = 250.0
"""A correction larger than this is not eased."""


class CapsuleMover(PawnMover):
    """An actor with an `Avatar` has one on the server, and one on its owner's client."""

    pawn: PawnEntity | None

    def __init__(self, entities: Entities, actor: Actor, avatar: Avatar) -> None:
        super().__init__(entities.timing, actor)
        self._entities, self.avatar, self.stance = entities, avatar, avatar.standing
        self.effects = MoveEffects[Volume](actor, lambda it: entities.levels.effects.get(it.effect or ""))

    def steer(self, changes: Mapping[str, float]) -> None:
        forward, right, yaw, pitch = self.controls._replace(**changes)
        forward, right = max(-1.0, min(1.0, forward)), max(-1.0, min(1.0, right))
        self.controls = Steering(forward, right, wrap(yaw), self.clamp_pitch(pitch))
        packed = self.controls.packed()
        if (steering := Steering.unpacked(packed)) != self.steering:
            peer = self.actor.peer
            steps = min(7, round(peer.round_trip * FLICKS / _LAG_STEP)) if isinstance(peer, Predictor) else 0
            self.steering, self.lag = steering, steps * _LAG_STEP
            self.send_controls(packed | steps << _LAG_BITS)

    def release(self) -> None:
        packed = self.controls._replace(forward=0.0, right=0.0).packed()
        self.receive_controls(packed)
        self.send_controls(packed)
        self.quiet_reports = 0

    def receive_controls(self, packed: int) -> None:
        self.controls = self.steering = Steering.unpacked(packed)
        self.lag = (packed >> _LAG_BITS & 7) * _LAG_STEP

    @property
    def step_height(self) -> float:
        return self.avatar.handling.step_height

    def jump(self) -> None:
        x, y, z = self.launch or ZERO
        self.launch = (x, y, max(z, self.avatar.handling.jump_speed))

    def possess(self, pawn: PawnEntity | None) -> None:
        old, self.pawn, self.launch = self.pawn, pawn, None
        self.forget_paths()
        self.stance, self.accelerating, self.draw_offset = self.avatar.standing, False, ZERO
        authority = self.actor.runtime.authority
        if old is not None and old.mover is self:
            old.mover = None
            if not authority:
                old.motion = None
                old.reset()
        if not authority:
            self.effects.forget()
        elif self.actor.alive:
            self.effects.change((), ())
        if authority and pawn is not None:
            pawn.mover = self
            self.announce_placement(turn=True)

    # As a `Mover`

    encode = staticmethod(encode_motion)
    decode = staticmethod(decode_motion)

    def step(self, state: Motion, input: Move) -> Motion:
        return advance(state, input, self.avatar.handling, self._entities, self.pawn)

    def next_input(self, time: int) -> Move:
        assert self.pawn is not None
        intent = self.avatar.intent(self.pawn.front)
        move = Move(time, self.steering, intent, self.launch, self.path, self.stop, self.lag)
        self.launch = self.path = self.stop = None
        return move

    def bare_input(self, time: int, steered: bool) -> Move:
        return Move(time, self.steering if steered else Steering(), Intent(), lag=self.lag)

    def complete_input(self, input: Move) -> Move:
        assert self.pawn is not None
        return input._replace(intent=self.avatar.intent(self.pawn.front))

    def apply(self, before: Motion, input: Move, after: Motion) -> None:
        pawn, (time, steering, intent, *_) = self.pawn, input
        assert pawn is not None
        self.accelerating = not intent.frozen and any(steering[:2])
        if after.half_height == intent.stance.half_height:
            self.stance = intent.stance
        if input.path is not None and input.path.kind == BLINK:
            pawn.jump_cut()
        pawn.set_motion(after)
        if self.actor.is_local:
            self._smooth(before, after)
        if self.actor.runtime.authority and (self.accelerating or after != before):
            self.quiet_reports = 0  # pushing against a wall is activity too
            if after.mode != FLYING and not after.base and after.position[2] < self._entities.kill_height:
                start = self._entities.spawn_point(self.avatar.start)
                pawn.teleport(start.at, start.yaw)
        if self._entities.has_had_bodies and self.accelerating and after.mode == WALKING:
            push_bodies(pawn, self._in_the_world(after, time), wish_of(input), input, self.avatar.handling)
        if volumes := self._entities.level.volumes if pawn.blocks else ():
            ends = self._in_the_world(before, time), self._in_the_world(after, time)
            volumes = _volumes_met(volumes, *ends, after.half_height * 2)
        self.effects.publish(volumes, self.avatar.doing(pawn.front), self._landing(before, input, after))
        if self.travels:
            self.end_travels(input.path or before.path, after)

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

    def send_reliably(self, report: tuple[object, ...]) -> None:
        self.actor.front.set(Avatar._last_word, report)

    def announce_placement(self, turn: bool) -> None:
        assert self.pawn is not None
        self.launch = None
        self.forget_paths()
        super().announce_placement(turn)
        if turn and self.actor.is_local:
            self.steer({"yaw": self.pawn.pawn_pose.yaw, "pitch": 0.0})

    def place(self, move: ServerMove[Motion]) -> None:
        assert self.pawn is not None
        self.draw_offset, self.pawn.mover = ZERO, self
        super().place(move)
        if move.placement < 0:
            self.steer({"yaw": move.state.yaw, "pitch": 0.0})

    def correct(self, move: ServerMove[Motion]) -> None:
        assert self.pawn is not None
        drawn = self.pawn.front.drawn
        super().correct(move)
        offset = sub(drawn, self.pawn.position)
        self.draw_offset = offset if length(offset) <= _SNAP else ZERO

    def _in_the_world(self, motion: Motion, time: int) -> Vec3:
        return add(motion.position, self._entities.platform_position(motion.base, time))

    def _landing(self, before: Motion, move: Move, after: Motion) -> Event | None:
        """Its speed is that at the moment of contact, so it does not depend on the tick rate."""
        if before.mode != FALLING or after.mode != WALKING or before.velocity[2] >= 0:
            return None
        handling = self.avatar.handling
        drop = self._in_the_world(before, move.time)[2] - self._in_the_world(after, move.time)[2]
        falling = max(0.0, -before.velocity[2] - (move.launch or ZERO)[2])
        speed = min(handling.fall_speed, math.sqrt(falling**2 + 2 * handling.gravity * max(0.0, drop)))
        speed += self._entities.platform_velocity(after.base, move.time)[2]
        return Event(LANDED, None, None, self.actor.front, max(0.0, speed))

    def _smooth(self, before: Motion, motion: Motion) -> None:
        """What is drawn closes on the capsule. A step up or down is eased as a correction is."""
        x, y, z = self.draw_offset
        if before.mode == motion.mode == WALKING and before.base == motion.base:
            east, north, rise = sub(motion.position, before.position)
            z -= math.copysign(max(0.0, abs(rise) - math.hypot(east, north)), rise)
        fade = math.exp(-self.timing.tick / FLICKS / self.avatar.handling.smoothing)
        self.draw_offset = scale((x, y, z), fade) if length((x, y, z)) > 0.01 else ZERO


def _volumes_met(volumes: tuple[Volume, ...], start: Vec3, end: Vec3, height: float) -> tuple[Volume, ...]:
    """The volumes that the capsule's axis ends a move in, and those so thin that it went right through."""

    def meets(volume: Volume, one: Vec3, other: Vec3) -> bool:
        (x, y, z), (wide, deep, tall) = volume.at, volume.size
        centre = (x, y, z - height / 2)
        return overlap(
            around(one, other, ZERO), around(centre, centre, (wide / 2, deep / 2, (tall + height) / 2))
        )

    near = [it for it in volumes if meets(it, start, end)]
    return tuple(it for it in near if meets(it, end, end) or not meets(it, start, start))
