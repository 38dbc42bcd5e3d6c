"""The weapons' models. Each has its grip at the origin and its barrel along +X, and meets its layer's sockets."""

from __future__ import annotations

from collections.abc import Mapping

from abilities.weapons import Weapon
from gas.scene.vectors import rotation

from .meshes import Mesh, Node
from .palette import AMBER, DARK, GUNMETAL, OLIVE, RED, SILVER, TAN, WOOD


def _grip() -> Mesh:
    return Mesh().box((4.5, 3.2, 11), (-0.5, 0, -1), DARK, rotation(pitch=-14), bevel=0.8)


def _sights(mesh: Mesh, rear: float, front: float, line: float, base: float) -> Mesh:
    """A notch and a post, whose tops are on the line of sight."""
    tall, middle = line - base, (line + base) / 2
    for side in (-0.75, 0.75):
        mesh.box((1, 0.6, tall), (rear, side, middle), DARK)
    mesh.box((1.2, 0.45, tall - 0.5), (front, 0, middle - 0.25), DARK)
    return mesh.box((1.2, 0.45, 0.5), (front, 0, line - 0.25), AMBER)


def _pistol() -> Mesh:
    mesh = _grip().box((21, 3.2, 3.8), (7.5, 0, 7.7), SILVER, bevel=0.6)
    mesh.box((18, 3, 2.4), (7, 0, 4.8), DARK, bevel=0.5).rod((17, 0, 7), (19, 0, 7), 0.9, DARK)
    return _sights(mesh, -2, 16.5, 11, 9.5)


def _rifle() -> Mesh:
    mesh = _grip().box((25, 4.6, 7), (6, 0, 7.5), GUNMETAL, bevel=0.9)
    mesh.box((22, 5.2, 6), (29, 0, 7.2), TAN, bevel=1.4).box((38, 2, 1), (17, 0, 11.2), DARK)
    mesh.rod((40, 0, 8), (56, 0, 8), 1, DARK).rod((55, 0, 8), (60, 0, 8), 1.5, GUNMETAL)
    mesh.box((6, 2.8, 15), (12, 0, -2), DARK, rotation(pitch=12), bevel=0.6)
    mesh.box((16, 3.8, 7), (-14, 0, 4.5), TAN, rotation(pitch=8), bevel=1.2).box(
        (2.4, 2.6, 2), (2, 0, 12.4), DARK, bevel=0.4
    )
    mesh.box((2, 1.4, 5), (42, 0, 10.5), DARK, bevel=0.3)
    for x in (22, 27, 32, 37):
        mesh.box((2.6, 5.4, 1), (x - 1, 0, 7.6), DARK)
    return _sights(mesh, 2, 42, 15, 13)


def _shotgun() -> Mesh:
    mesh = _grip().box((20, 4.4, 6.5), (5, 0, 7), GUNMETAL, bevel=1)
    mesh.rod((14, 0, 8.5), (64, 0, 8.5), 1.6, DARK).rod((14, 0, 5.2), (54, 0, 5.2), 1.4, GUNMETAL)
    mesh.box((18, 5.4, 4.6), (29, 0, 4.6), WOOD, bevel=1.4)
    mesh.box((18, 3.8, 7), (-13, 0, 5), WOOD, rotation(pitch=8), bevel=1.2)
    return _sights(mesh, 4, 61, 13, 10)


def _rocket_launcher() -> Mesh:
    mesh = _grip().rod((-34, 0, 13), (46, 0, 13), 6, OLIVE, sides=14)
    mesh.rod((42, 0, 13), (52, 0, 13), 6.2, DARK, tip=7.4, sides=14)
    mesh.rod((-32, 0, 13), (-40, 0, 13), 6.2, DARK, tip=7.4, sides=14)
    mesh.rod((30, 0, 13), (33, 0, 13), 6.3, AMBER, sides=14).box((4, 3, 10), (22, 0, 3), DARK, bevel=0.8)
    mesh.box((12, 3.4, 5), (1, 0, 6), GUNMETAL, bevel=0.8).box((2, 2.6, 4), (8, 0, 20.5), DARK)
    return _sights(mesh.box((2, 1.4, 4), (40, 0, 20.5), DARK), 8, 40, 24, 22)


def _flamethrower() -> Mesh:
    mesh = _grip().box((36, 5, 6), (0, 0, 7), GUNMETAL, bevel=1).rod((16, 0, 7), (54, 0, 7), 1.6, SILVER)
    mesh.rod((48, 0, 7), (62, 0, 7), 2.4, DARK, tip=3.4).box((4, 3, 9), (26, 0, 2), DARK, bevel=0.8)
    mesh.rod((6, 0, -1), (21, 0, -1), 4.6, RED).rod((4, 0, 12), (30, 0, 12), 2, RED)
    for x in (34, 38, 42):
        mesh.rod((x, 0, 7), (x + 1.5, 0, 7), 3, DARK)
    return mesh


def grenade() -> Mesh:
    mesh = Mesh().ball(4.6, (2, 0, 5), OLIVE, 12).rod((2, 0, 9), (2, 0, 12), 1.4, SILVER)
    return mesh.box((1, 1.6, 8), (-1.6, 0, 8.5), AMBER, rotation(pitch=-30))


def _melee() -> Mesh:
    mesh = Mesh().rod((-6, 0, 0), (7, 0, 0), 1.7, DARK).box((1.2, 3, 8), (7.5, 0, 0), AMBER, bevel=0.3)
    mesh.box((20, 0.8, 4.2), (18, 0, 0), SILVER, bevel=0.3)
    return mesh.ramp((6, 0.7, 4.2), (31, 0, 0), SILVER, rotation(180))


def _ammunition() -> Mesh:
    mesh = Mesh().box((18, 28, 16), (0, 0, 0), OLIVE, bevel=1.2).box((18.6, 14, 4), (0, 0, 0), AMBER)
    return mesh.box((3, 12, 2), (0, 0, 9), DARK)


_BY_LAYER = {
    "pistol": _pistol,
    "shotgun": _shotgun,
    "launcher": _rocket_launcher,
    "flamethrower": _flamethrower,
    "thrown": grenade,
    "melee": _melee,
}


class Models:
    """A game's items. A weapon with no model of its own has that of the layer which holds it, so it fits the hands."""

    def __init__(self, weapons: Mapping[str, Weapon], own: Mapping[str, Mesh]) -> None:
        self._nodes = {name: mesh.node() for name, mesh in own.items()}
        for name in weapons.keys() - own.keys():
            self._nodes[name] = _BY_LAYER.get(
                weapons[name].layers.equipped.default.casefold(), _rifle
            )().node()
        self._ammunition = _ammunition().node()

    def of(self, item: str) -> Node:
        """One to copy. Any other item is a box of ammunition."""
        return self._nodes.get(item, self._ammunition)
