"""Each kind of key works, or is refused at start with the cause."""

import datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519, rsa

import gas
from tests.net.test_quic import GAME
from tests.net.virtual import VirtualNetwork


def on_curve(curve):
    return lambda: ec.generate_private_key(curve())


def short_rsa():
    """Of 512 bits, which cryptography will not generate. The two numbers are primes."""
    p, q, e = 2**256 - 189, 2**256 - 357, 65537
    d = pow(e, -1, (p - 1) * (q - 1))
    public = rsa.RSAPublicNumbers(e, p * q)
    return rsa.RSAPrivateNumbers(p, q, d, d % (p - 1), d % (q - 1), pow(q, -1, p), public).private_key()


def write_identity(folder, key, hosts=1):
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    validity = datetime.datetime(2020, 1, 1), datetime.datetime(2040, 1, 1)
    names = x509.SubjectAlternativeName([x509.DNSName(f"host{it}.example") for it in range(hosts)])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *validity).add_extension(names, False)
    certificate = builder.sign(ec.generate_private_key(ec.SECP256R1()), hashes.SHA256())
    pem, path = serialization.Encoding.PEM, folder / "server.pem"
    key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + key_pem)
    return path


WORKING = {
    "P-256": on_curve(ec.SECP256R1),
    "P-384": on_curve(ec.SECP384R1),
    "P-521": on_curve(ec.SECP521R1),
    "RSA": lambda: rsa.generate_private_key(65537, 2048),
}
REFUSED = {
    "curve is secp256k1": on_curve(ec.SECP256K1),
    "curve is brainpoolP256r1": on_curve(ec.BrainpoolP256R1),
    "must be ECDSA or RSA": ed25519.Ed25519PrivateKey.generate,
    "has 512 bits": short_rsa,
}


@pytest.mark.parametrize("kind", WORKING)
def test_a_player_joins_a_server_with_this_kind_of_key(tmp_path, kind):
    net = VirtualNetwork(mtu=1200)
    host = net.host(GAME, certificate=write_identity(tmp_path, WORKING[kind]()))
    assert net.join(host, GAME).left is None


@pytest.mark.parametrize("cause", REFUSED)
def test_a_key_that_cannot_work_is_refused_at_start_with_the_cause(tmp_path, cause):
    with pytest.raises(gas.FileError, match=rf"server\.pem: .*{cause}"):
        VirtualNetwork().host(GAME, certificate=write_identity(tmp_path, REFUSED[cause]()))


def test_a_certificate_too_big_for_a_handshake_is_refused_at_start(tmp_path):
    with pytest.raises(gas.FileError, match="too many for a handshake"):
        VirtualNetwork().host(GAME, certificate=write_identity(tmp_path, WORKING["P-256"](), hosts=500))
