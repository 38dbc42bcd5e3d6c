"""The real transport, on loopback. Every wait is bounded."""

import asyncio
import contextlib
import socket
import subprocess
import sys
import time
from random import Random

import attrs
import pytest

import gas
from gas.net import Connection, Game, Host, Invitation, NetworkError, wire
from gas.net.quic.certificates import make_identity
from tests.game import Fireball, Vitals, change, haste


def game_of(*more, **settings):
    def on_join(player):
        player.spawn(attributes=[Vitals], abilities=[Fireball])

    return Game(gas.Catalog(Vitals, Fireball, haste, *more), on_join, **settings)


GAME = game_of()


class Table:
    """A host and its clients, polled in turn by one thread."""

    def __init__(self, stack):
        self.stack, self.polled = stack, []

    def host(self, game=GAME, **settings):
        self.polled.append(self.stack.enter_context(Host(game, **settings)))
        return self.polled[-1]

    def connect(self, invitation, name="alice", game=GAME, **settings):
        connection = Connection(invitation, game, name, **settings)
        self.stack.callback(connection.close)
        self.polled.append(connection)
        self.until(lambda: connection.joined or connection.left)
        return connection

    def until(self, done):
        deadline = time.monotonic() + 20
        while not done():
            assert time.monotonic() < deadline
            for each in self.polled:
                each.poll()
            time.sleep(0.002)


@pytest.fixture
def table():
    with contextlib.ExitStack() as stack:
        yield Table(stack)


def test_a_cast_is_predicted_confirmed_and_seen_by_another_player(table):
    host = table.host()
    alice, bob = table.connect(str(host.invitation)), table.connect(host.invitation, "bob")
    seen = bob.world.actors[0]

    alice.actor.activate(Fireball)
    assert (alice.actor[Vitals.mana], seen[Vitals.mana]) == (70, 100)
    table.until(lambda: seen.has_tag("State.Hasted") and not alice.client.open_keys)

    assert (
        host.server.players[0].actors[0][Vitals.mana] == seen[Vitals.mana] == alice.actor[Vitals.mana] == 70
    )


def test_a_server_listens_on_loopback_with_a_new_certificate_and_token_unless_told_otherwise(table):
    first, second = table.host().invitation, table.host().invitation
    assert first.host == "127.0.0.1"
    assert (len(first.token), first.token != second.token, first.fingerprint != second.fingerprint) == (
        22,
        True,
        True,
    )
    assert Invitation.parse(f" '{first}'\r\n") == first
    assert first.token not in repr(first)


def test_a_server_with_no_token_lets_anyone_in(table):
    assert table.connect(str(table.host(token="").invitation)).joined


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"token": "guess"}, "wrong token"),
        ({"token": ""}, "wrong token"),
        ({"fingerprint": "0" * 64}, "fingerprint"),
    ],
)
def test_a_wrong_invitation_is_refused_with_its_reason(table, changes, reason):
    host = table.host()
    connection = table.connect(attrs.evolve(host.invitation, **changes))
    assert reason in connection.left
    assert host.server.world.actors == ()


def test_another_protocol_version_is_refused_with_both_versions(table, monkeypatch):
    host = table.host()
    with monkeypatch.context() as patch:
        patch.setattr(wire, "PROTOCOL", 99)
        connection = Connection(host.invitation, GAME, "alice")
    table.polled.append(connection)
    table.until(lambda: connection.left)
    assert connection.left == f"the server speaks protocol {wire.PROTOCOL}, and the client 99"


@pytest.mark.parametrize(
    ("hers", "reason"),
    [
        (game_of(), "only the server has the effect burn"),
        (game_of(change(Vitals.health, -6, name="burn")), "the effect burn is not the same"),
        (
            game_of(change(Vitals.health, -5, name="burn"), gas.Effect("extra")),
            "only the client has the effect extra",
        ),
        (
            game_of(change(Vitals.health, -5, name="burn"), tick_rate=30),
            "ticks 60 times a second, and this game 30",
        ),
    ],
)
def test_another_game_is_refused_with_the_first_difference(table, hers, reason):
    host = table.host(game_of(change(Vitals.health, -5, name="burn")))
    assert reason in table.connect(host.invitation, game=hers).left


def test_a_full_server_and_a_taken_name_are_refused_and_a_seat_is_freed_by_leaving(table, tmp_path):
    host = table.host(max_players=2)
    alice = table.connect(host.invitation)
    assert table.connect(host.invitation, identity=tmp_path / "other.pem").left == "the name 'alice' is taken"
    table.connect(host.invitation, "bob")
    assert "the server is full" in table.connect(host.invitation, "carol").left

    alice.close()
    table.until(lambda: len(host.server.players) == 1)
    assert table.connect(host.invitation, "carol").joined


@pytest.mark.parametrize("how", ["stops", "vanishes", "kicks her"])
def test_a_lost_server_is_an_event_with_a_reason(table, how):
    host, reasons = table.host(game_of(grace=0.5)), []
    alice = table.connect(host.invitation, on_disconnect=reasons.append, timeout=1)
    actor = alice.actor

    if how == "kicks her":
        host.server.players[0].disconnect("rude")
    else:
        table.polled.remove(host)
    if how == "stops":
        host.close()
    table.until(lambda: alice.left)
    alice.poll()

    expected = {"stops": "the server has stopped", "vanishes": "timed out: nothing was heard for 1 s"}
    assert (reasons, actor.alive) == ([expected.get(how, "rude")], False)
    with pytest.raises(gas.UsageError, match="alice has no actor"):
        alice.actor  # noqa: B018


