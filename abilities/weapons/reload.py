"""Reloading, by magazine or shell by shell."""

from __future__ import annotations

import gas
from abilities.inventory import Inventory
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import Weapon
from attributes import Tags

ROUNDS_IN = "rounds in"
"""The notify of a reload's montage."""


class Reload(gas.Ability):
    """What the two styles share. Rounds leave the inventory and enter the magazine in one step."""

    input = "reload"
    tags = WeaponTags.RELOAD
    owned_tags = Tags.RELOADING
    cancelled_by = (Tags.DEAD, Tags.STUNNED)
    cancels = WeaponTags.FIRE
    security = "server_only_termination"  # or a client could skip what follows the notify

    def can_activate(self) -> bool:
        return self.loadable > 0

    @property
    def loadable(self) -> int:
        """How many rounds could go in."""
        loadout = Loadout.of(self.owner)
        weapon = loadout.weapon
        if weapon is None or weapon.ammunition is None:
            return 0
        return max(0, min(weapon.ammunition.magazine - loadout.rounds, loadout.reserve))

    def montage(self, weapon: Weapon, name: str, late_by: float) -> gas.Montage:
        assert weapon.ammunition is not None
        seconds = weapon.ammunition.reload_time
        whole = gas.Montage(
            f"{weapon.name} {name}", seconds, {ROUNDS_IN: weapon.ammunition.rounds_in_at or seconds}
        )
        return WeaponHands.of(self.owner).handling.shortened(whole, late_by, weapon)

    def load(self, weapon: Weapon, most: int) -> None:
        rounds = min(most, self.loadable)
        self.commit()
        if rounds and Inventory.of(self.owner).take(weapon.ammo_item, rounds):
            self.owner.add_base(Loadout.magazine, rounds)
        self.cue(WeaponTags.LOADED_CUE)


class ReloadMagazine(Reload):
    """Fill the magazine at the montage's notify. The weapon cannot fire until the montage is over."""

    blocks = WeaponTags.FIRE

    async def activate(self) -> None:
        weapon = Loadout.of(self.owner).weapon
        if weapon and weapon.ammunition:
            playing = self.play(self.montage(weapon, "reload", self.late_by))
            self.cue(WeaponTags.RELOAD_CUE)
            await playing.notify(ROUNDS_IN)
            self.load(weapon, self.loadable)
            await playing


class ReloadShells(Reload):
    """Load one shell at a time, until the weapon is full or fires."""

    async def activate(self) -> None:
        weapon = Loadout.of(self.owner).weapon
        if weapon and weapon.ammunition:
            late_by = min(self.late_by, weapon.fire.longest_stall)
            playing = self.play(self.montage(weapon, "shell", late_by))
            self.cue(WeaponTags.RELOAD_CUE)
            while True:
                await playing.notify(ROUNDS_IN)
                self.load(weapon, 1)
                await playing
                if not self.loadable:
                    return
                late_by -= weapon.ammunition.reload_time
                async with self.prediction_window():
                    playing = self.play(self.montage(weapon, "shell", late_by))
