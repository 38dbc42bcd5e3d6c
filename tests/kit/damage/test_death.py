import random

import attrs
import pytest

import gas
from abilities.death import Death, restart
from attributes import Corpse, DeathCamera, Impulse, Mobility, Tags, Vitals, on_killing_impulse
from effects import DamageContext, deal_damage, heal
from gas.lab import assert_count, assert_never
from gas.scene import Avatar, Scene
from tests.kit.damage.yard import LEVELS, in_yard, join, pawn_of, scene_of, story, with_and_without_host

pytestmark = in_yard


class QuickDeath(Death):
    settings = attrs.evolve(
        Death.settings,
        wait=1,
        corpse_time=1,
        impulse=500,
        default_bone="hips",
        camera=DeathCamera(distance=77),
    )


class Wave(gas.Ability):
    input = "wave"
    tags = "Ability.Wave"

    async def activate(self):
        self.commit()
        await self.wait(30)


class Untagged(gas.Ability):
    async def activate(self):
        await self.wait(30)


class Toughness(gas.Ability):
    passive = True
    tags = "Ability.Toughness"

    async def activate(self):
        self.hold("State.Tough")
        await self.wait(gas.INFINITE)


class BloodPrice(gas.Ability):
    blocked_tags = "State.Stunned"
    cost = gas.Effect("blood price", modifiers=[gas.Modifier(Vitals.health, "add", -20)])


def kill(victim, killer=None, **blow):
    deal_damage(victim.server, 1000, killer and killer.server, DamageContext(**blow))


@with_and_without_host
def test_the_order_of_a_death_and_a_respawn_on_every_machine(host):
    lab = gas.Lab(rtt=0.2, space=LEVELS, host=host)
    alice, _ = join(lab, "alice", [QuickDeath]), join(lab, "bob")
    kill(alice)
    lab.run(1.5)

    assert story(lab, "server", "ability.", "cue.") == [
        "ability.activate QuickDeath",
        "ability.commit QuickDeath",
        "cue.add Cue.Death",
        "cue.execute Cue.Damage",
        "ability.activate Respawn",
        "cue.remove Cue.Death",
        "ability.end QuickDeath",
        *["ability.activate AwaitOwner"] * (not host),
        "ability.end Respawn",
        *["ability.end AwaitOwner"] * (not host),
    ]
    for machine in ("alice", "bob"):
        assert story(lab, machine, "cue.") == [
            "cue.add Cue.Death",
            "cue.execute Cue.Damage",
            "cue.remove Cue.Death",
        ]
        assert story(lab, machine, "cue.", actor="alice's pawn") == ["cue.add Cue.Corpse"]
        assert [it for it in story(lab, machine, "tag.") if Tags.DEAD in it] == [
            "tag.add State.Dead",
            "tag.remove State.Dead",
        ]
    assert lab.check() == []


def test_many_hits_in_one_tick_kill_once_and_credit_the_first_that_was_fatal(lab):
    alice, bob, carol = join(lab, "alice", [QuickDeath]), lab.spawn("bob"), lab.spawn("carol")
    deaths = []
    alice.server.on_event(Tags.DIED, lambda event: deaths.append(event.source.name))
    for attacker in (carol, bob, carol, carol):
        deal_damage(alice.server, 60, attacker.server)
    assert deaths == ["bob"]
    assert not heal(alice.server, 50)


def test_death_cancels_and_blocks_her_other_abilities(lab):
    alice = join(lab, "alice", [QuickDeath, Wave, Untagged, Toughness])
    alice.client.activate(Wave)
    alice.client.activate(Untagged)
    lab.settle()
    kill(alice)
    lab.settle()
    for copy in (alice.client, alice.server):
        assert not any(map(copy.is_active, (Wave, Untagged, Toughness)))
        assert copy.activate(Wave).reason == "blocked_by_ability"
    lab.run(1.2)
    assert alice.client.tag_count("State.Tough") == 1


def test_abilities_stay_blocked_in_the_tick_between_the_corpse_and_the_new_pawn(lab):
    alice = lab.join("alice", [Vitals, Avatar], [QuickDeath, Wave])
    kill(alice)
    lab.run(QuickDeath.settings.wait)
    assert pawn_of(alice.server) is None
    assert not alice.server.can_activate(Wave)
    lab.run(1)
    assert alice.client.activate(Wave)


def test_abilities_stay_blocked_in_a_corpse_whose_death_was_cancelled(lab):
    alice = lab.join("alice", [Vitals, Avatar], [QuickDeath, Wave])
    kill(alice)
    alice.server.cancel(QuickDeath)
    lab.run(2)
    assert alice.server.has_tag(Tags.DEAD)
    assert not alice.client.can_activate(Wave)
    assert not alice.server.can_activate(Wave)
    restart(alice.server)
    lab.run(1)
    assert alice.client.activate(Wave)


