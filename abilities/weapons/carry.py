"""Keeping the loadout true to the inventory."""

from __future__ import annotations

import gas
from abilities.inventory import Inventory, Items
from abilities.weapons.equipping import equip
from abilities.weapons.hands import WeaponHands, hands_of
from abilities.weapons.loadout import Loadout, start_ticking


class Magazines:
    """The loaded rounds, as a pocket of the inventory."""

    def __init__(self, loadout: Loadout) -> None:
        self._loadout = loadout

    def contents(self) -> Items:
        loadout = self._loadout
        return {it.ammo_item: rounds for it in loadout.weapons if (rounds := loadout.magazines.get(it.name))}

    def empty(self) -> None:
        equip(self._loadout, None)
        self._loadout.owner.set(WeaponHands.stowed, ())


class Carry(gas.Ability):
    """A weapon that enters the inventory is loaded from it, and one that leaves gives its rounds back.

    So whatever moves items can arm or disarm a character, and need not know of weapons.
    """

    net = "server"
    passive = True

    async def activate(self) -> None:
        inventory, loadout = Inventory.of(self.owner), Loadout.of(self.owner)
        pocket = Magazines(loadout)
        inventory.pockets += (pocket,)
        self.owner.watch(Inventory.stacks, lambda _: self._follow(inventory, loadout))
        try:
            self._follow(inventory, loadout)
            await self.wait(gas.INFINITE)
        except gas.Cancelled:
            inventory.pockets = tuple(it for it in inventory.pockets if it is not pocket)
            if self.owner.attributes(Loadout) is loadout:
                equip(loadout, None)
            raise

    def _follow(self, inventory: Inventory, loadout: Loadout) -> None:
        carried, owner = loadout.carried, self.owner
        if loadout.weapon is not None and loadout.weapon not in carried:
            equip(loadout, None)
        # Each step changes the loadout first, since changing the inventory leads here again.
        for weapon in loadout.weapons:
            stowed = dict(hands_of(owner).stowed)
            if weapon.name in stowed and not inventory.count(weapon.name):
                rounds = stowed.pop(weapon.name)
                owner.set(WeaponHands.stowed, tuple(stowed.items()))
                inventory.add(weapon.ammo_item, rounds)
            elif weapon.name not in loadout.magazines and inventory.count(weapon.name):
                rounds = min(
                    weapon.ammunition.magazine if weapon.ammunition else 0, inventory.count(weapon.ammo_item)
                )
                owner.set(WeaponHands.stowed, (*stowed.items(), (weapon.name, rounds)))
                inventory.take(weapon.ammo_item, rounds)
        if loadout.weapon is None and loadout.carried:
            equip(loadout, loadout.carried[0])


class Wield(gas.Ability):
    """Where she is played, set the handling of her weapons going, even if nothing draws her."""

    net = "local"
    passive = True

    async def activate(self) -> None:
        start_ticking(Loadout.of(self.owner))
