"""What every rule asks of a game: who offers a tag, what an unknown might explain, and what is waived."""

from __future__ import annotations

import functools
from collections import defaultdict
from typing import NamedTuple

from gas._definitions.tag import Tag
from gas.files import MAX_BYTES
from gas.files.text import read_text
from gas.graph.graph import Offers
from gas.graph.model import Gap, Line, Namespace, Offer, Role
from gas.graph.sources import Waivers
from gas.graph.survey import Survey
from gas.graph.tables import EVENT, HELD, OF_EFFECT, SENT_BY_LEVELS

UNKNOWN = "unknown"
"""Waived on a line that could not be read, it says that the line's tags are all in the game's data."""


class Finding(NamedTuple):
    line: Line
    rule: str
    message: str

    def __str__(self) -> str:
        return f"{self.line}: {self.message} [{self.rule}]"


class Evidence:
    def __init__(self, survey: Survey) -> None:
        self.graph, self.contents, self._together = survey.graph, survey.contents, survey.loaded_together
        self.offers = Offers(self.graph.facts)
        self.hiding: dict[Gap, None] = {}
        """The wholly unknown places that have kept a finding back."""
        self._waivers = functools.cache(self._read_waivers)
        self._constants: dict[str, list[Line]] = defaultdict(list)
        for source in self.contents.sources.values():
            for text, number in source.constants:
                self._constants[text.casefold()].append(Line(source.file, number))
        self._in_data = {it for text in self.contents.data for it in _parents_of(text)}
        self._from_data: set[Namespace | None] = set()
        self._starts: dict[tuple[Namespace | None, str], Gap] = {}
        self._parents: set[tuple[Namespace | None, str]] = set()
        self._unknown_roles: set[Role | None] = set()
        for gap in self.graph.gaps:
            self._take_in(gap)

    def is_own(self, line: Line) -> bool:
        return line.file in self.contents.own_files

    def are_apart(self, first: str, second: str) -> bool:
        """Whether two files are of different games: scenarios load each, and none loads both."""
        ours, theirs = ([it for it in self._together if file in it] for file in (first, second))
        return bool(ours and theirs) and not any(second in it for it in ours)

    def may_blame(self, line: Line, rule: str) -> bool:
        return self.is_own(line) and not self.is_waived(line, rule)

    def is_waived(self, line: Line, rule: str) -> bool:
        return self._waivers(line.file).cover(line.number, rule)

    def is_waived_everywhere(self, tag: Tag, rule: str) -> bool:
        """Whether the waiver is on a constant that names the tag."""
        return any(self.is_waived(it, rule) for it in self._constants.get(tag.key, ()))

    def may_be_unseen(self, role: Role) -> bool:
        """Whether some code does this to a definition that could not be told."""
        return not self._unknown_roles.isdisjoint((role, None))

    def may_be_offered(self, namespace: Namespace, tag: Tag, *, noting: bool = False) -> bool:
        """Whether a place that could not be read may grant or send this tag, or a child of it."""
        key = tag.key
        if namespace is EVENT and any(key in it.path for it in SENT_BY_LEVELS):
            return True
        if (namespace, key) in self._parents or (namespace in self._from_data and key in self._in_data):
            return True
        if any((namespace, key[:end]) in self._starts for end in range(1, len(key) + 1)):
            return True
        gap = self._starts.get((namespace, "")) or self._starts.get((None, ""))
        if gap is not None and noting:
            self.hiding[gap] = None
        return gap is not None

    def _take_in(self, gap: Gap) -> None:
        role, prefix = gap.role, gap.prefix.casefold()
        self._unknown_roles.add(role)
        if not isinstance(role, Offer | None):
            return
        namespace = None if role is None else role.namespace
        # What is granted by an effect that is built as the game runs is one of that effect's tags too.
        for each in (
            (namespace, OF_EFFECT) if namespace is HELD and gap.owner.kind == "effect" else (namespace,)
        ):
            if self.is_waived(gap.line, UNKNOWN):
                self._from_data.add(each)
            else:
                self._starts.setdefault((each, prefix), gap)
                self._parents.update((each, it) for it in _parents_of(prefix)[1:])

    def _read_waivers(self, file: str) -> Waivers:
        if source := self.contents.sources.get(file):
            return source.waivers
        return Waivers(read_text(file, max_bytes=MAX_BYTES) if file.lower().endswith(".toml") else "")


def _parents_of(text: str) -> list[str]:
    """The text, and then each part of it that ends before a dot."""
    levels = text.split(".", 32)
    return [".".join(levels[:end]) for end in range(len(levels), 0, -1)]
