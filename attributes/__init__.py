"""The shooter kit: the attribute sets and tags through which its features meet."""

from attributes.mobility import Mobility
from attributes.tags import Tags

__all__ = ["Mobility", "Tags"]
