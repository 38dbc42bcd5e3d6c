"""What the files of effects in these tests name."""

import attrs

import gas


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100, min=0)
    armor = gas.Attribute(0)
    power = gas.Attribute(10)
    mood = gas.Replicated("calm")


class Hero(Vitals):
    power = gas.Attribute(20)


class Scream(gas.Ability):
    pass


class Roll(gas.Ability):
    pass


@attrs.frozen
class Icon(gas.EffectComponent):
    file: str
    size: int = 16


stun = gas.Effect("stun", duration=1, granted_tags=["State.Stunned"])
POWER = gas.FromAttribute(Vitals.power, snapshot=True)
ARMOR = gas.FromAttribute(Vitals.armor, of="target")


def is_flammable(inputs):
    return True


def by_level(inputs):
    return inputs.level


@gas.calculation(POWER)
def half_power(inputs):
    return inputs[POWER] / 2


@gas.execution(POWER, ARMOR)
def damage(inputs):
    yield gas.Modifier(Vitals.health, "add", inputs[ARMOR] - inputs[POWER])


def heal(inputs):
    yield gas.Modifier(Vitals.health, "add", 1)
