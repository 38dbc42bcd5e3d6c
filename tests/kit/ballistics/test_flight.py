import math
import random

import attrs
import pytest

import gas
from abilities.ballistics import Bullets, Projectile
from attributes import Vitals
from effects import Damage, DamageReceiver
from gas.scene import Avatar, Ball, Box, Hitbox
from tests.kit.ballistics.firing_range import BULLET, CHEST, Gun, Range, level, lost, wall

# Range in metres, drop in centimetres and seconds of flight, by py-ballisticcalc 3.1.1: sea-level air, level barrel.
RIFLE = attrs.evolve(BULLET, speed=93_000, drag_per_metre=0.001267, range=60_000)
PISTOL = attrs.evolve(BULLET, speed=36_000, drag_per_metre=0.002190)
TABLES = {
    RIFLE: [
        (25, 0.3613, 0.027279),
        (50, 1.4744, 0.055377),
        (100, 6.1446, 0.114188),
        (200, 26.8041, 0.243471),
        (300, 66.2174, 0.390935),
        (400, 130.2298, 0.560460),
        (500, 227.1029, 0.757420),
    ],
    PISTOL: [
        (10, 0.3847, 0.028125),
        (25, 2.4637, 0.071580),
        (50, 10.2452, 0.147172),
        (75, 23.9080, 0.226370),
        (100, 43.9834, 0.308829),
    ],
}
OPEN = level()
WALL = level(wall(2000))
LANES = level(
    *(
        {"at": (metres * 100 + 5, metres * 10, 500), "size": (10, 40, 1000)}
        for metres in (10, 25, 50, 75, 100, 200, 300, 400, 500)
    )
)
STRAIGHT = attrs.evolve(BULLET, gravity_scale=0)


@pytest.mark.parametrize("tick_rate", [10, 30, 60, 144])
@pytest.mark.parametrize("load", TABLES, ids=["5.56 mm", "9 mm"])
def test_drop_and_flight_time_match_the_tables_at_any_tick_rate(load, tick_rate):
    place = Range(LANES, tick_rate=tick_rate)
    for metres, drop, seconds in TABLES[load]:
        place.shoot(load, origin=(0, metres * 10, 500), then=1)
        impact = place.seen.pop()
        assert impact.location[0] == pytest.approx(metres * 100, abs=0.1)
        assert 500 - impact.location[2] == pytest.approx(drop, rel=0.015)
        assert impact.context.seconds == pytest.approx(seconds, rel=0.015)


def test_a_bullet_lands_on_the_very_same_spot_at_any_tick_rate():
    spots = set()
    for tick_rate in (10, 60, 144):
        place = Range(OPEN, tick_rate=tick_rate)
        place.world.advance(0.013)
        place.shoot(attrs.evolve(PISTOL, speed=3000), directions=[(3, 1, 1)], then=3)
        spots.add(place.seen.pop().location)
    assert len(spots) == 1


def test_a_hit_comes_after_the_time_of_flight():
    place = Range(OPEN)
    target = place.target(10_000)
    place.shoot(attrs.evolve(STRAIGHT, speed=10_000), then=0.95)
    assert lost(target) == 0
    place.world.advance(0.05)
    assert lost(target) == 10


def test_gravity_is_scaled():
    place = Range(WALL)
    for scale in (0, 1, -0.5):
        place.shoot(attrs.evolve(BULLET, speed=4000, gravity_scale=scale), origin=(0, 0, 500), then=1)
        assert 500 - place.seen.pop().location[2] == pytest.approx(scale * 980 / 2 * 0.5**2, abs=0.01)


def test_the_strongest_drag_at_the_longest_substep_ends_at_terminal_velocity():
    place = Range(OPEN)
    feather = attrs.evolve(BULLET, drag_per_metre=10, substep=0.05)
    place.shoot(feather, origin=(0, 0, 5000), then=2)
    (seen,) = Bullets.of(place.scene).in_flight()
    assert 0 < seen.position[0] < 200
    assert seen.velocity[2] == pytest.approx(-math.sqrt(980 / 0.1), rel=0.05)


