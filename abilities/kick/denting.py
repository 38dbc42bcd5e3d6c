"""A lattice cage that dents where it is kicked."""

from __future__ import annotations

import itertools
import math

import attrs

import gas
from abilities.kick.kicking import KICKED
from effects import DamageContext
from gas.files import FieldError, number
from gas.scene import Box, Placed, Scene, Thing, placeable
from gas.scene.vectors import ZERO, Vec3, add, inverse, length, rotate, scale, step, sub, unit, vec3

Node = tuple[int, int, int]

MOST_NODES = 1000


@attrs.frozen(kw_only=True)
class CageSettings:
    size: Vec3 = number((150.0, 150.0, 200.0), 0, 10_000, above=True)
    spacing: float = number(30.0, 1, 10_000)
    """About how far apart its bars are."""
    dent_radius: float = number(60.0, 0, 10_000, above=True)
    dent_depth: float = number(12.0, 0, 1000)
    """How far one kick moves the point that it strikes."""
    most_depth: float = number(35.0, 0, 1000)
    surface: str = "metal"

    def __attrs_post_init__(self) -> None:
        count = math.prod(n + 1 for n in self._cells()) - math.prod(n - 1 for n in self._cells())
        if count > MOST_NODES:
            raise FieldError("spacing", f"this gives {count} joints, and the most is {MOST_NODES}")

    def nodes(self) -> dict[Node, Vec3]:
        """Where the bars of an undented cage cross, from its centre."""
        cells = self._cells()
        return {
            (node[0], node[1], node[2]): vec3(
                [(index / n - 0.5) * side for index, n, side in zip(node, cells, self.size, strict=True)]
            )
            for node in itertools.product(*(range(n + 1) for n in cells))
            if any(index in (0, n) for index, n in zip(node, cells, strict=True))
        }

    def _cells(self) -> list[int]:
        return [max(1, round(side / self.spacing)) for side in self.size]


class Cage(gas.AttributeSet):
    """The attribute set of a cage that dents where it is kicked. To draw one, watch `dents` and read `lattice`."""

    dents: gas.Replicated[tuple[tuple[Node, tuple[int, ...]], ...]] = gas.Replicated(())
    """Each joint that has moved, and by how many millimetres. Its size is bounded, however often it is kicked."""


class Dent(gas.Ability):
    net = "server"
    triggers = KICKED

    async def activate(self) -> None:
        blow, thing = self.payload_as(DamageContext), Scene.of(self.owner).thing(self.owner)
        if thing is None or blow.hit is None or blow.direction is None:
            return
        settings, inwards = _settings(thing), inverse(thing.rotation)
        point = rotate(sub(vec3(blow.hit.location), thing.position), inwards)
        heading = rotate(unit(blow.direction), inwards)
        offsets = _offsets(self.owner)
        for node, rest in settings.nodes().items():
            nearness = 1 - (math.dist(rest, point) / settings.dent_radius) ** 2
            if nearness > 0:
                moved = step(offsets.get(node, ZERO), heading, settings.dent_depth * nearness**2)
                offsets[node] = scale(unit(moved), min(length(moved), settings.most_depth))
        dents = (
            (node, tuple(round(part * 10) for part in offset)) for node, offset in sorted(offsets.items())
        )
        self.owner.set(Cage.dents, tuple(dents))


@placeable("cage", CageSettings)
def cage(scene: Scene, placed: Placed, settings: CageSettings) -> None:
    """The placeable for a level's actors of the kind `cage`.

    Its dents are for the eye. It collides as a whole box, so a kick corrects nobody's predicted movement.
    """
    scene.spawn(
        placed.name,
        placed.at,
        Box(settings.size),
        yaw=placed.yaw,
        surface=settings.surface,
        blocks=("move", "shot"),
        placed=placed,
        attributes=[Cage],
        abilities=[Dent],
    )


def lattice(thing: Thing) -> dict[Node, Vec3]:
    """Return where each joint of a cage is in the world. A bar joins two whose indices differ by one, on one axis."""
    offsets = _offsets(thing.actor)
    return {
        node: add(thing.position, rotate(add(rest, offsets.get(node, ZERO)), thing.rotation))
        for node, rest in _settings(thing).nodes().items()
    }


def _offsets(actor: gas.AbilitySystem) -> dict[Node, Vec3]:
    return {node: scale(vec3(millimetres), 0.1) for node, millimetres in actor[Cage.dents]}


def _settings(thing: Thing) -> CageSettings:
    settings = thing.placed.settings if thing.placed else None
    if not isinstance(settings, CageSettings):
        raise gas.UsageError(f"{thing.actor.name} is no cage that a level placed")
    return settings
