"""Reading a text file, however the user's editor saved it."""

from __future__ import annotations

import codecs
import stat
from os import PathLike
from pathlib import Path

from gas.errors import FileError

# UTF-32's little-endian mark begins with UTF-16's, so it must be tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "UTF-32-LE"),
    (codecs.BOM_UTF32_BE, "UTF-32-BE"),
    (codecs.BOM_UTF16_LE, "UTF-16-LE"),
    (codecs.BOM_UTF16_BE, "UTF-16-BE"),
    (codecs.BOM_UTF8, "UTF-8"),
)


def read_text(path: str | PathLike[str], *, max_bytes: int) -> str:
    """Give the text of a UTF-8 or UTF-16 file, without its byte order mark and with `\\n` for each line end.

    A file that cannot be read, is not such text, or is larger than `max_bytes` is a `FileError`.
    """
    data = _read_bytes(path, max_bytes)
    encoding = _encoding_of(data)
    try:
        text = _normalise(data.decode(encoding))
    except UnicodeDecodeError as error:
        line = _normalise(data[: error.start].decode(encoding)).count("\n") + 1
        cause = f"this is not {encoding} text (byte 0x{data[error.start]:02X}); save the file as UTF-8"
        raise FileError(path, cause, line) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise FileError(path, "this is not text (it holds a zero byte); save the file as UTF-8", line)
    return text


def _read_bytes(path: str | PathLike[str], max_bytes: int) -> bytes:
    try:
        mode = Path(path).stat().st_mode
        # Opening a pipe would wait for a writer, perhaps for ever.
        if stat.S_ISREG(mode):
            with open(path, "rb") as file:
                data = file.read(max_bytes + 1)
    except FileNotFoundError:
        raise FileError(path, "there is no such file") from None
    except OSError as error:
        raise FileError(path, f"the file cannot be read: {error.strerror}") from None
    except ValueError as error:
        raise FileError(path, f"this is not a valid path: {error}") from None
    if stat.S_ISDIR(mode):
        raise FileError(path, "this is a folder, not a file")
    if not stat.S_ISREG(mode):
        raise FileError(path, "this is a pipe or a device, not a file")
    if len(data) > max_bytes:
        raise FileError(path, f"the file is larger than the limit of {max_bytes:,} bytes")
    return data


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in its ASCII characters, half of whose bytes are zero. A few stray
    # zeros are damage to a UTF-8 file, which must not be read as a page of Chinese.
    even, odd = data[0::2].count(0), data[1::2].count(0)
    if abs(even - odd) * 32 > len(data) and even + odd > 1:
        return "UTF-16-BE" if even > odd else "UTF-16-LE"
    return "UTF-8"


def _normalise(text: str) -> str:
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
