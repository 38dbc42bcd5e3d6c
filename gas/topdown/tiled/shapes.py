"""The outlines of Tiled's objects, in pixels with y downwards."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from gas.topdown.solids import Polygon, bounds_of
from gas.topdown.tiled.documents import Documents, Node
from gas.topdown.walls import Point

FORMS = ("polygon", "polyline", "ellipse", "capsule", "point", "text")
"""An object with none of these keys is a rectangle."""

Box: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom."""


class Shape(NamedTuple):
    points: Polygon
    is_closed: bool

    def moved(self, move: Callable[[Point], Point]) -> Shape:
        """Rounded, so that a quarter turn is exact, and each machine's sine gives the same map."""
        points = (move(it) for it in self.points)
        return Shape(tuple([(round(x, 6), round(y, 6)) for x, y in points]), self.is_closed)

    def shifted(self, x: float, y: float) -> Shape:
        return self.moved(lambda it: (it[0] + x, it[1] + y))

    @property
    def is_point(self) -> bool:
        return len(set(self.points)) == 1

    @property
    def is_area(self) -> bool:
        return self.is_closed and len(set(self.points)) > 2

    @property
    def centre(self) -> Point:
        """Of a line, its start."""
        (left, top), (right, bottom) = bounds_of(self.points)
        return ((left + right) / 2, (top + bottom) / 2) if self.is_closed else self.points[0]

    @property
    def box(self) -> Box | None:
        """If it is a rectangle along the axes."""
        if not self.is_area or len(self.points) != 4:
            return None
        (left, top), (right, bottom) = bounds_of(self.points)
        is_box = set(self.points) == set(corners((left, top, right, bottom)))
        return (left, top, right, bottom) if is_box else None


def corners(box: Box) -> Polygon:
    left, top, right, bottom = box
    return (left, top), (right, top), (right, bottom), (left, bottom)


def shape_of(node: Node, documents: Documents) -> Shape:
    """An object's, from its own origin, before it is turned."""
    form = next((it for it in FORMS if node.fields.get(it, False) is not False), None)
    if form in ("polygon", "polyline"):
        points = _points(node, form, documents)
        is_loop = len(points) > 2 and points[0] == points[-1]
        return Shape(points[:-1] if is_loop and form == "polygon" else points, form == "polygon")
    width, height = (0.0, 0.0) if form == "point" else (node.number("width", 0), node.number("height", 0))
    if form in ("ellipse", "capsule") and width > 0 and height > 0:
        radii = (width / 2, height / 2) if form == "ellipse" else (min(width, height) / 2,) * 2
        points = tuple(_rounded(width, height, *radii))
    else:
        points = corners((0.0, 0.0, width, height))
    documents.spend("corners of shapes", len(points), node)
    return Shape(tuple(dict.fromkeys(points)), True)


def placing(node: Node, offset: Point) -> Callable[[Point], Point]:
    """From an object's own coordinates to its layer's, plus an offset. It turns clockwise about its origin."""
    x, y = node.number("x", 0) + offset[0], node.number("y", 0) + offset[1]
    angle = math.radians(node.number("rotation", 0))
    cos, sin = math.cos(angle), math.sin(angle)
    return lambda it: (x + it[0] * cos - it[1] * sin, y + it[0] * sin + it[1] * cos)


def joined(boxes: Iterable[Box]) -> list[Box]:
    """The same ground in fewer boxes: neighbours are joined into rows, and equal rows into blocks."""
    for _ in range(2):
        rows: list[Box] = []
        for top, bottom, left, right in sorted((it[1], it[3], it[0], it[2]) for it in boxes):
            # Each row is kept with its axes swapped, which the second pass undoes.
            if rows and (rows[-1][0], rows[-1][2]) == (top, bottom) and left <= rows[-1][3]:
                rows[-1] = (top, rows[-1][1], bottom, max(right, rows[-1][3]))
            else:
                rows.append((top, left, bottom, right))
        boxes = rows
    return rows


def _points(node: Node, key: str, documents: Documents) -> Polygon:
    if isinstance(text := node.fields[key], str):
        documents.spend("corners of shapes", len(pairs := text.split()) or 1, node)
        fields = (dict(zip("xy", pair.split(",", 1), strict=False)) for pair in pairs)
        points = [Node(it, node.path, node.label, node.line) for it in fields]
    else:
        documents.spend("corners of shapes", len(points := node.children(key)) or 1, node)
    return tuple((it.number("x"), it.number("y")) for it in points) or ((0.0, 0.0),)


def _rounded(width: float, height: float, across: float, down: float) -> Iterator[Point]:
    """A box whose corners have these radii. Up to a radius of 400 pixels, it is within half a pixel of the curve."""
    steps = max(3, min(16, math.ceil(math.pi / 4 * math.sqrt(max(across, down)))))
    for quarter, (x, y) in enumerate(corners((across, down, width - across, height - down))):
        for step in range(steps + 1):
            angle = (quarter + 2 + step / steps) * math.pi / 2
            yield round(x + across * math.cos(angle), 6), round(y + down * math.sin(angle), 6)
