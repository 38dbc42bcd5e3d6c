"""The authority: a `Game`, and the tick that runs it. `roster` has who is playing."""

from __future__ import annotations

import logging
from collections.abc import Callable

import attrs

from gas._base.clock import report_ticks, tick_length, to_flicks
from gas._base.errors import DataError, UsageError, finite
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.observers import recordable
from gas._core.scenery import Scenery
from gas._core.space import Space
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import SightRule, View, Visibility
from gas._prediction.limits import Limits
from gas._state.codec import MALFORMED, Codec, expect, unpack
from gas._world import World
from gas.net import wire
from gas.net.commands import LimitExceeded
from gas.net.link import Link
from gas.net.player import Player
from gas.net.replication import Replicator
from gas.net.roster import Roster
from gas.net.secrets import UncountableIds
from gas.net.session import Verify

MAX_GRACE = 86_400
MAX_HELLO_BYTES = 2**20

_HELLOS_PER_TICK = 2
"""Under rules of visibility, where each new player costs a search of its surroundings."""
_log = logging.getLogger("gas")


def _nothing(_: object) -> None:
    """The default callback."""


@attrs.frozen
class Game:
    """What a server and its clients share: definitions, settings, and the callbacks that the server runs."""

    catalog: Catalog
    """Every definition that play will use. A client whose catalog differs is refused when it joins."""
    on_join: Callable[[Player], object] = _nothing
    """Called for each new player, usually to spawn its actor with `player.spawn`.

    If it raises, the player is refused.
    """
    on_leave: Callable[[Player], object] = _nothing
    """Called when a player leaves, before its actors are despawned."""
    on_start: Callable[[Server], object] = _nothing
    """Called once, before the first tick."""
    on_tick: Callable[[Server], object] = _nothing
    """Called in each tick, after the players' input and before the tick's changes are sent."""
    tick_rate: int = 60
    """Ticks a second, on the server and on each client."""
    limits: Limits = Limits()
    tags: TagRegistry | None = None
    """If given, a tag that it does not declare is an error."""
    cues: CueHandlers | None = None
    """The cue handlers. They run on clients and on a listen host, and not on a dedicated server."""
    space: Space | Scenery | None = None
    """The geometry: `gas.scene.Levels`, a `gas.topdown.Map` or a `gas.Space`. By default, open ground."""
    grace: float = 60
    """Seconds for which a player who has lost the connection keeps its actors, and can come back."""
    on_drop: Callable[[Player], object] = _nothing
    """Called when a player loses the connection. Its actors stay in the world for the `grace`."""
    on_resume: Callable[[Player], object] = _nothing
    """Called when a player comes back within the `grace`, or a new client takes its place."""
    authenticate: Callable[[str, str], str | None] | None = None
    """A check of a name and a client's credentials, in place of the check of keys.

    It returns the player's id, or None to refuse. It runs inside the tick, so it must not wait.
    """
    visibility: Visibility | None = None
    """Who is told what. With None, every client is told of every actor."""

    def __attrs_post_init__(self) -> None:
        tick_length(self.tick_rate)
        if not 0 <= finite("`grace`", self.grace) <= MAX_GRACE:
            raise UsageError(f"`grace` is in seconds, from 0 to {MAX_GRACE:,}, and cannot be {self.grace:g}")
        if not isinstance(self.catalog, Catalog):
            raise UsageError(f"a game's first argument is a gas.Catalog, not {self.catalog!r}")
        if not isinstance(self.visibility, Visibility | None):
            raise UsageError(f"`visibility` takes a gas.Visibility, not {self.visibility!r}")
        if isinstance(self.space, Scenery):
            self.catalog.add(*self.space._definitions())


