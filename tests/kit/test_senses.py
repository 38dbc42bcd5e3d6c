"""What a shooter's client is told of its enemies."""

import itertools
import math

import pytest

import gas
from abilities import shooter
from abilities.death import restart
from abilities.weapons import Loadout
from attributes import Vitals
from benchmarks.sight import Audit, play, town
from effects import deal_damage
from gas.lab import assert_no_leak
from gas.lab.recording import RecordedServer, replay
from gas.scene import Box, Scene, cells
from tests.kit.damage import test_shooter
from tests.scene.grounds import box, level

GROUND = box((0, 0, -60), (50_000, 50_000, 120))
WALL = box((2000, -2000, 250), (30, 4000, 500))
"""From the line y = 0 southwards."""
BEHIND, OPEN = (4000, -2000, 0), (4000, 3000, 0)
HERE = (0, -2000, 0)


def match(places, walls=WALL, rtt=0.1, teams=(), **options):
    """A player at each place, who faces east."""

    def on_join(player):
        actor = player.spawn(**shooter.outfit(team=dict(teams).get(player.name, "")))
        Scene.of(actor).pawn(actor).teleport(places[player.name], 0)

    lab = gas.Lab(game=shooter.game(level(GROUND + walls), on_join=on_join, **options), rtt=rtt)
    players = [lab.join(name, wait=False) for name in places]
    lab.run(0.6)
    return lab, *players


def pawn(actor):
    return Scene.of(actor).pawn(actor)


def known_pawns(player):
    return sorted(it.actor.name.removesuffix("'s pawn") for it in Scene.of(player.client).pawns)


def tap(lab, actor, name):
    actor.press(name)
    lab.run(0.05)
    actor.release(name)


def test_nothing_that_an_enemy_does_far_behind_a_wall_reaches_the_client():
    def story(secret):
        place, yaw, wound, weapon = secret
        lab, ann, ben = match({"ann": HERE, "ben": place})
        ann.client.steer(right=0.3)
        ben.client.steer(forward=1, yaw=yaw)
        deal_damage(ben.server, wound)
        Loadout.of(ben.client).select(weapon)
        lab.run(0.8)
        tap(lab, ben.client, "fire")
        restart(ben.server)
        pawn(ben.server).teleport(place)
        lab.run(0.3)
        assert [it.name for it in ann.world.actors] == ["level", "ann", "ann's pawn"]
        return lab

    assert_no_leak(
        story, "ann", ((18_000, -2000, 0), 0, 10, "rifle"), ((17_000, -5000, 0), 70, 500, "pistol")
    )


def test_an_enemy_in_the_open_is_seen_at_any_distance():
    _, ann, ben = match({"ann": (0, 500, 0), "ben": (24_000, 9000, 0)})
    assert ben.seen_by(ann)[Vitals.health] == 100
    assert known_pawns(ann) == ["ann", "ben"]


@pytest.mark.parametrize(
    ("visibility", "is_sent"),
    [
        (None, True),
        (gas.Visibility(rule=shooter.Senses(footsteps=5000)), True),
        (gas.Visibility(rule=lambda viewer, actor: shooter.Senses()(viewer, actor)), False),
    ],
)
def test_a_game_can_turn_the_rule_off_tune_it_or_use_it_in_its_own(visibility, is_sent):
    _, ann, ben, cat = match({"ann": HERE, "ben": BEHIND, "cat": (0, 3000, 0)}, visibility=visibility)
    assert (ann.sees(ben), ann.sees(cat), ann.world.actors[0].name) == (is_sent, True, "level")


def test_an_enemy_near_enough_for_footsteps_is_sent_through_a_wall():
    _, ann, ben, cat = match({"ann": (1500, -2000, 0), "ben": (2900, -2000, 0), "cat": BEHIND})
    assert (ann.sees(ben), ann.sees(cat)) == (True, False)


def test_teammates_are_always_sent_and_share_their_sight():
    teams = {"ann": "red", "cat": "red"}
    lab, ann, ben, cat = match({"ann": HERE, "ben": BEHIND, "cat": (9000, -3000, 0)}, teams=teams)
    assert known_pawns(ann) == ["ann", "ben", "cat"]
    cat.server.set(gas.Team.side, "blue")
    lab.run(0.2)
    assert (known_pawns(ann), cat.sees(ben)) == (["ann"], True)


def test_things_are_always_sent_and_hide_nothing():
    lab, ann, _ = match({"ann": HERE, "ben": (0, 3000, 0)})
    scene = Scene.of(ann.server)
    scene.spawn("crate", (4000, -2000, 50), Box((100, 100, 100)), mass=10)
    scene.spawn("shutter", (0, 500, 300), Box((3000, 50, 600)))
    lab.run(1)
    assert {"crate", "shutter", "ben"} <= {it.name for it in ann.world.actors}


