"""Standing, crouched and prone. An ability holds the wish, and the capsule rises once there is room."""

import gas
from abilities.locomotion.character import Character, movement_of
from abilities.locomotion.wishes import Wish
from attributes import Tags
from gas.scene import Scene

_STANCE = "Ability.Move.Stance"


class Crouch(gas.Ability):
    """The ability that keeps a character crouched while the input `crouch` is held."""

    input = "crouch"
    tags = [f"{_STANCE}.Crouch", Tags.WHILE_HELD]
    cancels = [_STANCE]
    owned_tags = [Wish.CROUCH]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        """Hold the stance until the input is released."""
        await self.wait_release()


class GoProne(gas.Ability):
    """The ability that keeps a character prone, from one press of the input `prone` to the next."""

    input = "prone"
    tags = [f"{_STANCE}.Prone"]
    cancels = [_STANCE]
    owned_tags = [Wish.PRONE]
    blocked_tags = [Tags.FALLING, Tags.VAULTING, Tags.CLIMBING]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        """Hold the stance until the next press."""
        await self.wait_press()

    def after_load(self) -> None:
        """A save has the capsule's size, and a capsule stays down only while this runs."""
        owner = self.owner
        pawn = Scene.of(owner).pawn(owner) if owner.has_attributes(Character) else None
        if pawn is not None and pawn.half_height < movement_of(owner).prone.half_height + 0.5:
            owner.activate(type(self))


class Stand(gas.Ability):
    """The ability that ends a crouch or lying prone, on the input `stand`. The capsule rises once there is room."""

    input = "stand"
    tags = [f"{_STANCE}.Stand"]
    cancels = [_STANCE]
