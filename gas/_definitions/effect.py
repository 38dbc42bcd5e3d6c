"""The definition of an effect."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Final, Literal, NamedTuple, TypeAlias, TypeVar, get_args

import attrs

from gas._base.clock import to_flicks
from gas._base.errors import DefinitionError, check_choice, finite, suggest
from gas._base.sites import Site, sites_in_ability
from gas._definitions.attributes import Attribute
from gas._definitions.code import Code
from gas._definitions.components import EffectComponent
from gas._definitions.magnitudes import (
    FromAttribute,
    Magnitude,
    MagnitudeLike,
    captures_of,
    to_magnitude,
)
from gas._definitions.modifiers import Execution, Modifier
from gas._definitions.tag import Tag, folded, freeze_tags
from gas._definitions.tag_query import TagQuery, needing_all, needing_any

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability
    from gas._core.effects.spec import Inputs
    from gas.files.places import Place

T = TypeVar("T")

INFINITE: Final = math.inf
"""The duration of an effect that lasts until it is removed."""
MIN_PERIOD: Final = 0.001
MAX_SECONDS: Final = 1e9
"""The longest finite duration or period, about 32 years. Flicks of it fit the wire's 64 bits."""

Write: TypeAlias = tuple[Attribute, int, float]
"""One change of a base: the attribute, an op's index and an amount."""
StackBy: TypeAlias = Literal["target", "source"]
Expiry: TypeAlias = Literal["clear", "one", "refresh"]
Resume: TypeAlias = Literal["keep_phase", "restart", "execute"]
OnRemoval: TypeAlias = Literal["cancel", "finish", "keep"]


class Numbers(NamedTuple):
    """A spec's magnitudes, resolved for one target. Times are in flicks; None is for ever, or never."""

    magnitudes: tuple[float, ...]
    muted: int
    """A bit for each modifier whose tag requirements fail."""
    duration: int | None
    period: int | None


def several(given: object) -> tuple[Any, ...]:
    """One thing or several as a tuple. A string is one thing."""
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def freeze(given: T | Iterable[T], kind: type[T]) -> tuple[T, ...]:
    """As `several`, each of the right kind."""
    items = several(given)
    for item in items:
        if not isinstance(item, kind):
            raise DefinitionError(f"expected {kind.__name__}, not {item!r}")
    return items


def _effects(given: Effect | Iterable[Effect]) -> tuple[Effect, ...]:
    return freeze(given, Effect)


@attrs.frozen
class Stacking:
    """How repeated applications of an effect combine into one active effect with a count of stacks."""

    by: StackBy = "target"
    """`target` keeps one stack on the target, and `source` one for each source."""
    limit: int | None = None
    """The most stacks, or None for no limit."""
    refresh: bool = True
    """Whether an application restarts the duration."""
    reset_period: bool = True
    """Whether an application restarts the period."""
    expiry: Expiry = "clear"
    """What an expiry does: `clear` all stacks, take `one` and restart the duration, or only `refresh` the duration."""
    overflow: tuple[Effect, ...] = attrs.field(default=(), converter=_effects)
    """The effects that an application at the limit applies."""
    deny_overflow: bool = False
    """Whether an application at the limit is refused, and so refreshes nothing."""
    clear_on_overflow: bool = False
    """Whether an application at the limit removes the stack."""

    def __attrs_post_init__(self) -> None:
        check_choice("Stacking's `by`", self.by, get_args(StackBy))
        check_choice("Stacking's `expiry`", self.expiry, get_args(Expiry))
        if self.limit is not None and (type(self.limit) is not int or self.limit < 1):
            raise DefinitionError(f"a stack limit is a whole number from 1, or None, not {self.limit!r}")
        if self.limit is None and (self.overflow or self.deny_overflow or self.clear_on_overflow):
            raise DefinitionError("a stack with no limit never overflows; give it a limit")


@attrs.frozen
class GrantedAbility:
    """An ability that an effect or an ability set grants, with its level and input."""

    ability: type[Ability]
    level: float | None = None
    """By default, the level of what grants it."""
    input: str | None = None
    """By default, the ability's own input."""
    on_removal: OnRemoval = "cancel"
    """What the effect's removal does: `cancel` and revoke the ability, let it `finish` first, or `keep` it."""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.ability, type) or not hasattr(self.ability, "_rules"):
            raise DefinitionError(f"expected an Ability class, not {self.ability!r}")
        check_choice("on_removal", self.on_removal, get_args(OnRemoval))
        if self.level is not None:
            finite("a level", self.level, DefinitionError)


