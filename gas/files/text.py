"""Reading a text file, however the user's editor saved it."""

from __future__ import annotations

import math
import stat
from os import PathLike
from pathlib import Path

import charset_normalizer

from gas._base.errors import FileError

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]


class NotTextError(FileError):
    """A file's bytes are not text in any encoding that gas reads."""


def read_text(path: str | PathLike[str], *, max_bytes: int) -> str:
    """Give the text of a UTF-8, UTF-16 or Windows-1252 file, with no byte order mark and `\\n` for each line end.

    A file that cannot be read, is not such text, or is larger than `max_bytes` is a `FileError`.
    """
    data = _read_bytes(path, max_bytes)
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # With no threshold, the library gives every reading that decodes. Its own `best()` takes some short UTF-8,
    # such as a table with a row named "€", for Windows-1252, and some Windows-1252 for UTF-16.
    texts = (it for it in readings if "\0" not in str(it))
    best = min(texts, key=lambda it: (it.encoding != "utf_8", it.encoding != "cp1252"), default=None)
    # Nearly any even number of bytes decodes as UTF-16, but a real file has a zero in each comma and line end.
    if best is None or (best.encoding in ("utf_16_le", "utf_16_be") and data.count(0) < 2):
        cause = "this is not UTF-8, UTF-16 or Windows-1252 text, or it is damaged; save the file as UTF-8"
        raise NotTextError(path, cause)
    return str(best).lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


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
