"""Everyone is shown the hits and blasts that the server made, and no others."""

import math

import attrs
import pytest

import gas
from abilities.ballistics import Blast, Bounce, Projectile, launch
from abilities.death import Death
from abilities.locomotion import Character
from attributes import Mobility, Vitals
from effects import Damage, deal_damage
from gas.lab import assert_no_leak
from gas.scene import Box, Scene
from gas.scene.vectors import sub
from tests.kit.ballistics.firing_range import BULLET, CHEST, TEN, handlers, lost
from tests.kit.ballistics.test_network import LEVELS, SLOW, Aim, Match, bullets_of

ROCKET = Projectile(
    speed=2500, gravity_scale=0, blast=Blast(radius=100), impacts={"default": "Cue.Impact.Scorch"}
)
GRENADE = Projectile(
    speed=1400,
    radius=5,
    bounce=Bounce(),
    blast=Blast(radius=50, fuse=2.5),
    impacts={"default": "Cue.Impact.Bounce"},
)
HIDING = gas.Visibility(hidden_by="State.Hidden")


def everyone(match):
    return match.alice, match.bob, match.carol


def shown(match, player, tag):
    return [cue for cue in match.shown_to(player) if cue.tag.matches(tag)]


def pawn(actor):
    return Scene.of(actor).pawn(actor)


def fire_at_bob(match, speed=math.inf):
    """Alice leads him as her screen has him."""
    bob, flight = match.bob_on_her_screen(), 0.0
    for _ in range(4):
        x, y = (at + rate * flight for at, rate in zip(bob.position[:2], bob.velocity[:2], strict=True))
        flight = math.hypot(x, y) / speed
    match.fire(sub((x, y, CHEST), (0, 0, CHEST)))


def set_running(match, x=1000):
    match.put_bob(x, -700)
    match.bob.client.steer(forward=1, yaw=90)
    match.lab.run(0.7)


@pytest.mark.parametrize("host", [None, "carol"])
def test_each_hit_on_a_runner_is_shown_once_to_everyone_and_on_the_body_that_they_draw(host):
    match, gaps = Match(BULLET, rtt=0.1, host=host), []
    set_running(match)
    for _ in range(10):
        fire_at_bob(match)
        for _ in range(6):
            match.lab.step()
            hits = (cue for cue in match.seen[len(gaps) :] if cue.target.world is not match.lab.server.world)
            gaps += [math.dist(cue.location[:2], pawn(cue.context.hit.actor).position[:2]) for cue in hits]
            gaps += [0] * (len(match.seen) - len(gaps))
    match.lab.run(1.5)
    assert lost(match.bob.server) == 100
    for player in everyone(match):
        assert [(cue.tag, cue.context.hit.part) for cue in match.shown_to(player)] == [
            ("Cue.Impact.Blood", "torso")
        ] * 10
    assert max(gaps) < 45
    assert match.lab.check() == []


def test_a_shot_that_crosses_a_runner_only_on_another_screen_draws_no_blood():
    match = Match(BULLET, rtt=0.1)
    set_running(match)
    for lead in (0.1, 0.2, 0.3):
        x, y, _ = match.bob_on_her_screen().position
        match.fire(sub((x, y + 600 * lead, CHEST), (0, 0, CHEST)))
    match.lab.run(1.5)
    assert lost(match.bob.server) == 0
    assert [[cue.surface for cue in match.shown_to(it)] for it in everyone(match)] == [["brick"] * 3] * 3


@pytest.mark.parametrize("hits", [True, False])
def test_an_observer_shows_no_hole_while_a_report_may_be_held_up(hits):
    match = Match(SLOW, rtt=0.1)
    set_running(match)
    fire_at_bob(match, SLOW.speed if hits else math.inf)
    match.lab.run(0.3)
    match.carol.down.hold(lambda message: message.reliable)
    match.alice.server.add_tag("State.Pleased")
    match.lab.run(3)
    assert match.shown_to(match.carol) == []
    match.carol.down.release()
    match.lab.run(0.3)
    assert [cue.surface for cue in match.shown_to(match.carol)] == ["flesh" if hits else "brick"]


