"""Where known secrets come from, and screening a command's output before it is stored or fed back."""

import re
from collections.abc import Collection, Iterable, Mapping

from accord.domain.context import Sensitive
from accord.screening.detectors.identifiers import identifiers
from accord.screening.secrets import redact

_SECRET_WORDS = {"auth", "cookie", "credential", "credentials", "creds", "dsn", "pass", "pat", "pw", "pwd"}
_SECRET_ENDINGS = ("key", "keys", "token", "secret", "password", "passwd", "passphrase")
# The variable says where a secret is, or what it is called.
_POINTERS = {"dir", "file", "host", "id", "method", "mode", "name", "path", "sock", "type", "url", "user"}
_PASSWORD_IN_ADDRESS = r"://[^:/@\s]*:([^@\s]+)@"


def secret_values(texts: Iterable[str]) -> set[str]:
    """What secret files hold. A password need not look like one, but it can be recognised."""
    values = set()
    for line in (line.strip() for text in texts for line in text.splitlines()):
        setting = re.match(r"""(?:export +)?["']?[\w./-]+["']? *[=:] *(.*)""", line)
        value = setting[1] if setting and setting[1].strip("=") else line
        bare = value.partition(" #")[0].strip().rstrip(",").strip("\"'")
        values |= {bare, *re.findall(_PASSWORD_IN_ADDRESS, bare), *re.findall(r"password +(\S+)", bare)}
    return {value for value in values if not value.startswith("#")}


def is_secret_variable(name: str) -> bool:
    """Whether an environment variable is named like a secret, as JIRA_TOKEN and PGPASSWORD are."""
    words = name.lower().split("_")
    if (
        name in ("PWD", "OLDPWD")
        or words[-1] in _POINTERS
        or "public" in words
        or name.startswith("GIT_CONFIG")
    ):
        return False
    return any(word in _SECRET_WORDS or word.endswith(_SECRET_ENDINGS) for word in words)


def environment_secrets(environment: Mapping[str, str]) -> set[str]:
    """The values of variables that are named like secrets, and the password in any variable's address."""
    named = {value for name, value in environment.items() if is_secret_variable(name)}
    return named.union(*(re.findall(_PASSWORD_IN_ADDRESS, value) for value in environment.values()))


def masked_output(text: str, allowed: Collection[Sensitive]) -> str:
    """Credentials go whatever is allowed: the user did not see this text when allowing them."""
    lines = (text := redact(text)).split("\n")
    for hit in () if "identifier" in allowed else identifiers(text):
        lines[text.count("\n", 0, hit.start)] = f"[a line with {hit.what} was left out]"
    return "\n".join(lines)
