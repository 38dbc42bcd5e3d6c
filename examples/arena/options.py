"""What the command line chose."""

from __future__ import annotations

from pathlib import Path

import attrs


@attrs.frozen(kw_only=True)
class Options:
    name: str
    bots: int
    level: str
    host: bool
    join: str | None
    dedicated: bool
    address: str
    port: int
    rtt: float
    loss: float
    seed: int
    record: Path | None
    seconds: float
    kills: int | None
    screenshot: Path | None
    size: tuple[int, int]
    sensitivity: float
    mute: bool
