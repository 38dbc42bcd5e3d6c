import pytest

import gas
from abilities.interaction import (
    OUTCOMES,
    Arbiter,
    Behavior,
    Condition,
    CountedMash,
    Failure,
    Hold,
    Interactable,
    InteractionTags,
    Interactor,
    InteractorSettings,
    Option,
    Step,
    TargetEvents,
    bypass_bucket,
    inject_request,
    profiling,
    swap_behavior,
)
from abilities.interaction.interactor import parts_of
from abilities.interaction.request.buckets import Bucket
from abilities.interaction.request.holds import HoldCheck
from abilities.interaction.request.interact import Interact
from abilities.interaction.request.messages import UseInput
from attributes import Tags
from gas.scene import Box
from tests.kit.interaction.room import (
    TICK,
    Button,
    Count,
    Room,
    Tally,
    Valve,
    deeds,
    events_of,
    mine,
    offering,
    states_of,
    theirs,
)

COMPLETED = ("completed", "none")


def order_of(room, target):
    """Every machine's steps, with the server's states and deeds among them."""
    target.owner.on_change(Interactable.state, lambda old, new: room.log.append(f"state {new}"))
    target.owner.on_change(Tally.deeds, lambda old, new: room.log.append("deed"))
    return lambda: [
        it if isinstance(it, str) else f"resolved {it.outcome}" if it.kind == "resolved" else it.kind
        for it in room.log
    ]


def cues(room, player):
    return [it.kind for it in room.lab.trace.select(machine=player.machine, name=InteractionTags.USING_CUE)]


class Slow(Behavior):
    def __init__(self, client, server):
        self.times = {False: client, True: server}

    def hold_time(self, query, option):
        return self.times[query.user.is_authority]


class Unwilling(Behavior):
    def begin(self, query, option):
        return False


@pytest.mark.parametrize(("cooldown", "last"), [(0, "state awake"), (5, "state cooldown")])
def test_the_order_of_an_instant_request(either, cooldown, last):
    alice = either.join()
    order = order_of(either, either.put(cooldown=cooldown))
    either.tap(alice)
    either.run(0.5)
    assert order() == [
        *("predicted start", "validate", "state active", "began", "deed", last, "ended"),
        *("predicted end", "resolved completed"),
    ]
    assert cues(either, alice) == ["cue.add", "cue.remove"]


def test_the_order_of_a_hold(either):
    alice = either.join()
    order = order_of(either, either.put(Valve))
    alice.client.press("interact")
    either.run(1.5)
    alice.client.release("interact")
    either.run(0.2)
    assert order() == [
        *(
            "predicted start",
            "validate",
            "state active",
            "began",
            "acknowledged",
            "deed",
            "state awake",
            "ended",
        ),
        *("predicted end", "resolved completed"),
    ]
    assert cues(either, alice) == ["cue.add", "cue.remove"]
    assert either.lab.trace.select(kind="key.reject") == []


def test_the_order_of_a_rejection_which_changes_nothing_anywhere(either):
    alice, bob, target = either.join(), either.join("bob"), either.put(Valve)
    order, events, seen = order_of(either, target), events_of(target), states_of(either.seen_by(bob))
    with swap_behavior(Valve, Unwilling()):
        alice.client.press("interact")
        either.run(0.5)
    assert order() == ["predicted start", "validate", "rejected", "predicted end", "resolved rejected"]
    assert either.resolved(alice) == [("rejected", "behavior refused")]
    assert (events, seen, cues(either, bob)) == (["Rejected"], [], [])
    assert not mine(alice).prompt.gauge


def rejections_at(actor):
    heard = []
    actor.on_event(TargetEvents.REJECTED, lambda it: heard.append((it.source.name, it.payload)))
    return heard


def test_a_target_hears_of_a_rejection_once_on_the_server_and_once_where_she_plays(either):
    alice, bob, target = either.join(), either.join("bob"), either.put()
    heard = [rejections_at(either.actor(player=it)) for it in (None, alice, bob)]
    target.arbiters.append(Veto())
    either.tap(alice)
    either.run(0.3)
    assert heard == [[("alice", "arbiter denied")]] * 2 + [[]]


