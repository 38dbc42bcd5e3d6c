"""Deeds, behaviors and arbiters."""

import attrs
import pytest

import gas
from abilities.interaction import (
    Arbiter,
    Behavior,
    Deed,
    Hold,
    InstantBehavior,
    Interactable,
    Interactor,
    Option,
    ToggleBehavior,
    Use,
    swap_behavior,
)
from tests.kit.interaction.room import (
    TICK,
    Button,
    Count,
    Purse,
    Room,
    Tally,
    Valve,
    deeds,
    mine,
    offering,
    states_of,
    theirs,
)

COMPLETED = ("completed", "none")


class Buy(Count):
    cost = gas.Effect("price", modifiers=[gas.Modifier(Purse.coins, "add", -6)])
    target_blocked_tags = "State.Locked"


class Shop(Interactable):
    options = (Option("Buy", Buy, priority=1), Option("Browse"))


def test_a_deed_predicts_its_cost_and_leaves_the_target_to_the_server(room):
    alice, target = room.join(), room.put(Shop)
    room.tap(alice)
    assert (alice.client[Purse.coins], alice.server[Purse.coins], deeds(room.seen_by(alice))) == (4, 10, 0)
    room.run(0.3)
    assert (alice.client[Purse.coins], alice.server[Purse.coins], deeds(target)) == (4, 4, 1)
    assert len(room.lab.trace.select(machine="alice", kind="ability.activate", name="Buy")) == 1


def test_a_rejected_request_takes_its_predicted_deed_with_it(room):
    alice, target = room.join(), room.put(Shop)
    target.owner.add_tag("State.Locked")
    room.tap(alice)
    assert alice.client[Purse.coins] == 4
    room.run(0.3)
    assert (room.resolved(alice), alice.client[Purse.coins]) == ([("rejected", "tag gated")], 10)


def test_the_deed_of_a_hold_waits_for_the_server(room):
    alice, _ = room.join(), room.put(offering(Option("Buy", Buy, Hold(0.5))))
    alice.client.press("interact")
    room.run(0.52)
    assert alice.client[Purse.coins] == 10
    room.run(0.2)
    assert alice.client[Purse.coins] == alice.server[Purse.coins] == 4


def test_the_first_option_whose_ability_can_activate_is_taken(room):
    alice, _ = room.join(), room.put(Shop)
    assert mine(alice).prompt.text == "Buy"
    room.tap(alice)
    room.run(0.3)
    assert mine(alice).prompt.text == "Browse"


def test_a_locked_target_never_starts(room):
    alice, target = room.join(), room.put(offering(Option("Buy", Buy)))
    target.owner.add_tag("State.Locked")
    room.notice()
    room.tap(alice)
    room.run(0.3)
    assert mine(alice).prompt.blocked == ("tag gated", "Not possible: State.Locked")
    assert room.resolved(alice) == [("rejected", "tag gated")]
    assert room.lab.trace.select(name="Interact") == []


def test_an_ability_is_lent_while_its_target_is_in_reach_and_only_a_request_starts_it(room):
    alice, _ = room.join(), room.put(Shop)
    assert Buy in alice.client.abilities
    assert alice.client.activate(Buy).reason == "net_policy"
    alice.server.give(Count)
    room.put(at=(0, 100, 160), name="button")
    room.move(alice, (-600, 0, 0))
    room.notice()
    assert (Buy in alice.client.abilities, Count in alice.client.abilities) == (False, True)


class Linger(Deed):
    async def activate(self):
        await self.wait(1)
        if self.is_authority:
            self.target.add_base(Tally.deeds, 1)


def test_a_deed_is_not_taken_back_while_it_runs(host):
    alice, target = host.join(), host.put(offering(Option("Wait", Linger)))
    host.tap(alice)
    host.move(alice, (-600, 0, 0))
    host.run(1.3)
    assert (deeds(target), Linger in alice.server.abilities) == (1, False)


def test_a_request_that_outruns_its_grant_still_works(room):
    alice, target = room.join(grant_interval=5), room.put(Shop)
    assert Buy not in alice.client.abilities
    room.tap(alice)
    room.run(0.3)
    assert (room.resolved(alice), deeds(target), alice.client[Purse.coins]) == ([COMPLETED], 1, 4)


@attrs.frozen
class Prize(Use):
    worth: int = 0


