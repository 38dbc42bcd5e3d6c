"""An interactable's state, lifecycle and slots."""

import attrs
import pytest

import gas
from abilities.interaction import (
    INTERACTION,
    CountedMash,
    Hold,
    Interactable,
    Mash,
    Option,
    Tagged,
    TargetEvents,
)
from abilities.interaction.target.states import TRANSITIONS
from gas.scene import Avatar
from tests.kit.interaction.room import TICK, Button, Room, Valve, deeds, events_of, mine, offering, states_of

COMPLETED = ("completed", "none")


def hold(room, player, seconds):
    player.client.press("interact")
    room.run(seconds)


def bring_to(state, room, alice):
    settings = {"cooldown": {"cooldown": 9}, "completed": {"cycles": 1}}.get(state, {})
    target = room.put(Valve, **settings) if state in ("active", "paused") else room.put(**settings)
    if state in ("active", "paused", "cooldown", "completed"):
        hold(room, alice, 0.2)
    {"paused": target.pause, "disabled": target.disable, "suppressed": target.suppress}.get(state, bool)()
    return target


@pytest.mark.parametrize("state", [it for it in TRANSITIONS if it != "attention"])
def test_each_move_by_hand_follows_the_table_or_names_both_states(either, state):
    alice, bob = either.join(), either.join("bob")
    target = bring_to(state, either, alice)
    either.run(0.1)
    assert target.state == either.seen_by(bob).state == state
    moves = {"paused": target.pause, "suppressed": target.suppress, "disabled": target.disable}
    for new, move in moves.items():
        old = target.state
        if new in TRANSITIONS[old]:
            move()
            assert target.state == new
        else:
            with pytest.raises(gas.UsageError, match=f"target cannot go from {old} to {new}"):
                move()
    if state == "completed":
        with pytest.raises(gas.UsageError, match="from completed to awake"):
            target.wake()
    else:
        target.wake()
        either.run(0.2)
        assert (either.seen_by(bob).state, target.slots) == ("awake", ())


def test_waking_and_resuming_do_not_stand_in_for_each_other(host):
    target = bring_to("active", host, host.join())
    with pytest.raises(gas.UsageError, match="from active to awake"):
        target.wake()
    target.disable()
    with pytest.raises(gas.UsageError, match="from disabled to active"):
        target.resume()


def test_only_the_server_writes_state(room):
    alice, target = room.join(), room.put()
    with pytest.raises(gas.UsageError, match="only the server"):
        room.seen_by(alice).disable()
    assert not room.actor(player=alice).set(Interactable.state, "disabled")
    assert target.state == room.seen_by(alice).state == "awake"


def test_a_pause_keeps_progress_and_ignores_input_until_it_is_resumed(room):
    alice, bob, target = room.join(), room.join("bob"), room.put(Valve, slots=2)
    hold(room, alice, 0.55)
    target.pause()
    room.tap(bob)
    room.run(3)
    assert room.resolved(bob) == [("rejected", "not usable")]
    shown = [target.progress, room.seen_by(bob).progress, mine(alice).prompt.progress]
    assert shown == pytest.approx([0.5] * 3, abs=2 * TICK)
    target.resume()
    room.run(0.4)
    assert deeds(target) == 0
    room.run(0.3)
    assert room.resolved(alice) == [COMPLETED]


def test_a_pause_traps_nobody(room):
    alice, target = room.join(), room.put(Valve)
    hold(room, alice, 0.5)
    target.pause()
    alice.client.release("interact")
    room.run(0.2)
    assert (room.resolved(alice), target.state) == ([("cancelled", "released")], "paused")
    assert target.progress > 0.4
    target.resume()
    assert (target.state, target.progress) == ("awake", 0)


def test_a_cycled_target_cools_down_counts_its_cycles_and_tells_of_each_step(host):
    alice, target = host.join(), host.put(cycles=2, cooldown=0.5)
    states, events = states_of(target), events_of(target)
    host.tap(alice)
    host.run(0.5 - TICK)
    host.tap(alice)
    assert (target.state, target.cycles_left) == ("cooldown", 1)
    host.run(TICK)
    assert events == [
        *("SlotsChanged", "StateChanged", "Started", "SlotsChanged", "StateChanged", "CycleCompleted"),
        *("Completed", "Stopped", "Rejected", "StateChanged", "CooldownCompleted"),
    ]
    host.tap(alice)
    assert events[-4:] == ["CycleCompleted", "LifecycleCompleted", "Completed", "Stopped"]
    assert (states, target.cycles_left) == (["active", "cooldown", "awake", "active", "completed"], 0)
    assert host.resolved(alice) == [COMPLETED, ("rejected", "on cooldown"), COMPLETED]


