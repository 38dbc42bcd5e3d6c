"""The inside of a `Pawn`."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from gas._base.clock import FLICKS, to_flicks
from gas._core.system import AbilitySystem
from gas._movement.arrivals import Arrivals
from gas._movement.track import HISTORY, Track
from gas._movement.travel import PathMover
from gas.scene import humanoid
from gas.scene.entities import ROUNDING, Entities, Entity, ThingSolid
from gas.scene.figure import Figure
from gas.scene.gestures import Gestures
from gas.scene.hitboxes import Hitbox, at_rest, girth
from gas.scene.humanoid import Posture
from gas.scene.motion import Handling, Motion, Move, Stance, Steering
from gas.scene.poses import PawnPose, as_sent, interpolate, rounded
from gas.scene.shapes import Capsule, Channel, Round, capsule
from gas.scene.sliding import SKIN
from gas.scene.solids import Bounds, Solid, Touch, miss_axis, nearest_point
from gas.scene.vectors import (
    UNROTATED,
    ZERO,
    Rotation,
    Vec3,
    add,
    lerp,
    rotation,
)

_FASTEST_RIDE = 1000.0
"""In cm/s. A query that rewinds may miss a pawn that rides a faster platform."""


class _Segment(NamedTuple):
    """A pawn from one report to the next, as every machine has it."""

    start: Vec3
    end: Vec3
    velocity: Vec3
    half_height: int
    base: int


class PawnMover(PathMover[Motion, Move]):
    """The part of `CapsuleMover` that a pawn reads and writes. The rest needs `Avatar`, which imports this module."""

    controls = Steering()
    """Exactly as the player gave them."""
    steering = Steering()
    """The controls, rounded as they are on the wire. Moves use these, so that both sides agree."""
    launch: Vec3 | None = None
    """A velocity to add at the next move."""
    lag = 0
    """The owner's round trip in flicks, as its client last said with its controls."""
    accelerating = False
    draw_offset = ZERO
    """From the capsule to where it is drawn. It decays after a correction or a step."""
    stance: Stance
    """The last stance that the capsule had room for."""

    @property
    def view(self) -> tuple[float, float]:
        return self.steering.yaw, self.clamp_pitch(self.steering.pitch)

    @property
    @abstractmethod
    def step_height(self) -> float:
        """The highest step that the avatar walks up."""

    @abstractmethod
    def jump(self) -> None:
        """Launch at the avatar's jump speed, at the next move."""

    @abstractmethod
    def steer(self, changes: Mapping[str, float]) -> None:
        """Change some of its `controls`."""

    def clamp_pitch(self, pitch: float) -> float:
        return max(self.stance.least_pitch, min(self.stance.most_pitch, pitch))


