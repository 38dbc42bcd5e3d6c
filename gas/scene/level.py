"""A level, and its file."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

import attrs

from gas import files
from gas._definitions.effect import Effect
from gas.files import FieldError, Place, number
from gas.scene.collider import Collider
from gas.scene.shapes import CHANNELS, REACH, Ball, Box, Channel, Ramp
from gas.scene.solids import Bounds, Solid
from gas.scene.vectors import UNROTATED, Rotation, Vec3, add, rotate, rotation

MAX_SOLIDS = 20_000
MAX_ACTORS = 10_000
MAX_VOLUMES = 256


def _point(default: Any = attrs.NOTHING) -> Any:
    return number(default, -REACH, REACH)


def _check_name(_: object, field: Any, name: str) -> None:
    if not 0 < len(name) <= 64 or not name.isprintable():
        raise FieldError(field.name, "a name is 1 to 64 printable characters")


def _name(default: Any = attrs.NOTHING) -> Any:
    return attrs.field(default=default, validator=_check_name)


@attrs.frozen(kw_only=True)
class Piece:
    """A box or a ramp. `at` is the centre of its `size`, which is measured before it is turned by `yaw`."""

    at: Vec3 = _point()
    size: Vec3 = number(least=0.1, most=REACH)
    yaw: float = 0.0
    surface: str = _name("default")
    blocks: tuple[Channel, ...] = CHANNELS

    @property
    def rotation(self) -> Rotation:
        return rotation(self.yaw) if self.yaw else UNROTATED


@attrs.frozen(kw_only=True)
class Stairs(Piece):
    """They fill `size` as a ramp would, rising towards +X."""

    steps: int = number(least=1, most=200)

    def __attrs_post_init__(self) -> None:
        if min(self.size[0], self.size[2]) / self.steps < 0.1:
            raise FieldError("steps", "so many would each be less than 0.1 cm")


@attrs.frozen(kw_only=True)
class Platform(Piece):
    """It goes from `at` through the points of `to` and back to `at`, for ever."""

    name: str = _name()
    to: tuple[Vec3, ...] = attrs.field()
    speed: float = number(200.0, 0, 10_000, above=True)
    wait: float = number(0.0, 0, 3600)

    @to.validator
    def _check_to(self, _: object, points: tuple[Vec3, ...]) -> None:
        if not 0 < len(points) <= 64 or any(abs(part) > REACH for point in points for part in point):
            raise FieldError("to", f"this takes 1 to 64 points, each within {REACH:g} of the origin")


@attrs.frozen(kw_only=True)
class Loose(Piece):
    """A box that falls, and can be pushed."""

    name: str = _name()
    mass: float = number(20.0, 0.01, 100_000)


@attrs.frozen(kw_only=True)
class Spawn:
    """Where a pawn's feet start."""

    name: str = _name("start")
    at: Vec3 = _point()
    yaw: float = 0.0


@attrs.frozen(kw_only=True)
class Volume:
    """A box along the axes. An endless `effect` lasts while a pawn is inside; any other is applied on entry."""

    name: str = _name()
    at: Vec3 = _point()
    size: Vec3 = number(least=0.1, most=REACH)
    effect: str | None = None


@attrs.frozen(kw_only=True)
class Placed:
    """An `[[actor]]` entry of a level's file: an actor of one of the game's own kinds, and where it stands."""

    kind: str
    """The kind of the `placeable` that spawns it."""
    name: str = _name()
    at: Vec3 = _point()
    yaw: float = 0.0
    settings: Any = attrs.Factory(dict)
    """Its `settings` table. Once the level is in `Levels`, this is an instance of that kind's class."""


@attrs.frozen(kw_only=True)
class _File:
    name: str | None = None
    box: tuple[Piece, ...] = ()
    ramp: tuple[Piece, ...] = ()
    stairs: tuple[Stairs, ...] = ()
    platform: tuple[Platform, ...] = ()
    body: tuple[Loose, ...] = ()
    spawn: tuple[Spawn, ...] = ()
    volume: tuple[Volume, ...] = ()
    actor: tuple[Placed, ...] = ()
    place: Place = attrs.field(default=Place(), repr=False)


