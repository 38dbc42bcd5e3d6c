"""Turning what changed in a tick into the items of each viewer's state message.

`Sight` says who sees which actor, and in which view. An actor has a `Replica` for each view that somebody has of it:
what those viewers were last told. So an actor that nothing touched, or that nobody sees, costs nothing. Of one that
was touched, only the effects that changed are compared, and its grants only if one did.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from gas._base.empty import EMPTY
from gas._base.errors import GasError
from gas._core.actor import Actor
from gas._core.catalog import Catalog
from gas._core.cues.cue import Cue
from gas._core.keys import Key
from gas._core.peers import Peer
from gas._core.runtime import Runtime
from gas._core.scenery import Poses
from gas._core.snapshot import State
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute
from gas._definitions.visibility import View, Visibility
from gas._prediction import messages
from gas._prediction.server.timeline import Timeline
from gas.net import wire
from gas.net.aliases import Aliases, blank, template_of
from gas.net.datagrams import packed_pose
from gas.net.items import Item, ItemWriter
from gas.net.replica import NOTHING, Replica, Viewer, audience_of
from gas.net.secrets import Censor, is_secret, mentions_a_secret
from gas.net.sight import Sight

_JOINING_PER_TICK = 1024
"""How many actors a tick sends to all who are joining. One that has to be encoded first counts as `_ENCODING`."""
_ENCODING = 8
_A_FEW = 8


class _Change(NamedTuple):
    replica: Replica
    item: Item
    was: Item | None
    """What it replaces. A viewer to whom the two would look alike is not told."""


class _Notice(NamedTuple):
    """A `public` item for all who see the actor. The `player` gets the `private` one instead, or with None nothing."""

    actor: Actor
    tag: str
    public: Item | None
    player: Peer | None
    private: Item | None
    in_the_open: bool = False
    """Whether it is a one-shot cue that was played while no tag hid the actor."""


def _predicted_by(actor: Actor, cue: Cue) -> Peer | None:
    """The owner, if its client has already played this cue: it belongs to an effect that the client predicted."""
    peer = actor.peer
    if cue.phase == "add" and isinstance(peer, Timeline) and peer.running:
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
        self._writer = ItemWriter(runtime, catalog, tick, self._has_rules)
        self.codec = self._writer.codec
        self._replicas: dict[Actor, dict[View, Replica]] = {}
        self._mentions: dict[Actor, dict[Replica, None]] = {}
        """For each actor, the replicas that have referred to it."""
        self._has_joiners = False
        self._newcomers: dict[Viewer, int] = {}
        """Those that came in this tick, and how many of its notices were before that."""
        self._owners_censors: dict[Actor, Censor] = {}
        """These outlast a connection, so that an owner who comes back finds its effects under the same numbers."""
        self._despawned: dict[Actor, None] = {}
        self._timed: dict[Replica, None] = {}
        """Those whose `whole` has times or a pose in it, and so lasts only for this tick."""

    # What it hears during a tick

    def add_viewer(self, peer: Timeline, is_joining: bool) -> None:
        """One that is not joining is coming back, and gets everything at once so as to hear the net difference."""
        self.viewers[peer] = viewer = Viewer(peer, is_joining, Aliases() if self._has_rules else None)
        self._newcomers[viewer] = len(self.notices)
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
            # Those that were spawned before it are older. They are the newest that `Sight` has yet to hear of.
            unknown = takewhile(
                lambda it: not self._sight.knows_of(it), reversed(self._runtime.actors.values())
            )
            self._read(reversed(list(unknown)))
        self._sight.read_last(actor)
        self._despawned[actor] = None

    def cue(self, cue: Cue, key: Key | None) -> None:
        actor, public = cue.target._actor, self._writer.cue(cue)
        in_the_open = self._has_rules and cue.phase == "execute" and not self._sight.is_hidden(actor)
        if key is None or cue.phase == "remove":
            player, private = _predicted_by(actor, cue), None
        else:
            player, private = key.peer, self._writer.labelled(public, key.label)
        self.notices.append(_Notice(actor, cue.tag, public, player, private, in_the_open))

    def notify(self, player: Peer, notice: messages.Notice) -> None:
        assert not isinstance(notice, messages.CuePlayed)
        if self._has_rules and isinstance(notice, messages.Refused):
            notice = notice._replace(detail=self.censored(notice.detail))
        elif self._has_rules and isinstance(notice, messages.WasCancelled) and player in self.viewers:
            names_another = notice.names is not None and notice.names not in self.viewers[player].known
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
        joining = [it for it in self.viewers.values() if it.is_joining] if self._has_joiners else []
        seen = [actor for actor in touched if actor in self._replicas]
        if self._has_rules:
            seen.sort(key=self._sight.age)  # a secret change may have touched one first
        changes = [it for actor in seen for it in self._update(actor)]
        if joining:
            self._admit(joining, arrivals)
        for viewer, views in arrivals.items():
            self._introduce(viewer, views)
        arrived = set[Actor]().union(*arrivals.values())
        for replica, item, was in changes:
            if was is None and replica.actor not in arrived:
                replica.tell_all(item)
                continue
            for viewer in replica.viewers:
                is_news = was is None or was.for_one_who_knows(viewer.known) != item.for_one_who_knows(
                    viewer.known
                )
                if is_news and replica.actor not in arrivals.get(viewer, ()):
                    viewer.add(item)
        despawned, self._despawned = self._despawned, {}
        for actor in despawned:
            gone = self._writer.about(wire.GONE, actor)
            for replica in self._replicas.get(actor, EMPTY).values():
                replica.tell_all(gone)
        if self.notices:
            self._deliver_notices()
        self._newcomers.clear()
        for actor in despawned:
            self._forget(actor, joining)
        for viewer in joining:
            viewer.is_joining = bool(viewer.unsent)
            if viewer.is_joining:
                viewer.add(self._writer.item(wire.MORE, len(viewer.unsent)))
        self._has_joiners = any(viewer.is_joining for viewer in joining)
        while self._timed:
            self._timed.popitem()[0].whole = None

    def give_poses(self, poses: Poses) -> None:
        """After `end_tick`, give each viewer the poses of the actors that it knows and does not predict."""
        if not (self._has_rules or self._has_joiners):
            return self._give_all_poses(poses)
        for actor, owner, pose in poses.others:
            skipped = None if owner is None else self.viewers.get(owner)
            data = (
                template_of(packed_pose(blank(actor.id), pose))
                if self._has_rules
                else packed_pose(actor.id, pose)
            )
            for replica in self._replicas.get(actor, EMPTY).values():
                for viewer in replica.viewers:
                    viewer.poses.append(data)
                if skipped is not None and skipped in replica.viewers:
                    skipped.poses.pop()
        return None

    def _give_all_poses(self, poses: Poses) -> None:
        """Everyone knows every actor, so each gets a copy of one list."""
        known = [it for it in poses.others if it[0] in self._replicas]
        packed = [packed_pose(actor.id, pose) for actor, _, pose in known]
        for viewer in self.viewers.values():
            viewer.poses = packed.copy()
        for index, (_, owner, _) in reversed(list(enumerate(known))):
            if owner is not None and owner in self.viewers:
                del self.viewers[owner].poses[index]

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
                if view is None and self.notices and self._sight.is_hidden(actor):
                    self._send_last_cues(viewer, actor)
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
            viewer.add(self._writer.about(wire.LEFT, actor))
            viewer.peer.lose_sight_of(actor)
            self._retire_alias(viewer, actor)
        return arrivals

    def _send_last_cues(self, viewer: Viewer, actor: Actor) -> None:
        """It has hidden in this tick. What it played before that, such as a puff of smoke, was still seen."""
        secrets = self._secrets[viewer.known[actor].view]
        for it in self.notices:
            if it.actor is actor and it.in_the_open and not is_secret(it.tag, secrets):
                if (item := it.private if it.player is viewer.peer else it.public) is not None:
                    viewer.add(item)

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
                # Under rules, that others have been sent an actor is no business of this viewer's.
                is_encoded = actor in encoded or (
                    replica is not None and replica.whole and not self._has_rules
                )
                room -= 1 if is_encoded else _ENCODING
                encoded.add(actor)

    def _update(self, actor: Actor) -> Iterable[_Change]:
        changed, actor.changed_effects = actor.changed_effects, {}
        for replica in self._replicas[actor].values():
            try:
                old, new = replica.compare(changed)
                changes = self._changes(replica, old, new)
            except GasError as error:  # such as a context that was changed after it was checked
                self._runtime.fail(error)
                actor.changed_effects = None
                continue
            replica.advance(old, new)
            for change in changes:
                replica.whole = None
                self._note_mentions(replica, change.item)
                yield change

    def _changes(self, replica: Replica, old: State, new: State) -> list[_Change]:
        """A field that goes from one hidden actor to another is no news, so such a change is an item of its own."""
        difference, changes = partial(self._writer.difference, replica.actor), []
        for member, value in old.bases.items() if replica.mentioned and self._has_rules else ():
            if not isinstance(member, Attribute) and new.bases.get(member, value) != value:
                was, item = (
                    difference(NOTHING, NOTHING._replace(bases={member: it}))
                    for it in (value, new.bases[member])
                )
                if was is not None and item is not None and was.mentions and item.mentions:
                    changes.append(_Change(replica, item, was))
                    old.bases[member] = new.bases[member]
        rest = difference(old, new)
        return changes if rest is None else [_Change(replica, rest, None), *changes]

    def _introduce(self, viewer: Viewer, views: dict[Actor, View]) -> None:
        """Send these actors whole. So too any known one that refers to them, since it was sent with nobody there."""
        for actor in views.keys() & self._mentions.keys():
            for replica in tuple(self._mentions[actor]):
                if viewer in replica.viewers and (state := self._whole(replica)[1]) is not None:
                    if any(mentioned is actor for mentioned, _ in state.mentions):
                        views.setdefault(replica.actor, replica.view)
        spawns = []
        in_order = sorted(views, key=self._sight.age) if len(views) > 1 else views
        wholes = [self._whole(self._subscribe(viewer, it, views[it])) for it in in_order]
        for spawn, state in wholes:
            spawns.append(spawn.data)
            if state is not None:
                viewer.add(state)
        viewer.parts[:0] = spawns
        if (scene := self._runtime.geometry.scene) is not None:
            for actor in in_order:
                scene.introduced(actor.front, viewer.peer)

    def _deliver_notices(self) -> None:
        notices, self.notices = self.notices, []
        for number, (actor, tag, public, player, private, _) in enumerate(notices):
            special = None if player is None else self.viewers.get(player)
            for replica in self._replicas.get(actor, {}).values():
                if tag and self._has_rules and is_secret(tag, self._secrets[replica.view]):
                    continue
                if special in replica.viewers or self._newcomers:
                    for viewer in replica.viewers:
                        item = private if viewer is special else public
                        if item is not None and number >= self._newcomers.get(viewer, 0):
                            viewer.add(item)
                elif public is not None:
                    replica.tell_all(public)

    # Replicas

    def _subscribe(self, viewer: Viewer, actor: Actor, view: View) -> Replica:
        if actor not in self._replicas:
            self._replicas[actor], actor.changed_effects = {}, {}
        replicas = self._replicas[actor]
        if view not in replicas:
            replicas[view] = Replica(actor, view, self._censor(actor, view))
        replicas[view].add_viewer(viewer)
        if viewer.aliases is not None:
            viewer.aliases.add_actor(actor.id, self._runtime.clock.now)
        return replicas[view]

    def _retire_alias(self, viewer: Viewer, actor: Actor) -> None:
        if viewer.aliases is not None:
            viewer.aliases.remove_actor(actor.id, self._runtime.clock.now)

    def _censor(self, actor: Actor, view: View) -> Censor | None:
        if not self._has_rules:
            return None
        censor = Censor(audience_of(actor.replication, view), self._secrets[view])
        return self._owners_censors.setdefault(actor, censor) if view is View.OWNER else censor

    def _unsubscribe(self, viewer: Viewer, actor: Actor) -> None:
        replica = viewer.known.pop(actor)
        del replica.viewers[viewer]
        if not replica.viewers:
            self._discard(replica)

    def _discard(self, replica: Replica) -> None:
        actor = replica.actor
        del self._replicas[actor][replica.view]
        if not self._replicas[actor]:
            del self._replicas[actor]
            actor.changed_effects = None
        for mentioned in replica.mentioned or ():
            del self._mentions[mentioned][replica]

    def _whole(self, replica: Replica) -> tuple[Item, Item | None]:
        actor, scene = replica.actor, self._runtime.geometry.scene
        if replica.whole is not None and replica in self._timed:
            return replica.whole
        present = EMPTY if scene is None else scene.present(actor.front)
        if replica.whole is None or present:
            state, told = None, replica.state
            try:
                now = told._replace(bases={**told.bases, **present}) if present else told
                state = self._writer.difference(actor, NOTHING, now)
            except GasError as error:
                self._runtime.fail(error)
                replica.state, actor.changed_effects = NOTHING, None
            replica.whole = (self._writer.spawn(actor, int(replica.view)), state)
            if state is not None:
                self._note_mentions(replica, state)
            if told.effects or present:
                self._timed[replica] = None
        return replica.whole

    def _note_mentions(self, replica: Replica, item: Item) -> None:
        for actor, _ in item.mentions:
            if actor.alive:
                replica.mentioned = replica.mentioned or set()
                replica.mentioned.add(actor)
                self._mentions.setdefault(actor, {})[replica] = None

    def _forget(self, actor: Actor, joining: list[Viewer]) -> None:
        for replica in tuple(self._replicas.get(actor, EMPTY).values()):
            for viewer in replica.viewers:
                del viewer.known[actor]
                self._retire_alias(viewer, actor)
            self._discard(replica)
        for viewer in joining:
            viewer.unsent.pop(actor, None)
        for replica in self._mentions.pop(actor, ()):
            assert replica.mentioned is not None
            replica.mentioned.remove(actor)
        self._owners_censors.pop(actor, None)
        self._sight.forget(actor)
