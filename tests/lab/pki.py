"""A throwaway certificate authority."""

import ipaddress
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from .leaks import watch_key

LOOPBACK = ("127.0.0.1", "localhost")
BOTH_USES = (ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH)
SERVER_USE = (ExtendedKeyUsageOID.SERVER_AUTH,)

Days = tuple[int, int]
VALID: Days = (-1, 30)
EXPIRED: Days = (-30, -2)
NOT_YET_VALID: Days = (2, 30)


@dataclass(frozen=True)
class KeyPair:
    cert: Path
    key: Path

    @property
    def options(self) -> dict[str, str]:
        return {"client_cert": str(self.cert), "client_key": str(self.key)}


class Pki:
    """A folder with ca.crt, server.crt and admin.crt and their keys, made on first use."""

    def __init__(self, folder: Path, name: str = "lab-ca") -> None:
        self.folder = folder
        self.ca = self._pair("ca")
        self.server = self._pair("server")
        self.admin = self._pair("admin")
        if not self.ca.cert.exists():
            folder.mkdir(parents=True, exist_ok=True)
            self._make_ca(name)
            self.issue("server", hosts=LOOPBACK)
            self.issue("admin", group="system:masters")

    def issue(
        self,
        name: str,
        *,
        group: str = "lab",
        hosts: Sequence[str] = (),
        days: Days = VALID,
        uses: Sequence[x509.ObjectIdentifier] = BOTH_USES,
        common_name: bool = True,
    ) -> KeyPair:
        """Write NAME.crt and NAME.key. `days` is the validity, counted from now."""
        subject = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group)]
        if common_name:
            subject.append(x509.NameAttribute(NameOID.COMMON_NAME, name))
        pair = self._pair(name)
        builder = (
            _builder(x509.Name(subject), _new_key(pair.key), days)
            .issuer_name(x509.load_pem_x509_certificate(self.ca.cert.read_bytes()).subject)
            .add_extension(x509.ExtendedKeyUsage(list(uses)), critical=False)
        )
        if hosts:
            builder = builder.add_extension(x509.SubjectAlternativeName(map(_host_name, hosts)), critical=False)
        _sign(builder, load_key(self.ca.key), pair.cert)
        return pair

    def client_context(self, pair: KeyPair | None = None) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.load_verify_locations(self.ca.cert)
        if pair:
            context.load_cert_chain(pair.cert, pair.key)
        return context

    def _pair(self, name: str) -> KeyPair:
        return KeyPair(self.folder / f"{name}.crt", self.folder / f"{name}.key")

    def _make_ca(self, name: str) -> None:
        subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
        key = _new_key(self.ca.key)
        unused = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement")
        usage = dict.fromkeys((*unused, "encipher_only", "decipher_only"), False)
        builder = (
            _builder(subject, key, (-60, 60))
            .issuer_name(subject)
            .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
            .add_extension(x509.KeyUsage(digital_signature=True, key_cert_sign=True, crl_sign=True, **usage), True)
        )
        _sign(builder, key, self.ca.cert)


def load_key(path: Path) -> ec.EllipticCurvePrivateKey:
    key = serialization.load_pem_private_key(path.read_bytes(), None)
    assert isinstance(key, ec.EllipticCurvePrivateKey)
    return key


def _new_key(path: Path) -> ec.EllipticCurvePrivateKey:
    key = ec.generate_private_key(ec.SECP256R1())
    pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    watch_key(pem)
    path.touch(mode=0o600)
    path.write_bytes(pem)
    return key


def _builder(subject: x509.Name, key: ec.EllipticCurvePrivateKey, days: Days) -> x509.CertificateBuilder:
    now = datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now + timedelta(days=days[0]))
        .not_valid_after(now + timedelta(days=days[1]))
    )


def _sign(builder: x509.CertificateBuilder, key: ec.EllipticCurvePrivateKey, path: Path) -> None:
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))


def _host_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)
