"""The authority: a world, the players who are connected to it, and the `Game` whose callbacks it runs."""

from __future__ import annotations

import hashlib
import logging
import math
from collections.abc import Callable
from functools import partial
from hmac import compare_digest
from typing import Any

import attrs

from gas._base.clock import tick_length, to_flicks
from gas._base.errors import DataError, UsageError, finite
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.observers import recordable
from gas._core.peers import Peer
from gas._core.scenery import LiveSpace, Scenery
from gas._core.space import Space
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import View, Visibility
from gas._prediction.limits import Limits
from gas._prediction.server.timeline import Timeline
from gas._state.codec import MALFORMED, Codec, expect, pack, unpack
from gas._world import World
from gas.net import names, wire
from gas.net.commands import CommandReader, LimitExceeded
from gas.net.contents import first_difference, hello_digests
from gas.net.link import Link, NoLink
from gas.net.player import Player
from gas.net.replication import Replicator
from gas.net.secrets import UncountableIds
from gas.net.session import Session, Verify
from gas.net.wire import Resume

MAX_GRACE = 86_400
MAX_HELLO_BYTES = 2**20

_HELLOS_PER_TICK = 2
"""Under rules of visibility, where each new player costs a search of its surroundings."""
_POSES_HEADER = 4
"""The most bytes that a list's length and the kind of message take."""
_REPLACED = "another client has taken this player's place"
_log = logging.getLogger("gas")


def _nothing(_: object) -> None:
    """The default callback."""


