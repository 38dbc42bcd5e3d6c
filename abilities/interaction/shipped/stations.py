"""Interactables that are all data: a list of actions, a workbench, and a class selector."""

from __future__ import annotations

from functools import cached_property
from typing import Literal, TypeAlias

import attrs

import gas
from abilities.interaction.act.deeds import Deed
from abilities.interaction.settings import FAR, HOUR, TargetSettings, check_capacity
from abilities.interaction.shipped.loot import item_table
from abilities.interaction.target.conditions import InSight, Tagged, Within
from abilities.interaction.target.interactable import Condition, Failure, Interactable, Option, Query
from abilities.interaction.target.placing import place
from abilities.interaction.trigger import triggers
from abilities.inventory import Inventory
from attributes import Tags
from gas.files import FieldError, number, one_of, tag_list
from gas.scene import Placed, Scene, placeable
from gas.scene.vectors import Vec3

TriggerName: TypeAlias = Literal["press", "hold", "mash", "counted mash", "automatic", "hover"]

_TRIGGERS: dict[TriggerName, type[triggers.Trigger]] = {
    "press": triggers.Press,
    "hold": triggers.Hold,
    "mash": triggers.Mash,
    "counted mash": triggers.CountedMash,
    "automatic": triggers.Automatic,
    "hover": triggers.Hover,
}
_TRIGGER_NUMBERS = ("seconds", "gain", "decay", "presses", "window")


@attrs.frozen(kw_only=True)
class StationAction:
    prompt: str
    priority: int = number(0, -1000, 1000)

    trigger: TriggerName = one_of("press", TriggerName)
    seconds: float | None = None
    gain: float | None = None
    decay: float | None = None
    presses: int | None = None
    window: float | None = None
    """These five go to the trigger, which has their defaults and their ranges."""

    required_tags: tuple[str, ...] = tag_list()
    blocked_tags: tuple[str, ...] = tag_list()
    within: float | None = number(None, 0, FAR, above=True)
    sight_height: float | None = number(None, -1000, 1000)

    takes: dict[str, int] = item_table()
    gives: dict[str, int] = item_table()
    events: tuple[str, ...] = tag_list()
    """Sent to the user on the server, with the prompt as their payload."""

    cooldown: float = number(0, 0, HOUR)
    cycles: int = number(0, 0, 1_000_000)
    slots: int | None = number(None, 1, 64)
    quorum: int | None = number(None, 1, 64)
    """These four are its own, as those of an `Option` are."""

    def __attrs_post_init__(self) -> None:
        check_capacity(self.slots, self.quorum)
        self._trigger()

    def option(self) -> Option:
        conditions: list[Condition] = [Tagged(required=self.required_tags, blocked=self.blocked_tags)]
        conditions += [] if self.within is None else [Within(self.within)]
        conditions += [] if self.sight_height is None else [InSight(self.sight_height)]
        conditions += [CanTrade(self)] if self.takes or self.gives else []
        return Option(
            self.prompt,
            DoStationAction,
            self._trigger(),
            conditions,
            self.priority,
            cooldown=self.cooldown,
            cycles=self.cycles,
            slots=self.slots,
            quorum=self.quorum,
        )

    def _trigger(self) -> triggers.Trigger:
        kind = _TRIGGERS[self.trigger]
        given = {name: value for name in _TRIGGER_NUMBERS if (value := getattr(self, name)) is not None}
        for name in given:
            if not hasattr(kind, name):
                raise FieldError(name, f"the trigger {self.trigger!r} has no use for this; set `trigger`")
        return kind(**given)


@attrs.frozen
class CanTrade(Condition):
    action: StationAction

    def met(self, query: Query) -> bool:
        bag = query.user.attributes(Inventory)
        return bag is not None and not self._lacking(bag) and bag.has_room_for(self.action.gives)

    def explain(self, query: Query) -> Failure:
        lacking = self._lacking(query.user.attributes(Inventory))
        return Failure("not usable", f"You need {', '.join(lacking)}" if lacking else "You have no room")

    def _lacking(self, bag: Inventory | None) -> list[str]:
        takes = self.action.takes.items()
        return [f"{count} {item}" for item, count in takes if bag is None or bag.count(item) < count]


