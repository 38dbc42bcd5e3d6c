import attrs
import pytest

import gas
from tests.abilities.games import PLACES, Vitals, play, spend

wound = spend(10, Vitals.health)


@pytest.fixture(params=PLACES)
def game(request):
    yield from play(request.param)


@pytest.fixture
def client():
    yield from play("client")


def arena(game, targeting, *, net="predicted", space=None, **places):
    """The hero stands at the origin, with a spell that wounds what it finds. It notes the target data."""

    class Spell(gas.Ability):
        cost = spend(10)
        instancing = "per_activation"

        async def activate(self):
            data = await self.wait_target(targeting)
            self.commit()
            game.note(self, (data.point, [actor.name for actor in data.actors]))
            for actor in data.actors:
                actor.apply(wound)

    spell = type("Spell", (Spell,), {"net": net})
    game.start(spell, attributes=[Vitals, gas.Placement], space=space)
    game.others = {name: game.spawn(name, Vitals, gas.Placement(position=at)) for name, at in places.items()}

    def cast(aim):
        game.hero.aim = aim
        return game.hero.activate(spell)

    return cast


def wounded(game):
    game.settle()
    return [name for name, actor in game.others.items() if actor[Vitals.health] < 100]


def test_a_line_finds_the_first_actor_on_it(game):
    cast = arena(game, gas.Line(range=10), far=(8, 0), near=(5, 0.3), aside=(3, 1), behind=(-2, 0))
    cast((1, 0))
    assert game.notes == [((10, 0), ["near"])]
    assert wounded(game) == ["near"]


def test_a_line_stops_at_its_range(game):
    arena(game, gas.Line(range=10), beyond=(11, 0))((11, 0))
    assert game.notes == [((10, 0), [])]


def test_a_line_gives_the_place_and_normal_of_its_hit():
    world = gas.World()
    hero = world.spawn("hero", [gas.Placement(position=(0, 0, 0))])
    orc = world.spawn("orc", [gas.Placement(position=(0, 0, 5), radius=1)])
    hero.aim = (0, 0, 1)
    (hit,) = gas.Line(range=10).find(hero).hits
    assert (hit.actor, hit.location, hit.normal) == (orc, (0, 0, 4), (0, 0, -1))


def test_a_sphere_finds_the_actors_around_the_aim(game):
    cast = arena(game, gas.Sphere(radius=2, range=10), inside=(9, 1), edge=(12, 0), outside=(7, 0))
    cast((10, 0))
    assert wounded(game) == ["inside", "edge"]


def test_a_sphere_with_no_range_is_around_the_owner_and_leaves_her_out(game):
    arena(game, gas.Sphere(radius=2), close=(-1, 0), aimed_at=(9, 0))((9, 0))
    assert game.notes == [((0, 0), ["close"])]


def test_a_targeting_can_include_the_owner(game):
    arena(game, gas.Sphere(radius=2, include_owner=True), close=(1, 0))(None)
    assert game.notes == [((0, 0), ["hero", "close"])]


def test_a_cone_finds_the_actors_within_its_angle_and_range(game):
    places = {"ahead": (4, 0), "edge": (2, 2), "wide": (2, 2.8), "far": (6, 0), "behind": (-1, 0)}
    arena(game, gas.Cone(range=5, angle=90), **places)((1, 0))
    assert wounded(game) == ["ahead", "edge"]


def test_a_ground_point_is_the_aim(game):
    arena(game, gas.GroundPoint(range=15))((9, 12))
    assert game.notes == [((9, 12), [])]


def test_a_ground_point_can_be_pulled_into_range(game):
    arena(game, gas.GroundPoint(range=5, clamp=True))((30, 40))
    assert game.notes == [((3, 4), [])]


def test_a_filter_leaves_actors_out(game):
    targeting = gas.Sphere(radius=5, filter=lambda actor: actor.has_tag("Team.Red"))
    cast = arena(game, targeting, friend=(1, 0), foe=(2, 0))
    game.others["foe"].add_tag("Team.Red")
    game.settle()
    cast(None)
    assert wounded(game) == ["foe"]


def test_a_filtered_actor_still_stops_a_line(game):
    targeting = gas.Line(range=10, filter=lambda actor: actor.name == "foe")
    arena(game, targeting, friend=(1, 0), foe=(3, 0))((1, 0))
    assert wounded(game) == []


def test_confirmed_targeting_takes_the_aim_at_the_moment_of_confirmation(game):
    arena(game, gas.GroundPoint(range=15, confirm=True))((1, 0))
    game.run(3)
    assert (game.notes, game.server[Vitals.mana]) == ([], 100)
    game.hero.aim = (7, 0)
    game.hero.press("confirm")
    assert (game.notes, game.hero[Vitals.mana]) == ([((7, 0), [])], 90)


def test_cancelling_the_targeting_cancels_the_ability_and_costs_nothing(game):
    arena(game, gas.GroundPoint(range=15, confirm=True))((1, 0))
    game.run(0.5)
    game.hero.press("cancel")
    (spell,) = game.hero.abilities
    assert (game.story(spell), game.hero[Vitals.mana]) == (["activate", "cancel"], 100)


