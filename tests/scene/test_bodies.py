import math

import pytest

import gas
from gas.scene import Ball, Bone, Box, Hinge, Levels, Route, Scene
from gas.scene.vectors import inverse, rotate, sub
from tests.scene.grounds import alone, box, join, level, ticks

CRATE = Box((60, 60, 60))


def scene_of(text=""):
    return Scene.of(gas.World(space=Levels(level(text))))


def copy_of(thing, player):
    return Scene.of(player.world).thing(player.world._runtime.actors.front(thing.actor.id))


def door_in(scene, yaw=0):
    return scene.spawn(
        "door", (300, 0, 106), Box((6, 100, 210)), yaw=yaw, mass=30, hinge=Hinge((0, -50, 0), -20, 90)
    )


def test_a_body_falls_as_gravity_says_and_comes_to_rest():
    scene = scene_of()
    crate = scene.spawn("crate", (0, 0, 1000), CRATE, mass=10)
    scene.world.advance(1)
    assert crate.position[2] == pytest.approx(1000 - 490, abs=12)
    scene.world.advance(6)
    assert crate.position[2] == pytest.approx(30, abs=0.5)
    assert crate.velocity == (0, 0, 0)


def test_an_impulse_gives_its_velocity_and_a_fast_body_stays_this_side_of_a_wall():
    scene = scene_of(box((800, 0, 500), (2, 2000, 1000)))
    ball = scene.spawn("ball", (0, 0, 300), Ball(10), mass=2)
    ball.weightless = True
    ball.push((16_000, 0, 0))
    assert ball.velocity == pytest.approx((8000, 0, 0))
    scene.world.advance(0.5)
    assert ball.position[0] < 800
    assert ball.position[2] == pytest.approx(300, abs=1)


def test_clients_follow_a_body_while_it_moves_and_at_rest_it_costs_nothing():
    lab = gas.Lab(rtt=0.1, loss=0.1, space=Levels(level()))
    alice = join(lab, start="east")
    crate = Scene.of(alice.server).spawn("crate", (0, 0, 300), CRATE, mass=10)
    crate.push((3000, 1000, 0), at=(0, 0, 320))
    lab.run(0.5)
    seen, heights = copy_of(crate, alice), set()
    for _ in range(20):
        lab.step()
        heights.add(seen.position[2])
    assert len(heights) >= 15

    lab.run(8)
    assert seen.position == pytest.approx(crate.position, abs=0.01)
    assert seen.rotation == pytest.approx(crate.rotation, abs=1e-4)
    sent = len(alice.down.messages)
    lab.run(3)
    assert len(alice.down.messages) == sent
    assert copy_of(crate, join(lab, "late", "west")).position == seen.position


@pytest.mark.parametrize("yaw", [0, 130])
def test_a_door_swings_about_its_hinge_within_its_limits(yaw):
    scene = scene_of()
    door = door_in(scene, yaw)
    pivot = gas.scene.vectors.add(door.position, rotate((0, -50, 0), door.rotation))
    door.swing(60, speed=120)
    scene.world.advance(0.25)
    assert door.angle == pytest.approx(30, abs=2)
    scene.world.advance(1)
    assert door.angle == pytest.approx(60, abs=0.5)
    assert math.dist(door.position, pivot) == pytest.approx(50, abs=0.2)

    for push, limit in ((-1, 90), (1, -20)):
        door.push(rotate((push * 8000, 0, 0), door.rotation))
        angles = [door.angle for _ in range(120) if not scene.world.advance(1 / 60)]
        assert (max if limit > 0 else min)(angles) == pytest.approx(limit, abs=5)


def test_a_locked_door_does_not_give():
    scene = scene_of()
    door = door_in(scene)
    door.lock()
    door.push((-20_000, 0, 0))
    door.swing(90, 90)
    scene.world.advance(1)
    assert door.angle == pytest.approx(0, abs=0.01)

    door.lock(False)
    door.push((-2000, 0, 0))
    scene.world.advance(1)
    assert door.angle > 10


