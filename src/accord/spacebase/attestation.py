"""The signature on a COMPLETE, which binds a room's posts to a sealed record.

A station signs nothing and rewrites JSON, so what is hashed and signed is the canonical form (RFC 8785).
"""

from typing import Any

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from accord.domain.base import Json, Model
from accord.record.chain import canonical, digest
from accord.record.seal import Seal, signing_key
from accord.spacebase.messages import Message


class Attestation(Model):
    summary: str
    sender: str
    root: str
    question: str
    posts: dict[str, str]  # the hash of each post's payload, by its intent id
    seal: Seal
    key: str
    signature: str


def attested_digest(value: Any) -> str:
    """An act's hash, or "" if it has no canonical JSON, which is never so of Accord's own acts."""
    try:
        return digest(canonical(value))
    except ValueError:
        return ""


def attested(payload: Json) -> Json:
    key = signing_key()
    payload = payload | {"key": key.public_key().public_bytes_raw().hex()}
    return payload | {"signature": key.sign(_signed_bytes(payload)).hex()}


def attestation_in(message: Message) -> Attestation | None:
    """The signed outcome in a message, if the signature is valid and names this sender and room."""
    try:
        claim = Attestation.model_validate(message.payload)
        signer = Ed25519PublicKey.from_public_bytes(bytes.fromhex(claim.key))
        signer.verify(bytes.fromhex(claim.signature), _signed_bytes(message.fields))
    except (InvalidSignature, ValueError):
        return None
    in_place = ("COMPLETE", claim.sender, claim.root) == (message.type, message.sender, message.parent)
    return claim if in_place else None


def _signed_bytes(payload: Json) -> bytes:
    # The wrapper keeps a room's signature from passing for a record's.
    return canonical({"room": {name: value for name, value in payload.items() if name != "signature"}})