def test_she_cannot_start_or_end_her_own_death(lab):
    alice = join(lab, "alice", [QuickDeath])
    assert not alice.client.activate(QuickDeath)
    kill(alice)
    lab.settle()
    assert not alice.client.cancel(QuickDeath)


def test_a_corpse_neither_moves_nor_collides_on_any_machine(lab):
    alice, bob = join(lab, "alice", [QuickDeath]), join(lab, "bob")
    alice.client.steer(forward=1)
    lab.run(0.4)
    kill(alice)
    lab.run(0.6)
    copies = (alice.client, alice.server, alice.seen_by(bob))
    places = [pawn_of(copy).position for copy in copies]
    lab.run(0.3)
    for copy, place in zip(copies, places, strict=True):
        x, y, _ = pawn_of(copy).position
        assert pawn_of(copy).position == pytest.approx(place, abs=0.5)
        for channel in ("move", "shot"):
            assert Scene.of(copy).trace((x - 200, y, 100), (x + 200, y, 100), channel) is None


@with_and_without_host
def test_each_machine_applies_the_killing_impulse_once_and_so_does_a_late_joiner(host):
    cues, pushes = gas.CueHandlers(), []

    @cues.on(Tags.CORPSE_CUE)
    class Body(gas.CueHandler):
        def on_present(self, cue):
            assert cue.source.name == "alice"
            on_killing_impulse(cue.target, lambda it: pushes.append((it, cue.target[Corpse.camera].distance)))

    lab = gas.Lab(rtt=0.1, space=LEVELS, host=host, cues=cues)
    alice, _ = join(lab, "alice", [QuickDeath]), join(lab, "bob")
    kill(alice, hit=gas.Hit(alice.server, (1, 2, 160), part="head"), direction=(0, -3, 0))
    lab.settle()
    join(lab, "carol")
    assert pushes == [(Impulse("head", (1, 2, 160), (0, -500, 0)), 77)] * 3


def test_a_hit_with_no_direction_or_part_pushes_the_default_bone_along_its_normal_and_poison_pushes_nothing(
    lab,
):
    alice, bob = join(lab, "alice", [QuickDeath]), join(lab, "bob", [QuickDeath])
    kill(alice, hit=gas.Hit(alice.server, (0, 0, 90), normal=(1, 0, 0)))
    bob.server.set_base(Vitals.health, 0)
    assert pawn_of(alice.server).actor[Corpse.impulse] == Impulse("hips", (0, 0, 90), (-500, 0, 0))
    assert (pawn_of(bob.server).actor[Corpse.ragdoll], pawn_of(bob.server).actor[Corpse.impulse]) == (
        True,
        None,
    )


def test_the_timer_ends_the_ability_then_detaches_the_pawn_and_the_next_tick_restarts_her(lab):
    alice, heard = join(lab, "alice", [QuickDeath]), []
    server, corpse = alice.server, pawn_of(alice.server)
    server.set_base(Mobility.stamina, 5)
    kill(alice)
    died = lab.server.ticks

    def note(what):
        heard.append((what, lab.server.ticks - died, server.has_tag(Tags.DEAD)))

    server.on_ability(QuickDeath, lambda change: note(change.kind))
    server.on_change(Avatar.pawn, lambda old, new: note("new pawn" if new else "detached"))
    server.on_event(Tags.RESTARTED, lambda event: note("restarted"))
    lab.run(1.5)

    assert heard == [
        ("end", 60, True),
        ("detached", 60, True),
        ("new pawn", 61, True),
        ("restarted", 61, False),
    ]
    assert (alice.client[Vitals.health], alice.client[Mobility.stamina]) == (100, 100)
    assert pawn_of(alice.client).blocks
    assert corpse.actor.alive
    lab.run(0.8)
    assert len(Scene.of(alice.client).pawns) == 1
    assert not corpse.actor.alive


def test_a_death_that_ends_early_clears_its_timer(lab):
    alice = join(lab, "alice", [QuickDeath])
    corpse = pawn_of(alice.server)
    kill(alice)
    lab.run(0.5)
    alice.server.cancel(QuickDeath)
    lab.run(1)
    assert pawn_of(alice.server) is corpse
    assert_never(lab, "ability.activate Respawn")


@pytest.mark.parametrize("ticks", [30, 60])
def test_the_game_can_restart_her_early_and_she_is_restarted_only_that_once(lab, ticks):
    alice, restarts = join(lab, "alice", [QuickDeath]), []
    alice.server.on_event(Tags.RESTARTED, restarts.append)
    kill(alice)
    lab.run(ticks / 60)
    restart(alice.server)
    assert (alice.server[Vitals.health], alice.server.has_tag(Tags.DEAD)) == (100, False)
    lab.run(1.5)
    assert (len(restarts), len(scene_of(lab).pawns)) == (1, 1)
    with pytest.raises(gas.UsageError, match="only the server"):
        restart(alice.client)


