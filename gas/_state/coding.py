"""State as plain data for msgpack. Each part's reading stands beside its writing."""

from __future__ import annotations

from collections.abc import Callable
from types import NoneType
from typing import Any, NamedTuple

import attrs

from gas._base.errors import DataError
from gas._core.actor import Actor
from gas._core.cues.cue import Cue, Phase
from gas._core.effects.spec import NO_VALUES, Context, Spec, Values
from gas._core.keys import Origin
from gas._core.snapshot import EffectRecord, GrantRecord, RunningRecord, State, Untold
from gas._core.system import AbilitySystem
from gas._definitions.attributes import Attribute, Member
from gas._definitions.effect import Effect, Numbers
from gas._definitions.events import Event
from gas._state.codec import Codec, expect, short

# An effect is [name, time left, options]. An option is left out when the definition implies it.
_ORIGIN, _TIMELINE, _STACKS, _INHIBITED = range(4)
_MOST_SETS = 10_000
_SOURCE, _LEVEL, _VALUES, _CONTEXT, _ABILITY, _TAGS, _GRANTED, _SNAPSHOTS, _EXCLUDED = range(4, 13)
_MAGNITUDES, _MUTED, _DURATION, _PERIOD, _TICK, _FIXED, _REVOKED = range(13, 20)

_CUE_OPTIONS = ("magnitude", "level", "location", "normal", "surface", "context", "results")
_CUE_DEFAULTS = tuple(attrs.fields_dict(Cue)[name].default for name in _CUE_OPTIONS)


class Present(NamedTuple):
    """The moments from which times are counted, on the world's clock and on the owner's timeline."""

    world: int
    timeline: int
    sender: int = 0
    """For a reader, `world` as the writer had it."""

    def on(self, timeline: bool) -> int:
        return self.timeline if timeline else self.world


