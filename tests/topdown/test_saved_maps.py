import contextlib
from random import Random

import pytest

import gas
from gas._state.saves.format import MAX_WORLD_BYTES, seal, unseal
from gas.topdown import Map, Missile, Placed, Walker, Zone, placeable
from tests.lab import cave
from tests.lab.cave import Roll, Vitals, bolt, burn, mud
from tests.topdown.maps import box

CATALOG = gas.Catalog(cave)
wisp = Missile("wisp", burn, speed=6, range=30, turn_rate=120, pierces=1, bounces=2)


def room(name="room"):
    imps = [Placed("imp", (3, -3), "first"), Placed("imp", (-6, 0), "second")]
    zones = [Zone("bog", box(-2, 1, 3, 9), mud)]
    return Map([((6, -4), (6, 4))], zones=zones, actors=imps, kinds={"imp": cave.imp}, name=name)


def named(world, name):
    return next(it for it in world.actors if it.name == name)


def summary(world):
    walkers = [(it.name, Walker.of(it), it) for it in world.actors if it.has_attributes(Walker)]
    return (
        [(name, it.position, it.goal, it.speed, actor[Vitals.health]) for name, it, actor in walkers],
        [(it.name, it.position) for it in Missile.in_flight(world)],
    )


@pytest.fixture
def busy():
    """A walker on its way through the bog, one that is being pushed, and a missile that has pierced that one."""
    world = gas.World(space=room(), catalog=CATALOG)
    hero = world.spawn("hero", [Vitals, Walker((0, 2))])
    Walker.of(hero).go_to((9, 0))
    Walker.of(named(world, "first")).push((0, -1), 2, curve="ease_in", exit_velocity=(3, 0))
    wisp.launch(hero, named(world, "first"), start=(3, -2))
    bolt.launch(hero, (-6, 0))
    world.advance(0.15)
    assert named(world, "first")[Vitals.health] == 90
    return world


def test_a_loaded_world_goes_on_as_the_saved_one_does_wherever_it_is_loaded(busy):
    data, fresh = busy.save(), gas.World(space=room(), catalog=CATALOG)
    busy.advance(3)
    expected = summary(busy)
    for world in (fresh, busy):
        world.load(data)
        world.advance(3)
        assert summary(world) == expected
    assert [it[3:] for it in expected[0]] == [(5, 90), (5, 90), (5, 100)]


def test_a_load_places_no_actor_again(busy):
    named(busy, "second").despawn()
    Walker.of(named(busy, "first")).teleport((-9, -9))
    busy.advance(6)
    fresh = gas.World(space=room(), catalog=CATALOG)
    fresh.load(busy.save())
    Walker.of(named(fresh, "first")).move((1, 0))
    fresh.advance(1)
    assert [it.name for it in fresh.actors] == ["first", "hero"]
    assert Walker.of(named(fresh, "first")).position == pytest.approx((-4, -9))


def test_a_world_refuses_the_save_of_another_map(busy):
    other = gas.World(space=room("hall"), catalog=CATALOG)
    with pytest.raises(gas.DataError, match="another map"):
        other.load(busy.save())


def test_a_zones_effect_follows_a_zone_that_has_been_redrawn(busy):
    moved = Map(zones=[Zone("bog", box(20, 20, 30, 30), mud)], name="room")
    replaced = Map(zones=[Zone("lawn", box(-2, 1, 3, 9))], name="room")
    Walker.of(named(busy, "hero")).move((0, 0))
    busy.advance(0.1)
    assert named(busy, "hero")[Walker.speed] == 2.5
    for map in (moved, replaced, Map(name="room")):
        world = gas.World(space=map, catalog=CATALOG)
        world.load(busy.save())
        world.advance(0.1)
        assert named(world, "hero")[Walker.speed] == 5


def test_an_actors_save_keeps_its_place_and_takes_the_zones_effect_from_where_it_is(busy):
    data, place = named(busy, "hero").save(), Walker.of(named(busy, "hero")).position
    for name, expected in (("room", (place, 2.5, 1)), ("hall", ((0, -9), 5, 0))):
        world = gas.World(space=room(name), catalog=CATALOG)
        hero = world.spawn("hero", [Vitals, Walker((0, -9))])
        hero.load(data)
        world.advance(0.1)
        assert (Walker.of(hero).position, hero[Walker.speed], hero.stacks(mud)) == expected


