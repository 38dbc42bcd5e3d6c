"""Whether news of a scene's motion has reached a client, and whether it then agrees with the server.

Poses go by datagram, are drawn late, and never stop while anything moves. So the lab's counts of reliable
messages say nothing of them. This is imported only for a lab with levels.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from gas._prediction.server.timeline import Timeline
from gas.lab.links import LabLink
from gas.scene import Pawn, Scene, Thing, Vec3
from gas.scene.mover import Mover

if TYPE_CHECKING:
    from gas.lab.simulation import Simulation

_GRAIN = 1.0
"""Centimetres by which an observer may be off, since the poses that she is sent are rounded."""
_LAST_WORD = 3
"""After this many quiet reports a mover's last word has been sent, reliably."""


class Gap(NamedTuple):
    """One thing in two places."""

    actor: str
    hers: Vec3
    servers: Vec3


def awaited_motion(lab: Simulation, link: LabLink) -> Callable[[], list[str]]:
    """Note what moves now. The function that it gives names those of which this client has yet to show that much."""
    truth, seen, now = Scene.of(lab.server.world), Scene.of(link.client.world), lab.server.world._clock.now
    moving = {thing: mover._time if (mover := _owners(thing, link)) else now for thing in truth._stirred}
    posed: dict[Thing, int] = {}
    """The first later pose that has reached her. Until she draws it, she is between it and an older one."""

    def is_shown(thing: Thing, time: int) -> bool:
        hers = seen._things.get(thing.actor.id)
        if hers is None or not thing.actor.alive:
            return True
        told_all = thing not in truth._stirred and not (lab.server._replicator.touched or link.down.backlog)
        if (mover := _owners(thing, link)) is not None:
            guess = seen._movers.get(seen.world._runtime.actors.front(mover.system.id))  # type: ignore[arg-type]
            heard = guess is not None and guess._word_time > time and guess._word is None
            return heard or (told_all and mover.quiet >= _LAST_WORD)
        if told_all or _track_end(hers) > time:
            posed.setdefault(thing, _track_end(hers))
        return seen.world._clock.now - seen._delay >= posed.get(thing, math.inf)

    def unshown() -> list[str]:
        for thing in [
            it for it, time in moving.items() if link.client.left is not None or is_shown(it, time)
        ]:
            del moving[thing]
        return [thing._target.name for thing in moving]

    return unshown


def gaps(lab: Simulation, link: LabLink) -> Iterator[Gap]:
    """On a quiet link, what has come to rest on the server and is somewhere else on the client."""
    truth, seen = Scene.of(lab.server.world), Scene.of(link.client.world)
    for thing in truth.things:
        hers = seen._things.get(thing.actor.id)
        if hers is None or thing in truth._stirred or thing._journey is not None:
            continue
        if (mover := _owners(thing, link)) is not None:
            assert isinstance(hers, Pawn)
            apart = _is_astray(mover, hers._mover)
        else:
            drawn = seen.world._clock.now - seen._delay >= _track_end(hers)
            apart = drawn and _distance(thing, hers) > _GRAIN
        if apart:
            yield Gap(thing._target.name, hers.position, thing.position)


def _owners(thing: Thing, link: LabLink) -> Mover | None:
    """The server's mover, if this is a pawn that the link's player predicts."""
    mover = thing._mover if isinstance(thing, Pawn) else None
    return (
        mover
        if mover is not None and mover.system._actor.peer is link.connection._timeline is not None
        else None
    )


def _is_astray(truth: Mover, guess: Mover | None) -> bool:
    """She is ahead of the server, so while she moves she may be right, until all her saved moves are wrong."""
    timeline, pawn = truth.system._actor.peer, truth.pawn
    assert isinstance(timeline, Timeline)
    if pawn is None or pawn._motion is None or truth.quiet < _LAST_WORD or truth._ran != timeline.ran:
        return False
    if guess is None or guess.pawn is None or guess.pawn._motion is None or guess._word is not None:
        return False
    if not guess._moving:
        return not guess._agree(guess.pawn._motion, pawn._motion)
    results = [it.result for it in guess._saved if it.result is not None]
    return len(results) == guess._saved.maxlen and not any(guess._agree(it, pawn._motion) for it in results)


def _track_end(thing: Thing) -> int:
    return (thing._trail if isinstance(thing, Pawn) else thing._track).end


def _distance(truth: Thing, seen: Thing) -> float:
    """A platform is at another point of its way on each machine, so a rider is measured from it."""
    if isinstance(truth, Pawn) and isinstance(seen, Pawn):
        ours, hers = truth._state, seen._state
        return math.dist(ours.position, hers.position) if ours.base == hers.base else math.inf
    return math.dist(truth.position, seen.position)
