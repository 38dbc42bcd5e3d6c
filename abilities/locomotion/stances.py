"""Standing, crouched and prone. An ability holds the wish, and the capsule rises once there is room."""

import gas
from abilities.locomotion.wishes import Wish
from attributes import Tags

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


class Stand(gas.Ability):
    """The ability that ends a crouch or lying prone, on the input `stand`. The capsule rises once there is room."""

    input = "stand"
    tags = [f"{_STANCE}.Stand"]
    cancels = [_STANCE]
