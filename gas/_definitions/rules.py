"""An ability's class fields, checked and frozen when the class is made."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import attrs

from gas._base.errors import DefinitionError, check_choice, finite, nearest, suggest
from gas._definitions.effect import Effect, several
from gas._definitions.events import Trigger
from gas._definitions.tag import Tag, freeze_tags, keys_of

if TYPE_CHECKING:
    from gas._core.abilities.ability import Ability

NetPolicy: TypeAlias = Literal["predicted", "local", "server", "server_initiated"]
Security: TypeAlias = Literal[
    "client_or_server", "server_only_execution", "server_only_termination", "server_only"
]
Instancing: TypeAlias = Literal["per_actor", "per_activation"]

TAG_FIELDS = (
    *("tags", "owned_tags", "required_tags", "blocked_tags"),
    *("source_required_tags", "source_blocked_tags", "target_required_tags", "target_blocked_tags"),
    *("blocks", "cancels", "cancelled_by"),
)
if sys.version_info >= (3, 14):  # annotations are lazy, and may name what is not defined yet
    from annotationlib import Format, get_annotations

    _UNEVALUATED: dict[str, Any] = {"annotation_format": Format.FORWARDREF}

    def _annotations_of(cls: type) -> dict[str, Any]:
        return get_annotations(cls, format=Format.FORWARDREF)
else:
    _UNEVALUATED: dict[str, Any] = {}
    _annotations_of = inspect.get_annotations


FIELDS = (
    *TAG_FIELDS,
    *("name", "cost", "cooldown", "charges", "input", "repeat", "buffer", "triggers", "passive"),
    *("net", "security", "instancing", "retrigger"),
)
OVERRIDABLE = ("activate", "after_load", "can_activate", "set_by_caller")
_UNREALS = {
    "net_policy": "net",
    "net_execution_policy": "net",
    "security_policy": "security",
    "net_security_policy": "security",
    "instancing_policy": "instancing",
    "cancel_abilities_with_tag": "cancels",
    "block_abilities_with_tag": "blocks",
    "activate_ability": "activate",
    "can_activate_ability": "can_activate",
}


class Cost:
    """A game's own cost, such as ammunition. To be predicted, it pays from attributes or replicated fields."""

    def can_pay(self, ability: Ability) -> bool:
        """Override this to say whether the ability's owner can pay. It must change nothing."""
        raise NotImplementedError

    def pay(self, ability: Ability) -> None:
        """Override this to take the payment. `commit` calls it once every cost can be paid."""
        raise NotImplementedError


@attrs.frozen(eq=False)
class Rules:
    name: str
    tags: tuple[Tag, ...]
    owned_tags: tuple[Tag, ...]
    required_tags: tuple[Tag, ...]
    blocked_tags: tuple[Tag, ...]
    source_required_tags: tuple[Tag, ...]
    source_blocked_tags: tuple[Tag, ...]
    target_required_tags: tuple[Tag, ...]
    target_blocked_tags: tuple[Tag, ...]
    blocks: tuple[Tag, ...]
    cancels: tuple[Tag, ...]
    cancelled_by: tuple[Tag, ...]
    cost_effects: tuple[Effect, ...]
    own_costs: tuple[Cost, ...]
    cooldown: Effect | None
    charges: int
    input: str | None
    repeat: bool
    buffer: float
    triggers: tuple[Trigger, ...]
    passive: bool
    net: NetPolicy
    client_starts: bool
    client_cancels: bool
    per_actor: bool
    retrigger: bool
    has_check: bool
    keys: frozenset[str] = attrs.field(init=False, default=attrs.Factory(lambda it: keys_of(it.tags), True))
    """What the ability's `tags` match."""

    def adopted(self, tag: Callable[[str], Tag], effect: Callable[[Effect], Effect]) -> Rules:
        """The same rules, with each tag and effect as one world knows it."""
        changes: dict[str, Any] = {field: tuple(map(tag, getattr(self, field))) for field in TAG_FIELDS}
        return attrs.evolve(
            self,
            cost_effects=tuple(map(effect, self.cost_effects)),
            cooldown=self.cooldown and effect(self.cooldown),
            triggers=tuple(Trigger(tag(each.tag), each.when) for each in self.triggers),
            **changes,
        )


