"""Credentials that their surroundings give away: an assignment, an address, a command or a sentence."""

import re
from collections.abc import Callable, Iterator

from accord.screening.detectors.connections import CONNECTIONS, is_connection_password
from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import after, before
from accord.screening.detectors.tokens import Span
from accord.screening.detectors.values import (
    is_mixed,
    is_odd_word,
    is_random,
    is_sample,
    is_stand_in,
    is_template,
    is_weak,
)
from accord.screening.detectors.words import word_list

PASSWORD = (
    r"pass(?:word|wd|phrase|code|wort)|shared secret|(?<![a-z])(?:pass|pwd?)"
    r"|contrasena|mot de passe|kennwort|senha"
)
KEY = (
    r"secret(?:[_ -]?key(?:_base)?)?|token|credentials?|(?<![a-z])auth"
    r"|(?:api|access|account|private|signing|encryption|master|licen[sc]e|auth|app|client|subscription|service)"
    r"[_ -]?key(?:-data)?"
)
_VALUE = r"""(?:[bru]?(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,400}?)(?P=quote)|(?P<bare>[^\s"'`]{1,2000}+))"""
_ASSIGNED = (
    r"(?:[_-](?:prod|production|live|staging|dev|value|\d))?(?:\\?[\"']\]?|\*\*)?[ \t]{0,40}"
    r"(?:: ?(?:str|string|String) ?=|:=|=>|=(?!=)|:(?!:)(?:\*\*(?= ))?|\"? value=|\r?\n[+ ]{1,40}value:"
    r"|(?<=\w)>(?=[^<\n]{1,200}</))"
    r"[ \t]{0,40}"
)
_STATED = (
    r"'s |\b(?: (?:for|of|to|on|in|at|we|I|they|de|del|fur)(?: [\w@.'/-]{1,40}){1,5}?)?,?"
    r"\s(?:(?:which )?(?:is|was|are|remains|reads|es|est|ist|lautet)(?: (?:still|now|currently|just|simply))?"
    r"(?: (?:set|changed|reset) to)?:?|(?:has been |been )?(?:set |changed |reset )?(?:to|from|as)|-)\s"
)
_LABELLED = r"\b (?:for|of|to|on)(?: [\w@.'/-]{1,40}){1,4}? ?[:=] ?"
_CODE = (
    r"[\w.]+[(\[].*|[A-Za-z_]\w*(?:(?:\.|->|::)[A-Za-z_]\w*)+!?|[a-z]+(?:_[a-z]+)+\d?|(?:pass|pw|arg)[a-z]*\d"
    r"|[A-Z]\w+(?:Key|Token|Type|Bytes|Str)"
)
# One word with a letter, a digit and a symbol, as password rules demand.
_STRONG = (
    r"(?=\S{0,30}[A-Za-z])(?=\S{0,30}\d)(?=\S{0,30}[!@#$%^&])[A-Za-z\d][A-Za-z\d!@#$%^&*]{7,30}"
    r"(?=[.,;?\"')]{0,2}(?:\s|$))"
)
_LOCAL = (
    r"(?i)local|127\.0\.0\.1|docker|(?<![a-z])(?:dev|development|tests?|fixtures?|seed(?:ed)?"
    r"|steps|repro(?:duce)?|rejected|crash(?:es)?)(?![a-z])"
)
_LIVE = r"(?i)(?<![a-z])(?:prod|production|live|staging)(?![a-z])"
_MEETING = r"(?i)conference\s(?:call|line|id)|\bdial|meeting id|webcast|test card"
# The names of a form's labels and messages.
_LABEL = (
    r"(?i)forgot|show|hide|confirm|repeat|enter|reset|change|invalid|wrong|label|placeholder|hint|title|error"
)

Test = Callable[[re.Match[str], str], bool]


def _assigned_password(match: re.Match[str], value: str) -> bool:
    if is_stand_in(value) or len(value) < 4:
        return False
    name = re.search(r"[\w-]*$", before(match, 40) + match["name"])
    if name and name[0].lower() in ("pass", "pwd", "pw", "oldpwd"):  # also a test result, and a folder
        return is_mixed(value) and not _is_code(match, value) and "/" not in value
    if name and re.search(_LABEL, name[0]) and not is_mixed(value):
        return False
    if match["quoted"]:
        phrase = re.fullmatch(r"[a-z]+(?: [a-z]+){3}", value) or (
            "phrase" in match["name"].lower() and not re.fullmatch(r"[A-Z][a-z ]+", value)
        )
        spaced = bool(phrase) or (len(value) < 40 and is_mixed(value.split(" ")[0]))
        return spaced if " " in value else is_mixed(value) or is_odd_word(re.sub(r"[_-]", "", value))
    if _is_code(match, value):
        return False
    ends = re.match(r"[.;]? *(?:\r?\n|$|#)|\. [A-Z]|;\w+=", _rest(match, value))
    return is_mixed(value) or bool(ends and is_odd_word(value) and " = " not in match[0])