def test_confirmed_targeting_can_time_out_and_be_tried_again(game):
    class Spell(gas.Ability):
        async def activate(self):
            for _ in range(2):
                data = await self.timeout(1, self.wait_target(gas.GroundPoint(range=15, confirm=True)))
                game.note(self, data and data.point)

    hero = game.start(Spell, attributes=[Vitals, gas.Placement])
    hero.aim = (3, 0)
    hero.activate(Spell)
    game.run(1.5)
    hero.press("confirm")
    assert game.notes == [None, (3, 0)]


def test_the_server_uses_the_clients_aim_and_not_its_own(client):
    cast = arena(client, gas.GroundPoint(range=15))
    client.server.aim = (8, 0)
    cast((10, 0))
    client.settle()
    assert client.notes == client.server_notes == [((10, 0), [])]


def test_an_ability_that_the_server_starts_uses_the_clients_aim(game):
    arena(game, gas.GroundPoint(range=15), net="server_initiated")((10, 0))
    game.run(1)
    assert game.server_notes == [((10, 0), [])]


def test_an_aim_out_of_range_is_rejected_and_undone(game):
    cast = arena(game, gas.GroundPoint(range=15))
    game.diverges()
    cast((40, 0))
    game.settle()
    (spell,) = game.hero.abilities
    assert (game.server_notes, game.hero[Vitals.mana], game.hero.is_active(spell)) == ([], 100, False)
    assert game.rejections() == (["bad_target"] if game.remote else [])


SHAPES = {
    "line": gas.Line(range=10),
    "sphere": gas.Sphere(radius=1, range=10),
    "cone": gas.Cone(range=10, angle=10),
}


def test_the_server_applies_the_filter_again(client):
    cast = arena(client, gas.Sphere(radius=5, filter=lambda it: not it.has_tag("State.Hidden")), orc=(1, 0))
    client.diverges()
    client.others["orc"].add_tag("State.Hidden")
    cast(None)
    assert (wounded(client), client.rejections()) == ([], [])


def test_a_target_that_despawns_meanwhile_is_not_hit_and_leaves_no_ability_waiting(client):
    cast = arena(client, gas.Sphere(radius=5), orc=(1, 0))
    client.diverges()
    client.others["orc"].despawn()
    cast(None)
    assert wounded(client) == []
    assert not client.server.is_active(client.hero.abilities[0])


def test_the_ability_can_turn_down_target_data_itself(game):
    class Blink(gas.Ability):
        cost = spend(10)

        async def activate(self):
            data = await self.wait_target(gas.GroundPoint(range=15))
            if self.is_authority and data.point[0] < 0:
                self.reject("behind the gate")
            self.commit()

    hero = game.start(Blink, attributes=[Vitals, gas.Placement])
    game.diverges()
    hero.aim = (-3, 0)
    hero.activate(Blink)
    game.settle()
    assert (hero[Vitals.mana], game.rejections()) == (100, ["behind the gate"] if game.remote else [])


@pytest.mark.parametrize("server_waits", [0.15, 0.2, 0.25], ids=["data after", "together", "data before"])
@pytest.mark.parametrize("gap", [0, 0.1])
def test_each_cast_gets_its_own_data_whenever_that_arrives(client, server_waits, gap):
    aims = [(5, 0), (0, 5)]

    class Bolt(gas.Ability):
        instancing = "per_activation"

        async def activate(self):
            await self.wait(0.2 if self.is_local else server_waits)
            if self.is_local:
                self.owner.aim = aims.pop(0)
            data = await self.wait_target(gas.Line(range=10))
            client.note(self, data.actors[0].name)
            data.actors[0].apply(wound)

    hero = client.start(Bolt, attributes=[Vitals, gas.Placement])
    targets = [
        client.spawn(name, Vitals, gas.Placement(position=at)) for name, at in zip("AB", aims, strict=True)
    ]
    hero.activate(Bolt)
    client.run(gap)
    hero.activate(Bolt)
    client.run(1)
    assert client.server_notes == ["A", "B"]
    assert [target[Vitals.health] for target in targets] == [90, 90]


def test_an_actor_of_the_servers_aims_there(client):
    class Stomp(gas.Ability):
        async def activate(self):
            for actor in (await self.wait_target(gas.Sphere(radius=2))).actors:
                actor.apply(wound)

    hero = client.start(attributes=[Vitals, gas.Placement])
    client.lab.spawn("ogre", [gas.Placement(position=(1, 0))], [Stomp]).server.activate(Stomp)
    client.settle()
    assert hero[Vitals.health] == 90


class Corridor:
    """One dimension, with a wall at 6 and a pit below 0."""

    PLACES = {"hero": (0,), "orc": (3,)}

    def position(self, actor):
        return self.PLACES.get(actor.name)

    def near(self, asker, centre, radius):
        return [it for it in asker.world.actors if abs(self.position(it)[0] - centre[0]) <= radius]

    def trace(self, asker, start, end):
        return gas.Hit(None, (6,), (-1,)) if end[0] > 6 else None

    def ground(self, point):
        return (round(point[0]),) if point[0] >= 0 else None


