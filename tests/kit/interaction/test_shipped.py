import subprocess
import sys

import pytest

import gas
from abilities.interaction import (
    INTERACTION,
    PLACEABLES,
    CallButton,
    Car,
    Interactable,
    Interactor,
    Pickup,
    catalog,
)
from abilities.inventory import Inventory, Loose
from abilities.inventory.items import MAX_COUNT
from gas.scene import Avatar, Box, Levels, Scene, load_level
from tests.kit.interaction.room import AHEAD, Room, Valve, events_of, mine

COMPLETED = ("completed", "none")
FLOOR = "[[box]]\nat = [0, 0, -10]\nsize = [9000, 9000, 20]\n[[spawn]]\nat = [0, 0, 0]\n"


def hold(room, player, seconds):
    player.client.press("interact")
    room.run(seconds)
    player.client.release("interact")


def a_door(room, **settings):
    return room.place("door", (150, 0, 106), **settings)


def test_a_tap_opens_a_door_away_from_her_and_another_shuts_it(either):
    alice, door = either.join(), a_door(either)
    either.tap(alice)
    either.run(1.2)
    assert door.thing.angle == pytest.approx(-90, abs=3)
    alice.client.steer(yaw=-14)
    either.run(0.2)
    assert mine(alice).prompt.text == "Shut"
    either.tap(alice)
    either.run(1.2)
    assert door.thing.angle == pytest.approx(0, abs=3)


def test_a_hold_eases_a_door_by_one_request_for_each_push(room):
    bob, door = room.join("bob"), a_door(room)
    bob.client.press("interact")
    room.run(0.25)
    assert room.log == []
    room.run(0.65)
    bob.client.release("interact")
    room.run(0.8)
    assert room.resolved(bob) == [COMPLETED] * 3
    assert door.thing.angle == pytest.approx(30, abs=4)
    assert "acknowledged" not in [step.kind for step in room.log]


def test_a_double_tap_shoves_a_door(room):
    alice, door = room.join(), a_door(room)
    room.tap(alice)
    room.run(0.1)
    room.tap(alice)
    room.run(0.25)
    assert (door.thing.angle, room.resolved(alice)) == (pytest.approx(-90, abs=5), [COMPLETED])


def test_a_locked_door_refuses_her_and_a_blow_until_it_is_unlocked(room):
    alice, door = room.join(), a_door(room, locked=True)
    room.tap(alice)
    door.thing.push((20_000, 0, 0))
    room.run(0.5)
    assert (mine(alice).prompt.blocked.message, room.resolved(alice)) == (
        "Locked",
        [("rejected", "tag gated")],
    )
    assert (door.is_open, mine(alice).statistics.requests) == (False, 0)
    door.owner.remove_tag("State.Locked")
    room.run(0.2)
    room.tap(alice)
    room.run(0.6)
    assert door.is_open


def test_a_light_switch_toggles_for_everyone(either):
    alice, bob, _ = either.join(), either.join("bob"), either.place("light switch")
    for text, on in (("Turn on", True), ("Turn off", False)):
        assert mine(alice).prompt.text == text
        either.tap(alice)
        either.run(0.3)
        assert either.seen_by(bob).on is on


def test_a_lever_moves_only_while_two_hold_it(either):
    alice, bob, lever = either.join(), either.join("bob"), either.place("lever", seconds=1)
    alice.client.press("interact")
    either.run(3)
    assert (mine(alice).prompt.gauge, mine(alice).prompt.progress, lever.on) == (True, 0, False)
    hold(either, bob, 0.7)
    assert mine(alice).prompt.progress > 0.5
    either.run(0.3)
    assert mine(alice).prompt.progress == lever.progress == 0
    hold(either, bob, 0.9)
    either.run(0.3)
    assert not lever.on
    hold(either, bob, 1.3)
    assert (lever.on, either.resolved(alice), either.resolved(bob)[-1]) == (True, [COMPLETED], COMPLETED)


def items(player):
    return Inventory.of(player.client).items


@pytest.mark.parametrize("names", [("alice", "bob"), ("bob", "alice")])
def test_of_two_who_race_for_a_pickup_one_gets_it(room, names):
    first, second = (room.join(name, [Inventory]) for name in names)
    pickup = room.place("pickup", items={"key": 1})
    assert mine(first).prompt.text == "Take key"
    for player in (first, second):
        room.tap(player)
    room.run(0.3)
    assert (items(first), items(second), pickup.owner.alive) == ({"key": 1}, {}, False)
    assert room.resolved(second) == [("rejected", "invalid target")]
    assert mine(first).prompt.target is mine(second).prompt.target is None


