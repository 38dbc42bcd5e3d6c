"""The server finds an aim's targets itself, in the world that the player saw."""

import math
from random import Random

import attrs
import pytest

import gas
from tests.abilities.games import Vitals, spend
from tests.game import verdicts

wound = spend(1, Vitals.health)
AT = gas.Placement.position


class Spot(gas.AttributeSet):
    x = gas.Attribute(0)
    y = gas.Attribute(0)


class Yard:
    """A game's own space: attributes place the actors, and a wall stands from (15, -50) to (15, 50)."""

    def position(self, actor):
        return (actor[Spot.x], actor[Spot.y]) if actor.has_attributes(Spot) else None

    def place(self, actor):
        return self.position(actor)

    def near(self, asker, centre, radius):
        return [it for it in asker.world.actors if math.dist(self.place(it), centre) <= radius + 0.5]

    def trace(self, asker, start, end):
        count = math.ceil(math.dist(start, end) / 0.05)
        for number in range(count + 1):
            point = tuple(a + (b - a) * number / (count or 1) for a, b in zip(start, end, strict=True))
            if (point[0] - 15) * (start[0] - 15) <= 0:
                return gas.Hit(None, (15, point[1]), (-1, 0))
            for actor in self.near(asker, point, 0):
                if actor is not asker:
                    return gas.Hit(actor, point, (-1, 0))
        return None

    def ground(self, point):
        return point


class IndexedYard(Yard):
    """It answers from an index of its own, as one built on a physics engine does."""

    def __init__(self):
        self.index = {}

    def moved(self, actor):
        self.index[actor] = self.position(actor)

    def place(self, actor):
        if actor not in self.index:
            self.moved(actor)
            for axis in (Spot.x, Spot.y):
                actor.on_change(axis, lambda old, new: self.moved(actor))
        return self.index[actor]


SPACES = {"placement": lambda: None, "own": Yard, "indexed": IndexedYard}
SHAPES = {
    "line": gas.Line(range=20),
    "sphere": gas.Sphere(radius=0.1, range=20),
    "cone": gas.Cone(range=20, angle=1),
}
shapes = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)


class Field:
    def __init__(self, shape, space=None, abilities=(), **conditions):
        class Spell(gas.Ability):
            async def activate(self):
                for actor in (await self.wait_target(shape)).actors:
                    actor.apply(wound)

        self.spell, self.space = Spell, space
        self.lab = gas.Lab(space=space, **{"rtt": 0.2, **conditions})
        self.alice = self.lab.join("alice", [self.body((0, 0))], [Spell, *abilities])
        self.others = {}

    def body(self, at):
        return gas.Placement(position=at) if self.space is None else Spot(x=at[0], y=at[1])

    def spawn(self, name, at):
        self.others[name] = self.lab.spawn(name, [Vitals, self.body(at)])
        if self.space is not None:
            self.space.near(self.alice.server, (0, 0), 0)  # an index learns of it outside any ability
            self.space.near(self.alice.client, (0, 0), 0)
        return self.others[name]

    def move(self, actor, at):
        if self.space is None:
            actor.server.set(AT, at)
        else:
            actor.server.set_base(Spot.x, at[0])
            actor.server.set_base(Spot.y, at[1])

    def cast(self, aim):
        self.alice.client.aim = aim
        self.alice.client.activate(self.spell)

    def wounded(self):
        self.lab.settle()
        return [name for name, it in self.others.items() if it.server[Vitals.health] < 100]


def ten_casts_at_a_runner(field):
    orc = field.spawn("orc", (10, -9))
    for tick in range(200):
        field.move(orc, (10, -9 + tick / 10))
        if tick >= 50 and tick % 15 == 5:
            field.cast(field.alice.world.space.position(orc.seen_by(field.alice)))
        field.lab.step()
    field.lab.settle()
    return 100 - orc.server[Vitals.health]


@shapes
@pytest.mark.parametrize("space", SPACES.values(), ids=SPACES)
@pytest.mark.parametrize("rtt", [0.03, 0.2])
def test_every_cast_at_a_crossing_target_hits(shape, space, rtt):
    field = Field(shape, space(), rtt=rtt)
    assert (ten_casts_at_a_runner(field), verdicts(field.lab)) == (10, ["confirm"] * 20)
    assert field.lab.check(fair_play=True) == []