@pytest.mark.parametrize(
    ("shape", "found"),
    [(gas.Sphere(radius=1, range=5), ((2.4,), ["orc"])), (gas.GroundPoint(range=5), ((2,), []))],
)
def test_a_game_can_supply_its_own_space(game, shape, found):
    arena(game, shape, space=Corridor(), orc=(0, 0))((2.4,))
    assert game.notes == [found]


def test_a_point_with_no_ground_is_rejected(game):
    game.diverges()
    arena(game, gas.GroundPoint(range=5), space=Corridor())((-2,))
    game.settle()
    assert (game.server_notes, game.hero[Vitals.mana]) == ([], 100)


def test_a_line_can_hit_a_wall():
    hero = gas.World(space=Corridor()).spawn("hero")
    hero.aim = (1,)
    data = gas.Line(range=10).find(hero)
    assert (data.actors, [hit.location for hit in data.hits]) == ((), [(6,)])
    assert gas.Line(range=10).fault(hero, data) is None


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
def test_data_that_names_a_target_twice_or_out_of_reach_is_at_fault(shape):
    world = gas.World()
    hero = world.spawn("hero", [gas.Placement])
    orc, far = (world.spawn("orc", [gas.Placement(position=at)]) for at in [(5, 0), (-9, 0)])
    hero.aim = (5, 0)
    data = shape.find(hero)
    assert shape.fault(hero, data) is None
    for actors in [(orc, orc), (orc, far), (hero,)]:
        assert shape.fault(hero, attrs.evolve(data, actors=actors))
    assert shape.fault(hero, attrs.evolve(data, point=(5, 0, 0)))


def test_a_hit_far_from_its_actor_is_at_fault():
    world = gas.World()
    hero = world.spawn("hero", [gas.Placement])
    orc = world.spawn("orc", [gas.Placement(position=(5, 0))])
    data = gas.TargetData((10, 0), (orc,), (gas.Hit(orc, (-9, 0), (1, 0)),))
    assert gas.Line(range=10).fault(hero, data)


@pytest.mark.parametrize(
    "build",
    [
        lambda: gas.Line(range=-1),
        lambda: gas.Line(range=float("nan")),
        lambda: gas.Sphere(radius="2"),
        lambda: gas.Cone(range=1, angle=-10),
        lambda: gas.GroundPoint(range=1, tolerance=-1),
        lambda: gas.Sphere(radius=1, filter="Team.Red"),
    ],
)
def test_a_targeting_is_checked_when_it_is_built(build):
    with pytest.raises(gas.DefinitionError):
        build()


@pytest.mark.parametrize("aim", [(1, 2, 3), (float("nan"), 0), 5])
def test_an_aim_that_is_no_point_of_the_space_is_an_error(aim):
    hero = gas.World().spawn("hero", [gas.Placement])
    hero.aim = aim
    with pytest.raises(gas.UsageError, match="aim"):
        gas.Line(range=5).find(hero)


def test_aiming_from_nowhere_is_an_error():
    with pytest.raises(gas.UsageError, match="Placement"):
        gas.Line(range=5).find(gas.World().spawn("hero"))


def test_waiting_for_something_that_is_no_targeting_is_an_error():
    class Spell(gas.Ability):
        async def activate(self):
            await self.wait_target(gas.Line)

    with pytest.raises(gas.UsageError, match="Line"):
        gas.World().spawn("hero", [gas.Placement], [Spell]).activate(Spell)


def test_an_ability_with_no_copy_on_the_client_cannot_ask_for_her_aim(client):
    arena(client, gas.GroundPoint(range=15), net="server")((1, 0))
    with pytest.raises(gas.UsageError, match="server_initiated"):
        client.run(1)


@pytest.mark.parametrize(
    ("hits", "side", "found"),
    [
        ("enemies", "red", ["stray", "foe"]),
        ("allies", "red", ["friend"]),
        ("all", "red", ["stray", "foe", "friend"]),
        ("enemies", "", ["stray", "foe", "friend"]),
    ],
)
def test_a_shape_chooses_by_team_and_gives_the_nearest(hits, side, found):
    world = gas.World()
    hero = world.spawn("hero", [gas.Placement, gas.Team(side=side)])
    for name, x, team in (("stray", 3, ""), ("foe", -2, "blue"), ("friend", 1, "red")):
        world.spawn(name, [gas.Placement(position=(x, 0)), gas.Team(side=team)])
    area = gas.Sphere(radius=5, hits=hits)
    assert [it.name for it in area.find(hero).actors] == found
    assert area.nearest(hero).name == found[-1]
    assert gas.Sphere(radius=0.1, hits=hits).nearest(hero) is None


def test_a_shape_refuses_an_unknown_choice_of_team():
    with pytest.raises(gas.DefinitionError, match="did you mean 'enemies'"):
        gas.Line(range=1, hits="enemy")
