"""Turning what changed in a tick into the items of each viewer's state message.

`Sight` says who sees which actor, and in which view. An actor has a `Replica` for each view that somebody has of it:
what those viewers were last told. So an actor that nothing touched, or that nobody sees, costs nothing.

Every item reaches a viewer through `Viewer.add`, which takes out each actor that the viewer does not know.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

from gas._base.errors import GasError
from gas._core.actor import Actor
from gas._core.catalog import Catalog
from gas._core.cues.cue import Cue
from gas._core.keys import Key
from gas._core.peers import Peer
from gas._core.runtime import Runtime
from gas._core.snapshot import Audience, State
from gas._core.system import AbilitySystem
from gas._definitions.visibility import View, Visibility
from gas._prediction import messages
from gas._prediction.server.timeline import Timeline
from gas.net import wire
from gas.net.items import Item, ItemWriter
from gas.net.secrets import Censor, is_secret, mentions_a_secret
from gas.net.sight import Sight

_JOINING_PER_TICK = 1024
"""How many actors a tick sends to all who are joining. One that has to be encoded first counts as `_ENCODING`."""
_ENCODING = 8
_A_FEW = 8
_NOTHING = State.empty()


def audience_of(replication: str, view: View) -> Audience:
    return Audience(
        view is View.OWNER, replication == "full" or (replication == "mixed" and view is not View.OTHER)
    )


class Replica:
    __slots__ = ("actor", "audience", "censor", "mentioned", "state", "view", "viewers", "whole")

    def __init__(self, actor: Actor, view: View, censor: Censor | None) -> None:
        self.actor, self.view, self.audience = actor, view, audience_of(actor.replication, view)
        self.censor = censor
        self.viewers: dict[Viewer, None] = {}
        self.state = _NOTHING
        self.whole: tuple[Item, Item | None] | None = None
        """Its spawn and all its state, for as long as they would be packed the same."""
        self.mentioned: set[Actor] | None = None
        """The actors that it has referred to."""

    def capture(self) -> State:
        state = self.actor.capture(self.audience)
        return state if self.censor is None else self.censor.censor(state)


class Viewer:
    """One connection's share."""

    def __init__(self, peer: Timeline, first_notice: int, is_joining: bool) -> None:
        self.peer = peer
        self.known: dict[Actor, Replica] = {}
        self.items: list[Item] = []
        """For its next message."""
        self.first_notice = first_notice
        """How many of this tick's notices came before it did."""
        self.is_joining = is_joining
        self.unsent: dict[Actor, View] = {}
        """While it is joining, what it sees and has yet to be sent, the nearest last."""

    def add(self, item: Item) -> None:
        self.items.append(item.for_one_who_knows(self.known) if item.mentions else item)

    def find(self, actor: Actor | None) -> AbilitySystem | None:
        """What a command means by an actor. To its player, one that it was not told of does not exist."""
        return actor.front if actor is not None and actor in self.known else None


class _Notice(NamedTuple):
    """A `public` item for all who see the actor. The `player` gets the `private` one instead, or with None nothing."""

    actor: Actor
    tag: str
    public: Item | None
    player: Peer | None
    private: Item | None


def _predicted_by(actor: Actor, cue: Cue) -> Peer | None:
    """The owner, if its client has already played this cue: it belongs to an effect that the client predicted."""
    peer = actor.peer
    if cue.phase == "add" and actor.replication != "minimal" and isinstance(peer, Timeline) and peer.running:
        for active in actor.effects.active:
            if active.origin is not None and any(held is cue for held in active.cues):
                return peer
    return None


