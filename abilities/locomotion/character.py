"""The kit's avatar: from tags and attributes to a move, and from a move to tags."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path
from typing import ClassVar

import gas
from abilities.locomotion.actions import Rule, exceptions
from abilities.locomotion.settings import Gait, Movement, load_movement
from abilities.locomotion.wishes import Wish
from attributes import Mobility, Tags
from gas.scene import Avatar, Intent, Pawn
from gas.scene.vectors import wrap

VAULT, CLIMB = "vault", "climb"
"""The names of the two paths."""
_FALLS_ON = ("dash", "push", "knock-back")
"""The paths that can have gravity."""


class Character(Avatar):
    """The kit's `Avatar`, which moves by the gait and stance that its owner's abilities ask for.

    Its owner needs `Mobility` too. For other numbers, subclass it: `movement = load_movement("heavy.toml")`.
    """

    movement: ClassVar[Movement] = load_movement(Path(__file__).with_name("movement.toml"))
    handling, standing = movement.handling, movement.standing

    def __init_subclass__(cls) -> None:
        for name in ("handling", "standing"):
            if name in vars(cls):
                raise gas.DefinitionError(
                    f"{cls.__name__} sets `{name}`, which a Character takes from its `movement`"
                )
        cls.handling, cls.standing = cls.movement.handling, cls.movement.standing
        super().__init_subclass__()

    def intent(self, pawn: Pawn) -> Intent:
        """Return the next move's speed and stance, from the owner's tags, its `move_speed` and the `movement` file."""
        owner, movement, has = self.owner, self.movement, self.owner.has_tag
        speeds, angle = movement.speeds, self._off_forward(pawn)
        if pawn.flying or has(Wish.NOCLIP):
            speed = speeds.noclip
        else:
            stance = self._stance_of(pawn)
            speed = getattr(speeds, stance or self._gait(angle)) * movement.directions.at(angle)
        upright = movement.crouched if has(Wish.CROUCH) else movement.standing
        return Intent(
            speed=speed * owner[Mobility.move_speed] / Mobility.move_speed.default,
            stance=movement.prone if has(Wish.PRONE) else upright,
            faces_view=self._faces_view(),
            flying=has(Wish.NOCLIP),
            frozen=has(Tags.DEAD),
        )

    def doing(self, pawn: Pawn) -> frozenset[str]:
        if self.owner.has_tag(Tags.DEAD):
            return frozenset()
        stance, path, free = self._stance_of(pawn), pawn.path, not (pawn.path or pawn.flying)
        striding = free and pawn.accelerating and not stance
        held = {
            Tags.MOVING: pawn.accelerating or any(pawn.velocity) or path,
            Tags.FALLING: not pawn.grounded and (free or (path in _FALLS_ON and pawn.velocity[2] < 0)),
            Tags.CROUCHED: stance == "crouched",
            Tags.PRONE: stance == "prone",
            Tags.SPRINTING: striding and self._gait(self._off_forward(pawn)) == "sprint",
            Tags.VAULTING: path == VAULT,
            Tags.CLIMBING: path == CLIMB,
        }
        return frozenset([tag for tag, holds in held.items() if holds])

    def tag_rules(self, ability: type[gas.Ability]) -> Mapping[str, Rule]:
        return exceptions(self.movement.while_sprinting, self.movement.while_climbing, ability)

    def _gait(self, angle: float) -> Gait:
        owner, gaits = self.owner, self.movement.gaits
        if owner.has_tag(Wish.WALK):
            return "walk"
        if owner.has_tag(Wish.SPRINT) and angle <= gaits.sprint_cone and owner[Mobility.stamina] > 0:
            if not any(map(owner.is_active, self.movement.while_sprinting._ended_by)):
                return "sprint"
        return "fast_walk" if owner.has_tag(Wish.FAST_WALK) else gaits.usual

    def _stance_of(self, pawn: Pawn) -> str | None:
        """The stance that the capsule has, which is not the one wished for while there is no room to rise."""
        if pawn.half_height < self.movement.prone.half_height + 0.5:
            return "prone"
        return "crouched" if pawn.half_height < self.movement.crouched.half_height + 0.5 else None

    def _faces_view(self) -> bool:
        return self.movement.faces == "view" or self.owner.has_tag(Tags.AIMING)

    def _off_forward(self, pawn: Pawn) -> float:
        """The angle between the way that the character is steered and the way that it faces."""
        forward, right = pawn.stick
        turned = 0.0 if self._faces_view() else pawn.view[0] - pawn.yaw
        return abs(wrap(turned - math.degrees(math.atan2(right, forward))))


def movement_of(actor: gas.AbilitySystem) -> Movement:
    character = actor.attributes(Character)
    if character is None:
        raise gas.UsageError(f"{actor.name} needs the attribute set Character, to use locomotion's abilities")
    return character.movement
