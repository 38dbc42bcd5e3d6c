"""What is in the way of a move.

A client draws other pawns, doors and crates some time behind, between the poses that it is sent, and its own pawn bumps
into them there. The server runs that move later, and looks back to the same poses. So both get the same result.

Two who run at each other would then each meet the other too late, and pass through. So a pawn that is coming closer
counts as being where it will have got to by the time of the move, but no further than touching.
"""

from __future__ import annotations

import math

from gas._base.clock import FLICKS
from gas.scene.entities import Entities, Entity, ThingSolid
from gas.scene.motion import Move
from gas.scene.sliding import SKIN
from gas.scene.solids import Bounds, Solid, overlap
from gas.scene.vectors import Vec3, step

_SLACK = 10.0
_SAME_SPOT = 1.0
_PADDING = 35.0
"""About how far a sprinter goes between the first and the last move of a report."""
_FASTEST = 1500.0
"""In cm/s. A pawn that comes faster may be missed."""


def obstacles(entities: Entities, bounds: Bounds, pawn: Entity | None, feet: Vec3, move: Move) -> list[Solid]:
    """The solids of the things within the bounds, but the pawn's own. `feet` are that pawn's."""
    timing, player = entities.timing, None if pawn is None else pawn.target._actor.peer
    shown, lead = move.time - timing.delay, (timing.delay + move.lag) / FLICKS
    if player is None:
        near = (it for it in entities.grid.within(bounds, timing.clock.now) if it is not pawn)
        solids = (it.obstacle(move.time, None) for it in near if it.is_over(bounds))
        return [it for it in solids if it is not None and overlap(bounds, it.bounds)]
    assert pawn is not None
    found: list[Solid] = []
    for other in _neighbours(entities, bounds, pawn, shown, lead):
        if other.journey is not None or other.target._actor.peer is player:
            solid = other.obstacle(move.time, None)
        elif not other.may_block(bounds, shown, lead):
            continue
        else:
            solid = other.obstacle(move.time, shown)
            if solid is not None and other.build.pawn and pawn.build.shape is not None:
                room = pawn.build.shape.half[0] + solid.shape.half[0] + SKIN
                at = _met_at(solid, feet, room, lead)
                if math.dist(at[:2], feet[:2]) < _SAME_SPOT:
                    at = step(at, _side_of(other, pawn), _SLACK)
                solid = other.solid_at(solid.shape, at, solid.rotation, solid.velocity)
        if solid is not None and overlap(bounds, solid.bounds):
            found.append(solid)
    return found


def _neighbours(entities: Entities, bounds: Bounds, pawn: Entity, shown: int, lead: float) -> list[Entity]:
    """All that may be in the way. Pawns go straight from one report to the next, so one search serves until then."""
    interval, ((west, south, _), (east, north, _)) = entities.timing.interval, bounds
    when, player = (
        (shown // interval, lead, entities.grid.jumps, entities.poses_heard),
        pawn.target._actor.peer,
    )
    if pawn.neighbours is not None:
        searched_when, (low, high), near = pawn.neighbours
        if (
            searched_when == when
            and low[0] <= west
            and low[1] <= south
            and east <= high[0]
            and north <= high[1]
        ):
            return near
    padded = (west - _PADDING, south - _PADDING, 0.0), (east + _PADDING, north + _PADDING, 0.0)
    far = _FASTEST * lead + _PADDING
    wider = (west - far, south - far, 0.0), (east + far, north + far, 0.0)
    near = [
        it
        for it in entities.grid.within(wider, (shown // interval - 1) * interval)
        if it is not pawn
        and (not it.build.pawn or it.target._actor.peer is player or it.may_block(padded, shown, lead))
    ]
    pawn.neighbours = (when, padded, near)
    return near


def _side_of(other: Entity, pawn: Entity) -> Vec3:
    """Two pawns on one spot must part in opposite directions, or each would keep backing away from the other's past."""
    angle = other.id + pawn.id + math.pi * (other.id > pawn.id)
    return (math.cos(angle), math.sin(angle), 0.0)


def _met_at(other: ThingSolid, feet: Vec3, room: float, lead: float) -> Vec3:
    """Where another pawn's capsule counts as being. `room` is how far apart the two are when they touch."""
    (x, y, z), (east, north, _) = other.position, other.velocity
    apart = math.hypot(x - feet[0], y - feet[1])
    if apart >= room or not apart or feet[2] > z:
        return step(
            other.position,
            (east, north, 0.0),
            _time_to_touch(other.position, other.velocity, feet, room, lead),
        )
    # Each closes a gap, or backs out of an overlap, before it hears that the other has too. So a slight one must stand.
    far = min(room, apart + _SLACK) / apart
    return (feet[0] + (x - feet[0]) * far, feet[1] + (y - feet[1]) * far, z)


def _time_to_touch(start: Vec3, velocity: Vec3, feet: Vec3, room: float, most: float) -> float:
    """Seconds, up to `most`, until a pawn is within `room` of the feet or is passing them. 0 if it is going away."""
    x, y, speed = feet[0] - start[0], feet[1] - start[1], math.hypot(*velocity[:2])
    ahead = (x * velocity[0] + y * velocity[1]) / speed if speed else 0.0
    if ahead <= 0:
        return 0.0
    depth = room * room - (x * x + y * y - ahead * ahead)
    return max(0.0, min(most, (ahead - math.sqrt(max(0.0, depth))) / speed))
