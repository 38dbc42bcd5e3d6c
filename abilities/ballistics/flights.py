"""The motion of all of a machine's bullets, a substep at a time. It knows nothing of what they hit."""

from __future__ import annotations

from typing import Final, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from abilities.ballistics.broad_phase import Floats, Indices
from abilities.ballistics.projectile import Projectile
from gas.scene.vectors import Vec3

T = TypeVar("T")

GRAVITY: Final = 980.0

# The table has a column for each bullet, and these rows. Position, velocity, age and distance flown are
# those at the end of its latest substep, which set out from `_START` and lasted `_SPAN` seconds.
_START: Final = slice(0, 3)
_POSITION: Final = slice(3, 6)
_VELOCITY: Final = slice(6, 9)
_SPAN, _AGE, _FLOWN, _LAUNCHED, _SUBSTEP, _LIFETIME, _RANGE, _GRAVITY, _DRAG, _RADIUS = range(9, 19)
ROWS: Final = _RADIUS + 1

_INSTANT: Final = 1e-7
"""Times closer than this are the same, whatever rounding has done to them."""


class Substeps(NamedTuple):
    """One substep of many bullets, as arrays. Points are columns."""

    bullets: Indices
    starts: Floats
    ends: Floats
    radii: Floats


class Substep(NamedTuple):
    """The latest substep of one bullet."""

    start: Vec3
    end: Vec3
    velocity: Vec3
    """At the end, as are `age` and `flown`."""
    seconds: float
    age: float
    flown: float
    launched: float
    gravity: float

    @property
    def began(self) -> float:
        return self.launched + self.age - self.seconds