def compile_rules(cls: type[Ability], base: type) -> Rules:
    try:
        _check_names(cls, base)
        return _compile(cls)
    except DefinitionError as error:
        raise DefinitionError(f"the ability {cls.__name__}: {error}") from None


def _compile(cls: type[Ability]) -> Rules:
    if not inspect.iscoroutinefunction(cls.activate):
        raise DefinitionError("`activate` must be written `async def`, and must not yield")
    for name in OVERRIDABLE:
        _check_method(name, getattr(cls, name))
    for flag in ("passive", "repeat", "retrigger"):
        if type(getattr(cls, flag)) is not bool:
            raise DefinitionError(f"`{flag}` is True or False, not {getattr(cls, flag)!r}")
    cls.name = vars(cls).get("name", cls.__name__)
    names = [cls.name] if cls.input is None else [cls.name, cls.input]
    if not all(isinstance(name, str) and name for name in names):
        raise DefinitionError("`name` and `input` must be strings, and not empty")
    check_choice("`net`", cls.net, get_args(NetPolicy))
    check_choice("`instancing`", cls.instancing, get_args(Instancing))
    if finite("`buffer`", cls.buffer, DefinitionError) < 0:
        raise DefinitionError("`buffer` is in seconds, and cannot be negative")
    tags = {field: _tags(cls, field) for field in TAG_FIELDS}
    tags["blocked_tags"] = freeze_tags(tags["blocked_tags"] + tags["cancelled_by"])
    triggers = tuple(
        each if isinstance(each, Trigger) else Trigger(each) for each in several(cls.triggers or ())
    )
    if triggers:
        cls.triggers = triggers
    costs = _costs(cls)
    # What starts by itself is the server's to start and to stop, unless a player has a button for it.
    automatic = (cls.passive or triggers) and cls.input is None and cls.net != "local"
    security = cls.security or ("server_only" if automatic else "client_or_server")
    check_choice("`security`", security, get_args(Security))
    rules = Rules(
        name=cls.name,
        cost_effects=tuple(cost for cost in costs if isinstance(cost, Effect)),
        own_costs=tuple(cost for cost in costs if isinstance(cost, Cost)),
        cooldown=_cooldown(cls),
        charges=cls.charges,
        input=cls.input,
        repeat=cls.repeat,
        buffer=cls.buffer,
        triggers=triggers,
        passive=cls.passive,
        net=cls.net,
        client_starts=security in ("client_or_server", "server_only_termination"),
        client_cancels=security in ("client_or_server", "server_only_execution"),
        per_actor=cls.instancing == "per_actor",
        retrigger=cls.retrigger,
        has_check=sum("can_activate" in vars(parent) for parent in cls.__mro__) > 1,
        **tags,
    )
    _check_policies(rules)
    return rules


def _check_method(name: str, method: Any) -> None:
    if not callable(method):
        raise DefinitionError(f"`{name}` is a method, not {method!r}")
    if name != "activate" and inspect.iscoroutinefunction(method):
        raise DefinitionError(f"`{name}` must answer at once, so it cannot be async")
    try:
        inspect.signature(method, **_UNEVALUATED).bind(None)
    except TypeError:
        raise DefinitionError(f"`{name}` takes only `self`; a triggering event is in `self.event`") from None


def _tags(cls: type[Ability], field: str) -> tuple[Tag, ...]:
    try:
        tags = freeze_tags(getattr(cls, field))
    except DefinitionError as error:
        raise DefinitionError(f"in `{field}`, {error}") from None
    if any(field in vars(parent) and vars(parent)[field] != () for parent in cls.__mro__):
        setattr(cls, field, tags)
    return tags


