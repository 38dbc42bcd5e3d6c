"""Keeping a game's secrets out of what a view is told."""

from __future__ import annotations

import copy
import hashlib
from collections import Counter
from collections.abc import Iterable
from heapq import heappop, heappush
from typing import NamedTuple

from gas._core.runtime import Runtime
from gas._core.snapshot import Audience, EffectRecord, State
from gas._definitions.magnitudes import SetByCaller
from gas._definitions.tag import Tag
from gas._definitions.visibility import Secrets


def is_secret(tag: str, secrets: Secrets) -> bool:
    return not secrets.tags.isdisjoint(Tag(tag).path)


def mentions_a_secret(text: str, secrets: Secrets) -> bool:
    names = (*secrets.tags, *secrets.effects, *(member.name for member in secrets.members))
    return any(name.casefold() in text.casefold() for name in names)


class _Sent(NamedTuple):
    record: EffectRecord
    """As it was captured, so that one which has not changed is not cut again, and compares equal."""
    sent: EffectRecord
    number: int
    """What the effect is called. Its serial would count those that the view has missed."""


class Censor:
    """For one view of one actor."""

    def __init__(self, audience: Audience, secrets: Secrets) -> None:
        self._audience, self._secrets = audience, secrets
        self._sent: dict[int, _Sent] = {}
        """By serial, the effects that the view is told of."""
        self._free: list[int] = []
        """A heap of the numbers that effects had."""

    def numbers(self, serials: Iterable[int]) -> list[int]:
        return [self._sent[it].number for it in serials if it in self._sent]

    def censor(self, state: State, serials: Iterable[int] | None = None) -> State:
        """With `serials`, the state has only those effects, or as many as are left."""
        secrets = self._secrets
        for values in (state.bases, state.shown):
            for member in secrets.members.intersection(values):
                del values[member]
        for by_tag in (state.tags, state.cues) if secrets.tags else ():
            for key in [key for key in by_tag if is_secret(key, secrets)]:
                del by_tag[key]
        for origin, run in tuple(state.running.items()):
            rules = origin.definition._rules
            if rules.net == "server" and any(is_secret(tag, secrets) for tag in rules.owned_tags):
                del state.running[origin]
            else:
                cues = tuple(cue for cue in run.cues if not is_secret(cue.tag, secrets))
                state.running[origin] = run._replace(tags=self._open(run.tags), cues=cues)
        return self._censor_effects(state, serials) if state.effects or self._sent else state

    def _censor_effects(self, state: State, serials: Iterable[int] | None) -> State:
        known, effects = self._sent, {}
        gone = [it for it in (known if serials is None else serials) if it not in state.effects]
        for serial, record in state.effects.items():
            old = known.get(serial)
            sent = old.sent if old is not None and old.record == record else self._effect(record)
            if sent is None:
                gone.append(serial)
                continue
            number = old.number if old is not None else heappop(self._free) if self._free else len(known)
            known[serial], effects[number] = _Sent(record, sent, number), sent
        for serial in gone:
            if serial in known:
                heappush(self._free, known.pop(serial).number)
        for origin, run in state.running.items():
            state.running[origin] = run._replace(effects=tuple(self.numbers(run.effects)))
        return state._replace(effects=effects)

    def _effect(self, record: EffectRecord) -> EffectRecord | None:
        """An owner works its values out from its effects, so it is sent the open part of one that has such a part."""
        spec, secrets, effect = record.spec, self._secrets, record.spec.effect
        hidden = [each.attribute in secrets.members for each in effect.modifiers]
        granted = self._open(spec.granted_tags)
        is_named = effect.name in secrets.effects or self._open(spec.tags) != spec.tags
        has_secret = is_named or any(hidden) or granted != spec.granted_tags
        if not self._audience.owner:
            return None if has_secret else record
        modifies = effect.period is None and not all(hidden)
        if has_secret and not (
            modifies or granted or effect.granted_abilities or effect.blocks or self._open(effect.cues)
        ):
            return None
        if not has_secret and not any(map(secrets.hides_capture, effect._captures)):
            return record
        spec = copy.copy(spec)
        keys = {
            each.magnitude.key.casefold()
            for each, is_hidden in zip(effect.modifiers, hidden, strict=True)
            if isinstance(each.magnitude, SetByCaller) and not is_hidden
        }
        spec.set_by_caller = {key: value for key, value in spec.set_by_caller.items() if key in keys}
        spec.granted_tags, spec.tags = granted, self._open(spec.tags)
        magnitudes = tuple(
            0.0 if cut else it for it, cut in zip(record.numbers.magnitudes, hidden, strict=True)
        )
        return record._replace(spec=spec, numbers=record.numbers._replace(magnitudes=magnitudes), fixed=True)

    def _open(self, tags: tuple[Tag, ...]) -> tuple[Tag, ...]:
        return tuple(tag for tag in tags if not is_secret(tag, self._secrets))


class UncountableIds:
    """Ids that count up would tell a client how many actors were spawned out of its sight."""

    def __init__(self, runtime: Runtime, key: bytes) -> None:
        self._runtime, self._key = runtime, key
        self._moment = -1
        self._spawned: Counter[str] = Counter()
        """The actors of each name, at this moment."""

    def __call__(self, name: str) -> int:
        now = self._runtime.clock.now
        if now != self._moment:
            self._moment, self._spawned = now, Counter()
        while True:
            self._spawned[name] += 1
            digest = hashlib.blake2b(
                f"{now} {self._spawned[name]} {name}".encode(), digest_size=4, key=self._key
            )
            id = int.from_bytes(digest.digest(), "big") >> 1
            if id and id not in self._runtime.actors:
                return id
