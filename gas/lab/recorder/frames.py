"""A recording's file: a magic, a version, and checksummed blocks of msgpack frames.

A block is a compressed array of frames, and stands alone. In version 1 it is one frame, not compressed. Neither
the writer nor the reader holds more than a block, so a file can be of any length.
"""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import stat
import struct
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import IO, Any, NamedTuple

from gas._base.errors import DataError, FileError
from gas._state.codec import expect, unpack

MAGIC = b"\x89gasrec\r\n\x1a\n"
"""The high byte and the line ends show when a file has been handled as text."""
VERSION = 2
HEADER = MAGIC + VERSION.to_bytes(2, "big")
MAX_FRAME_BYTES = 2**22
"""Also the most that a block holds, compressed or not."""
MAX_INFLATION = 32
"""How many times its size a block may inflate to, so that a small file cannot take long to check."""

_FULL_BLOCK = 2**18
_IN_MEMORY = 2**24
_ARRAY = struct.Struct(">BI")
"""msgpack's header for an array: 0xDD and a length."""
_PREFIX = struct.Struct(">III")
"""The body's length, a CRC-32 of that length, and a CRC-32 of all the bodies so far.

Without the first checksum, a damaged length that points past the end would pass for a cut. The second runs
on from block to block, so that one that is missing, repeated or out of place is noticed.
"""


class Frame(NamedTuple):
    offset: int
    """Where its block starts."""
    value: Any
    is_last: bool
    """Whether the file ends with it."""


class FrameWriter:
    """A process that dies leaves all that it has flushed. Without a path, the file is a temporary one."""

    def __init__(self, path: str | PathLike[str] | None) -> None:
        self.path = "a temporary file" if path is None else path
        self.size = 0
        self._checksum = self._waiting_bytes = 0
        self._waiting: list[bytes] = []
        self._file: IO[bytes]
        try:
            if path is None:
                self._file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
            else:
                _check_replaceable(path)
                self._file = open(path, "wb", buffering=0)  # noqa: SIM115 (it stays open for the whole run)
        except OSError as error:
            raise _unwritable(self.path, error) from None
        self._temporary = path is None
        self._close = weakref.finalize(self, self._file.close)
        self._put(HEADER)

    def write(self, *frames: bytes) -> None:
        self.add(*frames)
        self.flush()

    def add(self, *frames: bytes) -> None:
        """They wait for `flush`, or for a full block. The more frames a block has, the better they compress."""
        for frame in frames:
            if len(frame) > MAX_FRAME_BYTES - 2**12:  # what does not compress grows a little
                raise FileError(self.path, f"a recording's frame holds at most {MAX_FRAME_BYTES:,} bytes")
            if self._waiting_bytes + len(frame) > _FULL_BLOCK:
                self.flush()
            self._waiting.append(frame)
            self._waiting_bytes += len(frame)

    def flush(self) -> None:
        if self._waiting:
            data = _ARRAY.pack(0xDD, len(self._waiting)) + b"".join(self._waiting)
            self._waiting, self._waiting_bytes = [], 0
            body = zlib.compress(data)
            if len(data) > MAX_INFLATION * len(body):
                weaker = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)  # at best a bit for each byte
                body = weaker.compress(data) + weaker.flush()
            self.write_block(body)

    def write_block(self, body: bytes) -> None:
        self._checksum = zlib.crc32(body, self._checksum)
        self._put(_PREFIX.pack(len(body), _check_of(len(body)), self._checksum) + body)

    def blocks(self) -> Iterator[bytes]:
        """All that has been written, still compressed."""
        self.flush()
        try:
            with contextlib.nullcontext(self._file) if self._temporary else open(self.path, "rb") as file:
                yield from (body for _, body in _blocks(file, self.size, self.path))
        except OSError as error:
            raise _unreadable(self.path, error) from None

    def close(self) -> None:
        """A temporary file stays, for `blocks`."""
        try:
            self.flush()
        finally:
            if not self._temporary:
                self._close()

    def _put(self, data: bytes) -> None:
        try:
            self._file.seek(self.size)
            left = data
            while left:
                left = left[self._file.write(left) :]
        except OSError as error:
            raise _unwritable(self.path, error) from None
        self.size += len(data)


def reserve_path(path: Path) -> Path:
    """Make an empty file to record to: `match.gasrec`, or if that is taken, `match-2.gasrec` and so on."""
    try:
        _check_replaceable(path)
        if path.exists() and not path.stat().st_size:
            return path
        free, numbers = path, itertools.count(2)
        while True:
            with contextlib.suppress(FileExistsError):
                free.touch(exist_ok=False)
                return free
            free = path.with_stem(f"{path.stem}-{next(numbers)}")
    except OSError as error:
        raise _unwritable(path, error) from None


