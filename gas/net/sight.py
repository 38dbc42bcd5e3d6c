"""Who is told of which actor, and as what. This is the one place that decides it.

A *side* is a team's name, or a player whose actors have none. A side that has a viewer has *eyes*: its actors.
Each tick looks only at the actors that were touched or have moved, and at the eyes near them.

The game's own rule is asked about an eye and an actor, and its answer is kept until that pair is in *doubt*.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from operator import attrgetter
from typing import TypeAlias, TypeVar

import attrs

from gas._core.actor import Actor
from gas._core.cues.cue import Vector
from gas._core.peers import Peer
from gas._core.runtime import Runtime
from gas._core.space import OpenSpace
from gas._core.system import AbilitySystem
from gas._definitions.visibility import SightRule, Team, View, Visibility
from gas.net.ranges import Placed, Ranges, distance

K = TypeVar("K")
V = TypeVar("V")
_Change: TypeAlias = tuple[Peer, Actor, View | None]
_AGE = attrgetter("age")


@attrs.define(eq=False, repr=False, weakref_slot=False)
class _Subject(Placed):
    """What the rules ask of one actor, as it was last read."""

    actor: Actor
    age: int
    side: Hashable = None
    is_hidden: bool = False
    is_covered: bool = False
    """Whether the game's rule applies to it."""
    seen_by: frozenset[_Subject] = frozenset()
    """The eyes for which that rule passed, and their sides."""
    seen_by_sides: frozenset[Hashable] = frozenset()
    views: dict[Peer, View] = attrs.Factory(dict)


