import base64
import gzip
import json
import math
import struct
import types
import zlib
from itertools import product
from random import Random

import pytest

import gas
from gas.topdown import Map, Placed, Spawn, Walker, load_map, placeable
from tests.topdown.tiled_files import (
    PLAIN,
    extents,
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

H, V, D = 1 << 31, 1 << 30, 1 << 29
BLOCK = [(1, 2, 3, 3)]
slow = gas.Effect("Slow", gas.INFINITE, modifiers=[gas.Modifier(Walker.speed, "multiply", 0.5)])


@placeable("goblin")
def goblin(world, placed):
    world.spawn(placed.name, [Walker(placed.position)])


@pytest.mark.parametrize(
    "layer",
    [
        things(thing(type="wall")),
        things(thing(class_="WALL")),
        things(thing(name="Wall")),
        things(thing(properties(collides=True))),
        things(thing(), name="Walls"),
        things(thing(type="rock"), name="Collision Layer"),
        things(thing(visible=0), name="obstacles", visible=0),
        things(thing(), class_="Solid"),
        things(properties(solid=True), thing()),
        tag("group", things(thing()), name="colliders"),
        things(thing(), thing(width=0, height=0), thing("<text>note</text>", x=99), name="walls"),
        tiles([0, 0, 0], [0, 0, 0], [0, 1, 2], name="WallTiles"),
        tiles([1, 1], name="Stone", class_="wall", offsetx=16, offsety=32),
    ],
)
def test_each_way_to_say_wall(layer, tmp_path):
    map = load(tmp_path, tmx(layer))
    assert (extents(map), len(map.walls), map.name) == (BLOCK, 4, "cave")


@pytest.mark.parametrize(
    "layer",
    [
        things(thing(), thing(type="tree"), thing(type="well"), thing(type="ball"), thing(gid=1), point()),
        things(thing(type="wall_torch"), thing(properties(collides=False)), name="Hall"),
        things(thing(type="wall"), point(type="light"), class_="ignore"),
        things(thing(type="ignore"), name="Walls"),
        tiles([1], name="Wall decorations"),
        tiles([1], name="Walls 2", class_="art"),
        tiles([1], name="Walls", class_="ignore"),
        tiles([1], name="Goblins"),
        things(thing(type="star"), name="Stairs"),
        tag("imagelayer", tag("image", source="sky.png"), name="Walls"),
    ],
)
def test_all_else_is_decoration(layer, tmp_path):
    map = load(tmp_path, tmx(layer), goblin)
    assert map.walls + map.zones + map.spawns + map.actors == ()


def test_a_rectangle_turns_clockwise_about_its_corner(tmp_path):
    assert extents(load(tmp_path, tmx(things(thing(type="wall", rotation=90))))) == [(0, 2, 1, 4)]
    map = load(tmp_path, tmx(things(thing(type="wall", rotation=45))))
    assert map.solids[0][1] == pytest.approx((1 + 2**0.5, 2 + 2**0.5))


def test_a_polygon_is_solid_and_a_polyline_is_thin_even_if_it_closes(tmp_path):
    polygon, fence = tag("polygon", points="0,0 32,0 0,32"), tag("polyline", points="0,0 32,0 0,32 0,0")
    map = load(tmp_path, tmx(things(thing(polygon), thing(fence, x=160), name="walls")))
    assert (map.solids, len(map.walls)) == ((((1, 2), (3, 2), (1, 4)),), 6)
    assert [map.is_solid(it) for it in ((1.5, 2.5), (2.9, 3.9), (10.5, 2.5))] == [True, False, False]


def test_a_flat_rectangle_is_a_thin_wall(tmp_path):
    map = load(tmp_path, tmx(things(thing(type="wall", height=0))))
    assert (map.walls, map.solids) == ((((1, 2), (3, 2)),), ())


@pytest.mark.parametrize("radius", [4, 50, 400])
def test_an_ellipse_is_within_half_a_pixel_of_its_curve(radius, tmp_path):
    circle = thing("<ellipse/>", type="wall", x=-radius, y=-radius, width=2 * radius, height=2 * radius)
    walls = load(tmp_path, tmx(things(circle)), unit=1).walls
    assert [math.hypot(*start) for start, _ in walls] == pytest.approx([radius] * len(walls))
    assert min(math.hypot(a[0] + b[0], a[1] + b[1]) / 2 for a, b in walls) > radius - 0.5


@pytest.mark.parametrize(("form", "has_flat_sides"), [("ellipse", False), ("capsule", True)])
def test_round_shapes_fill_their_box(form, has_flat_sides, tmp_path):
    map = load(tmp_path, tmx(things(thing(f"<{form}/>", type="wall"))))
    assert (extents(map), map.is_solid((1.5, 2.01)), map.is_solid((1.05, 2.05))) == (
        BLOCK,
        has_flat_sides,
        False,
    )


def test_offsets_of_groups_add_up_and_a_unit_is_a_tiles_width_unless_given(tmp_path):
    inner = tag("group", things(thing(type="wall"), offsetx=-8), offsetx=8, offsety=16)
    text = tmx(tag("group", inner, offsetx=16), tileheight=8)
    assert extents(load(tmp_path, text)) == [(2, 3, 4, 4)]
    assert extents(load(tmp_path, text, unit=1)) == [(32, 48, 64, 64)]


@pytest.mark.parametrize("seed", range(6))
def test_walls_are_just_the_edges_between_solid_and_open_tiles_and_as_long_as_can_be(seed, tmp_path):
    random, size = Random(seed), 12
    rows = [[[random.choice([0, 0, 0, 0, 1, 2]) for _ in range(size)] for _ in range(size)] for _ in range(2)]
    map = load(tmp_path, tmx(*(tiles(*it) for it in rows)))
    cells = list(product(range(-1, size + 1), repeat=2))
    solid = {(x, y) for it in rows for y, row in enumerate(it) for x, gid in enumerate(row) if gid}
    assert {(x, y) for x, y in cells if map.is_solid((x + 0.5, y + 0.5))} == solid
    edges = {}
    for (x, y), (across, down) in product(cells, [(1, 0), (0, 1)]):
        if facing := ((x, y) in solid) - ((x - down, y - across) in solid):
            edges[x, y, across, down] = facing
    covered = []
    for (x, y), (right, bottom) in (sorted(it) for it in map.walls):
        across, down = int(right > x), int(bottom > y)
        covered += [(x + i * across, y + i * down, across, down) for i in range(int(right - x + bottom - y))]
    assert sorted(covered) == sorted(edges)
    starts = [it for it in edges if edges.get((it[0] - it[2], it[1] - it[3], *it[2:])) != edges[it]]
    assert len(map.walls) == len(starts)


PACKINGS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress}


