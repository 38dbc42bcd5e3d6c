import pytest

from abilities.interaction import (
    ActionStatus,
    Condition,
    DetectionSphere,
    Failure,
    Hold,
    InSight,
    Interactable,
    Option,
    Prompt,
    Tagged,
    TargetEvents,
    TargetSettings,
    Within,
)
from abilities.interaction.interactor import parts_of
from attributes import Tags
from gas.scene import Box
from tests.kit.interaction.room import AHEAD, Button, Count, Room, Valve, deeds, mine, offering, theirs


def focused(player):
    target = mine(player).prompt.target
    return target and target.name


def marked(player):
    return [marker.target.name for marker in mine(player).prompt.markers]


def test_the_packet_has_all_that_a_ui_draws(room):
    alice, _ = room.join(), room.put(Valve)
    target = room.actor(player=alice)
    markers = ((target, AHEAD),)
    expected = Prompt(
        target, "Turn", "hold", AHEAD, "awake", "interaction", None, False, 0, ("Turn",), markers
    )
    turn = ActionStatus("Turn", "Turn", "awake", users=0, slots=1, cycles=0, cycles_left=None, ready_at=None)
    assert mine(alice).prompt == expected._replace(statuses=(turn,))
    packets = []
    mine(alice).on_prompt(packets.append)
    alice.client.press("interact")
    room.run(0.5)
    assert len(packets) >= 30
    held = expected._replace(state="active", gauge=True, statuses=(turn._replace(state="active", users=1),))
    assert packets[-1] == held._replace(progress=pytest.approx(0.5))


def test_detection_runs_on_its_timer(host, monkeypatch):
    alice = host.join()
    scans = []
    monkeypatch.setattr(parts_of(alice.client).focus, "scan", lambda: scans.append(host.lab.time))
    host.run(1)
    assert len(scans) == 10


def test_in_trace_mode_the_first_hit_wins(host):
    alice = host.join()
    host.put(at=(190, 0, 160), name="far", priority=9)
    host.put(at=(100, 0, 160), name="near")
    assert focused(alice) == "near"
    host.wall(at=(50, 0, 150))
    host.run(0.1)
    assert focused(alice) is None


def test_in_volume_mode_each_filter_leaves_a_target_out(host):
    spheres = [DetectionSphere(radius=200), DetectionSphere(radius=100, offset=(400, 0, 0))]
    alice = host.join(mode="volume", spheres=spheres, sight_length=450)
    places = {
        "near": (150, 40, 160),
        "in the second sphere": (400, -30, 160),
        "between the spheres": (250, 0, 180),
        "behind": (-100, 0, 160),
        "off the side": (100, 110, 160),
        "off the top": (100, 0, 220),
        "walled off": (150, -100, 160),
        "beyond sight": (480, 20, 160),
    }
    for name, at in places.items():
        host.put(at=at, name=name, size=(5, 5, 5), wait=False)
    host.wall(at=(100, -70, 150), size=(5, 30, 300))
    host.run(0.1)
    assert marked(alice) == ["near", "in the second sphere"]
    alice.client.steer(yaw=180)
    host.run(0.1)
    assert marked(alice) == ["behind"]


@pytest.mark.parametrize(
    ("choice", "winner"), [("centre", "ahead"), ("nearest", "near"), ("priority", "grand")]
)
def test_the_choice_is_a_setting_and_only_a_targets_own_priority_counts(host, choice, winner):
    alice = host.join(mode="volume", choice=choice)
    host.put(offering(Option("Press", priority=99)), (190, 0, 160), "ahead")
    host.put(at=(80, 50, 160), name="near")
    host.put(at=(170, -80, 160), name="grand", priority=1)
    assert focused(alice) == winner


class Spy(Condition):
    def __init__(self, answer=True):
        self.answer, self.asked, self.explained = answer, [], 0

    def met(self, query):
        self.asked.append((query.target.name, query.user.is_authority))
        return self.answer

    def explain(self, query):
        self.explained += 1
        return Failure("not usable", "Because")