@pytest.mark.parametrize("seed", range(6))
def test_casts_hit_though_the_clients_news_is_held_up_by_loss(seed):
    field = Field(gas.Line(range=20), rtt=0.15, jitter=0.03, loss=0.05, seed=seed)
    assert ten_casts_at_a_runner(field) == 10


def test_a_space_that_works_out_places_from_the_time_is_rewound_too():
    class Conveyor(Yard):
        def position(self, actor):
            x, y = super().position(actor)
            return (x, y + 6 * actor.world.time * bool(x))

    field = Field(gas.Line(range=20), Conveyor())
    orc = field.spawn("orc", (10, 0))
    field.cast(field.space.position(orc.seen_by(field.alice)))
    assert field.wounded() == ["orc"]


def test_judging_leaves_the_present_as_it_was_and_no_listener_hears_of_it():
    field = Field(gas.Line(range=20))
    orc, heard = field.spawn("orc", (10, 0)), []
    orc.server.on_change(AT, lambda old, new: heard.append(new))
    field.move(orc, (10, 5))
    field.cast((10, 0))
    assert (field.wounded(), heard, orc.server[AT]) == (["orc"], [(10, 5)], (10, 5))
    assert list(field.lab.server.world.space.near(orc.server, (10, 5), 0)) == [orc.server]


@shapes
def test_a_caster_whom_the_server_moves_casts_from_where_the_client_showed_it(shape):
    field = Field(shape)
    field.spawn("orc", (19, 0))
    field.move(field.alice, (-5, 3))
    field.cast((19, 0))
    assert (field.wounded(), verdicts(field.lab)) == (["orc"], ["confirm"] * 2)


@shapes
def test_a_caster_who_has_predicted_a_blink_casts_from_its_end(shape):
    class Blink(gas.Ability):
        async def activate(self):
            self.owner.set(AT, (15, 0))

    field = Field(shape, abilities=[Blink])
    field.spawn("orc", (30, 0))
    field.alice.client.activate(Blink)
    field.lab.run(0.05)
    field.cast((30, 0))
    assert (field.wounded(), verdicts(field.lab)) == (["orc"], ["confirm"] * 3)


@pytest.mark.parametrize(
    ("event", "fifth"),
    [
        (lambda actor: actor.despawn(), []),
        (lambda actor: actor.add_tag("State.Dead"), []),
        (lambda actor: actor.set(AT, (50, 50)), ["e"]),
    ],
    ids=["despawns", "dies", "steps out"],
)
def test_what_happens_to_one_target_meanwhile_spares_no_other(event, fifth):
    field = Field(gas.Sphere(radius=3, range=20, filter=lambda it: not it.has_tag("State.Dead")))
    for y, name in enumerate("abcde", -2):
        field.spawn(name, (10, y))
    field.cast((10, 0))
    event(field.others["e"].server)
    assert (field.wounded(), verdicts(field.lab)) == ([*"abcd", *fifth], ["confirm"] * 2)


def test_an_ability_that_pays_only_for_a_target_is_not_blamed_when_the_server_finds_none(lab):
    class Smite(gas.Ability):
        cost = spend(10)

        async def activate(self):
            if (await self.wait_target(gas.Line(range=20))).actors:
                self.commit()

    alice, orc = lab.join("alice", [Vitals, gas.Placement], [Smite]), lab.spawn("orc", [gas.Placement])
    alice.client.aim = (1, 0)
    alice.client.activate(Smite)
    orc.server.despawn()
    lab.settle()
    assert (alice.client[Vitals.mana], lab.check()) == (100, [])


@attrs.frozen
class Volley:
    targets: tuple[gas.AbilitySystem, ...]
    leader: gas.AbilitySystem


@pytest.mark.parametrize(
    ("gone", "outcome"), [("b", ["a"]), ("a", "Volley.leader names an actor that has despawned")]
)
def test_an_actor_that_despawns_drops_out_of_any_list_that_a_client_sends(gone, outcome):
    lab, heard = gas.Lab(rtt=0.2, sendable={"Event.Volley": Volley}), []
    alice, others = lab.join("alice"), {name: lab.spawn(name) for name in "ab"}
    alice.server.on_event("Event.Volley", lambda it: heard.append([each.name for each in it.payload.targets]))
    alice.client.on_reject(lambda it: heard.append(it.detail))
    seen = tuple(it.seen_by(alice) for it in others.values())
    alice.client.send_event("Event.Volley", Volley(seen, seen[0]))
    others[gone].server.despawn()
    lab.settle()
    assert heard == [outcome]


