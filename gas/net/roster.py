"""Who is in a server's game: admitting players, keeping a place for those who are away, and parting with them."""

from __future__ import annotations

import hashlib
import math
from functools import partial
from hmac import compare_digest
from typing import TYPE_CHECKING, Any

import attrs

from gas._base.clock import tick_length, to_flicks
from gas._base.errors import DataError, GasError, UsageError
from gas._prediction.server.timeline import Timeline
from gas._state.codec import Codec, expect, pack
from gas.net import names, wire
from gas.net.commands import CommandReader
from gas.net.contents import first_difference, hello_digests
from gas.net.link import Link, NoLink
from gas.net.player import Player
from gas.net.replication import Replicator
from gas.net.session import Session, Verify
from gas.net.state.keeper import Keeper
from gas.net.state.players import StoredPlayer, outfits_of, restore
from gas.net.wire import Resume

if TYPE_CHECKING:
    from gas.net.server import Server

_FORGOTTEN = "the server has restarted, or the player has left the game; join again"
_REPLACED = "another client has taken this player's place"


class Roster:
    def __init__(self, server: Server, seed: int, codec: Codec, replicator: Replicator) -> None:
        self.connections: list[Player] = []
        """Everyone: those who have yet to say hello, and those who are away, too."""
        self.viewers: dict[Timeline, Session] = {}
        """The players who are connected, in the order in which they first were."""
        self.max_players: int | None = None
        self.keeper: Keeper | None = None
        self._server, self._game, self._runtime = server, server.game, server.world._runtime
        self._seed, self._codec, self._replicator = seed, codec, replicator
        self._contents = hello_digests(server.game.catalog, server.game.space, server.game.visibility)
        self._joins = 0

    @property
    def players(self) -> list[Player]:
        return [player for player in self.connections if player.name]

    def connect(self, link: Link, verify: Verify | None) -> Player:
        player = Player(self._runtime, Session(link, self._game.limits.unread_messages, verify), self)
        self.connections.append(player)
        return player

    def greet(self, player: Player, protocol: object, *hello: Any) -> None:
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
        is_new = all(it.id != id for it in self.players)
        return self.admit(player, name, id, resume, self._stored(id) if is_new else None)

    def _identify(
        self, session: Session, name: str, proof: bytes, credentials: str, resume: Resume | None
    ) -> str | None:
        if (authenticate := self._game.authenticate) is not None:
            id: object = self._runtime.answer("authenticate", authenticate, name, credentials)
            if not isinstance(id, str | None):
                self._runtime.fail(UsageError(f"`authenticate` gives an id as a string, or None, not {id!r}"))
            return id if isinstance(id, str) and id else None
        key = proof if session.verify is None else session.verify(name, proof)
        if key == b"":  # a client with no key is a stranger each time, unless it has the ticket of a player
            session.is_keyless = True
            known = (it.id for it in self.players if resume and compare_digest(it._ticket, resume.ticket))
            return next(known, self.secret(f"stranger {self._joins}")[:16].hex())
        return None if key is None else names.id_of(key, name)

    def _refusal(self, name: str, id: str) -> str | None:
        others = [player for player in self.players if player.id != id]
        if names.folded(name) in (names.folded(other.name) for other in others):
            return names.taken(name)
        if self.keeper is not None and self._game.authenticate is None and self.keeper.is_taken(name, id):
            return names.taken(name)
        if self.max_players is not None and len(others) >= self.max_players:
            return f"the server is full, with {self.max_players} players"
        return None

    def admit(
        self, player: Player, name: str, id: str, resume: Resume | None, stored: StoredPlayer | None
    ) -> None:
        known = next((it for it in self.players if it.id == id and it._timeline is not None), None)
        if resume is not None and (known is None or not compare_digest(known._ticket, resume.ticket)):
            return player.disconnect(_FORGOTTEN if known is None else _REPLACED)
        if resume is not None and len(resume.open_keys) > 16 * self._game.limits.open_keys:
            raise DataError("it has too many open keys")
        if known is not None:
            return self._take_back(known, player, resume)
        self._joins += 1
        seed = int.from_bytes(self.secret(str(self._joins))[:8], "big")
        timeline = Timeline(
            self._server.world, name, seed, self._game.limits, self._codec, tick_length(self._game.tick_rate)
        )
        if self._game.visibility is not None:
            timeline.codec = Codec(self._game.catalog, self._replicator.finder(timeline))
        timeline.notify = partial(self._replicator.notify, timeline)
        timeline.disconnect = player.disconnect
        player.name, player.id, player._timeline = name, id, timeline
        player._ticket = self.secret(f"ticket {self._joins}")[:16]
        self._replicator.add_viewer(timeline, is_joining=True)
        self._welcome(player, timeline)
        return self._join(player, stored)

    def add_host(self, name: str) -> Player:
        """A player who plays on the server itself."""
        player = Player(self._runtime, Session(NoLink(), 0, None), self)
        player.name, player.id, player._hosted = name, names.id_of(b"host", name), []
        self.connections.append(player)
        self._join(player, self._stored(player.id))
        return player

    def _stored(self, id: str) -> StoredPlayer | None:
        return None if self.keeper is None else self.keeper.find(id)

    def _join(self, player: Player, stored: StoredPlayer | None) -> None:
        """Only a player who gets to the end of this is kept, so that what is half made never replaces a save."""

        def on_join() -> None:
            try:
                self._game.on_join(player)
            except Exception:
                self._turn_away(player, "the game could not let this player in")
                raise
            outfits = {} if self.keeper is None else outfits_of(player)
            if stored is not None:
                self._restore(player, stored)
            if self.keeper is not None and player.left is None and not player._session.is_keyless:
                self.keeper.add(player, outfits)

        self._runtime.call("on_join", on_join)

    def _restore(self, player: Player, stored: StoredPlayer) -> None:
        try:
            restore(player, stored, self._game.catalog)
        except Exception as error:
            self._turn_away(player, f"the server cannot load this player's save: {error}")
            if self.keeper is not None:
                self.keeper.report(f"{player.name} is refused, and the save stays as it is: {error}")
            if not isinstance(error, GasError):
                raise

    def _turn_away(self, player: Player, reason: str) -> None:
        """With no `on_leave` to save what is only half made."""
        if player.left is None:
            player._left = reason
            self.part_with(player, has_joined=False)

    def _welcome(self, player: Player, timeline: Timeline) -> None:
        player._reader = CommandReader(timeline, self._game.limits)
        player._session.begin(self._server.ticks, timeline.ran)
        self._list_viewers()
        place = (timeline.ran, timeline.last_key, player._ticket, to_flicks(self._game.grace))
        welcome = (
            wire.WELCOME,
            self._game.tick_rate,
            self._server.ticks,
            timeline.seed,
            attrs.asdict(self._game.limits),
            place,
        )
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
        self.connections.remove(stand_in)
        stand_in._real, stand_in.name, stand_in.id = player, player.name, player.id
        player._session = stand_in._session
        self._replicator.add_viewer(timeline, is_joining=resume is None)
        if resume is None:
            player._ticket = self.secret(player._ticket.hex())[:16]
        timeline.resume(*(resume[1:] if resume else (0, 0, ())))
        self._welcome(player, timeline)
        return self._runtime.call("on_resume", self._game.on_resume, player)

    def drop(self, player: Player, reason: str) -> None:
        if player._timeline is None or not self._game.grace:
            return player.disconnect(reason)
        player._session.close(reason, goodbye=False)
        return self._go_away(player, player._timeline)

    def _go_away(self, player: Player, timeline: Timeline) -> None:
        player._leaves_at = self._server.ticks + math.ceil(self._game.grace * self._game.tick_rate)
        self._list_viewers()
        self._replicator.remove_viewer(timeline)
        timeline.drop()
        if player.left is None:
            self._runtime.call("on_drop", self._game.on_drop, player)

    def part_with(self, player: Player, has_joined: bool = True) -> None:
        runtime = self._runtime
        self.connections.remove(player)
        player._session.close(str(player.left))
        self._list_viewers()
        if player._timeline is not None:
            self._replicator.remove_viewer(player._timeline)
        if player.name and has_joined:
            runtime.call("on_leave", self._game.on_leave, player)
        if self.keeper is not None:
            self.keeper.remove(player)
        for actor in player.actors:
            runtime.call("a disconnect", actor.despawn)
        if player._timeline is not None:
            player._timeline.queue.clear()

    def secret(self, purpose: str) -> bytes:
        """A hash, so that what a client is given tells nothing of the world's seed."""
        return hashlib.sha256(f"{self._seed}/{purpose}".encode()).digest()

    def _list_viewers(self) -> None:
        self.viewers = {it._timeline: it._session for it in self.connections if it._timeline and it.connected}
