"""Keeping known secrets out of text, and screening a check's output before it is stored or fed back."""

import re
from collections.abc import Collection, Iterable

from accord.domain.context import Sensitive
from accord.screening.detectors.identifiers import identifiers
from accord.screening.secrets import MASK, redact

_SHORTEST = 6
_COMMON = frozenset({"localhost", "127.0.0.1", "0.0.0.0", "development", "production", "staging", "testing"})


def secret_values(texts: Iterable[str]) -> set[str]:
    """What secret files hold. A password need not look like one, but it can be recognised."""
    values = set()
    for line in (line.strip() for text in texts for line in text.splitlines()):
        setting = re.match(r"""(?:export +)?["']?[\w./-]+["']? *[=:] *(.*)""", line)
        value = setting[1] if setting and setting[1].strip("=") else line
        bare = value.partition(" #")[0].strip().rstrip(",").strip("\"'")
        values |= {bare, *re.findall(r"://[^:/@]*:([^@]+)@", bare), *re.findall(r"password +(\S+)", bare)}
    return {value for value in values - _COMMON if not value.startswith("#")}


def masked(text: str, values: Iterable[str], shortest: int = _SHORTEST) -> str:
    """Longest first, so that a value which holds another leaves nothing behind."""
    for value in sorted(values, key=lambda value: (-len(value), value)):
        if len(value) >= shortest:
            text = text.replace(value, MASK)
    return text


def masked_output(text: str, allowed: Collection[Sensitive]) -> str:
    """Credentials go whatever is allowed: the user did not see this text when allowing them."""
    lines = (text := redact(text)).split("\n")
    for hit in () if "identifier" in allowed else identifiers(text):
        lines[text.count("\n", 0, hit.start)] = f"[a line with {hit.what} was left out]"
    return "\n".join(lines)
