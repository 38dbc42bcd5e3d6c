"""A player's machine: a world that mirrors the server's, with the player's predictions laid over it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import Any

from gas._base.clock import FLICKS, tick_length, to_flicks
from gas._base.errors import DataError, UsageError
from gas._core.actor import Actor
from gas._core.draws import Draws
from gas._core.keys import Label
from gas._core.system import AbilitySystem
from gas._definitions.visibility import View
from gas._prediction import messages
from gas._prediction.client.predictor import Predictor
from gas._prediction.client.reconcile import Reconciler, Update
from gas._prediction.limits import Limits
from gas._state.codec import MALFORMED, Codec, pack, unpack
from gas._state.coding import Present, StateCoder
from gas._world import World
from gas.net import wire
from gas.net.aliases import REST
from gas.net.contents import hello_digests
from gas.net.link import Link
from gas.net.repeats import Repeats
from gas.net.replica import audience_of
from gas.net.server import Game
from gas.net.ticker import MAX_CATCH_UP

_DATAGRAMS_PER_TICK = 8
_ROOM = wire.DATAGRAM_BYTES - 32
"""The bytes of commands that fit in one datagram, after its header."""
_RESEND_RELIABLY_AFTER = 5 * FLICKS
_MOST_BEHIND = FLICKS // 8
"""A message stamped further ahead of the client's clock than this is not jitter: the clock has fallen behind."""


