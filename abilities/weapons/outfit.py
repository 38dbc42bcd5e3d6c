"""All that a character needs to carry and use weapons."""

from __future__ import annotations

from typing import Final

import gas
from abilities.ballistics import Launch
from abilities.inventory import Inventory, Items, Loose, LoseItemsAtDeath, load_items
from abilities.lifespan import Expire
from abilities.weapons.aim import Aim
from abilities.weapons.carry import Carry, Wield
from abilities.weapons.equipping import Drop, Swap
from abilities.weapons.fire import Fire, FireAutomatic
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.reload import ReloadMagazine, ReloadShells
from abilities.weapons.weapon import DATA

STARTING_ITEMS: Final = load_items(DATA / "starting_items.toml")


def armed(items: Items | Inventory = STARTING_ITEMS, loadout: type[Loadout] = Loadout) -> gas.AbilitySet:
    """A set for a character who starts each life with these items, and the first weapon of them in hand."""
    return gas.AbilitySet(
        attributes=[items if isinstance(items, Inventory) else Inventory(items), loadout, WeaponHands],
        abilities=[Carry, Wield, Swap, Drop, LoseItemsAtDeath],
    )


ARMED: Final = armed()
"""With all seven of the kit's weapons."""

catalog: Final = gas.Catalog(
    ARMED, Fire, FireAutomatic, ReloadMagazine, ReloadShells, Aim, Expire, Loose, Launch
)
"""What weapons add to a game's catalog, damage aside."""
