"""What the HUD says, on a client and with no window."""

import math
from types import SimpleNamespace

import attrs
import pytest
from panda3d.core import NodePath

import cues
import gas
from abilities import shooter
from abilities.death import Death, respawn_in
from abilities.weapons import Loadout
from attributes import Vitals
from effects import DamageContext, deal_damage
from examples.arena.blows import handlers
from examples.arena.deathmatch import deathmatch
from examples.arena.hiding import is_hidden
from examples.arena.view.hud import Hud
from examples.arena.view.sparks import Sparks
from gas.scene import Scene

FIELD = """
box = [
    { at = [0, 0, -50], size = [9000, 9000, 100] },
    { at = [2000, 2000, 70], size = [40, 400, 140], blocks = ["sight"] },
]
spawn = [{ at = [0, 0, 0] }, { at = [0, 1000, 0] }]
"""
STEALTH = gas.Visibility(hidden_by="State.Hidden", revealed_by="State.Revealed")


class Duel:
    """Ann has the HUD, and stands at the origin facing +X."""

    def __init__(self, game):
        self.lab = gas.Lab(game=attrs.evolve(game, cues=handlers(), visibility=STEALTH), rtt=0.1)
        self.ann, self.ben = self.lab.join("ann"), self.lab.join("ben")
        display = SimpleNamespace(canvas=NodePath("canvas"), aspect=16 / 9, has_mouse=True)
        stage = SimpleNamespace(on_canvas=lambda _: (0, 0), is_dark=lambda _: False, canvas_span=lambda _: 0)
        stage.world, stage.arms, stage.lamps, stage.smoke = NodePath("world"), NodePath("arms"), [], []
        self.sparks = Sparks(stage, Scene.of(self.ann.client), {})
        self.presenter, self.hud = cues.Presenter(self.ann.client), Hud(display, stage, self.ann.client, {})
        self.put(self.ann, (0, 0, 1))

    def run(self, seconds):
        for _ in range(round(seconds * 10)):
            self.lab.run(0.1)
            frame = self.presenter.frame(0.1)
            self.sparks.show(frame, 0.1)
            self.hud.show(frame, 0.1, keys=False)

    def put(self, player, at, yaw=0):
        Scene.of(player.server).pawn(player.server).teleport(at, yaw)
        self.run(0.5)

    def shoot_from(self, at, yaw, pitch=-4):
        self.put(self.ben, at, yaw)
        self.ben.client.steer(yaw=yaw, pitch=pitch)
        self.run(0.2)
        self.ben.client.press("fire")
        self.ben.client.release("fire")
        self.run(0.5)

    @property
    def names(self):
        return [line for label in self.hud.names for line in label.lines]


@pytest.fixture
def field(tmp_path):
    (tmp_path / "field.toml").write_text(FIELD, "utf-8")
    return tmp_path / "field.toml"


@pytest.fixture
def duel(field):
    return Duel(deathmatch(field, kills=7))


def test_it_gives_the_goal_and_a_heading_for_each_column(duel):
    board = duel.hud.board
    assert duel.hud.notice.lines == ("Everyone is an enemy. First to 7 kills wins.",)
    deal_damage(duel.ben.server, 1000, duel.ann.server, DamageContext(causer="pistol"))
    duel.run(0.3)
    assert board.goal.lines == ("First to 7 kills wins",)
    assert {
        head.lines[0]: column.lines for head, column in zip(board.headings, board.columns, strict=True)
    } == {
        "Player": ("ann", "ben"),
        "Kills": ("1", "0"),
        "Deaths": ("0", "1"),
    }
    assert board.news.lines == ("ann killed ben (pistol)",)


@pytest.mark.parametrize("make", [deathmatch, shooter.game])
def test_the_dead_are_told_by_whom_and_counted_back_in(field, make):
    duel = Duel(make(field))
    deal_damage(duel.ann.server, 1000, duel.ben.server, DamageContext(causer="shotgun"))
    for left in (4, 3, 2, 1):
        duel.run(0.5)
        assert duel.hud.notice.lines == ("Killed by ben (shotgun)", f"Respawning in {left}")
        assert duel.hud.wounds.markers == []
        duel.run(0.5)
    duel.run(1)
    assert (duel.hud.notice.lines, respawn_in(duel.ann.client)) == ((), 0)


