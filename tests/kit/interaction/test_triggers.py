import pytest

from abilities.interaction import (
    Automatic,
    CountedMash,
    Gestures,
    Hold,
    Hover,
    Mash,
    Option,
    Progress,
    Trigger,
)
from abilities.interaction.interactor import parts_of
from abilities.interaction.target.options import after_press
from gas.scene import vectors
from tests.kit.interaction.room import TICK, Count, Room, deeds, mine, offering


def pressed(trigger, progress=Progress(), name="option"):  # noqa: B008
    return after_press(Option(name, trigger=trigger), progress, trigger.hold_time)


def after(trigger, progress, seconds):
    for _ in range(round(seconds / TICK)):
        if progress.phase == "running":
            progress = trigger.update(progress, TICK)
    return progress


def test_an_option_with_no_trigger_and_a_hold_of_no_time_complete_on_the_press():
    assert after_press(Option("use"), Progress()).phase == "completed"
    assert pressed(Hold(0)).phase == "completed"


def test_a_hold_climbs_over_its_time_and_an_early_release_cancels_it():
    hold = Hold(2)
    half = after(hold, pressed(hold), 1)
    assert half.fraction == pytest.approx(0.5)
    assert after(hold, half, 1 - TICK).phase == "running"
    assert after(hold, half, 1).phase == "completed"
    assert hold.stop(half).phase == "cancelled"


def test_one_trigger_serves_two_players_at_once():
    hold = Hold(1)
    first = after(hold, pressed(hold), 0.75)
    second = after(hold, pressed(hold), 0.25)
    assert (first.fraction, second.fraction) == pytest.approx((0.75, 0.25))


def test_a_press_starts_afresh_after_an_end_or_for_another_option():
    mash = Mash(gain=0.5)
    half = pressed(mash)
    done = pressed(mash, half)
    assert done.phase == "completed"
    assert pressed(mash, done) == pressed(mash, half.cancelled()) == half
    assert pressed(mash, half, name="another").fraction == 0.5


def test_a_mash_survives_release_decays_and_is_cancelled_at_nothing():
    mash = Mash(gain=0.4, decay=0.4)
    progress = mash.stop(pressed(mash))
    assert after(mash, progress, 0.5).fraction == pytest.approx(0.2)
    assert after(mash, progress, 1).phase == "cancelled"


def test_a_counted_mash_needs_each_press_within_the_window():
    mash = CountedMash(presses=3, window=0.5)
    two = pressed(mash, after(mash, pressed(mash), 0.5))
    assert pressed(mash, after(mash, two, 0.5)).phase == "completed"
    assert after(mash, two, 0.55).phase == "cancelled"


def test_a_tap_a_hold_and_a_double_tap_are_told_apart():
    trigger = Gestures(hold_after=0.3, window=0.2, repeat=0.25)
    lifted = trigger.stop(after(trigger, pressed(trigger), 0.1))
    assert after(trigger, lifted, 0.15).beats == 0
    tap, double = after(trigger, lifted, 0.2), pressed(trigger, after(trigger, lifted, 0.15))
    held = after(trigger, pressed(trigger), 0.85)
    assert [(it.gesture, it.beats) for it in (tap, double, held)] == [
        ("tap", 1),
        ("double tap", 1),
        ("hold", 3),
    ]
    assert (trigger.stop(held).phase, trigger.stop(held).beats) == ("completed", 3)


def mash(room, player, times, gap):
    for _ in range(times):
        room.tap(player)
        room.run(gap)


@pytest.mark.parametrize("trigger", [Mash(0.3, 0.2), CountedMash(4)])
def test_the_server_counts_the_presses_of_a_mash(either, trigger):
    alice, target = either.join(), either.put(offering(Option("Crank", Count, trigger)))
    mash(either, alice, 3, 0.2)
    assert (deeds(target), target.state) == (0, "active")
    mash(either, alice, 1, 0.3)
    assert (deeds(target), either.resolved(alice)) == (1, [("completed", "none")])


def test_a_mash_that_is_given_up_frees_its_target(room):
    alice, target = room.join(), room.put(offering(Option("Crank", Count, Mash(0.3, 1))))
    mash(room, alice, 1, 0.6)
    assert (room.resolved(alice), target.state) == ([("cancelled", "released")], "awake")


def test_the_server_bounds_the_rate_of_a_mash_whatever_the_client_sends(room):
    alice, target = room.join(), room.put(offering(Option("Crank", Count, CountedMash(20))))
    room.tap(alice)
    bucket = parts_of(alice.client).requests.open.gauge._presses
    bucket.rate = 1000
    mash(room, alice, 19, TICK)
    room.run(0.1)
    assert deeds(target) == 0
    assert target.progress == pytest.approx((1 + 3 + 3) / 20)  # the first, a burst, and 12 a second for 0.3 s


