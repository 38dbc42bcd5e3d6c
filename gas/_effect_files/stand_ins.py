"""Tables that are written otherwise than the Python that they stand for. A class's docstring is shown by editors."""

from __future__ import annotations

import attrs

from gas._base.curves import Curve, Interpolation
from gas._base.errors import DefinitionError, suggest
from gas._definitions import tag_query
from gas._definitions.attributes import Attribute
from gas._definitions.formula import Op
from gas._definitions.magnitudes import FromAttribute, Magnitude
from gas._definitions.modifiers import Execution
from gas._definitions.tag import Tag
from gas._definitions.tag_query import TagQuery
from gas._effect_files.names import Names
from gas.files.places import Place


class StandIn:
    def resolve(self, names: Names) -> object:
        """What it stands for."""
        raise NotImplementedError


@attrs.frozen
class InlineCurve(StandIn):
    """A value for each level, as pairs of level and value."""

    curve: tuple[tuple[float, float], ...]
    interpolation: Interpolation = "linear"
    coefficient: float = 1

    def resolve(self, names: Names) -> Curve:
        return Curve(self.curve, self.interpolation) * self.coefficient


@attrs.frozen
class CurveRow(StandIn):
    """A row of a curve table in CSV or JSON, which is found from this file's folder."""

    place: Place
    table: str
    row: str
    interpolation: Interpolation = "linear"
    coefficient: float = 1

    def resolve(self, names: Names) -> Curve:
        curves = names.curves(self.table, self.interpolation, self.place / "table")
        with self.place / "row":
            return curves[self.row] * self.coefficient


@attrs.frozen
class Query(StandIn):
    """A question about tags. If it has several lists, each must hold."""

    all_of: tuple[Tag | Query, ...] | None = None
    any_of: tuple[Tag | Query, ...] | None = None
    none_of: tuple[Tag | Query, ...] | None = None
    exact: bool = False

    def resolve(self, names: Names) -> TagQuery:
        lists = {mode: getattr(self, mode) for mode in ("all_of", "any_of", "none_of")}
        parts: list[TagQuery] = [
            getattr(tag_query, mode)(*terms, exact=self.exact)
            for mode, terms in lists.items()
            if terms is not None
        ]
        if not parts:
            raise DefinitionError("a query needs one of the keys " + ", ".join(lists))
        return parts[0] if len(parts) == 1 else tag_query.all_of(*parts)


@attrs.frozen
class Adjustment:
    """A modifier of one capture, which only this execution sees."""

    place: Place
    capture: Attribute | FromAttribute
    op: Op
    magnitude: Magnitude

    def applied_to(self, execution: Execution) -> Execution:
        captures, place = execution.captures, self.place / "capture"
        meant = [it for it in dict.fromkeys(captures) if self.capture in (it, it.attribute)]
        if len(meant) > 1:
            raise place.error(
                f"the execution captures {self.capture} more than once; write that capture's table"
            )
        if not meant and isinstance(self.capture, Attribute):
            hint = suggest(self.capture.name, (it.attribute.name for it in captures))
            raise place.error(f"the execution does not capture {self.capture}{hint}")
        if not meant:
            raise place.error(
                f"the execution has no such capture; it has {', '.join(map(str, captures)) or 'none'}"
            )
        return execution.adjusted(meant[0], self.op, self.magnitude)
