"""An actor's state as versioned bytes."""

from __future__ import annotations

import copy
import zlib
from collections import Counter
from typing import Any

from gas._base.clock import Timer
from gas._base.errors import DataError, GasError, UsageError
from gas._core.abilities import triggers
from gas._core.actor import Actor
from gas._core.attributes.graph import refuse_cycles
from gas._core.catalog import Catalog
from gas._core.effects import timing
from gas._core.effects.active import EffectInstance, live_edges
from gas._core.effects.spec import Spec, read
from gas._core.snapshot import EVERYTHING, State
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute
from gas._definitions.formula import ADD
from gas._state.codec import MALFORMED, Codec, expect, pack, unpack
from gas._state.coding import Present, StateCoder
from gas._state.rebuild import Rebuild

MAGIC = b"gas-save"
VERSION = 1
MAX_BYTES = 16 * 2**20
_HEADER = len(MAGIC) + 2 + 4
"""The magic, a version of two bytes, and a CRC-32 of the rest, which is msgpack."""


class _SaveCodec(Codec):
    """Ids do not outlive a world, so a save names other actors, and calls its own actor None."""

    def __init__(self, actor: Actor, catalog: Catalog) -> None:
        super().__init__(catalog, self._find)
        self._saved = actor
        self._gone: dict[tuple[str, int], AbilitySystem] = {}
        self._numbers: dict[AbilitySystem, int] = {}

    def actor_out(self, actor: AbilitySystem) -> object:
        if actor is self._saved.front:
            return None
        return [actor.name, actor.id if actor.alive else -self._numbers.setdefault(actor, len(self._numbers))]

    def definition_out(self, definition: object) -> object:
        return self.catalog._admit(definition)

    def _find(self, data: Any) -> AbilitySystem | None:
        if data is None:
            return self._saved.front
        name, id, actors = expect(data[0], str), expect(data[1], int), self._saved.runtime.actors
        named = [actor.front for actor in actors.values() if actor.name == name and id > 0]
        found = next((actor for actor in named if actor.id == id), named[0] if len(named) == 1 else None)
        return found or self._gone.setdefault((name, id), actors.stand_in(name))


def save(actor: Actor) -> bytes:
    """Running abilities are code in mid-flight and cannot be saved, so nor is what they hold."""
    if not actor.runtime.authority:
        raise UsageError("only the authority saves: a client knows too little, and some of that is a guess")
    now = actor.runtime.clock.now
    state = actor.capture(EVERYTHING, defaults=True)
    state.running.clear()
    held = Counter(active for activation in actor.abilities.active for active in activation.effects)
    runs = (activation for other in actor.runtime.actors.values() for activation in other.abilities.active)
    held.update(loan for run in runs for loan in run.body.loans.values() if isinstance(loan, EffectInstance))
    timers: list[tuple[Timer, int, int]] = []
    for active in actor.effects.active:
        record, serial = state.effects[active.serial], active.serial
        if active.stacks <= held[active]:
            del state.effects[serial]
            continue
        shift = now - active.clock.now
        end, tick = (None if timer is None else timer.due + shift for timer in (active.expiry, active.tick))
        record = record._replace(spec=_with_last_values(active), stacks=active.stacks - held[active])
        state.effects[serial] = record._replace(end=end, tick=tick, on_timeline=False, origin=None)
        timers += [(it, serial, which) for which, it in enumerate((active.expiry, active.tick)) if it]
    for member in [member for member in state.bases if member.transient]:
        del state.bases[member]
    if actor.runtime.geometry.scene is not None:
        actor.runtime.geometry.scene.omit(actor.front, state)
    coder = StateCoder(_SaveCodec(actor, Catalog(grows=True)), actor, Present(now, now), trusted=True)
    running = {activation.grant for activation in actor.abilities.active}
    idle = (it for it in actor.abilities if not it.armed and it not in running)
    finished = [it for it in idle if it.rules.passive or triggers.holds_a_tag(it)]
    parts = {
        "state": coder.difference(State.empty(), state),
        "local tags": {coder.tag_out(key): count for key, count in actor.tags.local.items()},
        **({"finished": [[it.rules.name, it.number] for it in finished]} if finished else {}),
        "timer order": [it[1:] for it in sorted(timers, key=lambda it: it[0].order)],
    }
    body = pack(parts)
    return MAGIC + VERSION.to_bytes(2, "big") + zlib.crc32(body).to_bytes(4, "big") + body


