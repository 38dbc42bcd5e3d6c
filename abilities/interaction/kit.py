"""Interaction, assembled: what a player, a level and a catalog each need."""

import gas
from abilities import inventory
from abilities.interaction.act.deeds import Use
from abilities.interaction.focus.attend import Attend, NextAction, UseKey
from abilities.interaction.interactor import Interactor
from abilities.interaction.request.interact import Interact, InteractInput, KeepReach
from abilities.interaction.request.messages import UseAnswer, UseInput, UseRequest
from abilities.interaction.settings import DetectionSphere, InteractorSettings, TargetSettings
from abilities.interaction.shipped import doors, loot, stations, switches, transit
from abilities.interaction.target.actions import action_cooldown
from abilities.interaction.target.interactable import Interactable, cooldown
from abilities.interaction.target.setup import DependOnTarget
from abilities.interaction.target.slots import UseSlot
from abilities.interaction.target.usage import UseSpan
from abilities.interaction.trigger.triggers import Gestures

INTERACTION_ABILITIES = (Attend, UseKey, NextAction, Interact, InteractInput, KeepReach, loot.SpotLooseItems)
"""The abilities that `INTERACTION` grants."""
INTERACTION = gas.AbilitySet(attributes=[Interactor], abilities=INTERACTION_ABILITIES)
"""The ability set that lets a player use things. It lasts through death, so give it once."""

PLACEABLES = (
    doors.door,
    transit.elevator,
    transit.monorail,
    loot.loot_container,
    loot.pickup,
    switches.light_switch,
    switches.lever,
    stations.workbench,
    stations.class_selector,
    stations.station,
)
"""Every kind of interactable that the kit lets a level place, for the `uses` of `Levels`."""

catalog = gas.Catalog(
    INTERACTION,
    *(InteractorSettings, DetectionSphere, UseRequest, UseInput, UseAnswer, Use),
    *(Interactable, TargetSettings, UseSlot, UseSpan, cooldown, action_cooldown, DependOnTarget),
    *(kind.settings for kind in PLACEABLES),
    *(doors.Door, doors.PushDoor, Gestures, switches.LightSwitch, switches.Lever),
    *(loot.Pickup, loot.LootContainer, loot.TakeItems, inventory.Inventory, inventory.Loose),
    *(stations.Station, stations.StationAction, stations.DoStationAction),
    *(stations.ClassSelector, stations.SelectClass),
    *(transit.Car, transit.RunCar, transit.CallButton, transit.CallCar, transit.dwelling),
)
"""What interaction adds to a game's catalog."""
