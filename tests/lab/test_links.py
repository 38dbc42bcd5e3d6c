import statistics

import msgpack
import pytest

import gas
from gas._base.clock import FLICKS, Clock, to_flicks
from gas.lab import Conditions, Network
from gas.lab.pipe import Pipe, Route
from tests.game import Fireball, Vitals


def number_in(data):
    unpacker = msgpack.Unpacker()
    unpacker.feed(data)
    return next(unpacker)


class Wire:
    """One pipe on a clock of milliseconds. Each message is its own number."""

    def __init__(self, direction="up", **conditions):
        self.errors = []
        self.clock = Clock(self.errors.append)
        self.pipe = Pipe(self.clock, Conditions(**conditions), "seed", True, Route(1, direction))
        self.sent, self.arrived = [], []

    def send(self, count=1, *, reliable=False, every=1, size=0):
        for _ in range(count):
            self.pipe.send(msgpack.packb(len(self.sent)).ljust(size, b"\0"), reliable)
            self.sent.append(self.now)
            self.wait(every)

    def wait(self, milliseconds=1000):
        for _ in range(milliseconds):
            self.clock.now += to_flicks(0.001)
            self.pipe._deliver(lambda data: self.arrived.append((number_in(data), self.now)))
        return self

    @property
    def now(self):
        return round(self.clock.now / FLICKS * 1000)

    @property
    def order(self):
        return [number for number, _ in self.arrived]

    @property
    def delays(self):
        return [time - self.sent[number] for number, time in self.arrived]


def cast(lab):
    alice = lab.join("alice", [Vitals], [Fireball])
    lab.restart_clock()
    alice.client.activate(Fireball)
    return alice


def confirmed_at(lab, machine):
    return lab.trace.select(machine=machine, kind="key.confirm")[0].time


def test_each_direction_has_its_own_latency():
    lab = gas.Lab(network=Network(up=Conditions(latency=0.05), down=Conditions(latency=0.3)))
    cast(lab)
    lab.settle()
    assert confirmed_at(lab, "server") == pytest.approx(0.05)
    assert confirmed_at(lab, "alice") == pytest.approx(0.35)


def test_each_player_has_her_own_link():
    lab = gas.Lab(rtt=0.1)
    bob = lab.join("bob", network=Network(down=Conditions(latency=0.5)))
    alice = cast(lab)
    lab.run(0.5)
    assert (alice.seen_by(bob)[Vitals.mana], alice.client[Vitals.mana]) == (100, 70)
    lab.run(0.1)
    assert alice.seen_by(bob)[Vitals.mana] == 70


def test_jitter_spreads_the_delay_evenly_about_the_latency():
    wire = Wire(latency=0.1, jitter=0.03)
    wire.send(300, every=70)
    assert 70 <= min(wire.wait().delays) < 75
    assert 125 < max(wire.delays) <= 130
    assert statistics.mean(wire.delays) == pytest.approx(100, abs=4)


def test_jitter_alone_keeps_the_order_and_never_goes_back_in_time():
    wire = Wire(latency=0.01, jitter=0.2)
    wire.send(200)
    assert wire.wait().order == list(range(200))
    assert min(wire.delays) > 0


def test_loss_takes_its_share_of_datagrams():
    wire = Wire(loss=0.3)
    wire.send(2000)
    assert len(wire.order) == pytest.approx(1400, abs=70)


def test_duplication_repeats_its_share_of_datagrams():
    wire = Wire(duplication=0.25)
    wire.send(2000)
    assert set(wire.wait().order) == set(range(2000))
    assert len(wire.order) == pytest.approx(2500, abs=70)


def test_reordering_lets_later_datagrams_overtake():
    wire = Wire(reordering=0.2)
    wire.send(500)
    assert wire.wait().order != sorted(wire.order) == list(range(500))


def test_reliable_messages_come_once_and_in_order_over_anything():
    wire = Wire(latency=0.02, jitter=0.02, loss=0.4, duplication=0.5, reordering=0.5)
    wire.send(300, reliable=True)
    assert wire.wait(2000).order == list(range(300))
    assert wire.pipe.backlog == 0