def test_a_load_in_mid_dash_puts_every_machines_walker_back_with_no_correction():
    lab = gas.Lab(rtt=0.2, space=room())
    ann, ben = lab.join("ann", [Vitals, Walker((0, 0))], [Roll]), lab.join("ben")
    data = ann.server.save()
    ann.client.activate(Roll)
    lab.run(0.25)
    ann.server.load(data)
    lab.run(1.5)
    assert [Walker.of(it).position for it in (ann.server, ann.client, ann.seen_by(ben))] == [(0, 0)] * 3
    assert (ann.client.stacks(mud), lab.check()) == (0, [])


def paths_in(value, path=()):
    yield path
    if isinstance(value, dict | tuple):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from paths_in(value[key], (*path, key))


def changed(value, path, new):
    if not path:
        return new
    inner = changed(value[path[0]], path[1:], new)
    return (
        {**value, path[0]: inner}
        if isinstance(value, dict)
        else (*value[: path[0]], inner, *value[path[0] + 1 :])
    )


DAMAGE = (None, -1, 0, 2, 2**40, -1e30, float("nan"), "x", b"\xff" * 32, (), (0,), (0, 1, 2), {})


def test_a_damaged_map_in_a_worlds_save_is_refused_whole_or_does_no_harm(busy):
    _, body = unseal(good := busy.save(), MAX_WORLD_BYTES)
    before, random, refused = summary(busy), Random(0), 0
    for path in paths_in(body["space"], ("space",)):
        for new in random.sample(DAMAGE, 3):
            try:
                busy.load(seal(changed(body, path, new), MAX_WORLD_BYTES))
            except gas.DataError:
                assert summary(busy) == before, (path, new)
                refused += 1
                continue
            busy.advance(0.3)
            assert len(Missile.in_flight(busy)) == len(busy.actors) - 3, (path, new)
            busy.save()
            busy.load(good)
    assert refused > 200


def test_a_damaged_place_in_an_actors_save_is_refused_whole_or_does_no_harm(busy):
    hero = named(busy, "hero")
    _, body = unseal(hero.save(), MAX_WORLD_BYTES)
    for path in paths_in(body["place"], ("place",)):
        for new in DAMAGE:
            hero.set_base(Vitals.health, 7)
            before = summary(busy)
            with contextlib.suppress(gas.DataError):
                hero.load(seal(changed(body, path, new), MAX_WORLD_BYTES))
            assert hero[Vitals.health] == 100 or summary(busy) == before
            busy.advance(0.05)


@pytest.mark.parametrize(
    "start",
    [lambda ann: Walker.of(ann.client).go_to((0, -3)), lambda ann: Walker.of(ann.server).push((0, -3), 1)],
    ids=["route", "push"],
)
def test_a_players_walker_goes_on_in_a_world_that_loads_the_servers_save(start):
    lab = gas.Lab(space=room(), rtt=0.2)
    start(lab.join("ann", [Vitals, Walker((0, 0))]))
    lab.run(0.3)
    world = gas.World(space=room(), catalog=CATALOG)
    world.load(lab.server.world.save())
    world.advance(1)
    assert Walker.of(named(world, "ann")).position == pytest.approx((0, -3))


@placeable("trap")
def trap(world, placed):
    actor = world.spawn(placed.name, [Vitals])
    actor.add_base(Vitals.health, -1)
    actor.on_event("Event.Step", lambda _: actor.add_base(Vitals.health, -placed.properties["wear"]))


@pytest.mark.parametrize("where", ["in place", "after a despawn", "in a new world"])
def test_what_a_builder_made_on_the_map_or_in_play_has_its_listeners_once(where):
    space = Map(actors=[Placed("trap", (0, 0), "old", {"wear": 10})], kinds={"trap": trap})
    world = gas.World(space=space)
    trap(world, Placed("trap", (1, 1), "new", {"wear": 20}))
    for _ in range(2):
        data = world.save()
        for actor in world.actors if where == "after a despawn" else ():
            actor.despawn()
        world = gas.World(space=space) if where == "in a new world" else world
        world.load(data, CATALOG)
    for actor in world.actors:
        actor.send_event("Event.Step")
    assert [(it.name, it[Vitals.health]) for it in world.actors] == [("old", 89), ("new", 79)]


def test_a_builder_that_no_load_could_find_is_reported_by_the_save():
    world = gas.World(space=Map())
    trap(world, Placed("trap", (1, 1), "new", {"wear": 20}))
    with pytest.raises(gas.UsageError, match=r"the listeners of new, until .* the placeable 'trap'"):
        world.save()
