"""Under rules of visibility, the checker blames nothing on what a client was not told, and still finds the rest."""

import random

import pytest

import gas
from gas._prediction.client.layers import Layers
from gas.lab import recording
from gas.net import replication
from tests.lab.heist import Mark, Pray, Stab, Vitals, curse

RULES = gas.Visibility(
    radius=20, hidden_by="State.Hidden", team_only=["Team", Vitals.mana], server_only=["Secret", Vitals.luck]
)


@pytest.fixture
def lab():
    return gas.Lab(rtt=0.2, tick_rate=20, visibility=RULES, sendable={"Event.Mark": None})


@pytest.fixture
def ben(lab):
    return lab.join("ben", [Vitals, gas.Placement, gas.Team(side="blue")], [Stab, Pray, Mark])


def spawn(lab, name="orc", x=5, side=""):
    return lab.spawn(name, [Vitals, gas.Placement(position=(x, 0)), gas.Team(side=side)]).server


def kinds(lab):
    lab.settle()
    return [it.kind for it in lab.check(fair_play=True)]


def hides_in_that_tick(orc):
    orc.add_tag("State.Hidden")
    orc.cue("Cue.Roar")


def hides_and_despawns(orc):
    hides_in_that_tick(orc)
    orc.despawn()


def shows_in_that_tick(orc):
    orc.cue("Cue.Roar")
    orc.set(gas.Placement.position, (5, 0))


def despawns(orc):
    orc.cue("Cue.Roar")
    orc.despawn()


@pytest.mark.parametrize("is_broken", [False, True])
@pytest.mark.parametrize(
    ("x", "side", "story", "is_owed"),
    [
        (5, "", lambda orc: orc.cue("Cue.Roar"), True),
        (50, "", lambda orc: orc.cue("Cue.Roar"), False),
        (5, "", hides_in_that_tick, False),
        (50, "", shows_in_that_tick, True),
        (5, "", despawns, True),
        (50, "", despawns, False),
        (5, "", hides_and_despawns, False),
        (5, "blue", lambda orc: orc.cue("Team.Ping"), True),
        (5, "red", lambda orc: orc.cue("Team.Ping"), False),
        (5, "blue", lambda orc: orc.cue("Secret.Cue"), False),
    ],
)
def test_a_cue_is_lost_only_if_the_client_could_see_it(
    lab, ben, monkeypatch, x, side, story, is_owed, is_broken
):
    orc = spawn(lab, x=x, side=side)
    if is_broken:
        monkeypatch.setattr(replication.Replicator, "cue", lambda *_: None)
    story(orc)
    lab.run(0.5)
    if orc.alive:  # what the client sees later makes no difference
        orc.remove_tag("State.Hidden")
        orc.set(gas.Placement.position, (55 - orc[gas.Placement.position][0], 0))
    assert kinds(lab) == ["cue_lost"] * (is_owed and is_broken)
    assert len(lab.trace.select(machine="ben", kind="cue.execute")) == (is_owed and not is_broken)


def test_a_hidden_cue_does_not_excuse_one_that_is_played_twice(lab, ben, monkeypatch):
    spawn(lab, x=50).cue("Cue.Stab")
    monkeypatch.setattr(Layers, "first_to_play", lambda *_, here: True)
    ben.client.activate(Stab)
    assert kinds(lab) == ["cue_twice"]


def test_a_replay_finds_a_lost_cue_too(monkeypatch, tmp_path):
    monkeypatch.setattr(replication.Replicator, "cue", lambda *_: None)
    with gas.Lab(visibility=RULES, record=tmp_path / "run.gasrec") as lab:
        lab.join("ben", [gas.Placement])
        spawn(lab).cue("Cue.Roar")
        spawn(lab, "far", x=50).cue("Cue.Roar")
        lab.run(0.5)
    (finding,) = recording.replay(tmp_path / "run.gasrec", [Vitals], check=True).findings
    assert "played Cue.Roar 1 times in ben's view, and ben 0" in finding.message


def test_a_cue_of_a_hidden_namesake_is_not_lost(lab, ben):
    spawn(lab)
    spawn(lab, x=50).cue("Cue.Roar")
    assert kinds(lab) == []


def test_a_lost_cue_is_found_though_a_namesake_is_hidden(lab, ben, monkeypatch):
    orc = spawn(lab)
    spawn(lab, x=50)
    monkeypatch.setattr(replication.Replicator, "cue", lambda *_: None)
    orc.cue("Cue.Roar")
    lab.run(0.5)
    assert kinds(lab) == ["cue_lost"]


def test_a_cue_on_an_actor_that_a_joining_client_has_yet_to_get_is_not_lost(monkeypatch):
    monkeypatch.setattr(replication, "_JOINING_PER_TICK", 16)
    lab = gas.Lab()
    orcs = [lab.server.world.spawn(f"orc {number}") for number in range(20)]
    lab.join("ben", wait=False)
    lab.run(0.03)
    for orc in orcs:
        orc.cue("Cue.Roar")
    assert kinds(lab) == []
    assert 0 < len(lab.trace.select(machine="ben", kind="cue.execute")) < 20


def test_naming_an_actor_that_left_view_long_ago_is_no_mistake(lab, ben):
    orc = spawn(lab)
    kept = lab.actor("orc").seen_by(ben)
    orc.add_tag("State.Hidden")
    lab.run(11)
    ben.client.send_event("Event.Mark", target=kept)
    assert ben.client[Vitals.mana] == 95
    assert (kinds(lab), ben.client[Vitals.mana]) == ([], 100)


def test_counting_actors_of_which_one_was_never_seen_is_no_misprediction(lab, ben):
    class Howl(gas.Ability):
        async def activate(self):
            if len(self.owner.world.actors) == 1:
                self.cue("Cue.Lonely")

    spawn(lab, x=50)
    ben.server.give(Howl)
    lab.settle()
    ben.client.activate(Howl)
    assert kinds(lab) == []


@pytest.mark.parametrize("block", [lambda it: it.apply(curse), lambda it: it.set_base(Vitals.luck, 0)])
def test_a_rejection_for_a_secret_is_fair(lab, ben, block):
    block(ben.server)
    lab.run(1)
    ben.client.activate(Pray)
    assert kinds(lab) == []
    assert lab.trace.select(machine="ben", kind="key.reject")


def test_a_miss_is_fair_if_the_target_despawned_while_another_actor_was_hidden(lab, ben):
    spawn(lab, "far", x=50)
    orc = spawn(lab)
    spawn(lab, "newest", x=-5)
    ben.client.aim = (5, 0)
    ben.client.activate(Stab)
    orc.despawn()
    assert kinds(lab) == []


def test_mistakes_in_an_ability_are_still_found(lab, ben):
    class Cheat(gas.Ability):
        async def activate(self):
            if self.is_local:
                self.commit()

    class Gamble(gas.Ability):
        async def activate(self):
            self.owner.add_base(Vitals.health, -random.random())

    spawn(lab).add_tag("State.Hidden")
    for ability in (Cheat, Gamble):
        ben.server.give(ability)
        lab.settle()
        ben.client.activate(ability)
    assert kinds(lab) == ["lost_commit", "misprediction"]
