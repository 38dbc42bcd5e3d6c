"""Motion that an ability starts and can await. A walker and a pawn have the same calls."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Protocol, TypeAlias, TypeVar

from gas._base.clock import Clock, Timer, to_flicks
from gas._base.errors import UsageError, finite
from gas._core.abilities.fiber import WAITING, Fiber, Task
from gas._core.cues.cue import Vector
from gas._core.observers import recordable
from gas._core.results import Reason, Refusal, Result
from gas._core.runtime import Runtime
from gas._core.space import TargetData, between, heading_of
from gas._core.system import AbilitySystem
from gas._movement.mover import Input, Mover
from gas._movement.paths import BLINK, DASH, PUSH, Easing, Path, may_replace, sampled

Place: TypeAlias = Sequence[float] | AbilitySystem | TargetData
"""A point, where an actor is now, or the point that `wait_target` gave."""

_FARTHEST, _LONGEST = 1e6, 3600


class OnPath(Protocol):
    @property
    def path(self) -> Path | None: ...

    @property
    def elapsed(self) -> float:
        """The time on the path. In the move that ends a path, it is kept only if the body went all the way."""


State = TypeVar("State", bound=OnPath)


class Travel(Task[bool], Result):
    """A dash, a push or other such motion that has been asked for. It begins at the next move, awaited or not.

    Awaiting it gives whether the body went all the way, and cancelling that wait stops it. It is falsy if the
    request was refused. On a machine that leaves the motion to the server, it is only a wait of the same length.
    """

    def __init__(
        self, path: Path, mover: PathMover[Any, Any] | None = None, refusal: Result | None = None
    ) -> None:
        self._path, self._mover, self._refusal = path, mover, refusal
        self._arrived: bool | None = False if isinstance(refusal, Refusal) else None
        self._waiting: list[Fiber] = []
        self._timer: tuple[Clock, Timer] | None = None

    def __bool__(self) -> bool:
        """Return False if the request was refused."""
        return not isinstance(self._refusal, Refusal)

    @property
    def reason(self) -> Reason | None:
        return None if self._refusal is None else self._refusal.reason

    def stop(self) -> None:
        """End the motion at the next move, with no exit velocity."""
        if self._mover is not None and self._arrived is None:
            self._mover.withdraw(self._mover.travels.index(self))

    def arm(self, fiber: Fiber) -> object:
        if self._arrived is not None:
            return self._arrived
        self._waiting.append(fiber)
        if self._mover is None and self._timer is None:
            clock = fiber.activation.clock
            self._timer = clock, clock.at(clock.now + to_flicks(self._path.seconds), self._end, True)
        return WAITING

    def disarm(self) -> None:
        self._waiting = [fiber for fiber in self._waiting if fiber.task is self]
        if not self._waiting and self._timer is not None:
            self._timer[0].cancel(self._timer[1])
            self._timer = None
        self.stop()

    def _end(self, arrived: bool) -> None:
        self._arrived = arrived
        while self._waiting:
            fiber = self._waiting.pop(0)
            fiber.activation.body.debt = None
            fiber.resume(arrived)


class PathMover(Mover[State, Input]):
    """A mover whose inputs can start and stop a path. Its `apply` ends with `end_travels`."""

    path: Path | None = None
    """To start at the next move."""
    stop: Path | None = None
    """To stop then, if the body is still on it."""
    travels: tuple[Travel, ...] = ()
    """Those that are not over."""

    def begin(self, path: Path) -> Travel:
        travel = Travel(path, self)
        self.travels += (travel,)
        if may_replace(self.path, path):
            self.path = path
        return travel

    @property
    def _runtime(self) -> Runtime:
        return self.actor.runtime

    @recordable("mover")
    def withdraw(self, number: int) -> None:
        """Stop one of `travels`. It goes by its index, which a recording can hold."""
        path = self.travels[number]._path
        if self.path is path:
            self.path = None
        else:
            self.stop = path

    def end_travels(self, path: Path | None, after: State) -> None:
        """`path` is the one that the move went along, or was asked to."""
        for travel in self.travels:
            if travel._path is not self.path and (
                travel._path != after.path or travel is not self._latest(after.path)
            ):
                self.travels = tuple(it for it in self.travels if it is not travel)
                travel._end(travel._path == path and after.path is None and after.elapsed > 0)

    def _latest(self, path: Path | None) -> Travel | None:
        """Of two that are alike, the second has taken the first one's place."""
        started = (it for it in reversed(self.travels) if it._path == path and it._path is not self.path)
        return next(started, None)

    def forget_paths(self) -> None:
        """The body has been placed, replaced or removed. Those who wait are told once that is complete."""
        travels, self.travels, self.path, self.stop = self.travels, (), None, None
        clock = self.timing.clock
        for travel in travels:
            travel._mover = None
            if travel._waiting:
                travel._timer = clock, clock.at(clock.now, travel._end, False)
            else:
                travel._arrived = False


