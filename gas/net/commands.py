"""Taking a player's commands off the wire: each once, in order, and within the limits."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from gas._base.errors import DataError, GasError
from gas._prediction import messages
from gas._prediction.limits import Allowance, Limits
from gas._prediction.server.timeline import Timeline
from gas._state.codec import expect, pack
from gas.net import wire


class LimitExceeded(GasError):
    """The message is the reason for which the player is disconnected."""


class CommandReader:
    """The server has one for each connection. It raises `DataError` or `LimitExceeded` for input that it refuses."""

    def __init__(self, timeline: Timeline, limits: Limits) -> None:
        self.received = timeline.ran
        """How many commands have been queued on the timeline."""
        self._timeline = timeline
        self._limits = limits
        self._commands = Allowance(limits.commands_per_second, timeline.clock.now)
        self._bytes = Allowance(limits.bytes_per_second, timeline.clock.now)
        self._queued: deque[int] = deque()
        """A running total of the bytes of the commands that wait for their time."""
        self._last_stamp = 0

    def read(self, now: int, first: int, commands: Sequence[object]) -> bool:
        """Queue what is new in an input message, and say whether anything was. Most of it is repeats."""
        timeline = self._timeline
        if type(now) is not int or type(first) is not int:
            expect(now if type(first) is int else first, int)
        known = self.received - first
        if known < 0 or (now <= timeline.pace.horizon and known >= len(commands)):
            return False
        timeline.pace.hear(now, timeline.runtime.clock.now, timeline.clock.now, timeline.busy)
        for data in commands[known:] if commands else ():
            stamp, command = wire.read_command(data)
            key = getattr(command, "key", None)
            # Keys count up by one. Only a start that is not predicted, or what is under another key, has 0.
            if key is not None and (key or not _may_lack_a_key(command)):
                if key != timeline.last_key + 1:
                    raise DataError(f"key {key} came where key {timeline.last_key + 1} was due")
                timeline.last_key = key
            if not self._last_stamp <= stamp <= now:
                raise DataError("its commands are not in order of time")
            self._spend(min(stamp, timeline.runtime.clock.now), len(pack(data)))
            self.received += 1
            self._last_stamp = stamp
            timeline.queue.append((stamp, command))
        return True

    def _spend(self, time: int, size: int) -> None:
        limits, queued = self._limits, self._queued
        if not self._commands.spend(time):
            raise LimitExceeded(f"more than {limits.commands_per_second} commands a second")
        if not self._bytes.spend(time, size):
            raise LimitExceeded(f"more than {limits.bytes_per_second} bytes of commands a second")
        while len(queued) > len(self._timeline.queue):
            queued.popleft()
        queued.append(size + (queued[-1] if queued else 0))
        if queued[-1] - queued[0] > limits.bytes_per_second * 2:
            raise LimitExceeded("too many commands stamped ahead of time")


def _may_lack_a_key(command: messages.Command) -> bool:
    return isinstance(command, messages.Start) or (isinstance(command, messages.Asked) and command.under > 0)