@pytest.mark.parametrize("radius", [0, 5])
@pytest.mark.parametrize("together", [1, 50], ids=["alone", "in a crowd"])
def test_nothing_tunnels_through_a_centimetre_of_wall_at_a_kilometre_a_second(together, radius):
    place, rolls = Range(level(wall(15_000, thick=1, high=3000, wide=20_000))), random.Random(1)
    fast = attrs.evolve(STRAIGHT, speed=100_000, radius=radius)
    substep_ends = [15_000 - 100_000 / 60 + offset / 500 for offset in range(-10, 11)]
    starts = [*substep_ends, *(x - radius for x in substep_ends), 14_999.9, 14_997]
    for x in [*starts, *(rolls.uniform(10_000, 14_990) for _ in range(20))]:
        scatter = [(1, rolls.uniform(-1, 1), rolls.uniform(-0.2, 0.2)) for _ in range(together - 1)]
        place.shoot(fast, origin=(x, 0, 1500), directions=[(1, 0, 0), *scatter], then=0.1)
        assert [cue.surface for cue in place.seen] == ["brick"] * together
        place.seen.clear()


@pytest.mark.parametrize(("limit", "reaches"), [({"range": 1995}, False), ({"range": 2005}, True)])
def test_a_bullet_ends_at_its_range_even_within_a_substep(limit, reaches):
    place = Range(WALL)
    place.shoot(attrs.evolve(STRAIGHT, **limit), then=0.1)
    assert bool(place.seen) == reaches
    assert len(Bullets.of(place.scene)) == 0


@pytest.mark.parametrize(("lifetime", "reaches"), [(0.0213, False), (0.0217, True)])
def test_a_bullet_ends_with_its_lifetime_even_within_a_substep(lifetime, reaches):
    place = Range(WALL)
    place.shoot(attrs.evolve(STRAIGHT, lifetime=lifetime), then=0.1)
    assert bool(place.seen) == reaches
    assert Bullets.of(place.scene).in_flight() == []


@pytest.mark.parametrize("speed", [300, 93_000])
def test_a_hit_damages_once_and_only_the_first_in_line(speed):
    place = Range(OPEN)
    first, second = place.target(200), place.target(300)
    place.shoot(attrs.evolve(STRAIGHT, speed=speed), then=2)
    assert (lost(first), lost(second)) == (10, 0)


def test_each_pellet_is_a_hit_of_its_own():
    place = Range(OPEN)
    target = place.target(500)
    place.shoot(directions=[(500, y, 0) for y in (-10, 0, 10, 100)], then=0.1)
    assert lost(target) == 30


def test_damage_knows_the_part_and_the_distance_flown():
    place = Range(OPEN)
    target = place.target(4013)
    damage = Damage(100, gas.Curve({0: 1, 8000: 0}), {"head": 3})
    place.shoot(STRAIGHT, origin=(0, 0, place.scene.pawn(target).eye[2] + 2), damage=damage, then=0.1)
    assert lost(target) == pytest.approx(150, abs=0.1)


def test_a_thing_with_no_vitals_takes_the_damage_too():
    taken = []

    class Pane(DamageReceiver):
        def take_damage(self, amount, context):
            taken.append((amount, context.instigator))

    place = Range(OPEN)
    place.scene.spawn("window", (500, 0, CHEST), Box((1, 100, 100)), attributes=[Pane])
    place.shoot(then=0.1)
    assert taken == [(10, place.shooter)]


def test_a_bullet_leaves_its_shooters_body_and_outlives_her():
    place = Range(OPEN)
    target, place.shooter = place.target(1000), place.target(0)
    place.shooter.give(Gun)
    place.shoot(attrs.evolve(STRAIGHT, speed=2000), then=0.1)
    assert lost(place.shooter) == 0
    place.shooter.despawn()
    place.world.advance(1)
    assert lost(target) == 10


def test_a_blade_is_wide_and_short():
    place = Range(OPEN)
    blade = Projectile(speed=3000, gravity_scale=0, range=150, radius=15)
    beside, beyond = place.target(120, 30), place.target(-200)
    place.shoot(blade, directions=[(1, 0, 0), (-1, 0, 0)], then=0.2)
    assert (lost(beside), lost(beyond)) == (10, 0)


def test_an_impact_plays_the_cue_for_its_surface_or_the_default():
    place = Range(WALL)
    place.target(-500)
    place.shoot(directions=[(-1, 0, 0), (1, 0, 0)], then=0.1)
    place.shoot(attrs.evolve(BULLET, impacts={"flesh": "Cue.Impact.Blood"}), then=0.1)
    assert [(cue.tag, cue.surface) for cue in place.seen] == [
        ("Cue.Impact.Blood", "flesh"),
        ("Cue.Impact.Hole", "brick"),
    ]
    assert place.seen[1].normal == (-1, 0, 0)