class Award(Deed):
    def act(self):
        self.user.add_base(Purse.coins, self.payload_as(Prize).worth)
        self.owner.add_tag("State.Ran")


@pytest.mark.parametrize("runs_on", ["user", "target"])
def test_the_event_carries_both_parties_and_what_the_target_adds(room, runs_on):
    class Machine(Interactable):
        options = (Option("Play", Award, runs_on=runs_on),)

        def extend(self, event):
            return attrs.evolve(event, payload=Prize(event.payload.option, worth=5))

    alice, target = room.join(), room.put(Machine)
    room.tap(alice)
    room.run(0.3)
    assert alice.client[Purse.coins] == 15
    assert [it.has_tag("State.Ran") for it in (alice.server, target.owner)] == [
        runs_on == "user",
        runs_on != "user",
    ]


class Vanish(Deed):
    def act(self):
        self.user.despawn()


def test_a_deed_that_removes_its_own_user_leaves_no_slot_held(room):
    alice, target = room.join(), room.put(offering(Option("Leave", Vanish)))
    room.tap(alice)
    room.run(0.3)
    assert (target.state, target.slots, room.verdicts(), len(room.resolved(alice))) == (
        "awake",
        (),
        ["none"],
        1,
    )


def test_the_basic_behaviors_count_completions_and_start_the_cooldown(host):
    alice, target = host.join(), host.put(Valve, cooldown=0.2)
    seen = []
    for behavior, seconds in ((InstantBehavior(), 0), (ToggleBehavior(), 1), (Valve.behavior, 1)):
        with swap_behavior(Valve, behavior):
            host.ask(alice)
            host.run(seconds)
            seen.append((target.completions, target.on, target.state))
            host.run(0.2)
    assert seen == [(1, False, "cooldown"), (2, True, "cooldown"), (3, True, "cooldown")]
    assert "behavior" not in vars(Valve)


@pytest.mark.parametrize(("drift", "outcome"), [(0, COMPLETED), (30, ("cancelled", "interrupted"))])
def test_a_hold_can_be_set_to_cancel_when_its_user_moves(host, drift, outcome):
    alice, _ = host.join(), host.put(Valve, drift=drift)
    host.ask(alice)
    host.move(alice, (0, 40, 0))
    host.run(1)
    assert host.resolved(alice) == [outcome]


class Diary(Behavior, Arbiter):
    def __init__(self):
        self.entries = []

    def allows(self, query):
        self.entries.append(("allows", round(query.eye[2]), query.view))
        return True

    def begin(self, query, option):
        self.entries.append("begin")
        return True

    def hold_tick(self, query, began, fraction):
        self.entries.append(round(fraction * 60))

    def cancel(self, query, reason):
        self.entries.append(reason)

    def ended(self, query, outcome):
        self.entries.append(outcome)


def test_an_arbiter_and_a_behavior_hear_a_request_from_start_to_end(room):
    alice, target, diary = room.join(), room.put(Valve), Diary()
    target.arbiters.append(diary)
    with swap_behavior(Valve, diary):
        alice.client.press("interact")
        room.run(3 * TICK)
        alice.client.release("interact")
        room.run(0.2)
    assert diary.entries == [("allows", 160, (0, 0)), "begin", 1, 2, 3, "released", "cancelled"]


def test_an_arbiter_that_said_yes_is_told_of_a_later_refusal(host):
    alice, target, diary = host.join(), host.put(), Diary()
    target.arbiters.append(diary)
    with swap_behavior(Button, None):
        host.tap(alice)
    assert (host.resolved(alice), diary.entries[1:]) == ([("rejected", "no behavior")], ["rejected"])


def test_a_target_with_two_arbiters_is_refused_as_misconfigured(host, caplog):
    alice, target = host.join(), host.put()
    target.arbiters += [Arbiter(), Arbiter()]
    host.tap(alice)
    assert host.resolved(alice) == [("rejected", "arbiter denied")]
    assert caplog.messages == ["target is misconfigured: it has 2 arbiters"]


@pytest.mark.parametrize(("pause", "outcome"), [(0.1, ("rejected", "arbiter denied")), (1, COMPLETED)])
def test_a_queue_lock_keeps_the_turn_for_whoever_asked_first(room, pause, outcome):
    (alice, bob, carol), target = (
        map(room.join, ("alice", "bob", "carol")),
        room.put(Valve, slots=3, queue=0.8),
    )
    for player in (alice, bob, carol):
        room.ask(player)
        room.run(0.2)
    assert len(target.slots) == 1
    room.run(0.5 + pause)
    room.ask(carol)
    room.run(1.2)
    assert room.resolved(carol) == [("rejected", "arbiter denied"), outcome]


