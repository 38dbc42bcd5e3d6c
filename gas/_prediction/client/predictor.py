"""A client's side of prediction: it opens keys, and keeps what is done under them as layers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from gas._base.errors import UsageError
from gas._core.abilities.activation import Activation
from gas._core.abilities.checks import check_start
from gas._core.abilities.grant import Grant
from gas._core.abilities.windows import OpenWindow
from gas._core.actor import Actor
from gas._core.attributes.slot import Slot
from gas._core.cues.cue import Cue
from gas._core.draws import Draws
from gas._core.effects.active import EffectInstance
from gas._core.keys import REACTION, Key, Label, Origin, Request
from gas._core.peers import ClientSide
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._definitions.events import Event
from gas._prediction import messages
from gas._prediction.client.layers import Layers, Operation, Period, expiring_at, redo
from gas._prediction.limits import Allowance, Limits
from gas._state.codec import Codec
from gas._world import World


class ClientKey(Key):
    predicted = True
    peer: Predictor
    reacts_at: int | None = None
    """If it is for what an end sets off, the time of that end."""
    follows: ClientKey | None = None
    """And the key that began what has ended, if that was still open."""

    def prepare(self, operations: list[Operation], parent: tuple[Origin, ...] = ()) -> ClientKey:
        self.operations = operations
        """Where its operations go."""
        self.parent = parent
        """The activations without which it cannot be confirmed."""
        self.handles: dict[tuple[Actor, Origin], EffectInstance] = {}
        self.slots: set[Slot] = set()
        return self

    def record(self, actor: Actor, operation: Callable[..., object], *arguments: object) -> None:
        now = actor.runtime.clock.now
        expiring = tuple(active.effect for active in expiring_at(actor, now))
        self.operations.append(Operation(now, self, actor, operation, arguments, expiring))

    def _take_seed(self, ability: str) -> int:
        draws = confirmed = self.peer.draws.get(ability, Draws())
        for key in self.peer.open.values():
            if ability in key.seeds and key.state == "open":
                draws = draws.after(key.seeds[ability])
        if self.id and draws != confirmed:
            self.peer.send(messages.Draw(self.id, ability, draws.next))
        return draws.next

    def commit_failed(self, reason: str, detail: str) -> None:
        if self.id:
            self.peer.send(messages.CommitFailed(self.id))

    def requested(self, actor: Actor, request: Request) -> None:
        command: messages.Asked | None = None
        if isinstance(subject := request.subject, Event):
            command = self.peer.event_command(0, actor, subject)
        elif subject.rules.net == "local":
            return
        elif request.verb == "cancel" and subject.rules.client_cancels:
            command = messages.Cancel(0, actor.id, subject.rules.name, subject.number)
        elif request.verb == "start" and subject.rules.client_starts:
            if (
                check_start(subject, subject.instance or subject.instantiate(), None, ask_ability=False)
                is None
            ):
                command = messages.Start(0, actor.id, subject.rules.name, subject.number, False)
        if command is not None and self.id:
            self.peer.send(command._replace(under=self.id))

    def changed(self, slot: Slot) -> None:
        self.slots.add(slot)

    def made(self, active: EffectInstance) -> None:
        if active.origin is not None:
            self.handles[active.actor, active.origin] = active

    def first_to_play(self, cue: Cue) -> bool:
        return self.peer.layers.first_to_play(self.label, cue, here=True)


class Predictor(ClientSide):
    """`send` queues a command with its time, and gives how many it has queued in all, and its size."""

    def __init__(
        self,
        world: World,
        name: str,
        seed: int,
        limits: Limits,
        codec: Codec,
        send: Callable[[int, messages.Command], tuple[int, int]],
    ) -> None:
        super().__init__(name, seed)
        self.runtime = world._runtime
        self.layers = Layers()
        self.open: dict[int, ClientKey] = {}
        self.activations: dict[Actor, dict[Origin, Activation]] = {}
        """For each of the player's actors, the activations that are running or may yet be heard of."""
        self.skipped = 0
        """How far the server has re-based the player's timeline."""
        self.round_trip = 0.0
        """In seconds, as the client measures it."""
        self.news = 0
        """The server's time when it sent the latest state that has been applied."""
        self._limits = limits
        self._codec = codec
        self._send = send
        self._bytes = Allowance(limits.bytes_per_second / 2, self.runtime.clock.now)
        self.last_key = 0
        self._steered: tuple[int, messages.Steer] | None = None
        # The other half is for what cannot be refused: the windows and ends of what is already running.
        self._allowance = Allowance(limits.commands_per_second / 2, self.runtime.clock.now)

    @property
    def time(self) -> int:
        return self.runtime.clock.now - self.skipped

    def send(self, command: messages.Command) -> int:
        self.send_steering()
        return self._queue(self.runtime.clock.now, command)

    def steer(self, actor: Actor, steering: int) -> None:
        """A mouse can move many times in a tick, so only the last before another command or moment is sent."""
        now = self.runtime.clock.now
        if self._steered is not None and (self._steered[0], self._steered[1].actor) != (now, actor.id):
            self.send_steering()
        self._steered = (now, messages.Steer(actor.id, steering))

    def send_steering(self) -> None:
        if self._steered is not None:
            steered, self._steered = self._steered, None
            self._queue(*steered)

    def open_moment(self, actor: Actor, cause: str = "") -> Key | None:
        if self._at_limit(needs_key=True) is not None:
            return None
        self.send(messages.Moment(self.last_key + 1, actor.id, cause))
        key = self._open(actor, None, REACTION if cause else None)
        if cause:
            key.reacts_at, key.follows = self.runtime.clock.now, self.open.get(self.foreseen or 0)
        return key

    def _queue(self, time: int, command: messages.Command) -> int:
        count, size = self._send(time, command)
        self._bytes.spend(self.runtime.clock.now, size)
        self._allowance.spend(self.runtime.clock.now)
        return count

    def ask_to_start(self, grant: Grant, by_input: bool, launch: Callable[[], None]) -> Result:
        predicted = grant.rules.net == "predicted"
        if (refusal := self._at_limit(needs_key=predicted)) is not None:
            return refusal
        actor, key = grant.actor, self.last_key + 1 if predicted else 0
        self.send(messages.Start(key, actor.id, grant.rules.name, grant.number, by_input))
        if not predicted:
            return LEFT_TO_SERVER
        self._under(self._open(actor, grant.ability), launch)
        return DONE

    def ask_to_cancel(self, activations: list[Activation]) -> Result:
        if (refusal := self._at_limit(needs_key=True)) is not None:
            return refusal
        actor, grant = activations[0].actor, activations[0].grant
        self.send(messages.Cancel(self.last_key + 1, actor.id, grant.rules.name, grant.number))
        key = self._open(actor, grant.ability, parent=tuple(each.id for each in activations))
        self._under(key, actor.abilities.end_all, activations, "")
        return DONE

    def ask_to_send(self, actor: Actor, event: Event) -> Result | None:
        if (command := self.event_command(self.last_key + 1, actor, event)) is None:
            return None
        if (refusal := self._at_limit(needs_key=True)) is not None:
            return refusal
        self.send(command)
        self._under(self._open(actor, None), actor.abilities.send, event)
        return DONE

    def event_command(self, key: int, actor: Actor, event: Event) -> messages.SendEvent | None:
        """None if the event is not sendable."""
        sendable = self.runtime.redirected(self._codec.catalog._sendable)
        if event.tag.key not in sendable:
            return None
        kind = sendable[event.tag.key] or type(None)
        if type(event.payload) is not kind:
            raise UsageError(f"{event.tag} is sendable with {kind.__name__}, not with {event.payload!r}")
        source, target = (0 if it is None else it.id for it in (event.source, event.target))
        payload = self._codec.encode(event.payload)
        return messages.SendEvent(key, actor.id, str(event.tag), payload, source, target, event.magnitude)

    def pass_input(self, actor: Actor, name: str, down: bool) -> Result:
        # The release of what is held always goes, or the server would think it held for ever.
        may_refuse = down or name not in actor.abilities.input.held
        if may_refuse and (refusal := self._at_limit(needs_key=False)) is not None:
            return refusal
        self.send(messages.InputChange(actor.id, name, down))
        return DONE

    def began(self, activation: Activation) -> None:
        key, actor = self.runtime.key, activation.actor
        assert key is not None
        origin = key.origin_of(activation.grant.ability, actor)
        assert origin is not None
        activation.id, activation.mirrored = origin, True
        key.started.append(activation)
        self.activations.setdefault(actor, {})[origin] = activation

    def ended(self, activation: Activation, cancelled: bool, reason: str) -> bool:
        key, actor = self.runtime.key, activation.actor
        if not activation.present or not actor.alive:
            return True
        if key is not None:
            key.record(actor, activation.leave_quietly)
        elif activation.id.started_by_server and not cancelled:
            return False  # the server began it first, so its word on the end is due at any moment
        else:
            known_at = self.send(messages.Sync())
            now = self.runtime.clock.now
            self.layers.operations.append(Operation(now, known_at, actor, activation.leave_quietly, ()))
        return True

    def heard(self, activation: Activation, event: Event) -> bool:
        key = self.runtime.key
        if key is None:
            activation.actor.runtime.report_run("woken_alone", activation)
        return self.layers.first_to_hear(None if key is None else key.label, activation.id, event, here=True)

    def declines(self, window: OpenWindow) -> bool:
        activation = window.activation
        if self.is_away:
            return True  # the server runs it with no key too, so the copies stay in step
        if window.expects_data or self._at_limit(needs_key=True) is None:
            return False
        activation.mirrored = False
        self.abandon(activation)
        return True

    def abandon(self, activation: Activation, until: int = 0) -> None:
        key, _, occurrence = activation.id
        self.send(messages.Abandon(activation.actor.id, key, activation.rules.name, occurrence, until))

    def open_window(self, window: OpenWindow) -> Key:
        activation = window.activation
        actor, (origin, _, occurrence) = activation.actor, activation.id
        data, name = self._codec.encode(window.data), activation.rules.name
        place = (actor.id, origin, name, occurrence, window.ordinal)
        self.send(
            messages.Window(self.last_key + 1, *place, data, self._seen() if window.expects_data else 0)
        )
        label = Label(*activation.id, window.ordinal)
        key = self._open(actor, activation.grant.ability, label, parent=(activation.id,))
        key.owner = activation
        return key

    def run_period(self, active: EffectInstance, execute: Callable[[EffectInstance], None]) -> None:
        assert active.origin is not None
        moment = Period(active.actor, active.origin, self.runtime.clock.now)
        if active.inhibited:
            return
        if self.runtime.silent:
            for operation in self.layers.periods.get(moment, ()):
                redo(operation)
        else:
            operations = self.layers.periods.setdefault(moment, [])
            key = ClientKey(self, 0, active.actor, None, Label(*active.origin, 0)).prepare(operations)
            self._under(key, execute, active)

    def _seen(self) -> int:
        """The time of the world that this client shows. A level's things are drawn from poses, and not from state."""
        scene = self.runtime.geometry.scene
        return self.news if scene is None else scene.shown_time()

    def _at_limit(self, needs_key: bool) -> Refusal | None:
        if self.is_away:
            return Refusal("reconnecting")
        if needs_key and len(self.open) >= self._limits.open_keys:
            return Refusal("too_many_keys", detail=f"{len(self.open)} predictions await the server")
        now = self.runtime.clock.now
        if self._allowance.left(now) < 1 or self._bytes.left(now) < 1:
            return Refusal("too_many_commands")
        return None

    def _open(
        self, actor: Actor, ability: Any, label: Label | None = None, parent: tuple[Origin, ...] = ()
    ) -> ClientKey:
        self.last_key += 1
        key = ClientKey(self, self.last_key, actor, ability, label).prepare(self.layers.operations, parent)
        self.open[key.id] = key
        key.trace(self.runtime, "key.open")
        return key

    def _under(self, key: Key, action: Callable[..., object], *arguments: object) -> None:
        with self.runtime.under(key):
            action(*arguments)
