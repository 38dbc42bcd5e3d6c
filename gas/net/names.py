"""Players' names, and the ids that stand for them."""

from __future__ import annotations

import hashlib
import unicodedata

MAX_NAME = 64

_UNSEEN = dict.fromkeys([0x034F, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x2800, *range(0xFE00, 0xFE10)])
"""Characters that count as printable, and draw nothing."""


def folded(name: str) -> str:
    """Equal for two names that a reader could not tell apart by more than their letter case or their spaces."""
    plain = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(plain.translate(_UNSEEN).split())


def refusal_of(name: str) -> str | None:
    """Why no player can have this name, if that is so."""
    if not 0 < len(name) <= MAX_NAME or not name.isprintable() or not folded(name):
        return f"a name is 1 to {MAX_NAME} printable characters, and not blank"
    return taken(name) if folded(name) == "server" else None


def taken(name: str) -> str:
    return f"the name {name!r} is taken"


def id_of(key: bytes, name: str) -> str:
    return hashlib.sha256(hashlib.sha256(key).digest() + folded(name).encode()).hexdigest()[:32]