class Replicator:
    def __init__(self, runtime: Runtime, catalog: Catalog, rules: Visibility | None, tick: int) -> None:
        self.touched: dict[Actor, None] = {}
        self.notices: list[_Notice] = []
        self.viewers: dict[Peer, Viewer] = {}
        self._runtime, self._has_rules = runtime, rules is not None
        self._secrets = {} if rules is None else {it: rules._secrets_from(it, runtime.key_of) for it in View}
        self._sight = Sight(runtime, rules)
        self._writer = ItemWriter(runtime, catalog, tick, hashes_names=rules is not None)
        self.codec = self._writer.codec
        self._replicas: dict[Actor, dict[View, Replica]] = {}
        self._mentions: dict[Actor, dict[Replica, None]] = {}
        """For each actor, the replicas that have referred to it."""
        self._has_joiners = False
        self._owners_censors: dict[Actor, Censor] = {}
        """These outlast a connection, so that an owner who comes back finds its effects under the same numbers."""
        self._despawned: dict[Actor, None] = {}
        self._timed: list[Replica] = []
        """Those whose `whole` has times in it, and so lasts only for this tick."""

    # What it hears during a tick

    def add_viewer(self, peer: Timeline, is_joining: bool) -> None:
        """One that is not joining is coming back, and gets everything at once so as to hear the net difference."""
        self.viewers[peer] = Viewer(peer, len(self.notices), is_joining)
        self._sight.add_viewer(peer)
        self._has_joiners = True

    def remove_viewer(self, peer: Peer) -> None:
        if (viewer := self.viewers.pop(peer, None)) is not None:
            self._sight.remove_viewer(peer)
            for actor in tuple(viewer.known):
                self._unsubscribe(viewer, actor)

    def finder(self, peer: Peer) -> Callable[[object], AbilitySystem | None]:
        """From an id in one of the player's commands to the actor."""
        actors, viewers = self._runtime.actors, self.viewers
        return lambda id: viewers[peer].find(actors.get(id)) if peer in viewers else None  # type: ignore[call-overload]

    def touch(self, actor: Actor) -> None:
        self.touched[actor] = None

    def despawning(self, actor: Actor) -> None:
        if not self._sight.knows_of(actor):
            self._read(tuple(self.touched))  # those that were spawned before it are older
        self._sight.read_last(actor)
        self._despawned[actor] = None

    def cue(self, cue: Cue, key: Key | None) -> None:
        actor, public = cue.target._actor, self._writer.cue(cue)
        if key is None or cue.phase == "remove":
            self.notices.append(_Notice(actor, cue.tag, public, _predicted_by(actor, cue), None))
        else:
            self.notices.append(
                _Notice(actor, cue.tag, public, key.peer, self._writer.labelled(public, key.label))
            )

    def notify(self, player: Peer, notice: messages.Notice) -> None:
        assert not isinstance(notice, messages.CuePlayed)
        if self._has_rules and isinstance(notice, messages.Refused):
            notice = notice._replace(detail=self.censored(notice.detail))
        elif self._has_rules and isinstance(notice, messages.WasCancelled) and player in self.viewers:
            known = self.viewers[player].known
            others = (it for it in (*self._runtime.actors.values(), *self._despawned) if it not in known)
            names_another = any(notice.reason.startswith(f"{it.name} has ") for it in others)
            notice = notice._replace(reason="" if names_another else self.censored(notice.reason))
        self.touch(notice.actor)
        self.notices.append(_Notice(notice.actor, "", None, player, self._writer.notice(notice)))

    def censored(self, text: str) -> str:
        """A reason that is given to an actor's owner."""
        return "" if self._has_rules and mentions_a_secret(text, self._secrets[View.OWNER]) else text

    # The end of a tick

    def end_tick(self) -> None:
        """Bring the replicas up to date, and give each viewer its items."""
        if not (self.touched or self.notices or self._has_joiners or self._has_rules):
            return
        touched, self.touched = self.touched, {}
        self._read(touched)
        arrivals = self._follow_sight()
        joining = [viewer for viewer in self.viewers.values() if viewer.is_joining]
        seen = [actor for actor in touched if actor in self._replicas]
        if self._has_rules:
            seen.sort(key=self._sight.age)  # a secret change may have touched one first
        changes = [it for actor in seen for it in self._update(actor)]
        if joining:
            self._admit(joining, arrivals)
        for viewer, views in arrivals.items():
            self._introduce(viewer, views)
        for replica, item in changes:
            for viewer in replica.viewers:
                if not arrivals or replica.actor not in arrivals.get(viewer, ()):
                    viewer.add(item)
        despawned, self._despawned = self._despawned, {}
        for actor in despawned:
            gone = self._writer.item(wire.GONE, actor.id)
            for viewer in self._viewers_of(actor):
                viewer.add(gone)
        if self.notices:
            self._deliver_notices()
        for actor in despawned:
            self._forget(actor, joining)
        for viewer in joining:
            viewer.is_joining = bool(viewer.unsent)
            if viewer.is_joining:
                viewer.add(self._writer.item(wire.MORE, len(viewer.unsent)))
        self._has_joiners = any(viewer.is_joining for viewer in joining)
        while self._timed:
            self._timed.pop().whole = None

    def _read(self, touched: Iterable[Actor]) -> None:
        sight = self._sight
        for actor in touched:
            if actor.alive and (self._has_rules or not sight.knows_of(actor)):
                sight.read(actor)

    def _follow_sight(self) -> dict[Viewer, dict[Actor, View]]:
        """Tell viewers what has left their view, and give what has come into it or is now seen otherwise."""
        arrivals: dict[Viewer, dict[Actor, View]] = {}
        departures: list[tuple[int, Viewer, Actor]] = []
        for peer, actor, view in self._sight.changes():
            viewer = self.viewers[peer]
            if actor in viewer.known:
                self._unsubscribe(viewer, actor)
                if view is None:
                    departures.append((self._sight.age(actor), viewer, actor))
            elif viewer.is_joining:
                viewer.unsent.pop(actor, None)
                viewer.unsent.update({} if view is None else {actor: view})
                continue
            if view is not None:
                arrivals.setdefault(viewer, {})[actor] = view
        for _, viewer, actor in sorted(departures, key=lambda it: it[0]):
            viewer.add(self._writer.item(wire.LEFT, actor.id))
        return arrivals

    def _admit(self, joining: list[Viewer], arrivals: dict[Viewer, dict[Actor, View]]) -> None:
        """Give this tick's room to those who are joining, in turn. Each gets a few actors, its own among them."""
        room, encoded = _JOINING_PER_TICK, set[Actor]()
        for viewer in joining:
            views = arrivals.setdefault(viewer, {})
            if not viewer.known and len(viewer.unsent) > max(_A_FEW, room // _ENCODING):
                order = self._sight.farthest_first(viewer.peer, viewer.unsent)
                viewer.unsent = {actor: viewer.unsent[actor] for actor in order}
            least = _A_FEW if not viewer.known else 0
            while viewer.unsent:
                actor, view = viewer.unsent.popitem()
                if room <= 0 and len(views) >= least and view is not View.OWNER:
                    viewer.unsent[actor] = view
                    break
                replica, views[actor] = self._replicas.get(actor, {}).get(view), view
                room -= 1 if actor in encoded or (replica is not None and replica.whole) else _ENCODING
                encoded.add(actor)

    def _update(self, actor: Actor) -> Iterable[tuple[Replica, Item]]:
        for replica in self._replicas[actor].values():
            try:
                state = replica.capture()
                item = self._writer.difference(actor, replica.state, state)
            except GasError as error:  # such as a context that was changed after it was checked
                self._runtime.fail(error)
                continue
            replica.state = state
            if item is not None:
                replica.whole = None
                if item.mentions:
                    self._note_mentions(replica, item)
                yield replica, item

    def _introduce(self, viewer: Viewer, views: dict[Actor, View]) -> None:
        """Send these actors whole. So too any known one that refers to them, since it was sent with nobody there."""
        for actor in tuple(views):
            for replica in tuple(self._mentions.get(actor, ())):
                if viewer in replica.viewers and (state := self._whole(replica)[1]) is not None:
                    if any(mentioned is actor for mentioned, _ in state.mentions):
                        views.setdefault(replica.actor, replica.view)
        wholes = [
            self._whole(self._subscribe(viewer, it, views[it])) for it in sorted(views, key=self._sight.age)
        ]
        viewer.items[:0] = [spawn for spawn, _ in wholes]
        for _, state in wholes:
            if state is not None:
                viewer.add(state)

    def _deliver_notices(self) -> None:
        notices, self.notices = self.notices, []
        for number, (actor, tag, public, player, private) in enumerate(notices):
            for replica in self._replicas.get(actor, {}).values():
                if tag and self._has_rules and is_secret(tag, self._secrets[replica.view]):
                    continue
                for viewer in replica.viewers:
                    item = private if viewer.peer is player else public
                    if item is not None and number >= viewer.first_notice:
                        viewer.add(item)
        for viewer in self.viewers.values():
            viewer.first_notice = 0

    # Replicas

    def _viewers_of(self, actor: Actor) -> list[Viewer]:
        return [viewer for replica in self._replicas.get(actor, {}).values() for viewer in replica.viewers]

    def _subscribe(self, viewer: Viewer, actor: Actor, view: View) -> Replica:
        replicas = self._replicas.setdefault(actor, {})
        if view not in replicas:
            replicas[view] = replica = Replica(actor, view, self._censor(actor, view))
            replica.state = replica.capture()
        viewer.known[actor] = replica = replicas[view]
        replica.viewers[viewer] = None
        return replica

    def _censor(self, actor: Actor, view: View) -> Censor | None:
        if not self._has_rules:
            return None
        censor = Censor(audience_of(actor.replication, view), self._secrets[view])
        return self._owners_censors.setdefault(actor, censor) if view is View.OWNER else censor

    def _unsubscribe(self, viewer: Viewer, actor: Actor) -> None:
        replica = viewer.known.pop(actor)
        del replica.viewers[viewer]
        if not replica.viewers:
            del self._replicas[actor][replica.view]
            if not self._replicas[actor]:
                del self._replicas[actor]
            for mentioned in replica.mentioned or ():
                self._mentions[mentioned].pop(replica)

    def _whole(self, replica: Replica) -> tuple[Item, Item | None]:
        if replica.whole is None:
            actor, state = replica.actor, None
            try:
                state = self._writer.difference(actor, _NOTHING, replica.state)
            except GasError as error:
                self._runtime.fail(error)
                replica.state = _NOTHING
            spawn = self._writer.item(wire.SPAWN, actor.id, actor.name, actor.replication, int(replica.view))
            replica.whole = (spawn, state)
            if state is not None:
                self._note_mentions(replica, state)
            if replica.state.effects:
                self._timed.append(replica)
        return replica.whole

    def _note_mentions(self, replica: Replica, item: Item) -> None:
        for actor, _ in item.mentions:
            if actor.alive:
                replica.mentioned = replica.mentioned or set()
                replica.mentioned.add(actor)
                self._mentions.setdefault(actor, {})[replica] = None

    def _forget(self, actor: Actor, joining: list[Viewer]) -> None:
        for viewer in self._viewers_of(actor):
            self._unsubscribe(viewer, actor)
        for viewer in joining:
            viewer.unsent.pop(actor, None)
        for replica in self._mentions.pop(actor, ()):
            assert replica.mentioned is not None
            replica.mentioned.remove(actor)
        self._owners_censors.pop(actor, None)
        self._sight.forget(actor)
