"""Dashes, blinks and pushes, which a walker and a pawn share."""

import math

import pytest

import gas
from gas.topdown import Map, Walker


class Flat:
    """A map in centimetres, with a wall at x = 600."""

    def __init__(self):
        self.space, self.parts = Map([((600, -2000), (600, 2000))]), [Walker((0, 0), speed=500, radius=34)]

    body = staticmethod(Walker.of)

    def vector(self, x, y):
        return (x, y)


class Solid:
    def __init__(self, folder):
        scene = pytest.importorskip("gas.scene", exc_type=gas.UsageError)
        (folder / "hall.toml").write_text(
            """version = 1
            box = [{ at = [0, 0, -50], size = [8000, 8000, 100] }, { at = [650, 0, 200], size = [100, 4000, 400] }]
            spawn = [{ at = [0, 0, 0] }]"""
        )
        self.space, self.parts = scene.Levels(scene.load_level(folder / "hall.toml")), [scene.Avatar]
        self.body = lambda actor: scene.Scene.of(actor).pawn(actor)

    def vector(self, x, y):
        return (x, y, 0)


@pytest.fixture(params=["walker", "pawn"])
def ground(request, tmp_path):
    return Flat() if request.param == "walker" else Solid(tmp_path)


def doing(ground, motion, rtt=0.2, **fields):
    """Ann has an ability that awaits the motion. The list gets what that gave, on each machine."""
    results = []

    async def activate(self):
        results.append(await motion(ground.body(self.owner), self))

    ability = type("Move", (gas.Ability,), {"activate": activate, **fields})
    lab = gas.Lab(space=ground.space, rtt=rtt)
    ann = lab.join("ann", ground.parts, [ability])
    lab.run(0.5)
    return lab, ann, ability, results


def corrections(lab):
    return sum(event.kind == "move.correct" for event in lab.trace)


def place(ground, actor):
    return pytest.approx(ground.body(actor).position[:2], abs=1)


def test_a_dash_is_predicted_has_a_velocity_and_ends_when_its_time_is_up(ground):
    lab, ann, move, results = doing(ground, lambda body, _: body.dash(ground.vector(400, 0), 0.2))
    ann.client.activate(move)
    lab.run(0.1)
    assert place(ground, ann.client) == (200, 0)
    assert ground.body(ann.client).velocity[0] == pytest.approx(2000, abs=1)
    lab.run(0.1)
    assert results == [True]
    lab.run(1)
    assert place(ground, ann.client) == (400, 0)
    assert place(ground, ann.server) == (400, 0)
    assert (results, corrections(lab), lab.check()) == ([True, True], 0, [])


@pytest.mark.parametrize(
    ("curve", "halfway"), [("ease_in", 100), ("ease_out", 300), (gas.Curve({0: 0, 0.5: 0.9, 1: 1}), 360)]
)
def test_a_curve_sets_the_pace(ground, curve, halfway):
    lab, ann, move, _ = doing(ground, lambda body, _: body.dash(ground.vector(400, 0), 0.2, curve=curve))
    ann.client.activate(move)
    lab.run(0.1)
    assert (halfway, 0) == place(ground, ann.client)


def test_an_exit_velocity_carries_it_on(ground):
    out = ground.vector(0, 600)
    lab, ann, move, _ = doing(
        ground, lambda body, _: body.dash(ground.vector(200, 0), 0.1, exit_velocity=out)
    )
    ann.client.activate(move)
    lab.run(2)
    assert 30 < ground.body(ann.server).position[1] < 120
    assert corrections(lab) == 0


@pytest.mark.parametrize("kind", ["dash", "blink", "push"])
def test_a_wall_stops_it(ground, kind):
    seconds = [] if kind == "blink" else [1]
    lab, ann, move, results = doing(
        ground, lambda body, _: getattr(body, kind)(ground.vector(2000, 0), *seconds)
    )
    ann.client.activate(move)
    lab.run(0.4)
    assert results[:1] == [False]
    lab.run(1)
    assert place(ground, ann.server) == (566, 0)
    assert (results, corrections(lab)) == ([False, False], 0)


def test_a_dash_slides_along_a_wall_that_it_grazes(ground):
    lab, ann, move, results = doing(ground, lambda body, _: body.dash(ground.vector(700, 1400), 0.5))
    ann.client.activate(move)
    lab.run(1)
    assert (place(ground, ann.server) == (566, 1400), results) == (True, [True, True])


def test_a_cancel_stops_it_at_the_same_place_on_both_sides(ground):
    lab, ann, move, results = doing(ground, lambda body, _: body.dash(ground.vector(0, 1000), 1))
    ann.client.activate(move)
    lab.run(0.3)
    ann.client.cancel(move)
    lab.run(2)
    assert place(ground, ann.server) == (0, 300)
    assert (results, corrections(lab)) == ([], 0)


def test_a_rejected_dash_is_taken_back(ground):
    lab, ann, move, _ = doing(
        ground, lambda body, _: body.dash(ground.vector(0, 500), 0.5), blocked_tags="Stuck"
    )
    ann.client.activate(move)
    ann.server.add_tag("Stuck")
    lab.run(2)
    assert place(ground, ann.client) == (0, 0)


