"""From a loaded game to its graph."""

from __future__ import annotations

import contextlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import partial
from pathlib import Path
from typing import Any

import attrs

from gas._base.errors import DefinitionError
from gas._core.abilities.ability import Ability
from gas._core.abilities.sets import AbilitySet
from gas._core.catalog import Catalog
from gas._core.cues.handlers import CueHandlers
from gas._core.scenery import Scenery
from gas._definitions.attributes import AttributeSet, Member
from gas._definitions.effect import Effect
from gas._definitions.relations import RELATED, Relation
from gas._definitions.rules import OVERRIDABLE
from gas._definitions.tag import Tag
from gas._definitions.tag_registry import TagRegistry
from gas._definitions.visibility import Visibility
from gas.graph import tables
from gas.graph.contents import Contents
from gas.graph.fields import Lines, terms_at
from gas.graph.graph import Graph
from gas.graph.model import Ask, Fact, Gap, Line, Link, Node, NodeKind, Offer, Role
from gas.graph.reading.reader import UNREADABLE, Reader
from gas.graph.reading.values import Arguments, Built, Items, Known, Unknown, Use, leaves
from gas.graph.sources import Source
from gas.net.server import Game


class Builder:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.graph = contents, Graph()
        self._reader, self._lines = Reader(contents), Lines(contents)
        self._nodes: dict[int, Node] = {}
        """By the `id` of a definition."""
        self._facts: dict[Fact, None] = {}
        self._gaps: dict[Gap, None] = {}
        self._registries: list[TagRegistry] = [it for it, _ in contents.all(TagRegistry)]
        self._written: dict[tuple[str, str, object], list[Line]] = defaultdict(list)
        """Where code spells an effect's field, by the effect's name, the field and the tag."""

    def add_game(self, scripts: Sequence[Source]) -> None:
        """Definitions are read first, so that what they call counts as theirs."""
        abilities, effects = self._name_abilities(), self._name("effect", self.contents.all(Effect))
        missiles = self._name("missile", self.contents.all(tables.Missile))
        read = [(node, self._read_ability(node, it)) for node, it in abilities.items()]
        read += [(node, self._read_functions(node, it, tables.EFFECT_CODE)) for node, it in effects.items()]
        self.graph.results = [
            (node, kind) for node, it in effects.items() for kind in self._results(node, it)
        ]
        self._add_hooks()
        modules = [(source, vars(it)) for it, source in self.contents.modules.items()]
        imported = [(it, self._reader.read_module(it, names)) for it, names in modules]
        for _, uses in imported:
            for use in (it for it in uses if it.effect is not None):
                tag = use.value.value if isinstance(use.value, Known) else None
                self._written[str(use.effect), use.via, tag if isinstance(tag, str) else None].append(
                    use.line
                )

        for node, ability in abilities.items():
            self.add_fields(node, ability, tables.ABILITY_FIELDS, partial(self._lines.of_field, ability))
        self._add_relations(abilities)
        for node, effect in effects.items():
            self.graph.nodes[node] = self._line_in_effect(node, effect, "Effect", None)
            self.add_fields(node, effect, tables.EFFECT_FIELDS, partial(self._line_in_effect, node, effect))
        for node, missile in missiles.items():
            self.add_fields(node, missile, tables.MISSILE_FIELDS, partial(self._line_in_missile, node))
        self._add_settings()
        self._add_set_defaults()

        for node, uses in read:
            self._add_uses(node, self.graph.nodes[node], uses)
        offered = {it.subject for it in self._facts if isinstance(it.role, Offer)}
        for source, uses in imported:
            self._add_module(source, [it for it in uses if not self._is_loaded(it, offered)])
        for script in scripts:
            self._add_module(script, self._reader.read_module(script, {}))
        for name, line, uses in self._reader.read_the_rest():
            self._add_uses(Node("code", name), line, uses)

    def _add_relations(self, abilities: dict[Node, type[Ability]]) -> None:
        """A row's fields count as those of each ability that it is for."""
        rows = {row: line for it, line in self.contents.all(Catalog) for row in it._relations}
        rows.update(self.contents.all(Relation))
        fields = [it for it in tables.ABILITY_FIELDS if it.path in RELATED]
        for row, line in rows.items():
            for tag in row.tags:
                where = self._lines.spelt(tag, line)
                self.add(Node("code", "relations"), Ask(tables.OF_ABILITY, None), tag, where, "tags")
            for node, ability in abilities.items():
                if row._covers(ability._rules.tags):
                    self.add_fields(node, row, fields, lambda _, tag, line=line: self._lines.spelt(tag, line))  # type: ignore[misc]

    def finish(self) -> Graph:
        self.graph.facts, self.graph.gaps = list(self._facts), list(self._gaps)
        self.graph.unknown_effects = self._reader.unknown_effects
        return self.graph

    def add(self, owner: Node, role: Role, subject: object, line: Line, via: str, **more: Any) -> None:
        """Add a fact, if the subject is of the kind that the role takes."""
        found = self._node_of(subject) if isinstance(role, Link) else self._tag_of(subject)
        if isinstance(found, Node):
            role = tables.BY_SUBJECT.get((role, found.kind), role)
        if found is not None:
            self.graph.nodes.setdefault(owner, line)
            self._facts[Fact(owner, role, found, line, via, **more)] = None

    def add_fields(
        self, node: Node, holder: object, fields: Iterable[tables.Field], locate: Callable[[str, Any], Line]
    ) -> None:
        for path, role, only in fields:
            field = path.partition(".")[0]
            for value, negated, exact, query in (
                terms_at(holder, path, only) if getattr(holder, field) else ()
            ):
                is_prompt = field not in tables.DELAYED_FIELDS
                more = {"at_once": is_prompt, "negated": negated, "exact": exact, "query": query}
                self.add(node, role, value, locate(field, value), field.lstrip("_"), **more)

    # Names

    def _name_abilities(self) -> dict[Node, type[Ability]]:
        lines = {it: self._lines.of_class(it) for it in self.contents.abilities}
        named = self._name("ability", list(lines.items()))
        given = {it.ability for each, _ in self.contents.all(AbilitySet) for it in each.abilities}
        for node, ability in named.items():
            for base in ability.__mro__[1:]:
                if id(base) in self._nodes and base not in given and _is_only_a_base(base):
                    self.graph.bases.setdefault(self._nodes[id(base)], []).append(node)
        return named

    def _name(self, kind: NodeKind, found: list[tuple[Any, Line]]) -> dict[Node, Any]:
        """Of two that share a name, the one in the game's catalog or its own files keeps it."""
        served = {id(it) for game, _ in self.contents.all(Game) for it in game.catalog}
        named: dict[Node, Any] = {}
        own = self.contents.own_files
        for definition, line in sorted(
            found, key=lambda it: (id(it[0]) not in served, it[1].file not in own)
        ):
            node, number = Node(kind, definition.name), len(named)
            if not _is_same(named.get(node, definition), definition):
                node = Node(kind, f"{definition.name} ({Path(line.file).name})")
            if not _is_same(named.get(node, definition), definition):
                node = Node(kind, f"{definition.name} ({Path(line.file).name}, {number})")
            named.setdefault(node, definition)
            self.graph.nodes.setdefault(node, line)
            self._nodes[id(definition)] = node
        self.graph.definitions |= named
        return named

    def _node_of(self, subject: object) -> Node | None:
        if isinstance(subject, Node):
            return subject
        if isinstance(subject, Member):
            return Node("attribute", subject.name)
        if id(subject) in self._nodes:
            return self._nodes[id(subject)]
        if isinstance(subject, Effect) or (isinstance(subject, type) and issubclass(subject, Ability)):
            # A scenario loads its own copy of the game.
            return Node("effect" if isinstance(subject, Effect) else "ability", subject.name)
        return None

    def _tag_of(self, subject: object) -> Tag | None:
        """As a world would know it: an old name follows its redirect."""
        if not isinstance(subject, str):
            return None
        for registry in self._registries:
            with contextlib.suppress(DefinitionError):
                if subject in registry or subject.casefold() in registry._redirects:
                    return registry.resolve(subject)
        try:
            return Tag(subject)
        except DefinitionError:
            return None

    def _line_in_effect(self, node: Node, effect: Effect, field: str, value: object) -> Line:
        if effect.place is not None:
            return self._lines.in_file(effect.place / field, value)
        near = self.graph.nodes[node]
        lines = self._written.get((effect.name, field, value if isinstance(value, str) else None), [])
        return next((it for it in lines if it.file == near.file), lines[0] if lines else near)

    def _line_in_missile(self, node: Node, field: str, value: object) -> Line:
        return self._lines.spelt(value, self.graph.nodes[node])

    # Code

    def _read_ability(self, node: Node, ability: type[Ability]) -> list[Use]:
        uses = self._read_functions(node, ability, tables.ABILITY_CODE)
        for method in (*OVERRIDABLE, "__init__"):
            if getattr(ability, method) is not getattr(Ability, method):
                found = self._reader.read(method, self.graph.nodes[node], ability, Arguments()).uses
                uses += found if method == "activate" else [it._replace(when="as a callback") for it in found]
        return uses

    def _read_functions(self, node: Node, holder: object, paths: Iterable[str]) -> list[Use]:
        functions = (it.value for path in paths for it in terms_at(holder, path))
        return [use for it in functions for use in self._reader.read(it, self.graph.nodes[node]).uses]

    def _results(self, node: Node, effect: Effect) -> Iterator[type]:
        for execution in effect.executions:
            for value in leaves(self._reader.read(execution.function, self.graph.nodes[node]).result):
                kind = type(value.value) if isinstance(value, Known) else getattr(value, "kind", None)
                if kind in self.contents.classes and (attrs.has(kind) or issubclass(kind, Enum)):
                    yield kind

    def _add_hooks(self) -> None:
        for kind in (it for it in self.contents.classes if issubclass(it, AttributeSet)):
            for hook, role in tables.HOOK_RESULTS.items():
                homes = [it for it in kind.__mro__ if hook in vars(it)]
                if len(homes) > 1 and homes[-1].__module__.startswith("gas."):
                    line = self._lines.of_class(kind)
                    uses, result = self._reader.read(hook, line, of=kind)
                    result = tuple(it for it in result if it != Items(()))  # `return []` hides no tag
                    given = (Use(role, it, getattr(it, "line", None) or line, hook) for it in leaves(result))
                    self._add_uses(Node("code", f"{homes[0].__name__}.{hook}"), line, [*uses, *given])

    def _add_settings(self) -> None:
        """What catalogs, cue handlers, visibility, levels and maps say. The first two keep their tags in lower case."""
        spelt = {it.casefold(): it for source in self.contents.sources.values() for it in source.strings}
        for catalog, line in self.contents.all(Catalog):
            for key in catalog._sendable:
                self.add(Node("code", "a client"), tables.SENDS, spelt.get(key, key), line, "sendable")
        for handlers, line in self.contents.all(CueHandlers):
            for key, handler in handlers._handlers.items():
                owner = Node("code", getattr(handler, "__name__", type(handler).__name__))
                self.add(owner, tables.HANDLES, spelt.get(key, key), line, "on")
        for rules, line in self.contents.all(Visibility):
            for field, role in tables.VISIBILITY_FIELDS.items():
                for tag in (it for it in getattr(rules, field) if isinstance(it, Tag)):
                    self.add(Node("code", "visibility"), role, tag, self._lines.spelt(tag, line), field)
        for scenery, line in self.contents.all(Scenery):
            owner, via = Node("code", f"a {scenery._noun}"), "zone" if scenery._noun == "map" else "volume"
            for effect in (it for it in scenery._definitions() if isinstance(it, Effect)):
                self.add(owner, tables.APPLIES, effect, line, via)
            for event in tables.SENT_BY_LEVELS:
                self.add(owner, tables.SENDS, event, line, via)

    def _add_set_defaults(self) -> None:
        """A default of gas's own is on no line of the game's, so lint does not ask the game to grant it."""
        ours = [it._body for it, _ in self.contents.all(Scenery)]
        for kind in (*ours, *(it for it in self.contents.classes if issubclass(it, AttributeSet))):
            for field, _, role, _ in tables.SETTINGS:
                if role is None or field not in vars(kind) or not _is_declared_by_gas(kind, field):
                    continue
                for tag in kind.members[field].default:
                    line = (
                        Line(inspect.getfile(kind), 1)
                        if kind in ours
                        else self._lines.of_field(kind, field, tag)
                    )
                    self.add(Node("code", kind.__name__), role, tag, line, field)

    def _is_loaded(self, use: Use, offered: set[Any]) -> bool:
        """Whether a use at import only made what the graph already has from the real definition."""
        if not use.defines or use.when == "as a callback":
            return False
        if use.effect is not None:
            return Node("effect", use.effect) in self.graph.definitions
        value = use.value.value if isinstance(use.value, Known) else None
        return not (isinstance(use.role, Offer) and isinstance(value, str)) or value in offered

    def _add_module(self, source: Source, uses: Iterable[Use]) -> None:
        self._add_uses(Node("code", Path(source.file).name), Line(source.file, 1), uses)

    def _add_uses(self, user: Node, where: Line, uses: Iterable[Use]) -> None:
        is_new = user not in self.graph.nodes
        for use in uses:
            owner, value = user if use.effect is None else Node("effect", use.effect), use.value
            if isinstance(value, Built):
                self.graph.nodes.setdefault(subject := Node("effect", value.name), use.line)
            if isinstance(value, Known | Built):
                more = {"origin": "source", "at_once": use.when == "at once", "sure": use.sure}
                if use.role is not None:
                    given = value.value if isinstance(value, Known) else subject
                    self.add(owner, use.role, given, use.line, use.via, **more)
            elif what := _unknown_in(use, owner):
                prefix = value.prefix if isinstance(value, Unknown) else ""
                role = use.role if use.role or use.via == UNREADABLE else tables.CALLS
                self._gaps[Gap(owner, role, use.line, what, prefix)] = None
                self.graph.nodes.setdefault(owner, use.line)
        if is_new and user in self.graph.nodes:
            self.graph.nodes[user] = where


