"""A capsule among solids: it slides along them, steps up, and finds its floor. Places are those of its feet."""

from __future__ import annotations

from collections.abc import Sequence

from gas.scene import bullet
from gas.scene.collider import Collider, meet
from gas.scene.entities import ThingSolid
from gas.scene.motion import Handling
from gas.scene.shapes import Box, Capsule, capsule
from gas.scene.solids import Solid, Touch, around, overlap, top_face_at
from gas.scene.vectors import UNROTATED, UP, ZERO, Vec3, add, cross, dot, length, scale, step, unit

SKIN = 0.5
"""The gap that the capsule keeps from everything, its floor too. Bullet cannot tell touching from entering."""

_PERCH = 0.2
"""An edge holds the capsule's round end while their contact's normal points this much upwards."""
_FOOTHOLD = 2.0
"""How far a step up goes in at the least, so that it ends on such a perch."""
_TURNS = 4
"""How many surfaces may deflect one move."""


class Slider:
    """`nearby` has the solids of the things that one move could reach."""

    def __init__(
        self, level: Collider, nearby: Sequence[Solid], handling: Handling, half_height: float
    ) -> None:
        self.level = level
        self.nearby = nearby
        self.handling = handling
        self.shape = capsule(handling.radius, max(handling.radius, half_height))
        self.walls: list[Vec3] = []
        """The normals of what has turned the capsule aside."""
        self._leader: tuple[Vec3, Vec3] | None = None
        """The normal and the velocity of a moving thing that it has walked into."""

    def sweep(self, feet: Vec3, heading: Vec3, reach: float) -> Touch | None:
        shape, centre = self.shape, self._centre(feet)
        touch = self.level.first(shape, centre, heading, reach)
        if self.nearby:
            swept = around(centre, step(centre, heading, reach), shape.half)
            for solid in self.nearby:
                other = overlap(swept, solid.bounds) and meet(solid, shape, centre, heading, reach)
                if other and (touch is None or other.distance < touch.distance):
                    touch = other
        return touch

    def advance(self, feet: Vec3, by: Vec3) -> tuple[Vec3, Vec3, Touch | None]:
        """Go straight until something is in the way. It gives the place, what is left of the move, and the touch."""
        reach = length(by)
        if reach < 1e-6:
            return feet, ZERO, None
        heading = scale(by, 1 / reach)
        touch = self.sweep(feet, heading, reach + SKIN)
        if touch is None:
            return add(feet, by), ZERO, None
        gone = min(reach, max(0.0, touch.distance - SKIN / max(1e-3, -dot(touch.normal, heading))))
        return step(feet, heading, gone), scale(heading, reach - gone), touch

    def slide(self, feet: Vec3, by: Vec3) -> tuple[Vec3, Touch | None]:
        """Move through the air. It stops early, and gives the floor, if it comes down on one."""
        walls: list[Vec3] = []
        for _ in range(_TURNS):
            feet, left, touch = self.advance(feet, by)
            if touch is None:
                break
            if by[2] < 0 and self.supports(touch):
                return feet, touch
            normal = touch.normal
            if normal[2] > 0 and not self.supports(touch) and _along(left, [normal])[2] > max(0.0, left[2]):
                normal = _upright(normal)  # sliding along a steep slope must not gain height
            walls.append(normal)
            self.walls.append(normal)
            by = _along(left, walls)
        return feet, None

    def walk(self, feet: Vec3, by: Vec3) -> Vec3:
        """Move on a floor, by a level offset."""
        walls: list[Vec3] = []
        may_step = True
        for _ in range(_TURNS):
            feet, left, touch = self.advance(feet, by)
            if touch is None:
                break
            (x, y, _), normal = left, touch.normal
            if self.handling.can_walk(normal):
                by = (x, y, 0.01 - (normal[0] * x + normal[1] * y) / normal[2])
                continue
            if may_step and self._could_step(feet, touch):
                may_step = False
                if (stepped := self._step_up(feet, (x, y, 0.0), normal)) is not None:
                    return stepped
            walls.append(_upright(normal))
            if isinstance(touch.solid, ThingSolid) and touch.solid.velocity != ZERO:
                self._leader = (walls[-1], touch.solid.velocity)
            by = _along((x, y, 0.0), walls)
        self.walls += walls
        return feet

    def keeping_up(self, velocity: Vec3) -> Vec3:
        """What the walls leave of a walk's velocity. Behind something that is moving away, it keeps that one's pace."""
        left = deflected(velocity, self.walls)
        if self._leader is None:
            return left
        normal, theirs = self._leader
        return step(
            left, normal, min(0.0, max(dot(velocity, normal), dot(theirs, normal)) - dot(left, normal))
        )

    def open_floor(self, feet: Vec3, end: Vec3) -> Touch | None:
        """Most moves cross one flat floor with nothing else near. This gives that floor, and saves every sweep."""
        (x, y, z), wide, tall = end, self.shape.radius + 2 * SKIN, 2 * self.shape.half_height + 4 * SKIN
        low = (min(x, feet[0]) - wide, min(y, feet[1]) - wide, z - SKIN)
        high = (max(x, feet[0]) + wide, max(y, feet[1]) + wide, z + tall)
        if self.nearby or len(near := self.level.within((low, high))) != 1:
            return None
        (west, south, _), (east, north, top) = near[0].bounds
        flat = type(near[0].shape) is Box and near[0].rotation == UNROTATED and abs(top - z) < 0.01
        return Touch(SKIN, end, UP, near[0]) if flat and west < x < east and south < y < north else None

    def settle(self, feet: Vec3, drop: float) -> tuple[Vec3, Touch | None]:
        """Put the feet on a floor that is at most `drop` below. With no such floor, they stay where they are.

        Two steep faces that wedge the capsule count as a floor.
        """
        touch = self.sweep(feet, (0.0, 0.0, -1.0), drop + 3 * SKIN)
        if touch is None:
            return feet, None
        if self.supports(touch):
            sinks = touch.distance - SKIN / touch.normal[2]
            sinks = sinks if self.handling.can_walk(touch.normal) else max(0.0, sinks)
            return (feet if abs(sinks) < 0.01 else (feet[0], feet[1], feet[2] - max(-SKIN * 2, sinks))), touch
        walls, self.walls = self.walls, []
        lower, floor = self.slide(feet, (0.0, 0.0, -max(drop, 5.0)))
        wedged, self.walls = len(self.walls) > 1 and feet[2] - lower[2] < 0.05, walls
        return (feet, touch) if wedged else (lower if floor else feet, floor)

    def supports(self, touch: Touch) -> bool:
        if touch.normal[2] < _PERCH:
            return False
        face = top_face_at(touch.solid, touch.point)
        return self.handling.can_walk(touch.normal if face is None else face[0])

    def fits(self, feet: Vec3) -> bool:
        return self.level.way_out(self._at(feet)) is None

    def keep_clear(self, feet: Vec3, otherwise: Vec3) -> Vec3:
        """Restore half of `SKIN`. Sliding past an edge can close that gap, and the next sweep could miss the edge."""
        padded = capsule(self.shape.radius + SKIN / 2, self.shape.half_height + SKIN / 2)
        for _ in range(_TURNS):
            own = Solid(padded, self._centre(feet))
            if not (near := self.level.within(own.bounds)):
                return feet
            # Bullet now and then overlooks a shallow overlap, and then finds one of another depth.
            out = self.level.way_out(own) or self.level.way_out(self._at(feet))
            if out is None:
                return feet
            if length(out) > self.shape.radius / 2 and not self.fits(otherwise):
                # It was put deep inside something, from where the shortest way may lead under the floor.
                out = (0.0, 0.0, max(it.bounds[1][2] for it in near) - feet[2])
            feet = add(feet, out)
        return feet if self.fits(feet) or not self.fits(otherwise) else otherwise

    def push_out(self, feet: Vec3) -> Vec3:
        """Give way to the things that have moved into the capsule, but never into the level."""
        for solid in self.nearby:
            own = self._at(feet)
            if overlap(own.bounds, solid.bounds) and (out := bullet.way_out(own, solid)) is not None:
                if isinstance(solid.shape, Capsule):
                    out = scale(_upright(out), min(length(out), 4.0))  # the other gives way too
                feet = self.carry(feet, step(out, unit(out), SKIN), solid)
        return feet

    def carry(self, feet: Vec3, by: Vec3, pusher: Solid | None = None) -> Vec3:
        """Move as a thing pushes, which only the level and other fixed things can stop."""
        fixed = [
            it for it in self.nearby if it is not pusher and isinstance(it, ThingSolid) and it.owner.fixed
        ]
        return Slider(self.level, fixed, self.handling, self.shape.half_height).slide(feet, by)[0]

    def _at(self, feet: Vec3) -> Solid:
        return Solid(self.shape, self._centre(feet))

    def _centre(self, feet: Vec3) -> Vec3:
        return (feet[0], feet[1], feet[2] + self.shape.half_height + SKIN)

    def _could_step(self, feet: Vec3, touch: Touch) -> bool:
        """Rule out a step up where that is cheap. It saves five sweeps at a plain wall."""
        solid, handling = touch.solid, self.handling
        if isinstance(solid, ThingSolid) and is_pushed(solid, feet, handling):
            return False
        upright_box = isinstance(solid.shape, Box) and solid.rotation[1] == solid.rotation[2] == 0
        tall = upright_box and solid.bounds[1][2] > feet[2] + handling.step_height + handling.radius
        return not tall and touch.normal[2] > -0.1 and not isinstance(solid.shape, Capsule)

    def _step_up(self, feet: Vec3, by: Vec3, normal: Vec3) -> Vec3 | None:
        height, inwards = self.handling.step_height, scale(_upright(normal), -1)
        if dot(by, inwards) <= 0:
            return None
        if normal[2] < _PERCH + 0.05:
            by = step(by, inwards, max(0.0, _FOOTHOLD - dot(by, inwards)))
        below = self.sweep(feet, (0.0, 0.0, -1.0), 6 * SKIN)
        floor = below.point[2] if below is not None and self.supports(below) else feet[2]
        raised = self.advance(feet, (0.0, 0.0, height))[0]
        over, left, wall = self.advance(raised, by)
        if wall is not None:
            over = self.advance(over, _along(left, [_upright(wall.normal)]))[0]
        landed, _, touch = self.advance(over, (0.0, 0.0, feet[2] - raised[2] - SKIN))
        if touch is None or not self.supports(touch) or landed[2] <= feet[2] + 1e-3:
            return None
        face = top_face_at(touch.solid, touch.point)
        top = touch.point if face is None else step(touch.point, face[0], face[1] - dot(face[0], touch.point))
        return landed if top[2] - floor <= height + 0.05 else None


