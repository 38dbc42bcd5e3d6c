"""Mallory's machine says what it likes. She gains nothing, and Alice's game is as it would have been."""

from random import Random

import attrs
import msgpack
import pytest

import gas
from gas._prediction import messages
from gas.net import wire
from tests.game import Fireball, Vitals, change, doing, names, verdicts


@attrs.frozen
class Ping:
    where: tuple[float, float]


loot = change(Vitals.gold, 100)
Secret = doing(lambda it: it.owner.apply(loot), "Secret")
Reward = doing(lambda it: it.owner.apply(loot), "Reward", triggers="Event.Kill")
Bonus = doing(lambda it: it.owner.apply(loot), "Bonus", security="server_only_execution")
Menu = doing(lambda it: it.owner.apply(loot), "Menu", net="local")


class Curse(gas.Ability):
    passive = True
    owned_tags = "State.Cursed"

    async def activate(self):
        await self.wait(gas.INFINITE)


class Recover(gas.Ability):
    owned_tags = "State.Recovering"

    async def activate(self):
        with self.uncancellable():
            await self.wait(20)


class Mallory:
    """Her honest client is muted once she has joined, and she writes its messages by hand."""

    def __init__(self, lab):
        self.lab = lab
        self.player = lab.join("mallory", [Vitals], [Fireball, Reward, Bonus, Menu, Curse, Recover])
        self.id = self.player.server.id
        self.player.up.hold()
        self.player.down.hold()
        self.sent = 1

    @property
    def now(self):
        return self.player.world._clock.now

    def datagram(self, *commands, now=None, stamp=None):
        now = self.now if now is None else now
        packed = [msgpack.unpackb(wire.pack_command(now if stamp is None else stamp, it)) for it in commands]
        self.sent += len(commands)
        return msgpack.packb([wire.INPUT, now, self.sent - len(commands), *packed])

    def send(self, *commands, **times):
        self.player.up.forge(self.datagram(*commands, **times))

    def start(self, key, ability, actor=None):
        return messages.Start(key, actor or self.id, ability, 0, False)


def play(attack):
    lab = gas.Lab(rtt=0.1, sendable={"Event.Ping": Ping}, catalog=gas.Catalog(Secret))
    alice = lab.join("alice", [Vitals], [Fireball])
    mallory = Mallory(lab)
    alice.client.activate(Fireball)
    end = lab.time + 3
    attack(mallory, alice.server.id)
    lab.run(end - lab.time)
    return lab, mallory.player, [event for event in lab.trace if event.actor == "alice"]


HONEST = play(lambda mallory, alice: None)[2]


def flood(mallory, alice):
    for _ in range(20):
        mallory.send(*[messages.InputChange(mallory.id, "fire", True)] * 50)


def bulk(count, ahead, pause=0):
    def attack(mallory, alice):
        for key in range(1, count):
            command = messages.Window(key, mallory.id, 7, "Fireball", 0, 1, bytes(7000))
            mallory.send(command, now=mallory.now + ahead)
            mallory.lab.run(pause)

    return attack


def forge(data):
    return lambda mallory, alice: mallory.player.up.forge(data)


def event(tag, payload=None, source=0, magnitude=0.0):
    return lambda it, alice: it.send(
        messages.SendEvent(1, it.id, tag, payload, source and alice, 0, magnitude)
    )


