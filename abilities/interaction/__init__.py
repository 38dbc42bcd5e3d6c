"""Using things in the world: one key, any target, decided by the server.

A use passes through four stages, each a folder:

1. `focus` finds targets, picks one, and builds the prompt for the UI.
2. `trigger` turns input into progress: a press, a hold or a mash.
3. `request` sends the request, validates it on the server, and runs it to its outcome.
4. `act` runs the game's code for it.

`target` has what a usable thing is made of, `shipped` has the ready-made ones, and `interactor` connects one
player's stages. In these comments the *user* is the actor that uses a target. The *owner* is the machine that
controls the user: a client, or the server itself for a listen host's player or a bot.
"""

from abilities.interaction.act.behaviors import InstantBehavior, ToggleBehavior
from abilities.interaction.act.deeds import Deed, Use
from abilities.interaction.focus.prompt import ActionStatus, Marker, Prompt
from abilities.interaction.interactor import Interactor
from abilities.interaction.kit import INTERACTION, INTERACTION_ABILITIES, PLACEABLES, catalog
from abilities.interaction.profiling import profiling
from abilities.interaction.request.messages import Step
from abilities.interaction.request.reasons import OUTCOMES, Outcome, Reason
from abilities.interaction.request.statistics import InteractorStatistics
from abilities.interaction.settings import DetectionSphere, InteractorSettings, TargetSettings
from abilities.interaction.shipped.doors import Door
from abilities.interaction.shipped.loot import LootContainer, Pickup
from abilities.interaction.shipped.stations import ClassSelector
from abilities.interaction.shipped.switches import Lever, LightSwitch
from abilities.interaction.shipped.transit import CallButton, Car
from abilities.interaction.tags import InteractionTags, TargetEvents
from abilities.interaction.target.actions import Action
from abilities.interaction.target.conditions import InSight, Tagged, Within
from abilities.interaction.target.interactable import (
    Arbiter,
    Behavior,
    Condition,
    Failure,
    HoldBehavior,
    Interactable,
    Option,
    Query,
)
from abilities.interaction.target.placing import place
from abilities.interaction.target.slots import UseSlot
from abilities.interaction.target.states import State
from abilities.interaction.testing import bypass_bucket, inject_request, swap_behavior
from abilities.interaction.trigger.triggers import (
    Automatic,
    CountedMash,
    Gestures,
    Hold,
    Hover,
    Mash,
    Press,
    Progress,
    Trigger,
)

__all__ = [
    "INTERACTION",
    "INTERACTION_ABILITIES",
    "OUTCOMES",
    "PLACEABLES",
    "Action",
    "ActionStatus",
    "Arbiter",
    "Automatic",
    "Behavior",
    "CallButton",
    "Car",
    "ClassSelector",
    "Condition",
    "CountedMash",
    "Deed",
    "DetectionSphere",
    "Door",
    "Failure",
    "Gestures",
    "Hold",
    "HoldBehavior",
    "Hover",
    "InSight",
    "InstantBehavior",
    "Interactable",
    "InteractionTags",
    "Interactor",
    "InteractorSettings",
    "InteractorStatistics",
    "Lever",
    "LightSwitch",
    "LootContainer",
    "Marker",
    "Mash",
    "Option",
    "Outcome",
    "Pickup",
    "Press",
    "Progress",
    "Prompt",
    "Query",
    "Reason",
    "State",
    "Step",
    "Tagged",
    "TargetEvents",
    "TargetSettings",
    "ToggleBehavior",
    "Trigger",
    "Use",
    "UseSlot",
    "Within",
    "bypass_bucket",
    "catalog",
    "inject_request",
    "place",
    "profiling",
    "swap_behavior",
]