def freeze_grants(given: Iterable[type[Ability] | GrantedAbility]) -> tuple[GrantedAbility, ...]:
    return tuple(
        each if isinstance(each, GrantedAbility) else GrantedAbility(each) for each in several(given)
    )


def _seconds(given: MagnitudeLike | None) -> Magnitude | None:
    return given if given is None or given == INFINITE else to_magnitude(given)


def _modifiers(given: Modifier | Iterable[Modifier]) -> tuple[Modifier, ...]:
    return freeze(given, Modifier)


def _executions(
    given: Iterable[Execution | Callable[[Inputs], Iterable[object] | None]],
) -> tuple[Execution, ...]:
    return freeze([Execution(each) if callable(each) else each for each in several(given)], Execution)


def _components(given: EffectComponent | Iterable[EffectComponent]) -> tuple[EffectComponent, ...]:
    for component in (components := freeze(given, EffectComponent)):
        kind = type(component)
        if "__attrs_attrs__" not in vars(kind) or kind.__hash__ is None:
            raise DefinitionError(f"the component {kind.__name__} must be decorated with @attrs.frozen")
        for name in vars(kind):
            if (
                name.startswith("on_")
                and callable(getattr(component, name))
                and not hasattr(EffectComponent, name)
            ):
                raise DefinitionError(
                    f"{kind.__name__}.{name} is no hook{suggest(name, vars(EffectComponent))}"
                )
    return components


def _derived() -> Any:
    return attrs.field(init=False, eq=False, repr=False)


