"""Tilesets, where Tiled draws a tile, and the numbers in a tile layer."""

from __future__ import annotations

import base64
import struct
import zlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gas.topdown.tiled.documents import Documents, Node, brief
from gas.topdown.walls import Point

_HORIZONTAL, _VERTICAL, _DIAGONAL, _NUMBER = 1 << 31, 1 << 30, 1 << 29, (1 << 28) - 1
"""A global tile id has three flips in its top bits, and a fourth bit that only hexagonal maps use."""
_ANCHORS = {
    "unspecified": (0.0, 1.0),
    **{
        row + column or "center": (x, y)
        for row, y in (("top", 0.0), ("", 0.5), ("bottom", 1.0))
        for column, x in (("left", 0.0), ("", 0.5), ("right", 1.0))
    },
}
_OTHER_FORMAT = "in Tiled's Map Properties, set the Tile Layer Format to CSV or zlib"


class Tile(NamedTuple):
    tileset: Node
    node: Node
    """Its entry in the tileset, which is empty for a plain tile."""
    gid: int

    @property
    def size(self) -> Point:
        """Of its picture, which in a collection of images is its own, or a part of that."""
        width, height = (
            self.node.number(key, 0)
            or self.node.number(f"image{key}", 0)
            or self.tileset.whole(f"tile{key}", least=1)
            for key in ("width", "height")
        )
        return width, height

    @property
    def anchor(self) -> Point:
        """The point of a tile object that is at its position, in shares of its size."""
        if (name := self.tileset.text("objectalignment", "unspecified")) not in _ANCHORS:
            raise self.tileset.error(f"unknown object alignment {brief(name)}")
        return _ANCHORS[name]

    @property
    def collisions(self) -> list[Node]:
        objects = self.node.child("objectgroup").children("objects", "object", "id")
        if objects and self.tileset.child("grid").text("orientation", "orthogonal") != "orthogonal":
            raise self.tileset.error("its collision shapes are on an isometric grid, which is not supported")
        return objects

    def drawing(self, size: Point, anchor: Point) -> Callable[[Point], Point]:
        """From a pixel of its picture to where that is drawn at this size, measured from the anchor."""
        (width, height), (own_width, own_height), offset = size, self.size, self.tileset.child("tileoffset")
        across, down = width / own_width, height / own_height
        if self.tileset.text("fillmode") == "preserve-aspect-fit":
            across = down = min(across, down)
        # A tile with its axes swapped keeps its bottom left corner.
        shift = (height - width) / 2 if self.gid & _DIAGONAL else 0.0
        centre_x = width * (0.5 - anchor[0]) + offset.number("x", 0) * across + shift
        centre_y = height * (0.5 - anchor[1]) + offset.number("y", 0) * down + shift

        def draw(point: Point) -> Point:
            x, y = (point[0] - own_width / 2) * across, (point[1] - own_height / 2) * down
            x, y = (y, x) if self.gid & _DIAGONAL else (x, y)
            x, y = -x if self.gid & _HORIZONTAL else x, -y if self.gid & _VERTICAL else y
            return centre_x + x, centre_y + y

        return draw


