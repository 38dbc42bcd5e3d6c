"""Each part of the levels can be used as it is meant to be."""

from random import Random

import pytest

from abilities import shooter
from abilities.classes import class_of
from abilities.interaction import Door, InteractionTags, Interactor, LightSwitch
from abilities.inventory import Inventory
from attributes import Mobility, Tags, Vitals
from effects import deal_damage
from examples.arena.bots import Bot
from examples.arena.game import game
from examples.arena.match import Match, Score, contestant
from gas.scene import Capsule
from gas.scene.vectors import UP, step


def test_the_yard_has_every_kind_of_actor_in_the_kit(seat):
    placed = {thing.placed.kind for thing in seat.scene.things if thing.placed}
    assert placed == {each.kind for each in shooter.PLACEABLES}


@pytest.mark.parametrize("level", [level.name for level in game.space])
def test_every_spawn_point_has_room_and_a_floor(sit, level):
    seat = sit(first_level=level)
    assert seat.scene.level.name == level
    for spawn in seat.scene.level.spawns:
        assert not seat.scene.overlaps(Capsule(34, 88), step(spawn.at, UP, 90), "move", ignore=[seat.me])
        assert seat.scene.trace(spawn.at, step(spawn.at, UP, -5), "move", ignore=[seat.me])


@pytest.mark.parametrize(
    ("start", "yaw", "doing", "height"),
    [
        ((-980, -250, 1), 0, Tags.VAULTING, 0),
        ((-800, 490, 1), 90, Tags.CLIMBING, 140),
        ((722, 872, 1), 80, Tags.CLIMBING, 200),
    ],
)
def test_low_walls_are_vaulted_and_stacks_are_climbed(seat, start, yaw, doing, height):
    seat.go(start, yaw)
    seat.hold("jump")
    assert seat.me.has_tag(doing)
    seat.run(1.5)
    assert seat.pawn.position[2] == pytest.approx(height, abs=3)


@pytest.mark.parametrize(
    ("start", "yaw"), [((800, -850, 1), 0), ((-1300, 800, 1), 180)], ids=["ramp", "stairs"]
)
def test_the_roofs_can_be_reached_on_foot(seat, start, yaw):
    seat.go(start, yaw)
    seat.walk(2.5)
    assert seat.pawn.position[2] == pytest.approx(320, abs=3)


def test_the_tunnel_takes_a_crouch_and_then_a_crawl(seat):
    seat.go((50, -1500, 1))
    seat.walk(0.5)
    assert seat.pawn.position[0] < 150
    seat.me.press("crouch")
    seat.walk(2)
    assert 400 < seat.pawn.position[0] < 500
    seat.hold("prone")
    seat.walk(4)
    assert seat.pawn.position[0] > 850


def test_mud_halves_her_speed(seat):
    seat.go((850, -350, 3))
    assert seat.me[Mobility.move_speed] == 300


def test_the_workshop_has_a_light_and_the_key_to_the_armory(seat):
    seat.go((-1280, 1300, 1), 180)
    seat.hold("interact")
    seat.run(1)
    seat.walk(0.4)
    seat.run(0.3)
    assert seat.pawn.position[0] < -1450
    seat.go((-1550, 1400, 1))
    seat.look_at("light switch")
    seat.hold("interact")
    assert LightSwitch.of(seat.named("light switch")).on

    seat.go((-1950, 1640, 1))
    seat.look_at("chest")
    seat.hold("interact", 1.7)
    assert Inventory.of(seat.me).count("key") == 1

    seat.go((-1680, -1450, 1))
    seat.look_at("armory door")
    assert Interactor.of(seat.me).prompt.blocked.message == "Locked"
    seat.look_at("armory lock")
    for _ in range(8):
        seat.hold("interact")
    seat.look_at("armory door")
    seat.hold("interact")
    seat.run(1)
    assert Door.of(seat.named("armory door")).is_open


def test_two_at_the_lever_unlock_the_armory(seat):
    bob = seat.world.spawn("bob", **contestant())
    seat.scene.pawn(bob).teleport((-1680, -1730, 1))
    seat.go((-1680, -1640, 1))
    seat.look_at("armory lever")
    seat.me.press("interact")
    seat.run(2)
    assert seat.named("armory door").has_tag(InteractionTags.LOCKED)
    Interactor.of(bob).use(seat.named("armory lever"))
    seat.run(2)
    assert not seat.named("armory door").has_tag(InteractionTags.LOCKED)


def test_first_aid_heals(seat):
    deal_damage(seat.me, 50)
    seat.go((2260, -300, 1))
    assert seat.me[Vitals.health] < 100
    seat.hold("interact", 1.7)
    assert seat.me[Vitals.health] == 100


def test_the_selector_changes_her_class(seat):
    seat.go((-2250, 200, 1))
    seat.look_at("class selector")
    seat.hold("next_action")
    seat.hold("interact")
    seat.run(0.2)
    assert class_of(seat.me) == "heavy"


@pytest.mark.parametrize(
    ("car", "start", "seconds"), [("elevator", (1572, 900, 22), 2), ("monorail", (-1198, 1560, 322), 6)]
)
def test_a_car_carries_her_to_the_deck(seat, car, start, seconds):
    seat.go(start)
    seat.look_at(f"{car} panel")
    seat.hold("interact")
    seat.run(seconds)
    seat.me.steer(yaw=0)
    seat.walk(0.8)
    x, _, z = seat.pawn.position
    assert x > 1750
    assert z == pytest.approx(320, abs=3)


def test_the_gates_take_everyone_there_and_back_with_their_scores(seat):
    seat.me.set_base(Score.kills, 3)
    for before_gate, level in (((-2250, -400, 1), "depot"), ((-1350, 200, 1), "yard")):
        seat.go(before_gate, 180)
        seat.hold("interact", 2.2)
        assert seat.scene.level.name == level
    assert seat.me[Score.kills] == 3
    assert Match.within(seat.world).host == "alice"


def test_every_action_of_the_workbench_does_something(seat):
    Inventory.of(seat.me).add("scrap", 2)
    seat.me.set_base(Vitals.health, 10)
    seat.go((-2180, 1350, 1), 180)
    seat.look_at("workbench")
    assert len(Interactor.of(seat.me).prompt.actions) == 2
    seat.hold("interact", 2.2)
    seat.hold("interact", 2.2)
    assert seat.me[Vitals.health] == 100


@pytest.mark.parametrize(
    ("start", "goal"), [((-1050, 1200, 1), (250, 1150, 3)), ((-1450, -1300, 1), (1350, -1400, 1))]
)
def test_a_bot_finds_its_way_round_a_high_wall(seat, start, goal):
    seat.go(goal)
    hunter = seat.world.spawn("hunter", **contestant())
    pawn, bot = seat.scene.pawn(hunter), Bot(hunter, Random(0))
    pawn.teleport(start)
    for _ in range(60 * 6):
        bot.tick()
        seat.run(1 / 60)
        if seat.scene.trace(pawn.eye, seat.pawn.eye, ignore=[hunter, seat.me]) is None:
            return
    pytest.fail(f"it is still at {pawn.position}")
