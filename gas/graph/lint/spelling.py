"""Finding the tag that was meant, in a time that does not grow with the number of tags."""

from __future__ import annotations

import bisect
import difflib
from collections.abc import Iterable

from gas._base.errors import nearest
from gas._definitions.tag import Tag

_FEW = 64
_NEIGHBOURS = 4


class Speller:
    """A slip leaves the start or the end of a tag as it was. So the tag that was meant is near it in alphabetical
    order, read either forwards or backwards.
    """

    def __init__(self, tags: Iterable[Tag]) -> None:
        self._spelt: dict[str, Tag] = {}
        for tag in tags:
            while tag and tag.key not in self._spelt:
                self._spelt[tag.key], tag = tag, tag.parent  # type: ignore[assignment]
        self._forwards = sorted(self._spelt)
        self._backwards = sorted(it[::-1] for it in self._spelt)

    def near_miss(self, tag: Tag) -> Tag | None:
        keys = self._forwards
        if len(keys) > _FEW:
            keys = _around(keys, tag.key) + [it[::-1] for it in _around(self._backwards, tag.key[::-1])]
        others = [it for it in keys if it not in tag.path and _is_alike(it, tag.key)]
        return next((self._spelt[it] for it in nearest(tag.key, others)), None)


def is_slip(first: Tag, second: Tag) -> bool:
    """Whether they differ as a typing mistake does: by one letter, or two that are swapped. `Slot1` is not `Slot2`."""
    steps = difflib.SequenceMatcher(None, first.key, second.key, autojunk=False).get_opcodes()
    changes = [(first.key[a:b], second.key[c:d]) for step, a, b, c, d in steps if step != "equal"]
    old, new = ("".join(it) for it in zip(*changes, strict=True)) if changes else ("", "")
    is_word = min(len(it.key.rpartition(".")[2]) for it in (first, second)) > 4
    return is_word and max(len(old), len(new)) == 1 and (old + new).isalpha()


def _is_alike(first: str, second: str) -> bool:
    """All tags below one parent share its letters, so those must not make them seem alike."""
    ours, theirs = first.split("."), second.split(".")
    while len(ours) > 1 and len(theirs) > 1 and ours[0] == theirs[0]:
        del ours[0], theirs[0]
    return ours[-1] == theirs[-1] or bool(nearest(".".join(ours), [".".join(theirs)], cutoff=0.65))


def _around(ordered: list[str], text: str) -> list[str]:
    index = bisect.bisect(ordered, text)
    return ordered[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS]