@attrs.define
class StateCoder:
    """Writes and reads the state of one actor at one moment.

    With `trusted`, as in a save, nothing is held back. Otherwise what an effect captured from another
    player's actor is left out, since it may be owner-only, and its magnitudes are sent ready made.
    """

    codec: Codec
    actor: Actor
    present: Present
    trusted: bool = False

    def difference(self, old: State, new: State) -> list[Any]:
        """A flat list of: part, key and value for each change; `~part` and key for each removal."""
        changes: list[Any] = []
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            if before == after:
                continue
            part = _PARTS[index]
            for key in before:  # type: ignore[attr-defined]
                if key not in after:  # type: ignore[operator]
                    changes += (~index, part.key_out(self, key))
            for key, value in after.items():  # type: ignore[attr-defined]
                if key not in before or before[key] != value:  # type: ignore[operator, index]
                    changes += (index, part.key_out(self, key), part.value_out(self, key, value))
        return changes

    def patch(self, state: State, changes: Any) -> list[int]:
        """It gives the numbers of the effects that it changed."""
        items, effects = iter(changes), []
        for index in items:
            place = ~index if index < 0 else index
            part = _PARTS[place]
            entries: dict[Any, Any] = state[place]
            key = part.key_in(self, next(items, None))
            if entries is state.effects:
                effects.append(key)
            if index < 0:
                del entries[key]
            else:
                value = part.value_in(self, key, next(items, None))
                is_known_effect = type(value) is EffectRecord and key in entries
                entries[key] = _same_end(entries[key], value) if is_known_effect else value
        return effects

    def tag_out(self, tag: str) -> object:
        return self.codec.name_out(str(self.actor.runtime.tag(tag)))

    def tag_in(self, data: object) -> Any:
        return self.actor.runtime.tag(self.codec.name_in(data))

    def origin_out(self, origin: Origin) -> list[object]:
        return [origin.key, self.codec.definition_out(origin.definition), origin.occurrence]

    def origin_in(self, data: Any) -> Origin:
        ability = self.codec.definition_in("ability", data[1])
        return Origin(expect(data[0], int), ability, expect(data[2], int))

    def cue_out(self, cue: Cue) -> list[object]:
        """[tag, then option numbers and values]."""
        data = [self.tag_out(cue.tag)]
        if cue.source is not cue.target:
            data += (-1, self.codec.encode(cue.source))
        values = (
            short(cue.magnitude),
            short(cue.level),
            cue.location,
            cue.normal,
            cue.surface,
            cue.context,
            cue.results,
        )
        if values != _CUE_DEFAULTS:
            for index, value in enumerate(values):
                if value != _CUE_DEFAULTS[index]:
                    data += (index, self.codec.encode(value))
        return data

    def cue_in(self, data: Any, phase: Phase) -> Cue:
        given = {index: self.codec.decode(value) for index, value in zip(data[1::2], data[2::2], strict=True)}
        source = given.pop(-1, self.actor.front)
        options = {_CUE_OPTIONS[index]: value for index, value in given.items()}
        options["magnitude"] = float(options.get("magnitude", 0))
        return Cue(self.tag_in(data[0]), phase, self.actor.front, source, **options)

    def event_out(self, event: Event | None) -> object:
        if event is None:
            return None
        return [self.tag_out(event.tag), *map(self.codec.encode, attrs.astuple(event, recurse=False)[1:])]

    def event_in(self, data: Any) -> Event | None:
        return None if data is None else Event(self.tag_in(data[0]), *map(self.codec.decode, data[1:]))

    def _base_out(self, member: Member[Any], value: Any) -> object:
        return short(value) if isinstance(member, Attribute) else self.codec.encode(value)

    def _base_in(self, member: Member[Any], data: object) -> object:
        return member._check(data if isinstance(member, Attribute) else self.codec.decode(data))

    def _effect_out(self, serial: int, record: EffectRecord) -> list[object]:
        spec, numbers, codec = record.spec, record.numbers, self.codec
        effect, now = spec.effect, self.present.on(record.on_timeline)
        source = spec.source
        shown_only = type(numbers) is Untold
        own = self.trusted or source is self.actor.front or source._actor.peer is self.actor.peer is not None
        fixed = record.fixed or (not own and any(capture.of == "source" for capture in effect._captures))
        options: dict[int, object] = {}
        if record.origin is not None:
            key, _, occurrence = record.origin
            options[_ORIGIN] = [key, occurrence] if occurrence else key
        elif record.on_timeline and not shown_only:
            options[_TIMELINE] = True
        if record.stacks != 1:
            options[_STACKS] = record.stacks
        if source is not self.actor.front:
            options[_SOURCE] = codec.encode(source)
        if spec.level != 1:
            options[_LEVEL] = short(spec.level)
        if spec._context is not None:
            options[_CONTEXT] = codec.encode(spec._context)
        if spec._ability is not None and (self.trusted or spec._context is not None):
            options[_ABILITY] = codec.definition_out(spec._ability)
        if spec.tags is not effect.tags:
            options[_TAGS] = list(map(self.tag_out, spec.tags))
        if spec.granted_tags is not effect.granted_tags:
            options[_GRANTED] = list(map(self.tag_out, spec.granted_tags))
        if record.tick is not None:
            options[_TICK] = record.tick - now
        flags = {_INHIBITED: record.inhibited, _VALUES: dict(spec.set_by_caller), _REVOKED: record.revoked}
        if not effect._simple and not shown_only:
            flags |= {
                _FIXED: fixed,
                _SNAPSHOTS: not fixed and dict(spec._snapshots),
                _EXCLUDED: spec._excluded,
                _MUTED: numbers.muted,
                _PERIOD: numbers.period,
                _MAGNITUDES: numbers.magnitudes != effect._constants and list(map(short, numbers.magnitudes)),
            }
        if not effect._simple and numbers.duration != effect._numbers.duration:
            options[_DURATION] = numbers.duration
        options.update((option, value) for option, value in flags.items() if value)
        left = None if record.end is None else record.end - now
        return [codec.definition_out(effect), left, options]

    def _effect_in(self, _: int, data: Any) -> EffectRecord:
        codec, actor = self.codec, self.actor
        effect: Effect = codec.definition_in("effect", data[0])
        if effect.duration is None:
            raise DataError(f"{effect} is instant now, and cannot be active")
        if actor.runtime.definitions is not None:
            effect = actor.runtime.definitions.effect(effect)
        options = expect(data[2], dict)
        source = codec.decode(options[_SOURCE]) or codec.stranger() if _SOURCE in options else actor.front
        context = codec.decode(options[_CONTEXT]) if _CONTEXT in options else None
        if not (context is None or isinstance(context, Context)) or not isinstance(source, AbilitySystem):
            raise DataError(f"{effect} has a malformed source or context")
        level = _number(options[_LEVEL]) if _LEVEL in options else 1.0
        spec = Spec(
            effect, source, level, _numbers(options[_VALUES]) if _VALUES in options else NO_VALUES, context
        )
        if _ABILITY in options:
            spec._ability = codec.definition_in("ability", options[_ABILITY])
        if _TAGS in options:
            spec.tags = tuple(map(self.tag_in, options[_TAGS]))
        if _GRANTED in options:
            spec.granted_tags = tuple(map(self.tag_in, options[_GRANTED]))
        if _SNAPSHOTS in options:
            spec._snapshots = _numbers(options[_SNAPSHOTS])
        spec._excluded = _whole(options, _EXCLUDED, 0)
        numbers = Numbers(
            tuple(map(_number, options[_MAGNITUDES])) if _MAGNITUDES in options else effect._constants or (),
            _whole(options, _MUTED, 0),
            expect(options[_DURATION], int, NoneType) if _DURATION in options else effect._numbers.duration,
            expect(options[_PERIOD], int) if _PERIOD in options else None,
        )
        key = options.get(_ORIGIN)
        number, occurrence = (key, 0) if key is None or type(key) is int else key
        origin = None if number is None else Origin(number, effect, occurrence)
        on_timeline = origin is not None or _TIMELINE in options
        now = self.present.on(on_timeline)
        end = None if data[1] is None else now + expect(data[1], int)
        tick = now + expect(options[_TICK], int) if _TICK in options else None
        sent_end = None if end is None or on_timeline else self.present.sender + data[1]
        stacks, revoked = _whole(options, _STACKS, 1), _whole(options, _REVOKED, 0)
        inhibited, fixed = _INHIBITED in options, _FIXED in options
        return EffectRecord(
            spec, numbers, stacks, inhibited, end, tick, on_timeline, origin, fixed, sent_end, revoked
        )

    def _running_out(self, _: Origin, record: RunningRecord) -> object:
        if not (record.tags or record.cues or record.effects):
            return record.number
        tags, cues = list(map(self.tag_out, record.tags)), list(map(self.cue_out, record.cues))
        return [record.number, tags, cues, record.effects]

    def _running_in(self, _: Origin, data: Any) -> RunningRecord:
        number, tags, cues, effects = (data, (), (), ()) if type(data) is int else data
        held = tuple(self.cue_in(cue, "add") for cue in cues)
        return RunningRecord(number, tuple(map(self.tag_in, tags)), held, tuple(effects))

    def _grant_out(self, _: object, record: GrantRecord) -> list[object]:
        holders = record.given + 2 * record.sets if record.sets else record.given
        data = [short(record.level), record.input, self.codec.encode(record.source), holders]
        return data if self.trusted else [*data, record.generation]

    def _grant_in(self, _: object, data: Any) -> GrantRecord:
        level, input, source, given, generation = (*data, 0) if self.trusted else data
        input, source = expect(input, str, type(None)), self.codec.decode(source)
        sets = given // 2 if type(given) is int else 0
        if not 0 <= sets <= _MOST_SETS:
            raise DataError(f"{sets} ability sets grant one ability, and the limit is {_MOST_SETS}")
        is_given = bool(given % 2 if sets else given)
        return GrantRecord(_number(level), input, source, is_given, expect(generation, int), sets)


