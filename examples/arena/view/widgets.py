"""Text and rectangles on the window's canvas."""

from __future__ import annotations

from typing import Any, Literal

from panda3d import core

from .lettering import marked_up
from .meshes import Mesh, Node
from .palette import INK, WHITE, Colour, faded

_ALIGNMENTS: dict[str, Any] = {
    "left": core.TextNode.A_left,
    "centre": core.TextNode.A_center,
    "right": core.TextNode.A_right,
}


def short(name: str, most: int = 18) -> str:
    return name if len(name) <= most else f"{name[: most - 3]}..."


class Label:
    def __init__(
        self,
        parent: Node,
        x: float,
        y: float,
        size: float,
        align: Literal["left", "centre", "right"] = "left",
        colour: Colour = WHITE,
    ) -> None:
        self.lines: tuple[str, ...] = ()
        self._text = core.TextNode("label")
        self._text.set_align(_ALIGNMENTS[align])
        self._text.set_text_color(colour)
        self._text.set_shadow(0.05, 0.05)
        self._text.set_shadow_color(faded(INK, 0.8))
        self.node = parent.attach_new_node(self._text)
        self.node.set_pos(x, 0, y)
        self.node.set_scale(size)
        self._size = size

    def backed(self) -> Label:
        """With a dark card behind it, for text that has no panel."""
        self._text.set_card_color(faded(INK, 0.55))
        self._text.set_card_as_margin(0.35, 0.35, 0.05, 0.05)
        return self

    @property
    def height(self) -> float:
        return len(self.lines) * self._text.get_line_height() * self._size

    def write(self, *lines: str) -> None:
        if lines != self.lines:
            self.lines = lines
            show(self.node, any(lines))
            self._text.set_wtext("\n".join(map(marked_up, lines)))


class Panel:
    """A rectangle, from its lower left corner."""

    def __init__(self, parent: Node, colour: Colour) -> None:
        corners = ((0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1))
        self.node = Mesh().polygon(corners, [colour] * 4).node(parent)
        self.node.hide()

    def cover(self, x: float, y: float, width: float, height: float) -> None:
        show(self.node, width > 0.01 and height > 0.01)
        self.node.set_pos_hpr_scale((x, 0, y), (0, 0, 0), (max(width, 0.01), 1, max(height, 0.01)))


class Bar:
    def __init__(self, parent: Node, x: float, y: float, width: float, height: float, colour: Colour) -> None:
        self.node = parent.attach_new_node("bar")
        Panel(self.node, faded(INK, 0.6)).cover(x - 2, y - 2, width + 4, height + 4)
        self._fill, self._box = Panel(self.node, colour), (x, y, width, height)

    def fill(self, part: float) -> None:
        x, y, width, height = self._box
        self._fill.cover(x, y, width * min(1.0, part), height)


def show(node: Node, visible: object) -> None:
    (node.show if visible else node.hide)()
