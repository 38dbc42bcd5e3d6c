"""A client that had all the news predicted one thing, and the server did another.

For each window that the server confirmed, the two copies' calls and the values that they wrote are compared. If
they differ, the trace says what each machine had when it opened the window:

| They had | Then |
|---|---|
| The same | The ability depends on something that does not replicate. `causes` looks for what |
| Another value, which the client had long been told, and which its own later predictions still cover | It drifts |
| Anything else | The client was out of date, and a correction is right |
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import zip_longest

import attrs

from gas._base.trace import TraceEvent
from gas.lab.call_recorder import AbilityCall, Run
from gas.lab.checker.call_findings import CHANGING_VERBS, finding_at
from gas.lab.checker.causes import Cause, cause_of, reads_inexact
from gas.lab.checker.divergence import targets_differ
from gas.lab.checker.findings import Finding
from gas.lab.checker.knowledge import Knowledge, Subject
from gas.lab.checker.source import CLIENT, SERVER, Role, unreachable
from gas.lab.simulation import Simulation
from gas.lab.wording import CHANGES

_UNKNOWN = Cause(
    "it reads something that does not replicate, such as a global or a plain field of an object",
    "Keep that in an attribute, a gas.Replicated field, a tag or an effect.",
)


@attrs.define
class _Side:
    """One key on one machine. Each number is a position in the trace."""

    opened: int
    answered: int | None = None
    last: int = 0
    """Its last event, apart from its verdict and its ability's end."""
    changes: dict[Subject, tuple[int, object]] = attrs.Factory(dict)
    """The first change of each value."""


def check(sim: Simulation) -> Iterator[Finding]:
    keys = _Keys(sim)
    for client, server in sim.calls.with_server_copies():
        if server is not None:
            ours, theirs = _by_key(client), _by_key(server)
            for key in (it for it in ours | theirs if it in keys.confirmed):
                if finding := keys.judge(key, client, server, ours.get(key, []), theirs.get(key, [])):
                    yield finding


def _by_key(run: Run) -> dict[str | None, list[AbilityCall]]:
    calls: dict[str | None, list[AbilityCall]] = {}
    for call in run.calls:
        # A client predicts nothing on another player's actor but a cue.
        is_predicted = call.verb == "cue" or call.target.peer is run.activation.actor.peer
        if is_predicted and call.verb in CHANGING_VERBS and getattr(call.subject, "net", None) != "local":
            calls.setdefault(call.key, []).append(call)
    return calls


