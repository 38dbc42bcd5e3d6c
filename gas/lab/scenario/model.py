"""A scenario as plain, frozen data. Each field is a key of the file, and names are still strings."""

from __future__ import annotations

from pathlib import Path
from typing import Any, ClassVar, get_args

import attrs

from gas._core.actor import Replication
from gas.files.places import Place
from gas.files.structure import READER, structure
from gas.lab.checker.findings import FindingKind
from gas.lab.network import Network, Preset
from gas.lab.schedule import Way

VERSION = 1
DEFAULT_TAIL = 2.0
"""Seconds for which a scenario with no `duration` runs on after the last time that it mentions."""


class Span(float):
    """A step's time, when it is a range. As a number it is the earliest."""

    latest: float


def latest(time: float) -> float:
    return time.latest if isinstance(time, Span) else time


def _read_time(value: Any, kind: type[float], place: Place) -> float:
    if not isinstance(value, dict):
        return structure(value, kind, place)
    for key in value.keys() - {"from", "to"}:
        raise (place / key).error("unknown key; a range is written { from = 0, to = 1 }")
    if "to" not in value:
        raise place.error("the key 'to' is missing; a range is written { from = 0, to = 1 }")
    span = Span(structure(value.get("from", 0), kind, place / "from"))
    span.latest = structure(value["to"], kind, place / "to")
    if span.latest < span:
        raise (place / "to").error(f"this is before `from`, which is {span:g}")
    return span


def _read_destination(value: Any, kind: object, place: Place) -> tuple[float, ...] | str:
    return value if isinstance(value, str) else structure(value, tuple[float, ...], place)


def _way_or_name(value: str | None) -> str | None:
    return value.casefold() if value is not None and value.casefold() in get_args(Way) else value


@attrs.frozen(kw_only=True)
class Direction:
    """Conditions in one direction. Those left out stay as they are."""

    latency: float | None = None
    jitter: float | None = None
    loss: float | None = None
    duplication: float | None = None
    reordering: float | None = None
    bandwidth: float | None = None
    packet_size: int | None = None


@attrs.frozen(kw_only=True)
class Link:
    """A change to a network: first the preset, then what holds both ways, then each direction's own."""

    shorthand: ClassVar[str] = "preset"

    preset: Preset | None = None
    rtt: float | None = None
    jitter: float | None = None
    loss: float | None = None
    duplication: float | None = None
    reordering: float | None = None
    bandwidth: float | None = None
    packet_size: int | None = None
    up: Direction = Direction()
    down: Direction = Direction()

    @classmethod
    def of(cls, network: Network) -> Link:
        return cls(up=Direction(**attrs.asdict(network.up)), down=Direction(**attrs.asdict(network.down)))

    def over(self, network: Network) -> Network:
        both_ways = attrs.asdict(self, filter=attrs.filters.exclude("preset", "up", "down"))
        both = (Network.named(self.preset) if self.preset else network).changed(**both_ways)
        return Network(both.changed(**attrs.asdict(self.up)).up, both.changed(**attrs.asdict(self.down)).down)


@attrs.frozen(kw_only=True)
class ZoneTable:
    name: str
    outline: tuple[tuple[float, float], ...]
    effect: str | None = None


@attrs.frozen(kw_only=True)
class SpawnTable:
    name: str = ""
    position: tuple[float, float]


@attrs.frozen(kw_only=True)
class MapTable:
    """The arguments of a `gas.topdown.Map`."""

    name: str = "scenario"
    walls: tuple[tuple[tuple[float, float], ...], ...] = ()
    solids: tuple[tuple[tuple[float, float], ...], ...] = ()
    zones: tuple[ZoneTable, ...] = ()
    spawns: tuple[SpawnTable, ...] = ()


def _read_map(value: Any, kind: type[MapTable], place: Place) -> MapTable:
    if isinstance(value, str):
        raise place.error('this takes a table of walls and zones; for a file, write level = "cave.tmx"')
    return structure(value, kind, place)


@attrs.frozen(kw_only=True)
class Actor:
    """An actor that the server owns. `values` are its attributes' starting values."""

    attributes: tuple[str, ...] = ()
    abilities: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    values: dict[str, Any] = attrs.Factory(dict)
    team: str | None = None
    position: tuple[float, float] | None = None
    replication: Replication = "minimal"


@attrs.frozen(kw_only=True)
class Player(Actor):
    replication: Replication = "mixed"
    network: Link | None = None


@attrs.frozen(kw_only=True)
class Step:
    """One action at one time. `actions.ACTIONS` says which keys are actions, and which others each takes."""

    at: float = attrs.field(metadata={READER: _read_time})
    note: str | None = None
    player: str | None = None
    actor: str | None = None
    machine: str | None = None

    activate: str | None = None
    cancel: str | None = None
    press: str | None = None
    release: str | None = None
    aim: tuple[float, ...] | None = None
    move: tuple[float, float] | None = None
    go_to: tuple[float, float] | None = None
    look: tuple[float, float] | None = None
    event: str | None = None
    apply: str | None = None
    remove: str | None = None
    add_tag: str | None = None
    remove_tag: str | None = None
    set_base: dict[str, float] | None = None
    add_base: dict[str, float] | None = None
    set: dict[str, Any] | None = None
    give: str | None = None
    revoke: str | None = None
    teleport: tuple[float, ...] | str | None = attrs.field(default=None, metadata={READER: _read_destination})
    shift: tuple[float, ...] | None = None
    push: tuple[float, ...] | None = None
    travel: str | None = None
    join: str | None = None
    disconnect: str | None = None
    resume: str | None = None
    restart: str | None = None
    save: str | None = None
    load: str | None = None
    spawn: str | None = None
    despawn: str | None = None
    network: Link | None = None
    outage: float | None = None
    hold: Way | None = None
    drop: str | None = attrs.field(default=None, converter=_way_or_name)
    """A direction, to lose messages, or a player, to lose the connection."""
    release_held: Way | None = None
    forge: Way | None = None
    call: str | None = None

    level: float | None = None
    set_by_caller: dict[str, float] | None = None
    source: str | None = None
    target: str | None = None
    magnitude: float | None = None
    payload_type: str | None = None
    payload: dict[str, Any] | None = None
    stacks: int | None = None
    seconds: float | None = None
    input: str | None = None
    replicate: bool | None = None
    count: int | None = None
    reliable: bool | None = None
    containing: str | None = None
    message: tuple[Any, ...] | None = None
    hex: str | None = None

    @property
    def dropped_player(self) -> str | None:
        return None if self.drop in get_args(Way) else self.drop


