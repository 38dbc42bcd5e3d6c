"""Both sides draw the same numbers under a key, whatever became of the keys before it."""

import itertools

import pytest

import gas
from gas._core.draws import MAX_LEAD
from gas._prediction import messages


def play(pattern, lie=None, later_window=False):
    """Cast 50 ms apart, with the server refusing each "x". Give each side's rolls by key."""
    rolls = {True: {}, False: {}}

    class Roll(gas.Ability):
        blocked_tags = "State.Stunned"
        instancing = "per_activation"

        async def activate(self):
            if later_window:
                await self.wait(0.025)
            async with self.prediction_window():
                rolls[self.is_authority][self.key] = self.random.random()

        def can_activate(self):
            return not self.is_authority or next(answers) != "x"

    answers, lab = iter(pattern), gas.Lab(rtt=0.2)
    alice = lab.join("alice", abilities=[Roll])
    if lie is not None:
        predictor = alice.client._actor.peer
        send = predictor.send
        predictor.send = lambda it: send(it._replace(seed=lie) if isinstance(it, messages.Draw) else it)
    for _ in pattern:
        alice.client.activate(Roll)
        lab.run(0.05)
    lab.settle()
    return rolls[False], rolls[True]


@pytest.mark.parametrize("later_window", [False, True])
@pytest.mark.parametrize("start", ["".join(it) for it in itertools.product(".x", repeat=3)])
def test_keys_made_before_a_rejection_is_heard_draw_the_same_on_both_sides_and_waste_no_roll(
    start, later_window
):
    mine, servers = play(start + "." * 7, later_window=later_window)

    assert len(servers) == 10 - start.count("x")
    assert servers == {key: mine[key] for key in servers}
    assert sorted(servers.values()) == sorted(play("." * len(servers))[1].values())


@pytest.mark.parametrize("lie", [0, -1, MAX_LEAD + 4, 2**62])
def test_a_modified_client_can_neither_use_a_roll_twice_nor_reach_far_ahead(lie):
    assert play("....", lie)[1] == play("....")[1]
