"""A save's plain data as a `Saved` that fits the present definitions. Nothing here changes a living actor."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from gas._base.errors import DataError
from gas._core.actor import Actor
from gas._core.catalog import Catalog, Kind
from gas._core.effects.spec import Spec
from gas._core.snapshot import GrantId, State
from gas._definitions.attributes import Attribute
from gas._state.codec import expect
from gas._state.coding import Present, StateCoder
from gas._state.saves.capture import Saved
from gas._state.saves.format import SaveCodec
from gas._state.saves.retuning import retune
from gas._state.saves.sources import give_values

_SETS, _BASES, _EFFECTS, _GRANTS = (State._fields.index(it) for it in ("sets", "bases", "effects", "grants"))


def read_actor(body: Any, version: int, actor: Actor, codec: SaveCodec, now: int) -> Saved:
    coder, state = StateCoder(codec, actor, Present(now, now), trusted=True), State.empty()
    changes = body.get("state", ())
    coder.patch(state, _without_dropped(changes, codec) if codec.catalog._renamed else changes)
    if state.running or state.shown or state.cues:
        raise DataError("it holds what no save does")
    modifiers = body.get("modifiers", {})
    for serial, record in state.effects.items():
        if record.spec._snapshots and codec.catalog._renamed:
            _rename_snapshots(record.spec, codec.catalog)
        if version == 1 and not record.spec.source.alive:
            give_values(record.spec.source, _captured_values(record.spec))
        was = modifiers.get(serial)
        was = was and [(codec.if_known("attribute", name), op) for name, op in was]
        state.effects[serial] = retune(record, was, state, actor.front, now)
    for ability, _ in state.grants:
        actor.abilities.rules_of(ability)
    local = {coder.tag_in(tag).key: max(1, expect(n, int)) for tag, n in body.get("local tags", {}).items()}
    finished = {grant for grant, _ in _grants(body.get("finished", ()), codec)}
    resuming = None if version == 1 else dict(_grants(body.get("running", ()), codec))
    saved = Saved(state, now, local, [], finished, resuming)
    for name, (base, most) in body.get("maximums", {}).items():
        if (attribute := codec.if_known("attribute", name)) is not None:
            saved.maximums[attribute] = (expect(base, float, int), expect(most, float, int))
    return saved


def try_sets(actor: Actor, state: State) -> Actor:
    """A trial actor with the saved attribute sets. Making it finds a set that lacks another, or has lost a field."""
    trial = actor.runtime.actors.create(0, actor.name, actor.replication, None)
    trial.attributes.add(state.sets)
    for member in state.bases:
        trial.attributes.slot(member)
    return trial


def _grants(data: Any, codec: SaveCodec) -> Iterator[tuple[GrantId, tuple[Any, ...]]]:
    for name, number, *spawned in data:
        if (ability := codec.definition_in("ability", name)) is not None:
            yield (ability, expect(number, int)), tuple(map(codec.actor_in, spawned))


def _without_dropped(changes: Any, codec: SaveCodec) -> Iterator[Any]:
    for part, key, value in zip(changes[::3], changes[1::3], changes[2::3], strict=True):
        named: tuple[Kind, object] | None = None
        if part in (_SETS, _BASES):
            named = ("attribute set" if part == _SETS else "attribute", key)
        elif part in (_EFFECTS, _GRANTS):
            named = ("effect", value[0]) if part == _EFFECTS else ("ability", key[0])
        if named is None or codec.definition_in(*named) is not None:
            yield from (part, key, value)


def _rename_snapshots(spec: Spec, catalog: Catalog) -> None:
    labels = ((*label.rpartition(" ")[::2], value) for label, value in spec._snapshots.items())
    spec._snapshots = {f"{how} {catalog._present_name('attribute', name)}": it for how, name, it in labels}


def _captured_values(spec: Spec) -> dict[Attribute, tuple[float, float]]:
    """All that version 1 has of a source."""
    captures = (it for it in spec.effect._captures if it.of == "source" and it._label in spec._snapshots)
    return {it.attribute: (spec._snapshots[it._label],) * 2 for it in captures if it.part != "bonus"}