class _Keys:
    def __init__(self, sim: Simulation) -> None:
        self._sim, self._events = sim, sim.trace.events
        self.confirmed: dict[str | None, tuple[_Side, _Side]] = {}
        """Each key that its client has heard confirmed, on that client and on the server."""
        self._rejections: list[int] = []
        self._miswritten: dict[tuple[str, Subject], list[_Side]] = {}
        """For a client and a value, the windows so far in which it wrote what the server did not."""
        sides: dict[tuple[str | None, bool], _Side] = {}
        for position, event in enumerate(self._events):
            if event.key is not None:
                self._note(position, event, sides)

    def _note(self, position: int, event: TraceEvent, sides: dict[tuple[str | None, bool], _Side]) -> None:
        kind, place = event.kind, (event.key, event.machine == "server")
        if kind == "key.open":
            sides[place] = _Side(position, last=position)
            self.confirmed.pop(event.key, None)  # a player who joins again uses the same names
        elif (side := sides.get(place)) is None:
            return
        elif kind in CHANGES:
            side.changes.setdefault(Subject.of(event), (position, event.detail["new"]))
            side.last = position
        elif kind == "key.reject":
            self._rejections.append(position)
        elif kind == "key.confirm":
            side.answered = position
            if event.machine != "server" and (event.key, True) in sides:
                self.confirmed[event.key] = side, sides[event.key, True]
        elif kind != "ability.end":
            side.last = position

    @cached_property
    def _knowledge(self) -> Knowledge:
        return Knowledge(self._events)

    def judge(
        self, key: str | None, client: Run, server: Run, ours: list[AbilityCall], theirs: list[AbilityCall]
    ) -> Finding | None:
        here, there = self.confirmed[key]
        if self._events[here.opened].time < self._sim.trace_time(client.began_at) - 1e-6:
            return None  # the key is of an earlier copy, on a client that has since been restarted
        wrong = [
            it for it, (_, new) in here.changes.items() if it in there.changes and there.changes[it][1] != new
        ]
        if not wrong and [it.signature for it in ours] == [it.signature for it in theirs]:
            return None
        if any(
            not side.opened < it.position for side, calls in ((here, ours), (there, theirs)) for it in calls
        ):
            return None  # these are of an earlier connection's key of this name
        ours, theirs = _shared(ours, SERVER), _shared(theirs, CLIENT)
        pairs = zip_longest(ours, theirs)
        call, other = next(
            (it for it in pairs if not (all(it) and it[0].signature == it[1].signature)), (None, None)
        )
        for subject in wrong:
            self._miswritten.setdefault((client.machine, subject), []).append(here)
        if not (wrong or call or other) or targets_differ(client, server):
            return None
        differing = list(self._knowledge.differences(client.machine, here.opened, there.opened, untold=False))
        if differing:
            return self._drift(client, here, there, ours, wrong, differing)
        cause = cause_of(client, server, here.last + 1)
        if cause is None and call is not None and self._had_all(client, server, call, other, there):
            cause = _UNKNOWN
        if cause is None:
            return None
        if call or other:
            what = f"{_did(call, ours)} on the client and {_did(other, theirs)} on the server"
        elif (call := _writer(ours, here, wrong[0])) is not None:
            what = _wrote(wrong[0], here, there)
        else:
            return None
        message = f"{client.name} {what}, though the client was up to date. The likely cause: {cause.words}."
        return finding_at("misprediction", f"{message} {cause.remedy}", client, call or other)  # type: ignore[arg-type]

    def _had_all(
        self, client: Run, server: Run, call: AbilityCall, other: AbilityCall | None, there: _Side
    ) -> bool:
        """With no cause to name, nothing else at all may explain it: neither a level nor what a client is not told."""
        ability, same_start = (
            client.activation.grant.ability,
            client.activation.began == server.activation.began,
        )
        is_partial = self._sim.has_levels or self._sim.game.visibility is not None
        if is_partial or client.asked_role or not same_start or reads_inexact(ability):
            return False
        on_server = there.last + 1 if other is None else other.position
        return not any(self._knowledge.differences(client.machine, call.position, on_server, untold=True))

    def _drift(
        self,
        client: Run,
        here: _Side,
        there: _Side,
        calls: list[AbilityCall],
        wrong: list[Subject],
        differing: list[Subject],
    ) -> Finding | None:
        """A window that began after the news came has been answered, and this later one is wrong still."""
        machine = client.machine
        changes = [self._knowledge.last_foreign_change(it, machine, there.opened) for it in differing]
        news = max([*changes, *(it for it in self._rejections if it < there.opened)])
        # State comes in order, so the news has come by the first verdict that the server gave after it.
        own = (sides for key, sides in self.confirmed.items() if str(key).startswith(f"{machine}:"))
        told = min((ours.answered or 0 for ours, theirs in own if theirs.opened > news), default=here.opened)
        for subject in (it for it in wrong if it in differing and news >= 0):
            earlier, call = self._miswritten[machine, subject], _writer(calls, here, subject)
            has_lasted = any(told < it.opened < (it.answered or 0) < here.opened for it in earlier)
            if has_lasted and call is not None and call.verb == "write":
                message = (
                    f"{client.name} {_wrote(subject, here, there)}, and the client stays wrong though it has the news. "
                    "The likely cause: it sets the value from the last one, so each prediction covers the server's "
                    "correction. Make it a gas.Attribute and change it with add_base or an effect, which are "
                    "predicted as changes and add to what the server did."
                )
                return finding_at("misprediction", message, client, call)
        return None


def _shared(calls: list[AbilityCall], other_side: Role) -> list[AbilityCall]:
    """A branch for one side is no misprediction. If it is a mistake, `divergence` names it."""
    return [it for it in calls if not unreachable(it.sites, other_side)]


def _writer(calls: list[AbilityCall], side: _Side, subject: Subject) -> AbilityCall | None:
    return next((it for it in reversed(calls) if it.position <= side.changes[subject][0]), None)


def _did(call: AbilityCall | None, calls: list[AbilityCall]) -> str:
    if call is None:
        return "does no more" if calls else "does nothing"
    return f"{CHANGING_VERBS[call.verb].format(call.name)} (line {call.sites[0].line})"


def _wrote(subject: Subject, here: _Side, there: _Side) -> str:
    values = (here.changes[subject][1], there.changes[subject][1])
    ours, theirs = (f"{it:.10g}" if isinstance(it, float) else it for it in values)
    return f"makes {subject.name} {ours} on the client and {theirs} on the server"
