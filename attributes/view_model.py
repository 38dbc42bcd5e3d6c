"""What a HUD shows of a character, pushed to it on change."""

from __future__ import annotations

from collections.abc import Callable

import attrs

import gas
from attributes.mobility import Mobility
from attributes.vitals import Vitals

_SHOWN = {
    Vitals: (Vitals.health, Vitals.max_health, Vitals.armor, Vitals.armor_penetration),
    Mobility: (Mobility.stamina, Mobility.max_stamina, Mobility.move_speed),
}


@attrs.frozen(kw_only=True)
class VitalsView:
    """A snapshot of an actor's health, armor, stamina and speed, for a HUD.

    A value is None if the actor lacks it, or if this machine is not told it.
    """

    health: float | None = None
    max_health: float | None = None
    armor: float | None = None
    armor_penetration: float | None = None
    stamina: float | None = None
    max_stamina: float | None = None
    move_speed: float | None = None

    @property
    def health_fraction(self) -> float:
        """Health as a share of its maximum, from 0 to 1, for a bar. It is 0 if health is not known."""
        return _fraction(self.health, self.max_health)

    @property
    def stamina_fraction(self) -> float:
        """Stamina as a share of its maximum, from 0 to 1, for a bar. It is 0 if stamina is not known."""
        return _fraction(self.stamina, self.max_stamina)


class VitalsViewModel:
    """Keeps a HUD up to date. It calls `show` with an actor's `VitalsView` now and at each change, until `close`."""

    def __init__(self, actor: gas.AbilitySystem, show: Callable[[VitalsView], object]) -> None:
        self._actor = actor
        self._show = show
        self._subscriptions = [actor.watch(each, self._refresh) for each in self._known()]
        self.view = self._read()
        """The last view that was shown."""
        show(self.view)

    def close(self) -> None:
        """Stop calling `show`."""
        while self._subscriptions:
            self._subscriptions.pop().cancel()

    def _known(self) -> list[gas.Attribute]:
        actor = self._actor
        knows_all = actor.is_authority or actor.is_local
        held = (each for kind, shown in _SHOWN.items() if actor.has_attributes(kind) for each in shown)
        return [each for each in held if knows_all or not each.owner_only]

    def _read(self) -> VitalsView:
        return VitalsView(**{each.field: self._actor[each] for each in self._known()})

    def _refresh(self, _: object) -> None:
        """One effect can change several attributes, and the first callback already sees them all."""
        view = self._read()
        if view != self.view:
            self.view = view
            self._show(view)


def _fraction(part: float | None, whole: float | None) -> float:
    return part / whole if part and whole else 0.0
