"""What becomes of the items when their owner dies."""

import gas
from abilities.inventory.inventory import Inventory
from attributes import Tags, Vitals


class LoseItemsAtDeath(gas.Ability):
    """The ability that discards its owner's items and their file at a death. The next life has the starting ones."""

    net = "server"
    triggers = [Tags.DIED, Tags.RESTARTED]

    async def activate(self) -> None:
        """Discard the inventory, and if a new life has begun, give the starting items."""
        inventory = Inventory.of(self.owner)
        inventory.discard()
        if self.event is not None and self.event.tag.matches(Tags.RESTARTED):
            inventory.reset()

    def after_load(self) -> None:
        """Note whether the loaded actor is dead and has lost its items, so that `save` writes the starting ones."""
        if (inventory := self.owner.attributes(Inventory)) is not None:
            is_dead = self.owner.has_attributes(Vitals) and self.owner[Vitals.health] == 0
            inventory._discarded = is_dead and not inventory.items
