"""Passwords in connection strings. There a plain word is a password too, unless the server is the developer's own."""

import re

from accord.screening.detectors.text import after, before
from accord.screening.detectors.values import is_placeholder, is_stand_in, is_weak

_HOST = r"(?P<host>[\w.-]{1,200}|\[)"
_SETTING = r"(?i:host|server|data source|dsn|driver|dbname|database|uid|user(?: ?id|name)?|port)"
# Quotes or braces go round a value that holds a space or a semicolon.
_PASSWORD_SETTING = (
    r"(?i:password|pwd)=(?P<host>)"
    r"""(?:(?:'|\{(?=[^}\n]{0,99}[ ;]))(?P<quoted>[^"'}\n]{1,200})['}]|(?P<bare>[^\s;&"'`]{1,200}))"""
)
CONNECTIONS = [
    # postgres://app:PASSWORD@host
    rf"""://(?P<name>[^\s:/"']{{0,100}}):(?!\d+[/,])(?P<bare>[^\s/"']{{1,200}})@{_HOST}""",
    # The same with a slash in the password, which in a web address would be a path
    rf"""(?<!http)(?<!https)://(?P<name>\w{{1,100}}):(?!\d+/)(?P<bare>[^\s/"']{{0,100}}/[^\s"']{{0,100}})@{_HOST}""",
    # app:PASSWORD@tcp(host), and the same without a scheme
    r"""(?<![^\s"'=(`])(?P<name>\w{1,40}):(?P<bare>[^\s/"']{1,100})@(?:(?:tcp|unix)\(|(?=[\w.-]{1,200}:\d{4,5}\b))"""
    + _HOST,
    # Oracle's app/PASSWORD@host
    rf"""(?:oracle:(?:thin|oci):|sqlplus (?:-\w )?)(?P<name>\w{{1,40}})/(?P<bare>[^\s/"']{{1,100}})@/{{0,2}}{_HOST}""",
    # Server=host;Pwd=PASSWORD, host=host password=PASSWORD, and ?user=app&password=PASSWORD
    rf"""(?:{_SETTING}=[^\s;"'(]{{1,100}}(?<![,)])(?:; ?|[ &])(?:[\w ]{{1,30}}=[^\n;"'(]{{0,100}}(?<!,); ?){{0,4}}"""
    rf"""|(?<=[\w/])[?&;]){_PASSWORD_SETTING}""",
    rf"{_PASSWORD_SETTING}; ?{_SETTING}=",
]

_OWN_MACHINE = (
    r"(?i)[^.]*|127\.0\.0\.1|0\.0\.0\.0|host\.docker\.internal|(?:.*\.)?(?:example(?:\.\w+)?|test|localhost)"
)


def is_connection_password(match: re.Match[str], value: str) -> bool:
    if (
        is_placeholder(value)
        or len(value) < 3
        or re.fullmatch(r"[\w.]+[(\[].*|(?:self|args|config)\.\w+", value)
    ):
        return False
    if not re.fullmatch(_OWN_MACHINE, match["host"] or _host_beside(match)):
        return True
    return not (is_stand_in(value) or is_weak(value) or value == match.groupdict().get("name"))


def _host_beside(match: re.Match[str]) -> str:
    line = before(match, 200).rpartition("\n")[2] + match[0] + after(match, 200).partition("\n")[0]
    host = re.search(r"(?i)(?:(?:host|server|data source)=(?:tcp:)?|://)([\w.-]+)", line)
    return host[1] if host else ""
