"""A remote player on the server: the player's commands run in order, on a clock of their own.

The client stamps each command with its own time. The server queues them, and moves this timeline's clock from
stamp to stamp, firing its timers on the way. The abilities that the player starts and the effects that the player
predicts keep time by that clock. So a cooldown that had ended on the client at time t has ended here when the
command stamped t runs, whatever the latency. `Pace` decides how far the clock may move in each tick.

It must keep these true:

- Commands run in the order in which they were made, and never at a time that the clock has passed.
- Every key gets exactly one verdict. It is confirmed when its command is over, unless something rejected it.
- Nothing that a client sends is trusted: each command is checked as if the client had checked nothing.
"""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

from gas._base.clock import Clock, to_flicks
from gas._base.errors import DataError
from gas._core.abilities.activation import Activation
from gas._core.abilities.triggers import holds_a_tag, restart
from gas._core.abilities.windows import OpenWindow
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.keys import REACTION, Key, Label, Origin
from gas._core.peers import View
from gas._core.results import Refusal
from gas._core.runtime import Runtime
from gas._definitions.effect import Effect
from gas._definitions.events import Event
from gas._definitions.tag import keys_of
from gas._prediction import messages
from gas._prediction.limits import Limits
from gas._prediction.messages import DROPPED, Command, Verdict
from gas._prediction.server.key import KeyLedger, ServerKey
from gas._prediction.server.matching import WindowMatcher
from gas._prediction.server.pace import Pace
from gas._state.codec import Codec
from gas._world import World

MAX_INPUTS = 256
"""How many different inputs the server remembers for one actor."""


