"""A recording's file: a magic, a version, and checksummed msgpack frames."""

from __future__ import annotations

import os
import stat
import struct
import weakref
import zlib
from collections.abc import Iterator
from os import PathLike
from typing import Any, NamedTuple

from gas._base.errors import DataError, FileError
from gas._state.codec import unpack

MAGIC = b"\x89gasrec\r\n\x1a\n"
"""The high byte and the line ends show when a file has been handled as text."""
VERSION = 2
HEADER = MAGIC + VERSION.to_bytes(2, "big")
MAX_FILE_BYTES = 2**27
MAX_FRAME_BYTES = 2**22

_PREFIX = struct.Struct(">III")
"""The body's length, a CRC-32 of that length, and a CRC-32 of all the bodies so far.

Without the first checksum, a damaged length that points past the end would pass for a cut. The second runs
on from frame to frame, so that one that is missing, repeated or out of place is noticed.
"""


class Frame(NamedTuple):
    offset: int
    value: Any


class FrameWriter:
    """Nothing is buffered, so a process that dies leaves all that it has written."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = path
        self._checksum = self._size = 0
        try:
            _check_replaceable(path)
            self._file = open(path, "wb", buffering=0)  # noqa: SIM115 (it stays open for the whole run)
        except OSError as error:
            raise self._unwritable(error) from None
        self.close = weakref.finalize(self, self._file.close)
        self._put(HEADER)

    def write(self, *bodies: bytes) -> None:
        parts = []
        for body in bodies:
            if len(body) > MAX_FRAME_BYTES:
                raise FileError(self.path, f"a recording's frame holds at most {MAX_FRAME_BYTES:,} bytes")
            self._checksum = zlib.crc32(body, self._checksum)
            parts += [_PREFIX.pack(len(body), _check_of(len(body)), self._checksum), body]
        self._put(b"".join(parts))

    def _put(self, data: bytes) -> None:
        self._size += len(data)
        if self._size > MAX_FILE_BYTES:
            raise FileError(self.path, f"a recording holds at most {MAX_FILE_BYTES:,} bytes")
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> FileError:
        cause = "its folder does not exist" if isinstance(error, FileNotFoundError) else _why(error)
        return FileError(self.path, f"the recording cannot be written: {cause}")


class FrameList:
    """Frames in memory, for a file that may be written later. They keep to its limits."""

    def __init__(self) -> None:
        self.bodies: list[bytes] = []
        self._size = MAX_FRAME_BYTES
        """It starts with room for the first frame and the last."""

    def write(self, *bodies: bytes) -> None:
        self._size += sum(_PREFIX.size + len(body) for body in bodies)
        if self._size > MAX_FILE_BYTES or max(map(len, bodies)) > MAX_FRAME_BYTES:
            raise DataError(
                f"a recording holds at most {MAX_FILE_BYTES:,} bytes, and a frame {MAX_FRAME_BYTES:,}"
            )
        self.bodies += bodies

    def close(self) -> None:
        """They stay, to be saved."""


class FrameReader:
    """It keeps the bytes, so that what is replayed is what was checked, even if the file is still growing."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = path
        try:
            status = os.stat(path)
            if not stat.S_ISREG(status.st_mode):
                raise FileError(path, f"{_irregular(status)}, not a recording")
            with open(path, "rb") as file:
                self._check_header(file.read(len(HEADER)))
                if status.st_size > MAX_FILE_BYTES:
                    raise FileError(
                        path, f"it has {status.st_size:,} bytes, and the limit is {MAX_FILE_BYTES:,}"
                    )
                file.seek(0)
                self._data = file.read(status.st_size)
        except OSError as error:
            raise FileError(path, f"it cannot be read: {_why(error)}") from None
        self.size = len(self._data)

    def __iter__(self) -> Iterator[Frame]:
        """The whole frames. One that the end of the file cuts off is left out."""
        data, offset, running = self._data, len(HEADER), 0
        while offset + _PREFIX.size <= self.size:
            length, length_check, checksum = _PREFIX.unpack_from(data, offset)
            if length_check != _check_of(length):
                if data.count(0, offset) == self.size - offset:
                    return  # what a power cut leaves: the file had grown, and its blocks were not written
                raise self.damaged(offset, "a frame's length fails its checksum")
            if length > MAX_FRAME_BYTES:
                raise self.damaged(
                    offset, f"a frame has {length:,} bytes, and the limit is {MAX_FRAME_BYTES:,}"
                )
            end = offset + _PREFIX.size + length
            if end > self.size:
                return
            body = data[end - length : end]
            running = zlib.crc32(body, running)
            if running != checksum:
                raise self.damaged(offset, "a frame fails its checksum")
            try:
                value = unpack(body)
            except DataError as error:
                raise self.damaged(offset, f"a frame is {error}") from None
            yield Frame(offset, value)
            offset = end

    def is_last(self, frame: Frame) -> bool:
        length: int = _PREFIX.unpack_from(self._data, frame.offset)[0]
        return frame.offset + _PREFIX.size + length == self.size

    def damaged(self, offset: int, cause: str) -> FileError:
        return FileError(self.path, f"damaged at byte {offset}: {cause}")

    def _check_header(self, header: bytes) -> None:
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
