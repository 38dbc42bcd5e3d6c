import math
from itertools import combinations, pairwise
from random import Random

import pytest

import gas
from gas._prediction import messages
from gas.topdown import Map, Placed, Spawn, Walker, Zone, line_of_sight
from tests.topdown.maps import WALL, box, clearance, clutter, crosses, open_place, run_until

haste = gas.Effect("haste", 0.5, modifiers=[gas.Modifier(Walker.speed, "multiply", 2)])
root = gas.Effect("root", 0.5, granted_tags="State.Rooted.Vines")
mud = gas.Effect("mud", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])


class Hurry(gas.Ability):
    async def activate(self):
        self.owner.apply(haste)


class Roll(gas.Ability):
    async def activate(self):
        walker = Walker.of(self.owner)
        await walker.dash([4 * it for it in walker.facing], 0.2, curve="ease_out", exit_velocity=(1, 2))


class Blink(gas.Ability):
    async def activate(self):
        await Walker.of(self.owner).blink((0, 3))


def alone(map=WALL, **values):
    world = gas.World(space=map)
    return world, Walker.of(world.spawn("ann", [Walker(**{"position": (0, 0), **values})]))


def seen_by(player, name):
    return Walker.of(next(it for it in player.world.actors if it.name == name))


def test_a_walker_goes_at_its_speed_in_any_direction_and_stops():
    world, walker = alone(Map())
    walker.move((30, 40))
    world.advance(1)
    assert walker.position == pytest.approx((3, 4), abs=1e-3)
    assert (walker.velocity, walker.facing) == (
        pytest.approx((3, 4), abs=1e-3),
        pytest.approx((0.6, 0.8), abs=1e-3),
    )
    walker.move((0, -0.5))
    world.advance(1)
    walker.move((0, 0))
    world.advance(1)
    assert (walker.position, walker.velocity) == (pytest.approx((3, 1.5), abs=2e-3), (0, 0))


def test_it_stops_at_a_wall_and_slides_along_it():
    world, walker = alone()
    walker.move((1, 0))
    world.advance(2)
    assert walker.position == pytest.approx((5.5, 0), abs=1e-3)
    walker.move((1, 1))
    world.advance(0.5)
    assert walker.position == pytest.approx((5.5, 2.5 / math.sqrt(2)), abs=1e-2)


def test_a_click_takes_it_round_a_wall_at_an_even_pace():
    world, walker = alone()
    walker.go_to((9, 0))
    assert walker.goal == (9, 0)
    speeds = []
    while walker.goal:
        world.advance(1 / 60)
        speeds.append(math.hypot(*walker.velocity))
    assert walker.position == (9, 0)
    assert min(speeds[:-1]) > 4.5
    assert max(speeds) < 5 + 1e-9
    assert len(speeds) < 13.5 / 5 * 60


def test_a_root_holds_it_and_it_then_goes_on():
    world, walker = alone()
    walker.go_to((5, 0))
    walker.owner.apply(root)
    world.advance(0.45)
    assert walker.position == (0, 0)
    world.advance(2)
    assert walker.position == (5, 0)


def test_a_game_names_the_tags_that_root():
    world, walker = alone(rooted_by="State.Stunned")
    walker.move((1, 0))
    walker.owner.add_tag("State.Stunned")
    world.advance(1)
    assert walker.position == (0, 0)


def test_the_tags_that_root_can_change():
    world, walker = alone()
    walker.owner.set(Walker.rooted_by, ("State.Stunned",))
    walker.owner.add_tag("State.Stunned")
    walker.move((1, 0))
    world.advance(1)
    assert walker.position == (0, 0)


