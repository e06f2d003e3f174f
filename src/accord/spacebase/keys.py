"""The RSA key that a station knows this user by, and the proofs that it signs."""

import hashlib
import time
import uuid
from pathlib import Path

from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from joserfc import jwt
from joserfc.jwk import RSAKey
from joserfc.util import urlsafe_b64encode

from accord.config.home import config_dir
from accord.config.private import write_private
from accord.domain.base import Json
from accord.domain.errors import StorageError

KEY_BITS = 4096  # the least that the station accepts


class StationKey:
    def __init__(self, private: rsa.RSAPrivateKey) -> None:
        self._private = private
        self._jwk = RSAKey.import_key(private)

    def proof(self, method: str, url: str, token: str = "") -> str:
        """A DPoP proof. Unlike RFC 9449, the station wants the whole URL, query included."""
        header = {"typ": "dpop+jwt", "jwk": self._jwk.as_dict(private=False)}
        return self._jwt(
            header, {"htm": method, "htu": url} | ({"ath": _hash(token.encode())} if token else {})
        )

    def signup(self, handle: str, origin: str, terms: bytes) -> Json:
        """The body of a signup request, which accepts these terms byte for byte."""
        claims = {"sub": handle, "aud": origin, "exp": int(time.time()) + 300}
        binding = {"cnf": {"jkt": self._jwk.thumbprint()}, "tos_hash": _hash(terms)}
        signature = self._private.sign(terms, padding.PKCS1v15(), hashes.SHA256())
        return {
            "handle": handle,
            "access_token": self._jwt({"typ": "wm+jwt"}, claims | binding),
            "tos_signature": urlsafe_b64encode(signature).decode(),
        }

    def _jwt(self, header: Json, claims: Json) -> str:
        fresh = {"jti": str(uuid.uuid4()), "iat": int(time.time())}
        return jwt.encode({"alg": "RS256", **header}, fresh | claims, self._jwk)


def key_file() -> Path:
    return config_dir() / "spacebase" / "key.pem"


def load_key() -> StationKey:
    try:
        # Proving the primes of a key that was made here would add a third of a second to every command.
        pem = key_file().read_bytes()
        private = serialization.load_pem_private_key(pem, None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError):
        private = None
    if not isinstance(private, rsa.RSAPrivateKey):
        raise StorageError(
            f"{key_file()} is not an RSA private key. Restore it, or move it away and join again."
        )
    return StationKey(private)


def ensure_key() -> StationKey:
    """The key, made on first use and never replaced: nothing else reaches the spaces that it claimed."""
    if not key_file().exists():
        pem = rsa.generate_private_key(65537, KEY_BITS).private_bytes(
            serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        )
        write_private(key_file(), pem, replace=False)
    return load_key()


def _hash(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode()
