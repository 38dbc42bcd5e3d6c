"""Mistakes in a game's abilities, found by laying each client's copy beside the server's."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gas.clock import FLICKS
from gas.effects.effect import Effect
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.source import CLIENT, SERVER, barred, calls_later
from gas.lab.checker.witness import Deed, Run
from gas.sites import Site

if TYPE_CHECKING:
    from gas.lab.lab import Lab

_DOES = {
    "commit": "commits",
    "apply": "applies {}",
    "remove": "removes {}",
    "write": "changes {}",
    "add_tag": "adds the tag {}",
    "remove_tag": "removes the tag {}",
    "hold": "holds {}",
    "cue": "plays {}",
    "hold_cue": "holds the cue {}",
    "activate": "activates {}",
    "spawn": "spawns {}",
}


def check(lab: Lab) -> Iterator[Finding]:
    return _Review(lab).findings()


class _Review:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._runs = list(lab._witness.runs.values())
        self._confirmed = {event.key for event in lab.trace if event.kind == "key.confirm"}

    def findings(self) -> Iterator[Finding]:
        servers = {
            (run.activation.system.id, run.activation.id): run
            for run in self._runs
            if run.machine == "server" and run.activation.mirrored
        }
        for run in self._runs:
            activation = run.activation
            if run.machine == "server":
                yield from self._left_behind(run)
                yield from self._built_on_the_spot(run)
                if activation.system.is_local:
                    yield from self._doubled(run)
                    yield from self._shown_twice(run, run)
            elif activation.mirrored and (twin := servers.get((activation.system.id, activation.id))):
                yield from self._one_sided(run, twin)
                yield from self._shown_twice(run, twin)
                yield from self._outlasted(run, twin)

    def _one_sided(self, mine: Run, servers: Run) -> Iterator[Finding]:
        """What the client did in a branch that the server cannot enter."""
        link = next(it for it in reversed(self._lab._links) if it.client.name == mine.machine)
        caught_up = servers.ending == "end" or (servers.ending is None and not any(link.outstanding()))
        for deed in mine.deeds:
            if deed.verb not in _DOES or (deed.key is not None and deed.key not in self._confirmed):
                continue
            same = [other for other in servers.deeds if other.act == deed.act]
            if any(
                other.sites[0] == deed.sites[0] or other.window == deed.window is not None for other in same
            ):
                continue
            if not barred(deed.sites, SERVER):
                continue
            if same and deed.key is not None:
                yield self._out_of_step(mine, deed, same[0])
            elif same:
                does = f"{_does(mine, deed)} here for its owner, but outside any prediction window"
                remedy = "Do it once, for both sides, inside `async with self.prediction_window()`."
                message = f"{does}, so she waits for the server (line {same[0].sites[0].line}). {remedy}"
                yield self._finding("client_only", message, mine, deed)
            elif deed.key is not None or (caught_up and _has_passed(servers, mine, deed)):
                yield self._never_on_the_server(mine, deed)

    def _never_on_the_server(self, run: Run, deed: Deed) -> Finding:
        does = f"{_does(run, deed)} in a branch that only the client runs"
        if deed.verb == "commit":
            remedy = "so the server never pays. Call commit() on both sides, outside that branch."
            return self._finding("lost_commit", f"{does}, {remedy}", run, deed)
        if deed.verb == "hold_cue" and deed.key is not None:
            remedy = "so it is cut short when the server answers. Hold it on both sides, or pass local=True."
            return self._finding("cue_cut_short", f"{does}, {remedy}", run, deed)
        if deed.key is None:
            outcome = "and outside any prediction window, so it happens nowhere"
        else:
            outcome = (
                "so nobody else sees it" if deed.verb == "cue" else "so it is undone when the server answers"
            )
        alone = ", or pass local=True if it is for her alone" if "cue" in deed.verb else ""
        remedy = f"Run it on both sides{', inside a window' if deed.key is None else ''}{alone}."
        return self._finding("client_only", f"{does}, {outcome}. {remedy}", run, deed)

    def _out_of_step(self, run: Run, deed: Deed, servers: Deed) -> Finding:
        does = f"{_does(run, deed)} here on the client, and the server does so in another window"
        outcomes: dict[str, tuple[FindingKind, str]] = {
            "cue": ("cue_twice", "its owner gets it twice"),
            "hold_cue": ("cue_cut_short", "it stops when the server answers, and starts again"),
        }
        kind, outcome = outcomes.get(
            deed.verb, ("flicker", "it is undone when the server answers, and comes back")
        )
        remedy = "Do it once, for both sides, inside one prediction window."
        return self._finding(
            kind, f"{does} (line {servers.sites[0].line}), so {outcome}. {remedy}", run, deed
        )

    def _shown_twice(self, owners: Run, servers: Run) -> Iterator[Finding]:
        shared = {deed.act[1:]: deed for deed in servers.deeds if deed.verb == "cue"}
        for deed in owners.deeds:
            other = shared.get(deed.act[1:]) if deed.verb == "local cue" else None
            if other is not None:
                yield self._finding(
                    "cue_twice",
                    f"{owners.activation.rules.name} plays {deed.name} locally, and again for everyone (line "
                    f"{other.sites[0].line}), so its owner gets it twice. Play it once, inside a prediction "
                    "window: she sees it at once, and the others when it reaches them.",
                    owners,
                    deed,
                )

    def _doubled(self, run: Run) -> Iterator[Finding]:
        """A listen host is both the authority and the owner, so she takes the branches of both."""
        first: dict[object, Deed] = {}
        for deed in run.deeds:
            other = first.setdefault(deed.act, deed) if deed.verb in _DOES else deed
            if other.sites != deed.sites and any(
                barred(one.sites, SERVER) and barred(two.sites, CLIENT)
                for one, two in ((deed, other), (other, deed))
            ):
                yield self._finding(
                    "both_sides",
                    f"{_does(run, deed)} once for the owner and once for the authority (lines "
                    f"{other.sites[0].line} and {deed.sites[0].line}), and a listen host is both, so there it "
                    "happens twice. Do it once: under `if self.is_authority`, or for both sides in one window.",
                    run,
                    deed,
                )

    def _outlasted(self, mine: Run, servers: Run) -> Iterator[Finding]:
        owned = mine.activation.rules.owned_tags
        waits = (deed for deed in servers.deeds if deed.verb == "wait")
        if owned and mine.ending == "end" and mine.activation.id[0] > 0:
            for deed in (deed for deed in waits if barred(deed.sites, CLIENT)):
                if all(
                    other.sites[0].line <= deed.sites[0].line for other in mine.deeds if other.verb == "wait"
                ):
                    yield self._finding(
                        "flicker",
                        f"{mine.activation.rules.name} waits here on the server alone, so on its owner's client "
                        f"{owned[0]} goes early and then comes back. Wait on both sides.",
                        mine,
                        deed,
                    )

    def _left_behind(self, run: Run) -> Iterator[Finding]:
        """What a cancelled ability meant to take back further down, and never reached."""
        for deed in run.deeds if run.ending == "cancel" else ():
            target, subject = deed.target, deed.subject
            if deed.verb == "add_tag" and target._runtime.key_of(deed.name) in target._tags.loose:
                undo = "remove_tag"
            elif (
                deed.verb == "apply" and isinstance(subject, Effect) and target.remaining(subject) == math.inf
            ):
                undo = "remove"
            else:
                continue
            line = calls_later(deed.sites[0], undo)
            if line is not None and not any(other.act == (undo, *deed.act[1:]) for other in run.deeds):
                yield self._finding(
                    "outlives_holder",
                    f"{_does(run, deed)} and takes it back at line {line}, but was cancelled before that, so it "
                    "is left for ever. Use self.hold(...), which ends with the ability, or a `finally` block.",
                    run,
                    deed,
                )

    def _built_on_the_spot(self, run: Run) -> Iterator[Finding]:
        for deed in run.deeds:
            effect = getattr(deed.subject, "effect", deed.subject)
            if isinstance(effect, Effect) and effect._built_at is not None:
                yield self._finding(
                    "definition_in_ability",
                    f"{run.activation.rules.name} builds the effect {effect.name!r} while it runs. Effects cross "
                    "the wire by name, so a real server and its clients would not know it. Define it once, at the "
                    "top of the module, and pass the numbers that vary with gas.SetByCaller.",
                    run,
                    deed,
                    effect._built_at,
                )

    def _finding(
        self, kind: FindingKind, message: str, run: Run, deed: Deed, site: Site | None = None
    ) -> Finding:
        site, time = site or deed.sites[0], max(0.0, deed.time - self._lab._origin / FLICKS)
        return Finding(kind, message, site.file, site.line, time, run.machine, run.activation.system.name)


def _does(run: Run, deed: Deed) -> str:
    return f"{run.activation.rules.name} {_DOES[deed.verb].format(deed.name)}"


def _has_passed(servers: Run, mine: Run, deed: Deed) -> bool:
    """Whether the server's copy has come as far as the client's had: to its end, or through as many waits."""
    before = sum(other.verb == "wait" for other in mine.deeds[: mine.deeds.index(deed)])
    return servers.ending == "end" or sum(other.verb == "wait" for other in servers.deeds) > before
