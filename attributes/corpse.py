"""What every machine is told about a dead body. The death ability writes it, and presentation reads it."""

from __future__ import annotations

from collections.abc import Callable

import attrs

import gas
from gas.files import number


@attrs.frozen
class Impulse:
    """The killing hit, as a push on the ragdoll."""

    bone: str
    """The name of the body part that is pushed."""
    point: tuple[float, float, float]
    """Where the hit landed, in the world."""
    push: tuple[float, float, float]
    """Direction times strength, in kg cm/s."""


@attrs.frozen(kw_only=True)
class DeathCamera:
    """Where a dead player's camera watches the body from: a `distance` away and a `height` up, in centimetres."""

    distance: float = number(250.0, 0, 10_000)
    height: float = number(120.0, 0, 10_000)
    blend: float = number(0.6, 0, 60)
    """Seconds for the camera to move there from the eyes."""


class Corpse(gas.AttributeSet):
    """The attribute set of a dead pawn, from which each machine builds its ragdoll.

    The server adds it when the pawn's player dies. It stays after the player has moved on to a new pawn.
    """

    ragdoll = gas.Replicated(False)
    """Whether the body is limp."""
    impulse: gas.Replicated[Impulse | None] = gas.Replicated(None)
    """The killing hit, or None for a death that nothing struck, such as by poison."""
    camera = gas.Replicated(DeathCamera())
    lifetime = gas.Replicated(0.0)
    """Seconds for which the body stays once its player has left it."""


def on_killing_impulse(corpse: gas.AbilitySystem, apply: Callable[[Impulse], object]) -> None:
    """Call `apply` exactly once, when this machine has both the ragdoll and the hit, whichever came first."""

    def check(_: object = None) -> None:
        ragdoll, impulse = corpse[Corpse.ragdoll], corpse[Corpse.impulse]
        if watching and ragdoll and impulse is not None:
            while watching:
                watching.pop().cancel()
            apply(impulse)

    watching = [corpse.watch(Corpse.ragdoll, check), corpse.watch(Corpse.impulse, check)]
    check()