# Dishonest clients


def lying(shape, lie):
    """The same shape, on a client that changes what it finds."""

    class Lying(type(shape)):
        def find(self, owner):
            return lie(super().find(owner), {it.name: it for it in owner.world.actors})

    return Lying(**attrs.asdict(shape))


@shapes
def test_an_actor_that_the_client_leaves_out_is_hit(shape):
    field = Field(lying(shape, lambda data, _: gas.TargetData(data.point)))
    field.spawn("friend", (10, 0))
    field.cast((10, 0))
    assert field.wounded() == ["friend"]


@shapes
@pytest.mark.parametrize("aim", [(20, 0), (21, 0), (1e300, 0)])
def test_naming_an_actor_gains_no_range(shape, aim):
    def lie(data, actors):
        return gas.TargetData(aim, (actors["far"],), (gas.Hit(actors["far"], (20, 0), (-1, 0)),))

    field = Field(lying(shape, lie))
    field.spawn("far", (21, 0))
    field.cast((20, 0))
    assert field.wounded() == []


@shapes
@pytest.mark.parametrize("tolerance", [0, 3])
def test_naming_an_actor_gains_no_line_through_a_wall(shape, tolerance):
    def lie(data, actors):
        return gas.TargetData((17, 0), (actors["hid"],), (gas.Hit(actors["hid"], (16.5, 0), (-1, 0)),))

    field = Field(lying(attrs.evolve(shape, line_of_sight=True, tolerance=tolerance), lie), Yard())
    field.spawn("hid", (17, 0))
    field.cast((17, 0))
    assert field.wounded() == []


@pytest.mark.parametrize(
    ("rtt", "ignored_for", "most", "hit"),
    [
        (0.05, 0.2, 1, ["orc"]),
        (0.05, 0.4, 1, []),
        (0.6, 0.6, 1, []),
        (0.3, 0, 0.1, []),
        (0.3, 0, 0.4, ["orc"]),
    ],
)
def test_a_client_that_ignores_the_news_can_rewind_only_so_far(rtt, ignored_for, most, hit):
    field = Field(gas.Line(range=20), rtt=rtt, limits=gas.net.Limits(max_rewind=most))
    orc = field.spawn("orc", (10, 0))
    field.lab.run(2)
    field.alice.down.hold()
    field.move(orc, (50, 0))
    field.lab.run(rtt / 2 + ignored_for)
    field.cast((10, 0))
    field.alice.down.release()
    assert field.wounded() == hit


def test_the_server_cannot_be_asked_to_remember_more_than_it_does():
    with pytest.raises(gas.UsageError, match="max_rewind cannot be 2"):
        gas.net.Limits(max_rewind=2)


def test_a_tolerance_covers_a_space_that_cannot_be_rewound():
    class Drawn(Yard):
        """Clients show the actors somewhere else than the server has them."""

        def position(self, actor):
            x, y = super().position(actor)
            return (x, y + 1.5 * bool(x and actor.is_authority))

    for shape in SHAPES.values():
        for tolerance, hit in [(0, []), (2, ["orc"])]:
            field = Field(attrs.evolve(shape, tolerance=tolerance), Drawn())
            field.spawn("orc", (10, 0))
            field.cast((10, 0))
            assert field.wounded() == hit
            assert [it.kind for it in field.lab.check(fair_play=True)] == ([] if hit else ["unfair_miss"])


# Bodies and walls


@pytest.mark.parametrize(
    ("shape", "touching", "clear"),
    [
        (gas.Sphere(radius=2, range=20), (14.9, 0), (10, 5.1)),
        (gas.Cone(range=10, angle=20), (12.9, 0), (13.1, 0)),
        (gas.Cone(range=10, angle=20), (5, 3.9), (5, 4)),
        (gas.Cone(range=10, angle=20), (-2.9, 0), (-3.1, 0)),
        (gas.Cone(range=10, angle=270), (-4, 0.01), (-5, 0.01)),
    ],
)
def test_an_actor_counts_if_its_body_touches_the_area(shape, touching, clear):
    world = gas.World()
    hero = world.spawn("hero", [gas.Placement])
    giants = [world.spawn("giant", [gas.Placement(position=at, radius=3)]) for at in (touching, clear)]
    hero.aim = (10, 0)
    assert shape.find(hero).actors == (giants[0],)