def _unknown_in(use: Use, owner: Node) -> str | None:
    """The end of the sentence "could not tell ...", if it matters."""
    role = use.role
    if role is None:
        if use.via == UNREADABLE:
            return "what this does, as its source cannot be read"
        return None if owner.kind == "code" else f"what `{use.via}` calls"
    if role is tables.HANDLES:
        return "which cue it handles"
    if role.kind in (None, "has", "watches", "wakes", "modifies"):
        return None
    prefix = use.value.prefix if isinstance(use.value, Unknown) else ""
    subject = f"which {role.namespace.node}" if isinstance(role, Offer) else "what"
    return f"{subject} it {role.kind}" + (f", except that it starts with {prefix!r}" if prefix else "")


def _is_declared_by_gas(kind: type[AttributeSet], field: str) -> bool:
    return field in kind.members and kind.members[field]._original._declared_in.__module__.startswith("gas.")


def _is_only_a_base(ability: type[Ability]) -> bool:
    """With no body of its own, an ability is still of use if it commits an effect."""
    rules = ability._rules
    return ability.activate is Ability.activate and not rules.cost_effects and rules.cooldown is None


def _is_same(first: Any, second: Any) -> bool:
    """A file of effects that is loaded twice gives two copies."""
    if isinstance(first, Effect) and first.place and second.place:
        return bool(first.place.path.resolve() == second.place.path.resolve())
    return bool(first == second)
