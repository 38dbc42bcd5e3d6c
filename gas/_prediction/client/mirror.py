"""The server's latest state of one actor, and bringing the client's actor in line with it."""

from __future__ import annotations

from collections.abc import Callable

from gas._core.abilities.activation import Activation
from gas._core.actor import Actor
from gas._core.effects.active import EffectInstance
from gas._core.keys import Origin
from gas._core.snapshot import Audience, EffectRecord, State
from gas._state.rebuild import Rebuild, self_contained


class Mirror:
    """An actor may have thousands of effects, so only those that either side has changed are rebuilt.

    An effect goes by its *number* in messages. Its *serial* is its age on this machine.
    """

    __slots__ = ("_always", "_handles", "_numbers", "_patched", "_serials", "audience", "confirmed")

    def __init__(self, audience: Audience) -> None:
        self.audience = audience
        self.confirmed = State.empty()
        self._patched: list[int] | None = None
        """The effects that messages have changed since the last rebuild. With None, any may have."""
        self._handles: dict[int, EffectInstance] = {}
        self._numbers: dict[EffectInstance, int] = {}
        self._serials: dict[int, int] = {}
        self._always: list[int] = []
        """The effects that every rebuild must take in."""

    def note(self, effects: list[int]) -> None:
        """A message has changed these in `confirmed`."""
        if self._patched is not None:
            self._patched += effects

    def replace(self, confirmed: State) -> None:
        self.confirmed, self._patched = confirmed, None

    def restore(
        self,
        actor: Actor,
        activations: dict[Origin, Activation],
        find_handle: Callable[[EffectRecord], EffectInstance | None],
    ) -> Rebuild:
        """Put the actor in the confirmed state. From here on its `changed_effects` are the client's own doing."""
        records, handles, serials = self.confirmed.effects, self._handles, self._serials
        numbers, lifted = self._in_doubt(actor)
        for number in numbers:
            self._numbers.pop(handles.get(number), None)  # type: ignore[arg-type]
            if number not in records:
                handles.pop(number, None)
            if number not in records or lifted is None:
                serials.pop(number, None)
        if lifted is None:
            effects = records
        else:  # the new ones are last, in the order in which they came
            present = sorted([it for it in numbers if it in records], key=lambda it: serials.get(it, 2**63))
            effects = {number: records[number] for number in present}
        rebuild = Rebuild(actor, lifted)
        state = self.confirmed._replace(effects=effects)
        rebuild.load(state, self.audience, handles, activations, find_handle, serials)
        self._always = []
        for number in effects:
            active = handles[number]
            self._numbers[active], serials[number] = number, active.serial
            if self.audience.owner and not self_contained(active.effect):
                self._always.append(number)
        self._patched, actor.changed_effects = [], {}
        return rebuild

    def _in_doubt(self, actor: Actor) -> tuple[list[int], set[EffectInstance] | None]:
        """The numbers of the effects to restore, and the instances to take off first. None stands for all."""
        confirmed, changed = self.confirmed, actor.changed_effects
        if (
            self._patched is None
            or changed is None
            or confirmed.sets.keys() != set(map(type, actor.attributes.sets))
        ):
            return list(self._handles), None
        numbers = [
            *self._patched,
            *self._always,
            *(self._numbers[it] for it in changed if it in self._numbers),
        ]
        numbers += [
            it for run in confirmed.running.values() for it in run.effects
        ]  # a predicted end drops them
        lifted = {*changed, *(self._handles[it] for it in numbers if it in self._handles)}
        return list(dict.fromkeys(numbers)), lifted
