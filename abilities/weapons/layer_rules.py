"""Which animation layer a weapon asks for. The layers themselves are in the rig's file, in `cues`."""

from __future__ import annotations

from collections.abc import Callable

import attrs

from gas.files import FieldError, check_tag, number


@attrs.frozen
class LayerRule:
    """A layer for a character who has all of these cosmetic tags."""

    tags: tuple[str, ...]
    layer: str

    def __attrs_post_init__(self) -> None:
        if not self.tags:
            raise FieldError("tags", "a rule needs a tag; the layer for everyone else is `default`")
        for tag in self.tags:
            check_tag("tags", tag)


@attrs.frozen
class LayerRules:
    """In a file, a layer's name alone stands for a default with no rules."""

    shorthand = "default"

    default: str
    rules: tuple[LayerRule, ...] = ()

    def pick(self, has_tag: Callable[[str], bool]) -> str:
        """The layer of the first rule that holds, or else the default."""
        for rule in self.rules:
            if all(map(has_tag, rule.tags)):
                return rule.layer
        return self.default


@attrs.frozen(kw_only=True)
class AnimationLayers:
    equipped: LayerRules = LayerRules("rifle")
    unequipped: LayerRules = LayerRules("unarmed")
    """For the empty hands that the weapon leaves behind."""
    left_hand: tuple[float, float, float] | None = number(None, -200, 200)
    """The socket for the left hand, from the grip. Without one, the layer's serves."""
    muzzle: tuple[float, float, float] | None = number(None, -500, 500)
    """The socket for the flash, likewise."""
