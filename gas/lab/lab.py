"""A server and its clients in one process, on a virtual clock."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_args

from gas.abilities.ability import Ability
from gas.abilities.container import check_ability
from gas.attributes.definitions import AttributeSet
from gas.catalog import Catalog
from gas.clock import FLICKS, Clock, tick_length, to_flicks
from gas.cues.handlers import CueHandlers
from gas.errors import GasError, UsageError, check_choice, finite
from gas.lab.actors import LabActor, LabPlayer
from gas.lab.network import Network, Preset
from gas.lab.pipe import Pipe
from gas.net import Client, Limits, Player, Server
from gas.system import AbilitySystem, Replication
from gas.tags.registry import TagRegistry
from gas.targeting import Space
from gas.trace import Trace, Tracer
from gas.world import World

Attributes = Iterable[AttributeSet | type[AttributeSet]]


class LabTimeout(GasError, TimeoutError):
    """The lab did not settle. The message names what is still open."""


class Lab:
    """The machines share nothing but definitions and msgpack bytes, and one seed decides the whole run.

    `network` is a preset's name or a `Network`, and the conditions given beside it override it in both
    directions. `host` names the player who plays on the server. `cues` handles cues on every machine but
    a dedicated server. `sendable` is as in `Catalog`.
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
        network: Network | Preset = "perfect",
        host: str | None = None,
        catalog: Catalog | None = None,
        sendable: Mapping[str, type | None] | None = None,
        tags: TagRegistry | None = None,
        cues: CueHandlers | None = None,
        space: Space | None = None,
        limits: Limits | None = None,
        trace: bool = True,
    ) -> None:
        self.seed = seed
        self.tick_rate = tick_rate
        self.host = host
        self.network = _network(network).changed(
            rtt=rtt, jitter=jitter, loss=loss, duplication=duplication, reordering=reordering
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
        self._traced = trace
        self._shared: dict[str, Any] = {"tags": tags, "space": space}
        self._cues = cues
        self._linked: list[tuple[Client, Player, Pipe, Pipe]] = []
        self._arriving: dict[str, Callable[[Player], None]] = {}
        self._links_made = 0
        self.server = Server(
            self.catalog,
            on_join=lambda player: self._arriving.pop(player.name)(player),
            on_error=self._errors.append,
            tick_rate=tick_rate,
            seed=seed,
            limits=limits,
            cues=None if host is None else cues,
            **self._shared,
        )
        self._adopt("server", self.server.world)

    @property
    def time(self) -> float:
        return (self._clock.now - self._origin) / FLICKS

    def join(
        self,
        name: str,
        attributes: Attributes = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "mixed",
        network: Network | Preset | None = None,
        wait: bool = True,
    ) -> LabPlayer:
        """Connect a player with one actor. With `wait`, run until every machine knows of her."""
        if name == "server" or (name in self.players and self.players[name].left is None):
            raise UsageError(f"the name {name!r} is taken")
        # Her actor is made when she reaches the server. A mistake in it should be raised here instead.
        attributes, abilities = self._try_out(name, attributes, abilities, replication)
        player = LabPlayer(self, name)
        if name == self.host:
            player._system = self.server.world.spawn(name, attributes, abilities, replication=replication)
        else:

            def arrive(connection: Player) -> None:
                player._system = connection.spawn(name, attributes, abilities, replication=replication)

            self._arriving[name] = arrive
            self._connect(player, self.network if network is None else _network(network))
        self.players[name] = player
        self.actors.append(player)
        if wait:
            client = player._client
            self._run_until(lambda: client is None or client._acknowledged > 0 or bool(player.left), 60, name)
            if player.left is not None:
                raise UsageError(f"{name} could not join: {player.left}")
            self._wait_for_news(player.server)
        return player

    def spawn(
        self,
        name: str,
        attributes: Attributes = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "minimal",
        wait: bool = True,
    ) -> LabActor:
        """Make an actor that the server owns. With `wait`, run until every machine knows of it."""
        actor = LabActor(self, name)
        actor._system = self.server.world.spawn(name, attributes, abilities, replication=replication)
        self.actors.append(actor)
        if wait:
            self._wait_for_news(actor.server)
        return actor

    def disconnect(self, player: LabPlayer) -> None:
        """Cut a player off. Both ends know at once."""
        if player._client is None or player._connection is None:
            raise UsageError(f"{player.name} is the host, and cannot leave her own server")
        self._arriving.pop(player.name, None)
        player._connection.disconnect("disconnected")
        player._client.disconnect("disconnected")
        self.server.world._runtime.settle()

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
    ) -> None:
        """Change one player's link, or everyone's. Conditions that are not given stay as they are."""

        def changed(old: Network) -> Network:
            start = old if network is None else _network(network)
            return start.changed(
                rtt=rtt, jitter=jitter, loss=loss, duplication=duplication, reordering=reordering
            )

        if player is None:
            self.network = changed(self.network)
        for up, down in self._pipes(player):
            new = changed(Network(up.conditions, down.conditions))
            up.conditions, down.conditions = new.up, new.down

    def outage(self, seconds: float, player: LabPlayer | None = None) -> None:
        """Lose everything in both directions for a while, on one player's link or on all."""
        for pipes in self._pipes(player):
            for pipe in pipes:
                pipe.outage(seconds)

    def step(self) -> None:
        """One tick on every machine. An exception in the game's code is raised when the tick is over."""
        linked = self._linked
        for client, _, _, _ in linked:
            client.flush()
        self._clock.now += self._tick
        for _, connection, up, _ in linked:
            up.deliver(connection.receive)
        self.server.tick()
        for client, _, _, down in linked:
            down.deliver(client.receive)
            try:
                client.tick()
            except Exception as error:
                self._errors.append(error)
        if len(linked) != len(self.server._connections):
            self._linked = [link for link in linked if link[0].left is None or link[1].left is None]
        if self._errors:
            first = self._errors[0]
            self._errors.clear()
            raise first

    def run(self, seconds: float) -> None:
        """Run for this long, rounded up to whole ticks."""
        if finite("a time", seconds) < 0:
            raise UsageError(f"the lab cannot run for {seconds:g} s")
        for _ in range(math.ceil(seconds * self.tick_rate - 1e-6)):
            self.step()

    def settle(self, timeout: float = 30) -> None:
        """Run until all that has been done has reached every machine, and no key is open.

        It does not wait for timers or running abilities.
        """
        asked = [(client, client._acknowledged + len(client._unacknowledged)) for client, *_ in self._linked]
        due: dict[Client, int] = {}
        progress: object = None

        def settled() -> bool:
            nonlocal progress
            live = [(client, connection) for client, connection, _, _ in self._linked if client.left is None]
            run = {client: min(count, _ran(self._linked, client)) for client, count in asked}
            now = (run, [connection._verdicts_sent for _, connection in live], len(self._arriving))
            if now != progress:  # the server has done more of what was asked, so more must reach everyone
                progress = now
                due.update((client, connection._sent) for client, connection in live)
            return all(
                client.joined
                and connection.left is None
                and client._states >= due.get(client, 0)
                and client._acknowledged >= dict(asked).get(client, 0)
                and not client.open_keys
                for client, connection in live
            )

        replicator = self.server._replicator
        if replicator.touched or replicator.notices:
            self.step()
        self._run_until(settled, timeout, "settle")

    def restart_clock(self) -> None:
        """Make this moment time 0, so that set-up takes no time. All that has happened is traced at 0."""
        self._origin = self._clock.now
        self.trace.events[:] = [event._replace(time=0.0) for event in self.trace.events]

    def _adopt(self, machine: str, world: World) -> None:
        if self._traced:
            world._runtime.tracer = Tracer(machine, lambda: self.time, self.trace.events.append)

    def _try_out(
        self, name: str, attributes: Attributes, abilities: Iterable[type[Ability]], replication: Replication
    ) -> tuple[list[Any], list[type[Ability]]]:
        check_choice("`replication`", replication, get_args(Replication))
        if not isinstance(attributes, Iterable) or not isinstance(abilities, Iterable):
            raise UsageError("`attributes` and `abilities` are lists, even of one")
        attributes, abilities = list(attributes), list(abilities)
        trial = AbilitySystem(self.server.world, 0, name, replication, None)
        trial._attributes.add(attributes)
        for ability in abilities:
            trial._abilities.rules_of(check_ability(ability))
        return attributes, abilities

    def _connect(self, player: LabPlayer, network: Network) -> None:
        self._links_made += 1
        up, down = player._pipes = (
            Pipe(self._clock, network.up, f"{self.seed}/{self._links_made}/up", self._traced),
            Pipe(self._clock, network.down, f"{self.seed}/{self._links_made}/down", self._traced),
        )
        up.opposite, down.opposite = down, up
        player._connection = connection = self.server.connect(down)
        player._client = client = Client(
            player.name,
            up,
            self.catalog,
            cues=self._cues,
            on_spawn=lambda system: player._seen.setdefault(system.id, system),
            **self._shared,
        )
        self._adopt(player.name, client.world)
        self._linked.append((client, connection, up, down))

    def _pipes(self, player: LabPlayer | None) -> list[tuple[Pipe, Pipe]]:
        return [(up, down) for _, _, up, down in self._linked] if player is None else [player._link()]

    def _wait_for_news(self, system: AbilitySystem) -> None:
        watching = [player for player in self.players.values() if player._client is not None]
        self._run_until(lambda: all(it.left or system.id in it._seen for it in watching), 60, system.name)

    def _run_until(self, done: Callable[[], bool], timeout: float, what: str) -> None:
        deadline = self._clock.now + to_flicks(finite("a timeout", timeout))
        while not done():
            if self._clock.now >= deadline:
                waited = (
                    "the lab did not settle" if what == "settle" else f"{what} did not reach every machine"
                )
                raise LabTimeout(f"{waited} within {timeout:g} s: {'; '.join(self._outstanding())}")
            self.step()

    def _outstanding(self) -> Iterable[str]:
        for client, _, up, down in self._linked:
            if client.open_keys:
                yield f"{client.name} has open keys: {', '.join(client.open_keys)}"
            if client._unacknowledged or up.backlog:
                yield f"the server has not acknowledged all that {client.name} sent"
            if down.backlog:
                yield f"{down.backlog} bytes have not reached {client.name}"


def _network(network: Network | str) -> Network:
    return network if isinstance(network, Network) else Network.named(network)


def _ran(linked: list[tuple[Client, Player, Pipe, Pipe]], client: Client) -> int:
    timelines = (connection._timeline for each, connection, _, _ in linked if each is client)
    return next((timeline.ran for timeline in timelines if timeline is not None), 0)
