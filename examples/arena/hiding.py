"""Whom a player may be shown, and named."""

from __future__ import annotations

from collections.abc import Sequence

import cues
import gas
from gas.scene import Scene, Solid


def is_hidden(actor: gas.AbilitySystem, me: gas.AbilitySystem, rules: gas.Visibility | None) -> bool:
    """By the game's tags. A client is not sent such an actor, but a listen host knows everything."""
    if rules is None or actor is me or _side_of(actor) == _side_of(me) != "":
        return False
    return any(map(actor.has_tag, rules.hidden_by)) and not any(map(actor.has_tag, rules.revealed_by))


def is_in_the_open(
    figure: cues.Figure, camera: cues.Camera, me: gas.AbilitySystem, smoke: Sequence[Solid]
) -> bool:
    """Whether both head and chest are in sight. A name over someone who only peeps from cover would give it away."""
    scene, ignored = Scene.of(me), [me, figure.pawn.actor]
    parts = (figure.bones[cues.BONES.index(it)].point(cues.RIG.bones[it].centre) for it in ("head", "chest"))
    eye = camera.position
    return not any(
        scene.trace(eye, point, "sight", ignore=ignored) or any(it.crosses(eye, point) for it in smoke)
        for point in parts
    )


def _side_of(actor: gas.AbilitySystem) -> str:
    team = actor.attributes(gas.Team)
    return team.side if team else ""
