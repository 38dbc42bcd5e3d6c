"""A light switch, and a lever that takes two. Each has only a behavior: a game watches `Interactable.on`."""

from __future__ import annotations

import attrs

import gas
from abilities.interaction.act.behaviors import ToggleBehavior
from abilities.interaction.settings import HOUR, TargetSettings
from abilities.interaction.target.interactable import Interactable, Option, Query
from abilities.interaction.target.placing import place
from abilities.interaction.trigger.triggers import Hold
from gas.files import number
from gas.scene import Placed, Scene, placeable
from gas.scene.vectors import Vec3


@attrs.frozen(kw_only=True)
class SwitchSettings(TargetSettings):
    size: Vec3 = number((10, 20, 20), 1, 2000)
    on: bool = False


class LightSwitch(Interactable):
    """A switch whose `on` flips at each press. Watch `Interactable.on` to give that a meaning."""

    behavior = ToggleBehavior()

    def options_for(self, query: Query) -> list[Option]:
        """Offer one option, Turn on or Turn off."""
        return [Option("Turn off" if self.on else "Turn on")]


@attrs.frozen(kw_only=True)
class LeverSettings(TargetSettings):
    size: Vec3 = number((20, 80, 60), 1, 2000)
    slots: int = number(2, 1, 64)
    quorum: int = number(2, 1, 64)
    seconds: float = number(1.5, 0, HOUR, above=True)


class Lever(Interactable):
    """A lever whose `on` flips once its quorum of users, two by default, have held it together."""

    behavior = ToggleBehavior()
    settings: gas.Replicated[LeverSettings] = gas.Replicated(LeverSettings())

    def options_for(self, query: Query) -> list[Option]:
        """Offer one option to hold, Pull or Raise."""
        return [Option("Raise" if self.on else "Pull", trigger=Hold(self.settings.seconds))]


@placeable("light switch", SwitchSettings)
def light_switch(scene: Scene, placed: Placed, settings: SwitchSettings) -> None:
    place(scene, placed, LightSwitch(settings=settings, on=settings.on), settings.size)


@placeable("lever", LeverSettings)
def lever(scene: Scene, placed: Placed, settings: LeverSettings) -> None:
    place(scene, placed, Lever(settings=settings), settings.size)
