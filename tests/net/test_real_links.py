"""The real transport on a virtual network: pauses, timeouts, lost goodbyes and small packets."""

import attrs
import pytest

import gas
from gas.net import wire
from tests.game import Fireball, Vitals
from tests.net.test_quic import GAME, game_of
from tests.net.virtual import VirtualNetwork


@pytest.mark.parametrize("who", ["host", "client"])
def test_play_goes_on_after_either_process_pauses(who):
    net = VirtualNetwork(rtt=0.05, loss=0.05)
    host = net.host(GAME)
    alice = net.join(host, GAME)

    net.pause(host if who == "host" else alice, 3)
    net.run(4)
    alice.actor.activate(Fireball)
    net.until(lambda: not alice.client.open_keys)

    assert (alice.left, host.server.world.actors[0][Vitals.mana]) == (None, 70)


def joined(seed=0, host_settings=None, game=GAME, **settings):
    net = VirtualNetwork(seed, rtt=0.1)
    host = net.host(game, **host_settings or {})
    alice = net.join(host, game, **settings)
    net.run(0.5)
    return net, host, alice


@attrs.frozen
class Essay:
    text: str


class Diary(gas.AttributeSet):
    text = gas.Replicated("")


WORDY = game_of(Diary, gas.Catalog(sendable={"Event.Essay": Essay}))


def test_a_path_that_carries_only_1200_bytes_is_enough():
    net = VirtualNetwork(rtt=0.05, mtu=1200)
    host = net.host(WORDY)
    host.server.world.spawn("diary", [Diary(text="x" * 20_000)])
    alice = net.join(host, WORDY)
    alice.actor.send_event("Event.Essay", Essay("x" * 5000))
    net.until(lambda: not alice.client.open_keys)

    assert len(alice.world.actors[0][Diary.text]) == 20_000
    assert max(net.of(alice).up.sizes + net.of(alice).down.sizes) == 1200


@pytest.mark.parametrize("seed", range(3))
def test_reliable_messages_arrive_whole_and_in_order_through_heavy_loss(seed):
    net = VirtualNetwork(seed, rtt=0.1, jitter=0.03)
    host, heard = net.host(WORDY), []
    diary = host.server.world.spawn("diary", [Diary])
    alice = net.join(host, WORDY)
    alice.world.actors[0].on_change(Diary.text, lambda old, new: heard.append(new))
    net.change(alice, loss=0.3)

    texts = [f"{number} " * (number * 37 % 700) for number in range(1, 60)]
    for text in texts:
        diary.set(Diary.text, text)
        net.run(0.05)
    net.until(lambda: len(heard) == len(texts))

    assert heard == texts
    net.until(lambda: not host.server.players[0]._session.link.backlog)


def test_a_big_command_is_not_starved_by_the_input_behind_it():
    net = VirtualNetwork(rtt=0.3)
    host, heard = net.host(WORDY), []
    alice = net.join(host, WORDY)
    host.server.world.actors[0].on_event("Event", heard.append)
    net.change(alice, loss=0.05)

    def keep_busy():
        if net.frames % 6 == 0:
            alice.actor.send_event("Event.Essay", Essay("x" * 100))

    net.run(6, keep_busy)
    alice.actor.send_event("Event.Essay", Essay("x" * 5000))
    net.run(2, keep_busy)

    assert 5000 in [len(event.payload.text) for event in heard]