def _costs(cls: type[Ability]) -> tuple[Effect | Cost, ...]:
    costs = several(() if cls.cost is None else cls.cost)
    for cost in costs:
        if not isinstance(cost, Effect | Cost):
            raise DefinitionError(f"`cost` takes an instant Effect, a Cost or a list of them, not {cost!r}")
        if isinstance(cost, Cost) and (type(cost).can_pay is Cost.can_pay or type(cost).pay is Cost.pay):
            raise DefinitionError(f"the cost {type(cost).__name__} must define `can_pay` and `pay`")
        if isinstance(cost, Effect) and cost.duration is not None:
            raise DefinitionError(f"the cost {cost.name!r} must be instant")
    return costs


def _cooldown(cls: type[Ability]) -> Effect | None:
    cooldown = cls.cooldown
    if type(cls.charges) is not int or cls.charges < 1:
        raise DefinitionError(f"`charges` is a whole number from 1, not {cls.charges!r}")
    if cooldown is None:
        if cls.charges > 1:
            raise DefinitionError("`charges` needs a cooldown, which is the time that one takes to refill")
        return None
    if not isinstance(cooldown, Effect):
        message = f"`cooldown` is an Effect with a duration and a granted tag, not {cooldown!r}"
        if isinstance(cooldown, list | tuple):
            message += "; for a second one, apply its effect and list its tag in `blocked_tags`"
        raise DefinitionError(message)
    if not cooldown.granted_tags:
        raise DefinitionError(f"the cooldown {cooldown.name!r} grants no tag, so it would block nothing")
    if cls.charges > 1 and cooldown.stacking is not None:
        raise DefinitionError("each spent charge is an instance of the cooldown, so leave out its `stacking`")
    return cooldown


def _check_policies(rules: Rules) -> None:
    if rules.net == "local" and not (rules.client_starts and rules.client_cancels):
        raise DefinitionError("a local ability never runs on the server, so `security` cannot leave it to it")
    if rules.net == "local" and (rules.cost_effects or rules.own_costs or rules.cooldown):
        raise DefinitionError("a local ability never reaches the server, so it can have no cost or cooldown")
    if rules.retrigger and not rules.per_actor:
        raise DefinitionError("`retrigger` restarts one instance, so it contradicts 'per_activation'")
    if rules.input is not None and not rules.client_starts:
        raise DefinitionError("it has an `input`, but its `security` does not let a player start it")
    if impossible := [tag for tag in rules.required_tags if any(map(tag.matches, rules.blocked_tags))]:
        raise DefinitionError(f"it both requires {impossible[0]!r} and is blocked by it")


def _check_names(cls: type, base: type) -> None:
    """A class may have fields of its own, so only those that look like one of ours are mistakes."""
    for holder in cls.__mro__:
        if holder is cls or not (issubclass(holder, base) or issubclass(base, holder)):
            for name, value in tuple(vars(holder).items()):  # reading its annotations adds to it
                if name not in FIELDS and name not in OVERRIDABLE and not name.startswith("_"):
                    _check_name(holder, base, name, value)


def _check_name(cls: type, base: type, name: str, value: object) -> None:
    if hasattr(base, name):
        raise DefinitionError(f"`{name}` would hide Ability.{name}; choose another name")
    if name in _annotations_of(cls) or any(hasattr(parent, name) for parent in cls.__bases__):
        return
    is_method = inspect.isfunction(value)
    ours, word = OVERRIDABLE if is_method else FIELDS, name.lower()
    near = [_UNREALS[word]] if word in _UNREALS else []
    near += nearest(word, ours, cutoff=0.91 if is_method else 0.8)
    near += [each for each in ours if sorted(each) == sorted(word) and len(word) > 3]
    if near or (name.endswith("_tags") and isinstance(value, str | list | tuple)):
        hint = f"; did you mean {near[0]!r}?" if near else suggest(name, TAG_FIELDS)
        own = "" if is_method else " (If it is your own, give it a type annotation.)"
        raise DefinitionError(f"an ability has no `{name}`{hint}{own}")
