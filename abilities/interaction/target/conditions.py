"""The conditions that come with the kit. Their base class is in `target.interactable`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import attrs

from abilities.interaction.settings import FAR
from abilities.interaction.target.interactable import Condition, Failure, Query
from gas.files import number, one_of, tag_list
from gas.scene import Channel
from gas.scene.vectors import UP, step


def first_failure(conditions: Iterable[Condition], query: Query) -> Failure | None:
    return next((condition.explain(query) for condition in conditions if not condition.met(query)), None)


@attrs.frozen
class Within(Condition):
    """A condition that the user is within `distance` centimetres, for a shorter reach than the target's `range`."""

    distance: float = number(least=0, most=FAR, above=True)

    def met(self, query: Query) -> bool:
        """Return whether the user is near enough."""
        return query.distance <= self.distance

    def explain(self, query: Query) -> Failure:
        """Return an `out of range` failure that gives the distance."""
        return Failure("out of range", f"Too far: {query.distance:.0f} cm, of at most {self.distance:g}")


@attrs.frozen(kw_only=True)
class Tagged(Condition):
    """A condition on tags: the user has all of `required` and none of `blocked`, and likewise the target."""

    required: tuple[str, ...] = tag_list()
    blocked: tuple[str, ...] = tag_list()
    target_required: tuple[str, ...] = tag_list()
    target_blocked: tuple[str, ...] = tag_list()

    def met(self, query: Query) -> bool:
        """Return whether the user and the target both have the right tags."""
        return not any(tags for _, tags in self._faults(query))

    def explain(self, query: Query) -> Failure:
        """Return a `tag gated` failure that names the wrong tags."""
        faults = (f"{what} {', '.join(tags)}" for what, tags in self._faults(query) if tags)
        return Failure("tag gated", ". ".join(faults))

    def _faults(self, query: Query) -> Iterator[tuple[str, list[str]]]:
        yield "You need", [tag for tag in self.required if not query.user.has_tag(tag)]
        yield "You have", [tag for tag in self.blocked if query.user.has_tag(tag)]
        yield "It needs", [tag for tag in self.target_required if not query.target.has_tag(tag)]
        yield "It has", [tag for tag in self.target_blocked if query.target.has_tag(tag)]


@attrs.frozen
class InSight(Condition):
    """A condition that a line to the anchor is clear, from `height` centimetres above the user's eye.

    A height of -100 asks whether a hand could reach.
    """

    height: float = number(0, -1000, 1000)
    channel: Channel = one_of("sight", Channel)

    def met(self, query: Query) -> bool:
        """Return whether the line is clear."""
        return query.is_clear(step(query.eye, UP, self.height), self.channel)

    def explain(self, query: Query) -> Failure:
        """Return a `no line of sight` failure."""
        return Failure("no line of sight", "Something is in the way")
