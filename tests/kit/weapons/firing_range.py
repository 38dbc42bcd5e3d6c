"""A lab on the firing range, and people to stand in it."""

from pathlib import Path

import attrs

import gas
from abilities.inventory import Inventory
from abilities.locomotion import LOCOMOTION, Character
from abilities.weapons import WEAPONS, Loadout, armed
from abilities.weapons.recoil import Kick, Recoil
from abilities.weapons.spread import Spread
from attributes import Mobility, Vitals
from gas.scene import Levels, Scene, load_level

SCENARIOS = Path(__file__).parents[3] / "examples/scenarios/combat"
LEVELS = Levels(load_level(SCENARIOS / "levels/firing_range.toml"))
HEALTH = 100_000


def steady(weapon, name, **changes):
    """A weapon that shoots exactly where it points, and stays there."""
    return attrs.evolve(weapon, name=name, spread=Spread(), recoil=Recoil(), **changes)


RIFLE = WEAPONS["rifle"]
BELT = attrs.evolve(RIFLE.ammunition, magazine=500)
BURST = attrs.evolve(RIFLE.fire, mode="burst", burst=3, burst_pause=0.3)
JUMPY = Recoil(kick=Kick(pitch=1), aiming=2, moving=3, crouched=4, prone=5, falling=6)


class Armory(Loadout):
    weapons = (
        *Loadout.weapons,
        steady(RIFLE, "machine gun", ammunition=BELT),
        attrs.evolve(RIFLE, name="jumpy rifle", recoil=JUMPY),
        steady(RIFLE, "short rifle", ammunition=attrs.evolve(RIFLE.ammunition, magazine=6)),
        steady(RIFLE, "burst rifle", fire=BURST),
        steady(RIFLE, "long rifle", muzzle=attrs.evolve(RIFLE.muzzle, offset=(120, -8, -8))),
        steady(RIFLE, "lazy rifle", wall_avoidance=attrs.evolve(RIFLE.wall_avoidance, interval=0.5)),
        steady(RIFLE, "manual rifle", ammunition=attrs.evolve(RIFLE.ammunition, automatic_reload=False)),
        steady(RIFLE, "bare rifle", wall_avoidance=None),
        steady(WEAPONS["pistol"], "bare pistol", wall_avoidance=None),
        steady(WEAPONS["melee"], "icicle", dropped=attrs.evolve(RIFLE.dropped, lifetime=1)),
    )


def open_range(**options):
    return gas.Lab(**{"rtt": 0.2, **options}, space=LEVELS)


def listening():
    heard, cues = [], gas.CueHandlers()
    cues.on("Cue.Weapon")(heard.append)
    return heard, cues


def stand(lab, name, at, *weapons, items=None):
    """Join with these weapons as they are issued, or with just these items."""
    if items is None:
        issues = {weapon.name: weapon.issue for weapon in Armory.weapons}
        items = {item: count for it in weapons for item, count in issues[it].items()}
    body = [Mobility, Character(start=at), Vitals(max_health=HEALTH, health=HEALTH)]
    player = lab.join(name, body, LOCOMOTION)
    player.server.give_set(armed(items, Armory))
    lab.settle()
    lab.run(0.1)
    return player


def tap(player, input):
    result = player.client.press(input)
    player.client.release(input)
    return result


def pawn(actor):
    return Scene.of(actor).pawn(actor)


def rounds(actor):
    """In the magazine, and in reserve."""
    return Loadout.of(actor).rounds, Loadout.of(actor).reserve


def all_rounds(actor, weapon):
    return Inventory.of(actor).count(f"{weapon} ammo") + Loadout.of(actor).magazines.get(weapon, 0)


def wounds(player):
    return HEALTH - player.server[Vitals.health]


def shots(lab, machine="server"):
    return lab.trace.select(machine=machine, kind="cue.execute", name="Cue.Weapon.Fire")


def refusals(lab):
    return [event.detail["reason"] for event in lab.trace.select(machine="server", kind="key.reject")]
