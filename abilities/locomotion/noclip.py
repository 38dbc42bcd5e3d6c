"""Flying through walls, as a cheat."""

from typing import Final

import gas
from abilities.locomotion.wishes import Wish
from attributes import Tags

CHEATS: Final = "Cheats.On"  # gas: ignore[never_granted]
"""The server turns cheats on for a player by adding this tag."""


class Noclip(gas.Ability):
    """The cheat that toggles flying through walls, on the input `noclip`. Its owner needs the tag `CHEATS`.

    Once it is switched off, the flight goes on until the capsule is out of the level's solids.
    """

    input = "noclip"
    tags = ["Ability.Move.Noclip"]
    required_tags = [CHEATS]
    owned_tags = [Wish.NOCLIP]
    cancelled_by = [Tags.DEAD]

    async def activate(self) -> None:
        """Fly until the next press, or until the owner loses `CHEATS`."""
        await self.race(self.wait_press(), self.wait_tag(CHEATS, present=False))
