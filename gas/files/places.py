"""Where in a TOML file a key is. tomllib gives values without their lines."""

from __future__ import annotations

import functools
import re
import tomllib
from pathlib import Path
from typing import TypeAlias

import attrs
import tomli_w

from gas._base.errors import FileError, GasError

Keys: TypeAlias = tuple[str | int, ...]

_TOKEN = re.compile(
    r'''\#[^\n]*
    | """(?:\\.|[^\\])*?"{3,5} | \'\'\'.*?'{3,5} | "(?:\\.|[^"\\])*" | '[^']*'
    | [][{}=,.\n] | [^][{}=,.\s"'\#]+''',
    re.VERBOSE | re.DOTALL,
)


@attrs.frozen
class Place:
    """A key in a TOML file, for errors that give its line. `place / "key"` is a key below it."""

    path: Path = Path("<no file>")
    _text: str = attrs.field(default="", repr=False)
    _keys: Keys = ()

    def __truediv__(self, key: str | int) -> Place:
        return Place(self.path, self._text, (*self._keys, key))

    def __str__(self) -> str:
        """Such as `step[2].activate`. Items are counted from 1."""
        parts = (f"[{key + 1}]" if isinstance(key, int) else f".{_quoted(key)}" for key in self._keys)
        return "".join(parts).removeprefix(".")

    @property
    def line(self) -> int | None:
        """The key's line, or if the key is missing, that of the table that lacks it."""
        lines = _lines_of(self._text)
        enclosing = (self._keys[:end] for end in range(len(self._keys), 0, -1))
        return next((lines[keys] for keys in enclosing if keys in lines), None)

    def error(self, cause: str) -> FileError:
        """Return a `FileError` that names this file, line and key, for the caller to raise."""
        return FileError(self.path, f"{self}: {cause}" if self._keys else cause, self.line)

    def __enter__(self) -> None:
        """Turn any `GasError` raised inside the `with` block into a `FileError` that blames this key."""

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, GasError) and not isinstance(error, FileError):
            raise self.error(str(error)) from None


@functools.lru_cache(maxsize=8)
def _lines_of(text: str) -> dict[Keys, int]:
    """Kept, so that asking for the line of each effect in a file scans it once."""
    return _Scanner(text).scan()


def _quoted(key: str) -> str:
    """A key as TOML writes it."""
    return tomli_w.dumps({key: 0}).removesuffix(" = 0\n")


class _Scanner:
    """Finds the line of each key and list item. The text is one that tomllib has accepted, so it checks nothing."""

    def __init__(self, text: str) -> None:
        self._tokens = (match[0] for match in _TOKEN.finditer(text) if not match[0].startswith("#"))
        self._token = next(self._tokens, "")
        self._line = 1
        self._lines: dict[Keys, int] = {}
        self._lengths: dict[Keys, int] = {}
        """How many tables each `[[heading]]` has begun so far."""

    def scan(self) -> dict[Keys, int]:
        table: Keys = ()
        while self._token:
            if self._take("["):
                table = self._header()
            elif not self._take("]", "\n"):
                self._pair(table)
        return self._lines

    def _next(self) -> str:
        token, self._token = self._token, next(self._tokens, "")
        self._line += token.count("\n")
        return token

    def _take(self, *tokens: str) -> bool:
        return self._token in tokens and bool(self._next())

    def _key(self, keys: Keys) -> Keys:
        while True:
            token = self._next()
            keys = (*keys, tomllib.loads(f"key = {token}")["key"] if token.startswith(("'", '"')) else token)
            self._lines.setdefault(keys, self._line)
            if not self._take("."):
                return keys
            if keys in self._lengths:
                keys = (*keys, self._lengths[keys] - 1)

    def _header(self) -> Keys:
        is_array = self._take("[")
        keys = self._key(())
        if is_array:
            self._lengths[keys] = self._lengths.get(keys, 0) + 1
            keys = (*keys, self._lengths[keys] - 1)
        self._lines[keys] = self._line
        return keys

    def _pair(self, table: Keys) -> None:
        keys = self._key(table)
        self._take("=")
        self._value(keys)

    def _value(self, keys: Keys) -> None:
        self._lines.setdefault(keys, self._line)
        if self._token not in ("[", "{"):
            while self._token not in ("", "\n", ",", "]", "}"):
                self._next()
            return
        is_table, count = self._next() == "{", 0
        while self._token and not self._take("]", "}"):
            if self._take(",", "\n"):
                continue
            if is_table:
                self._pair(keys)
            else:
                self._value((*keys, count))
                count += 1
