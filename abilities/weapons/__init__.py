"""Weapons as data files, and the abilities that fire, reload, aim, swap and drop them."""

from abilities.weapons.fire import WeaponAbility
from abilities.weapons.loadout import Loadout, weapon_of
from abilities.weapons.outfit import ARMED, armed, catalog
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import WEAPONS, Weapon, load_weapon

__all__ = [
    "ARMED",
    "WEAPONS",
    "Loadout",
    "Weapon",
    "WeaponAbility",
    "WeaponTags",
    "armed",
    "catalog",
    "load_weapon",
    "weapon_of",
]