class FrameReader:
    """It reads no further than where the file ended at first, even if the file is still growing."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = path
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise FileError(path, f"{_irregular(status)}, not a recording")
            self.size = status.st_size
            with open(path, "rb") as file:
                self._version = self._read_version(file.read(len(HEADER)))
                for _ in _blocks(file, self.size, path):
                    pass  # checksums alone are quick, so damage near the end of a long file is found at once
        except OSError as error:
            raise _unreadable(path, error) from None

    def __iter__(self) -> Iterator[Frame]:
        """The frames of the whole blocks. One that the end of the file cuts off is left out."""
        try:
            with open(self.path, "rb") as file:
                for offset, body in _blocks(file, self.size, self.path):
                    values = self._frames_in(offset, body)
                    at_end = offset + _PREFIX.size + len(body) == self.size
                    for count, value in enumerate(values, 1):
                        yield Frame(offset, value, at_end and count == len(values))
        except OSError as error:
            raise _unreadable(self.path, error) from None

    def _frames_in(self, offset: int, body: bytes) -> tuple[Any, ...]:
        try:
            frames: tuple[Any, ...] = (
                (unpack(body),) if self._version == 1 else expect(unpack(_inflate(body)), tuple)
            )
        except DataError as error:
            raise self.damaged(offset, f"a block cannot be read: {error}") from None
        return frames

    def damaged(self, offset: int, cause: str) -> FileError:
        return _damaged(self.path, offset, cause)

    def _read_version(self, header: bytes) -> int:
        if not header:
            raise FileError(self.path, "it is empty, not a recording")
        if not MAGIC.startswith(header[: len(MAGIC)]):
            if b"gasrec" in header.replace(b"\0", b"") and not header.isascii():
                raise self.damaged(0, "it has been changed as text; copy a recording as a binary file")
            raise FileError(
                self.path, "not a recording: it does not begin as one; `gas run --record` makes them"
            )
        if len(header) < len(HEADER):
            raise FileError(self.path, f"it ends at byte {len(header)}, inside its header")
        version = int.from_bytes(header[len(MAGIC) :], "big")
        if version > VERSION:
            cause = f"its format is version {version}, and this gas reads up to {VERSION}; upgrade gas"
            raise FileError(self.path, cause)
        if version < 1:
            raise self.damaged(len(MAGIC), "there is no format version 0")
        return version


def _blocks(file: IO[bytes], size: int, path: str | PathLike[str]) -> Iterator[tuple[int, bytes]]:
    """The offset and the body of each whole block in a file's first `size` bytes."""
    offset, running = file.seek(len(HEADER)), 0
    while offset + _PREFIX.size <= size and len(prefix := file.read(_PREFIX.size)) == _PREFIX.size:
        length, length_check, checksum = _PREFIX.unpack(prefix)
        if length_check != _check_of(length):
            rest = iter(lambda: file.read(io.DEFAULT_BUFFER_SIZE), b"")
            if all(part.count(0) == len(part) for part in itertools.chain([prefix], rest)):
                return  # what a power cut leaves: the file had grown, and the disk was not written
            raise _damaged(path, offset, "a block's length fails its checksum")
        if length > MAX_FRAME_BYTES:
            raise _damaged(
                path, offset, f"a block has {length:,} bytes, and the limit is {MAX_FRAME_BYTES:,}"
            )
        end = offset + _PREFIX.size + length
        if end > size:
            return
        body = file.read(length)
        running = zlib.crc32(body, running)
        if running != checksum:
            raise _damaged(path, offset, "a block fails its checksum")
        yield offset, body
        offset = end


def _inflate(body: bytes) -> bytes:
    inflater, most = zlib.decompressobj(), min(MAX_INFLATION * len(body), MAX_FRAME_BYTES)
    try:
        data = inflater.decompress(body, most + 1)
    except zlib.error:
        raise DataError("it is not zlib's format") from None
    if len(data) > most:
        raise DataError(f"it inflates to more than {most:,} bytes")
    if not inflater.eof or inflater.unused_data:
        raise DataError("it does not end where its compressed data does")
    return data


def _damaged(path: str | PathLike[str], offset: int, cause: str) -> FileError:
    return FileError(path, f"damaged at byte {offset}: {cause}")


def _unreadable(path: str | PathLike[str], error: OSError) -> FileError:
    return FileError(path, f"it cannot be read: {_why(error)}")


def _unwritable(path: str | PathLike[str], error: OSError) -> FileError:
    cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else _why(error)
    return FileError(path, f"the recording cannot be written: {cause}")


def _check_of(length: int) -> int:
    return zlib.crc32(length.to_bytes(4, "big"))


def _check_replaceable(path: str | PathLike[str]) -> None:
    try:
        status = os.stat(path)
    except FileNotFoundError:
        return
    if not stat.S_ISREG(status.st_mode):
        raise FileError(path, f"the recording cannot be written: {_irregular(status)}")
    with open(path, "rb") as file:
        if not MAGIC.startswith(file.read(len(MAGIC))):
            raise FileError(
                path, "it exists and is not a recording, so it is left alone; record to another name"
            )


def _irregular(status: os.stat_result) -> str:
    return "it is a folder" if stat.S_ISDIR(status.st_mode) else "it is a device or a pipe"


def _why(error: OSError) -> str:
    return (error.strerror or str(error)).lower()
