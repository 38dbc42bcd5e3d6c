"""Keys and the mouse, turned into a stick, clicks, an aim and inputs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TypeAlias

import pygame
from pygame import Vector2

from gas._base.errors import UsageError, suggest
from gas._core.system import AbilitySystem
from gas.topdown.walker import Walker
from gas.topdown.walls import Point

_Key: TypeAlias = tuple[str, int]

_BUTTONS = {"mouse1": ("LMB", 1), "mouse2": ("MMB", 2), "mouse3": ("RMB", 3)}
_CODES: dict[str, _Key] = {
    **{name[6:].lower(): ("key", getattr(pygame, name)) for name in dir(pygame) if name.startswith("KSCAN_")},
    **{name: ("button", number) for name, (_, number) in _BUTTONS.items()},
}
"""Keys go by their place on a US keyboard, so that W, A, S and D are together in any layout."""
_STICK = {
    _CODES[name]: way
    for names, way in {"w up": (0, -1), "a left": (-1, 0), "s down": (0, 1), "d right": (1, 0)}.items()
    for name in names.split()
}
_CLICK = _CODES["mouse3"]
_RESEND = 0.1
"""Seconds between new goals, while the button is held."""


def key_label(key: str) -> str:
    return _BUTTONS[key][0] if key in _BUTTONS else key.capitalize()


class Controls:
    """A key that the game binds is the game's, even if it would otherwise walk."""

    def __init__(self, keys: Mapping[str, str]) -> None:
        for key in keys:
            if key not in _CODES:
                hint = suggest(key, _CODES) or "; keys have names such as 'q', '1', 'space' and 'mouse1'"
                raise UsageError(f"there is no key {key!r}{hint}")
        self._inputs = {_CODES[key]: input for key, input in keys.items()}
        self._held: set[_Key] = set()
        self._stick = Vector2()
        self._clicked_at = -math.inf

    def take(self, events: Iterable[pygame.Event], me: AbilitySystem, pointer: Point) -> None:
        me.aim, is_clicked = pointer, False
        for event in events:
            if event.type in (pygame.KEYDOWN, pygame.KEYUP):
                key = ("key", event.scancode)
            elif event.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEBUTTONUP):
                key = ("button", event.button)
            else:
                continue
            is_down = event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN)
            if key in self._inputs:
                (me.press if is_down else me.release)(self._inputs[key])
            else:
                (self._held.add if is_down else self._held.discard)(key)
                is_clicked |= is_down and key == _CLICK
        if (walker := me.attributes(Walker)) is not None:
            self._walk(walker, pointer, is_clicked)

    def _walk(self, walker: Walker, pointer: Point, is_clicked: bool) -> None:
        stick = sum(map(Vector2, {_STICK[key] for key in self._held if key in _STICK}), Vector2())
        now = walker.owner.world.time
        # A held stick is given at each frame, since a reconnection lets go of it. A repeat is not sent.
        if stick or self._stick:
            walker.move(tuple(stick.normalize() if stick else stick))
        elif is_clicked or (_CLICK in self._held and now >= self._clicked_at + _RESEND):
            self._clicked_at = now
            walker.go_to(pointer)
        self._stick = stick
