"""A hero's numbers, and what damage does to them."""

import gas


class Stats(gas.AttributeSet):
    health = gas.Attribute(100, min=0, max=100)
    mana = gas.Attribute(100, min=0, max=100)
    max_shield = gas.Attribute(0, min=0)
    shield = gas.Attribute(0, min=0, max=max_shield)
    power = gas.Attribute(1, min=0)
    life_steal = gas.Attribute(0, min=0)
    damage = gas.Attribute(meta=True)

    def after_execute(self, executed: gas.Executed) -> None:
        """The shield soaks what it can, health takes the rest, and the attacker steals a share of that."""
        if executed.attribute is Stats.damage:
            soaked = min(self.damage, self.shield)
            wound = min(self.damage - soaked, self.health)
            self.owner.add_base(Stats.shield, -soaked)
            self.owner.add_base(Stats.health, -wound)
            if self.shield == 0:
                self.owner.remove("Buff.Shield")

            attacker = executed.source
            if attacker is not self.owner:
                attacker.add_base(Stats.health, wound * attacker[Stats.life_steal])
