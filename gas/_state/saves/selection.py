"""Saving only a part of an actor, such as its progress."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import attrs

from gas._base.errors import UsageError
from gas._core.abilities.ability import Ability
from gas._core.runtime import Runtime
from gas._core.snapshot import State
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.effect import Effect
from gas._definitions.tag import Tag
from gas._state.saves.capture import Saved


class Selection:
    """Attribute sets, attributes, effects, abilities, and loose tags with their children."""

    def __init__(self, runtime: Runtime, items: Iterable[Any]) -> None:
        if isinstance(items, str) or not isinstance(items, Iterable):
            raise UsageError(f"`only` takes a list, not {items!r}")
        self.items = [runtime.tag(it) if isinstance(it, str) else it for it in items]
        self._tags = {it.key for it in self.items if isinstance(it, Tag)}
        self._effects = {it.name for it in self.items if isinstance(it, Effect)}
        self._members = {it._original for it in self.items if isinstance(it, Member)}
        classes = [it for it in self.items if isinstance(it, type)]
        self._sets = tuple(it for it in classes if issubclass(it, AttributeSet))
        self._abilities = {it for it in classes if issubclass(it, Ability)}
        for it in self.items:
            if not (isinstance(it, Tag | Effect | Member) or it in self._sets or it in self._abilities):
                raise UsageError(
                    f"`only` takes attribute sets, attributes, effects, abilities and tags, not {it!r}"
                )

    def of(self, saved: Saved) -> Saved:
        """The selected part."""
        part, state = self._split(saved, selected=True), saved.state
        whole = [kind for kind in state.sets if issubclass(kind, self._sets)]
        members = self._members | {it._original for kind in whole for it in kind.members.values()}
        part.state.bases.update((member, base) for member, base in state.bases.items() if member in members)
        for kind in state.sets:
            if kind in whole or any(it._original in members for it in kind.members.values()):
                part.state.sets[kind] = True
        sources = {record.spec.source for record in part.state.effects.values()}
        part.sources = {source: None for source in saved.sources if source in sources}
        part.place = saved.place if any(kind._has_a_place for kind in whole) else None
        return part

    def merge(self, part: Saved, present: Saved) -> Saved:
        """The present, with the selected part of it replaced."""
        merged = self._split(present, selected=False)
        state, first = merged.state, max(merged.state.effects, default=0) + 1
        state.sets.update(present.state.sets)
        for kind in part.state.sets:  # the actor may have a subclass or a superclass of the saved set
            if not any(issubclass(it, kind) or issubclass(kind, it) for it in present.state.sets):
                state.sets[kind] = True
        state.bases.update({**present.state.bases, **part.state.bases})
        state.tags.update(part.state.tags)
        state.grants.update(part.state.grants)
        state.effects.update((first + serial, record) for serial, record in part.state.effects.items())
        merged.timers += [(order, first + serial, is_period) for order, serial, is_period in part.timers]
        merged.local_tags.update(part.local_tags)
        merged.place = part.place
        merged.finished |= part.finished
        merged.resuming = {**(merged.resuming or {}), **(part.resuming or {})}
        return merged

    def _split(self, saved: Saved, selected: bool) -> Saved:
        """The tags, effects and grants that are selected, or those that are not."""
        old = saved.state

        def tags(counts: dict[str, int]) -> dict[str, int]:
            return {key: n for key, n in counts.items() if self._tags.isdisjoint(Tag(key).path) != selected}

        effects = {
            n: it for n, it in old.effects.items() if (it.spec.effect.name in self._effects) == selected
        }
        lent = {each.ability for it in effects.values() for each in it.spec.effect.granted_abilities}
        grants = {
            id: it
            for id, it in old.grants.items()
            if ((id[0] in self._abilities) == selected if it.given or it.sets else id[0] in lent)
        }
        return attrs.evolve(
            saved,
            state=State.empty()._replace(tags=tags(old.tags), effects=effects, grants=grants),
            local_tags=tags(saved.local_tags),
            timers=[timer for timer in saved.timers if timer[1] in effects],
            finished=saved.finished & grants.keys(),
            resuming={id: it for id, it in (saved.resuming or {}).items() if id in grants},
        )
