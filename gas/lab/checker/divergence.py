"""Differences between a client's copy of an ability and the server's.

The two often differ because the client's state is out of date. A difference is a mistake only if the
ability's code causes it: a branch on the machine, or a run in which nothing else can have interfered.
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from gas._base.clock import FLICKS
from gas._core.targeting import Aimed
from gas.lab.call_recorder import AbilityCall, Run
from gas.lab.checker.call_findings import CHANGING_VERBS, describe_call, finding_at
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.source import CLIENT, SERVER, Role, unreachable
from gas.lab.simulation import Simulation
from gas.lab.wording import VERDICTS

_MAX_STALENESS = 10.0
"""Seconds before an activation in which a change on the server may not yet have reached its owner."""
_OUT_OF_STEP: dict[str, tuple[FindingKind, str]] = {
    "cue": ("cue_twice", "its owner gets it twice"),
    "hold_cue": ("cue_cut_short", "it stops when the server answers, and starts again"),
    "other": ("flicker", "it is undone when the server answers, and comes back"),
}
"""By a call's verb: what follows if the client and the server make it in different windows."""


def check(sim: Simulation) -> Iterator[Finding]:
    verdicts = {it.key: it.detail.get("reason", "confirmed") for it in sim.trace if it.kind in VERDICTS}
    for run, server_run in sim.calls.with_server_copies():
        if server_run is not None:
            comparison = _Comparison(sim, verdicts, run, server_run)
            yield from comparison.one_sided()
            yield from comparison.ended_early()


class _Comparison:
    def __init__(self, sim: Simulation, verdicts: dict[str | None, str], client: Run, server: Run) -> None:
        self._sim, self._verdicts = sim, verdicts
        self._client, self._server = client, server

    def one_sided(self) -> Iterator[Finding]:
        """What the client did and the server's copy did not, or did at another moment."""
        client, woken_alone = self._client, False
        on_server: dict[object, list[AbilityCall]] = {}
        for call in self._server.calls:
            on_server.setdefault(call.signature, []).append(call)
        for call in client.calls:
            woken_alone |= call.verb == "woken_alone"
            if call.verb not in CHANGING_VERBS or getattr(call.subject, "net", None) == "local":
                continue
            if call.verb == "send_event" and call.key is not None:
                continue  # in a window it is delivered, and may be meant for the client's local abilities
            same = on_server.get(call.signature, [])
            unmatched = self._went_unmatched(call, same, woken_alone)
            if not (unmatched and self._is_caused_by_code(call, same, woken_alone)):
                continue
            if not same:
                yield _never_on_the_server(client, call)
            elif call.key is not None:
                yield _out_of_step(client, call, same[0])
            elif unreachable(call.sites, SERVER):
                yield _left_to_the_server(client, call, same[0])

    def _went_unmatched(self, call: AbilityCall, same: list[AbilityCall], woken_alone: bool) -> bool:
        """Whether the server passed this point without making the call. `same` is where else it made it."""
        server = self._server
        if call.key is None:
            passed = server.ending == "end" or server.waits > call.waits or bool(same)
            passed = passed or (woken_alone and self._link_is_idle())
            return passed and all(other.sites != call.sites for other in same)
        verdict = self._verdicts.get(call.key)
        unopened = verdict == "no_window" or (verdict == "not_active" and server.ending == "end")
        return (verdict == "confirmed" or unopened) and all(other.window != call.window for other in same)

    def _is_caused_by_code(self, call: AbilityCall, same: list[AbilityCall], woken_alone: bool) -> bool:
        client, server = self._client, self._server
        skewed = same and (_waits_alone(server, CLIENT) or _waits_alone(client, SERVER))
        if unreachable(call.sites, SERVER) or skewed or (woken_alone and not same):
            return True
        finished = server.ending == "end" or (bool(same) and call.key is not None)
        return finished and (client.asked_role or call.verb == "commit") and self._is_undisturbed()

    def ended_early(self) -> Iterator[Finding]:
        """The client's copy returned before the server's, so what the ability holds went and then came back."""
        client, server = self._client, self._server
        if not client.came_back or client.ending != "end" or client.activation.id.started_by_server:
            return
        holds = [call for call in client.calls if call.verb in ("hold", "hold_cue")]
        held, last = [*client.activation.rules.owned_tags, *(it.name for it in holds)], server.last_wait()
        if not held or last is None or self._was_dropped():
            return
        if unreachable(last.sites, CLIENT) or (client.asked_role and client.calls and self._is_undisturbed()):
            cue = any(call.verb == "hold_cue" for call in holds)
            message = (
                f"{client.name} waits here longer on the server than on its owner's client, where {held[0]} "
                "goes early and then comes back. Wait on both sides, and as long."
            )
            yield finding_at("cue_cut_short" if cue else "flicker", message, client, last)

    def _link_is_idle(self) -> bool:
        link = self._sim.link_of(self._client.machine)
        return not (link.is_cut or any(link.outstanding()))

    def _was_dropped(self) -> bool:
        """Whether the connection was lost while either copy ran. Each then went on with no word of the other."""
        client, copies = self._client, (self._client, self._server)
        end = max(math.inf if it.ending is None else it.ended_at for it in copies)
        links = (it for it in self._sim.links if it.client_runtime is client.activation.actor.runtime)
        absences = (it for link in links for it in link.absences)
        return any(it.start <= end and client.began_at <= (it.end or math.inf) for it in absences)

    def _is_undisturbed(self) -> bool:
        """Whether the server's copy ran on time, and all recent events there came from this client's keys.

        Then the client's state was up to date, and if the copies differ, the code is the cause.
        """
        client, server = self._client, self._server
        if client.activation.began != server.activation.began or client.activation.id.started_by_server:
            return False
        # Under rules, a client that has all its news may still lack what the server's copy read.
        if targets_differ(client, server) or self._was_dropped() or self._sim.game.visibility is not None:
            return False
        origin, own = self._sim.origin / FLICKS, f"{client.machine}:"
        start, end = client.calls[0].time - origin - _MAX_STALENESS, server.ended_at / FLICKS - origin
        caused = {call.time - origin for call in server.calls}
        for event in self._sim.trace.select(machine="server"):
            if start <= event.time and (event.time <= end or server.ending is None):
                keyed = (event.key or "").startswith(own)
                expected = keyed or any(abs(event.time - it) < 1e-6 for it in caused)
                if event.kind == "key.reject" or not (expected or event.kind in ("ability.end", "finding")):
                    return False
        return True


