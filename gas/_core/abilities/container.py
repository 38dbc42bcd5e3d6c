"""The abilities of one actor: its grants, and who may start and cancel them on which machine."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import Any, Literal, TypeAlias

import attrs

from gas._base.empty import EMPTY
from gas._base.errors import UsageError
from gas._core.abilities import triggers
from gas._core.abilities.ability import Ability
from gas._core.abilities.activation import Activation
from gas._core.abilities.checks import check_start
from gas._core.abilities.grant import Grant, SetLoan
from gas._core.abilities.input import Input
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.keys import Origin, Request
from gas._core.listeners import Listeners, OrderedListeners
from gas._core.peers import ClientSide
from gas._core.results import DONE, LEFT_TO_SERVER, Refusal, Result
from gas._core.snapshot import GrantRecord, RunningRecord, State
from gas._definitions.effect import GrantedAbility
from gas._definitions.events import Event
from gas._definitions.rules import Rules
from gas._definitions.tag import Tag

AbilityEvent: TypeAlias = Literal["activate", "commit", "end", "cancel", "fail"]


@attrs.frozen
class AbilityChange:
    """An ability's activation, commit, end, cancel or failure, as `on_ability` and `wait_end` report it."""

    kind: AbilityEvent
    ability: type[Ability]
    reason: str
    """Why it was cancelled, or failed to start."""