def test_a_target_hears_of_her_own_machines_refusal_only_there(room):
    alice, _ = room.join(), room.place("door", (150, 0, 106), locked=True)
    heard = [rejections_at(room.actor(player=it)) for it in (None, alice)]
    room.tap(alice)
    room.ask(alice)
    room.ask(alice, option="kick")
    room.run(0.3)
    assert heard == [[], [("alice", "tag gated")] * 2 + [("alice", "not usable")]]


def test_only_the_gauge_and_the_cue_show_early_and_a_rejection_hides_them(room):
    alice, target = room.join(), room.put(Valve)
    target.disable()
    alice.client.press("interact")
    room.run(TICK)
    assert (mine(alice).prompt.gauge, cues(room, alice)) == (True, ["cue.add"])
    assert (room.seen_by(alice).state, room.seen_by(alice).slots) == ("awake", ())
    room.run(0.2)
    assert (mine(alice).prompt.gauge, cues(room, alice)) == (False, ["cue.add", "cue.remove"])
    assert room.resolved(alice) == [("rejected", "not usable")]


@pytest.mark.parametrize(("ticks", "outcome"), [(59, ("cancelled", "released")), (60, COMPLETED)])
def test_a_release_is_judged_by_when_she_made_it_whatever_the_jitter(ticks, outcome):
    room = Room(rtt=0.2, jitter=0.04, seed=2)
    alice, _ = room.join(), room.put(Valve)
    alice.client.press("interact")
    room.run(ticks * TICK)
    alice.client.release("interact")
    room.run(0.5)
    assert room.resolved(alice) == [outcome]


def test_a_release_hides_the_gauge_at_once_and_the_answer_follows(room):
    alice, target = room.join(), room.put(Valve)
    alice.client.press("interact")
    room.run(0.5)
    alice.client.release("interact")
    assert (room.stops(alice), room.resolved(alice), cues(room, alice)[-1]) == (
        ["released"],
        [],
        "cue.remove",
    )
    room.run(0.2)
    assert (room.resolved(alice), target.state, deeds(target)) == ([("cancelled", "released")], "awake", 0)


@pytest.mark.parametrize("guess", [0, 0.05, 0.5, 4])
def test_a_wrong_hold_time_keeps_the_press_as_its_start_and_is_counted(room, guess):
    alice, target = room.join(), room.put(Valve)
    room.misled = guess == 0
    with swap_behavior(Valve, Slow(client=guess, server=2)):
        alice.client.press("interact")
        room.run(1)
        assert mine(alice).prompt.progress == pytest.approx(0.5, abs=0.01)
        room.run(0.95)
        assert deeds(target) == 0
        room.run(0.3)
    assert (room.resolved(alice), mine(alice).statistics.hold_mismatches) == ([COMPLETED], 1)


def test_letting_go_of_a_gauge_that_was_wrongly_full_ends_the_hold(room):
    alice, target = room.join(), room.put(Valve)
    room.misled = True
    with swap_behavior(Valve, Slow(client=0, server=1)):
        room.tap(alice)
        room.run(1.5)
    assert (room.resolved(alice), deeds(target)) == ([("cancelled", "released")], 0)


def holding(room, kind=Valve, **settings):
    alice, target = room.join(), room.put(kind, **settings)
    alice.client.press("interact")
    room.run(0.3)
    return alice, target


