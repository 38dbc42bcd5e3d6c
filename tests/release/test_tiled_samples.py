"""What the words in a Tiled map mean is a promise too. The samples are one map, in each of Tiled's formats."""

import json
import unicodedata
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


def test_a_map_is_the_same_with_separate_accents_and_whole_numbers_written_with_a_point(tmp_path):
    for name in FILES[1]:
        data = json.loads((SAMPLES / name).read_text(encoding="utf-8"), parse_int=float)
        text = unicodedata.normalize("NFD", json.dumps(data, ensure_ascii=False))
        (tmp_path / name).write_text(text, encoding="utf-8")
    usual, other = (load_map(it / "map-1.tmj", slow, kinds={"imp": print}) for it in (SAMPLES, tmp_path))
    assert (other.walls, other.spawns, other.actors) == (usual.walls, usual.spawns, usual.actors)


@pytest.mark.parametrize(("text", "cause"), [("\n", "it is empty"), ("// my map\n{}", "it starts with '//'")])
def test_a_file_that_is_neither_xml_nor_json_is_refused_with_what_it_holds(text, cause, tmp_path):
    (tmp_path / "map.tmj").write_text(text, encoding="utf-8")
    with pytest.raises(gas.FileError, match=cause):
        load_map(tmp_path / "map.tmj")