@attrs.define(eq=False, repr=False, weakref_slot=False)
class Abilities:
    actor: Actor
    grants: dict[type[Ability], tuple[Grant, ...]] = attrs.Factory(dict)
    active: dict[Activation, None] = attrs.Factory(dict)
    waiting: tuple[Grant, ...] = ()
    """Grants that a change of state may start: passives, tag triggers, and held or buffered input."""
    spare: Mapping[tuple[type[Ability], int], Grant] = EMPTY
    """While state is rebuilt, the old grants, so that one which comes back keeps its instance."""
    last_number: int = 0
    listeners: OrderedListeners | None = None
    event_listeners: Listeners | None = None
    _input: Input | None = None

    def __iter__(self) -> Iterator[Grant]:
        return iter([grant for grants in self.grants.values() for grant in grants])

    @property
    def input(self) -> Input:
        if self._input is None:
            self._input = Input(self.actor)
        return self._input

    # Grants

    def rules_of(self, ability: type[Ability]) -> Rules:
        definitions = self.actor.runtime.definitions
        return ability._rules if definitions is None else definitions.rules(ability)

    def numbered(self, ability: type[Ability], number: int) -> Grant | None:
        return next((grant for grant in self.grants.get(ability, ()) if grant.number == number), None)

    def runs_of(self, grant: Grant | None) -> list[Activation]:
        return [activation for activation in self.active if activation.grant is grant]

    def obtain(self, ability: type[Ability], source: object, number: int | None = None) -> Grant:
        """The grant for this ability and source, which is made if there is none."""
        actor, others = self.actor, self.grants.get(ability, ())
        for grant in others:
            if grant.source == source if number is None else grant.number == number:
                return grant
        if number is None:
            number = 0 if source is None else self.last_number + 1
        # A number is never used twice, so a command for a grant that is gone cannot start the next.
        self.last_number = max(self.last_number, number)
        rules, generation = self.rules_of(ability), actor.serial if actor.runtime.authority else -1
        grant = self.spare.get((ability, number)) or Grant(
            actor, ability, rules, number, generation, rules.input
        )
        grant.source = source
        self.grants[ability] = (*others, grant)
        return grant

    def give(self, ability: type[Ability], level: float | None, input: str | None, source: object) -> None:
        actor = self.actor
        if actor.runtime.key is not None:
            actor.runtime.key.record(actor, self.give, ability, level, input, source)
        grant = self.obtain(ability, source)
        known = grant.usable
        if not known:
            grant.level, grant.input = 1, grant.rules.input
        grant.given, grant.level = True, grant.level if level is None else level
        grant.input = input or grant.input
        actor.touch_all()
        self.tell_of_grants()
        if not known:
            self.welcome(grant)

    def lend(
        self, lent: GrantedAbility, lender: object, level: float | None = None, source: object = None
    ) -> Grant:
        """Grant for as long as the lender says. The caller then calls `welcome`."""
        grant = self.obtain(lent.ability, source)
        if not grant.usable:
            default = lender.spec.level if isinstance(lender, EffectInstance) else level
            grant.level = lent.level if lent.level is not None else 1 if default is None else default
            grant.input = lent.input or grant.rules.input
        grant.lenders += ((lender, lent.on_removal),)
        self.actor.touch_all()
        return grant

    def welcome(self, grant: Grant) -> None:
        """Set going what a new grant does by itself."""
        self.tell_of_grants()
        if not self.actor.runtime.silent and len(grant.lenders) + grant.given == 1:
            triggers.welcome(grant)

    def withdraw(self, grant: Grant, lender: object) -> None:
        policy = next((policy for each, policy in grant.lenders if each is lender), None)
        grant.lenders = tuple(pair for pair in grant.lenders if pair[0] is not lender)
        grant.given |= policy == "keep"
        self._retire(grant, cancel=policy == "cancel")

    def revoke(self, grant: Grant) -> None:
        if self.actor.runtime.key is not None:
            self.actor.runtime.key.record(self.actor, self.revoke, grant)
        grant.given, grant.lenders = False, ()
        self._retire(grant, cancel=True)

    def forget(self, grant: Grant) -> None:
        """Drop a grant that is no longer usable, once its last activation has gone."""
        if grant.usable or self.runs_of(grant):
            return
        self.actor.serial += 1
        self.actor.touch_all()
        others = tuple(each for each in self.grants.get(grant.ability, ()) if each is not grant)
        if others:
            self.grants[grant.ability] = others
        else:
            self.grants.pop(grant.ability, None)

    def _retire(self, grant: Grant, cancel: bool) -> None:
        self.actor.touch_all()
        for activation in self.runs_of(grant) if cancel else ():
            if not grant.usable:
                activation.end(cancelled=True, reason="revoked")
        self.forget(grant)
        self.tell_of_grants()

    def tell_of_grants(self) -> None:
        runtime = self.actor.runtime
        if runtime.grant_watches and not runtime.silent and self.actor in runtime.grant_watches:
            runtime.grant_watches[self.actor].tell()

    # Starting

    def request(self, grant: Grant, *, by_input: bool = False, quiet: bool = False) -> Result:
        """Start an ability because a player or the game's code asked."""
        actor, rules = self.actor, grant.rules
        runtime, peer = actor.runtime, actor.peer
        if not (grant.given or grant.lenders):
            return self.refuse(grant, Refusal("not_granted"), quiet)
        if runtime.key is not None and not by_input:
            actor.note_request(Request("start", grant))
        if runtime.authority:
            if (rules.net == "local" and peer is not None) or (by_input and not rules.client_starts):
                return self.refuse(grant, Refusal("net_policy"), quiet)
            if actor.is_retraced and (rules.cooldown or rules.cost_effects or rules.own_costs):
                # Its commit would be skipped with the other writes, and the rest of it would then run for free.
                return Refusal("cooldown" if rules.cooldown else "cost", detail="a save is being loaded")
            return self.start(grant, None, by_input, quiet)
        if rules.net == "local" or runtime.key is not None:
            return self.start_by_rule(grant, None, quiet)
        if actor.in_shared_ability():
            return LEFT_TO_SERVER
        if not isinstance(peer, ClientSide) or not rules.client_starts:
            return self.refuse(grant, Refusal("net_policy"), quiet)
        ability = grant.instance or grant.instantiate()
        refusal = check_start(grant, ability, None, ask_ability=rules.net == "predicted")
        if refusal is None:
            launch = partial(self.launch, grant, ability, None, by_input)
            result = peer.ask_to_start(grant, by_input, launch)
            if not isinstance(result, Refusal):
                return result
            refusal = result
        return self.refuse(grant, refusal, quiet)

    def start_by_rule(self, grant: Grant, event: Event | None, quiet: bool = False) -> Result:
        """Start an ability from code that the server runs too, so that nothing needs to be sent."""
        actor, net = self.actor, grant.rules.net
        runtime = actor.runtime
        if net == "local":
            here = actor.is_local
        else:
            predicting = runtime.key is not None and runtime.key.id > 0 and actor.peer is not None
            here = runtime.authority or (predicting and net == "predicted")
        return self.start(grant, event, False, quiet) if here else LEFT_TO_SERVER

    def start(self, grant: Grant, event: Event | None, by_input: bool, quiet: bool) -> Result:
        ability = grant.instance or grant.instantiate()
        if (refusal := check_start(grant, ability, event)) is not None:
            return self.refuse(grant, refusal, quiet)
        self.launch(grant, ability, event, by_input)
        return DONE

    def examine(self, grant: Grant, event: Event | None = None) -> Refusal | None:
        return check_start(grant, grant.instance or grant.instantiate(), event)

    def examine_request(self, grant: Grant) -> Refusal | None:
        """What `request` would say from outside any ability."""
        actor, rules = self.actor, grant.rules
        allowed = actor.is_local if rules.net == "local" else actor.runtime.authority or rules.client_starts
        return self.examine(grant) if allowed or not grant.usable else Refusal("net_policy")

    def refuse(self, grant: Grant, refusal: Refusal, quiet: bool) -> Refusal:
        if not quiet:
            self.tell("fail", grant, str(refusal))
        return refusal

    def launch(self, grant: Grant, ability: Ability, event: Event | None, by_input: bool) -> None:
        if grant.rules.retrigger:
            self.end_all(self.runs_of(grant), "retriggered")
            if not grant.usable or self.runs_of(grant):
                return  # a listener of that cancel revoked the ability, or has already started it again
        ability.event = event
        activation = Activation(grant)
        if not by_input and self._input is not None:
            activation.body.input_mark = self._input.changes
        activation.begin(ability)

    # Stopping

    def cancel(self, activations: list[Activation]) -> Result:
        """Cancel because a player or the game's code asked."""
        actor = self.actor
        runtime, peer = actor.runtime, actor.peer
        activations = [activation for activation in activations if not activation.ending]
        if not activations:
            return Refusal("not_active")
        free = [activation for activation in activations if not activation.body.locked]
        if not free:
            return Refusal("uncancellable")
        for grant in dict.fromkeys(each.grant for each in free) if runtime.key is not None else ():
            actor.note_request(Request("cancel", grant))
        result = DONE
        caller = runtime.running.activation if runtime.running else None
        asked: dict[Grant, list[Activation]] = {}
        for activation in free:
            if activation is caller:
                continue
            if runtime.authority or runtime.key is not None or activation.local:
                activation.end(cancelled=True)
            elif actor.in_shared_ability():
                result = LEFT_TO_SERVER
            elif not activation.rules.client_cancels:
                result = Refusal("net_policy")
            else:
                asked.setdefault(activation.grant, []).append(activation)
        for group in asked.values():
            assert isinstance(peer, ClientSide)
            result = peer.ask_to_cancel(group)
        if caller is not None and caller in free:
            caller.cancel_itself()
        return result

    def cancel_tagged(self, tags: tuple[Tag, ...], by: str, only_local: bool = False) -> None:
        for each in tuple(self.active):
            if any(tag.key in each.rules.keys for tag in tags) and not each.body.locked:
                if each.local or not only_local:
                    each.end(cancelled=True, reason=f"cancelled by {by}")

    def end_all(self, activations: Iterable[Activation], reason: str) -> None:
        for activation in tuple(activations):
            activation.end(cancelled=True, reason=reason)

    # As a snapshot

    def capture_grants(self, state: State) -> None:
        for grants in self.grants.values():
            for grant in grants:
                lenders = [it for it, _ in grant.lenders if not isinstance(it, EffectInstance)]
                sets = sum(isinstance(it, SetLoan) for it in lenders) if lenders else 0
                state.grants[grant.ability, grant.number] = GrantRecord(
                    grant.level,
                    grant.input,
                    grant.source,
                    grant.given or len(lenders) > sets,
                    grant.generation,
                    sets,
                )

    def capture_runs(self, state: State) -> None:
        for each in self.active if self.actor.peer is not None else ():
            effects = tuple(active.serial for active in each.effects)
            state.running[each.id] = RunningRecord(each.grant.number, each.tags, each.cues, effects)

    def restore_grants(self, state: State) -> None:
        """Take away every record of a run but the local ones, and every grant but those of the state."""
        for activation in [each for each in self.active if not each.local]:
            del self.active[activation]
            activation.present = False
            activation.tags = activation.cues = activation.effects = ()
        self.spare = {(grant.ability, grant.number): grant for grant in self}
        self.grants = {}
        for grant in self.spare.values():
            grant.given, grant.lenders = False, ()
        for (ability, number), granted in state.grants.items():
            grant = self.obtain(ability, granted.source, number)
            grant.level, grant.input, grant.given = granted.level, granted.input, granted.given
            grant.lenders = tuple((SetLoan(), "cancel") for _ in range(granted.sets)) if granted.sets else ()
            if not self.actor.runtime.authority:
                if grant.generation not in (-1, granted.generation):
                    grant.instance = None
                grant.generation = granted.generation

    def restore_runs(
        self, state: State, handles: dict[int, EffectInstance], activations: dict[Origin, Activation]
    ) -> None:
        """After the effects. `activations` has the objects that stand for records, and gains any that are new."""
        for grant in self if state.effects else ():
            if (kept := state.grants.get((grant.ability, grant.number))) is not None:
                grant.level, grant.input = kept.level, kept.input  # lending it again has reset them
        for origin, record in state.running.items():
            grant = self.obtain(origin.definition, None, record.number)
            activation = activations.get(origin)
            if activation is None:
                activation = activations[origin] = Activation(grant)
                activation.id = origin
            activation.grant, activation.present = grant, True
            activation.tags, activation.cues = record.tags, record.cues
            activation.effects = tuple(handles[serial] for serial in record.effects if serial in handles)
            self.active[activation] = None
            self.actor.tags.count(grant.rules.owned_tags + record.tags, 1)
            for cue in record.cues:
                self.actor.cues.hold(cue)

    # Despawning

    def tear_down(self) -> None:
        self.waiting = ()
        self.end_all(self.active, "despawned")

    def end_listeners(self) -> None:
        """The last of a despawn. Until now, effects that were being removed could still take their grants back."""
        self.grants.clear()
        self.input.clear()
        if (watch := self.actor.runtime.grant_watches.pop(self.actor, None)) is not None:
            watch.listeners.cancel_all()
        for listeners in (self.listeners, self.event_listeners):
            if listeners is not None:
                listeners.cancel_all()

    # Telling

    def send(self, event: Event) -> None:
        """Listeners, then waiting tasks, then triggers: an ability never hears the event that started it."""
        running = tuple(self.active)
        if self.event_listeners:
            self.event_listeners.tell(self.actor.runtime, event.tag, event)
        for activation in running:
            if activation.body.event_waits:
                activation.hear(event)
        triggers.on_event(self, event)

    def tell(self, kind: AbilityEvent, grant: Grant, reason: str) -> None:
        runtime = self.actor.runtime
        if runtime.observers:
            traced: Any = f"ability.{kind}"
            runtime.emit(traced, self.actor, grant.rules.name, **({"reason": reason} if reason else {}))
        if self.listeners:
            self.listeners.post(runtime, grant.rules.name, AbilityChange(kind, grant.ability, reason))

    def wait_for_change(self, grant: Grant) -> None:
        if grant not in self.waiting:
            self.waiting += (grant,)
        self.actor.tags.watched = True
        for slot in self.actor.attributes:
            slot.watched = True

    def retry(self) -> None:
        """Something has changed, so a waiting grant may be able to start."""
        if self._input is not None:
            self._input.retry_soon()
        for grant in self.waiting:
            if not grant.usable:
                self.waiting = tuple(each for each in self.waiting if each is not grant)
            elif grant.armed or grant.rules.triggers:
                self.actor.runtime.call(grant.rules.name, triggers.reconsider, grant)

    def after_end(self, grant: Grant, cancelled: bool) -> None:
        if cancelled and grant.rules.passive:
            self.actor.runtime.call(grant.rules.name, triggers.rearm_if_blocked, grant)
        self.retry()


def check_ability(ability: type[Ability]) -> type[Ability]:
    if not isinstance(ability, type) or not hasattr(ability, "_rules"):
        raise UsageError(f"expected a subclass of gas.Ability, not {ability!r}")
    return ability
