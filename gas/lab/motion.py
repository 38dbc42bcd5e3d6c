"""Whether news of motion has reached a client, and whether it then agrees with the server.

Poses go by datagram, are drawn late, and never stop while anything moves. So the lab's counts of reliable
messages say nothing of them.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeAlias

from gas._core.cues.cue import Vector
from gas._movement.mover import QUIET_REPORTS, Mover
from gas._movement.reporting import Reported, Reporting
from gas._prediction.server.timeline import Timeline
from gas._world import World
from gas.lab.links import LabLink
from gas.lab.simulation import Simulation

_Mover: TypeAlias = Mover[Any, Any]
_Reporting: TypeAlias = Reporting[Reported, _Mover]


class Gap(NamedTuple):
    """One thing in two places."""

    actor: str
    on_client: Vector
    on_server: Vector


def awaited_motion(sim: Simulation, link: LabLink) -> Callable[[], list[str]]:
    """Note what moves now. The function that it gives names those of which this client has yet to show that much."""
    server, client = reporting_of(sim.server.world), reporting_of(link.client.world)
    now, sending = server.timing.clock.now, server.moving
    awaited = {it: mover.time if (mover := _owned_mover(server, it, link)) else now for it in sending}
    arrived: dict[Reported, int] = {}
    """The time of the first later pose to reach the client, which shows an older one until it draws that time."""

    def is_shown(thing: Reported, time: int) -> bool:
        copy = client.by_id.get(thing.id)
        if copy is None or not thing.actor.alive:
            return True
        told_all = thing not in sending and not (sim.server._replicator.touched or link.down.backlog)
        if (mover := _owned_mover(server, thing, link)) is not None:
            owners = client.movers.get(copy.target)
            compared = owners is not None and owners.reported_time > time and owners.pending is None
            return compared or (told_all and mover.quiet_reports >= QUIET_REPORTS)
        if told_all or copy.track_end > time:
            arrived.setdefault(thing, copy.track_end)
        return client.timing.clock.now - client.timing.delay >= arrived.get(thing, math.inf)

    def unshown() -> list[str]:
        for thing, time in tuple(awaited.items()):
            if link.client.left is not None or is_shown(thing, time):
                del awaited[thing]
        return [thing.target.name for thing in awaited]

    return unshown


def gaps(sim: Simulation, link: LabLink) -> Iterator[Gap]:
    """On a quiet link, what has come to rest on the server and is somewhere else on the client."""
    server, client = reporting_of(sim.server.world), reporting_of(link.client.world)
    for thing in tuple(server.by_id.values()):
        copy = client.by_id.get(thing.id)
        if copy is None or thing in server.moving:
            continue
        if (mover := _owned_mover(server, thing, link)) is not None:
            apart = _is_mispredicted(mover, client.movers.get(copy.target))
        else:
            drawn = client.timing.clock.now - client.timing.delay >= copy.track_end
            apart = drawn and thing.is_apart_from(copy)
        if apart:
            yield Gap(thing.target.name, copy.position, thing.position)


def reporting_of(world: World) -> _Reporting:
    reporting: _Reporting = world.space.reporting  # type: ignore[attr-defined]
    return reporting


def _owned_mover(server: _Reporting, thing: Reported, link: LabLink) -> _Mover | None:
    """The server's mover, if this is a pawn that the link's player predicts."""
    mover = server.movers.get(thing.target)
    return mover if mover is not None and mover.actor.peer is link.connection._timeline is not None else None


def _is_mispredicted(server: _Mover, client: _Mover | None) -> bool:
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
