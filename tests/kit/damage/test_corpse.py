import itertools

import pytest

from attributes import Corpse, Impulse, on_killing_impulse

HIT = Impulse("head", (0.0, 0.0, 170.0), (100.0, 0.0, 0.0))


@pytest.mark.parametrize("order", list(itertools.permutations(["ragdoll", "hit", "listen"])))
def test_the_impulse_is_applied_once_when_ragdoll_and_hit_are_both_there(lab, order):
    bob, body, applied = lab.join("bob"), lab.spawn("body", [Corpse]), []
    steps = {
        "ragdoll": lambda: body.server.set(Corpse.ragdoll, True),
        "hit": lambda: body.server.set(Corpse.impulse, HIT),
        "listen": lambda: on_killing_impulse(body.seen_by(bob), applied.append),
    }
    for step in order:
        assert applied == []
        steps[step]()
        lab.settle()
    body.server.set(Corpse.impulse, Impulse("legs", HIT.point, HIT.push))
    lab.settle()
    assert applied == [HIT]


def test_the_impulse_is_applied_once_when_both_come_in_one_message(lab):
    bob, body, applied = lab.join("bob"), lab.spawn("body", [Corpse]), []
    on_killing_impulse(body.seen_by(bob), applied.append)
    body.server.set(Corpse.ragdoll, True)
    body.server.set(Corpse.impulse, HIT)
    lab.settle()
    assert applied == [HIT]