def test_a_pickup_with_a_cooldown_refuses_while_it_is_taken_and_then_comes_back(room):
    alice, bob = (room.join(name, [Inventory]) for name in ("alice", "bob"))
    room.place("pickup", items={"coin": 3}, cooldown=1)
    room.tap(alice)
    room.tap(bob)
    room.run(0.5)
    assert (room.resolved(bob), room.seen_by(bob).taken) == ([("rejected", "on cooldown")], True)
    room.run(0.9)
    room.tap(bob)
    room.run(0.3)
    assert items(alice) == items(bob) == {"coin": 3}


def test_a_player_with_no_inventory_is_told_so(host):
    alice, _ = host.join(), host.place("pickup", items={"key": 1})
    assert mine(alice).prompt.blocked.message == "You cannot carry anything"


def test_a_pickup_is_not_used_up_by_one_who_has_no_room_for_it(room):
    alice = room.join(attributes=[Inventory({"key": MAX_COUNT})])
    pickup = room.place("pickup", items={"key": 1}, cycles=1)
    room.tap(alice)
    room.run(0.3)
    assert (room.resolved(alice), pickup.state) == ([("rejected", "not usable")], "awake")


def test_a_client_hears_the_last_events_of_a_pickup_as_it_goes(room):
    alice, bob = room.join(attributes=[Inventory]), room.join("bob")
    server, client = events_of(room.place("pickup", items={"key": 1})), events_of(room.seen_by(bob))
    room.tap(alice)
    room.run(0.3)
    assert (client, server[-2:]) == ([*server, "Lost"], ["Completed", "Stopped"])


@pytest.mark.parametrize("early", [True, False])
def test_what_is_dropped_becomes_a_pickup(room, early):
    def drop():
        room.scene.spawn(
            "target", AHEAD, Box((20, 20, 20)), attributes=[Loose(label="axe"), Inventory({"axe": 1})]
        )

    if early:
        drop()
    alice = room.join(attributes=[Inventory])
    if not early:
        drop()
    room.notice()
    assert isinstance(room.seen_by(alice), Pickup)
    room.tap(alice)
    room.run(0.3)
    assert items(alice) == {"axe": 1}


def test_a_loot_container_is_searched_once_and_keeps_its_contents_to_itself(room):
    alice = room.join(attributes=[Inventory])
    room.place("loot container", items={"scrap": 4, "key": 1})
    assert room.seen_by(alice).settings.items == {}
    hold(room, alice, 1.3)
    assert (items(alice), room.seen_by(alice).taken, mine(alice).prompt.target) == (
        {"scrap": 4, "key": 1},
        True,
        None,
    )


def test_a_workbench_crafts_repairs_and_inspects(room):
    alice, heard = room.join(attributes=[Inventory({"scrap": 3})]), []
    room.place("workbench", (150, 0, 130))
    alice.server.on_event("Event.Workbench", lambda event: heard.append((event.tag, event.source.name)))
    assert mine(alice).prompt.actions == ("Craft", "Repair", "Inspect")
    hold(room, alice, 2.3)
    assert (items(alice), mine(alice).prompt.text) == ({"scrap": 1, "repair kit": 1}, "Repair")
    hold(room, alice, 1.3)
    hold(room, alice, 0.3)
    assert heard == [("Event.Workbench.Repair", "target"), ("Event.Workbench.Inspect", "target")]
    room.tap(alice, "next_action")
    assert (mine(alice).prompt.text, mine(alice).prompt.blocked.message) == ("Craft", "You need 2 scrap")


def test_a_class_selector_names_the_class_that_she_cycled_to(room):
    alice, heard = room.join(), []
    room.place("class selector", (150, 0, 90), classes=["scout", "heavy"])
    alice.server.on_event("Event.Class.Select", lambda event: heard.append(event.payload))
    room.tap(alice, "next_action")
    room.tap(alice)
    room.run(0.3)
    assert heard == ["heavy"]