@pytest.mark.parametrize(
    ("upset", "reason"),
    [
        (lambda room, alice, target: room.move(alice, (-101, 0, 0)), "out of range"),
        (lambda room, alice, target: target.thing.place((150, 0, 400)), "out of range"),
        (lambda room, alice, target: room.wall(), "no line of sight"),
        (lambda room, alice, target: target.disable(), "not usable"),
        (lambda room, alice, target: target.owner.despawn(), "target lost"),
        (lambda room, alice, target: alice.server.add_tag("State.Cursed"), "tag gated"),
        (lambda room, alice, target: alice.server.add_tag(Tags.DEAD), "interactor lost"),
        (lambda room, alice, target: room.scene.restart(alice.server), "interactor lost"),
        (lambda room, alice, target: alice.server.cancel(Interact), "interrupted"),
        (lambda room, alice, target: alice.client.cancel(Interact), "interrupted"),
    ],
)
def test_the_server_cancels_a_hold_that_no_longer_stands(either, upset, reason):
    alice, target = holding(either, excluded_tags="State.Cursed")
    upset(either, alice, target)
    either.run(0.45)
    assert either.resolved(alice) == [("cancelled", reason)]
    assert not mine(alice).prompt.gauge
    assert not target.owner.alive or (target.slots, target.progress, deeds(target)) == ((), 0, 0)


def test_a_hold_goes_on_within_the_tolerance_and_wherever_she_looks(room):
    alice, _ = holding(room)
    room.move(alice, (-99, 0, 0))
    alice.client.steer(yaw=180)
    room.run(0.5)
    assert mine(alice).prompt.gauge
    room.run(0.5)
    assert room.resolved(alice) == [COMPLETED]


def test_a_disconnect_frees_the_slot_and_resolves_on_her_machine(room):
    alice, target = holding(room)
    seen = room.actor(player=alice)
    room.lab.disconnect(alice)
    assert (target.state, target.slots, room.verdicts()) == ("awake", (), ["interactor lost"])
    assert room.resolved(alice) == [("cancelled", "interactor lost")]
    assert mine(alice).use(seen) == "not replicated"


def test_sight_is_traced_at_an_interval_and_not_for_everyone_at_once(room, monkeypatch):
    players, _ = [room.join(name) for name in ("alice", "bob", "carol")], room.put(Valve, slots=3)
    for player in players:
        player.client.press("interact")
    room.run(0.2)
    times, trace = [], room.scene.trace
    monkeypatch.setattr(
        room.scene, "trace", lambda *it, **more: times.append(room.lab.time) or trace(*it, **more)
    )
    room.run(0.5)
    assert len(times) == len(set(times)) == 6


def test_a_gauge_is_retracted_when_another_fills_the_target_and_can_still_complete(room):
    alice, bob, target = room.join(), room.join("bob"), room.put(Valve)
    room.lab.set_network(rtt=0.8, player=alice)
    room.run(1.5)
    bob.client.press("interact")
    room.run(0.1)
    alice.client.press("interact")  # she has not heard of him, and he is gone before her request arrives
    room.run(0.1)
    bob.client.release("interact")
    room.run(2.2)
    assert (room.stops(alice), room.resolved(alice), deeds(target)) == (["retracted"], [COMPLETED], 1)


def test_a_target_that_is_awake_with_no_user_does_not_retract(room):
    alice, _ = room.join(), room.put(Valve)
    alice.up.hold()
    alice.client.press("interact")
    room.run(0.8)
    assert (room.seen_by(alice).state, mine(alice).prompt.gauge) == ("awake", True)
    room.on_server().disable()
    room.run(0.1)
    assert (room.stops(alice), room.resolved(alice)) == (["retracted"], [])


def test_walking_away_hides_the_gauge_before_the_server_decides(room):
    alice, _ = holding(room)
    alice.client.steer(forward=-1)
    while not room.stops(alice):
        room.lab.step()
    assert (room.stops(alice), room.resolved(alice)) == (["predicted cancel"], [])
    room.run(0.2)
    assert room.resolved(alice) == [("cancelled", "out of range")]


def test_the_client_sends_nothing_while_a_request_is_open_or_its_bucket_is_empty(room):
    alice, _ = room.join(requests_per_second=0.1), room.put()
    assert [room.ask(alice), room.ask(alice)] == [None, "request pending"]
    outcomes = []
    for _ in range(3):
        room.run(0.2)
        outcomes.append(room.ask(alice))
    assert outcomes == [None, None, "throttled"]
    assert theirs(alice).statistics.server_requests == mine(alice).statistics.requests == 3
    assert mine(alice).statistics.rejections == {"request pending": 1, "throttled": 1}


