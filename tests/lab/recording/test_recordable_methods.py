"""A call that a recording takes down must be one that a replay will make, and the reverse."""

import inspect

import pytest

import gas
from gas.lab.recorder.steps import METHODS
from gas.net import Player


def marked(kind):
    members = ((name, getattr(it, "fset", it)) for name, it in inspect.getmembers(kind))
    return {name for name, it in members if inspect.isfunction(it) and hasattr(it, "__wrapped__")}


@pytest.mark.parametrize(
    ("target", "kind"), [("actor", gas.AbilitySystem), ("world", gas.World), ("connection", Player)]
)
def test_the_marked_methods_are_those_that_a_replay_calls(target, kind):
    assert marked(kind) == set(METHODS[target].values())


def test_the_marked_methods_of_things_and_pawns_are_those_that_a_replay_calls():
    from gas.scene import Pawn, Thing

    assert marked(Pawn) | marked(Thing) == set(METHODS["thing"].values())


def test_the_marked_methods_of_a_map_and_what_moves_on_it_are_those_that_a_replay_calls():
    from gas.topdown import Walker
    from gas.topdown.live_map import LiveMap
    from gas.topdown.mover import WalkerMover

    for target, kind in (("walker", Walker), ("mover", WalkerMover), ("map", LiveMap)):
        assert marked(kind) - {"rewinding"} == set(METHODS[target].values())  # that one is a context manager
