"""How QUIC is set up at each end."""

from __future__ import annotations

import ssl

from qh3.quic.configuration import QuicConfiguration
from qh3.tls import SignatureAlgorithm

from gas._base.errors import UsageError, finite

PACKET_BYTES = 1200
"""What every path must carry (RFC 9000, section 14)."""

_SIGNATURES: list[int] = [
    SignatureAlgorithm.ECDSA_SECP256R1_SHA256,
    SignatureAlgorithm.ECDSA_SECP384R1_SHA384,
    SignatureAlgorithm.ECDSA_SECP521R1_SHA512,
    SignatureAlgorithm.RSA_PSS_RSAE_SHA256,
]
"""What a client accepts from a server. qh3's own list lacks P-521."""


def checked_timeout(timeout: float) -> float:
    if not 0.1 <= finite("a timeout", timeout) <= 600:
        raise UsageError(f"a timeout is from 0.1 to 600 seconds, not {timeout:g}")
    return float(timeout)


def _configure(*, is_client: bool) -> QuicConfiguration:
    return QuicConfiguration(
        is_client=is_client,
        alpn_protocols=["gas"],
        # Off, since `Channel` has its own. QUIC's takes the shorter of the two ends' timeouts, grows with the
        # round trip, and closes without a reason.
        idle_timeout=0,
        initial_rtt=0.1,
        max_datagram_frame_size=1500,
        max_datagram_size=PACKET_BYTES,
        probe_datagram_size=False,
        signature_algorithms=_SIGNATURES,
    )


def configure_client(fingerprint: str) -> QuicConfiguration:
    configuration = _configure(is_client=True)
    # The pinned fingerprint takes the place of a chain of authorities and a host name.
    configuration.verify_mode, configuration.verify_hostname = ssl.CERT_NONE, False
    configuration.assert_fingerprint = fingerprint
    return configuration


def configure_server(certificate: bytes, key: bytes) -> QuicConfiguration:
    configuration = _configure(is_client=False)
    configuration.load_cert_chain(certificate, key)
    return configuration
