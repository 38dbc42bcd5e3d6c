"""Every colour of the arena."""

from __future__ import annotations

from typing import NamedTuple, TypeAlias

Colour: TypeAlias = tuple[float, float, float, float]


def colour(code: int, alpha: float = 1.0) -> Colour:
    """Red, green, blue and alpha from 0 to 1, for a code such as 0x62D5F2."""
    return ((code >> 16) / 255, (code >> 8 & 255) / 255, (code & 255) / 255, alpha)


def faded(base: Colour, alpha: float) -> Colour:
    return (*base[:3], alpha)


def shaded(base: Colour, by: float) -> Colour:
    return (base[0] * by, base[1] * by, base[2] * by, base[3])


WHITE, INK = colour(0xF7F4EC), colour(0x14181F)
GUNMETAL, DARK, SILVER = colour(0x59616E), colour(0x30353F), colour(0xB4BCC6)
WOOD, OLIVE, TAN = colour(0xB9844F), colour(0x6F7F4A), colour(0xC2A878)
RED, AMBER, GREEN, CYAN = colour(0xE8503F), colour(0xFFC247), colour(0x6FD98B), colour(0x62D5F2)
FIRE, SMOKE, BLOOD = colour(0xFF8A2B), colour(0x8C8880), colour(0xB5271F)
GLASS = faded(INK, 0.55)
"""Behind the HUD's text."""

SURFACES = {
    "concrete": colour(0xA9A69E),
    "plaster": colour(0xE4D5B7),
    "brick": colour(0xC4694A),
    "stone": colour(0xD3CEC2),
    "steel": colour(0x3F8791),
    "metal": colour(0x6B7583),
    "wood": WOOD,
    "mud": colour(0x664A33),
    "grass": colour(0x83A95A),
    "hedge": colour(0x4F8248),
    "glass": colour(0xA8DCEB, 0.3),
    "shield": faded(CYAN, 0.28),
    "flesh": BLOOD,
}
PLAYERS = tuple(map(colour, (0x3C82E0, 0xE8503F, 0xF2B632, 0x46B86B, 0x9B62D9, 0xF07F2E, 0x2EC4C0, 0xEC6FA9)))


def of_surface(surface: str | None) -> Colour:
    return SURFACES.get((surface or "").casefold(), SILVER)


class Daylight(NamedTuple):
    yaw: float
    height: float
    """Where the sun stands, in degrees."""
    sun: Colour
    ambient: Colour
    zenith: Colour
    horizon: Colour


NOON = Daylight(-120, 40, colour(0xDCCDB2), colour(0xA3A6B8), colour(0x4A8BD4), colour(0xD5E5EE))
DUSK = Daylight(60, 33, colour(0xE8B27E), colour(0x8F95BA), colour(0x2C3466), colour(0xF0A878))
DAYLIGHT = {"yard": NOON, "depot": DUSK}
