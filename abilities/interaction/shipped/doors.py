"""A hinged door. The owner tells the gestures apart, and each push is one request."""

from __future__ import annotations

import attrs

import gas
from abilities.interaction.act.deeds import Deed
from abilities.interaction.settings import FAR, TargetSettings
from abilities.interaction.tags import InteractionTags
from abilities.interaction.target.interactable import Condition, Failure, Interactable, Option, Query
from abilities.interaction.target.placing import place
from abilities.interaction.trigger.triggers import Gestures
from gas.files import FieldError, number
from gas.scene import Hinge, Placed, Scene, placeable
from gas.scene.vectors import Vec3, dot, rotate, sub


@attrs.frozen(kw_only=True)
class DoorSettings(TargetSettings):
    """Angles are in degrees, and speeds in degrees a second."""

    range: float = number(250, 0, FAR, above=True)
    anchor: str = "handle"
    size: Vec3 = number((6, 100, 210), 1, 2000)
    """At yaw 0 it faces +X, with its hinge on the -Y edge."""
    surface: str = "wood"
    mass: float = number(25, 0.1, 10_000)
    locked: bool = False
    opens_to: float = number(90, 1, 170)
    ajar: float = number(5, 0, 90)
    """Beyond this it counts as open, and a tap shuts it."""
    speed: float = number(180, 0, 3600, above=True)
    ease: float = number(10, 0, 90, above=True)
    """For each push of a hold."""
    shove_speed: float = number(720, 0, 3600, above=True)
    gestures: Gestures = Gestures()

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if self.ajar >= self.opens_to:
            cause = f"this must be below `opens_to`, {self.opens_to:g}, or a tap could never shut the door"
            raise FieldError("ajar", cause)


class Unlocked(Condition):
    def met(self, query: Query) -> bool:
        return not query.target.has_tag(InteractionTags.LOCKED)

    def explain(self, query: Query) -> Failure:
        return Failure("tag gated", "Locked")


class PushDoor(Deed):
    def act(self) -> None:
        Door.of(self.target).push(self.user, self.use.gesture)


class Door(Interactable):
    """A hinged door. A tap opens or shuts it, a hold eases it, and a double tap shoves it. `State.Locked` locks it."""

    settings: gas.Replicated[DoorSettings] = gas.Replicated(DoorSettings())

    @property
    def points(self) -> dict[str, Vec3]:
        """The door's one named point, `handle`."""
        return {"handle": (0, self.settings.size[1] * 0.4, 0)}

    @property
    def is_open(self) -> bool:
        """Whether it stands further from shut than `ajar`."""
        return abs(self.thing.angle) > self.settings.ajar

    def options_for(self, query: Query) -> list[Option]:
        """Offer the one option `push`, whose prompt is Open or Shut."""
        prompt = "Shut" if self.is_open else "Open"
        return [Option(prompt, PushDoor, self.settings.gestures, [Unlocked()], name="push")]

    def push(self, user: gas.AbilitySystem, gesture: str) -> None:
        """On the server, swing it away from the user, or shut it if it is open and the gesture is a tap."""
        if gesture not in Gestures.gestures:
            raise gas.UsageError(f"{gesture!r} is no gesture; choose from {', '.join(Gestures.gestures)}")
        settings, thing = self.settings, self.thing
        pawn = Scene.of(user).pawn(user)
        in_front = (
            pawn is None or dot(sub(pawn.position, thing.position), rotate((1, 0, 0), thing.rotation)) > 0
        )
        away = 1 if in_front else -1
        if gesture == "hold":
            goal = max(-settings.opens_to, min(settings.opens_to, thing.angle + away * settings.ease))
            thing.swing(goal, settings.ease / settings.gestures.repeat)
        elif gesture == "double tap":
            thing.swing(away * settings.opens_to, settings.shove_speed)
        else:
            thing.swing(0 if self.is_open else away * settings.opens_to, settings.speed)


@placeable("door", DoorSettings)
def door(scene: Scene, placed: Placed, settings: DoorSettings) -> None:
    hinge = Hinge((0, -settings.size[1] / 2, 0), -settings.opens_to, settings.opens_to)
    thing = place(
        scene,
        placed,
        Door(settings=settings),
        settings.size,
        hinge=hinge,
        mass=settings.mass,
        surface=settings.surface,
    )
    thing.actor.on_tag(InteractionTags.LOCKED, lambda count: thing.lock(count > 0))
    if settings.locked:
        thing.actor.add_tag(InteractionTags.LOCKED)
