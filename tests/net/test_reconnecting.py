"""A player who loses the connection comes back, in the lab."""

import attrs
import pytest

import gas
from gas.lab import assert_count, assert_never, recording
from gas.net import Game


class Vitals(gas.AttributeSet):
    health = gas.Attribute(50, max=100)
    mana = gas.Attribute(100, min=0)


mend = gas.Effect("mend", modifiers=[gas.Modifier(Vitals.health, "add", 10)])
stun = gas.Effect("stun", 1, granted_tags="State.Stunned", cues="Cue.Stunned")


class Bolt(gas.Ability):
    blocked_tags = "State.Stunned"
    cost = gas.Effect("bolt cost", modifiers=[gas.Modifier(Vitals.mana, "add", -10)])

    async def activate(self):
        self.commit()
        self.cue("Cue.Bolt", magnitude=self.random.randrange(10**6))


class Heal(Bolt):
    async def activate(self):
        self.commit()
        await self.wait(1)
        async with self.prediction_window():
            self.owner.apply(mend)


class Beam(Bolt):
    input = "beam"
    owned_tags = "State.Beaming"

    async def activate(self):
        await self.wait_release()
        self.commit()


class Reflex(gas.Ability):
    passive = True
    net = "server_initiated"

    async def activate(self):
        async for _ in self.wait_press("mend"):
            self.owner.apply(mend)


ABILITIES = [Bolt, Heal, Beam, Reflex]


@pytest.fixture
def heard():
    return []


@pytest.fixture
def game(heard):
    def on_join(player):
        heard.append(("join", player.name))
        player.spawn(attributes=[Vitals], abilities=ABILITIES)
        player.spawn(f"{player.name}'s pet", [Vitals])

    def note(what):
        return lambda player: heard.append((what, player.name))

    callbacks = {f"on_{what}": note(what) for what in ("drop", "resume", "leave")}
    return Game(gas.Catalog(Vitals, mend, stun, *ABILITIES), on_join=on_join, grace=10, **callbacks)


@pytest.fixture
def lab(game):
    lab = gas.Lab(game=game, rtt=0.2)
    yield lab
    assert lab.check() == []


def test_the_lab_runs_a_games_callbacks_rate_and_limits():
    ticks = []
    game = Game(
        gas.Catalog(Vitals, Bolt),
        on_start=lambda server: server.world.spawn("boss", [Vitals]),
        on_join=lambda player: player.spawn("hero", [Vitals], [Bolt]),
        on_tick=lambda server: ticks.append(server.world.time),
        tick_rate=20,
        limits=gas.net.Limits(open_keys=1),
    )
    lab = gas.Lab(game=game, rtt=0.2)
    boss, alice = lab.actor("boss"), lab.join("alice")
    assert (alice.client.name, boss.seen_by(alice)[Vitals.health]) == ("hero", 50)
    assert ticks[:2] == [0.05, 0.1]
    assert alice.client.activate(Bolt)
    assert alice.client.activate(Bolt).reason == "too_many_keys"
    with pytest.raises(gas.DefinitionError, match="not in the game's catalog"):
        alice.server.apply(stun)


def test_a_listen_host_joins_by_the_games_callback(game, heard):
    lab = gas.Lab(game=game, host="alice")
    alice, bob = lab.join("alice"), lab.join("bob")
    alice.client.activate(Bolt)
    lab.settle()
    assert alice.client is alice.server
    assert alice.seen_by(bob)[Vitals.mana] == 90
    assert [it.name for it in lab.server.players] == [name for _, name in heard] == ["alice", "bob"]


def test_what_a_game_brings_cannot_be_given_beside_it(game):
    with pytest.raises(gas.UsageError, match="brings its own `tick_rate`"):
        gas.Lab(game=game, tick_rate=30)
    with pytest.raises(gas.UsageError, match="brings its own `catalog`"):
        gas.Lab(game=game, catalog=gas.Catalog())
    with pytest.raises(gas.UsageError, match="takes none of its own"):
        gas.Lab(game=game).join("alice", [Vitals])


