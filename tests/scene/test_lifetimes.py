"""Actors that come and go, possession, and travel."""

import attrs
import pytest

import gas
from abilities.locomotion import LOCOMOTION, Character, catalog
from attributes import Mobility, Tags
from examples.scenarios.locomotion import course
from gas.net import Client, Game, Server
from gas.scene import Avatar, Box, Levels, Placed, Route, Scene, placeable
from tests.scene.grounds import alone, box, corrections, join, level, on_the_course, pawn_of, tap


class Lamp(gas.AttributeSet):
    lit = gas.Replicated(False)


@attrs.frozen
class LampSettings:
    lit: bool = False


@placeable("lamp", LampSettings)
def lamp(scene, placed, settings):
    scene.spawn(placed.name, placed.at, Box((20, 20, 20)), placed=placed, attributes=[Lamp(lit=settings.lit)])


def with_lamp(name, lit):
    text = (
        f'[[actor]]\nkind = "lamp"\nname = "{name} lamp"\nat = [0, 300, 10]\nsettings = {{ lit = {lit} }}\n'
    )
    return level(text + (box((300, 0, 100), (20, 400, 200)) if name == "cellar" else ""), name)


def two_levels():
    return Levels(with_lamp("yard", "false"), with_lamp("cellar", "true"), uses=[lamp])


def names(world):
    return sorted(actor.name for actor in world.actors)


def test_every_machine_has_a_placed_actor_with_its_settings():
    lab = gas.Lab(rtt=0.1, space=Levels(with_lamp("cellar", "true"), uses=[lamp]))
    alice = join(lab, start="west")
    for world in (lab.server.world, alice.world):
        thing = next(it for it in Scene.of(world).things if it.placed)
        assert (thing.actor[Lamp.lit], thing.placed.settings, thing.position) == (
            True,
            LampSettings(True),
            (0, 300, 10),
        )


def test_a_listen_host_hears_of_spawns_changes_and_despawns_as_a_client_does():
    lab = gas.Lab(rtt=0.1, host="alice", space=Levels(level()))
    players, heard = [join(lab, start="west"), join(lab, "bob", "east")], [[], []]
    for player, log in zip(players, heard, strict=True):

        def spawned(actor, log=log):
            log.append(("spawn", Scene.of(actor).thing(actor).position))
            actor.on_change(Lamp.lit, lambda old, new: log.append(("lit", new)))

        player.world.on_spawn(spawned)
        player.world.on_despawn(lambda actor, log=log: log.append(("despawn", actor.name)))
    thing = Scene.of(lab.server.world).spawn("lamp", (1, 2, 3), attributes=[Lamp])
    lab.settle()
    thing.actor.set(Lamp.lit, True)
    lab.settle()
    thing.actor.despawn()
    lab.settle()
    assert heard[0] == heard[1] == [("spawn", (1, 2, 3)), ("lit", True), ("despawn", "lamp")]


def test_a_player_keeps_her_effects_and_input_through_a_new_pawn():
    lab = gas.Lab(rtt=0.3, space=on_the_course())
    alice = join(lab)
    tap(alice.client, "haste")
    alice.client.steer(forward=1)
    lab.run(1.5)
    old = pawn_of(alice.client)
    Scene.of(alice.server).restart(alice.server)
    lab.run(0.3)
    assert not old.actor.alive
    assert 0 < pawn_of(alice.client).position[0] < 50
    assert alice.client.cooldown(course.Haste) == pytest.approx(3.2)
    lab.run(1)
    assert corrections(alice) == 0
    assert lab.check() == []


def test_possession_changes_hands():
    lab = gas.Lab(rtt=0.2, space=Levels(level()))
    alice, bob = join(lab, start="west"), join(lab, "bob", "east")
    scene, hers, his = Scene.of(alice.server), pawn_of(alice.server), pawn_of(bob.server)
    bob.client.press("crouch")
    lab.run(0.5)
    scene.possess(alice.server, his)
    lab.run(0.5)
    assert pawn_of(bob.client) is None
    assert not bob.client.has_tag(Tags.CROUCHED)
    assert scene.trace((500, 0, 100), (1500, 0, 100)).actor is alice.server
    assert scene.trace((500, 0, 100), (-500, 0, 100)).actor is hers.actor

    scene.possess(bob.server, hers)
    lab.run(0.5)
    alice.client.steer(right=1)
    lab.run(1)
    alice.client.steer(right=0)
    lab.run(1)
    assert (hers.position, hers.half_height) == (pytest.approx((0, 0, 0), abs=0.01), 60)
    assert his.position[1] > 300
    assert pawn_of(alice.seen_by(bob)).position == pytest.approx(his.position, abs=0.2)
    assert pawn_of(bob.seen_by(alice)).position == pytest.approx(hers.position, abs=0.2)
    assert corrections(alice) == corrections(bob) == 0


