"""The machines of a lab, their links, their clock and their trace. `Lab` is the public front of this.

The checker, the recorder and the reports read a `Simulation`, and a replay drives one. A method that
changes it from outside is listed in `recorder.steps.METHODS`, and `Lab` calls it through the recorder.

Times come in two forms. `clock.now` counts flicks from the start and never goes back. `time`, which the
trace uses, counts seconds from `origin`, which `restart_clock` moves.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import attrs

from gas._base.clock import FLICKS, Clock, tick_length
from gas._base.errors import UsageError
from gas._base.trace import TraceEvent
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.actor import Replication
from gas._core.observers import Tracer
from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._world import World
from gas.lab import spawn_arguments
from gas.lab.actors import LabActor, LabPlayer
from gas.lab.call_recorder import CallRecorder
from gas.lab.interception import PipeInterceptor
from gas.lab.links import Absence, LabLink
from gas.lab.lives import TraceWithLives
from gas.lab.network import Network
from gas.lab.pipe import pipe_pair
from gas.lab.sightings import Sightings
from gas.net import Client, Game, Player, Server

LOST = "the connection was lost"


class Simulation:
    def __init__(self, game: Game, seed: int, host: str | None, keeps_history: bool, is_given: bool) -> None:
        self.seed, self.host = seed, host
        self.given_game = game if is_given else None
        """None if the lab made up a game from its own arguments."""
        self.keeps_history = keeps_history
        """Whether it keeps the messages and the abilities' calls, which the checker and the reports need."""
        self._errors: list[Exception] = []
        self.tick_length = tick_length(game.tick_rate)
        self.clock = Clock(self._errors.append)
        self.origin = 0
        self.trace = TraceWithLives(has_rules=game.visibility is not None)
        self.calls = CallRecorder(self.clock, self.trace.events)
        self.players: dict[str, LabPlayer] = {}
        self.actors: list[LabActor] = []
        self.links: list[LabLink] = []
        """Every link there has been. The first is machine 1, and the server is machine 0."""
        self.open_links: list[LabLink] = []
        """Those of which at least one end is still open."""
        self.reported: set[object] = set()
        """The identities of the findings that are already in the trace."""

        # A recording or a replay sets these three before the first `add_machine`.
        self.write_event: Callable[[TraceEvent], object] | None = (
            self.trace.events.append if keeps_history else None
        )
        self.on_machine: Callable[[int, World], object] = lambda number, world: None
        self.interceptor: PipeInterceptor | None = None

        self._runtimes: list[Runtime] = []
        self._on_join: dict[Player, Callable[[Player], None]] = {}
        self._newest_by_name: dict[str, AbilitySystem] = {}
        self._own_game = game
        self.game = attrs.evolve(game, on_join=self._join, on_resume=self._resume, on_leave=self._leave)
        self.server = Server(self.game, seed=seed, listen_host=host is not None, on_error=self._errors.append)
        self.server_runtime = self.server.world._runtime
        self.sightings = Sightings(self.server)

    @property
    def time(self) -> float:
        return (self.clock.now - self.origin) / FLICKS

    @property
    def has_own_joins(self) -> bool:
        """Whether the game's `on_join` gives a player its actors, and not the arguments of `Lab.join`."""
        return self._own_game.on_join is not attrs.fields(Game).on_join.default

    @property
    def has_levels(self) -> bool:
        return self.server_runtime.geometry.scene is not None

    @property
    def has_unsent_changes(self) -> bool:
        """Whether the server has changes or notices that it will send at its next tick."""
        replicator = self.server._replicator
        return bool(replicator.touched or replicator.notices) or any(
            it.unsent for it in replicator.viewers.values()
        )

    def trace_time(self, flicks: float) -> float:
        """A time of `clock` in the trace's seconds. It is negative if it was before `restart_clock`."""
        return (flicks - self.origin) / FLICKS

    def first_rebased(self, link: LabLink) -> float:
        """The trace's time from which the owner's effects may end at times that it could not foresee, if any."""
        rebased = None if link.timeline is None else link.timeline.first_rebased
        return math.inf if rebased is None else self.trace_time(rebased)

    def is_quiet(self, link: LabLink) -> bool:
        """Whether nothing is on its way. Poses do not count, since they never stop while anything moves."""
        return not (self.has_unsent_changes or link.client._inbox or any(link.outstanding()))

    def is_shown(self, actor: AbilitySystem, link: LabLink) -> bool:
        """Whether the server tells that client of the actor, or has yet to decide."""
        replicator = self.server._replicator
        viewer = replicator.viewers.get(link.timeline)  # type: ignore[arg-type]
        undecided = (
            viewer is None or not replicator._sight.knows_of(actor._actor) or actor._actor in viewer.unsent
        )
        return undecided or (viewer is not None and actor._actor in viewer.known)

    def link_of(self, player: str) -> LabLink:
        """The newest link of a remote player. A player who leaves and joins again gets a new one."""
        return next(link for link in reversed(self.links) if link.client.name == player)

    def find_actor(self, name: str) -> LabActor | None:
        """The newest actor of this name, whether the lab, the level or the game spawned it."""
        world = self.server.world
        found = next((it for it in reversed(self.actors) if it.name == name), None)
        living = (it for it in reversed(world.actors) if it.name == name)
        if found is None and (system := self._newest_by_name.get(name) or next(living, None)) is not None:
            return LabActor(name, world, system)
        return found

    def add_machine(self, name: str, world: World) -> None:
        """Start to observe the server, or the client of the newest link."""
        runtime = world._runtime
        self._runtimes.append(runtime)
        if self.write_event is not None:
            runtime.observers.append(
                Tracer(name, lambda: (self.clock.now - self.origin) / FLICKS, self.write_event)
            )
        if self.keeps_history:
            self.calls.watch(name, runtime)
            self.trace.watch(len(self.links), name, runtime, lambda: self.time)
            self.trace.plans.watch(name, world.space, lambda: self.time)
            if runtime is self.server_runtime:
                self.sightings.watch(self.trace.events)
        self.on_machine(len(self.links), world)

    def begin_level(self) -> None:
        """Spawn what the first level places, and run `on_start`."""
        self.server.world.on_spawn(lambda system: self._newest_by_name.__setitem__(system.name, system))
        self.server._start()
        self.server_runtime.settle()

    def add_player(
        self,
        name: str,
        attributes: spawn_arguments.Attributes,
        abilities: list[type[Ability]],
        replication: Replication,
        network: Network,
        sets: Iterable[AbilitySet] = (),
        identity: str = "",
        credentials: str = "",
    ) -> LabPlayer:
        """The host's actor is spawned now. A remote player's is spawned when the server accepts the client."""
        world, earlier = self.server.world, self.players.get(name)
        spawn_arguments.check_name(name)
        was_dropped = earlier is not None and earlier._link is not None and earlier._link.is_cut
        if earlier is not None and earlier.left is None and not was_dropped:
            raise UsageError(f"the name {name!r} is taken")
        spawn_arguments.check_player(self.server_runtime, name, attributes, abilities, replication)

        def spawn(joined: Player) -> None:
            spawn_arguments.give_sets(
                joined.spawn(name, attributes, abilities, replication=replication), sets
            )

        if name == self.host and not self.has_own_joins:
            player = LabPlayer(name, world, world.spawn(name, attributes, abilities, replication=replication))
            spawn_arguments.give_sets(player.server, sets)
        elif name == self.host:
            host = self.server._roster.add_host(name)
            self.server_runtime.settle()
            if not host.actors:
                raise UsageError(f"the game's on_join gave {name} no actor, and a lab's host needs one")
            player = LabPlayer(name, world, host.actors[0])
        else:
            link = self._connect(name, network, identity, credentials)
            player = LabPlayer(name, world, link)
            self._on_join[link.connection] = spawn
        self.players[name] = player
        self.actors.append(player)
        return player

    def disconnect(self, machine: int) -> None:
        link = self.links[machine - 1]
        link.connection.disconnect("disconnected")
        link.client.disconnect("disconnected")
        link.note_if_left(self.clock.now)
        self.server_runtime.settle()

    def drop(self, machine: int) -> None:
        link = self.links[machine - 1]
        self._note(f"{link.client.name} is dropped: {LOST}")
        self._cut(link, link.client.lose_link, LOST)

    def crash(self, machine: int) -> None:
        link = self.links[machine - 1]
        self._note(f"{link.client.name}'s client crashes")
        self._cut(link, link.end_client, "the client crashed")
        self._forget_closed_links()

    def _cut(self, link: LabLink, end_client: Callable[[str], None], reason: str) -> None:
        if not link.is_cut:
            link.is_cut = True
            link.absences.append(Absence(self.clock.now))
            link.end.lose_link(LOST)
        try:
            end_client(reason)
        finally:
            link.up._cut()
            link.down._cut()
            link.note_if_left(self.clock.now)
        self.server_runtime.settle()

    def resume(self, machine: int) -> None:
        link = self.links[machine - 1]
        self._note(f"{link.client.name} connects again")
        link.is_cut, link.end = False, self.server.connect(link.down)
        link.client.reconnect(link.up)

    def restart_clock(self) -> None:
        self.origin = self.clock.now
        self.trace.restart_clock()

    def step(self) -> None:
        """One tick: clients send, the clock advances, the server reads and runs, then each client does."""
        for runtime in self._runtimes:
            if runtime.chain:
                raise UsageError("the lab cannot run from inside an ability or a callback")
        links = self.open_links
        if self.trace.plans.ground is not None:
            self.trace.plans.sample()
        for link in links:
            link.client.flush()
        self.clock.now += self.tick_length
        for link in links:
            link.up._deliver(link.end.receive)
        self.server.tick()
        self.sightings.end_tick(links)
        for link in links:
            link.down._deliver(link.client.receive)
            try:
                link.client.tick()
            except Exception as error:
                self._errors.append(error)
            if link.client.left is not None:
                self._forget_closed_links()
            elif link.absences and link.absences[-1].end is None and link.client.joined:
                link.absences[-1].end = self.clock.now
                self._note(f"{link.client.name} is back")
        if self._errors:
            first, *others = self._errors
            self._errors.clear()
            for other in others[:3]:
                first.add_note(f"Also raised in the same tick: {other!r}")
            raise first

    def _join(self, player: Player) -> None:
        spawn, link = self._on_join.pop(player, None), self._link_to(player)
        if link is not None:
            link.joined_at = len(self.trace)
        try:
            (self._own_game.on_join if spawn is None or self.has_own_joins else spawn)(player)
        finally:
            if link is not None:
                link.actor = next(iter(player.actors), None)

    def _resume(self, player: Player) -> None:
        link = self._link_to(player)
        assert link is not None
        if link.absences:
            link.absences[-1].resumed_at = len(self.trace)
        else:  # a new client has taken over
            self._on_join.pop(link.connection, None)
            link.connection, link.joined_at = player, len(self.trace)
            link.actor, link.took_over_at = next(iter(player.actors), None), self.clock.now
            self._note(f"{player.name} is back, with a new client")
        self._own_game.on_resume(player)

    def _leave(self, player: Player) -> None:
        link = next((it for it in reversed(self.links) if it.connection is player), None)
        if link is not None and link.absences and player.left == LOST:
            self._note(f"{player.name} leaves: the grace has ended")
        self._own_game.on_leave(player)

    def _note(self, text: str) -> None:
        if self.write_event is not None:
            self.trace.notes.append((self.time, text))

    def _link_to(self, player: Player) -> LabLink | None:
        return next((it for it in self.open_links if it.end._first_session is player._session), None)

    def _connect(self, name: str, network: Network, identity: str, credentials: str) -> LabLink:
        machine = len(self.links) + 1
        up, down = pipe_pair(self.clock, network, self.seed, machine, self.keeps_history, self.interceptor)
        seen: dict[int, AbilitySystem] = {}
        client = Client(
            name,
            up,
            self.game,
            on_spawn=lambda it: seen.setdefault(it.id, it),
            proof=(identity or name).encode(),
            credentials=credentials,
        )
        link = LabLink(client, self.server.connect(down), up, down, seen, opened_at=len(self.trace))
        link.overlaps = any(it.client.name == name and it.client.left is None for it in self.open_links)
        self.links.append(link)
        self.open_links.append(link)
        self.add_machine(name, client.world)
        return link

    def _forget_closed_links(self) -> None:
        for link in self.open_links:
            link.note_if_left(self.clock.now)
        self.open_links = [
            it for it in self.open_links if it.client.left is None or it.end._first_session.closed is None
        ]
        self._runtimes = [self.server_runtime, *(link.client_runtime for link in self.open_links)]
        self._on_join = {player: spawn for player, spawn in self._on_join.items() if player.left is None}
