"""A target's options."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, TypeAlias

import attrs

import gas
from abilities.interaction.act.deeds import Deed
from abilities.interaction.target.conditions import Condition
from abilities.interaction.target.query import Query
from abilities.interaction.trigger.triggers import Press, Progress, Trigger
from gas.files import FieldError, number, one_of

Runner: TypeAlias = Literal["user", "target"]


def _or_press(trigger: Trigger | None) -> Trigger:
    return Press() if trigger is None else trigger


def _frozen(conditions: Iterable[Condition]) -> tuple[Condition, ...]:
    if not isinstance(conditions, Iterable):
        raise FieldError("conditions", f"expected a list of conditions, not {conditions!r}")
    return tuple(conditions)


@attrs.frozen
class Option:
    """One thing that can be done with a target. With no `trigger` it acts at once."""

    prompt: str
    ability: type[Deed] | None = None
    trigger: Trigger = attrs.field(default=None, converter=_or_press)
    conditions: tuple[Condition, ...] = attrs.field(default=(), converter=_frozen)
    priority: int = number(0, -1000, 1000)
    """It orders one target's options, the highest first."""
    runs_on: Runner = one_of("user", Runner)
    """Whose ability it is: granted to the user, or run by the target."""
    name: str = attrs.field(default=attrs.Factory(lambda self: self.prompt, takes_self=True))
    """What a request calls it. It can stay the same while the prompt changes."""

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.prompt, str):
            raise FieldError("prompt", f"expected the text that the UI shows, not {self.prompt!r}")
        if self.ability is not None and not (
            isinstance(self.ability, type) and issubclass(self.ability, Deed)
        ):
            raise FieldError("ability", f"expected a subclass of Deed, not {self.ability!r}")
        if not isinstance(self.trigger, Trigger):
            raise FieldError("trigger", f"expected a trigger such as Hold(1), not {self.trigger!r}")
        for condition in self.conditions:
            if not isinstance(condition, Condition):
                raise FieldError("conditions", f"expected a condition such as Within(100), not {condition!r}")


def after_press(option: Option, progress: Progress, length: float = 0) -> Progress:
    """Go on from progress that is running for this option, and otherwise start afresh."""
    if progress.phase != "running" or progress.option != option.name:
        progress = Progress(option.name, length)
    return option.trigger.start(progress)


def first_progress(option: Option, hold_time: float) -> Progress:
    """A gesture is over by the time that it is asked for."""
    return (
        Progress(option.name).at(1) if option.trigger.gestures else after_press(option, Progress(), hold_time)
    )


def offered(query: Query) -> list[Option]:
    return ranked(query.interactable.options_for(query), type(query.interactable))


def ranked(options: Iterable[Option], kind: type) -> list[Option]:
    """The highest priority first. A request has only a name to go by, so no two can share one."""
    if not isinstance(options, Iterable):
        raise gas.DefinitionError(f"{kind.__name__} must offer a list of options, not {options!r}")
    by_name: dict[str, Option] = {}
    for option in options:
        if not isinstance(option, Option):
            raise gas.DefinitionError(f"{kind.__name__} offers {option!r}, which is no Option")
        if option.name in by_name:
            raise gas.DefinitionError(
                f"{kind.__name__} has two options named {option.name!r}; give one a `name` of its own"
            )
        by_name[option.name] = option
    return sorted(by_name.values(), key=lambda option: -option.priority)