def test_a_crowd_of_bullets_lands_just_where_each_would_alone():
    rolls = random.Random(2)

    def somewhere():
        return (rolls.uniform(-3000, 3000), rolls.uniform(-3000, 3000), rolls.uniform(0, 200))

    yard = level(
        *({"at": somewhere(), "size": (300, 5, 300), "yaw": rolls.uniform(0, 180)} for _ in range(30))
    )
    crates, aims = [somewhere() for _ in range(20)], [somewhere() for _ in range(300)]
    landings = []
    for together in (1, 300):
        place = Range(yard)
        for at in crates:
            place.scene.spawn("crate", at, Box((150, 150, 150)), yaw=30, surface="wood")
        for at in aims[:10]:
            place.target(*at[:2])
        for first in range(0, 300, together):
            short = attrs.evolve(BULLET, range=5000, radius=2)
            place.shoot(
                short, directions=[(x, y, z - 150) for x, y, z in aims[first : first + together]], then=0.1
            )
        landings.append(sorted((cue.surface, cue.location) for cue in place.seen))
    assert landings[0] == landings[1]
    assert {surface for surface, _ in landings[0]} == {"default", "dirt", "flesh", "wood"}


def test_a_crowd_of_bullets_meets_a_thing_that_has_just_been_put_there():
    place = Range(OPEN)
    place.shoot(attrs.evolve(STRAIGHT, speed=1000), directions=[(1, 0, 0)] * 40, then=0.2)
    place.scene.spawn("crate", (500, 0, CHEST), Box((50, 50, 50)), surface="wood")
    place.world.advance(0.5)
    assert [cue.surface for cue in place.seen] == ["wood"] * 40


def test_a_renderer_sees_a_bullet_move_evenly_whatever_its_substep():
    place = Range(OPEN)
    place.shoot(attrs.evolve(STRAIGHT, speed=600, substep=0.05))
    for tick in range(1, 10):
        place.world.advance(1 / 60)
        (seen,) = Bullets.of(place.scene).in_flight()
        assert (*seen.position, seen.distance) == pytest.approx((10 * tick, 0, CHEST, 10 * tick))
        assert (seen.shooter, seen.cosmetic) == (place.shooter, False)


def test_a_renderer_sees_even_a_point_blank_shot_once():
    place = Range(WALL)
    place.shoot(STRAIGHT, origin=(1900, 0, CHEST), then=1 / 60)
    bullets = Bullets.of(place.scene)
    assert [seen.position for seen in bullets.in_flight()] == [pytest.approx((2000, 0, CHEST))]
    place.world.advance(1 / 60)
    assert bullets.in_flight() == []


def test_bullets_do_not_follow_the_match_to_another_level():
    place = Range(level(name="first"), WALL)
    target = place.target(500)
    target.on_change(Vitals.health, lambda old, new: place.scene.travel("range"))
    place.shoot(STRAIGHT, directions=[(1, 0, 0), (1, 0.2, 0)], then=0.5)
    assert place.scene.level is WALL
    assert [cue.surface for cue in place.seen] == ["flesh"]


def test_a_listener_that_raises_lets_no_other_bullet_through_a_wall():
    place = Range(level(wall(1000)))
    target = place.target(500)
    target.on_change(Vitals.health, lambda old, new: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        place.shoot(directions=[(1, 0, 0), (1, 0.2, 0)], then=0.1)
    assert [cue.surface for cue in place.seen] == ["flesh", "brick"]


def test_a_hit_can_fire_another_shot():
    place = Range(WALL)
    target = place.target(500)
    target.on_change(Vitals.health, lambda old, new: place.shoot(origin=(600, 0, CHEST)))
    place.shoot(then=0.1)
    assert [cue.surface for cue in place.seen] == ["flesh", "brick"]


def test_the_rest_of_a_volley_flies_on_past_what_its_first_pellet_destroyed():
    place = Range(level(wall(1000)))
    target = place.target(500)
    target.on_change(Vitals.health, lambda old, new: target.despawn())
    place.shoot(directions=[(1, 0, 0)] * 20, then=0.1)
    assert [cue.surface for cue in place.seen] == ["flesh"] + ["brick"] * 19


class Winged(Avatar):
    @staticmethod
    def hitboxes(radius, half_height, eye, yaw):
        return (Hitbox("wing", Ball(30), (0, 250, CHEST)),)


@pytest.mark.parametrize("together", [1, 40])
def test_a_hitbox_far_outside_the_capsule_is_hit_by_one_bullet_as_by_a_crowd(together):
    place = Range(OPEN)
    bird = place.world.spawn("bird", [Vitals(max_health=1000, health=1000), Winged])
    place.scene.pawn(bird).teleport((1000, -250, 0))
    place.world.advance(0.2)
    place.shoot(attrs.evolve(STRAIGHT, speed=1000), directions=[(1, 0, 0)] * together, then=1.5)
    assert lost(bird) == 10 * together
