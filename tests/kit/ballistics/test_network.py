import math

import attrs
import pytest

import gas
from abilities.ballistics import (
    FIRE_CUE,
    Blast,
    Bounce,
    Bullets,
    Launch,
    Projectile,
    ShieldSettings,
    fly_tracers,
    launch,
    raise_shield,
)
from abilities.locomotion import Character
from attributes import Mobility, Tags, Vitals
from gas.scene import Levels, Scene
from gas.scene.vectors import sub
from tests.kit.ballistics.firing_range import BULLET, CHEST, TEN, handlers, level, lost, wall

LEVELS = Levels(level(wall(3000, wide=10_000)))
SLOW = attrs.evolve(BULLET, speed=2000, gravity_scale=0)


@attrs.frozen
class Aim:
    direction: tuple[float, ...]


class Match:
    """Alice shoots from the origin, Bob is a target, and Carol watches."""

    def __init__(self, projectile, pellets=1, **conditions):
        match = self

        class Fire(gas.Ability):
            async def activate(self):
                aim = await self.from_owner(Aim, lambda: Aim(match.direction))
                launch(self, projectile, (0, 0, CHEST), [aim.direction] * pellets, damage=TEN)

        self.seen, self.wounds, self.ability = [], [], Fire
        cues = handlers(self.seen)
        cues.on(Tags.DAMAGE_CUE)(self.wounds.append)
        self.lab = gas.Lab(space=LEVELS, cues=cues, **conditions)
        self.alice, self.bob = (
            self.lab.join(name, [Vitals, Mobility, Character], [Fire]) for name in ("alice", "bob")
        )
        self.carol = self.lab.join("carol")
        self.put_bob(1000, 500)

    def put_bob(self, x, y):
        Scene.of(self.bob.server).pawn(self.bob.server).teleport((x, y, 0))
        self.lab.run(1)

    def fire(self, direction=(1, 0, 0)):
        self.direction = direction
        assert self.alice.client.activate(self.ability)

    def shown_to(self, player):
        return [cue for cue in self.seen if cue.target.world is player.client.world]

    def bob_on_her_screen(self):
        bob = self.bob.seen_by(self.alice)
        return Scene.of(bob).pawn(bob)


def bullets_of(actor):
    return Bullets.of(Scene.of(actor)).in_flight()


@pytest.mark.parametrize("host", [None, "alice", "carol"])
def test_every_machine_shows_one_impact_in_the_same_place(host):
    match = Match(attrs.evolve(BULLET, speed=5000, drag_per_metre=0.01), rtt=0.2, loss=0.05, host=host)
    match.fire((1, -0.1234, 0.0987))
    match.lab.run(2)
    shown = [match.shown_to(player) for player in (match.alice, match.bob, match.carol)]
    assert [len(each) for each in shown] == [1, 1, 1]
    assert len({each[0].location for each in shown}) == 1
    assert len(match.lab.trace.select(machine="server", name="Cue.Impact.Hole")) == 1
    assert match.lab.check() == []


def test_the_shooter_sees_a_near_impact_in_the_tick_of_the_shot():
    match = Match(BULLET, rtt=0.3)
    match.fire((1, 0, -0.5))
    assert [cue.surface for cue in match.shown_to(match.alice)] == ["dirt"]
    assert match.shown_to(match.carol) == []


def test_tracers_are_cosmetic_and_only_the_servers_bullet_damages():
    match = Match(SLOW, rtt=0.1)
    match.put_bob(1000, 0)
    match.fire()
    match.lab.run(0.3)
    machines = (match.alice.client, match.carol.client, match.alice.server)
    assert [[seen.cosmetic for seen in bullets_of(each)] for each in machines] == [[True], [True], [False]]
    match.lab.run(1)
    assert [lost(each) for each in (match.bob.server, match.bob.client, match.bob.seen_by(match.alice))] == [
        10
    ] * 3


def test_a_listen_host_draws_the_real_bullet_and_no_tracer_beside_it():
    match = Match(SLOW, rtt=0.1, host="carol")
    match.fire()
    match.lab.run(0.3)
    assert [seen.cosmetic for seen in bullets_of(match.carol.client)] == [False]


def test_a_tracer_that_the_server_never_fired_hits_and_does_no_harm():
    match = Match(SLOW, rtt=0.2)
    match.put_bob(1000, 0)
    match.alice.server.revoke(match.ability)
    match.fire()
    match.lab.run(2)
    assert [cue.tag for cue in match.seen] == ["Cue.Impact.Blood"]
    assert lost(match.bob.server) == lost(match.bob.seen_by(match.alice)) == 0