def test_a_player_comes_back_to_the_same_objects_and_hears_the_net_difference(lab, heard):
    alice, bob, changes, came, went = lab.join("alice"), lab.join("bob"), [], [], []
    hero, old, still_there = alice.client, lab.spawn("old"), bob.seen_by(alice)
    hero.on_change(Vitals.health, lambda *change: changes.append(change))
    hero.on_tag("State.Stunned", changes.append)
    alice.world.on_spawn(lambda it: came.append(it.name))
    alice.world.on_despawn(lambda it: went.append(it.name))

    lab.drop(alice)
    assert (alice.left, alice.on_server.connected) == (None, False)
    alice.server.apply(stun)
    alice.server.cue("Cue.Missed")
    old.server.despawn()
    lab.spawn("new")
    for _ in range(3):
        alice.server.apply(mend)
        lab.run(2)
    lab.resume(alice)

    assert alice.client is hero
    assert bob.seen_by(alice) is still_there
    assert (changes, came, went) == ([(50, 80)], ["new"], ["old"])
    assert heard[2:] == [("drop", "alice"), ("resume", "alice")]
    assert_never(lab, "cue.execute", machine="alice")
    assert abs(alice.world.time - bob.world.time) < 0.02
    hero.activate(Bolt)
    lab.settle()
    assert alice.server[Vitals.mana] == hero[Vitals.mana] == 90
    assert_never(lab, "key.reject")


@pytest.mark.parametrize("away", [0, 3])
@pytest.mark.parametrize("is_stunned", [False, True])
@pytest.mark.parametrize("ticks", range(14))
def test_an_open_key_gets_one_verdict_and_nothing_is_applied_twice(lab, ticks, is_stunned, away):
    alice, rejections = lab.join("alice"), []
    alice.client.on_reject(lambda it: rejections.append(it.reason))
    if is_stunned:
        alice.server.apply(stun)
    alice.client.activate(Bolt)
    lab.run(ticks / 60)
    lab.drop(alice)
    lab.run(away)
    lab.resume(alice)
    lab.run(1)

    paid = len(lab.trace.select(machine="server", kind="ability.commit"))
    assert paid == (ticks >= 6 and not is_stunned)
    assert rejections == ([] if paid else ["blocked_tags" if ticks >= 6 else "dropped"])
    assert alice.client[Vitals.mana] == alice.server[Vitals.mana] == 100 - 10 * paid
    assert (
        len([it for it in lab.trace.select(machine="alice") if it.kind in ("key.confirm", "key.reject")]) == 1
    )
    assert_count(lab, "cue.execute Cue.Bolt", 1, machine="alice")

    alice.client.activate(Bolt)
    lab.settle()
    rolls = [lab.trace.select(machine=it, name="Cue.Bolt")[-1].detail for it in ("alice", "server")]
    assert rolls[0] == rolls[1]


@pytest.mark.parametrize("away", [0.1, 0.65, 3])
def test_a_cast_that_was_paid_for_lands_once(lab, away):
    alice = lab.join("alice")
    alice.client.activate(Heal)
    lab.run(0.3)
    lab.drop(alice)
    lab.run(away)
    lab.resume(alice)
    lab.run(2)
    assert alice.client[Vitals.health] == alice.server[Vitals.health] == 60
    assert not alice.client.is_active(Heal)


def test_an_ability_that_ended_while_away_does_not_come_back_for_the_servers_last_ticks():
    class Guard(gas.Ability):
        owned_tags = "State.Guarding"

        async def activate(self):
            await self.wait(0.6)

    lab, heard = gas.Lab(rtt=0.2), []
    alice = lab.join("alice", abilities=[Guard])
    alice.client.on_tag("State.Guarding", heard.append)
    alice.client.activate(Guard)
    lab.run(0.5)
    lab.drop(alice)
    lab.resume(alice)
    lab.run(1)
    assert len(heard) == 2
    assert lab.check() == []


def test_a_crashed_client_ends_at_once_and_the_server_keeps_its_place(lab, heard):
    old = lab.join("alice")
    lab.crash(old)
    assert (old.client.alive, old.server.alive) == (False, True)
    with pytest.raises(gas.UsageError, match="has already ended"):
        lab.crash(old)
    assert lab.join("alice").server is old.server
    assert [what for what, _ in heard] == ["join", "drop", "resume"]


def test_held_input_is_released_and_nothing_starts_while_away(lab):
    alice = lab.join("alice")
    alice.client.press("beam")
    lab.settle()
    lab.drop(alice)
    assert not alice.server.has_tag("State.Beaming")
    assert alice.client.activate(Bolt).reason == alice.client.press("beam").reason == "reconnecting"
    lab.resume(alice)
    assert (alice.client[Vitals.mana], alice.client.has_tag("State.Beaming")) == (90, False)


@pytest.mark.parametrize("has_crashed", [False, True])
def test_a_passive_is_predicted_again(lab, has_crashed):
    def tap():
        alice.client.press("mend")
        alice.client.release("mend")

    alice = lab.join("alice")
    tap()
    lab.settle()
    tap()
    lab.drop(alice)
    if has_crashed:
        alice = lab.join("alice")
    else:
        lab.resume(alice)
    assert alice.client[Vitals.health] == 60
    tap()
    assert alice.client[Vitals.health] == 70
    lab.settle()
    assert alice.client[Vitals.health] == alice.server[Vitals.health] == 70


