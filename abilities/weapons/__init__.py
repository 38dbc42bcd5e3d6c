"""Weapons as data files, and the abilities that fire, reload, aim, swap and drop them."""

from abilities.weapons.aim import Aim
from abilities.weapons.carry import Carry, Wield
from abilities.weapons.equipping import Drop, Swap
from abilities.weapons.fire import Fire, FireAutomatic
from abilities.weapons.loadout import Loadout, weapon_of
from abilities.weapons.outfit import ARMED, armed, catalog
from abilities.weapons.reload import ReloadMagazine, ReloadShells
from abilities.weapons.tags import WeaponTags
from abilities.weapons.weapon import WEAPONS, Weapon, load_weapon

__all__ = [
    "ARMED",
    "WEAPONS",
    "Aim",
    "Carry",
    "Drop",
    "Fire",
    "FireAutomatic",
    "Loadout",
    "ReloadMagazine",
    "ReloadShells",
    "Swap",
    "Weapon",
    "WeaponTags",
    "Wield",
    "armed",
    "catalog",
    "load_weapon",
    "weapon_of",
]