def test_two_players_swap_pawns_in_one_tick():
    lab = gas.Lab(rtt=0.2, space=Levels(level()))
    alice, bob = join(lab, start="west"), join(lab, "bob", "east")
    scene, hers, his = Scene.of(alice.server), pawn_of(alice.server), pawn_of(bob.server)
    scene.possess(alice.server, his)
    scene.possess(bob.server, hers)
    lab.run(0.5)
    for player in (alice, bob):
        player.client.steer(right=1)
    lab.run(1)
    assert pawn_of(alice.client).position[1] > 300 > -300 > pawn_of(bob.client).position[1]
    assert corrections(alice) == corrections(bob) == 0


@pytest.mark.parametrize("possessed", [True, False])
def test_a_rider_falls_from_where_it_was_when_its_platform_despawns(possessed):
    lab = gas.Lab(rtt=0.2, space=Levels(level()))
    alice = join(lab, start="west")
    scene, pawn = Scene.of(alice.server), pawn_of(alice.server)
    raft = scene.spawn("raft", (2000, 0, 100), Box((300, 300, 20)), route=Route([(2500, 0, 100)], speed=500))
    pawn.teleport((2000, 0, 110))
    lab.run(2)
    x = pawn.position[0]
    scene.possess(alice.server, pawn if possessed else None)
    raft.actor.despawn()
    lab.run(1.5)
    for player in (alice, join(lab, "late", "east")):
        seen = Scene.of(player.world).pawn(player.world._runtime.actors.front(pawn.actor.id))
        assert seen.position == pytest.approx((x, 0, 0), abs=0.3)
    assert x > 2300


def test_travel_keeps_an_actor_with_no_place_and_refuses_one_that_has():
    hero, pawn = alone("west", two_levels())
    score = hero.world.spawn("score")
    with pytest.raises(gas.UsageError, match="has a place in this level"):
        Scene.of(hero).travel("cellar", keep=[pawn.actor])
    Scene.of(hero).travel("cellar", keep=[score])
    assert score.alive


def test_a_pawn_that_is_left_stays_where_it_was_on_every_machine():
    lab = gas.Lab(rtt=0.2, space=Levels(level()))
    alice = join(lab, start="west")
    alice.client.steer(forward=1)
    lab.run(1)
    left, seen = pawn_of(alice.server), pawn_of(alice.client)
    Scene.of(alice.server).possess(alice.server, None)
    lab.run(1)
    assert seen.position == pytest.approx(left.position, abs=0.2)
    assert (seen.controller, seen.velocity, alice.client.tags) == (None, (0, 0, 0), ())
    assert not tap(alice.client, "jump")


def test_a_pawn_leaves_with_its_player():
    lab = gas.Lab(rtt=0.1, space=Levels(level()))
    alice, bob = join(lab, start="west"), join(lab, "bob", "east")
    alice.client.steer(forward=1)
    lab.run(0.3)
    alice.server.disconnect("asked to go")
    lab.run(0.3)
    assert alice.left == "asked to go"
    assert names(bob.world) == names(lab.server.world) == ["bob", "bob's pawn", "level"]
    assert len(Scene.of(bob.world).things) == 1


@pytest.mark.parametrize("host", [None, "alice"])
def test_the_match_moves_to_another_level(host):
    lab = gas.Lab(rtt=0.2, loss=0.05, host=host, space=two_levels())
    alice, bob = join(lab, start="west"), join(lab, "bob", "east")
    id, pawn, levels = bob.client.id, pawn_of(bob.client), []
    Scene.of(bob.world).on_level(lambda it: levels.append(it.name))
    lab.spawn("weather")
    alice.client.steer(forward=1)
    lab.run(0.5)

    Scene.of(alice.server).travel("cellar")
    lab.run(2)
    late = join(lab, "late", "east")
    assert levels == ["cellar"]
    assert (bob.left, bob.client.id, pawn.actor.alive) == (None, id, False)
    assert pawn_of(alice.client).position[0] == pytest.approx(290 - 34, abs=1)
    for world in (lab.server.world, bob.world, late.world):
        assert Scene.of(world).level.name == "cellar"
        assert [name for name in names(world) if name[0] not in "abl"] == ["cellar lamp"]
    assert lab.check() == []


def test_travel_to_an_unknown_level_changes_nothing():
    hero, pawn = alone("west", two_levels())
    with pytest.raises(gas.UsageError, match="did you mean 'cellar'"):
        Scene.of(hero).travel("celar")
    assert pawn.actor.alive


