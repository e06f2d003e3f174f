"""Keeping keys out of workers' names, replies and errors."""

import base64
import os
import re
from collections.abc import Iterable

from accord.screening.masking import environment_secrets
from accord.screening.secrets import MASK, mask, redact

_DETAIL = 300

_SECRET_NAME = r"(?:key|token|secret|password|passwd)"
_VALUE = r"""(?:"[^"$]+"|'[^']+'|[^\s"'&;$-][^\s"'&;]*)"""
_EMBEDDED = re.compile(
    rf"""(?ix) ://(?P<login>[^/\s]+)@
    | (?: {_SECRET_NAME}= | [?&](?:sig|code|auth)= | (?<!\S)--[\w-]*{_SECRET_NAME}\s+
        | \b(?:bearer|authorization:\s*(?:basic|token))\s+ | -{_SECRET_NAME}:\s*) (?P<value>{_VALUE})"""
)


def embedded_secrets(spec: str) -> list[str]:
    """The credentials in a URL or a command line."""
    matches = list(_EMBEDDED.finditer(spec))
    found = (match["login"] or match["value"] for match in matches)
    as_typed = [part.strip("\"'") for secret in found for part in (secret, secret.partition(":")[2]) if part]
    # A server may echo the header that a login was sent in.
    return as_typed + [base64.b64encode(os.fsencode(m["login"])).decode() for m in matches if m["login"]]


def without_keys(text: str) -> str:
    """Without the value of any variable of this process that is named like a secret."""
    return mask(text, environment_secrets(os.environ))


def mask_spec(spec: str) -> str:
    """A spec, a URL or a command line that is fit to store and show."""

    def hide(match: re.Match[str]) -> str:
        start, end = match.span("login" if match["login"] else "value")
        return spec[match.start() : start] + MASK + spec[end : match.end()]

    return redact(without_keys(_EMBEDDED.sub(hide, spec)))


def detail(text: str, secrets: Iterable[str] = ()) -> str:
    """Another program's words, fit for a message: one short line, without keys or control characters."""
    text = redact(without_keys(mask(text, secrets))[: _DETAIL * 20])
    line = " ".join("".join(char if char.isprintable() else " " for char in text).split())
    return line if len(line) <= _DETAIL else f"{line[:_DETAIL]}..."
