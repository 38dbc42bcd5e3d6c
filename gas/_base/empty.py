"""One empty mapping for all to share."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

EMPTY: Mapping[Any, Any] = MappingProxyType({})
"""The first value of a table that most objects never fill. Its owner replaces it, rather than changing it."""