def test_an_unknown_spawn_point_is_named():
    with pytest.raises(gas.UsageError, match="no level has a spawn point 'wets'; did you mean 'west'"):
        alone("wets", two_levels())


def test_a_spawn_point_matches_in_any_letter_case():
    assert alone("WEST", two_levels())[1].position == alone("west", two_levels())[1].position


def test_with_no_name_players_start_far_apart():
    world = gas.World(space=Levels(level()))
    starts = [pawn_of(world.spawn(name, [Avatar])).position for name in "ab"]
    assert starts == [(0, 0, 0), (1000, 0, 0)]


def test_a_save_leaves_out_what_comes_from_where_she_is():
    hero, pawn = alone("mud")
    hero.steer(forward=1)
    hero.world.advance(1.3)
    assert hero.has_tag("State.Muddy")
    data = hero.save()
    hero.load(data)
    hero.world.advance(0.1)
    assert (hero.tag_count(Tags.MOVING), hero[Mobility.move_speed], pawn_of(hero)) == (1, 300, pawn)

    other, start = alone()
    dry_ground = start.position
    other.load(data)
    pawn_of(other).teleport(dry_ground)
    other.world.advance(0.1)
    assert (other.tags, other[Mobility.move_speed]) == ((), 600)


def test_a_things_save_loads_with_a_catalog_of_only_the_games_own():
    thing = Scene.of(alone()[0]).spawn("lamp", (1, 2, 3), attributes=[Lamp(lit=True)])
    data = thing.actor.save()
    thing.actor.set(Lamp.lit, False)
    thing.actor.load(data, gas.Catalog(Lamp))
    assert (thing.actor[Lamp.lit], thing.position) == (True, (1, 2, 3))


class Wire:
    backlog = 0

    def __init__(self):
        self.sent = []

    def send(self, data, reliable):
        self.sent.append(data)


@pytest.mark.parametrize(
    ("text", "left"), [("", None), (box((0, 900, 0), (1, 1, 1)), "level yard is not the same")]
)
def test_a_client_needs_the_very_same_level(text, left):
    def game(text):
        spawn = lambda player: player.spawn(None, [Mobility, Character], LOCOMOTION)  # noqa: E731
        return Game(gas.Catalog(catalog), on_join=spawn, space=Levels(level(text)))

    up, down, server = Wire(), Wire(), Server(game(""), seed=0, on_error=pytest.fail)
    client, player = Client("alice", up, game(text)), server.connect(down)
    for _ in range(30):
        for actor in client.actors:
            actor.steer(forward=1)
        client.flush()
        while up.sent:
            player.receive(up.sent.pop(0))
        server.tick()
        while down.sent:
            client.receive(down.sent.pop(0))
        client.tick()
    assert left in client.left if left else pawn_of(player.actors[0]).position[0] > 100


def test_a_player_whose_avatar_is_replaced_within_a_tick_moves_her_new_pawn():
    lab = gas.Lab(rtt=0.1, space=on_the_course())
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(1)
    alice.server.remove_attributes(Character)
    alice.server.add_attributes(Character(start="track"))
    lab.run(0.5)
    start = pawn_of(alice.server).position
    alice.client.steer(forward=0, right=1)
    lab.run(0.5)
    alice.client.steer(right=0)
    lab.run(1)
    assert pawn_of(alice.server).position != pytest.approx(start, abs=50)
    assert pawn_of(alice.client).position == pytest.approx(pawn_of(alice.server).position, abs=2)


@pytest.mark.parametrize("saved_in", ["first", "second"])
def test_a_load_that_changes_the_level_does_not_repeat_what_on_level_spawned(saved_in):
    @attrs.frozen
    class Nothing:
        pass

    @placeable("bell", Nothing)
    def bell(scene, placed, settings):
        scene.spawn(placed.name, placed.at).actor.on_event("Ring", rings.append)

    def furnish(scene):
        scene.world.spawn("referee")
        scene.spawn("firework", (0, 0, 0), Box((9, 9, 9)), mass=1)
        bell.place(scene, Placed(kind="bell", name="bell", at=(0, 0, 0)), Nothing())

    def new_world():
        levels = Levels(level(name="first"), level(name="second"), uses=[bell])
        scene = Scene.of(gas.World(space=levels, catalog=gas.Catalog(Nothing, grows=True)))
        scene.on_level(lambda _: furnish(scene))
        return scene

    rings, old, new = [], new_world(), new_world()
    if saved_in == "first":
        furnish(old)
        new.travel("second")
    else:
        old.travel("second")
    next(it for it in old.world.actors if it.name == "firework").despawn()
    new.world.load(old.world.save())
    assert [it.name for it in new.world.actors] == ["level", "referee", "bell"]
    new.world.actors[-1].send_event("Ring")
    assert len(rings) == 1
