"""The checks that need none of the game's code: sizes, times, networks and names."""

from __future__ import annotations

from collections.abc import Collection

import attrs

from gas._base.clock import tick_length
from gas._base.errors import suggest
from gas.files.places import Place
from gas.lab.network import Network
from gas.lab.scenario.model import Direction, Link, Scenario, latest
from gas.net.names import MAX_NAME
from gas.net.server import MAX_GRACE

MAX_DURATION = 600
MAX_PLAYERS = 64
MAX_ACTORS = 1000
MAX_STEPS = 10_000
MAX_EXPECTATIONS = 1000
MAX_MACHINE_TICKS = 2_500_000
"""Ticks times machines, which is what a run costs. The longest run of the most players fits at 60 Hz."""


def check(scenario: Scenario) -> None:
    place = scenario.place
    sizes = {"players": MAX_PLAYERS, "actors": MAX_ACTORS, "step": MAX_STEPS, "expect": MAX_EXPECTATIONS}
    for key, most in sizes.items():
        if (size := len(getattr(scenario, key))) > most:
            raise (place / key).error(f"there are {size:,}, and the limit is {most:,}")
    if not 0 <= (scenario.grace or 0) <= MAX_GRACE:
        raise (place / "grace").error(f"this is in seconds, from 0 to {MAX_GRACE:,}, not {scenario.grace:g}")
    _check_actors(scenario)
    _check_times(scenario)
    check_link(scenario.network, place / "network")


def longest_duration(scenario: Scenario) -> int:
    return min(MAX_DURATION, MAX_MACHINE_TICKS // scenario.machine_tick_rate)


def check_name(what: str, name: str, names: Collection[str], place: Place) -> str:
    if name not in names:
        raise place.error(f"unknown {what} {name!r}{suggest(name, names)}")
    return name


def check_remote_player(scenario: Scenario, name: str, place: Place) -> None:
    if check_name("player", name, scenario.players, place) == scenario.host:
        raise place.error(f"{name} is the host, and has no link")


def check_link(link: Link | Direction, place: Place) -> None:
    for key, value in attrs.asdict(link, recurse=False).items():
        if isinstance(value, Direction):
            check_link(value, place / key)
        elif key != "preset" and value is not None:
            with place / key:
                Network().changed(**{key: value})


def _check_actors(scenario: Scenario) -> None:
    place = scenario.place
    if not scenario.all_actors:
        raise place.error("a scenario needs someone in it; add a table such as [players.alice]")
    for name in scenario.all_actors:
        where = scenario.place_of(name)
        if name == "server" or (name in scenario.actors and name in scenario.players):
            raise where.error(f"the name {name!r} is taken")
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            raise where.error(f"a name is 1 to {MAX_NAME} printable characters")
    if scenario.host is not None:
        check_name("player", scenario.host, scenario.players, place / "host")
    for name, player in scenario.players.items():
        if player.network is not None:
            where = scenario.place_of(name) / "network"
            check_remote_player(scenario, name, where)
            check_link(player.network, where)


def _check_times(scenario: Scenario) -> None:
    place = scenario.place
    with place / "tick_rate":
        tick_length(scenario.tick_rate)
    times = [
        (scenario.duration, place / "duration"),
        *((step.at, place / "step" / number / "at") for number, step in enumerate(scenario.step)),
        *((latest(step.at), place / "step" / number / "at") for number, step in enumerate(scenario.step)),
        *((it.at, place / "expect" / number / "at") for number, it in enumerate(scenario.expect)),
        *((it.since, place / "expect" / number / "since") for number, it in enumerate(scenario.expect)),
    ]
    for time, where in times:
        if time is None:
            continue
        if time < 0:
            raise where.error(f"a time cannot be negative, and this is {time:g}")
        if time > MAX_DURATION:
            raise where.error(f"times are in seconds, and the limit is {MAX_DURATION}, not {time:g}")
        if time > scenario.end:
            raise where.error(f"{time:g} s is after the end; raise `duration`, which is {scenario.end:g}")
    ticks = round(scenario.end * scenario.machine_tick_rate)
    if ticks > MAX_MACHINE_TICKS:
        raise (place / "duration").error(
            f"duration x tick_rate x machines is {ticks:,}, and the limit is {MAX_MACHINE_TICKS:,}"
        )
