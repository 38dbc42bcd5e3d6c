import math

import pytest

import gas
from abilities.locomotion import Character, Sprint
from attributes import Mobility, Tags
from examples.scenarios.locomotion import course
from gas._base.clock import FLICKS
from gas._prediction import messages
from gas._state.codec import pack
from gas.net import wire
from gas.scene import Route, Scene
from gas.scene.motion import Steering
from tests.scene.grounds import LANES, corrections, join, on_the_course, pawn_of, speed, tap

NETWORKS = [
    {"rtt": 0},
    {"rtt": 0.1},
    {"rtt": 0.3},
    {"rtt": 0.1, "loss": 0.05, "seed": 1},
    {"rtt": 0.3, "loss": 0.05, "jitter": 0.03, "reordering": 0.05, "duplication": 0.05, "seed": 2},
    {"rtt": 0.2, "loss": 0.05, "tick_rate": 30},
]


def lab_of(**options):
    return gas.Lab(space=on_the_course(), **options)


def rest(lab, player):
    player.client.steer(0, 0)
    lab.run(1.2)
    lab.settle()
    assert pawn_of(player.client).position == pytest.approx(pawn_of(player.server).position, abs=1.7)
    assert lab.check() == []


def sprint_until_exhausted(lab, alice):
    alice.client.press("sprint")
    lab.run(5.5)
    assert not alice.client.is_active(Sprint)
    assert speed(pawn_of(alice.client)) == pytest.approx(600)
    alice.client.release("sprint")
    lab.run(0.35)
    alice.client.press("sprint")  # on the little that has come back
    lab.run(1.5)
    assert (
        len([e for e in lab.trace.select(machine="server", name="Mobility.stamina") if not e.detail["new"]])
        == 2
    )


def crouch(lab, alice):
    alice.client.press("crouch")
    lab.run(1.5)
    alice.client.release("crouch")
    lab.run(2)
    assert pawn_of(alice.client).position[0] > 800


def go_prone(lab, alice):
    lab.run(0.5)
    tap(alice.client, "prone")
    lab.run(1.5)
    tap(alice.client, "prone")
    lab.run(1.5)
    assert pawn_of(alice.client).position[0] > 550


def traverse(lab, alice):
    lab.run(0.8)
    tap(alice.client, "jump")
    lab.run(1.5)
    assert pawn_of(alice.client).position[0] > 450


def haste(lab, alice):
    lab.run(0.3)
    tap(alice.client, "haste")
    lab.run(0.9)
    assert speed(pawn_of(alice.client)) == pytest.approx(900)
    lab.run(0.6)
    assert speed(pawn_of(alice.client)) == pytest.approx(600)


def wade(lab, alice):
    lab.run(1.5)
    assert speed(pawn_of(alice.client)) == pytest.approx(300)
    lab.run(1.5)
    assert speed(pawn_of(alice.client)) == pytest.approx(600)
    for machine in ("alice", "server"):
        assert [e.kind for e in lab.trace.select(machine=machine, name="Cue.Mud")] == [
            "cue.add",
            "cue.remove",
        ]


def ride(lab, alice):
    while pawn_of(alice.client).position[2] < 19:
        lab.step()
    alice.client.steer(0)
    lab.run(1.5)
    tap(alice.client, "jump")
    lab.run(1)
    alice.client.steer(0, 0.2)
    lab.run(0.3)
    alice.client.steer(0, 0)
    lab.run(6)
    assert pawn_of(alice.client).position[2] > 200
    alice.client.steer(0, -1)
    lab.run(2)


def twist(lab, alice):
    for tick in range(120):
        alice.client.steer(yaw=40 * math.sin(tick / 7), pitch=tick / 3)
        alice.client.steer(right=math.cos(tick / 5))
        lab.step()