@pytest.mark.parametrize("compression", PACKINGS)
def test_base64_layers_and_chunks(compression, tmp_path):
    data = base64.b64encode(PACKINGS[compression](struct.pack("<4I", 0, 0, H | 1, 1 << 28 | 1))).decode()
    how, size = {"encoding": "base64", "compression": compression}, {"width": 2, "height": 2}
    layer, at = {"type": "tilelayer", "name": "walls", **how, **size}, {"x": -16, "y": 32, **size}
    for text in (
        tmx(tag("layer", tag("data", f"\n  {data}\n", **how), name="walls", **size)),
        tmj(layer | {"data": data}),
    ):
        assert extents(load(tmp_path, text)) == [(0, 1, 2, 2)]
    chunked = tag("layer", tag("data", tag("chunk", data, **at), **how), name="walls", **size)
    for text in (tmx(chunked, infinite=1), tmj(layer | {"chunks": [at | {"data": data}]}, infinite=True)):
        assert extents(load(tmp_path, text)) == [(-16, 33, -14, 34)]


def test_an_infinite_map_joins_its_chunks_and_may_have_an_empty_layer(tmp_path):
    chunks = (tag("chunk", "1,1", x=x, y=0, width=2, height=1) for x in (-2, 0))
    layers = (
        tag("layer", tag("data", *it, encoding="csv"), name="walls", width=9, height=9) for it in (chunks, ())
    )
    assert extents(load(tmp_path, tmx(*layers, infinite=1))) == [(-2, 0, 2, 1)]


def test_files_of_old_versions(tmp_path):
    layer = tag("layer", tag("data", '<tile/><tile gid="1"/>'), name="walls", width=2, height=1)
    text = tmx(layer).replace("<map", '<!DOCTYPE map SYSTEM "map.dtd"><map')
    assert extents(load(tmp_path, text)) == [(1, 0, 2, 1)]
    old = {"tiles": {"0": {"type": "goblin"}}, "tileproperties": {"1": {"collides": True}}}
    objects = {"type": "objectgroup", "objects": [{"gid": 1, "x": 0, "y": 16, "properties": {"rank": 2}}]}
    ground = {"type": "tilelayer", "width": 2, "height": 1, "data": [3, 2]}
    sets = [{"firstgid": 1, "tilewidth": 16, "tileheight": 16, **old}]
    map = load(tmp_path, tmj(objects, ground, tilesets=sets), goblin)
    assert (map.actors, extents(map)) == (
        (Placed("goblin", (0.5, 0.5), "goblin_1", {"rank": 2}),),
        [(1, 0, 2, 1)],
    )


CORNER = shaped(thing(x=0, y=0, width=4, height=8))