def test_when_the_grace_ends_the_player_leaves_with_every_actor(lab, heard):
    alice, bob = lab.join("alice"), lab.join("bob")
    lab.drop(alice)
    lab.run(9.9)
    assert len(bob.world.actors) == 4
    lab.run(0.3)
    assert [it.name for it in bob.world.actors] == ["bob", "bob's pet"]
    assert (alice.left, alice.client.alive) == ("the connection was lost", False)
    assert heard[2:] == [("drop", "alice"), ("leave", "alice")]
    with pytest.raises(gas.UsageError, match="cannot come back: the player has left"):
        lab.resume(alice)


def test_with_no_grace_or_a_goodbye_the_player_leaves_at_once(game, heard):
    for lab, leave in (
        (gas.Lab(game=attrs.evolve(game, grace=0)), "drop"),
        (gas.Lab(game=game), "disconnect"),
    ):
        alice = lab.join("alice")
        getattr(lab, leave)(alice)
        assert (alice.server.alive, alice.client.alive, heard[-2:]) == (
            False,
            False,
            [("join", "alice"), ("leave", "alice")],
        )


def test_a_player_who_was_kicked_while_away_cannot_come_back(lab):
    alice = lab.join("alice")
    lab.drop(alice)
    alice.server.disconnect("idle")
    with pytest.raises(gas.UsageError, match="has left the game"):
        lab.resume(alice)
    lab.settle()
    assert not alice.client.alive


def test_a_client_that_starts_again_takes_over_and_the_old_one_cannot_come_back(lab, heard):
    old = lab.join("alice")
    old.client.activate(Bolt)
    lab.settle()
    lab.drop(old)
    new = lab.join("alice")
    assert new.server is old.server
    assert (new.client[Vitals.mana], len(new.world.actors)) == (90, 2)
    new.client.activate(Bolt)
    lab.settle()
    assert [it.key for it in lab.trace.select(machine="server", kind="key.confirm")] == ["alice:1", "alice:2"]
    with pytest.raises(gas.UsageError, match="another client has taken this player's place"):
        lab.resume(old)
    assert new.on_server.connected
    assert heard == [("join", "alice"), ("drop", "alice"), ("resume", "alice")]


def test_another_key_cannot_have_the_name_until_the_player_has_left(lab):
    alice = lab.join("alice")
    lab.drop(alice)
    with pytest.raises(gas.UsageError, match="the name 'alice' is taken"):
        lab.join("alice", identity="thief")
    lab.run(10)
    thief = lab.join("alice", identity="thief")
    lab.disconnect(thief)
    assert lab.join("alice").on_server.id == alice.on_server.id != thief.on_server.id


@pytest.mark.parametrize(
    "name", ["Alice", "alice ", " ALICE", "\uff41lice", "alice\u3164", "SERVER", " ", "\u3164"]
)
def test_a_name_that_reads_like_another_or_like_none_is_refused(lab, name):
    lab.join("alice")
    with pytest.raises(gas.UsageError, match=r"is taken|not blank"):
        lab.join(name)


def test_a_games_own_check_of_accounts_replaces_keys(game):
    accounts = {"sesame": "account 1"}
    lab = gas.Lab(game=attrs.evolve(game, authenticate=lambda name, credentials: accounts.get(credentials)))
    with pytest.raises(gas.UsageError, match="does not know this player"):
        lab.join("alice", credentials="guess")
    alice = lab.join("alice", credentials="sesame")
    lab.drop(alice)
    again = lab.join("alice", identity="another machine", credentials="sesame")
    assert (again.server, again.on_server.id) == (alice.server, "account 1")


def test_if_on_join_raises_the_join_is_refused_and_on_leave_does_not_run(game, heard):
    def on_join(player):
        player.spawn(attributes=[Vitals])
        raise ValueError("a bad save")

    lab = gas.Lab(game=attrs.evolve(game, on_join=on_join))
    with pytest.raises(ValueError, match="a bad save"):
        lab.join("alice")
    lab.settle()
    assert (lab.server.world.actors, lab.server.players, heard) == ((), [], [])
    assert lab.players["alice"].left == "the game could not let this player in"


def test_a_lab_with_no_game_drops_and_resumes_too(tmp_path):
    with gas.Lab(rtt=0.2, loss=0.1, record=tmp_path / "run.gasrec") as lab:
        alice = lab.join("alice", [Vitals], [Bolt])
        alice.client.activate(Bolt)
        lab.run(0.15)
        lab.drop(alice)
        lab.run(6)
        lab.settle()
        lab.resume(alice)
        lab.drop(alice)
        assert lab.join("alice", identity="alice").server is alice.server
    assert recording.replay(tmp_path / "run.gasrec", [Vitals, Bolt]).same