class Timeline(KeyLedger):
    def __init__(self, world: World, name: str, seed: int, limits: Limits, codec: Codec, tick: int) -> None:
        super().__init__(name, seed, world._runtime, codec)
        self.pace = Pace(limits, self.clock.now, tick)
        self.ran = 0
        """How many commands have been run."""
        self.awaited = 0
        """The number of the last that was not steering. The client may be waiting to hear that it has run."""
        self._tick = tick
        self._limits = limits
        self._activations = 0
        """Running activations on this clock."""
        self._starting: ServerKey | None = None
        self._windows = WindowMatcher(self, self.pace, limits)
        self.has_move_timer = False
        """Whether one of the clock's timers is that of a pawn's moves."""
        self._begun = 0
        """How many activations the server has begun for this player, which names them."""
        self.running = False
        """Whether the code that is running was set off by the player's ticks, so that the client has run it too."""
        self.first_rebased: int | None = None
        """The world's time at which the ends of the player's effects were first moved."""
        self._left_view: OrderedDict[int, int] = OrderedDict()
        """By id, when each actor that has lately left the client's view did so."""

    @property
    def busy(self) -> bool:
        """Whether anything is timed here, so that the client should send its ticks even if they are empty."""
        return self.clock.pending > 0 or self._activations > 0 or len(self.queue) > 0

    @property
    def timed(self) -> bool:
        """Whether anything other than a pawn's moves is timed here."""
        return bool(self._activations) or self.clock.pending > self.has_move_timer

    def run(self) -> None:
        """Run the ticks that have come, or empty ones if they are overdue."""
        clock, queue, pace, world = self.clock, self.queue, self.pace, self.runtime.clock.now
        if pace.review_at is not None and world >= pace.review_at:
            pace.review()
        if pace.skipped != clock.skipped:
            self._rebase(pace.skipped - clock.skipped)
        self.running = True
        earliest, goal = pace.span(world)
        if earliest - self._tick > clock.now:
            clock.run_until(earliest - self._tick)
        while queue and queue[0][0] <= max(goal, clock.now):
            clock.run_until(max(clock.now, queue[0][0]))
            # A timer may have reached a window, and taken its key out of the queue.
            if queue and queue[0][0] <= clock.now:
                self.ran += 1
                stamp, command = queue.popleft()
                self.lateness = clock.now - stamp
                self._obey(command)
                if self._open:
                    self._confirm_open()
                if self._activations or clock.pending:
                    pace.note_busy(world, clock.now)
                    _, goal = pace.span(world)
        if goal > clock.now and clock.moments and clock.moments[0] <= goal:
            clock.run_until(goal)
        elif goal > clock.now:
            clock.now = goal
        if self._activations or clock.pending:
            pace.note_busy(world, clock.now)
        if self._open:
            self._confirm_open()
        self.running = False
        while self._windows.unanswered and not self.is_away:
            self._under(None, restart, self._windows.unanswered.popitem()[1])

    def _rebase(self, flicks: int) -> None:
        self.clock.skip(flicks)
        self.first_rebased = self.first_rebased or self.runtime.clock.now
        self._windows.allow_for(max(0, flicks))
        for actor in self.actors:
            actor.touch_all()  # its effects now end at other stamps, which the client must be told

    # Losing the connection, and coming back

    @property
    def actors(self) -> list[Actor]:
        return list(self.runtime.actors.owned.get(self, ()))

    def drop(self) -> None:
        """Decide every key that has come, and let the player's abilities go on without their owner."""
        self.is_away = True
        while self.queue:
            self.ran += 1
            command = self.queue.popleft()[1]
            if key := getattr(command, "key", 0):
                actor = self.runtime.actors.get(getattr(command, "actor", 0))
                self.turn_down(ServerKey(self, key, actor, self.ability_in(command)), DROPPED)
        self._under(None, self._windows.drop, self.actors)
        for actor in self.actors:
            self._under(None, actor.release_controls)
        self._confirm_open()

    def resume(self, commands: int, last_key: int, open_keys: Iterable[int]) -> None:
        """Go on from what the client says it has made. What it made after the server last heard is never run."""
        rejected, self.verdicts = {it.key: it for it in self.rejections}, []
        for key in open_keys:
            if key > self.last_key:
                self.turn_down(ServerKey(self, key, None, None), DROPPED)
            else:
                self.verdicts.append(rejected.get(key, Verdict(key)))
        self.is_away, self.ran, self.last_key = False, max(self.ran, commands), max(self.last_key, last_key)
        for actor in self.actors:
            actor.touch_all()
            for name, draws in self.draws.items():
                self.notify(messages.Drew(actor, self.codec.catalog.find("ability", name), draws))
            for each in (it for it in actor.abilities.active if it.mirrored):
                # Its copy on the client starts again if that is gone, as for a player who joins.
                if each.id.started_by_server and (each.rules.passive or holds_a_tag(each.grant)):
                    self.notify(messages.Started(actor, each.id, each.grant.number, each.body.ability.event))
                self.notify(messages.RanKeyless(actor, each.id, each.body.windows))

    # What the core tells and asks

    @property
    def time(self) -> int:
        return self.clock.elapsed

    def view(self) -> View:
        """The client says how old its news was. It may be as old as one lost message can make it, and no more."""
        key, limits, now = self.runtime.key, self._limits, self.clock.now
        oldest = self.runtime.clock.now - to_flicks(limits.max_rewind)
        said = key.seen if key is not None and key.peer is self and key.seen is not None else now
        news = max(said, now - self.pace.usual - to_flicks(limits.max_lag), oldest)
        return View(max(now, oldest), min(news, self.runtime.clock.now))

    def was_shown(self, actor: Actor, news: int) -> bool:
        return self.codec.actor_in(actor.id) is not None or self._left_view.get(actor.id, news) > news

    def lose_sight_of(self, actor: Actor) -> None:
        """The client goes on showing the actor until it hears of this, and its player may aim at it."""
        now, left = self.runtime.clock.now, self._left_view
        left[actor.id] = now
        left.move_to_end(actor.id)
        while next(iter(left.values())) < now - to_flicks(self._limits.max_rewind):
            left.popitem(last=False)

    def clock_for(self, effect: Effect, runtime: Runtime) -> Clock:
        key = runtime.key
        predicted = key is not None and key.id and key.peer is self
        roots = runtime.geometry.rooting_tags
        moves = effect._moves or (roots and not roots.isdisjoint(keys_of(effect.granted_tags)))
        return self.clock if predicted or moves else runtime.clock

    def open_moment(self, actor: Actor, cause: str = "") -> Key | None:
        label = REACTION if cause else None
        if moment := self.take_due(messages.Moment, lambda it: (it.actor, it.cause) == (actor.id, cause)):
            return self.accept(ServerKey(self, moment.key, actor, None, label))
        return label and ServerKey(self, 0, actor, None, label)

    def began(self, activation: Activation) -> None:
        key, ability, net = self.runtime.key, activation.grant.ability, activation.rules.net
        origin = key.origin_of(ability, activation.actor) if key and net == "predicted" else None
        if key is not None and origin is not None:
            key.started.append(activation)
            activation.clock, activation.began = self.clock, self.clock.elapsed
            self._activations += 1
            self._windows.late_by[activation] = activation.late_by = self.lateness
        else:
            self._begun += 1
            origin = Origin(-self._begun, ability, 0)
        activation.id, activation.mirrored = origin, net != "server"
        if key is not None and key is self._starting:
            self._starting = None  # the one that the client asked for
        elif activation.mirrored:
            event = activation.body.ability.event
            self.notify(messages.Started(activation.actor, origin, activation.grant.number, event))

    def ended(self, activation: Activation, cancelled: bool, reason: str) -> bool:
        self._activations -= activation.clock is self.clock
        self._windows.close(activation)
        if cancelled and activation.mirrored:
            self.notify(
                messages.WasCancelled(activation.actor, activation.id, reason[:200], activation.waited_on)
            )
        return True

    def heard(self, activation: Activation, event: Event) -> bool:
        key = self.runtime.key
        label = key.label if key is not None and key.peer is self else None
        self.notify(messages.Heard(activation.actor, activation.id, label, event))
        return True

    def rejected(self, activation: Activation, reason: str, detail: str) -> None:
        self.notify(messages.Refused(activation.actor, activation.grant.ability, reason[:200], detail[:200]))

    def open_window(self, window: OpenWindow) -> Key | None:
        return self._windows.open(window)

    def early_presses(self, activation: Activation) -> Iterable[object]:
        return self._windows.early_presses(activation).values()

    def forget_window(self, window: OpenWindow) -> None:
        self._windows.forget(window)

    def run_period(self, active: EffectInstance, execute: Callable[[EffectInstance], None]) -> None:
        assert active.origin is not None
        if not active.inhibited:
            self._under(ServerKey(self, 0, active.actor, None, Label(*active.origin, 0)), execute, active)

    # Commands

    def _obey(self, command: Command) -> None:
        if isinstance(command, messages.Steer):
            actor, scene = self.runtime.actors.get(command.actor), self.runtime.geometry.scene
            if actor is not None and actor.peer is self and scene is not None:
                scene.obey(actor.front, command.steering)
            return
        self.awaited = self.ran
        if isinstance(command, messages.Sync):
            return
        if isinstance(command, messages.CommitFailed | messages.Draw) or (
            isinstance(command, messages.Asked) and command.under
        ):
            self._windows.note(command)
            return
        actor = self.runtime.actors.get(command.actor)
        if actor is None or actor.peer is not self:
            if key := getattr(command, "key", 0):
                self.turn_down(ServerKey(self, key, None, None), "not_owner")
        elif isinstance(command, messages.Moment):
            self.accept(ServerKey(self, command.key, actor, None))  # here, nothing was set off
        elif isinstance(command, messages.Window):
            self._windows.offer(actor, command, self.clock.now - self.lateness)
        elif isinstance(command, messages.Abandon):
            self._windows.abandon(actor, command)
        elif isinstance(command, messages.InputChange):
            self._windows.before_input(actor)
            input = actor.abilities.input
            known = command.name in input.held or command.name in input.released
            if known or len(input.held) + len(input.released) < MAX_INPUTS:
                input.change(command.name, command.down)
        else:
            ability = self.ability_in(command)
            key = self.accept(ServerKey(self, command.key, actor, ability)) if command.key else None
            self._under(key, self._try, actor, ability, command, key)

    def _confirm_open(self) -> None:
        for key in self._open:
            while self.queue and (asked := self._take_asked(key)):
                key.note(asked)
            for command in key.asked:
                actor = self.runtime.actors.get(command.actor)
                if (
                    key.state == "open"
                    and actor is not None
                    and actor.peer is self
                    and not key.is_done(command)
                ):
                    self._under(key, self._try, actor, self.ability_in(command), command, None)
            if key.state == "open":
                self.decide(key, Verdict(key.id))
        self._open.clear()

    def _take_asked(self, key: ServerKey) -> messages.Asked | None:
        return self.take_due(messages.Asked, lambda it: it.under == key.id)  # type: ignore[arg-type]

    def _try(self, actor: Actor, ability: Any, command: Any, key: ServerKey | None) -> None:
        """Run a command that can be refused. Whatever goes wrong, its key is told."""
        outcome: tuple[str, str] | None = ("error", "")
        try:
            if isinstance(command, messages.SendEvent):
                outcome = self._send_event(actor, command)
            elif isinstance(command, messages.Start):
                outcome = _why(self._start(actor, ability, command, key))
            else:
                outcome = _why(self._cancel(actor, ability, command.grant))
        finally:
            self._starting = None
            if outcome is not None and key is not None:
                key.reject(*outcome)
            elif outcome is not None and ability is not None:
                self.notify(messages.Refused(actor, ability, *outcome))

    def _start(self, actor: Actor, ability: Any, command: messages.Start, key: ServerKey | None) -> object:
        abilities = actor.abilities
        grant = abilities.numbered(ability, command.grant)
        if grant is None:
            if ability is not None:
                self.runtime.emit("ability.fail", actor, ability.name, reason="not_granted")
            return Refusal("not_granted")
        rules = grant.rules
        has_right_key = command.under or (key is not None) == (rules.net == "predicted")
        if not rules.client_starts or rules.net == "local" or not has_right_key:
            return abilities.refuse(grant, Refusal("net_policy"), quiet=False)
        self._starting = key
        return abilities.start(grant, None, command.by_input, quiet=False)

    def _cancel(self, actor: Actor, ability: Any, number: int) -> object:
        running = actor.abilities.runs_of(actor.abilities.numbered(ability, number))
        if running and not running[0].rules.client_cancels:
            return Refusal("net_policy")
        return actor.abilities.cancel(running)

    def _send_event(self, actor: Actor, command: messages.SendEvent) -> tuple[str, str] | None:
        sendable, find = self.runtime.redirected(self.codec.catalog._sendable), self.codec.actor_in
        if command.tag.casefold() not in sendable:
            return ("not_sendable", "")
        source, kind = find(command.source), sendable[command.tag.casefold()]
        if source is not None and source._actor.peer is not self:
            return ("not_owner", "the event's source is another's")
        try:
            payload = self.codec.decode(command.payload)
        except DataError as error:
            return ("bad_data", str(error))
        if type(payload) is not (kind or type(None)):
            return ("bad_data", "the payload is not of the declared type")
        tag, target = self.runtime.tag(command.tag.casefold()), find(command.target)
        actor.abilities.send(Event(tag, payload, source, target, command.magnitude))
        return None

    def _under(self, key: Key | None, action: Callable[..., object], *arguments: object) -> None:
        with self.runtime.under(key):
            self.runtime.call(self.name, action, *arguments)


def _why(result: object) -> tuple[str, str] | None:
    return (result.reason, result.detail or ", ".join(result.tags)) if isinstance(result, Refusal) else None
