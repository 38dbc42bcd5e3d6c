"""Health and armor, and the one path by which damage and healing reach health."""

import gas
from attributes.tags import Tags


class Vitals(gas.AttributeSet):
    """The attribute set for health and armor.

    Effects reach `health` through `damage` and `healing`, which the dead ignore.
    """

    max_health = gas.Attribute(100, min=1)
    health = gas.Attribute(100, min=0, max=max_health)

    armor = gas.Attribute(0, min=0)
    armor_constant = gas.Attribute(100, min=1)
    """The armor that halves damage."""
    armor_cap = gas.Attribute(0.8, min=0, max=1)
    """The largest share of damage that any armor stops."""
    armor_penetration = gas.Attribute(0, min=0, max=100)
    """The percentage of a target's armor that this actor's hits ignore."""

    damage = gas.Attribute(min=0, meta=True)
    """A meta attribute: what an effect adds to it is taken from health. Armor is not applied here."""
    healing = gas.Attribute(min=0, meta=True)
    """A meta attribute: what an effect adds to it is added to health."""

    friendly_fire: bool = True
    """Whether the damage of a teammate counts. Set it in a subclass, or on an actor's own set on the server."""

    def after_execute(self, executed: gas.Executed) -> None:
        """Move `damage` or `healing` into health, unless the owner is dead."""
        if self.owner.has_tag(Tags.DEAD):
            return
        if executed.attribute is Vitals.damage:
            self.owner.add_base(Vitals.health, -self.damage)
        elif executed.attribute is Vitals.healing:
            self.owner.add_base(Vitals.health, self.healing)

    def after_change(self, change: gas.Change[float]) -> None:
        """Send `Tags.OUT_OF_HEALTH` when health reaches 0.

        Only the authority runs this, so a prediction kills nobody.
        """
        if change.attribute is Vitals.health and change.new == 0:
            blow = change.spec.context if change.spec else gas.Context()
            self.owner.send_event(Tags.OUT_OF_HEALTH, blow, source=blow.instigator)
