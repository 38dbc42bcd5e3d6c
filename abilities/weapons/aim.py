"""Aiming down the sights."""

import gas
from abilities.weapons.tags import WeaponTags
from attributes import Tags


class Aim(gas.Ability):
    """It only holds a tag. Zoom, spread, recoil, sway and movement each read that for themselves."""

    input = "aim"
    repeat = True
    tags = WeaponTags.AIM
    owned_tags = Tags.AIMING
    cancelled_by = (Tags.DEAD, Tags.STUNNED)

    async def activate(self) -> None:
        await self.wait_release()
