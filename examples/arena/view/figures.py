"""The jointed figures, and the first-person arms."""

from __future__ import annotations

import functools
from collections.abc import Mapping, Sequence

import cues
import gas
from gas.scene.vectors import UP, ZERO, add, direction, scale, step

from ..match import Score
from .meshes import Mesh, Node, place
from .palette import CYAN, DARK, GUNMETAL, INK, PLAYERS, SILVER, WHITE, Colour, shaded
from .stage import SEEN, Stage, flashlight
from .weapons import Models

_OWN_SETBACK = 30.0
"""As she looks down, her body is drawn up to this far back. From straight above, its hips hide its legs."""


def _side_of(player: gas.AbilitySystem | None) -> str:
    return player[gas.Team.side] if player is not None and player.has_attributes(gas.Team) else ""


def colour_of(player: gas.AbilitySystem | None, own_side: str) -> Colour:
    """In a game of teams, blue is a friend and red a foe."""
    if own_side and player is not None:
        return PLAYERS[_side_of(player) != own_side]
    if player is None or not player.has_attributes(Score):
        return SILVER
    return PLAYERS[player[Score.colour] % len(PLAYERS)]


@functools.cache
def _model(name: str, colour: Colour) -> Node:
    bone = cues.RIG.bones[name]
    (deep, wide, tall), centre, part = bone.size, bone.centre, name.removesuffix("_l").removesuffix("_r")
    paint = {
        "head": WHITE,
        "chest": colour,
        "upper_arm": colour,
        "forearm": shaded(colour, 0.8),
        "thigh": GUNMETAL,
        "shin": GUNMETAL,
    }
    mesh = Mesh().box(bone.size, centre, paint.get(part, DARK), bevel=min(bone.size) / 4)
    match part:
        case "head":
            mesh.box((7, wide - 2, 7), add(centre, (deep / 2 - 2.5, 0, 1.5)), INK, bevel=1.5)
            mesh.box((1, wide - 8, 1.6), add(centre, (deep / 2 + 1, 0, 1.5)), CYAN)
            mesh.box((deep - 5, 5, 3), add(centre, (-1, 0, tall / 2)), colour, bevel=1)
        case "chest":
            mesh.box((4, wide - 16, tall - 14), add(centre, (deep / 2, 0, 1)), WHITE, bevel=1.5)
            mesh.box((10, wide - 12, tall - 4), add(centre, (-deep / 2 - 3, 0, -2)), DARK, bevel=3)
        case "upper_arm":
            mesh.ball(wide * 0.68, (0, 0, -1), WHITE)
        case "forearm":
            mesh.ball(wide * 0.56, (0, 0, 0), DARK)
            mesh.box((deep + 0.8, wide + 0.8, 3), add(centre, (0, 0, 7 - tall / 2)), WHITE, bevel=1)
        case "shin":
            mesh.ball(wide * 0.62, (1, 0, 0), colour)
    return mesh.node()


@functools.cache
def _arm_model(name: str, colour: Colour) -> Node:
    """So near the eye, a figure's own arm would fill the view."""
    bone = cues.RIG.bones[name]
    end = (0.0, 0.0, 2 * bone.centre[2])
    if name.startswith("upper_arm"):
        return Mesh().rod(ZERO, end, 4.2, colour, tip=3.8).node()
    if name.startswith("forearm"):
        cuff = step(end, UP, 7)
        mesh = Mesh().ball(3.9, ZERO, colour).rod(ZERO, cuff, 3.8, colour, tip=2.9)
        return (
            mesh.rod(step(cuff, UP, 1.5), step(cuff, UP, -0.3), 3.3, WHITE)
            .rod(cuff, end, 2.6, DARK, tip=2.3)
            .node()
        )
    mesh = Mesh().box((6.5, 6, 7.4), (-0.6, 0, 0), DARK, bevel=1.6)
    for finger in range(4):
        mesh.box((3, 5.8, 1.7), (1.8, 0, 1.7 * finger - 2.55), shaded(DARK, 1.25), bevel=0.35)
    return mesh.node()


class _Body:
    """Some bones, and the weapon that they hold."""

    def __init__(self, parent: Node, models: Mapping[str, Node]) -> None:
        self.root = parent.attach_new_node("body")
        self._bones = {name: model.copy_to(self.root) for name, model in models.items()}
        self._grip = self.root.attach_new_node("grip")
        self._weapon = ""
        self._posed: Sequence[cues.Transform] = ()
        self._visible = frozenset(models)

    def pose(self, bones: Sequence[cues.Transform], held: cues.Held | None, models: Models) -> None:
        if bones != self._posed:  # a corpse soon lies still
            self._posed = bones
            for node, bone in zip(self._bones.values(), bones, strict=True):
                place(node, *bone)
        if (name := held.name if held else "") != self._weapon:
            self._weapon = name
            self._grip.node().remove_all_children()
            if name:
                models.of(name).copy_to(self._grip)
        if held is not None:
            place(self._grip, *held.transform)

    def reveal(self, visible: frozenset[str]) -> None:
        """The rest are hidden from the camera alone, so they are her shadow copy."""
        if visible != self._visible:
            self._visible = visible
            for name, node in (*self._bones.items(), ("hand_r", self._grip)):
                (node.show if name in visible else node.hide)(SEEN)


class Figures:
    def __init__(self, stage: Stage, models: Models) -> None:
        self._stage, self._models = stage, models
        self._bodies: dict[tuple[int, Colour], _Body] = {}
        self._side = ""
        self._arms: _Body | None = None

    def show(self, frame: cues.Frame) -> None:
        stage, before, self._bodies = self._stage, self._bodies, {}
        self._side = next((_side_of(it.player) for it in frame.figures if it.is_local), self._side)
        for figure in frame.figures:
            colour = colour_of(figure.player, self._side)
            body = before.pop((figure.id, colour), None) or _Body(
                stage.world, {it: _model(it, colour) for it in cues.BONES}
            )
            self._bodies[figure.id, colour] = body
            body.pose(figure.bones, figure.weapon, self._models)
            body.reveal(figure.visible)
            yaw, pitch = figure.pawn.view
            behind = _OWN_SETBACK * max(0.0, -pitch / 90) if figure.shadow_copy else 0.0
            body.root.set_pos(scale(direction(yaw), -behind))
            if figure.is_local and self._arms is None:
                self._arms = _Body(stage.arms, {it: _arm_model(it, colour) for it in cues.ARM_BONES})
            if lit := frame.arms.flashlight if figure.is_local and frame.arms else figure.flashlight:
                stage.lamps.append(flashlight(lit))
        for body in before.values():
            body.root.remove_node()

        if self._arms is not None:
            (self._arms.root.show if frame.arms else self._arms.root.hide)()
            if frame.arms is not None:
                self._arms.pose(frame.arms.bones, frame.arms.weapon, self._models)
