"""A save's header, and how its body names definitions and actors."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from gas._base.errors import DataError, GasError, UsageError
from gas._core.catalog import Catalog, Kind
from gas._core.system import AbilitySystem
from gas._state.codec import MALFORMED, Codec, pack, unpack

MAGIC = b"gas-save"
VERSION = 2
MAX_BYTES = 16 * 2**20
MAX_WORLD_BYTES = 256 * 2**20
_HEADER = len(MAGIC) + 2 + 4
"""The magic, a version of two bytes, and a CRC-32 of the rest, which is msgpack."""


class SaveCodec(Codec):
    """It writes names in full, and reads a definition that the catalog has dropped as None."""

    def __init__(self, catalog: Catalog, actors: Callable[[Any], AbilitySystem | None]) -> None:
        super().__init__(catalog, actors)
        self._names: dict[int, str] = {}
        self._found: dict[tuple[Kind, object], Any] = {}

    def definition_out(self, definition: object) -> object:
        name = self._names.get(id(definition))  # what is being saved keeps the definition alive
        return name or self._names.setdefault(id(definition), self.catalog._admit(definition))

    def definition_in(self, kind: Kind, reference: object) -> Any:
        try:
            return self._found[kind, reference]
        except KeyError:
            name = self.catalog._present_name(kind, self.name_in(reference))
            return self._found.setdefault((kind, reference), name and self.catalog.find(kind, name))

    def if_known(self, kind: Kind, name: str) -> Any:
        """None if the catalog lacks it, for what a save can do without."""
        return self.catalog._named[kind].get(self.catalog._present_name(kind, name) or "")


def seal(parts: dict[str, Any], limit: int) -> bytes:
    body = pack(parts)
    if _HEADER + len(body) > limit:
        raise UsageError(f"the save would have {_HEADER + len(body)} bytes, and the limit is {limit}")
    return MAGIC + VERSION.to_bytes(2, "big") + zlib.crc32(body).to_bytes(4, "big") + body


def unseal(data: bytes, limit: int) -> tuple[int, Any]:
    """The version and the body."""
    if not isinstance(data, bytes | bytearray):
        raise DataError(
            f"this is not a save: `load` takes the bytes that `save` gave, not a {type(data).__name__}"
        )
    if not data.startswith(MAGIC):
        raise DataError("this is not a save: it does not begin as one")
    if len(data) > limit:
        raise DataError(f"the save has {len(data)} bytes, and the limit is {limit}")
    version = int.from_bytes(data[len(MAGIC) : len(MAGIC) + 2], "big")
    if version > VERSION:
        raise DataError(
            f"the save is of version {version}, newer than this gas reads ({VERSION}); upgrade gas"
        )
    body = bytes(data[_HEADER:])
    if version < 1 or not body or zlib.crc32(body).to_bytes(4, "big") != data[_HEADER - 4 : _HEADER]:
        raise DataError("the save is damaged or cut short: its checksum does not match")
    return version, unpack(body)


@contextmanager
def refusing(has_catalog: bool) -> Iterator[None]:
    """Around the reading of a body."""
    try:
        yield
    except GasError as error:
        remedy = (
            "If it was renamed or dropped, say so with Catalog(renamed=...)"
            if has_catalog
            else "Give `load` a catalog"
        )
        hint = (
            f"{'' if str(error).endswith('?') else '.'} {remedy}" if str(error).startswith("unknown ") else ""
        )
        raise DataError(f"the save does not fit this game: {error}{hint}") from None
    except MALFORMED as error:
        raise DataError(f"the save is damaged: it has the wrong shape ({type(error).__name__})") from None
