"""Turning what changed in a tick into the items of each client's state message.

An actor that nothing touched costs nothing. One that was is captured once for each *audience*, and compared with
what that audience was last told. Each difference is packed once, however many viewers get it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from gas._base.errors import GasError
from gas._core.actor import Actor
from gas._core.catalog import Catalog
from gas._core.cues.cue import Cue
from gas._core.keys import Key, Label
from gas._core.peers import Peer
from gas._core.snapshot import Audience, State
from gas._prediction import messages
from gas._prediction.server.timeline import Timeline
from gas._state.codec import pack
from gas._state.coding import Present, StateCoder
from gas._world import World
from gas.net import wire


class Item(NamedTuple):
    """One packed item, and the numbers of the names that it uses."""

    data: bytes
    names: set[int]


class Broadcast(NamedTuple):
    """One change or notice: the item that viewers get by `default`, and what some get instead. None sends nothing."""

    default: Item | None
    overrides: Mapping[Peer | None, Item | None] = MappingProxyType({})


class Bundle(NamedTuple):
    """One viewer's items, joined."""

    data: bytes
    length: int
    names: set[int]

    @classmethod
    def of(cls, viewer: Peer | None, broadcasts: Iterable[Broadcast]) -> Bundle:
        chosen = (it.overrides.get(viewer, it.default) if viewer else it.default for it in broadcasts)
        items = [item for item in chosen if item is not None]
        return cls(b"".join([it.data for it in items]), len(items), set().union(*[it.names for it in items]))


_NO_ITEMS = Bundle(b"", 0, set())


class Replica:
    """An actor's state as it was last sent to its owner, and to everyone else."""

    __slots__ = ("owner", "public")

    def __init__(self) -> None:
        self.owner, self.public = State.empty(), State.empty()


def audience_of(replication: str, owner: bool) -> Audience:
    return Audience(owner, replication == "full" or (replication == "mixed" and owner))


def _predicted_by(actor: Actor, cue: Cue) -> Peer | None:
    """The owner, if its client has already played this cue: it belongs to an effect that the client predicted."""
    peer = actor.peer
    if cue.phase == "add" and actor.replication != "minimal" and isinstance(peer, Timeline) and peer.running:
        for active in actor.effects.active:
            if active.origin is not None and any(held is cue for held in active.cues):
                return peer
    return None


