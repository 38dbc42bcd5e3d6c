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
from qh3.quic.connection import QuicConnection
from qh3.quic.events import ConnectionTerminated, HandshakeCompleted

from gas._base.errors import FileError
from gas.net.quic.settings import configure_client, configure_server

T = TypeVar("T")

_MAX_BYTES = 2**20
_CURVES = (ec.SECP256R1, ec.SECP384R1, ec.SECP521R1)
_LEAST_RSA_BITS = 1024
_SAFE_CERTIFICATE_BYTES = 4000
"""A server may send only so much before a client has proved its address, and qh3 fails at that limit."""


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
    if isinstance(key, ec.EllipticCurvePrivateKey) and not isinstance(key.curve, _CURVES):
        raise FileError(
            key_file, f"the key's curve is {key.curve.name}, and TLS 1.3 needs P-256, P-384 or P-521"
        )
    if isinstance(key, rsa.RSAPrivateKey) and key.key_size < _LEAST_RSA_BITS:
        raise FileError(
            key_file, f"the key has {key.key_size} bits, and RSA needs at least {_LEAST_RSA_BITS}"
        )
    if key.public_key() != certificate.public_key():
        raise FileError(key_file, f"this is not the key of the certificate in {certificate_file}")
    identity = _identity(certificate, key)
    if (fault := _handshake_fault(identity)) is not None:
        size = len(certificate.public_bytes(serialization.Encoding.DER))
        if size > _SAFE_CERTIFICATE_BYTES:
            fault = f"it has {size} bytes, which is too many for a handshake; keep it under {_SAFE_CERTIFICATE_BYTES}"
        raise FileError(certificate_file, f"no client could join with this certificate: {fault}")
    return identity


def _handshake_fault(identity: Identity) -> str | None:
    """Try a handshake in memory, so that a server never starts with an identity that qh3 cannot use."""
    address = ("127.0.0.1", 1)  # only a label: there is no socket
    try:
        client = QuicConnection(configuration=configure_client(identity.fingerprint))
        server = QuicConnection(
            configuration=configure_server(identity.certificate, identity.key),
            original_destination_connection_id=client.original_destination_connection_id,
        )
        client.connect(address, 0)
        for now in range(10):
            for sender, receiver in ((client, server), (server, client)):
                for packet, _ in sender.datagrams_to_send(now):
                    receiver.receive_datagram(packet, address, now)
            client.handle_timer(now)
            while (event := client.next_event()) is not None:
                if isinstance(event, HandshakeCompleted):
                    return None
                if isinstance(event, ConnectionTerminated):
                    return event.reason_phrase
    except Exception as error:
        return str(error)
    return "the handshake does not finish"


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
