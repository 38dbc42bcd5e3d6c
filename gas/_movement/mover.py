"""Saved moves: the owner predicts its own movement, and the server corrects it.

How it works. An actor that moves has a `Mover` on the server, and another on its owner's client. At each tick of
the owner's timeline, `MoveScheduler` has both run `step(state, input)`, ahead of all else that is due then. So
both see the same controls, attributes and tags, and reach the same state. The client gets there first, and saves
each input with its result.

The server reports its state, with the tick, as a `ServerMove`. The client compares that with the result that it
saved for the same tick. If they differ, it takes the server's state and replays its later inputs. A spawn or a
teleport is a *placement*: the client replays from it without comparing, and it counts as no correction.

Reports go by datagram while the pawn is active. When it has been quiet for `QUIET_REPORTS`, one last report goes
reliably, and after that a pawn at rest costs no bandwidth.

A geometry subclasses `Mover`. It says what a state and an input are, and this module never looks inside either.

What must stay true:
- `step` changes nothing, and learns of the actor only from its input. A replay runs nothing else that could have
  an effect, so no cue, notify or ability fires twice. Effects belong in `apply`, which runs once for each tick.
- States and inputs are immutable, since they are saved and not copied.
- The server takes only controls from a client, never a state.
- Reports may be lost, repeated or reordered. The client keeps the newest, and uses it once it has made that move.
- A mistake at rest is still corrected, because any command makes the server report again, and the client sends
  one when it stops.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from gas._base.clock import FLICKS
from gas._core.actor import Actor
from gas._movement.timing import Timing
from gas._prediction import messages
from gas._prediction.client.predictor import Predictor
from gas._prediction.server.timeline import Timeline

State = TypeVar("State")
Input = TypeVar("Input")

SAVED = 4 * FLICKS
"""How far back a client keeps its moves."""
QUIET_REPORTS = 3
"""When so many reports in a row have had no news, the last goes reliably and the reports stop."""


class Movable(Protocol[State]):
    """What a mover moves."""

    id: int
    """Of its actor."""
    motion: State | None
    """None on a client until the server has placed it."""

    def set_motion(self, motion: State) -> None: ...


class SavedMove(NamedTuple, Generic[State, Input]):
    time: int
    input: Input
    result: State | None
    """None if the client had nothing to move at that tick."""


class ServerMove(NamedTuple, Generic[State]):
    """The server's state of a pawn, after the move that ended at `time` on the owner's timeline."""

    time: int
    placement: int
    """It counts possessions and teleports, and is negative if the last one turned the owner's view."""
    serial: int
    """It rises with each report that has news. They are ordered by this, since a re-based timeline can go back."""
    state: State