def test_a_shooter_is_shown_a_hit_that_it_did_not_predict():
    match = Match(BULLET, rtt=0.2)
    Scene.of(match.lab.server.world).spawn("crate", (500, 0, CHEST), Box((50, 50, 50)), surface="wood")
    match.fire()
    match.lab.run(1.5)
    assert [cue.surface for cue in match.shown_to(match.alice)] == ["brick", "wood"]
    assert [cue.context.hit.actor.name for cue in match.shown_to(match.carol)] == ["crate"]


def test_a_shot_at_someone_whose_death_the_shooter_has_yet_to_hear_of_still_meets_him():
    match = Match(BULLET, rtt=0.2)
    match.put_bob(1000, 0)
    match.bob.server.give(Death)
    deal_damage(match.bob.server, 1000)
    for _ in range(2):
        match.fire()
        match.lab.run(0.3)
    for player in everyone(match):
        assert [cue.surface for cue in match.shown_to(player)] == ["flesh", "brick"]


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_wounded_shooter_is_shown_blood_only_if_it_lived_to_fire(is_killed):
    match = Match(BULLET, rtt=0.2)
    deal_damage(match.alice.server, 70)
    match.put_bob(1000, 0)
    if is_killed:
        match.alice.server.revoke(match.ability)
    match.fire()
    match.lab.run(0.5)
    assert len(shown(match, match.alice, "Cue.Impact.Blood")) == lost(match.bob.server) / 10 == 1 - is_killed


@pytest.mark.parametrize("rtt", [0.03, 0.1, 0.35])
def test_a_rocket_led_onto_a_runner_is_one_explosion_in_one_place(rtt):
    match = Match(ROCKET, rtt=rtt)
    set_running(match, x=1200)
    fire_at_bob(match, ROCKET.speed)
    match.lab.run(0.6 + rtt)
    is_within_the_rewind = rtt <= ROCKET.max_rewind
    assert bool(bullets_of(match.carol.client)) != is_within_the_rewind
    match.lab.run(1.5)
    (place,) = {tuple(cue.location for cue in shown(match, it, "Cue.Explosion")) for it in everyone(match)}
    assert len(place) == 1
    assert (place[0][0] < 1200, lost(match.bob.server)) == (
        (True, 10) if is_within_the_rewind else (False, 0)
    )


def test_a_shooter_who_has_run_clear_of_its_own_blast_is_not_pulled_back_into_it():
    match = Match(attrs.evolve(BULLET, blast=Blast(radius=60)), rtt=0.15)
    match.alice.client.steer(forward=1, yaw=90)
    while pawn(match.alice.client).position[1] < 100:
        match.lab.step()
    match.fire((0, 0, -1))
    match.lab.run(0.5)
    assert (len(shown(match, match.alice, "Cue.Explosion")), lost(match.alice.server)) == (1, 0)


@pytest.mark.parametrize("running", [False, True])
def test_a_grenade_bounces_off_a_chest_on_every_machine(running):
    match = Match(GRENADE, rtt=0.1)
    if running:
        set_running(match, x=300)
    else:
        match.put_bob(300, 0)
    fire_at_bob(match, GRENADE.speed)
    match.lab.run(2.3)
    resting = [
        bullets_of(it)[0].position for it in (match.alice.server, *(p.client for p in everyone(match)))
    ]
    assert all(math.dist(it, resting[0]) < 1 for it in resting)
    assert resting[0][0] < 300
    match.lab.run(0.5)
    (story,) = {
        tuple((cue.tag, cue.surface) for cue in match.shown_to(it)) for it in (match.bob, match.carol)
    }
    assert (story[0], story[-1]) == (("Cue.Impact.Bounce", "flesh"), ("Cue.Explosion", None))
    assert [cue.surface for cue in match.shown_to(match.alice)].count("flesh") == story.count(story[0])
    assert [cue.location for cue in match.seen if cue.tag == "Cue.Explosion"] == [resting[0]] * 3
    assert bullets_of(match.carol.client) == []