def test_walkers_start_at_free_spawn_points_and_the_map_spawns_its_actors():
    def imp(world, placed):
        world.spawn(placed.name, [Walker(placed.position, speed=placed.properties["speed"])])

    spawns = [Spawn("red", (0, 0)), Spawn("red", (9, 0)), Spawn("blue", (0, 9))]
    world = gas.World(
        space=Map(spawns=spawns, actors=[Placed("imp", (1, 1), "pip", {"speed": 2})], kinds={"imp": imp})
    )
    for name in ("Red", "red", "blue"):
        world.spawn(name, [Walker(start=name)])
    assert [Walker.of(it).position for it in world.actors] == [(1, 1), (9, 0), (0, 0), (0, 9)]
    with pytest.raises(gas.UsageError, match=r"no spawn point 'bleu'.*blue"):
        world.spawn("lost", [Walker(start="bleu")])
    assert len(world.actors) == 4


def test_a_spawn_that_fails_on_a_server_leaves_nothing_and_nobody_hears_of_it():
    lab, heard = gas.Lab(space=Map(spawns=[Spawn("red", (0, 0))])), []
    alice = lab.join("alice", [Walker()])
    for world in (lab.server.world, alice.client.world):
        world.on_spawn(heard.append)
        world.on_despawn(heard.append)
    heard.clear()
    with pytest.raises(gas.UsageError, match="no spawn point"):
        lab.server.world.spawn("lost", [Walker(start="bleu")])
    lab.run(0.5)
    assert (heard, len(lab.server.world.actors)) == ([], 1)


def test_one_that_is_put_in_a_wall_comes_out_on_its_side():
    _, walker = alone(position=(5.9, 0))
    assert walker.position == pytest.approx((5.5, 0), abs=1e-3)
    walker.teleport((6.1, 1))
    assert walker.position == pytest.approx((6.5, 1), abs=1e-3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Map([((0, 0),)]), "wall 0 needs two different points"),
        (lambda: Map([(0, 0, 5, 0)]), "each point of wall 0 is two numbers"),
        (lambda: Map([((0, 0), (1, math.nan))]), "each point of wall 0"),
        (lambda: Map(actors=[Placed("imp", (0, 0))]), "unknown kind 'imp'"),
        (lambda: Zone("pit", [(0, 0), (1, 1)]), "three corners"),
        (lambda: Walker((0, 0, 0)), "two numbers"),
        (lambda: Walker(radius=0), "radius is from"),
        (lambda: alone()[1].move((1, math.inf)), "a direction"),
        (lambda: alone()[1].dash((1, 0), 0), "more than no time"),
        (lambda: alone()[1].dash((1, 0), 1, curve="bounce"), "`curve`"),
        (lambda: alone()[1].dash((1, 0), 1, curve=lambda time: 2 * time), "from 0 at 0 to 1 at 1"),
        (lambda: Walker.of(gas.World().spawn("ann", [Walker])).position, "no map to walk on"),
    ],
)
def test_a_mistake_is_named(make, message):
    with pytest.raises(gas.GasError, match=message):
        make()


@pytest.mark.parametrize("seed", range(10))
def test_under_random_input_no_walker_enters_a_wall_or_passes_through_one(seed):
    map, random = clutter(seed), Random(seed)
    world, radius = gas.World(space=map), random.choice([0.1, 0.5, 0.9])
    walkers = [
        Walker.of(world.spawn("w", [Walker(open_place(map, random, radius), radius=radius, speed=speed)]))
        for speed in (0.5, 5, 5, 20)
    ]
    for _ in range(300):
        for walker in walkers:
            way = (random.uniform(-6, 6), random.uniform(-6, 6))
            if random.random() < 0.1:
                random.choice(
                    [walker.move, walker.blink, lambda it, w=walker: w.go_to([10 + 2 * x for x in it])]
                )(way)
            elif random.random() < 0.03:
                random.choice([walker.dash, walker.push])(way, random.uniform(0.2, 0.4), exit_velocity=way)
        before = [it.position for it in walkers]
        world.advance(1 / 60)
        for walker, start in zip(walkers, before, strict=True):
            assert clearance(map, walker.position) >= radius - 1e-9
            assert not crosses(map, start, walker.position) or math.dist(start, walker.position) > 2 * radius


