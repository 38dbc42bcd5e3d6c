"""What falls: a pawn that dashes or is pushed past a ledge, and one that nobody possesses."""

import pytest

import gas
from attributes import Tags
from gas.scene import Avatar, Box, Handling, Levels, Route, Scene, unpossessed
from tests.scene.grounds import alone, box, corrections, join, level, pawn_of, ticks

LEDGE = box((0, 2000, 150), (400, 400, 300))
TOP = (100, 2000, 300)


def on_the_ledge(at=TOP):
    hero, pawn = alone("west", Levels(level(LEDGE)))
    pawn.teleport(at, 0)
    hero.world.advance(0.1)
    return hero, pawn


@pytest.mark.parametrize(
    "go",
    [
        lambda pawn: pawn.dash((900, 0, 0), 1.5),
        lambda pawn: pawn.push((900, 0, 0), 1.5),
        lambda pawn: pawn.knock_back((0, 2000, 300), 900, 1.5, curve=None),
        lambda pawn: pawn.dash_to((1000, 2000, 300), 1.5, gravity=True),
    ],
)
def test_motion_along_the_ground_falls_past_a_ledge_lands_and_goes_on(go):
    hero, pawn = on_the_ledge()
    go(pawn)
    landings = []
    hero.on_event(Tags.LANDED, lambda event: landings.append(event.magnitude))
    seen = [(pawn.grounded, hero.has_tag(Tags.FALLING), pawn.path) for _ in ticks(hero, 1.4)]
    assert [seen[at][:2] for at in (3, 40, -1)] == [(True, False), (False, True), (True, False)]
    assert all(path for _, _, path in seen)
    assert landings == [pytest.approx(750, abs=20)]
    hero.world.advance(0.3)
    assert pawn.position == pytest.approx((1000, 2000, 0), abs=3)


@pytest.mark.parametrize(
    "go",
    [
        lambda pawn: pawn.dash((900, 0, 0), 1, gravity=False),
        lambda pawn: pawn.dash_to((1000, 2000, 300), 1),
        lambda pawn: pawn.pull((1000, 2000, 300), 1),
    ],
)
def test_motion_without_gravity_crosses_a_gap(go):
    hero, pawn = on_the_ledge()
    go(pawn)
    hero.world.advance(0.9)
    assert pawn.position == pytest.approx((910, 2000, 300), abs=15)


@pytest.mark.parametrize(("gravity", "drop"), [(None, 0), (True, 171)])
def test_a_dash_in_the_air_keeps_its_height_unless_it_asks_for_gravity(gravity, drop):
    hero, pawn = on_the_ledge((1000, 0, 1000))
    height = pawn.position[2]
    pawn.dash((600, 0, 0), 0.6, gravity=gravity)
    hero.world.advance(0.5)
    assert height - pawn.position[2] == pytest.approx(drop, abs=2)


@pytest.mark.parametrize("is_stopped", [False, True])
def test_a_fall_keeps_its_speed_when_the_dash_ends(is_stopped):
    hero, pawn = on_the_ledge()
    travel = pawn.dash((600, 0, 0), 0.6, exit_velocity=(100, 0, 0))
    speeds = [pawn.velocity[2] for _ in ticks(hero, 0.5)]
    if is_stopped:
        travel.stop()
    speeds += [pawn.velocity[2] for _ in ticks(hero, 0.2)]
    assert speeds == sorted(speeds, reverse=True)
    assert pawn.velocity[0] == pytest.approx(0 if is_stopped else 100)


class Slide(gas.Ability):
    async def activate(self):
        await pawn_of(self.owner).dash((900, 0, 0), 1.5, curve="ease_out")


def test_a_slide_off_a_ledge_is_predicted():
    lab = gas.Lab(rtt=0.2, space=Levels(level(LEDGE)))
    alice = join(lab, start="west", abilities=[Slide])
    pawn_of(alice.server).teleport(TOP)
    lab.run(0.6)
    alice.client.activate(Slide)
    lab.run(1.3)
    assert (pawn_of(alice.client).position[2], pawn_of(alice.client).path) == (
        pytest.approx(0, abs=1),
        "dash",
    )
    lab.run(0.7)
    assert corrections(alice) == 0


def test_a_pawn_left_in_a_jump_lands_on_every_machine_and_then_makes_no_moves(monkeypatch):
    lab = gas.Lab(rtt=0.1, space=Levels(level()))
    alice, bob = join(lab, start="west"), join(lab, "bob", "east")
    alice.client.steer(forward=1, yaw=90)
    lab.run(0.5)
    alice.client.press("jump")
    lab.run(0.4)
    pawn = pawn_of(alice.server)
    _, y, z = pawn.position
    Scene.of(alice.server).possess(alice.server, None)
    lab.run(1.5)
    assert z > 50
    assert (pawn.grounded, pawn.position[2]) == (True, pytest.approx(0, abs=1))
    assert pawn.position[1] > y + 200
    for player in (alice, bob):
        (copy,) = (it for it in Scene.of(player.world).pawns if it.controller is None)
        assert copy.position == pytest.approx(pawn.position, abs=0.5)
    monkeypatch.setattr(unpossessed, "advance", lambda *_: pytest.fail("a pawn at rest made a move"))
    lab.run(0.2)


@pytest.mark.parametrize(
    "change",
    [
        lambda floor, pawn: floor.actor.despawn(),
        lambda floor, pawn: floor.set_blocks(()),
        lambda floor, pawn: pawn.teleport((1500, 0, 300)),
        lambda floor, pawn: floor.follow(Route([(0, 1000, 400), (0, 3000, 400)], speed=1000)),
    ],
    ids=["despawned", "no longer solid", "teleported", "swept off by a wall"],
)
def test_a_pawn_that_has_been_left_falls_when_it_loses_its_floor(change):
    hero, pawn = alone("west", Levels(level(box((0, 1500, 400), (1000, 50, 800)))))
    scene = Scene.of(hero)
    floor = scene.spawn("floor", (0, 1000, 400), Box((300, 300, 20)))
    pawn.teleport((0, 1000, 411))
    hero.world.advance(0.2)
    scene.possess(hero, None)
    hero.world.advance(0.5)
    assert pawn.position[2] == pytest.approx(410, abs=1)
    change(floor, pawn)
    hero.world.advance(2.5)
    assert pawn.position[2] == pytest.approx(0, abs=1)


def test_a_pawn_left_over_the_void_stops_below_the_level():
    hero, pawn = on_the_ledge((9000, 0, 0))
    Scene.of(hero).possess(hero, None)
    hero.world.advance(5)
    assert -2200 < pawn.position[2] < -2000


class Feather(Avatar):
    handling = Handling(gravity=100)


def test_a_pawn_that_has_been_left_goes_on_falling_at_its_own_rate_after_a_load():
    world, loaded = (gas.World(space=Levels(level())) for _ in range(2))
    hero = world.spawn("hero", [Feather])
    pawn = pawn_of(hero)
    pawn.teleport((0, 0, 1000))
    Scene.of(world).possess(hero, None)
    world.advance(1)
    loaded.load(world.save(), gas.Catalog(Feather))
    for each in (world, loaded):
        each.advance(1)
        assert Scene.of(each).pawns[0].position[2] == pytest.approx(800, abs=1)