def test_a_shut_door_stops_a_pawn_and_an_open_one_does_not():
    hero, pawn = alone("west", Levels(level()))
    door = door_in(Scene.of(hero))
    hero.steer(forward=1)
    hero.world.advance(1)
    assert pawn.position[0] == pytest.approx(297 - 34, abs=1)

    door.swing(90, 90)  # towards her
    assert not any(
        Scene.of(hero).overlaps(gas.scene.Capsule(28, 80), (*pawn.position[:2], 90), ignore=[hero])
        for _ in ticks(hero, 3)
    )
    assert pawn.position[0] > 400


def test_a_body_rides_a_platform_and_falls_when_that_goes():
    scene = scene_of()
    lift = scene.spawn("lift", (0, 0, 100), Box((300, 300, 20)))
    crate = scene.spawn("crate", (0, 0, 141), CRATE, mass=10)
    scene.world.advance(4)
    lift.follow(Route([(0, 0, 400)], speed=100))
    assert lift.arrival == pytest.approx(3.1)
    scene.world.advance(8)
    assert (lift.arrival, lift.position) == (0, (0, 0, 400))
    assert crate.position[2] == pytest.approx(440, abs=1)

    lift.actor.despawn()
    scene.world.advance(3)
    assert crate.position[2] == pytest.approx(30, abs=1)


def test_a_body_that_falls_out_of_the_level_stops_and_can_be_put_back():
    scene = scene_of()
    crate = scene.spawn("crate", (6000, 0, 0), CRATE, mass=10)
    scene.world.advance(10)
    assert -2200 < crate.position[2] < -2000
    crate.place((0, 0, 200))
    scene.world.advance(3)
    assert crate.position[2] == pytest.approx(30, abs=1)


def test_a_door_cannot_be_taken_off_its_hinge():
    with pytest.raises(gas.UsageError, match="hangs on its hinge"):
        door_in(scene_of()).place((0, 0, 0))


def test_only_the_authority_moves_things():
    lab = gas.Lab(space=Levels(level(box((300, 300, 30), (60, 60, 60), "body", name="crate"))))
    alice = join(lab, start="west")
    scene = Scene.of(alice.client)
    crate = next(it for it in scene.things if it.mass)
    for act in (
        lambda: crate.push((1, 0, 0)),
        lambda: crate.place((0, 0, 0)),
        lambda: scene.spawn("mine", (0, 0, 0)),
        lambda: scene.restart(alice.client),
        lambda: scene.travel("yard"),
        lambda: scene.pawn(alice.client).teleport((0, 0, 0)),
    ):
        with pytest.raises(gas.UsageError, match="only the authority"):
            act()


def leg():
    def bone(name, parent, z, **joint):
        return Bone(
            name=name, parent=parent, position=(0, 0, z), centre=(0, 0, -20), size=(12, 12, 40), **joint
        )

    return [
        bone("hips", None, 200),
        bone("thigh", "hips", 160, cone=30),
        bone("shin", "thigh", 120, hinge=(0, 100)),
    ]


def test_a_ragdoll_falls_in_one_piece_and_sleeps():
    scene = scene_of()
    doll = scene.ragdoll(leg(), velocity=(200, 0, 0))
    doll.push("hips", (0, 1000, 0))
    scene.world.advance(8)
    poses = doll.poses
    assert doll.asleep
    assert all(3 < position[2] < 30 for position, _ in poses.values())
    assert poses["hips"][0][0] > 80
    assert poses["hips"][0][1] > 20
    assert math.dist(poses["thigh"][0], poses["shin"][0]) == pytest.approx(40, abs=1)


@pytest.mark.parametrize(("push", "least", "most"), [(-600, 30, 105), (600, -6, 105)])
def test_a_knee_bends_one_way(push, least, most):
    scene = scene_of()
    doll = scene.ragdoll(leg())
    doll.push("shin", (push, 0, 0), at=(0, 0, 80))
    bends = []
    for _ in range(20):
        scene.world.advance(1 / 60)
        thigh, shin = doll.poses["thigh"][1], doll.poses["shin"][1]
        x, _, z = rotate(rotate((0, 0, -1), shin), inverse(thigh))
        bends.append(math.degrees(math.atan2(-x, -z)))
    assert min(bends) > -6
    assert least < max(bends) < most