NETWORKS = [
    {"rtt": 0},
    {"rtt": 0.1},
    {"rtt": 0.3, "loss": 0.05, "jitter": 0.02},
    {"rtt": 0.2, "loss": 0.05, "tick_rate": 30},
]


@pytest.mark.parametrize("network", NETWORKS, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_nothing_that_the_owner_could_foresee_is_corrected(network, seed):
    walls, random = clutter(seed, 12), Random(seed)
    lab = gas.Lab(space=Map(walls.walls, zones=[Zone("bog", box(5, 5, 15, 15), mud)]), seed=seed, **network)
    ann, ben = (
        lab.join(it, [Walker(open_place(walls, random))], [Hurry, Roll, Blink]) for it in ("ann", "ben")
    )
    lab.spawn("imp", [Walker(Walker.of(ann.server).position)])
    for _ in range(60):
        for player in (ann, ben):
            walker = Walker.of(player.client)
            random.choice(
                [
                    lambda w=walker: w.move((random.uniform(-1, 1), random.uniform(-1, 1))),
                    lambda w=walker: w.go_to((random.uniform(0, 20), random.uniform(0, 20))),
                    lambda p=player: p.client.activate(random.choice([Hurry, Roll, Blink])),
                    lambda p=player: p.client.cancel(Roll),
                ]
            )()
        lab.run(random.choice([0, 0.02, 0.1, 0.3]))
    for player in (ann, ben):
        Walker.of(player.client).move((0, 0))
    lab.run(2)
    assert [Walker.of(it.client).corrections for it in (ann, ben)] == [0, 0]
    assert Walker.of(ann.client).position == Walker.of(ann.server).position
    assert seen_by(ben, "ann").position == pytest.approx(Walker.of(ann.server).position, abs=1e-4)
    assert lab.check() == []


@pytest.mark.parametrize("effect", [root, haste], ids=repr)
def test_the_end_of_what_the_server_applied_is_foreseen(effect):
    lab = gas.Lab(space=Map(), rtt=0.2)
    ann = lab.join("ann", [Walker])
    walker = Walker.of(ann.client)
    walker.move((1, 0))
    lab.run(0.5)
    ann.server.apply(effect)
    lab.run(0.4)
    corrected = walker.corrections
    lab.run(1.5)
    assert walker.corrections == corrected > 0


def test_a_push_by_the_server_is_one_correction_and_is_drawn_smoothly():
    lab = gas.Lab(space=WALL, rtt=0.2)
    ann = lab.join("ann", [Walker((0, 0))])
    walker, drawn = Walker.of(ann.client), []
    Walker.of(ann.server).push((-5, 0), seconds=0.2)
    for _ in range(90):
        lab.step()
        drawn.append(walker.drawn)
    assert walker.position == walker.drawn == pytest.approx((-5, 0))
    assert walker.corrections == 1
    assert max(math.dist(*it) for it in pairwise(drawn)) < 1


def test_others_are_drawn_smoothly_on_a_bad_network():
    lab = gas.Lab(space=Map(), rtt=0.3, loss=0.05, jitter=0.01, seed=2)
    ann, ben = lab.join("ann", [Walker]), lab.join("ben")
    Walker.of(ann.client).move((1, 0))
    lab.run(1)
    xs = []
    for _ in range(180):
        lab.step()
        xs.append(seen_by(ben, "ann").drawn[0])
    steps = [later - earlier for earlier, later in pairwise(xs)]
    assert 0 <= min(steps) <= max(steps) < 0.3
    assert sum(abs(it - 5 / 60) < 0.03 for it in steps) > 160


def test_a_modified_client_gains_no_speed():
    lab, random = gas.Lab(space=Map(), rtt=0.1), Random(1)
    ann = lab.join("ann", [Walker])
    predictor, server = ann.client._actor.peer, Walker.of(ann.server)
    Walker.of(ann.client)._mover.traits.speed.value = 50
    for _ in range(240):
        predictor.send(
            messages.Steer(ann.client.id, random.choice([4095 << 13 | 4095 << 1, random.getrandbits(63), -1]))
        )
        before = server.position
        lab.step()
        assert math.dist(before, server.position) <= 5 / 60 + 1e-9
    assert server.position != (0, 0)


def test_a_stick_that_changes_at_every_frame_is_sent_less_often_and_ends_where_it_was_left():
    lab = gas.Lab(space=Map(), rtt=0.1)
    ann = lab.join("ann", [Walker])
    walker = Walker.of(ann.client)
    for frame in range(120):
        walker.move((math.cos(frame / 30), math.sin(frame / 30)))
        lab.step()
    walker.move((0, 1))
    lab.run(0.5)
    assert walker.velocity == pytest.approx((0, 5))
    assert ann.server._actor.peer.ran < 40
    assert walker.corrections == 0


def test_only_the_owner_steers_a_players_walker_and_the_server_a_monsters():
    lab = gas.Lab(space=WALL, rtt=0.1)
    ann, imp = lab.join("ann", [Walker((0, 3))]), lab.spawn("imp", [Walker((0, 0))])
    assert (
        Walker.of(ann.server).move((1, 0)).reason
        == seen_by(ann, "imp").go_to((1, 0)).reason
        == "not_authority"
    )
    assert not Walker.of(ann.client).push((1, 0), 0.1)
    Walker.of(imp.server).go_to((9, 0))
    lab.run(4)
    assert seen_by(ann, "imp").position == (9, 0)


def test_a_zone_gives_its_effect_while_a_walker_is_inside_and_says_so():
    lab = gas.Lab(space=Map(zones=[Zone("bog", box(1, -1, 3, 1), mud)]), rtt=0.2)
    ann, heard = lab.join("ann", [Walker]), []
    ann.server.on_event("Event", lambda event: heard.append((event.tag, event.payload)))
    walker = Walker.of(ann.client)
    walker.move((1, 0))
    lab.run(0.3)
    assert (walker.speed, [it.name for it in walker.zones], ann.server[Walker.speed]) == (2.5, ["bog"], 5)
    lab.run(2)
    assert (walker.speed, walker.corrections, [name for _, name in heard]) == (5, 0, ["bog", "bog"])


def test_a_walker_can_be_tagged_for_what_it_is_doing():
    class Runner(Walker):
        def doing(self):
            return ["State.Moving"] if any(self.velocity) else []

    lab = gas.Lab(space=Map(), rtt=0.2)
    ann = lab.join("ann", [Runner])
    Walker.of(ann.client).go_to((2, 0))
    lab.run(0.05)
    assert (ann.client.has_tag("State.Moving"), ann.server.has_tag("State.Moving")) == (True, False)
    lab.run(1)
    assert [it.has_tag("State.Moving") for it in (ann.client, ann.server)] == [False, False]


def reversals(places):
    """How often a step undoes most of the one before."""
    steps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(places)]
    return sum(
        one[0] * other[0] + one[1] * other[1] < -0.5 * math.hypot(*one) * math.hypot(*other)
        and min(math.hypot(*one), math.hypot(*other)) > 0.01
        for one, other in pairwise(steps)
    )


