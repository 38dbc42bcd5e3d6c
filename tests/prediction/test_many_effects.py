"""Only the effects that changed are captured, sent and rebuilt, and the outcome is that of doing all of them."""

from random import Random

import pytest

import gas
from gas._core.effects.active import EffectInstance
from gas._core.effects.container import ActiveEffects
from gas._prediction.client.mirror import Mirror
from gas.net.replica import Replica
from tests.prediction.test_random_games import NUMBERS, SEEDS, Game, Stats, view


def counting(monkeypatch, kind, name):
    calls, real = [], getattr(kind, name)
    monkeypatch.setattr(kind, name, lambda *given: calls.append(given) or real(*given))
    return calls


def test_one_change_among_many_effects_is_all_that_is_captured_and_rebuilt(monkeypatch):
    lab = gas.Lab(rtt=0.1)
    alice, _ = lab.join("alice", [Stats], replication="full"), lab.join("bob")
    buff = gas.Effect("buff", 60, modifiers=[gas.Modifier(Stats.speed, "add", 1)], granted_tags="State.A")
    handles = [alice.server.apply(buff) for _ in range(50)]
    lab.settle()
    captured, restored = (
        counting(monkeypatch, EffectInstance, "capture"),
        counting(monkeypatch, ActiveEffects, "restore"),
    )

    alice.server.remove(handles[0])
    alice.server.add_base(Stats.mana, -1)
    alice.server.apply(buff)
    lab.run(0.2)

    assert (len(captured), len(restored)) == (2, 2)  # for the owner and for the others
    assert (alice.client[Stats.speed], alice.client.tag_count("State.A")) == (550, 50)


def test_an_old_effect_that_comes_back_keeps_its_place():
    first, second = (
        gas.Effect(f"set {speed}", 60, modifiers=[gas.Modifier(Stats.speed, "override", speed)])
        for speed in (1, 2)
    )

    class Cleanse(gas.Ability):
        async def activate(self):
            if self.is_authority:
                self.reject("no")
            self.owner.remove(first)

    lab = gas.Lab(rtt=0.1)
    alice = lab.join("alice", [Stats], [Cleanse])
    alice.server.apply(first)
    alice.server.apply(second)
    lab.settle()
    alice.client.activate(Cleanse)
    lab.settle()
    assert [it.effect for it in alice.client.effects()] == [first, second]
    assert alice.client[Stats.speed] == alice.server[Stats.speed]


def play(seed):
    """All that a game can read on each client after each tick, and the bytes that it was sent."""
    game, seen = Game(Random(seed), calm=False), []
    rules = gas.Visibility(team_only=[Stats.mana, "State.B"]) if seed % 2 else None
    lab = gas.Lab(rtt=0.2, jitter=0.02, loss=0.05, seed=seed, visibility=rules)
    players = [
        lab.join(name, [Stats], game.abilities, replication=("full", "mixed", "minimal")[(seed + number) % 3])
        for number, name in enumerate(("alice", "bob"))
    ]
    run = lab.run

    def run_and_look(seconds):
        for _ in range(round(seconds * 60)):
            run(1 / 60)
            for own in (player.client for player in players):
                effects = [(it.effect.name, it.stacks, it.inhibited, it.remaining) for it in own.effects()]
                seen.append((view(own)[0], sorted(view(own)[1]), effects, [own.base(it) for it in NUMBERS]))

    lab.run = run_and_look
    try:
        game.play(lab, players)
    except gas.LoopError:
        seen.append("a loop")
    events = sorted((it.time, it.machine, it.kind, it.actor, it.name) for it in lab.trace)
    return seen, events, [[len(it.data) for it in player.down.messages] for player in players]


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 3])
def test_it_comes_to_the_same_as_comparing_and_rebuilding_everything(seed, monkeypatch):
    partial, compare = play(seed), Replica.compare
    monkeypatch.setattr(Replica, "compare", lambda self, changed: compare(self, None))
    monkeypatch.setattr(Mirror, "_in_doubt", lambda self, actor: (list(self._handles), None))
    assert partial == play(seed)
