"""Triggers hold no state: each call takes one player's `Progress`, and gives the next."""

from __future__ import annotations

from typing import ClassVar, Literal, NamedTuple

import attrs

from abilities.interaction.settings import HOUR
from gas.files import number

ROUNDING = 1e-6
"""Ticks are summed, and sixty of them must not fall short of a second."""


class Progress(NamedTuple):
    """How far one player has come. A trigger keeps what it needs here, with `_replace`."""

    option: str = ""
    length: float = 0
    """The hold time. A behavior can make it other than the trigger's `seconds`."""
    phase: Literal["idle", "running", "completed", "cancelled"] = "idle"
    fraction: float = 0
    elapsed: float = 0
    presses: int = 0
    held: bool = False
    gesture: str = ""
    beats: int = 0
    """How many gestures have been recognised. Each new one is sent as a request."""

    def at(self, fraction: float) -> Progress:
        """This far along, and completed if that is all the way."""
        if fraction >= 1 - ROUNDING:
            return self._replace(phase="completed", fraction=1)
        return self._replace(phase="running", fraction=fraction)

    def cancelled(self) -> Progress:
        """Given up, which ends the request as `released`."""
        return self._replace(phase="cancelled", fraction=0)


class Trigger:
    """The owner and the server each run it. `update` and `stop` get only progress that is running."""

    kind: ClassVar[str] = "custom"
    """For the UI."""
    fed_by: ClassVar[Literal["key", "focus", "cursor"]] = "key"
    """What stands for a press: the use key, the target coming into focus, or the cursor coming to rest on it."""
    gestures: ClassVar[tuple[str, ...]] = ()
    """With any, it runs only on the owner, and each of its `beats` is one instant request."""

    @property
    def hold_time(self) -> float:
        """Seconds that it takes, if time is what it measures."""
        return 0

    def start(self, progress: Progress) -> Progress:
        """A press."""
        return progress.at(1)

    def update(self, progress: Progress, seconds: float) -> Progress:
        """Time has passed."""
        return progress

    def stop(self, progress: Progress) -> Progress:
        """A release."""
        return progress


@attrs.frozen
class Press(Trigger):
    """Completes in the tick of the press."""

    kind = "press"


@attrs.frozen
class Hold(Trigger):
    """Completes after `seconds`. An early release cancels it."""

    kind = "hold"
    seconds: float = number(1, 0, HOUR)

    @property
    def hold_time(self) -> float:
        return self.seconds

    def start(self, progress: Progress) -> Progress:
        return self.update(progress, 0)

    def update(self, progress: Progress, seconds: float) -> Progress:
        option, length, elapsed = progress.option, progress.length, progress.elapsed + seconds
        if elapsed >= length - ROUNDING:
            return Progress(option, length, "completed", 1, elapsed)
        return Progress(option, length, "running", elapsed / length, elapsed)

    def stop(self, progress: Progress) -> Progress:
        return progress.cancelled()


@attrs.frozen
class Hover(Hold):
    """A hold that is fed by the cursor, or the crosshair, resting on the target."""

    kind = "hover"
    fed_by = "cursor"


@attrs.frozen
class Automatic(Hold):
    """Starts when its target is in focus and usable, and runs with no input."""

    kind = "automatic"
    fed_by = "focus"

    def stop(self, progress: Progress) -> Progress:
        return progress


@attrs.frozen
class Mash(Trigger):
    """Each press adds progress, which drains away between presses."""

    kind = "mash"
    gain: float = number(0.2, 0, 1, above=True)
    decay: float = number(0.3, 0.01, 100)
    """For each second. It cannot be 0, or a player who gave up would keep the slot."""

    def start(self, progress: Progress) -> Progress:
        return progress.at(progress.fraction + self.gain)

    def update(self, progress: Progress, seconds: float) -> Progress:
        left = progress.fraction - self.decay * seconds
        return progress.at(left) if left > ROUNDING else progress.cancelled()


@attrs.frozen
class CountedMash(Trigger):
    """So many presses, each within `window` seconds of the one before."""

    kind = "mash"
    presses: int = number(5, 1, 1000)
    window: float = number(0.5, 0, 60, above=True)

    def start(self, progress: Progress) -> Progress:
        presses = progress.presses + 1
        return progress._replace(presses=presses, elapsed=0).at(presses / self.presses)

    def update(self, progress: Progress, seconds: float) -> Progress:
        elapsed = progress.elapsed + seconds
        return (
            progress._replace(elapsed=elapsed) if elapsed <= self.window + ROUNDING else progress.cancelled()
        )


@attrs.frozen
class Gestures(Trigger):
    """Tells a tap, a hold and a double tap apart. A hold is sent again every `repeat` seconds."""

    kind = "gestures"
    gestures = ("tap", "hold", "double tap")
    hold_after: float = number(0.3, 0, 5, above=True)
    window: float = number(0.2, 0, 5, above=True)
    """How soon after a release the second press of a double tap must come."""
    repeat: float = number(0.25, 0.05, 5)

    def start(self, progress: Progress) -> Progress:
        if progress.presses:
            return progress._replace(gesture="double tap", beats=1).at(1)
        return progress._replace(presses=1, held=True).at(0)

    def update(self, progress: Progress, seconds: float) -> Progress:
        progress = progress._replace(elapsed=progress.elapsed + seconds)
        past = progress.elapsed + ROUNDING - (self.hold_after if progress.held else self.window)
        if past < 0:
            return progress
        if progress.held:
            return progress._replace(gesture="hold", beats=1 + int(past / self.repeat))
        return progress._replace(gesture="tap", beats=1).at(1)

    def stop(self, progress: Progress) -> Progress:
        return progress.at(1) if progress.gesture else progress._replace(held=False, elapsed=0)