class Mover(ABC, Generic[State, Input]):
    def __init__(self, timing: Timing, actor: Actor) -> None:
        self.timing, self.actor = timing, actor
        self.pawn: Movable[State] | None = None
        self.time = 0
        """When the pawn's last move ended."""
        self._placement = 0
        self._serial = 0
        """Of the newest report that has been made or received."""

        # On the server
        self.quiet_reports = 0
        """How many reports have fallen due since the pawn last changed, or a command of its owner's ran."""
        self.commands_seen = 0
        self._just_placed = False
        self._last_news: tuple[object, ...] = ()

        # On the owner's client
        self.saved: deque[SavedMove[State, Input]] = deque(maxlen=SAVED // timing.tick)
        self.pending: ServerMove[State] | None = None
        """The newest report, until it has been compared."""
        self.reported_time = -1
        self.corrections = 0
        self.was_moving = False
        self._last_tick = timing.last_tick()
        """The last tick that has been run, with a pawn or without."""

    # What a geometry supplies

    @abstractmethod
    def step(self, state: State, input: Input) -> State:
        """The state one tick later."""

    @abstractmethod
    def next_input(self, time: int) -> Input:
        """The input of the move that ends then. It uses up any request for one move, such as a jump."""

    @abstractmethod
    def bare_input(self, time: int, steered: bool) -> Input:
        """An input for a tick at which the client made no move: the present controls if `steered`, or else none."""

    def complete_input(self, input: Input) -> Input:
        """Before a bare input is replayed, add what needs a pawn, such as its speed."""
        return input

    @abstractmethod
    def apply(self, before: State, input: Input, after: State) -> None:
        """Give the pawn the result of a new move, and set off its effects. A replay does not call it."""

    @abstractmethod
    def agree(self, predicted: State, actual: State) -> bool:
        """Whether the client's state is near enough to the server's to need no correction."""

    @abstractmethod
    def distance(self, one: State, other: State, time: int) -> float:
        """The size of a correction, for the trace."""

    def measured(self, distance: float) -> dict[str, object]:
        """A correction's detail in the trace. With no `unit` it is in centimetres."""
        return {"distance": round(distance, 1)}

    def has_moved(self, before: State, after: State) -> bool:
        return before != after

    @abstractmethod
    def encode(self, state: State) -> Sequence[object]:
        """The fields of a state on the wire."""

    @abstractmethod
    def decode(self, fields: Sequence[Any]) -> State:
        """It raises `ValueError` or `TypeError` if they are malformed."""

    @abstractmethod
    def send_reliably(self, report: tuple[object, ...]) -> None:
        """Have a report reach `receive` on the owner's client, as a replicated field does."""

    # Both sides

    def run(self, time: int) -> None:
        """Make the move that ends at this time."""
        predicting = not self.actor.runtime.authority
        if predicting:
            self._reconcile()
        pawn, self._last_tick = self.pawn, time
        if pawn is None or pawn.motion is None or (time <= self.time and (predicting or self._just_placed)):
            if predicting:
                self.saved.append(SavedMove(time, self.bare_input(time, steered=True), None))
            return
        input, before, self._just_placed = self.next_input(time), pawn.motion, False
        after, self.time = self.step(before, input), time
        if predicting:
            self.saved.append(SavedMove(time, input, after))
            was_moving, self.was_moving = self.was_moving, self.has_moved(before, after)
            if was_moving and not self.was_moving and isinstance(self.actor.peer, Predictor):
                self.actor.peer.send(messages.Sync())  # so that the server reports where the pawn stopped
        elif after != before:
            self.quiet_reports = 0
        self.apply(before, input, after)

    def send_controls(self, packed: int) -> None:
        """On a client, tell the server of new controls. It gives them to `LiveSpace.obey` at the same tick."""
        if isinstance(self.actor.peer, Predictor):
            self.actor.peer.steer(self.actor, packed)

    # The server

    def announce_placement(self, turn: bool) -> None:
        """The pawn is new or has teleported. It waits until the owner's timeline reaches the world's present."""
        self.time, self._just_placed = self.timing.last_tick(), True
        self._placement = (abs(self._placement) + 1) * (-1 if turn else 1)
        if not self.actor.is_local:
            self.send_reliably(self._report())

    def report_due(self) -> tuple[object, ...] | None:
        """Call it at a steady rate for a remote owner's pawn. It gives the report to send by datagram, if any."""
        assert isinstance(self.actor.peer, Timeline)
        if self.commands_seen != self.actor.peer.ran:
            # A command may have moved the pawn on the client, even if it did not here.
            self.commands_seen, self.quiet_reports = self.actor.peer.ran, 0
        self.quiet_reports += 1
        if self.quiet_reports == QUIET_REPORTS:
            self.send_reliably(self._report())
        return self._report() if self.quiet_reports < QUIET_REPORTS else None

    def _report(self) -> tuple[object, ...]:
        assert self.pawn is not None
        assert self.pawn.motion is not None
        tick = self.timing.tick
        news = (self.time // tick, self.pawn.id, self._placement, *self.encode(self.pawn.motion))
        if news != self._last_news:
            # Taken from the world's tick, so that it still rises if the actor gets a new mover.
            self._last_news, self._serial = news, max(self._serial + 1, self.timing.clock.now // tick)
        return (self._serial, *news)

    # The owner's client

    def receive(self, report: Sequence[Any]) -> None:
        serial, time, pawn, placement, *state = report
        move = ServerMove(int(time) * self.timing.tick, int(placement), int(serial), self.decode(state))
        if move.serial > self._serial and self.pawn is not None and int(pawn) == self.pawn.id:
            self.pending, self.reported_time, self._serial = move, move.time, move.serial
            if move.placement != self._placement:
                self._reconcile()

    def place(self, move: ServerMove[State]) -> None:
        """Take a placement. A geometry extends this to turn the view."""
        self._replay(move)

    def correct(self, move: ServerMove[State]) -> None:
        """Take a correction. A geometry extends this to smooth what is drawn."""
        self._replay(move)

    def _reconcile(self) -> None:
        move = self.pending
        if move is None or self.pawn is None:
            return
        if move.placement != self._placement:
            self.pending, self._placement = None, move.placement
            self.place(move)
        elif move.time <= self.time:  # otherwise the client has yet to make that move
            self.pending = None
            results = (it.result for it in reversed(self.saved) if it.time == move.time)
            predicted = next((it for it in results if it is not None), None)
            if predicted is None or not self.agree(predicted, move.state):
                self.correct(move)
                self.corrections += 1
                self.was_moving = True  # the replay may be wrong too, so ask for a report even at rest
                error = 0.0 if predicted is None else self.distance(predicted, move.state, move.time)
                self.actor.runtime.emit("move.correct", self.actor, "", **self.measured(error))

    def _replay(self, move: ServerMove[State]) -> None:
        assert self.pawn is not None
        pawn, tick, state, saved = self.pawn, self.timing.tick, move.state, {it.time: it for it in self.saved}

        def saved_at(time: int) -> SavedMove[State, Input]:
            # Until the client heard of its actor it saved nothing, and the server moved the pawn with no controls.
            return saved.get(time) or SavedMove(time, self.bare_input(time, steered=False), None)

        while self.saved and self.saved[-1].time >= move.time:
            self.saved.pop()
        self.saved.append(saved_at(move.time)._replace(result=state))
        pawn.set_motion(state)
        self.time = move.time
        for time in range(max(move.time, self._last_tick - SAVED) + tick, self._last_tick + 1, tick):
            _, input, result = saved_at(time)
            input = self.complete_input(input) if result is None else input
            state, self.time = self.step(state, input), time
            self.saved.append(SavedMove(time, input, state))
        pawn.set_motion(state)
