"""Turning what changed in a tick into the items of each client's state message.

An actor that nothing touched costs nothing. One that was is captured once for each *audience*, and compared with
what that audience was last told. Each difference is packed once, however many viewers get it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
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

_PHASES = {"execute": wire.EXECUTE, "add": wire.ADD, "present": wire.PRESENT, "remove": wire.REMOVE}


class Item(NamedTuple):
    """One packed item, and the numbers of the names that it uses."""

    data: bytes
    names: set[int]


class News(NamedTuple):
    """One thing to tell: what most viewers are sent, and what some are sent instead. None is nothing."""

    usual: Item | None
    exceptions: Mapping[Peer | None, Item | None] = MappingProxyType({})


class Bundle(NamedTuple):
    """One viewer's items, joined."""

    data: bytes
    length: int
    names: set[int]

    @classmethod
    def of(cls, viewer: Peer | None, news: Iterable[News]) -> Bundle:
        chosen = (it.exceptions.get(viewer, it.usual) if viewer else it.usual for it in news)
        items = [item for item in chosen if item is not None]
        return cls(b"".join([it.data for it in items]), len(items), set().union(*[it.names for it in items]))


class Replica:
    """An actor as its owner and as everyone else were last told of it."""

    __slots__ = ("owner", "public")

    def __init__(self) -> None:
        self.owner, self.public = State.empty(), State.empty()


def audience_of(replication: str, owner: bool) -> Audience:
    return Audience(owner, replication == "full" or (replication == "mixed" and owner))


def _derived_by(cue: Cue) -> Peer | None:
    """The owner, if its own ticks set off this cue of an effect that it predicted. Its client has played it already."""
    target, peer = cue.target, cue.target._actor.peer
    if cue.phase == "add" and target.replication != "minimal" and isinstance(peer, Timeline) and peer.running:
        for active in target._actor.effects.active:
            if active.origin is not None and any(held is cue for held in active.cues):
                return target._actor.peer
    return None


class Replicator:
    def __init__(self, world: World, catalog: Catalog) -> None:
        self.codec = wire.NamingCodec(catalog, world._runtime.actors.front)
        self.touched: dict[Actor, None] = {}
        self.notices: list[News] = []
        self._runtime = world._runtime
        self._replicas: dict[Actor, Replica] = {}
        self._last_spawned = 0
        self._changes: list[News] = []
        self._told: list[News] = []
        """The changes and the notices of the tick that has ended."""
        self._singled_out: set[Peer | None] = set()
        self._usual = Bundle.of(None, ())
        self._moments: dict[Peer | None, int] = {}
        """For each viewer, the time on its timeline that its header names."""

    def touch(self, actor: Actor) -> None:
        self.touched[actor] = None

    def cue(self, cue: Cue, key: Key | None) -> None:
        coder = self._coder(cue.target._actor)
        head = (_PHASES[cue.phase], cue.target.id)
        body = [coder.tag_out(cue.tag)] if cue.phase == "remove" else coder.cue_out(cue)
        public = self._item(*head, None, *body)
        if key is None or cue.phase == "remove":
            self.notices.append(News(public, {_derived_by(cue): None}))
            return
        self.codec.used = set(public.names)
        self.notices.append(News(public, {key.peer: self._item(*head, self._label(key.label), *body)}))

    def notify(self, player: Peer, notice: messages.Notice) -> None:
        assert not isinstance(notice, messages.CuePlayed)
        coder, actor = self._coder(notice.actor), notice.actor.id
        fields: tuple[object, ...]
        if isinstance(notice, messages.Refused):
            name = self.codec.definition_out(notice.ability)
            kind, fields = wire.REFUSED, (name, notice.reason, notice.detail)
        elif isinstance(notice, messages.Drew):
            kind, fields = wire.DREW, (self.codec.definition_out(notice.ability), notice.windows)
        elif isinstance(notice, messages.RanKeyless):
            kind, fields = wire.KEYLESS, (coder.origin_out(notice.origin), notice.ordinal)
        elif isinstance(notice, messages.Ahead):
            kind, fields = wire.AHEAD, (coder.origin_out(notice.origin), notice.ordinal, notice.flicks)
        elif isinstance(notice, messages.WasCancelled):
            kind, fields = wire.CANCELLED, (coder.origin_out(notice.origin), notice.reason)
        else:
            started = isinstance(notice, messages.Started)
            which = notice.grant if isinstance(notice, messages.Started) else self._label(notice.label)
            kind = wire.STARTED if started else wire.HEARD
            fields = (coder.origin_out(notice.origin), which, coder.event_out(notice.event))
        item = self._item(kind, actor, *fields)
        self.touch(notice.actor)
        self.notices.append(News(None, {player: item}))

    def end_tick(self, viewers: Sequence[Timeline], tick: int) -> None:
        """Bring the replicas up to date, and make ready what each viewer is sent."""
        self._moments = {it: it.clock.now // tick * tick for it in viewers}
        self._changes = self._compare() if self.touched else []
        self._told, self.notices = self.notices, []
        self._singled_out = {viewer for it in (*self._changes, *self._told) for viewer in it.exceptions}
        self._usual = Bundle.of(None, self._changes + self._told)

    def bundle_for(self, viewer: Peer, new_from: int | None) -> Bundle:
        """A viewer that is new gets the present state, and the notices from `new_from` on."""
        if new_from is not None:
            return Bundle.of(viewer, [*self._everything(viewer), *self._told[new_from:]])
        return Bundle.of(viewer, self._changes + self._told) if viewer in self._singled_out else self._usual

    def _compare(self) -> list[News]:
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
                gone.append(News(self._item(wire.GONE, actor.id)))
        self._last_spawned = max([self._last_spawned, *(actor.id for actor in touched)])
        return [*spawns, *changes, *gone]

    def _everything(self, viewer: Peer) -> Iterable[News]:
        yield from map(self._spawn, self._replicas)
        for actor, replica in self._replicas.items():
            state = replica.owner if actor.peer is viewer else replica.public
            yield News(self._difference(actor, State.empty(), state))

    def _update(self, actor: Actor, replica: Replica) -> list[News]:
        owner, for_owner = replica.owner, None
        public = actor.capture(audience_of(actor.replication, False))
        usual = self._difference(actor, replica.public, public)
        if actor.peer in self._moments:
            owner = actor.capture(audience_of(actor.replication, True))
            for_owner = self._difference(actor, replica.owner, owner)
        replica.owner, replica.public = owner, public
        return [News(usual, {actor.peer: for_owner})] if usual or for_owner else []

    def _spawn(self, actor: Actor) -> News:
        head = (wire.SPAWN, actor.id, actor.name, actor.replication)
        return News(self._item(*head, False), {actor.peer: self._item(*head, True)})

    def _label(self, label: Label | None) -> object:
        if label is None or label.definition is None:
            return label and label.key
        return (label.key, self.codec.definition_out(label.definition), *label[2:])

    def _difference(self, actor: Actor, old: State, new: State) -> Item | None:
        difference = self._coder(actor, self._moments.get(actor.peer)).difference(old, new)
        return self._item(wire.CHANGES, actor.id, *difference) if difference else None

    def _coder(self, actor: Actor, timeline: int | None = None) -> StateCoder:
        now = self._runtime.clock.now
        return StateCoder(self.codec, actor, Present(now, now if timeline is None else timeline))

    def _item(self, *fields: object) -> Item:
        names, self.codec.used = self.codec.used, set()
        return Item(pack(fields), names)
