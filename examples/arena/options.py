"""What the command line chose."""

from __future__ import annotations

from pathlib import Path

import attrs

from gas.cli.playing import PlayOptions


@attrs.frozen(kw_only=True)
class Options:
    play: PlayOptions
    dedicated: bool
    bots: int
    level: str | None
    kills: int | None
    seed: int
    record: Path | None
