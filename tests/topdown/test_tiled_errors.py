import base64
import json
import re
import shutil
import zlib
from pathlib import Path
from random import Random

import pytest

import gas
from gas.topdown import load_map
from tests.topdown.tiled_files import (
    load,
    point,
    properties,
    shaped,
    tag,
    thing,
    things,
    tiles,
    tileset,
    tmj,
    tmx,
)

SAMPLES = Path(__file__).parents[1] / "release" / "samples"
KINDS = {"goblin": print, "imp": print}
slow = gas.Effect("slow", gas.INFINITE)


def packed(data, compression="zlib", size=2):
    inside = tag("data", base64.b64encode(data).decode(), encoding="base64", compression=compression)
    return tag("layer", inside, name="Walls", width=size, height=size)


def objects(**fields):
    return {"type": "objectgroup", "name": "Things", "objects": [{"id": 7, **fields}]}


def cells(*data):
    return {"type": "tilelayer", "name": "Walls", "width": 2, "height": 1, "data": data}


OBJECT = "layer 'Things', object 7: "
MISTAKES = {
    "cave.tmx:3: " + OBJECT + "unknown class 'wal'; did you mean 'wall'?": tmx(things(thing(type="wal"))),
    "cave.tmj: " + OBJECT + "unknown class 'golbin'; did you mean 'goblin'?": tmj(objects(type="golbin")),
    "unknown class 'spwan'; did you mean 'spawn'?": tmx(things(point(type="spwan"))),
    "unknown class 'gobln'; did you mean 'goblin'?": tmx(things(point(type="gobln"), name="Spawns")),
    "unknown kind of actor 'troll'; write a @placeable": tmx(things(point(type="troll"))),
    "unknown kind of actor 'troll'; choose from goblin, imp": tmx(things(thing(type="troll"), name="actors")),
    "an actor needs its kind": tmx(things(thing(), name="actors")),
    "layer 'Wals': did you mean 'wall' by 'Wals'?": tmx(tiles([1], name="Wals")),
    "did you mean 'wall' by 'Copy of Walls 2'?": tmx(tiles([1], name="Copy of Walls 2")),
    "did you mean 'collision' by 'colisions'?": tmx(tag("group", things(thing()), name="colisions")),
    "did you mean 'spawn' by 'Player spawns'?": tmx(things(point(), name="Player spawns")),
    "tile 0: unknown class 'Walll'": tmx(
        tiles([1], name="Ground"), sets=tileset(tag("tile", id=0, type="Walll"))
    ),
    "unknown effect 'slwo'; did you mean 'slow'?": tmx(things(thing(properties(effect="slwo"), type="zone"))),
    "unknown property 'efect'; did you mean 'effect'?": tmx(
        things(thing(properties(efect="slow"), type="zone"))
    ),
    "`effect` is an effect's name, not 3": tmx(things(thing(properties(effect=3), type="zone"))),
    "it has an effect, but is no zone": tmx(things(thing(properties(effect="slow"), type="mud"))),
    "a zone needs an area": tmx(things(point(type="zone"))),
    "a wall needs a size": tmx(things(point(type="wall"))),
    OBJECT + "this spawn point is inside a wall": tmx(things(point(type="spawn", x=8, y=8)), tiles([1])),
    "a tile layer gives only walls, not what": tmx(tiles([1], name="Zones")),
    "a tile layer gives only walls, not 'imp'": tmx(tiles([1]), sets=tileset(tag("tile", id=0, type="imp"))),
    "so it cannot be 'zone'": tmx(tiles([1]), sets=tileset(shaped(thing(type="zone")))),
    "on an isometric grid": tmx(
        tiles([1]), sets=tileset(shaped(thing()), tag("grid", orientation="isometric"))
    ),
    "this map is 'isometric', and only orthogonal": tmx(orientation="isometric"),
    "this map is 'hexagonal'": tmj(orientation="hexagonal"),
    "this map is 'staggered'": tmx(orientation="staggered"),
    "layer 'Walls': the compression 'zstd' is not supported; in Tiled's": tmx(packed(b"", "zstd")),
    "its data is damaged": tmx(packed(b"nonsense")),
    "its data is cut short": tmx(packed(zlib.compress(bytes(16))[:-2])),
    "its data is not of the 4 tiles": tmx(packed(zlib.compress(bytes(10**6)))),
    "its size needs 2 tiles, and its data has 3": tmj(cells(1, 1, 1)),
    "-1 is no tile's number": tmj(cells(1, -1)),
    "1.5 is no tile's number": tmj(cells(1, 1.5)),
    "'x' is no tile's number": tmx(tiles([1, "x"])),
    "no tileset has the tile 1": tmx(tiles([1]), sets=""),
    "`x` must be a number within 4,294,967,296 of 0, not 'nan'": tmx(things(thing(x="nan"))),
    "not '1,5'": tmx(things(thing(x="1,5"))),
    "`y` is missing": tmx(things(thing(tag("polygon", points="0,0 5")))),
    OBJECT + "this is farther than 1,000,000 units": tmx(things(thing(type="wall", x=2e7))),
    "`tilewidth` must be a whole number from 1 up": tmx(tilewidth=0),
    "cave.tmx:3: tileset: there is no tileset at 'gone.tsx'": tmx(
        sets=tag("tileset", firstgid=1, source="gone.tsx")
    ),
    "expected a template of Tiled's, not 'map'": tmx(things(thing(template="cave.tmx"))),
    "expected a map of Tiled's, not 'tileset'": tileset(),
    "this is no map of Tiled's": "",
    "cave.tmx:4: not valid XML at column": tmx("\n<layer></group>"),
    "cave.tmj:2: not valid JSON at column": '{"layers":\n [}',
    "`layers` must be a list, not 3": tmj(layers=3),
    "cave.tmx:1: Tiled declares no XML entities": '<!DOCTYPE map [<!ENTITY a "aa">]><map name="&a;"/>',
    "cave.tmx:3: this is nested too deeply": tmx("<group>" * 5000 + "</group>" * 5000),
    "cave.tmj: this is nested too deeply": '{"a":' * 200 + "1" + "}" * 200,
    "nested too deeply": '{"a":' + "[" * 100_000,
    "limit of 8,388,608 tiles": tmx(packed(b"", size=10**6)),
    "limit of 300,000 elements": tmx("<a/>" * 300_000),
    "limit of 2,000 zones": tmx(things(thing() * 2001, name="zones")),
    "limit of 400,000 corners": tmx(tiles([1] * 40_000), sets=tileset(shaped(thing("<ellipse/>")))),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_a_bad_map_gets_its_file_its_place_and_the_cause(message, tmp_path):
    with pytest.raises(gas.FileError, match=re.escape(message)):
        load(tmp_path, MISTAKES[message], slow, kinds=KINDS)


def test_a_mistake_in_a_tileset_is_blamed_on_that_file(tmp_path):
    (tmp_path / "set.tsx").write_text(tileset("\n", shaped(thing(width="wide"), id=4)))
    with pytest.raises(gas.FileError, match=r"set\.tsx:2: tile 4, object 7: `width` must be a number"):
        load(tmp_path, tmx(tiles([5]), sets=tag("tileset", firstgid=1, source="set.tsx")))


def test_a_file_over_the_limit_is_refused(tmp_path):
    with pytest.raises(gas.FileError, match="larger than the limit"):
        load(tmp_path, tmx(" " * 2**24))


ODD = [None, True, -1, 0, 0.5, 1e300, 10**30, "", "x", "\0", "wall", [], [[]], [{}], {}, {"x": []}]


def _damaged_json(text, random):
    tables = []
    root = json.loads(text, object_hook=lambda it: tables.append(it) or it)
    table = random.choice(tables)
    table[random.choice([*table, "gid", "chunks", "polygon", "properties", "template"])] = random.choice(ODD)
    return json.dumps(root)


def _damaged_xml(text, random):
    spot = random.choice(list(re.finditer(r'(?<==")[^"]*|\w+(?==")|(?<=<)\w+(?=[^>]*/>)', text)))
    word = random.choice([*map(str, ODD), "data", "layers", "object", "properties", "tile", "polygon"])
    return text[: spot.start()] + word + text[spot.end() :]


@pytest.mark.parametrize(
    ("suffixes", "damage"), [("tmx tsx tx", _damaged_xml), ("tmj tsj tj", _damaged_json)]
)
def test_a_damaged_map_loads_or_is_a_file_error(suffixes, damage, tmp_path):
    files = [Path(shutil.copy(next(SAMPLES.glob(f"map-1*.{it}")), tmp_path)) for it in suffixes.split()]
    random, refused = Random(1), 0
    for _ in range(250):
        file = random.choice(files)
        text = file.read_text(encoding="utf-8")
        file.write_text(damage(text, random), encoding="utf-8")
        try:
            load_map(files[0], slow, kinds=KINDS)
        except gas.FileError:
            refused += 1
        file.write_text(text, encoding="utf-8")
    assert 25 < refused < 225
