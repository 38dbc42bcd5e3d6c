"""Where in a game's source something is being done."""

from __future__ import annotations

import sys
from types import CodeType, FrameType
from typing import NamedTuple


class Site(NamedTuple):
    code: CodeType
    line: int

    @property
    def file(self) -> str:
        return self.code.co_filename


def sites_in_ability() -> tuple[Site, ...]:
    """The game's lines from here out to the running ability's `activate`, or none if no ability is running."""
    sites: tuple[Site, ...] = ()
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and (code := frame.f_code).co_name != "<module>":
        module = frame.f_globals.get("__name__", "")
        if not module.startswith(("gas.", "attr.")):
            if not code.co_filename.startswith("<attrs"):
                sites += (Site(code, frame.f_lineno),)
        elif code.co_name == "resume" and module == "gas._core.abilities.fiber":
            return sites
        frame = frame.f_back
    return ()
