import attrs
import pytest

from abilities.ballistics import Blast, Bounce, Bullets, Projectile, Shield, ShieldSettings, raise_shield
from attributes import Vitals
from effects import Damage
from gas.scene import Avatar, Box
from tests.kit.ballistics.firing_range import BULLET, CHEST, Gun, Range, level, lost, wall

OPEN = level()
BLAST = Blast(radius=500, inner_radius=100, impulse=20_000)
ROCKET = Projectile(speed=2500, gravity_scale=0, blast=BLAST)
GRENADE = Projectile(
    speed=1000,
    radius=5,
    bounce=Bounce(),
    blast=attrs.evolve(BLAST, fuse=2.5),
    impacts={"default": "Cue.Impact"},
)
HUNDRED = Damage(100, materials={"head": 3})


def blow_up(place):
    """A rocket into the floor at the origin."""
    place.shoot(ROCKET, origin=(0, 0, 100), directions=[(0, 0, -1)], damage=HUNDRED, then=0.2)


def test_a_blast_falls_off_from_its_inner_radius_to_its_edge():
    place = Range(OPEN)
    targets = [place.target(80), place.target(0, 316), place.target(-560)]
    blow_up(place)
    assert [lost(each) for each in targets] == pytest.approx([100, 50, 0], abs=1)
    assert [(cue.tag, cue.magnitude, cue.surface) for cue in place.seen] == [("Cue.Explosion", 500, "dirt")]


def test_a_wall_is_cover_and_another_character_is_not():
    place = Range(level(wall(100, thick=1)))
    hidden, in_front, behind = place.target(200), place.target(-100), place.target(-200)
    blow_up(place)
    assert lost(hidden) == 0
    assert lost(in_front) > lost(behind) > 50


def test_a_head_above_a_low_wall_is_not_safe_but_is_no_head_shot():
    place = Range(level(wall(150, high=110)))
    peeking = place.target(200)
    blow_up(place)
    assert 50 < lost(peeking) < 100


def test_a_rocket_does_not_reach_through_the_wall_that_it_strikes():
    place = Range(level(wall(1000, thick=1)))
    before, behind = place.target(950, 80), place.target(1050)
    place.shoot(ROCKET, damage=HUNDRED, then=1)
    assert (lost(before), lost(behind)) == (100, 0)


def test_a_direct_hit_takes_the_whole_blast_once():
    place = Range(OPEN)
    target = place.target(1000)
    place.shoot(attrs.evolve(ROCKET, radius=20, blast=Blast(radius=50)), damage=HUNDRED, then=1)
    assert lost(target) == 100


def test_a_blast_hurts_its_shooter():
    place = Range(OPEN)
    place.shooter = place.target(0)
    place.shooter.give(Gun)
    blow_up(place)
    assert lost(place.shooter) == 100


def test_a_blast_throws_loose_bodies_outwards_unless_they_are_covered():
    place = Range(level(wall(100)))
    near, covered = (place.scene.spawn("crate", (x, 0, 25), Box((50, 50, 50)), mass=20) for x in (-150, 200))
    blow_up(place)
    place.world.advance(0.5)
    assert near.position[0] < -200
    assert covered.position[0] == pytest.approx(200, abs=1)


def test_a_rocket_that_hits_nothing_fizzles():
    place = Range(OPEN)
    place.shoot(ROCKET, then=4)
    assert (place.seen, len(Bullets.of(place.scene))) == ([], 0)


def test_a_grenade_bounces_comes_to_rest_and_goes_off_at_its_fuse():
    place = Range(level(wall(500, thick=1)))
    place.shoot(GRENADE, then=2.3)
    (resting,) = Bullets.of(place.scene).in_flight()
    assert [cue.surface for cue in place.seen[:2]] == ["dirt", "brick"]
    assert len(place.seen) < 10
    assert resting.velocity == (0, 0, 0)
    assert resting.position[0] < 480
    assert resting.position[2] == pytest.approx(5, abs=1)

    target = place.world.spawn("late", [Vitals, Avatar])
    place.scene.pawn(target).teleport((resting.position[0], 60, 0))
    place.world.advance(0.19)
    assert lost(target) == 0
    place.world.advance(0.01)
    assert lost(target) == 10
    assert (place.seen[-1].tag, place.seen[-1].location) == ("Cue.Explosion", resting.position)


def test_a_bounce_keeps_the_stated_shares_of_its_speed():
    place = Range(level(wall(100)))
    ball = Projectile(speed=1000 * 2**0.5, gravity_scale=0, bounce=Bounce(restitution=0.5, friction=0.2))
    place.shoot(ball, directions=[(1, 1, 0)], then=0.3)
    assert Bullets.of(place.scene).in_flight()[0].velocity == pytest.approx((-500, 800, 0))


