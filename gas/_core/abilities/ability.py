"""The class that a game's abilities derive from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from random import Random
from typing import TYPE_CHECKING, ClassVar, TypeVar

from gas._base.errors import UsageError
from gas._core.abilities.waits import CANCEL, CONFIRM, Waits
from gas._core.cues.cue import Cue, Phase, Vector
from gas._core.cues.player import make_cue
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import NO_VALUES, Context, Spec
from gas._core.results import DONE, LEFT_TO_SERVER, Result
from gas._core.space import TargetData
from gas._core.targeting import Targeting
from gas._definitions.effect import Effect
from gas._definitions.events import Event, Trigger
from gas._definitions.rules import Cost, Instancing, NetPolicy, Rules, Security, compile_rules
from gas._definitions.tag import Tags

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem


T = TypeVar("T")


class Ability(Waits):
    """Something that an actor can do. Subclass it: class fields say when it may run, and `activate` what it does.

    The same code runs in a single-player world, on the server and on the owner's client. A mistake in the fields
    raises `DefinitionError` when the class is made.
    """

    name: ClassVar[str]
    """Its name in traces, saves and messages. By default it is the class's."""
    tags: ClassVar[Tags] = ()
    """The tags that describe it. `activate`, `cancel`, `is_active`, `blocks` and `cancels` match these."""
    owned_tags: ClassVar[Tags] = ()
    """The owner has these while the ability is active."""
    required_tags: ClassVar[Tags] = ()
    """It starts only if the owner has all of these."""
    blocked_tags: ClassVar[Tags] = ()
    """It cannot start while the owner has any of these."""
    source_required_tags: ClassVar[Tags] = ()
    """The source of the triggering event must have all of these."""
    source_blocked_tags: ClassVar[Tags] = ()
    """The source of the triggering event must have none of these."""
    target_required_tags: ClassVar[Tags] = ()
    """The target of the triggering event must have all of these."""
    target_blocked_tags: ClassVar[Tags] = ()
    """The target of the triggering event must have none of these."""
    blocks: ClassVar[Tags] = ()
    """Abilities with these tags cannot start while this one is active."""
    cancels: ClassVar[Tags] = ()
    """Abilities with these tags are cancelled when this one starts."""
    cancelled_by: ClassVar[Tags] = ()
    """It is cancelled when its owner gains one of these, and cannot start while the owner has it."""
    cost: ClassVar[Effect | Cost | Sequence[Effect | Cost] | None] = None
    """What `commit` pays: an instant effect, a `Cost`, or a list of them."""
    cooldown: ClassVar[Effect | None] = None
    """A lasting effect that `commit` applies. Abilities whose cooldowns grant the same tag share a cooldown."""
    charges: ClassVar[int] = 1
    """How many uses it stores. With more than 1, `cooldown` is the time that one charge takes to refill."""
    input: ClassVar[str | None] = None
    """The name of the input that starts it, as in `actor.press("fire")`."""
    repeat: ClassVar[bool] = False
    """Whether it starts again whenever it can, while the input is held."""
    buffer: ClassVar[float] = 0
    """Seconds for which a press that comes too early is remembered."""
    triggers: ClassVar[str | Trigger | Iterable[str | Trigger]] = ()
    """The event tags and `Trigger`s that start it."""
    passive: ClassVar[bool] = False
    """Whether it starts by itself when it is granted, or as soon afterwards as it can."""
    net: ClassVar[NetPolicy] = "predicted"
    """Where its body runs.

    `predicted` runs on the owner's client at once, and then on the server. `server_initiated` runs on the server
    first, and then on the owner's client. `server` runs on the server alone, and `local` only where the actor is
    played.
    """
    security: ClassVar[Security | None] = None
    """Whether the owner's client may start it and cancel it.

    By default the client may do both, unless the ability is passive or triggered and has no input.
    """
    instancing: ClassVar[Instancing] = "per_actor"
    """`per_actor` reuses one instance for every run. `per_activation` makes one for each, and runs may overlap."""
    retrigger: ClassVar[bool] = False
    """Whether starting it while it is active cancels that run. Otherwise the new start is refused."""

    event: Event | None = None
    """The event that triggered this run, or None."""

    _rules: ClassVar[Rules]

    def __init_subclass__(cls) -> None:
        cls._rules = compile_rules(cls, Ability)

    # For a game to override

    async def activate(self) -> None:
        """Override this with what the ability does. The ability ends when it returns. By default it only commits."""
        self.commit()

    def can_activate(self) -> bool:
        """Override this to add a last check before the ability starts. It must change nothing."""
        return True

    def after_load(self) -> None:
        """Override this to take up what a run had left half done when the actor was saved.

        It is called on the authority, last in a load, whether or not the ability is running. It is outside any
        activation, so act through `self.owner`.
        """

    def set_by_caller(self) -> Mapping[str, float]:
        """Override this to give values for the `SetByCaller` magnitudes of the cost and the cooldown."""
        return NO_VALUES

    # Where it runs

    @property
    def owner(self) -> AbilitySystem:
        """The actor that the ability was granted to."""
        return self._grant.actor.front

    @property
    def level(self) -> float:
        """The level at which the ability was granted."""
        return self._grant.level

    @property
    def source(self) -> object:
        """The object that the ability was granted with, such as a weapon, or None."""
        return self._grant.source

    @property
    def is_authority(self) -> bool:
        """Whether this copy runs on the server, or in a single-player world."""
        self._grant.actor.report_call("ask_role", "")
        return self._grant.actor.runtime.authority

    @property
    def is_local(self) -> bool:
        """Whether the owner is played on this machine."""
        self._grant.actor.report_call("ask_role", "")
        return self._grant.actor.is_local

    @property
    def key(self) -> str | None:
        """The name of the open prediction window's key, such as `alice:1`, or None if no window is open."""
        key = self._grant.actor.runtime.key
        return None if key is None else key.name

    @property
    def random(self) -> Random:
        """A generator that gives the client and the server the same numbers in a prediction window.

        The owner can foresee them, so use it for spread, and not for loot. Outside a window it is `world.random`.
        """
        runtime = self._grant.actor.runtime
        key = runtime.key
        if key is None or key.peer is not self._grant.actor.peer:
            return runtime.random
        return key.random_for(self.name)

    def source_as(self, kind: type[T]) -> T:
        """Return `source`, typed as `kind`. Raise `UsageError` if it is of another class."""
        if not isinstance(self.source, kind):
            raise UsageError(f"{self.name} was granted with {self.source!r}, which is no {kind.__name__}")
        return self.source

    def payload_as(self, kind: type[T]) -> T:
        """Return the triggering event's payload, typed as `kind`.

        Raise `UsageError` if no event started this run, or the payload is of another class.
        """
        if self.event is None:
            raise UsageError(f"{self.name} was not started by an event, so it has no payload")
        return self.event.payload_as(kind)

    # What it does

    def commit(self, *, cost: bool = True, cooldown: bool = True) -> Result:
        """Pay the cost and start the cooldown, all or nothing.

        Both are checked again first. If the owner cannot pay, this raises `Cancelled`, which ends the ability.
        `cost=False` or `cooldown=False` leaves that part out.
        """
        actor = self._grant.actor
        runtime = actor.runtime
        if runtime.observers:
            actor.report_call("commit", "")
        if not actor.writable and (refusal := actor.write_refusal()) is not None:
            return refusal
        self._run().commit(cost, cooldown)
        if runtime.unsettled:
            runtime.settle()
        return DONE

    def reject(self, reason: str, cancel: bool = True) -> None:
        """On the server, reject what the owner predicted in this window. The owner's `on_reject` gets the reason.

        With `cancel`, the ability is cancelled too, and this does not return. What the server has already written
        stands.
        """
        self._run().reject(str(reason), "", cancel)

    def cue(
        self,
        tag: str,
        local: bool = False,
        *,
        target: AbilitySystem | None = None,
        magnitude: float = 0,
        location: Vector | None = None,
        normal: Vector | None = None,
        surface: str | None = None,
        context: Context | None = None,
    ) -> Result:
        """Play a one-shot cue on `target`, by default the owner: once on every machine, or if `local` only here."""
        cue = self._cue(tag, "execute", local, target, magnitude, location, normal, surface, context)
        runtime = self._grant.actor.runtime
        cue.target._actor.report_call("local_cue" if cue.local else "cue", cue.tag)
        if not (cue.local or runtime.authority or runtime.key is not None):
            return LEFT_TO_SERVER
        if cue.target.alive and runtime.retraced_spawns is None:
            cue.target._actor.cues.execute(cue)
        runtime.settle()
        return DONE

    def hold_cue(
        self,
        tag: str,
        local: bool = False,
        *,
        magnitude: float = 0,
        location: Vector | None = None,
        normal: Vector | None = None,
        surface: str | None = None,
        context: Context | None = None,
    ) -> Result:
        """Keep a lasting cue on the owner until the ability ends."""
        cue = self._cue(tag, "add", local, None, magnitude, location, normal, surface, context)
        self._grant.actor.report_call("local_hold_cue" if cue.local else "hold_cue", cue.tag)
        if not cue.local and (refusal := self._grant.actor.hold_refusal()) is not None:
            return refusal
        (self._run().body.hold_local_cue if cue.local else self._run().hold_cue)(cue)
        self._grant.actor.runtime.settle()
        return DONE

    def mark_delivered(self) -> None:
        """Record that this run has had an outcome that gas cannot see, such as firing a bullet.

        A save made during a run that has had no outcome gives its cost and cooldown back. This prevents that.
        """
        self._run().body.delivered = True

    def hold(self, held: str | Effect | Spec) -> Result:
        """Give the owner a tag or a lasting effect until the ability ends."""
        actor, activation = self._grant.actor, self._run()
        actor.report_call("hold", held)
        stays_here = isinstance(held, str) and activation.local
        if not stays_here and (refusal := actor.hold_refusal()) is not None:
            return refusal
        result = DONE
        if isinstance(held, str):
            activation.hold_tag(actor.runtime.tag(held))
        elif activation.present:
            spec = held if isinstance(held, Spec) else self.owner.make_spec(held, level=self.level)
            if spec.effect.duration is None:
                raise UsageError(f"{spec.effect} is instant, so there is nothing to hold; apply it instead")
            activation.body.delivered, stack = True, actor.effects.stack_for(spec)
            before = 0 if stack is None else stack.stacks
            result = actor.effects.apply(spec)
            if isinstance(result, EffectInstance) and result.stacks > before:
                activation.hold_effect(result)
            elif isinstance(result, EffectInstance) and result not in activation.standby:
                activation.standby += (result,)
        actor.runtime.settle()
        return result

    def hold_on(self, actors: Iterable[AbilitySystem], effect: Effect) -> Result:
        """Keep a lasting effect on just these actors, until the next call or the ability's end: an aura.

        It is never predicted.
        """
        owner, activation, given = self._grant.actor, self._run(), tuple(actors)
        if not (owner.writable or owner.is_retraced):
            return owner.leave_to_authority()
        spec = self.owner.make_spec(effect, level=self.level)
        if effect.duration is None:
            raise UsageError(f"{effect} is instant, so there is nothing to hold; apply it instead")
        wanted = dict.fromkeys(map(owner.neighbour, given))
        activation.body.delivered |= bool(wanted)
        activation.body.end_loans(
            pair
            for pair, loan in tuple(activation.body.loans.items())
            if pair[1] == effect
            and not (pair[0] in wanted and isinstance(loan, EffectInstance) and loan.active)
        )
        for actor in wanted:
            if actor.alive and (actor, effect) not in activation.body.loans:
                activation.body.loans = {
                    **activation.body.loans,
                    (actor, effect): activation.lend(actor, spec),
                }
            if not activation.body.running:  # a listener has just ended it
                activation.body.end_loans(tuple(activation.body.loans))
                break
        owner.runtime.settle()
        return DONE

    @contextmanager
    def uncancellable(self) -> Iterator[None]:
        """Refuse cancels inside a `with` block. A revoke, a despawn or a rejection still ends the ability."""
        activation = self._run()
        activation.body.locked += 1
        try:
            yield
        finally:
            activation.body.locked -= 1
        activation.catch_up_on_tags()

    async def wait_target(self, targeting: Targeting) -> TargetData:
        """Aim on the owner's machine, and return what is found.

        The server finds the actors at that aim itself, in the world that the player saw. A new prediction window
        opens.

        An aim that is out of range rejects the window and cancels the ability. The input `cancel` cancels it
        too, if the targeting waits for `confirm`.
        """
        owner = self.owner
        if not isinstance(targeting, Targeting):
            raise UsageError(f"expected a targeting such as gas.Line(range=10), not {targeting!r}")

        mine: list[TargetData] = []

        async def aim() -> TargetData | None:
            if targeting.confirm and await self._input_signal((CONFIRM, CANCEL), True) == CANCEL:
                return None
            mine.append(targeting.find(owner))
            return targeting._to_send(owner, mine[0])

        data = await self.from_owner(object, aim)
        data = mine[0] if mine else data
        if data is None:
            self._run().abort("targeting was cancelled")
        found = targeting._accept(owner, data) if isinstance(data, TargetData) else "that is no target data"
        if isinstance(found, TargetData):
            return found
        self._run().reject("bad_target", found, cancel=True)
        raise AssertionError("a rejection that cancels does not return")

    def _cue(
        self,
        tag: str,
        phase: Phase,
        local: bool,
        target: AbilitySystem | None,
        magnitude: float,
        location: Vector | None,
        normal: Vector | None,
        surface: str | None,
        context: Context | None,
    ) -> Cue:
        local = local or self._run().local
        place = (location, normal, surface)
        return make_cue(self._grant.actor, tag, phase, local, target, magnitude, self.level, *place, context)