def test_there_is_no_countdown_to_a_respawn_that_will_not_come(duel):
    deal_damage(duel.ann.server, 1000)
    duel.run(0.2)
    duel.ann.server.cancel(Death)
    duel.run(0.2)
    assert (duel.hud.notice.lines, respawn_in(duel.ann.client)) == (("You died",), math.inf)


def test_a_marker_names_the_weapon_and_keeps_pointing_where_the_shot_came_from(duel):
    duel.shoot_from((0, -600, 1), 90)
    (marker,) = duel.hud.wounds.markers
    assert (marker.label.lines, marker.degrees) == (("rifle",), pytest.approx(90, abs=2))

    duel.put(duel.ben, (600, 0, 1))
    duel.ann.client.steer(yaw=180)
    duel.run(0.1)
    assert marker.degrees == pytest.approx(-90, abs=2)
    duel.run(2)
    assert duel.hud.wounds.markers == []


def test_a_hidden_attacker_s_marker_gives_only_the_side_that_was_struck(duel):
    duel.ben.server.add_tag("State.Hidden")
    duel.shoot_from((0, 600, 1), -90)
    (marker,) = duel.hud.wounds.markers
    assert (marker.label.lines, marker.origin.is_rough) == (("rifle",), True)
    assert marker.degrees == pytest.approx(-90, abs=60)
    assert duel.names == []


def test_a_blast_s_marker_points_at_the_blast_and_not_at_the_shooter(duel):
    Loadout.of(duel.ben.client).select("rocket launcher")
    duel.run(0.5)
    duel.shoot_from((600, 150, 1), 180, pitch=-15)
    duel.run(0.3)
    assert duel.ann.client[Vitals.health] < 100
    (marker,) = duel.hud.wounds.markers
    assert (marker.label.lines, marker.degrees) == (("rocket launcher",), pytest.approx(-90, abs=25))


def test_someone_who_only_peeps_over_a_hedge_is_not_named(duel):
    duel.put(duel.ann, (1400, 2000, 1))
    duel.put(duel.ben, (2070, 2000, 1), 180)
    head = duel.presenter.frame(0).figures[1].bones[cues.BONES.index("head")].position
    scene = Scene.of(duel.ann.client)
    assert not scene.trace(scene.pawn(duel.ann.client).eye, head, "sight", ignore=scene.world.actors)
    assert duel.names == []
    duel.put(duel.ben, (1900, 2000, 1), 180)
    assert duel.names == ["ben"]


def test_nobody_is_named_through_the_smoke_of_a_blast(duel):
    duel.put(duel.ben, (1200, 0, 1))
    duel.sparks._random.seed(1)
    duel.ann.server.cue("Cue.Explosion", location=(600, 0, 130), magnitude=500)
    duel.run(0.6)
    assert duel.names == []
    duel.run(1.2)
    assert duel.names == ["ben"]


def test_a_name_goes_and_comes_back_with_its_player(duel):
    duel.put(duel.ben, (500, 0, 1))
    for change, names in ((duel.ben.server.add_tag, []), (duel.ben.server.remove_tag, ["ben"])):
        change("State.Hidden")
        duel.run(0.4)
        assert duel.names == names
        assert duel.hud.board.columns[0].lines == ("ann", "ben")


def test_a_listen_host_is_not_shown_whom_a_client_would_not_be_sent():
    world = gas.World()
    host, ally, foe = (world.spawn(name, [gas.Team(side=name[0])]) for name in ("r1", "r2", "b1"))
    for actor in (host, ally, foe):
        actor.add_tag("State.Hidden")
    assert [is_hidden(it, host, STEALTH) for it in (host, ally, foe)] == [False, False, True]
    foe.add_tag("State.Revealed")
    assert not is_hidden(foe, host, STEALTH)
