"""One connection, as the server has it: what has come in on it, and what the client at its end has been told."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from typing import TypeAlias

from gas._base.clock import report_ticks
from gas._state.codec import pack
from gas.net import wire
from gas.net.aliases import REST
from gas.net.datagrams import into_datagrams
from gas.net.link import Link
from gas.net.replica import Viewer
from gas.net.replication import Replicator

Verify: TypeAlias = Callable[[str, bytes], bytes | None]
"""From a name and the proof in a hello to the key that it proves, or None if it proves none."""

_NO_ITEMS: Sequence[bytes] = ()


class Session:
    def __init__(self, link: Link, most_unread: int, verify: Verify | None) -> None:
        self.link, self.verify = link, verify
        self.closed: str | None = None
        self.inbox: deque[bytes] = deque()
        self.dropped = 0
        self.is_keyless = False
        """Whether the client proved no key, so that it could never be known again."""
        self._most_unread = most_unread
        self._ticks = self._ran = self._skipped = 0
        self._busy: bool | None = None
        """What the client was last sent: the tick, and how its timeline stood. None before the first state."""

    def begin(self, ticks: int, ran: int) -> None:
        """The client is welcomed with these."""
        self._ticks, self._ran = ticks, ran

    def receive(self, data: bytes) -> None:
        if self.closed is not None:
            return
        if len(self.inbox) < self._most_unread:
            self.inbox.append(data)
        else:
            self.dropped += 1

    def send_state(self, viewer: Viewer, replicator: Replicator, ticks: int, tick: int) -> None:
        """Send the tick's one message, if there is any news.

        That steering has run is hardly news, so it waits for something else, or for a tick that has poses.
        """
        timeline, parts = viewer.peer, viewer.parts
        clock, busy, opening = timeline.clock, timeline.busy, _NO_ITEMS
        if timeline.verdicts or viewer.new_names or clock.skipped != self._skipped:
            opening = self._opening_items(viewer, replicator, tick)
        elif timeline.ran != self._ran:
            if (
                parts
                or busy is not self._busy
                or timeline.awaited > self._ran
                or not ticks % report_ticks(tick)
            ):
                opening = self._opening_items(viewer, replicator, tick)
        if opening or parts or busy is not self._busy or self._must_vouch_for_poses(viewer, ticks, tick):
            head = (wire.BUSY_STATE if busy else wire.STATE, ticks - self._ticks, ticks - clock.now // tick)
            self._ticks, self._busy = ticks, busy
            start = wire.state_opening(head, len(opening) + len(parts))
            self.link.send(b"".join((start, *opening, viewer.take_parts())), True)

    def _must_vouch_for_poses(self, viewer: Viewer, ticks: int, tick: int) -> bool:
        """A client trusts its numbers for actors only so long after a state message."""
        return viewer.aliases is not None and bool(viewer.poses) and (ticks - self._ticks) * tick > REST // 2

    def _opening_items(self, viewer: Viewer, replicator: Replicator, tick: int) -> list[bytes]:
        timeline, names = viewer.peer, replicator.codec.names
        items: list[object] = [(wire.NAME, number, names[it]) for number, it in viewer.new_names]
        for verdict in timeline.verdicts:
            if verdict.reason is None:
                items.append(verdict.key)
            else:
                items.append((wire.VERDICT, *verdict._replace(detail=replicator.censored(verdict.detail))))
        if timeline.ran != self._ran:
            items.append((wire.RAN, timeline.ran))
        if timeline.clock.skipped != self._skipped:
            items.append((wire.SKIPPED, timeline.clock.skipped // tick))
        self._ran, self._skipped = timeline.ran, timeline.clock.skipped
        viewer.new_names.clear()
        timeline.verdicts.clear()
        return list(map(pack, items))

    def send_poses(self, viewer: Viewer, motions: Sequence[object], ticks: int, turn: int) -> None:
        poses, viewer.poses = viewer.poses, []
        for data in into_datagrams((ticks, ticks - self._ticks), motions, poses, turn, viewer.join):
            self._send_datagram(data)

    def _send_datagram(self, data: bytes) -> None:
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