class Level:
    """A level as `load_level` read it: its solids, spawn points and volumes.

    It never changes, so worlds can share it.
    """

    def __init__(self, file: _File) -> None:
        self.name = file.name or file.place.path.stem
        """The `name` in its file, or else the file's own name without the suffix."""
        self.solids = tuple(_solids(file))
        """Its boxes, ramps and steps. Platforms and bodies are things, and are not among them."""
        self.spawns = file.spawn
        """Its spawn points, each with a `name`, `at` and `yaw`."""
        self.volumes = file.volume
        """Its volumes, each with a `name`, `at`, `size` and the name of any `effect`."""
        self._file = file

    def __repr__(self) -> str:
        return f"<Level {self.name!r}>"

    @cached_property
    def bounds(self) -> Bounds:
        """The least and the greatest corner of a box round all its solids."""
        lows, highs = zip(*(solid.bounds for solid in self.solids), strict=True)
        (x, y, z), (right, back, top) = map(min, zip(*lows, strict=True)), map(max, zip(*highs, strict=True))
        return (x, y, z), (right, back, top)

    @cached_property
    def colliders(self) -> dict[Channel, Collider]:
        """For each channel, the index of the solids that block it. A game queries it through `Scene`."""
        sets = {channel: tuple(it for it in self.solids if channel in it.blocks) for channel in CHANNELS}
        made = {solids: Collider(solids) for solids in set(sets.values())}
        return {channel: made[solids] for channel, solids in sets.items()}


class LevelSet(NamedTuple):
    """The inside of `Levels`: what the scenes of all machines read, and none changes."""

    by_name: dict[str, Level]
    placed: dict[str, tuple[Placed, ...]]
    """For each level, its actors with their settings read."""
    effects: dict[str, Effect]
    """The effects that volumes name."""
    spawners: dict[str, Callable[[Any, Placed, Any], object]]
    """For each kind of actor, the function of its `Placeable`."""


def load_level(path: str | PathLike[str]) -> Level:
    """Read a level file. A mistake is a `FileError` that gives its line and field."""
    file = files.load(path, _File)
    place = file.place
    solids = len(file.box + file.ramp) + sum(it.steps for it in file.stairs)
    counts = (
        ("boxes, ramps and steps", solids, MAX_SOLIDS),
        ("platforms, bodies and actors", len(file.platform + file.body + file.actor), MAX_ACTORS),
        ("volumes", len(file.volume), MAX_VOLUMES),
    )
    for what, count, most in counts:
        if count > most:
            raise place.error(f"there are {count:,} {what}, and the limit is {most:,}")
    if not (file.box or file.ramp or file.stairs):
        raise place.error("there is nothing to stand on; add a [[box]]")
    if not file.spawn:
        raise place.error("there is nowhere to start; add a [[spawn]]")
    for tables in (("volume",), ("platform", "body", "actor")):
        _refuse_repeated_names(file, tables)
    level = Level(file)
    for index, spawn in enumerate(file.spawn):
        if level.colliders["move"].way_out(Solid(Ball(10), add(spawn.at, (0.0, 0.0, 30.0)))):
            raise (place / "spawn" / index / "at").error("this is inside a solid; give the place of the feet")
    return level


def _refuse_repeated_names(file: _File, tables: tuple[str, ...]) -> None:
    taken = set()
    for table in tables:
        for index, entry in enumerate(getattr(file, table)):
            if entry.name in taken:
                raise (file.place / table / index / "name").error(f"the name {entry.name!r} is used twice")
            taken.add(entry.name)


def _solids(file: _File) -> Iterator[Solid]:
    for pieces, kind in ((file.box, Box), (file.ramp, Ramp)):
        for piece in pieces:
            yield Solid(kind(piece.size), piece.at, piece.rotation, piece.surface, piece.blocks)
    for stairs in file.stairs:
        run, width, rise = stairs.size
        for index in range(stairs.steps):
            depth, height = run / stairs.steps, rise * (index + 1) / stairs.steps
            offset = (depth * (index + 0.5) - run / 2, 0.0, (height - rise) / 2)
            centre = add(stairs.at, rotate(offset, stairs.rotation))
            yield Solid(Box((depth, width, height)), centre, stairs.rotation, stairs.surface, stairs.blocks)
