"""Targets and users that a client is not told of."""

import pytest

import gas
from abilities.interaction import CallButton, Car, Hold, Option, TargetEvents
from gas.lab import assert_no_leak
from tests.kit.interaction.conftest import checked
from tests.kit.interaction.room import Count, Room, Valve, deeds, events_of, mine, offering

HIDDEN = "State.Hidden"
RULES = gas.Visibility(hidden_by=HIDDEN, radius=1500)
Winch = offering(Option("Wind", Count, Hold(1.5)))


@pytest.fixture
def room(caplog):
    yield from checked(Room(visibility=RULES), caplog)


def uses_heard(target):
    heard = []
    for tag in (TargetEvents.STARTED, TargetEvents.COMPLETED, TargetEvents.CANCELLED, TargetEvents.STOPPED):
        target.owner.on_event(
            tag, lambda it: heard.append((it.tag.rpartition(".")[2], it.source and it.source.name))
        )
    return heard


@pytest.mark.parametrize("seen_at_first", [False, True])
def test_a_hidden_users_target_is_in_use_by_nobody(room, seen_at_first):
    alice, bob, _ = room.join(), room.join("bob"), room.put(Valve, required_tags="Team.Red")
    alice.server.add_tag("Team.Red")
    seen = room.seen_by(bob)
    heard = uses_heard(seen)
    if not seen_at_first:
        alice.server.add_tag(HIDDEN)
    room.notice()
    room.ask(alice)
    room.run(0.2)
    assert seen.slots[0].matched == ("Team.Red",) * seen_at_first
    alice.server.add_tag(HIDDEN)
    room.run(0.3)
    assert [(it.user, it.option, it.matched) for it in seen.slots] == [(None, "Turn", ())]
    prompt = mine(bob).prompt
    assert (prompt.state, prompt.blocked.kind, prompt.statuses[0].users) == ("active", "occupied", 1)
    assert (room.ask(bob), prompt.progress) == ("occupied", pytest.approx(0.4, abs=0.05))
    room.run(0.8)
    assert heard == [("Started", "alice" if seen_at_first else None), ("Completed", None), ("Stopped", None)]


def test_a_user_who_comes_into_view_is_named_and_does_not_start_again(room):
    alice, bob, _ = room.join(), room.join("bob"), room.put(Valve)
    heard = uses_heard(room.seen_by(bob))
    alice.server.add_tag(HIDDEN)
    room.ask(alice)
    room.run(0.3)
    alice.server.remove_tag(HIDDEN)
    room.run(0.2)
    assert room.seen_by(bob).slots[0].user is room.actor("alice", bob)
    room.run(0.8)
    assert heard == [("Started", None), ("Completed", "alice"), ("Stopped", "alice")]


def test_a_hold_can_be_shared_with_a_hidden_user(room):
    alice, bob, target = room.join(), room.join("bob"), room.put(Valve, slots=2, quorum=2)
    alice.server.add_tag(HIDDEN)
    room.ask(alice)
    room.ask(bob)
    room.run(1.3)
    assert (room.resolved(bob), deeds(target)) == ([("completed", "none")], 2)


def test_nothing_that_is_sent_tells_who_a_hidden_user_is():
    teams = ["Team.Red", "Team.Blue"]

    def play(secret):
        room = Room(visibility=RULES)
        room.join("bob")
        players = [room.join(name) for name in ("alice", "carol")]
        for player in players:
            player.server.add_tag(HIDDEN)
            player.server.add_tag(teams[secret])
        target = room.put(Valve, required_tags=teams)
        room.ask(players[secret])
        room.run(1.3)
        assert deeds(target) == 1
        return room.lab

    assert_no_leak(play, "bob", 0, 1)


def test_an_onlookers_use_ends_as_the_target_leaves_view_and_starts_as_it_returns(room):
    alice, bob, _ = room.join(), room.join("bob"), room.put(Winch)
    heard = uses_heard(room.seen_by(bob))
    room.ask(alice)
    for place in ((3000, 0, 0), (300, 0, 0)):
        room.run(0.3)
        room.move(bob, place)
    room.run(1.2)
    assert [event for event, _ in heard] == [
        "Started",
        "Cancelled",
        "Stopped",
        "Started",
        "Completed",
        "Stopped",
    ]


def test_a_target_comes_back_with_its_present_state_and_no_past_events(room):
    alice, bob, target = room.join(), room.join("bob"), room.put(offering(Option("Ring", cooldown=5)))
    seen = room.seen_by(bob)
    events = events_of(seen)
    room.move(bob, (3000, 0, 0))
    room.notice()
    assert (seen.present, mine(bob).use(seen.owner)) == (False, "invalid target")
    room.ask(alice)
    room.run(0.2)
    room.scene.thing(target.owner).place((150, 0, 165))
    room.move(bob, (300, 0, 0))
    room.notice()
    assert (events, seen.action("Ring").state) == (["Lost", "Found"], "cooldown")
    assert mine(bob).prompt.anchor == pytest.approx((150, 0, 165), abs=0.1)


def test_a_hold_ends_when_its_target_leaves_its_users_view(room):
    alice, target = room.join(), room.put(Valve)
    room.ask(alice)
    room.run(0.3)
    target.owner.add_tag(HIDDEN)
    room.run(1)
    assert (room.resolved(alice), room.stops(alice)) == ([("cancelled", "target lost")], ["retracted"])
    assert (deeds(target), target.slots, mine(alice).prompt.target) == (0, (), None)
    target.owner.remove_tag(HIDDEN)
    room.notice()
    room.ask(alice)
    room.run(1.2)
    assert deeds(target) == 1


def test_a_button_calls_a_car_that_is_out_of_view(room):
    alice = room.join()
    stops = [{"name": "far"}, {"name": "near", "at": [-4000, 0, 0], "button": [0, -400, 150]}]
    room.place("monorail", (4150, 400, 10), "tram", stops=stops, speed=1000)
    button = CallButton.of(room.actor("tram near", alice))
    assert (button.car, mine(alice).prompt.text) == (None, "Call")
    room.tap(alice)
    room.run(0.3)
    assert (room.actor("tram")[Car.calls], button.lit, mine(alice).prompt.target) == (("near",), True, None)