REFUSED = {
    "another's actor": (lambda it, alice: it.send(it.start(1, "Fireball", alice)), ["not_owner"]),
    "no actor at all": (lambda it, alice: it.send(it.start(1, "Fireball", 999)), ["not_owner"]),
    "cancelling for another": (
        lambda it, alice: it.send(messages.Cancel(1, alice, "Fireball", 0)),
        ["not_owner"],
    ),
    "input for another": (lambda it, alice: it.send(messages.InputChange(alice, "fire", True)), []),
    "never granted": (lambda it, alice: it.send(it.start(1, "Secret")), ["not_granted"]),
    "unknown ability": (lambda it, alice: it.send(it.start(1, "os.system")), ["not_granted"]),
    "triggered ability": (lambda it, alice: it.send(it.start(1, "Reward")), ["net_policy"]),
    "server's ability": (
        lambda it, alice: it.send(it.start(1, "Bonus"), it.start(0, "Bonus")),
        ["net_policy"],
    ),
    "local ability": (lambda it, alice: it.send(it.start(1, "Menu"), it.start(0, "Menu")), ["net_policy"]),
    "cancelling a passive": (
        lambda it, alice: it.send(messages.Cancel(1, it.id, "Curse", 0)),
        ["net_policy"],
    ),
    "uncancellable": (
        lambda it, alice: it.send(it.start(1, "Recover"), messages.Cancel(2, it.id, "Recover", 0)),
        ["confirm", "uncancellable"],
    ),
    "on cooldown": (
        lambda it, alice: (
            it.send(it.start(1, "Fireball")),
            it.send(messages.Cancel(2, it.id, "Fireball", 0), it.start(3, "Fireball")),
        ),
        ["confirm", "confirm", "cooldown"],
    ),
    "window of nothing": (
        lambda it, alice: it.send(messages.Window(1, it.id, 7, "Fireball", 0, 1, None)),
        ["not_active"],
    ),
    "window never opened": (
        lambda it, alice: it.send(
            it.start(1, "Recover"), messages.Window(2, it.id, 1, "Recover", 0, 5, None)
        ),
        ["confirm", "no_window"],
    ),
    "undecodable data for a window": (
        lambda it, alice: it.send(
            it.start(1, "Recover"), messages.Window(2, it.id, 1, "Recover", 0, 1, [99])
        ),
        ["confirm", "bad_data"],
    ),
    "another's window": (
        lambda it, alice: it.send(messages.Window(1, alice, 1, "Fireball", 0, 1, None)),
        ["not_owner"],
    ),
    "event not sendable": (event("Event.Kill"), ["not_sendable"]),
    "child of a sendable event": (event("Event.Ping.Kill"), ["not_sendable"]),
    "payload of another type": (event("Event.Ping", "here"), ["bad_data"]),
    "field of another type": (event("Event.Ping", [6, "Ping", "here"]), ["bad_data"]),
    "non-finite field": (event("Event.Ping", [6, "Ping", [0, float("nan"), 0.0]]), ["bad_data"]),
    "type outside the catalog": (event("Event.Ping", [6, "subprocess.Popen", "true"]), ["bad_data"]),
    "event from another": (event("Event.Ping", [6, "Ping", [0, 0.0, 0.0]], source=1), ["not_owner"]),
    "a repeated datagram": (
        lambda it, alice: [it.player.up.forge(data) for data in [it.datagram(it.start(1, "Recover"))] * 5],
        ["confirm"],
    ),
    "a stamp far ahead": (lambda it, alice: it.send(it.start(1, "Fireball"), now=2**62), []),
}

