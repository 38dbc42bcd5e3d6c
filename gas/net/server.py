"""The authority: a world, and the players who are connected to it."""

from __future__ import annotations

import hashlib
import logging
from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import attrs

from gas._base.clock import FLICKS, tick_length, to_flicks
from gas._base.errors import DataError, UsageError
from gas._core.abilities.ability import Ability
from gas._core.actor import Replication
from gas._core.peers import Peer
from gas._core.scenery import LiveSpace
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas._definitions.attributes import AttributeSet
from gas._prediction.limits import Allowance
from gas._prediction.server.timeline import Timeline
from gas._state.codec import MALFORMED, Codec, expect, pack, unpack
from gas.net import wire
from gas.net.contents import contents_of, first_difference
from gas.net.game import Game
from gas.net.link import Link
from gas.net.replication import Addressed, Item, Replicator

MAX_NAME = 64
MAX_HELLO_BYTES = 2**20

_POSES_HEADER = 4
"""The most bytes that a list's length and the kind of message take."""
_NOTHING: tuple[bytes, int, set[int]] = (b"", 0, set())
_log = logging.getLogger("gas")


class Player:
    """One connection to the server. It has a name, and can own actors, once it has been welcomed."""

    def __init__(self, server: Server, link: Link) -> None:
        self.name = ""
        self.left: str | None = None
        """Why the connection ended, once it has."""
        self.dropped = 0
        """How many of its messages were repeats, or came out of turn, and were ignored."""
        self._server = server
        self._link = link
        self._timeline: Timeline | None = None
        self._inbox: deque[bytes] = deque()
        self._queued: deque[int] = deque()
        """A running total of the bytes of the commands that wait for their time."""
        self._bytes = Allowance(server.limits.bytes_per_second, server.world._clock.now)
        self._allowance = Allowance(server.limits.commands_per_second, server.world._clock.now)
        self._received = self._last_key = self._last_stamp = 0
        self._names: set[int] = set()
        self._joined_at: int | None = None
        """Until her first state message: how many of this tick's notices came before she did."""
        self._told = (0, False, 0)
        """What the client was last told: the commands run, whether its timeline is busy, and its re-basing."""

    @property
    def world(self) -> World:
        """The server's."""
        return self._server.world

    @property
    def actors(self) -> list[AbilitySystem]:
        actors = self._server.world.actors
        return [actor for actor in actors if actor._actor.peer is self._timeline is not None]

    @property
    def round_trip(self) -> float:
        """Her usual round trip in seconds, as the server measures it."""
        return 0.0 if self._timeline is None else self._timeline.pace.usual / FLICKS

    def spawn(
        self,
        name: str | None = None,
        attributes: Iterable[AttributeSet | type[AttributeSet]] = (),
        abilities: Iterable[type[Ability]] = (),
        *,
        replication: Replication = "mixed",
    ) -> AbilitySystem:
        """Make an actor that she owns and predicts. It is despawned when she leaves."""
        if self._timeline is None or self.left is not None:
            raise UsageError("only a player who is in the game can own an actor")
        world = self._server.world
        system = world._runtime.actors.spawn(
            name or self.name, attributes, abilities, replication, self._timeline
        )
        world._runtime.settle()
        return system.front

    def receive(self, data: bytes) -> None:
        """Take bytes from her link. They are read at the next tick."""
        if self.left is None:
            if len(self._inbox) < self._server.limits.unread_messages:
                self._inbox.append(data)
            else:
                self.dropped += 1

    def disconnect(self, reason: str) -> None:
        """End the connection, tell her why, and free all that she held."""
        if self.left is None:
            self.left = reason
            self._server._part_with(self)

    def __repr__(self) -> str:
        return f"<Player {self.name!r}>"


