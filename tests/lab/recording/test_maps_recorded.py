import pymunk
import pytest

import gas
from gas.lab import scenario
from gas.lab.recording import RecordedServer, replay
from gas.net import Game
from gas.topdown import Map, Missile, Placed, Spawn, Walker, Zone, load_map
from tests.lab import cave
from tests.lab.cave import Bolt, Roll, Vitals, bolt, burn, mud
from tests.topdown.maps import box


def room(wall=6, **more):
    zones, spawns = [Zone("bog", box(1, -2, 3, 2), mud)], [Spawn("far", (-5, 5))]
    return Map([((wall, -4), (wall, 4))], solids=[box(-3, -3, -2, -2)], zones=zones, spawns=spawns, **more)


def places(world):
    walkers = [(it.name, Walker.of(it).position) for it in world.actors if it.has_attributes(Walker)]
    return walkers, [it.position for it in Missile.in_flight(world)]


def steering(lab, ann, imp):
    Walker.of(ann.client).move(pymunk.Vec2d(1, 0.2))
    Walker.of(imp).go_to(goal=[9, 0])
    lab.run(0.5)
    Walker.of(ann.client).go_to((0, 5))
    Walker.of(imp).teleport("far")


def travels(lab, ann, imp):
    walker = Walker.of(ann.server)
    for start in (
        lambda: walker.dash((2, 1), 0.2, curve=lambda time: time**3, exit_velocity=(1, 0)),
        lambda: walker.blink((0, 2)),
        lambda: walker.pull(imp, 0.2, within=1),
        lambda: walker.knock_back(imp, 2, 0.2),
        lambda: walker.push((0, 4), 1),
    ):
        travel = start()
        lab.run(0.3)
    travel.stop()


def launches(lab, ann, imp):
    bolt.launch(ann.server, imp)
    Missile("wisp", speed=3, turn_rate=90, ignores="A").launch(
        imp, ann.server, imp.make_spec(burn), start=[4, 3]
    )
    imp.watch(Vitals.health, lambda change: bolt.launch(imp, pymunk.Vec2d(0, 9)))
    bolt.launch(ann.client, (1, 0))
    ann.client.activate(Roll)
    ann.client.activate(Bolt)


@pytest.mark.parametrize("play", [steering, travels, launches])
def test_a_run_on_a_map_replays_to_the_same_places(path, play):
    runs = []
    for record in (None, path):
        with gas.Lab(rtt=0.1, loss=0.1, space=room(), record=record) as lab:
            ann = lab.join("ann", [Vitals, Walker((0, 0))], [Bolt, Roll])
            play(lab, ann, lab.spawn("imp", [Vitals, Walker((4, 0))]).server)
            lab.run(0.6)
        runs.append((list(lab.trace), places(lab.server.world)))
    again = replay(path, cave)
    assert again.difference is None
    assert (list(again.trace), places(again.lab.server.world)) == runs[0] == runs[1]


def test_a_servers_run_on_a_map_replays_and_refuses_another_map(path):
    def game(map):
        return Game(gas.Catalog(cave), space=map)

    placed = {"actors": [Placed("imp", (4, 3), "imp")], "kinds": {"imp": cave.imp}}
    server = RecordedServer(game(room(**placed)), path, seed=1, listen_host=True)
    host = server.world.spawn("host", [Vitals, Walker((0, 0))])
    Walker.of(host).move((1, 0))
    for tick in range(60):
        if tick == 20:
            bolt.launch(host, (4, 3))
        server.tick()
    server.close()
    again = replay(path, [game(room(**placed))])
    assert again.same
    assert [len(again.trace.select(kind=it)) for it in ("effect.apply", "missile.hit")] == [1, 1]
    with pytest.raises(gas.FileError, match="its map has changed since it was recorded: 'map'"):
        replay(path, [game(room(7, **placed))])
    with pytest.raises(gas.FileError, match="no loaded module holds its map 'map'"):
        replay(path, [game(None)])


def test_a_labs_own_map_is_in_the_recording_unless_the_code_has_one_of_its_name(path):
    gas.Lab(space=room(), record=path).close()
    assert replay(path, cave, space=room()).same
    assert Map.of(replay(path, cave, space=room(7, name="other")).lab.server.world).solids == room().solids
    with pytest.raises(gas.FileError, match="its map has changed"):
        replay(path, cave, space=room(7))
    with pytest.raises(gas.FileError, match="its map has the effect 'mud', and the code does not"):
        replay(path, [])


@pytest.mark.parametrize("unit", [None, 1])
def test_a_tiled_map_that_has_changed_or_gone_is_named(path, tmp_path, unit):
    file = cave.write_into(tmp_path) / "maps" / "cave.tmx"
    map = load_map(file, cave, unit=unit)
    gas.Lab(space=map, record=path).close()
    file.write_text(cave.TMX.replace("</map>", '<imagelayer name="Sky"/></map>'))
    assert replay(path, cave).same
    file.write_text(cave.TMX.replace('x="144"', 'x="145"'))
    with pytest.raises(gas.FileError, match=r"map has changed since it was recorded: .*cave\.tmx"):
        replay(path, cave)
    file.unlink()
    with pytest.raises(gas.FileError, match=r"map is not where it was: .*cave\.tmx"):
        replay(path, cave)
    assert replay(path, cave, space=map).same


def test_a_scenarios_inline_map_is_not_taken_for_the_codes(path, tmp_path):
    (tmp_path / "case.toml").write_text(
        "duration = 0.1\nmap.walls = [[[1, 1], [2, 2]]]\nplayers.ann.position = [0, 0]"
    )
    scenario.run(scenario.read(tmp_path / "case.toml"), record=path)
    assert Map.of(replay(path, [], space=room()).lab.server.world).walls == (((1, 1), (2, 2)),)