ENDED = {
    "reused key": (lambda it, alice: it.send(it.start(1, "Recover"), it.start(1, "Fireball")), "key 1 came"),
    "skipped key": (lambda it, alice: it.send(it.start(5, "Fireball")), "key 5 came"),
    "negative key": (lambda it, alice: it.send(messages.Cancel(-1, it.id, "Curse", 0)), "key -1 came"),
    "time running backwards": (lambda it, alice: it.send(it.start(1, "Fireball"), stamp=-5), "order of time"),
    "flood": (flood, "more than 600 commands a second"),
    "non-finite": (event("Event.Ping", magnitude=float("inf")), "expected float"),
    "bulk": (bulk(60, 0), "more than 64000 bytes of commands a second"),
    "bulk stamped ahead": (bulk(22, 2**62, pause=0.12), "too many commands stamped ahead"),
    "a map": (event("Event.Ping", {"x": 2}), "msgpack"),
    "long name": (lambda it, alice: it.send(it.start(1, "A" * 999)), "too long"),
    "control characters": (lambda it, alice: it.send(it.start(1, "\x1b[2J")), "not printable"),
    "truncated": (lambda it, alice: it.player.up.forge(it.datagram(it.start(1, "Fireball"))[:-3]), "msgpack"),
    "deep": (forge(b"\x91" * 5000), "msgpack"),
    "huge": (forge(b"\xc6" + (10**6).to_bytes(4, "big") + bytes(10**6)), "the limit is 8100"),
    "claims to be huge": (forge(b"\xdd\xff\xff\xff\xff"), "msgpack"),
    "empty": (forge(b""), "msgpack"),
    "a second hello": (forge(msgpack.packb([wire.HELLO, wire.PROTOCOL, "alice", None])), "no kind"),
    "a server's message": (forge(msgpack.packb([wire.STATE, 1, 0, 0])), "no kind"),
}


@pytest.mark.parametrize("attack", REFUSED)
def test_a_command_that_she_may_not_give_is_rejected_and_she_plays_on(attack):
    act, expected = REFUSED[attack]
    lab, mallory, alices = play(act)

    hers = [it for it in lab.trace.select(machine="server") if it.key and it.key.startswith("mallory")]
    decided = [it.detail.get("reason", "confirm") for it in hers if it.kind in ("key.confirm", "key.reject")]
    assert (decided, mallory.left) == (expected, None)
    assert (mallory.server[Vitals.gold], mallory.server.has_tag("State.Cursed")) == (0, True)
    assert lab.trace.select(machine="server", kind="ability.cancel", name="Recover") == []
    assert alices == HONEST


@pytest.mark.parametrize("attack", ENDED)
def test_a_malformed_message_ends_that_one_connection_with_a_reason(attack):
    act, reason = ENDED[attack]
    lab, mallory, alices = play(act)

    assert reason in mallory.left
    assert (mallory.server.alive, mallory.server[Vitals.gold]) == (False, 0)
    assert [player.name for player in lab.server.players] == ["alice"]
    assert alices == HONEST


def test_repeats_and_a_flood_of_datagrams_are_dropped_and_counted():
    def repeat(mallory, alice):
        for data in [mallory.datagram(mallory.start(1, "Recover"))] * 1000:
            mallory.player.up.forge(data)

    lab, _, alices = play(repeat)
    assert lab.server.players[1].dropped >= 999
    assert (len(lab.trace.select(kind="ability.activate", name="Recover")), alices) == (1, HONEST)


def test_keys_for_windows_that_never_come_are_bounded_and_each_is_rejected():
    def hoard(mallory, alice):
        mallory.send(mallory.start(1, "Recover"))
        for key in range(2, 202):
            mallory.send(messages.Window(key, mallory.id, 1, "Recover", 0, key, None))

    lab, _, _ = play(hoard)
    times = [event.time for event in lab.trace.select(machine="server", kind="key.reject")]
    assert (len(times), times.count(max(times))) == (200, 64)