def test_a_cancelled_hold_is_no_cycle(host):
    alice, target = host.join(), host.put(Valve, cooldown=5)
    events = events_of(target)
    host.tap(alice)
    assert (events[-2:], target.state, target.cycles, target.cycles_left) == (
        ["Cancelled", "Stopped"],
        "awake",
        0,
        None,
    )


def test_a_cooldown_that_is_cut_short_does_not_wake_a_disabled_target(host):
    target = bring_to("cooldown", host, host.join())
    target.disable()
    host.run(10)
    assert target.state == "disabled"


@pytest.mark.parametrize(
    ("tags", "matched"),
    [((), None), (("Team.Red", "State.Cursed"), None), (("Team.Red", "Other"), ("Team.Red",))],
)
def test_a_slot_needs_a_required_tag_and_no_excluded_one_and_records_them(host, tags, matched):
    alice = host.join()
    target = host.put(Valve, required_tags=["Team.Blue", "Team.Red"], excluded_tags="State.Cursed")
    for tag in tags:
        alice.server.add_tag(tag)
    alice.client.press("interact")
    if matched is None:
        assert (host.resolved(alice), target.slots) == ([("rejected", "tag gated")], ())
    else:
        (slot,) = target.slots
        assert (slot.user, slot.matched, slot.joined) == (alice.server, matched, alice.world.time)


def test_the_users_of_two_slots_share_one_progress_and_a_third_is_turned_away(room):
    (alice, bob, carol), target = map(room.join, ("alice", "bob", "carol")), room.put(Valve, slots=2)
    hold(room, alice, 0.5)
    hold(room, bob, 0.2)
    assert mine(bob).prompt.progress == pytest.approx(0.6, abs=0.05)
    hold(room, carol, 0.5)
    assert [room.resolved(it) for it in (alice, bob, carol)] == [[COMPLETED]] * 2 + [
        [("rejected", "occupied")]
    ]
    assert (deeds(target), target.cycles, target.completions) == (2, 1, 1)


def test_a_late_joiner_works_out_the_progress_and_nothing_about_it_is_sent_meanwhile(room):
    alice, target = room.join(), room.put(offering(Option("Turn", trigger=Hold(4))))
    hold(room, alice, 1)
    bob = room.join("bob")
    assert room.seen_by(bob).progress == pytest.approx(target.progress - 0.05 / 4, abs=0.01)
    assert mine(bob).prompt.progress == room.seen_by(bob).progress > 0.3
    changes = []
    for member in Interactable.members.values():
        target.owner.watch(member, changes.append)
    room.run(1)
    assert changes == []


def test_a_target_is_suppressed_until_the_one_that_it_depends_on_is_done(host, caplog):
    alice = host.join()
    host.place("light switch", name="mains")
    lamp = host.place("light switch", (0, 150, 160), "lamp", depends_on="mains")
    states = states_of(lamp)
    assert host.ask(alice, "lamp") == "not usable"
    lamp.wake()
    assert lamp.state == "suppressed"
    host.tap(alice)
    assert host.ask(alice, "lamp") is None
    host.tap(alice)
    assert states[2:] == ["awake", "active", "awake", "suppressed"]
    assert caplog.messages == []


def heard_by(actor):
    heard = []
    actor.on_event(
        TargetEvents.ANY, lambda it: heard.append((it.tag, it.source and it.source.name, it.payload))
    )
    return heard


@pytest.mark.parametrize("kind", [Button, Valve])
def test_every_machine_hears_the_same_events_and_a_late_joiner_no_old_ones(either, kind):
    alice, bob, target = either.join(), either.join("bob"), either.put(kind, cycles=2, cooldown=0.3)
    either.lab.set_network(rtt=0.1, jitter=0.04, loss=0.2)
    server, *clients = map(heard_by, (target.owner, *(either.actor(player=it) for it in (alice, bob))))
    for _ in range(2):
        either.ask(alice)
        either.run(1.8)
        if target.state == "awake":
            target.disable()
            either.lab.step()
            target.wake()
            either.lab.settle()
    assert (TargetEvents.LIFECYCLE_COMPLETED, "alice", None) in server
    assert (TargetEvents.STATE_CHANGED, None, ("awake", "disabled")) in server
    carol = either.lab.join("carol", [Avatar], wait=False)
    either.lab.settle()
    late = heard_by(either.actor(player=carol))
    carol.server.give_set(INTERACTION)
    either.lab.settle()
    assert (clients, [it for it in late if it[0] != TargetEvents.FOUND]) == ([server] * 2, [])