def test_a_send_that_fails_is_rejected_for_no_reason(room):
    alice, _ = room.join(), room.put()
    alice.server.revoke(Interact)
    room.run(0.2)
    room.tap(alice)
    assert (room.resolved(alice), room.stops(alice)) == ([("rejected", "none")], ["locally resolved"])


class Stun(gas.Ability):
    net = "server"
    blocks = InteractionTags.INTERACT

    async def activate(self):
        await self.wait(1)


def test_a_refusal_of_the_ability_system_resolves_the_request_once(room):
    alice, _ = room.join(abilities=[Stun]), room.put(Valve)
    alice.server.activate(Stun)
    alice.client.press("interact")
    room.run(0.3)
    assert room.resolved(alice) == [("rejected", "tag gated")]
    assert room.ask(alice) == "tag gated"
    assert mine(alice).statistics.requests == 1


class Never(Condition):
    on = True

    def met(self, query):
        return not self.on

    def explain(self, query):
        return Failure("interrupted", "No")


class Veto(Arbiter):
    def allows(self, query):
        return False


def test_the_server_checks_in_its_order(room):
    """All is wrong at first, and each fault is mended once it has been named."""
    never = Never()
    kind = offering(Option("Press", Count, conditions=[never]))
    alice = room.join(requests_per_second=20)
    target, _ = room.put(kind, excluded_tags="State.Cursed"), room.put(Valve, (0, 100, 160), "valve")
    room.inject(alice, "valve", "Turn")
    room.run(0.1)
    validator, wall = parts_of(alice.server).validator, room.wall()
    bucket, validator.bucket = validator.bucket, Bucket(0.001, 0)
    target.disable()
    target.arbiters.append(Veto())
    alice.server.add_tag("State.Cursed")
    room.move(alice, (-150, 0, 0))
    wrong = {"epoch": 9, "target": None}
    mends = {
        "throttled": lambda: setattr(validator, "bucket", bucket),
        "stale serial": lambda: wrong.pop("epoch"),
        "request pending": theirs(alice).stop,
        "invalid target": wrong.clear,
        "not usable": target.wake,
        "tag gated": lambda: alice.server.remove_tag("State.Cursed"),
        "out of range": lambda: room.move(alice, (0, 0, 0)),
        "no line of sight": wall.actor.despawn,
        "interrupted": lambda: setattr(never, "on", False),
        "arbiter denied": target.arbiters.clear,
        "no behavior": lambda: delattr(kind, "behavior"),
        "none": lambda: None,
    }
    kind.behavior = None
    for reason, mend in mends.items():
        room.inject(alice, **wrong)
        room.run(0.15)
        assert room.verdicts()[-1] == reason
        mend()


def test_the_server_uses_its_own_position_and_asks_nothing_of_her_facing(room):
    alice, target = room.join(), room.put(at=(-150, 0, 160))
    room.inject(alice, origin=(3000, 4000, 160), direction=(0, 1, 0))
    room.run(0.2)
    statistics = theirs(alice).statistics
    assert deeds(target) == 1
    assert (statistics.origin_divergence, statistics.direction_divergence) == pytest.approx((5000, 90), abs=1)
    room.move(alice, (500, 0, 0))
    room.inject(alice, origin=(-100, 0, 160))
    room.run(0.2)
    assert room.verdicts() == ["none", "out of range"]


@pytest.mark.parametrize(
    ("range", "distance", "verdict"),
    [
        (250, 299, "none"),
        (250, 301, "out of range"),
        (10_000, 10_990, "none"),
        (10_000, 11_010, "out of range"),
    ],
)
def test_the_tolerance_is_the_greater_of_fifty_and_a_tenth_and_not_their_sum(room, range, distance, verdict):
    alice, _ = room.join(), room.put(at=(distance, 0, 160), range=range, attention=range)
    room.inject(alice)
    room.run(0.2)
    assert room.verdicts() == [verdict]


