import pytest

import gas
from gas.lab.recording import replay


class Howl(gas.Ability):
    cooldown = gas.Effect("howl cooldown", duration=5, granted_tags="Cooldown.Howl")


class Summon(gas.Ability):
    net = "server"

    async def activate(self):
        self.owner.spawn("wolf", abilities=[Howl])


game = gas.net.Game(gas.Catalog(Howl, Summon), on_join=lambda player: player.spawn(abilities=[Summon]))


@pytest.mark.parametrize("host", [None, "alice"])
def test_the_new_actor_is_the_players_and_is_predicted(host):
    lab = gas.Lab(game=game, rtt=0.2, host=host)
    alice, bob = lab.join("alice"), lab.join("bob")
    alice.client.activate(Summon)
    lab.settle()

    wolf = lab.actor("wolf")
    assert next(it for it in lab.server.players if it.name == "alice").actors == [alice.server, wolf.server]
    assert (wolf.server.player_id, wolf.server.replication) == (alice.server.player_id, "mixed")
    assert not wolf.seen_by(bob).activate(Howl)
    assert wolf.seen_by(alice).activate(Howl)
    assert wolf.seen_by(alice).cooldown(Howl) == 5
    lab.settle()
    assert wolf.seen_by(bob).has_tag("Cooldown.Howl")


def test_it_is_still_the_players_after_a_drop_and_goes_at_a_leave(lab):
    alice = lab.join("alice")
    lab.drop(alice)
    wolf = alice.server.spawn("wolf", replication="full")
    lab.resume(alice)
    cub = wolf.spawn("cub")
    lab.settle()
    assert [(it.name, it.is_local) for it in alice.world.actors][1:] == [("wolf", True), ("cub", True)]
    assert cub.replication == "full"

    lab.disconnect(alice)
    assert lab.server.world.actors == ()
    with pytest.raises(gas.UsageError, match="only a player who is in the game"):
        wolf.spawn("orphan")


def test_an_actor_with_no_player_spawns_one_with_none(lab):
    lab.join("alice")
    imp = lab.spawn("witch").server.spawn("imp")
    assert (imp.player_id, imp.is_local, imp.replication) == ("", True, "minimal")


def test_a_client_cannot_spawn(lab):
    with pytest.raises(gas.UsageError, match="only the authority spawns"):
        lab.join("alice").client.spawn("wolf")


def test_a_recording_replays_it(tmp_path):
    with gas.Lab(rtt=0.2, record=tmp_path / "run.gasrec") as lab:
        alice = lab.join("alice", abilities=[Summon])
        alice.client.activate(Summon)
        alice.server.spawn("cub", abilities=[Howl])
        lab.settle()
        assert lab.actor("cub").seen_by(alice).activate(Howl)
        lab.settle()
    assert replay(tmp_path / "run.gasrec", [Summon, Howl]).same
