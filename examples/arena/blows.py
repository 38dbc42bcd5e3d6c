"""A cue handler of the game's own, which keeps who hurt whom for the HUD."""

from __future__ import annotations

from collections import deque

import gas
from gas.scene import Scene


class Blows(deque[gas.Cue]):
    """One machine's damage cues since its HUD last looked."""

    def __init__(self, _: Scene) -> None:
        super().__init__(maxlen=64)


def note_blow(cue: gas.Cue) -> None:
    Scene.of(cue.target).part(Blows).append(cue)
