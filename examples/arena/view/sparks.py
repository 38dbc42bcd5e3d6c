"""What a fight leaves to see: flashes, tracers, puffs, marks and blasts."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from random import Random

import attrs

import cues
from gas.scene import Ball, Scene, Solid
from gas.scene.vectors import UNROTATED, UP, ZERO, Vec3, add, length, scale, step, sub

from . import palette
from .meshes import Mesh, Node, facing, place
from .palette import AMBER, BLOOD, DARK, FIRE, INK, OLIVE, SMOKE, WHITE, Colour, faded
from .stage import Lamp, Stage, glowing, see_through
from .weapons import grenade

_MOST_PUFFS, _MOST_MARKS = 160, 120
_FLASH_SIZES = {"pistol": 8.0, "rifle": 11.0, "shotgun": 16.0, "rocket": 20.0, "flame": 6.0}


@attrs.define
class _Puff:
    node: Node
    position: Vec3
    velocity: Vec3
    gravity: float
    sizes: tuple[float, float]
    life: float
    colour: Colour
    lights: bool
    age: float = 0.0


class Sparks:
    def __init__(self, stage: Stage, scene: Scene, tracers: Mapping[str, Colour]) -> None:
        self._stage, self._random, self._tints = stage, Random(), tracers
        self._root = see_through(stage.world.attach_new_node("sparks"))
        self._now = glowing(self._root.attach_new_node("this frame"))
        self._at_hand = see_through(glowing(stage.arms.attach_new_node("this frame")))
        self._puffs: list[_Puff] = []
        self._marks: deque[Node] = deque()
        self._since_trail = 0.0
        self._ball = Mesh().ball(1, ZERO, (1, 1, 1, 1)).node()
        self._hole = Mesh().disc(INK, faded(INK, 0.5)).node()
        self._scorch = Mesh().disc(faded(INK, 0.7), faded(INK, 0)).node()
        self._streak = (
            Mesh().rod(ZERO, (1, 0, 0), 0.2, faded(palette.colour(0xFFE9A8), 0.85), tip=1, sides=4).node()
        )
        self._flash = (
            Mesh()
            .disc(WHITE, faded(FIRE, 0.6), spikes=0.4)
            .rod(ZERO, (2.2, 0, 0), 0.3, AMBER, tip=0.02)
            .node()
        )
        self._flash.set_two_sided(True)
        self._rocket = (
            Mesh()
            .rod((-30, 0, 0), ZERO, 4, OLIVE)
            .rod(ZERO, (12, 0, 0), 4, DARK, tip=0.5)
            .ball(6, (-33, 0, 0), AMBER)
            .node()
        )
        self._grenade = grenade().node()
        self._bolt = Mesh().rod(ZERO, (1, 0, 0), 0.4, (1, 1, 1, 0.9), tip=1, sides=6).node()
        scene.on_level(lambda _: self._keep_marks(0))

    def show(self, frame: cues.Frame, seconds: float) -> None:
        self._now.node().remove_all_children()
        self._at_hand.node().remove_all_children()
        self._stage.smoke.clear()
        self._age(seconds)
        self._since_trail += seconds
        trails, self._since_trail = divmod(self._since_trail, 1 / 40)
        for flash in frame.flashes:
            self._show_flash(flash)
        for tracer in frame.tracers:
            self._show_tracer(tracer, trails > 0)
        for impact in frame.impacts:
            (self._blast if impact.name.startswith("Cue.Explosion") else self._strike)(impact)

    def show_glow(self, at: Vec3, tint: Colour, *, first_person: bool) -> None:
        """For this frame. Call it after `show`."""
        for radius, alpha in ((2.5, 0.9), (6 * self._random.uniform(0.85, 1.15), 0.35)):
            node = self._ball.copy_to(self._at_hand if first_person else self._now)
            node.set_pos_hpr_scale(at, ZERO, (radius, radius, radius))
            node.set_color_scale(faded(tint, alpha))
        self._stage.lamps.append(Lamp(at, 300, tint))

    def _show_flash(self, flash: cues.Flash) -> None:
        node = self._flash.copy_to(self._at_hand if flash.first_person else self._now)
        place(node, *flash.transform)
        node.set_scale(
            _FLASH_SIZES.get(flash.name, 10.0) * (0.5 + flash.strength * self._random.uniform(0.3, 0.7))
        )
        self._stage.lamps.append(Lamp(flash.transform.position, 450, palette.shaded(AMBER, flash.strength)))

    def _show_tracer(self, tracer: cues.Tracer, trails: bool) -> None:
        along = sub(tracer.head, tracer.tail)
        match tracer.name:
            case name if name in self._tints:
                tint, node = self._tints[name], self._bolt.copy_to(self._now)
                place(node, tracer.tail, facing(along if any(along) else UP))
                node.set_scale(max(1.0, length(along)), 4, 4)
                node.set_color_scale(tint)
                self._stage.lamps.append(Lamp(tracer.head, 400, tint))
                for part in (0, 0.5, 1) if trails else ():
                    self._puff(
                        step(tracer.tail, along, part), ZERO, (2, 6), 0.4, faded(tint, 0.5), glows=True
                    )
            case "flame":
                if trails:
                    tint = self._random.choice((FIRE, AMBER))
                    self._puff(tracer.head, self._scatter(50), (5, 26), 0.16, faded(tint, 0.7), glows=True)
            case "grenade":
                node = self._grenade.copy_to(self._now)
                node.set_shader_input("glow", 0.0)
                node.set_depth_write(True)
                node.set_pos(sub(tracer.head, (2, 0, 5)))  # the middle of the model's body
            case "rocket":
                place(self._rocket.copy_to(self._now), tracer.head, facing(along))
                if trails:
                    self._puff(tracer.tail, self._scatter(15), (5, 24), 0.7, faded(WHITE, 0.5))
            case _ if length(along) > 1:
                node = self._streak.copy_to(self._now)
                place(node, tracer.tail, facing(along))
                node.set_scale(length(along), 1.2, 1.2)

    def _strike(self, impact: cues.Impact) -> None:
        kind, at, out = impact.name.rpartition(".")[2], impact.position, impact.normal
        if kind == "Scorch" and impact.actor is None:
            self._mark(self._scorch, at, out, 35)
        elif kind in ("Hole", "Sparks", "Slash") and impact.actor is None:
            self._mark(self._hole, at, out, 2.6)
        if kind not in ("Scorch", "Bounce"):
            tint = {"Blood": BLOOD, "Sparks": AMBER}.get(kind) or palette.of_surface(impact.surface)
            self._puff(at, scale(out, 40), (3, 15), 0.35, faded(tint, 0.6))
            for _ in range(3):
                thrown = step(self._scatter(130), out, 200)
                self._puff(at, thrown, (1.6, 1), 0.4, tint, gravity=980, glows=kind == "Sparks")

    def _blast(self, impact: cues.Impact) -> None:
        at, radius = impact.position, impact.radius
        self._puff(at, ZERO, (radius / 8, radius / 2), 0.25, AMBER, glows=True, lights=True)
        for _ in range(7):
            self._puff(at, self._scatter(radius), (radius / 10, radius / 4), 0.4, FIRE, glows=True)
            rising = step(self._scatter(radius / 3), UP, 90)
            self._puff(at, rising, (radius / 12, radius / 3), 1.4, faded(SMOKE, 0.6))

    def _mark(self, model: Node, at: Vec3, normal: Vec3, radius: float) -> None:
        node = model.copy_to(self._root)
        place(node, step(at, normal, 0.4), facing(normal))
        node.set_scale(radius)
        node.set_depth_offset(1)
        self._marks.append(node)
        self._keep_marks(_MOST_MARKS)

    def _keep_marks(self, most: int) -> None:
        while len(self._marks) > most:
            self._marks.popleft().remove_node()

    def _puff(
        self,
        at: Vec3,
        velocity: Vec3,
        sizes: tuple[float, float],
        life: float,
        colour: Colour,
        *,
        gravity: float = 0,
        glows: bool = False,
        lights: bool = False,
    ) -> None:
        node = self._ball.copy_to(self._root)
        self._puffs.append(
            _Puff(glowing(node) if glows else node, at, velocity, gravity, sizes, life, colour, lights)
        )
        self._draw(self._puffs[-1])
        if len(self._puffs) > _MOST_PUFFS:
            self._puffs.pop(0).node.remove_node()

    def _age(self, seconds: float) -> None:
        for puff in self._puffs:
            puff.age += seconds
            if puff.age < puff.life:
                self._draw(puff)
            else:
                puff.node.remove_node()
        self._puffs = [puff for puff in self._puffs if puff.age < puff.life]

    def _draw(self, puff: _Puff) -> None:
        part, (first, last) = puff.age / puff.life, puff.sizes
        at = add(step(puff.position, puff.velocity, puff.age), (0, 0, -puff.gravity * puff.age**2 / 2))
        size = first + (last - first) * part**0.5
        puff.node.set_pos_hpr_scale(at, ZERO, (size, size, size))
        alpha = puff.colour[3] * (1 - part**2)
        puff.node.set_color_scale(faded(puff.colour, alpha))
        if size > 30 and alpha > 0.2:
            self._stage.smoke.append(Solid(Ball(size), at, UNROTATED))
        if puff.lights:
            self._stage.lamps.append(Lamp(step(at, UP, 50), last * 6, palette.shaded(FIRE, 4 * (1 - part))))

    def _scatter(self, most: float) -> Vec3:
        spread = self._random.uniform
        return (spread(-most, most), spread(-most, most), spread(-most, most))
