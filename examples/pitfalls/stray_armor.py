"""Armor is worked out outside the damage calculation. Here no source of damage ever sees the armor."""

import gas
from attributes import Vitals
from effects import calculate_damage, deal_damage

__all__ = ["Stab", "Vitals", "burn"]

burn = gas.Effect("burn", duration=1, period=0.5, execute_on_apply=False, executions=[calculate_damage])


class Stab(gas.Ability):
    async def activate(self) -> None:
        deal_damage(self.owner.world.actors[-1], 40, self.owner)
