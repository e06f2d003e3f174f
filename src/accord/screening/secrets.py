"""Finding credentials in prose, source code and diffs, and the one redactor that takes them out."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from accord.screening.detectors.passwords import named_credentials
from accord.screening.detectors.text import fold, unfolding
from accord.screening.detectors.tokens import Span, shaped_credentials
from accord.screening.detectors.words import word_list

MASK = "[redacted]"
ENCRYPTED = r"\[redacted\]\[encrypted:([0-9a-f]+)\]"  # see encryption.py
SHORTEST_SECRET = 6  # anything shorter would match ordinary text

_SECRET_FILE = (
    r"(?:^|/)(?:\.env(?:[._-][^/]*)?|[^/]*\.env|\.envrc|\.dev\.vars|[._]netrc|\.npmrc|\.pypirc|\.pgpass|\.my\.cnf"
    r"|\.htpasswd|\.git-credentials|\.dockercfg|\.s3cfg|\.boto|\.vault-token|kubeconfig|credentials"
    r"|id_(?:rsa|dsa|ecdsa|ed25519)[\w-]*|\.?(?:secrets?|credentials)\.(?:json|ya?ml|toml|ini|txt|csv|properties)"
    r"|(?:client_secret|service[_-]?account)[^/]*\.json|application_default_credentials\.json"
    r"|[^/]*\.(?:pem|key|p8|p12|pfx|ppk|jks|keystore|keytab|kdbx|tfstate|tfstate\.backup)"
    r"|\.docker/config\.json|\.kube/config|\.codex/auth\.json|gh/hosts\.yml|\.(?:ssh|gnupg|aws)/.*)$"
)
_MEANT_TO_BE_SHARED = r"[._-](?:example|sample|template|dist|defaults|pub)(?:\.\w+)?$|\.(?:py|[jt]s|md)$"


class Credential(NamedTuple):
    line: int  # from 1
    start: int  # offsets into the whole text
    end: int
    what: str


def find_credentials(text: str) -> list[Credential]:
    """In order, without overlaps."""
    folded = fold(text)
    spans = merged([*shaped_credentials(folded), *named_credentials(folded)])
    if not spans:
        return []
    found, line, at = [], 1, 0
    as_written = unfolding(text)
    for first, last, what in spans:
        start, end = as_written(first, last)
        line, at = line + text.count("\n", at, start), start
        found.append(Credential(line, start, end, what))
    return found


def maskable(values: Iterable[str]) -> list[str]:
    """The known secrets that `mask` looks for: each line of each, unless it is short or an everyday setting.

    The longest comes first, so that a value which holds another leaves nothing behind.
    """
    lines = {line.strip() for value in values for line in value.split("\n")}
    kept = (
        line for line in lines if len(line) >= SHORTEST_SECRET and line.lower() not in word_list("settings")
    )
    return sorted(kept, key=lambda line: (-len(line), line))


def mask(text: str, known: Iterable[str]) -> str:
    """The text without these known secrets, wherever they occur. Nothing else changes."""
    for value in maskable(known):
        text = text.replace(value, MASK)
    return text


def redact(text: str, known: Iterable[str] = ()) -> str:
    """The text without these known secrets, and without any credential that its form gives away.

    Lines keep their numbers, so that a place in the redacted text is the same place in the original.
    """
    text = mask(re.sub(ENCRYPTED, MASK, text), known)
    return blanked(text, [(found.start, found.end) for found in find_credentials(text)])


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """A mask in place of each span, and as many lines as before. The spans are in order, and apart."""
    pieces, at = [], 0
    for start, end in spans:
        pieces += [text[at:start], MASK, "\n" * text.count("\n", start, end)]
        at = end
    return "".join(pieces) + text[at:]


def is_secret_file(path: str) -> bool:
    """Whether a file of this name usually holds secrets, whatever this one holds."""
    name = path.replace("\\", "/").lower()
    return bool(re.search(_SECRET_FILE, name)) and not re.search(_MEANT_TO_BE_SHARED, name)


def merged(spans: list[Span]) -> list[Span]:
    """In order, with those that overlap made one."""
    kept: list[Span] = []
    for start, end, what in sorted(spans, key=lambda span: span[0]):
        if kept and start < kept[-1][1]:
            first, last, what = kept.pop()
            start, end = first, max(last, end)
        kept.append((start, end, what))
    return kept
