"""A server and its clients in one process, on a virtual clock."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from os import PathLike
from typing import TYPE_CHECKING, Self

from gas._base.clock import FLICKS, Clock, tick_length
from gas._base.errors import UsageError, finite, suggest
from gas._base.trace import Trace, TraceEvent
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.actor import Replication
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.observers import Tracer
from gas._core.runtime import Runtime
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas._definitions.attributes import AttributeSet
from gas._definitions.tag_registry import TagRegistry
from gas.lab import checker, spawn_arguments, waiting
from gas.lab.actors import LabActor, LabLink, LabPlayer
from gas.lab.checker.findings import Finding, identity
from gas.lab.checker.witness import Witness
from gas.lab.network import MAX_WAIT, Network, Preset, as_network
from gas.lab.pipe import Pipe, outage_length
from gas.lab.spawn_arguments import Attributes
from gas.net import Client, Game, Limits, Player, Server

if TYPE_CHECKING:
    from gas.lab.recording.in_the_lab import LabRecorder


class Lab:
    """The machines share nothing but definitions and msgpack bytes, and one seed decides the whole run.

    `network` is a preset's name or a `Network`, and the conditions given beside it override it in both
    directions. `host` names the player who plays on the server. `cues` handles cues on every machine but
    a dedicated server. `sendable` is as in `Catalog`.

    With `record`, the run is written to that file as it goes, until `close`. `code` lists the Python files
    and the names of the modules that define the game, for `gas replay` to load.
    """

    _begins = True
    """Whether it fills its level when it is made. In a replay that is a step of the recording."""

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
        host: str | None = None,
        catalog: Catalog | None = None,
        sendable: Mapping[str, type | None] | None = None,
        tags: TagRegistry | None = None,
        cues: CueHandlers | None = None,
        space: Space | Scenery | None = None,
        limits: Limits | None = None,
        trace: bool = True,
        record: str | PathLike[str] | None = None,
        code: Iterable[str | PathLike[str]] = (),
    ) -> None:
        if host is not None:
            spawn_arguments.check_name(host)
        self.seed = seed
        self.tick_rate = tick_rate
        self.host = host
        self.network = as_network(network).changed(
            rtt=rtt,
            jitter=jitter,
            loss=loss,
            duplication=duplication,
            reordering=reordering,
            bandwidth=bandwidth,
            packet_size=packet_size,
        )
        """What a player who joins now gets."""
        self.trace = Trace()
        self.players: dict[str, LabPlayer] = {}
        self.actors: list[LabActor] = []
        """Every player and every actor that `spawn` made."""
        self.catalog = Catalog(*filter(None, [catalog]), sendable=sendable, grows=True)
        self._tick = tick_length(tick_rate)
        self._errors: list[Exception] = []
        self._clock = Clock(self._errors.append)
        self._origin = 0
        self._witness = Witness(self._clock)
        self._reported: set[object] = set()
        """The findings that `check` has returned."""
        self._keeps_messages = trace
        self._write_event: Callable[[TraceEvent], object] | None = self.trace.events.append if trace else None
        self._links: list[LabLink] = []
        """Every link there has been. The first is machine 1, and the server is machine 0."""
        self._linked: list[LabLink] = []
        """Those of which an end is still open."""
        self._runtimes: list[Runtime] = []
        self._arriving: dict[Player, Callable[[], None]] = {}
        self._on_machine: Callable[[int, World], object] = lambda number, world: None
        self._recorder: LabRecorder | None = None
        self._game = Game(
            self.catalog,
            on_join=lambda player: self._arriving.pop(player)(),
            tick_rate=tick_rate,
            limits=limits or Limits(),
            tags=tags,
            cues=cues,
            space=space,
        )
        self.server = Server(
            self._game, seed=seed, listen_host=host is not None, on_error=self._errors.append
        )
        if record is not None:
            from gas.lab.recording.in_the_lab import LabRecorder

            self._recorder = LabRecorder(self, record, code)
        self._named: dict[str, AbilitySystem] = {}
        """The server's newest actor of each name."""
        self._adopt("server", self.server.world)
        if self._begins and self.server.world._runtime.geometry.scene is not None:
            self._begin()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Finish the recording, if there is one. The lab can still be read and run."""
        if self._recorder is not None:
            self._recorder.close()

    @property
    def time(self) -> float:
        return (self._clock.now - self._origin) / FLICKS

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
    ) -> LabPlayer:
        """Connect a player with one actor. With `wait`, run until every machine knows of her."""
        attributes, abilities = spawn_arguments.listed(attributes, abilities)
        chosen = self.network if network is None else as_network(network)
        player = self._add_player(
            name, attributes, abilities, replication, chosen, spawn_arguments.listed_sets(sets)
        )
        if wait:
            waiting.await_player(self, player)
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
        actor, sets = LabActor(self, name), spawn_arguments.listed_sets(sets)
        actor._system = self.server.world.spawn(
            name, *spawn_arguments.listed(attributes, abilities), replication=replication
        )
        spawn_arguments.give_sets(actor.server, sets)
        self.actors.append(actor)
        if wait:
            waiting.await_news(self, actor.server)
        return actor

    def actor(self, name: str) -> LabActor:
        """An actor by name, such as one that the level has placed. Of several, it is the newest."""
        found = self._find(name)
        if found is None:
            known = [*(it.name for it in self.actors), *(it.name for it in self.server.world.actors)]
            raise UsageError(f"unknown actor {name!r}{suggest(name, known)}")
        return found

    def disconnect(self, player: LabPlayer) -> None:
        """Cut a player off. Both ends know at once."""
        self._check_player(player)
        if player._link is None:
            raise UsageError(f"{player.name} is the host, and cannot leave her own server")
        self._cut(self._links.index(player._link) + 1)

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

        def changed(old: Network) -> Network:
            start = old if network is None else as_network(network)
            return start.changed(
                rtt=rtt,
                jitter=jitter,
                loss=loss,
                duplication=duplication,
                reordering=reordering,
                bandwidth=bandwidth,
                packet_size=packet_size,
            )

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

    def step(self) -> None:
        """One tick on every machine. An exception in the game's code is raised when the tick is over."""
        for runtime in self._runtimes:
            if runtime.chain:
                raise UsageError("the lab cannot run from inside an ability or a callback")
        linked = self._linked
        for link in linked:
            link.client.flush()
        self._clock.now += self._tick
        for link in linked:
            link.up._deliver(link.connection.receive)
        self.server.tick()
        for link in linked:
            client = link.client
            link.down._deliver(client.receive)
            try:
                client.tick()
            except Exception as error:
                self._errors.append(error)
        if len(linked) != len(self.server._connections):
            self._forget_closed_links()
        if self._errors:
            first, *others = self._errors
            self._errors.clear()
            for other in others[:3]:
                first.add_note(f"Also raised in the same tick: {other!r}")
            raise first

    def run(self, seconds: float) -> None:
        """Run for this long, rounded up to whole ticks."""
        if not 0 <= finite("a time", seconds) <= MAX_WAIT:
            raise UsageError(f"the lab cannot run for {seconds:g} s")
        for _ in range(waiting.ticks_in(seconds, self.tick_rate)):
            self.step()

    def settle(self, timeout: float = 30) -> None:
        """Run until all that was done before the call has reached every machine, and no key is open.

        It does not wait for timers or running abilities, or for anything to stop moving.
        """
        if not 0 <= finite("a timeout", timeout) <= MAX_WAIT:
            raise UsageError(f"a timeout cannot be {timeout:g} s")
        waiting.settle(self, timeout)

    def check(self, *, fair_play: bool = False) -> list[Finding]:
        """Name what is wrong with the run so far. Each finding also goes into the trace, once.

        It does not run the lab. Machines are compared only if the network is quiet, as after `settle`.
        With `fair_play`, it also names lag, rejections and misses for which a healthy link gave no cause.
        """
        if not self._keeps_messages:
            raise UsageError("the checker reads the trace, and this lab was made with trace=False")
        findings = checker.check(self, fair_play)
        for it in findings:
            if identity(it) not in self._reported:
                self._reported.add(identity(it))
                detail = {"message": it.message, "file": it.file, "line": it.line, "at": it.time}
                event = TraceEvent(self.time, it.machine, "finding", it.actor, it.kind, None, False, detail)
                self.trace.events.append(event)
        return findings

    def restart_clock(self) -> None:
        """Make this moment time 0, so that set-up takes no time. All that has happened is traced at 0."""
        self._origin = self._clock.now
        self.trace.events[:] = [event._replace(time=0.0) for event in self.trace.events]

    def _begin(self) -> None:
        world = self.server.world
        world.on_spawn(lambda system: self._named.__setitem__(system.name, system))
        world._runtime.geometry.begin()
        world._runtime.settle()

    def _find(self, name: str) -> LabActor | None:
        found = next((it for it in reversed(self.actors) if it.name == name), None)
        living = (it for it in reversed(self.server.world.actors) if it.name == name)
        if found is None and (system := self._named.get(name) or next(living, None)) is not None:
            found = LabActor(self, name)
            found._system = system
        return found

    def _adopt(self, machine: str, world: World) -> None:
        self._runtimes.append(world._runtime)
        if self._write_event is not None:
            world._runtime.observers.append(Tracer(machine, lambda: self.time, self._write_event))
        if self._keeps_messages:
            self._witness.watch(machine, world._runtime)
        self._on_machine(len(self._links), world)

    def _add_player(
        self,
        name: str,
        attributes: list[AttributeSet | type[AttributeSet]],
        abilities: list[type[Ability]],
        replication: Replication,
        network: Network,
        sets: Iterable[AbilitySet] = (),
    ) -> LabPlayer:
        spawn_arguments.check_name(name)
        if name in self.players and self.players[name].left is None:
            raise UsageError(f"the name {name!r} is taken")
        spawn_arguments.check_player(self.server.world, name, attributes, abilities, replication)

        player = LabPlayer(self, name)
        if name == self.host:
            player._system = self.server.world.spawn(name, attributes, abilities, replication=replication)
            spawn_arguments.give_sets(player.server, sets)
        else:
            link = player._link = self._connect(player, network)

            def arrive() -> None:
                player._joined_at = len(self.trace)
                player._system = link.connection.spawn(name, attributes, abilities, replication=replication)
                spawn_arguments.give_sets(player.server, sets)

            self._arriving[link.connection] = arrive
        self.players[name] = player
        self.actors.append(player)
        return player

    def _connect(self, player: LabPlayer, network: Network) -> LabLink:
        seed = f"{self.seed}/{len(self._links) + 1}"
        up = Pipe(self._clock, network.up, f"{seed}/up", self._keeps_messages)
        down = Pipe(self._clock, network.down, f"{seed}/down", self._keeps_messages, gives_way=True)
        up._opposite, down._opposite = down, up
        client = Client(player.name, up, self._game, on_spawn=lambda it: player._seen.setdefault(it.id, it))
        link = LabLink(client, self.server.connect(down), up, down)
        self._links.append(link)
        self._linked.append(link)
        self._adopt(player.name, client.world)
        return link

    def _cut(self, machine: int) -> None:
        link = self._links[machine - 1]
        link.connection.disconnect("disconnected")
        link.client.disconnect("disconnected")
        self.server.world._runtime.settle()

    def _forget_closed_links(self) -> None:
        self._linked = [it for it in self._linked if it.client.left is None or it.connection.left is None]
        self._runtimes = [self.server.world._runtime, *(it.client.world._runtime for it in self._linked)]
        self._arriving = {player: arrive for player, arrive in self._arriving.items() if player.left is None}

    def _check_player(self, player: LabPlayer) -> None:
        if not isinstance(player, LabPlayer) or player._lab is not self:
            raise UsageError(f"expected a player whom this lab's `join` returned, not {player!r}")

    def _links_of(self, player: LabPlayer | None) -> list[LabLink]:
        if player is None:
            return self._linked
        self._check_player(player)
        return [player._remote()]
