import math

import pytest

import gas
from gas.topdown import Map, Missile, Walker, Zone, line_of_sight
from tests.topdown.maps import WALL, box, run_until


class Vitals(gas.AttributeSet):
    health = gas.Attribute(100)
    power = gas.Attribute(10)


power = gas.FromAttribute(Vitals.power, snapshot=True, coefficient=-1)
burn = gas.Effect("burn", modifiers=[gas.Modifier(Vitals.health, "add", power)], cues="Cue.Burn")
bolt = Missile("bolt", burn, speed=20, range=15, cue="Cue.Impact")


class Bolt(gas.Ability):
    blocked_tags = "State.Silenced"

    async def activate(self):
        bolt.launch(self, await self.wait_target(gas.Line(range=15)))


def field(*places, map=None):
    world = gas.World(space=map or Map())
    return world, *(world.spawn(f"at {it}", [Vitals, Walker(it)]) for it in ((0, 0), *places))


def healths(*actors):
    return [it[Vitals.health] for it in actors]


def on(player, name):
    return next(it for it in player.world.actors if it.name == name)


def test_it_carries_the_spec_as_it_was_launched_and_outlives_its_source():
    world, mage, near, far = field((10, 0.6), (12, 0))
    bolt.launch(mage, (1, 0))
    mage.set_base(Vitals.power, 50)
    mage.despawn()
    world.advance(0.4)
    assert [it.position for it in Missile.in_flight(world)] == [pytest.approx((8, 0))]
    world.advance(1)
    assert (healths(near, far), Missile.in_flight(world), len(world.actors)) == ([90, 100], [], 2)


def test_it_ends_at_its_range_and_at_a_wall():
    for map, place in ((Map(), (16, 0)), (WALL, (7, 0))):
        world, mage, target = field(place, map=map)
        bolt.launch(mage, target)
        world.advance(2)
        assert (healths(target), Missile.in_flight(world)) == ([100], [])


def test_however_fast_it_misses_nobody_and_pierces_as_many_as_it_may():
    world, mage, *targets = field((3, 0), (5, 0), (7, 0), (9, 0))
    Missile("lance", burn, speed=5000, pierces=2).launch(mage, (1, 0))
    world.advance(1)
    assert healths(*targets) == [90, 90, 90, 100]


@pytest.mark.parametrize(("bounces", "health"), [(0, 100), (1, 90)])
def test_it_bounces_off_walls(bounces, health):
    world, mage, target = field((0, 6), map=WALL)
    Missile("ball", burn, bounces=bounces).launch(mage, (6, 3))
    world.advance(2)
    assert healths(target) == [health]


@pytest.mark.parametrize(("turn_rate", "health"), [(0, 100), (360, 90)])
def test_it_homes_on_the_actor_that_it_was_launched_at(turn_rate, health):
    world, mage, target = field((8, 0))
    Walker.of(target).move((0, 1))
    Missile("wisp", burn, turn_rate=turn_rate).launch(mage, target)
    world.advance(2)
    assert healths(target) == [health]


@pytest.mark.parametrize(
    ("hits", "after"), [("enemies", [100, 100, 90]), ("allies", [90, 100, 100]), ("all", [90, 100, 90])]
)
def test_it_chooses_by_team_and_passes_through_those_with_some_tags(hits, after):
    world, mage, *others = field((3, 0), (5, 0), (7, 0))
    for actor in (mage, others[0]):
        actor.add_attributes(gas.Team(side="red"))
    others[1].add_tag("State.Dead")
    Missile("ray", burn, hits=hits, ignores="State.Dead", pierces=9).launch(mage, (1, 0))
    world.advance(2)
    assert healths(*others) == after


