"""Walks a map's layers, and gathers its walls, zones, spawn points and actors."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from gas._base.errors import DefinitionError, nearest, suggest
from gas._definitions.effect import Effect
from gas.topdown.layout import FARTHEST, Placed, Spawn, Zone
from gas.topdown.map import Map, Spawner
from gas.topdown.solids import Polygon, Solids
from gas.topdown.tiled.documents import Documents, Node, brief, composed
from gas.topdown.tiled.roles import ACTOR, IGNORE, SPAWN, WALL, ZONE, Role, Roles, ticked
from gas.topdown.tiled.shapes import FORMS, Box, Shape, corners, joined, placing, shape_of
from gas.topdown.tiled.tiles import Grid, Tile, Tilesets, grids_of
from gas.topdown.walls import Point

_INHERITED = ("name", "width", "height", "rotation", "gid")
"""What an object takes from its template, besides its class, its form and its properties."""
_GIVE_IT = "give it, or its module, to load_map, or list that module in a scenario's `load`"


class _Layer(NamedTuple):
    """A layer, with what it takes from the groups round it."""

    node: Node
    offset: Point
    role: Role | None
    properties: dict[str, Any]
    unknown: tuple[tuple[Node, str], ...]
    """The classes, or else the names, that had no meaning. One may be a typo."""


class _Stamp(NamedTuple):
    """The walls of one tile, from the bottom left of its cell."""

    bands: tuple[Box, ...]
    """Boxes as wide as the cell, of which a row of such tiles needs only one each."""
    shapes: tuple[Shape, ...]


class Reader:
    def __init__(
        self,
        documents: Documents,
        path: Path,
        effects: Mapping[str, Effect],
        spawners: Mapping[str, Spawner],
        unit: float | None,
    ) -> None:
        self._root = root = documents.read(path, "map")
        if (orientation := root.text("orientation", "orthogonal")) != "orthogonal":
            raise root.error(f"this map is {brief(orientation)}, and only orthogonal maps are supported")
        self._cell = (root.whole("tilewidth", least=1), root.whole("tileheight", least=1))
        self._unit = unit or self._cell[0]
        self._documents, self._effects, self._spawners = documents, effects, spawners
        self._roles, self._tilesets = Roles(spawners), Tilesets(documents)
        self._templates: dict[Node, Node] = {}
        self._boxes: list[Box] = []
        self._polygons: list[Polygon] = []
        self._lines: list[Polygon] = []
        self._zones: list[Zone] = []
        self._spawns: list[tuple[Spawn, Node]] = []
        self._actors: list[Placed] = []

    def read(self, tick_rate: int) -> Map:
        root = self._root
        self._tilesets.add(root, root.children("tilesets", "tileset", "name"))
        for layer in self._layers(_Layer(root, (0.0, 0.0), None, {}, ())):
            if layer.node.text("type") == "tilelayer":
                self._read_tiles(layer)
            objects = layer.node.children("objects", "object", "id")
            self._documents.spend("objects", len(objects), layer.node)
            for node in objects:
                self._read_object(node, layer)
        solids = [*map(corners, joined(self._boxes)), *self._polygons]
        self._documents.spend("solids", len(solids), root)
        try:
            return Map(
                self._lines,
                solids=solids,
                zones=self._zones,
                spawns=[spawn for spawn, _ in self._spawns],
                actors=self._actors,
                kinds=self._spawners,
                name=root.path.stem,
                tick_rate=tick_rate,
            )
        except DefinitionError as error:
            filled = Solids(solids)
            for spawn, node in self._spawns:
                if spawn.position in filled:
                    hint = "a closed shape is solid, so fence a room with a polyline"
                    raise node.error(f"this spawn point is inside a wall; {hint}") from None
            raise root.error(str(error)) from None

    def _layers(self, group: _Layer) -> Iterator[_Layer]:
        for node in group.node.children("layers", "layer", "name"):
            if (form := node.text("type")) not in ("tilelayer", "objectgroup", "imagelayer", "group"):
                raise node.error(f"unknown type of layer {brief(form)}")
            kind, name = node.text("class"), node.text("name")
            role = self._roles.of(kind) or self._roles.of(name) or ticked(node.properties)
            self._documents.spend("custom properties", len(group.properties), node)
            layer = _Layer(
                node,
                (group.offset[0] + node.number("offsetx", 0), group.offset[1] + node.number("offsety", 0)),
                role or group.role,
                group.properties | node.properties,
                () if role else (*group.unknown, (node, kind or name)),
            )
            if role != IGNORE:
                yield from self._layers(layer) if form == "group" else [layer]

    # Objects

    def _read_object(self, own: Node, layer: _Layer) -> None:
        node, tile, properties = self._completed(own)
        self._documents.spend("custom properties", len(layer.properties) + len(properties), node)
        kind = node.kind or (tile.node.kind if tile else "")
        if "text" in node.fields and not kind:
            return
        shape, collisions = self._shapes(node, tile, layer.offset)
        role = self._roles.of(kind) or ticked(properties) or layer.role or self._roles.of(node.text("name"))
        properties = layer.properties | properties
        if role == ACTOR:
            role = self._kind_of_actor(node, kind or node.text("name"))
        elif kind and not self._roles.of(kind):
            self._refuse_typo(node, kind, role)
            # A game draws no point, so it is no decoration.
            if shape.is_point and role not in (SPAWN, IGNORE):
                raise node.error(
                    f"unknown kind of actor {brief(kind)}; write a @placeable for it, and {_GIVE_IT}. "
                    "A spawn point has the class 'spawn', and a layer of the class 'ignore' is not read"
                )
        if role is None and not collisions:
            self._refuse_near_miss(layer)
            if any(str(it) in self._effects for key, it in properties.items() if key.casefold() == "effect"):
                raise node.error("it has an effect, but is no zone; give it the class 'zone'")
        elif role is None or role == WALL:
            if shape.is_point and self._roles.of(kind):
                raise node.error("a wall needs a size, and this is a point")
            for wall in collisions or [shape]:
                self._add_wall(wall, node)
        elif role == ZONE:
            self._add_zone(node, shape, kind, properties)
        elif role != IGNORE:
            self._add_place(node, shape, role, kind, properties)

    def _completed(self, own: Node) -> tuple[Node, Tile | None, dict[str, Any]]:
        """An object with what it takes from its template, its tile, and the properties of all three."""
        node, numbering, properties = own, self._root, own.properties
        if "template" in own.fields:
            file = self._documents.follow(own, "template", "template")
            if file not in self._templates:
                if "object" not in file.fields:
                    raise file.error("this template holds no object")
                self._tilesets.add(file, [file.child("tileset")] if "tileset" in file.fields else [])
                self._templates[file] = file.child("object")
            template = self._templates[file]
            self._documents.spend("custom properties", len(template.properties), own)
            keys = _INHERITED if own.fields.keys() & FORMS else _INHERITED + FORMS
            fields = {key: template.fields[key] for key in keys if key in template.fields} | own.fields
            label = f"{own.label}, from the template {brief(own.text('template'))}"
            node = Node(fields | {"class": own.kind or template.kind}, own.path, label, own.line)
            numbering, properties = (
                self._root if "gid" in own.fields else file,
                template.properties | properties,
            )
        if not (gid := node.whole("gid", 0)):
            return node, None, properties
        tile = self._tilesets.tile(numbering, gid, node)
        return node, tile, tile.node.properties | properties

    def _shapes(self, node: Node, tile: Tile | None, offset: Point) -> tuple[Shape, list[Shape]]:
        """An object's outline, and its tile's collision shapes."""
        place = placing(node, offset)
        if tile is None:
            return shape_of(node, self._documents).moved(place), []
        size = (node.number("width", 0) or tile.size[0], node.number("height", 0) or tile.size[1])
        whole, collisions = self._drawn(tile, size, tile.anchor)
        return whole.moved(place), [it.moved(place) for it in collisions]

    def _drawn(self, tile: Tile, size: Point, anchor: Point) -> tuple[Shape, list[Shape]]:
        draw, collisions = tile.drawing(size, anchor), []
        for own in tile.collisions:
            node = self._completed(own)[0] if "template" in own.fields else own
            shape, role = shape_of(node, self._documents), self._roles.of(node.kind)
            if role not in (None, WALL, IGNORE):
                raise node.error(f"a tile's collision shape is a wall, so it cannot be {brief(node.kind)}")
            if role != IGNORE and not shape.is_point:
                collisions.append(shape.moved(placing(node, (0.0, 0.0))).moved(draw))
        return Shape(corners((0.0, 0.0, *tile.size)), True).moved(draw), collisions

    def _add_wall(self, shape: Shape, node: Node) -> None:
        shape = self._in_units(shape, node)
        if (box := shape.box) is not None:
            self._boxes.append(box)
        elif shape.is_area:
            self._polygons.append(shape.points)
        elif not shape.is_point:  # a stray click leaves one, and Tiled hardly shows it
            self._lines.append(shape.points)

    def _add_zone(self, node: Node, shape: Shape, kind: str, properties: dict[str, Any]) -> None:
        self._documents.spend("zones", 1, node)
        if not (shape := self._in_units(shape, node)).is_area:
            raise node.error("a zone needs an area: draw a rectangle, an ellipse or a polygon")
        named = {key.casefold(): it for key, it in properties.items()}
        if "effect" not in named and (typos := nearest("effect", properties, cutoff=0.8)):
            raise node.error(f"unknown property {brief(typos[0])}; did you mean 'effect'?")
        effect = self._effect(node, named.get("effect", ""))
        name = (
            node.text("name") or ("" if self._roles.of(kind) else kind) or (effect.name if effect else "zone")
        )
        self._zones.append(Zone(name, shape.points, effect))

    def _effect(self, node: Node, name: object) -> Effect | None:
        if not isinstance(name, str):
            raise node.error(f"the property `effect` is an effect's name, not {brief(name)}")
        name = composed(name)
        if not name.strip() or name in self._effects:
            return self._effects.get(name)
        alike = [it for key, it in self._effects.items() if key.casefold() == name.strip().casefold()]
        if len(alike) != 1:
            hint = suggest(name[:100], self._effects) or f"; {_GIVE_IT}"
            raise node.error(f"unknown effect {brief(name)}{hint}")
        return alike[0]

    def _add_place(self, node: Node, shape: Shape, role: Role, kind: str, properties: dict[str, Any]) -> None:
        self._documents.spend("spawn points" if role == SPAWN else "actors", 1, node)
        position, name = self._in_units(shape, node).centre, node.text("name")
        if role == SPAWN:
            self._spawns.append(
                (Spawn(name or ("" if self._roles.of(kind) else kind) or "start", position), node)
            )
        else:
            name = name or f"{role.kind}_{node.whole('id', len(self._actors) + 1)}"
            self._actors.append(Placed(role.kind, position, name, properties))

    def _in_units(self, shape: Shape, node: Node) -> Shape:
        points = tuple([(x / self._unit, y / self._unit) for x, y in shape.points])
        if max([abs(part) for point in points for part in point]) > FARTHEST:
            raise node.error(f"this is farther than {FARTHEST:,.0f} units from the origin")
        return Shape(points, shape.is_closed)

    # Names that may be mistakes

    def _kind_of_actor(self, node: Node, kind: str) -> Role:
        if not kind:
            raise node.error("an actor needs its kind as its class")
        if (role := self._roles.of(kind)) is None or not role.kind:
            hint = suggest(kind[:100], self._spawners) or f"; write a @placeable for it, and {_GIVE_IT}"
            raise node.error(f"unknown kind of actor {brief(kind)}{hint}")
        return role

    def _refuse_typo(self, node: Node, kind: str, role: Role | None, only_walls: bool = False) -> None:
        """A class of no meaning is let be, unless it is nearly one that would give another role."""
        if (near := self._roles.near(kind, only_walls)) and self._roles.of(near) != role:
            raise node.error(f"unknown class {brief(kind)}; did you mean {near!r}? If not, rename it")

    def _refuse_near_miss(self, layer: _Layer, only_walls: bool = False) -> None:
        for node, name in layer.unknown:
            if near := self._roles.near(name, only_walls):
                raise node.error(
                    f"did you mean {near!r} by {brief(name)}? Make that its name or its class, "
                    "or if it is decoration, give it a class such as 'art'"
                )

    # Tile layers

    def _read_tiles(self, layer: _Layer) -> None:
        stamps: dict[int, _Stamp | None] = {0: None}
        is_infinite = self._root.fields.get("infinite") in (True, "1")
        runs: list[tuple[_Stamp, int, int, int]] = []
        for grid in grids_of(layer.node, is_infinite, self._documents):
            fresh = sorted(set(grid.gids) - stamps.keys())
            self._documents.spend("different tiles", len(fresh), layer.node)
            stamps |= {gid: self._stamp(gid, layer) for gid in fresh}
            for stamp, column, row, count in _runs(grid, stamps):
                cost = 4 * len(stamp.bands) + count * sum(len(it.points) for it in stamp.shapes)
                self._documents.spend("corners of shapes", cost, layer.node)
                runs.append((stamp, column, row, count))
        for run in runs:  # only now, so that a layer over the limit is refused before this work
            self._add_run(layer, *run)

    def _stamp(self, gid: int, layer: _Layer) -> _Stamp | None:
        tile = self._tilesets.tile(self._root, gid, layer.node)
        self._documents.spend("custom properties", len(tile.node.properties), layer.node)
        own = self._roles.of(tile.node.kind) or ticked(tile.node.properties)
        # A layer of tiles that is named for a kind of actor, as "Torches" may be, is only a picture.
        role = own or (None if layer.role and layer.role.kind else layer.role)
        if role not in (None, WALL, IGNORE):
            raise layer.node.error(
                f"a tile layer gives only walls, not {brief(tile.node.kind) if own else 'what this one is named for'}; "
                "use an object layer, or give this one the class 'ignore'"
            )
        size = self._cell if tile.tileset.text("tilerendersize") == "grid" else tile.size
        whole, shapes = self._drawn(tile, size, (0.0, 1.0))
        if role is None and not shapes:
            self._refuse_near_miss(layer, only_walls=True)
            self._refuse_typo(tile.node, tile.node.kind, None, only_walls=True)
        if role == IGNORE or not (role or shapes):
            return None
        bands = {it: box for it in shapes or [whole] if (box := it.box) and box[2] - box[0] >= self._cell[0]}
        return _Stamp(tuple(bands.values()), tuple(it for it in shapes or [whole] if it not in bands))

    def _add_run(self, layer: _Layer, stamp: _Stamp, column: int, row: int, count: int) -> None:
        (width, height), node = self._cell, layer.node
        x, y = layer.offset[0] + column * width, layer.offset[1] + (row + 1) * height
        for left, top, right, bottom in stamp.bands:
            band = Shape(corners((left, top, right + (count - 1) * width, bottom)), True)
            self._add_wall(band.shifted(x, y), node)
        for shape in stamp.shapes:
            for index in range(count):
                self._add_wall(shape.shifted(x + index * width, y), node)


def _runs(grid: Grid, stamps: Mapping[int, _Stamp | None]) -> Iterator[tuple[_Stamp, int, int, int]]:
    """Each stretch of a row whose tiles have the same walls: those, its column, its row and its length."""
    end = 0
    for stamp, cells in groupby(map(stamps.__getitem__, grid.gids)):
        start, end = end, end + len(list(cells))
        while stamp is not None and start < end:
            row, column = divmod(start, grid.width)
            count = min(end - start, grid.width - column)
            yield stamp, grid.column + column, grid.row + row, count
            start += count