def test_an_automatic_option_runs_once_with_no_input_until_she_looks_again(room):
    alice, target = room.join(), room.put(offering(Option("Scan", Count, Automatic(0.5))))
    room.tap(alice)
    room.run(1.5)
    assert (deeds(target), room.resolved(alice)) == (1, [("completed", "none")])
    for yaw in (90, 0):
        alice.client.steer(yaw=yaw)
        room.run(0.2)
    room.run(0.7)
    assert deeds(target) == 2


def test_a_hover_is_fed_by_the_crosshair(room):
    alice, target = room.join(), room.put(offering(Option("Read", Count, Hover(1))))
    alice.client.steer(yaw=90)
    room.run(0.4)
    assert room.resolved(alice) == [("cancelled", "released")]
    alice.client.steer(yaw=0)
    room.run(1.3)
    assert deeds(target) == 1


def test_a_hover_is_fed_by_a_cursor_and_not_by_mere_focus(room):
    alice = room.join(mode="volume")
    target = room.put(offering(Option("Read", Count, Hover(0.2))), at=(150, 80, 160))
    assert (mine(alice).prompt.text, room.steps["alice"]) == ("Read", [])
    mine(alice).cursor = vectors.unit((150, 80, 0))
    room.run(0.5)
    assert deeds(target) == 1


class Wind(Trigger):
    """Completes on the release that follows half a second of holding."""

    def start(self, progress):
        return progress.at(0)

    def update(self, progress, seconds):
        return progress._replace(elapsed=progress.elapsed + seconds)

    def stop(self, progress):
        return progress.at(1) if progress.elapsed > 0.5 else progress.cancelled()


@pytest.mark.parametrize(("seconds", "outcome"), [(0.3, "cancelled"), (0.7, "completed")])
def test_the_server_runs_a_trigger_of_the_games_own(either, seconds, outcome):
    alice, target = either.join(), either.put(offering(Option("Wind", Count, Wind())))
    alice.client.press("interact")
    either.run(seconds)
    alice.client.release("interact")
    either.run(0.3)
    assert (either.resolved(alice)[0][0], deeds(target)) == (outcome, outcome == "completed")


def test_two_who_mash_one_target_each_have_their_own_progress_and_finish_together(room):
    alice, bob = room.join(), room.join("bob")
    target = room.put(offering(Option("Crank", Count, CountedMash(3, 2))), slots=2)
    mash(room, alice, 2, 0.2)
    mash(room, bob, 1, 0.2)
    assert (deeds(target), target.progress) == (0, pytest.approx(2 / 3))
    mash(room, alice, 1, 0.3)
    assert room.resolved(alice) == room.resolved(bob) == [("completed", "none")]


def test_an_automatic_option_that_was_throttled_tries_again(host):
    alice, _ = host.join(burst=1, requests_per_second=1), host.put(at=(0, 150, 160), name="button")
    host.ask(alice, "button")
    target = host.put(offering(Option("Scan", Count, Automatic(0))))
    assert (deeds(target), host.resolved(alice)[-1]) == (0, ("rejected", "throttled"))
    host.run(1)
    assert deeds(target) == 1


def test_the_beats_of_a_held_gesture_wait_for_the_last_answer():
    room = Room(rtt=0.4)
    alice, _ = room.join(), room.put(offering(Option("Push", Count, Gestures())))
    alice.client.press("interact")
    room.run(1.5)
    assert set(room.resolved(alice)) == {("completed", "none")}


def test_taps_on_two_targets_are_no_double_tap(host):
    kind = offering(Option("Push", Count, Gestures(window=0.5)))
    alice, _, second = host.join(), host.put(kind), host.put(kind, (0, 150, 160), "second")
    host.tap(alice)
    alice.client.steer(yaw=90)
    host.run(0.1)
    host.tap(alice)
    assert deeds(second) == 0
    host.run(0.6)
    assert deeds(second) == 1


def test_her_gauge_counts_no_more_presses_than_the_server_will(room):
    alice, target = room.join(), room.put(offering(Option("Crank", Count, CountedMash(20))))
    mash(room, alice, 20, TICK)
    room.run(0.2)
    assert mine(alice).prompt.progress == target.progress < 0.5


def test_a_paused_mash_takes_no_press_even_from_one_who_has_not_heard(room):
    alice, target = room.join(), room.put(offering(Option("Crank", Count, CountedMash(2, 5))))
    mash(room, alice, 1, 0.2)
    target.pause()
    mash(room, alice, 1, 0.2)
    target.resume()
    room.run(0.2)
    assert (deeds(target), target.progress) == (0, 0.5)