class Tilesets:
    """Finds the tile of a global id. Each map and each template numbers its tiles in its own way."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._numberings: dict[Node, tuple[list[int], list[Node]]] = {}
        self._entries: dict[Node, dict[int, Node]] = {}

    def add(self, owner: Node, references: list[Node]) -> None:
        by_first = sorted(references, key=lambda it: it.whole("firstgid", least=1))
        self._numberings[owner] = [it.whole("firstgid") for it in by_first], [*map(self._open, by_first)]

    def tile(self, owner: Node, gid: int, user: Node) -> Tile:
        firsts, tilesets = self._numberings[owner]
        if not (index := bisect_right(firsts, gid & _NUMBER)):
            raise user.error(f"no tileset has the tile {gid & _NUMBER}")
        tileset, id = tilesets[index - 1], (gid & _NUMBER) - firsts[index - 1]
        return Tile(tileset, self._entries[tileset].get(id) or Node({}, tileset.path), gid)

    def _open(self, tileset: Node) -> Node:
        if tileset.text("source").startswith(":"):  # one that is built into Tiled, for automapping
            tileset = Node({"tilewidth": 32, "tileheight": 32}, tileset.path)
        elif "source" in tileset.fields:
            tileset = self._documents.follow(tileset, "source", "tileset")
        if tileset not in self._entries:
            self._entries[tileset] = {it.whole("id"): it for it in _entries_of(tileset)}
        return tileset


def _entries_of(tileset: Node) -> list[Node]:
    if isinstance(tileset.fields.get("tiles", {}), dict):  # JSON before Tiled 1.2 has two tables, by id
        tiles, properties = tileset.child("tiles"), tileset.child("tileproperties")
        entries = [
            tiles.child(id).fields | {"id": id, "properties": properties.child(id).fields}
            for id in tiles.fields | properties.fields
        ]
        tileset = Node({"tiles": entries}, tileset.path, tileset.label, tileset.line)
    return tileset.children("tiles", "tile", "id")


class Grid(NamedTuple):
    """A whole layer, or one chunk of an infinite one."""

    column: int
    row: int
    width: int
    gids: Sequence[int]


def grids_of(layer: Node, is_infinite: bool, documents: Documents) -> Iterator[Grid]:
    data = layer.fields.get("data", "")
    is_chunked = "chunks" in layer.fields or (is_infinite and isinstance(data, str) and not data.strip())
    for part in layer.children("chunks") if is_chunked else [layer]:
        width, height = part.whole("width"), part.whole("height")
        documents.spend("tiles", width * height, part)
        gids = _gids(part, width * height, layer.text("encoding"), layer.text("compression"))
        column, row = (part.whole(key, 0, -(2**31)) for key in "xy")
        yield Grid(column, row, width, gids)


def _gids(part: Node, count: int, encoding: str, compression: str) -> Sequence[int]:
    data = part.fields.get("data", [])
    if isinstance(data, str) and encoding == "base64":
        packed = _unpacked(part, data, 4 * count, compression)
        if len(packed) != 4 * count:
            raise part.error(f"its data is not of the {count:,} tiles that its size needs")
        return struct.unpack(f"<{count}I", packed)
    if encoding not in ("", "csv", "base64"):
        raise part.error(f"unknown encoding {brief(encoding)}; {_OTHER_FORMAT}")
    cells = data.replace(",", " ").split() if isinstance(data, str) else data
    if not isinstance(cells, list) or len(cells) != count:
        found = f"{len(cells):,}" if isinstance(cells, list) else brief(cells)
        raise part.error(f"its size needs {count:,} tiles, and its data has {found}")
    if float in map(type, cells):  # a script's JSON may spell 1 as 1.0
        cells = [int(it) if type(it) is float and it.is_integer() else it for it in cells]
    if not set(map(type, cells)) <= {int, str}:
        wrong = next(it for it in cells if type(it) not in (int, str))
        raise part.error(f"{brief(wrong)} is no tile's number")
    for cell in dict.fromkeys(cells):
        if not (len(digits := str(cell)) <= 10 and digits.isdecimal() and int(digits) < 2**32):
            raise part.error(f"{brief(cell)} is no tile's number")
    return list(map(int, cells))


def _unpacked(part: Node, text: str, size: int, compression: str) -> bytes:
    """No more than one byte over the size is ever decompressed."""
    if compression not in ("", "zlib", "gzip"):
        raise part.error(f"the compression {brief(compression)} is not supported; {_OTHER_FORMAT}")
    try:
        data = base64.b64decode("".join(text.split()), validate=True)
        if not compression:
            return data
        stream = zlib.decompressobj(zlib.MAX_WBITS | 32)  # 32 takes either header
        data = stream.decompress(data, size + 1)
    except (ValueError, zlib.error):
        raise part.error("its data is damaged") from None
    if not stream.eof and len(data) <= size:
        raise part.error("its data is cut short")
    return data
