"""Cues, tags and tasks that go on though the ability or the effect that held them has ended."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

from gas._base.clock import FLICKS
from gas._core.system import AbilitySystem
from gas._core.world import World
from gas._definitions.effect import Effect
from gas.lab.checker.deeds import blame, does
from gas.lab.checker.findings import OUR_FAULT, Finding, place_of
from gas.lab.checker.source import calls_later
from gas.lab.checker.witness import Deed, Run, Witness

_UNDOING = {"add_tag": "remove_tag", "apply": "remove"}


def check(witness: Witness) -> Iterator[Finding]:
    ended = [run for run in witness.runs.values() if run.ending]
    on_the_server = [run for run in ended if run.machine == "server"]
    habits = _habits(on_the_server)
    for run in on_the_server:
        yield from _left_behind(run, habits)
    for run in ended:
        yield from _went_on(run)


def orphans(world: World, witness: Witness, time: float) -> Iterator[Finding]:
    """The tags and lasting cues on the server that nothing holds. Clients have only to agree with it."""
    for system in world.actors:
        for what, key in _unheld(system):
            message = (
                f"{system.name} still has the {what} {system._actor.runtime.tag(key)}, though every ability and effect "
                f"that held it has ended. {OUR_FAULT}"
            )
            place = place_of(_last_holder(system, key, witness))
            yield Finding("outlives_holder", message, *place, time, "server", system.name)


def _unheld(system: AbilitySystem) -> Iterator[tuple[str, str]]:
    effects = [active for active in system.effects() if not active.inhibited]
    running = system._actor.abilities.active
    tags = Counter(system._actor.tags.loose) + Counter(system._actor.tags.local)
    tags.update(tag.key for it in effects for tag in it.spec.granted_tags)
    tags.update(tag.key for it in running for tag in (*it.rules.owned_tags, *it.tags))
    yield from (("tag", key) for key in Counter(system._actor.tags.held) - tags)
    cues = {tag.key for it in effects for tag in it.effect.cues}
    cues.update(cue.tag.key for it in running for cue in (*it.cues, *it.body.local_cues))
    yield from (("cue", key) for key, _ in system._actor.cues.playing if key not in cues)


def _last_holder(system: AbilitySystem, key: str, witness: Witness) -> type | None:
    for activation, run in reversed(witness.runs.items()):
        names = [*activation.rules.owned_tags, *(it.name for it in run.deeds if "hold" in it.verb)]
        if activation.actor.front is system and key in map(str.casefold, names):
            return activation.grant.ability
    return None


def _went_on(run: Run) -> Iterator[Finding]:
    """Its `finally` blocks run in the tick of its end, so anything later is a task or a listener that survived."""
    if run.deeds and (deed := run.deeds[-1]).time > run.ended_at / FLICKS and deed.sites:
        message = f"{run.activation.rules.name} ran this line after it had ended. {OUR_FAULT}"
        yield blame("outlives_holder", message, run, deed)


def _left_behind(run: Run, habits: dict[object, int | None]) -> Iterator[Finding]:
    """What an ability meant to take back further down, and never reached."""
    for deed in run.deeds:
        if not _still_stands(deed) or _undoing(run, deed) is not None:
            continue
        line = calls_later(deed.sites[0], _UNDOING[deed.verb], same_subject=True)
        if line is None and run.ending == "cancel":
            line = habits.get(deed.sites)
        if line is not None:
            how = "was cancelled" if run.ending == "cancel" else "returned"
            message = (
                f"{does(run, deed)} and takes it back at line {line}, but {how} before that, so it is left "
                "for ever. Use self.hold(...), which ends with the ability, or a `finally` block."
            )
            yield blame("outlives_holder", message, run, deed)


def _still_stands(deed: Deed) -> bool:
    target, subject = deed.target, deed.subject
    if deed.verb == "add_tag":
        return target._actor.runtime.key_of(deed.name) in target._actor.tags.loose
    return deed.verb == "apply" and isinstance(subject, Effect) and target.remaining(subject) == math.inf


def _undoing(run: Run, deed: Deed) -> Deed | None:
    return next((it for it in run.deeds if it.act == (_UNDOING[deed.verb], *deed.act[1:])), None)


def _habits(runs: list[Run]) -> dict[object, int | None]:
    """For each place that adds something, the line that took it back, if one did in every run that returned.

    This finds what the source does not show, such as a removal in another method.
    """
    habits: dict[object, int | None] = {}
    for run in (it for it in runs if it.ending == "end"):
        for deed in (it for it in run.deeds if it.verb in _UNDOING):
            undoing = _undoing(run, deed)
            if undoing is None or undoing.waits <= deed.waits:
                habits[deed.sites] = None
            else:
                habits.setdefault(deed.sites, undoing.sites[0].line)
    return habits