@pytest.mark.parametrize("network", NETWORKS, ids=str)
@pytest.mark.parametrize(
    ("lane", "play"),
    [
        ("track", sprint_until_exhausted),
        ("low ceiling", crouch),
        ("crawl space", go_prone),
        ("fence", traverse),
        ("ledge", traverse),
        ("track", haste),
        ("mud", wade),
        ("ferry", ride),
        ("stairs", twist),
    ],
)
def test_what_she_can_foresee_causes_no_correction(network, lane, play):
    lab = lab_of(**network)
    alice = join(lab, start=lane)
    alice.client.steer(forward=1)
    play(lab, alice)
    rest(lab, alice)
    assert corrections(alice) == 0
    assert lab.trace.select(kind="key.reject") == []


def test_she_moves_in_the_next_tick_and_the_server_follows():
    lab = lab_of(rtt=0.3)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.step()
    assert pawn_of(alice.client).position[0] > 0
    assert pawn_of(alice.server).position[0] == 0


def test_an_outage_shorter_than_max_lag_costs_no_correction():
    lab = lab_of(rtt=0.2)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(0.5)
    lab.outage(0.22)
    twist(lab, alice)
    rest(lab, alice)
    assert corrections(alice) == 0


def test_after_a_long_outage_she_is_corrected_and_then_left_alone():
    lab = lab_of(rtt=0.1)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(0.5)
    lab.outage(1)
    alice.client.steer(forward=0)
    lab.run(3)
    made = corrections(alice)
    alice.client.steer(forward=1)
    twist(lab, alice)
    rest(lab, alice)
    assert corrections(alice) == made > 0


@pytest.mark.parametrize(("before", "after"), [(0.05, 0.7), (0.7, 0.05)])
def test_a_route_that_changes_in_mid_run_stops_causing_corrections(before, after):
    lab = lab_of(rtt=before)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.set_network(rtt=after)
    twist(lab, alice)
    made = corrections(alice)
    twist(lab, alice)
    rest(lab, alice)
    assert corrections(alice) == made


@pytest.mark.parametrize(("shift", "expected"), [(1.6, 0), (1.8, 1)])
def test_only_an_error_beyond_the_tolerance_is_corrected(shift, expected):
    lab = lab_of(rtt=0.2)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(0.5)
    x, y, z = pawn_of(alice.server).position
    pawn_of(alice.server).place((x, y + shift, z))
    rest(lab, alice)
    assert corrections(alice) == expected


def test_a_correction_snaps_the_capsule_and_eases_what_is_drawn():
    lab = lab_of(rtt=0.2)
    alice = join(lab)
    pawn = pawn_of(alice.client)
    pawn_of(alice.server).place((0, 100, 0))
    drawn = []
    while not corrections(alice):
        lab.step()
    assert pawn.position[1] == pytest.approx(100)
    for _ in range(60):
        drawn.append(pawn.drawn[1])
        lab.step()
    assert drawn[0] < 20
    assert drawn == sorted(drawn)
    assert drawn[-1] == pytest.approx(100, abs=0.1)
    assert lab.trace.select(kind="move.correct")[0].detail == {"distance": 100}


def test_a_teleport_is_no_correction_and_turns_her_view():
    lab = lab_of(rtt=0.2)
    alice, bob = join(lab), join(lab, "bob", "crate")
    pawn_of(alice.server).teleport((3000, 0, 0), yaw=90)
    seen = set()
    for _ in range(60):
        lab.step()
        seen |= {pawn_of(alice.client).drawn[0], pawn_of(alice.seen_by(bob)).drawn[0]}
    assert seen == {0, 3000}
    assert pawn_of(alice.server).view == (90, 0)
    assert corrections(alice) == 0


def test_a_replay_reads_attributes_as_they_were_and_sets_nothing_off_again():
    lab = lab_of(rtt=0.3)
    alice = join(lab, start="mud")
    alice.client.steer(forward=1)
    lab.run(0.85)
    x, y, z = pawn_of(alice.server).position
    pawn_of(alice.server).place((x, y + 30, z))
    lab.run(0.05)
    tap(alice.client, "haste")  # this, the mud's edge and the jump are all among the moves to replay
    lab.run(0.05)
    tap(alice.client, "jump")
    lab.run(3)
    rest(lab, alice)
    assert corrections(alice) == 1
    assert [e.name for e in lab.trace.select(machine="alice", kind="ability.activate")] == ["Haste", "Jump"]
    assert len(lab.trace.select(machine="alice", kind="cue.add")) == 1