def test_a_grenade_goes_off_in_the_same_place_everywhere():
    grenade = Projectile(speed=4000, radius=5, bounce=Bounce(), blast=Blast(radius=300, fuse=2.5))
    match = Match(grenade, rtt=0.2, jitter=0.03, host="carol")
    match.fire((1, 0.3, 0.1))
    match.lab.run(3.5)
    assert [cue.tag for cue in match.seen] == ["Cue.Explosion"] * 3
    assert len({cue.location for cue in match.seen}) == 1


def strafing_hit(projectile, rtt, lead=0.0, pellets=1, short=0, height=CHEST, **conditions):
    """Alice aims at where her screen has Bob, plus the way that he will run in `lead` seconds."""
    match = Match(projectile, pellets, rtt=rtt, **conditions)
    match.put_bob(1000, -500)
    match.bob.client.steer(forward=1, yaw=90)
    match.lab.run(1.2)
    pawn = match.bob_on_her_screen()
    assert math.hypot(*pawn.velocity) > 300
    x, y, _ = pawn.position
    match.fire(sub((x - short, y + pawn.velocity[1] * lead, height), (0, 0, CHEST)))
    match.lab.run(1.2)
    return lost(match.bob.server)


@pytest.mark.parametrize("rtt", [0, 0.05, 0.15])
def test_a_shot_at_a_strafing_target_hits_whatever_the_ping(rtt):
    assert strafing_hit(BULLET, rtt) == 10


def test_it_hits_with_jitter_from_a_listen_host_and_in_a_crowd_of_bullets():
    assert strafing_hit(BULLET, 0.15, jitter=0.01) == 10
    assert strafing_hit(BULLET, 0.15, host="alice") == 10
    assert strafing_hit(BULLET, 0.15, pellets=20) == 100


def test_the_same_shot_misses_with_compensation_off():
    assert strafing_hit(attrs.evolve(BULLET, max_rewind=0), 0.15) == 0


def test_compensation_is_bounded():
    assert strafing_hit(BULLET, 0.35) == 0


@pytest.mark.parametrize("rtt", [0, 0.15])
def test_the_lead_that_a_target_needs_is_the_time_of_flight_and_not_the_ping(rtt):
    quick = attrs.evolve(SLOW, speed=5000)
    assert strafing_hit(quick, rtt, lead=0) == 0
    assert strafing_hit(quick, rtt, lead=0.2) == 10


@pytest.mark.parametrize("rtt", [0, 0.15])
def test_a_splash_reaches_a_runner_where_the_shooter_saw_him(rtt):
    shell = attrs.evolve(BULLET, blast=Blast(radius=55, inner_radius=55))
    assert strafing_hit(shell, rtt, short=50, height=0) == 10


def test_a_shields_mark_reaches_every_machine():
    match = Match(BULLET, rtt=0.1)
    raise_shield(Scene.of(match.bob.server), "screen", (500, 0, 125), ShieldSettings(multiplier=0.3))
    match.put_bob(1000, 0)
    match.fire()
    match.lab.run(0.5)
    assert lost(match.bob.client) == pytest.approx(3)
    assert [cue.context.shield for cue in match.wounds] == [0.3] * 3


def test_a_machine_that_lacks_the_projectile_shows_nothing_and_plays_on():
    match = Match(BULLET, rtt=0)
    shooter = match.alice.seen_by(match.carol)
    fly_tracers(gas.Cue(gas.Tag(FIRE_CUE), "execute", shooter, context=Launch(packed=bytes(19))))
    assert bullets_of(shooter) == []


def test_a_shot_costs_an_observer_31_bytes_and_its_flight_and_impact_nothing():
    def bytes_for(shots):
        before = match.carol.down.bytes_sent
        for _ in range(shots):
            match.fire()
        match.lab.run(0.3)
        return match.carol.down.bytes_sent - before

    match = Match(SLOW, rtt=0.1)
    bytes_for(1)  # names are spelt out the first time
    assert bytes_for(2) - bytes_for(1) <= 31
    assert len(bullets_of(match.carol.client)) == 4
    assert sum(bytes_for(0) for _ in range(6)) == 0
    assert len(match.shown_to(match.carol)) == 4


@pytest.mark.parametrize("seed", range(2))
def test_a_hit_damages_once_over_a_link_that_loses_repeats_and_reorders(seed):
    match = Match(BULLET, rtt=0.3, jitter=0.05, loss=0.2, duplication=0.3, reordering=0.3, seed=seed)
    match.put_bob(1000, 0)
    match.lab.settle()
    for _ in range(5):
        match.fire()
        match.lab.run(0.1)
    match.lab.settle()
    match.lab.run(0.1)
    match.lab.settle()
    assert lost(match.bob.server) == lost(match.bob.client) == 50
    assert [len(match.shown_to(each)) for each in (match.alice, match.carol)] == [5, 5]