@attrs.frozen(repr=False, cache_hash=True)
class Effect:
    """An immutable description of a change to an actor's attributes, tags and abilities.

    With no `duration` it is instant, and changes base values once. With one, it changes current values while it
    lasts. With a `period` too, it changes base values at each period. Equal definitions count as one effect.
    """

    name: str
    """Its name in traces, saves and messages. A catalog holds one effect for each name."""
    duration: Magnitude | None = attrs.field(default=None, converter=_seconds)
    """The seconds that it lasts, `gas.INFINITE`, or None for an instant effect."""
    period: Magnitude | None = attrs.field(default=None, converter=_seconds)
    """The seconds between executions, at least 0.001. It needs a `duration`."""
    execute_on_apply: bool = True
    """Whether a periodic effect also executes when it is applied."""
    modifiers: tuple[Modifier, ...] = attrs.field(default=(), converter=_modifiers)
    executions: tuple[Execution, ...] = attrs.field(default=(), converter=_executions)
    """Calculations that output modifiers whenever an instant or periodic effect executes."""
    tags: tuple[Tag, ...] = attrs.field(default=(), converter=freeze_tags, eq=folded)
    """The tags that describe the effect. The target does not get them."""
    granted_tags: tuple[Tag, ...] = attrs.field(default=(), converter=freeze_tags, eq=folded)
    """The target has these while the effect is active."""
    granted_abilities: tuple[GrantedAbility, ...] = attrs.field(default=(), converter=freeze_grants)
    """The target has these abilities while the effect is active."""
    cues: tuple[Tag, ...] = attrs.field(default=(), converter=freeze_tags, eq=folded)
    """The tags of the cues that it plays: once for each execution, and for as long as it lasts."""
    stacking: Stacking | None = None
    """How repeated applications combine. With None, each is separate."""
    apply_if: TagQuery | None = attrs.field(default=None, converter=needing_all)
    """It is refused unless the target's tags match. Plain tags mean all of them."""
    active_if: TagQuery | None = attrs.field(default=None, converter=needing_all)
    """It is inhibited while the target's tags do not match. Plain tags mean all of them."""
    remove_if: TagQuery | None = attrs.field(default=None, converter=needing_any)
    """It is refused, or removed, when the target's tags match. Plain tags mean any of them."""
    removes: TagQuery | None = attrs.field(default=None, converter=needing_any)
    """Once applied, it removes other effects whose tags or granted tags match. Plain tags mean any of them."""
    immune_to: TagQuery | None = attrs.field(default=None, converter=needing_any)
    """While active, it refuses effects whose tags or granted tags match. Plain tags mean any of them."""
    chance: Magnitude = attrs.field(default=1.0, converter=to_magnitude)
    """The chance that it is applied, from 0 to 1. A client does not predict an effect with a chance below 1."""
    check: Callable[[Inputs], bool] | None = attrs.field(default=None, eq=Code)
    """A last test before it is applied. If this returns false, the effect is refused."""
    on_resume: Resume = "keep_phase"
    """What the period does when an inhibition ends: `keep_phase`, `restart`, or `execute` at once and restart."""
    on_apply: tuple[Effect, ...] = attrs.field(default=(), converter=_effects)
    """Further effects to apply with this one. They get its source, level, values and context."""
    on_expire: tuple[Effect, ...] = attrs.field(default=(), converter=_effects)
    """Further effects to apply when its time runs out."""
    on_remove: tuple[Effect, ...] = attrs.field(default=(), converter=_effects)
    """Further effects to apply when it is removed before its time."""
    predictable: bool = False
    """Whether the owner's client runs the periods of this effect too, when it predicted the effect."""
    moves: bool = False
    """Whether it changes how its target moves.

    Such an effect is timed on the owner's timeline whoever applies it, so that the client can predict its end.
    Modifying an attribute that is declared with `moves` has the same result.
    """
    blocks: tuple[Tag, ...] = attrs.field(default=(), converter=freeze_tags, eq=folded, kw_only=True)
    """Abilities with these tags cannot start while it is active."""
    cancels: tuple[Tag, ...] = attrs.field(default=(), converter=freeze_tags, eq=folded, kw_only=True)
    """Abilities with these tags are cancelled when it is applied."""
    immune_to_source: TagQuery | None = attrs.field(default=None, converter=needing_any, kw_only=True)
    """It refuses effects whose source has these tags. With `immune_to` as well, both must match."""
    on_immune: tuple[Effect, ...] = attrs.field(default=(), converter=_effects, kw_only=True)
    """Applied in place of each effect that its immunity refuses, with that one as the context's `causer`."""
    components: tuple[EffectComponent, ...] = attrs.field(default=(), converter=_components, kw_only=True)
    """A game's own data and behaviour for this effect."""
    place: Place | None = attrs.field(default=None, eq=False, kw_only=True)
    """Where it is written, if `load_effects` read it: `place.path` and `place.line`."""

    _captures: tuple[FromAttribute, ...] = _derived()
    _constants: tuple[float, ...] | None = _derived()
    """The modifiers' magnitudes, if all are numbers and none requires tags."""
    _watched: frozenset[str] = _derived()
    """The keys of the target's tags on which an active instance depends."""
    _guarded: bool = _derived()
    _is_consulted: bool = _derived()
    """Whether an active instance has a say in what else happens: it follows tags, is an immunity, or blocks."""
    _moves: bool = _derived()
    _private: bool = _derived()
    """It captures an owner-only attribute, which its magnitudes could give away."""
    _simple: bool = _derived()
    """It has only numbers, modifiers and tags, so most of an application can be skipped."""
    _built_at: Site | None = _derived()
    """The line that built it, if a running ability did."""
    _writes: tuple[Write, ...] | None = _derived()
    """What one execution writes, if that is always the same."""
    _numbers: Numbers = _derived()
    """As far as they are plain numbers. They are those of every application of a simple effect."""

    def __attrs_post_init__(self) -> None:
        self._check()
        modifiers = self.modifiers
        magnitudes = [self.duration, self.period, self.chance, *(each.magnitude for each in modifiers)]
        magnitudes += [change.magnitude for each in self.executions for _, change in each.adjustments]
        captures = [capture for magnitude in magnitudes for capture in captures_of(magnitude)]
        captures += [capture for each in self.executions for capture in each.captures]
        queries = [self.active_if, self.remove_if, *(each.target_tags for each in modifiers)]
        constant = all(
            isinstance(each.magnitude, float) and not (each.source_tags or each.target_tags)
            for each in modifiers
        )
        guarded = bool(self.apply_if or self.remove_if or self.check or self.chance != 1 or self.components)
        extras = self.period or self.executions or self.granted_abilities or self.cues or self.stacking
        vetoes = self.immune_to or self.immune_to_source or self.blocks
        relations = self.on_apply or self.active_if or self.removes or self.cancels or vetoes
        fixed = self.duration if isinstance(self.duration, float) else None
        flicks = None if fixed is None or fixed == INFINITE else to_flicks(fixed)
        period = to_flicks(self.period) if isinstance(self.period, float) else None
        constants: Any = tuple(each.magnitude for each in modifiers) if constant else None
        writes = tuple((each.attribute, each._code, each.magnitude) for each in modifiers)
        derived = {
            "_captures": tuple(dict.fromkeys(captures)),
            "_constants": constants,
            "_built_at": next(iter(sites_in_ability()), None),
            "_writes": writes if constant and not self.executions else None,
            "_numbers": Numbers(constants, 0, flicks, period),
            "_watched": frozenset(tag.key for query in queries if query for tag in query.tags),
            "_guarded": guarded,
            "_is_consulted": bool(vetoes or any(queries)),
            "_moves": self.moves or any(each.attribute.moves for each in modifiers),
            "_private": any(capture.attribute.owner_only for capture in captures),
            "_simple": constant and fixed == self.duration and not (guarded or extras or relations),
        }
        for name, value in derived.items():
            object.__setattr__(self, name, value)

    def component(self, kind: type[T]) -> T | None:
        """Return the first of its components that is of this class, or None."""
        return next((it for it in self.components if isinstance(it, kind)), None)

    def __repr__(self) -> str:
        return f"Effect({self.name!r})"

    def _check(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise DefinitionError(f"an effect's first argument is its name, not {self.name!r}")
        check_choice(f"on_resume of {self}", self.on_resume, get_args(Resume))
        fault = self._fault()
        if fault:
            raise DefinitionError(f"the effect {self.name!r} {fault}")

    def _fault(self) -> str | None:
        duration, period = self.duration, self.period
        if self.stacking is not None and not isinstance(self.stacking, Stacking):
            return f"needs a Stacking for `stacking`, not {self.stacking!r}"
        if self.check is not None and not callable(self.check):
            return f"needs a function for `check`, not {self.check!r}"
        if isinstance(self.chance, float) and not 0 <= self.chance <= 1:
            return f"has a chance of {self.chance:g}; it must be from 0 to 1"
        if self.on_immune and not (self.immune_to or self.immune_to_source):
            return "has `on_immune`, but no `immune_to` or `immune_to_source`"
        if duration is None:
            lasting = ("period", "stacking", "granted_tags", "granted_abilities", "active_if", "remove_if")
            for field in (*lasting, "immune_to", "immune_to_source", "blocks", "on_expire", "on_remove"):
                if getattr(self, field) not in (None, ()):
                    return f"is instant, so it cannot have `{field}`; give it a duration"
            return None
        if isinstance(duration, float) and not (0 < duration <= MAX_SECONDS or duration == INFINITE):
            return f"has a duration of {duration:g}; give seconds above 0, gas.INFINITE, or none if instant"
        if isinstance(period, float) and not MIN_PERIOD <= period <= MAX_SECONDS:
            return f"has a period of {period:g}; it must be finite, and at least {MIN_PERIOD} s"
        if period is None and self.executions:
            return "lasts but has no period, so its executions would never run"
        if period is None and any(each.attribute.meta for each in self.modifiers):
            return "lasts but has no period, so it cannot modify a meta attribute"
        return None

    def _mentions(self) -> list[Tag]:
        queries = [self.apply_if, self.active_if, self.remove_if, self.removes, self.immune_to]
        queries += [self.immune_to_source, *(capture.effects for capture in self._captures)]
        queries += [query for each in self.modifiers for query in (each.source_tags, each.target_tags)]
        asked = (tag for query in queries if query for tag in query.tags)
        return [*self.tags, *self.granted_tags, *self.cues, *self.blocks, *self.cancels, *asked]

    def _renamed(self, rename: Callable[[str], Tag]) -> Effect:
        """The same effect with each tag as a registry has it."""

        def query(asked: TagQuery | None) -> TagQuery | None:
            return asked and asked._renamed(rename)

        def modifier(old: Modifier) -> Modifier:
            return attrs.evolve(old, source_tags=query(old.source_tags), target_tags=query(old.target_tags))

        changes: dict[str, Any] = {"modifiers": map(modifier, self.modifiers)}
        for field in ("tags", "granted_tags", "cues", "blocks", "cancels"):
            changes[field] = [rename(tag) for tag in getattr(self, field)]
        for field in ("apply_if", "active_if", "remove_if", "removes", "immune_to", "immune_to_source"):
            changes[field] = query(getattr(self, field))
        return attrs.evolve(self, **changes)