def meddler(hook, meddle):
    def method(self, query, *more):
        meddle(query)
        return getattr(Arbiter if hook in ("allows", "ended") else Behavior, hook)(self, query, *more)

    return type("Meddler", (Behavior, Arbiter), {hook: method})()


def meddle_with(room, kind, hook, meddle):
    alice, target, culprit = room.join(), room.put(kind), meddler(hook, meddle)
    states = states_of(target)
    target.arbiters.append(culprit)
    with swap_behavior(kind, culprit):
        room.ask(alice)
        room.run(0.3)
    return alice, target, states


@pytest.mark.parametrize("hook", ["allows", "begin", "complete", "ended"])
@pytest.mark.parametrize(
    ("meddle", "what", "states"),
    [
        (
            lambda query: query.interactable.disable(),
            "wrote its target's state",
            ["active", "awake", "disabled"],
        ),
        (lambda query: query.target.despawn(), "destroyed its target", None),
        (lambda query: theirs_of(query).stop(), "re-entered the protocol", ["active", "awake"]),
    ],
)
def test_a_hook_that_meddles_gets_one_warning_and_the_request_completes(
    either, caplog, hook, meddle, what, states
):
    alice, _, seen = meddle_with(either, Button, hook, meddle)
    assert either.resolved(alice) == [COMPLETED]
    assert states in (None, seen)
    assert [message.partition(" in the")[0] for message in caplog.messages] == [f"Meddler {what}"]


def theirs_of(query):
    return query.user.attributes(Interactor)


def test_a_request_made_by_a_hook_follows_the_one_that_called_it(host):
    asked = []
    alice, target, _ = meddle_with(
        host, Button, "begin", lambda query: asked or asked.append(theirs_of(query).use(query.target))
    )
    assert [it.kind for it in host.log if it.kind in ("began", "ended")] == ["began", "ended"] * 2
    assert (host.resolved(alice), deeds(target)) == ([COMPLETED] * 2, 2)


def test_a_hold_tick_that_disables_its_target_ends_a_tick_later_with_no_awake_between(either, caplog):
    times = []
    alice, target = either.join(), either.put(Valve)
    states = states_of(target)
    theirs(alice).on_step(lambda step: step.kind == "ended" and times.append(either.lab.time))
    with swap_behavior(
        Valve, meddler("hold_tick", lambda it: (times.append(either.lab.time), it.interactable.disable()))
    ):
        either.ask(alice)
        either.run(0.3)
    assert (states, either.resolved(alice)) == (["active", "disabled"], [("cancelled", "not usable")])
    assert times[1:] == [pytest.approx(times[0] + TICK)]
    assert len(caplog.messages) == 1


@pytest.mark.parametrize("hook", ["allows", "begin", "hold_tick", "complete", "ended"])
def test_a_hook_that_raises_leaves_the_target_free_and_the_request_resolved(hook):
    room = Room()
    kind = offering(Option("Turn", Count, Hold(0.1)))
    with pytest.raises(ZeroDivisionError):
        meddle_with(room, kind, hook, lambda query: 1 / 0)
    room.run(0.3)
    assert (room.on_server().state, room.on_server().slots) == ("awake", ())
    assert len(room.resolved(room.lab.players["alice"])) == 1


def test_a_queue_does_not_wait_for_one_who_has_left(room):
    (alice, bob, carol), _ = map(room.join, ("alice", "bob", "carol")), room.put(Valve, slots=3, queue=60)
    for player in (alice, bob):
        room.ask(player)
        room.run(0.2)
    room.lab.disconnect(bob)
    room.run(1)
    room.ask(carol)
    room.run(1.2)
    assert room.resolved(carol) == [COMPLETED]


def test_a_hook_that_sets_the_state_field_is_warned_once_however_often_it_does(host, caplog):
    alice, target = host.join(), host.put()
    with swap_behavior(Button, meddler("complete", lambda it: it.target.set(Interactable.state, "disabled"))):
        for _ in range(2):
            host.ask(alice)
            target.wake()
    assert host.resolved(alice) == [COMPLETED] * 2
    assert [it.partition(" in the")[0] for it in caplog.messages] == ["Meddler wrote its target's state"]
