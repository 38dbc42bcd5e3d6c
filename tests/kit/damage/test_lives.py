"""What passes from one life to the next, and what does not."""

import attrs
import pytest

import gas
from abilities import shooter
from abilities.classes import choose_class
from abilities.death import restart
from abilities.inventory import Inventory
from abilities.locomotion.wishes import Wish
from abilities.weapons import Loadout
from attributes import Mobility, Tags, Vitals
from effects import calculate_damage, damage_effect, deal_damage
from gas.scene import Scene
from tests.kit.damage.test_shooter import YARD, tap

LEVELS = shooter.levels(YARD)


def lasting(name, *modifiers, duration=12, **more):
    return gas.Effect(name, duration=duration, modifiers=[gas.Modifier(*it) for it in modifiers], **more)


BURN = lasting("burn", period=1, executions=[calculate_damage])
HARMS = [
    BURN,
    attrs.evolve(BURN, name="curse", duration=gas.INFINITE),
    lasting("poison", (Vitals.damage, "add", 5), period=1),
    lasting("bleeding", (Vitals.health, "add", -5), period=1),
    lasting("leech", (Vitals.health, "add", gas.SetByCaller("damage", coefficient=-1)), period=1),
    lasting("time bomb", on_expire=[damage_effect]),
    lasting("stun", granted_tags=Tags.STUNNED),
    lasting("slow", (Mobility.move_speed, "multiply", 0.5)),
    lasting("rust", (Vitals.armor, "add", -5)),
    lasting("mark", tags=Tags.HARM),
]
BOONS = [
    lasting("haste", (Mobility.move_speed, "multiply", 1.5)),
    lasting("regeneration", (Vitals.health, "add", 1), period=1),
    lasting("double score", granted_tags="State.DoubleScore"),
    lasting("penalty", (Mobility.move_speed, "multiply", 0.5), tags=Tags.KEPT_AT_DEATH),
]


def hero(levels=LEVELS):
    return gas.World(space=levels).spawn("hero", **shooter.outfit())


def test_a_burn_that_has_killed_does_not_kill_again():
    victim, deaths = hero(), []
    victim.on_event(Tags.DIED, deaths.append)
    victim.apply(BURN, set_by_caller={"damage": 60})
    victim.world.advance(12)
    assert (len(deaths), victim[Vitals.health]) == (1, 100)


@pytest.mark.parametrize("end", [lambda it: deal_damage(it, 1e4), restart], ids=["death", "restart"])
def test_harm_ends_with_the_life_and_the_rest_stays(end):
    victim = hero()
    choose_class(victim, "heavy")
    for effect in (*HARMS, *BOONS):
        assert victim.apply(effect, set_by_caller={"damage": 1})
    end(victim)
    left = {active.effect for active in victim.effects()}
    assert [effect.name for effect in (*HARMS, *BOONS) if effect in left] == [effect.name for effect in BOONS]
    assert "heavy build" in {effect.name for effect in left}


def test_harm_that_lands_on_the_dead_does_not_reach_the_next_life():
    victim = hero()
    deal_damage(victim, 1e4)
    victim.apply(BURN, set_by_caller={"damage": 60})
    victim.world.advance(6)
    assert victim[Vitals.health] == 100


@pytest.mark.parametrize("duration", [gas.INFINITE, 30])
def test_the_dead_hold_no_volume_s_tags(tmp_path, duration):
    volume = '[[volume]]\nname = "pool"\nat = [0, 0, 0]\nsize = [9000, 9000, 900]\neffect = "wet"\n'
    (path := tmp_path / "pool.toml").write_text(f"{YARD.read_text()}\n{volume}")
    wet = gas.Effect("wet", duration=duration, granted_tags="State.Wet")
    lab = gas.Lab(rtt=0.1, space=shooter.levels(path, uses=[wet]))
    alice = lab.join("alice", **shooter.outfit())

    def is_wet_after(seconds):
        lab.run(seconds)
        return [it.has_tag("State.Wet") for it in (alice.client, alice.server)]

    assert is_wet_after(0.3) == [True, True]
    deal_damage(alice.server, 1e4)
    assert is_wet_after(0.5) == [False, False]
    assert is_wet_after(4) == [True, True]


@pytest.mark.parametrize("host", [None, "alice"])
@pytest.mark.parametrize("pressed", ["alive", "dead"])
def test_every_held_input_is_in_force_in_the_next_life(host, pressed):
    lab = gas.Lab(rtt=0.1, space=LEVELS, host=host)
    alice = lab.join("alice", **shooter.outfit())
    held = {"sprint": Wish.SPRINT, "walk": Wish.WALK, "fast_walk": Wish.FAST_WALK, "crouch": Wish.CROUCH}
    held["aim"] = Tags.AIMING
    for moment in ("alive", "dead"):
        for name in held if moment == pressed else ():
            alice.client.press(name)
        lab.run(0.3)
        deal_damage(alice.server, 1e4)
        lab.run(0.2)
    alice.client.release("walk")
    lab.run(4)
    for actor in (alice.client, alice.server):
        assert [name for name, tag in held.items() if not actor.has_tag(tag)] == ["walk"]
    for name in held:
        alice.client.release(name)
    lab.settle()
    assert not any(map(alice.server.has_tag, held.values()))
    assert lab.check() == []


@pytest.mark.parametrize("action", ["fire", "drop", "swap", "kick", "totem", "flashlight"])
def test_an_action_from_an_old_life_does_not_run_in_the_next(action):
    lab = gas.Lab(rtt=0.3, space=LEVELS)
    alice = lab.join("alice", **shooter.outfit())
    lab.run(0.5)
    started = []
    alice.server.on_ability(
        Tags.ABILITY, lambda it: it.kind == "activate" and started.append(it.ability.input)
    )
    tap(alice.client, action)
    restart(alice.server)
    restarted = Scene.of(alice.client).pawn(alice.client)
    while Scene.of(alice.client).pawn(alice.client) is restarted:
        lab.step()
    lab.run(0.1)
    assert alice.client.press("aim")  # before the server has the client's answer
    lab.run(1)
    assert [it for it in started if it] == ["aim"]
    assert (Loadout.of(alice.client).rounds, Inventory.of(alice.client).count("rifle")) == (30, 1)


@pytest.mark.parametrize(("weapon", "seconds"), [("grenade", 3), ("rifle", 0.1)])
def test_a_death_names_the_weapon_though_the_killer_has_swapped(weapon, seconds):
    world, deaths = gas.World(space=LEVELS), []
    killer, victim = (world.spawn(at, **shooter.outfit(start=at)) for at in ("alice", "facing alice"))
    victim.set_base(Vitals.health, 1)
    victim.on_event(Tags.DIED, deaths.append)
    Loadout.of(killer).select(weapon)
    world.advance(0.5)
    killer.steer(pitch=-85 if weapon == "grenade" else -5)
    tap(killer, "fire")
    Loadout.of(killer).select("melee")
    world.advance(seconds)
    assert [(it.source, it.payload.causer) for it in deaths] == [(killer, weapon)]