def targets_differ(client: Run, server: Run) -> bool:
    return any(one != other for one, other in zip(_targets(client), _targets(server), strict=False))


def _targets(run: Run) -> list[object]:
    results = (call.subject.result for call in run.calls if isinstance(call.subject, Aimed))
    return [it if isinstance(it, str) else {actor.id for actor in it.actors} for it in results]


def _never_on_the_server(run: Run, call: AbilityCall) -> Finding:
    what = f"{describe_call(run, call)} in a branch that only the client runs"
    if call.verb == "commit":
        remedy = "so the server never pays. Call commit() on both sides, outside that branch."
        return finding_at("lost_commit", f"{what}, {remedy}", run, call)
    if call.verb == "hold_cue" and call.key is not None:
        remedy = "so it is cut short when the server answers. Hold it on both sides, or pass local=True."
        return finding_at("cue_cut_short", f"{what}, {remedy}", run, call)
    if call.verb == "play" or (call.verb == "cue" and call.key is not None):
        outcome = "so nobody else sees it"
    elif call.key is None:
        outcome = "and outside any prediction window, so it happens nowhere"
    elif call.target is not run.activation.actor:
        outcome = "and to another's actor, so it happens nowhere"
    else:
        outcome = "so it is undone when the server answers"
    alone = ", or pass local=True if it is for the owner alone" if "cue" in call.verb else ""
    remedy = f"Run it on both sides{', inside a window' if call.key is None else ''}{alone}."
    return finding_at("client_only", f"{what}, {outcome}. {remedy}", run, call)


def _out_of_step(run: Run, call: AbilityCall, server: AbilityCall) -> Finding:
    what = f"{describe_call(run, call)} here on the client, and the server does so in another window"
    kind, outcome = _OUT_OF_STEP.get(call.verb, _OUT_OF_STEP["other"])
    remedy = "Do it once, for both sides, inside one prediction window."
    return finding_at(kind, f"{what} (line {server.sites[0].line}), so {outcome}. {remedy}", run, call)


def _left_to_the_server(run: Run, call: AbilityCall, server: AbilityCall) -> Finding:
    message = (
        f"{describe_call(run, call)} here for its owner, but outside any prediction window, so the owner "
        f"waits for the server (line {server.sites[0].line}). Do it once, for both sides, inside "
        "`async with self.prediction_window()`."
    )
    return finding_at("client_only", message, run, call)


def _waits_alone(run: Run, other_side: Role) -> bool:
    return any(call.verb == "wait" and unreachable(call.sites, other_side) for call in run.calls)