def test_a_shot_from_behind_a_wall_is_heard_and_hits():
    hedge, heard = box((2000, -2000, 250), (30, 4000, 500), blocks=["sight"]), []
    handlers = gas.CueHandlers({"Cue.Weapon.Fire": lambda cue: heard.append(cue.target.world)})
    places = {"ann": (2800, -2000, 0), "ben": HERE, "cat": (12_000, -2000, 0)}
    lab, ann, ben, cat = match(places, hedge, cues=handlers)
    ben.client.steer(pitch=-0.7)
    ben.client.press("aim")
    lab.run(0.8)
    assert not ann.sees(ben)
    tap(lab, ben.client, "fire")
    lab.run(0.4)
    assert (ann.world in heard, cat.world in heard, ann.client[Vitals.health] < 100) == (True, False, True)
    lab.run(1)
    assert not ann.sees(ben)


def test_a_blade_is_heard_no_farther_than_footsteps():
    lab, ann, ben = match({"ann": HERE, "ben": BEHIND})
    Loadout.of(ben.client).select("melee")
    lab.run(1.2)
    tap(lab, ben.client, "fire")
    lab.run(0.3)
    assert lab.trace.select(name="Cue.Weapon.Fire", machine="server")
    assert not ann.sees(ben)


@pytest.mark.parametrize("way", ["teleport", "respawn"])
def test_those_who_see_an_enemy_go_are_not_told_where_to(way):
    def story(place):
        lab, ann, ben = match({"ann": HERE, "ben": (0, 3000, 0)})
        assert ann.sees(ben)
        pawn(ben.server).teleport(place) if way == "teleport" else Scene.of(ben.server).restart(
            ben.server, place
        )
        lab.run(0.3)
        return lab

    assert_no_leak(story, "ann", BEHIND, (6000, -2500, 0))


def test_an_enemy_who_teleports_into_view_does_not_bring_its_trail():
    def story(place):
        lab, _, ben = match({"ann": HERE, "ben": place})
        pawn(ben.server).teleport((0, 3000, 0))
        lab.run(0.3)
        return lab

    assert_no_leak(story, "ann", BEHIND, (6000, -2500, 0))


@pytest.mark.parametrize("weapon", ["pistol", "shotgun", "rocket launcher"])
@pytest.mark.parametrize("phase", range(3))
def test_a_shot_hits_an_enemy_who_has_only_just_teleported_into_view(weapon, phase):
    lab, ann, ben = match({"ann": HERE, "ben": BEHIND})
    Loadout.of(ann.client).select(weapon)
    lab.run(1.5 + phase / 60)
    pawn(ben.server).teleport((HERE[0] + 150, HERE[1], 0))
    while "ben" not in known_pawns(ann):
        lab.step()
    before = ben.server[Vitals.health]
    tap(lab, ann.client, "fire")
    lab.run(0.5)
    assert ben.server[Vitals.health] < before


def test_a_body_is_withheld_until_it_is_found_and_then_stays():
    lab, ann, ben = match({"ann": HERE, "ben": BEHIND})
    deal_damage(ben.server, 1000)
    lab.run(0.2)
    Scene.of(ben.server).possess(ben.server, None)
    lab.run(0.2)
    assert known_pawns(ann) == ["ann"]
    for place in (OPEN, HERE):
        pawn(ann.server).teleport(place)
        lab.run(1)
        assert known_pawns(ann) == ["ann", "ben"]


def test_legs_that_stick_through_a_wall_can_be_seen():
    lab, ann, ben = match({"ann": HERE, "ben": (2055, -2000, 0)})
    assert not ann.sees(ben)
    tap(lab, ben.client, "prone")
    lab.run(0.3)
    assert Scene.of(ann.server).trace((100, -2000, 17), (1980, -2000, 17)).actor is ben.server
    assert ann.sees(ben)


@pytest.mark.parametrize("wait", range(3))
def test_a_runner_who_comes_into_view_at_once_neither_freezes_nor_jumps(wait):
    lab, ann, ben = match({"ann": HERE, "ben": BEHIND})
    ben.client.steer(forward=1)
    lab.run(0.5 + wait / 60)
    pawn(ann.server).teleport(OPEN)
    drawn = []
    for _ in range(24):
        lab.step()
        drawn += [it.drawn for it in Scene.of(ann.client).pawns if it.controller is not ann.client]
    steps = [math.dist(*pair) for pair in itertools.pairwise(drawn)]
    assert len(steps) > 15
    assert steps == pytest.approx([10] * len(steps), abs=0.3)


