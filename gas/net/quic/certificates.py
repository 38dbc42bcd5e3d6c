"""A server's identity. Clients pin its fingerprint, so no authority needs to have signed it."""

from __future__ import annotations

import datetime
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import NamedTuple, TypeVar

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from cryptography.hazmat.primitives.asymmetric.types import PrivateKeyTypes

from gas.errors import FileError

T = TypeVar("T")

_MAX_BYTES = 2**20


class Identity(NamedTuple):
    certificate: bytes
    key: bytes
    fingerprint: str


def make_identity() -> Identity:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "gas server")])
    today = datetime.datetime.now(datetime.UTC)
    validity = (today - datetime.timedelta(days=1), today + datetime.timedelta(days=3650))
    builder = x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *validity)
    return _identity(builder.sign(key, hashes.SHA256()), key)


def load_identity(certificate_file: str | PathLike[str], key_file: str | PathLike[str] | None) -> Identity:
    """Read PEM files. With no key file, the key is in the certificate's."""
    key_file = key_file or certificate_file
    certificate = _read(certificate_file, "certificate", x509.load_pem_x509_certificate)
    key = _read(
        key_file, "unencrypted private key", lambda pem: serialization.load_pem_private_key(pem, None)
    )
    if not isinstance(key, ec.EllipticCurvePrivateKey | rsa.RSAPrivateKey):
        raise FileError(key_file, "the key must be ECDSA or RSA")
    if key.public_key() != certificate.public_key():
        raise FileError(key_file, f"this is not the key of the certificate in {certificate_file}")
    return _identity(certificate, key)


def _read(path: str | PathLike[str], what: str, parse: Callable[[bytes], T]) -> T:
    try:
        with Path(path).open("rb") as file:
            return parse(file.read(_MAX_BYTES))
    except OSError as error:
        raise FileError(path, f"cannot be read: {error.strerror}") from None
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise FileError(path, f"holds no {what} in PEM form") from None


def _identity(certificate: x509.Certificate, key: PrivateKeyTypes) -> Identity:
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return Identity(certificate.public_bytes(pem), key_pem, certificate.fingerprint(hashes.SHA256()).hex())