@attrs.frozen(kw_only=True)
class Expectation:
    """What must hold at the end, or `at` a time. Events count from `since`."""

    note: str | None = None
    machine: str | None = None
    actor: str | None = None
    at: float | None = None
    since: float | None = None
    any_network: bool = False
    """Whether the fuzzer checks it too."""

    order: tuple[str, ...] = ()
    count: dict[str, int] = attrs.Factory(dict)
    never: tuple[str, ...] = ()
    attributes: dict[str, Any] = attrs.Factory(dict)
    tags: tuple[str, ...] = ()
    no_tags: tuple[str, ...] = ()
    effects: dict[str, int] = attrs.Factory(dict)
    active: tuple[str, ...] = ()
    inactive: tuple[str, ...] = ()
    position: Any = None
    """A point, or a table that gives some of x, y and z a number or a range."""
    within: float | None = None
    corrections: Any = None
    """A count, or a range."""
    sees: tuple[str, ...] = ()
    does_not_see: tuple[str, ...] = ()


@attrs.frozen(kw_only=True)
class Rules:
    """The arguments of a `gas.Visibility`. A secret is a name, or `{ tag = name }`."""

    radius: float | None = None
    margin: float | None = None
    hidden_by: tuple[str, ...] = ()
    revealed_by: tuple[str, ...] = ()
    team_only: tuple[Any, ...] = ()
    server_only: tuple[Any, ...] = ()
    rule: str | None = None


@attrs.frozen(kw_only=True)
class Explore:
    """What the explorer varies beside the times of actions, and how it tells outcomes apart."""

    rtt: tuple[float, ...] = ()
    host: str | None = None
    """Each timing is run on a dedicated server, and again with this player as listen host."""
    faults: int = 0
    """How many messages of one run may be lost or delayed."""
    delay: float = 0.1
    kinds: tuple[str, ...] = ()
    budget: int = 10_000
    golden: str | None = None


@attrs.frozen(kw_only=True)
class Fuzz:
    """What the fuzzer may add to the steps."""

    drops: bool = True
    saves: bool = True


@attrs.frozen(kw_only=True)
class Scenario:
    """A run of the lab, and what to expect of it. Vary one with `attrs.evolve`."""

    version: int = VERSION
    note: str | None = None
    load: tuple[str, ...] = ()
    game: str | None = None
    """The variable of a `gas.net.Game` in the loaded code."""
    level: tuple[str, ...] = ()
    map: MapTable | None = attrs.field(default=None, metadata={READER: _read_map})
    duration: float | None = None
    seed: int = 0
    tick_rate: int = 60
    grace: float | None = None
    host: str | None = None
    sendable: dict[str, str] = attrs.Factory(dict)
    network: Link = Link()
    visibility: Rules | None = None
    players: dict[str, Player] = attrs.Factory(dict)
    actors: dict[str, Actor] = attrs.Factory(dict)
    step: tuple[Step, ...] = ()
    expect: tuple[Expectation, ...] = ()
    findings: tuple[FindingKind, ...] = ()
    """The kinds of finding that the checker must make. Any other fails the run."""
    fair_play: bool = False
    """Whether the checker also judges play on healthy links."""
    explore: Explore = Explore()
    fuzz: Fuzz = Fuzz()
    place: Place = attrs.field(default=Place(Path("scenario.toml")), eq=False)
    """The file, which is no key of it. Paths in `load` and `level` start from its folder."""

    @property
    def end(self) -> float:
        if self.duration is not None:
            return self.duration
        times = [*(latest(step.at) for step in self.step), *(it.at or it.since or 0 for it in self.expect)]
        return max(times, default=0) + DEFAULT_TAIL

    @property
    def has_timings(self) -> bool:
        """Whether there is more than one run for the explorer to make, or an outcome to pin."""
        return self.explore != Explore() or any(isinstance(step.at, Span) for step in self.step)

    @property
    def all_actors(self) -> dict[str, Actor]:
        return {**self.actors, **self.players}

    @property
    def machines(self) -> dict[str, str]:
        """Each name for a machine, with its name in the trace. A host's machine is the server."""
        return {"server": "server"} | {it: "server" if it == self.host else it for it in self.players}

    @property
    def machine_tick_rate(self) -> int:
        """The ticks that all its machines run in a second, which is what a second of it costs."""
        return self.tick_rate * (len(self.players) + 1)

    def place_of(self, actor: str) -> Place:
        """Where a player or an actor is declared."""
        return self.place / ("actors" if actor in self.actors else "players") / actor
