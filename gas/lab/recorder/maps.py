"""The map that a recording names, and finding it again. It is imported only for a run with a map."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from gas._base.errors import FileError
from gas._core.catalog import Catalog
from gas._state.codec import expect, pack
from gas.lab.recorder import trust
from gas.lab.recorder.frames import MAX_FRAME_BYTES
from gas.topdown import Map, Spawn, Zone, load_map


def as_listed(map: Any, recording: str | PathLike[str], is_of_a_game: bool) -> dict[str, object]:
    """Its name and a digest, with its file. One that a scenario or a test may have made for itself is spelt out."""
    listed: dict[str, object] = {"name": map.name, "digest": _digest(map)}
    if map._files:
        ((_, listed["file"]),) = trust.as_listed([Path(os.path.realpath(map._files[0]))], recording)
        listed["unit"] = map._unit and float(map._unit)
    elif not (is_of_a_game or map.actors) and len(pack(layout := _layout(map))) < MAX_FRAME_BYTES // 2:
        listed["layout"] = layout
    return listed


def from_listed(
    listed: Any, recording: str | PathLike[str], held: Sequence[object], uses: Iterable[object]
) -> Map:
    """Prefer an unchanged map that the code has (`held`). If it has only another of that name, that has changed."""
    name, digest = expect(listed["name"], str), expect(listed["digest"], bytes)
    namesakes = [it for it in held if isinstance(it, Map) and it.name == name]
    if same := next((it for it in namesakes if _digest(it) == digest), None):
        return same
    if "file" in listed:
        return _read(expect(listed["file"], str), listed["unit"], digest, recording, uses)
    if namesakes:
        raise FileError(recording, f"its map has changed since it was recorded: {name[:80]!r}")
    if "layout" not in listed:
        raise FileError(recording, f"no loaded module holds its map {name[:80]!r} at its top level")
    return _rebuild(name, listed["layout"], Catalog(*uses), recording)


def _read(
    file: str, unit: float | None, digest: bytes, recording: str | PathLike[str], uses: Iterable[object]
) -> Map:
    (path,) = trust.from_listed([("file", file)], recording)
    if not os.path.isfile(path):
        raise FileError(recording, f"its map is not where it was: {path}")
    map = load_map(path, *uses, unit=unit)
    if _digest(map) != digest:
        raise FileError(recording, f"its map has changed since it was recorded: {path}")
    return map


def _layout(map: Map) -> tuple[object, ...]:
    """An effect goes by its name, so that a replay runs it as the code has it now."""
    zones = [(it.name, it.outline, it.effect and it.effect.name) for it in map.zones]
    return map.walls, map.solids, zones, [(it.name, it.position) for it in map.spawns]


def _rebuild(name: str, layout: Any, catalog: Catalog, recording: str | PathLike[str]) -> Map:
    def zone(name: str, outline: Any, effect: str | None) -> Zone:
        if effect is not None and expect(effect, str) not in catalog.names("effect"):
            raise FileError(recording, f"its map has the effect {effect[:80]!r}, and the code does not")
        return Zone(expect(name, str), outline, None if effect is None else catalog.find("effect", effect))

    walls, solids, zones, spawns = layout
    points = [Spawn(expect(it, str), position) for it, position in spawns]
    return Map(walls, solids=solids, zones=[zone(*it) for it in zones], spawns=points, name=name)


def _digest(map: Map) -> bytes:
    """Of what it holds, so that neither a file's layout nor its artwork counts."""
    actors = [
        (it.kind, it.position, it.name, sorted(it.properties.items(), key=lambda it: it[0]))
        for it in map.actors
    ]
    # A property that is no plain value may have an address in its `repr`, so only its name or its class counts.
    said = json.dumps([map.name, _layout(map), actors], skipkeys=True, default=_name_of)
    return hashlib.sha256(said.encode()).digest()[:16]


def _name_of(value: object) -> str:
    return str(getattr(value, "name", None) or getattr(value, "__name__", type(value).__name__))
