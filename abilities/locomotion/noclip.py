"""Flying through walls, as a cheat."""

from typing import Final

import gas
from abilities.locomotion.wishes import Wish
from attributes import Tags

CHEATS: Final = "Cheats.On"  # gas: ignore[never_granted]
"""The server turns cheats on for a player by adding this tag."""


class Noclip(gas.Ability):
    """From one press to the next. The flight goes on after that until the capsule is out of the level's solids."""

    input = "noclip"
    tags = ["Ability.Move.Noclip"]
    required_tags = [CHEATS]
    owned_tags = [Wish.NOCLIP]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        await self.race(self.wait_press(), self.wait_tag(CHEATS, present=False))
