"""Reloading, by magazine or shell by shell."""

from __future__ import annotations

import gas
from abilities.inventory import Inventory
from abilities.weapons.loadout import Loadout
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import ROUNDS_IN, Weapon
from attributes import Tags


class Reload(gas.Ability):
    """What the two styles share. Rounds leave the inventory and enter the magazine in one step."""

    input = "reload"
    tags = WeaponTags.RELOAD
    owned_tags = Tags.RELOADING
    cancelled_by = Tags.DEAD
    cancels = WeaponTags.FIRE
    security = "server_only_termination"  # or a client could skip what follows the notify

    def can_activate(self) -> bool:
        return Loadout.of(self.owner).loadable > 0

    def load(self, weapon: Weapon, most: int) -> None:
        rounds = min(most, Loadout.of(self.owner).loadable)
        self.commit()
        if rounds and Inventory.of(self.owner).take(weapon.ammo_item, rounds):
            self.owner.add_base(Loadout.magazine, rounds)
        self.cue(WeaponTags.LOADED_CUE)


class ReloadMagazine(Reload):
    """Fill the magazine at the montage's notify. The weapon cannot fire until the montage is over."""

    blocks = WeaponTags.FIRE

    async def activate(self) -> None:
        loadout = Loadout.of(self.owner)
        if weapon := loadout.weapon:
            playing = self.play(weapon.reload_montage)
            self.cue(WeaponTags.RELOAD_CUE)
            await playing.notify(ROUNDS_IN)
            self.load(weapon, loadout.loadable)
            await playing


class ReloadShells(Reload):
    """Load one shell at a time, until the weapon is full or fires."""

    async def activate(self) -> None:
        loadout = Loadout.of(self.owner)
        if weapon := loadout.weapon:
            playing = self.play(weapon.reload_montage)
            self.cue(WeaponTags.RELOAD_CUE)
            while True:
                await playing.notify(ROUNDS_IN)
                self.load(weapon, 1)
                await playing
                if not loadout.loadable:
                    return
                async with self.prediction_window():
                    playing = self.play(weapon.reload_montage)
