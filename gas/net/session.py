"""One connection, as the server has it: what has come in on it, and what the client at its end has been told."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from typing import TypeAlias

from gas._prediction.server.timeline import Timeline
from gas._state.codec import pack
from gas.net import wire
from gas.net.items import Item
from gas.net.link import Link
from gas.net.replication import Replicator

Verify: TypeAlias = Callable[[str, bytes], bytes | None]
"""From a name and the proof in a hello to the key that it proves, or None if it proves none."""


class Session:
    def __init__(self, link: Link, most_unread: int, verify: Verify | None) -> None:
        self.link, self.verify = link, verify
        self.closed: str | None = None
        self.inbox: deque[bytes] = deque()
        self.dropped = 0
        self._is_new = True
        self.is_keyless = False
        """Whether the client proved no key, so that it could never be known again."""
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
        if timeline.ran != self._ran or timeline.verdicts or self._is_new:
            return True
        return timeline.busy != self._busy or timeline.clock.skipped != self._skipped

    def send_state(
        self, timeline: Timeline, items: list[Item], replicator: Replicator, ticks: int, tick: int
    ) -> None:
        ran, busy, skipped = timeline.ran, timeline.busy, timeline.clock.skipped
        parts = []
        for item in items:
            if not item.names <= self._names:
                names = replicator.codec.names
                parts += [pack((wire.NAME, it, names[it])) for it in sorted(item.names - self._names)]
                self._names |= item.names
        for verdict in timeline.verdicts:
            if verdict.reason is None:
                parts.append(pack(verdict.key))
            else:
                parts.append(
                    pack((wire.VERDICT, *verdict._replace(detail=replicator.censored(verdict.detail))))
                )
        timeline.verdicts.clear()
        if skipped != self._skipped:
            parts.append(pack((wire.SKIPPED, skipped // tick)))
        self._ran, self._busy, self._skipped, self._is_new = ran, busy, skipped, False
        head = (wire.BUSY_STATE if busy else wire.STATE, ticks, ticks - timeline.clock.now // tick, ran)
        parts += [item.data for item in items]
        self.link.send(wire.pack_list(head, parts), True)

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
