"""Tiled's files as nodes. XML is first laid out as Tiled's JSON is, so that one reader serves both."""

from __future__ import annotations

import json
import os
import unicodedata
from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any
from xml.parsers import expat

from gas._base.errors import FileError
from gas.files.text import read_text

MAX_DEPTH = 64
LIMITS = {
    "files": 1_000,
    "bytes of text": 2**24,
    "elements": 300_000,
    "tiles": 2**23,
    "different tiles": 50_000,
    "corners of shapes": 400_000,
    "objects": 50_000,
    "solids": 25_000,
    "custom properties": 500_000,
    "zones": 2_000,
    "spawn points": 2_000,
    "actors": 10_000,
}
"""For a map with its tilesets and templates. What a template or a tile holds counts at each use."""
_LARGEST = 2**32
_LINE = object()
"""The key of an element's line. No file can spell it."""
_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "group": "group", "imagelayer": "imagelayer"}


class Node:
    """A map, a layer, an object or the like. Each look-up checks its value, and blames this place for a bad one."""

    def __init__(self, fields: Any, path: Path, label: str = "", line: int | None = None) -> None:
        self.path, self.label, self.line = path, label, line
        if not isinstance(fields, dict):
            raise self.error(f"expected a table of keys, not {brief(fields)}")
        self.fields: dict[Any, Any] = fields
        self.line = fields.get(_LINE, line)

    def error(self, cause: str) -> FileError:
        return FileError(self.path, f"{self.label}: {cause}" if self.label else cause, self.line)

    def text(self, key: str, default: str = "") -> str:
        if not isinstance(value := self.fields.get(key, default), str):
            raise self.error(f"`{key}` must be text, not {brief(value)}")
        return composed(value)

    def number(self, key: str, default: float | None = None) -> float:
        if key not in self.fields and default is None:
            raise self.error(f"`{key}` is missing")
        value: Any = self.fields.get(key, default)
        try:
            if not isinstance(value, bool) and abs(number := float(value)) < _LARGEST:
                return number
        except (TypeError, ValueError, OverflowError):
            pass
        raise self.error(f"`{key}` must be a number within {_LARGEST:,} of 0, not {brief(value)}")

    def whole(self, key: str, default: int | None = None, least: int = 0) -> int:
        if not (number := self.number(key, default)).is_integer() or number < least:
            raise self.error(f"`{key}` must be a whole number from {least} up, not {number:g}")
        return int(number)

    def child(self, key: str) -> Node:
        """An empty one, if there is none."""
        return Node(self.fields.get(key, {}), self.path, self.label, self.line)

    def children(self, key: str, what: str = "", by: str = "") -> list[Node]:
        """An error in one calls it `what`, with the value of its key `by`."""
        items = self.fields.get(key, [])
        if not isinstance(items, list):
            raise self.error(f"`{key}` must be a list, not {brief(items)}")
        nodes = [Node(it, self.path, self.label, self.line) for it in items]
        for node in nodes if what else ():
            name = node.fields.get(by, "")
            name = name if isinstance(name, str) and by == "id" and name.isdigit() else brief(name)
            node.label = f"{self.label}, " * bool(self.label) + what + f" {name[:60]}" * (by in node.fields)
        return nodes

    @property
    def kind(self) -> str:
        """The class of an object or a tile, which only Tiled 1.9 writes as `class`."""
        return self.text("class") or self.text("type")

    @cached_property
    def properties(self) -> dict[str, Any]:
        if isinstance(plain := self.fields.get("properties"), dict):  # JSON before Tiled 1.2
            return plain
        return {it.text("name"): it._value() for it in self.children("properties", "property", "name")}

    def _value(self) -> Any:
        kind, value = self.text("type"), self.fields.get("value", "")
        if kind == "float":
            return self.number("value", 0)
        if kind in ("int", "object"):
            return self.whole("value", 0, -_LARGEST)
        if kind == "bool":
            if str(value).casefold() not in ("true", "false", ""):
                raise self.error(f"expected true or false, not {brief(value)}")
            return str(value).casefold() == "true"
        if kind == "class" and not isinstance(value, dict):
            return self.properties
        if kind == "list":
            return [it._value() for it in self.children("value")] if value else []
        return value


def composed(text: str) -> str:
    """Accents joined to their letters, as a game's code has them. Text that has been through macOS may differ."""
    return unicodedata.normalize("NFC", text)


