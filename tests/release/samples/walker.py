"""The part of the samples' game that has a level. It is never edited."""

import attrs

import gas
from gas.scene import Avatar, Ball, placeable


class Walker(Avatar):
    speed = gas.Attribute(400, moves=True)

    def intent(self, pawn):
        return super().intent(pawn)._replace(speed=self.owner[Walker.speed])


class Lamp(gas.AttributeSet):
    lit = gas.Replicated(False)


@attrs.frozen
class LampSettings:
    lit: bool = False


@placeable("lamp", LampSettings)
def lamp(scene, placed, settings):
    scene.spawn(placed.name, placed.at, Ball(20), placed=placed, attributes=[Lamp(lit=settings.lit)])


bog = gas.Effect("bog", duration=gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])
