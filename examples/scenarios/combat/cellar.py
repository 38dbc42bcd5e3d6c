"""The players of the scenarios in the cellar, and what those check that a file cannot say."""

import attrs

import gas
from abilities import death, kick, locomotion, weapons
from attributes import Corpse, Vitals, on_killing_impulse
from gas.scene import Scene


class QuickDeath(death.Death):
    settings = attrs.evolve(death.Death.settings, wait=1.5, corpse_time=1)


brawler = gas.AbilitySet(
    attributes=[Vitals, *locomotion.runner.attributes],
    abilities=[*locomotion.LOCOMOTION, kick.Kick, QuickDeath],
)
pistol = weapons.armed({"pistol": 1, "pistol ammo": 12})

cues = gas.CueHandlers()


@cues.on("Cue.Corpse")
class Ragdoll(gas.CueHandler):
    """A game would push the bone. A tag on this machine alone lets the scenario see it."""

    def on_present(self, cue: gas.Cue) -> None:
        player = cue.source
        if player is not None and cue.target.has_attributes(Corpse) and cue.target[Corpse.ragdoll]:
            on_killing_impulse(cue.target, lambda hit: player.add_tag(f"Pushed.{hit.bone}", replicate=False))


def lives_and_deaths_alternate(lab: gas.Lab) -> None:
    """A step, and not an expectation, so that `gas fuzz` requires it on every network."""
    for name in lab.players:
        events = lab.trace.select(machine="server", actor=name, kind="ability.activate")
        lives = [event.name for event in events if event.name in ("QuickDeath", "Respawn")]
        assert lives == (["QuickDeath", "Respawn"] * len(lives))[: len(lives)], lives
    for pawn in Scene.of(lab.server.world).pawns:
        assert pawn.actor.has_attributes(Corpse) != bool(pawn.blocks), pawn
