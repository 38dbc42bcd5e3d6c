"""What movement reads."""

import gas


class Mobility(gas.AttributeSet):
    """The attribute set for how fast a character goes, and the stamina that a sprint or a totem spends."""

    move_speed = gas.Attribute(600, min=0, max=10_000, moves=True)
    """Forward at the kit's walk, in cm/s. Every speed of a movement file is scaled by its ratio to 600."""
    max_stamina = gas.Attribute(100, min=0, owner_only=True)
    stamina = gas.Attribute(100, min=0, max=max_stamina, owner_only=True)