class Client:
    """A player's machine, with no I/O of its own: a copy of the server's world, with predictions laid over it.

    `Connection` drives one over QUIC. With a transport of your own, pass what arrives to `receive`, and for each
    tick call `flush` and then `tick`.
    """

    def __init__(
        self,
        name: str,
        link: Link,
        game: Game,
        *,
        on_spawn: Callable[[AbilitySystem], object] = lambda actor: None,
        proof: bytes = b"",
        credentials: str = "",
    ) -> None:
        """`proof` shows the server who the player is, and `credentials` go to the game's `authenticate`."""
        catalog = game.catalog
        self.name = name
        self.tick_rate = game.tick_rate
        self._lead: int | None = None
        """By how many ticks this clock was past the server's latest message when it read it."""
        self.round_trip = 0.0
        """The player's ping: the seconds that the client's commands have lately taken to be answered."""
        self.left: str | None = None
        """Why the connection ended, or None until it has."""
        self.world = world = World(tags=game.tags, catalog=catalog, cues=game.cues)
        self._link = link
        self._on_spawn = on_spawn
        self._runtime = runtime = world._runtime
        actors = runtime.actors
        self._codec = Codec(catalog, actors.front)
        self._reader = wire.NameReader(catalog, actors, game.visibility is not None)
        self._secrets = {
            it: rules._secrets_from(it, runtime.key_of).members for it in View if (rules := game.visibility)
        }
        if game.visibility is not None:
            runtime.secrets = game.visibility._secrets_from(View.OTHER, runtime.key_of)
        self._tick = 0
        self._inbox: list[bytes] = []
        self._predictor: Predictor | None = None
        self._reconciler: Reconciler | None = None
        self._unacknowledged: deque[tuple[int, bytes]] = deque()
        self._acknowledged = 0
        self._first_command = 0
        """How many commands the player had made before the present connection."""
        self._last_big = 0
        """The number of the last command that is too big for a datagram. Commands count from 1."""
        self._sent_reliably = self._sent_reliably_at = 0
        """The number of the last command that was sent reliably, and when it was sent."""
        self._repeats = Repeats()
        self._state_tick = self._ran = 0
        """The server's tick, and how many commands it had run, as of its latest state message."""
        self._awaited_tick = 0
        """The tick of the latest state message that poses have told of."""
        self._server_busy = False
        self._has_state = False
        self._awaits_actors = False
        """A large world takes several messages."""
        runtime.encode = self._codec.encode
        runtime.authority = False
        runtime.geometry.use(game.space, game.tick_rate)
        self._hello = (
            wire.HELLO,
            wire.PROTOCOL,
            name,
            hello_digests(catalog, game.space, game.visibility),
            proof,
            credentials,
        )
        self._ticket = b""
        """From the server. It lets this client come back, until another takes its place."""
        self._grace = 0
        self._lost: tuple[int, str] | None = None
        """While it is reconnecting: when it gives up, and why the connection was lost."""
        self._awaits_welcome = True
        link.send(pack((*self._hello, None)), True)

    @property
    def joined(self) -> bool:
        """Whether it has the server's state, and is still connected."""
        return self._has_state and not self._awaits_actors and self.left is None and self._lost is None

    @property
    def reconnecting(self) -> bool:
        """Whether it has lost its connection, and keeps its actors in the hope of a new one."""
        return self._lost is not None and self.left is None

    @property
    def actors(self) -> list[AbilitySystem]:
        """The actors that this player owns."""
        return [actor for actor in self.world.actors if actor.is_local]

    @property
    def open_keys(self) -> list[str]:
        """The names of the prediction keys that still wait for the server's verdict."""
        keys = self._predictor.open.values() if self._predictor else ()
        return [f"{key.name} ({key.ability.name})" if key.ability else str(key.name) for key in keys]

    def receive(self, data: bytes) -> None:
        """Take bytes from the link. They are read at the next tick."""
        if self.left is None:
            self._inbox.append(data)

    def flush(self) -> None:
        """Send the present tick, with the commands that the server has yet to acknowledge."""
        predictor = self._predictor
        if predictor is None or self._lost is not None:
            return
        predictor.send_steering()
        if self._unacknowledged:
            self._send_commands()
        elif self._server_busy or predictor.open:
            self._link.send(pack((wire.INPUT, self._runtime.clock.now, self._acknowledged)), False)

    def tick(self) -> None:
        """Take in what has arrived, and advance by one tick. An exception in the game's code comes last."""
        runtime = self._runtime
        if runtime.chain:
            raise UsageError("a client cannot tick from inside an ability or a callback")
        if inbox := self._inbox:
            self._inbox = []
            for data in inbox:
                if self.left is None:
                    self._read(data)
        if self._predictor is not None:
            runtime.clock.run_until(runtime.clock.now + self._tick)
            if self._lost is not None and runtime.clock.now >= self._lost[0] and self.left is None:
                self._end(self._lost[1])
        if runtime.unsettled:
            runtime.settle()

    def disconnect(self, reason: str = "left") -> None:
        """Leave the game: tell the server, if it can still hear, and despawn every actor here."""
        if self.left is None:
            self._link.send(pack((wire.GOODBYE,)), True)
            self._end(reason)
            self._runtime.settle()

    def lose_link(self, reason: str) -> None:
        """Report that the transport has lost the server, with no goodbye.

        A client that has joined keeps its actors and waits for `reconnect`, for as long as the game's `grace`.
        """
        runtime, predictor = self._runtime, self._predictor
        self._inbox.clear()
        self._awaits_actors = False
        if predictor is not None and self._has_state and self._grace:
            if self._lost is None:
                self._lost, predictor.is_away = (runtime.clock.now + self._grace, reason), True
                for actor in self.actors:
                    runtime.call(self.name, actor._actor.release_controls)
        elif self.left is None:
            self._end(reason)
        runtime.settle()

    def reconnect(self, link: Link) -> None:
        """After `lose_link`, ask over a new link to go on as the same player."""
        if self._predictor is None or not self.reconnecting:
            raise UsageError(f"{self.name} is not waiting to reconnect: {self.left or 'it has its link'}")
        made = self._acknowledged + len(self._unacknowledged)
        resume = wire.Resume(self._ticket, made, self._predictor.last_key, tuple(self._predictor.open))
        self._link, self._awaits_welcome = link, True
        link.send(pack((*self._hello, resume)), True)

    def _end(self, reason: str) -> None:
        self.left = reason
        if self._reconciler is not None:
            self._reconciler.abandon_all()
        self._predictor = self._reconciler = None
        self._unacknowledged.clear()

    def _queue(self, now: int, command: messages.Command) -> tuple[int, int]:
        data = wire.pack_command(now, command)
        if self._lost is not None:
            return self._acknowledged, 0
        self._unacknowledged.append((now, data))
        count = self._acknowledged + len(self._unacknowledged)
        if len(data) > _ROOM:
            self._last_big = count
        return count, len(data)

    def _send_commands(self) -> None:
        now, waiting, first = self._runtime.clock.now, list(self._unacknowledged), self._acknowledged
        if self._last_big > self._acknowledged:
            # A command too big for a datagram is sent reliably. So are those before it, or it could overtake them.
            if now - self._sent_reliably_at > _RESEND_RELIABLY_AFTER:
                self._sent_reliably = 0  # a server with too much to read may have dropped it
            first = max(self._sent_reliably, self._acknowledged)
            if first < self._last_big:
                big = waiting[first - self._acknowledged : self._last_big - self._acknowledged]
                self._send_input(big, first, big[-1][0], reliable=True)
                self._sent_reliably, self._sent_reliably_at = self._last_big, now
            first = self._last_big
            waiting = waiting[first - self._acknowledged :]
        skipped = self._repeats.to_skip(waiting, now, self._tick, to_flicks(self.round_trip))
        self._send_input(waiting[skipped:], first + skipped, now, reliable=False)

    def _send_input(self, commands: list[tuple[int, bytes]], first: int, now: int, reliable: bool) -> None:
        batch: list[bytes] = []
        size = sent = 0
        for stamp, command in commands:
            if batch and size + len(command) > _ROOM:
                # This message leaves commands out, so it claims only the time of the first that it omits.
                self._link.send(wire.pack_list((wire.INPUT, stamp, first), batch), reliable)
                first, batch, size, sent = first + len(batch), [], 0, sent + 1
                if sent == _DATAGRAMS_PER_TICK and not reliable:
                    return
            batch.append(command)
            size += len(command)
        self._link.send(wire.pack_list((wire.INPUT, now, first), batch), reliable)

    def _read(self, data: bytes) -> None:
        try:
            kind, *fields = unpack(data)
            if kind == wire.GOODBYE:
                return self._end(str(fields[0]))
            if kind == wire.WELCOME and self._awaits_welcome:
                return self._read_welcome(*fields)
            if kind == wire.POSES and (self._lost is not None or not self._has_state):
                return None  # it has overtaken the first state
            if kind in (wire.STATE, wire.BUSY_STATE):
                fields[0] = self._state_tick = self._state_tick + fields[0]
            elif kind == wire.POSES:
                self._awaited_tick = max(self._awaited_tick, fields[0] - fields.pop(1))
            self._runtime.misses_state = self._awaited_tick > self._state_tick
            if kind in (wire.STATE, wire.BUSY_STATE, wire.POSES) and self._predictor is not None:
                self._catch_up_to(fields[0])
                if self.left is not None:
                    return None  # the game's code disconnected during one of those ticks
            if kind == wire.POSES and self._runtime.geometry.scene is not None:
                return self._runtime.geometry.scene.hear(self._with_ids(*fields))
            if kind not in (wire.STATE, wire.BUSY_STATE) or self._reconciler is None or self._awaits_welcome:
                raise DataError("it is of no kind that a server may send now")
            update, spawned = self._parse(self._reconciler, *fields)
        except MALFORMED as error:
            self._link.send(pack((wire.GOODBYE,)), True)
            return self._end(f"a bad message from the server: {error}")
        self._server_busy = kind == wire.BUSY_STATE
        self._has_state = True
        if self._lost is not None:
            self._come_back(update.ran)
        if self._acknowledged < update.ran and self._unacknowledged:
            self._acknowledge(update.ran)
        return self._reconciler.apply(update, spawned, self._on_spawn)

    def _with_ids(self, tick: int, motions: object, *poses: object) -> list[object]:
        """A datagram's fields, with ids in place of this connection's numbers for actors."""
        fields = [tick, motions, *poses]
        if self._reader.ids is not None:
            fields[2::2] = map(self._reader.ids.get, poses[::2])
            if abs(tick - self._state_tick) * self._tick >= REST:
                del fields[2:]  # the numbers may have passed to other actors
        return fields

    def _acknowledge(self, ran: int) -> None:
        """Only the last command gives the round trip, since the answer to earlier steering may have waited."""
        stamps = [
            self._unacknowledged.popleft()[0]
            for _ in range(min(ran - self._acknowledged, len(self._unacknowledged)))
        ]
        took = (self._runtime.clock.now + self._tick - stamps[-1]) / FLICKS
        self.round_trip += (took - self.round_trip) * (0.1 if self._acknowledged > self._first_command else 1)
        self._acknowledged += len(stamps)
        if self._predictor is not None:
            self._predictor.round_trip = self.round_trip

    def _come_back(self, ran: int) -> None:
        assert self._predictor is not None
        self._predictor.send_steering()  # what is left of it from while the client was away goes nowhere
        self._lost, self._predictor.is_away = None, False
        self._acknowledged = self._first_command = self._last_big = self._sent_reliably = ran
        self._unacknowledged.clear()
        self._predictor.layers.await_again(self._predictor.send(messages.Sync()))
        for actor in self.actors:
            self._runtime.call(self.name, actor._actor.release_controls)

    def _catch_up_to(self, tick: int) -> None:
        """Run the ticks that this client has missed, as after a stall, or when its route has become faster."""
        clock = self._runtime.clock
        behind = (tick - 1) * self._tick - clock.now
        if behind > _MOST_BEHIND:
            clock.run_until(clock.now + min(behind, to_flicks(MAX_CATCH_UP)))
        self._lead = clock.now // self._tick + 1 - tick

    def _read_welcome(
        self, tick_rate: int, tick: int, seed: int, limits: dict[str, Any], place: tuple[int, int, bytes, int]
    ) -> None:
        self._awaits_welcome = False
        ran, last_key, self._ticket, self._grace = place
        self._state_tick, self._awaited_tick, self._ran = tick, tick, ran
        if self._predictor is not None:
            self._predictor.skipped = 0
            clock, self._repeats = self._runtime.clock, Repeats()
            behind = (tick - 1) * self._tick - clock.now
            if behind < -FLICKS // 2:  # the server has stalled, and its clock with it
                clock.skip(behind)
            return clock.run_until(clock.now + max(0, min(behind, self._grace)))
        if tick_rate != self.tick_rate:
            reason = f"the server ticks {tick_rate} times a second, and this game {self.tick_rate}"
            return self.disconnect(reason)
        self._tick = tick_length(tick_rate)
        self._runtime.random.seed(f"client/{seed}")
        # The client's clock shows the server's time as of the messages now arriving. This tick then adds one.
        self._runtime.clock.now = (tick - 1) * self._tick
        self._predictor = Predictor(self.world, self.name, seed, Limits(**limits), self._codec, self._queue)
        self._reconciler = Reconciler(self._predictor)
        self._acknowledged = self._first_command = ran  # a client before it may have made some
        self._predictor.last_key = last_key
        self._predictor.send(messages.Sync())  # so that the server learns the usual delay
        return None

    def _parse(self, reconciler: Reconciler, tick: int, lag: int, *items: Any) -> tuple[Update, list[Actor]]:
        """Patch the mirrors, and collect the rest. Nothing that a game can see changes yet."""
        runtime, mirrors = self._runtime, reconciler.mirrors
        now, sent = runtime.clock.now + self._tick, tick * self._tick
        # A clock that has more catching up to do would use up an effect's time in doing so.
        present = Present(sent if sent - now > _MOST_BEHIND else now, (tick - lag) * self._tick, sent)
        predictor = self._predictor
        assert predictor is not None
        predictor.news = present.sender
        is_whole = self._lost is not None or not self._has_state
        update, spawned = Update(present.timeline, 0, [], [], [], [], [], [], is_whole), list[Actor]()
        unheard, self._awaits_actors = dict.fromkeys(mirrors if is_whole else ()), False
        for item in items:
            if type(item) is int:
                update.verdicts.append(messages.Verdict(item))
                continue
            label = self._label(item[1]) if item[0] == wire.LABEL else None
            kind, subject, *fields = item[2:] if item[0] == wire.LABEL else item
            if kind == wire.RAN:
                self._ran = int(subject)
            elif kind == wire.VERDICT:
                update.verdicts.append(messages.Verdict(subject, *fields))
            elif kind == wire.SKIPPED:
                predictor.skipped = int(subject) * self._tick
            elif kind == wire.NAME:
                self._reader.names[subject] = str(fields[0])
            elif kind == wire.MORE:
                self._awaits_actors = True
            elif kind == wire.SPAWN:
                name, replication, view = fields[0], fields[1], View(fields[2])
                audience = audience_of(replication, view)._replace(
                    secrets=self._secrets.get(view, frozenset())
                )
                if self._reader.ids is not None:
                    self._reader.ids[subject] = fields[3]
                actor = reconciler.introduce(
                    self._reader.id_of(subject), name, replication, audience, update, spawned
                )
                unheard.pop(actor, None)
            elif (id := self._reader.id_of(subject)) in runtime.actors:  # this client may never have had it
                actor = runtime.actors[id]
                coder = StateCoder(self._reader, actor, present)
                if kind == wire.CHANGES:
                    mirrors[actor].note(coder.patch(mirrors[actor].confirmed, fields))
                    update.changed.append(actor)
                elif kind == wire.GONE:
                    update.gone.append(actor)
                elif kind == wire.LEFT and actor.peer is None:
                    update.left_view.append(actor)
                elif kind in wire.CUE_PHASES:
                    update.notices.append(
                        messages.CuePlayed(coder.cue_in(fields, wire.CUE_PHASES[kind]), label)
                    )
                else:
                    update.notices.append(self._notice(coder, kind, *fields))
        for actor in unheard:
            # With rules, a client that was away cannot know whether another's actor has despawned.
            (update.left_view if self._secrets and actor.peer is None else update.gone).append(actor)
        keys = [verdict.key for verdict in update.verdicts]
        if len(set(keys)) < len(keys) or not predictor.open.keys() >= set(keys):
            raise DataError("it has a verdict on a key that is not open")
        return update._replace(ran=self._ran), spawned

    def _notice(self, coder: StateCoder, kind: int, first: Any, *rest: Any) -> messages.Notice:
        actor = coder.actor
        if kind == wire.STARTED:
            return messages.Started(actor, coder.origin_in(first), rest[0], coder.event_in(rest[1]))
        if kind == wire.CANCELLED:
            return messages.WasCancelled(actor, coder.origin_in(first), str(rest[0]))
        if kind == wire.HEARD and (event := coder.event_in(rest[1])) is not None:
            return messages.Heard(actor, coder.origin_in(first), self._label(rest[0]), event)
        if kind == wire.REFUSED:
            return messages.Refused(actor, self._reader.definition_in("ability", first), *rest)
        if kind == wire.KEYLESS:
            return messages.RanKeyless(actor, coder.origin_in(first), int(rest[0]))
        if kind == wire.AHEAD:
            return messages.Ahead(actor, coder.origin_in(first), int(rest[0]), int(rest[1]))
        if kind == wire.DREW:
            draws = Draws(int(rest[0]), tuple(map(int, rest[1:])))
            return messages.Drew(actor, self._reader.definition_in("ability", first), draws)
        raise DataError(f"it has an item of the unknown kind {kind}")

    def _label(self, data: Any) -> Label | None:
        if data is None or type(data) is int:
            return None if data is None else Label(data)
        origin, name, occurrence, ordinal = data
        if ordinal:
            return Label(origin, self._reader.definition_in("ability", name), occurrence, ordinal)
        definitions = self._runtime.definitions
        assert definitions is not None
        return Label(origin, definitions.effect(self._reader.definition_in("effect", name)), occurrence, 0)
