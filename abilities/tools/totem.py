"""A totem, which gives armor to all who stand near it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from pathlib import Path

import attrs

import gas
from attributes import Mobility, Tags, Vitals
from gas.files import FieldError, load, number
from gas.scene import Ball, Box, Pawn, Scene
from gas.scene.vectors import UP, Vec3, direction, step


@attrs.frozen(kw_only=True)
class TotemSettings:
    """The settings of `PlantTotem`, in centimetres and seconds. The kit's are in `totem.toml`."""

    stamina: float = number(least=0)
    """The stamina that planting one costs."""
    cooldown: float = number(least=0, most=3600, above=True)
    distance: float = number(least=0, most=1000)
    """How far ahead of the planter it stands."""
    most_drop: float = number(least=0, most=10_000)
    """If the ground there is more than this far down, it stands at the planter's feet."""
    size: Vec3 = number(least=0, most=1000, above=True)
    radius: float = number(least=0, most=100_000)
    """How far its ward reaches."""
    armor: float = number(least=0, most=1e6)
    """The armor that it gives to each actor within `radius`."""
    lifetime: float = number(least=0, most=3600, above=True)
    interval: float = number(least=0.01, most=10)
    """Seconds between its looks for who is near."""
    montage: gas.Montage
    """The planting. The totem appears at its notify `plant`."""

    def __attrs_post_init__(self) -> None:
        if "plant" not in self.montage.notifies:
            raise FieldError("montage", "it needs a notify named 'plant'")


class Totem(gas.AttributeSet):
    """The attribute set of a planted totem, by which any machine can tell one from other things."""

    radius = gas.Attribute(0, min=0)
    """How far its ward reaches, in centimetres."""
    armor = gas.Attribute(0, min=0)
    """The armor that it gives to each actor within `radius`."""


warded = gas.Effect(
    "warded",
    duration=gas.INFINITE,
    modifiers=[gas.Modifier(Vitals.armor, "add", gas.FromAttribute(Totem.armor, snapshot=True))],
    granted_tags="State.Warded",
    stacking=gas.Stacking(limit=1),
    cues=["Cue.Totem.Warded"],
)


class Ward(gas.Ability):
    """What a totem does. Its source is the seconds between its looks for who is near."""

    passive = True
    net = "server"

    async def activate(self) -> None:
        totem, scene = self.owner, Scene.of(self.owner)
        while thing := scene.thing(totem):
            near = scene.near(thing.position, totem[Totem.radius])
            self.hold_on(
                [it for it in near if it.has_attributes(Vitals) and not it.has_tag(Tags.DEAD)], warded
            )
            await self.wait(self.source_as(float))


class PlantTotem(gas.Ability):
    """The ability that plants a totem on the input `totem`. The totem gives armor to all who stand near it.

    Nothing is paid until the montage's notify, so a planting that is interrupted costs nothing. To change the
    numbers, subclass it and set `settings`.
    """

    settings: TotemSettings = load(Path(__file__).with_name("totem.toml"), TotemSettings)

    input = "totem"
    tags = "Ability.Tool.Totem"
    cancelled_by = (Tags.FALLING, Tags.VAULTING, Tags.CLIMBING, Tags.DEAD, Tags.STUNNED)
    cost = gas.Effect(
        "totem cost", modifiers=[gas.Modifier(Mobility.stamina, "add", -gas.SetByCaller("cost"))]
    )
    cooldown = gas.Effect(
        "totem cooldown", duration=gas.SetByCaller("cooldown"), granted_tags="Cooldown.Totem"
    )

    def set_by_caller(self) -> Mapping[str, float]:
        """Give the cost and the cooldown their numbers from `settings`."""
        return {"cost": self.settings.stamina, "cooldown": self.settings.cooldown}

    async def activate(self) -> None:
        """Play the montage, and at its notify `plant` commit and have the server spawn the totem."""
        playing = self.play(self.settings.montage)
        await playing.notify("plant")
        scene = Scene.of(self.owner)
        if (pawn := scene.pawn(self.owner)) is None:
            return
        self.commit()
        ground = self._ground(scene, pawn)
        self.cue("Cue.Totem.Plant", location=ground)
        if self.is_authority:
            self._spawn(scene, ground)
        await playing

    def _ground(self, scene: Scene, pawn: Pawn) -> Vec3:
        """Ahead of the planter, short of any wall, and not over a drop."""
        settings, ahead = self.settings, direction(pawn.view[0])
        waist = step(pawn.position, UP, pawn.half_height)
        room = Ball(min(math.hypot(*settings.size[:2]) / 2, pawn.half_height / 2))
        wall = scene.sweep(room, waist, step(waist, ahead, settings.distance), "move", ignore=[self.owner])
        above = step(waist, ahead, wall.distance if wall else settings.distance)
        below = step(above, UP, -pawn.half_height - settings.most_drop)
        floor = scene.trace(above, below, "move", ignore=[self.owner])
        return floor.point if floor else pawn.position

    def _spawn(self, scene: Scene, ground: Vec3) -> None:
        settings = self.settings
        centre = step(ground, UP, settings.size[2] / 2)
        # It stops no one's movement, as its planter's client could not have predicted that.
        totem = scene.spawn(
            "totem",
            centre,
            Box(settings.size),
            surface="wood",
            blocks=("shot",),
            attributes=[Totem(radius=settings.radius, armor=settings.armor)],
        ).actor
        totem.give(Ward, source=float(settings.interval))
        totem.despawn(after=settings.lifetime)