def test_conditions_are_asked_only_of_the_focus_and_explain_only_a_failure(room):
    spy, alice = Spy(), room.join(mode="volume")
    kind = offering(Option("Press", conditions=[spy]))
    room.put(kind, name="ahead", wait=False)
    room.put(kind, (150, 80, 160), "aside")
    assert (marked(alice), set(spy.asked), spy.explained) == (["ahead", "aside"], {("ahead", False)}, 0)
    spy.answer = False
    room.run(0.1)
    assert mine(alice).prompt.blocked == ("not usable", "Because")


def test_conditions_are_asked_again_on_the_press_and_before_the_deed(room):
    spy, alice = Spy(), room.join()
    target = room.put(offering(Option("Turn", Count, Hold(0.5), [spy])))
    spy.answer = False
    room.tap(alice)
    assert (room.resolved(alice), mine(alice).statistics.requests) == ([("rejected", "not usable")], 0)
    spy.answer = True
    alice.client.press("interact")
    room.run(0.3)
    spy.answer = False
    room.run(0.5)
    assert (room.resolved(alice)[1:], deeds(target)) == ([("cancelled", "not usable")], 0)


@pytest.mark.parametrize(
    ("condition", "failure"),
    [
        (Within(151), None),
        (Within(100), ("out of range", "Too far: 150 cm, of at most 100")),
        (Tagged(required="Has", blocked="Other", target_required="Lit", target_blocked="Other"), None),
        (Tagged(required=["Has", "Key.Red"], blocked="Has"), ("tag gated", "You need Key.Red. You have Has")),
        (
            Tagged(target_required="Powered", target_blocked="Lit"),
            ("tag gated", "It needs Powered. It has Lit"),
        ),
        (InSight(), None),
        (InSight(height=-120), ("no line of sight", "Something is in the way")),
    ],
)
def test_the_shipped_conditions(host, condition, failure):
    alice = host.join()
    alice.server.add_tag("Has")
    host.wall(at=(75, 0, 60), size=(10, 100, 120))
    host.put(offering(Option("Press", conditions=[condition])), wait=False).owner.add_tag("Lit")
    host.run(0.1)
    assert (focused(alice), mine(alice).prompt.blocked) == ("target", failure)


def test_a_change_of_focus_tells_the_old_the_new_and_then_the_ui_and_no_change_tells_nobody(room):
    alice, told = room.join(), []
    room.put(name="old")
    room.put(at=(0, 150, 160), name="new")
    for name in ("old", "new"):
        room.actor(name, alice).on_event(TargetEvents.ANY, lambda it: told.append((it.target.name, it.tag)))
    listening = mine(alice).on_prompt(lambda prompt: told.append("ui"))
    room.run(0.5)
    assert told == []
    alice.client.steer(yaw=90)
    room.run(0.5)
    assert told == [("old", TargetEvents.LOST), ("new", TargetEvents.FOUND), "ui"]
    listening.cancel()
    alice.client.steer(yaw=180)
    room.run(0.1)
    assert told[3:] == [("new", TargetEvents.LOST)]


class Handled(Button):
    points = {"handle": (0, 5, 0)}


@pytest.mark.parametrize(
    ("settings", "anchor"),
    [
        ({"anchor": "handle", "anchor_actor": "sign"}, (150, 5, 160)),
        ({"anchor": "no such point", "anchor_actor": "sign"}, (140, 60, 160)),
        ({"anchor": "Handle"}, (150, 5, 160)),
        ({"anchor_actor": "SIGN"}, (140, 60, 160)),
        ({"anchor_actor": "nothing"}, (150, 0, 167)),
    ],
)
def test_the_anchor_is_a_named_point_or_a_reference_or_an_offset(room, settings, anchor):
    alice = room.join()
    room.put(at=(140, 60, 160), name="sign", wait=False)
    room.put(Handled, anchor_offset=(0, 0, 7), **settings)
    assert (mine(alice).prompt.anchor, mine(alice).prompt.blocked) == (anchor, None)


