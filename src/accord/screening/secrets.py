"""Finding credentials in prose, source code and diffs, and the one redactor that takes them out."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from accord.screening.detectors.passwords import named_credentials
from accord.screening.detectors.text import folding
from accord.screening.detectors.tokens import Span, shaped_credentials
from accord.screening.detectors.words import word_list

MASK = "[redacted]"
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
    table = folding(text)
    folded = text.translate(table) if table else text
    lowered = folded.lower()
    spans = _merged([*shaped_credentials(folded, lowered), *named_credentials(folded, lowered)])
    found, line, at = [], 1, 0
    for start, end, what in _unfolded(spans, text, table):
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
    text, pieces, at = mask(text, known), [], 0
    for _, start, end, _ in find_credentials(text):
        pieces += [text[at:start], MASK, "\n" * text.count("\n", start, end)]
        at = end
    return "".join(pieces) + text[at:]


def is_secret_file(path: str) -> bool:
    """Whether a file of this name usually holds secrets, whatever this one holds."""
    name = path.replace("\\", "/").lower()
    return bool(re.search(_SECRET_FILE, name)) and not re.search(_MEANT_TO_BE_SHARED, name)


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end, what in sorted(spans, key=lambda span: span[0]):
        if merged and start < merged[-1][1]:
            first, last, what = merged.pop()
            start, end = first, max(last, end)
        merged.append((start, end, what))
    return merged


def _unfolded(spans: list[Span], text: str, table: dict[int, str]) -> list[Span]:
    """The same spans in the text as it was written."""
    if not spans or all(len(plain) == 1 for plain in table.values()):
        return spans
    from array import array

    ends = array("q", accumulate(len(table.get(ord(character), character)) for character in text))
    return [(bisect_right(ends, start), bisect_left(ends, end) + 1, what) for start, end, what in spans]
