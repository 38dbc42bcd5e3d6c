"""Any text as Panda3D's markup. Its own font has only Western letters, so the system's fonts fill in."""

from __future__ import annotations

import functools
import os
from pathlib import Path

from panda3d import core

_FOLDERS = (
    Path(os.environ.get("WINDIR", "C:/Windows"), "Fonts"),
    Path("/System/Library/Fonts"),
    Path("/usr/share/fonts"),
)
_FONTS = (
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf", "LeelawUI.ttf", "seguisym.ttf"),
    "Arial Unicode.ttf",
    *("DejaVuSans.ttf", "NotoSans-Regular.ttf", "NotoSansCJK-Regular.ttc", "DroidSansFallbackFull.ttf"),
)
"""Those with the most scripts that Windows, macOS and Linux come with."""


def marked_up(text: str) -> str:
    return "".join(map(_letter, text))


@functools.lru_cache(maxsize=4096)
def _letter(letter: str) -> str:
    if not letter.isprintable():  # some are markup, and a name is a stranger's to choose
        return "?"
    if letter.isascii() or _has(core.TextNode.get_default_font(), letter):
        return letter
    name = next((path.name for path in _installed() if _has(_font(path), letter)), None)
    return letter if name is None else f"\x01{name}\x01{letter}\x02"


@functools.cache
def _installed() -> list[Path]:
    found = {path.name: path for folder in _FOLDERS for path in folder.rglob("*.tt?")}
    return [found[name] for name in _FONTS if name in found]


@functools.cache
def _font(path: Path) -> core.TextFont:
    """Markup can from now on ask for it by its file's name."""
    font, style = core.DynamicTextFont(core.Filename.from_os_specific(str(path))), core.TextProperties()
    style.set_font(font)
    core.TextPropertiesManager.get_global_ptr().set_properties(path.name, style)
    return font


def _has(font: core.TextFont, letter: str) -> bool:
    """The box that stands for a missing letter is a glyph of the plain kind."""
    return font.is_valid() and isinstance(font.get_glyph(ord(letter)), core.DynamicTextGlyph)