def test_input_goes_out_while_reliable_messages_wait():
    net, _, alice = joined()
    net.outage(alice, 2)
    alice._channel.send(bytes(100_000), True)
    net.run(0.5)
    sizes = net.of(alice).up.sizes
    sizes.clear()

    alice._channel.send(bytes(900), False)
    net.step()

    assert [size // 100 for size in sizes if size > 100] == [9]


def test_an_oversized_datagram_is_dropped_and_harms_nobody():
    net, host, alice = joined()
    for size in (wire.DATAGRAM_BYTES + 175, 1600):
        host.server.players[0]._session.link.send(bytes(size), False)
        alice._channel.send(bytes(size), False)
    net.run(1)
    assert (alice.left, len(host.server.players)) == (None, 1)


def test_a_new_address_in_the_middle_of_a_big_message_loses_nothing():
    net = VirtualNetwork(rtt=0.1)
    host = net.host(WORDY)
    diary = host.server.world.spawn("diary", [Diary])
    alice = net.join(host, WORDY)
    net.run(1)

    diary.set(Diary.text, "x" * 100_000)
    net.move(alice)
    net.until(lambda: alice.left or alice.world.actors[0][Diary.text])

    assert alice.left is None


@pytest.mark.parametrize("trouble", ["the client stalls", "the server stalls", "an outage"])
def test_the_servers_timeout_governs_a_default_client(trouble):
    net, host, alice = joined(host_settings={"timeout": 60})
    if trouble == "an outage":
        net.outage(alice, 40)
    else:
        net.pause(alice if "client" in trouble else host, 40)
    net.run(43)
    assert (alice.left, len(host.server.players)) == (None, 1)


def test_a_clients_own_timeout_does_not_shorten_the_servers_or_count_its_own_stall():
    net, host, alice = joined(host_settings={"timeout": 60}, timeout=1)
    net.outage(alice, 9.9)  # so that nothing waits in its socket
    net.pause(alice, 10)
    net.run(12)
    assert (alice.left, len(host.server.players)) == (None, 1)


def test_a_client_that_stalls_before_its_first_poll_still_joins():
    net = VirtualNetwork(rtt=0.1)
    alice = net.connect(net.host(GAME), GAME)
    net.pause(alice, 12)
    net.until(lambda: alice.joined or alice.left)
    assert alice.left is None


@pytest.mark.parametrize("seed", range(3))
def test_an_idle_player_outlasts_heavy_loss(seed):
    net, _, alice = joined(seed)
    net.change(alice, loss=0.4)
    net.run(60)
    assert alice.left is None


def test_a_client_that_stalled_too_long_learns_that_it_was_the_silent_one():
    net, host, alice = joined(game=game_of(grace=0))
    (player,) = host.server.players
    net.pause(alice, 8)

    assert net.until(lambda: player.left) == pytest.approx(5, abs=0.6)
    net.until(lambda: alice.left)

    assert player.left == "timed out: nothing was heard for 5 s"
    assert alice.left == "timed out: the server heard nothing for 5 s"


def test_a_server_that_stalled_too_long_learns_that_it_was_the_silent_one():
    net, host, alice = joined(game=game_of(grace=0))
    (player,) = host.server.players
    net.pause(host, 8)
    net.until(lambda: player.left)

    assert alice.left == "timed out: nothing was heard for 5 s"
    assert player.left == "timed out: the client heard nothing for 5 s"


@pytest.mark.parametrize("reason", ["rude", "Idle timeout", "a forged fingerprint", "火" * 250])
@pytest.mark.parametrize("lost", [1, 5])
def test_a_kicks_reason_survives_lost_packets(reason, lost):
    net, host, alice = joined()
    net.of(alice).down.lose_next = lost
    host.server.players[0].disconnect(reason)
    net.until(lambda: alice.left)
    assert alice.left == reason


def test_a_kicks_reason_survives_an_outage():
    net, host, alice = joined()
    net.outage(alice, 3)
    host.server.players[0].disconnect("rude")
    net.until(lambda: alice.left)
    assert alice.left == "rude"


def test_a_host_keeps_only_its_most_recent_closes(monkeypatch):
    monkeypatch.setattr("gas.net.quic.host._MAX_CLOSES", 1)
    net, host, alice = joined(game=game_of(grace=0))
    bob = net.join(host, GAME, "bob")
    for connection, player in zip((alice, bob), host.server.players, strict=True):
        net.outage(connection, 2)
        player.disconnect("rude")
    net.until(lambda: alice.left and bob.left)
    assert alice.left.startswith("timed out")
    assert bob.left == "rude"


def test_a_kicks_reason_is_not_replaced_by_the_hosts_closing():
    net, host, alice = joined()
    host.server.players[0].disconnect("rude")
    host.close()
    net.until(lambda: alice.left)
    assert alice.left == "rude"


@pytest.mark.parametrize("reason", ["wrong token", "the server is full", "the name 'alice' is taken"])
def test_a_refusals_reason_survives_whichever_packet_is_lost(reason, tmp_path):
    for frames in range(12):
        net, host, _ = joined(host_settings={"max_players": 1 if "full" in reason else 2})
        invitation = attrs.evolve(host.invitation, token="guess") if "token" in reason else host.invitation
        refused = net.connect(
            invitation, GAME, "bob" if "full" in reason else "alice", identity=tmp_path / "other.pem"
        )
        net.run(frames / 60)
        net.of(refused).down.lose_next = 1
        net.until(lambda refused=refused: refused.left)
        assert reason in refused.left


def test_a_hosts_closing_survives_a_lost_packet():
    net, host, alice = joined()
    net.of(alice).down.lose_next = 1
    host.close("closed for the night")
    assert net.until(lambda: alice.left) < 1
    assert alice.left == "closed for the night"


def test_a_clients_goodbye_survives_a_lost_packet():
    net, host, alice = joined()
    (player,) = host.server.players
    net.of(alice).up.lose_next = 1
    alice.close()
    assert net.until(lambda: player.left) < 1
    assert player.left == "left"


def test_a_close_that_arrives_just_before_the_timeout_gives_its_own_reason():
    net, host, alice = joined(timeout=0.3)
    host.close()
    net.until(lambda: alice.left)
    assert alice.left == "the server has stopped"