def _is_code(match: re.Match[str], value: str) -> bool:
    """An unquoted value that is a call, an attribute, a type, or a variable with a telling name."""
    return not match["quoted"] and bool(re.fullmatch(_CODE, value))


def _assigned_key(match: re.Match[str], value: str) -> bool:
    if " " in value or _is_code(match, value) or is_stand_in(value):
        return False
    if re.search(
        r"(?i)(?:page|next|continuation|sync|idempotency|public\w{0,3}|\.svg\?)[_-]?$", before(match, 15)
    ):
        return False
    if re.search(r"(?i)secret|api", match["name"]) and not re.search(r"(?i)test|fake|dummy|example-", value):
        return is_random(value) or (len(value) >= 8 and is_mixed(value) and not _is_slug(value))
    return is_random(value)


def _is_slug(value: str) -> bool:
    """Such as the name of a secret: "prod-db-v2"."""
    return bool(re.fullmatch(r"[a-zA-Z]+(?:[/_.-](?:[a-zA-Z]+\d?|\d{1,2}))+", value))


def _stated_password(match: re.Match[str], value: str) -> bool:
    # As in "title shall pass to", and "the second pass is".
    ordinary = re.match(r"\w+\s(?:to|from)\s\S+$", match[0]) or not re.search(r"[A-Z!@#$]", value)
    if match["name"].lower() == "pass" and ordinary:
        return False
    if match["quoted"] and "`" not in match["quote"] and ", as " not in match[0]:
        return not is_stand_in(value) and len(value) > 3 and value not in word_list("descriptions")
    if is_mixed(value):
        return not _is_code(match, value)
    says_is = re.search(
        r"\b(?:is|was|still|now|set to):?\s$", match[0][: match.start("bare") - match.start()]
    )
    ends = re.match(r"[.,;!?)]| *(?:\r?\n|$)| (?:and|but|so|-) ", _rest(match, value))
    return bool(says_is and ends) and len(match["name"]) > 4 and is_odd_word(value)


def _adjacent_password(match: re.Match[str], value: str) -> bool:
    return is_mixed(value) and bool(re.search(r"\d", value)) and not re.search(r"[(\[=/]|^[#&:]", value)


def _stated_key(match: re.Match[str], value: str) -> bool:
    fingerprint = re.fullmatch(r"(?:0x)?(?:[0-9A-F]{16}|[0-9A-F]{40})", value) and "sign" in match[0].lower()
    return is_random(value) and not fingerprint and " " not in value and not _is_code(match, value)


def _unnamed_key(match: re.Match[str], value: str) -> bool:
    """After the bare word "key", which is more often a map's or a table's."""
    harmless = (
        r"(?i)pub|cache|primary|foreign|partition|idempot|object|sort|[gp][pg][gp]|host|row|site|hash|recv"
    )
    if re.search(harmless, before(match, 20)) or re.search(r"\baccord verify .*--$", before(match, 200)):
        return False
    return len(value) >= 24 and _stated_key(match, value)


def _login(match: re.Match[str], value: str) -> bool:
    return not is_stand_in(value) and len(value) > 2 and value != match["name"]


def _header(match: re.Match[str], value: str) -> bool:
    return is_random(value) or (len(value) >= 12 and value.endswith("=") and not is_template(value))


