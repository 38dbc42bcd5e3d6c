import math
import random

import pytest

import gas
from gas.scene import Avatar, Ball, Box, Capsule, Levels, Ramp, Scene
from tests.scene.grounds import alone, box, join, level, on_the_course, pawn_of, tap

WALL = box((500, 0, 100), (20, 400, 200), surface="brick")


def scene_of(text=""):
    return Scene.of(gas.World(space=Levels(level(text))))


def test_a_trace_gives_point_normal_distance_and_surface():
    contact = scene_of(WALL).trace((0, 0, 50), (1000, 0, 50))
    assert contact == gas.scene.Contact((490, 0, 50), (-1, 0, 0), 490, None, None, "brick")
    assert contact.hit == gas.Hit(None, (490, 0, 50), (-1, 0, 0), "brick")


@pytest.mark.parametrize(("shape", "distance"), [(Ball(10), 480), (Capsule(30, 40), 460)])
def test_a_sweep_stops_its_radius_short(shape, distance):
    contact = scene_of(WALL).sweep(shape, (0, 0, 100), (1000, 0, 100))
    assert contact.distance == pytest.approx(distance, abs=1e-6)
    assert contact.point[0] == pytest.approx(490)
    assert contact.normal == (-1, 0, 0)


def test_a_line_in_pieces_cannot_slip_through_a_thin_wall():
    scene = scene_of(box((500, 0, 100), (1, 400, 200)))
    for gap in (0.001, 0.05, 0.5, 0.99, 2):
        assert scene.trace((0, 0, 50), (499.5 - gap, 0, 50)) is None
        assert scene.trace((499.5 - gap, 0, 50), (2000, 0, 50)).distance == pytest.approx(gap)


def test_a_slanting_line_cannot_either_however_large_the_wall_or_the_level():
    chance = random.Random(0)
    posts = "".join(box((-100 - 7 * number, number, 100), (5, 5, 200)) for number in range(600))
    scene = scene_of(box((500, 0, 5000), (1, 20_000, 10_000)) + posts)
    for _ in range(300):
        start = (499.5 - chance.choice([0.5, 3, 10]), chance.uniform(-4000, 4000), chance.uniform(2000, 8000))
        end = (900, start[1] + chance.uniform(-1500, 1500), start[2] + chance.uniform(-1500, 1500))
        assert scene.trace(start, end).point[0] == pytest.approx(499.5)
    assert scene.trace((0, 500, 50), (-9000, 500, 50)).point[0] == -97.5 - 7 * 498


def test_a_line_that_just_misses_an_edge_hits_what_is_behind():
    scene = scene_of(WALL + box((900, 0, 500), (20, 400, 1000)))
    assert scene.trace((0, 0, 200.1), (1000, 0, 200.1)).distance == pytest.approx(890)


def test_ramps_and_stairs_rise_along_their_yaw():
    size = (400, 100, 200)
    scene = scene_of(box((0, 500, 100), size, "ramp", yaw=90) + box((500, 0, 100), size, "stairs", steps=4))
    ramp = scene.trace((0, 600, 500), (0, 600, -10))
    assert ramp.point[2] == pytest.approx(150)
    assert ramp.normal == pytest.approx((0, -1 / math.sqrt(5), 2 / math.sqrt(5)))
    assert [scene.trace((x, 0, 500), (x, 0, -10)).point[2] for x in (350, 450, 550, 650)] == [
        50,
        100,
        150,
        200,
    ]


def test_a_solid_blocks_only_its_channels():
    scene = scene_of(box((500, 0, 100), (2, 400, 200), blocks=["move", "shot"]))
    bush = scene.spawn("bush", (700, 0, 100), Ball(50), blocks=["sight"])
    line = (0, 0, 100), (1000, 0, 100)
    assert scene.trace(*line, "shot").distance == 499
    assert scene.trace(*line, "sight").actor is bush.actor
    assert scene.sweep(Ball(5), *line, "sight").distance == pytest.approx(645)
    with pytest.raises(gas.GasError, match="did you mean 'sight'"):
        scene.trace(*line, "site")


@pytest.mark.parametrize("shape", [Box((50, 50, 50)), Ball(25), Capsule(25, 60), Ramp((100, 50, 50))])
def test_things_of_every_shape_are_hit_unless_ignored(shape):
    scene = scene_of(WALL)
    thing = scene.spawn("thing", (200, 0, 100), shape, surface="tin")
    line = (0, 0, 100), (1000, 0, 100)
    for contact in (scene.trace(*line), scene.sweep(Ball(1), *line), scene.sweep(Capsule(1, 2), *line)):
        assert (contact.actor, contact.surface) == (thing.actor, "tin")
        assert contact.point[0] == pytest.approx(200 if isinstance(shape, Ramp) else 175, abs=4.5)
    assert scene.trace(*line, ignore=[thing.actor]).surface == "brick"
    assert scene.overlaps(Ball(30), (160, 0, 90))
    assert not scene.overlaps(Ball(30), (160, 0, 90), ignore=[thing.actor])


