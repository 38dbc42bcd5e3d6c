"""A client's copy of an ability beside the server's.

The two often differ because her news is old. A difference is a mistake only if the code is its cause.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gas._base.clock import FLICKS
from gas._core.targeting import Aimed
from gas.lab.checker.deeds import DOES, blame, does
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.source import CLIENT, SERVER, Role, barred
from gas.lab.checker.witness import Deed, Run

if TYPE_CHECKING:
    from gas.lab.lab import Lab

_NEWS_STAYS_FRESH = 10.0
"""Seconds before an activation in which a change on the server may not yet have reached its owner."""


def check(lab: Lab) -> Iterator[Finding]:
    verdicts = {
        event.key: event.detail.get("reason", "confirmed")
        for event in lab.trace
        if event.kind in ("key.confirm", "key.reject")
    }
    for run, twin in lab._witness.with_twins():
        if twin is not None:
            twins = _Twins(lab, verdicts, run, twin)
            yield from twins.one_sided()
            yield from twins.outlasted()


class _Twins:
    def __init__(self, lab: Lab, verdicts: dict[str | None, str], mine: Run, servers: Run) -> None:
        self._lab, self._verdicts = lab, verdicts
        self._mine, self._servers = mine, servers

    def one_sided(self) -> Iterator[Finding]:
        """What the client did and the server's copy did not, or did at another moment."""
        mine, woken_alone = self._mine, False
        for deed in mine.deeds:
            woken_alone |= deed.verb == "woken_alone"
            if deed.verb not in DOES or getattr(deed.subject, "net", None) == "local":
                continue
            if deed.verb == "send_event" and deed.key is not None:
                continue  # in a window it is delivered, and may be meant for her own local abilities
            same = [other for other in self._servers.deeds if other.act == deed.act]
            if not (
                self._went_unmatched(deed, same, woken_alone)
                and self._is_the_codes_doing(deed, same, woken_alone)
            ):
                continue
            if not same:
                yield _never_on_the_server(mine, deed)
            elif deed.key is not None:
                yield _out_of_step(mine, deed, same[0])
            elif barred(deed.sites, SERVER):
                yield _left_to_the_server(mine, deed, same[0])

    def _went_unmatched(self, deed: Deed, same: list[Deed], woken_alone: bool) -> bool:
        """Whether the server has had its turn to do this along with her, and has not. `same` is when else it did."""
        servers = self._servers
        if deed.key is None:
            passed = (
                servers.ending == "end" or servers.waits > deed.waits or (woken_alone and self._is_drained())
            )
            return bool(passed or same) and all(other.sites != deed.sites for other in same)
        verdict = self._verdicts.get(deed.key)
        unopened = verdict == "no_window" or (verdict == "not_active" and servers.ending == "end")
        return (verdict == "confirmed" or unopened) and all(other.window != deed.window for other in same)

    def _is_the_codes_doing(self, deed: Deed, same: list[Deed], woken_alone: bool) -> bool:
        mine, servers = self._mine, self._servers
        skewed = same and (_waits_alone(servers, CLIENT) or _waits_alone(mine, SERVER))
        if barred(deed.sites, SERVER) or skewed or (woken_alone and not same):
            return True
        finished = servers.ending == "end" or (bool(same) and deed.key is not None)
        return finished and (mine.asked or deed.verb == "commit") and self._is_undisturbed()

    def outlasted(self) -> Iterator[Finding]:
        """Her copy returned while the server's went on, so all that the ability holds went and came back."""
        mine, servers = self._mine, self._servers
        held = [
            *mine.activation.rules.owned_tags,
            *(it.name for it in mine.deeds if it.verb in ("hold", "hold_cue")),
        ]
        last = next((deed for deed in reversed(servers.deeds) if deed.verb == "wait"), None)
        if (
            held
            and last
            and mine.came_back
            and mine.ending == "end"
            and not mine.activation.id.started_by_server
        ):
            if barred(last.sites, CLIENT) or (mine.asked and mine.deeds and self._is_undisturbed()):
                cue = any(deed.verb == "hold_cue" for deed in mine.deeds)
                message = (
                    f"{mine.activation.rules.name} waits here longer on the server than on its owner's client, "
                    f"where {held[0]} goes early and then comes back. Wait on both sides, and as long."
                )
                yield blame("cue_cut_short" if cue else "flicker", message, mine, last)

    def _is_drained(self) -> bool:
        link = next(it for it in reversed(self._lab._links) if it.client.name == self._mine.machine)
        return not any(link.outstanding())

    def _is_undisturbed(self) -> bool:
        """Whether the server's copy ran on time, and nothing happened there lately but by her own keys.

        Then her news was not old, and if the copies differ, the code is the cause.
        """
        mine, servers = self._mine, self._servers
        if mine.activation.began != servers.activation.began or mine.activation.id.started_by_server:
            return False
        if any(one != other for one, other in zip(_targets(mine), _targets(servers), strict=False)):
            return False
        origin, own = self._lab._origin / FLICKS, f"{mine.machine}:"
        start, end = mine.deeds[0].time - origin - _NEWS_STAYS_FRESH, servers.ended_at / FLICKS - origin
        caused = {deed.time - origin for deed in servers.deeds}
        for event in self._lab.trace.select(machine="server"):
            if start <= event.time and (event.time <= end or servers.ending is None):
                hers = (event.key or "").startswith(own) or any(abs(event.time - it) < 1e-6 for it in caused)
                if event.kind == "key.reject" or not (hers or event.kind in ("ability.end", "finding")):
                    return False
        return True


