"""The nodes, facts and edges of a graph."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import attrs

from gas._definitions.tag import Tag
from gas._definitions.tag_query import TagQuery

NodeKind: TypeAlias = Literal["ability", "effect", "missile", "code", "tag", "event", "cue", "attribute"]
"""`code` is a function outside any ability or effect, a module, a level or a scenario."""
Origin: TypeAlias = Literal["definition", "source", "run"]


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.path}:{self.number}"

    @property
    def path(self) -> str:
        """From the working folder, if the file is below it."""
        path, here = Path(self.file), Path.cwd().resolve()
        return (path.relative_to(here) if path.is_relative_to(here) else path).as_posix()


class Node(NamedTuple):
    kind: NodeKind
    name: str


@attrs.frozen(eq=False)
class Namespace:
    """Tags meet only within one of these: `blocks` asks about abilities' own tags, and never about an actor's."""

    node: NodeKind
    asking: str
    """The kind of edge from a definition to a tag that it asks about."""
    lacking: str
    """How to say that nothing offers a tag."""
    rule: str | None
    """The rule of `gas lint` that reports it."""


@attrs.frozen(eq=False)
class Link:
    """The subject is another definition, or an attribute."""

    kind: str


@attrs.frozen(eq=False)
class Offer:
    """The owner has, grants, sends or plays a tag. With no `kind` it has no edge of its own."""

    namespace: Namespace
    kind: str | None


@attrs.frozen(eq=False)
class Ask:
    """The owner asks about a tag, which joins it to all who offer that tag or a child of it."""

    namespace: Namespace
    kind: str | None
    """The kind of the joining edge, if it is worth one."""
    inward: bool = False
    """Whether that edge points at the owner."""
    negated: str | None = None
    """Its kind for a tag under `none_of`."""
    also: tuple[Namespace, ...] = ()
    """Others in which the tag may be offered instead."""


Role: TypeAlias = Link | Offer | Ask


class Fact(NamedTuple):
    owner: Node
    role: Role
    subject: Node | Tag
    line: Line
    via: str
    """The field or the method that says so."""
    origin: Origin = "definition"
    at_once: bool = False
    """Whether it happens as the ability starts or the effect is applied, with no wait before it."""
    sure: bool = True
    """False for a guess, such as a call that may be to another class's method. Lint blames no guess."""
    negated: bool = False
    exact: bool = False
    query: TagQuery | None = None

    @property
    def tag(self) -> Tag:
        assert isinstance(self.subject, Tag)
        return self.subject


class Gap(NamedTuple):
    """A place where the source does not tell what is applied, sent or called."""

    owner: Node
    role: Role | None
    """None if it could do anything."""
    line: Line
    what: str
    prefix: str = ""
    """How the tag starts, if that much is known."""


class Edge(NamedTuple):
    source: Node
    kind: str
    target: Node
    tag: Tag | None
    """The tag that joins two definitions."""
    fact: Fact