def test_a_lost_reliable_message_comes_late_and_holds_up_those_behind_it():
    wire = Wire(latency=0.05)
    wire.pipe.drop()
    wire.send(3, reliable=True, every=10)
    wire.send()
    assert wire.wait().arrived == [(3, 80), (0, 180), (1, 180), (2, 180)]


def test_a_change_applies_to_what_is_sent_after_it():
    wire = Wire(latency=0.1)
    wire.send()
    wire.pipe.conditions = Conditions(latency=0.3)
    wire.send()
    assert wire.wait().delays == [100, 300]


def test_a_change_keeps_the_conditions_that_it_does_not_name():
    lab = gas.Lab(rtt=0.2, jitter=0.01)
    alice, bob = lab.join("alice"), lab.join("bob")
    lab.set_network(loss=0.5, player=alice)
    assert alice.up.conditions == alice.down.conditions == Conditions(latency=0.1, jitter=0.01, loss=0.5)
    assert bob.up.conditions.loss == 0

    lab.set_network(rtt=0.4)
    assert alice.up.conditions == Conditions(latency=0.2, jitter=0.01, loss=0.5)
    assert lab.join("carol").down.conditions == Conditions(latency=0.2, jitter=0.01)


def test_a_change_in_mid_run_slows_the_verdict():
    lab = gas.Lab(rtt=0.1)
    cast(lab)
    lab.set_network(rtt=0.4)
    lab.settle()
    assert confirmed_at(lab, "alice") == pytest.approx(0.4)


def test_an_outage_loses_datagrams_and_delays_reliable_messages():
    wire = Wire(latency=0.01)
    wire.pipe.outage(0.2)
    wire.send()
    wire.send(reliable=True)
    assert wire.wait(197).order == []
    wire.wait(100)
    wire.send()
    assert wire.wait().order == [1, 2]


def test_a_short_outage_does_not_end_a_long_one():
    wire = Wire()
    wire.pipe.outage(1)
    wire.pipe.outage(0.01)
    wire.send(5, every=100)
    assert wire.order == []


def test_a_cast_made_in_an_outage_arrives_after_it_and_others_play_on():
    lab = gas.Lab(rtt=0.1)
    bob = lab.join("bob", [Vitals], [Fireball])
    alice = cast(lab)
    lab.outage(1, alice)
    bob.client.activate(Fireball)
    lab.run(1)
    assert (alice.server[Vitals.mana], bob.server[Vitals.mana]) == (100, 70)
    lab.settle()
    assert alice.server[Vitals.mana] == 70


@pytest.mark.parametrize(
    ("preset", "least", "most", "loss"), [("average", 30, 60, 0.01), ("bad", 100, 200, 0.05)]
)
def test_the_presets_have_unreals_figures_each_way(preset, least, most, loss):
    alice = gas.Lab(network=preset).join("alice")
    for each in (alice.up.conditions, alice.down.conditions):
        spread = ((each.latency - each.jitter) * 1000, (each.latency + each.jitter) * 1000)
        assert (*spread, each.loss) == pytest.approx((least, most, loss))


def test_conditions_given_beside_a_preset_override_it():
    assert gas.Lab(network="bad", loss=0).network.up == Conditions(latency=0.15, jitter=0.05)


def test_a_held_verdict_leaves_the_key_open_until_it_is_released():
    lab = gas.Lab(rtt=0.1)
    alice = cast(lab)
    alice.down.hold()
    lab.run(0.3)
    assert alice.down.held
    assert alice.server[Vitals.mana] == 70
    assert not lab.trace.select(machine="alice", kind="key.confirm")
    alice.down.release()
    lab.settle()
    assert confirmed_at(lab, "alice") == pytest.approx(0.35)


def test_a_rule_chooses_its_messages_by_their_fields():
    wire = Wire()
    wire.pipe.hold(lambda message: message.fields == 1)
    wire.pipe.drop(lambda message: message.fields % 2 == 0, count=2)
    wire.send(6)
    assert wire.order == [3, 4, 5]
    wire.pipe.release()
    assert wire.wait().order == [3, 4, 5, 1]


