"""A remote player on the server: her commands run in order, on a clock of her own."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias

from gas.abilities.activation import Activation
from gas.abilities.events import Event
from gas.abilities.windows import OpenWindow
from gas.clock import Clock, Timer, to_flicks
from gas.effects.active import ActiveEffect
from gas.errors import DataError
from gas.prediction import messages
from gas.prediction.keys import Key, Label, Peer
from gas.prediction.limits import Limits
from gas.prediction.messages import Command, Notice, Verdict
from gas.prediction.pace import Pace
from gas.results import Refusal

if TYPE_CHECKING:
    from gas.codec import Codec
    from gas.system import AbilitySystem
    from gas.world import World

MAX_INPUTS = 256
"""How many different inputs the server remembers for one actor."""

Place: TypeAlias = tuple[Activation, int]
"""An activation, and the ordinal of one of its windows."""


class ServerKey(Key):
    __slots__ = ("verdict",)

    peer: Timeline

    def __init__(
        self, peer: Timeline, id: int, system: AbilitySystem | None, ability: Any, label: Label | None = None
    ) -> None:
        super().__init__(peer, id, system, ability, label)
        self.verdict: Verdict | None = None

    def clock_for(self, system: AbilitySystem) -> Clock:
        return self.peer.clock if self.id and system._peer is self.peer else system._runtime.clock

    def reject(self, reason: str, detail: str = "") -> None:
        if self.id and self.verdict is None:
            self.discount()
            self.peer.decide(self, Verdict(self.id, reason[:200], detail[:200]))


class Timeline(Peer):
    """The abilities that a player starts, and the effects that she predicts, keep time by `clock`.

    It moves as her ticks are run, so whatever she saw at her time t, the server sees at the same t.
    """

    notify: Callable[[Notice], None]
    """Where notices for the player go."""

    def __init__(self, world: World, name: str, seed: int, limits: Limits, codec: Codec) -> None:
        super().__init__(name, seed)
        self.runtime = runtime = world._runtime
        self.clock = Clock(runtime.fail, runtime.clock.now)
        self.pace = Pace(limits, runtime.clock.now)
        self.queue: deque[tuple[int, Command]] = deque()
        self.ran = 0
        """How many commands have been run."""
        self.verdicts: list[Verdict] = []
        self._world = world
        self._limits = limits
        self._codec = codec
        self._riders = 0
        """Running activations on this clock."""
        self._open: list[ServerKey] = []
        self._starting: ServerKey | None = None
        self._waiting: dict[Place, tuple[OpenWindow, Timer | None]] = {}
        """Windows that wait for their keys."""
        self._early: dict[Place, tuple[ServerKey, object, Timer]] = {}
        """Keys that wait for their windows, with their data. One that waited too long stays, rejected."""
        self._passed: dict[Activation, int] = {}
        """The last ordinal that each activation has run."""
        self._abandoned: set[Activation] = set()

    @property
    def busy(self) -> bool:
        """Whether anything is timed here, so that the client should send its ticks even if they are empty."""
        return bool(self._riders or self.queue or self.clock.pending)

    def run(self, tick: int) -> None:
        """Run the ticks that have come, or empty ones if they are overdue."""
        clock, queue = self.clock, self.queue
        earliest, goal = self.pace.span(self.runtime.clock.now, self.busy)
        if earliest - tick > clock.now:
            clock.run_until(earliest - tick)
        while queue and queue[0][0] <= max(goal, clock.now):
            clock.run_until(max(clock.now, queue[0][0]))
            # A timer may have reached a window, and taken its key out of the queue.
            if queue and queue[0][0] <= clock.now:
                self.ran += 1
                self._obey(queue.popleft()[1])
                self._confirm_open()
        if goal > clock.now:
            clock.run_until(goal)
        if self._open:
            self._confirm_open()

    def decide(self, key: ServerKey, verdict: Verdict) -> None:
        key.verdict = verdict
        self.verdicts.append(verdict)
        if verdict.reason is None:
            key.trace(self.runtime, "key.confirm")
        else:
            key.trace(self.runtime, "key.reject", reason=verdict.reason, detail=verdict.detail)

    # What the core tells and asks

    def began(self, activation: Activation) -> None:
        key, ability, net = self.runtime.key, activation.grant.ability, activation.rules.net
        origin = key.origin_of(ability, activation.system) if key and net == "predicted" else None
        if key is not None and origin is not None:
            key.started.append(activation)
            activation.clock, activation.began = self.clock, self.clock.now
            self._riders += 1
        else:
            self.runtime.serial += 1
            origin = (-self.runtime.serial, ability, 0)
        activation.id, activation.mirrored = origin, net != "server"
        if key is not None and key is self._starting:
            self._starting = None  # the one that the client asked for
        elif activation.mirrored:
            event = activation.ability.event
            self.notify(messages.Started(activation.system, origin, activation.grant.number, event))

    def ended(self, activation: Activation, cancelled: bool, reason: str) -> bool:
        self._riders -= activation.clock is self.clock
        self._passed.pop(activation, None)
        self._abandoned.discard(activation)
        for place in [place for place in self._early if place[0] is activation]:
            key, _, timer = self._early.pop(place)
            self.runtime.clock.cancel(timer)
            self._turn_down(key, "not_active")
        if cancelled and activation.mirrored:
            self.notify(messages.WasCancelled(activation.system, activation.id, reason[:200]))
        return True

    def heard(self, activation: Activation, event: Event) -> bool:
        key = self.runtime.key
        label = key.label if key is not None and key.peer is self else None
        self.notify(messages.Heard(activation.system, activation.id, label, event))
        return True

    def open_window(self, window: OpenWindow) -> Key | None:
        activation = window.activation
        place = (activation, window.ordinal)
        if place not in self._early:
            self._take_from_queue(place)
        if place in self._early:
            key, window.data, timer = self._early.pop(place)
            self.runtime.clock.cancel(timer)
            return self._enter(place, key if key.verdict is None else None)
        if activation in self._abandoned:
            return self._enter(place, None)
        timeout = None if window.expects_data else self._after_bound(self._run_keyless, place)
        self._waiting[place] = (window, timeout)
        return None

    def forget_window(self, window: OpenWindow) -> None:
        _, timer = self._waiting.pop((window.activation, window.ordinal), (None, None))
        if timer is not None:
            self.runtime.clock.cancel(timer)

    def run_period(self, active: ActiveEffect, execute: Callable[[ActiveEffect], None]) -> None:
        assert active._origin is not None
        active.target._touch()
        if not active.inhibited:
            self._under(ServerKey(self, 0, active.target, None, (*active._origin, 0)), execute, active)

    # Commands

    def _obey(self, command: Command) -> None:
        if isinstance(command, messages.Sync):
            return
        system = self._world._actors.get(command.actor)
        if system is None or system._peer is not self:
            if key := getattr(command, "key", 0):
                self._turn_down(ServerKey(self, key, None, None), "not_owner")
        elif isinstance(command, messages.Window):
            self._offer(system, command)
        elif isinstance(command, messages.Abandon):
            self._abandon(system, command)
        elif isinstance(command, messages.InputChange):
            input = system._abilities.input
            known = command.name in input.held or command.name in input.released
            if known or len(input.held) + len(input.released) < MAX_INPUTS:
                input.change(command.name, command.down)
        else:
            name = None if isinstance(command, messages.SendEvent) else command.ability
            ability = self._codec.catalog._named["ability"].get(name or "")
            key = self._accept(ServerKey(self, command.key, system, ability)) if command.key else None
            self._under(key, self._try, system, ability, command, key)

    def _try(self, system: AbilitySystem, ability: Any, command: Any, key: ServerKey | None) -> None:
        """Run a command that can be refused. Whatever goes wrong, its key is told."""
        outcome: tuple[str, str] | None = ("error", "")
        try:
            if isinstance(command, messages.SendEvent):
                outcome = self._send_event(system, command)
            elif isinstance(command, messages.Start):
                outcome = _why(self._start(system, ability, command, key))
            else:
                outcome = _why(self._cancel(system, ability))
        finally:
            self._starting = None
            if outcome is not None and key is not None:
                key.reject(*outcome)
            elif outcome is not None and ability is not None:
                self.notify(messages.Refused(system, ability, *outcome))

    def _start(
        self, system: AbilitySystem, ability: Any, command: messages.Start, key: ServerKey | None
    ) -> object:
        abilities = system._abilities
        grant = abilities.numbered(ability, command.grant)
        if grant is None:
            if ability is not None:
                self.runtime.emit("ability.fail", system, ability.name, reason="not_granted")
            return Refusal("not_granted")
        rules = grant.rules
        if not rules.client_starts or rules.net == "local" or (key is None) == (rules.net == "predicted"):
            return abilities.refuse(grant, Refusal("net_policy"), quiet=False)
        self._starting = key
        return abilities.start(grant, None, command.by_input, quiet=False)

    def _cancel(self, system: AbilitySystem, ability: Any) -> object:
        running = [each for each in system._abilities.active if each.grant.ability is ability]
        if running and not running[0].rules.client_cancels:
            return Refusal("net_policy")
        return system._abilities.cancel(running)

    def _send_event(self, system: AbilitySystem, command: messages.SendEvent) -> tuple[str, str] | None:
        sendable, actors = self._codec.catalog._sendable, self._world._actors
        if command.tag.casefold() not in sendable:
            return ("not_sendable", "")
        source, kind = actors.get(command.source), sendable[command.tag.casefold()]
        if source is not None and source._peer is not self:
            return ("not_owner", "the event's source is another's")
        try:
            payload = self._codec.decode(command.payload)
        except DataError as error:
            return ("bad_data", str(error))
        if type(payload) is not (kind or type(None)):
            return ("bad_data", "the payload is not of the declared type")
        tag, target = self.runtime.tag(command.tag.casefold()), actors.get(command.target)
        system._abilities.send(Event(tag, payload, source, target, command.magnitude))
        return None

    # Matching keys with windows

    def _find(self, system: AbilitySystem, command: messages.Window | messages.Abandon) -> Activation | None:
        named = (command.origin, command.ability, command.occurrence)
        for each in system._abilities.active:
            if each.mirrored and (each.id[0], each.rules.name, each.id[2]) == named:
                return each
        return None

    def _offer(self, system: AbilitySystem, command: messages.Window) -> None:
        activation = self._find(system, command)
        key = ServerKey(self, command.key, system, self._codec.catalog._named["ability"].get(command.ability))
        if activation is None:
            return self._turn_down(key, "not_active")
        place = (activation, command.ordinal)
        passed = place not in self._waiting and command.ordinal <= self._passed.get(activation, 0)
        if passed or place in self._early or len(self._early) >= self._limits.open_keys:
            return self._turn_down(key, "late" if passed else "no_window")
        try:
            data = self._codec.decode(command.data)
        except DataError as error:
            self._turn_down(key, "bad_data", str(error))
            return activation.end(cancelled=True, reason="bad_data")
        if place in self._waiting:
            return self._open_late(place, key, data)
        self._early[place] = (key, data, self._after_bound(self._give_up, key))
        return None

    def _take_from_queue(self, place: Place) -> None:
        """The client made this key at this very moment, so it is next in the queue, ahead of other timers."""
        activation, ordinal = place
        for index, (time, command) in enumerate(self.queue):
            if time > self.clock.now:
                return
            if isinstance(command, messages.Window) and command.ordinal == ordinal:
                if (
                    command.actor == activation.system.id
                    and self._find(activation.system, command) is activation
                ):
                    self.queue[index] = (time, messages.Sync())
                    self._offer(activation.system, command)
                    return

    def _abandon(self, system: AbilitySystem, command: messages.Abandon) -> None:
        activation = self._find(system, command)
        if activation is not None:
            self._abandoned.add(activation)
            for place in [place for place in self._waiting if place[0] is activation]:
                self._run_keyless(place)

    def _after_bound(self, action: Callable[[Any], None], argument: object) -> Timer:
        clock = self.runtime.clock
        return clock.at(clock.now + self.pace.usual + to_flicks(self._limits.key_wait), action, argument)

    def _give_up(self, key: ServerKey) -> None:
        self._turn_down(key, "no_window")

    def _run_keyless(self, place: Place) -> None:
        if place in self._waiting:
            self._open_late(place, None, None)

    def _open_late(self, place: Place, key: ServerKey | None, data: object) -> None:
        window = self._waiting[place][0]
        self.forget_window(window)
        window.data = data
        window.open_late(self._enter(place, key))

    def _enter(self, place: Place, key: ServerKey | None) -> ServerKey:
        activation, ordinal = place
        self._passed[activation] = max(ordinal, self._passed.get(activation, 0))
        if key is None:
            key = ServerKey(self, 0, activation.system, activation.grant.ability)
            key.count()
            self.notify(messages.RanKeyless(activation.system, activation.grant.ability))
        else:
            self._accept(key)
        key.owner, key.label = activation, (*activation.id, ordinal)
        return key

    # Verdicts

    def _accept(self, key: ServerKey) -> ServerKey:
        """Open a key. It is confirmed when the command or the tick is over, unless it has been rejected."""
        key.count()
        self._open.append(key)
        key.trace(self.runtime, "key.open")
        return key

    def _turn_down(self, key: ServerKey, reason: str, detail: str = "") -> None:
        if key.verdict is None:
            self._accept(key).reject(reason, detail)

    def _confirm_open(self) -> None:
        for key in self._open:
            if key.verdict is None:
                self.decide(key, Verdict(key.id))
        self._open.clear()

    def _under(self, key: Key | None, action: Callable[..., object], *arguments: object) -> None:
        runtime = self.runtime
        outer, runtime.key = runtime.key, key
        runtime.call(self.name, action, *arguments)
        runtime.key = outer


def _why(result: object) -> tuple[str, str] | None:
    return (result.reason, result.detail or ", ".join(result.tags)) if isinstance(result, Refusal) else None
