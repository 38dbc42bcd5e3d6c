"""What a player carries besides weapons: a grab, a flashlight, night vision and a totem."""

import gas
from abilities.tools import grab, toggles, totem
from abilities.tools.grab import HELD, NOT_GRABBABLE, Grab, GrabSettings
from abilities.tools.toggles import Flashlight, NightVision, Tools
from abilities.tools.totem import PlantTotem, Totem, TotemSettings

__all__ = [
    "HELD",
    "NOT_GRABBABLE",
    "Flashlight",
    "Grab",
    "GrabSettings",
    "NightVision",
    "PlantTotem",
    "Tools",
    "Totem",
    "TotemSettings",
    "catalog",
]

catalog = gas.Catalog(grab, toggles, totem)
"""What the tools add to a game's catalog."""