def test_a_rule_that_raises_lets_the_tick_finish_and_the_message_pass():
    lab = gas.Lab()
    alice = lab.join("alice", [Vitals])
    alice.down.drop(lambda message: 1 / 0)
    alice.server.set_base(Vitals.mana, 5)
    with pytest.raises(ZeroDivisionError):
        lab.step()
    assert alice.client[Vitals.mana] == 5


def test_a_forged_message_arrives_at_the_next_tick_and_ends_only_that_connection():
    lab = gas.Lab(rtt=0.2)
    alice, bob = lab.join("alice"), lab.join("bob")
    alice.up.forge(b"\xc1")
    lab.step()
    assert "bad message" in alice.left
    assert bob.left is None


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda lab, alice: gas.Lab(loss=5), "chance from 0 to 1"),
        (lambda lab, alice: gas.Lab(rtt=200), "in seconds"),
        (lambda lab, alice: gas.Lab(jitter=float("nan")), "finite"),
        (lambda lab, alice: gas.Lab(network="avrage"), "did you mean 'average'"),
        (lambda lab, alice: gas.Lab(network={}), "no network is called"),
        (lambda lab, alice: Network(0.1, 0.1), "takes Conditions"),
        (lambda lab, alice: setattr(alice.up, "conditions", "bad"), "takes Conditions"),
        (lambda lab, alice: lab.outage(-1), "cannot last"),
        (lambda lab, alice: lab.outage(1e300), "cannot last"),
        (lambda lab, alice: lab.outage(1, "alice"), "expected a player"),
        (lambda lab, alice: alice.up.drop(3), "count="),
        (lambda lab, alice: alice.up.hold(count=-1), "whole number"),
        (lambda lab, alice: alice.up.forge(5), "is bytes"),
    ],
)
def test_a_mistake_in_the_network_is_named(mistake, words):
    lab = gas.Lab()
    with pytest.raises(gas.UsageError, match=words):
        mistake(lab, lab.join("alice"))


def test_messages_queue_on_a_link_with_a_bandwidth():
    wire = Wire(latency=0.01, bandwidth=80_000)  # with its headers, each message takes 20 ms
    wire.send(3, reliable=True, every=0, size=140)
    assert wire.wait().delays == [30, 50, 70]


def test_the_servers_datagrams_give_way_on_a_full_link():
    wire = Wire(direction="down", bandwidth=80_000)
    wire.send(10, every=0, size=140)
    wire.send(reliable=True, size=140)
    assert (wire.wait().order, wire.delays[-1]) == ([0, 1, 2, 10], 80)


def test_a_clients_datagrams_wait_until_the_router_is_full():
    wire = Wire(bandwidth=80_000)
    wire.send(100, every=0, size=140)
    assert wire.wait(3000).order == list(range(51))


def test_a_datagram_that_is_bigger_than_a_packet_does_not_get_through():
    wire = Wire(packet_size=100)
    wire.send(size=101)
    wire.send(size=100)
    wire.send(size=101, reliable=True)
    assert wire.wait().order == [1, 2]


def test_each_packet_of_a_big_reliable_message_can_be_lost_and_only_those_go_again():
    wire = Wire(loss=0.1, packet_size=100)
    wire.send(200, reliable=True, every=200, size=1000)
    on_time = sum(delay <= 1 for delay in wire.wait().delays)
    assert on_time / 200 == pytest.approx(0.9**10, abs=0.1)
    assert max(wire.delays) <= 125  # four more tries


def test_a_bandwidth_stays_until_it_is_changed_and_0_lifts_it():
    lab = gas.Lab(bandwidth=200_000, packet_size=1200)
    alice = lab.join("alice")
    lab.set_network(loss=0.1)
    assert alice.down.conditions == Conditions(loss=0.1, bandwidth=200_000, packet_size=1200)
    lab.set_network(bandwidth=0, packet_size=0)
    assert alice.down.conditions == Conditions(loss=0.1)


@pytest.mark.parametrize(
    "bad",
    [{"bandwidth": 200}, {"bandwidth": -1}, {"bandwidth": "1M"}, {"packet_size": -1}, {"packet_size": 1.5}],
)
def test_a_bandwidth_or_a_packet_size_that_cannot_be_is_refused(bad):
    with pytest.raises(gas.UsageError, match=next(iter(bad))):
        gas.Lab(**bad)
