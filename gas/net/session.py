"""One connection, as the server has it: what has come in on it, and what the client at its end has been told."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TypeAlias

from gas._prediction.server.timeline import Timeline
from gas._state.codec import pack
from gas.net import wire
from gas.net.link import Link
from gas.net.replication import Bundle

Verify: TypeAlias = Callable[[str, bytes], bytes | None]
"""From a name and the proof in a hello to the key that it proves, or None if it proves none."""


class Session:
    def __init__(self, link: Link, most_unread: int, verify: Verify | None) -> None:
        self.link, self.verify = link, verify
        self.closed: str | None = None
        self.inbox: deque[bytes] = deque()
        self.dropped = 0
        self.is_keyless = False
        """Whether the client proved no key, so that it could never be known again."""
        self.new_from: int | None = None
        """Until the client's first state message: how many of this tick's notices came before the client did."""
        self._most_unread = most_unread
        self._names: set[int] = set()
        """The numbers of the names that the client has been sent."""
        self._ran, self._busy, self._skipped = 0, False, 0
        """What the client was last sent about its timeline."""

    def receive(self, data: bytes) -> None:
        if self.closed is not None:
            return
        if len(self.inbox) < self._most_unread:
            self.inbox.append(data)
        else:
            self.dropped += 1

    def is_behind(self, timeline: Timeline) -> bool:
        """Whether the client has yet to be sent its first state, a verdict, or other news of its timeline."""
        if timeline.ran != self._ran or timeline.verdicts or self.new_from is not None:
            return True
        return timeline.busy != self._busy or timeline.clock.skipped != self._skipped

    def send_state(self, timeline: Timeline, bundle: Bundle, names: list[str], ticks: int, tick: int) -> None:
        """Send this tick's state message, unless it would say nothing new."""
        if not (bundle.length or self.is_behind(timeline)):
            return
        ran, busy, skipped = timeline.ran, timeline.busy, timeline.clock.skipped
        parts = []
        if not bundle.names <= self._names:
            parts = [pack((wire.NAME, it, names[it])) for it in sorted(bundle.names - self._names)]
            self._names |= bundle.names
        for verdict in timeline.verdicts:
            parts.append(pack((wire.VERDICT, *verdict) if verdict.reason is not None else verdict.key))
        timeline.verdicts.clear()
        if skipped != self._skipped:
            parts.append(pack((wire.SKIPPED, skipped // tick)))
        self._ran, self._busy, self._skipped, self.new_from = ran, busy, skipped, None
        head = (wire.BUSY_STATE if busy else wire.STATE, ticks, ticks - timeline.clock.now // tick, ran)
        self.link.send(wire.pack_list(head, [*parts, bundle.data], len(parts) + bundle.length), True)

    def send_poses(self, data: bytes) -> None:
        if len(data) <= wire.DATAGRAM_BYTES:
            self.link.send(data, False)
        elif self.link.backlog < len(data):  # too big for a datagram: skipped until the last such has arrived
            self.link.send(data, True)

    def close(self, reason: str, *, goodbye: bool = True) -> None:
        if self.closed is None:
            self.closed = reason
            self.inbox.clear()
            if goodbye:
                self.link.send(pack((wire.GOODBYE, reason)), True)
