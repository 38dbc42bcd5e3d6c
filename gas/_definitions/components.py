"""A game's own part of an effect."""

from __future__ import annotations

from typing import TYPE_CHECKING

import attrs

if TYPE_CHECKING:
    from gas._core.effects.spec import Inputs, Spec
    from gas._core.system import AbilitySystem


@attrs.frozen
class EffectComponent:
    """Subclass it as a frozen attrs class, for data such as an icon, or for behaviour that effects share.

    `can_apply` is asked wherever the effect is applied. The rest run on the authority, and in a prediction too if they
    are marked `@gas.predictable`.
    """

    def can_apply(self, inputs: Inputs) -> bool:
        """It must change nothing."""
        return True

    def on_apply(self, spec: Spec, target: AbilitySystem) -> None:
        """After each application, and so for each stack."""

    def on_execute(self, spec: Spec, target: AbilitySystem) -> None:
        """After an instant effect has changed its target, and after each period."""

    def on_remove(self, spec: Spec, target: AbilitySystem) -> None:
        """After a lasting effect has expired or been removed. A despawn or a load does not call it."""
