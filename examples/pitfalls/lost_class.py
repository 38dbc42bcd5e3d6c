"""A change of class keeps the old abilities, or is lost on travel. Here a class is one set, on the player."""

import gas
from abilities.classes import Classes, PlayerClass, TakeClass, choose_class
from abilities.locomotion import runner


class Cloak(gas.Ability):
    passive = True
    owned_tags = ["State.Cloaked"]

    async def activate(self) -> None:
        await self.wait(gas.INFINITE)


class Barrage(gas.Ability):
    input = "special"


class BecomeHeavy(gas.Ability):
    net = "server"

    async def activate(self) -> None:
        choose_class(self.owner, "heavy")


class Ranks(Classes):
    offered = (
        PlayerClass("scout", gas.AbilitySet(abilities=[Cloak])),
        PlayerClass("heavy", gas.AbilitySet(abilities=[Barrage])),
    )


recruit = gas.AbilitySet(attributes=[*runner.attributes, Ranks], abilities=[TakeClass, BecomeHeavy])