def test_an_elevator_carries_her_up_and_its_button_is_lit_with_no_prompt_until_it_comes_back():
    room = Room(rtt=0.2)
    alice, bob = room.join(), room.join("bob")
    room.place("elevator", (0, 0, -5), "lift", button=[200, 0, 165], panel=[110, 0, 165], speed=400)
    room.move(alice, (0, 0, 10))
    room.run(0.6)
    assert (mine(alice).prompt.text, mine(bob).prompt.target) == ("Go to top", None)
    corrections = Scene.of(alice.world).corrections(alice.client)
    room.tap(alice)
    room.run(1.6)
    for actor in (alice.client, alice.server, alice.seen_by(bob)):
        assert Scene.of(actor).pawn(actor).position[2] == pytest.approx(405, abs=3)
    assert Scene.of(alice.world).corrections(alice.client) == corrections
    assert (mine(alice).prompt.text, mine(bob).prompt.text) == ("Go to ground", "Call")
    room.tap(bob)
    room.run(0.4)
    assert (CallButton.of(room.actor("lift ground", bob)).lit, mine(bob).prompt.target) == (True, None)
    room.run(2)
    assert (room.actor("lift", bob)[Car.stop], CallButton.of(room.actor("lift ground", bob)).lit) == (
        "ground",
        False,
    )
    assert room.lab.check() == []


def test_a_monorail_follows_its_bends_and_serves_its_calls_in_order(host):
    alice = host.join()
    stops = [
        {"name": "a"},
        {"at": [500, 0, 0]},
        {"name": "b", "at": [500, 500, 0]},
        {"name": "c", "at": [500, 900, 0]},
    ]
    host.place("monorail", (0, 0, -5), "rail", stops=stops, speed=1000, dwell=0.2)
    host.move(alice, (0, 0, 10))
    host.run(0.3)
    reached = []
    host.actor("rail").on_change(Car.stop, lambda old, new: new and reached.append(new))
    assert [host.ask(alice, "rail panel", stop) for stop in "cb"] == [None, None]
    host.run(0.6)
    assert host.scene.pawn(alice.server).position[:2] == pytest.approx((500, 0), abs=20)
    host.run(2)
    assert (reached, host.scene.pawn(alice.server).position[:2]) == (
        ["c", "b"],
        pytest.approx((500, 500), abs=1),
    )


def test_a_car_or_a_door_refuses_an_order_that_it_could_not_follow(room):
    alice, door = room.join(), a_door(room)
    room.place("elevator", (0, 500, 0), "lift")
    with pytest.raises(gas.UsageError, match="lift has no stop 'roof'; choose from ground, top"):
        room.actor("lift").attributes(Car).call("roof")
    with pytest.raises(gas.UsageError, match="only the server can call lift"):
        room.actor("lift", alice).attributes(Car).call("top")
    with pytest.raises(gas.UsageError, match="'shove' is no gesture"):
        door.push(alice.server, "shove")


SETTINGS = {
    "pickup": "{ items = { key = 1 } }",
    "class selector": '{ classes = ["scout"] }',
    "station": '{ actions = [{ prompt = "Ring" }], depends_on = "lever" }',
}


def level_with(tmp_path, *entries):
    actors = (
        f'[[actor]]\nkind = "{kind}"\nname = "{kind}"\nat = [150, {number * 400}, 160]\nsettings = {settings}\n'
        for number, (kind, settings) in enumerate(entries)
    )
    (tmp_path / "level.toml").write_text(FLOOR + "".join(actors))
    return Levels(load_level(tmp_path / "level.toml"), uses=PLACEABLES)


def test_the_catalog_holds_all_that_every_kind_needs(tmp_path):
    entries = [(it.kind, SETTINGS.get(it.kind, "{}")) for it in PLACEABLES]
    lab = gas.Lab(space=level_with(tmp_path, *entries), catalog=catalog)
    alice = lab.join("alice", [Avatar, Inventory])
    before = list(lab.catalog)
    assert {it for it in before if "interaction" in getattr(it, "__module__", "")} <= set(catalog)
    alice.server.give_set(INTERACTION)
    used = 0
    for actor in lab.server.world.actors:
        if actor.has_attributes(Interactable):
            x, y, z = Interactable.of(actor).anchor
            Scene.of(actor).pawn(alice.server).teleport((x - 90, y, z - 100))
            lab.run(0.25)
            used += mine(alice).use(next(it for it in alice.world.actors if it.id == actor.id)) is None
            lab.run(0.1)
            mine(alice).stop()
    assert used >= 9
    assert list(lab.catalog) == before


