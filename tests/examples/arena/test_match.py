import math
from random import Random

import attrs
import pytest

import gas
from abilities.locomotion import CHEATS
from attributes import Tags
from effects import deal_damage
from examples.arena.bots import Bot
from examples.arena.deathmatch import deathmatch
from examples.arena.game import game
from examples.arena.match import Match, Score, contestant, contestants, standings
from examples.arena.referee import INTERVAL
from examples.arena.view.figures import colour_of
from gas.lab.recording import RecordedServer, replay
from gas.scene import Scene


def test_a_kill_scores_for_the_killer_and_a_suicide_for_nobody(sit):
    seat = sit(bots=2)
    deal_damage(seat.named("Ash"), 1000, source=seat.me)
    deal_damage(seat.named("Birch"), 1000, source=seat.named("Birch"))
    assert standings(seat.world) == [("alice", 1, 0), ("Ash", 0, 1), ("Birch", 0, 1)]
    assert [entry[1:3] for entry in Match.within(seat.world).obituaries] == [("alice", "Ash"), ("", "Birch")]


def test_the_score_stands_once_the_match_is_won(sit):
    seat = sit(bots=2, goal=1)
    deal_damage(seat.named("Ash"), 1000, source=seat.me)
    deal_damage(seat.me, 1000, source=seat.named("Birch"))
    assert Match.within(seat.world).winner == "alice"
    assert standings(seat.world) == [("alice", 1, 0), ("Birch", 0, 0), ("Ash", 0, 1)]


def test_the_game_s_own_goal_is_followed_by_another_round(sit):
    seat = sit(bots=1)
    match, ash = Match.within(seat.world), seat.named("Ash")
    seat.me.set_base(Score.kills, match.goal - 1)
    deal_damage(ash, 1000, source=seat.me)
    assert (match.goal, match.winner) == (20, "alice")
    seat.run(INTERVAL + 0.1)
    assert (match.winner, standings(seat.world)) == ("", [("Ash", 0, 0), ("alice", 0, 0)])


def test_the_table_has_those_who_are_out_of_view_and_not_those_who_have_left():
    lab = gas.Lab(game=attrs.evolve(game, visibility=gas.Visibility(hidden_by="State.Hidden")))
    ann, ben, cat = map(lab.join, ("ann", "ben", "cat"))
    ben.server.add_tag("State.Hidden")
    deal_damage(cat.server, 1000, source=ben.server)
    lab.disconnect(cat)
    lab.run(0.5)
    assert not ann.sees(ben)
    assert standings(ann.world) == [("ben", 1, 0), ("ann", 0, 0)]


def test_a_game_s_callbacks_run_beside_the_referee_s():
    calls = []
    own = deathmatch(
        *game.space,
        uses=[game.space],
        on_start=lambda server: calls.append(contestants(server.world)),
        on_join=lambda player: calls.append(standings(player.world)),
    )
    gas.Lab(game=own).join("ann")
    assert calls == [[], [("ann", 0, 0)]]


@pytest.mark.parametrize("kills", [0, 2.5, "ten"])
def test_a_goal_is_a_whole_number_of_kills(kills):
    with pytest.raises(gas.UsageError, match="`kills`"):
        deathmatch(*game.space, kills=kills)


def test_a_bot_on_a_client_that_knows_of_nobody_goes_looking():
    lab = gas.Lab(game=game)
    me = lab.join("ann").client
    scene = Scene.of(me)
    start = scene.pawn(me).position
    scene.on_tick(Bot(me, Random(1)).tick)
    lab.run(2)
    assert math.dist(start, scene.pawn(me).position) > 300


def test_each_has_a_colour_of_her_own_and_cheats_only_if_the_match_allows(sit):
    seat = sit(bots=3)
    assert [actor[Score.colour] for actor in contestants(seat.world)] == [0, 1, 2, 3]
    assert not seat.me.has_tag(CHEATS)
    assert sit(cheats=True).me.has_tag(CHEATS)


def test_a_listen_host_s_match_with_bots_replays_from_what_she_saved(sit, tmp_path):
    seat = sit(RecordedServer(game, seed=2, listen_host=True), bots=3, first_level="depot")
    seat.hold("shotgun")
    seat.walk(1)
    seat.hold("fire")
    seat.run(6)
    seat.server.save(tmp_path / "match.gasrec")
    seat.server.close()
    assert any(kills for _, kills, _ in standings(seat.world))
    again = replay(tmp_path / "match.gasrec", game, check=True)
    assert (again.difference, again.cut_at, again.errors, again.findings) == (None, None, (), ())


def test_bots_on_clients_fight_over_a_bad_network_and_the_checker_finds_nothing():
    lab = gas.Lab(rtt=0.15, loss=0.03, seed=1, catalog=game.catalog, cues=game.cues, space=game.space)
    players = [lab.join(name, **contestant()) for name in ("alice", "bob")]
    lab.settle()
    playing = [Scene.of(it.client).on_tick(Bot(it.client, Random(it.name)).tick) for it in players]
    for _ in range(60):
        lab.run(0.5)
        if any(it.server.has_tag(Tags.DEAD) for it in players):
            break
    for player, subscription in zip(players, playing, strict=True):
        subscription.cancel()
        player.client.steer(forward=0, right=0)
        player.client.release("fire")
    lab.run(1)
    lab.settle()
    assert any(it.server.has_tag(Tags.DEAD) for it in players)
    assert lab.check() == []


def test_the_bots_lay_down_their_arms_once_the_match_is_won(sit):
    seat = sit(bots=2, goal=1, first_level="depot")
    seat.run(1)
    deal_damage(seat.me, 1000, source=seat.named("Ash"))
    seat.run(1.5)
    bots = [seat.named(name) for name in ("Ash", "Birch")]
    assert [seat.scene.pawn(bot).velocity for bot in bots] == [(0, 0, 0)] * 2


def test_in_a_game_of_teams_friends_share_a_colour_and_foes_another():
    world = gas.World()
    ann, ben, cal, dee = (world.spawn("it", [gas.Team(side=it)]) for it in ("red", "red", "blue", "green"))
    assert colour_of(ann, "red") == colour_of(ben, "red") != colour_of(cal, "red") == colour_of(dee, "red")