@pytest.mark.parametrize(
    ("distance", "widget", "markers"), [(200, "interaction", 1), (201, "attention", 1), (501, "none", 0)]
)
def test_distance_picks_the_widget(host, distance, widget, markers):
    alice, _ = host.join(reach=1000), host.put(at=(distance, 0, 160))
    assert (mine(alice).prompt.widget, len(marked(alice))) == (widget, markers)


def test_a_target_that_cannot_be_used_has_no_widget_and_does_not_take_the_focus_from_one_that_can(host):
    alice, target = host.join(mode="volume"), host.put()
    target.disable()
    host.run(0.1)
    prompt = mine(alice).prompt
    assert (prompt.widget, prompt.markers, prompt.state, prompt.blocked.kind) == (
        "none",
        (),
        "disabled",
        "not usable",
    )
    host.put(at=(150, 80, 160), name="aside")
    assert focused(alice) == "aside"


class Fuse(Interactable):
    def options_for(self, query):
        return [Option(["Arm", "Light"][self.cycles])] if self.cycles < 2 else []


def test_the_packet_is_rebuilt_as_a_request_resolves_and_with_no_option_left_focus_is_lost(either):
    alice, _ = either.join(interval=0.3), either.put(Fuse)
    texts = []
    for _ in range(2):
        done = len(either.resolved(alice))
        either.tap(alice)
        while len(either.resolved(alice)) == done:
            either.lab.step()
        texts.append(mine(alice).prompt.text)
    assert texts == ["Light", ""]
    either.run(0.4)
    assert mine(alice).prompt == Prompt()


def test_options_can_depend_on_who_asks(room):
    class Greeter(Interactable):
        def options_for(self, query):
            return [Option(f"Hello, {query.user.name}")]

    players, _ = [room.join(name) for name in ("alice", "bob")], room.put(Greeter)
    assert [mine(player).prompt.text for player in players] == ["Hello, alice", "Hello, bob"]


def test_she_cycles_among_siblings_and_the_one_in_use_refuses_the_others(room):
    kind = offering(
        Option("Inspect"), Option("Craft", Count, Hold(1), priority=2), Option("Repair", priority=1)
    )
    alice, bob, _ = room.join(), room.join("bob"), room.put(kind, slots=2)
    texts = []
    for _ in range(4):
        texts.append(mine(bob).prompt.text)
        room.tap(bob, "next_action")
    assert texts == ["Craft", "Repair", "Inspect", "Craft"]
    alice.client.press("interact")
    room.run(2 / 60)
    room.tap(bob)
    room.run(0.3)
    assert room.resolved(bob) == [("rejected", "sibling active")]
    assert theirs(bob).statistics.server_rejections == {"sibling active": 1}
    assert mine(bob).prompt.blocked.kind == "sibling active"


def test_the_dead_have_no_focus(host):
    alice, _ = host.join(), host.put()
    alice.server.add_tag(Tags.DEAD)
    host.run(0.1)
    host.tap(alice)
    assert (mine(alice).prompt, host.log) == (Prompt(), [])


def test_a_listener_that_raises_strands_no_request(caplog):
    room = Room(host="alice")
    alice, target = room.join(), room.put()
    mine(alice).on_step(lambda step: 1 / 0)
    room.tap(alice)
    assert (room.resolved(alice), target.state) == ([("completed", "none")], "awake")
    assert "ZeroDivisionError" in caplog.text


def test_anchors_follow_a_moving_target_between_detections(host):
    alice, target = host.join(interval=0.3), host.put()
    for height in (161, 162, 163):
        target.thing.place((150, 0, height))
        host.lab.step()
        assert mine(alice).prompt.anchor == mine(alice).prompt.markers[0].anchor == (150, 0, height)


def test_a_condition_that_raises_once_does_not_end_detection():
    room, spy = Room(host="alice"), Spy()
    alice, _ = room.join(), room.put(offering(Option("Press", conditions=[spy])))
    spy.asked = None
    with pytest.raises(AttributeError):
        room.run(0.1)
    spy.asked, spy.answer = [], False
    room.run(0.1)
    assert mine(alice).prompt.blocked.message == "Because"


