"""Cues, tags and tasks that go on though the ability or the effect that held them has ended."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from gas._base.clock import FLICKS
from gas._core.actor import Actor
from gas._definitions.effect import Effect
from gas._world import World
from gas.lab.call_recorder import AbilityCall, CallRecorder, Run
from gas.lab.checker.call_findings import describe_call, finding_at
from gas.lab.checker.findings import OUR_FAULT, Finding, fault_in_gas
from gas.lab.checker.source import calls_later

_REMOVAL_VERBS = {"add_tag": "remove_tag", "apply": "remove"}


def check(recorder: CallRecorder) -> Iterator[Finding]:
    ended = [run for run in recorder.runs.values() if run.ending]
    on_the_server = [run for run in ended if run.machine == "server"]
    removals = _usual_removals(on_the_server)
    for run in on_the_server:
        yield from _never_removed(run, removals)
    for run in ended:
        yield from _ran_after_end(run)


def orphans(world: World, recorder: CallRecorder, time: float) -> Iterator[Finding]:
    """The tags and lasting cues on the server that nothing holds. `agreement` covers the clients."""
    for actor in world._runtime.actors.values():
        for noun, key in _unheld(actor):
            held = f"{actor.name} still has the {noun} {actor.runtime.tag(key)}"
            what = f"{held}, though every ability and effect that held it has ended"
            holder = _last_holder(actor, key, recorder)
            yield fault_in_gas("outlives_holder", what, time, "server", actor.name, holder)


def _unheld(actor: Actor) -> Iterator[tuple[str, str]]:
    effects = [active for active in actor.front.effects() if not active.inhibited]
    running = actor.abilities.active
    tags = Counter(actor.tags.loose) + Counter(actor.tags.local)
    tags.update(tag.key for it in effects for tag in it.spec.granted_tags)
    tags.update(tag.key for it in running for tag in (*it.rules.owned_tags, *it.tags))
    yield from (("tag", key) for key in Counter(actor.tags.held) - tags)
    cues = {tag.key for it in effects for tag in it.effect.cues}
    cues.update(cue.tag.key for it in running for cue in (*it.cues, *it.body.local_cues))
    yield from (("cue", key) for key, _ in actor.cues.playing if key not in cues)


def _last_holder(actor: Actor, key: str, recorder: CallRecorder) -> type | None:
    for activation, run in reversed(recorder.runs.items()):
        names = [*activation.rules.owned_tags, *(it.name for it in run.calls if "hold" in it.verb)]
        if activation.actor is actor and key in map(str.casefold, names):
            return activation.grant.ability
    return None


def _ran_after_end(run: Run) -> Iterator[Finding]:
    """Its `finally` blocks run in the tick of its end, so anything later is a task or a listener that survived."""
    if run.calls and (call := run.calls[-1]).time > run.ended_at / FLICKS and call.sites:
        message = f"{run.name} ran this line after it had ended. {OUR_FAULT}"
        yield finding_at("outlives_holder", message, run, call)


def _never_removed(run: Run, removals: dict[object, int | None]) -> Iterator[Finding]:
    """A tag or an effect that the ability removes on a later line, which this run ended without reaching."""
    for call in run.calls:
        if not _is_still_applied(call) or _removal_of(run, call) is not None:
            continue
        line = calls_later(call.sites[0], _REMOVAL_VERBS[call.verb], same_subject=True)
        if line is None and run.ending == "cancel":
            line = removals.get(call.sites)
        if line is not None:
            how = "was cancelled" if run.ending == "cancel" else "returned"
            message = (
                f"{describe_call(run, call)} and takes it back at line {line}, but {how} before that, so it is left "
                "for ever. Use self.hold(...), which ends with the ability, or a `finally` block."
            )
            yield finding_at("outlives_holder", message, run, call)


def _is_still_applied(call: AbilityCall) -> bool:
    target, subject = call.target, call.subject
    if call.verb == "add_tag":
        return target.runtime.key_of(call.name) in target.tags.loose
    if call.verb == "apply" and isinstance(subject, Effect):
        return target.front.remaining(subject) == math.inf
    return False


def _removal_of(run: Run, call: AbilityCall) -> AbilityCall | None:
    wanted = (_REMOVAL_VERBS[call.verb], *call.signature[1:])
    return next((it for it in run.calls if it.signature == wanted), None)


def _usual_removals(runs: list[Run]) -> dict[object, int | None]:
    """For each call site that adds a tag or an effect, the line that removed it, if every run that returned did.

    This finds what the source does not show, such as a removal in another method.
    """
    removals: dict[object, int | None] = {}
    for run in (it for it in runs if it.ending == "end"):
        for call in (it for it in run.calls if it.verb in _REMOVAL_VERBS):
            removal = _removal_of(run, call)
            if removal is None or removal.waits <= call.waits:
                removals[call.sites] = None
            else:
                removals.setdefault(call.sites, removal.sites[0].line)
    return removals
