"""Triggers hold no state: each call takes one player's `Progress`, and gives the next."""

from __future__ import annotations

from typing import ClassVar, Literal, NamedTuple

import attrs

from abilities.interaction.settings import HOUR
from gas.files import number

ROUNDING = 1e-6
"""Ticks are summed, and sixty of them must not fall short of a second."""


class Progress(NamedTuple):
    """How far one player has come with a trigger. A trigger keeps what it needs here, with `_replace`."""

    option: str = ""
    length: float = 0
    """The hold time in seconds. A behavior can make it other than the trigger's `seconds`."""
    phase: Literal["idle", "running", "completed", "cancelled"] = "idle"
    fraction: float = 0
    """How far along it is, from 0 to 1."""
    elapsed: float = 0
    presses: int = 0
    held: bool = False
    gesture: str = ""
    beats: int = 0
    """How many gestures have been recognised. Each new one is sent as a request."""

    def at(self, fraction: float) -> Progress:
        """Return a copy that is this far along, from 0 to 1. At 1 it is completed."""
        if fraction >= 1 - ROUNDING:
            return self._replace(phase="completed", fraction=1)
        return self._replace(phase="running", fraction=fraction)

    def cancelled(self) -> Progress:
        """Return a copy that is given up, which ends the request as `released`."""
        return self._replace(phase="cancelled", fraction=0)


class Trigger:
    """The base of the triggers, which turn presses, releases and time into progress towards a use.

    A trigger has no state. The owner and the server each run it. `update` and `stop` get only progress that is
    running.
    """

    kind: ClassVar[str] = "custom"
    """A name for the UI, which a `Prompt` gives as its `trigger`."""
    fed_by: ClassVar[Literal["key", "focus", "cursor"]] = "key"
    """What stands for a press: the use key, the target coming into focus, or the cursor coming to rest on it."""
    gestures: ClassVar[tuple[str, ...]] = ()
    """The gestures that it tells apart. With any, it runs only on the owner, and each beat is one instant request."""

    @property
    def hold_time(self) -> float:
        """The seconds that it takes, or 0 if it does not measure time."""
        return 0

    def start(self, progress: Progress) -> Progress:
        """Return the progress after a press."""
        return progress.at(1)

    def update(self, progress: Progress, seconds: float) -> Progress:
        """Return the progress after `seconds` have passed."""
        return progress

    def stop(self, progress: Progress) -> Progress:
        """Return the progress after a release."""
        return progress


@attrs.frozen
class Press(Trigger):
    """A trigger that completes in the tick of the press."""

    kind = "press"


@attrs.frozen
class Hold(Trigger):
    """A trigger that completes when the key has been held for `seconds`. An early release cancels it."""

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
    """A trigger that completes when the cursor, or the crosshair, has rested on the target for `seconds`."""

    kind = "hover"
    fed_by = "cursor"


@attrs.frozen
class Automatic(Hold):
    """A trigger that needs no input. It starts when its target is in focus and usable, and takes `seconds`."""

    kind = "automatic"
    fed_by = "focus"

    def stop(self, progress: Progress) -> Progress:
        return progress


@attrs.frozen
class Mash(Trigger):
    """A trigger that fills with each press, and drains between presses. It is cancelled when it drains to 0."""

    kind = "mash"
    gain: float = number(0.2, 0, 1, above=True)
    """The share of the whole that each press adds."""
    decay: float = number(0.3, 0.01, 100)
    """The share that drains each second. It cannot be 0, or a player who gave up would keep the slot."""

    def start(self, progress: Progress) -> Progress:
        return progress.at(progress.fraction + self.gain)

    def update(self, progress: Progress, seconds: float) -> Progress:
        left = progress.fraction - self.decay * seconds
        return progress.at(left) if left > ROUNDING else progress.cancelled()


@attrs.frozen
class CountedMash(Trigger):
    """A trigger that completes after so many `presses`, each within `window` seconds of the one before."""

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
    """A trigger that tells a tap, a hold and a double tap apart. A hold is sent again every `repeat` seconds."""

    kind = "gestures"
    gestures = ("tap", "hold", "double tap")
    hold_after: float = number(0.3, 0, 5, above=True)
    """The seconds after which a press counts as a hold."""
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