def test_the_spheres_turn_with_her(host):
    alice = host.join(mode="volume", spheres=[DetectionSphere(radius=50, offset=(150, 0, 0))])
    host.put(at=(0, 150, 160))
    alice.client.steer(yaw=90)
    host.run(0.1)
    assert focused(alice) == "target"


def test_she_does_not_detect_herself(host):
    alice = host.join(mode="volume")
    alice.server.add_attributes(Button(settings=TargetSettings(anchor_offset=(100, 0, 160))))
    host.run(0.2)
    assert mine(alice).prompt == Prompt()


def test_a_target_with_no_options_does_not_take_the_focus_from_one_that_has_some(host):
    alice, _ = host.join(mode="volume"), host.put(offering())
    host.put(at=(150, 80, 160), name="aside")
    assert (focused(alice), marked(alice)) == ("aside", ["aside"])


def test_a_target_beyond_its_attention_range_has_no_focus(host):
    alice, _ = host.join(), host.put(range=100, attention=149)
    assert mine(alice).prompt == Prompt()


def test_what_she_cycled_to_is_forgotten_when_she_looks_away(host):
    alice, _ = host.join(), host.put(offering(Option("First"), Option("Second")))
    host.tap(alice, "next_action")
    for yaw in (90, 0):
        alice.client.steer(yaw=yaw)
        host.run(0.1)
    assert mine(alice).prompt.text == "First"


def test_the_option_in_use_is_the_one_shown_and_she_cannot_cycle_meanwhile(host):
    options = (Option(prompt, trigger=Hold(0.5)) for prompt in ("First", "Second", "Third"))
    alice, _ = host.join(), host.put(offering(*options))
    host.ask(alice, option="Second")
    host.run(0.2)
    host.tap(alice, "next_action")
    assert mine(alice).prompt.text == "Second"
    host.run(0.5)
    assert mine(alice).prompt.text == "First"


def test_a_hold_that_she_has_let_go_of_shows_no_progress_while_the_answer_is_on_its_way(room):
    alice, _ = room.join(), room.put(Valve)
    alice.client.press("interact")
    room.run(0.5)
    alice.client.release("interact")
    room.lab.step()
    assert mine(alice).prompt.progress == 0 < room.seen_by(alice).progress


def test_a_press_between_detections_takes_the_option_that_is_offered_by_then(host):
    alice, target = host.join(interval=5), host.put(Fuse, wait=False)
    host.run(5)
    target.owner.set(Interactable.cycles, 1)
    host.tap(alice)
    assert host.resolved(alice) == [("completed", "none")]


def test_her_own_machine_refuses_what_is_out_of_range_or_out_of_sight(room):
    alice, _, _ = room.join(), room.put(), room.put(at=(0, 201, 160), name="far")
    room.wall()
    room.notice()
    assert [room.ask(alice, "far"), room.ask(alice)] == ["out of range", "no line of sight"]


def test_detection_and_the_server_trace_on_the_channel_of_her_settings(room):
    alice, target, _ = room.join(sight_channel="move"), room.put(), room.wall()
    room.notice()
    room.tap(alice)
    room.run(0.3)
    assert deeds(target) == 1


@pytest.mark.parametrize(("height", "outcome"), [(10, None), (160, None), (300, "out of range")])
def test_range_is_measured_from_the_nearest_point_between_her_feet_and_her_eye(host, height, outcome):
    alice, _ = host.join(), host.put(at=(190, 0, height))
    assert host.ask(alice) == outcome


def test_a_surface_on_which_the_anchor_lies_does_not_hide_it(host):
    alice, _ = host.join(), host.put(at=(150, 0, 300), anchor_offset=(0, 0, -300.2))
    assert host.ask(alice) is None


def test_an_anchors_offset_turns_with_its_target(host):
    button = Button(settings=TargetSettings(anchor_offset=(10, 0, 0)))
    host.scene.spawn("target", AHEAD, Box((20, 20, 20)), yaw=90, attributes=[button])
    assert host.on_server().anchor == pytest.approx((150, 10, 160))