class Server:
    """Call `connect` for each new link, pass what arrives to that player's `receive`, and call `tick`.

    Whoever knows the `seed` can foresee the world's random numbers, so outside a test use `secrets.randbits(63)`.
    A `listen_host` shows cues, and a dedicated server does not. An exception in the game's code never stops
    a tick: it goes to `on_error`, which by default logs it.
    """

    def __init__(
        self,
        game: Game,
        *,
        seed: int,
        listen_host: bool = False,
        on_error: Callable[[Exception], object] | None = None,
    ) -> None:
        catalog, cues = game.catalog, game.cues if listen_host else None
        self.game = game
        self.tick_rate = game.tick_rate
        self.ticks = 0
        self.limits = game.limits
        self.world = world = World(seed, tags=game.tags, catalog=catalog, cues=cues)
        self._tick = tick_length(game.tick_rate)
        self._seed = seed
        self._contents = None if catalog.grows else contents_of(game)
        self._joins = 0
        self._on_error = on_error or _log_error
        self._codec = Codec(catalog, world._runtime.actors.front)
        self._replicator = Replicator(world, catalog)
        self._connections: list[Player] = []
        world._runtime.encode = self._codec.encode
        world._runtime.outbox, world._runtime.observed = self._replicator, True
        world._runtime.geometry.use(game.space, game.tick_rate)
        world._runtime.geometry.keep_history(to_flicks(game.limits.max_rewind))

    @property
    def players(self) -> list[Player]:
        return [player for player in self._connections if player._timeline is not None]

    def connect(self, link: Link) -> Player:
        player = Player(self, link)
        self._connections.append(player)
        return player

    def tick(self) -> None:
        """Advance the world by one tick, run what the players sent, and send each at most one message."""
        runtime = self.world._runtime
        if runtime.chain:
            raise UsageError("a server cannot tick from inside an ability or a callback")
        if not self.ticks:
            self.world._runtime.geometry.begin()
            runtime.call("on_start", self.game.on_start, self)
        self._shed_backlogs()
        self.ticks += 1
        runtime.clock.run_until(self.ticks * self._tick)
        for player in tuple(self._connections):
            if runtime.unsettled:
                self._report_errors()
            if player._inbox and player.left is None:
                self._read(player)
            if player._timeline is not None and player.left is None:
                player._timeline.run()
        runtime.call("on_tick", self.game.on_tick, self)
        # Ending the scene's tick changes state, as when a body comes to rest. So poses are made first, and sent last.
        poses: list[tuple[Link, bytes]] = []
        if self.world._runtime.geometry.scene is not None:
            runtime.call("the scene", self._make_poses, self.world._runtime.geometry.scene, poses)
        self._send_state()
        if poses:
            runtime.call("the scene", self._send_poses, poses)
        if runtime.unsettled:
            self._report_errors()

    def _make_poses(self, scene: LiveSpace, poses: list[tuple[Link, bytes]]) -> None:
        links: dict[Peer, Link] = {it._timeline: it._link for it in self._connections if it._timeline}
        for peer, fields in scene.datagrams(list(links), wire.DATAGRAM_BYTES - _POSES_HEADER):
            poses.append((links[peer], pack((wire.POSES, *fields))))

    def _send_poses(self, poses: list[tuple[Link, bytes]]) -> None:
        for link, data in poses:
            if len(data) <= wire.DATAGRAM_BYTES:
                link.send(data, False)
            elif link.backlog < len(data):
                link.send(
                    data, True
                )  # one motion that fits no datagram; it gives way until the last has arrived

    def _shed_backlogs(self) -> None:
        most = self.limits.backlog_bytes
        for player in [player for player in self._connections if player._link.backlog > most]:
            player.disconnect(f"more than {most} bytes sent to it are unacknowledged")

    def _report_errors(self) -> None:
        for error in self.world._runtime.take_errors():
            self._on_error(error)

    def _read(self, player: Player) -> None:
        budget = wire.READ_BYTES_PER_TICK
        while player._inbox and budget > 0 and player.left is None:
            data = player._inbox.popleft()
            budget -= len(data)
            self._read_message(player, data)

    def _read_message(self, player: Player, data: bytes) -> None:
        timeline = player._timeline
        try:
            limit = MAX_HELLO_BYTES if timeline is None else wire.MAX_INPUT_BYTES
            if len(data) > limit:
                raise DataError(f"it has {len(data)} bytes, and the limit is {limit}")
            message = expect(unpack(data, maps="names" if timeline is None else "none"), tuple)
            if message[0] == wire.INPUT and timeline is not None:
                self._take_input(player, timeline, *message[1:])
            elif message[0] == wire.GOODBYE:
                player.disconnect("left")
            elif message[0] == wire.HELLO and timeline is None:
                self._greet(player, *message[1:])
            else:
                raise DataError("it is of no kind that a client may send now")
        except MALFORMED as error:
            cause = error if isinstance(error, DataError) else "the wrong shape"
            player.disconnect(f"a bad message: {cause}")

    def _greet(self, player: Player, protocol: object, *hello: Any) -> None:
        if protocol != wire.PROTOCOL:
            theirs = expect(protocol, int)
            return player.disconnect(f"the server speaks protocol {wire.PROTOCOL}, and the client {theirs}")
        name = expect(hello[0], str)
        if not 0 < len(name) <= MAX_NAME or not name.isprintable():
            return player.disconnect(f"a name is 1 to {MAX_NAME} printable characters")
        if name == "server" or any(other.name == name for other in self._connections):
            return player.disconnect(f"the name {name!r} is taken")
        if self._contents is not None and (difference := first_difference(self._contents, hello[1])):
            return player.disconnect(f"the catalogs differ: {difference}")
        self._joins += 1
        # A hash, so that her seed tells her nothing of the world's.
        seed = int.from_bytes(hashlib.sha256(f"{self._seed}/{self._joins}".encode()).digest()[:8], "big")
        timeline = Timeline(self.world, name, seed, self.limits, self._codec, self._tick)
        timeline.notify = partial(self._replicator.notify, timeline)
        timeline.disconnect = player.disconnect
        player.name, player._timeline, player._joined_at = name, timeline, len(self._replicator.notices)
        welcome = (wire.WELCOME, self.tick_rate, self.ticks, seed, attrs.asdict(self.limits))
        player._link.send(pack(welcome), True)
        return self.world._runtime.call("on_join", self.game.on_join, player)

    def _take_input(
        self, player: Player, timeline: Timeline, now: int, first: int, *commands: object
    ) -> None:
        """Every datagram repeats the commands not yet acknowledged, so most of what comes is known."""
        world = self.world._clock.now
        known = player._received - expect(first, int)
        if known < 0 or (expect(now, int) <= timeline.pace.horizon and known >= len(commands)):
            player.dropped += 1
            return None
        timeline.hear(now)
        for data in commands[known:]:
            stamp, command = wire.read_command(data)
            key = getattr(command, "key", None)
            if key is not None and (key or not hasattr(command, "by_input")):
                if key != player._last_key + 1:
                    raise DataError(f"key {key} came where key {player._last_key + 1} was due")
                player._last_key = key
            if not player._last_stamp <= stamp <= now:
                raise DataError("its commands are not in order of time")
            if not player._allowance.spend(min(stamp, world)):
                return player.disconnect(f"more than {self.limits.commands_per_second} commands a second")
            size = len(pack(data))
            if not player._bytes.spend(min(stamp, world), size):
                return player.disconnect(
                    f"more than {self.limits.bytes_per_second} bytes of commands a second"
                )
            while len(player._queued) > len(timeline.queue):
                player._queued.popleft()
            player._queued.append(size + (player._queued[-1] if player._queued else 0))
            if player._queued[-1] - player._queued[0] > self.limits.bytes_per_second * 2:
                return player.disconnect("too many commands stamped ahead of time")
            player._received += 1
            player._last_stamp = stamp
            timeline.queue.append((stamp, command))
        return None

    def _send_state(self) -> None:
        replicator, tick = self._replicator, self._tick
        players = [(player, player._timeline) for player in self._connections if player._timeline is not None]
        changes: list[Addressed] = []
        moments: dict[Peer | None, int] = {}
        if replicator.touched or any(player._joined_at is not None for player, _ in players):
            moments = {timeline: timeline.clock.now // tick * tick for _, timeline in players}
            changes = replicator.changes(moments)
        if (history := self.world._runtime.geometry.history) is not None:
            history.end_tick(self.world._clock.now)
        notices, replicator.notices = replicator.notices, []
        addressed = {each.player for each in changes + notices}
        common = _bundle(None, changes, notices) if addressed else _NOTHING
        for player, timeline in players:
            told = (timeline.ran, timeline.busy, timeline.clock.skipped)
            if player._joined_at is not None:
                everything = list(replicator.everything(timeline, moments))
                bundle = _bundle(timeline, everything, notices[player._joined_at :])
            elif timeline in addressed:
                bundle = _bundle(timeline, changes, notices)
            elif common[1] or timeline.verdicts or told != player._told:
                bundle = common
            else:
                continue
            if bundle[1] or timeline.verdicts or told != player._told or player._joined_at is not None:
                self._send_bundle(player, timeline, *bundle)
                player._told, player._joined_at = told, None

    def _send_bundle(
        self, player: Player, timeline: Timeline, body: bytes, count: int, names: set[int]
    ) -> None:
        parts = []
        if not names <= player._names:
            parts = self._replicator.name_items(names - player._names)
            player._names |= names
        for verdict in timeline.verdicts:
            parts.append(pack((wire.VERDICT, *verdict) if verdict.reason is not None else verdict.key))
        timeline.verdicts.clear()
        if timeline.clock.skipped != player._told[2]:
            parts.append(pack((wire.SKIPPED, timeline.clock.skipped // self._tick)))
        lag = self.ticks - timeline.clock.now // self._tick
        head = (wire.BUSY_STATE if timeline.busy else wire.STATE, self.ticks, lag, timeline.ran)
        player._link.send(wire.pack_list(head, [*parts, body], len(parts) + count), True)

    def _part_with(self, player: Player) -> None:
        runtime = self.world._runtime
        self._connections.remove(player)
        player._inbox.clear()
        player._link.send(pack((wire.GOODBYE, player.left)), True)
        if player._timeline is not None:
            runtime.call("on_leave", self.game.on_leave, player)
            for actor in player.actors:
                runtime.call("a disconnect", actor.despawn)
            player._timeline.queue.clear()


def _bundle(player: Peer | None, *lists: list[Addressed]) -> tuple[bytes, int, set[int]]:
    """One player's items, joined; how many they are; and the names that they use."""
    chosen = (each.hers if each.player is player is not None else each.others for it in lists for each in it)
    items: list[Item] = [item for item in chosen if item is not None]
    return b"".join([item.data for item in items]), len(items), set().union(*[item.names for item in items])


def _log_error(error: Exception) -> None:
    _log.error("the game's code raised; the server goes on", exc_info=error)