@pytest.mark.parametrize(("trigger", "later"), [(Mash(0.3, 0.2), 0.52), (CountedMash(4, 1), 0.5)])
def test_others_see_how_far_a_mash_has_come(either, trigger, later):
    alice, bob, target = (
        either.join(),
        either.join("bob"),
        either.put(offering(Option("Pump", trigger=trigger))),
    )
    either.tap(alice)
    either.tap(alice)
    either.run(0.5)
    assert mine(bob).prompt.progress == pytest.approx(later, abs=0.02)
    target.pause()
    either.run(0.3)
    target.resume()
    assert target.progress == pytest.approx(later, abs=0.03)
    either.run(3)
    assert mine(bob).prompt.progress == 0


@pytest.mark.parametrize("name", ["lamp", "mians", "level"])
def test_to_depend_on_anything_but_another_interactable_is_an_error(name):
    with pytest.raises(gas.UsageError, match=f"lamp depends on '{name}', which is no other interactable"):
        Room().place("light switch", name="lamp", depends_on=name)


@pytest.mark.parametrize("drift", [0, 100])
@pytest.mark.parametrize("pause", [0.1, 0.7, 1.5])
def test_a_pause_puts_the_end_off_by_its_own_length(host, pause, drift):
    alice, target = host.join(), host.put(Valve, drift=drift)
    hold(host, alice, 0.3)
    target.pause()
    host.run(pause)
    target.resume()
    host.run(0.7 - 2 * TICK)
    assert deeds(target) == 0
    host.run(3 * TICK)
    assert deeds(target) == 1


def test_a_quorum_is_not_made_up_by_one_who_fails_the_last_check(host):
    kind = offering(Option("Pull", trigger=Hold(0.5), conditions=[Tagged(blocked="State.Weak")]))
    alice, bob, target = host.join(), host.join("bob"), host.put(kind, slots=2, quorum=2)
    host.ask(alice)
    host.ask(bob)
    host.run(0.3)
    bob.server.add_tag("State.Weak")
    host.run(0.6)
    assert (host.resolved(bob), host.resolved(alice), target.cycles) == ([("cancelled", "tag gated")], [], 0)


def test_one_who_joins_a_hold_finishes_it_on_time_when_the_first_has_left(room):
    alice, bob, _ = room.join(), room.join("bob"), room.put(Valve, slots=2)
    hold(room, alice, 0.6)
    hold(room, bob, 0.2)
    alice.client.release("interact")
    room.run(0.45)
    assert room.resolved(bob) == [COMPLETED]


def test_waking_a_target_gives_it_no_more_cycles(host):
    alice, target = host.join(), host.put(cycles=1)
    target.owner.on_event(TargetEvents.STARTED, lambda _: target.disable())
    host.tap(alice)
    target.wake()
    assert (target.cycles_left, host.ask(alice)) == (0, "not usable")


def test_waking_a_target_ends_the_effect_of_its_cooldown(host):
    alice, target = host.join(), host.put(cooldown=5)
    host.tap(alice)
    target.wake()
    assert target.owner.effects() == []


def test_a_press_that_is_short_of_its_quorum_waits_beyond_the_timeout(room):
    alice, bob, target = room.join(), room.join("bob"), room.put(slots=2, quorum=2)
    room.tap(alice)
    room.run(3)
    room.tap(bob)
    room.run(0.3)
    assert (room.resolved(alice), room.resolved(bob), target.cycles) == ([COMPLETED], [COMPLETED], 1)


@pytest.mark.parametrize("kind", ["light switch", "door"])
def test_settings_cannot_be_changed_after_the_spawn(room, kind):
    alice, target = room.join(), room.place(kind)
    field, before = type(target).settings, target.settings
    changed = attrs.evolve(before, slots=2, queue=5)
    with pytest.raises(gas.UsageError, match=r"settings of target cannot be changed; give the value when"):
        target.owner.set(field, changed)
    for actor in (target.owner, room.actor(player=alice)):
        with pytest.raises(gas.UsageError, match="cannot be changed"):
            actor.update(field, lambda _: changed)
    assert target.settings == before


def test_a_load_that_brings_other_settings_brings_their_queue(room):
    room.join()
    queued, plain = room.put(name="queued", slots=2, queue=5), room.put(name="plain", at=(150, 100, 160))
    with_queue, without = queued.owner.save(), plain.owner.save()
    plain.owner.load(with_queue)
    queued.owner.load(without)
    assert (len(plain.arbiters), len(queued.arbiters)) == (1, 0)
