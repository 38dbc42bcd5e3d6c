"""A server and its clients in one process, on a virtual clock: the public front of `Simulation`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import Any, Self

import attrs

from gas._base.errors import UsageError, finite, suggest
from gas._base.trace import TraceEvent
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.actor import Replication
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import Visibility
from gas.lab import checker, spawn_arguments, waiting
from gas.lab.actors import LabActor, LabPlayer, checked_link, remote_link
from gas.lab.blame import name_of
from gas.lab.checker.findings import Finding, identity
from gas.lab.choices import Choices
from gas.lab.interception import Address, P, T
from gas.lab.links import LabLink
from gas.lab.network import MAX_WAIT, Network, Preset, as_network
from gas.lab.pipe import outage_length
from gas.lab.schedule import Schedule
from gas.lab.simulation import Simulation
from gas.lab.spawn_arguments import Attributes
from gas.net import Game, Limits

_DEFAULT_LIMITS = Limits()
_NO_CALLBACK = attrs.fields(Game).on_start.default


class Lab:
    """A server and its clients in one process, on a virtual clock and simulated links, for testing a game.

    The machines share nothing but definitions and msgpack bytes, and one seed decides the whole run.

    `network` is a preset's name or a `Network`, and the conditions given beside it override it in both
    directions. `host` names the player who plays on the server. `cues` handles cues on every machine but
    a dedicated server. `sendable` is as in `Catalog`.

    A `game` brings its own catalog and settings, and its callbacks run as on a real server.

    With `record`, the run is written to that file as it goes, until `close`. `code` lists the Python files
    and the names of the modules that define the game, for `gas replay` to load.
    """

    def __init__(
        self,
        rtt: float | None = None,
        jitter: float | None = None,
        loss: float | None = None,
        seed: int = 0,
        tick_rate: int = 60,
        *,
        duplication: float | None = None,
        reordering: float | None = None,
        bandwidth: float | None = None,
        packet_size: int | None = None,
        network: Network | Preset = "perfect",
        game: Game | None = None,
        host: str | None = None,
        catalog: Catalog | None = None,
        sendable: Mapping[str, type | None] | None = None,
        tags: TagRegistry | None = None,
        cues: CueHandlers | None = None,
        space: Space | Scenery | None = None,
        limits: Limits | None = None,
        visibility: Visibility | None = None,
        grace: float | None = None,
        trace: bool = True,
        record: str | PathLike[str] | None = None,
        code: Iterable[str | PathLike[str]] = (),
    ) -> None:
        if host is not None:
            spawn_arguments.check_name(host)
        self.seed = seed
        self.host = host
        chances = {"loss": loss, "duplication": duplication, "reordering": reordering}
        sizes = {"bandwidth": bandwidth, "packet_size": packet_size}
        self.network = as_network(network).changed(rtt=rtt, jitter=jitter, **chances, **sizes)
        """The network that a player who joins now gets."""
        is_given = game is not None
        if game is None:
            catalog = Catalog(*filter(None, [catalog]), sendable=sendable, grows=True)
            game = Game(
                catalog,
                tick_rate=tick_rate,
                limits=limits or _DEFAULT_LIMITS,
                tags=tags,
                cues=cues,
                space=space,
                visibility=visibility,
            )
            game = game if grace is None else attrs.evolve(game, grace=grace)
        else:
            _check_game(
                game,
                tick_rate,
                catalog=catalog,
                sendable=sendable,
                tags=tags,
                cues=cues,
                space=space,
                visibility=visibility,
                limits=limits,
                grace=grace,
            )
        self.catalog, self.tick_rate = game.catalog, game.tick_rate
        sim = self._sim = Simulation(game, seed, host, keeps_history=trace, is_given=is_given)
        self.server = sim.server
        """The lab's `gas.net.Server`."""
        self.trace = sim.trace
        """Every machine's events, in order."""
        self.players = sim.players
        """The players, by name."""
        self.actors = sim.actors
        """Every player and every actor that `spawn` made."""
        self._schedule: Schedule | None = None
        self._recorder = None
        if record is not None:
            from gas.lab.recorder.lab_recorder import LabRecorder  # most runs need not wait for it to load

            self._recorder = LabRecorder(sim, record, code)
        self._start()

    def __enter__(self) -> Self:
        """Return the lab, and `close` it at the end of the `with` block."""
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the recording, if there is one. The lab can still be read and run."""
        if self._recorder is not None:
            self._recorder.close()

    @property
    def time(self) -> float:
        """Seconds on the lab's clock, since it began or since `restart_clock`."""
        return self._sim.time

    def join(
        self,
        name: str,
        attributes: Attributes = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        sets: Iterable[AbilitySet] = (),
        replication: Replication = "mixed",
        network: Network | Preset | None = None,
        wait: bool = True,
        identity: str = "",
        credentials: str = "",
    ) -> LabPlayer:
        """Connect a player with one actor, or those of the game's `on_join`. With `wait`, run until every machine
        knows.

        `identity` stands for the player's key, and is by default the name. To join under the name of a player who
        was dropped is to start that player's client again, as after a crash.
        """
        attributes, abilities = spawn_arguments.listed(attributes, abilities)
        chosen = self.network if network is None else as_network(network)
        sets = spawn_arguments.listed_sets(sets)
        if self._sim.has_own_joins and (attributes or abilities or sets):
            raise UsageError("the game's on_join gives a player its actors, so `join` takes none of its own")
        keys: dict[str, Any] = (
            {"identity": identity, "credentials": credentials} if identity or credentials else {}
        )
        arguments = (name, attributes, abilities, replication, chosen, sets)
        player = self._call("join", self._sim.add_player, *arguments, **keys)
        if wait:
            waiting.await_player(self._sim, self._tick_joining, player)
            self._return_to_story()
        return player

    def spawn(
        self,
        name: str,
        attributes: Attributes = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        sets: Iterable[AbilitySet] = (),
        replication: Replication = "minimal",
        wait: bool = True,
    ) -> LabActor:
        """Make an actor that the server owns. With `wait`, run until every machine knows of it."""
        world, sets = self.server.world, spawn_arguments.listed_sets(sets)
        system = world.spawn(name, *spawn_arguments.listed(attributes, abilities), replication=replication)
        actor = LabActor(name, world, system)
        spawn_arguments.give_sets(actor.server, sets)
        self.actors.append(actor)
        if wait:
            waiting.await_actor(self._sim, self._tick_joining, actor.server)
            self._return_to_story()
        return actor

    def actor(self, name: str) -> LabActor:
        """Return an actor by name, such as one that the level has placed. Of several, it is the newest."""
        found = self._sim.find_actor(name)
        if found is None:
            known = [*(it.name for it in self.actors), *(it.name for it in self.server.world.actors)]
            raise UsageError(f"unknown actor {name!r}{suggest(name, known)}")
        return found

    def disconnect(self, player: LabPlayer) -> None:
        """Make a player leave the game. Both ends know at once, and the name can join again."""
        link = checked_link(player, self.server.world)
        if link is None:
            raise UsageError(f"{player.name} is the host, and cannot leave the server")
        self._call("disconnect", self._sim.disconnect, self._sim.links.index(link) + 1)

    def drop(self, player: LabPlayer) -> None:
        """Lose a player's connection and all that is on it, with no goodbye. Both ends know at once.

        The server keeps the player's actors for the game's `grace`. `resume` brings the player back.
        """
        link = remote_link(player, self.server.world)
        if link.is_cut or player.left is not None:
            raise UsageError(f"{player.name} has no connection to lose")
        self._call("drop", self._sim.drop, self._sim.links.index(link) + 1)

    def crash(self, player: LabPlayer) -> None:
        """End a player's client with no goodbye. The server keeps its place, for a `join` of that name to take."""
        link = remote_link(player, self.server.world)
        if link.client.left is not None:
            raise UsageError(f"{player.name}'s client has already ended ({link.client.left})")
        self._call("crash", self._sim.crash, self._sim.links.index(link) + 1)

    def resume(self, player: LabPlayer, *, wait: bool = True) -> None:
        """Let a dropped player's client connect again. With `wait`, run until it is back in the game."""
        link = remote_link(player, self.server.world)
        if not (link.is_cut and link.client.reconnecting):
            why = f"the player has left ({player.left})" if player.left else "it was not dropped"
            raise UsageError(f"{player.name} cannot come back: {why}")
        self._call("resume", self._sim.resume, self._sim.links.index(link) + 1)
        if wait:
            waiting.await_link(self._sim, self._tick_joining, link)
            self._return_to_story()

    def set_network(
        self,
        network: Network | Preset | None = None,
        *,
        player: LabPlayer | None = None,
        rtt: float | None = None,
        jitter: float | None = None,
        loss: float | None = None,
        duplication: float | None = None,
        reordering: float | None = None,
        bandwidth: float | None = None,
        packet_size: int | None = None,
    ) -> None:
        """Change one player's link, or everyone's. Conditions that are not given stay as they are."""

        chances = {"loss": loss, "duplication": duplication, "reordering": reordering}
        sizes = {"bandwidth": bandwidth, "packet_size": packet_size}

        def changed(old: Network) -> Network:
            start = old if network is None else as_network(network)
            return start.changed(rtt=rtt, jitter=jitter, **chances, **sizes)

        if player is None:
            self.network = changed(self.network)
        for link in self._links_of(player):
            new = changed(Network(link.up.conditions, link.down.conditions))
            link.up.conditions, link.down.conditions = new.up, new.down

    def outage(self, seconds: float, player: LabPlayer | None = None) -> None:
        """Lose everything in both directions for a while, on one player's link or on all there are now."""
        outage_length(seconds)
        for link in self._links_of(player):
            link.up.outage(seconds)
            link.down.outage(seconds)

    def sometime(self, action: Callable[[], object], *, within: float, name: str | None = None) -> None:
        """Call `action` at one tick of the next `within` seconds, this one included.

        `gas.lab.explore` makes a run for each of those ticks, and calls it `name` in its report. In any other
        run the seed picks the tick.
        """
        if not callable(action) or inspect.iscoroutinefunction(action):
            raise UsageError(
                f"`sometime` takes a plain function, as in `lambda: actor.apply(stun)`, not {action!r}"
            )
        if not 0 <= finite("`within`", within) <= MAX_WAIT:
            raise UsageError(f"`within` is in seconds, and cannot be {within:g}")
        self._schedule = self._schedule or Schedule(self._sim, Choices.seeded(self.seed))
        self._schedule.add(action, waiting.ticks_in(within, self.tick_rate), str(name or name_of(action)))

    def step(self) -> None:
        """Run one tick on every machine. An exception in the game's code is raised when the tick is over."""
        self._tick()
        self._return_to_story()

    def run(self, seconds: float) -> None:
        """Run every machine for this many seconds, rounded up to whole ticks."""
        if not 0 <= finite("a time", seconds) <= MAX_WAIT:
            raise UsageError(f"the lab cannot run for {seconds:g} s")
        for _ in range(waiting.ticks_in(seconds, self.tick_rate)):
            self._tick()
        self._return_to_story()

    def settle(self, timeout: float = 30) -> None:
        """Run until all that was done before the call has reached every machine, and no key is open.

        It waits for what was given to `sometime`, but not for timers or running abilities, or for anything to stop
        moving. After `timeout` seconds on the lab's clock it raises `LabTimeout`.
        """
        if not 0 <= finite("a timeout", timeout) <= MAX_WAIT:
            raise UsageError(f"a timeout cannot be {timeout:g} s")
        while self._schedule is not None and self._schedule.has_pending:
            self._tick()
        waiting.settle(self._sim, self._tick, timeout)

    def check(self, *, fair_play: bool = False) -> list[Finding]:
        """Run the checker on the run so far, and return its findings. Each also goes into the trace, once.

        It does not run the lab. Machines are compared only if the network is quiet, as after `settle`.
        With `fair_play`, it also names lag, rejections and misses for which a healthy link gave no cause.
        """
        if not self._sim.keeps_history:
            raise UsageError("the checker reads the trace, and this lab was made with trace=False")
        findings = checker.check(self._sim, fair_play)
        for it in findings:
            if identity(it) not in self._sim.reported:
                self._sim.reported.add(identity(it))
                detail = {"message": it.message, "file": it.file, "line": it.line, "at": it.time}
                event = TraceEvent(self.time, it.machine, "finding", it.actor, it.kind, None, False, detail)
                self.trace.events.append(event)
        return findings

    def restart_clock(self) -> None:
        """Make this moment time 0, so that set-up takes no time. All that has happened is traced at 0."""
        self._call("restart_clock", self._sim.restart_clock)

    def _tick(self, joining: bool = False) -> None:
        if self._schedule is not None:
            self._schedule.before_tick(joining)
        (self._recorder or self._sim).step()

    def _tick_joining(self) -> None:
        self._tick(joining=True)

    def _return_to_story(self) -> None:
        if self._schedule is not None:
            self._schedule.before_story()

    def _start(self) -> None:
        self._sim.add_machine("server", self.server.world)
        if self._sim.has_levels or not self.catalog.grows or self._sim.game.on_start is not _NO_CALLBACK:
            self._call("begin", self._sim.begin_level)

    def _call(self, name: str, method: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a method that changes the simulation. A recording knows it by `name`."""
        if self._recorder is None:
            return method(*args, **kwargs)
        return self._recorder.call(Address("lab", name), method, *args, **kwargs)

    def _links_of(self, player: LabPlayer | None) -> list[LabLink]:
        return self._sim.open_links if player is None else [remote_link(player, self.server.world)]


def _check_game(game: Game, tick_rate: int, **others: object) -> None:
    if not isinstance(game, Game):
        raise UsageError(f"`game` takes a gas.net.Game, not {game!r}")
    given = [name for name, it in others.items() if it is not None] + ["tick_rate"] * (
        tick_rate not in (60, game.tick_rate)
    )
    if given:
        raise UsageError(f"a game brings its own `{given[0]}`; to change it, make another with attrs.evolve")


def simulation_of(lab: Lab) -> Simulation:
    """What is behind a lab, for the rest of this package."""
    return lab._sim


def follow(lab: Lab, choices: Choices, delay: float = 0.0) -> Schedule:
    """Make a new lab take its timing from these choices. With a `delay`, they can lose and delay messages too."""
    lab._schedule = Schedule(lab._sim, choices, delay)
    return lab._schedule