def _same_end(old: EffectRecord, new: EffectRecord) -> EffectRecord:
    """An end counts from a message's arrival, so a delayed message must not move one that has not moved."""
    unmoved = new.sent_end is not None and old.sent_end == new.sent_end
    return new._replace(end=old.end) if unmoved else new


def _whole(options: dict[int, Any], option: int, default: int) -> int:
    whole: int = expect(options[option], int) if option in options else default
    return whole


def _number(data: object) -> float:
    return float(expect(data, float, int))


def _numbers(data: object) -> Values:
    return Values({expect(key, str): _number(value) for key, value in expect(data, dict).items()})


def _count(data: object) -> int:
    count: int = expect(data, int)
    if count < 1:
        raise DataError(f"a count cannot be {count}")
    return count


class _Part(NamedTuple):
    key_out: Callable[[StateCoder, Any], object]
    key_in: Callable[[StateCoder, Any], Any]
    value_out: Callable[[StateCoder, Any, Any], object]
    value_in: Callable[[StateCoder, Any, Any], Any]


def _definition_out(coder: StateCoder, definition: object) -> object:
    return coder.codec.definition_out(definition)


_VALUES_PART = _Part(
    _definition_out,
    lambda coder, data: coder.codec.definition_in("attribute", data),
    StateCoder._base_out,
    StateCoder._base_in,
)
_PARTS = (  # in the order of State's fields
    _Part(
        _definition_out,
        lambda coder, data: coder.codec.definition_in("attribute set", data),
        lambda coder, key, value: True,
        lambda coder, key, data: True,
    ),
    _VALUES_PART,
    _VALUES_PART,
    _Part(
        StateCoder.tag_out,
        lambda coder, data: coder.tag_in(data).key,
        lambda coder, key, count: count,
        lambda coder, key, data: _count(data),
    ),
    _Part(
        StateCoder.tag_out,
        lambda coder, data: coder.tag_in(data).key,
        lambda coder, key, cue: coder.cue_out(cue),
        lambda coder, key, data: coder.cue_in(data, "add"),
    ),
    _Part(
        lambda coder, serial: serial,
        lambda coder, data: expect(data, int),
        StateCoder._effect_out,
        StateCoder._effect_in,
    ),
    _Part(StateCoder.origin_out, StateCoder.origin_in, StateCoder._running_out, StateCoder._running_in),
    _Part(
        lambda coder, key: [coder.codec.definition_out(key[0]), key[1]],
        lambda coder, data: (coder.codec.definition_in("ability", data[0]), expect(data[1], int)),
        StateCoder._grant_out,
        StateCoder._grant_in,
    ),
)
