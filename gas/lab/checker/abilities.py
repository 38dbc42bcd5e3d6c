"""Mistakes in a game's abilities, found by laying each client's copy beside the server's."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gas.clock import FLICKS
from gas.effects.effect import Effect
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.source import CLIENT, HOST, SERVER, Role, barred, calls_later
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
    "play": "plays the montage {}",
}


_NEWS_STAYS_FRESH = 10.0
"""Seconds before an activation in which a change on the server may not yet have reached its owner."""


def check(lab: Lab) -> Iterator[Finding]:
    return _Review(lab).findings()


class _Review:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._runs = list(lab._witness.runs.values())
        self._verdicts = {
            event.key: event.detail.get("reason", "confirmed")
            for event in lab.trace
            if event.kind in ("key.confirm", "key.reject")
        }

    def findings(self) -> Iterator[Finding]:
        servers = {
            (run.activation.system.id, run.activation.id): run
            for run in self._runs
            if run.machine == "server" and run.activation.mirrored
        }
        for run in self._runs:
            activation = run.activation
            yield from self._repeated_cue(run)
            if run.machine == "server":
                yield from self._left_behind(run)
                yield from self._built_on_the_spot(run)
                if activation.system.is_local:
                    yield from self._doubled(run, run)
                    yield from self._shown_twice(run, run)
            elif activation.local:
                yield from self._local_writes(run)
            elif activation.mirrored and (twin := servers.get((activation.system.id, activation.id))):
                yield from self._one_sided(run, twin)
                yield from self._doubled(run, twin)
                yield from self._shown_twice(run, twin)
                yield from self._outlasted(run, twin)
                yield from self._cut_off(run)

    def _one_sided(self, mine: Run, servers: Run) -> Iterator[Finding]:
        """What the client did and the server's copy did not, or did at another moment, by the code's own doing."""
        for deed in mine.deeds:
            if deed.verb not in _DOES or getattr(deed.subject, "net", None) == "local":
                continue
            same = [other for other in servers.deeds if other.act == deed.act]
            if any(other.window == deed.window and (deed.key or other.sites == deed.sites) for other in same):
                continue
            verdict = self._verdicts.get(deed.key)
            unopened = verdict == "no_window" or (verdict == "not_active" and servers.ending == "end")
            alone = any(other.verb == "woken alone" for other in mine.deeds[: mine.deeds.index(deed)])
            if deed.key is None:
                passed = (
                    servers.ending == "end" or _waits(servers) > deed.waits or (alone and self._drained(mine))
                )
                if not (passed or same) or any(other.sites == deed.sites for other in same):
                    continue
            elif verdict != "confirmed" and not unopened:
                continue
            skewed = same and (_waits_alone(servers, CLIENT) or _waits_alone(mine, SERVER))
            if not (barred(deed.sites, SERVER) or skewed or (alone and not same)):
                finished = servers.ending == "end" or (same and deed.key is not None)
                if not (
                    finished and (mine.asked or deed.verb == "commit") and self._undisturbed(mine, servers)
                ):
                    continue
            if not same:
                yield self._never_on_the_server(mine, deed)
            elif deed.key is not None:
                yield self._out_of_step(mine, deed, same[0])
            elif barred(deed.sites, SERVER):
                does = f"{_does(mine, deed)} here for its owner, but outside any prediction window"
                remedy = "Do it once, for both sides, inside `async with self.prediction_window()`."
                message = f"{does}, so she waits for the server (line {same[0].sites[0].line}). {remedy}"
                yield self._finding("client_only", message, mine, deed)

    def _drained(self, run: Run) -> bool:
        link = next(it for it in reversed(self._lab._links) if it.client.name == run.machine)
        return not any(link.outstanding())

    def _undisturbed(self, mine: Run, servers: Run) -> bool:
        """Whether the server's copy ran on time, and nothing happened there lately but by her own keys.

        Then her news was not old, and if the copies differ, the code is the cause.
        """
        if mine.activation.began != servers.activation.began or mine.activation.id[0] < 0:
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

    def _local_writes(self, run: Run) -> Iterator[Finding]:
        for deed in run.deeds:
            if deed.verb in ("apply", "remove", "write", "play"):
                outcome = "others see it only on" if deed.verb == "play" else "this happens only for"
                message = (
                    f"{_does(run, deed)}, but a local ability never runs on the server, so {outcome} "
                    "a listen host. Do it in a predicted ability."
                )
                yield self._finding("client_only", message, run, deed)

    def _cut_off(self, mine: Run) -> Iterator[Finding]:
        last = next((deed for deed in reversed(mine.deeds) if deed.verb == "wait"), None)
        if mine.cut_off and last is not None and barred(last.sites, SERVER):
            cue = next((deed.name for deed in mine.deeds if deed.verb.endswith("hold_cue")), None)
            lost = "what follows never runs" if cue is None else f"{cue} is cut short"
            message = (
                f"{mine.activation.rules.name} waits here on the client alone. The server's copy ends meanwhile, "
                f"which ends hers, so {lost}. Wait on both sides."
            )
            commits = calls_later(last.sites[0], "commit") is not None
            kind: FindingKind = "cue_cut_short" if cue else "lost_commit" if commits else "client_only"
            yield self._finding(kind, message, mine, last)

    def _repeated_cue(self, run: Run) -> Iterator[Finding]:
        """A cue for everyone, and in the same breath again for one side."""
        first: dict[object, Deed] = {}
        for deed in run.deeds:
            other = first.setdefault((deed.act, deed.waits), deed) if deed.verb == "cue" else deed
            if other.sites != deed.sites and _for_one_side(deed) != _for_one_side(other):
                extra, shared = (deed, other) if _for_one_side(deed) else (other, deed)
                message = (
                    f"{_does(run, extra)} for one side, beside the one for both (line {shared.sites[0].line}), so "
                    "it is played twice. That one already reaches every machine; remove this."
                )
                yield self._finding("cue_twice", message, run, extra)

    def _never_on_the_server(self, run: Run, deed: Deed) -> Finding:
        does = f"{_does(run, deed)} in a branch that only the client runs"
        if deed.verb == "commit":
            remedy = "so the server never pays. Call commit() on both sides, outside that branch."
            return self._finding("lost_commit", f"{does}, {remedy}", run, deed)
        if deed.verb == "hold_cue" and deed.key is not None:
            remedy = "so it is cut short when the server answers. Hold it on both sides, or pass local=True."
            return self._finding("cue_cut_short", f"{does}, {remedy}", run, deed)
        if deed.verb == "play":
            outcome = "so nobody else sees it"
        elif deed.key is None:
            outcome = "and outside any prediction window, so it happens nowhere"
        elif deed.verb != "cue" and deed.target is not run.activation.system:
            outcome = "and to another's actor, so it happens nowhere"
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
        for deed in (deed for deed in owners.deeds if deed.verb == "local cue"):
            for other in servers.deeds:
                cues = getattr(other.subject, "cues", ()) if other.verb == "apply" else ()
                names = [other.name] if other.verb == "cue" else cues
                related = (
                    other.waits == deed.waits or barred(other.sites, CLIENT) or barred(deed.sites, SERVER)
                )
                if related and other.target.id == deed.target.id and deed.act[2] in map(str.casefold, names):
                    message = (
                        f"{owners.activation.rules.name} plays {deed.name} locally, and again for everyone (line "
                        f"{other.sites[0].line}), so its owner gets it twice. Play it once, inside a prediction "
                        "window: she sees it at once, and the others when it reaches them."
                    )
                    yield self._finding("cue_twice", message, owners, deed)

    def _doubled(self, owners: Run, servers: Run) -> Iterator[Finding]:
        """A listen host is both the authority and the owner, so she takes the branches of both."""
        hers = [deed for deed in owners.deeds if deed.verb in _DOES and barred(deed.sites, SERVER)]
        for deed in hers:
            for other in servers.deeds:
                if other.act != deed.act or not (owners is servers or other.waits == deed.waits):
                    continue
                if barred(other.sites, CLIENT) and not barred(deed.sites + other.sites, HOST):
                    message = (
                        f"{_does(owners, deed)} once for the owner and once for the authority (lines "
                        f"{deed.sites[0].line} and {other.sites[0].line}), and a listen host is both, so there it "
                        "happens twice. Do it once: under `if self.is_authority`, or for both sides in one window."
                    )
                    yield self._finding("both_sides", message, owners, other)

    def _outlasted(self, mine: Run, servers: Run) -> Iterator[Finding]:
        """Her copy returned while the server's went on, so all that the ability holds went and came back."""
        held = [
            *mine.activation.rules.owned_tags,
            *(it.name for it in mine.deeds if it.verb in ("hold", "hold_cue")),
        ]
        last = next((deed for deed in reversed(servers.deeds) if deed.verb == "wait"), None)
        if held and last and mine.came_back and mine.ending == "end" and mine.activation.id[0] > 0:
            if barred(last.sites, CLIENT) or (mine.asked and mine.deeds and self._undisturbed(mine, servers)):
                cue = any(deed.verb == "hold_cue" for deed in mine.deeds)
                message = (
                    f"{mine.activation.rules.name} waits here longer on the server than on its owner's client, "
                    f"where {held[0]} goes early and then comes back. Wait on both sides, and as long."
                )
                yield self._finding("cue_cut_short" if cue else "flicker", message, mine, last)

    def _left_behind(self, run: Run) -> Iterator[Finding]:
        """What an ability meant to take back further down, and never reached."""
        for deed in run.deeds if run.ending else ():
            target, subject = deed.target, deed.subject
            if deed.verb == "add_tag" and target._runtime.key_of(deed.name) in target._tags.loose:
                undo = "remove_tag"
            elif (
                deed.verb == "apply" and isinstance(subject, Effect) and target.remaining(subject) == math.inf
            ):
                undo = "remove"
            else:
                continue
            line = calls_later(deed.sites[0], undo, same_subject=True)
            if line is not None and not any(other.act == (undo, *deed.act[1:]) for other in run.deeds):
                how = "was cancelled" if run.ending == "cancel" else "returned"
                message = (
                    f"{_does(run, deed)} and takes it back at line {line}, but {how} before that, so it is left "
                    "for ever. Use self.hold(...), which ends with the ability, or a `finally` block."
                )
                yield self._finding("outlives_holder", message, run, deed)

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


def _waits(run: Run) -> int:
    return sum(deed.verb == "wait" for deed in run.deeds)


def _waits_alone(run: Run, other_side: Role) -> bool:
    return any(deed.verb == "wait" and barred(deed.sites, other_side) for deed in run.deeds)


def _for_one_side(deed: Deed) -> bool:
    return barred(deed.sites, SERVER) or barred(deed.sites, CLIENT)
