"""Credentials that their own shape gives away."""

import re
from collections.abc import Iterator

from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import before
from accord.screening.detectors.values import is_sample

Span = tuple[int, int, str]

# What it is, and its pattern.
FORMATS = [
    ("an API key", r"sk-(?=[\w-]{0,200}?(?:[A-Z]|[a-z0-9]{16}))[\w-]{16,}"),
    ("an AWS access key", r"(?:AKIA|ASIA|ABIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", r"gh[pousr]_[A-Za-z0-9]{20,}"),
    ("a GitHub token", r"github_pat_\w{22,}"),
    ("a GitLab token", r"gl(?:pat|rt|dt|ptt)-[\w-]{20,}"),
    ("a Slack token", r"(?:xox[abeoprs]|xapp)-\d[\w-]{9,}"),
    ("a webhook's secret", r"hooks\.slack\.com/(?:services|workflows|triggers)/[\w/]{24,}"),
    ("a webhook's secret", r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{30,}"),
    ("a Stripe key", r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}"),
    ("a Google credential", r"AIza[\w-]{30,}|(?:ya29\.|GOCSPX-)[\w-]{20,}"),
    ("a SendGrid key", r"SG\.[\w-]{16,40}\.[\w-]{30,}"),
    ("a package registry token", r"npm_[A-Za-z0-9]{30,}|pypi-Ag[\w-]{30,}"),
    ("a Docker token", r"dckr_pat_[\w-]{20,}"),
    ("an API key", r"(?:hf_|gsk_|r8_|xai-|pplx-)[A-Za-z0-9]{30,}"),
    ("an API key", r"(?:shp(?:at|ss|ca)|do[opr]_v1)_[a-fA-F0-9]{32,}"),
    ("an API key", r"(?:lin_api|ntn|sbp|glsa)_[A-Za-z0-9]{30,}"),
    ("an API key", r"(?:sq0(?:atp|csp)-|ATATT3|nvapi-|tskey-)[\w=-]{22,}"),
    ("an API key", r"dapi[a-f0-9]{32}|(?:PMAK|NRAK)-[\w-]{27,}"),
    ("a Vault token", r"hv[sb]\.(?=\w{0,40}\d)[\w-]{24,}"),
    ("a Telegram bot token", r"(?:bot)?\d{8,10}:AA[\w-]{30,}"),
    ("a signed web token", r"eyJ(?<![\w-]eyJ)[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]{8,}"),
    ("a private key", r"AGE-SECRET-KEY-1[A-Z0-9]{50,}"),
    ("a private key", r"Private-Lines: \d+\s+[A-Za-z0-9+/=\r\n]{20,}"),
    (
        "a private key in base64",
        r"LS0tLS1CRUdJTiB(?:SU0EgUFJJ|QUklW|FQyBQ|PUEVO)[\w+/=]{20,}",
    ),
    ("a password hash", r"\$2[aby]\$\d\d\$[\w./]{53}"),
    ("a password hash", r"\$(?:[56y]|apr1|argon2id?)\$[\w./$=,+]{30,}"),
    (
        "a signed address",
        r"(?<=[?&])(?:sig|X-Amz-Signature|X-Goog-Signature)=[\w%+/=]{30,}",
    ),
    (
        "a recovery phrase",
        r"(?i:(?:seed|recovery) (?:phrase|words)|mnemonic)\W{0,3}(?:is|are|:|=)\W{1,3}"
        r"(?:(?!(?:the|and|for|with|are|you)\b)[a-z]{3,8}\b ?){12,24}",
    ),
]
# A token may follow an escape or a colour code, as in "%20sk-...", but not a part of a word, as in "task-...".
_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%\d[\dA-F]|\[[\d;]*m)\Z"
_KEY_BLOCK = (
    r"-{4,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-{4,5}"
    # Code that only names the header has no key material after it.
    r"(?=(?:\\[nr]|[\s\"'+>#,-]){0,80}+(?:MI[A-Z]|b3Bl|Proc-Type|Version:|Comment:|[A-Za-z0-9+/]{20})"
    r"|\r?\n[+ ]{0,20}[A-Za-z0-9]|\s{0,9}\Z)"
    r"(?:(?:(?!-{4})[\s\S]){0,16000}+-{4,5} ?END[A-Z0-9 ]{0,40}-{4,5}|(?:[\s+-]{0,20}[\w+/=]{16,}+)*)"
)


_SHAPES = Patterns("PRIVATE KEY", *(pattern for _, pattern in FORMATS))


def shaped_credentials(text: str) -> Iterator[Span]:
    for index in _SHAPES.possible(text):
        if index == 0:
            yield from ((*match.span(), "a private key") for match in re.finditer(_KEY_BLOCK, text))
        else:
            what, pattern = FORMATS[index - 1]
            yield from ((*match.span(), what) for match in re.finditer(pattern, text) if _is_token(match))


def _is_token(match: re.Match[str]) -> bool:
    begins = not match[0][0].isalnum() or re.search(_START, before(match, 20))
    return bool(begins) and not is_sample(match[0])