@pytest.mark.parametrize("host", [None, "alice"])
def test_a_flood_admits_85_and_disconnects_nobody(host, caplog):
    room = Room(host=host, trace=False)
    alice, target = room.join(), room.put()
    heard = rejections_at(target.owner)
    bypass_bucket(alice.client)
    for _ in range(600):
        (room.ask if host else room.inject)(alice)
        room.lab.step()
    room.run(0.3)
    statistics = theirs(alice).statistics
    assert (deeds(target), alice.left, heard) == (85, None, [])
    assert (statistics.server_requests, statistics.violations) == (600, 515)
    assert statistics.server_rejections == {"throttled": 515}
    assert caplog.messages == ["alice has been throttled 10 times"]


def test_the_servers_bucket_covers_requests_to_end(room):
    alice, _ = room.join(), room.put()
    for _ in range(6):
        parts_of(alice.client).requests.transmit(UseInput(1, "end"))
    room.inject(alice)
    room.run(0.2)
    assert room.verdicts() == ["throttled"]


def test_a_player_at_her_own_limit_is_never_throttled_by_the_server():
    room = Room(rtt=0.2, jitter=0.05, loss=0.1, seed=1)
    alice, _ = room.join(), room.put(Valve)
    for _ in range(100):
        room.tap(alice)
        room.run(2 * TICK)
    room.run(1)
    assert theirs(alice).statistics.server_requests >= 15
    assert theirs(alice).statistics.violations == 0


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"target": None}, "invalid target"),
        ({"serial": 1}, "stale serial"),
        ({"option": "Explode"}, "not usable"),
        ({"gesture": "wave"}, "not usable"),
        ({"pawn": None}, "interactor lost"),
        ({"origin": (1.7e308,) * 3, "direction": (1.7e308,) * 3}, "none"),
    ],
)
def test_racy_input_gets_a_reason(room, changes, verdict):
    alice, _ = room.join(), room.put()
    room.inject(alice)
    room.inject(alice, **changes)
    room.run(0.2)
    assert (room.verdicts(), alice.left) == (["none", verdict], None)


@pytest.mark.parametrize("serial", [0, -1])
def test_a_serial_that_no_honest_client_sends_disconnects(room, serial):
    alice, target = room.join(), room.put()
    room.inject(alice, serial=serial)
    room.run(0.2)
    assert (alice.left, deeds(target)) == (f"an interaction with the serial {serial}", 0)


def test_a_request_for_the_pawn_of_another_is_dropped(room):
    alice, _, target = room.join(), room.join("bob"), room.put()
    room.inject(alice, pawn=room.actor("bob's pawn", alice))
    room.run(0.4)
    assert (room.log, deeds(target), theirs(alice).statistics.dropped, alice.left) == ([], 0, 1, None)


def test_a_new_possession_makes_old_requests_stale_and_starts_the_serials_again(room):
    alice, _ = room.join(), room.put()
    room.inject(alice, serial=50)
    room.run(0.2)
    pawn = room.scene.pawn(alice.server)
    room.scene.possess(alice.server, None)
    room.scene.possess(alice.server, pawn)
    room.tap(alice)
    room.run(0.3)
    room.tap(alice)
    room.run(0.3)
    assert room.resolved(alice) == [("rejected", "stale serial"), COMPLETED]


@pytest.mark.parametrize("kind", [Button, Valve])
def test_with_no_answer_a_request_times_out_and_a_late_one_changes_nothing(room, kind):
    alice, _ = room.join(), room.put(kind)
    alice.down.hold()
    alice.client.press("interact")
    room.run(1.95)
    assert (room.resolved(alice), mine(alice).statistics.phase) == ([], "sent")
    room.run(0.1)
    alice.down.release()
    room.run(0.5)
    assert (room.resolved(alice), room.stops(alice)) == ([("rejected", "timeout")], ["locally resolved"])


def test_an_accepted_hold_that_never_resolves_is_cancelled(room):
    alice, _ = holding(room)
    statistics = mine(alice).statistics
    assert (statistics.pending_serial, statistics.phase) == (1, "acknowledged")
    alice.down.hold()
    room.run(2.6)
    assert room.resolved(alice) == []
    room.run(0.2)
    alice.down.release()
    room.run(0.3)
    assert room.resolved(alice) == [("cancelled", "timeout")]
    assert (statistics.pending_serial, statistics.phase) == (None, "idle")