def test_it_hits_an_actor_with_a_placement_and_tells_its_source():
    world, mage = field()
    tower, heard = world.spawn("tower", [Vitals, gas.Placement(position=(9, 9), radius=1)]), []
    tower.set(gas.Placement.position, (5, 0))
    mage.on_event("Event.Hooked", lambda event: heard.append((event.target, event.payload.location)))
    Missile("hook", event="Event.Hooked").launch(mage, (1, 0), mage.make_spec(burn))
    world.advance(1)
    assert (healths(tower), heard) == ([90], [(tower, pytest.approx((4, 0)))])


def test_a_catalog_finds_a_missiles_effect():
    class Cast(gas.Ability):
        missile = Missile("dart", gas.Effect("sting"))

    assert gas.Catalog(Cast, bolt).names("effect") == ["sting", "burn"]


def duel(rtt=0.3, **options):
    lab = gas.Lab(space=options.pop("space", Map()), rtt=rtt, **options)
    ann, ben = lab.join("ann", [Vitals, Walker((0, 0))], [Bolt]), lab.join("ben", [Vitals, Walker((10, -5))])
    return lab, ann, ben, lab.join("cat", [Walker((0, 5))])


def test_its_owner_sees_it_at_once_and_only_once():
    lab, ann, ben, _ = duel()
    ann.client.aim = (1, 0)
    ann.client.activate(Bolt)
    for tick in range(44):
        assert [it.position for it in Missile.in_flight(ann.world)] == [pytest.approx((tick / 3, 0))]
        lab.step()
    assert [(it.name, it.source.name) for it in Missile.in_flight(ben.world)] == [("bolt", "ann")]
    lab.run(1)
    assert [Missile.in_flight(it.world) for it in (ann, ben)] == [[], []]
    assert (ann.world.space.flights.all, lab.check()) == ({}, [])


def test_it_goes_on_a_rejection():
    lab, ann, ben, _ = duel()
    ann.client.activate(Bolt)
    ann.server.add_tag("State.Silenced")
    lab.run(0.2)
    assert len(Missile.in_flight(ann.world)) == 1
    lab.run(0.15)
    assert Missile.in_flight(ann.world) == Missile.in_flight(ben.world) == []


@pytest.mark.parametrize("rtt", [0, 0.1, 0.3])
@pytest.mark.parametrize(("lead", "is_hit"), [(2.5, True), (3.0, True), (3.6, False), (1.4, False)])
def test_the_server_hits_just_what_the_owner_saw_it_hit_and_everyone_is_shown_that(rtt, lead, is_hit):
    lab, ann, ben, _ = duel(rtt)
    Walker.of(ben.client).move((0, 1))
    run_until(lab, lambda: Walker.of(on(ann, "ben")).drawn[1] > -2.5)
    x, y = Walker.of(on(ann, "ben")).drawn
    ann.client.aim = (x, y + lead)
    ann.client.activate(Bolt)
    lab.run(0.6)
    assert (Missile.in_flight(ann.world) == []) == is_hit
    lab.run(1)
    assert healths(ben.server) == [90 if is_hit else 100]
    for cue in ("Cue.Impact", "Cue.Burn"):
        machines = [it.machine for it in lab.trace if (it.kind, it.name) == ("cue.execute", cue)]
        assert sorted(machines) == ["ann", "ben", "cat", "server"] * is_hit
    assert lab.check() == []


def test_the_owners_copy_flies_on_if_the_servers_did_not_stop():
    lab, ann, ben, _ = duel(0.2)
    ghost = Missile("ghost", ignores="State.Phased", speed=10, range=30)

    class Throw(gas.Ability):
        async def activate(self):
            ghost.launch(self, (10, -5))

    ann.server.give(Throw)
    lab.settle()
    ann.client.activate(Throw)
    lab.run(1.1)
    assert Missile.in_flight(ann.world) == []
    ben.server.add_tag("State.Phased")
    lab.run(0.4)
    assert [math.hypot(*it.position) > 11 for it in Missile.in_flight(ann.world)] == [True]