class Propelled:
    """What an ability can do to a body. Each call is predicted in a window of the body's owner.

    A `curve` is `ease_in`, `ease_out`, `ease_in_out`, or a function such as a `gas.Curve` from the share of the time
    to the share of the way. `exit_velocity` is what the body is left with, if it goes all the way.
    """

    _dimensions: ClassVar[int]

    @property
    def position(self) -> Vector:
        """Where the body is now."""
        raise NotImplementedError

    def dash(
        self,
        offset: Sequence[float],
        seconds: float,
        *,
        curve: Easing | None = None,
        exit_velocity: Sequence[float] | None = None,
        gravity: bool | None = None,
    ) -> Travel:
        """Move the body by an offset over `seconds`. Await the result for whether it went all the way.

        It slides along a wall that it grazes. Any other wall, a root or a push stops it. `curve` is `ease_in`,
        `ease_out`, `ease_in_out`, or a function from the share of the time to the share of the way. `exit_velocity`
        is what the body is left with. It is predicted in a window of the body's owner.

        With `gravity` a pawn falls past a ledge, and without it keeps its height. By default it has gravity if it
        starts on the ground and the offset is horizontal. A walker has no height, and ignores this.
        """
        return self._start("dash", DASH, [offset], seconds, curve, exit_velocity, gravity)

    def dash_to(
        self,
        place: Place,
        seconds: float,
        *,
        within: float = 0,
        curve: Easing | None = None,
        exit_velocity: Sequence[float] | None = None,
        gravity: bool = False,
    ) -> Travel:
        """Dash to a point, an actor or what `wait_target` gave, and stop `within` that distance of it.

        A pawn crosses any gap on the way, unless it has `gravity`.
        """
        offset = self._way_to(place, within)
        return self.dash(offset, seconds, curve=curve, exit_velocity=exit_velocity, gravity=gravity)

    def blink(self, offset: Sequence[float], *, exit_velocity: Sequence[float] | None = None) -> Travel:
        """Teleport the body by an offset, or as far as the first wall. No machine draws it on the way."""
        return self._start("blink", BLINK, [offset], 1e-6, None, exit_velocity)

    def blink_to(
        self, place: Place, *, within: float = 0, exit_velocity: Sequence[float] | None = None
    ) -> Travel:
        """Blink to a point, an actor or what `wait_target` gave, and stop `within` that distance of it."""
        return self.blink(self._way_to(place, within), exit_velocity=exit_velocity)

    def push(
        self,
        offset: Sequence[float],
        seconds: float,
        *,
        curve: Easing | None = None,
        exit_velocity: Sequence[float] | None = None,
    ) -> Travel:
        """Force the body along an offset over `seconds`, whatever its player does, and even if it is rooted.

        `curve`, `exit_velocity` and the result are as for `dash`. A pawn falls meanwhile, if the offset is horizontal.
        """
        return self._start("push", PUSH, [offset], seconds, curve, exit_velocity, None)

    def pull(
        self,
        towards: Place,
        seconds: float,
        *,
        within: float = 0,
        curve: Easing | None = None,
        exit_velocity: Sequence[float] | None = None,
    ) -> Travel:
        """Push the body towards a point, or towards where an actor is now, and stop `within` that distance of it."""
        return self._start("pull", PUSH, [self._way_to(towards, within)], seconds, curve, exit_velocity)

    def knock_back(
        self,
        origin: Place,
        distance: float,
        seconds: float,
        *,
        curve: Easing | None = "ease_out",
        exit_velocity: Sequence[float] | None = None,
    ) -> Travel:
        """Push the body a distance along the ground, away from a point or an actor."""
        x, y, *up = between(self._place_of(origin), self.position)
        x, y = heading_of((0.0, 0.0), (x, y)) if x or y else (1.0, 0.0)
        offset = [part * finite("a distance", distance) for part in (x, y, *[0.0 for _ in up])]
        return self._start("knock-back", PUSH, [offset], seconds, curve, exit_velocity, None)

    def _start(
        self,
        name: str,
        kind: int,
        points: Iterable[Sequence[float]],
        seconds: float,
        curve: Easing | None,
        exit: Sequence[float] | None,
        gravity: bool | None = False,
    ) -> Travel:
        path = self._path(name, kind, points, seconds, curve, exit)
        return self._travel(*path._replace(gravity=None if gravity is None else bool(gravity)))

    def _path(
        self,
        name: str,
        kind: int,
        points: Iterable[Sequence[float]],
        seconds: float,
        curve: Easing | None,
        exit: Sequence[float] | None,
    ) -> Path:
        if not 0 < finite("a time", seconds) <= _LONGEST:
            raise UsageError(f"motion takes more than no time, and at most an hour, not {seconds:g} s")
        offsets = tuple(self._vector("an offset", point) for point in points)
        velocity = None if exit is None else self._vector("an exit velocity", exit)
        return Path(name, offsets, float(seconds), 0, kind, sampled(curve), velocity)

    def _travel(self, *path: Any) -> Travel:
        """It takes the fields of a `Path`, which a recording can hold."""
        raise NotImplementedError

    def _way_to(self, place: Place, within: float) -> Vector:
        here, there = self.position, self._place_of(place)
        far = max(0.0, math.dist(here, there) - finite("`within`", within))
        return tuple(part * far for part in heading_of(here, there))

    def _place_of(self, given: Place) -> Vector:
        if not isinstance(given, AbilitySystem):
            return self._vector("a point", given.point if isinstance(given, TargetData) else given)
        if (place := given.world.space.position(given)) is None:
            return self.position  # it has despawned, or is out of this client's view
        return place

    def _vector(self, what: str, given: Sequence[float]) -> Vector:
        parts = tuple(finite(what, part) for part in given) if isinstance(given, Iterable) else ()
        if len(parts) != self._dimensions or max(map(abs, parts)) > _FARTHEST:
            raise UsageError(f"{what} is {self._dimensions} numbers within {_FARTHEST:g} of 0, not {given!r}")
        return parts


def request(path: Path, controller: AbilitySystem | None, mover: PathMover[Any, Any] | None) -> Travel:
    """Start it, if the code that is running may move this actor's body here."""
    if controller is None:
        return Travel(path, refusal=Refusal("despawned", detail="nothing possesses it"))
    actor = controller._actor
    actor.report_call("move", path.name)
    if (refusal := actor.write_refusal()) is not None or mover is None:
        return Travel(path, refusal=refusal)
    if actor.runtime.running is not None:
        actor.runtime.running.activation.body.delivered = True
    return mover.begin(path)
