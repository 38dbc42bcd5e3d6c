"""A remote player's link in the lab, and what is still on its way over it.

The lab's waits and the checker ask their questions about a connection's inner state here.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator

import attrs

from gas._core.runtime import Runtime
from gas._core.system import AbilitySystem
from gas._prediction.server.timeline import Timeline
from gas.lab.pipe import Pipe
from gas.net import Client, Player


@attrs.define
class Absence:
    """One time that a link was cut."""

    start: int
    """The lab's clock when it was cut."""
    end: int | None = None
    """The lab's clock when the client had the server's state again."""
    resumed_at: int = sys.maxsize
    """The length of the trace when the server took the player back."""


@attrs.define(eq=False)
class LabLink:
    """A client, the server's end of its connection, and the pipes between them."""

    client: Client
    connection: Player
    up: Pipe
    down: Pipe
    seen: dict[int, AbilitySystem]
    """Every actor that the client has had, by id. Despawned ones stay, so that a test can still look at them."""
    actor: AbilitySystem | None = None
    """The player's actor on the server, once the server has accepted the client."""
    joined_at: int | None = None
    """The length of the trace at that moment."""
    left_at: int | None = None
    """The lab's clock when the client's end closed."""

    end: Player = attrs.field(default=attrs.Factory(lambda it: it.connection, takes_self=True))
    """What `Server.connect` last gave for it. After a return, that only stands in for `connection`."""
    is_cut: bool = False
    """From `Lab.drop` until `Lab.resume`."""
    absences: list[Absence] = attrs.Factory(list)
    took_over_at: int | None = None
    """The lab's clock when its client took the place of an earlier one."""
    opened_at: int = 0
    """The length of the trace when it was made."""
    overlaps: bool = False
    """Whether an earlier client of its name was still running then, so that the trace mixes their events."""

    @property
    def client_runtime(self) -> Runtime:
        return self.client.world._runtime

    @property
    def timeline(self) -> Timeline | None:
        """The player's timeline on the server, once the server has accepted the client."""
        return self.connection._timeline

    @property
    def commands_acknowledged(self) -> int:
        return self.client._acknowledged

    @property
    def has_been_answered(self) -> bool:
        """Whether the client has heard that the server ran the first command of its present connection."""
        return self.client.joined and self.client._acknowledged > self.client._first_command

    @property
    def commands_pending(self) -> int:
        """Those not yet acknowledged, and any steering since the last tick, which becomes a command at the next."""
        predictor = self.client._predictor
        return len(self.client._unacknowledged) + (predictor is not None and predictor._steered is not None)

    @property
    def commands_made(self) -> int:
        """A joining client is about to make one, from which the server learns its latency."""
        has_made_it = self.client.joined or self.client._awaits_actors
        return self.commands_acknowledged + self.commands_pending + (not has_made_it)

    @property
    def has_timers(self) -> bool:
        """Whether timers or commands wait on the player's timeline. Saved moves do not count."""
        timeline = self.timeline
        return timeline is not None and (timeline.timed or bool(timeline.queue))

    @property
    def has_run_ahead(self) -> bool:
        """Whether the client's clock has passed a timer that the server has yet to fire, as when its lag falls."""
        timeline, now = self.timeline, self.client_runtime.clock.now
        return (
            timeline is not None
            and sum(it.due <= now for it in timeline.clock.timers()) > timeline.has_move_timer
        )

    @property
    def tampered(self) -> bool:
        """Whether a test has ever forged a message on it."""
        return any(pipe._ever_forged for pipe in (self.up, self.down))

    @property
    def has_undelivered_forgery(self) -> bool:
        return any(pipe._forgery_pending for pipe in (self.up, self.down))

    @property
    def messages_sent_down(self) -> int:
        return self.down._count

    @property
    def commands_queued(self) -> int:
        """The number of the client's latest command."""
        return self.commands_acknowledged + len(self.client._unacknowledged)

    @property
    def running_command(self) -> int:
        """The number of the command that the server is in the middle of, or 0. A timer is part of none."""
        timeline = self.timeline
        return timeline.ran if timeline is not None and timeline.running and not timeline.clock._firing else 0

    def make_perfect(self) -> None:
        for pipe in (self.up, self.down):
            pipe._call("clear", pipe._clear)

    def has_caught_up(self, commands: int, messages: int, keys: set[str]) -> bool:
        """Whether that many commands and messages have arrived, and these keys have their verdicts."""
        has_arrived = self.server_has_run(commands) and self.down._has_delivered(messages)
        return (
            self.is_cut
            or self.client.left is not None
            or (has_arrived and keys.isdisjoint(self.client.open_keys))
        )

    def end_client(self, reason: str) -> None:
        """With no goodbye."""
        self.client._end(reason)
        self.client_runtime.settle()

    def note_if_left(self, now: int) -> None:
        if self.left_at is None and self.client.left is not None:
            self.left_at = now

    def bytes_on_the_way(self) -> int:
        return sum(pipe._bytes_on_the_way() for pipe in (self.up, self.down))

    def server_has_run(self, commands: int) -> bool:
        """Whether the server has run that many of the client's commands, or knows that the client has left."""
        ran = self.client.joined and self.timeline is not None and self.timeline.ran >= commands
        return ran or self.is_cut or self.end._first_session.closed is not None

    def client_has_received(self, messages: int) -> bool:
        """Whether the client has that many of the server's messages and a verdict on each key, or has left."""
        return (
            self.is_cut
            or self.client.left is not None
            or (self.down._has_delivered(messages) and not self.client.open_keys)
        )

    def all_keys_answered(self) -> bool:
        """Whether the server has run every command, has decided every key, and its verdicts have arrived."""
        timeline = self.timeline
        if timeline is None or not self.client.joined or self.connection.left is not None:
            return False
        undecided = timeline._windows.early or timeline._open
        return not (self.client._unacknowledged or undecided or timeline.verdicts or self.down.backlog)

    def outstanding(self) -> Iterator[str]:
        """Each thing that keeps the link from being quiet, in words for a timeout's message."""
        client, name = self.client, self.client.name
        if self.is_cut:
            return
        if not client.joined and client.left is None:
            yield f"{name} has not joined"
        if client.open_keys:
            yield f"{name} has open keys: {', '.join(client.open_keys)}"
        if self.commands_pending or self.up.backlog:
            yield f"the server has not acknowledged all that {name} sent"
        if self.down.backlog and client.left is None:
            yield f"{self.down.backlog} bytes have not reached {name}"
        for direction, pipe in (("up", self.up), ("down", self.down)):
            if pipe.held:
                yield f"{name}.{direction} holds messages until release()"
