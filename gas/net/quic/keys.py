"""A player's key, and the proof that a client holds it.

The proof is a signature over the player's name and the fingerprint of the server's certificate. A client sends it
only to the server that has shown that certificate, and it is worth nothing to any other.
"""

from __future__ import annotations

import os
import tempfile
from os import PathLike
from pathlib import Path

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from platformdirs import user_data_path

from gas._base.errors import FileError

_KEY_BYTES = 32
_MAX_FILE_BYTES = 2**16


def load_key(path: str | PathLike[str] | None) -> Ed25519PrivateKey:
    """The file is made if it is missing. One that cannot be read is never replaced, as a name may depend on it."""
    if path is None:
        path = Path(
            os.environ.get("GAS_DATA_DIR") or user_data_path("gas", appauthor=False), "player-key.pem"
        )
    path = Path(path)
    try:
        if not path.exists():
            _create(path)
        with path.open("rb") as file:
            key = serialization.load_pem_private_key(file.read(_MAX_FILE_BYTES), None)
    except OSError as error:
        raise FileError(path, f"the player's key cannot be kept here: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, Ed25519PrivateKey):
        raise FileError(path, "this is no player's key, which is an unencrypted Ed25519 key in PEM form")
    return key


def prove(key: Ed25519PrivateKey, fingerprint: str, name: str) -> bytes:
    return key.public_key().public_bytes_raw() + key.sign(_claim(fingerprint, name))


def verify(fingerprint: str, name: str, proof: bytes) -> bytes | None:
    try:
        Ed25519PublicKey.from_public_bytes(proof[:_KEY_BYTES]).verify(
            proof[_KEY_BYTES:], _claim(fingerprint, name)
        )
    except (InvalidSignature, ValueError):
        return None
    return proof[:_KEY_BYTES]


def _claim(fingerprint: str, name: str) -> bytes:
    return f"gas join {fingerprint.lower()} {name}".encode(errors="replace")


def _create(path: Path) -> None:
    """Only its user can read it. It appears whole, and if two programs make one at once, both use the first."""
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    try:
        with open(descriptor, "wb") as file:
            file.write(pem)
            file.flush()
            os.fsync(descriptor)
        os.link(draft, path)
    except OSError:  # it is there already, or this file system has no links
        if not path.exists():
            os.rename(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