class Flights(Generic[T]):
    """Each bullet keeps its own time from its launch, so its path does not depend on when it is advanced.

    A substep is flown as soon as it begins. So a shot at close range lands in the tick in which it is fired.
    """

    def __init__(self) -> None:
        self.payloads: list[T] = []
        """What the caller gave with each bullet. An index holds until the next `retire`."""
        self._flying = np.empty((ROWS, 0))
        self._joining: list[tuple[float, ...]] = []

    def add(
        self,
        payload: T,
        projectile: Projectile,
        origin: Vec3,
        velocity: Vec3,
        now: float,
        linger: float = 0.0,
    ) -> None:
        """`now` may be yet to come. One with a fuse lasts for `linger` seconds past that."""
        motion = (*origin, *origin, *velocity, 0.0, 0.0, 0.0, now)
        lifetime = projectile.fuse + linger if projectile.fuse else projectile.lifetime
        limits = (projectile.substep, lifetime, projectile.range)
        forces = (GRAVITY * projectile.gravity_scale, projectile.drag_per_metre / 100)
        self._joining.append((*motion, *limits, *forces, projectile.radius))
        self.payloads.append(payload)

    def columns(self) -> list[tuple[float, ...]]:
        """Each bullet's motion, for `add_column` to go on with."""
        return list(map(tuple, self._table.T.tolist()))

    def add_column(self, payload: T, column: tuple[float, ...]) -> None:
        self._joining.append(column)
        self.payloads.append(payload)

    def retire(self, now: float) -> Flights[T]:
        """Take out the bullets whose last substep is over, and give them."""
        table = self._table
        ended: Flights[T] = Flights()
        over = (table[_AGE] >= table[_LIFETIME] - _INSTANT) & self._due(now)
        if bullets := over.nonzero()[0].tolist():
            ended.payloads = [self.payloads.pop(bullet) for bullet in reversed(bullets)][::-1]
            ended._flying, self._flying = table.take(bullets, axis=1), table.compress(~over, axis=1)
        return ended

    def step(self, now: float) -> Substeps | None:
        """Fly the next substep of each bullet for which it has begun."""
        table = self._table
        bullets = (self._due(now) & (table[_AGE] < table[_LIFETIME] - _INSTANT)).nonzero()[0]
        if not len(bullets):
            return None
        due = table if len(bullets) == len(self.payloads) else table.take(bullets, axis=1)
        _fly(due)
        if due is not table:
            table[:, bullets] = due
        return Substeps(bullets, due[_START], due[_POSITION], due[_RADIUS])

    def substeps(self, bullets: list[int] | slice = slice(None)) -> list[Substep]:
        return [
            Substep((x, y, z), (i, j, k), (u, v, w), seconds, age, flown, launched, gravity)
            for x, y, z, i, j, k, u, v, w, seconds, age, flown, launched, _, _, _, gravity, _, _ in (
                self._table[:, bullets].T.tolist()
            )
        ]

    def stop(self, bullet: int, at: Vec3, seconds_early: float, short_by: float) -> None:
        """Make the latest substep the bullet's last, and cut it short."""
        column = self._table[:, bullet]
        column[_POSITION] = at
        column[_SPAN] -= seconds_early
        column[_FLOWN] -= short_by
        column[_LIFETIME] = column[_AGE] = column[_AGE] - seconds_early

    def stop_all(self, bullets: Indices, shares: Floats) -> None:
        """Likewise for many, each at a share of its substep."""
        columns = self._table.take(bullets, axis=1)
        short = (columns[_POSITION] - columns[_START]) * (1 - shares)
        early = columns[_SPAN] * (1 - shares)
        columns[_POSITION] -= short
        columns[_SPAN] -= early
        columns[_FLOWN] -= np.sqrt((short * short).sum(axis=0))
        columns[_LIFETIME] = columns[_AGE] = columns[_AGE] - early
        self._table[:, bullets] = columns

    def deflect(self, bullet: int, at: Vec3, velocity: Vec3, short_by: float) -> None:
        """End the latest substep elsewhere. A bullet that is given no velocity stays there."""
        column = self._table[:, bullet]
        column[_POSITION], column[_VELOCITY] = at, velocity
        column[_FLOWN] -= short_by
        if not any(velocity):
            column[_GRAVITY] = 0

    def resume(
        self, bullet: int, projectile: Projectile, at: Vec3, velocity: Vec3, age: float, flown: float
    ) -> None:
        """Put a bullet where another machine had it at an age. It flies on from there, up to its own present."""
        column = self._table[:, bullet]
        column[_START] = column[_POSITION] = at
        column[_VELOCITY], column[_SPAN], column[_AGE], column[_FLOWN] = velocity, 0.0, age, flown
        column[_GRAVITY] = GRAVITY * projectile.gravity_scale if any(velocity) else 0.0

    @property
    def _table(self) -> Floats:
        if self._joining:
            self._flying = np.concatenate((self._flying, np.array(self._joining).T), axis=1)
            self._joining.clear()
        return self._flying

    def _due(self, now: float) -> NDArray[np.bool_]:
        table = self._table
        due: NDArray[np.bool_] = table[_LAUNCHED] + table[_AGE] <= now + _INSTANT
        return due


def _fly(table: Floats) -> None:
    """With the speed taken as that of mid-step, quadratic drag has a closed form, stable at any strength."""
    velocity = table[_VELOCITY]
    seconds = np.minimum(table[_SUBSTEP], table[_LIFETIME] - table[_AGE])
    fall = table[_GRAVITY] * seconds
    speed = np.sqrt(velocity[0] ** 2 + velocity[1] ** 2 + (velocity[2] - fall / 2) ** 2)
    braking = table[_DRAG] * speed * seconds + 1e-300

    move = velocity * (seconds * (np.log1p(braking) / braking))
    move[2] -= fall * seconds / 2 / (1 + braking / 3)
    velocity[2] -= fall * (1 + braking / 2)
    velocity /= 1 + braking

    length = np.sqrt((move * move).sum(axis=0))
    left = table[_RANGE] - table[_FLOWN]
    if (spent := length > left).any():
        share = np.ones_like(length)
        share[spent] = left[spent] / length[spent]
        move, length, seconds = move * share, length * share, seconds * share
        table[_LIFETIME, spent] = (table[_AGE] + seconds)[spent]

    table[_START] = table[_POSITION]
    table[_POSITION] += move
    table[_SPAN] = seconds
    table[_AGE] += seconds
    table[_FLOWN] += length