def _with_last_values(active: EffectInstance) -> Spec:
    """The source may be missing from the world that loads this."""
    spec, source = copy.copy(active.spec), active.source
    live = (each for each in active.effect._captures if each.of == "source" and not each.snapshot)
    last = {each._label: read(source, each) for each in live if each.attribute in source._slots}
    spec._snapshots = {**spec._snapshots, **({} if source is active.target else last)}
    return spec


def load(actor: Actor, data: bytes, catalog: Catalog | None) -> None:
    runtime = actor.runtime
    if not actor.writable:
        raise UsageError("only the authority loads a save, into an actor that has not been despawned")
    if runtime.chain:
        raise UsageError("a save cannot be loaded from inside an ability or a callback")
    body, catalog = _open(data), catalog or _at_hand(actor)
    if actor.runtime.geometry.scene is not None:
        catalog = Catalog(catalog, *actor.runtime.geometry.scene.definitions(), grows=catalog.grows)
    now = runtime.clock.now
    coder = StateCoder(_SaveCodec(actor, catalog), actor, Present(now, now), trusted=True)
    state = State.empty()
    try:
        coder.patch(state, body["state"])
        local = {coder.tag_in(tag): max(1, expect(count, int)) for tag, count in body["local tags"].items()}
        order = [(serial, bool(which)) for serial, which in body["timer order"] if serial in state.effects]
        finished = {(name, number) for name, number in body.get("finished", ())}
        _check_fits(actor, state)
    except GasError as error:
        raise DataError(f"the save does not fit this game: {error}") from None
    except MALFORMED as error:
        raise DataError(f"the save is damaged: it has the wrong shape ({type(error).__name__})") from None
    _replace(actor, state, local, order, finished)


def _open(data: bytes) -> Any:
    if not isinstance(data, bytes | bytearray) or not data.startswith(MAGIC):
        raise DataError("this is not a save: it does not begin as one")
    if len(data) > MAX_BYTES:
        raise DataError(f"the save has {len(data)} bytes, and the limit is {MAX_BYTES}")
    version = int.from_bytes(data[len(MAGIC) : len(MAGIC) + 2], "big")
    if version > VERSION:
        raise DataError(
            f"the save is of version {version}, newer than this gas reads ({VERSION}); upgrade gas"
        )
    body = bytes(data[_HEADER:])
    if version < 1 or not body or zlib.crc32(body).to_bytes(4, "big") != data[_HEADER - 4 : _HEADER]:
        raise DataError("the save is damaged or cut short: its checksum does not match")
    return unpack(body)


def _at_hand(actor: Actor) -> Catalog:
    """With no catalog given, the world's; or else the definitions that the actor already has."""
    definitions = actor.runtime.definitions
    if definitions is not None and definitions.catalog is not None:
        return definitions.catalog
    effects = (active.effect for active in actor.effects.active)
    return Catalog(*actor.attributes.sets, *actor.front.abilities, *effects)


