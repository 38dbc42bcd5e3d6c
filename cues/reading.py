"""From the game's state to the plain values that animation takes."""

from __future__ import annotations

import functools
import logging

import attrs

import gas
from attributes import Tags
from cues.holding import Hold, hold_of
from cues.locomotion import Motion
from cues.settings import STANCES, Layer, RigFile
from gas.files import look_up
from gas.scene import Pawn, Posture
from gas.scene.vectors import Vec3


def motion_of(
    pawn: Pawn,
    position: Vec3,
    posture: Posture | None,
    montage: tuple[str, float] | None,
    before: Motion | None,
) -> Motion:
    """`montage` is one that this machine has started by itself. It shows over the one that is replicated.

    Others' tags are shown sooner than their poses, so what the pose can tell is taken from that.
    """
    player = pawn.controller or pawn.actor
    has, progress = player.has_tag, pawn.progress
    if montage is None and (playing := gas.Animation.playing(player)):
        name, seconds, length = playing
        montage = (name, seconds / length)
    if posture is not None:
        stance = STANCES[posture.index(max(posture[:3]))]
    else:
        stance = "prone" if has(Tags.PRONE) else "crouch" if progress or has(Tags.CROUCHED) else "stand"
    was_climbing = before is not None and before.traversal is not None and before.traversal[0] == "climb"
    climbs = has(Tags.CLIMBING) or (was_climbing and not has(Tags.VAULTING))
    return Motion(
        position,
        pawn.yaw,
        pawn.view,
        pawn.velocity,
        pawn.grounded,
        pawn.accelerating,
        stance,
        ("climb" if climbs else "vault", min(1.0, progress)) if progress else None,
        montage,
        has(Tags.RELOADING),
        posture,
    )


@functools.lru_cache(maxsize=1024)
def layer_named(rig: RigFile, name: str, left_hand: Vec3 | None, muzzle: Vec3 | None) -> tuple[Layer, Hold]:
    """A layer, with any sockets that the weapon in it has of its own."""
    layer = look_up(rig.layers, name)
    if layer is None:
        known = ", ".join(rig.layers)
        logging.getLogger("gas").warning("the rig has no animation layer %r; it has %s", name, known)
        layer = rig.layers[rig.default_layer]
    layer = attrs.evolve(layer, left_hand=left_hand or layer.left_hand, muzzle=muzzle or layer.muzzle)
    return layer, hold_of(layer)
