"""A game's rules for who is told what."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import attrs

from gas._base.errors import DefinitionError, finite
from gas._definitions.attributes import Attribute, AttributeSet, Member, Replicated, limit_field
from gas._definitions.effect import Effect
from gas._definitions.magnitudes import FromAttribute
from gas._definitions.tag import Tag, Tags, freeze_tags

if TYPE_CHECKING:
    from gas._core.system import AbilitySystem
    from gas._world import World

Secret: TypeAlias = "Member[Any] | type[AttributeSet] | Effect | str"
SightChange: TypeAlias = "AbilitySystem | tuple[AbilitySystem, AbilitySystem]"
"""A viewer and an actor, or one actor for all the pairs that it is in."""


class Team(AttributeSet):
    """The attribute set that puts an actor on a side.

    Under a `Visibility`, the actors of one side share what they see.
    """

    side: Replicated[str] = Replicated("")
    """The team's name. With none, the actor is a team of its own, together with its player's other such actors."""


class SightRule(ABC):
    """A `rule` whose answers are kept until it says that they may have changed, so that a tick costs what changed.

    Servers may share one, so it keeps in the world whatever it needs to remember.
    """

    @abstractmethod
    def __call__(self, viewer: AbilitySystem, actor: AbilitySystem) -> object:
        """Return whether the viewer can see the actor."""

    def prepare(self, world: World) -> None:  # noqa: B027 - most rules need none
        """Do any slow work that the rule needs. A server calls it as it starts, before its first tick."""

    def covers(self, actor: AbilitySystem) -> bool:
        """Return whether the rule can hide this actor at all. It is asked when the actor's state changes."""
        return True

    def changed(self, world: World, actors: Iterable[AbilitySystem]) -> Iterable[SightChange]:
        """Return what to ask about again, at the end of each tick. `actors` have moved, or changed their state."""
        return actors


class View(IntEnum):
    """How a player stands to an actor."""

    OTHER = 0
    OWNER = 1
    TEAM = 2


class Secrets(NamedTuple):
    """What one view is not told of. Tags are keys, and cover their children; effects are names."""

    members: frozenset[Member[Any]] = frozenset()
    tags: frozenset[str] = frozenset()
    effects: frozenset[str] = frozenset()

    def hides_effect(self, name: str, tags: Iterable[Tag]) -> bool:
        return name in self.effects or any(not self.tags.isdisjoint(tag.path) for tag in tags)

    def hides_capture(self, capture: FromAttribute) -> bool:
        """Whether it reads a secret value, or chooses its effects by what may be a secret tag."""
        if capture.effects is None or capture.attribute in self.members:
            return capture.attribute in self.members
        return any(
            tag.matches(secret) or Tag(secret).matches(tag)
            for secret in self.tags
            for tag in capture.effects.tags
        )


def _secrets(given: Secret | Iterable[Secret]) -> tuple[Member[Any] | Effect | Tag, ...]:
    found: list[Member[Any] | Effect | Tag] = []
    for each in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        if isinstance(each, type) and issubclass(each, AttributeSet):
            found += [member._original for member in each.members.values()]
        elif isinstance(each, Member | Effect | str):
            found.append(
                each._original if isinstance(each, Member) else Tag(each) if isinstance(each, str) else each
            )
        else:
            raise DefinitionError(
                f"a secret is an attribute, field, attribute set, effect or tag, not {each!r}"
            )
    return tuple(found)


def _tags(given: Tags) -> tuple[Tag, ...]:
    return freeze_tags(given)


@attrs.frozen(kw_only=True)
class Visibility:
    """Rules for which actors each client is told of, and what of them. A player is always told of its own team."""

    radius: float | None = None
    """An actor with a place comes into view within this distance of one of the viewer's team. None is no limit."""
    margin: float | None = None
    """How much farther it must go to leave the view. By default a tenth of the radius."""
    hidden_by: tuple[Tag, ...] = attrs.field(default=(), converter=_tags)
    """Only its own team is told of an actor that has one of these tags."""
    revealed_by: tuple[Tag, ...] = attrs.field(default=(), converter=_tags)
    """An actor that has one of these tags is not hidden by `hidden_by`."""
    team_only: tuple[Member[Any] | Effect | Tag, ...] = attrs.field(default=(), converter=_secrets)
    """The attributes, fields, sets, effects and tags (with their children) that only the actor's team is told."""
    server_only: tuple[Member[Any] | Effect | Tag, ...] = attrs.field(default=(), converter=_secrets)
    """The attributes, fields, sets, effects and tags (with their children) that no client is told."""
    rule: Callable[[AbilitySystem, AbilitySystem], object] | None = None
    """Whether one of the viewer's team can see an actor that the other rules allow.

    A plain function is asked at every tick, and a `SightRule` only about what has changed.
    """

    def __attrs_post_init__(self) -> None:
        if self.radius is not None and finite("a radius", self.radius, DefinitionError) <= 0:
            raise DefinitionError(f"a radius is above 0, or None for no limit, not {self.radius:g}")
        if self.margin is not None and finite("a margin", self.margin, DefinitionError) < 0:
            raise DefinitionError(f"a margin cannot be below 0, as {self.margin:g} is")
        if self.rule is not None and (isinstance(self.rule, type) or not callable(self.rule)):
            raise DefinitionError(
                f"`rule` is a function of a viewer and an actor, or an instance of a SightRule, not {self.rule!r}"
            )
        secret = {it for it in self.server_only if isinstance(it, Member)}
        for limit in secret:
            for member in limit._declared_in.members.values():  # type: ignore[attr-defined]
                limits = map(limit_field, (member.min, member.max)) if isinstance(member, Attribute) else ()
                if limit.field in limits and member._original not in secret:
                    raise DefinitionError(
                        f"{limit} cannot be server-only: an owner needs it to predict {member}"
                    )

    @property
    def _reach(self) -> float:
        """The distance past which an actor leaves the view."""
        radius = self.radius or 0.0
        return radius + (radius / 10 if self.margin is None else self.margin)

    def _secrets_from(self, view: View, key_of: Callable[[str], str]) -> Secrets:
        listed = self.server_only + (self.team_only if view is View.OTHER else ())
        return Secrets(
            frozenset(it for it in listed if isinstance(it, Member)),
            frozenset(key_of(it) for it in listed if isinstance(it, Tag)),
            frozenset(it.name for it in listed if isinstance(it, Effect)),
        )
