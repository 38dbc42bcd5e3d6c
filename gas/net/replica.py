"""What the viewers of an actor were last told, and what each viewer is about to be."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.snapshot import Audience, State
from gas._core.system import AbilitySystem
from gas._definitions.visibility import View
from gas._prediction.server.timeline import Timeline
from gas.net.aliases import Aliases
from gas.net.items import Item
from gas.net.secrets import Censor

NOTHING = State.empty()


def audience_of(replication: str, view: View) -> Audience:
    """An owner is sent effects in every mode, since it cannot predict without them."""
    owner = view is View.OWNER
    return Audience(
        owner, owner or replication == "full" or (replication == "mixed" and view is not View.OTHER)
    )


class Viewer:
    """One connection's share."""

    __slots__ = ("_names", "aliases", "is_joining", "known", "new_names", "parts", "peer", "poses", "unsent")

    def __init__(self, peer: Timeline, is_joining: bool, aliases: Aliases | None) -> None:
        self.peer, self.aliases = peer, aliases
        self.known: dict[Actor, Replica] = {}
        self.parts: list[bytes] = []
        """The packed items of its next message."""
        self.new_names: list[tuple[int, int]] = []
        """The names that those are the first to use: this connection's number for each, and the codec's."""
        self.poses: list[bytes] = []
        self.is_joining = is_joining
        self.unsent: dict[Actor, View] = {}
        """While it is joining, what it sees and has yet to be sent, the nearest last."""
        self._names: set[int] = set()

    def add(self, item: Item) -> None:
        """The one way to a viewer for an item that names an actor. Those that it does not know are taken out."""
        if not item.names <= self._names:
            for name in sorted(item.names - self._names):
                self.new_names.append((name if self.aliases is None else self.aliases.add_name(name), name))
            self._names |= item.names
        self.parts.append(item.for_one_who_knows(self.known) if item.mentions else item.data)

    def join(self, parts: Iterable[bytes]) -> bytes:
        """Items or poses as they are sent, with this connection's numbers in them."""
        data = b"".join(parts)
        return data if self.aliases is None else self.aliases.fill(data)

    def take_parts(self) -> bytes:
        data = self.join(self.parts)
        self.parts.clear()
        if self.aliases is not None:
            self.aliases.end_message()
        return data

    def find(self, actor: Actor | None) -> AbilitySystem | None:
        """What a command means by an actor. To its player, one that it was not told of does not exist."""
        return actor.front if actor is not None and actor in self.known else None


class Replica:
    """One view of one actor."""

    __slots__ = ("_names", "actor", "audience", "censor", "mentioned", "state", "view", "viewers", "whole")

    def __init__(self, actor: Actor, view: View, censor: Censor | None) -> None:
        self.actor, self.view, self.audience = actor, view, audience_of(actor.replication, view)
        self.censor = censor
        self.viewers: dict[Viewer, None] = {}
        self.state = NOTHING
        self.advance(*self.compare(None))
        self.whole: tuple[Item, Item | None] | None = None
        """Its spawn and all its state, for as long as they would be packed the same."""
        self.mentioned: set[Actor] | None = None
        """The actors that it has referred to."""
        self._names: frozenset[int] = frozenset()
        """Some of the names that all of its viewers know."""

    def add_viewer(self, viewer: Viewer) -> None:
        viewer.known[self.actor], self.viewers[viewer], self._names = self, None, frozenset()

    def tell_all(self, item: Item) -> None:
        """It is as `Viewer.add` for each, and quicker where they all know what the item names."""
        viewers, is_plain = self.viewers, item.names <= self._names
        for actor, _ in item.mentions:
            is_plain = is_plain and not [it for it in viewers if actor not in it.known]
        if is_plain:
            data = item.data
            for viewer in viewers:
                viewer.parts.append(data)
        else:
            self._names |= item.names
            for viewer in viewers:
                viewer.add(item)

    def compare(self, changed: Collection[EffectInstance] | None) -> tuple[State, State]:
        """The state as it was told and as it is. Given the effects that changed, both leave out the others."""
        new, censor = self.actor.capture(self.audience, changed), self.censor
        if changed is None:
            return self.state, new if censor is None else censor.censor(new)
        told = self.state
        serials = [active.serial for active in changed] if self.audience.effects else []
        numbers = serials if censor is None else censor.numbers(serials)
        effects = {it: told.effects[it] for it in numbers if it in told.effects}
        old = State(*told[:5], effects, told.running, new.grants)
        return old, new if censor is None else censor.censor(new, serials)

    def advance(self, old: State, new: State) -> None:
        """Its viewers are told the difference of what `compare` gave."""
        told = self.state
        if old is not told:
            for number in old.effects:
                if number not in new.effects:
                    del told.effects[number]
            told.effects.update(new.effects)
            new = State(*new[:5], told.effects, new.running, told.grants)
        self.state = new
