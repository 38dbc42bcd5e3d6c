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
        owner, movement = self.owner, self.movement
        has, angle = owner.has_tag, self._off_forward(pawn)
        flies = has(Wish.NOCLIP)
        if flies or pawn.flying:
            speed = movement.speeds.noclip
        else:
            gait = self._stance_of(pawn) or self._gait(pawn)
            speed = getattr(movement.speeds, gait) * movement.directions.at(angle)
        speed = speed * owner[Mobility.move_speed] / Mobility.move_speed.default
        stance = (
            movement.prone
            if has(Wish.PRONE)
            else movement.crouched
            if has(Wish.CROUCH)
            else movement.standing
        )
        return Intent(speed, stance, self._faces_view(), flies, has(Tags.DEAD))

    def doing(self, pawn: Pawn) -> frozenset[str]:
        if self.owner.has_tag(Tags.DEAD):
            return frozenset()
        stance, path, accelerating = self._stance_of(pawn), pawn.path, pawn.accelerating
        tags: list[str] = [Tags.MOVING] if accelerating or any(pawn.velocity) or path else []
        if stance:
            tags.append(Tags.PRONE if stance == "prone" else Tags.CROUCHED)
        if path in (VAULT, CLIMB):
            tags.append(Tags.VAULTING if path == VAULT else Tags.CLIMBING)
        elif path in _FALLS_ON and pawn.velocity[2] < 0:
            tags.append(Tags.FALLING)
        elif not (path or pawn.flying):
            if not pawn.grounded:
                tags.append(Tags.FALLING)
            if accelerating and not stance and self._sprints(pawn):
                tags.append(Tags.SPRINTING)
        return frozenset(tags)

    def tag_rules(self, ability: type[gas.Ability]) -> Mapping[str, Rule]:
        return exceptions(self.movement.while_sprinting, self.movement.while_climbing, ability)

    def _gait(self, pawn: Pawn) -> Gait:
        if self._sprints(pawn):
            return "sprint"
        has = self.owner.has_tag
        return "walk" if has(Wish.WALK) else "fast_walk" if has(Wish.FAST_WALK) else self.movement.gaits.usual

    def _sprints(self, pawn: Pawn) -> bool:
        owner, movement = self.owner, self.movement
        return (
            owner.has_tag(Wish.SPRINT)
            and not owner.has_tag(Wish.WALK)
            and self._off_forward(pawn) <= movement.gaits.sprint_cone
            and owner[Mobility.stamina] > 0
            and not any(map(owner.is_active, movement.while_sprinting._ended_by))
        )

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