def _targets(run: Run) -> list[object]:
    results = (deed.subject.result for deed in run.deeds if isinstance(deed.subject, Aimed))
    return [it if isinstance(it, str) else {actor.id for actor in it.actors} for it in results]


def _never_on_the_server(run: Run, deed: Deed) -> Finding:
    what = f"{does(run, deed)} in a branch that only the client runs"
    if deed.verb == "commit":
        remedy = "so the server never pays. Call commit() on both sides, outside that branch."
        return blame("lost_commit", f"{what}, {remedy}", run, deed)
    if deed.verb == "hold_cue" and deed.key is not None:
        remedy = "so it is cut short when the server answers. Hold it on both sides, or pass local=True."
        return blame("cue_cut_short", f"{what}, {remedy}", run, deed)
    if deed.verb == "play":
        outcome = "so nobody else sees it"
    elif deed.key is None:
        outcome = "and outside any prediction window, so it happens nowhere"
    elif deed.verb != "cue" and deed.target is not run.activation.actor.front:
        outcome = "and to another's actor, so it happens nowhere"
    else:
        outcome = (
            "so nobody else sees it" if deed.verb == "cue" else "so it is undone when the server answers"
        )
    alone = ", or pass local=True if it is for her alone" if "cue" in deed.verb else ""
    remedy = f"Run it on both sides{', inside a window' if deed.key is None else ''}{alone}."
    return blame("client_only", f"{what}, {outcome}. {remedy}", run, deed)


def _out_of_step(run: Run, deed: Deed, servers: Deed) -> Finding:
    what = f"{does(run, deed)} here on the client, and the server does so in another window"
    outcomes: dict[str, tuple[FindingKind, str]] = {
        "cue": ("cue_twice", "its owner gets it twice"),
        "hold_cue": ("cue_cut_short", "it stops when the server answers, and starts again"),
    }
    kind, outcome = outcomes.get(
        deed.verb, ("flicker", "it is undone when the server answers, and comes back")
    )
    remedy = "Do it once, for both sides, inside one prediction window."
    return blame(kind, f"{what} (line {servers.sites[0].line}), so {outcome}. {remedy}", run, deed)


def _left_to_the_server(run: Run, deed: Deed, servers: Deed) -> Finding:
    message = (
        f"{does(run, deed)} here for its owner, but outside any prediction window, so she waits for the server "
        f"(line {servers.sites[0].line}). Do it once, for both sides, inside `async with self.prediction_window()`."
    )
    return blame("client_only", message, run, deed)


def _waits_alone(run: Run, other_side: Role) -> bool:
    return any(deed.verb == "wait" and barred(deed.sites, other_side) for deed in run.deeds)
