"""The flashlight and night vision. One press turns each on, and the next, or death, turns it off."""

from __future__ import annotations

import gas
from attributes import Tags


class Tools(gas.AttributeSet):
    """The attribute set that says whether a player's flashlight and night vision are on. Either ability needs it."""

    flashlight = gas.Replicated(False)
    night_vision = gas.Replicated(False, owner_only=True)


class Flashlight(gas.Ability):
    """The ability that toggles `Tools.flashlight` on the input `flashlight`. Every client is told."""

    input = "flashlight"
    tags = "Ability.Tool.Flashlight"
    blocked_tags = Tags.DEAD

    async def activate(self) -> None:
        """Keep the flashlight on until the next press."""
        await _on_until_pressed(self, Tools.flashlight)

    def after_load(self) -> None:
        """Start again if the flashlight was saved on."""
        _turn_on_again(self, Tools.flashlight)


class NightVision(gas.Ability):
    """The ability that toggles `Tools.night_vision` on the input `night_vision`. Only the owner is told."""

    input = "night_vision"
    tags = "Ability.Tool.NightVision"
    blocked_tags = Tags.DEAD

    async def activate(self) -> None:
        """Keep night vision on until the next press."""
        await _on_until_pressed(self, Tools.night_vision)

    def after_load(self) -> None:
        """Start again if night vision was saved on."""
        _turn_on_again(self, Tools.night_vision)


def _turn_on_again(ability: gas.Ability, switch: gas.Replicated[bool]) -> None:
    """One that is on needs its ability running, to hear the press that turns it off."""
    owner = ability.owner
    if owner.has_attributes(Tools) and owner[switch] and not owner.activate(type(ability)):
        owner.set(switch, False)


async def _on_until_pressed(ability: gas.Ability, switch: gas.Replicated[bool]) -> None:
    ability.commit()
    ability.owner.set(switch, True)
    try:
        await ability.wait_press()
    finally:
        ability.owner.set(switch, False)