@attrs.frozen(kw_only=True)
class StationSettings(TargetSettings):
    size: Vec3 = number((40, 40, 40), 1, 2000)
    actions: tuple[StationAction, ...] = ()

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if len({action.prompt for action in self.actions}) < len(self.actions):
            raise FieldError("actions", "two of these have the same prompt")
        for action in self.actions:
            check_capacity(action.slots, action.quorum, self.queue)


@attrs.frozen(kw_only=True)
class WorkbenchSettings(StationSettings):
    size: Vec3 = number((70, 160, 100), 1, 2000)
    anchor: str = "top"
    actions: tuple[StationAction, ...] = (
        StationAction(prompt="Craft", trigger="hold", seconds=2, takes={"scrap": 2}, gives={"repair kit": 1}),
        StationAction(
            prompt="Repair", trigger="hold", takes={"repair kit": 1}, events=("Event.Workbench.Repair",)
        ),
        StationAction(prompt="Inspect", events=("Event.Workbench.Inspect",)),
    )


@attrs.frozen(kw_only=True)
class ClassSelectorSettings(TargetSettings):
    size: Vec3 = number((40, 60, 180), 1, 2000)
    classes: tuple[str, ...] = ()

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not self.classes or len(set(self.classes)) < len(self.classes):
            raise FieldError("classes", 'list each class that it offers once, such as ["scout", "heavy"]')


class DoStationAction(Deed):
    def act(self) -> None:
        action = next(it for it in Station.of(self.target).settings.actions if it.prompt == self.use.option)
        for item, count in action.takes.items():
            Inventory.of(self.user).take(item, count)
        for item, count in action.gives.items():
            Inventory.of(self.user).add(item, count)
        for event in action.events:
            self.user.send_event(event, action.prompt, source=self.target)  # gas: ignore[unknown]


class Station(Interactable):
    settings: gas.Replicated[StationSettings] = gas.Replicated(StationSettings())

    @property
    def points(self) -> dict[str, Vec3]:
        return {"top": (0, 0, self.settings.size[2] / 2)}

    def options_for(self, query: Query) -> list[Option]:
        return self._options

    def _option_names(self) -> list[str]:
        return [option.name for option in self._options]

    @cached_property
    def _options(self) -> list[Option]:
        return [action.option() for action in self.settings.actions]


class SelectClass(Deed):
    def act(self) -> None:
        self.user.send_event(Tags.SELECT_CLASS, self.use.option, source=self.target)


class ClassSelector(Interactable):
    """A station at which a player changes class. It sends its user `Event.Class.Select`, with the class's name."""

    settings: gas.Replicated[ClassSelectorSettings] = gas.Replicated(
        ClassSelectorSettings(classes=("default",))
    )

    def options_for(self, query: Query) -> list[Option]:
        """Offer one option for each class in its settings."""
        return [Option(f"Play as {name}", SelectClass, name=name) for name in self.settings.classes]

    def _option_names(self) -> list[str]:
        return list(self.settings.classes)


@placeable("station", StationSettings)
def station(scene: Scene, placed: Placed, settings: StationSettings) -> None:
    place(scene, placed, Station(settings=settings), settings.size)


@placeable("workbench", WorkbenchSettings)
def workbench(scene: Scene, placed: Placed, settings: WorkbenchSettings) -> None:
    place(scene, placed, Station(settings=settings), settings.size, surface="wood")


@placeable("class selector", ClassSelectorSettings)
def class_selector(scene: Scene, placed: Placed, settings: ClassSelectorSettings) -> None:
    place(scene, placed, ClassSelector(settings=settings), settings.size)
