"""Reading what an Unreal team already has: tag lists, curve tables and attribute tables."""

from gas.unreal.attributes import AttributeRow, AttributeTable, load_attributes
from gas.unreal.curves import load_curves
from gas.unreal.table import Table, UnknownRowError
from gas.unreal.tags import load_tags

__all__ = [
    "AttributeRow",
    "AttributeTable",
    "Table",
    "UnknownRowError",
    "load_attributes",
    "load_curves",
    "load_tags",
]
