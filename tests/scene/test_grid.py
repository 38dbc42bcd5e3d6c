"""The broad phase of traces and moves."""

from random import Random

import gas
from abilities.locomotion import Character
from attributes import Mobility
from gas._base.clock import FLICKS
from gas.scene import Levels, Scene
from gas.scene.grid import Grid
from gas.scene.pawn_entity import PawnEntity
from gas.scene.solids import around, miss
from gas.scene.vectors import ZERO, add, length, sub, unit
from tests.scene.grounds import level

TICK = FLICKS // 10


def test_a_query_finds_all_that_have_been_there_since_a_time():
    chance, grid, past = Random(0), Grid(), []

    def anywhere(far):
        return (chance.uniform(-far, far), chance.uniform(-far, far), 0)

    places, radii = [anywhere(4000) for _ in range(60)], [5000, *(chance.uniform(5, 300) for _ in range(59))]
    for tick in range(40):
        places = [add(it, anywhere(chance.choice((0, 100, 100, 1000)))) for it in places]
        past.append(places)
        for thing, (place, radius) in enumerate(zip(places, radii, strict=True)):
            grid.add(thing, is_dynamic=True)
            grid.move(thing, place, radius, tick * TICK)
        for then in range(max(0, tick - 10), tick + 1, 3):
            start, end, wide = anywhere(4000), anywhere(4000), chance.choice((0, 200))
            line = (start, unit(sub(end, start)), length(sub(end, start)))
            met = {it for it, place in enumerate(past[then]) if miss(*line, place, radii[it]) < wide}
            assert met <= set(found := grid.along(start, end, wide, then * TICK))
            assert found == sorted(found)
            assert len(found) < 50
            assert 7 in grid.within(around(past[then][7], past[then][7], ZERO), then * TICK)
    for thing in range(60):
        grid.remove(thing)
    assert not grid._cells


def test_a_trace_or_a_move_looks_at_no_pawn_that_is_far_away(monkeypatch):
    lab, looked_at = gas.Lab(rtt=0.1, space=Levels(level())), set()
    ann, scene = lab.join("ann", [Mobility, Character(start="west")]), Scene.of(lab.server.world)
    for number in range(30):
        scene.restart(lab.server.world.spawn("far", [Mobility, Character]), (number * 100, 4000, 0))
    scene.restart(near := lab.server.world.spawn("near", [Mobility, Character]), (300, 0, 0))
    lab.run(0.3)
    scene.pawn(near).teleport((-3000, -3000, 0))
    for method in (PawnEntity.miss, PawnEntity.may_block):

        def look(pawn, *arguments, method=method):
            looked_at.add(pawn.target.name if pawn.actor.is_authority else "ann")
            return method(pawn, *arguments)

        monkeypatch.setattr(PawnEntity, method.__name__, look)
    ann.client.steer(forward=1)
    lab.run(0.2)
    line = (300, 500, 100), (300, -500, 100)
    assert (scene.trace(*line), scene.trace(*line, rewind=0.3).actor) == (None, near)
    assert looked_at == {"ann", "near"}
