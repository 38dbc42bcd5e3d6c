"""One key, any target, decided by the server. The stages are `focus`, `trigger`, `request` and `act`."""

from abilities.interaction.act.behaviors import InstantBehavior, ToggleBehavior
from abilities.interaction.act.deeds import Deed, Use
from abilities.interaction.focus.prompt import Marker, Prompt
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
from abilities.interaction.target.states import State
from abilities.interaction.target.usage import UseSlot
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
