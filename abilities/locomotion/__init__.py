"""Gaits, stances, jumping, vaulting and climbing, as abilities over `gas.scene`'s predicted movement."""

import gas
from abilities.locomotion.character import Character
from abilities.locomotion.gaits import CatchBreath, FastWalk, Sprint, Walk, drain, recovery
from abilities.locomotion.jumping import Climb, Jump, Vault
from abilities.locomotion.noclip import CHEATS, Noclip
from abilities.locomotion.settings import Movement, load_movement
from abilities.locomotion.stances import Crouch, GoProne, Stand
from abilities.locomotion.wishes import Wish
from attributes import Mobility

__all__ = [
    "CHEATS",
    "LOCOMOTION",
    "CatchBreath",
    "Character",
    "Climb",
    "Crouch",
    "FastWalk",
    "GoProne",
    "Jump",
    "Movement",
    "Noclip",
    "Sprint",
    "Stand",
    "Vault",
    "Walk",
    "Wish",
    "catalog",
    "load_movement",
    "runner",
]

LOCOMOTION = (Walk, FastWalk, Sprint, CatchBreath, Crouch, GoProne, Stand, Jump, Vault, Climb, Noclip)
"""The abilities alone, for a game with its own subclass of `Character`."""

runner = gas.AbilitySet(attributes=[Mobility, Character], abilities=LOCOMOTION)
"""All that an actor needs to move about."""

catalog = gas.Catalog(runner, drain, recovery)
"""What locomotion adds to a game's catalog."""
