"""The level, and the things in it."""

from __future__ import annotations

from collections.abc import Hashable

from abilities.interaction import LightSwitch, Pickup
from cues import Transform
from gas.scene import Level, Pawn, Ramp, Scene, Thing
from gas.scene.vectors import UP, add, blend, lerp, rotation, scale, step, sub

from . import furniture, palette
from .meshes import Mesh, Node, place
from .stage import Lamp, Stage, see_through
from .weapons import Models

_DARK = "dark"
"""The name of a volume that the sky does not light. A light switch in the level works its lamp."""
_NEVER = object()


class _Prop:
    def __init__(self, thing: Thing, parent: Node) -> None:
        self.thing = thing
        self.node = parent.attach_new_node("prop")
        self.before = self.now = Transform(thing.position, thing.rotation)
        """At the last two ticks."""
        self._spins = thing.actor.has_attributes(Pickup) and not thing.mass
        self._state: Hashable = _NEVER

    def show(self, between: float, time: float, models: Models) -> None:
        if (state := furniture.state_of(self.thing)) != self._state:
            self._state = state
            self.node.node().remove_all_children()
            furniture.build(self.thing, self.node, models)
        before, now = self.before, self.now
        if self._spins:
            place(self.node, now.position, rotation(time * 60))
        elif before == now:
            place(self.node, *now)
        else:
            place(
                self.node,
                lerp(before.position, now.position, between),
                blend(before.rotation, now.rotation, between),
            )


class Props:
    def __init__(self, stage: Stage, scene: Scene, models: Models) -> None:
        self._stage, self._scene, self._models = stage, scene, models
        self._level = stage.world.attach_new_node("level")
        self._props: dict[Thing, _Prop] = {}
        self._build(scene.level)
        scene.on_level(self._build)
        scene.on_tick(self._tick)
        self._tick()

    def show(self, between: float, time: float) -> None:
        for prop in self._props.values():
            if prop.thing.actor.alive and prop.thing.actor.in_view:
                prop.show(between, time, self._models)
        self._light_room()

    def _tick(self) -> None:
        known, self._props = self._props, {}
        for thing in self._scene.things:
            if not isinstance(thing, Pawn):
                prop = self._props[thing] = (
                    known.pop(thing) if thing in known else _Prop(thing, self._stage.world)
                )
                prop.before, prop.now = prop.now, Transform(thing.position, thing.rotation)
        for prop in known.values():
            prop.node.remove_node()

    def _build(self, level: Level) -> None:
        self._level.node().remove_all_children()
        built, grown, glass = Mesh(), Mesh(), Mesh()
        for solid in level.solids:
            surface = solid.surface.casefold()
            paint, size = palette.of_surface(surface), scale(solid.shape.half, 2)
            if isinstance(solid.shape, Ramp):
                built.ramp(size, solid.position, paint, solid.rotation)
            elif surface in ("mud", "grass", "hedge"):
                grown.box(size, solid.position, paint, solid.rotation, bevel=25 * (surface == "hedge"))
            else:
                (glass if paint[3] < 1 else built).box(size, solid.position, paint, solid.rotation)
        built.node(self._level).set_shader_input("tiled", 1.0)
        grown.node(self._level)
        see_through(glass.node(self._level))
        self._stage.light(level)

    def _light_room(self) -> None:
        room = next((volume for volume in self._scene.level.volumes if volume.name == _DARK), None)
        if room is not None:
            on = any((switch := thing.actor.attributes(LightSwitch)) and switch.on for thing in self._props)
            half = scale(room.size, 0.5)
            self._stage.darken((sub(room.at, half), add(room.at, half)), 1.0 if on else 0.025)
            if on:
                self._stage.lamps.append(Lamp(step(room.at, UP, half[2] - 60), 1.8 * half[0], palette.AMBER))