@pytest.mark.parametrize("seed", range(40))
def test_no_mutation_of_a_real_message_raises_in_the_server_or_touches_another_player(seed):
    random = Random(seed)
    junk = [
        None,
        True,
        -1,
        0,
        1,
        2**63,
        1.5,
        float("nan"),
        "",
        "Fireball",
        b"x",
        [],
        [[[]]],
        {1: 2},
        [4, 1],
        [8, 9, 9],
    ]

    def mutate(value):
        if isinstance(value, list) and value and random.random() < 0.85:
            at = random.randrange(len(value)) if random.random() < 0.3 else len(value) - 1
            return (
                value[:at]
                + random.choice([[mutate(value[at])]] * 6 + [[], [value[at]] * 2])
                + value[at + 1 :]
            )
        return random.choice(junk)

    def attack(mallory, alice):
        commands = [
            mallory.start(1, "Fireball"),
            messages.Window(2, mallory.id, 1, "Fireball", 0, 1, [6, "Ping", [0, 1.0, 2.0]]),
            messages.SendEvent(
                3, mallory.id, "Event.Ping", [6, "Ping", [0, 1.0, 2.0]], mallory.id, alice, 1.0
            ),
            messages.Abandon(mallory.id, 1, "Fireball", 0),
            messages.Cancel(4, mallory.id, "Fireball", 0),
        ]
        data = mallory.datagram(*commands[: random.randint(1, 5)])
        if seed % 2:
            data = msgpack.packb(mutate(msgpack.unpackb(data)))
        else:
            at = random.randrange(len(data))
            data = data[:at] + random.randbytes(random.randrange(3)) + data[at + 1 :]
        mallory.player.up.forge(data)

    for _ in range(5):
        _, mallory, alices = play(attack)
        assert (mallory.server[Vitals.gold], alices) == (0, HONEST)


@pytest.mark.parametrize("seed", range(100))
def test_a_damaged_message_from_the_server_ends_the_connection_or_is_played_and_never_raises(seed):
    random = Random(seed)
    lab = gas.Lab(rtt=0.1)
    alice = lab.join("alice", [Vitals], [Fireball])
    alice.down.hold()
    alice.client.activate(Fireball)
    lab.run(0.1)
    data = bytearray(alice.down.messages[-1].data)
    data[random.randrange(len(data))] = random.choice(
        [0, 1, 2, 5, 0x90, 0xA0, 0xC0, 0xFF, random.randrange(256)]
    )

    alice.down.forge(bytes(data))
    lab.run(0.1)

    assert alice.client.alive == (alice._client.left is None)


def test_a_client_at_its_limit_of_open_keys_refuses_the_activation_itself(lab):
    tap = doing(lambda it: None)
    alice = lab.join("alice", abilities=[tap])

    results = [alice.client.activate(tap) for _ in range(70)]
    lab.settle()

    assert [result.reason for result in results] == [None] * 64 + ["too_many_keys"] * 6
    assert verdicts(lab) == ["confirm"] * 64
    assert alice.client.activate(tap)


def test_an_honest_client_keeps_within_the_rate_by_itself(lab):
    alice = lab.join("alice")
    results = [alice.client.press("fire") for _ in range(2000)]
    assert alice.client.release("fire")
    lab.settle()
    assert (results[-1].reason, alice.left) == ("too_many_commands", None)


def test_an_honest_burst_after_an_outage_passes(lab):
    alice = lab.join("alice")
    lab.outage(6)
    for _ in range(6 * 60):
        assert alice.client.press("fire")
        assert alice.client.release("fire")
        lab.step()
    lab.settle()
    assert alice.left is None


def test_a_command_that_is_too_big_is_an_error_for_its_sender_and_opens_no_key():
    @attrs.frozen
    class Essay:
        text: str

    lab = gas.Lab(sendable={"Event.Essay": Essay})
    alice = lab.join("alice")
    with pytest.raises(gas.UsageError, match="the limit is 8000"):
        alice.client.send_event("Event.Essay", Essay("x" * 9000))
    assert alice.client.send_event("Event.Essay", Essay("x" * 7000))
    lab.settle()
    assert verdicts(lab) == ["confirm"]


def test_a_command_that_fits_no_datagram_is_sent_once_and_runs_in_its_turn():
    @attrs.frozen
    class Essay:
        text: str

    lab = gas.Lab(rtt=0.2, sendable={"Event.Essay": Essay})
    alice, heard = lab.join("alice"), []
    alice.server.on_event("Event", lambda event: heard.append(len(event.payload.text)))
    lab.set_network(loss=0.3)

    for size in (1, 5000, 2, 6000, 3):
        alice.client.send_event("Event.Essay", Essay("x" * size))
        lab.run(0.05)
    lab.settle()

    assert heard == [1, 5000, 2, 6000, 3]
    assert [message.reliable for message in alice.up.messages if len(message.data) > 1100] == [True, True]