def test_without_respawns_she_stays_dead_and_no_level_is_needed():
    class LastDeath(Death):
        settings = attrs.evolve(Death.settings, respawns=False)

    world = gas.World()
    mortal, phoenix = world.spawn("mortal", [Vitals], [LastDeath]), world.spawn("phoenix", [Vitals], [Death])
    for each in (mortal, phoenix):
        deal_damage(each, 100)
    world.advance(60)
    assert [(it.has_tag(Tags.DEAD), it[Vitals.health]) for it in (mortal, phoenix)] == [
        (True, 0),
        (False, 100),
    ]


@pytest.mark.parametrize("ticks", [30, 60])
def test_leaving_while_dead_leaves_nothing_behind(lab, ticks):
    alice = join(lab, "alice", [QuickDeath])
    kill(alice)
    lab.run(ticks / 60)
    lab.disconnect(alice)
    lab.run(1.5)
    assert scene_of(lab).pawns == ()


def test_one_who_travels_dead_respawns_in_the_new_level(lab):
    alice = join(lab, "alice", [QuickDeath])
    kill(alice)
    scene_of(lab).travel("roof")
    lab.run(1.5)
    (pawn,) = Scene.of(alice.client).pawns
    assert pawn.position[2] == pytest.approx(500, abs=3)
    assert (alice.client[Vitals.health], alice.client.has_tag(Tags.DEAD)) == (100, False)


def test_after_three_respawns_one_press_is_one_activation(lab):
    alice = join(lab, "alice", [QuickDeath, Wave, Untagged])
    granted = set(alice.server.abilities)
    for _ in range(3):
        kill(alice)
        lab.run(1.3)
    assert set(alice.client.abilities) == set(alice.server.abilities) >= granted
    assert_count(lab, "ability.activate QuickDeath", 3, machine="server")
    alice.client.press("wave")
    lab.settle()
    for machine in ("alice", "server"):
        assert_count(lab, "ability.activate Wave", 1, machine=machine)
        assert_never(lab, "ability.fail", machine=machine)


def test_a_fatal_cost_that_is_rejected_kills_nobody_and_one_that_stands_does(lab):
    alice, bob = join(lab, "alice", [QuickDeath, BloodPrice], vitals=Vitals(health=20)), join(lab, "bob")
    alice.server.add_tag("State.Stunned")
    alice.client.activate(BloodPrice)
    assert alice.client[Vitals.health] == 0
    lab.settle()
    assert [it[Vitals.health] for it in (alice.client, alice.server, alice.seen_by(bob))] == [20] * 3
    assert_never(lab, "ability.activate QuickDeath")
    assert_never(lab, "tag.add State.Dead")

    alice.server.remove_tag("State.Stunned")
    lab.settle()
    alice.client.activate(BloodPrice)
    lab.settle()
    assert alice.seen_by(bob).has_tag(Tags.DEAD)


@pytest.mark.parametrize("seed", range(8))
def test_she_dies_once_a_life_on_any_network(seed):
    chance = random.Random(seed)
    lab = gas.Lab(space=LEVELS, seed=seed, host="alice" if seed % 4 == 0 else None)
    alice, bob, lives = join(lab, "alice", [QuickDeath, BloodPrice]), join(lab, "bob"), []
    alice.server.on_event(Tags.DIED, lambda event: lives.append("died"))
    alice.server.on_event(Tags.RESTARTED, lambda event: lives.append("restarted"))
    rough = {name: chance.uniform(0, 0.3) for name in ("loss", "duplication", "reordering")}
    lab.set_network(rtt=chance.uniform(0.1, 1), jitter=0.04, **rough)
    for _ in range(80):
        for _ in range(chance.randrange(4)):
            chance.choice(
                [lambda: deal_damage(alice.server, 35), lambda: alice.client.activate(BloodPrice)]
            )()
        lab.run(chance.randrange(1, 6) / 60)
    lab.set_network("perfect")
    lab.settle()
    lab.run(1.2)
    lab.settle()

    deaths = len(lives) // 2
    assert deaths >= 3
    assert lives == ["died", "restarted"] * deaths
    for machine in {"server", "bob", "server" if lab.host else "alice"}:
        assert_count(lab, "cue.add Cue.Death", deaths, machine=machine)
        assert_count(lab, "cue.add Cue.Corpse", deaths, machine=machine)
    assert alice.seen_by(bob)[Vitals.health] == alice.client[Vitals.health] > 0
    assert lab.check() == []


def test_a_game_can_restart_her_in_the_moment_that_she_dies(lab):
    alice = join(lab, "alice", [QuickDeath])
    alice.server.on_event(Tags.DIED, lambda event: restart(alice.server))
    kill(alice)
    lab.run(1.5)
    assert (alice.client[Vitals.health], alice.client.has_tag(Tags.DEAD)) == (100, False)
    assert len(Scene.of(alice.client).pawns) == 1
    assert_never(lab, "ability.activate Respawn")
