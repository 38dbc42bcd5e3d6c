"""What becomes of the items when their owner dies."""

import gas
from abilities.inventory.inventory import Inventory
from attributes import Tags, Vitals


class LoseItemsAtDeath(gas.Ability):
    """A death discards the inventory and its save, and the next life begins with the starting items."""

    net = "server"
    triggers = [Tags.DIED, Tags.RESTARTED]

    async def activate(self) -> None:
        inventory = Inventory.of(self.owner)
        inventory.discard()
        if self.event is not None and self.event.tag.matches(Tags.RESTARTED):
            inventory.reset()

    def after_load(self) -> None:
        if (inventory := self.owner.attributes(Inventory)) is not None:
            is_dead = self.owner.has_attributes(Vitals) and self.owner[Vitals.health] == 0
            inventory._discarded = is_dead and not inventory.items