class Sight:
    """With no rules, every viewer sees every actor, and there are no teams."""

    def __init__(self, runtime: Runtime, rules: Visibility | None) -> None:
        self._runtime, self._rules = runtime, rules
        self._radius = None if rules is None else rules.radius
        self._rule = None if rules is None else rules.rule
        self._ranges = Ranges[_Subject](self._radius or 0.0, rules._reach if rules else 0.0, self._note_flip)
        self._subjects: dict[Actor, _Subject] = {}
        self._born = 0
        self._unplaced: dict[_Subject, None] = {}
        """Those to which no distance applies."""
        self._unplaced_covered: set[_Subject] = set()
        self._members: dict[Hashable, dict[_Subject, None]] = {}
        self._owned: dict[Peer, dict[_Subject, None]] = {}
        self._sides: dict[Peer, frozenset[Hashable]] = {}
        """Of each viewer. `_viewers` is the other way round, and has only the sides that have one."""
        self._viewers: dict[Hashable, dict[Peer, None]] = {}
        self._seen: dict[Peer, set[_Subject]] = {}
        # What `changes` has yet to look at.
        self._stale: dict[_Subject, None] = {}
        self._stale_pairs: dict[_Subject, set[Hashable]] = {}
        """Those that are stale only for some sides."""
        self._stale_viewers: dict[Peer, None] = {}
        # What the game's rule has yet to be asked. A stale subject is in doubt too.
        self._touched: dict[AbilitySystem, None] = {}
        self._doubted_eyes: set[_Subject] = set()
        self._doubted_pairs: dict[_Subject, set[_Subject]] = {}
        """For a subject, the eyes."""

    def add_viewer(self, viewer: Peer) -> None:
        self._sides[viewer], self._seen[viewer] = frozenset(), set()
        self._stale_viewers[viewer] = None

    def remove_viewer(self, viewer: Peer) -> None:
        self._set_sides(viewer, frozenset())
        for subject in self._seen.pop(viewer):
            del subject.views[viewer]
        del self._sides[viewer]
        self._stale_viewers.pop(viewer, None)

    def read(self, actor: Actor) -> None:
        """The actor is new, or may have changed."""
        subject = self._subjects.get(actor)
        is_new = subject is None
        if subject is None:
            self._born += 1
            subject = self._subjects[actor] = _Subject(actor, self._born)
            self._unplaced[subject] = self._stale[subject] = None
            self._set_covered(subject, self._rule is not None)
            if actor.peer is not None:
                self._owned.setdefault(actor.peer, {})[subject] = None
        if self._rules is not None and (is_new or actor.alive):
            self._runtime.call("visibility", self._read, subject, self._rules)
            scene = self._runtime.geometry.scene
            pawn = None if scene is None else scene.possessed_by(actor.front)
            if pawn is not None and pawn._actor in self._subjects:
                self.read(pawn._actor)

    def read_last(self, actor: Actor) -> None:
        """It is about to despawn, and to lose its tags and its place. It is judged as it is now, and sees no more."""
        self.read(actor)
        self._stale.update(dict.fromkeys(self._subjects[actor].in_range))
        self._doubt_eye(self._subjects[actor])

    def forget(self, actor: Actor) -> None:
        """It has despawned, and its viewers have been told."""
        subject = self._subjects.pop(actor)
        self._set_side(subject, None)
        self._ranges.remove(subject)
        for table in (self._unplaced, self._stale, self._stale_pairs, self._doubted_pairs):
            table.pop(subject, None)
        self._unplaced_covered.discard(subject)
        self._doubted_eyes.discard(subject)
        for viewer in subject.views:
            self._seen[viewer].discard(subject)
        if actor.peer is not None:
            _take_out(self._owned, actor.peer, subject)

    def is_hidden(self, actor: Actor) -> bool:
        """Whether its tags hide it at this very moment."""
        rules, tags, key_of = self._rules, self._principal(actor).tags.implied, self._runtime.key_of
        if rules is None or not any(key_of(it) in tags for it in rules.hidden_by):
            return False
        return not any(key_of(it) in tags for it in rules.revealed_by)

    def knows_of(self, actor: Actor) -> bool:
        return actor in self._subjects

    def age(self, actor: Actor) -> int:
        return self._subjects[actor].age

    def farthest_first(self, viewer: Peer, actors: Iterable[Actor]) -> list[Actor]:
        """From the viewer's own actors. Those, and the actors that are nowhere, count as nearest."""
        mine = [it for it in map(self._place_of, self._owned.get(viewer, ())) if it is not None][:4]

        def rank(actor: Actor) -> tuple[float, int]:
            subject = self._subjects[actor]
            place = self._place_of(subject) if mine else None
            apart = 0.0 if place is None else min([distance(place, it) for it in mine])
            return -1.0 if actor.peer is viewer else apart, subject.age

        return sorted(actors, key=rank, reverse=True)

    def changes(self) -> list[_Change]:
        """Each view that differs from the last call's. None is out of view."""
        if self._rules is not None:
            self._poll()
        viewers, self._stale_viewers = self._stale_viewers, {}
        for viewer in viewers:
            sides = frozenset(it.side for it in self._owned.get(viewer, ()) if it.side is not None)
            self._set_sides(viewer, sides)
        self._ranges.update()
        if self._rule is not None:
            self._ask_again()
        changes: list[_Change] = []
        stale, self._stale = self._stale, {}
        pairs, self._stale_pairs = self._stale_pairs, {}
        for subject in sorted(stale.keys() | pairs.keys(), key=_AGE):
            if subject in stale:
                concerned = [*subject.views, *self._might_see(subject)]
            else:
                concerned = [viewer for side in pairs[subject] for viewer in self._viewers.get(side, ())]
            for viewer in dict.fromkeys(concerned):
                if viewer not in viewers:
                    self._judge(viewer, subject, changes)
        for viewer in viewers:
            for subject in sorted(self._might_be_seen_by(viewer), key=_AGE):
                self._judge(viewer, subject, changes)
        return changes

    # Reading the actors

    def _read(self, subject: _Subject, rules: Visibility) -> None:
        geometry, actor = self._runtime.geometry, self._principal(subject.actor)
        slot = actor.attributes.slots.get(Team.side)
        self._set_side(subject, (slot and slot.value) or actor.peer)
        is_hidden = bool(rules.hidden_by) and self.is_hidden(actor)
        if is_hidden != subject.is_hidden:
            subject.is_hidden, self._stale[subject] = is_hidden, None
        if self._radius is not None:
            self._set_place(subject, geometry.space.position(subject.actor.front))
        if isinstance(self._rule, SightRule):
            self._touched[subject.actor.front] = None
            self._set_covered(subject, bool(self._rule.covers(subject.actor.front)))

    def _principal(self, actor: Actor) -> Actor:
        scene = self._runtime.geometry.scene
        return actor if scene is None else scene.principal(actor.front)._actor

    def _poll(self) -> None:
        """Places can change with no actor touched, in a space that moves things."""
        geometry, needs_places = self._runtime.geometry, self._radius or isinstance(self._rule, SightRule)
        if self._radius is not None and geometry.scene is not None:
            for system, place in geometry.scene.moved():
                if (subject := self._subjects.get(system._actor)) is not None:
                    self._set_place(subject, place)
        elif needs_places and geometry.scene is None and type(geometry.space) is not OpenSpace:
            for actor in [actor for actor in self._subjects if actor.alive]:
                self.read(actor)

    def _place_of(self, subject: _Subject) -> Vector | None:
        if self._radius is not None:
            return subject.place
        return self._runtime.answer("the space", self._runtime.geometry.space.position, subject.actor.front)

    def _set_place(self, subject: _Subject, place: Vector | None) -> None:
        if place == subject.place:
            return
        was_placed = subject.place is not None
        self._ranges.move(subject, place)
        if was_placed != (place is not None):
            self._stale[subject] = None
            self._unplaced.pop(subject, None)
            self._unplaced.update({subject: None} if place is None else {})
            self._set_covered(subject, subject.is_covered)

    def _set_covered(self, subject: _Subject, is_covered: bool) -> None:
        if is_covered != subject.is_covered:
            subject.is_covered, self._stale[subject] = is_covered, None
        if is_covered and subject.place is None:
            self._unplaced_covered.add(subject)
        else:
            self._unplaced_covered.discard(subject)

    def _set_side(self, subject: _Subject, side: Hashable) -> None:
        if side == subject.side:
            return
        if subject.side is not None:
            _take_out(self._members, subject.side, subject)
        if side is not None:
            self._members.setdefault(side, {})[subject] = None
        subject.side = side
        self._stale.update(dict.fromkeys([subject, *subject.in_range]))
        if subject.is_eye or side in self._viewers:
            self._doubt_eye(subject)
        self._ranges.set_eye(subject, side in self._viewers)
        if subject.actor.peer in self._sides:
            self._stale_viewers[subject.actor.peer] = None

    def _set_sides(self, viewer: Peer, sides: frozenset[Hashable]) -> None:
        old, self._sides[viewer] = self._sides[viewer], sides
        for side in old ^ sides:
            was_watched = side in self._viewers
            if side in sides:
                self._viewers.setdefault(side, {})[viewer] = None
            else:
                _take_out(self._viewers, side, viewer)
            for member in self._members.get(side, ()) if was_watched != (side in self._viewers) else ():
                self._ranges.set_eye(member, side in self._viewers)
                self._doubt_eye(member)

    def _note_flip(self, eye: _Subject, subject: _Subject) -> None:
        self._stale_pairs.setdefault(subject, set()).add(eye.side)
        if subject.is_covered:
            self._doubted_pairs.setdefault(subject, set()).add(eye)

    # The game's rule

    def _doubt_eye(self, eye: _Subject) -> None:
        if self._rule is not None:
            self._doubted_eyes.add(eye)

    def _ask_again(self) -> None:
        eyes = {eye for side in self._viewers for eye in self._members.get(side, ())}
        doubted = set(self._stale)
        if not (
            isinstance(self._rule, SightRule) and self._runtime.answer("visibility", self._hear, doubted)
        ):
            self._doubted_eyes |= eyes
        pairs, self._doubted_pairs = self._doubted_pairs, {}
        doubted_eyes, self._doubted_eyes = self._doubted_eyes, set()
        for eye in doubted_eyes:
            for subject in eye.in_range:
                pairs.setdefault(subject, set()).add(eye)
        subjects = doubted.union(pairs, self._unplaced_covered if doubted_eyes else ())
        for subject in sorted(subjects, key=_AGE):
            near = eyes if subject.place is None else subject.eyes
            if subject in doubted:
                self._ask(subject, near | subject.seen_by, near)
            else:
                more = doubted_eyes if subject.place is None else ()
                self._ask(subject, pairs.get(subject, set()).union(more), near)

    def _hear(self, doubted: set[_Subject]) -> bool:
        """Take in what the rule says has changed. If that raises, every pair is in doubt."""
        assert isinstance(self._rule, SightRule)
        touched, self._touched, subjects = self._touched, {}, self._subjects
        for change in self._rule.changed(self._runtime.world, self._touched_or_moved(touched)):
            if isinstance(change, tuple):
                viewer, actor = change
                if viewer._actor in subjects and actor._actor in subjects:
                    self._doubted_pairs.setdefault(subjects[actor._actor], set()).add(subjects[viewer._actor])
            elif (subject := subjects.get(change._actor)) is not None:
                doubted.add(subject)
                if subject.is_eye:
                    self._doubt_eye(subject)
        return True

    def _touched_or_moved(self, touched: dict[AbilitySystem, None]) -> Iterator[AbilitySystem]:
        scene = self._runtime.geometry.scene
        yield from (actor for actor in touched if actor.alive)
        yield from () if scene is None else (actor for actor, _ in scene.moved() if actor not in touched)

    def _ask(self, subject: _Subject, doubted: set[_Subject], near: set[_Subject]) -> None:
        """Bring up to date whether these eyes see it. Only those that are `near` can."""
        rule, actor, seeing = self._rule, subject.actor.front, None
        assert rule is not None
        if subject.is_covered and actor.alive and not subject.is_hidden:
            asked = [
                it for it in sorted(doubted & near, key=_AGE) if it.actor.alive and it.side != subject.side
            ]
            seeing = self._runtime.answer(
                "visibility", lambda: [it for it in asked if rule(it.actor.front, actor)]
            )
        subject.seen_by = subject.seen_by.difference(doubted).union(seeing or ())
        sides = frozenset([eye.side for eye in subject.seen_by])
        if sides != subject.seen_by_sides:
            self._stale_pairs.setdefault(subject, set()).update(sides ^ subject.seen_by_sides)
            subject.seen_by_sides = sides

    # The verdict

    def _might_see(self, subject: _Subject) -> Iterable[Peer]:
        if subject.place is None:
            return self._sides
        sides = {subject.side, *(eye.side for eye in subject.eyes)}
        owner = [subject.actor.peer] if subject.actor.peer in self._sides else []
        return [*owner, *(viewer for side in sides for viewer in self._viewers.get(side, ()))]

    def _might_be_seen_by(self, viewer: Peer) -> set[_Subject]:
        team = [member for side in self._sides[viewer] for member in self._members.get(side, ())]
        return self._seen[viewer].union(self._unplaced, team, *(member.in_range for member in team))

    def _judge(self, viewer: Peer, subject: _Subject, changes: list[_Change]) -> None:
        view = self._view(viewer, subject)
        if view is not subject.views.get(viewer):
            if view is None:
                del subject.views[viewer]
                self._seen[viewer].remove(subject)
            else:
                subject.views[viewer] = view
                self._seen[viewer].add(subject)
            changes.append((viewer, subject.actor, view))

    def _view(self, viewer: Peer, subject: _Subject) -> View | None:
        if subject.actor.peer is viewer:
            return View.OWNER
        if self._rules is None:
            return View.OTHER
        sides = self._sides[viewer]
        if subject.side in sides:
            return View.TEAM
        if subject.is_hidden:
            return None
        if subject.is_covered and not subject.actor.alive:
            return subject.views.get(viewer)  # the rule cannot be asked, so those who saw it hear of its end
        if subject.is_covered:
            is_seen = not sides.isdisjoint(subject.seen_by_sides)
        else:
            is_seen = subject.place is None or any(it.side in sides and it.actor.alive for it in subject.eyes)
        return View.OTHER if is_seen else None


def _take_out(table: dict[K, dict[V, None]], key: K, value: V) -> None:
    del table[key][value]
    if not table[key]:
        del table[key]
