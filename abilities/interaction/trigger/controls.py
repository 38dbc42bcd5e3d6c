"""Turns the use key, the focus and the cursor into requests, on the owner.

The selected option's trigger says which of the three feeds it. Most triggers send their request at the press,
and later presses and releases go to that open request. A trigger with gestures is different: it runs here
first, and each gesture that it recognises becomes one instant request.
"""

from __future__ import annotations

from collections.abc import Callable

import gas
from abilities.interaction.focus.focus import Focus, Selection
from abilities.interaction.request.client import Requests
from abilities.interaction.target.interactable import Interactable
from abilities.interaction.target.options import after_press
from abilities.interaction.trigger.triggers import Progress


class Controls:
    def __init__(
        self, focus: Focus, requests: Requests, use: Callable[[gas.AbilitySystem, str, str], object]
    ) -> None:
        self._focus, self._requests, self._use = focus, requests, use
        self._released_serial: int | None = None
        """The request whose gauge was already full when the key came up."""
        self._gesture = Progress()
        self._gesture_on: Selection | None = None
        self._key_on_gesture = False
        """Whether the last press fed the gesture. If it did not, neither must its release."""
        self._auto_started: tuple[Interactable, str] | None = None
        """The target and option that last started with no key. They repeat only after losing focus or being blocked."""

    def press(self) -> None:
        pending = self._requests.open
        self._released_serial, self._key_on_gesture = None, False
        if pending is not None and pending.gauge.running:
            if pending.gauge.option.trigger.fed_by == "key":
                self._requests.feed("press")
            return
        self._focus.refresh()
        selection = self._focus.selection
        if selection is None or selection.option.trigger.fed_by != "key":
            return
        if not selection.option.trigger.gestures:
            self._use(selection.query.target, selection.option.name, "")
        elif selection.blocked is not None:
            self._requests.refuse(selection.blocked.kind, selection.query.interactable)
        else:
            earlier, self._gesture_on, self._key_on_gesture = self._gesture_on, selection, True
            same = earlier is not None and earlier.query.target is selection.query.target
            if not same or self._gesture.phase != "running":
                self._gesture = Progress()
            self._recognise(after_press(selection.option, self._gesture))

    def release(self) -> None:
        pending = self._requests.open
        if self._gesture_on is not None and self._gesture.phase == "running" and self._key_on_gesture:
            self._recognise(self._gesture_on.option.trigger.stop(self._gesture))
        elif pending is not None and pending.gauge.option.trigger.fed_by == "key":
            self._released_serial = None if pending.gauge.running else pending.request.serial
            self._requests.feed("release")

    def tick(self, seconds: float) -> None:
        pending = self._requests.open
        if self._gesture_on is not None and self._gesture.phase == "running":
            self._recognise(self._gesture_on.option.trigger.update(self._gesture, seconds))
        # The key came up on a full gauge, but the server has since said that the hold is longer.
        if pending is not None and pending.request.serial == self._released_serial and pending.gauge.running:
            self.release()

    def follow_focus(self) -> None:
        """After each detection, start or release the triggers that need no key."""
        pending, selection = self._requests.open, self._focus.selection
        if pending is not None:
            if pending.gauge.option.trigger.fed_by == "cursor" and not self._focus.points_at(
                pending.gauge.target
            ):
                self._requests.feed("release")
            return
        fed_by = selection.option.trigger.fed_by if selection and not selection.blocked else "key"
        if (
            selection is None
            or fed_by == "key"
            or (fed_by == "cursor" and not self._focus.points_at(selection.query.interactable))
        ):
            self._auto_started = None
        elif self._auto_started != (wanted := (selection.query.interactable, selection.option.name)):
            throttled = self._requests.send(selection.query, selection.option) == "throttled"
            self._auto_started = None if throttled else wanted

    def _recognise(self, progress: Progress) -> None:
        """Send a request for each new gesture, to the target that it began on: a door swings out of focus."""
        before, self._gesture = self._gesture, progress
        # A held gesture repeats, so skip a repeat that would be refused as `request pending`.
        skipped = progress.phase == "running" and self._requests.open is not None
        if self._gesture_on is not None and progress.beats > before.beats and not skipped:
            self._use(self._gesture_on.query.target, self._gesture_on.option.name, progress.gesture)