def is_pushed(solid: ThingSolid, feet: Vec3, handling: Handling) -> bool:
    """Whether walking into it pushes it. What is no higher than half a step is walked over."""
    build = solid.owner.build
    light = 0 < build.mass <= handling.push_mass and build.hinge is None
    return light and solid.bounds[1][2] > feet[2] + handling.step_height / 2


def deflected(velocity: Vec3, walls: Sequence[Vec3]) -> Vec3:
    for wall in walls:
        velocity = step(velocity, wall, max(0.0, -dot(velocity, wall)))
    return ZERO if any(dot(velocity, wall) < -1e-3 for wall in walls) else velocity


def _upright(normal: Vec3) -> Vec3:
    level = unit((normal[0], normal[1], 0.0))
    return (1.0, 0.0, 0.0) if level == ZERO else level


def _along(by: Vec3, walls: Sequence[Vec3]) -> Vec3:
    """What the newest wall leaves of a move: its plane, the crease with an earlier wall, or nothing."""
    *earlier, wall = walls
    left = step(by, wall, max(0.0, -dot(by, wall)))
    for other in earlier:
        if dot(left, other) < -1e-6 and dot(wall, other) < 0.999:
            crease = unit(cross(wall, other))
            left = scale(crease, dot(by, crease))
            if length(left) < 1e-3 or any(dot(left, third) < -1e-6 for third in earlier):
                return ZERO
            return step(left, add(wall, other), 0.005)
    # Slightly outwards, or rounding would make the same wall stop the next sweep.
    return ZERO if length(left) < 1e-3 else step(left, wall, 0.005 * 4 ** len(earlier))
