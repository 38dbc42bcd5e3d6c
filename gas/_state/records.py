"""A picture of an actor, as one audience may see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from gas._core.cues.cue import Cue
from gas._core.effects.active import EffectInstance
from gas._core.effects.spec import Spec
from gas._core.keys import Origin
from gas._definitions.attributes import Attribute, AttributeSet, Member
from gas._definitions.effect import Numbers
from gas._definitions.tag import Tag

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.actor import Actor

GrantId: TypeAlias = "tuple[type[Ability], int]"


class Audience(NamedTuple):
    owner: bool
    """It is told of grants, running abilities and owner-only values."""
    effects: bool

    @property
    def derives(self) -> bool:
        """It has all that current values, tags and cues follow from, so it is not told those."""
        return self.owner and self.effects


EVERYTHING = Audience(owner=True, effects=True)
UNTOLD = Numbers((), 0, None, None)
"""The numbers of an effect that is only shown. They may come from owner-only attributes."""


class EffectRecord(NamedTuple):
    spec: Spec
    numbers: Numbers
    stacks: int
    inhibited: bool
    end: int | None
    tick: int | None
    """When its next period falls, for an audience that runs its periods."""
    on_timeline: bool
    """Whether those two times are on its owner's timeline, rather than the world's clock."""
    origin: Origin | None
    fixed: bool = False
    sent_end: int | None = None
    """On a client, `end` as the server has it."""
    revoked: int = 0
    """A bit for each ability that it granted and that was revoked since."""


class RunningRecord(NamedTuple):
    number: int
    tags: tuple[Tag, ...]
    cues: tuple[Cue, ...]
    effects: tuple[int, ...]


class GrantRecord(NamedTuple):
    level: float
    input: str | None
    source: object
    given: bool
    generation: int


class State(NamedTuple):
    """Every part is a dict of values that do not change, so that one loop finds what differs."""

    sets: dict[type[AttributeSet], bool]
    bases: dict[Member[Any], Any]
    """One that is absent is its default."""
    shown: dict[Member[Any], float]
    """Current values that differ from their bases. Empty for an audience that derives them."""
    tags: dict[str, int]
    """By key, the counts that `effects` and `running` do not account for. So too `cues`."""
    cues: dict[str, Cue]
    effects: dict[int, EffectRecord]
    running: dict[Origin, RunningRecord]
    grants: dict[GrantId, GrantRecord]

    @classmethod
    def empty(cls) -> State:
        return cls({}, {}, {}, {}, {}, {}, {}, {})


def capture(actor: Actor, audience: Audience, *, defaults: bool = False) -> State:
    """A base that is its default is left out, unless the reader may have other `defaults`."""
    state, derives = State.empty(), audience.derives
    for home, slots in actor.attributes.sets.items():
        state.sets[type(home)] = True
        for slot in slots:
            member, base = slot.member, slot.base
            if member.owner_only and not audience.owner:
                continue
            if defaults or base != member.default or type(base) is not type(member.default):
                if not (isinstance(member, Attribute) and member.meta):
                    state.bases[member._original] = base
            if not derives and slot.value != base:
                state.shown[member._original] = slot.value
    if audience.effects:
        for active in actor.effects.active:
            state.effects[active.serial] = record_of(active, audience.owner)
    if audience.owner:
        _capture_abilities(actor, state, derives)
    if derives:
        state.tags.update(actor.tags.loose)
    else:
        _capture_the_rest(actor, state)
    return state


def record_of(active: EffectInstance, for_owner: bool) -> EffectRecord:
    on_timeline = active.clock is not active.actor.runtime.clock
    origin = active.origin if on_timeline and for_owner else None
    tick = active.tick.due if active.tick and origin and active.effect.predictable else None
    end = active.expiry.due if active.expiry else None
    numbers = active.numbers if for_owner else UNTOLD
    lending = (any(lender is active for lender, _ in grant.lenders) for grant in active.grants)
    revoked = sum(1 << index for index, lends in enumerate(lending) if not lends) if active.grants else 0
    return EffectRecord(
        active.spec, numbers, active.stacks, active.inhibited, end, tick, on_timeline, origin, revoked=revoked
    )


def _capture_abilities(actor: Actor, state: State, derives: bool) -> None:
    for grants in actor.abilities.grants.values():
        for grant in grants:
            given = grant.given or any(
                not (derives and isinstance(lender, EffectInstance)) for lender, _ in grant.lenders
            )
            state.grants[grant.ability, grant.number] = GrantRecord(
                grant.level, grant.input, grant.source, given, grant.generation
            )
    if actor.peer is not None:
        for each in actor.abilities.active:
            effects = tuple(active.serial for active in each.effects if derives)
            state.running[each.id] = RunningRecord(each.grant.number, each.tags, each.cues, effects)


def _capture_the_rest(actor: Actor, state: State) -> None:
    counts = dict(actor.tags.held)
    for key, count in actor.tags.unshared.items():
        counts[key] -= count
    accounted: list[Cue] = []
    for activation in actor.abilities.active if state.running else ():
        accounted += activation.cues
        for tag in activation.rules.owned_tags + activation.tags:
            counts[tag.key] -= 1
    state.tags.update((key, count) for key, count in counts.items() if count)
    for (key, local), holders in actor.cues.holders.items():
        others = [cue for cue in holders if not any(cue is each for each in accounted)]
        if others and not local:
            state.cues[key] = others[0]