def test_nobody_draws_the_way_of_a_blink(ground):
    lab, ann, move, _ = doing(ground, lambda body, _: body.blink(ground.vector(0, 900)))
    ben, seen = lab.join("ben"), set()
    copy = next(it for it in ben.world.actors if it.name == "ann")
    ann.client.activate(move)
    for _ in range(60):
        lab.step()
        seen.add(round(ground.body(copy).drawn[1] / 10))
    assert seen == {0, 90}


def test_a_pull_and_a_knock_back_go_by_another_place(ground):
    lab, ann, *_ = doing(ground, None)
    body = ground.body(ann.server)
    body.pull(ground.vector(0, 1000), 0.2, within=100)
    lab.run(1)
    assert place(ground, ann.client) == (0, 900)
    body.knock_back(ground.vector(300, 900), 250, 0.2)
    lab.run(1)
    assert place(ground, ann.client) == (-250, 900)


def test_a_push_takes_over_from_a_dash_and_no_dash_gets_out_of_one(ground):
    async def twice(body, ability):
        body.push(ground.vector(0, -300), 0.3)
        await ability.wait(0.1)
        async with ability.prediction_window():
            dash = body.dash(ground.vector(0, 900), 0.1)
        return await dash

    lab, ann, move, results = doing(ground, twice)
    ann.client.activate(move)
    lab.run(1)
    assert (place(ground, ann.server) == (0, -300), results, corrections(lab)) == (True, [False, False], 0)


def test_an_ability_that_waits_on_another_is_woken_if_that_one_despawns(ground):
    world, results = gas.World(space=ground.space), []
    victim = world.spawn("victim", ground.parts)

    class Shove(gas.Ability):
        async def activate(self):
            results.append(await ground.body(victim).push(ground.vector(0, 500), 1))

    world.spawn("bully", abilities=[Shove]).activate(Shove)
    world.advance(0.2)
    victim.despawn()
    world.advance(0.1)
    assert results == [False]


def test_a_root_ends_a_dash_but_not_a_push():
    world = gas.World(space=Map())
    walker = Walker.of(world.spawn("ann", [Walker]))
    walker.dash((10, 0), 1)
    world.advance(0.5)
    walker.owner.add_tag("State.Rooted")
    world.advance(1)
    walker.push((0, 2), 0.1)
    world.advance(1)
    assert walker.position == pytest.approx((5, 2))


def test_a_pawns_path_has_a_velocity_and_can_leave_it_moving(tmp_path):
    ground = Solid(tmp_path)
    world = gas.World(space=ground.space)
    pawn = ground.body(world.spawn("ann", ground.parts))
    pawn.follow_path("vault", [(0, 0, 100), (0, 200, 100)], 0.5, exit_velocity=(0, 300, 200))
    world.advance(0.4)
    assert pawn.velocity == pytest.approx((0, 600, 0), abs=1)
    world.advance(0.1)
    assert math.dist(pawn.velocity, (0, 300, 200)) < 1


def test_a_push_goes_on_after_an_outage_in_its_middle(ground):
    lab = gas.Lab(rtt=0.1, space=ground.space)
    ann = lab.join("ann", ground.parts)
    ground.body(ann.server).push(ground.vector(0, 300), seconds=0.6)
    lab.run(0.05)
    lab.outage(0.8)
    lab.run(3)
    assert [ground.body(it).position[1] for it in (ann.server, ann.client)] == pytest.approx(
        [300, 300], abs=1
    )


def test_a_walker_that_is_doing_nothing_opens_no_window():
    class Idler(Walker):
        def doing(self):
            return []

    lab = gas.Lab(space=Map())
    lab.join("ann", [Idler])
    lab.run(0.2)
    assert lab.trace.select(kind="key.open") == []


@pytest.mark.parametrize("kind", ["dash", "blink"])
def test_it_goes_to_the_aim_from_a_walk_with_no_correction(ground, kind):
    async def to_the_aim(body, ability):
        target = await ability.wait_target(gas.GroundPoint(range=2000))
        return await (body.dash_to(target, 0.2) if kind == "dash" else body.blink_to(target))

    lab, ann, ability, results = doing(ground, to_the_aim)
    ann.client.steer(forward=1)
    lab.run(0.2)
    ann.client.steer(forward=0)
    ann.client.aim = ground.vector(-300, 400)
    ann.client.activate(ability)
    lab.run(1)
    assert ground.body(ann.server).position[:2] == pytest.approx((-300, 400), abs=1)
    assert (results, corrections(lab)) == ([True, True], 0)


def test_a_dash_to_an_actor_stops_short_of_it(ground):
    world = gas.World(space=ground.space)
    hero, foe = (world.spawn(name, ground.parts) for name in ("hero", "foe"))
    ground.body(foe).teleport(ground.vector(0, 500))
    world.advance(0.1)
    ground.body(hero).dash_to(foe, 0.2, within=100)
    world.advance(0.5)
    assert ground.body(hero).position[:2] == pytest.approx((0, 400), abs=1)


def test_a_pawns_dash_to_a_place_a_step_higher_keeps_to_the_ground(tmp_path):
    ground = Solid(tmp_path)
    world = gas.World(space=ground.space)
    pawn = ground.body(world.spawn("hero", ground.parts))
    world.advance(0.1)
    pawn.dash_to((0, 500, 20), 0.4)
    world.advance(0.3)
    assert pawn.position[1:] == pytest.approx((375, 0), abs=2)
