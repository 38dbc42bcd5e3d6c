"""A client whose address changes, and the time that the transport takes."""

import errno

import pytest

from tests.game import Fireball, Vitals
from tests.net.test_real_links import joined
from tests.net.virtual import Process


def cast(net, host, alice):
    alice.actor.activate(Fireball)
    net.until(lambda: alice.left or not alice.client.open_keys, within=4)
    assert (alice.left, host.server.world.actors[0][Vitals.mana]) == (None, 70)


def dead_end(net, address):
    net.processes[address] = process = Process(net, address)
    process.sockets, process.down = 0, net.processes["127.0.0.1", 1001].down
    return process


@pytest.mark.parametrize(("every", "loss"), [(1, 0), (0.5, 0.1), (0.05, 0)])
def test_play_goes_on_after_any_number_of_changes(every, loss):
    net, host, alice = joined()
    net.change(alice, loss=loss)
    process = net.of(alice)
    for port in range(2000, 2030):
        if port > 2000:
            dead_end(net, process.address)
        process.address = ("127.0.0.1", port)
        net.processes[process.address] = process
        net.run(every)
    cast(net, host, alice)
    assert host._remotes[0].channel._route.validated


def test_repeated_and_forged_packets_do_not_move_a_connection():
    net, host, alice = joined()
    inbox = net.of(host).inbox
    alice.actor.press("jump")
    net.pause(host, 0.3)
    net.until(lambda: inbox)
    packet, _ = inbox[0]
    others = [dead_end(net, ("127.0.0.1", port)) for port in range(2000, 2010)]
    net.until(lambda: not inbox)
    for other in others:
        inbox.extend([(packet, other.address), (packet[:-4] + b"fake", other.address)])
    cast(net, host, alice)
    assert host._remotes[0].channel._route.moves == 0


def test_an_address_that_does_not_answer_is_sent_at_most_three_times_what_came_from_it():
    net, _, alice = joined()
    process, silent = net.of(alice), dead_end(net, ("127.0.0.1", 2000))
    process.address, before = silent.address, len(process.up.sizes)
    alice.actor.activate(Fireball)
    net.run(0.1)
    net.pause(alice, 4)
    net.run(4)
    assert 0 < sum(len(data) for data, _ in silent.inbox) <= 3 * sum(process.up.sizes[before - 4 :])


def test_a_client_whose_machine_loses_its_address_opens_a_new_socket():
    class Stale:
        closed = False

        def recvfrom(self, size):
            raise BlockingIOError

        def send(self, data):
            raise OSError(errno.ENETUNREACH, "Network is unreachable")

        def close(self):
            self.closed = True

    net, host, alice = joined()
    alice._udp._socket = stale = Stale()
    net.move(alice)
    cast(net, host, alice)
    assert stale.closed


def test_a_ticks_time_includes_reading_and_sending(monkeypatch):
    net, host, _ = joined()
    spent = []

    def slowly(action):
        return lambda now: (spent.append(0.001), action(now))[1]

    monkeypatch.setattr(host, "_now", lambda: net.time + sum(spent))
    for name in ("receive", "flush"):
        monkeypatch.setattr(host._udp, name, slowly(getattr(host._udp, name)))
    host._tick_times.clear()
    net.run(1)
    assert sum(host._tick_times) == pytest.approx(sum(spent), abs=0.003)