@pytest.mark.parametrize(("ann_runs", "ben_runs"), [(1, 0), (0, 1), (1, 1)])
def test_nobody_pops_in_late_round_a_corner_or_flickers(ann_runs, ben_runs):
    lab, ann, ben = match({"ann": (1000, -450, 0), "ben": (3000, -450 if ben_runs else -300, 0)}, rtt=0.2)
    audit = Audit(lab, [ann, ben])
    lab.run(0.5)
    assert (ann.sees(ben), ben.sees(ann)) == (False, False)
    for yaw, ticks in ((90, 80), (-90, 170)):
        for player, runs in ((ann, ann_runs), (ben, ben_runs)):
            player.client.steer(forward=runs, yaw=yaw)
            player.client.press("sprint")
        for _ in range(ticks):
            lab.step()
            audit.frame()
    assert audit.counts["in sight"] > 0 == audit.counts["late"]
    assert len(lab.trace.select(kind="view.leave", actor="ben")) == 1
    assert not ann.sees(ben)


def test_one_who_jumps_to_look_over_a_wall_sees_who_is_there_at_once():
    low_wall = box((100, -2000, 110), (30, 4000, 220))
    lab, ann, _ = match({"ann": HERE, "ben": BEHIND}, low_wall, rtt=0.2)
    audit = Audit(lab, [ann])
    ann.client.press("jump")
    for _ in range(50):
        lab.step()
        audit.frame()
    assert audit.counts["in sight"] > 0 == audit.counts["late"]


def test_in_a_match_of_bots_nobody_is_late_and_most_of_what_cannot_be_known_is_withheld():
    deaf = gas.Visibility(rule=shooter.Senses(footsteps=0, gunfire=0))
    counts = play(shooter.game(town(blocks=3), visibility=deaf), seed=0, seconds=5, bots=4, rtt=0.2)
    assert counts["in sight"] > 100
    assert counts["late"] == 0
    assert counts["withheld"] > 0.6 * counts["unknowable"] > 100


def test_nothing_is_judged_while_nobody_moves_but_each_viewer_twice_a_second(monkeypatch):
    lab, *_ = match({"ann": HERE, "ben": BEHIND})
    ground, asked = Scene.of(lab.server.world).level, []
    could_see = ground.could_see
    monkeypatch.setattr(
        ground, "could_see", lambda *both, among: asked.append(among.sum()) or could_see(*both, among)
    )
    lab.run(1)
    assert sum(asked) == 4


def test_a_level_that_places_actors_opens_at_once_though_their_ids_do_not_count_up():
    door = '[[actor]]\nkind = "door"\nname = "gate"\nat = [5000, -2000, 108]\n'
    _, ann = match({"ann": HERE}, WALL + door)
    assert "gate" in [it.name for it in ann.world.actors]


@pytest.mark.parametrize("options", [{}, {"visibility": None}])
def test_a_servers_recording_replays_under_the_rule_only_if_it_was_made_so(options, tmp_path, monkeypatch):
    path, server = tmp_path / "match.gasrec", []

    def record(game, **rest):
        server.append(RecordedServer(game, path, **rest))
        return server[0]

    monkeypatch.setattr(test_shooter, "Server", record)
    client, _, run, _ = test_shooter.connect(shooter.game(level(), **options))
    client.actors[0].press("fire")
    run(0.2)
    server[0].close()
    again = replay(path, shooter.game(level()))
    assert again.difference is None
    assert again.trace.select(name="Cue.Weapon.Fire")


def test_a_bad_setting_is_refused():
    with pytest.raises(gas.GasError, match="footsteps"):
        shooter.Senses(footsteps=-1)
    with pytest.raises(gas.DefinitionError, match="an instance of a SightRule"):
        gas.Visibility(rule=shooter.Senses)


def test_a_games_own_visibility_still_withholds_unseen_enemies():
    _, alice, _ = match({"alice": HERE, "bob": BEHIND}, visibility=gas.Visibility(hidden_by="State.Hidden"))
    assert known_pawns(alice) == ["alice"]


def test_a_server_cuts_every_level_into_cells_before_its_first_tick(monkeypatch):
    posts = "".join(box((500 + n % 20 * 200, n // 20 * 200 - 1500, 200), (150, 150, 400)) for n in range(310))
    game = shooter.game(level(WALL, "first"), level(posts, "posts"))
    lab = gas.Lab(game=game, rtt=0.1)
    monkeypatch.setattr(cells, "_clip", lambda *_: pytest.fail("a cell was cut in a tick"))
    ann, ben = lab.join("ann"), lab.join("ben")
    Scene.of(ann.server).travel("posts")
    pawn(ben.server).teleport((4800, 50, 0))
    lab.run(0.6)
    assert ann.sees(ben)
