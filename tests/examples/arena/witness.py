"""`gas arena`, which from the winning kill on keeps its machine's state in NAME.json.

It stays in the match until there is a file called `enough`.
"""

import json
import time
from pathlib import Path

import typer

from abilities.weapons.tags import WeaponTags
from gas.scene import Scene
from gas_arena import running
from gas_arena.command import arena
from gas_arena.match import Match


def plain(value):
    """An actor is another object on each machine."""
    if isinstance(value, tuple):
        return [plain(it) for it in value]
    return getattr(value, "name", None) or repr(float(value) if isinstance(value, int) else value)


def state_of(actor):
    whole = actor.is_authority or actor.is_local
    state = {
        f"{type(each).__name__}.{name}": plain(actor[member])
        for each in actor.attribute_sets
        for name, member in each.members.items()
        if (whole or not member.owner_only) and not getattr(member, "transient", False)
    }
    state["tags"] = sorted(
        str(it) for it in actor.tags if it != WeaponTags.AT_A_WALL
    )  # which is only its owner's
    if whole:
        state["effects"] = sorted([it.effect.name, it.stacks] for it in actor.effects())
        state["abilities"] = sorted(it.name for it in actor.abilities)
    if (thing := Scene.of(actor).thing(actor)) and actor.name != "shuttle":  # which never rests
        state["position"] = [round(it, 1) for it in thing.position]
    return state


def run_and_witness(session, over, run=running._run_without_window):
    file, written = Path(f"{session.me.name if session.me else 'server'}.json"), 0.0

    def over_and_seen():
        nonlocal written
        match = Match.within(session.world)
        if match is None or not match.winner:
            return over()
        if time.monotonic() > written + 0.1:
            written = time.monotonic()
            state = {f"{it.name} #{it.id}": state_of(it) for it in session.world.actors}
            file.write_text(json.dumps(state), "utf-8")
        return over() and Path("enough").exists()

    run(session, over_and_seen)


if __name__ == "__main__":
    running._run_without_window = run_and_witness
    typer.run(arena)
