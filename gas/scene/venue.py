"""Filling a level with its actors and players, and moving the match to another."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from gas._base.errors import UsageError, suggest
from gas._definitions.attributes import AttributeSet, Replicated
from gas.scene.level import Loose, Platform, Spawn
from gas.scene.routes import Route
from gas.scene.shapes import Box

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas.scene.pawns import Pawn
    from gas.scene.scene import Scene


class Venue(AttributeSet):
    """On the one actor named `level`: which level is played, and how many were before it."""

    level: Replicated[tuple[str, int]] = Replicated(("", 0), transient=True)


def begin(scene: Scene) -> None:
    scene.world.spawn("level", [Venue(level=(scene.level.name, 0))])
    _populate(scene)


def travel(scene: Scene, level: str, keep: Collection[AbilitySystem]) -> None:
    scene.world._runtime.geometry.begin()
    venue = next(actor for actor in scene.world.actors if actor.has_attributes(Venue))
    for actor in scene.world.actors:
        stays = actor in scene._possessed or actor._actor.peer is not None or actor is venue or actor in keep
        if not stays:
            actor.despawn()
    venue.set(Venue.level, (level, scene._visit + 1))
    scene._sync(venue)
    _populate(scene)
    for actor in tuple(scene._possessed):
        scene.restart(actor)


def spawn_point(scene: Scene, name: str, but: Pawn | None = None) -> Spawn:
    """Of those with the name, the one farthest from any pawn."""
    known = [spawn.name for level in scene._levels for spawn in level.spawns]
    wanted = name.casefold()
    if name and wanted not in map(str.casefold, known):
        raise UsageError(f"no level has a spawn point {name!r}{suggest(name, known)}")
    others = [pawn.position for pawn in scene.pawns if pawn is not but and "move" in pawn.blocks]
    choices = [spawn for spawn in scene.level.spawns if spawn.name.casefold() == wanted] or scene.level.spawns
    return max(choices, key=lambda it: min((math.dist(it.at, other) for other in others), default=0.0))


def _populate(scene: Scene) -> None:
    def spawn(it: Platform | Loose, **more: Any) -> None:
        scene.spawn(it.name, it.at, Box(it.size), yaw=it.yaw, surface=it.surface, blocks=it.blocks, **more)

    for platform in scene.level._file.platform:
        spawn(platform, route=Route((platform.at, *platform.to), platform.speed, platform.wait, loop=True))
    for body in scene.level._file.body:
        spawn(body, mass=body.mass)
    for placed in scene._placed():
        place = scene._levels._kinds[placed.kind].place
        scene.world._runtime.call(placed.kind, place, scene, placed, placed.settings)