@pytest.mark.parametrize("seed", range(3))
def test_a_crowd_that_chases_one_walker_closes_round_it_and_comes_to_rest(seed):
    world, random = gas.World(space=WALL), Random(seed)
    world.spawn("prey", [Walker((9, 0))])
    imps = [
        Walker.of(world.spawn("imp", [Walker((random.uniform(-8, 2), random.uniform(-6, 6)))]))
        for _ in range(30)
    ]
    world.advance(0.5)
    places = []
    for tick in range(600):
        for imp in imps if tick % 10 == 0 else ():
            imp.go_to((9, 0))
        world.advance(1 / 60)
        places.append([it.position for it in imps])
    assert max(map(reversals, zip(*places, strict=True))) <= 1
    assert max(map(math.dist, places[-1], places[-30])) < 0.01
    assert min(math.dist(*pair) for pair in combinations(places[-1], 2)) > 0.9
    assert sum(math.dist(it, (9, 0)) < 5.5 for it in places[-1]) >= 26


def test_monsters_on_one_spot_spread_out_and_then_cost_nothing():
    world = gas.World(space=Map())
    imps = [Walker.of(world.spawn("imp", [Walker((0, 0))])) for _ in range(8)]
    world.advance(3)
    assert min(math.dist(one.position, other.position) for one, other in combinations(imps, 2)) > 0.9
    assert (world.space.scheduler.running, world.space.bodies.moving) == ([], {})


