"""A game's own part of an effect."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from gas._core.effects.spec import Inputs, Spec
    from gas._core.system import AbilitySystem


@attrs.frozen
class EffectComponent:
    """A game's own part of an effect: data such as an icon, or behaviour that effects share.

    Subclass it as a frozen attrs class. `can_apply` is asked wherever the effect is applied. The other methods run
    on the authority, and in a prediction too if they are marked `@gas.predictable`.
    """

    def can_apply(self, inputs: Inputs) -> bool:
        """Return whether the effect may be applied. If not, it is refused as `check`. This must change nothing."""
        return True

    def on_apply(self, spec: Spec, target: AbilitySystem) -> None:
        """Called after each application of the effect, and so for each stack."""

    def on_execute(self, spec: Spec, target: AbilitySystem) -> None:
        """Called after an instant effect has changed its target, and after each period."""

    def on_remove(self, spec: Spec, target: AbilitySystem) -> None:
        """Called after a lasting effect has expired or been removed, but not for a despawn or a load."""