def brief(value: object) -> str:
    """Part of a file, to quote in a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a table"
    return text if len(text := repr(value)) <= 60 else text[:57] + "..."


class Documents:
    """The files of one map. Each is read once, and all that they cost is counted."""

    def __init__(self) -> None:
        self._roots: dict[Path, Node] = {}
        self._spent = Counter[str]()

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(self._roots)

    def spend(self, what: str, count: int, where: Node) -> None:
        self._spent[what] += count
        if self._spent[what] > LIMITS[what]:
            raise where.error(f"the map has more than the limit of {LIMITS[what]:,} {what}")

    def read(self, path: Path, kind: str) -> Node:
        """`kind` is "map", "tileset" or "template". What the file holds decides its format, not its suffix."""
        if (key := Path(os.path.abspath(path))) not in self._roots:
            text, whole = read_text(path, max_bytes=LIMITS["bytes of text"]), Node({}, path)
            self.spend("files", 1, whole)
            self.spend("bytes of text", len(text), whole)
            if text.lstrip().startswith("<"):
                self.spend("elements", text.count("<") - text.count("</"), whole)
                self._roots[key] = Node(_from_xml(text, path), path)
            elif text.lstrip().startswith("{"):
                self.spend("elements", text.count("{") + text.count("["), whole)
                self._roots[key] = Node(_from_json(text, path), path)
            else:
                found = f"it starts with {brief(text.split()[0])}" if text.strip() else "it is empty"
                raise whole.error(f"this is no {kind} of Tiled's, which is XML or JSON: {found}")
        root = self._roots[key]
        if (found := root.text("type", kind)) != kind:
            raise root.error(f"expected a {kind} of Tiled's, not {brief(found)}")
        return root

    def follow(self, node: Node, key: str, kind: str) -> Node:
        """The file that a node names, from the folder of its own."""
        name = node.text(key) and node.fields[key]  # as it is spelled, since a disk tells the two forms apart
        path = Path(os.path.normpath(node.path.parent / name.replace("\\", "/")))
        if not os.path.isfile(path):
            raise node.error(f"there is no {kind} at {name[:200]!r}")
        return self.read(path, kind)


def _from_json(text: str, path: Path) -> object:
    try:
        level = [root := json.loads(text)]
    except json.JSONDecodeError as error:
        raise FileError(path, f"not valid JSON at column {error.colno}: {error.msg}", error.lineno) from None
    except ValueError:
        raise FileError(path, "a number has too many digits") from None
    except RecursionError:
        raise FileError(path, "this is nested too deeply") from None
    for _ in range(2 * MAX_DEPTH):  # where XML has an element, JSON has a list and a table
        inside = (it.values() if type(it) is dict else it for it in level)
        level = [it for values in inside for it in values if type(it) in (dict, list)]
    if level:
        raise FileError(path, "this is nested too deeply")
    return root


_Element = tuple[str, dict[Any, Any]]


def _from_xml(text: str, path: Path) -> object:
    parser = expat.ParserCreate()
    done: list[_Element] = []
    unclosed: list[tuple[dict[Any, Any], list[_Element], list[str]]] = [({}, done, [])]

    def start(tag: str, fields: dict[Any, Any]) -> None:
        if len(unclosed) > MAX_DEPTH:
            raise FileError(path, "this is nested too deeply", parser.CurrentLineNumber)
        unclosed.append(({**fields, _LINE: parser.CurrentLineNumber}, [], []))

    def end(tag: str) -> None:
        fields, children, pieces = unclosed.pop()
        unclosed[-1][1].append((tag, fields | _contents(tag, children, "".join(pieces))))

    def doctype(name: str, system: str | None, public: str | None, has_declarations: bool) -> None:
        if has_declarations:  # entities could expand without bound
            cause = "Tiled declares no XML entities, and they are not read"
            raise FileError(path, cause, parser.CurrentLineNumber)

    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = lambda piece: unclosed[-1][2].append(piece)
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"not valid XML at column {error.offset + 1}: {expat.ErrorString(error.code)}"
        raise FileError(path, cause, error.lineno) from None
    tag, root = done[0]
    return root | {"type": tag}


def _contents(tag: str, children: list[_Element], text: str) -> dict[str, Any]:
    """An element's children and text, under the keys that JSON has for them."""
    found: dict[str, Any] = {}
    if tag in ("data", "chunk"):
        chunks = [it for name, it in children if name == "chunk"]
        tiles = [it.get("gid", 0) for name, it in children if name == "tile"]
        return {"chunks": chunks} if chunks else {"data": tiles or text}
    if tag in ("property", "item") and (text.strip() or (text and not children)):
        found["value"] = text
    lists: dict[str, list[object]] = {}
    for name, child in children:
        if name in _LAYERS and tag != "tile":
            lists.setdefault("layers", []).append(child | {"type": _LAYERS[name]})
        elif name in ("tileset", "tile", "object", "property", "item") and tag != "template":
            key = {"property": "properties", "item": "value"}.get(name, f"{name}s")
            lists.setdefault(key, []).append(child)
        elif name == "properties":
            found[name] = child.get(name, [])
        elif name == "data":
            found |= {key: it for key, it in child.items() if key is not _LINE}
        elif name == "image":
            found |= {f"image{key}": child[key] for key in ("width", "height") if key in child}
        elif name in ("polygon", "polyline"):
            found[name] = child.get("points", "")
        else:
            found[name] = child
    return found | lists