def test_one_from_out_of_sight_appears_where_it_is_and_names_nobody():
    lab = gas.Lab(space=Map(), rtt=0.1, visibility=gas.Visibility(radius=5, rule=line_of_sight))
    ann, ben = lab.join("ann", [Vitals, Walker((0, 0))], [Bolt]), lab.join("ben", [Vitals, Walker((12, 0))])
    ann.client.aim = (1, 0)
    ann.client.activate(Bolt)
    run_until(lab, lambda: Missile.in_flight(ben.world))
    (flight,) = Missile.in_flight(ben.world)
    assert (flight.source, flight.position) == (None, pytest.approx((7.3, 0), abs=0.5))
    assert len(Missile.in_flight(ann.world)) == 1
    lab.run(2)
    assert (healths(ben.client), ann.world.space.flights.all, lab.check()) == ([90], {}, [])


def test_a_saved_world_goes_on_as_its_twin_does():
    mud = gas.Effect("mud", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])
    map = Map(WALL.walls, zones=[Zone("bog", box(-2, 1, 3, 9), mud)])
    world, mage, runner, pushed, target = field((0, 2), (-4, -4), (-9, 0), map=map)
    Walker.of(runner).go_to((9, 0))
    Walker.of(pushed).push((0, -5), 1, curve="ease_in", exit_velocity=(3, 0))
    Walker.of(mage).move((0, -1))
    Missile("ball", burn, bounces=1, range=40).launch(mage, (1, 0))
    world.advance(0.41)
    mage.set_base(Vitals.power, 50)
    twin = gas.World(space=map)
    twin.load(world.save(), gas.Catalog(Vitals, burn))
    for each in (world, twin):
        each.advance(2)

    def summary(each):
        return [(it.name, Walker.of(it).position, it[Walker.speed], it[Vitals.health]) for it in each.actors]

    assert summary(twin) == summary(world)
    assert healths(target) == [90]


@pytest.mark.parametrize("is_saved", [False, True])
def test_one_that_hits_only_its_target_passes_through_the_rest(is_saved):
    world, tower, between, target = field((4, 0), (8, 0))
    Missile("shell", burn, hits="target").launch(tower, target)
    if is_saved:
        world.load(world.save(), gas.Catalog(Vitals, burn))
    world.advance(1)
    assert healths(between, target) == [100, 90]


def test_nothing_meets_or_finds_a_placement_of_no_radius():
    world, mage, target = field((8, 0))
    world.spawn("pool", [Vitals, gas.Placement(position=(4, 0), radius=0)])
    assert gas.Line(range=9).find(mage).actors == gas.Sphere(radius=9).find(mage).actors == (target,)
    bolt.launch(mage, target)
    Walker.of(mage).go_to((4, 0))
    world.advance(1)
    assert (healths(target), Walker.of(mage).position) == ([90], pytest.approx((4, 0)))


def test_its_cue_is_on_the_missile_and_names_the_launcher_and_the_victim():
    cues = []
    lab = gas.Lab(space=Map(), rtt=0.2, cues=gas.CueHandlers({"Cue.Impact": cues.append}))
    ann = lab.join("ann", [Vitals, Walker((0, 0))], [Bolt])
    lab.spawn("imp", [Vitals, Walker((5, 0))])
    ann.client.activate(Bolt)
    lab.run(1)
    [cue] = cues
    assert [it.name for it in (cue.target, cue.context.instigator, cue.context.hit.actor)] == [
        "bolt",
        "ann",
        "imp",
    ]
    assert cue.location == pytest.approx((4.5, 0))


def test_it_turns_no_faster_than_its_turn_rate():
    world, mage, target = field((8, 0))
    Missile("wisp", burn, speed=1, turn_rate=30).launch(mage, target)
    Walker.of(target).teleport((0, 8))
    world.advance(1)
    ((across, up),) = [it.direction for it in Missile.in_flight(world)]
    assert math.degrees(math.atan2(up, across)) == pytest.approx(30, abs=1)
