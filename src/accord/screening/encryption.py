"""Credentials that a stored patch needs in order to apply. The record holds them encrypted.

The key comes from the user's signing key, which no record or export holds. AES-SIV gives equal values equal
ciphertext, so two equal patches stay equal.
"""

import re
from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from accord.domain.errors import Refused
from accord.screening.secrets import ENCRYPTED, MASK, find_credentials, maskable, merged

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV


def encrypted(hunks: str, known: Iterable[str] = ()) -> str:
    """A diff's hunks with each credential encrypted. Signs and hunk headers stay, so they still read as a diff."""
    spans = [(found.start, found.end, "") for found in find_credentials(hunks)]
    # Text that only looks encrypted is encrypted too, so that all that is decrypted later was made here.
    for pattern in (ENCRYPTED, *map(re.escape, maskable(known))):
        spans += [(*found.span(), "") for found in re.finditer(pattern, hunks)]
    if not spans:
        return hunks
    cipher, pieces, at, waiting = _cipher(), [], 0, deque(merged(spans))
    for line in re.finditer(r"(?m)(?<=^[ +-]).+", hunks):
        while waiting and waiting[0][0] < line.end():
            start, end = max(waiting[0][0], line.start()), min(waiting[0][1], line.end())
            if start < end:
                pieces += [hunks[at:start], _locked(cipher, hunks[start:end])]
                at = end
            if waiting[0][1] > line.end():
                break
            waiting.popleft()
    return "".join(pieces) + hunks[at:]


def encrypted_binary(body: str) -> str:
    """The same for git's binary form, which holds the whole file."""
    cipher = _cipher()
    return re.sub(r"(?m)^(?!GIT binary|literal |delta ).+", lambda line: _locked(cipher, line[0]), body)


def decrypted(text: str) -> str:
    """Only for text that Accord stored: a stranger could copy ciphertext from an export into theirs."""
    if not re.search(ENCRYPTED, text):
        return text
    from cryptography.exceptions import InvalidTag

    cipher = _cipher()
    try:
        return re.sub(ENCRYPTED, lambda found: cipher.decrypt(bytes.fromhex(found[1]), None).decode(), text)
    except (InvalidTag, ValueError):
        raise Refused(
            "The patch touches a credential, which is stored encrypted under the signing key that made it. "
            "Apply it where that key is."
        ) from None


def _locked(cipher: "AESSIV", text: str) -> str:
    return f"{MASK}[encrypted:{cipher.encrypt(text.encode(), None).hex()}]"


def _cipher() -> "AESSIV":
    from cryptography.hazmat.primitives.ciphers.aead import AESSIV
    from cryptography.hazmat.primitives.hashes import SHA256
    from cryptography.hazmat.primitives.kdf.hkdf import HKDF

    from accord.record.seal import signing_key

    derivation = HKDF(SHA256(), length=64, salt=None, info=b"accord: credentials in patches")
    return AESSIV(derivation.derive(signing_key().private_bytes_raw()))
