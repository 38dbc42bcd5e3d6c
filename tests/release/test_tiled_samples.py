"""What the words in a Tiled map mean is a promise too. The samples are one map, in each of Tiled's formats."""

from pathlib import Path

import pytest

import gas
from gas.topdown import Placed, Spawn, Zone, load_map

SAMPLES = Path(__file__).with_name("samples")
FILES = [("map-1.tmx", "map-1-tiles.tsx", "map-1-imp.tx"), ("map-1.tmj", "map-1-tiles.tsj", "map-1-imp.tj")]
slow = gas.Effect("slow", gas.INFINITE)


@pytest.mark.parametrize("names", FILES, ids=["tmx", "tmj"])
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_sample_map_is_read_whole_however_it_was_saved(names, encoding, newline, tmp_path):
    for name in names:
        (tmp_path / name).write_text((SAMPLES / name).read_text(encoding="utf-8"), encoding, newline=newline)
    map = load_map(tmp_path / names[0], slow, kinds={"imp": print})
    assert (map.name, map._files) == ("map-1", tuple(tmp_path / name for name in names))
    assert map.spawns == (Spawn("entrée", (1.5, 1.5)),)
    assert map.zones == (Zone("mire", [(2, 3), (4, 3), (4, 4), (2, 4)], slow),)
    assert map.actors == (Placed("imp", (6.5, 3.5), "imp_3", {"flies": True, "health": 40, "speed": 2.5}),)
    assert {tuple(part for point in sorted(wall) for part in point) for wall in map.walls} == {
        *((0, 0, 8, 0), (8, 0, 8, 5), (0, 5, 8, 5), (0, 0, 0, 5)),
        *((1, 1, 3.75, 1), (4, 1, 7, 1), (7, 1, 7, 4), (1, 4, 7, 4), (1, 1, 1, 4)),
        *((3.75, 1, 3.75, 1.5), (3.75, 1.5, 4, 1.5), (4, 1, 4, 1.5)),
        *((5, 1, 5, 1.75), (5, 1.75, 5.5, 1.75)),
    }
