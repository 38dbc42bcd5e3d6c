"""Gathering tags and redirects, from any number of files, into one registry."""

from __future__ import annotations

import os
from graphlib import CycleError, TopologicalSorter

import attrs

from gas._base.errors import DefinitionError, FileError
from gas._definitions.tag import Tag
from gas._definitions.tag_registry import TagRegistry
from gas.unreal.files import StrPath, as_path, is_ini, parse_sheet, read, read_config_folder
from gas.unreal.ini import REDIRECTS, has_tag_section, parse_ini

_SETTINGS = "/script/gameplaytags.gameplaytagssettings"


def load_tags(path: StrPath, *more: StrPath) -> TagRegistry:
    """Read Unreal's tag .ini files, tag tables (CSV or JSON) and `Config` folders, in order, into one registry."""
    lists = _Lists()
    for source in map(as_path, (path, *more)):
        if os.path.isdir(source):
            found = [lists.add_ini(file, text) for file, text in read_config_folder(source)]
            if not any(found):
                raise FileError(source, "no .ini file in this folder has a [/Script/GameplayTags...] section")
        elif not is_ini(source, text := read(source)):
            lists.add_table(source, text)
        elif not lists.add_ini(source, text):
            raise FileError(source, "this file has no [/Script/GameplayTags...] section, and lists no tags")
    return lists.registry()


@attrs.frozen
class _Listed:
    """A tag that a file lists, or with `renamed_to` a redirect."""

    path: str
    line: int
    tag: Tag
    comment: str = ""
    renamed_to: Tag | None = None

    @property
    def new_key(self) -> str | None:
        return None if self.renamed_to is None else self.renamed_to.key


class _Lists:
    """The lists that files add to and remove from.

    The project's settings are one list, which later files amend. Any other file's list is its own, so
    that a plugin which clears its list does not clear the game's.
    """

    def __init__(self) -> None:
        self._lists: dict[tuple[str, ...], dict[str, list[_Listed]]] = {}
        """For each file, section and setting: its entries, by the key of their tag."""

    def add_ini(self, path: str, text: str) -> bool:
        """Apply a file's entries, and say whether it is about tags at all."""
        entries = list(parse_ini(path, text))
        for entry in entries:
            owner = "" if entry.section == _SETTINGS else path
            listed = self._lists.setdefault((owner, entry.section, entry.key), {})
            if entry.operator == "!":
                listed.clear()
                continue
            tag = _tag(path, entry.subject, entry.line)
            if entry.key == REDIRECTS:
                item = _Listed(path, entry.line, tag, renamed_to=_tag(path, entry.detail, entry.line))
            else:
                item = _Listed(path, entry.line, tag, entry.detail)
            if entry.operator == "-":
                listed[tag.key] = [kept for kept in listed.get(tag.key, ()) if kept.new_key != item.new_key]
            else:
                listed.setdefault(tag.key, []).append(item)
        return bool(entries) or has_tag_section(text)

    def add_table(self, path: str, text: str) -> None:
        listed = self._lists.setdefault((path,), {})
        for row in parse_sheet(path, text, ("Tag", "DevComment")).rows:
            cell, comment = row.require("Tag"), row.cell("DevComment")
            tag = _tag(path, cell.read(path), cell.line)
            item = _Listed(path, cell.line, tag, comment.read(path) if comment else "")
            listed.setdefault(tag.key, []).append(item)

    def registry(self) -> TagRegistry:
        items = [item for listed in self._lists.values() for same in listed.values() for item in same]
        return TagRegistry(
            [item.tag for item in items if item.renamed_to is None],
            redirects=_redirects(items),
            comments={item.tag: item.comment for item in reversed(items) if item.comment},
        )


def _tag(path: str, name: str, line: int) -> Tag:
    try:
        return Tag(name)
    except DefinitionError as error:
        raise FileError(path, str(error), line) from None


def _redirects(items: list[_Listed]) -> dict[str, str]:
    """Refuse conflicts and loops here, where the line of each redirect is still known."""
    first: dict[str, _Listed] = {}
    redirects: dict[str, str] = {}
    for item in items:
        if item.renamed_to is None:
            continue
        earlier = first.setdefault(item.tag.key, item)
        if earlier.new_key != item.new_key:
            cause = f"{item.tag!r} is already redirected to {earlier.renamed_to!r}"
            raise FileError(item.path, f"{cause}, at {earlier.path}:{earlier.line}", item.line)
        redirects[item.tag] = item.renamed_to
    try:
        TopologicalSorter(
            {old: [item.new_key] for old, item in first.items() if old != item.new_key}
        ).prepare()
    except CycleError as cycle:
        loop = [first[key].tag for key in cycle.args[1][::-1]]
        last = max((first[tag.key] for tag in loop), key=lambda item: item.line)
        shown = loop if len(loop) <= 8 else [*loop[:6], "...", loop[-1]]
        raise FileError(last.path, "tag redirects form a loop: " + " -> ".join(shown), last.line) from None
    return redirects
