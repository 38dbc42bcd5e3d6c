"""A `Saved` as plain data. `docs/reference/save-format.md` has the format, and `reading` is the way back."""

from __future__ import annotations

import copy
from typing import Any

from gas._core.actor import Actor
from gas._core.snapshot import EffectRecord, State
from gas._definitions.magnitudes import Calculation
from gas._state.coding import Present, StateCoder
from gas._state.saves.capture import Saved
from gas._state.saves.format import SaveCodec
from gas._state.saves.sources import numbers_of

_NOTHING = State.empty()


def write_actor(saved: Saved, actor: Actor, codec: SaveCodec) -> dict[str, Any]:
    """All but the order of its timers and its sources' last values, which a world keeps once for all."""
    coder = StateCoder(codec, actor, Present(saved.now, saved.now), trusted=True)
    name, state = codec.definition_out, saved.state
    if saved.sources:
        state = state._replace(effects={n: _with_last_values(it, saved) for n, it in state.effects.items()})
    parts = {
        "state": coder.difference(_NOTHING, state),
        "local tags": {coder.tag_out(key): count for key, count in saved.local_tags.items()},
        "maximums": {it.name: pair for it, pair in saved.maximums.items() if it in state.bases},
        "finished": sorted([name(ability), number] for ability, number in saved.finished),
        "running": [
            [name(ability), number, *map(codec.actor_out, spawned)]
            for (ability, number), spawned in (saved.resuming or {}).items()
        ],
        "modifiers": {
            serial: [[name(each.attribute), each.op] for each in record.spec.effect.modifiers]
            for serial, record in saved.state.effects.items()
            if _depends_on_places(record)
        },
    }
    return {key: part for key, part in parts.items() if part}


def _with_last_values(record: EffectRecord, saved: Saved) -> EffectRecord:
    """Its live captures of its source are kept even where the loading game's catalog lacks the source's sets."""
    captures = record.spec.effect._captures
    live = [it for it in captures if it.of == "source" and not it.snapshot and it.effects is None]
    if not live or record.spec.source not in saved.sources:
        return record
    spec, numbers = copy.copy(record.spec), numbers_of(record.spec.source)
    last = {it._label: it._part_of(*numbers[it.attribute]) for it in live if it.attribute in numbers}
    spec._snapshots = {**spec._snapshots, **last}
    return record._replace(spec=spec)


def _depends_on_places(record: EffectRecord) -> bool:
    """Whether it has something for each modifier that cannot be worked out again."""
    effect = record.spec.effect
    return effect._constants is None and bool(
        record.numbers.muted or any(isinstance(each.magnitude, Calculation) for each in effect.modifiers)
    )
