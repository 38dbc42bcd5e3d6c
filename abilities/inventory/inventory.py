"""An actor's items."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import gas
from abilities.inventory.items import (
    ATTACHED,
    MAX_COUNT,
    MAX_KINDS,
    Items,
    check_item,
    checked,
    load_items,
    save_items,
)

_Stacks: TypeAlias = tuple[tuple[str, int], ...]
_NOTHING: _Stacks = ()


class Pocket(Protocol):
    """A place outside the list where an actor keeps items, such as the rounds in a magazine."""

    def contents(self) -> Items:
        """Return the items that it holds, with their counts."""

    def empty(self) -> None:
        """Discard the items that it holds."""


class Inventory(gas.AttributeSet):
    """The attribute set that holds an actor's items, with their counts. Only the server and the owner know them.

    `Inventory({"key": 1})` starts with those items, and has them again after `reset`.

    With `saved_at` it starts with what was saved there, if anything was. The server changes it, and a client
    only predicts a change that an ability makes in a window. A call that is refused changes nothing.
    """

    stacks = gas.Replicated(_NOTHING, owner_only=True)
    """Each item with its count, in the order in which they came. Watch this to hear of changes."""

    _saved_start: gas.Replicated[_Stacks | None] = gas.Replicated(None, owner_only=True)
    """The starting items again, for a save that is loaded into an actor with none of its own."""

    _saved_pockets: gas.Replicated[tuple[tuple[str, _Stacks], ...]] = gas.Replicated((), owner_only=True)
    """What each class of pocket held, from a load until `restore_pocket`."""

    pockets: tuple[Pocket, ...] = ()
    """Other places where the actor keeps items. They are saved, handed over and replaced with the whole list."""
    _discarded = False
    """From `discard` until the next change."""

    def __init__(self, starting: Items | None = None, *, saved_at: str | PathLike[str] | None = None) -> None:
        self._starting_items = start = checked({} if starting is None else starting)
        """Recordings hold this field's name."""
        self.saved_at = saved_at
        """The file that `save` and `load` use by default, and that `discard` deletes."""
        saved = saved_at is not None and Path(saved_at).exists()
        super().__init__(
            stacks=tuple((load_items(self._path(None)) if saved else start).items()),
            _saved_start=tuple(start.items()) or None,
        )

    @property
    def starting_items(self) -> dict[str, int]:
        """The items that `reset` gives: those that it was made with, or else those of the save that it came from."""
        return dict(self._starting_items or self._saved_start or ())

    def start_with(self, items: Items) -> None:
        """On the server, change the starting items. The list stays as it is."""
        self._starting_items = checked(items)
        self.owner.set(Inventory._saved_start, tuple(self._starting_items.items()) or None)

    @property
    def items(self) -> dict[str, int]:
        """A copy of the list: each item's count, by name."""
        return dict(self.stacks)

    def count(self, item: str) -> int:
        """Return how many of an item are in the list, which may be 0."""
        return self.items.get(item, 0)

    def has_room_for(self, items: Items) -> bool:
        """Return whether all of these items could be added."""
        return self._with(checked(items)) is not None

    def add(self, item: str, count: int = 1) -> bool:
        """Make new items, all or none, and return whether that worked. To hand over ones that exist, use `move_to`."""
        check_item(item, count)
        return self._change(item, count)

    def take(self, item: str, count: int = 1) -> bool:
        """Use up `count` of an item, and return True. If there are fewer, take none and return False."""
        check_item(item, count)
        return self._change(item, -count)

    def move_to(self, other: Inventory, items: Items | None = None) -> dict[str, int]:
        """On the server, hand items to another inventory, and return what was moved.

        It moves as many of `items` as the list has, or with None everything, including what the pockets hold. What
        the other has no room for stays here.
        """
        if not isinstance(other, Inventory):
            raise gas.UsageError(f"expected an inventory, as `Inventory.of(actor)` gives, not {other!r}")
        wanted = None if items is None else checked(items)
        if other is self or not all(it.owner.is_authority and it.owner.alive for it in (self, other)):
            return {}
        if wanted is None:
            ours = self._with_pockets()
            offered = dict(ours)
        else:
            attached = self._attached_to(wanted)
            ours, offered = self.items | attached, wanted | attached
        theirs, moved = other.items, {}
        for item, count in offered.items():
            room = MAX_COUNT - theirs.get(item, 0) if item in theirs or len(theirs) < MAX_KINDS else 0
            if amount := min(count, ours.get(item, 0), room):
                moved[item] = amount
                ours[item] -= amount
                theirs[item] = theirs.get(item, 0) + amount
        if not moved:
            return {}
        if wanted is None:
            self._empty()
        self._store(ours)
        # Listeners have run meanwhile, and may have changed the other list or despawned its owner.
        arrived = other._with(moved)
        if arrived is not None and other._store(arrived):
            return moved
        self._store(self._with(moved) or self.items)
        return {}

    def replace(self, items: Items) -> bool:
        """On the server, replace every item with these. Return False on a client."""
        fresh = checked(items)
        if not self.owner.is_authority:
            return False
        self._empty()
        return self._store(fresh)

    def reset(self) -> bool:
        """On the server, replace every item with the starting ones. Return False on a client."""
        return self.replace(self.starting_items)

    def save(self, path: str | PathLike[str] | None = None) -> None:
        """On the server, write the list and what the pockets hold, to a file or to `saved_at`.

        After `discard` it writes the starting items, so that one who leaves while dead does not return with none.
        """
        if not self.owner.is_authority:
            raise gas.UsageError(f"only the server can save the items of {self.owner.name}")
        save_items(self.starting_items if self._discarded else self._with_pockets(), self._path(path))

    def load(self, path: str | PathLike[str] | None = None) -> bool:
        """On the server, replace the list with that of a file, by default `saved_at`. A bad file changes nothing."""
        return self.replace(load_items(self._path(path)))

    def discard(self) -> bool:
        """On the server, remove every item, and delete the file at `saved_at`. Return False on a client."""
        if not self.replace({}):
            return False
        self._discarded = True
        if self.saved_at is not None:
            try:
                Path(self.saved_at).unlink(missing_ok=True)
            except OSError as error:
                raise gas.FileError(self.saved_at, f"the file cannot be removed: {error.strerror}") from None
        return True

    def values_to_save(self) -> Mapping[gas.Replicated[Any], object]:
        """Return what the pockets hold, since a partial save may leave out the sets that keep it."""
        held = tuple((type(it).__name__, tuple(it.contents().items())) for it in self.pockets)
        return {Inventory._saved_pockets: held}

    def restore_pocket(self, pocket: Pocket) -> None:
        """After a load, if a pocket is not as it was saved, empty it and put what it held then in the list."""
        saved = dict(self._saved_pockets)
        if (held := saved.pop(type(pocket).__name__, None)) is not None:
            self.owner.set(Inventory._saved_pockets, tuple(saved.items()))
            if dict(held) != pocket.contents():
                pocket.empty()
                self._store(Counter(self.items) + Counter(dict(held)))

    def _path(self, given: str | PathLike[str] | None) -> str | PathLike[str]:
        path = self.saved_at if given is None else given
        if path is None:
            raise gas.UsageError("name a file, or make the inventory with `saved_at`")
        return path

    def _with_pockets(self) -> dict[str, int]:
        everything = Counter(self.items)
        for pocket in self.pockets:
            everything.update(pocket.contents())
        return dict(everything)

    def _attached_to(self, leaving: Items) -> dict[str, int]:
        """What must go along, from the list or a pocket, with those of these items of which none will be left."""
        everything = self._with_pockets()
        last = (item for item, count in leaving.items() if item in ATTACHED and 0 < self.count(item) <= count)
        return {ATTACHED[item]: everything[ATTACHED[item]] for item in last if ATTACHED[item] in everything}

    def _empty(self) -> None:
        """Whatever follows the list hears that it is empty, and so starts afresh even if it ends as it was."""
        for pocket in self.pockets:
            pocket.empty()
        self._store({})

    def _with(self, changes: Items) -> dict[str, int] | None:
        """The list after these changes, or None if it cannot take them all."""
        items = self.items
        for item, change in changes.items():
            items[item] = items.get(item, 0) + change
        fits = len(items) <= MAX_KINDS and all(0 <= count <= MAX_COUNT for count in items.values())
        return items if fits else None

    def _change(self, item: str, by: int) -> bool:
        if self._with({item: by}) is None:
            return False
        self._discarded = False
        return bool(self.owner.update(Inventory.stacks, lambda stacks: _changed(stacks, item, by)))

    def _store(self, items: Items) -> bool:
        self._discarded = False
        return bool(self.owner.set(Inventory.stacks, tuple(stack for stack in items.items() if stack[1])))


def _changed(stacks: _Stacks, item: str, by: int) -> _Stacks:
    """A client makes its change again on newer lists, which may have too few."""
    items = dict(stacks)
    items[item] = max(0, items.get(item, 0) + by)
    if by < 0 and not items[item] and item in ATTACHED:
        items.pop(ATTACHED[item], None)
    return tuple(stack for stack in items.items() if stack[1])