@pytest.mark.parametrize("after", [0.1, 0.35, 0.5])
def test_a_correction_in_mid_vault_finishes_that_vault(after):
    lab = lab_of(rtt=0.3)
    alice = join(lab, start="fence")
    alice.client.steer(forward=1)
    lab.run(1)
    alice.client.steer(forward=0)
    tap(alice.client, "jump")
    progress = []
    for tick in range(60):
        if tick == round(after * 60) - 6:
            x, y, z = pawn_of(alice.server).position
            pawn_of(alice.server).place((x, y + 20, z))
        lab.step()
        progress += [pawn_of(alice.client).progress] * alice.client.has_tag(Tags.VAULTING)
    rest(lab, alice)

    assert corrections(alice) == 1
    assert progress == pytest.approx([tick / 36 for tick in range(1, 36)])
    assert pawn_of(alice.client).position == pytest.approx((416, LANES["fence"] + 20, 0), abs=0.1)
    assert len(lab.trace.select(machine="alice", kind="ability.activate", name="Vault")) == 1


def test_a_slow_that_only_the_server_knew_of_is_corrected_for_one_round_trip():
    lab = lab_of(rtt=0.3)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(1)
    applied = lab.time
    alice.server.apply(course.chill)
    lab.run(3)
    rest(lab, alice)

    heard = lab.trace.select(machine="alice", kind="effect.apply")[0].time
    times = [event.time for event in lab.trace.select(kind="move.correct")]
    assert times
    assert applied < min(times) <= max(times) <= heard + 0.3 + 0.25  # and so none at its expiry
    assert not alice.client.stacks(course.chill)


def test_an_effect_that_only_grants_a_tag_can_ask_for_her_timeline():
    stun = gas.Effect("stun", duration=1, granted_tags=[Tags.DEAD], moves=True)
    lab = lab_of(rtt=0.3)
    alice = join(lab)
    alice.client.steer(forward=1)
    alice.server.apply(stun)
    lab.run(0.8)
    made = corrections(alice)
    lab.run(1.5)
    rest(lab, alice)
    assert corrections(alice) == made


def test_a_move_that_the_server_never_made_is_taken_back():
    lab = lab_of(rtt=0.3)
    alice = join(lab)
    lab.run(1)
    alice.server.add_tag(Tags.DEAD)
    alice.client.steer(forward=1)
    lab.run(0.1)
    assert pawn_of(alice.client).position[0] > 5
    rest(lab, alice)
    assert pawn_of(alice.client).position[0] == 0


def test_twenty_corrections_leave_a_cooldown_alone():
    lab = lab_of(rtt=0.2)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(0.5)
    tap(alice.client, "haste")
    for _ in range(20):
        x, y, z = pawn_of(alice.server).position
        pawn_of(alice.server).place((x, y - 5, z))
        lab.run(0.1)
    assert alice.client.cooldown(course.Haste) == pytest.approx(3)
    lab.run(0.3)
    assert corrections(alice) == 20


def test_a_platform_that_the_server_starts_carries_her_with_no_correction():
    lab = lab_of(rtt=0.3, jitter=0.03)
    alice, bob = join(lab), join(lab, "bob", "crate")
    lift = Scene.of(alice.server).spawn("lift", (0, 0, -5), gas.scene.Box((300, 300, 30)))
    pawn_of(alice.server).teleport((0, 0, 10))
    lab.run(1)
    lift.follow(Route([(0, 0, 595)], speed=300))
    seen, rider = (
        Scene.of(bob.client).thing(bob.world._runtime.actors.front(lift.actor.id)),
        pawn_of(alice.seen_by(bob)),
    )
    for _ in range(180):
        lab.step()
        assert rider.position[2] - seen.position[2] == pytest.approx(15, abs=0.2)
    assert pawn_of(alice.client).position[2] == pytest.approx(610, abs=0.1)
    assert corrections(alice) == 0


