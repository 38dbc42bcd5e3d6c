"""Finding the targets that a player could mean."""

from __future__ import annotations

import math
from collections.abc import Iterator

import gas
from abilities.interaction.focus.choice import Candidate
from abilities.interaction.request import checks
from abilities.interaction.settings import InteractorSettings
from abilities.interaction.target.interactable import Interactable, Query
from gas.scene import Pawn, Scene
from gas.scene.vectors import Vec3, add, direction, inverse, rotate, rotation, step, sub


def detect(
    user: gas.AbilitySystem, pawn: Pawn, settings: InteractorSettings, cursor: Vec3 | None
) -> list[Candidate]:
    if settings.mode == "volume":
        return list(_in_volume(user, pawn, settings))
    target = pointed_at(user, pawn, settings, cursor)
    return [] if target is None else [_candidate(target.query(user, pawn), 0)]


def pointed_at(
    user: gas.AbilitySystem, pawn: Pawn, settings: InteractorSettings, cursor: Vec3 | None
) -> Interactable | None:
    """The first thing that a line from the eye meets, if that is an interactable."""
    end = step(pawn.eye, cursor or direction(*pawn.view), settings.reach)
    contact = Scene.of(user).trace(pawn.eye, end, settings.sight_channel, ignore=[user])
    return contact.actor.attributes(Interactable) if contact and contact.actor else None


def _in_volume(user: gas.AbilitySystem, pawn: Pawn, settings: InteractorSettings) -> Iterator[Candidate]:
    """The interactables that are in a sphere, ahead of the eye, on screen and in sight. Cheap tests come first."""
    scene, eye, heading = Scene.of(user), pawn.eye, rotation(pawn.view[0])
    to_camera = inverse(rotation(*pawn.view))
    half_width = math.tan(math.radians(settings.field_of_view / 2))
    inside = (scene.near(add(eye, rotate(it.offset, heading)), it.radius) for it in settings.spheres)
    for actor in dict.fromkeys(actor for found in inside for actor in found):
        target = actor.attributes(Interactable)
        if target is None or actor is user:
            continue
        query = target.query(user, pawn)
        ahead, left, up = rotate(sub(query.anchor, eye), to_camera)
        if ahead <= 0:
            continue
        if max(abs(left), abs(up) * settings.aspect) > ahead * half_width:
            continue
        if checks.out_of_sight(query, settings) is None:
            yield _candidate(query, math.degrees(math.atan2(math.hypot(left, up), ahead)))


def _candidate(query: Query, off_centre: float) -> Candidate:
    return Candidate(query, query.target.id, query.distance, query.interactable.settings.priority, off_centre)
