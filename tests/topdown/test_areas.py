"""Zones that are made in play."""

import pytest

import gas
from gas.topdown import Area, Map, Walker, Zone

slowed = gas.Effect("slowed", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])


def pool(at=(0, 0), side="blue", **fields):
    return [
        gas.Placement(position=at, radius=0),
        Area(radius=2, effect=slowed, **fields),
        gas.Team(side=side),
    ]


@pytest.mark.parametrize("network", [{"rtt": 0.05}, {"rtt": 0.3}, {"rtt": 0.2, "jitter": 0.02}])
def test_a_player_who_crosses_an_area_or_is_in_it_as_it_starts_moves_or_ends_is_not_corrected(network):
    lab = gas.Lab(space=Map(), **network)
    ann, speeds = lab.join("ann", [Walker((-4, 0))]), []
    lab.run(0.5)
    ann.client.on_change(Walker.speed, lambda _, new: speeds.append(new))
    lab.spawn("pool", pool())
    Walker.of(ann.client).move((1, 0))
    lab.run(2.5)
    second = lab.spawn("second", pool(Walker.of(ann.client).position)).server
    lab.run(0.5)
    second.set(gas.Placement.position, (0, 50))
    lab.run(0.5)
    second.set(gas.Placement.position, Walker.of(ann.client).position)
    second.despawn(after=0.4)
    lab.run(1.5)
    assert speeds == [2.5, 5] * 3
    assert (Walker.of(ann.client).corrections, ann.server[Walker.speed]) == (0, 5)


@pytest.mark.parametrize(
    ("hits", "speeds"), [("enemies", [2.5, 5]), ("allies", [5, 2.5]), ("all", [2.5, 2.5])]
)
def test_an_area_affects_idle_monsters_by_team_until_it_ends(hits, speeds):
    world = gas.World(space=Map())
    imps = [world.spawn(it, [Walker((x, 0)), gas.Team(side=it)]) for x, it in ((-1, "red"), (1, "blue"))]
    world.advance(1)
    world.spawn("pool", pool(hits=hits)).despawn(after=1)
    world.advance(0.5)
    assert [it[Walker.speed] for it in imps] == speeds
    world.advance(1)
    assert [it[Walker.speed] for it in imps] == [5, 5]


def test_a_walker_in_an_area_stays_in_it_across_a_load_and_can_leave():
    world, loaded = gas.World(space=Map()), gas.World(space=Map())
    world.spawn("imp", [Walker((0, 0))])
    world.spawn("pool", pool())
    world.advance(0.5)
    loaded.load(world.save(), gas.Catalog(slowed))
    imp, entries = loaded.actors[0], []
    imp.on_event("Event.Overlap.Enter", entries.append)
    for _ in range(12):
        assert imp[Walker.speed] == 2.5
        loaded.advance(1 / 60)
    assert not entries
    Walker.of(imp).move((1, 0))
    loaded.advance(1)
    assert imp[Walker.speed] == 5


def test_zones_of_one_name_that_overlap_hold_their_effect_until_the_last_is_left():
    zones = [Zone("mud", [(x, -1), (x + 3, -1), (x + 3, 1), (x, 1)], slowed) for x in (0, 2)]
    world = gas.World(space=Map(zones=zones))
    imp = world.spawn("imp", [Walker((0.5, 0))])
    Walker.of(imp).move((1, 0))
    while Walker.of(imp).position[0] < 4.9:
        world.advance(1 / 60)
        assert imp[Walker.speed] == 2.5
    world.advance(0.2)
    assert imp[Walker.speed] == 5


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: [gas.Placement, Area(radius=-1)], "radius is from 0"),
        (lambda: [gas.Placement, Area(effect="slowed")], "takes a gas.Effect"),
        (lambda: [gas.Placement, Area(hits="foes")], "`hits`"),
        (lambda: [Area], "needs a gas.Placement"),
    ],
)
def test_a_bad_area_is_refused(make, cause):
    with pytest.raises(gas.GasError, match=cause):
        gas.World(space=Map()).spawn("pool", make())


def test_bodies_are_found_when_the_first_on_the_map_had_no_size():
    world = gas.World(space=Map())
    mark = world.spawn("mark", [gas.Placement(position=(300, 0), radius=0)])
    imps = [world.spawn("imp", [Walker((x * 500, 0), radius=16)]) for x in range(12)]
    mark.set(gas.Placement.radius, 10)
    assert list(world.space.near(imps[0], (300, 0), 5)) == [mark]
    assert world.space.bodies.cell_size == 128


def test_areas_that_come_and_go_together_or_out_of_view_leave_no_effect_behind():
    lab = gas.Lab(space=Map(), rtt=0.2, loss=0.05, visibility=gas.Visibility(radius=6))
    ann = lab.join("ann", [Walker((0, 0))])
    pools = [lab.spawn("pool", pool((x, 0))).server for x in (0, 1, -5, 12)]
    lab.run(1)
    assert ann.client[Walker.speed] == 2.5
    lab.drop(ann)
    for it in pools[:2]:
        it.despawn()
    lab.run(0.5)
    lab.resume(ann)
    lab.run(1)
    assert (ann.client[Walker.speed], ann.server[Walker.speed]) == (5, 5)
    Walker.of(ann.client).go_to((12, 0))
    lab.run(4)
    assert (ann.client[Walker.speed], ann.server[Walker.speed]) == (2.5, 2.5)


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)


def healing(name, amount, *duration, **settings):
    return gas.Effect(name, *duration, modifiers=[gas.Modifier(Vitals.health, "add", amount)], **settings)


def spring(effect):
    return [gas.Placement(radius=0), Area(radius=2, effect=effect)]


@pytest.mark.parametrize("ticks", [0, 1, 3, 6, 7, 30, 61, 64, 66, 70])
def test_an_area_starts_and_ends_at_the_same_ticks_after_a_load(ticks):
    mend = healing("mend", 1, gas.INFINITE, period=1 / 60)
    world, loaded = gas.World(space=Map()), gas.World(space=Map())
    world.spawn("imp", [Vitals, Walker((0, 0))])
    world.spawn("spring", spring(mend)).despawn(after=1)
    world.advance(ticks / 60)
    loaded.load(world.save(), gas.Catalog(Vitals, mend))
    for _ in range(90):
        for each in (world, loaded):
            each.advance(1 / 60)
        assert loaded.actors[0][Vitals.health] == world.actors[0][Vitals.health]
    assert not loaded.actors[0].effects()
    assert 155 < loaded.actors[0][Vitals.health] < 165


def test_a_player_who_leaves_and_joins_again_inside_an_area_does_not_enter_it_again(tmp_path):
    mend = healing("mend", 30)
    catalog = gas.Catalog(Vitals, mend)
    lab = gas.Lab(
        game=gas.net.Game(catalog, lambda it: it.spawn(None, [Vitals, Walker((9, 0))]), space=Map())
    )
    with gas.net.StateFile(tmp_path / "players.db") as state:
        state.keep(lab.server)
        lab.spawn("spring", spring(mend))
        ann = lab.join("ann")
        Walker.of(ann.server).teleport((0, 0))
        for _ in range(3):
            lab.run(1)
            assert (ann.server[Vitals.health], ann.client[Vitals.health]) == (130, 130)
            lab.disconnect(ann)
            lab.run(0.1)
            ann = lab.join("ann")
