"""Whether news of a scene's motion has reached a client, and whether it then agrees with the server.

Poses go by datagram, are drawn late, and never stop while anything moves. So the lab's counts of reliable
messages say nothing of them. This is imported only for a lab with levels.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gas._movement.mover import QUIET_REPORTS
from gas._prediction.server.timeline import Timeline
from gas._world import World
from gas.lab.links import LabLink
from gas.lab.simulation import Simulation
from gas.scene import Scene, Vec3
from gas.scene.entities import Entity
from gas.scene.mover import CapsuleMover
from gas.scene.pawn_entity import PawnEntity
from gas.scene.state import SceneState

_TOLERANCE = 1.0
"""Centimetres by which an observer may be off, since the poses that it is sent are rounded."""


class Gap(NamedTuple):
    """One thing in two places."""

    actor: str
    on_client: Vec3
    on_server: Vec3


def awaited_motion(sim: Simulation, link: LabLink) -> Callable[[], list[str]]:
    """Note what moves now. The function that it gives names those of which this client has yet to show that much."""
    server, client = _state_of(sim.server.world), _state_of(link.client.world)
    now, sending = server.timing.clock.now, server.entities.moving
    awaited = {it: mover.time if (mover := _owned_mover(server, it, link)) else now for it in sending}
    arrived: dict[Entity, int] = {}
    """The time of the first later pose to reach the client, which shows an older one until it draws that time."""

    def is_shown(entity: Entity, time: int) -> bool:
        copy = client.entities.by_id.get(entity.id)
        if copy is None or not entity.actor.alive:
            return True
        told_all = entity not in sending and not (sim.server._replicator.touched or link.down.backlog)
        if (mover := _owned_mover(server, entity, link)) is not None:
            owners = client.movers.get(copy.target)
            compared = owners is not None and owners.reported_time > time and owners.pending is None
            return compared or (told_all and mover.quiet_reports >= QUIET_REPORTS)
        if told_all or copy.track_end > time:
            arrived.setdefault(entity, copy.track_end)
        return client.timing.clock.now - client.timing.delay >= arrived.get(entity, math.inf)

    def unshown() -> list[str]:
        for entity, time in tuple(awaited.items()):
            if link.client.left is not None or is_shown(entity, time):
                del awaited[entity]
        return [entity.target.name for entity in awaited]

    return unshown


def gaps(sim: Simulation, link: LabLink) -> Iterator[Gap]:
    """On a quiet link, what has come to rest on the server and is somewhere else on the client."""
    server, client = _state_of(sim.server.world), _state_of(link.client.world)
    for entity in tuple(server.entities.by_id.values()):
        copy = client.entities.by_id.get(entity.id)
        if copy is None or entity in server.entities.moving or entity.journey is not None:
            continue
        if (mover := _owned_mover(server, entity, link)) is not None:
            apart = _is_mispredicted(mover, client.movers.get(copy.target))
        else:
            drawn = client.timing.clock.now - client.timing.delay >= copy.track_end
            apart = drawn and _distance(entity, copy) > _TOLERANCE
        if apart:
            yield Gap(entity.target.name, copy.position, entity.position)


def _state_of(world: World) -> SceneState:
    return Scene.of(world)._state


def _owned_mover(server: SceneState, entity: Entity, link: LabLink) -> CapsuleMover | None:
    """The server's mover, if this is a pawn that the link's player predicts."""
    mover = server.movers.get(entity.target)
    return mover if mover is not None and mover.actor.peer is link.connection._timeline is not None else None


def _is_mispredicted(server: CapsuleMover, client: CapsuleMover | None) -> bool:
    """A client that still moves may only be ahead of the server. It is wrong once all its saved moves disagree."""
    timeline, actual = server.actor.peer, None if server.pawn is None else server.pawn.motion
    assert isinstance(timeline, Timeline)
    if actual is None or server.quiet_reports < QUIET_REPORTS or server.commands_seen != timeline.ran:
        return False
    if client is None or client.pawn is None or client.pawn.motion is None or client.pending is not None:
        return False
    if not client.was_moving:
        return not client.agree(client.pawn.motion, actual)
    results = [it.result for it in client.saved if it.result is not None]
    return len(results) == client.saved.maxlen and not any(client.agree(it, actual) for it in results)


def _distance(entity: Entity, copy: Entity) -> float:
    """A platform is at another point of its way on each machine, so a rider is measured from it."""
    if isinstance(entity, PawnEntity) and isinstance(copy, PawnEntity):
        one, other = entity.pawn_pose, copy.pawn_pose
        return math.dist(one.position, other.position) if one.base == other.base else math.inf
    return math.dist(entity.position, copy.position)
