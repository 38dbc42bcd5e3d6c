"""What a call of code that is not the game's does: gas's methods and classes, and a few of Python's own."""

from __future__ import annotations

import functools
import typing
from collections.abc import Callable, Iterable
from typing import Any

from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.effects.spec import Spec
from gas._core.results import Result
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Member
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas._definitions.tag_query import all_of, any_of, none_of
from gas.graph.model import Line, Link, Offer
from gas.graph.reading.frame import Frame
from gas.graph.reading.values import (
    UNKNOWN,
    Arguments,
    Bound,
    Built,
    Instance,
    Items,
    Known,
    Method,
    Row,
    Super,
    Unknown,
    Use,
    Value,
    Values,
    item,
    leaves,
    members,
    union,
)
from gas.graph.tables import (
    APPLIES,
    COMMON_WORDS,
    CONSTRUCTORS,
    EFFECT_FIELDS,
    GRANTS,
    HANDLES,
    LAUNCHES,
    METHODS,
    SETTINGS,
    Missile,
    Parameter,
)

_TYPED_BY_ARGUMENT = ("attributes", "part", "payload_as", "source_as")
"""Methods of gas that take a class and give an instance of it."""
_CASES = ("lower", "upper", "title", "capitalize", "casefold")
NAMES = frozenset(
    {*METHODS, *_TYPED_BY_ARGUMENT, *_CASES, "of", "format", "choice", "launch"}
    | {"items", "keys", "values", "get", "pop", "copy"}
)
"""The methods that `call_method` knows."""

_LATER = ("Missile", "Zone")
"""What these do comes when they meet a walker, so it closes no cycle."""
_SUBJECTS = (str, Effect, Spec, AbilitySet)
_EFFECT_PARAMETERS = [
    Parameter(it.path, None, None, it.role)
    if isinstance(it.role, Link)
    else Parameter(it.path, None, it.role)
    for it in EFFECT_FIELDS
    if "." not in it.path
]
_RETURNS: dict[Any, Callable[[Values, Values], Values]] = {
    **dict.fromkeys(
        (list, set, frozenset, tuple, sorted, reversed, iter),
        lambda first, _: (Items(members(first)),) if first else (Row(()),),
    ),
    **dict.fromkeys((str, Tag), lambda first, _: first),
    next: lambda first, second: union([members(first), second]),
    filter: lambda _, second: (Items(members(second)),),
    enumerate: lambda first, _: (Items((Row((UNKNOWN, members(first))),)),),
    typing.cast: lambda _, second: second,
}
"""From a function's first two arguments to its result."""


def is_gas_receiver(receiver: Value) -> bool:
    kind = type(receiver.value) if isinstance(receiver, Known) else getattr(receiver, "kind", object)
    return issubclass(kind, AbilitySystem | Ability | Catalog | CueHandlers)


def call_method(method: Method, arguments: Arguments, frame: Frame, line: Line) -> Values:
    name, receiver = method.name, method.receiver
    first = arguments.find("", 0)
    if name in METHODS and (is_gas_receiver(receiver) or isinstance(receiver, Unknown | Method | Instance)):
        effects = arguments.find("effect", 0) if name == "make_spec" else ()
        for use in _uses(METHODS[name], arguments, line, name):
            if not is_gas_receiver(receiver) and name in COMMON_WORDS:
                use = _doubted(use)  # type: ignore[assignment]
            if use is not None:
                frame.note(use._replace(effect=_name_of(effects), defines=use.role is HANDLES))
        return tuple(Instance(Spec) if isinstance(it, Unknown) else it for it in effects) or (
            Instance(Result),
        )
    match name, receiver:
        case "of", Known(type() as kind) if kind in frame.reader.contents.classes:
            return (Instance(kind),)
        case _ if name in _TYPED_BY_ARGUMENT and first:
            return tuple(Instance(it.value) if _is_class(it) else Unknown() for it in first)  # type: ignore[union-attr]
        case "launch", Known(Missile()) | Instance() if _is_a_missile(receiver):
            _launch(receiver, arguments, frame, line)
        case "format", Known(str() as form):
            return (Unknown(form.partition("{")[0]),)
        case _, Known(str() as text, where) if name in _CASES:
            return (Known(getattr(text, name)(), where),)
        case "choice", _:
            return members(first)
        case "items", Known() | Items():
            return (Items((Row((members((receiver,)), item((receiver,)))),)),)
        case "keys" | "copy", Known() | Items():
            return (receiver,)
        case "values", Known() | Items():
            return (Items(item((receiver,))),)
        case "get" | "pop", Known() | Items():
            return union([item((receiver,), first or UNKNOWN), arguments.find("", 1)])
    return UNKNOWN