def test_joining_where_no_server_answers_raises_with_the_reason(table):
    host = table.host()
    host.close()
    with pytest.raises(NetworkError, match=r"no server is listening|timed out"):
        Connection(host.invitation, GAME, "alice", timeout=0.5).join()


def test_an_idle_player_stays_connected_and_one_who_vanishes_is_dropped(table):
    host = table.host(game_of(grace=0.5), timeout=1)
    alice, bob = table.connect(host.invitation, timeout=5), table.connect(host.invitation, "bob")
    table.polled.remove(bob)
    table.until(lambda: len(alice.world.actors) == 1 or alice.left)
    later = host.server.ticks + 90
    table.until(lambda: host.server.ticks > later)
    assert (alice.left, [player.name for player in host.server.players]) == (None, ["alice"])


def test_a_client_joins_and_plays_from_asyncio(table):
    host = table.host()

    async def serve():
        while True:
            host.poll()
            await asyncio.sleep(0.002)

    async def play():
        serving = asyncio.create_task(serve())
        async with Connection(host.invitation, GAME, "alice") as alice:
            alice.actor.activate(Fireball)
            while host.server.world.actors[0][Vitals.mana] != 70:
                await asyncio.sleep(0.01)
        serving.cancel()
        return alice.left

    assert asyncio.run(asyncio.wait_for(play(), 20)) == "left"


def test_under_asyncio_an_exception_in_the_game_ends_the_connection_and_is_raised(table):
    host = table.host()

    async def play():
        connection = table.connect(host.invitation)
        table.polled.remove(connection)
        async with connection:
            connection.actor.on_tag("Boom", lambda count: 1 / 0)
            host.server.world.actors[0].add_tag("Boom")
            while connection.left is None:
                host.poll()
                await asyncio.sleep(0.002)

    with pytest.raises(ZeroDivisionError):
        asyncio.run(asyncio.wait_for(play(), 20))


def test_without_the_extra_the_error_says_how_to_install_it():
    program = "import sys; sys.modules['qh3'] = None; import gas; gas.Lab().join('alice'); gas.net.Host"
    done = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=60, check=False
    )
    assert 'pip install ".[net]"' in done.stderr


def test_the_labs_latency_and_loss_can_be_put_on_a_real_link(table):
    host = table.host()
    alice = table.connect(host.invitation, rtt=0.2, jitter=0.01, loss=0.05)

    alice.actor.activate(Fireball)
    start = time.monotonic()
    table.until(lambda: "alice:1 (Fireball)" not in alice.client.open_keys)

    assert time.monotonic() - start >= 0.18
    assert host.server.world.actors[0][Vitals.mana] == 70


def test_a_message_bigger_than_a_datagram_gets_through(table):
    @attrs.frozen
    class Essay:
        text: str

    game = game_of(gas.Catalog(sendable={"Event.Essay": Essay}))
    host, heard = table.host(game), []
    alice = table.connect(host.invitation, game=game)
    host.server.world.actors[0].on_event("Event", heard.append)

    alice.actor.send_event("Event.Essay", Essay("x" * 5000))
    table.until(lambda: not alice.client.open_keys)

    assert [len(event.payload.text) for event in heard] == [5000]


def test_junk_packets_disturb_nobody_and_hold_bounded_room(table):
    host, random = table.host(), Random(0)
    alice = table.connect(host.invitation)
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as stranger:
        for number in range(300):
            start = b"\xc0\0\0\0\1\x08" if number % 2 else b""
            stranger.sendto(
                start + random.randbytes(random.choice([0, 5, 1300])), ("127.0.0.1", host.invitation.port)
            )
            host.poll()

    assert len(host._remotes) <= 65
    assert (table.connect(host.invitation, "bob").joined, alice.joined) == (True, True)


def test_a_given_certificate_keeps_the_fingerprint_and_a_bad_one_is_named(table, tmp_path):
    identity, certificate, key = make_identity(), tmp_path / "server.pem", tmp_path / "server.key"
    certificate.write_bytes(identity.certificate.replace(b"\n", b"\r\n"))
    key.write_bytes(identity.key)
    host = table.host(certificate=certificate, key=key)
    assert host.invitation.fingerprint == identity.fingerprint
    assert table.connect(host.invitation).joined

    with pytest.raises(gas.FileError, match=r"server\.pem: holds no unencrypted private key"):
        Host(GAME, certificate=certificate)
    key.write_bytes(make_identity().key)
    with pytest.raises(gas.FileError, match=r"server\.key: this is not the key"):
        Host(GAME, certificate=certificate, key=key)


def test_a_port_in_use_is_a_clear_error(table):
    with pytest.raises(NetworkError, match=r"cannot listen on 127\.0\.0\.1"):
        Host(GAME, port=table.host().invitation.port)


@pytest.mark.parametrize(
    "text", ["", "127.0.0.1:7777", "gas://127.0.0.1:7777/abc/token", f"gas://x:0/{'a' * 64}"]
)
def test_what_is_no_invitation_is_refused_without_repeating_it(text):
    with pytest.raises(gas.UsageError, match=r"^this is not a whole invitation"):
        Invitation.parse(text)
