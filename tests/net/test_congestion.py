"""State comes before poses, on the real transport as in the lab."""

import pytest

import gas
from gas._state.codec import unpack
from gas.net import Game, wire
from gas.net.datagrams import into_datagrams, packed_pose
from gas.scene import Avatar, Box, Levels, Scene
from tests.net.crowd import Crowd
from tests.net.virtual import VirtualNetwork
from tests.scene.grounds import level


@pytest.mark.parametrize(
    "conditions",
    [
        {"rtt": 0.3, "loss": 0.05},
        {"rtt": 0.05, "bandwidth": 200_000},
        {"rtt": 0.3, "loss": 0.05, "bandwidth": 200_000},
    ],
    ids=["lossy", "narrow", "both"],
)
def test_state_and_poses_are_about_as_fresh_as_in_the_lab(conditions):
    real, lab = (make(**conditions).run(4).measure(10) for make in (Crowd.on_quic, Crowd.in_the_lab))
    assert real.state_age < lab.state_age + 0.2
    assert real.pose_age < lab.pose_age + 0.2
    assert real.poses_a_second > 0.75 * lab.poses_a_second > 8
    assert max(real.worst_pose_age, lab.worst_pose_age) < 1.5


def test_a_router_with_a_short_queue_is_not_flooded():
    crowd = Crowd.on_quic(96, rtt=0.1, bandwidth=200_000, queue=2500).run(4)
    sizes = crowd.net.of(crowd.alice).down.sizes
    sizes.clear()
    assert crowd.measure(4).state_age < 0.3
    assert sum(sizes) * 8 / 4 < 330_000  # the game offers 560,000


@pytest.mark.parametrize("make", [Crowd.on_quic, Crowd.in_the_lab])
def test_all_is_fresh_a_second_after_an_outage(make):
    crowd = make(rtt=0.2).run(1)
    crowd.outage(3)
    after = crowd.run(4).measure(2)
    assert (after.worst_state_age < 0.15, after.poses_a_second) == (True, 20)


def test_poses_come_back_in_full_when_a_link_widens_or_only_gets_slower():
    crowd = Crowd.on_quic(rtt=0.05, bandwidth=200_000).run(3)
    crowd.net.change(crowd.alice, bandwidth=10**7)
    assert crowd.run(2).measure(1).poses_a_second == 20
    crowd.net.change(crowd.alice, rtt=0.3)
    assert crowd.run(5).measure(1).poses_a_second == 20


def test_a_ticks_state_is_sent_before_its_poses():
    crowd = Crowd.in_the_lab()
    pipe = crowd.lab.players["alice"].down
    kinds = []
    pipe.drop(lambda message: kinds.append((crowd.lab.server.ticks, message.fields[0] == wire.POSES)))
    crowd.run(0.5)
    assert kinds == sorted(kinds)
    assert any(is_poses for _, is_poses in kinds)


@pytest.mark.parametrize("every", [1, 2, 3, 4])
def test_no_thing_is_starved_when_only_some_first_datagrams_get_through(every):
    things = [packed_pose(actor, bytes(28)) for actor in range(130)]
    seen = set()
    for turn in range(0, 12 * every, every):
        _, _, _, own, *poses = unpack(next(into_datagrams((1, 0), ["own motion"], things, turn)))
        assert own == ("own motion",)
        seen |= set(poses[::2])
    assert len(seen) == 130


def test_many_motions_and_poses_are_each_sent_once_in_datagrams_that_fit():
    motions, things = (
        [bytes([it]) * 500 for it in range(5)],
        [packed_pose(2**20 + it, bytes(19)) for it in range(300)],
    )
    datagrams = list(into_datagrams((2**20, 2**20), motions, things, 7))
    assert max(map(len, datagrams)) <= wire.DATAGRAM_BYTES
    assert [motion for it in datagrams for motion in unpack(it)[3]] == motions
    assert sorted(actor - 2**20 for it in datagrams for actor in unpack(it)[4::2]) == list(range(300))


@pytest.mark.parametrize("name", ["climb", "climb" * 300], ids=["fits", "fits no datagram"])
def test_a_long_path_among_falling_crates_reaches_its_owner_while_it_lasts(name):
    game = Game(gas.Catalog(Avatar), lambda player: player.spawn(attributes=[Avatar]), space=Levels(level()))
    net = VirtualNetwork(rtt=0.05, mtu=1200)
    host = net.host(game)
    alice = net.join(host, game)
    scene = Scene.of(host.server.world)
    for number in range(24):
        scene.spawn(f"crate {number}", (200 * number, 900, 5000), Box((50, 50, 50)), mass=1)
    net.run(0.3)

    scene.pawns[0].follow_path(name, [(0.0, 10.0 * step, 50.0 * step) for step in range(1, 17)], 2)
    net.run(1)

    assert alice.left is None
    assert Scene.of(alice.world).pawn(alice.actor).position[2] == pytest.approx(400, abs=60)