class PawnEntity(Entity):
    """The server and the owner have its `motion`. Every other client has only poses to draw between."""

    pawn_pose: PawnPose
    _wide: float
    """How far it reaches from its axis."""
    _measured: object = None
    """What that and its `spread` were worked out from."""
    _kicked_until: float | None = None

    def __init__(self, entities: Entities, actor: AbilitySystem) -> None:
        self.controller: AbilitySystem | None = None
        self.mover: PawnMover | None = None
        self.motion: Motion | None = None
        self.handling: Handling | None = None
        """On the authority, that of the avatar which last left it."""
        self.make_hitboxes = at_rest
        self.gestures: Gestures | None = None
        self._arrivals = Arrivals[PawnPose]()
        self._blocked_until: tuple[int, tuple[Channel, ...]] = (0, ())
        """When `blocks` last changed, and what it was before."""
        super().__init__(entities, actor)

    @property
    def shape(self) -> Capsule:
        return capsule(self.radius, max(self.radius, self.pawn_pose.half_height))

    @property
    def position(self) -> Vec3:
        pose = self.pawn_pose
        return self.feet(pose, self.timing.timeline_now()) if pose.base else pose.position

    @property
    def rotation(self) -> Rotation:
        return rotation(self.pawn_pose.yaw)

    @property
    def view(self) -> tuple[float, float]:
        return (self.pawn_pose.view_yaw, self.pawn_pose.pitch) if self.mover is None else self.mover.view

    @property
    def posture(self) -> Posture | None:
        return (
            Figure(self, self.pawn_pose, self.velocity).posture() if self.make_hitboxes is at_rest else None
        )

    @property
    def support(self) -> int:
        return self.pawn_pose.base

    @property
    def track_end(self) -> int:
        return self._pawn_track.end

    # Changes

    def reset(self) -> None:
        assert isinstance(self.build.shape, Capsule)
        assert self.build.pawn is not None
        self.radius, self.standing = self.build.shape.radius, self.build.pawn
        tick, *packed = self._rest
        present = tick * self.timing.tick
        times = [present, *self._reports_before(present)]
        (time, pose), *later = [
            (time, PawnPose.unpacked(data, self.standing)) for time, data in zip(times, packed, strict=False)
        ][::-1]
        self._pawn_track, self._segments = Track(time, pose), dict[int, _Segment]()
        self.entities.poses_heard += 1
        for time, next_pose in later:
            self._pawn_track.add(time, next_pose, self.timing.interval, held=False)
        self.show(pose, ZERO)

    def start_over(self) -> None:
        self.set_controller(None)
        self.mover, self._blocked_until = None, (0, ())
        super().start_over()

    def set_controller(self, player: AbilitySystem | None) -> None:
        if self.gestures is not None:
            self.gestures.close()
        self.controller, self.target = player, player or self.actor
        self.gestures = None if player is None else Gestures(player, on_kick=self._measure_again)
        self._measure_again()

    def _measure_again(self) -> None:
        """A kick widens its bounds, for as long as a query could rewind to it."""
        until = self.gestures.kick_ends + HISTORY if self.gestures else -math.inf
        self._kicked_until = until if self.timing.clock.now < until else None
        self._measured = None
        self.show(self.pawn_pose, self.velocity)

    def sync(self) -> None:
        blocked = self.blocks
        super().sync()
        if self.blocks != blocked:
            self._blocked_until = (self.timing.clock.now, blocked)
            self.wake()

    def wake(self) -> None:
        if self.mover is None and self.timing.runtime.authority and self.entities.by_id.get(self.id) is self:
            self.entities.unsettled[self] = None

    def set_motion(self, motion: Motion) -> None:
        mover, (position, velocity, yaw, half_height, eye, _, mode, base, path, elapsed) = self.mover, motion
        self.motion = motion
        if mover is None:
            self.wake()
        pose = PawnPose(
            position,
            yaw,
            *self.view,
            half_height,
            eye,
            elapsed / path.seconds if path and not path.kind else 0.0,
            not mode,
            mover is not None and mover.accelerating,
            self.pawn_pose.epoch,
            max(0, base),
        )
        if pose != self.pawn_pose and self.timing.runtime.authority:
            self.entities.mark_moving(self)
        self.show(pose, velocity)

    def jump_cut(self) -> None:
        """Have nothing drawn between its last pose and its next."""
        self.pawn_pose = self.pawn_pose._replace(epoch=(self.pawn_pose.epoch + 1) % 4)

    def teleport(self, at: Vec3, yaw: float | None) -> None:
        assert self.motion is not None
        self.jump_cut()
        self.set_motion(Motion(at, ZERO, self.pawn_pose.yaw if yaw is None else yaw, *self.motion[3:6]))
        if self.mover is not None:
            self.mover.announce_placement(turn=yaw is not None)

    def show(self, pose: PawnPose, velocity: Vec3) -> None:
        self.pawn_pose, self.velocity = pose, velocity
        x, y, z = self.feet(pose, self.timing.clock.now) if pose.base else pose.position
        self.centre = (x, y, z + pose.half_height)
        if (build := (pose.half_height, pose.eye, pose.base, self.make_hitboxes)) != self._measured:
            self._measured, self._wide = build, self._girth(pose.half_height, pose.eye)
            tall = max(pose.half_height, pose.eye - pose.half_height)
            self.spread = tall + self._wide + (_FASTEST_RIDE if pose.base else 0.0)
        self.refile()

    def refile(self) -> None:
        wide = self.spread if self.pawn_pose.base else self._wide
        self.entities.grid.move(self, self.centre, wide, self.timing.clock.now)

    def receive(self, time: int, data: bytes, held: bool) -> None:
        self.entities.poses_heard += 1
        self._pawn_track.add(time, PawnPose.unpacked(data, self.standing), self.timing.interval, held)

    def update(self, now: int) -> bool:
        if self._kicked_until is not None and now > self._kicked_until:
            self._measure_again()
        if self.motion is None:
            self.show(*interpolate(self._pawn_track, now - self.timing.delay))
        elif self.pawn_pose.base:  # it is carried, whether or not it makes a move
            self.show(self.pawn_pose, self.velocity)
        return True

    def record(self, now: int) -> None:
        self._pawn_track.add(now, self.pawn_pose, self.timing.tick, held=True)

    def packed(self) -> bytes:
        return self.pawn_pose.packed(self.standing)

    def arrival_rest(self) -> tuple[Any, ...]:
        """A client draws in the past, so with the present pose alone it would stand still at first."""
        return (*self.present_rest(), *(pose.packed(self.standing) for _, pose in self._trail()))

    def introduce(self, player: str) -> None:
        """Only a teleport leaves a client with fewer poses than it draws between."""
        now, trail = self.timing.clock.now, self._trail()
        if self in self.entities.moving and len(trail) < len(self._reports_before(now)):
            self._arrivals.note(player, *(trail[-1] if trail else (now, self.pawn_pose)))

    def rewind_for(self, viewer: AbilitySystem | None, rewind: int) -> int:
        arrival = self._arrivals.of(viewer) if self._arrivals else None
        return rewind if arrival is None else min(rewind, self.timing.clock.now - arrival[0])

    def _trail(self) -> list[tuple[int, PawnPose]]:
        """Its latest reports, the newest first, back to any teleport. Where it came from may be a secret."""
        times = self._reports_before(self.timing.clock.now) if self in self.entities.moving else ()
        poses = ((time, self._pawn_track.at(time)[0]) for time in times)
        return list(takewhile(lambda it: it[1].epoch == self.pawn_pose.epoch, poses))

    def _reports_before(self, time: int) -> range:
        """The times of the reports that a client draws between when its clock shows this one, the latest first."""
        interval = self.timing.interval
        return range((time - 1) // interval * interval, time - self.timing.delay - interval, -interval)

    # Queries

    def position_at(self, time: int) -> Vec3:
        return self.pawn_pose.position

    def feet(self, pose: PawnPose, time: int) -> Vec3:
        at = pose.position
        return add(at, self.entities.platform_position(pose.base, time)) if pose.base else at

    def rewound(self, time: int, rewind: int) -> tuple[PawnPose, Vec3]:
        """Its pose, and where its feet were."""
        pose = self._pawn_track.at(self.timing.clock.now - rewind)[0] if rewind else self.pawn_pose
        return pose, self.feet(pose, self.entities.platform_time(time, rewind))

    def past_pose(self, time: int) -> PawnPose | None:
        """None on its owner's client, which keeps no track."""
        return self._pawn_track.at(time)[0] if self.motion is None or self.timing.runtime.authority else None

    def hitboxes(self, pose: PawnPose, velocity: Vec3, rewind: int = 0) -> tuple[Hitbox, ...]:
        if self.make_hitboxes is not at_rest:
            return self.make_hitboxes(self.radius, pose.half_height, pose.eye, pose.yaw)
        return Figure(self, pose, velocity, rewind).hitboxes()

    def is_apart_from(self, copy: Entity) -> bool:
        """A platform is at another point of its way on each machine, so a rider is measured from it."""
        assert isinstance(copy, PawnEntity)
        one, other = self.pawn_pose, copy.pawn_pose
        return one.base != other.base or math.dist(one.position, other.position) > ROUNDING

    def bounds(self, channel: Channel, seconds: float, least: float = 0.0) -> Bounds | None:
        if channel not in self.blocks and channel not in self._blocks_then(to_flicks(seconds)):
            return None
        poses, now = [self.pawn_pose], self.timing.clock.now
        if self.timing.runtime.authority:
            if self._arrivals and any(now - to_flicks(seconds) < time for time, _ in self._arrivals.values()):
                least = 0.0  # `rewind_for` may shorten a query's rewind
            past = self._pawn_track.since(now - to_flicks(seconds), now - to_flicks(min(least, seconds)))
            poses = past if least else poses + past
        wide, present = self._wide, self.pawn_pose
        west = south = bottom = math.inf
        east = north = top = -math.inf
        for pose in poses:
            (x, y, z), _, _, _, half_height, eye, _, _, _, _, base = pose
            if half_height != present.half_height or eye != present.eye or base:
                x, y, z = self.feet(pose, self.timing.timeline_now())
                wide = max(wide, self._girth(half_height, eye) + _FASTEST_RIDE * seconds * bool(base))
            head = z + (eye if eye > 2 * half_height else 2 * half_height)
            west, south, bottom = (
                x if x < west else west,
                y if y < south else south,
                z if z < bottom else bottom,
            )
            east, north, top = x if x > east else east, y if y > north else north, head if head > top else top
        return (west - wide, south - wide, bottom - wide), (east + wide, north + wide, top + wide)

    def miss(self, start: Vec3, heading: Vec3, reach: float, rewind: int) -> float:
        if not rewind:
            wide = self.spread if self.pawn_pose.base else self._wide
            return miss_axis(start, heading, reach, self.centre) - wide
        earlier, later = self._pawn_track.about(self.timing.clock.now - rewind)
        if earlier.base or later.base:
            return -math.inf
        present = self.pawn_pose
        if earlier.half_height == later.half_height == present.half_height and earlier.eye == present.eye:
            wide = self._wide
        else:
            wide = max(
                self._girth(earlier.half_height, earlier.eye), self._girth(later.half_height, later.eye)
            )
        moved = math.dist(earlier.position, later.position)
        return miss_axis(start, heading, reach, earlier.position) - wide - moved

    def aim_point(self, time: int, rewind: int) -> Vec3:
        pose, (x, y, z) = self.rewound(time, rewind)
        return (x, y, z + pose.eye)

    def nearest(self, point: Vec3, time: int, rewind: int) -> Vec3:
        pose, (x, y, z) = self.rewound(time, rewind)
        body = Capsule(self.radius, max(self.radius, pose.half_height))
        return nearest_point(Solid(body, (x, y, z + body.half_height)), point)

    def solids(self, channel: Channel, time: int, rewind: int) -> Sequence[Solid]:
        if channel not in (self._blocks_then(rewind) if rewind else self.blocks):
            return ()
        if channel == "move":
            x, y, z = self.rewound(time, rewind)[1]
            return (self._make_solid(self.shape, (x, y, z + self.shape.half_height + SKIN), UNROTATED),)
        pose, velocity, feet = self._as_drawn(time, rewind)
        return [self.solid_of(it, feet) for it in self.hitboxes(pose, velocity, rewind)]

    def touch(
        self, channel: Channel, shape: Round | None, start: Vec3, heading: Vec3, reach: float, rewind: int
    ) -> Touch | None:
        if channel == "move" or self.make_hitboxes is not at_rest:
            return super().touch(channel, shape, start, heading, reach, rewind)
        if channel not in (self._blocks_then(rewind) if rewind else self.blocks):
            return None
        pose, velocity, feet = self._as_drawn(self.timing.timeline_now(), rewind)
        return Figure(self, pose, velocity, rewind).touch(feet, channel, shape, start, heading, reach)

    def may_block(self, bounds: Bounds, shown: int, lead: float) -> bool:
        interval, (low, high) = self.timing.interval, bounds
        (x, y, _), _, (east, north, _), _, base = self._segment_at(shown)
        seconds = (lead + interval / FLICKS) / 2
        east, north = east * seconds, north * seconds
        x, y, wide, deep = x + east, y + north, abs(east) + self.radius, abs(north) + self.radius
        return bool(base) or (low[0] - wide < x < high[0] + wide and low[1] - deep < y < high[1] + deep)

    def obstacle(self, time: int, shown: int | None) -> ThingSolid | None:
        if shown is None:
            pose, feet = self.rewound(time, 0)
            blocks, velocity, half_height = self.blocks, self.velocity, pose.half_height
        else:
            blocks = self._blocks_then(self.timing.clock.now - shown)
            start, end, velocity, half_height, base = self._segment_at(shown)
            part = shown % self.timing.interval / self.timing.interval
            feet = add(lerp(start, end, part), self.entities.platform_position(base, time))
        if "move" not in blocks:
            return None
        shape = capsule(self.radius, max(self.radius, half_height))
        return self.solid_at(
            shape, (feet[0], feet[1], feet[2] + shape.half_height + SKIN), UNROTATED, velocity
        )

    def _segment_at(self, time: int) -> _Segment:
        """Each of its neighbours asks for the same few, so they are kept."""
        interval = self.timing.interval
        if (segment := self._segments.get(report := time // interval)) is None:
            earlier, later, _ = as_sent(self._pawn_track, time, interval)
            later = earlier if earlier.jumps_to(later) else later
            start, end = rounded(earlier.position), rounded(later.position)
            velocity = self._velocity_between(start, end)
            segment = _Segment(start, end, velocity, round(later.half_height), earlier.base)
            if (report + 1) * interval < self._pawn_track.end:  # or else a later pose may yet change it
                self._segments = self._segments if len(self._segments) < 32 else {}
                self._segments[report] = segment
        return segment

    def _blocks_then(self, rewind: int) -> tuple[Channel, ...]:
        """What it blocked for a client whose poses were this old. State is shown sooner than poses, by the delay."""
        changed, blocked = self._blocked_until
        return blocked if 0 <= self.timing.clock.now - changed < rewind - self.timing.delay else self.blocks

    def _as_drawn(self, time: int, rewind: int) -> tuple[PawnPose, Vec3, Vec3]:
        """Its pose, velocity and feet. A client draws straight lines between reports, and so does a rewind."""
        timing, track = self.timing, self._pawn_track
        pose, velocity, then = self.pawn_pose, self.velocity, timing.clock.now - rewind
        if rewind:
            since = then // timing.interval * timing.interval
            earlier, later = track.about(since)[1], track.about(since + timing.interval)[1]
            if since + timing.interval < timing.clock.now and not earlier.jumps_to(later):
                pose = earlier.towards(later, (then - since) / timing.interval)
                velocity = self._velocity_between(earlier.position, later.position)
            else:
                pose, velocity = interpolate(track, then)
        return pose, velocity, self.feet(pose, self.entities.platform_time(time, rewind))

    def solid_of(self, hitbox: Hitbox, feet: Vec3) -> Solid:
        return self._make_solid(hitbox.shape, add(feet, hitbox.offset), hitbox.rotation, hitbox.part)

    def _girth(self, half_height: float, eye: float) -> float:
        if self.make_hitboxes is at_rest:
            kicks = self._kicked_until is not None
            return max(self.radius, humanoid.reach(self.radius, eye, self.standing[1], kicks))
        return girth(self.make_hitboxes, self.radius, int(half_height), self.standing[1])
