"""The player's own damage: red at the window's edges, and round the crosshair, where it came from and with what."""

from __future__ import annotations

import itertools
import math

import attrs

import cues
from gas.scene.vectors import angles_of, direction, rotate, scale, sub, wrap

from ..blows import Origin
from .meshes import Mesh, Node
from .palette import RED, faded
from .widgets import Label, short, show

_LASTS, _FADES = 2.5, 0.6
_RADIUS = 120.0
_MOST = 6
_SAME_WAY = 30.0
"""Blows of one weapon from within so many degrees of each other share a marker."""


@attrs.define
class _Marker:
    weapon: str
    origin: Origin | None
    node: Node
    arc: Node
    label: Label
    left: float = _LASTS
    degrees: float = 0.0
    """Clockwise from straight ahead."""


class Wounds:
    def __init__(self, canvas: Node) -> None:
        self.markers: list[_Marker] = []
        self._root, self._hurt = canvas.attach_new_node("wounds"), 0.0
        self._vignette = _vignette().node(self._root)
        self._arcs = {False: _arc(18, pointed=True).node(), True: _arc(60, pointed=False).node()}

    def add(self, health_lost: float, weapon: str, origin: Origin | None) -> None:
        self._hurt = min(0.8, self._hurt + 0.3 + health_lost / 100)
        node = self._root.attach_new_node("wound")
        arc = node.attach_new_node("none") if origin is None else self._arcs[origin.is_rough].copy_to(node)
        label = Label(node, 0, 0, 16, "centre").backed()
        label.write(short(weapon))
        self.markers.append(_Marker(weapon, origin, node, arc, label))

    def clear(self) -> None:
        for marker in self.markers:
            marker.left = 0

    def show(self, camera: cues.Camera | None, aspect: float, seconds: float) -> None:
        self._hurt = max(0.0, self._hurt - 1.2 * seconds)
        show(self._vignette, self._hurt)
        self._vignette.set_alpha_scale(self._hurt)
        self._vignette.set_scale(360 * aspect, 1, 360)

        kept: list[_Marker] = []
        for marker in reversed(self.markers):
            if camera is not None:
                _place(marker, camera)
            is_repeat = any(
                it.weapon == marker.weapon and abs(wrap(it.degrees - marker.degrees)) < _SAME_WAY
                for it in kept
            )
            if marker.left <= 0 or is_repeat or len(kept) == _MOST:
                marker.node.remove_node()
            else:
                kept.append(marker)
                marker.node.set_alpha_scale(min(1.0, marker.left / _FADES))
                marker.left -= seconds
        self.markers = kept[::-1]


def _place(marker: _Marker, camera: cues.Camera) -> None:
    """It points at where the blow came from, and does not follow an attacker who has since gone behind a wall."""
    if marker.origin is None:
        marker.label.node.set_z(-45)
        return
    # The camera's left is level however far up or down it looks.
    facing = angles_of(rotate((0, 1, 0), camera.rotation))[0] - 90
    marker.degrees = wrap(facing - angles_of(sub(marker.origin.point, camera.position))[0])
    marker.arc.set_r(marker.degrees)
    right, up = math.sin(math.radians(marker.degrees)), math.cos(math.radians(marker.degrees))
    half_width = 4.2 * len(short(marker.weapon))
    marker.label.node.set_pos(right * (_RADIUS + 34 + half_width), 0, up * (_RADIUS + 38) - 5)


def _arc(half: int, *, pointed: bool) -> Mesh:
    """At the top of a ring, so many degrees to each side. A wide one fades towards its ends."""
    mesh = Mesh()
    for one, other in itertools.pairwise(range(-half, half + 1, 6)):
        corners = ((one, 0), (one, 9), (other, 9), (other, 0))
        points = [scale(direction(0, 90 + angle), _RADIUS + out) for angle, out in corners]
        mesh.polygon(points, [faded(RED, 1 if pointed else 1 - (angle / half) ** 2) for angle, _ in corners])
    if pointed:
        mesh.polygon([(-10, 0, _RADIUS + 8), (0, 0, _RADIUS + 22), (10, 0, _RADIUS + 8)], [RED] * 3)
    return mesh


def _vignette() -> Mesh:
    """Clear where the player aims."""
    mesh, clear = Mesh(), faded(RED, 0)
    for first in range(0, 360, 15):
        corners = ((first, 0.6), (first, 1.5), (first + 15, 1.5), (first + 15, 0.6))
        mesh.polygon([scale(direction(0, angle), far) for angle, far in corners], [clear, RED, RED, clear])
    return mesh
