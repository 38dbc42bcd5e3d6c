"""Classes of player, and changing from one to another."""

from __future__ import annotations

from collections.abc import Sequence

import attrs

import gas
from abilities.death import restart
from abilities.inventory import Inventory
from attributes import Tags, Vitals
from gas.files import look_up
from gas.scene import Scene

__all__ = ["Classes", "PlayerClass", "TakeClass", "choose_class", "class_of"]

MOST_REMEMBERED = 10_000


@attrs.frozen
class PlayerClass:
    """A class that a player can choose, such as a scout: its name, and the ability set that it grants."""

    name: str
    grants: gas.AbilitySet


class Classes(gas.AttributeSet):
    """The attribute set that holds the classes which a player can choose from. The first is the default."""

    current = gas.Replicated("")
    """The name of the player's class. Watch this to hear of a change."""

    offered: Sequence[PlayerClass] = ()
    """The classes on offer. Pass them to the constructor, or set this in a subclass."""
    _given: tuple[str, gas.Result] | None = None
    """The class that was last granted here, and its handle."""

    def __init__(self, *offered: PlayerClass) -> None:
        super().__init__()
        self.offered = offered or self.offered
        for each in self.offered:
            if not isinstance(each, PlayerClass):
                raise gas.DefinitionError(f"Classes takes a PlayerClass for each argument, not {each!r:.80}")
        names = [each.name for each in self.offered]
        if "" in names or len(set(names)) < len(names):
            raise gas.DefinitionError(f"each class needs a name of its own, and these are {names}")


class TakeClass(gas.Ability):
    """The passive ability that gives a joining player the class that it last chose on this server, or else the first.

    After that it changes the class at each `Tags.SELECT_CLASS` event.
    """

    passive = True
    net = "server"

    async def activate(self) -> None:
        """Grant the player's class, and then change it at each `Tags.SELECT_CLASS` event."""
        owner, classes = self.owner, self.owner.attributes(Classes)
        if classes is None or not (classes.offered or classes.current):
            raise gas.UsageError(f"{owner.name} has no class to take; give her Classes(first, ...)")
        if not classes.current:
            chosen = _find(classes, Scene.of(owner).part(_Choices).by_player.get(_key_of(owner)))
            unhurt = owner.has_attributes(Vitals) and owner[Vitals.health] == owner[Vitals.max_health]
            _grant(classes, chosen or classes.offered[0])
            if unhurt:
                owner.set_base(Vitals.health, owner[Vitals.max_health])
        owner.on_event(Tags.DIED, lambda _: _regrant_if_loaded(classes))
        async for event in self.wait_event(Tags.SELECT_CLASS):
            choose_class(owner, event.payload_as(str))

    def after_load(self) -> None:
        """Make the next life start with the saved class's items, whichever class the actor had before."""
        classes, inventory = self.owner.attributes(Classes), self.owner.attributes(Inventory)
        if classes is not None and inventory is not None and (loaded := _find(classes, classes.current)):
            for each in loaded.grants.attributes:
                if isinstance(each, Inventory):
                    inventory.start_with(each.starting_items)


def class_of(actor: gas.AbilitySystem) -> str | None:
    """Return the name of a player's class, or None if it has none. It works on any machine."""
    return (actor[Classes.current] or None) if actor.has_attributes(Classes) else None


def choose_class(actor: gas.AbilitySystem, name: str) -> gas.Result:
    """On the server, revoke a player's class, grant the named one and restart the player.

    It is refused for a name that is not offered, and for a dead player. Choosing the current class does nothing.
    """
    classes = actor.attributes(Classes)
    if not actor.is_authority or not actor.alive:
        return gas.Refusal("not_authority" if actor.alive else "despawned")
    if classes is None:
        return gas.Refusal("missing_attribute", detail=f"{actor.name} has no Classes")
    if (chosen := _find(classes, name)) is None:
        return gas.Refusal("not_granted", detail=f"{name!r} is no class that {actor.name} is offered")
    if actor.has_tag(Tags.DEAD):
        return gas.Refusal("blocked_tags", (gas.Tag(Tags.DEAD),))
    if chosen.name != classes.current:
        Scene.of(actor).part(_Choices).remember(_key_of(actor), chosen.name)
        _grant(classes, chosen)
        restart(actor)
    return gas.Result()


def _find(classes: Classes, name: str | None) -> PlayerClass | None:
    return look_up({each.name: each for each in classes.offered}, name)


def _grant(classes: Classes, chosen: PlayerClass) -> None:
    """The old set goes first, so that an attribute set which both have takes the new starting values."""
    owner = classes.owner
    old_inventory = owner.attributes(Inventory)
    if classes._given is not None and classes._given[0] == classes.current:
        owner.revoke(classes._given[1])
    elif old := _find(classes, classes.current):
        # It came from a save, which keeps no handles.
        owner.revoke(old.grants)
        for each in old.grants.attributes:
            owner.remove_attributes(each if isinstance(each, type) else type(each))
    given = owner.give_set(chosen.grants)
    classes._given = (chosen.name, given)
    if not given:
        raise gas.UsageError(f"{owner.name} cannot take the class {chosen.name!r}: {given}")
    inventory = owner.attributes(Inventory)
    if old_inventory is not None and inventory is not None and inventory.saved_at is None:
        inventory.saved_at = old_inventory.saved_at  # the file is the player's, whatever the class
    owner.set(Classes.current, chosen.name)


def _regrant_if_loaded(classes: Classes) -> None:
    """A save lacks the plain state of a class's sets, which the next life needs."""
    loaded = _find(classes, classes.current)
    if loaded is not None and (classes._given is None or classes._given[0] != loaded.name):
        _grant(classes, loaded)


def _key_of(actor: gas.AbilitySystem) -> tuple[str, str]:
    """A bot has only a name, and a player may come back under another."""
    return ("player", actor.player_id) if actor.player_id else ("bot", actor.name)


class _Choices:
    """Kept by the player's id, so that a choice outlasts the pawn, the level and the connection."""

    def __init__(self, scene: Scene) -> None:
        self.by_player: dict[tuple[str, str], str] = {}

    def remember(self, player: tuple[str, str], name: str) -> None:
        self.by_player.pop(player, None)
        self.by_player[player] = name
        if len(self.by_player) > MOST_REMEMBERED:
            del self.by_player[next(iter(self.by_player))]