def _check_fits(actor: Actor, state: State) -> None:
    """Find now all that would stop the load half way, such as an effect that has changed since."""
    trial = actor.runtime.actors.create(0, actor.name, actor.replication, None)
    trial.attributes.add(state.sets)
    for member in state.bases:
        trial.attributes.slot(member)
    for ability, _ in state.grants:
        actor.abilities.rules_of(ability)
    if state.running or state.shown or state.cues:
        raise DataError("it holds what no save does")
    for serial, record in state.effects.items():
        effect, numbers = record.spec.effect, record.numbers
        limit = 1 if effect.stacking is None else effect.stacking.limit or record.stacks
        state.effects[serial] = record._replace(stacks=min(record.stacks, limit))
        snapshots = {each._label for each in effect._captures if each.snapshot}
        periodic = {effect.period is None, record.tick is None, not numbers.period or numbers.period < 0}
        if len(numbers.magnitudes) != len(effect.modifiers) or len(periodic) > 1 or record.stacks < 1:
            raise DataError(f"{effect} had other modifiers or another kind of period when it was saved")
        if not snapshots <= record.spec._snapshots.keys():
            raise DataError(f"{effect} had other captures when it was saved")
    _check_graph(actor, state, trial)


def _check_graph(actor: Actor, state: State, trial: Actor) -> None:
    """Look for a cycle as things will be: without the present effects, and with the sets still to come."""
    lent = [member for member in trial.attributes.slots if member not in actor.attributes.slots]
    actor.attributes.slots.update((member, trial.attributes.slots[member]) for member in lent)
    linked = [active for active in actor.effects.active if active.links]
    for active in linked:
        active.unlink()
    try:
        refuse_cycles([edge for record in state.effects.values() for edge in live_edges(actor, record.spec)])
    finally:
        for member in lent:
            del actor.attributes.slots[member]
        for active in linked:
            active.link()


def _replace(
    actor: Actor,
    state: State,
    local: dict[Any, int],
    order: list[tuple[int, bool]],
    finished: set[tuple[str, int]],
) -> None:
    runtime, abilities, tags = actor.runtime, actor.abilities, actor.tags
    runtime.loads[actor.id] = runtime.loads.get(actor.id, 0) + 1
    abilities.waiting = ()
    for grant in abilities:
        grant.given, grant.lenders = False, ()  # so that nothing starts again while the old state ends
    for activation in abilities.active:
        activation.effects = ()  # the rebuild takes them off, and sets off nothing
    abilities.end_all(abilities.active, "a save was loaded")
    tags.spelt()
    state.bases.update((it.member._original, it.base) for it in actor.attributes if it.member.transient)
    with runtime.silenced():
        rebuild = Rebuild(actor)
        for key, count in tuple(tags.local.items()):
            tags.change_local(runtime.tag(key), -count)
        for tag, count in local.items():
            tags.change_local(tag, count)
        handles: dict[int, EffectInstance] = {}
        rebuild.load(state, EVERYTHING, handles, {})
        rebuild.finish()
        # Timers due at one moment fire in the order of their creation, so they are made again in that order.
        for serial, is_tick in order:
            active = handles[serial]
            timer, renew = (active.tick, timing.set_tick) if is_tick else (active.expiry, timing.set_expiry)
            renew(active, timer.due if timer else None)
    numbers = ((it, base) for it, base in state.bases.items() if isinstance(it, Attribute))
    clamped = [(it, ADD, base - actor.front.base(it)) for it, base in numbers if base != actor.front.base(it)]
    tags.spelt()
    actor.touch()
    if actor.runtime.geometry.scene is not None:
        runtime.call("the scene", actor.runtime.geometry.scene.loaded, actor.front)
    rebuild.announce_values("load")
    for place, holders in tuple(actor.cues.holders.items()):
        if place in actor.cues.holders:
            actor.cues.resume(holders[0])
    rebuild.announce_ends(finished)
    actor.effects.reseat()  # for the effects of actors loaded earlier, which capture from this one
    # Passives have started again, and may have raised a maximum that was missing when the bases went in.
    actor.attributes.write(clamped, "load")
    # What a running ability held was not saved, and an effect may have depended on it.
    watched = [key for active in actor.effects.reactive for key in active.effect._watched]
    actor.effects.react(map(runtime.tag, watched))