def test_a_shot_meets_a_body_part_of_the_player_and_movement_her_capsule():
    hero, pawn = alone("west", Levels(level()))
    scene = Scene.of(hero)

    def part_at(z, y=0, channel="shot"):
        contact = scene.trace((500, y, z), (-500, y, z), channel)
        return contact and (contact.actor, contact.part)

    assert [part_at(z) for z in (162, 120, 40)] == [(hero, "head"), (hero, "torso"), (hero, "legs")]
    assert part_at(100, y=30) is None
    assert part_at(100, y=30, channel="move") == (hero, None)
    assert scene.trace((500, 0, 100), (-500, 0, 100), ignore=[hero]) is None

    tap(hero, "prone")
    hero.world.advance(1)
    assert part_at(120) is None
    assert scene.trace((-115, 0, 500), (-115, 0, 0)).part == "legs"
    assert pawn.bounds()[0][0] < -156


def test_the_grid_finds_what_a_search_of_everything_finds():
    scene, chance = scene_of(), random.Random(0)

    def anywhere():
        return (chance.uniform(-4000, 4000), chance.uniform(-4000, 4000), chance.uniform(50, 150))

    things = [scene.spawn("ball", anywhere(), Ball(chance.uniform(10, 300))) for _ in range(300)]
    for thing in things[:30]:
        thing.place(anywhere())
    scene.world.advance(0.5)
    for _ in range(50):
        start, end = anywhere(), anywhere()
        assert scene.near(start, 600) == [it.actor for it in things if math.dist(it.position, start) <= 600]
        if (contact := scene.trace(start, end)) and contact.distance:
            before = gas.scene.vectors.lerp(start, contact.point, 0.999)
            assert all(math.dist(it.position, before) > it.shape.radius for it in things)


def test_the_boxes_of_still_things_are_kept_until_one_changes():
    scene = scene_of()
    crate = scene.spawn("crate", (0, 0, 50), Box((100, 100, 100)))
    still, moving = scene.boxes("shot")
    assert (still, moving) == ({crate: ((-50, -50, 0), (50, 50, 100))}, {})
    assert scene.trace((0, 0, 500), (0, 0, -9), among=[crate]).actor is crate.actor
    assert scene.trace((0, 0, 500), (0, 0, -9), among=scene.level.solids).surface == "concrete"
    scene.world.advance(1)
    assert scene.boxes("shot")[0] is still

    crate.set_blocks(["move"])
    assert scene.boxes("shot") == ({}, {})


@pytest.mark.parametrize("rtt", [0, 0.15])
def test_the_server_can_look_back_to_what_a_player_saw(rtt):
    seen = []

    class Look(gas.Ability):
        async def activate(self):
            scene = Scene.of(self.owner)
            pawn = next(it for it in scene.pawns if it.controller.name == "bob")
            x, y, _ = pawn.position_before(scene.rewind_for(self.owner))
            hit = scene.trace((x, y + 200, 120), (x, y - 200, 120), rewind=scene.rewind_for(self.owner))
            seen.append((x, hit.part))

    lab = gas.Lab(rtt=rtt, space=on_the_course())
    alice, bob = join(lab, start="crate", abilities=[Look]), join(lab, "bob")
    bob.client.steer(forward=1)
    lab.run(1)
    alice.client.activate(Look)
    lab.run(0.3)
    assert seen[1] == (pytest.approx(seen[0][0], abs=0.5), "torso")


def test_looking_back_is_bounded():
    asked = []

    class Ask(gas.Ability):
        net = "server"

        async def activate(self):
            asked.append(Scene.of(self.owner).rewind_for(self.owner, most=0.2))

    lab = gas.Lab(rtt=0.8, space=on_the_course())
    join(lab, abilities=[Ask]).client.activate(Ask)
    lab.run(1)
    assert asked == [pytest.approx(0.3)]


def aiming(targeting):
    class Aim(gas.Ability):
        found = []

        async def activate(self):
            self.found.append(await self.wait_target(targeting))

    return Aim


@pytest.mark.parametrize(("wall", "actors"), [("", ["bob"]), (WALL, [])])
def test_a_line_is_aimed_along_the_view_and_stopped_by_the_level(wall, actors):
    ability = aiming(gas.Line(range=2000, tolerance=20))
    lab = gas.Lab(rtt=0.1, space=Levels(level(wall)))
    alice = join(lab, start="west", abilities=[ability])
    lab.join("bob", [Avatar(start="east")])
    alice.client.activate(ability)
    lab.settle()
    assert [[actor.name for actor in data.actors] for data in ability.found] == [actors, actors]
    assert ability.found[1].hits[0].part == ("head" if actors else None)


def test_a_ground_point_is_on_the_floor_that_she_looks_at():
    ability = aiming(gas.GroundPoint(range=1000))
    hero, _ = alone("west", Levels(level()))
    hero.give(ability)
    hero.steer(pitch=-45)
    hero.activate(ability)
    assert ability.found[0].point == pytest.approx((160, 0, 0), abs=0.1)


@pytest.mark.parametrize("targeting", [gas.Sphere(radius=1100), gas.Cone(range=1100, angle=20)])
def test_a_sphere_and_a_cone_find_players_by_their_pawns(targeting):
    ability = aiming(targeting)
    hero, _ = alone("west", Levels(level()))
    other = hero.world.spawn("other", [Avatar(start="east")])
    hero.give(ability)
    hero.activate(ability)
    assert ability.found[0].actors == (other,)
    assert pawn_of(other).controller is other


@pytest.mark.parametrize("start", [(0, 0), (0, 0, math.nan), (math.inf, 0, 0)])
def test_a_query_from_no_place_is_refused(start):
    with pytest.raises(gas.UsageError, match="two finite points"):
        scene_of().trace(start, (0, 0, 0))