_NAMED = rf"(?i:(?P<name>{PASSWORD}))"
_NAMED_KEY = rf"(?i:(?P<name>{KEY}))"
# What it is, a pattern that holds the value, and the test of that value.
RULES: list[tuple[str, str, Test]] = [
    ("a password", _NAMED + _ASSIGNED + _VALUE, _assigned_password),
    ("a password", f"{_NAMED}(?i:{_STATED}|{_LABELLED}){_VALUE}", _stated_password),
    (
        "a password",
        rf"(?i:pass(?:word|phrase|code)(?:[ \t]| ?\(|, )|(?<= )pwd? ){_VALUE}",
        _adjacent_password,
    ),
    (
        "a password",
        r"(?<!\S)[\"']?(?P<bare>\S{5,60}?) (?:is|as|for(?= \w+ (?:admin|root)))"
        r" (?:the|our|my|his|her|their|a)(?: \w+){0,2} password\b(?! m)",
        _adjacent_password,
    ),
    (
        "a password",
        r"(?i:passphrase)(?: is:?|:) (?P<bare>[a-z]{3,12}(?: [a-z]{3,12}){2,7})(?=[.,;?\n]|$)",
        lambda match, value: sum(map(is_odd_word, value.split())) >= 3,
    ),
    (
        "a password",
        r"(?i:\b(?:login|credentials|creds|(?:log|sign)(?:s|ged|ed)? ?in (?:with|as|using)))\b[^\n/.]{0,40}?"
        r"[\w@.-]{2,60}(?: / |[/:](?=\S{0,30}[A-Z!@#$]))(?P<bare>[^\s/]{5,60}+)(?!/)",
        lambda match, value: _adjacent_password(match, value) and not _is_slug(value),
    ),
    ("a password", rf"\b(?:admin|root) ?/ ?(?P<bare>{_STRONG})", _adjacent_password),
    (
        "a password",
        rf"(?i:password)[^\n]{{0,60}}?[\s\"'(](?P<bare>{_STRONG})",
        lambda match, value: is_mixed(value),
    ),
    (
        "a password",
        rf"(?<![^\s\"'(])(?P<bare>{_STRONG})[^\n]{{0,40}}(?i:password)",
        lambda match, value: is_mixed(value),
    ),
    (
        "a secret key",
        rf"(?:_KEY{_ASSIGNED}|\bkey(?:{_STATED}| ))(?=[\"'`]?[\w+=-]{{24}}){_VALUE}",
        _unnamed_key,
    ),
    ("a secret key", _NAMED_KEY + _ASSIGNED + _VALUE, _assigned_key),
    ("a secret key", rf"{_NAMED_KEY}(?i:{_STATED}|{_LABELLED}| \(?){_VALUE}", _stated_key),
    *(("a password in a connection string", pattern, is_connection_password) for pattern in CONNECTIONS),
    ("an access token", r"\b(?:[Bb]earer|Basic) (?P<bare>[\w.~+/=-]{12,2000})", _header),
    (
        "a session cookie",
        r"(?i:session(?:_?id)?|phpsessid|\.sid)=(?P<bare>[\w%.+/=-]{20,2000})",
        lambda match, value: "cookie" in before(match, 200).lower() and is_random(value),
    ),
    (
        "a password in a command",
        r"(?:\bcurl\b[^\n]{0,200}? (?:-u|--user) ?[\"']?(?P<name>[\w@.-]{1,80}):|\bmysql\w{0,6} [^\n]{0,200}?-p(?<= -p)"
        r"|sshpass -p ?|redis-cli [^\n]{0,200}?-a |(?i:identified by|(?:with|encrypted) password) (?='))"
        + _VALUE,
        _login,
    ),
    (
        "a PIN or access code",
        r"(?:\bPIN|(?i:\bpin (?:code|number)|\b(?:my|card|his|her) pin|\bcv[vc]2?|\botp|\bpasscode"
        r"|\b(?:door|alarm|safe|security|access|recovery|backup|2fa|verification) code))"
        r"(?: (?:for|to|on)(?: \w+){1,4}?)?(?: is|:| =)? (?P<bare>\d{3,8}(?:-\d{4,8}){0,4})\b(?![ -](?:digit|char))",
        lambda match, value: len(value) > 3 or (match[0].lower().startswith("cv") and value != "123"),
    ),
]


_RULES = Patterns(*(pattern for _, pattern, _ in RULES))


def named_credentials(text: str) -> Iterator[Span]:
    for index, stretches in _RULES.stretches(text):
        what, pattern, test = RULES[index]
        yield from ((*span, what) for span in _values(text, stretches, re.compile(pattern), test))


def _is_harmless(match: re.Match[str], value: str) -> bool:
    """A value that a vendor publishes, a weak one on a developer's own machine, or the code of a meeting."""
    around = before(match, 150) + match[0] + after(match, 150)
    if value.isdigit() and re.search(_MEETING, around):
        return True
    local = is_weak(value) and "host" not in match.re.groupindex and re.search(_LOCAL, around)
    return bool(local and not re.search(_LIVE, around)) or is_sample(value)


def _values(
    text: str, stretches: list[tuple[int, int]], pattern: re.Pattern[str], test: Test
) -> Iterator[tuple[int, int]]:
    for at, end in stretches:
        while match := pattern.search(text, at, end):
            group = "bare" if match["bare"] else "quoted"
            value = _trimmed(match[group]) if match["bare"] else match[group]
            start = match.start(group)
            if found := bool(value) and test(match, value) and not _is_harmless(match, value):
                yield start, start + len(value)
            # A short value that is no secret may be the next name, as in "auth token ...".
            at = start + len(value) if found or len(value) > 100 else max(start, match.start() + 1)


def _trimmed(bare: str) -> str:
    """Without the sentence's punctuation, a closing tag, or the next field of a query or connection string."""
    return re.split(r"</|[;&,][\w ]{1,30}=|,\w{1,30}:|\\n", bare, maxsplit=1)[0].rstrip(".,;:?)]}\"'*")


def _rest(match: re.Match[str], value: str) -> str:
    return (match["bare"] or "")[len(value) :] + after(match, 10)