@pytest.mark.parametrize("shape", [gas.Sphere(radius=8, range=20), gas.Cone(range=20, angle=40)])
@pytest.mark.parametrize(("line_of_sight", "behind"), [(False, ["behind"]), (True, [])])
def test_an_area_can_stop_at_walls_and_no_body_shields_another(shape, line_of_sight, behind):
    field = Field(attrs.evolve(shape, line_of_sight=line_of_sight), Yard())
    for name, at in {"front": (12, 0), "pressed": (12.4, 0), "back": (14, 0), "behind": (17, 0)}.items():
        field.spawn(name, at)
    field.cast((10, 0))
    assert field.wounded() == ["front", "pressed", "back", *behind]


def test_with_line_of_sight_an_aim_stops_short_of_a_wall():
    hero = gas.World(space=Yard()).spawn("hero", [Spot])
    hero.aim = (18, 0)
    assert gas.GroundPoint(range=20, line_of_sight=True).find(hero).point == (14.99, 0)


def test_a_clamped_aim_is_never_out_of_range_though_the_ground_is_further_off():
    class Tiles(Yard):
        def ground(self, point):
            return (round(point[0]), round(point[1]))

    field = Field(gas.GroundPoint(range=4.8, clamp=True), Tiles())
    field.cast((30, 0))
    field.lab.settle()
    assert verdicts(field.lab) == ["confirm"] * 2


# The index


@pytest.mark.parametrize(("scale", "dimensions"), [(0.01, 2), (1, 1), (1, 2), (1, 3), (300, 2)])
def test_the_index_finds_what_looking_at_every_actor_would(scale, dimensions):
    random, world = Random(1), gas.World()

    def point():
        return tuple(random.uniform(-30, 30) * scale for _ in range(dimensions))

    def body():
        return gas.Placement(position=point(), radius=random.choice([0, 0.5, 0.5, 4]) * scale)

    asker = world.spawn("asker")
    for _ in range(300):
        actor = random.choice(world.actors[1:] or [world.spawn("orc", [body()])])
        placed, other = actor.has_attributes(gas.Placement), world.spawn("orc", [body()])
        random.choice(
            [
                actor.despawn,
                lambda: actor.set(AT, point()) if placed else actor.add_attributes(body()),  # noqa: B023
                lambda: placed and actor.set(gas.Placement.radius, 9.0 * scale),  # noqa: B023
                lambda: actor.remove_attributes(gas.Placement),  # noqa: B023
                lambda: actor.load(other.save(), gas.Catalog()),  # noqa: B023
            ]
        )()
        centre, radius = point(), random.choice([0, 1, 5, 100]) * scale
        bodies = [it for it in world.actors if it.has_attributes(gas.Placement)]
        touching = [it for it in bodies if math.dist(it[AT], centre) <= radius + it[gas.Placement.radius]]
        assert list(world.space.near(asker, centre, radius)) == touching


def test_a_query_looks_only_at_the_actors_near_it():
    world = gas.World()
    for number in range(2500):
        world.spawn("tree", [gas.Placement(position=(number % 50 * 4.0, number // 50 * 4.0))])
    assert 0 < len(world._runtime.geometry.placed_near((100, 100), 3)) <= 9


def test_a_clamped_aim_is_pulled_in_again_if_the_server_has_the_owner_elsewhere():
    class Dash(gas.Ability):
        async def activate(self):
            self.owner.set(AT, (self.owner[AT][0] + 1, 0))

    field = Field(gas.GroundPoint(range=5, clamp=True), abilities=[Dash])
    field.move(field.alice, (-10, 0))
    field.alice.client.activate(Dash)
    field.cast((30, 0))
    field.lab.settle()
    assert (verdicts(field.lab), field.lab.check(fair_play=True)) == (["confirm"] * 3, [])


@pytest.mark.parametrize(("casts", "bandwidth"), [(10, 128_000), (5, 64_000)])
def test_aimed_casts_do_not_choke_a_narrow_link(casts, bandwidth):
    field = Field(gas.Line(range=20), rtt=0.1, bandwidth=bandwidth)
    field.spawn("orc", (10, 0))
    for _ in range(20 * casts):
        field.cast((10, 0))
        field.lab.run(1 / casts)
    assert field.alice._client.round_trip < 0.2
