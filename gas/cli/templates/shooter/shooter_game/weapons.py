"""The game's own weapon. Its numbers are in coilgun.toml, and its second mode of fire is here."""

from pathlib import Path

import gas
from abilities.ballistics import Projectile
from abilities.weapons import WEAPONS, Loadout, WeaponAbility, WeaponTags, load_weapon

BOLT = Projectile(
    speed=8000,
    gravity_scale=0,
    pierce=2,
    tracer="bolt",
    impacts={"flesh": "Cue.Impact.Blood", "default": "Cue.Impact.Scorch"},
)


class Lance(WeaponAbility):
    """Charges for half a second, then spends three rounds on a bolt that goes through two players."""

    input = "alt_fire"
    rounds = 3
    cooldown = gas.Effect("lance cooldown", duration=4, granted_tags="Cooldown.Lance")
    blocks = cancels = WeaponTags.FIRE  # no other shot while it charges

    async def activate(self) -> None:
        self.hold_cue("Cue.Lance.Charge")
        await self.wait(0.5)
        # This commits, so a charge that is cut short costs nothing. The server checks it like any other shot.
        await self.shoot(damage=70, projectile=BOLT)


coilgun = load_weapon(Path(__file__).with_name("coilgun.toml"), abilities=[Lance])


class Armory(Loadout):
    """Every weapon of the game, in the order of the number keys."""

    weapons = (coilgun, WEAPONS["pistol"], WEAPONS["grenade"])
