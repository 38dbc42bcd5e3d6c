"""A world's space: keeping it up to date with the actors, and rewinding it to what a player saw."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from gas._base.spatial_index import Ball, SpatialIndex
from gas._core.actor import Actor
from gas._core.history import History, swapped_in
from gas._core.peers import ServerSide
from gas._core.runtime import Runtime
from gas._core.scenery import LiveSpace, Scenery
from gas._core.space import OpenSpace, Placement, Space


class Geometry:
    def __init__(self, runtime: Runtime) -> None:
        self.space: Space = OpenSpace()
        self.scene: LiveSpace | None = None
        """The space again, if it is one that moves things by itself."""
        self.history: History | None = None
        self.rooting_tags: set[str] = set()
        """The keys of the tags that stop a walker. An effect that grants one is timed as one that `moves` is."""
        self._runtime = runtime
        self._begun = False
        self._index: SpatialIndex[Actor] | None = None
        """Of the actors with a `Placement`, from the first query on."""
        self._rewound: Collection[Actor] = ()
        """While an aim is judged, the actors whose values have been put back. The index has their present."""

    def use(self, space: Space | Scenery | None, tick_rate: int | None) -> None:
        if isinstance(space, Scenery):
            self.space = self.scene = space._open(self._runtime.world, tick_rate)
        elif space is not None:
            self.space = space

    def begin(self) -> None:
        """Fill the level. A server does it late, so that whoever traces it can listen first."""
        if self.scene is not None and not self._begun:
            self._begun = True
            self._runtime.call("the level", self.scene.begin)

    # Keeping up with the actors

    def sync(self, actor: Actor) -> None:
        """The actor has arrived, or its attribute sets or fields may have changed."""
        self.note_move(actor)
        if self.scene is not None:
            self._runtime.call("the scene", self.scene.sync, actor.front)

    def note_move(self, actor: Actor) -> None:
        if self._index is not None and actor.alive:
            self._index.moved(actor)

    def remove(self, actor: Actor) -> None:
        if self._index is not None:
            self._index.remove(actor)
        if self.scene is not None:
            self._runtime.call("the scene", self.scene.leave, actor.front)

    def placed_near(self, centre: tuple[float, ...], radius: float) -> dict[Actor, Ball]:
        """Every actor whose `Placement` touches a ball, and some more."""
        near = (*self._refreshed_index().near(centre, radius), *self._rewound)
        return {actor: ball for actor in near if (ball := _ball_of(actor)) is not None}

    # Rewinding

    def keep_history(self, span: int) -> None:
        """For a server. A level keeps the past of its own things."""
        if self.scene is None:
            only = set(Placement().members.values()) if type(self.space) is OpenSpace else None
            self.history = History(span, only)

    @contextmanager
    def as_seen_by(self, actor: Actor) -> Iterator[None]:
        """Have the space answer as it did on the actor's client, when that made the command that is running."""
        peer, clock = actor.peer, self._runtime.clock
        if not isinstance(peer, ServerSide):
            yield
        elif self.scene is not None:
            with self.scene.rewinding(actor.front, peer.view().news):
                yield
        else:
            assert self.history is not None
            view, now = peer.view(), clock.now
            # The client showed nothing of an actor that it is not told of, so that one stays in the present.
            past = self.history.shown_to(peer, view.news)
            shown = {slot: value for slot, value in past.items() if peer.was_shown(slot.actor, view.news)}
            if isinstance(self.space, OpenSpace):
                self._refreshed_index()
            self._rewound = rewound = dict.fromkeys(slot.actor for slot in shown)
            try:
                with swapped_in(shown):
                    clock.now = view.time
                    self._tell_space(rewound)
                    yield
            finally:
                self._rewound, clock.now = (), now
                self._tell_space(rewound)

    def _tell_space(self, moved: Iterable[Actor]) -> None:
        if hasattr(self.space, "moved"):
            for actor in moved:
                if actor.alive:
                    self.space.moved(actor.front)

    def _refreshed_index(self) -> SpatialIndex[Actor]:
        if self._index is None:
            self._index = SpatialIndex(_ball_of, self._runtime.actors.values())
        self._index.refresh()
        return self._index


def _ball_of(actor: Actor) -> Ball | None:
    slots = actor.attributes.slots
    if not actor.alive or Placement.position not in slots:
        return None
    return Ball(slots[Placement.position].value, slots[Placement.radius].value)
