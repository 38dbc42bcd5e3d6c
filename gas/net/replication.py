"""Turning what changed in a tick into the items of each client's state message."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from gas._base.errors import GasError
from gas._core.actor import Actor
from gas._core.catalog import Catalog
from gas._core.cues.cue import Cue
from gas._core.keys import Key, Label
from gas._core.peers import Peer
from gas._core.world import World
from gas._prediction import messages
from gas._prediction.server.timeline import Timeline
from gas._state.codec import pack
from gas._state.coding import Present, StateCoder
from gas._state.records import Audience, State, capture
from gas.net import wire

_PHASES = {"execute": wire.EXECUTE, "add": wire.ADD, "present": wire.PRESENT, "remove": wire.REMOVE}


class Item(NamedTuple):
    """One packed item, and the numbers of the names that it uses."""

    data: bytes
    names: set[int]


class Addressed(NamedTuple):
    """What one player is sent, and what all the others are. Either may be nothing."""

    player: Peer | None
    hers: Item | None
    others: Item | None


class Replica:
    """An actor as its owner and as everyone else were last told of it."""

    __slots__ = ("owner", "public")

    def __init__(self) -> None:
        self.owner, self.public = State.empty(), State.empty()


def audience_of(replication: str, owner: bool) -> Audience:
    return Audience(owner, replication == "full" or (replication == "mixed" and owner))


def _derived_by(cue: Cue) -> Peer | None:
    """The owner, if her own ticks set off this cue of an effect that she predicted. She has it already."""
    target, peer = cue.target, cue.target._actor.peer
    if cue.phase == "add" and target.replication != "minimal" and isinstance(peer, Timeline) and peer.running:
        for active in target._actor.effects.active:
            if active.origin is not None and any(held is cue for held in active.cues):
                return target._actor.peer
    return None


class Replicator:
    """An actor that nothing touched costs nothing. One that was is compared with its replica, once for all."""

    def __init__(self, world: World, catalog: Catalog) -> None:
        self.codec = wire.NamingCodec(catalog, world._runtime.actors.front)
        self.touched: dict[Actor, None] = {}
        self.notices: list[Addressed] = []
        self._runtime = world._runtime
        self._replicas: dict[Actor, Replica] = {}
        self._last_spawned = 0

    def touch(self, actor: Actor) -> None:
        self.touched[actor] = None

    def cue(self, cue: Cue, key: Key | None) -> None:
        coder = self._coder(cue.target._actor)
        head = (_PHASES[cue.phase], cue.target.id)
        body = [coder.tag_out(cue.tag)] if cue.phase == "remove" else coder.cue_out(cue)
        public = self._item(*head, None, *body)
        if key is None or cue.phase == "remove":
            self.notices.append(Addressed(_derived_by(cue), None, public))
            return
        self.codec.used = set(public.names)
        self.notices.append(Addressed(key.peer, self._item(*head, self._label(key.label), *body), public))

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
        self.notices.append(Addressed(player, item, None))

    def changes(self, timelines: dict[Peer | None, int]) -> list[Addressed]:
        """Bring the replicas up to date. `timelines` gives the moment that each player's header will name."""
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
                changes += self._update(actor, replica, timelines)
            except GasError as error:  # such as a context that was changed after it was checked
                self._runtime.fail(error)
            if not actor.alive:
                del self._replicas[actor]
                gone.append(Addressed(None, None, self._item(wire.GONE, actor.id)))
        self._last_spawned = max([self._last_spawned, *(actor.id for actor in touched)])
        return [*spawns, *changes, *gone]

    def everything(self, player: Peer, timelines: dict[Peer | None, int]) -> Iterable[Addressed]:
        """The present state, for a player who has just joined. Call it after `changes`."""
        yield from map(self._spawn, self._replicas)
        for actor, replica in self._replicas.items():
            state = replica.owner if actor.peer is player else replica.public
            yield Addressed(None, None, self._difference(self._coder(actor, timelines), State.empty(), state))

    def name_items(self, numbers: Iterable[int]) -> list[bytes]:
        return [pack((wire.NAME, number, self.codec.names[number])) for number in sorted(numbers)]

    def _update(self, actor: Actor, replica: Replica, timelines: dict[Peer | None, int]) -> list[Addressed]:
        coder, owner, hers = self._coder(actor, timelines), replica.owner, None
        public = capture(actor, audience_of(actor.replication, False))
        others = self._difference(coder, replica.public, public)
        if actor.peer in timelines and actor.peer is not None:
            owner = capture(actor, audience_of(actor.replication, True))
            hers = self._difference(coder, replica.owner, owner)
        replica.owner, replica.public = owner, public
        return [Addressed(actor.peer, hers, others)] if hers or others else []

    def _label(self, label: Label | None) -> object:
        if label is None or label.definition is None:
            return label and label.key
        return (label.key, self.codec.definition_out(label.definition), *label[2:])

    def _spawn(self, actor: Actor) -> Addressed:
        hers, others = (
            self._item(wire.SPAWN, actor.id, actor.name, actor.replication, it) for it in (True, False)
        )
        return Addressed(actor.peer, hers, others)

    def _difference(self, coder: StateCoder, old: State, new: State) -> Item | None:
        difference = coder.difference(old, new)
        return self._item(wire.CHANGES, coder.actor.id, *difference) if difference else None

    def _coder(self, actor: Actor, timelines: dict[Peer | None, int] | None = None) -> StateCoder:
        now = self._runtime.clock.now
        return StateCoder(
            self.codec, actor, Present(now, timelines.get(actor.peer, now) if timelines else now)
        )

    def _item(self, *fields: object) -> Item:
        names, self.codec.used = self.codec.used, set()
        return Item(pack(fields), names)