class Replicator:
    def __init__(self, world: World, catalog: Catalog) -> None:
        self._runtime = world._runtime
        self.codec = wire.NameWriter(catalog, self._runtime.actors.front)
        self.touched: dict[Actor, None] = {}
        self.notices: list[Broadcast] = []
        self._replicas: dict[Actor, Replica] = {}
        self._last_spawned = 0
        self._outgoing: list[Broadcast] = []
        """The changes, and then the notices, of the tick that has ended."""
        self._outgoing_notices: list[Broadcast] = []
        self._overridden: set[Peer | None] = set()
        """The viewers for whom something in it differs from the default bundle."""
        self._default = _NO_ITEMS
        self._viewers: set[Peer] = set()
        self._tick = 1

    def touch(self, actor: Actor) -> None:
        self.touched[actor] = None

    def cue(self, cue: Cue, key: Key | None) -> None:
        coder = self._coder(cue.target._actor)
        head = (wire.CUE_ITEMS[cue.phase], cue.target.id)
        body = [coder.tag_out(cue.tag)] if cue.phase == "remove" else coder.cue_out(cue)
        public = self._item(*head, None, *body)
        if key is None or cue.phase == "remove":
            self.notices.append(Broadcast(public, {_predicted_by(coder.actor, cue): None}))
            return
        self.codec.used = set(public.names)
        self.notices.append(Broadcast(public, {key.peer: self._item(*head, self._label(key.label), *body)}))

    def notify(self, player: Peer, notice: messages.Notice) -> None:
        assert not isinstance(notice, messages.CuePlayed)
        coder = self._coder(notice.actor)
        match notice:
            case messages.Started(_, origin, grant, event):
                kind, fields = wire.STARTED, [coder.origin_out(origin), grant, coder.event_out(event)]
            case messages.WasCancelled(_, origin, reason):
                kind, fields = wire.CANCELLED, [coder.origin_out(origin), reason]
            case messages.Heard(_, origin, label, heard):
                window = self._label(label)
                kind, fields = wire.HEARD, [coder.origin_out(origin), window, coder.event_out(heard)]
            case messages.Refused(_, ability, reason, detail):
                kind, fields = wire.REFUSED, [self.codec.definition_out(ability), reason, detail]
            case messages.Drew(_, ability, windows):
                kind, fields = wire.DREW, [self.codec.definition_out(ability), windows]
            case messages.RanKeyless(_, origin, ordinal):
                kind, fields = wire.KEYLESS, [coder.origin_out(origin), ordinal]
            case messages.Ahead(_, origin, ordinal, flicks):
                kind, fields = wire.AHEAD, [coder.origin_out(origin), ordinal, flicks]
        self.touch(notice.actor)
        self.notices.append(Broadcast(None, {player: self._item(kind, notice.actor.id, *fields)}))

    def end_tick(self, viewers: Iterable[Timeline], tick: int) -> bool:
        """Bring the replicas up to date, and make ready what each viewer is sent. Say whether there is anything."""
        self._tick = tick
        if not (self.touched or self.notices or self._outgoing):
            return False
        self._viewers = set(viewers)
        changes = self._compare()
        self._outgoing_notices, self.notices = self.notices, []
        self._outgoing = changes + self._outgoing_notices
        self._overridden = {viewer for it in self._outgoing for viewer in it.overrides}
        self._default = Bundle.of(None, self._outgoing) if self._outgoing else _NO_ITEMS
        return bool(self._outgoing)

    def bundle_for(self, viewer: Peer, new_from: int | None) -> Bundle:
        """A viewer that is new gets the present state, and the notices from `new_from` on."""
        if new_from is not None:
            return Bundle.of(viewer, [*self._everything(viewer), *self._outgoing_notices[new_from:]])
        return Bundle.of(viewer, self._outgoing) if viewer in self._overridden else self._default

    def _compare(self) -> list[Broadcast]:
        touched, self.touched = self.touched, {}
        spawns, changes, gone = [], [], []
        for actor in touched:
            replica = self._replicas.get(actor)
            if replica is None:
                if not actor.alive and actor.id <= self._last_spawned:
                    continue
                replica = self._replicas[actor] = Replica()
                spawns.append(self._spawn(actor))
            try:
                changes += self._update(actor, replica)
            except GasError as error:  # such as a context that was changed after it was checked
                self._runtime.fail(error)
            if not actor.alive:
                del self._replicas[actor]
                gone.append(Broadcast(self._item(wire.GONE, actor.id)))
        self._last_spawned = max([self._last_spawned, *(actor.id for actor in touched)])
        return [*spawns, *changes, *gone]

    def _everything(self, viewer: Peer) -> Iterable[Broadcast]:
        yield from map(self._spawn, self._replicas)
        for actor, replica in self._replicas.items():
            state = replica.owner if actor.peer is viewer else replica.public
            yield Broadcast(self._difference(actor, State.empty(), state))

    def _update(self, actor: Actor, replica: Replica) -> list[Broadcast]:
        owner, for_owner = replica.owner, None
        public = actor.capture(audience_of(actor.replication, False))
        for_others = self._difference(actor, replica.public, public)
        if actor.peer in self._viewers:
            owner = actor.capture(audience_of(actor.replication, True))
            for_owner = self._difference(actor, replica.owner, owner)
        replica.owner, replica.public = owner, public
        return [Broadcast(for_others, {actor.peer: for_owner})] if for_others or for_owner else []

    def _spawn(self, actor: Actor) -> Broadcast:
        head = (wire.SPAWN, actor.id, actor.name, actor.replication)
        return Broadcast(self._item(*head, False), {actor.peer: self._item(*head, True)})

    def _label(self, label: Label | None) -> object:
        if label is None or label.definition is None:
            return label and label.key
        return (label.key, self.codec.definition_out(label.definition), *label[2:])

    def _difference(self, actor: Actor, old: State, new: State) -> Item | None:
        peer, tick = actor.peer, self._tick
        # Times on the owner's timeline count from the whole tick that the header of its message gives.
        timeline = peer.clock.now // tick * tick if isinstance(peer, Timeline) else None
        difference = self._coder(actor, timeline).difference(old, new)
        return self._item(wire.CHANGES, actor.id, *difference) if difference else None

    def _coder(self, actor: Actor, timeline: int | None = None) -> StateCoder:
        now = self._runtime.clock.now
        return StateCoder(self.codec, actor, Present(now, now if timeline is None else timeline))

    def _item(self, *fields: object) -> Item:
        """Pack fields, with the names that the codec has used since the last item."""
        names, self.codec.used = self.codec.used, set()
        return Item(pack(fields), names)
