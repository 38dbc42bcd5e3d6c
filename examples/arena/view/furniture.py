"""What each kind of thing in a level looks like. A model faces +X, about the thing's centre."""

from __future__ import annotations

from collections.abc import Hashable

from abilities.ballistics import Shield
from abilities.interaction import (
    CallButton,
    Car,
    ClassSelector,
    Door,
    Interactable,
    InteractionTags,
    Lever,
    LightSwitch,
    LootContainer,
    Pickup,
)
from abilities.inventory import Loose
from abilities.kick import Cage, lattice
from abilities.tools import Totem
from cues import Transform
from gas.scene import Thing
from gas.scene.vectors import ZERO, Vec3, add, inverse, rotate, rotation, scale, sub

from . import palette
from .meshes import Mesh, Node
from .palette import AMBER, CYAN, DARK, GREEN, GUNMETAL, OLIVE, RED, SILVER, WHITE, WOOD, shaded
from .stage import glowing, see_through
from .weapons import Models


def state_of(thing: Thing) -> Hashable:
    """All that a model shows which can change. It is made again when this does."""
    actor = thing.actor
    if (target := actor.attributes(Interactable)) is None:
        return actor[Cage.dents] if actor.has_attributes(Cage) else None
    return (
        target.on,
        target.state in ("cooldown", "disabled", "suppressed"),
        actor.has_tag(InteractionTags.LOCKED),
        isinstance(target, Pickup | LootContainer) and target.taken,
        isinstance(target, CallButton) and target.lit,
    )


def build(thing: Thing, parent: Node, models: Models) -> None:
    actor = thing.actor
    if thing.shape is None:
        return
    size, target = scale(thing.shape.half, 2), actor.attributes(Interactable)
    body, lights = Mesh(), Mesh()
    if actor.has_attributes(Loose):
        if not (isinstance(target, Pickup) and target.taken):
            _item(models.of(actor[Loose.label]), parent, lying=thing.mass > 0)
    elif actor.has_attributes(Shield):
        see_through(glowing(Mesh().box(size, ZERO, palette.of_surface("shield")).node(parent)))
        for side in (-1.0, 1.0):
            body.box((size[0] + 8, 12, size[2] + 4), (0, side * size[1] / 2, 0), DARK, bevel=3)
    elif actor.has_attributes(Cage):
        _cage(body, thing)
    elif actor.has_attributes(Totem):
        _totem(body, lights, size, actor[Totem.radius])
    elif target is not None:
        _interactable(body, lights, size, target)
    elif actor.has_attributes(Car) or not thing.mass:
        body.box(size, ZERO, AMBER, bevel=3).box(add(size, (-30, -30, 1)), ZERO, GUNMETAL)
    else:
        paint = palette.of_surface(thing.surface)
        body.box(sub(size, (3, 3, 3)), ZERO, paint, bevel=2)
        for side in (-0.3, 0.3):
            body.box((size[0], size[1] / 7, size[2]), (0, side * size[1], 0), shaded(paint, 0.7), bevel=2)
    body.node(parent)
    glowing(lights.node(parent))


def _item(original: Node, parent: Node, lying: bool) -> None:
    model = original.copy_to(parent)
    low, high = model.get_tight_bounds(parent) or (model.get_pos(), model.get_pos())
    model.set_pos(-(low + high) / 2)
    if not lying:
        glowing(Mesh().rod((0, 0, -17), (0, 0, -16), 14, CYAN, sides=16).node(parent))


def _interactable(body: Mesh, lights: Mesh, size: Vec3, target: Interactable) -> None:
    (deep, wide, tall), front = size, size[0] / 2
    match target:
        case Door():
            body.box(size, ZERO, WOOD, bevel=1)
            for height in (-0.23, 0.23):
                body.box(
                    (deep + 2, wide * 0.6, tall * 0.34), (0, -4, height * tall), shaded(WOOD, 0.8), bevel=1
                )
            locked = target.owner.has_tag(InteractionTags.LOCKED)
            lights.box((deep + 10, 6, 14), (0, wide * 0.4, 0), RED if locked else GREEN, bevel=2)
        case LightSwitch():
            body.box(size, ZERO, WHITE, bevel=2)
            lights.box(
                (deep + 4, 7, 7), (0, 0, 3 if target.on else -3), GREEN if target.on else AMBER, bevel=1
            )
        case Lever():
            body.box(size, ZERO, DARK, bevel=3)
            for side in (-wide / 4, wide / 4):
                knob = (front + 20, side, -20.0 if target.on else 20.0)
                body.rod((0, side, 0), knob, 2, SILVER).ball(5, knob, GREEN if target.on else RED)
        case LootContainer():
            body.box((deep, wide, tall * 0.7), (0, 0, -tall * 0.15), OLIVE, bevel=3)
            body.box((deep - 10, wide - 10, 1), (0, 0, tall * 0.2), DARK)
            lid = Transform((-front, 0, tall * 0.2), rotation(pitch=70 * target.taken))
            body.box(
                (deep, wide, tall * 0.3),
                lid.point((front, 0, tall * 0.15)),
                shaded(OLIVE, 0.8),
                lid.rotation,
                3,
            )
            lights.box((3, 14, 8), (front, 0, tall * 0.1), DARK if target.taken else AMBER)
        case CallButton():
            body.box(size, ZERO, DARK, bevel=3).rod((0, 0, -120), ZERO, 3, GUNMETAL)
            lights.box((deep + 2, wide + 2, 8), (0, 0, 3), AMBER if target.lit else CYAN, bevel=2)
        case ClassSelector():
            body.box(size, ZERO, DARK, bevel=5)
            for index in range(len(target.settings.classes)):
                tint = palette.PLAYERS[index % len(palette.PLAYERS)]
                lights.box((2, wide - 16, 18), (front, 0, tall / 2 - 24 * (index + 1)), tint)
        case _ if target.thing.surface.casefold() == "wood":
            body.box((deep, wide, 10), (0, 0, tall / 2 - 5), WOOD, bevel=2)
            body.box((deep - 10, wide - 16, tall - 10), (0, 0, -5), GUNMETAL, bevel=2)
            body.box((20, 36, 16), (-10, wide / 4, tall / 2 + 8), RED, bevel=3)
        case _:
            body.box(size, ZERO, DARK, bevel=4)
            tint = GUNMETAL if target.state == "cooldown" else CYAN
            for ring in range(4):
                panel = (2 + ring / 2, wide * (0.8 - 0.17 * ring), tall * (0.85 - 0.17 * ring))
                lights.box(panel, (front, 0, 0), shaded(tint, 0.9 - 0.17 * ring))


def _cage(body: Mesh, thing: Thing) -> None:
    inwards = inverse(thing.rotation)
    joints = {node: rotate(sub(at, thing.position), inwards) for node, at in lattice(thing).items()}
    for (x, y, z), at in joints.items():
        for neighbour in ((x + 1, y, z), (x, y + 1, z), (x, y, z + 1)):
            if neighbour in joints:
                body.rod(at, joints[neighbour], 1.6, GUNMETAL, sides=4)


def _totem(body: Mesh, lights: Mesh, size: Vec3, radius: float) -> None:
    body.box(size, ZERO, WOOD, bevel=5)
    for height in (0.1, 0.3):
        lights.box((size[0] + 2, size[1] + 2, 5), (0, 0, size[2] * height), GREEN, bevel=1)
    for yaw in range(0, 360, 10):
        turned = rotation(yaw)
        lights.box((4, radius / 10, 2), rotate((radius, 0, 2 - size[2] / 2), turned), GREEN, turned)