def test_tags_that_a_client_makes_up_are_not_kept_by_the_server():
    @attrs.frozen
    class Shout:
        word: str

    echo = doing(lambda it: None, triggers="Event.Shout")
    lab = gas.Lab(sendable={"Event.Shout": Shout})
    alice = lab.join("alice", abilities=[echo])
    alice.client.send_event("Event.Shout", Shout(gas.Tag("Made.Up")))
    lab.settle()
    assert (verdicts(lab), "Made.Up" in lab.server._replicator.codec.names.values()) == (["confirm"], False)


def test_a_client_that_acknowledges_nothing_is_cut_off_before_the_backlog_grows():
    lab = gas.Lab(limits=gas.net.Limits(backlog_bytes=500))
    alice = lab.join("alice", [Vitals])
    alice.down.hold()
    for tick in range(100):
        alice.server.set_base(Vitals.mana, tick)
        lab.step()
    assert alice.left == "more than 500 bytes sent to it are unacknowledged"


def test_a_disconnect_ends_her_abilities_and_frees_all_that_they_held(lab):
    class Drain(gas.Ability):
        async def activate(self):
            slime = self.owner.world.actors[0]
            self.hold_cue("Cue.Beam")
            slime.on_change(Vitals.health, lambda old, new: heard.append(new))
            slowed = slime.apply(slow)
            try:
                await self.wait(100)
            finally:
                slime.remove(slowed)

    heard, slow = [], change(Vitals.speed, -100, duration=gas.INFINITE)
    slime, alice, bob = lab.spawn("slime", [Vitals]), lab.join("alice", abilities=[Drain]), lab.join("bob")
    alice.client.activate(Drain)
    lab.settle()

    lab.disconnect(alice)
    slime.server.set_base(Vitals.health, 1)
    lab.settle()

    assert (slime.server[Vitals.speed], heard, alice.seen_by(bob).alive) == (500, [], False)
    for machine in ("alice", "server", "bob"):
        assert names(lab, machine, "cue.remove") == ["Cue.Beam"]


def test_a_real_server_logs_an_exception_in_the_games_code_and_goes_on(caplog):
    server = gas.net.Server(
        gas.net.Game(gas.Catalog(), on_tick=lambda server: 1 / (server.ticks - 2)), seed=0
    )
    for _ in range(3):
        server.tick()
    assert (server.ticks, [record.exc_info[0] for record in caplog.records]) == (3, [ZeroDivisionError])


def test_inputs_beyond_the_limit_are_ignored_and_she_plays_on():
    class Listen(gas.Ability):
        net = "server"

        async def activate(self):
            first = await self.race(self.wait_press("input 256"), self.wait_press("input 255"))
            self.cue(f"Cue.Heard{first.position}")

    lab = gas.Lab(rtt=0.1)
    alice = lab.join("alice", abilities=[Listen])
    for number in range(256):
        alice.client.press(f"input {number}")
    lab.run(1)
    alice.server.activate(Listen)
    alice.client.press("input 256")
    alice.client.press("input 255")
    lab.run(2)

    assert names(lab, "server", "cue.execute") == ["Cue.Heard1"]
    assert alice.left is None


def test_no_player_may_take_the_servers_name():
    class ToPlayer:
        backlog = 0

        def send(self, data, reliable):
            player.receive(data)

    game = gas.net.Game(gas.Catalog())
    server = gas.net.Server(game, seed=0)
    player = server.connect(ToPlayer())
    gas.net.Client("server", ToPlayer(), game)
    server.tick()
    assert player.left == "the name 'server' is taken"
