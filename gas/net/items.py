"""The items of state messages. Each is packed once, however many viewers get it."""

from __future__ import annotations

from collections.abc import Callable, Container
from typing import Any, NamedTuple

from gas._core.actor import Actor
from gas._core.catalog import Catalog
from gas._core.cues.cue import Cue
from gas._core.keys import Label
from gas._core.runtime import Runtime
from gas._core.snapshot import State
from gas._prediction import messages
from gas._prediction.server.timeline import Timeline
from gas._state.codec import NOBODY, pack
from gas._state.coding import Present, StateCoder
from gas.net import wire
from gas.net.aliases import template_of


class Item(NamedTuple):
    data: bytes
    """Packed. Under rules of visibility it is a template, which each connection fills in."""
    names: set[int]
    """The numbers of the names that it uses."""
    mentions: list[tuple[Actor, list[Any]]]
    """Each actor that it refers to, and the reference, which is somewhere in `fields`."""
    fields: tuple[object, ...]
    pack: Callable[[object], bytes]

    def for_one_who_knows(self, known: Container[Actor]) -> bytes:
        """With nobody in place of every other actor, and without what is sent only with one of those."""
        for actor, _ in self.mentions:
            if actor not in known:
                break
        else:
            return self.data
        hidden = [(reference, reference[1:]) for actor, reference in self.mentions if actor not in known]
        for reference, whole in hidden:
            reference[1:] = [NOBODY] if len(whole) == 1 else [NOBODY, None]  # None is for a `SeenWith`'s data
        data = self.pack(self.fields)
        for reference, whole in hidden:
            reference[1:] = whole
        return data


class ItemWriter:
    def __init__(self, runtime: Runtime, catalog: Catalog, tick: int, has_rules: bool) -> None:
        self.codec = wire.NameWriter(catalog, runtime.actors.front, has_rules)
        self._runtime, self._tick, self._has_rules = runtime, tick, has_rules
        self._pack = (lambda fields: template_of(pack(fields))) if has_rules else pack

    def item(self, *fields: object) -> Item:
        """Pack fields, with the names and the actors that the codec has met since the last item."""
        codec = self.codec
        item = Item(self._pack(fields), codec.used, codec.mentions, fields, self._pack)
        codec.used, codec.mentions = set(), []
        return item

    def about(self, kind: int, actor: Actor, *fields: object) -> Item:
        return self.item(kind, self.codec.actor_out(actor.front), *fields)

    def spawn(self, actor: Actor, view: int) -> Item:
        """Where an actor goes by a number other than its id, that follows."""
        id = [actor.id] if self._has_rules else []
        return self.about(wire.SPAWN, actor, actor.name, actor.replication, view, *id)

    def cue(self, cue: Cue) -> Item:
        coder = self._coder(cue.target._actor)
        body = [coder.tag_out(cue.tag)] if cue.phase == "remove" else coder.cue_out(cue)
        return self.about(wire.CUE_ITEMS[cue.phase], cue.target._actor, *body)

    def labelled(self, cue: Item, label: Label | None) -> Item:
        """A cue for the player under whose key it was played."""
        self.codec.used, self.codec.mentions = set(cue.names), cue.mentions
        return self.item(wire.LABEL, self._label(label), *cue.fields)

    def notice(self, notice: messages.Notice) -> Item:
        assert not isinstance(notice, messages.CuePlayed)
        coder = self._coder(notice.actor)
        match notice:
            case messages.Started(_, origin, grant, event):
                kind, fields = wire.STARTED, [coder.origin_out(origin), grant, coder.event_out(event)]
            case messages.WasCancelled(_, origin, reason):
                kind, fields = wire.CANCELLED, [coder.origin_out(origin), reason]
            case messages.Heard(_, origin, label, heard):
                window = self._label(label)
                kind, fields = wire.HEARD, [coder.origin_out(origin), window, coder.event_out(heard)]
            case messages.Refused(_, ability, reason, detail):
                kind, fields = wire.REFUSED, [self.codec.definition_out(ability), reason, detail]
            case messages.Drew(_, ability, (reached, skipped)):
                kind, fields = wire.DREW, [self.codec.definition_out(ability), reached, *skipped]
            case messages.RanKeyless(_, origin, ordinal):
                kind, fields = wire.KEYLESS, [coder.origin_out(origin), ordinal]
            case messages.Ahead(_, origin, ordinal, flicks):
                kind, fields = wire.AHEAD, [coder.origin_out(origin), ordinal, flicks]
        return self.about(kind, notice.actor, *fields)

    def difference(self, actor: Actor, old: State, new: State) -> Item | None:
        peer, tick = actor.peer, self._tick
        # Times on the owner's timeline count from the whole tick that the header of its message gives.
        timeline = peer.clock.now // tick * tick if isinstance(peer, Timeline) else None
        difference = self._coder(actor, timeline).difference(old, new)
        return self.about(wire.CHANGES, actor, *difference) if difference else None

    def _label(self, label: Label | None) -> object:
        if label is None or label.definition is None:
            return label and label.key
        return (label.key, self.codec.definition_out(label.definition), *label[2:])

    def _coder(self, actor: Actor, timeline: int | None = None) -> StateCoder:
        now = self._runtime.clock.now
        return StateCoder(self.codec, actor, Present(now, now if timeline is None else timeline))