def test_it_works_in_a_world_with_no_network(tmp_path):
    world = gas.World(space=level_with(tmp_path, ("light switch", "{}")))
    hero = world.spawn("hero", [Avatar])
    given = hero.give_set(INTERACTION)
    world.advance(0.2)
    hero.press("interact")
    assert Interactor.of(hero).prompt.text == "Turn off"
    hero.revoke(given)
    world.advance(0.5)
    assert hero.abilities == ()


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("door", "{ range = 600 }", r"settings\.attention: .*at least the range, 600"),
        ("door", "{ opens_to = 200 }", r"level\.toml:10: .*opens_to: .*at least 1 and at most 170"),
        ("door", "{ ajar = 60, opens_to = 45 }", "ajar: .*below `opens_to`, 45"),
        ("pickup", "{}", "items: a pickup needs something"),
        ("pickup", "{ items = { key = -1 } }", "items: a count is a whole number from 0"),
        ("lever", "{ slots = 1 }", "quorum: .*from 1 to the slots, 1"),
        ("station", '{ actions = [{ prompt = "a" }, { prompt = "a" }] }', "actions: .*same prompt"),
        ("station", '{ actions = [{ prompt = "a", trigger = "hod" }] }', "trigger: .*did you mean 'hold'"),
        (
            "station",
            '{ actions = [{ prompt = "a", seconds = 2 }] }',
            r"toml:10: .*seconds: .*'press' has no use",
        ),
        (
            "station",
            '{ actions = [{ prompt = "a", trigger = "mash", gain = 2 }] }',
            r"toml:10: .*gain: .*at most 1",
        ),
        ("class selector", "{}", "classes: list each class"),
        ("elevator", '{ stops = [{ name = "only" }] }', "stops: this takes 2 to 64"),
    ],
)
def test_a_mistake_in_a_level_names_its_field(tmp_path, kind, settings, message):
    with pytest.raises(gas.FileError, match=message):
        level_with(tmp_path, (kind, settings))


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("door", '{ depends_on = "levr" }', r"level\.toml:\d+: .*depends_on: .*did you mean 'lever'"),
        ("door", '{ depends_on = "lever" }', "depends_on: .*waits for this one in turn"),
        ("elevator", '{ buttons = { depends_on = "levr" } }', "buttons: depends_on: no other actor"),
    ],
)
def test_a_dependence_that_could_never_be_met_is_found_before_the_level_starts(
    tmp_path, kind, settings, message
):
    with pytest.raises(gas.FileError, match=message):
        level_with(tmp_path, (kind, settings), ("lever", '{ depends_on = "door" }'))


def test_it_needs_no_other_feature_but_the_inventory():
    code = "import sys, abilities.interaction; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    features = {name.split(".")[1] for name in loaded.split() if name.startswith("abilities.")}
    assert features == {"interaction", "inventory"}


def test_a_tap_that_is_still_undecided_does_not_swallow_the_release_of_another_hold(host):
    alice, _, valve = host.join(), a_door(host), host.put(Valve, (0, 150, 160), "valve")
    host.tap(alice)
    alice.client.steer(yaw=90)
    host.run(0.1)
    hold(host, alice, 0.05)
    assert (host.resolved(alice), valve.state) == ([("cancelled", "released")], "awake")


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"required_tags": ["Has.Card"]}, "You need Has.Card"),
        ({"blocked_tags": ["State.Banned"]}, "You have State.Banned"),
        ({"within": 100}, "Too far: 150 cm, of at most 100"),
        ({"sight_height": -120}, "Something is in the way"),
        ({"gives": {"coin": 1}}, "You have no room"),
    ],
)
def test_the_keys_of_a_stations_action_are_its_conditions(host, action, message):
    alice = host.join(attributes=[Inventory({"coin": MAX_COUNT})])
    alice.server.add_tag("State.Banned")
    host.wall(at=(75, 0, 60), size=(10, 100, 120))
    host.place("station", actions=[{"prompt": "Use", **action}])
    assert mine(alice).prompt.blocked.message == message


def test_a_pickup_that_is_away_hides_nothing_behind_it(host):
    alice, _ = host.join(attributes=[Inventory]), host.put(at=(190, 0, 160), name="behind")
    host.place("pickup", (100, 0, 160), items={"coin": 1}, cooldown=5)
    host.tap(alice)
    host.run(0.1)
    assert mine(alice).prompt.target.name == "behind"


def test_a_car_dwells_at_a_stop_before_it_serves_the_next_call(host):
    host.place("elevator", (0, 500, 0), "lift", speed=800, dwell=1)
    car = host.actor("lift").attributes(Car)
    car.call("top")
    host.run(0.6)
    car.call("ground")
    host.run(0.8)
    assert car.stop == "top"
    host.run(1)
    assert car.stop == "ground"


def test_one_who_can_no_longer_interact_is_left_with_no_prompt(host):
    hero, _ = host.lab.server.world.spawn("hero", [Avatar(start="alice")]), host.put()
    given, texts = hero.give_set(INTERACTION), []
    Interactor.of(hero).on_prompt(lambda prompt: texts.append(prompt.text))
    host.run(0.2)
    hero.revoke(given)
    assert texts == ["Press", ""]
