"""Mistakes that are wrong on any network, so that an ability's deeds and source are proof enough."""

from __future__ import annotations

from collections.abc import Iterator

from gas._definitions.effect import Effect
from gas.lab.checker.deeds import DOES, blame, does
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.source import CLIENT, HOST, SERVER, barred, calls_later
from gas.lab.checker.witness import Deed, Run, Witness


def check(witness: Witness) -> Iterator[Finding]:
    for run, twin in witness.with_twins():
        yield from _repeated_cue(run)
        if run.machine == "server":
            yield from _built_on_the_spot(run)
            if run.activation.actor.is_local:
                yield from _doubled(run, run)
                yield from _shown_twice(run, run)
        elif run.activation.local:
            yield from _local_writes(run)
        elif twin is not None:
            yield from _doubled(run, twin)
            yield from _shown_twice(run, twin)
            yield from _cut_off(run)


def _repeated_cue(run: Run) -> Iterator[Finding]:
    """A cue for everyone, and in the same breath again for one side."""
    first: dict[object, Deed] = {}
    for deed in run.deeds:
        other = first.setdefault((deed.act, deed.waits), deed) if deed.verb == "cue" else deed
        if other.sites != deed.sites and _for_one_side(deed) != _for_one_side(other):
            extra, shared = (deed, other) if _for_one_side(deed) else (other, deed)
            message = (
                f"{does(run, extra)} for one side, beside the one for both (line {shared.sites[0].line}), so "
                "it is played twice. That one already reaches every machine; remove this."
            )
            yield blame("cue_twice", message, run, extra)


def _shown_twice(owners: Run, servers: Run) -> Iterator[Finding]:
    for deed in (deed for deed in owners.deeds if deed.verb == "local_cue"):
        for other in servers.deeds:
            cues = getattr(other.subject, "cues", ()) if other.verb == "apply" else ()
            names = [other.name] if other.verb == "cue" else cues
            related = other.waits == deed.waits or barred(other.sites, CLIENT) or barred(deed.sites, SERVER)
            if related and other.target.id == deed.target.id and deed.act[2] in map(str.casefold, names):
                message = (
                    f"{owners.activation.rules.name} plays {deed.name} locally, and again for everyone (line "
                    f"{other.sites[0].line}), so its owner gets it twice. Play it once, inside a prediction "
                    "window: she sees it at once, and the others when it reaches them."
                )
                yield blame("cue_twice", message, owners, deed)


def _doubled(owners: Run, servers: Run) -> Iterator[Finding]:
    """A listen host is both the authority and the owner, so she takes the branches of both."""
    hers = [deed for deed in owners.deeds if deed.verb in DOES and barred(deed.sites, SERVER)]
    for deed in hers:
        for other in servers.deeds:
            if other.act != deed.act or not (owners is servers or other.waits == deed.waits):
                continue
            if barred(other.sites, CLIENT) and not barred(deed.sites + other.sites, HOST):
                message = (
                    f"{does(owners, deed)} once for the owner and once for the authority (lines "
                    f"{deed.sites[0].line} and {other.sites[0].line}), and a listen host is both, so there it "
                    "happens twice. Do it once: under `if self.is_authority`, or for both sides in one window."
                )
                yield blame("both_sides", message, owners, other)


def _local_writes(run: Run) -> Iterator[Finding]:
    for deed in run.deeds:
        if deed.verb in ("apply", "remove", "write", "play"):
            outcome = "others see it only on" if deed.verb == "play" else "this happens only for"
            message = (
                f"{does(run, deed)}, but a local ability never runs on the server, so {outcome} "
                "a listen host. Do it in a predicted ability."
            )
            yield blame("client_only", message, run, deed)


def _cut_off(mine: Run) -> Iterator[Finding]:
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
        yield blame(kind, message, mine, last)


def _built_on_the_spot(run: Run) -> Iterator[Finding]:
    for deed in run.deeds:
        effect = getattr(deed.subject, "effect", deed.subject)
        if isinstance(effect, Effect) and effect._built_at is not None:
            yield blame(
                "definition_in_ability",
                f"{run.activation.rules.name} builds the effect {effect.name!r} while it runs. Effects cross "
                "the wire by name, so a real server and its clients would not know it. Define it once, at the "
                "top of the module, and pass the numbers that vary with gas.SetByCaller.",
                run,
                deed,
                effect._built_at,
            )


def _for_one_side(deed: Deed) -> bool:
    return barred(deed.sites, SERVER) or barred(deed.sites, CLIENT)
