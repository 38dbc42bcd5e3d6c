"""The debug overlay: the player's ability system as this machine has it, predictions and all."""

from __future__ import annotations

import math
from collections.abc import Iterable

import gas
from gas.net import PlaySession
from gas.scene import Scene

from .display import Display
from .palette import AMBER, INK, faded
from .widgets import Label, Panel, show

_EVERY = 0.1
_WIDTH = 66


def describe(session: PlaySession) -> dict[str, list[str]]:
    me, client = session.me, session.client
    assert me is not None
    members = {name: it for each in me.attribute_sets for name, it in each.members.items()}
    return {
        "round trip": [f"{client.round_trip * 1000:.0f} ms" if client else "none, as this is the server"],
        "corrections": [str(Scene.of(me).corrections(me))],
        "open keys": client.open_keys if client else [],
        "attributes": [
            f"{name} {me[it]:.4g}" for name, it in members.items() if isinstance(it, gas.Attribute)
        ],
        "tags": [str(tag) for tag in me.tags],
        "effects": [_effect(active) for active in me.effects()],
        "running": [ability.name for ability in me.abilities if me.is_active(ability)],
        "granted": [ability.name for ability in me.abilities if not me.is_active(ability)],
    }


def _effect(active: gas.ActiveEffect) -> str:
    stacks = f" x{active.stacks}" if active.stacks > 1 else ""
    left = f" {active.remaining:.1f} s" if math.isfinite(active.remaining) else ""
    return f"{active.effect.name}{stacks}{left}{' (inhibited)' if active.inhibited else ''}"


def _wrapped(items: Iterable[str]) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) < _WIDTH:
            lines[-1] += f",  {item}"
        else:
            lines.append(item)
    return lines or ["-"]


class Overlay:
    def __init__(self, display: Display, session: PlaySession) -> None:
        self.visible = False
        self._display, self._session = display, session
        self._node = display.canvas.attach_new_node("overlay")
        self._backing = Panel(self._node, faded(INK, 0.78))
        self._headings, self.text = (
            Label(self._node, 2, 322, 14, colour=AMBER),
            Label(self._node, 86, 322, 14),
        )
        self._frames, self._seconds = 0, 0.0
        self._node.hide()

    def toggle(self) -> None:
        self.visible = not self.visible
        show(self._node, self.visible)

    def show(self, seconds: float) -> None:
        if not self.visible:
            return
        self._frames, self._seconds = self._frames + 1, self._seconds + seconds
        if self._seconds < _EVERY:
            return
        parts = {"frame": [f"{self._seconds / self._frames * 1000:.1f} ms"], **describe(self._session)}
        self._frames, self._seconds = 0, 0.0
        rows = [
            ("" if index else heading, line)
            for heading, items in parts.items()
            for index, line in enumerate(_wrapped(items))
        ]
        self._headings.write(*(heading for heading, _ in rows))
        self.text.write(*(line for _, line in rows))
        self._backing.cover(-8, 326 - self.text.height, 590, self.text.height + 18)
        self._node.set_x(24 - 360 * self._display.aspect)