def test_each_victim_of_a_piercing_shot_is_shown_and_so_is_the_wall_behind_them():
    match = Match(attrs.evolve(BULLET, pierce=1), rtt=0.1)
    match.put_bob(1000, 0)
    match.fire()
    match.lab.run(1.5)
    assert [[cue.surface for cue in match.shown_to(it)] for it in everyone(match)] == [["flesh", "brick"]] * 3


@pytest.mark.parametrize("projectile", [SLOW, ROCKET], ids=["bullet", "rocket"])
def test_a_hidden_shooter_s_hit_is_shown_without_the_shooter(projectile):
    match = Match(projectile, rtt=0.1, visibility=HIDING)
    match.put_bob(1000, 0)
    match.alice.server.add_tag("State.Hidden")
    match.fire()
    match.lab.run(1)
    tags = [[cue.tag for cue in match.shown_to(it)] for it in everyone(match)]
    assert tags[0] == tags[1] == tags[2] != []
    cue = match.shown_to(match.bob)[0]
    assert (cue.target.name, cue.context.instigator, cue.context.distance) == ("level", None, 0)
    assert cue.context.hit.actor is match.bob.client


def test_a_rocket_ends_at_its_blast_though_its_shooter_has_left_the_view():
    match = Match(ROCKET, rtt=0.1, visibility=HIDING)
    match.put_bob(1000, 0)
    match.fire()
    match.lab.run(0.2)
    assert len(bullets_of(match.carol.client)) == 1
    match.alice.server.add_tag("State.Hidden")
    match.lab.run(0.4)
    assert (bullets_of(match.carol.client), len(shown(match, match.carol, "Cue.Explosion"))) == ([], 1)


def test_a_hit_on_a_hidden_victim_is_not_shown_to_those_who_see_only_the_shooter():
    match = Match(BULLET, rtt=0.1, visibility=HIDING)
    match.put_bob(1000, 0)
    match.bob.server.add_tag("State.Hidden")
    match.lab.settle()
    match.fire()
    match.lab.run(0.5)
    assert [len(shown(match, it, "Cue.Impact.Blood")) for it in everyone(match)] == [0, 1, 0]


@pytest.mark.parametrize("damage", [TEN, Damage(1000)], ids=["wound", "kill"])
def test_a_victim_is_sent_the_same_whoever_shot_from_hiding_and_from_however_far(damage):
    straight = attrs.evolve(BULLET, gravity_scale=0)

    def play(secret):
        name, x = secret

        class Snipe(gas.Ability):
            async def activate(self):
                launch(self, straight, (x, 0, CHEST), [(1, 0, 0)], damage=damage, causer="rifle")

        lab = gas.Lab(rtt=0.1, space=LEVELS, visibility=HIDING, cues=handlers([]))
        bob = lab.join("bob", [Vitals, Mobility, Character], [Death])
        pawn(bob.server).teleport((1024, 0, 0))
        sniper = lab.server.world.spawn(name, [Vitals], [Snipe])
        sniper.add_tag("State.Hidden")
        lab.run(0.3)
        sniper.activate(Snipe)
        lab.run(0.3)
        assert lost(bob.client) > 0
        return lab

    assert_no_leak(play, "bob", ("alice", 0), ("carol", 512))


@pytest.mark.parametrize("network", [{"rtt": 0}, {"rtt": 0.1}, {"rtt": 0.24, "jitter": 0.01}])
def test_shots_fired_between_ticks_hit_a_runners_shins_just_as_their_shooter_sees(network):
    class Spray(gas.Ability):
        async def activate(self):
            for _ in range(30):
                await self.wait(0.0789)
                aim = await self.from_owner(Aim, at_the_shins)
                launch(self, BULLET, (0, 0, CHEST), [aim.direction], damage=Damage(1))

    def at_the_shins():
        x, y, _ = match.bob_on_her_screen().position
        return Aim((x, y + 10, 30 - CHEST))

    match = Match(BULLET, **network)
    match.alice.server.give(Spray)
    set_running(match)
    match.alice.client.activate(Spray)
    match.lab.run(4)
    assert 5 < len(shown(match, match.alice, "Cue.Impact.Blood")) == lost(match.bob.server) < 30
