"""Widgets at fixed places in the window. Each call draws one for this frame, from the actor as it is now."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Mapping

import pygame
from pygame import Rect, Surface, Vector2

from gas._core.effects.active import ActiveEffect
from gas._core.system import AbilitySystem
from gas.topdown.view import pixels
from gas.topdown.view.canvas import Canvas
from gas.topdown.view.controls import key_label
from gas.topdown.view.icons import initials
from gas.topdown.view.pixels import INK, PAPER, Colour

_SLOT, _SLOT_GAP = 58, 22
_BADGE, _BADGE_GAP = 34, 8
_WIDTH = 300
_DIM = "#aeb2c2"
_GOLD = "#ffd166"


class Hud:
    """Draws widgets at fixed places in the window, as `window.hud`. Each call draws one, for this frame only."""

    def __init__(self, canvas: Canvas, keys: Mapping[str, str], icons: Mapping[str, Surface]) -> None:
        self._canvas, self._keys, self._icons = canvas, keys, icons

    def abilities(self, actor: AbilitySystem) -> None:
        """Draw a slot for each grant whose input has a key, with its cooldown and charges.

        One that cannot start is dim.
        """
        key_of = {input: key for key, input in reversed(list(self._keys.items()))}
        inputs, grants = dict.fromkeys(self._keys.values()), actor.grants()
        bound = [(key_of[input], it) for input in inputs for it in grants if it.input == input]
        surface = self._canvas.surface
        for (key, grant), box in zip(bound, self._row(len(bound), _SLOT, _SLOT_GAP, 30), strict=True):
            ability, is_active = grant.ability, actor.is_active(grant.ability)
            left, charges = actor.cooldown(ability), actor.charges(ability)
            is_usable = is_active or bool(actor.can_activate(ability, source=grant.source))
            rim = _GOLD if is_active else _DIM if is_usable else "#3b3e4d"
            self._icon(ability.name, box, actor.cooldown_progress(ability), rim, is_dim=not is_usable)
            if left and not is_usable:
                pixels.write(surface, _seconds(left), 28, center=box.center)
            if ability.charges > 1:
                pixels.write(surface, str(charges), 22, bottomright=box.move(2, 1).bottomright)
            pixels.write(surface, key_label(key), 18, _GOLD, topleft=box.move(-1, 2).topleft)
            pixels.write(surface, ability.name, 18, midtop=box.move(0, 6).midbottom)

    def health(self, value: float, most: float, colour: Colour = "#4fc46a") -> None:
        """Draw a health bar with its numbers, above the ability slots."""
        (box,) = self._row(1, _WIDTH, 0, 100, height=18)
        pixels.bar(self._canvas.surface, box, value / most if most else 0, colour)
        pixels.write(self._canvas.surface, f"{math.ceil(value)} / {math.ceil(most)}", 20, center=box.center)

    def effects(self, effects: Iterable[ActiveEffect]) -> None:
        """Draw an icon for each effect, with its seconds and its stacks. It darkens as the effect runs out."""
        shown, surface = list(effects), self._canvas.surface
        for active, box in zip(shown, self._row(len(shown), _BADGE, _BADGE_GAP, 130), strict=True):
            self._icon(active.effect.name, box, _share_left(active), _DIM, is_dim=active.inhibited)
            if math.isfinite(active.remaining):
                pixels.write(surface, _seconds(active.remaining), 18, midbottom=box.move(0, -2).midtop)
            if active.stacks > 1:
                pixels.write(surface, str(active.stacks), 18, bottomright=box.move(4, 2).bottomright)

    def cast_bar(self, effect: ActiveEffect, colour: Colour = _GOLD) -> None:
        """Draw a bar with an effect's name, which empties as the effect runs out, as for a channel."""
        (box,) = self._row(1, _WIDTH * 2 // 3, 0, 200, height=16)
        pixels.bar(self._canvas.surface, box, _share_left(effect), colour)
        pixels.write(self._canvas.surface, effect.effect.name.capitalize(), 20, center=box.center)

    def goal(self, title: str, detail: str = "") -> None:
        """Draw the player's objective at the top of the window."""
        self._card(title, 30, _GOLD, detail, 12)

    def notice(self, title: str, detail: str = "", colour: Colour = PAPER) -> None:
        """Draw a large message above the middle of the window."""
        self._card(title, 54, colour, detail, self._canvas.surface.get_height() // 5)

    def hints(self, *lines: str) -> None:
        """Draw small lines of text in the bottom left corner."""
        surface = self._canvas.surface
        for number, line in enumerate(reversed(lines)):
            pixels.write(surface, line, 20, _DIM, bottomleft=(10, surface.get_height() - 10 - 20 * number))

    def _status(self, text: str) -> None:
        surface = self._canvas.surface
        pixels.write(surface, text, 20, _DIM, bottomright=Vector2(surface.get_size()) - (10, 10))

    def _card(self, title: str, size: int, colour: Colour, detail: str, top: int) -> None:
        surface = self._canvas.surface
        lines = [(title, size, colour), *[(detail, 24, PAPER)] * bool(detail)]
        sizes = [pixels.lettering(*line).get_size() for line in lines]
        box = Rect(0, 0, max(width for width, _ in sizes) + 28, sum(height + 4 for _, height in sizes) + 16)
        box.midtop = (surface.get_width() // 2, top)
        pixels.panel(surface, box)
        top += 10
        for line in lines:
            top = pixels.write(surface, *line, midtop=(box.centerx, top)).bottom + 4

    def _row(self, count: int, width: int, gap: int, lift: int, height: int | None = None) -> list[Rect]:
        """Boxes side by side, centred, so many pixels above the bottom."""
        (across, down), height = self._canvas.surface.get_size(), height or width
        left = (across - count * (width + gap) + gap) // 2
        return [Rect(left + (width + gap) * it, down - lift - height, width, height) for it in range(count)]

    def _icon(self, name: str, box: Rect, lit: float, rim: Colour, *, is_dim: bool) -> None:
        """The share `lit` is swept clockwise from the top, and the rest is dark."""
        image = _scaled(self._icons.get(name) or initials(name), box.width).copy()
        if is_dim:
            image.fill("#a0a0a0", special_flags=pygame.BLEND_RGB_MULT)
        if lit < 1:
            centre = Vector2(image.get_rect().center)
            angles = (360 * (lit + (1 - lit) * step / 8) for step in range(9))
            pixels.polygon(
                image, [centre, *(centre + Vector2(0, -box.width).rotate(it) for it in angles)], INK, 0.7
            )
        self._canvas.surface.blit(image, box)
        pygame.draw.rect(self._canvas.surface, rim, box.inflate(4, 4), 2, border_radius=4)


@functools.lru_cache(maxsize=256)
def _scaled(image: Surface, side: int) -> Surface:
    return pygame.transform.smoothscale(image.convert_alpha(), (side, side))


def _share_left(effect: ActiveEffect) -> float:
    return effect.remaining / effect.duration if 0 < effect.duration < math.inf else 1


def _seconds(left: float) -> str:
    return f"{math.ceil(left * 10) / 10:.1f}" if left <= 0.9 else str(math.ceil(left))
