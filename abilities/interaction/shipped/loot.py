"""A pickup and a loot container. Items are only ever moved, on the server, so no race can copy one."""

from __future__ import annotations

from typing import Any

import attrs

import gas
from abilities.interaction.act.deeds import Deed
from abilities.interaction.settings import HOUR, TargetSettings
from abilities.interaction.tags import TargetEvents
from abilities.interaction.target.interactable import Condition, Failure, Interactable, Option, Query
from abilities.interaction.target.placing import place
from abilities.interaction.trigger.triggers import Hold
from abilities.inventory import Inventory, Loose
from gas.files import FieldError, number
from gas.scene import Placed, Scene, placeable
from gas.scene.vectors import Vec3


def item_table() -> Any:
    """An attrs field for counts by item."""

    def check(_: object, field: Any, items: dict[str, int]) -> None:
        try:
            Inventory(items)
        except gas.UsageError as error:
            raise FieldError(field.name, str(error)) from None

    return attrs.field(factory=dict, validator=check, hash=False)


@attrs.frozen(kw_only=True)
class PickupSettings(TargetSettings):
    """With a `cooldown`, it comes back after that long. With none, it is gone once it is empty."""

    size: Vec3 = number((30, 30, 30), 1, 2000)
    items: dict[str, int] = item_table()
    label: str = ""
    """What it looks like. By default, its first item."""

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if not any(self.items.values()):
            raise FieldError("items", "a pickup needs something to pick up, such as { key = 1 }")


@attrs.frozen(kw_only=True)
class LootSettings(TargetSettings):
    size: Vec3 = number((60, 100, 60), 1, 2000)
    items: dict[str, int] = item_table()
    seconds: float = number(1, 0, HOUR)


class CanCarry(Condition):
    """The user has room. Only the server knows what the target holds, so a client checks only for an inventory."""

    def met(self, query: Query) -> bool:
        bag = query.user.attributes(Inventory)
        items = Inventory.of(query.target).items if query.target.is_authority else {}
        return bag is not None and (not items or any(bag.has_room_for({item: 1}) for item in items))

    def explain(self, query: Query) -> Failure:
        full = query.user.has_attributes(Inventory)
        return Failure("not usable", "You have no room" if full else "You cannot carry anything")


class TakeItems(Deed):
    def act(self) -> None:
        contents = Inventory.of(self.target)
        contents.move_to(Inventory.of(self.user))
        if not contents.items:
            self.target.set(Stash.taken, True)


class Stash(Interactable):
    """The base of interactables that hold items. Every client is told whether one is empty, and none what it holds."""

    taken = gas.Replicated(False)
    """Whether it has been emptied."""


class Pickup(Stash):
    """Items that lie in the world.

    A press moves those of its actor's `Inventory` to the user. Its actor is `Loose` too.
    """

    def options_for(self, query: Query) -> list[Option]:
        """Offer the one option `take`, until it is taken."""
        prompt = f"Take {self.owner[Loose.label]}"
        return [] if self.taken else [Option(prompt, TakeItems, conditions=[CanCarry()], name="take")]

    def used(self) -> None:
        """Once it is empty, despawn it, or with a `cooldown`, leave it to come back."""
        if self.taken and (not self.settings.cooldown or self.cycles_left == 0):
            self.owner.despawn()
        elif self.taken:
            self.thing.set_blocks(())

    def _restock(self) -> None:
        if self.taken and self.settings.cooldown and self.state == "awake":
            Inventory.of(self.owner).reset()
            self.owner.set(Stash.taken, False)
            self.thing.set_blocks(("sight",))


class LootContainer(Stash):
    """A container to search. A hold moves the items of its actor's `Inventory` to the user, and it stays, `taken`."""

    settings: gas.Replicated[LootSettings] = gas.Replicated(LootSettings())

    def options_for(self, query: Query) -> list[Option]:
        """Offer the one option `Search`, until it is empty."""
        return [] if self.taken else [Option("Search", TakeItems, Hold(self.settings.seconds), [CanCarry()])]


class SpotLooseItems(gas.Ability):
    """Makes a pickup of whatever is dropped. Each player has this ability, and the first to run does it."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        self._spot_all()
        self.owner.world.on_spawn(_spot)
        with self.uncancellable():
            await self.wait(gas.INFINITE)

    def after_load(self) -> None:
        self._spot_all()

    def _spot_all(self) -> None:
        for actor in self.owner.world.actors:
            _spot(actor)


def _spot(actor: gas.AbilitySystem) -> None:
    if all(map(actor.has_attributes, (Loose, Inventory))) and not actor.has_attributes(Interactable):
        actor.add_attributes(Pickup)


@placeable("pickup", PickupSettings)
def pickup(scene: Scene, placed: Placed, settings: PickupSettings) -> None:
    label = settings.label or next(item for item, count in settings.items.items() if count)
    contents = [Inventory(settings.items), Loose(label=label)]
    thing = place(
        scene, placed, Pickup(settings=settings), settings.size, attributes=contents, blocks=("sight",)
    )
    thing.actor.on_event(TargetEvents.STATE_CHANGED, lambda _: Pickup.of(thing.actor)._restock())


@placeable("loot container", LootSettings)
def loot_container(scene: Scene, placed: Placed, settings: LootSettings) -> None:
    container = LootContainer(settings=attrs.evolve(settings, items={}))
    place(scene, placed, container, settings.size, attributes=[Inventory(settings.items)])