@attrs.frozen
class Game:
    """What a server and its clients share: definitions, settings, and the callbacks that the server runs."""

    catalog: Catalog
    on_join: Callable[[Player], object] = _nothing
    """Usually spawns the player's actor: `player.spawn(attributes=[...], abilities=[...])`."""
    on_leave: Callable[[Player], object] = _nothing
    """Runs before the player's actors are despawned."""
    on_start: Callable[[Server], object] = _nothing
    on_tick: Callable[[Server], object] = _nothing
    """Runs after the players' input, and before the tick's changes are sent."""
    tick_rate: int = 60
    limits: Limits = Limits()
    tags: TagRegistry | None = None
    cues: CueHandlers | None = None
    """They run on clients and on a listen host."""
    space: Space | Scenery | None = None
    grace: float = 60
    """Seconds for which a player who has lost the connection keeps its actors, and can come back."""
    on_drop: Callable[[Player], object] = _nothing
    on_resume: Callable[[Player], object] = _nothing
    authenticate: Callable[[str, str], str | None] | None = None
    """From a name and a client's credentials to the player's id, or None to refuse. It replaces the check of keys."""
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
        self._runtime = runtime = world._runtime
        self._tick = tick_length(game.tick_rate)
        self._seed = seed
        self._contents = hello_digests(catalog, game.space, game.visibility)
        self._joins = 0
        self._on_error = on_error or _log_error
        self._codec = Codec(catalog, runtime.actors.front)
        self._replicator = Replicator(runtime, catalog, game.visibility, self._tick)
        self._max_players: int | None = None
        self._has_started = False
        self._connections: list[Player] = []
        """Everyone: those who have yet to say hello, and those who are away, too."""
        self._viewers: dict[Timeline, Session] = {}
        """The players who are connected, in the order in which they first were."""
        runtime.encode = self._codec.encode
        runtime.outbox = self._replicator
        if game.visibility is not None:
            runtime.secrets = game.visibility._secrets_from(View.OTHER, runtime.key_of).members
            runtime.actors.choose_id = UncountableIds(runtime, self._secret("ids"))
        runtime.geometry.use(game.space, game.tick_rate)
        runtime.geometry.keep_history(to_flicks(game.limits.max_rewind))

    @property
    def players(self) -> list[Player]:
        """Those in the game, whether or not they are connected just now."""
        return [player for player in self._connections if player.name]

    @recordable("server")
    def connect(self, link: Link, verify: Verify | None = None) -> Player:
        """With no `verify`, the proof in a hello is itself the player's key, as a password would be."""
        player = Player(self._runtime, Session(link, self.limits.unread_messages, verify), self)
        self._connections.append(player)
        return player

    @recordable("server")
    def tick(self) -> None:
        """Advance the world by one tick, run what the players sent, and send each at most one message."""
        runtime = self._runtime
        if runtime.chain:
            raise UsageError("a server cannot tick from inside an ability or a callback")
        if not self._has_started:
            self._start()
        self._shed_backlogs()
        self.ticks += 1
        runtime.clock.run_until(self.ticks * self._tick)
        hellos = 0
        for player in tuple(self._connections):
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
        if scene is not None:
            runtime.call("the scene", self._send_poses, scene)
        if runtime.unsettled:
            self._report_errors()

    def _start(self) -> None:
        self._has_started = True
        self._runtime.geometry.begin()
        self._runtime.call("on_start", self.game.on_start, self)

    def _send_poses(self, scene: LiveSpace) -> None:
        sessions = dict[Peer, Session](self._viewers.items())
        known = {peer: self._replicator.viewers[peer].known for peer in sessions}
        for peer, fields in scene.datagrams(known, wire.DATAGRAM_BYTES - _POSES_HEADER):
            sessions[peer].send_poses(pack((wire.POSES, *fields)))

    def _send_state(self) -> None:
        replicator, history = self._replicator, self._runtime.geometry.history
        replicator.end_tick()
        if history is not None:
            history.end_tick(self._runtime.clock.now)
        for timeline, session in self._viewers.items():
            items = replicator.viewers[timeline].items
            if items or session.is_behind(timeline):
                session.send_state(timeline, items, replicator, self.ticks, self._tick)
                items.clear()

    def _list_viewers(self) -> None:
        self._viewers = {
            it._timeline: it._session for it in self._connections if it._timeline and it.connected
        }

    def _shed_backlogs(self) -> None:
        most = self.limits.backlog_bytes
        for player in tuple(self._connections):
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
            message = expect(unpack(data, "names" if timeline is None else "none"), tuple)
            if message[0] == wire.INPUT and timeline is not None:
                player._session.dropped += not player._reader.read(message[1], message[2], message[3:])
            elif message[0] == wire.GOODBYE:
                player.disconnect("left")
            elif message[0] == wire.HELLO and timeline is None:
                self._greet(player, *message[1:])
            else:
                raise DataError("it is of no kind that a client may send now")
        except LimitExceeded as error:
            player.disconnect(str(error))
        except MALFORMED as error:
            cause = error if isinstance(error, DataError) else "the wrong shape"
            player.disconnect(f"a bad message: {cause}")

    def _greet(self, player: Player, protocol: object, *hello: Any) -> None:
        if protocol != wire.PROTOCOL:
            theirs = expect(protocol, int)
            return player.disconnect(f"the server speaks protocol {wire.PROTOCOL}, and the client {theirs}")
        name, digests, proof, credentials, resume = hello
        if (refusal := names.refusal_of(expect(name, str))) is not None:
            return player.disconnect(refusal)
        if self._contents is not None and (difference := first_difference(self._contents, digests)):
            return player.disconnect(f"the catalogs differ: {difference}")
        resume = None if resume is None else wire.Resume.read(resume)
        id = self._identify(player._session, name, expect(proof, bytes), expect(credentials, str), resume)
        refusal = "the server does not know this player" if id is None else self._refusal(name, id)
        if id is None or refusal is not None:
            return player.disconnect(str(refusal))
        return self._admit(player, name, id, resume)

    def _identify(
        self, session: Session, name: str, proof: bytes, credentials: str, resume: Resume | None
    ) -> str | None:
        if (authenticate := self.game.authenticate) is not None:
            answers: list[object] = []
            self._runtime.call("authenticate", lambda: answers.append(authenticate(name, credentials)))
            if answers and not isinstance(answers[0], str | None):
                self._runtime.fail(
                    UsageError(f"`authenticate` gives an id as a string, or None, not {answers[0]!r}")
                )
            return next((it for it in answers if isinstance(it, str) and it), None)
        key = proof if session.verify is None else session.verify(name, proof)
        if key == b"":  # a client with no key is a stranger each time, unless it has the ticket of a player
            known = (it.id for it in self.players if resume and compare_digest(it._ticket, resume.ticket))
            return next(known, self._secret(f"stranger {self._joins}")[:16].hex())
        return None if key is None else names.id_of(key, name)

    def _refusal(self, name: str, id: str) -> str | None:
        others = [player for player in self.players if player.id != id]
        if any(names.folded(other.name) == names.folded(name) for other in others):
            return names.taken(name)
        if self._max_players is not None and len(others) >= self._max_players:
            return f"the server is full, with {self._max_players} players"
        return None

    def _admit(self, player: Player, name: str, id: str, resume: Resume | None) -> None:
        known = next((it for it in self.players if it.id == id and it._timeline is not None), None)
        if resume is not None and (known is None or not compare_digest(known._ticket, resume.ticket)):
            return player.disconnect("the player has left the game" if known is None else _REPLACED)
        if resume is not None and len(resume.open_keys) > 16 * self.limits.open_keys:
            raise DataError("it has too many open keys")
        if known is not None:
            return self._take_back(known, player, resume)
        self._joins += 1
        seed = int.from_bytes(self._secret(str(self._joins))[:8], "big")
        timeline = Timeline(self.world, name, seed, self.limits, self._codec, self._tick)
        if self.game.visibility is not None:
            timeline.codec = Codec(self.game.catalog, self._replicator.finder(timeline))
        timeline.notify = partial(self._replicator.notify, timeline)
        timeline.disconnect = player.disconnect
        player.name, player.id, player._timeline = name, id, timeline
        player._ticket = self._secret(f"ticket {self._joins}")[:16]
        self._replicator.add_viewer(timeline, is_joining=True)
        self._welcome(player, timeline)
        return self._join(player)

    def _add_host(self, name: str) -> Player:
        """A player who plays on the server itself."""
        player = Player(self._runtime, Session(NoLink(), 0, None), self)
        player.name, player.id, player._hosted = name, names.id_of(b"host", name), []
        self._connections.append(player)
        self._join(player)
        return player

    def _join(self, player: Player) -> None:
        """A player whose `on_join` raises is turned away, with no `on_leave` to save what is only half made."""

        def on_join() -> None:
            try:
                self.game.on_join(player)
            except Exception:
                if player.left is None:
                    player._left = "the game could not let this player in"
                    self._part_with(player, has_joined=False)
                raise

        self._runtime.call("on_join", on_join)

    def _welcome(self, player: Player, timeline: Timeline) -> None:
        player._reader = CommandReader(timeline, self.limits)
        self._list_viewers()
        place = (timeline.ran, timeline.last_key, player._ticket, to_flicks(self.game.grace))
        welcome = (wire.WELCOME, self.tick_rate, self.ticks, timeline.seed, attrs.asdict(self.limits), place)
        player._session.link.send(pack(welcome), True)

    def _take_back(self, player: Player, stand_in: Player, resume: Resume | None) -> None:
        """The client is the same one, or with no `resume` a new one that takes over."""
        timeline = player._timeline
        assert timeline is not None
        if player.connected:  # the client has noticed first
            player._session.close(_REPLACED)
            self._go_away(player, timeline)
        if player.left is not None:  # by `on_drop`
            return stand_in.disconnect(player.left)
        self._connections.remove(stand_in)
        stand_in._real, stand_in.name, stand_in.id = player, player.name, player.id
        player._session = stand_in._session
        self._replicator.add_viewer(timeline, is_joining=resume is None)
        if resume is None:
            player._ticket = self._secret(player._ticket.hex())[:16]
        timeline.resume(*(resume[1:] if resume else (0, 0, ())))
        self._welcome(player, timeline)
        return self._runtime.call("on_resume", self.game.on_resume, player)

    def _drop(self, player: Player, reason: str) -> None:
        if player._timeline is None or not self.game.grace:
            return player.disconnect(reason)
        player._session.close(reason, goodbye=False)
        return self._go_away(player, player._timeline)

    def _go_away(self, player: Player, timeline: Timeline) -> None:
        player._leaves_at = self.ticks + math.ceil(self.game.grace * self.tick_rate)
        self._list_viewers()
        self._replicator.remove_viewer(timeline)
        timeline.drop()
        if player.left is None:
            self._runtime.call("on_drop", self.game.on_drop, player)

    def _part_with(self, player: Player, has_joined: bool = True) -> None:
        runtime = self._runtime
        self._connections.remove(player)
        player._session.close(str(player.left))
        self._list_viewers()
        if player._timeline is not None:
            self._replicator.remove_viewer(player._timeline)
        if player.name and has_joined:
            runtime.call("on_leave", self.game.on_leave, player)
        for actor in player.actors:
            runtime.call("a disconnect", actor.despawn)
        if player._timeline is not None:
            player._timeline.queue.clear()

    def _secret(self, purpose: str) -> bytes:
        """A hash, so that what a client is given tells nothing of the world's seed."""
        return hashlib.sha256(f"{self._seed}/{purpose}".encode()).digest()


def _log_error(error: Exception) -> None:
    _log.error("the game's code raised; the server goes on", exc_info=error)
