"""Clearing an actor away when its time is up: a corpse, a dropped weapon or a totem."""

import gas


class Expire(gas.Ability):
    """Despawns its owner. Its source is the seconds to wait."""

    net = "server"

    async def activate(self) -> None:
        await self.wait(self.source_as(float))
        self.owner.despawn()


def expire_after(actor: gas.AbilitySystem, seconds: float) -> None:
    actor.give(Expire, source=float(seconds))
    actor.activate(Expire)
