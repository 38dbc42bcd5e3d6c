"""Mistakes that are wrong on any network, so that an ability's calls and source are proof enough."""

from __future__ import annotations

from collections.abc import Iterator

from gas._definitions.effect import Effect
from gas.lab.call_recorder import AbilityCall, CallRecorder, Run
from gas.lab.checker.call_findings import CHANGING_VERBS, describe_call, finding_at
from gas.lab.checker.findings import Finding, FindingKind
from gas.lab.checker.source import CLIENT, HOST, SERVER, calls_later, unreachable

_IF_UNPREDICTED = {
    "move": "only the server moves its owner, who is then corrected",
    "launch": "its owner sees it a round trip late, and the server does not judge it in the world that the owner saw",
}


def check(recorder: CallRecorder) -> Iterator[Finding]:
    for run, server_run in recorder.with_server_copies():
        yield from _repeated_cue(run)
        if run.machine == "server":
            yield from _effects_built_while_running(run)
            if run.activation.actor.is_local:
                yield from _doubled_on_host(run, run)
                yield from _shown_twice(run, run)
        elif run.activation.local:
            yield from _local_writes(run)
        elif server_run is not None:
            yield from _doubled_on_host(run, server_run)
            yield from _shown_twice(run, server_run)
            yield from _cut_off(run)
            yield from _unpredicted(run, server_run)


def _repeated_cue(run: Run) -> Iterator[Finding]:
    """A cue that is played on both sides, and with no wait between is played again on only one."""
    first: dict[object, AbilityCall] = {}
    for call in run.calls:
        other = first.setdefault((call.signature, call.waits), call) if call.verb == "cue" else call
        if other.sites != call.sites and _for_one_side(call) != _for_one_side(other):
            extra, shared = (call, other) if _for_one_side(call) else (other, call)
            message = (
                f"{describe_call(run, extra)} for one side, beside the one for both (line {shared.sites[0].line}), so "
                "it is played twice. That one already reaches every machine; remove this."
            )
            yield finding_at("cue_twice", message, run, extra)


def _shown_twice(owner: Run, server: Run) -> Iterator[Finding]:
    played: dict[tuple[int, str], list[AbilityCall]] = {}
    for other in server.calls:
        cues = getattr(other.subject, "cues", ()) if other.verb == "apply" else ()
        for name in {other.name.casefold()} if other.verb == "cue" else set(map(str.casefold, cues)):
            played.setdefault((other.target.id, name), []).append(other)
    for call in (call for call in owner.calls if call.verb == "local_cue"):
        for other in played.get((call.target.id, call.name.casefold()), ()):
            same_moment = other.waits == call.waits
            if same_moment or unreachable(other.sites, CLIENT) or unreachable(call.sites, SERVER):
                message = (
                    f"{owner.name} plays {call.name} locally, and again for everyone (line "
                    f"{other.sites[0].line}), so its owner gets it twice. Play it once, inside a prediction "
                    "window: the owner sees it at once, and the others when it reaches them."
                )
                yield finding_at("cue_twice", message, owner, call)


def _doubled_on_host(owner: Run, server: Run) -> Iterator[Finding]:
    """A listen host is both the authority and the owner, so it takes the branches of both."""
    changes = (call for call in owner.calls if call.verb in CHANGING_VERBS)
    for call in (call for call in changes if unreachable(call.sites, SERVER)):
        for other in server.calls:
            if other.signature != call.signature or not (owner is server or other.waits == call.waits):
                continue
            if other.sites == call.sites:  # with no source to read, one line can pass for both branches
                continue
            if unreachable(other.sites, CLIENT) and not unreachable(call.sites + other.sites, HOST):
                message = (
                    f"{describe_call(owner, call)} once for the owner and once for the authority (lines "
                    f"{call.sites[0].line} and {other.sites[0].line}), and a listen host is both, so there it "
                    "happens twice. Do it once: under `if self.is_authority`, or for both sides in one window."
                )
                yield finding_at("both_sides", message, owner, other)


def _local_writes(run: Run) -> Iterator[Finding]:
    for call in run.calls:
        if call.verb in ("apply", "remove", "write", "play", "move", "launch"):
            outcome = "others see it only on" if call.verb == "play" else "this happens only for"
            message = (
                f"{describe_call(run, call)}, but a local ability never runs on the server, so {outcome} "
                "a listen host. Do it in a predicted ability."
            )
            yield finding_at("client_only", message, run, call)


def _cut_off(run: Run) -> Iterator[Finding]:
    last = run.last_wait()
    if run.cut_off and last is not None and unreachable(last.sites, SERVER):
        cue = next((call.name for call in run.calls if call.verb.endswith("hold_cue")), None)
        lost = "what follows never runs" if cue is None else f"{cue} is cut short"
        message = (
            f"{run.name} waits here on the client alone. The server's copy ends meanwhile, "
            f"which ends the client's, so {lost}. Wait on both sides."
        )
        commits = calls_later(last.sites[0], "commit") is not None
        kind: FindingKind = "cue_cut_short" if cue else "lost_commit" if commits else "client_only"
        yield finding_at(kind, message, run, last)


def _unpredicted(owner: Run, server: Run) -> Iterator[Finding]:
    """Motion or a missile of the owner's, which the client came to first and had to leave to the server.

    A client that came to it later was following the server, as after an event, and had nothing to predict.
    """
    for call in owner.calls:
        if call.verb in _IF_UNPREDICTED and call.window is None and call.target is owner.activation.actor:
            other = next(
                (it for it in server.calls if (it.sites, it.waits) == (call.sites, call.waits)), None
            )
            if other is not None and other.window is None and call.time < other.time:
                message = (
                    f"{describe_call(owner, call)} outside any prediction window, so {_IF_UNPREDICTED[call.verb]}. "
                    "A wait closes the window; do this inside `async with self.prediction_window()`."
                )
                yield finding_at("unpredicted", message, owner, call)


def _effects_built_while_running(run: Run) -> Iterator[Finding]:
    for call in run.calls:
        effect = getattr(call.subject, "effect", call.subject)
        if isinstance(effect, Effect) and (site := effect._built_at) is not None:
            message = (
                f"{run.name} builds the effect {effect.name!r} while it runs. Effects cross "
                "the wire by name, so a real server and its clients would not know it. Define it once, at the "
                "top of the module, and pass the numbers that vary with gas.SetByCaller."
            )
            yield finding_at("definition_in_ability", message, run, call, site)


def _for_one_side(call: AbilityCall) -> bool:
    return unreachable(call.sites, SERVER) or unreachable(call.sites, CLIENT)