def steers(player):
    datagrams = [message.fields for message in player.up.messages]
    commands = {each for it in datagrams if it[0] == wire.INPUT for each in it[3:]}
    return [
        command
        for _, command in map(wire.read_command, sorted(commands))
        if isinstance(command, messages.Steer)
    ]


def test_like_moves_are_one_command_and_each_change_is_another():
    lab = lab_of(rtt=0.1)
    alice = join(lab)
    for forward in [1] * 60 + [0.5] + [1] * 60:
        if forward != 1:
            alice.client.steer(forward=-1)  # overtaken within the tick
        alice.client.steer(forward=forward)
        lab.step()
    assert len(steers(alice)) == 3


def test_others_are_drawn_smoothly_a_short_delay_behind():
    lab = lab_of(rtt=0.1, jitter=0.02, loss=0.05, seed=3)
    alice, bob = join(lab), join(lab, "bob", "crate")
    alice.client.steer(forward=1)
    lab.run(1)
    seen, strides = pawn_of(alice.seen_by(bob)), []
    for _ in range(120):
        before = seen.position[0]
        lab.step()
        strides.append(seen.position[0] - before)
    assert min(strides) >= 0
    assert sorted(strides)[60] == pytest.approx(10, abs=0.2)
    assert (pawn_of(alice.server).position[0] - seen.position[0]) / 600 == pytest.approx(0.15, abs=0.05)


def test_an_observer_turns_her_only_as_it_is_told():
    lab = lab_of(rtt=0.1)
    alice, bob = join(lab), join(lab, "bob", "crate")
    bob.down.hold()
    alice.seen_by(bob).add_tag(Tags.AIMING)
    assert alice.seen_by(bob).steer(yaw=-45).reason == "not_authority"
    alice.client.steer(yaw=120, pitch=30)
    lab.run(1)
    assert pawn_of(alice.seen_by(bob)).yaw == 0

    bob.down.release()
    lab.run(1)
    assert pawn_of(alice.seen_by(bob)).yaw == pytest.approx(120, abs=0.4)
    assert pawn_of(alice.seen_by(bob)).view == pytest.approx((120, 30), abs=0.1)


def test_when_all_is_at_rest_nothing_is_sent():
    lab = lab_of(rtt=0.1)
    alice, bob = join(lab), join(lab, "bob", "stairs")
    alice.client.steer(forward=1)
    lab.run(1)
    rest(lab, alice)
    lab.run(3)
    sent = len(alice.down.messages), len(bob.down.messages)
    lab.run(3)  # the platform is on the move all the while
    assert (len(alice.down.messages), len(bob.down.messages)) == sent


def test_news_of_something_else_long_after_she_stopped_is_no_correction():
    lab = lab_of(rtt=0.2)
    alice = join(lab)
    lab.run(6)
    alice.server.add_tag("State.Bored")
    lab.run(1)
    assert corrections(alice) == 0


def test_hearing_late_of_her_own_pawn_is_no_correction():
    lab = lab_of(rtt=0.3)
    alice = lab.join("alice", [Mobility, Character], wait=False)
    alice.down.hold(lambda message: message.fields[0] != wire.WELCOME)
    lab.run(0.8)
    alice.down.release()
    lab.run(1)
    assert corrections(alice) == 0
    assert alice._client.round_trip > 0.3


def test_a_replay_against_a_stale_neighbour_is_checked_again():
    lab = lab_of(rtt=2)
    alice, bob = join(lab), join(lab, "bob", "stairs")
    pawn_of(bob.server).teleport((2000, 0, 0))
    lab.run(0.2)
    pawn_of(alice.server).teleport((2000, 0, 0))
    lab.run(0.3)
    lab.set_network(rtt=0)
    lab.run(8)
    rest(lab, alice)
    rest(lab, bob)