def call_foreign(callee: Any, arguments: Arguments, frame: Frame, line: Line) -> Values | None:
    """None if the function is not known here."""
    first, second = arguments.find("", 0), arguments.find("", 1)
    if callee is Effect:
        return _build_effect(arguments, frame, line)
    if any(callee is it for it in (all_of, any_of, none_of)):
        return (Items(union([*arguments.positional, arguments.find("*", None)])),)
    if callee is zip:
        return (Items((Row(tuple(map(members, arguments.positional))),)),)
    if callee is type and len(arguments.positional) == 1:
        return tuple(
            Known(it.kind, line) if isinstance(it, Instance) and it.exact else Unknown() for it in first
        )
    if callee is getattr:
        names = [it.value if isinstance(it, Known) and isinstance(it.value, str) else "" for it in second]
        found = [
            frame.reader.lookup.attribute(first, name, frame, line) if name else UNKNOWN for name in names
        ]
        return union([*found, arguments.find("", 2)])
    if callee is super:
        return _super(first, second, frame, line)
    if callee is functools.partial:
        return tuple(Bound(it, arguments._replace(positional=arguments.positional[1:])) for it in first)
    if str(getattr(callee, "__module__", "")).startswith("gas."):
        name = getattr(callee, "__name__", "")
        if name == "load_effects":
            frame.note(Use(GRANTS, Unknown(), line, name, defines=True))
        for use in _uses(CONSTRUCTORS.get(name, ()), arguments, line, name):
            frame.note(use._replace(defines=True), "after a wait" if name in _LATER else "at once")
        if isinstance(callee, type) and issubclass(callee, Missile):
            return (Instance(callee),)
        if callee is CueHandlers or callee is Catalog:
            frame.reader.escape(arguments.all, frame)
            return (Instance(callee),)
    return next((give(first, second) for known, give in _RETURNS.items() if known is callee), None)


def note_settings(arguments: Arguments, frame: Frame, line: Line) -> None:
    for parameter in SETTINGS if arguments.keywords else ():
        for use in _uses([parameter], arguments, line, parameter.name):
            frame.note(use)


def _is_a_missile(value: Value) -> bool:
    return issubclass(
        type(value.value) if isinstance(value, Known) else getattr(value, "kind", object), Missile
    )


def _launch(missile: Value, arguments: Arguments, frame: Frame, line: Line) -> None:
    """What it carries counts as the launcher's doing too, since that is whose effect it is."""
    carried = arguments.find("spec", 2)
    if isinstance(missile, Known):
        frame.note(Use(LAUNCHES, missile, line, "launch", sure=missile.line is not None))
        carried = carried or (Known(missile.value.effect, missile.line),)
    for use in _uses(METHODS["apply"], Arguments((carried,)), line, "launch"):
        frame.note(use, "after a wait")


def _uses(parameters: Iterable[Parameter], arguments: Arguments, line: Line, via: str) -> Iterable[Use]:
    for name, position, for_tag, for_definition in parameters:
        given = arguments.find(name, position) or (UNKNOWN if arguments.open and position is not None else ())
        for value in leaves(given):
            real = value.value if isinstance(value, Known) else None
            if isinstance(real, Spec):
                value, real = Known(real.effect, line), real.effect
            if isinstance(value, Known):
                is_ability = isinstance(real, type) and issubclass(real, Ability)
                is_definition = is_ability or isinstance(real, Effect | Member)
                role = for_tag if isinstance(real, str) else for_definition if is_definition else None
                if role is not None:
                    # A tag is mended where it is spelt, and any other mistake at the call.
                    where = value.line if isinstance(real, str) and value.line else line
                    yield Use(role, value, where, via, sure=value.line is not None)
            elif isinstance(value, Built):
                if for_definition is not None:
                    yield Use(for_definition, value, line, via)
            elif not isinstance(value, Instance) or issubclass(value.kind, _SUBJECTS):
                # It may be a tag or a definition. Only a tag that is offered can explain one that is asked about.
                is_no_tag = isinstance(value, Instance) and not issubclass(value.kind, str)
                unknown = value if isinstance(value, Unknown) else Unknown()
                if for_definition is not None and not unknown.prefix:
                    yield Use(for_definition, unknown, line, via)
                if for_tag is not None and not is_no_tag:
                    if isinstance(for_tag, Offer) or for_definition is None or unknown.prefix:
                        yield Use(for_tag, unknown, line, via)


def _doubted(use: Use) -> Use | None:
    """The call is to an object of unknown type, and other classes have such a method too."""
    if isinstance(use.value, Unknown):
        return use if use.role is APPLIES or isinstance(use.role, Offer) else None
    if isinstance(use.value, Known) and isinstance(text := use.value.value, str):
        return use._replace(sure=use.sure and "." in text and use.via not in ("remove", "on"))
    return use


def _build_effect(arguments: Arguments, frame: Frame, line: Line) -> Values:
    made = tuple(
        Built(it.value) if isinstance(it, Known) and isinstance(it.value, str) else Instance(Effect)
        for it in arguments.find("name", 0) or UNKNOWN
    )
    for each in made:
        if isinstance(each, Built):
            frame.note(Use(None, each, line, "Effect", defines=True, effect=each.name))
    for parameter in _EFFECT_PARAMETERS:
        for use in _uses([parameter], arguments, line, parameter.name):
            # With no name, only what it offers can be told apart from the code's own doing.
            if _name_of(made) or isinstance(use.role, Offer):
                frame.note(use._replace(defines=True, effect=_name_of(made)))
    if arguments.open:
        frame.note(Use(GRANTS, Unknown(), line, "Effect", defines=True, effect=_name_of(made)))
    return made


def _super(first: Values, second: Values, frame: Frame, line: Line) -> Values:
    function = frame.function
    parameters = [*function.args.posonlyargs, *function.args.args] if function else []
    homes = first or frame.find("__class__", line)
    selves = second or (frame.find(parameters[0].arg, line) if parameters else ())
    found = [Super(home.value, it) for home in homes if _is_class(home) for it in selves]  # type: ignore[union-attr]
    return tuple(found) or UNKNOWN


def _name_of(effects: Values) -> str | None:
    match effects:
        case (Built(name),) | (Known(Effect(name=name)),):
            return name
    return None


def _is_class(value: Value) -> bool:
    return isinstance(value, Known) and isinstance(value.value, type)
