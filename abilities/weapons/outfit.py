"""All that a character needs to carry and use weapons."""

from __future__ import annotations

from typing import Final

import gas
from abilities.ballistics import HitReport, Launch, SavedBullets
from abilities.inventory import Inventory, Items, Loose, LoseItemsAtDeath, load_items
from abilities.weapons.aim import Aim
from abilities.weapons.carry import Carry, Wield
from abilities.weapons.equipping import Draw, Drop, Swap
from abilities.weapons.fire import Fire, FireAutomatic
from abilities.weapons.hands import WeaponHands
from abilities.weapons.loadout import Loadout
from abilities.weapons.reload import ReloadMagazine, ReloadShells
from abilities.weapons.weapon import DATA

STARTING_ITEMS: Final = load_items(DATA / "starting_items.toml")


def armed(items: Items | Inventory = STARTING_ITEMS, loadout: type[Loadout] = Loadout) -> gas.AbilitySet:
    """Return the ability set that arms a character. It starts each life with these items, and the first weapon in hand.

    `loadout` lists the weapons that it could carry.
    """
    if not (isinstance(loadout, type) and issubclass(loadout, Loadout)):
        raise gas.UsageError(f"expected Loadout or a subclass of it, not {loadout!r}")
    inventory = items if isinstance(items, Inventory) else Inventory(items)
    if not isinstance(items, Inventory):
        _check_spelling(items, loadout)
    return gas.AbilitySet(
        attributes=[inventory, loadout, WeaponHands], abilities=[Carry, Wield, Swap, Drop, LoseItemsAtDeath]
    )


def _check_spelling(items: Items, loadout: type[Loadout]) -> None:
    """Any name is an item, so `Rifle` or `rifle_ammo` would silently leave the character unarmed."""

    def letters(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    known = [name for it in loadout.weapons for name in (it.name, it.ammo_item, it.spent_item)]
    spellings = {letters(name): name for name in known}
    for item in items:
        if item not in known and (meant := spellings.get(letters(item))):
            raise gas.UsageError(f"{item!r} is no weapon's item; did you mean {meant!r}?")


ARMED: Final = armed()
"""The ability set that arms a character with all seven of the kit's weapons."""

catalog: Final = gas.Catalog(
    ARMED,
    Fire,
    FireAutomatic,
    ReloadMagazine,
    ReloadShells,
    Aim,
    Draw,
    Loose,
    Launch,
    HitReport,
    SavedBullets,
)
"""What weapons add to a game's catalog, damage aside."""
