"""What a class or a name in a map means: a wall, a zone, a spawn point, a kind of actor, or nothing."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

from gas._base.errors import nearest


class Role(NamedTuple):
    what: Literal["wall", "zone", "spawn", "actor", "ignore"]
    kind: str = ""
    """Of actor. A layer of actors has none, and leaves it to each object."""


WALL, ZONE, SPAWN, ACTOR, IGNORE = Role("wall"), Role("zone"), Role("spawn"), Role("actor"), Role("ignore")

_WALL_WORDS = ("wall", "collision", "collider", "collide", "solid", "obstacle")
_WORDS = (
    dict.fromkeys(_WALL_WORDS, WALL)
    | dict.fromkeys(("spawn", "start"), SPAWN)
    | {"zone": ZONE, "actor": ACTOR, "ignore": IGNORE}
)
_FILLERS = {"layer", "tile", "object", "point"}
"""With one of these after it a word means the same, as in "Collision Layer" and "SpawnPoint"."""
_NO_TYPOS = {"well", "will", "walk", "wail", "wallet", "spawner", "star", "stair"}
"""Words in their own right, though they are nearly ours."""
_LONGEST = 100


class Roles:
    def __init__(self, kinds: Iterable[str]) -> None:
        self._kinds = list(kinds)
        self._known = _WORDS | {_key(kind): Role("actor", kind) for kind in reversed(self._kinds)}
        self.of, self.near = functools.cache(self._of), functools.cache(self._near)

    def _of(self, name: str) -> Role | None:
        """A game's own kind wins over a word of ours."""
        return Role("actor", name) if name in self._kinds else self._known.get(_key(name))

    def _near(self, name: str, only_walls: bool = False) -> str | None:
        """The word that a name with no role may be meant as: by a typo, or as in "Outer walls" and "Walls 2"."""
        words = [it for it in _words(name) if it.isalpha() and it.removesuffix("s") not in _FILLERS]
        nouns = [it.removesuffix("s") for it in words if it.endswith("s") or it == words[-1]]
        for word in (*nouns, _key(name)):
            known = _WALL_WORDS if only_walls else self._known
            # Typos seldom change the first letter, and "hall" and "ball" are none.
            alike = [it for it in known if it[:1] == word[:1]]
            if word not in _NO_TYPOS and (found := nearest(word, alike, cutoff=0.75)):
                return self._known[found[0]].kind or found[0]
        return None


def ticked(properties: Mapping[str, Any]) -> Role | None:
    """A true property such as `collides` marks a wall."""
    is_wall = any(it is True and _key(name) in _WALL_WORDS for name, it in properties.items())
    return WALL if is_wall else None


def _words(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", name[:_LONGEST])
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


@functools.lru_cache(maxsize=1024)
def _key(name: str) -> str:
    """A name without its letter case, its punctuation, a plural's s and a last word that adds nothing."""
    key = re.sub(r"[\W_]", "", name[:_LONGEST].casefold()).removesuffix("s")
    bare = next((key.removesuffix(it).removesuffix("s") for it in _FILLERS if key.endswith(it)), key)
    return bare if bare in _WORDS else key or name
