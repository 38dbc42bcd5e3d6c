"""Reconnecting and players' keys, over the real transport on a virtual network."""

import os

import pytest

import gas
from gas.net import Client
from gas.net.quic import connection, keys
from gas.scene import Scene
from tests.game import Fireball, Vitals
from tests.net.test_quic import GAME, game_of
from tests.net.test_real_links import joined
from tests.release.test_binary_formats import walking_game


@pytest.mark.parametrize("seconds", [6, 20, 50])
@pytest.mark.parametrize("what", ["the link", "the client", "the server"])
def test_a_player_who_was_offline_comes_back_to_the_same_actor(what, seconds):
    net, host, alice = joined()
    (player,), mine = host.server.players, alice.actor
    if what == "the link":
        net.outage(alice, seconds)
    else:
        net.pause(alice if what == "the client" else host, seconds)
    mine.activate(Fireball)
    net.run(seconds + 4)
    paid = player.actors[0][Vitals.mana]
    mine.activate(Fireball)
    net.until(lambda: not alice.client.open_keys, within=1)

    assert (host.server.players, alice.actor, alice.left, alice.reconnecting) == ([player], mine, None, False)
    assert paid in (70, 100)
    assert mine[Vitals.mana] == player.actors[0][Vitals.mana] == paid - 30


@pytest.mark.parametrize("what", ["the link", "the server"])
def test_a_pawn_stops_while_its_player_is_away_and_then_walks_as_predicted(what):
    net, host, alice = joined(game=walking_game())
    mine, theirs = (Scene.of(it.world).pawn(it) for it in (alice.actor, host.server.players[0].actors[0]))
    alice.actor.steer(forward=0.1)
    net.run(0.5)
    net.outage(alice, 12) if what == "the link" else net.pause(host, 12)
    net.run(16)
    rest = theirs.position
    net.run(1)
    assert mine.position == pytest.approx(rest, abs=1) == theirs.position
    corrections = Scene.of(alice.world).corrections(alice.actor)

    alice.actor.steer(forward=-0.5)
    net.run(1)
    alice.actor.steer(forward=0)
    net.run(1)

    assert mine.position == pytest.approx(theirs.position, abs=1) != rest
    assert Scene.of(alice.world).corrections(alice.actor) == corrections


def test_a_client_gives_up_when_the_grace_has_ended():
    reasons = []
    net, host, alice = joined(game=game_of(grace=10), on_disconnect=reasons.append)
    net.outage(alice, 60)
    net.run(8)
    assert (alice.reconnecting, reasons, len(host.server.world.actors)) == (True, [], 1)
    net.run(8)
    assert (reasons, host.server.world.actors) == (["timed out: nothing was heard for 5 s"], ())


def test_a_client_that_crashed_takes_over_at_once_even_on_a_full_server():
    net, host, alice = joined(host_settings={"max_players": 1})
    (player,) = host.server.players
    player.actors[0].set_base(Vitals.mana, 42)
    net.pause(alice, 1000)
    start = net.time

    again = net.join(host, GAME, "Alice ")

    assert (host.server.players, again.actor[Vitals.mana]) == ([player], 42)
    assert net.time - start < 1


def test_a_name_is_its_first_keys_while_the_player_is_away(tmp_path):
    net, host, alice = joined()
    net.pause(alice, 1000)
    net.run(10)
    assert net.join(host, GAME, identity=tmp_path / "other.pem").left == "the name 'alice' is taken"


def test_an_id_is_the_same_on_every_server_and_differs_by_key_and_name(tmp_path):
    settings = [{}, {}, {"name": "bob"}, {"identity": tmp_path / "other.pem"}]
    first, same, *others = [joined(**each)[1].server.players[0].id for each in settings]
    assert first == same
    assert len({first, *others}) == 3


def test_a_proof_that_one_server_was_given_is_worth_nothing_at_another(monkeypatch):
    proofs = []

    def client(*arguments, proof, **settings):
        proofs.append(proof)
        return Client(*arguments, proof=proofs[0], **settings)

    monkeypatch.setattr(connection, "Client", client)
    _, _, honest = joined()
    _, host, replayed = joined()

    assert honest.joined
    assert (replayed.left, host.server.players) == ("the server does not know this player", [])


def test_a_key_is_made_once_and_only_its_user_can_read_it(tmp_path):
    path = tmp_path / "new folder" / "key.pem"
    first, second = (keys.load_key(path).private_bytes_raw() for _ in range(2))
    assert (first, list(path.parent.iterdir())) == (second, [path])
    assert os.name == "nt" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("content", [b"", b"not a key", b"\xff" * 100])
def test_a_damaged_key_is_an_error_and_is_not_replaced(tmp_path, content):
    path = tmp_path / "key.pem"
    path.write_bytes(content)
    with pytest.raises(gas.GasError, match=r"key\.pem.*no player's key"):
        joined(identity=path)
    assert path.read_bytes() == content
