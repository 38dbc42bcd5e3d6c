"""The messages on the wire. Each is one msgpack array that starts with its kind."""

from __future__ import annotations

import functools
import typing
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from gas._base.errors import DataError, UsageError
from gas._core.actor import Actor
from gas._core.actors import Actors
from gas._core.catalog import Catalog
from gas._core.cues.cue import Phase
from gas._core.system import AbilitySystem
from gas._prediction.messages import Command, Steer
from gas._state.codec import Codec, expect, pack
from gas.net import aliases

PROTOCOL = 2

HELLO, INPUT, WELCOME, STATE, BUSY_STATE, GOODBYE, POSES = range(7)
"""`BUSY_STATE` is a state message that also asks for the client's ticks, even if they are empty.
`POSES` is the only one that the server sends unreliably."""

# The items of a state message, in the order in which they come.
NAME, SPAWN, CHANGES, GONE, VERDICT = range(5)
EXECUTE, ADD, REMOVE, STARTED, CANCELLED, HEARD = range(5, 11)
REFUSED, DREW, KEYLESS, PRESENT, AHEAD, SKIPPED, LEFT, MORE, RAN, LABEL = range(11, 21)
"""`LEFT` is for an actor that has left the view. `MORE` says that a joining client has yet to be sent some actors.
`RAN` is how many of the client's commands have run. `LABEL` wraps a cue that was played under one of its keys."""

CUE_ITEMS: dict[Phase, int] = {"execute": EXECUTE, "add": ADD, "present": PRESENT, "remove": REMOVE}
CUE_PHASES = {item: phase for phase, item in CUE_ITEMS.items()}

DATAGRAM_BYTES = 1100
"""Commands and poses are packed into datagrams of at most this size. One that is bigger travels reliably."""
MAX_COMMAND_BYTES = 8000
MAX_INPUT_BYTES = MAX_COMMAND_BYTES + 100
READ_BYTES_PER_TICK = 20_000
"""What a server reads of one connection in a tick. The rest waits for the next."""
MAX_TEXT = 256

_COMMANDS: tuple[Any, ...] = typing.get_args(Command)
_CODES = {kind: code for code, kind in enumerate(_COMMANDS)}
_FIELDS = [tuple(typing.get_type_hints(kind).values()) for kind in _COMMANDS]
_STEER_TYPES = (int, int, *_FIELDS[_CODES[Steer]])


class Resume(NamedTuple):
    """In a hello, what a client that has lost its connection had made until then."""

    ticket: bytes
    commands: int
    last_key: int
    open_keys: tuple[int, ...]

    @classmethod
    def read(cls, data: Any) -> Resume:
        ticket, commands, last_key, open_keys = expect(data, tuple)
        numbers = (commands, last_key, *expect(open_keys, tuple))
        if not all(0 <= expect(it, int) < 2**53 for it in numbers) or not all(
            0 < it <= last_key for it in open_keys
        ):
            raise DataError("its counts of commands and keys cannot be")
        return cls(expect(ticket, bytes), commands, last_key, tuple(dict.fromkeys(open_keys)))


def pack_list(head: tuple[int, ...], parts: Sequence[bytes]) -> bytes:
    """Pack one array: the values of `head`, and then items that are already packed.

    This lets the server pack an item once, however many clients get it.
    """
    return opening(head, len(parts)) + b"".join(parts)


def opening(head: tuple[object, ...], more: int) -> bytes:
    """The bytes of an array up to the end of `head`, after which it has so many `more` values."""
    total, values = len(head) + more, pack(head)[1:]
    if total < 16:
        return bytes([0x90 | total]) + values
    return (b"\xdc" + total.to_bytes(2) if total < 2**16 else b"\xdd" + total.to_bytes(4)) + values


state_opening = functools.lru_cache(maxsize=256)(opening)
"""Most state messages open alike."""


def pack_command(time: int, command: Command) -> bytes:
    fields: tuple[object, ...] = command
    optional = type(command)._field_defaults
    data = pack((time, _CODES[type(command)], *(fields[:-1] if optional and not fields[-1] else fields)))
    if len(data) > MAX_COMMAND_BYTES:
        raise UsageError(
            f"this would send {len(data)} bytes to the server, and the limit is {MAX_COMMAND_BYTES}"
        )
    return data


def read_command(data: Any) -> tuple[int, Command]:
    if type(data) is tuple and tuple(map(type, data)) == _STEER_TYPES and data[1] == _CODES[Steer]:
        return data[0], Steer(*data[2:])  # most commands are of this kind
    time, code, *fields = expect(data, tuple)
    known = 0 <= expect(code, int) < len(_COMMANDS)
    if not known or not 0 <= len(_FIELDS[code]) - len(fields) <= len(_COMMANDS[code]._field_defaults):
        raise DataError("an unknown command")
    for value, kind in zip(fields, _FIELDS[code], strict=False):
        if kind is not object:
            expect(value, kind)
        if kind is str and not (len(value) <= MAX_TEXT and value.isprintable()):
            raise DataError("a name that is too long or not printable")
    return expect(time, int), _COMMANDS[code](*fields)


class NameWriter(Codec):
    """The server's codec. It writes each name as a number, and notes which it used, so a client is sent only those.

    Numbers count up from 0, which is short, and tells a client how many names others were sent. So under rules of
    visibility it leaves `blanks`, for names and for actors, which each connection fills in.
    """

    shortens_contexts = True

    def __init__(self, catalog: Catalog, actors: Callable[[Any], AbilitySystem | None], blanks: bool) -> None:
        super().__init__(catalog, actors)
        self.names: dict[int, str] = {}
        self.used: set[int] = set()
        self.mentions: list[tuple[Actor, list[Any]]] = []
        self._numbers: dict[str, int] = {}
        self._blanks = blanks

    def name_out(self, name: str) -> object:
        number = self._numbers.get(name)
        if number is None:
            number = aliases.key_of(name) if self._blanks else len(self.names)
            self._numbers[name], self.names[number] = number, name
        self.used.add(number)
        return aliases.blank(number) if self._blanks else number

    def actor_out(self, actor: AbilitySystem) -> object:
        return aliases.blank(actor.id) if self._blanks else actor.id

    def reference(self, actor: AbilitySystem) -> list[Any]:
        reference = super().reference(actor)
        self.mentions.append((actor._actor, reference))
        return reference


class NameReader(Codec):
    """A client's codec for reading those numbers. What a client sends has its names in full."""

    def __init__(self, catalog: Catalog, actors: Actors, has_rules: bool) -> None:
        """With rules of visibility, an actor that the client does not know is None wherever that can be."""
        super().__init__(
            catalog, lambda it: actors.front(self.id_of(it)) or (None if has_rules else self.stranger())
        )
        self.ids: dict[Any, int] | None = {} if has_rules else None
        """Under rules, the actors' ids by this connection's numbers for them."""
        self.names: dict[Any, str] = {}
        self._actors, self._unknown = actors, "unknown" if has_rules else "gone"

    def id_of(self, number: Any) -> Any:
        return number if self.ids is None else self.ids.get(number)

    def stranger(self) -> AbilitySystem:
        return self._actors.stand_in(self._unknown)

    def name_in(self, reference: object) -> str:
        return self.names[reference]