@pytest.mark.parametrize(
    ("flips", "extent"),
    [
        (0, (0, 0, 4, 8)), (H, (12, 0, 16, 8)), (V, (0, 8, 4, 16)), (H | V, (12, 8, 16, 16)),
        (D, (0, 0, 8, 4)), (D | H, (8, 0, 16, 4)), (D | V, (0, 12, 8, 16)), (D | H | V, (8, 12, 16, 16)),
    ],
)  # fmt: skip
@pytest.mark.parametrize("name", ["Ground", "Walls"])
def test_a_tiles_collision_shapes_flip_with_it(flips, extent, name, tmp_path):
    text = tmx(tiles([flips | 5], name=name), sets=PLAIN + tileset(CORNER, firstgid=5))
    assert extents(load(tmp_path, text, unit=1)) == [extent]


@pytest.mark.parametrize(
    ("sets", "gid", "extent"),
    [
        (tileset(CORNER, tileheight=48), 1, (0, -32, 4, -24)),
        (tileset(CORNER, tileheight=48), D | H | 1, (40, 0, 48, 4)),
        (tileset(CORNER, tag("tileoffset", x=3, y=-5)), H | 1, (15, -5, 19, 3)),
        (tileset(CORNER, tilewidth=32, tileheight=64, tilerendersize="grid"), 1, (0, 0, 2, 2)),
        (
            tileset(CORNER, tileheight=32, tilerendersize="grid", fillmode="preserve-aspect-fit"),
            1,
            (4, 0, 6, 4),
        ),
        (tileset(tag("tile", tag("image", width=8, height=40), id=0, type="wall")), 1, (0, -24, 8, 16)),
        (
            tileset(tag("tile", tag("image", width=80, height=80), id=0, type="wall", width=8, height=4)),
            1,
            (0, 12, 8, 16),
        ),
        (
            tileset(shaped(thing(x=8, y=0, width=4, height=2, rotation=90), point(), thing(type="ignore"))),
            1,
            (6, 0, 8, 4),
        ),
    ],
)
def test_a_tiles_walls_are_where_tiled_draws_it(sets, gid, extent, tmp_path):
    assert extents(load(tmp_path, tmx(tiles([gid], name="Ground"), sets=sets), unit=1)) == [extent]


def test_collision_shapes_join_across_tiles(tmp_path):
    rail, slope = (
        thing(x=6, y=0, width=4, height=16),
        thing(tag("polygon", points="0,16 16,0 16,16"), x=0, y=0),
    )
    sets = tileset(shaped(rail), shaped(slope, id=1), tag("tile", id=2, type="wall"))
    assert len(load(tmp_path, tmx(tiles([1], [1], [1], name="Ground"), sets=sets)).walls) == 4
    assert len(load(tmp_path, tmx(tiles([0, 2], [2, 3], name="Ground"), sets=sets)).walls) == 3


@pytest.mark.parametrize(
    ("sets", "fields", "extent"),
    [
        (PLAIN, {"gid": 1, "type": "wall"}, (16, 16, 48, 32)),
        (PLAIN, {"gid": 1, "type": "wall", "rotation": 90}, (16, 32, 32, 64)),
        (tileset(objectalignment="center"), {"gid": 1, "type": "wall"}, (0, 24, 32, 40)),
        (tileset(objectalignment="topright"), {"gid": 1, "type": "wall"}, (-16, 32, 16, 48)),
        (tileset(CORNER), {"gid": H | 1}, (40, 16, 48, 24)),
    ],
)
def test_a_tile_object_is_scaled_and_turned_about_its_anchor(sets, fields, extent, tmp_path):
    assert extents(load(tmp_path, tmx(things(thing(**fields)), sets=sets), unit=1)) == [extent]


def test_an_actors_tile_makes_no_wall(tmp_path):
    map = load(tmp_path, tmx(things(thing(gid=1, type="goblin")), sets=tileset(CORNER)), goblin)
    assert (map.walls, map.actors[0].position) == ((), (2, 1.5))


def test_templates_of_either_format_fill_in_what_an_object_leaves_out(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "set.tsx").write_text(tileset(CORNER))
    tree = {
        "tileset": {"firstgid": 1, "source": "../set.tsx"},
        "object": {"gid": 1, "width": 32, "height": 32},
    }
    (tmp_path / "parts/tree.tj").write_text(json.dumps(tree))
    (tmp_path / "parts/rock.tx").write_text(
        tag("template", thing(tag("polygon", points="0,0 4,0 0,4"), class_="wall"))
    )
    objects = things(
        tag("object", template="parts/tree.tj", x=0, y=32),
        tag("object", template="parts/tree.tj", x=50, y=32, gid=1),
        tag("object", template="parts\\rock.tx", x=100),
        tag("object", tag("polygon", points="0,0 9,0 0,9"), template="parts/rock.tx", x=200),
        tag("object", template="parts/rock.tx", x=300, type="spawn"),
    )
    map = load(
        tmp_path, tmx(objects, sets=PLAIN + tag("tileset", firstgid=9, source=":/automap-tiles.tsx")), unit=1
    )
    assert extents(map) == [(0, 0, 8, 16), (100, 0, 104, 4), (200, 0, 209, 9)]
    assert map.spawns == (Spawn("start", (302, 2)),)
    assert map._files == tuple(
        tmp_path / it for it in ("cave.tmx", "parts/tree.tj", "set.tsx", "parts/rock.tx")
    )
    assert Map()._files == ()


