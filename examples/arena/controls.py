"""From keys and the mouse to `steer`, `press` and `release`."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from panda3d import core

import gas
from abilities.weapons import Loadout
from gas.scene import Scene

from .match import Score

_NUMBERS = tuple("123456789")

BINDINGS = {
    "mouse1": "fire",
    "mouse3": "aim",
    "mouse2": "alt_fire",
    "b": "alt_fire",
    "r": "reload",
    "q": "swap",
    "wheel_down": "swap",
    "x": "drop",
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
"""Keys are named by their place on a US keyboard. The numbers go to the loadout's weapons, in its order."""

HELP = (
    ("W A S D", "move"),
    ("Shift, Alt", "sprint, fast walk"),
    ("Space", "jump, vault, climb"),
    ("C, Z", "crouch, prone"),
    ("Mouse", "fire, aim"),
    ("R, X", "reload, drop"),
    ("Q, 1 to 9", "change weapon"),
    ("E, Tab", "use, next action"),
    ("F, T", "kick, totem"),
    ("G, H", "grab, throw"),
    ("L, N", "flashlight, night vision"),
    ("V", "noclip, when alone"),
    ("F1, F3", "this list, debug overlay"),
    ("F5", "save the recording"),
    ("Esc", "free the mouse, quit"),
)


def check_keys(keys: Mapping[str, str]) -> None:
    for key in keys:
        # Panda3D finds "Q" too, but reports only "q".
        if key != key.lower() or not core.ButtonRegistry.ptr().find_button(key):
            raise gas.UsageError(f"there is no key {key!r}; keys are named like 'j', 'lshift' or 'mouse4'")


def name_of_key(input: str | None, own: Mapping[str, str]) -> str:
    """The key that a player is told to press. One of the game's own comes first, and then a letter."""
    keys = [key for key, it in (BINDINGS | dict(own)).items() if it == input]
    return min(keys, key=lambda key: (key not in own, len(key)), default="no key").capitalize()


class Controls:
    def __init__(
        self, me: gas.AbilitySystem, sensitivity: float, bindings: Mapping[str, str] = BINDINGS
    ) -> None:
        self._me, self._sensitivity, self._bindings = me, sensitivity, bindings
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
        if down and key in _NUMBERS and key not in self._bindings:
            self._select(_NUMBERS.index(key))
        before = self._inputs()
        (self._down.add if down else self._down.discard)(key)
        after = self._inputs()
        for name in after - before:
            self._me.press(name)
        for name in before - after:
            self._me.release(name)

    def _select(self, index: int) -> None:
        me, loadout = self._me, self._me.attributes(Loadout)
        if loadout is None or index >= len(loadout.weapons):
            return
        name = loadout.weapons[index].name
        if me.has_attributes(Score):  # a deathmatch has an input for it, which can be recorded
            me.press(name)
            me.release(name)
        else:
            loadout.select(name)

    def _inputs(self) -> set[str]:
        return {self._bindings[key] for key in self._down if key in self._bindings}

    def _axis(self, positive: str, negative: str) -> float:
        return (positive in self._down) - (negative in self._down)
