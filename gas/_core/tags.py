"""The tags that one actor holds."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

import attrs

from gas._base.empty import EMPTY
from gas._core.actor import Actor
from gas._core.listeners import Listeners, Subscription, check_listener
from gas._core.runtime import MAX_DEPTH
from gas._core.snapshot import Audience, State
from gas._definitions.tag import Tag
from gas._definitions.tag_query import TagQuery, all_of


@attrs.define(eq=False, repr=False, weakref_slot=False)
class _Watch:
    """The listeners of one tag, and the count that they last heard."""

    tag: Tag
    heard: int
    telling: bool = False
    listeners: Listeners = attrs.Factory(Listeners)


@attrs.define(eq=False, repr=False, weakref_slot=False)
class TagCounts:
    """Counts by key. `count` changes them and `announce` tells the world, so a caller can do both or wait."""

    actor: Actor
    held: dict[str, int] = attrs.Factory(dict)
    """The tags themselves. No count here or in `implied` is zero."""
    implied: dict[str, int] = attrs.Factory(dict)
    """The tags and their parents."""
    loose: Mapping[str, int] = EMPTY
    """The part of `held` that `add_tag` gave and that replicates."""
    local: Mapping[str, int] = EMPTY
    """The part that `add_tag` gave and that stays on this machine."""
    unshared: Mapping[str, int] = EMPTY
    """All that stays on this machine: `local`, and what local abilities hold."""
    watches: Mapping[str, _Watch] = EMPTY
    traced: tuple[str, ...] = ()
    watched: bool = False
    """Whether a listener, an effect or a waiting grant has ever depended on its tags."""

    def count(self, tags: Iterable[Tag], by: int, announce: bool = False) -> None:
        """With `announce`, `by` is 1 or -1, and tags that go are announced in reverse order."""
        held, implied = self.held, self.implied
        for tag in tags:
            if total := held.get(tag.key, 0) + by:
                held[tag.key] = total
            else:
                del held[tag.key]
            for key in tag.path:
                if total := implied.get(key, 0) + by:
                    implied[key] = total
                else:
                    del implied[key]
        if announce and (self.watched or self.actor.runtime.observers) and tags:
            self.announce(tuple(tags)[::by])

    def count_unshared(self, tags: Iterable[Tag], by: int) -> None:
        for tag in tags:
            self.unshared = _shifted(self.unshared, tag, by)
        self.count(tags, by)

    def change_loose(self, tag: Tag, by: int) -> None:
        """Add to the replicated loose count, or take from it as much as it has."""
        key = self.actor.runtime.key
        if key is not None:
            key.record(self.actor, self.change_loose, tag, by)
        if by := max(by, -self.loose.get(tag.key, 0)):
            self.loose = _shifted(self.loose, tag, by)
            self.count((tag,), by)
            self.announce((tag,))

    def change_local(self, tag: Tag, by: int) -> None:
        if by := max(by, -self.local.get(tag.key, 0)):
            self.local = _shifted(self.local, tag, by)
            self.count_unshared((tag,), by)
            # The server knows nothing of a client's own tags, so they may not inhibit or remove its effects.
            self.announce((tag,), react=self.actor.runtime.authority)

    def clear_loose(self) -> None:
        for change, counts in ((self.change_loose, self.loose), (self.change_local, self.local)):
            for key, count in counts.items():
                change(self.actor.runtime.tag(key), -count)

    def capture(self, state: State, audience: Audience) -> None:
        """The counts that the effects and the running abilities in `state` do not account for."""
        if audience.owner:
            state.tags.update(self.loose)
            return
        counts = dict(self.held)
        for key, count in self.unshared.items():
            counts[key] -= count
        for activation in self.actor.abilities.active if state.running else ():
            for tag in activation.rules.owned_tags + activation.tags:
                counts[tag.key] -= 1
        state.tags.update((key, count) for key, count in counts.items() if count)

    def restore(self, state: State, lifted: Mapping[str, int] | None) -> None:
        """Take off the `lifted` counts, or all that replicate. Effects and abilities then count theirs again."""
        if lifted is None:
            self.held.clear()
            self.implied.clear()
        first = self.unshared.items() if lifted is None else [(key, -count) for key, count in lifted.items()]
        for key, count in (*first, *state.tags.items()):
            self.count((self.actor.runtime.tag(key),), count)
        self.loose = dict(state.tags)

    def end_listeners(self) -> None:
        for watch in self.watches.values():
            watch.listeners.cancel_all()

    def spelt(self) -> list[Tag]:
        """The tags held, each as this world first saw it spelt.

        Counts are kept by folded key, and a tag's spelling is registered only when it is announced. So this first
        registers the spellings that effects and abilities hold. A load calls it for that alone.
        """
        actor = self.actor
        granted = [active.spec.granted_tags for active in actor.effects.active]
        for tags in granted + [activation.rules.owned_tags for activation in actor.abilities.active]:
            for tag in tags:
                actor.runtime.tag(tag)
        return [actor.runtime.tag(key) for key in self.held]

    def query(self, query: str | TagQuery) -> TagQuery:
        if not isinstance(query, TagQuery):
            return all_of(self.actor.runtime.tag(query))
        return query if self.actor.runtime.registry is None else query._renamed(self.actor.runtime.tag)

    def satisfy(self, query: TagQuery) -> bool:
        return query._test(self.implied, self.held)

    def shared_satisfy(self, query: TagQuery) -> bool:
        """As the server will judge it, which knows nothing of a client's own tags."""
        runtime = self.actor.runtime
        if runtime.authority or not self.unshared:
            return query._test(self.implied, self.held)
        shared = TagCounts(self.actor)
        for key, count in self.held.items():
            if count := count - self.unshared.get(key, 0):
                shared.count((runtime.tag(key),), count)
        return shared.satisfy(query)

    def among(self, tags: Iterable[Tag]) -> tuple[Tag, ...]:
        return tuple(tag for tag in tags if tag.key in self.implied)

    def lacking(self, tags: Iterable[Tag]) -> tuple[Tag, ...]:
        return tuple(tag for tag in tags if tag.key not in self.implied)

    def listen(self, tag: Tag, callback: Callable[[int], object], every_count: bool) -> Subscription:
        check_listener(callback)
        watch = self.watches.get(tag.key)
        if watch is None:
            watch = _Watch(tag, self.implied.get(tag.key, 0))
            self.watches = {**self.watches, tag.key: watch}
        self.watched = True

        def hear(old: int, new: int) -> None:
            if every_count or not old or not new:
                callback(new)

        return Subscription(self.actor.runtime, watch.listeners, hear)

    def announce(self, tags: tuple[Tag, ...], react: bool = True) -> None:
        """Trace the tags' gain or loss, let effects react, and then tell listeners."""
        actor = self.actor
        runtime = actor.runtime
        if runtime.outbox is not None:
            runtime.outbox.touch(actor)
        if runtime.observers and not runtime.silent:
            for tag in tags:
                self._trace(tag)
        if react and actor.effects.reactive:
            actor.effects.react(tags)
        if runtime.silent:
            return
        if self.watches:
            for tag in tags:
                for key in tag.path:
                    if key in self.watches:
                        self._tell(self.watches[key])
        if actor.abilities.waiting:
            actor.abilities.retry()

    def _trace(self, tag: Tag) -> None:
        runtime = self.actor.runtime
        if tag.key in self.held and tag.key not in self.traced:
            self.traced += (tag.key,)
            runtime.emit("tag.add", self.actor, str(runtime.tag(tag)))
        elif tag.key in self.traced and tag.key not in self.held:
            self.traced = tuple(key for key in self.traced if key != tag.key)
            runtime.emit("tag.remove", self.actor, str(runtime.tag(tag)))

    def _tell(self, watch: _Watch) -> None:
        """A change made by a listener waits for this round to end, so that all hear the same sequence."""
        if watch.telling:
            return
        runtime = self.actor.runtime
        watch.telling = True
        try:
            for _ in range(MAX_DEPTH):
                old, watch.heard = watch.heard, self.implied.get(watch.tag.key, 0)
                if old == watch.heard:
                    return
                watch.listeners.tell(runtime, watch.tag, old, watch.heard)
            watch.heard = self.implied.get(watch.tag.key, 0)
            runtime.stop_loop(f"{watch.tag} -> its listeners -> {watch.tag}")
        finally:
            watch.telling = False


def _shifted(counts: Mapping[str, int], tag: Tag, by: int) -> Mapping[str, int]:
    changed = {**counts, tag.key: counts.get(tag.key, 0) + by}
    return {key: count for key, count in changed.items() if count > 0}