def test_spawn_points_and_actors_by_class_or_by_layer(tmp_path):
    layers = (
        things(point(type="SpawnPoint", name="red"), point(type="start"), thing(type="Goblin", name="chief")),
        things(point(type="player"), point(name="goblin"), name="Spawns"),
        things(properties(team="green"), thing(tag("polyline", points="16,0 99,99")), name="goblins"),
        things(point(name="goblin"), name="Actors"),
    )
    map = load(tmp_path, tmx(*layers), goblin)
    assert map.spawns == tuple(Spawn(name, (1, 2)) for name in ("red", "start", "player", "goblin"))
    assert map.actors == (
        Placed("goblin", (2, 2.5), "chief"),
        Placed("goblin", (2, 2), "goblin_7", {"team": "green"}),
        Placed("goblin", (1, 2), "goblin"),
    )


def test_custom_properties_have_their_types(tmp_path):
    written = (
        tag("property", "one\ntwo", name="says"),
        tag("property", name="tint", type="color", value="#ff102030"),
        tag("property", name="guards", type="object", value="12"),
        tag("property", "\n ", properties(gold=3, rare=False, odds=0.5), name="loot", type="class"),
        tag("property", name="plain", type="class"),
        tag(
            "property", tag("item", type="int", value="1"), tag("item", value="a"), name="waves", type="list"
        ),
    )
    (placed,) = load(tmp_path, tmx(things(point(tag("properties", *written), type="goblin"))), goblin).actors
    assert placed.properties == {
        "says": "one\ntwo",
        "tint": "#ff102030",
        "guards": 12,
        "loot": {"gold": 3, "rare": False, "odds": 0.5},
        "plain": {},
        "waves": [1, "a"],
    }


def test_effects_and_spawners_are_found_in_whatever_holds_them(tmp_path):
    (tmp_path / "effects.toml").write_text("[effects.Slow]\nduration = 2")
    module = types.ModuleType("game")
    module.slow, module.monsters = slow, [goblin]
    text = tmx(things(thing(properties(Effect="slow"), type="zone"), point(type="goblin")))
    from_file = gas.load_effects(tmp_path / "effects.toml")
    for uses in (
        [module],
        [slow, goblin],
        [[slow, goblin]],
        [gas.Catalog(slow), goblin],
        [globals()],
        [from_file, goblin],
    ):
        map = load(tmp_path, text, *uses)
        assert (map.zones[0].name, map.zones[0].effect.name, len(map.actors)) == ("Slow", "Slow", 1)
    placed = []
    gas.World(space=load(tmp_path, text, module, kinds={"goblin": lambda world, it: placed.append(it.name)}))
    assert placed == ["goblin_7"]
    with pytest.raises(gas.DefinitionError, match="two different functions place the kind 'goblin'"):
        load(tmp_path, text, module, placeable("goblin")(print))


def test_a_loaded_map_is_played_with_no_correction(tmp_path):
    maze = tiles([1, 1, 1, 1, 1], [1, 0, 1, 0, 1], [1, 0, 1, 0, 1], [1, 0, 0, 0, 1], [1, 1, 1, 1, 1])
    mire = thing(properties(effect="Slow"), type="zone", x=48, y=16, width=16)
    lab = gas.Lab(
        rtt=0.2, space=load(tmp_path, tmx(maze, things(point(type="spawn", x=24, y=24), mire)), slow)
    )
    ann = lab.join("ann", [Walker])
    walker = Walker.of(ann.client)
    walker.go_to((3.5, 1.5))
    lab.run(2)
    assert walker.position == pytest.approx((3.5, 1.5), abs=0.01)
    assert (walker.corrections, ann.server[Walker.speed]) == (0, 2.5)


def test_wrong_arguments_are_refused(tmp_path):
    for options in ({"unit": 0}, {"unit": "16"}, {"kinds": {"goblin": 3}}, {"tick_rate": 0}):
        with pytest.raises(gas.UsageError):
            load(tmp_path, tmx(), **options)
    with pytest.raises(gas.UsageError, match="a file's path"):
        load_map(slow)
    with pytest.raises(gas.FileError, match=r"start from Path\(__file__\)"):
        load_map("nowhere.tmx")
    with pytest.raises(gas.DefinitionError, match='write @placeable\\("kind"\\)'):
        placeable(print)