def test_released_requests_wait_for_their_answers_in_a_ring_of_four(room):
    alice, _ = room.join(), room.put(Valve)
    alice.down.hold()
    for _ in range(5):
        room.tap(alice)
        room.run(0.25)
    assert room.resolved(alice) == [("rejected", "timeout")]
    alice.down.release()
    room.run(0.2)
    steps = [it for it in room.steps["alice"] if it.kind == "resolved"]
    assert steps[1:] == [Step("resolved", serial, "cancelled", "released") for serial in (2, 3, 4, 5)]


@pytest.mark.parametrize(
    ("kind", "settings", "reason"),
    [
        (Valve, {}, "occupied"),
        (Button, {"cycles": 1}, "not usable"),
        (Button, {"cooldown": 5}, "on cooldown"),
    ],
)
@pytest.mark.parametrize("names", [("alice", "bob"), ("bob", "alice")])
def test_of_two_who_press_in_one_tick_exactly_one_wins(room, names, kind, settings, reason):
    players, target = [room.join(name) for name in names], room.put(kind, **settings)
    for player in players:
        player.client.press("interact")
    room.run(1.3)
    assert [room.resolved(player) for player in players] == [[COMPLETED], [("rejected", reason)]]
    assert deeds(target) == 1


def test_the_latency_of_a_request_is_measured(room):
    alice, _ = room.join(), room.put()
    room.tap(alice)
    room.run(0.3)
    assert mine(alice).statistics.latency == pytest.approx(0.1, abs=2 * TICK)


def test_stages_are_timed_only_while_profiling(host):
    alice, _, plain = host.join(), host.put(Valve), HoldCheck.fault
    with profiling() as timings:
        alice.client.press("interact")
        host.run(0.5)
        assert HoldCheck.fault is plain
    host.run(0.2)
    assert {name: len(it) for name, it in timings.items() if name != "grant"} == {
        "detect": 5,
        "validate": 1,
        "begin": 1,
        "hold tick": 30,
    }
    assert HoldCheck.fault is plain


def test_profiling_blocks_nest(host):
    host.join()
    with profiling() as outer:
        with profiling() as inner:
            host.run(1)
        host.run(1)
    assert (len(inner["detect"]), len(outer["detect"])) == (10, 20)


def test_an_outcome_never_comes_with_an_illegal_reason(host):
    class Careless(Behavior):
        def hold_tick(self, query, began, fraction):
            return "stale serial"

    alice, _ = host.join(), host.put(offering(Option("Turn", trigger=Hold(1))))
    with swap_behavior(Interactable, Careless()):
        alice.client.press("interact")
        host.run(0.1)
    ((outcome, reason),) = host.resolved(alice)
    assert outcome == "cancelled"
    assert outcome in OUTCOMES[reason]


def test_an_instant_request_that_runs_late_gives_the_checker_nothing_to_find(room):
    alice, _ = room.join(), room.put()
    room.lab.set_network(rtt=1)
    room.tap(alice)
    room.run(2.5)
    assert (room.resolved(alice), room.lab.check()) == ([COMPLETED], [])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda room, alice: mine(alice).use(room.seen_by(alice)), "a target is an actor"),
        (
            lambda room, alice: mine(alice).use(room.actor()),
            "target is of another world or machine than alice",
        ),
        (lambda room, alice: room.ask(alice, option=Button.options[0]), "by its name"),
        (lambda room, alice: mine(alice).on_prompt(None), "must be callable"),
        (lambda room, alice: bypass_bucket(alice.server), "pass `player.client`"),
        (lambda room, alice: inject_request(alice.server, room.actor(), "Press"), "pass `player.client`"),
        (lambda room, alice: room.inject(alice, cereal=1), "no 'cereal'; choose from serial"),
    ],
)
def test_a_mistaken_call_says_what_it_needs(room, call, message):
    alice, _ = room.join(), room.put()
    with pytest.raises(gas.UsageError, match=message):
        call(room, alice)


