"""Keeping the loadout true to the inventory."""

from __future__ import annotations

import attrs

import gas
from abilities.inventory import Inventory, Items
from abilities.weapons.equipping import Draw, equip
from abilities.weapons.handling import SavedHandling
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout, start_ticking
from abilities.weapons.weapon import Weapon


class Magazines:
    """The loaded rounds, as a pocket of the inventory."""

    def __init__(self, loadout: Loadout) -> None:
        self._loadout = loadout

    def contents(self) -> Items:
        magazines = self._loadout.magazines
        carried = (it for it in self._loadout.weapons if it.name in magazines)
        return {item: count for it in carried for item, count in _as_items(it, magazines[it.name]).items()}

    def empty(self) -> None:
        equip(self._loadout, None)
        self._loadout.owner.set(WeaponHands.stowed, ())


class Carry(gas.Ability):
    """A weapon that enters the inventory is loaded from it, and one that leaves gives its rounds back.

    So whatever moves items can arm or disarm a character, and need not know of weapons. An item has no state,
    so what a magazine lacks goes along as an item too, or putting a weapon down would reload it.
    """

    net = "server"
    passive = True

    async def activate(self) -> None:
        inventory, loadout = Inventory.of(self.owner), Loadout.of(self.owner)
        pocket = Magazines(loadout)
        inventory.pockets += (pocket,)
        self.owner.watch(Inventory.stacks, lambda _: self._follow(inventory, loadout))
        self.owner.watch(Loadout.magazine, lambda _: self._show_hand())
        self.owner.watch(Loadout.equipped, lambda _: self._show_hand())
        try:
            self._follow(inventory, loadout)
            self._show_hand()
            await self.wait(gas.INFINITE)
        except gas.Cancelled:
            inventory.pockets = tuple(it for it in inventory.pockets if it is not pocket)
            if self.owner.attributes(Loadout) is loadout:
                equip(loadout, None)
            raise

    def after_load(self) -> None:
        """A save of a part may have the items and not the loadout."""
        if self.owner.is_active(type(self)):
            Inventory.of(self.owner).restore_pocket(Magazines(Loadout.of(self.owner)))
            self._follow(Inventory.of(self.owner), Loadout.of(self.owner))
            self._show_hand()

    def _show_hand(self) -> None:
        """Tell everyone that a thrown weapon has left the hand. Any other weapon's empty magazine is a secret."""
        loadout = Loadout.of(self.owner)
        is_empty = loadout.weapon is not None and loadout.weapon.is_thrown and not loadout.rounds
        if is_empty != self.owner[WeaponHands.is_empty]:
            self.owner.set(WeaponHands.is_empty, is_empty)

    def _follow(self, inventory: Inventory, loadout: Loadout) -> None:
        owner = self.owner
        is_lost = loadout.weapon is not None and loadout.weapon not in loadout.carried
        if is_lost:
            equip(loadout, None)
        # Each step changes the loadout first, since changing the inventory leads here again.
        for weapon in loadout.weapons:
            stowed = dict(WeaponHands.of(owner).stowed)
            if inventory.count(weapon.name):
                if weapon.name not in loadout.magazines:
                    room = max(0, _capacity(weapon) - inventory.count(weapon.spent_item))
                    rounds = min(room, inventory.count(weapon.ammo_item))
                    owner.set(WeaponHands.stowed, (*stowed.items(), (weapon.name, rounds)))
                    inventory.take(weapon.ammo_item, rounds)
            elif weapon.name in stowed:
                rounds = stowed.pop(weapon.name)
                owner.set(WeaponHands.stowed, tuple(stowed.items()))
                inventory.add(weapon.ammo_item, rounds)
            # It has been used, or is a duplicate's, or is left over from a weapon that has gone.
            if weapon.ammunition and (spent := inventory.count(weapon.spent_item)):
                inventory.take(weapon.spent_item, spent)
        if loadout.weapon is None and loadout.carried:
            equip(loadout, loadout.carried[0])
        if is_lost and loadout.weapon is not None:
            owner.activate(Draw)


class Wield(gas.Ability):
    """On the owner, start advancing lift and recoil, even if nothing draws the character."""

    net = "local"
    passive = True

    async def activate(self) -> None:
        start_ticking(Loadout.of(self.owner))

    def after_load(self) -> None:
        owner, hands = self.owner, WeaponHands.of(self.owner)
        # A partial save may lack the field, which then still holds what an earlier load wrote.
        saved = hands.loaded if hands.loaded.loaded_at is None else SavedHandling()
        owner.set(WeaponHands.loaded, attrs.evolve(saved, loaded_at=owner.world.time))
        hands.handling.restore(hands.loaded, Loadout.of(owner).weapons)
        hands.handling.forget_wall()
        if self.owner.is_local:
            start_ticking(Loadout.of(self.owner))


def _capacity(weapon: Weapon) -> int:
    return weapon.ammunition.magazine if weapon.ammunition else 0


def _as_items(weapon: Weapon, rounds: int) -> Items:
    """A magazine with so many rounds in it."""
    items = {weapon.ammo_item: rounds, weapon.spent_item: _capacity(weapon) - rounds}
    return {item: count for item, count in items.items() if count > 0}