@pytest.mark.parametrize("bits", [2**64 - 1, -1, 0xFFFF, 0x7FFF_FFFF_FFFF])
def test_no_number_steers_beyond_the_limits(bits):
    forward, right, yaw, pitch = Steering.unpacked(bits)
    assert math.hypot(forward, right) <= 1 + 1e-9
    assert -180 <= yaw < 180
    assert -90 <= pitch <= 90


@pytest.mark.parametrize("rtt", [0, 0.3, 1.5])
@pytest.mark.parametrize("rate", [2, 10])
def test_a_fast_clock_gains_no_more_than_the_allowance_once(rtt, rate):
    lab = lab_of(rtt=rtt)
    alice = join(lab)
    alice.client.steer(forward=1)
    lab.run(rtt + 1)
    start, clock = pawn_of(alice.server).position[0], alice.world._clock
    for _ in range(360):
        clock.run_until(clock.now + (rate - 1) * FLICKS // 60)
        lab.step()
    gained = (pawn_of(alice.server).position[0] - start) / 600 - 6
    assert gained <= lab.server.limits.max_lag + 1e-6


@pytest.mark.parametrize("ticks_between", [6, 30, 150])
def test_time_saved_up_in_a_pause_cannot_be_spent_on_a_dash(ticks_between):
    lab = lab_of()
    alice = join(lab)
    lab.settle()
    alice.up.drop(count=None)
    tick, claimed, first = FLICKS // 60, alice.world._clock.now, alice._client._acknowledged
    for _ in range(240):  # she stands, and lets her clock fall behind
        claimed += 1
        alice.up.forge(pack((wire.INPUT, max(claimed, alice._connection._timeline.clock.now), first)))
        lab.step()
    lab.run(ticks_between / 60)
    claimed = alice._connection._timeline.clock.now
    steer = (claimed, 7, alice.server.id, Steering(1.0).packed())
    for turn in range(120):
        if turn % ticks_between < 2:
            claimed += 2 * tick * ticks_between if turn % ticks_between else 1
            alice.up.forge(pack((wire.INPUT, claimed, first, steer)))
        lab.step()
        assert pawn_of(alice.server).position[0] <= 600 * ((turn + 1) / 60 + 2 * 0.25 + 0.1)
    assert pawn_of(alice.server).position[0] > 500


@pytest.mark.parametrize("poses", [(0, (), 3, b""), (10**9, ()), (0, [(1,)]), (0, (), 3)])
def test_a_malformed_pose_ends_the_connection_with_a_reason(poses):
    lab = lab_of()
    alice = join(lab)
    alice.down.forge(
        pack((wire.POSES, *poses[:1], 0, [(alice.server.id, 1)] if poses[1] else (), *poses[2:]))
    )
    lab.run(0.1)
    assert alice._client.left.startswith("a bad message from the server")


def test_she_is_corrected_when_only_her_stance_differs():
    lab = lab_of(rtt=0.2)
    alice = join(lab)
    alice.client.add_tag("Wish.Crouch")  # on her machine alone
    alice.client.steer(yaw=10)
    lab.run(0.6)
    assert corrections(alice) > 0


def test_a_listen_host_moves_with_no_delay_and_is_seen():
    lab = lab_of(rtt=0.2, host="alice")
    alice, bob = join(lab, start="mud"), join(lab, "bob", "crate")
    alice.client.steer(forward=1)
    lab.run(1.5)
    assert alice.client[Mobility.move_speed] == 300
    rest(lab, alice)
    assert pawn_of(alice.seen_by(bob)).position == pytest.approx(pawn_of(alice.server).position, abs=0.2)


def test_steering_is_acknowledged_with_the_poses_and_not_at_every_tick():
    lab = lab_of(rtt=0.1)
    alice, sent = join(lab, "alice"), []
    alice.down.drop(lambda message: sent.append((lab.server.ticks, message.fields[0] == wire.POSES)))
    for tick in range(90):
        alice.client.steer(yaw=tick)
        lab.step()
    assert 25 <= sum(not is_poses for _, is_poses in sent) <= 30
    assert {tick % 3 for tick, _ in sent} == {0}
