"""Asking a scene what is where: traces, sweeps and overlaps."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable

import attrs

from gas._base.clock import to_flicks
from gas._base.errors import UsageError, check_choice
from gas._core.effects.spec import Hit
from gas._core.system import AbilitySystem
from gas.scene import bullet
from gas.scene.collider import meet
from gas.scene.entities import Entities, Entity, ThingSolid
from gas.scene.pawn_entity import PawnEntity
from gas.scene.shapes import CHANNELS, Channel, Round
from gas.scene.solids import Solid, around
from gas.scene.vectors import ZERO, Vec3, length, scale, step, sub


@attrs.frozen
class Contact:
    """Where a trace or a sweep first met something."""

    point: Vec3
    normal: Vec3
    distance: float
    """How far the ray, or the shape's centre, had gone."""
    actor: AbilitySystem | None
    """The actor that was met, or None for the level. For a pawn, it is the actor that possesses it."""
    part: str | None
    """The name of the hitbox that was met, such as `head`, or None."""
    surface: str

    @property
    def hit(self) -> Hit:
        """The same as a `gas.Hit`, for an effect's context."""
        return Hit(self.actor, self.point, self.normal, self.surface, self.part)


def first_contact(
    entities: Entities,
    shape: Round | None,
    start: Vec3,
    end: Vec3,
    channel: Channel,
    ignore: Collection[AbilitySystem | None],
    rewind: float = 0.0,
    among: Iterable[Entity | Solid] | None = None,
) -> Contact | None:
    """What a swept shape, or with None a ray, meets first."""
    if channel not in CHANNELS:
        check_choice("a channel", channel, CHANNELS)
    if len(start) != 3 or len(end) != 3 or not (reach := math.dist(start, end)) < 1e9:
        raise UsageError(f"a query goes between two finite points of three numbers, not {start} and {end}")
    if reach < 1e-6:
        return None
    heading, half, touch = scale(sub(end, start), 1 / reach), ZERO if shape is None else shape.half, None
    timing, thick = entities.timing, length(half)
    back = to_flicks(rewind) if timing.runtime.authority else 0
    if among is None:
        if (touch := entities.level.colliders[channel].first(shape, start, heading, reach)) is not None:
            reach = max(touch.distance, 1e-3)
        since = timing.clock.now - back - timing.interval
        among = entities.grid.along(start, step(start, heading, reach), half[0], since)
    viewer = next(iter(ignore), None)
    for it in among:
        if isinstance(it, Solid):
            nearer = meet(it, shape, start, heading, reach) if channel in it.blocks else None
        elif it.miss(start, heading, reach, own := it.rewind_for(viewer, back)) < thick and not _ignored(
            it, ignore
        ):
            nearer = it.touch(channel, shape, start, heading, reach, own)
        else:
            continue
        if nearer and nearer.distance <= reach:
            touch, reach = nearer, max(nearer.distance, 1e-3)
    if touch is None:
        return None
    distance, point, normal, solid = touch
    actor, part = (solid.owner.target, solid.part) if isinstance(solid, ThingSolid) else (None, None)
    return Contact(point, normal, distance, actor, part, solid.surface)


def is_blocked(
    entities: Entities, probe: Solid, channel: Channel, ignore: Collection[AbilitySystem | None]
) -> bool:
    return entities.level.colliders[channel].way_out(probe) is not None or any(
        bullet.way_out(probe, solid)
        for solid in entities.solids_within(probe.bounds, channel, entities.timing.timeline_now(), None)
        if isinstance(solid, ThingSolid) and not _ignored(solid.owner, ignore)
    )


def actors_near(entities: Entities, centre: Vec3, radius: float) -> list[AbilitySystem]:
    found = []
    for entity in entities.grid.within(around(centre, centre, (radius, radius, radius))):
        if math.dist(entity.centre, centre) > radius + entity.spread:
            continue
        x, y, z = entity.position
        if isinstance(entity, PawnEntity):
            z = max(z, min(z + 2 * entity.shape.half[2], centre[2]))
        if math.dist((x, y, z), centre) <= radius:
            found.append(entity.target)
    return sorted(found, key=lambda actor: actor.id)


def _ignored(owner: Entity, ignore: Collection[AbilitySystem | None]) -> bool:
    return owner.actor in ignore or owner.target in ignore
