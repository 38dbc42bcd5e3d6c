"""Attribute tables: data tables whose rows are Unreal's AttributeMetaData."""

from __future__ import annotations

from typing import TypeVar

import attrs

from gas._base.errors import FileError, UsageError, suggest
from gas._definitions.attributes import Attribute, AttributeSet
from gas.unreal.files import StrPath, as_path, parse_sheet, read
from gas.unreal.names import loose, quote
from gas.unreal.numbers import Numbers
from gas.unreal.sheet import Row
from gas.unreal.table import Table

SetT = TypeVar("SetT", bound=AttributeSet)


@attrs.frozen
class AttributeRow:
    """One row of an Unreal attribute table: an attribute's name and numbers.

    `min_value` and `max_value` clamp nothing. Unreal ignores them too, so tables often leave them at 0 and 1.
    """

    set_name: str
    attribute: str
    base_value: float
    min_value: float | None
    max_value: float | None
    line: int = attrs.field(eq=False)
    """The row's line in its file."""


class AttributeTable(Table[AttributeRow]):
    """An Unreal attribute table, from `load_attributes`: `AttributeRow`s by their name, `SetName.Attribute`."""

    def starting_values(self, attribute_set: type[SetT], *, name: str | None = None) -> SetT:
        """Give an instance of the set that holds the table's base values, to pass in `attributes=`.

        The rows are those of the class and the sets that it extends, or else those of the set called `name`.
        """
        if not (isinstance(attribute_set, type) and issubclass(attribute_set, AttributeSet)):
            raise UsageError(f"expected an attribute set's class, not {attribute_set!r}")
        if not isinstance(name, str | None):
            raise UsageError(f"expected the name that the set has in the table, not {name!r}")
        lineage = [base.__name__ for base in attribute_set.__mro__ if AttributeSet in base.__mro__[1:]]
        values: dict[str, float] = {}
        for set_name in reversed(lineage) if name is None else [name]:
            values |= self._values_for(attribute_set, set_name)
        if not values:
            wanted = attribute_set.__name__ if name is None else name
            hint = suggest(wanted, (row.set_name for row in self.values()))
            raise FileError(
                self.path, f"no row is for the set {wanted!r} (pass name= if it has another){hint}"
            )
        return attribute_set(**values)

    def _values_for(self, attribute_set: type[AttributeSet], set_name: str) -> dict[str, float]:
        members = attribute_set.members.values()
        attributes = {loose(member.field): member for member in members if isinstance(member, Attribute)}
        rows: dict[str, AttributeRow] = {}
        for row in self.values():
            if loose(row.set_name) != loose(set_name):
                continue
            attribute = attributes.get(loose(row.attribute))
            if attribute is None:
                hint = suggest(row.attribute, (known.field for known in attributes.values()))
                cause = f"{attribute_set.__name__} has no attribute for {quote(row.attribute)}{hint}"
            elif attribute.field in rows:
                cause = f"{attribute.name} already has a row, on line {rows[attribute.field].line}"
            elif attribute.meta and row.base_value:
                cause = f"{attribute.name} is a meta attribute, so its BaseValue must be 0"
            else:
                rows[attribute.field] = row
                continue
            raise FileError(self.path, cause, row.line)
        return {field: row.base_value for field, row in rows.items()}


def load_attributes(path: StrPath) -> AttributeTable:
    """Read an Unreal attribute table, exported as CSV or JSON. A mistake raises `FileError`."""
    path = as_path(path)
    sheet = parse_sheet(path, read(path), ("BaseValue", "MinValue", "MaxValue"))
    numbers = Numbers(sheet)
    return AttributeTable(path, {row.require_name(): _attribute_row(row, numbers) for row in sheet.rows})


def _attribute_row(row: Row, numbers: Numbers) -> AttributeRow:
    set_name, _, attribute = row.name.partition(".")
    if not set_name or not attribute:
        raise FileError(row.path, f"a row is named like 'SetName.Attribute', not {quote(row.name)}", row.line)
    base = numbers.value(row.require("BaseValue"))
    low, high = (numbers.value(cell) if cell else None for cell in map(row.cell, ("MinValue", "MaxValue")))
    return AttributeRow(set_name, attribute, base, low, high, row.line)