class Server:
    """The authority that runs a `Game`, with no I/O of its own. `Host` puts one on a network.

    With a transport of your own, call `connect` for each new link, pass what arrives to that player's `receive`,
    and call `tick` at the game's rate.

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
        """How many ticks it has run."""
        self.limits = game.limits
        self.world = world = World(seed, tags=game.tags, catalog=catalog, cues=cues)
        self._runtime = runtime = world._runtime
        self._tick = tick_length(game.tick_rate)
        self._seed = seed
        self._on_error = on_error or _log_error
        self._codec = Codec(catalog, runtime.actors.front)
        self._replicator = Replicator(runtime, catalog, game.visibility, self._tick)
        self._roster = self._make_roster()
        self._has_started = False
        self._is_in_tick = False
        """It stays true after a tick that an exception, such as Ctrl-C's, has cut short."""
        runtime.encode = self._codec.encode
        runtime.outbox = self._replicator
        if game.visibility is not None:
            runtime.secrets = game.visibility._secrets_from(View.OTHER, runtime.key_of)
            runtime.actors.choose_id = UncountableIds(runtime, self._roster.secret("ids"))
        runtime.geometry.use(game.space, game.tick_rate)
        runtime.geometry.keep_history(to_flicks(game.limits.max_rewind))
        if game.visibility is not None and isinstance(game.visibility.rule, SightRule):
            game.visibility.rule.prepare(world)

    @property
    def players(self) -> list[Player]:
        """The players in the game, whether or not they are connected just now."""
        return self._roster.players

    @recordable("server")
    def connect(self, link: Link, verify: Verify | None = None) -> Player:
        """Accept a new link, and return the `Player` whose `receive` takes what arrives on it.

        `verify(name, proof)` returns the player's key, or None to refuse. Without it, the client's proof is itself
        the key, as a password would be.
        """
        return self._roster.connect(link, verify)

    @recordable("server")
    def tick(self) -> None:
        """Advance the world by one tick, run what the players sent, and send each at most one message."""
        runtime = self._runtime
        if runtime.chain:
            raise UsageError("a server cannot tick from inside an ability or a callback")
        self._is_in_tick = True
        if not self._has_started:
            self._start()
        self._shed_backlogs()
        self.ticks += 1
        runtime.clock.run_until(self.ticks * self._tick)
        hellos = 0
        for player in tuple(self._roster.connections):
            if runtime.unsettled:
                self._report_errors()
            inbox, budget = player._session.inbox, wire.READ_BYTES_PER_TICK
            if inbox and player._real._timeline is None and self.game.visibility is not None:
                hellos += 1
                budget = budget if hellos <= _HELLOS_PER_TICK else 0
            while inbox and budget > 0:
                budget -= len(inbox[0])
                self._read_message(player._real, inbox.popleft())
            if (timeline := player._timeline) is not None and player._left is None:
                timeline.run()
                if timeline.is_away and self.ticks >= player._leaves_at:
                    player.disconnect(str(player._session.closed))
        if self.game.on_tick is not _nothing:
            runtime.call("on_tick", self.game.on_tick, self)
        scene = runtime.geometry.scene
        if scene is not None:
            runtime.call("the scene", scene.end_tick)
        self._send_state()
        self._is_in_tick = False
        if self._roster.keeper is not None:
            self._roster.keeper.end_tick()
        if runtime.unsettled:
            self._report_errors()

    def _make_roster(self) -> Roster:
        return Roster(self, self._seed, self._codec, self._replicator)

    def _start(self) -> None:
        self._has_started = True
        self._runtime.geometry.begin()
        self._runtime.call("on_start", self.game.on_start, self)

    def _send_state(self) -> None:
        replicator, history, scene = (
            self._replicator,
            self._runtime.geometry.history,
            self._runtime.geometry.scene,
        )
        replicator.end_tick()
        if history is not None:
            history.end_tick(self._runtime.clock.now)
        poses = None if scene is None else self._runtime.answer("the scene", scene.poses)
        if poses is not None:
            replicator.give_poses(poses)
        viewers, ticks, tick = replicator.viewers, self.ticks, self._tick
        for timeline, session in self._roster.viewers.items():
            session.send_state(viewers[timeline], replicator, ticks, tick)
        if poses is not None:
            turn = ticks // report_ticks(tick)
            for timeline, session in self._roster.viewers.items():
                session.send_poses(viewers[timeline], poses.moves.get(timeline, ()), ticks, turn)

    def _shed_backlogs(self) -> None:
        most = self.limits.backlog_bytes
        for player in tuple(self._roster.connections):
            if player._session.link.backlog > most and player.connected:
                player.disconnect(f"more than {most} bytes sent to it are unacknowledged")

    def _report_errors(self) -> None:
        for error in self._runtime.take_errors():
            self._on_error(error)

    def _read_message(self, player: Player, data: bytes) -> None:
        timeline = player._timeline
        try:
            limit = MAX_HELLO_BYTES if timeline is None else wire.MAX_INPUT_BYTES
            if len(data) > limit:
                raise DataError(f"it has {len(data)} bytes, and the limit is {limit}")
            message = unpack(data, "names" if timeline is None else "none")
            if type(message) is not tuple:
                expect(message, tuple)
            if message[0] == wire.INPUT and timeline is not None:
                if not player._reader.read(message[1], message[2], message[3:]):
                    player._session.dropped += 1
            elif message[0] == wire.GOODBYE:
                player.disconnect("left")
            elif message[0] == wire.HELLO and timeline is None:
                self._roster.greet(player, *message[1:])
            else:
                raise DataError("it is of no kind that a client may send now")
        except LimitExceeded as error:
            player.disconnect(str(error))
        except MALFORMED as error:
            cause = error if isinstance(error, DataError) else "the wrong shape"
            player.disconnect(f"a bad message: {cause}")


def _log_error(error: Exception) -> None:
    _log.error("the game's code raised; the server goes on", exc_info=error)