def test_a_grenade_thrown_into_a_corner_stays_in_the_room():
    side = {"at": (0, 300.5, 500), "size": (2000, 1, 1000)}
    place = Range(level(wall(300, thick=1), side))
    aims = [(300, 290 + shift, -CHEST + lift) for shift in range(0, 21, 4) for lift in range(0, 21, 4)]
    place.shoot(attrs.evolve(GRENADE, speed=3000), directions=aims, then=2.6)
    blasts = [cue.location for cue in place.seen if cue.tag == "Cue.Explosion"]
    assert len(blasts) == len(aims)
    assert all(x < 300 and y < 300 and z > 0 for x, y, z in blasts)


def test_a_grenade_falls_when_the_thing_under_it_goes():
    place = Range(OPEN)
    table = place.scene.spawn("table", (0, 0, 90), Box((200, 200, 20)))
    place.shoot(attrs.evolve(GRENADE, speed=10), then=1)
    assert Bullets.of(place.scene).in_flight()[0].position[2] == pytest.approx(105, abs=1.5)
    table.actor.despawn()
    place.world.advance(1.6)
    assert place.seen[-1].location[2] < 10


@pytest.mark.parametrize("height", [40, CHEST, 165])
def test_a_grenade_bounces_off_a_character_and_goes_off_at_its_fuse(height):
    place = Range(OPEN)
    target = place.target(300)
    place.shoot(GRENADE, origin=(200, 0, height), then=0.2)
    assert (lost(target), place.seen[0].surface) == (0, "flesh")
    place.world.advance(2.4)
    assert place.seen[-1].tag == "Cue.Explosion"
    assert place.seen[-1].location[0] < 300


def test_a_ricochet_stops_at_a_character():
    place = Range(OPEN)
    target = place.target(100)
    place.shoot(attrs.evolve(BULLET, bounce=Bounce()), then=0.1)
    assert (lost(target), len(Bullets.of(place.scene))) == (10, 0)


@pytest.mark.parametrize("speed", [2000, 93_000])
@pytest.mark.parametrize("pellets", [1, 20])
def test_a_piercing_bullet_damages_so_many_characters_once_each_and_no_wall_lets_it_through(speed, pellets):
    place = Range(level(wall(1200, thick=1)))
    targets = [place.target(x) for x in (300, 600, 900, 1500)]
    for pierce, wounds in ((1, [1, 1, 0, 0]), (9, [2, 2, 1, 0])):
        bullet = attrs.evolve(BULLET, speed=speed, gravity_scale=0, pierce=pierce)
        place.shoot(bullet, directions=[(1, 0, 0)] * pellets, then=1)
        assert [lost(each) for each in targets] == [10 * pellets * it for it in wounds]


SHIELDED = level(
    extra='[[actor]]\nkind = "shield"\nname = "screen"\nat = [500, 0, 125]\nsettings = { multiplier = 0.25 }'
)


@pytest.mark.parametrize("speed", [400, 93_000])
@pytest.mark.parametrize("pellets", [1, 20])
def test_a_shot_crosses_a_shield_and_is_marked_once(speed, pellets):
    place = Range(SHIELDED)
    target = place.target(2000)
    bullet = attrs.evolve(BULLET, speed=speed, gravity_scale=0, lifetime=6)
    place.shoot(bullet, directions=[(1, 0, 0)] * pellets, then=6)
    assert lost(target) == 2.5 * pellets
    assert {cue.surface for cue in place.seen} == {"flesh"}


def test_a_shield_behind_the_target_or_beside_the_path_does_nothing():
    place = Range(SHIELDED)
    in_front, beside = place.target(400), place.target(1000, 400)
    place.shoot(directions=[(1, 0, 0), (1000, 400, 0)], then=0.1)
    assert (lost(in_front), lost(beside)) == (10, 10)


def test_shields_multiply_and_can_be_turned_weakened_and_ended():
    place = Range(SHIELDED)
    target = place.target(1000)
    second = raise_shield(place.scene, "second", (700, 100, 125), ShieldSettings(multiplier=0.4))
    raise_shield(place.scene, "edge on", (300, 100, 125), ShieldSettings(multiplier=0), yaw=90)
    place.shoot(then=0.1)
    assert lost(target) == pytest.approx(1)
    second.actor.set_base(Shield.multiplier, 0.8)
    place.shoot(then=0.1)
    assert lost(target) == pytest.approx(1 + 2)
    second.actor.despawn()
    place.shoot(then=0.1)
    assert lost(target) == pytest.approx(1 + 2 + 2.5)


def test_a_blast_is_marked_by_a_shield_between_it_and_its_victim():
    place = Range(OPEN)
    raise_shield(place.scene, "screen", (40, 0, 125), ShieldSettings())
    behind, exposed = place.target(90), place.target(-90)
    blow_up(place)
    assert (lost(behind), lost(exposed)) == (50, 100)