@pytest.mark.parametrize(
    "walls", [[], [((-9, 0.6), (9, 0.6)), ((-9, -0.6), (9, -0.6))]], ids=["field", "passage"]
)
def test_two_monsters_that_meet_head_on_get_past(walls):
    world = gas.World(space=Map(walls))
    imps = [Walker.of(world.spawn("imp", [Walker((x, 0), speed=2)])) for x in (-5, 5)]
    for imp in imps:
        imp.go_to((-imp.position[0], 0))
    world.advance(7)
    assert [it.position for it in imps] == [pytest.approx((5, 0), abs=0.01), pytest.approx((-5, 0), abs=0.01)]


def test_a_monster_goes_round_one_that_stands_in_its_way():
    world, imp = alone(Map())
    world.spawn("rock", [gas.Placement(position=(3, 0), radius=1)])
    imp.go_to((6, 0))
    for _ in range(120):
        world.advance(1 / 60)
        assert math.dist(imp.position, (3, 0)) > 1.45
    assert imp.position == pytest.approx((6, 0), abs=0.01)


class Zap(gas.Ability):
    async def activate(self):
        for actor in (await self.wait_target(gas.Line(range=20))).actors:
            actor.add_tag("State.Zapped")


@pytest.mark.parametrize(("x", "is_hit"), [(4, True), (8, False)])
def test_an_aim_is_judged_where_the_owner_saw_the_target_and_stops_at_walls(x, is_hit):
    lab = gas.Lab(space=WALL, rtt=0.3)
    ann, imp = lab.join("ann", [Walker((0, 0))], [Zap]), lab.spawn("imp", [Walker((x, -3), speed=8)])
    Walker.of(imp.server).move((0, 1))
    lab.run(0.6)
    ann.client.aim = seen_by(ann, "imp").drawn
    ann.client.activate(Zap)
    lab.run(1)
    assert imp.server.has_tag("State.Zapped") == is_hit


def test_a_wall_hides_a_walker_who_then_appears_where_it_is_now():
    lab = gas.Lab(space=WALL, rtt=0.1, visibility=gas.Visibility(radius=50, rule=line_of_sight))
    ann, imp = lab.join("ann", [Walker((0, 0))]), lab.spawn("imp", [Walker((8, 0))])
    assert not ann.sees(imp)
    Walker.of(imp.server).move((0, 1))
    run_until(lab, lambda: ann.sees(imp))
    assert seen_by(ann, "imp").position == pytest.approx((8, 4.8), abs=0.2)


def test_line_of_sight_is_asked_again_only_when_one_of_the_two_has_moved(monkeypatch):
    lab = gas.Lab(space=WALL, visibility=gas.Visibility(rule=line_of_sight))
    ann, post = lab.join("ann", [Walker((0, 0))]), lab.spawn("post", [gas.Placement(position=(8, 0))])
    imp, asked, ask = lab.spawn("imp", [Walker((8, 2))]), set(), type(line_of_sight).__call__
    lab.run(0.5)
    monkeypatch.setattr(type(line_of_sight), "__call__", lambda *it: asked.add(it[2].name) or ask(*it))
    Walker.of(imp.server).move((1, 0))
    lab.run(0.2)
    assert (asked, ann.sees(post)) == ({"imp"}, False)
    post.server.set(gas.Placement.position, (3, 0))
    lab.settle()
    assert ann.sees(post)