def test_a_pause_neither_retracts_her_gauge_nor_times_her_out(room):
    alice, target = holding(room)
    target.pause()
    room.run(3)
    assert (mine(alice).prompt.gauge, room.stops(alice)) == (True, [])


def test_a_gauge_is_retracted_when_its_target_goes_before_any_answer(room):
    alice, target = room.join(), room.put(Valve)
    alice.up.hold()
    alice.client.press("interact")
    target.owner.despawn()
    room.run(0.2)
    assert (room.stops(alice), room.resolved(alice)) == (["retracted"], [])


def test_the_dead_cannot_begin_a_request(room):
    alice, _ = room.join(), room.put(offering(Option("Press")))
    alice.server.add_tag(Tags.DEAD)
    room.tap(alice)
    room.run(0.3)
    assert room.resolved(alice) == [("rejected", "tag gated")]


def test_a_press_for_another_serial_does_not_count(room):
    alice, target = holding(room, offering(Option("Crank", Count, CountedMash(2, 5))))
    parts_of(alice.client).requests.transmit(UseInput(7, "press"))
    room.run(0.2)
    assert (deeds(target), target.state) == (0, "active")


class Confused(Condition):
    def met(self, query):
        return False

    def explain(self, query):
        return Failure("released", "No rejection can have this reason")


def test_a_condition_cannot_give_a_rejection_an_illegal_reason_on_either_side(room):
    alice, _ = room.join(), room.put(offering(Option("Press", conditions=[Confused()])))
    assert room.ask(alice) == "not usable"
    room.inject(alice)
    room.run(0.2)
    assert room.verdicts() == ["not usable"]


def test_the_slack_sets_the_servers_burst(room):
    alice, target = room.join(burst=1, slack=4), room.put()
    for _ in range(5):
        room.inject(alice)
    room.run(0.2)
    assert deeds(target) == 4


def test_a_request_to_end_is_obeyed_even_when_it_is_throttled(room):
    alice, target = room.join(burst=1, slack=1, requests_per_second=0.1), room.put(Valve)
    room.tap(alice)
    room.run(0.3)
    assert (room.verdicts(), theirs(alice).statistics.violations, target.state) == (["released"], 1, "awake")


def test_a_hold_that_times_out_on_her_machine_is_ended_on_the_server(room):
    alice, target = room.join(), room.put(offering(Option("Turn", Count, Hold(5))))
    alice.down.hold()
    alice.client.press("interact")
    room.run(2.3)
    alice.down.release()
    room.run(0.3)
    assert (room.verdicts(), target.state) == (["released"], "awake")
    assert mine(alice).statistics.rejections == {"timeout": 1}


def test_a_hold_ends_when_the_thing_that_anchors_it_moves_away(host):
    knob = host.scene.spawn("knob", (150, 30, 160), Box((5, 5, 5)))
    alice, _ = holding(host, anchor_actor="knob")
    knob.place((150, 400, 160))
    host.run(2 * TICK)
    assert host.resolved(alice) == [("cancelled", "out of range")]


def test_the_cue_of_an_instant_request_lasts_as_long_as_her_settings_say(either):
    alice, _ = either.join(cue_seconds=0.6), either.put()
    either.tap(alice)
    either.run(0.5)
    assert cues(either, alice) == ["cue.add"]
    either.run(0.3)
    assert cues(either, alice) == ["cue.add", "cue.remove"]


def test_a_user_s_rate_limits_follow_a_change_of_its_settings(room):
    alice, target = room.join(), room.put()
    alice.server.set(Interactor.settings, InteractorSettings(burst=12, requests_per_second=20))
    room.notice()
    for _ in range(12):
        assert room.ask(alice) is None
        room.run(0.15)
    assert (deeds(target), theirs(alice).statistics.violations) == (12, 0)
    alice.server.set(Interactor.settings, InteractorSettings(burst=1, requests_per_second=0.1))
    room.notice()
    assert room.ask(alice) is None
    room.run(0.5)
    assert room.ask(alice) == "throttled"
