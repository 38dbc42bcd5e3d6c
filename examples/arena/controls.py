"""From keys and the mouse to `steer`, `press` and `release`."""

from __future__ import annotations

from collections.abc import Iterable

import gas
from abilities.weapons import WEAPONS, Loadout
from gas.scene import Scene

BINDINGS = {
    "mouse1": "fire",
    "mouse3": "aim",
    "r": "reload",
    "q": "swap",
    "wheel_down": "swap",
    "x": "drop",
    **{str(number): name for number, name in enumerate(WEAPONS, start=1)},
    "space": "jump",
    "lshift": "sprint",
    "lalt": "fast_walk",
    "c": "crouch",
    "lcontrol": "crouch",
    "z": "prone",
    "e": "interact",
    "tab": "next_action",
    "f": "kick",
    "g": "grab",
    "h": "throw",
    "t": "totem",
    "l": "flashlight",
    "n": "night_vision",
    "v": "noclip",
}
"""Keys are named by their place on a US keyboard."""

HELP = (
    ("W A S D", "move"),
    ("Shift, Alt", "sprint, fast walk"),
    ("Space", "jump, vault, climb"),
    ("C, Z", "crouch, prone"),
    ("Mouse", "fire, aim"),
    ("R, X", "reload, drop"),
    ("Q, 1 to 7", "change weapon"),
    ("E, Tab", "use, next action"),
    ("F, T", "kick, totem"),
    ("G, H", "grab, throw"),
    ("L, N", "flashlight, night vision"),
    ("V", "noclip, when alone"),
    ("F1, F3", "this list, debug overlay"),
    ("F5", "save the recording"),
    ("Esc", "free the mouse, quit"),
)


class Controls:
    def __init__(self, me: gas.AbilitySystem, sensitivity: float) -> None:
        self._me, self._sensitivity = me, sensitivity
        self._down: set[str] = set()

    def take(self, keys: Iterable[tuple[str, bool]], moved: tuple[float, float]) -> None:
        """A frame's input. The view turns first, so that a shot goes where the mouse has got to."""
        me = self._me
        pawn, loadout = Scene.of(me).pawn(me), me.attributes(Loadout)
        if pawn is not None and any(moved):
            # Recoil turns the view too, so the mouse adds to it and keeps no angles of its own.
            degrees, now = self._sensitivity / (loadout.zoom if loadout else 1), pawn.controls
            me.steer(yaw=now.yaw - moved[0] * degrees, pitch=now.pitch - moved[1] * degrees)
        for key, down in keys:
            self._change(key, down)
        forward, right = (self._axis(*pair) for pair in (("w", "s"), ("d", "a")))
        if pawn is not None and (forward, right) != pawn.controls[:2]:
            me.steer(forward=forward, right=right)

    def let_go(self) -> None:
        """A window that has lost the keyboard hears of no release."""
        self.take([(key, False) for key in sorted(self._down)], (0, 0))

    def _change(self, key: str, down: bool) -> None:
        before = self._inputs()
        (self._down.add if down else self._down.discard)(key)
        after = self._inputs()
        for name in after - before:
            self._me.press(name)
        for name in before - after:
            self._me.release(name)

    def _inputs(self) -> set[str]:
        return {BINDINGS[key] for key in self._down if key in BINDINGS}

    def _axis(self, positive: str, negative: str) -> float:
        return (positive in self._down) - (negative in self._down)
