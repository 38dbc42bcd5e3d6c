"""The attribute set that puts an actor on a map, and the calls that move it."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any, Self

from gas._base.errors import DefinitionError, UsageError, finite
from gas._core.observers import recordable
from gas._core.results import DONE, Refusal, Result
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, AttributeSet, Replicated
from gas._definitions.tag import Tags, freeze_tags
from gas._movement.paths import Path
from gas._movement.travel import Propelled, Travel, request
from gas.topdown.bodies import Body
from gas.topdown.coding import Controls
from gas.topdown.layout import FARTHEST, Layout, Zone, as_point
from gas.topdown.mover import WalkerMover
from gas.topdown.space import MapSpace
from gas.topdown.walking import Motion
from gas.topdown.walls import Point


class _Radius(Replicated[float]):
    def _check(self, value: Any) -> float:
        if not 1e-3 <= finite("a walker's radius", value) <= FARTHEST:
            raise UsageError(f"a walker's radius is from 0.001 to {FARTHEST:g}, not {value:g}")
        return float(value)


class Walker(Propelled, AttributeSet):
    """The attribute set that puts an actor on a map, as a circle that walks. `Walker.of(actor)` returns an actor's.

    It starts at `position`, or else at a spawn point of the map that is named `start`, or else at any.
    """

    speed = Attribute(5, min=0, moves=True)
    """Its walking speed, in the map's units a second. Effects can modify it."""
    radius: Replicated[float] = _Radius(0.5)
    rooted_by: Replicated[tuple[str, ...]] = Replicated(("State.Rooted",), owner_only=True)
    """With one of these tags it cannot walk, dash or blink."""
    start: Replicated[str] = Replicated("", owner_only=True)
    """The name of the spawn points at which it may begin."""
    _first: Replicated[Point | None] = Replicated(None, owner_only=True, transient=True)
    _rest: Replicated[tuple[int, bytes]] = Replicated((0, b""), transient=True)
    """The tick at which it last came to rest, and its pose then. The poses in between go by datagram."""
    _report: Replicated[tuple[Any, ...]] = Replicated((), owner_only=True, transient=True)
    """The server's report of when it was placed or last came to rest."""

    _dimensions = 2
    _has_a_place = True
    # The map fills these in.
    _body: Body | None = None
    _mover: WalkerMover | None = None
    _layout: Layout

    def __init__(
        self, position: Sequence[float] | None = None, *, rooted_by: Tags | None = None, **values: object
    ) -> None:
        if position is not None:
            values["_first"] = as_point(position, "a walker's position", DefinitionError)
        if rooted_by is not None:
            values["rooted_by"] = tuple(map(str, freeze_tags(rooted_by)))
        super().__init__(**values)

    def doing(self) -> Collection[str]:
        """Override it to give the tags that the actor should have for the move just made. They are predicted."""
        return ()

    @property
    def position(self) -> Point:
        """Where its centre is.

        On another player's client it is 100 ms old, so that it moves smoothly. Out of view, it is the last seen.
        """
        return self._on_the_map().position

    @property
    def drawn(self) -> Point:
        """Where to draw it. A correction moves `position` at once, and this smoothly."""
        (x, y), (off_x, off_y) = self.position, (0.0, 0.0) if self._mover is None else self._mover.draw_offset
        return (x + off_x, y + off_y)

    @property
    def velocity(self) -> Point:
        """Its velocity, in the map's units a second."""
        return self._on_the_map().velocity

    @property
    def facing(self) -> Point:
        """The direction in which it last walked or dashed, of length 1."""
        angle = self._on_the_map().pose.facing
        return (math.cos(angle), math.sin(angle))

    @property
    def goal(self) -> Point | None:
        """Where `go_to` is taking it, or None. Other players' clients are not told."""
        motion, order = self._on_the_map().motion, None if self._mover is None else self._mover.order
        return (order or None) if order is not None or motion is None else motion.goal

    @property
    def zones(self) -> tuple[Zone, ...]:
        """The zones that its centre is in."""
        position = self.position
        return self._layout.zones_at(position)

    @property
    def corrections(self) -> int:
        """How many times the server has corrected this machine's prediction of it."""
        return 0 if self._mover is None else self._mover.corrections

    @recordable("walker")
    def move(self, direction: Sequence[float]) -> Result:
        """Walk in a direction until told otherwise. A length under 1 is slower, and (0, 0) stops.

        It is refused on any machine but the one that plays the actor.
        """
        return self._steer(Controls(as_point(direction, "a direction", UsageError)))

    @recordable("walker")
    def go_to(self, goal: Sequence[float] | AbilitySystem) -> Result:
        """Walk round the walls to a point or to where an actor is now, or as near to it as there is a way.

        It is refused on any machine but the one that plays the actor.
        """
        goal = self._place_of(goal) if isinstance(goal, AbilitySystem) else goal
        return self._steer(Controls(goal=as_point(goal, "a goal", UsageError)))

    @recordable("walker")
    def teleport(self, to: Sequence[float] | str) -> Result:
        """On the authority, set it down at a point or a spawn point, whatever lies between. It forgets its goal."""
        body, actor = self._on_the_map(), self.owner._actor
        if isinstance(to, str):
            to = self._layout.spawn_point(to, body.others())
        self._layout.check_room(actor.name, point := as_point(to, "a place", UsageError))
        place = self._layout.walls(body.radius).free(point)
        if not actor.writable:
            return actor.leave_to_authority()
        if self._mover is not None and body.motion is not None:
            self._mover.order = None
            self._mover.put(Motion(place, facing=body.motion.facing))
        self._runtime.settle()
        return DONE

    @recordable("walker")
    def _travel(self, *path: Any) -> Travel:
        self._on_the_map()
        return request(Path(*path), self.owner, self._mover)

    def _bound_to(self, owner: AbilitySystem) -> Self:
        """A position in a solid is refused here, before the actor has the set or is spawned."""
        space, first = owner._runtime.geometry.space, self._starting.get("_first")
        if first is not None and owner.id and owner._runtime.authority and isinstance(space, MapSpace):
            space.layout.check_room(owner.name, as_point(first))
        return super()._bound_to(owner)

    @property
    def _runtime(self) -> Runtime:
        return self.owner._runtime

    def _steer(self, controls: Controls) -> Result:
        self._on_the_map()
        actor = self.owner._actor
        if not actor.alive or not actor.is_local or self._mover is None:
            return Refusal("not_authority" if actor.alive else "despawned")
        if actor.peer is not None and actor.peer.is_away:
            return Refusal("reconnecting")
        if not actor.is_retraced:
            self._mover.steer(controls)
        return DONE

    def _on_the_map(self) -> Body:
        if self._body is None:
            raise UsageError(
                f"{self.owner.name} has no map to walk on; give a gas.topdown.Map as the `space`"
            )
        return self._body
