import pytest

import gas
from abilities.interaction import profiling
from abilities.interaction.focus.attend import Attend
from abilities.interaction.request.interact import KeepReach
from abilities.interaction.timers import repeating


def calls_in_a_second(room, stage):
    with profiling() as timings:
        room.run(1)
    return len(timings[stage])


@pytest.mark.parametrize(
    ("ability", "stage", "per_second"), [(Attend, "detect", 10), (KeepReach, "grant", 5)]
)
def test_a_timer_ends_with_its_ability_and_a_new_grant_starts_just_one(either, ability, stage, per_second):
    alice = either.join()
    assert calls_in_a_second(either, stage) == per_second
    alice.server.revoke(ability)
    either.run(0.1)
    assert calls_in_a_second(either, stage) == 0
    alice.server.give(ability)
    either.notice()
    assert calls_in_a_second(either, stage) == per_second


@pytest.mark.parametrize("stage", ["detect", "grant"])
def test_a_timer_ends_when_its_owner_despawns(either, stage):
    alice = either.join()
    alice.server.despawn()
    either.run(0.1)
    assert calls_in_a_second(either, stage) == 0


def test_a_callback_that_raises_is_called_again_until_the_block_ends():
    world, calls = gas.World(), []

    def fail_once():
        calls.append(world.time)
        if len(calls) == 1:
            raise ValueError("first call")

    with repeating(world, fail_once, first=0.5, interval=lambda: 1):
        with pytest.raises(ValueError, match="first call"):
            world.advance(1)
        world.advance(2)
    world.advance(5)
    assert calls == [0.5, 1.5, 2.5]