def test_a_ragdoll_touches_nothing_of_the_game():
    scene = scene_of()
    crate = scene.spawn("crate", (0, 0, 30), CRATE, mass=0.1)
    scene.world.advance(3)
    before = crate.position
    doll = scene.ragdoll(leg())
    scene.world.advance(0.4)
    assert crate.position == before
    assert doll.poses["shin"][0][2] > 60
    assert scene.trace((0, 0, 500), (0, 0, 0)).actor is crate.actor
    doll.remove()
    doll.remove()


@pytest.mark.parametrize("pace", [8, 0.5])
def test_a_weightless_body_drifts_on_and_one_that_is_still_sleeps(pace):
    scene = scene_of()
    ball = scene.spawn("ball", (0, 0, 300), Ball(10), mass=2)
    ball.weightless = True
    ball.velocity = (pace, 0, 0)
    scene.world.advance(10)
    assert ball.position[0] == pytest.approx(10 * pace, rel=0.02)
    ball.velocity = (0, 0, 0)
    scene.world.advance(3)
    assert not scene._state._physics.awake


def crate_on_a_shuttle(stacked=False):
    lab = gas.Lab(rtt=0.1, space=Levels(level()))
    alice, scene = join(lab, start="west"), Scene.of(lab.server.world)
    shuttle = scene.spawn("shuttle", (0, 1000, 100), Box((800, 400, 20)))
    crates = [scene.spawn("crate", (0, 1000, z), CRATE, mass=10) for z in (141, 202)[: 1 + stacked]]
    lab.run(3)
    shuttle.follow(Route([(300, 1000, 100)], speed=60))
    lab.run(1.5)
    return lab, alice, shuttle, crates[-1]


@pytest.mark.parametrize("stacked", [False, True])
def test_a_body_is_drawn_in_its_place_on_a_moving_platform(stacked):
    lab, alice, shuttle, crate = crate_on_a_shuttle(stacked=stacked)
    for _ in range(30):
        lab.step()
        drawn = sub(copy_of(crate, alice).position, copy_of(shuttle, alice).position)
        assert drawn == pytest.approx(sub(crate.position, shuttle.position), abs=1)
    lab.run(6)
    assert copy_of(crate, alice).position == pytest.approx(crate.position, abs=0.1)


def test_a_body_is_not_drawn_sunk_into_a_lift_that_starts():
    lab = gas.Lab(rtt=0.1, space=Levels(level()))
    alice, scene = join(lab, start="west"), Scene.of(lab.server.world)
    lift = scene.spawn("lift", (0, 1000, 100), Box((300, 300, 20)))
    crate = scene.spawn("crate", (0, 1000, 141), CRATE, mass=10)
    lab.run(3)
    lift.follow(Route([(0, 1000, 600)], speed=200))
    for _ in range(60):
        lab.step()
        assert copy_of(crate, alice).position[2] - copy_of(lift, alice).position[2] > 36


def test_a_rewound_shot_finds_a_body_on_a_platform_where_it_was_drawn():
    lab, alice, _, crate = crate_on_a_shuttle()
    x, y, z = copy_of(crate, alice).position
    rewind = lab.server.world.time - alice.world.time + 0.1
    hit = Scene.of(lab.server.world).trace((x - 200, y, z), (x, y, z), rewind=rewind)
    assert hit.point[0] == pytest.approx(x - 30, abs=1.5)


def test_a_rider_who_leans_on_a_riding_body_is_not_corrected():
    lab = gas.Lab(rtt=0.2, space=Levels(level()))
    alice, scene = join(lab, start="west"), Scene.of(lab.server.world)
    shuttle = scene.spawn("shuttle", (0, 1000, 100), Box((800, 400, 20)))
    crate = scene.spawn("crate", (100, 1000, 161), Box((100, 100, 100)), mass=200)
    scene.pawn(alice.server).teleport((-200, 1000, 111), 0)
    lab.run(1)
    shuttle.follow(Route([(2000, 1000, 100)], speed=200))
    lab.run(1)
    alice.client.steer(forward=1)
    lab.run(1.5)
    assert crate.position[0] - scene.pawn(alice.server).position[0] == pytest.approx(84.5, abs=2)
    assert Scene.of(alice.client).corrections(alice.client) == 0
