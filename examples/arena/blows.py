"""Who hurt whom, and from where, as far as this machine has been told."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import cues
import gas
from attributes import Tags
from gas.scene import Scene
from gas.scene.vectors import Vec3, step

_FAR = 1e6
_BODY = 200.0
"""How much farther from the feet than its radius a blast can be, and still reach the body."""


class Blows(deque[gas.Cue]):
    """One machine's damage cues since its HUD last looked."""

    def __init__(self, _: Scene) -> None:
        super().__init__(maxlen=64)


def handlers() -> gas.CueHandlers:
    """The kit's, and one that keeps the damage cues."""
    kept = cues.handlers()
    kept.on(Tags.DAMAGE_CUE)(lambda cue: Scene.of(cue.target).part(Blows).append(cue))
    return kept


def weapon_behind(context: object) -> str:
    causer = context.causer if isinstance(context, gas.Context) else None
    return causer if isinstance(causer, str) else ""


class Origin(NamedTuple):
    point: Vec3
    is_rough: bool = False
    """Whether only the side is known."""


def origin_of(blow: gas.Cue, impacts: Sequence[cues.Impact]) -> Origin | None:
    """Where damage came from. `impacts` are those of the same frame.

    Nothing is sent for this. An attacker who is out of view is not placed, so the side of the body that was struck
    has to do.
    """
    victim, scene = blow.target, Scene.of(blow.target)
    if (pawn := scene.pawn(victim)) is None:
        return None
    struck = next((it for it in impacts if it.actor is victim), None)
    blasts = (it for it in impacts if it.name.startswith("Cue.Explosion"))
    blast = next((it for it in blasts if math.dist(it.position, pawn.position) < it.radius + _BODY), None)
    if blast is not None and struck is None:
        return Origin(blast.position)
    attacker = blow.context.instigator if blow.context else None
    if attacker is not None and attacker is not victim and attacker.in_view:
        if thing := scene.pawn(attacker) or scene.thing(attacker):
            return Origin(thing.position)
    return None if struck is None else Origin(step(pawn.position, struck.normal, _FAR), is_rough=True)