def test_where_a_hidden_walker_has_been_does_not_leak():
    def play(detour):
        lab = gas.Lab(space=WALL, rtt=0.1, visibility=gas.Visibility(radius=50, rule=line_of_sight))
        lab.join("ann", [Walker((0, 0))])
        imp = Walker.of(lab.server.world.spawn("imp", [Walker((8, detour))]))
        lab.run(0.5)
        imp.go_to((8, 0))
        lab.run(1)
        imp.move((0, 1))
        lab.run(2)
        return lab

    gas.lab.assert_no_leak(play, "ann", 1, -2)


def test_a_late_joiner_and_one_who_comes_back_find_walkers_where_they_are():
    lab = gas.Lab(space=Map(), rtt=0.2)
    ann = lab.join("ann", [Walker])
    Walker.of(ann.client).move((1, 0))
    lab.run(2)
    ben = lab.join("ben", wait=False)
    run_until(lab, lambda: len(ben.world.actors) == 2)
    assert seen_by(ben, "ann").position[0] > 9
    lab.drop(ann)
    lab.run(1)
    lab.resume(ann)
    lab.run(1)
    assert Walker.of(ann.client).position == pytest.approx(Walker.of(ann.server).position, abs=0.01)
    assert Walker.of(ann.server).velocity == (0, 0)
    assert lab.check() == []


def test_an_actors_save_keeps_its_place_on_the_same_map_only():
    _, walker = alone()
    walker.teleport((2, 3))
    data, catalog = walker.owner.save(), gas.Catalog(Walker)
    for map, place in ((WALL, (2, 3)), (Map(name="cellar"), (0, 0))):
        _, other = alone(map)
        other.owner.load(data, catalog)
        assert other.position == place


def test_a_walker_goes_to_where_an_actor_is():
    world = gas.World(space=WALL)
    walker = Walker.of(world.spawn("imp", [Walker((0, 0))]))
    walker.go_to(world.spawn("flag", [gas.Placement(position=(9, 0), radius=0)]))
    world.advance(3)
    assert walker.position == pytest.approx((9, 0))


def test_steering_one_axis_keeps_the_other_at_full_speed():
    world = gas.World(space=Map())
    ann = world.spawn("ann", [Walker((0, 0))])
    for change in ({"right": 1}, {"forward": 1}, {"forward": 0}):
        ann.steer(**change)
        world.advance(0.1)
    assert Walker.of(ann).velocity == pytest.approx((5, 0))


@pytest.mark.parametrize("was_seen_before", [False, True])
@pytest.mark.parametrize("phase", range(3))
def test_an_aim_hits_one_who_has_only_just_blinked_into_view(phase, was_seen_before):
    found = []

    class Jab(gas.Ability):
        async def activate(self):
            found.append([it.name for it in (await self.wait_target(gas.Line(range=9))).actors])

    lab = gas.Lab(space=Map(), rtt=0.1, visibility=gas.Visibility(radius=10))
    ann = lab.join("ann", [Walker((0, 0))], [Jab])
    imp = lab.spawn("imp", [Walker((0, 5 if was_seen_before else 50))])
    lab.run(0.5)
    Walker.of(imp.server).teleport((0, 50))
    lab.run(0.5 + phase / 60)
    Walker.of(imp.server).teleport((5, 0))
    while not ann.sees(imp):
        lab.step()
    ann.client.aim = (5, 0)
    for _ in range(12):
        assert gas.Line(range=9).find(ann.client).actors == (imp.seen_by(ann),)
        ann.client.activate(Jab)
        lab.step()
    lab.run(0.5)
    assert found == [["imp"]] * 24
    assert lab.check(fair_play=True) == []
