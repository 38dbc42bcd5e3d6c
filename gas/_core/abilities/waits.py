"""The tasks that an ability can await."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar, get_args

from gas._base.clock import FLICKS
from gas._base.errors import UsageError, finite, suggest
from gas._core.abilities.fiber import WAITING
from gas._core.abilities.montages import Montage, Playing
from gas._core.abilities.tasks import Delay, Join, Repeated, Signal
from gas._core.abilities.windows import OpenWindow, PredictionWindow
from gas._core.attributes.slot import Change
from gas._core.effects.container import EffectChange, EffectEvent
from gas._core.listeners import Listeners, Subscription
from gas._core.peers import ServerSide
from gas._definitions.attributes import Member
from gas._definitions.effect import MAX_SECONDS, Effect
from gas._definitions.events import ENTERED, LEFT, Event

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.abilities.activation import Activation
    from gas._core.abilities.container import AbilityChange
    from gas._core.abilities.grant import Grant
    from gas._core.system import AbilitySystem


T = TypeVar("T")

CONFIRM, CANCEL = "confirm", "cancel"
"""The inputs that `wait_confirm` hears."""


class Winner(NamedTuple, Generic[T]):
    """The task that finished a race first: its position among the arguments, and its result."""

    position: int
    value: T


class Waits:
    """The methods of `Ability` that wait. Those that watch an actor watch the owner, or the one given as `on`."""

    _grant: Grant
    _latest: Activation

    def _run(self) -> Activation:
        """The activation whose code this is.

        An old one's `finally` block can still be unwinding when the same instance has started again.
        """
        fiber = self._latest.actor.runtime.running
        run = self._latest if fiber is None else fiber.activation
        return run if run.body.ability is self else self._latest

    def wait(self, seconds: float) -> Delay:
        """Wait this many seconds, or with `gas.INFINITE` until the ability is cancelled.

        Like every wait, it closes the prediction window.
        """
        self._latest.actor.report_call("wait", seconds)
        if seconds == math.inf:
            return Delay(None)
        check_wait(seconds)
        return Delay(round(seconds * FLICKS))

    def prediction_window(self) -> PredictionWindow:
        """Open a prediction window for an `async with` block, to predict again after a wait.

        The block must not wait.
        """
        return PredictionWindow(self._run())

    @property
    def time(self) -> float:
        """Seconds on the ability's clock. If its owner predicted it, they are the same on both sides.

        Compare it with another `self.time`, and not with `world.time`. It works in `can_activate` too.
        """
        runtime, peer = self._grant.actor.runtime, self._grant.actor.peer
        on_the_world_clock = hasattr(self, "_latest") and self._run().clock is runtime.clock
        if peer is None or (runtime.authority and on_the_world_clock):
            return runtime.clock.now / FLICKS
        return peer.time / FLICKS

    @property
    def late_by(self) -> float:
        """On the server, the seconds by which a stall made this run begin after the owner's. Elsewhere it is 0.

        A client can fake it, so use it only in ways that gain the client nothing.
        """
        return self._run().late_by / FLICKS

    def play(self, montage: Montage, *, rate: float = 1, section: str | None = None) -> Playing:
        """Start a montage, or one section of it, at `rate` times its speed. The owner needs the set `gas.Animation`.

        Await the result to wait for the montage's end, or its `notify(name)` to wait for a named moment.
        """
        playing = Playing(self._run(), montage, rate, section)
        self._run().actor.runtime.settle()
        return playing

    # The owner's input. Each of these opens a prediction window, which lasts until the next wait.

    def wait_press(self, input: str | None = None) -> Repeated[float]:
        """Wait for the next press of the ability's input, or of the one named. Return the seconds since activation.

        It opens a prediction window, which lasts until the next wait.
        """
        return self._timed_input(self._input_name(input), True)

    def wait_release(self, input: str | None = None) -> Repeated[float]:
        """Wait for the release of the ability's input, or of the one named. Return the seconds since activation.

        It returns at once if the release has come since activation. It opens a prediction window, which lasts until
        the next wait.
        """
        return self._timed_input(self._input_name(input), False)

    async def wait_confirm(self) -> bool:
        """Wait for the owner to press the input `confirm` or `cancel`. Return True for `confirm`.

        It opens a prediction window, which lasts until the next wait.
        """
        name = self._early_press(CONFIRM, CANCEL) or await self._input_signal((CONFIRM, CANCEL), True)
        await OpenWindow(self._run(), pressed=name)
        return name == CONFIRM

    async def from_owner(self, kind: type[T], produce: Callable[[], T | Awaitable[T]]) -> T:
        """Run `produce` on the owner's machine, and return its result both there and on the server.

        The server checks only that the value is a `kind`. Whether to believe it is up to the ability. It opens a
        prediction window, which lasts until the next wait.
        """
        activation = self._run()
        actor = activation.actor
        if actor.peer is not None and activation.rules.net == "server":
            raise UsageError(f"{activation.rules.name} needs its owner's data, so make it 'server_initiated'")
        window = OpenWindow(activation, expects_data=not activation.local)
        if actor.is_local:
            produced = produce()
            window.data = await produced if isinstance(produced, Awaitable) else produced
        data = await window
        # With no key from the client there is no data, even for an ability that would accept a None.
        if not (actor.is_local or window.is_answered) or not isinstance(data, kind):
            if actor.is_local:
                raise UsageError(f"{activation.rules.name} expected {kind.__name__}, and produced {data!r}")
            if data is None:
                activation.reject("no_data", "the owner's client has sent no aim or value", cancel=True)
            activation.reject("bad_data", f"expected {kind.__name__}", cancel=True)
        result: T = data
        return result

    # The game

    def wait_event(self, tag: str) -> Signal[Event]:
        """Wait for the next event sent to the owner with this tag or a child of it, and return the event."""
        activation = self._run()
        runtime = activation.actor.runtime
        activation.actor.report_call("wait", tag)
        activation.body.event_waits = waits = activation.body.event_waits or {}
        listeners = waits.setdefault(runtime.tag(tag).key, Listeners())
        return Signal(lambda hear: Subscription(runtime, listeners, hear))

    async def wait_overlap(self, volume: str | None = None, *, leaving: bool = False) -> str:
        """Wait until the owner's pawn next enters the named volume, or any volume. Return the volume's name.

        With `leaving`, wait for the pawn to leave instead.
        """
        while True:
            name = (await self.wait_event(LEFT if leaving else ENTERED)).payload_as(str)
            if volume in (None, name):
                return name

    def wait_tag(self, tag: str, *, present: bool = True, on: AbilitySystem | None = None) -> Signal[int]:
        """Wait until the owner, or the actor `on`, has the tag, and return its count.

        With `present=False`, wait until it lacks the tag. It returns at once if that is already so, and raises
        `Gone` if the actor despawns.
        """
        actor = on or self._run().actor.front
        return Signal(
            lambda hear: actor.on_tag(tag, lambda count: bool(count) == present and hear(count)),
            lambda: actor.tag_count(tag) if actor.has_tag(tag) == present else WAITING,
            on=actor._actor,
        )

    def wait_change(
        self,
        attribute: Member[T],
        until: Callable[[T], bool] | None = None,
        *,
        on: AbilitySystem | None = None,
    ) -> Signal[Change[T]]:
        """Wait for the next change of an attribute or field of the owner, or of the actor `on`. Return the `Change`.

        With `until`, wait for a change whose new value satisfies it. It raises `Gone` if the actor despawns or
        loses the attribute.
        """
        actor = on or self._run().actor.front
        return Signal(
            lambda hear: actor.watch(attribute, lambda it: (until is None or until(it.new)) and hear(it)),
            on=actor._actor,
        )

    def wait_effect(
        self, effect: Effect | str, kind: EffectEvent | None = None, *, on: AbilitySystem | None = None
    ) -> Signal[EffectChange]:
        """Wait for the next change of an effect, or of any that has a tag, on the owner or on the actor `on`.

        With `kind`, only such a change counts. It returns the `EffectChange`, and raises `Gone` if the actor
        despawns.
        """
        actor = on or self._run().actor.front
        if kind is not None and kind not in (kinds := get_args(EffectEvent)):
            raise UsageError(f"no change of an effect is called {kind!r}{suggest(str(kind), kinds)}")
        return Signal(
            lambda hear: actor.on_effect(effect, lambda it: kind in (None, it.kind) and hear(it)),
            on=actor._actor,
        )

    def wait_end(
        self, ability: type[Ability] | str, *, on: AbilitySystem | None = None
    ) -> Signal[AbilityChange]:
        """Wait for the next end or cancel of an ability, or of any that has a tag, on the owner or on the actor `on`.

        It returns the `AbilityChange`, and raises `Gone` if the actor despawns.
        """
        actor = on or self._run().actor.front
        return Signal(
            lambda hear: actor.on_ability(ability, lambda it: it.kind in ("end", "cancel") and hear(it)),
            on=actor._actor,
        )

    # Composition

    async def race(self, first: Awaitable[T], *others: Awaitable[T]) -> Winner[T]:
        """Wait for whichever task finishes first, and cancel the rest.

        The result has the winner's `position` among the arguments, counted from 0, and its `value`.
        """
        results = await Join((first, *others), 1)
        return Winner(*next(iter(results.items())))

    async def all(self, *tasks: Awaitable[T]) -> list[T]:
        """Wait for every task, and give their results in order."""
        results = await Join(tasks, len(tasks))
        return [results[position] for position in range(len(tasks))]

    async def timeout(self, seconds: float, task: Awaitable[T]) -> T | None:
        """Wait for a task and return its result. If it takes longer than `seconds`, cancel it and return None."""
        result: T | None = (await Join((task, self.wait(seconds)), 1)).get(0)
        return result

    def _input_name(self, given: str | None) -> str:
        name = given or self._run().grant.input
        if name is None:
            raise UsageError(f"{self._run().rules.name} has no `input` to wait for; set one, or name one")
        return name

    def _input_signal(self, names: tuple[str, ...], down: bool, ready: bool = False) -> Signal[str]:
        actor = self._run().actor

        runtime, listeners = actor.runtime, actor.abilities.input.listeners

        def subscribe(hear: Callable[[str], object]) -> Subscription:
            return Subscription(runtime, listeners, lambda it, to: it in names and to == down and hear(it))

        return Signal(subscribe, lambda: names[0] if ready else WAITING)

    def _early_press(self, *names: str) -> str | None:
        """On the server, a press that the owner's copy has taken while this one was waiting for something else."""
        peer = self._run().actor.peer
        pressed = peer.early_presses(self._run()) if isinstance(peer, ServerSide) else ()
        return next((str(it) for it in pressed if it in names), None)

    def _timed_input(self, name: str, down: bool) -> Repeated[float]:
        activation = self._run()
        input = activation.actor.abilities.input
        activation.actor.report_call("wait", name)

        async def wait() -> float:
            body = activation.body
            if down:
                already = self._early_press(name) is not None
            else:
                already = input.released.get(name, 0) > body.releases.get(name, body.input_mark)
            await self._input_signal((name,), down, already)
            if not down:  # so that each release is heard once
                body.releases = {**body.releases, name: input.changes}
            held, peer = activation.clock.elapsed - activation.began, activation.actor.peer
            if peer is not None and not already and activation.clock is not activation.actor.runtime.clock:
                # In a stall the timeline ran on without the input. A client can only shorten its time this way.
                held = max(0, held - max(0, peer.lateness - activation.late_by))
            await OpenWindow(activation, pressed=name if down else None)
            return held / FLICKS

        return Repeated(wait)


def check_wait(seconds: float) -> None:
    if not 0 <= finite("a wait", seconds) <= MAX_SECONDS:
        limit = f"{MAX_SECONDS:g} s"
        raise UsageError(f"a wait cannot be negative or above {limit}, and this one is {seconds:g} s")
