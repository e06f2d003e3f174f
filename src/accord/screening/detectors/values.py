"""Whether a value that stands where a secret would is one, or only a placeholder, a name or a description."""

import re

from accord.screening.detectors.words import word_list

_TEMPLATE = (
    r"^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|\$env:|\{|<|\[|\(|%[(sA-Z]|#\{|@\{|[~.]{0,2}/\w+/|\\[xu]|!\w+$|:[a-z_]+$)"
    r"|\{[\w,]*\}|\$\{|\.\.\.|\*{3}|^[\WxX_]*$|[xX]{4}|^[a-z]+://|^(?i:your|env:|arn:|vault:|enc\[)"
)
_ADJECTIVE = r"(?:ed|ing|ble|ive|ful|less|ly|ous|al|ant|ent|ary|ory|ic|tion)$"
_TECHNICAL = (
    r"(?i)(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hre]s|ed|x|pkcs|tls|iso|rfc|cve|v|u?int|float|scram-sha)"
    r"[-#]?\d[\d.-]*[a-z]{0,2}(?:-\w+)?|\d+\+?-?(?:bit|byte|char|character|digit|day|month|word|factor|fa)s?\b.*"
    r"|1password\w*"
)


def is_template(value: str) -> bool:
    return bool(re.search(_TEMPLATE, value))


def is_stand_in(value: str) -> bool:
    if is_template(value):
        return True
    if re.search(r"\d", value):
        return False
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)]
    names_a_secret = re.search(
        r"(?i)passw|secret|token|(?:pass|pwd|(?:api|my|[\W_])key)$|(?-i:Key$)|^(?:test|dummy|fake)", value
    )
    return word_list("stand_ins").issuperset(words) or bool(
        names_a_secret and re.fullmatch(r"[\w .:-]+", value)
    )


def is_mixed(value: str) -> bool:
    """Letters with digits or symbols, as no word of a sentence has them."""
    if len(value) < 5 or is_template(value) or re.fullmatch(_TECHNICAL, value):
        return False
    return bool(re.search(r"[A-Za-z]", value) and re.search(r"[\d@#$%^&!]", value))


def is_odd_word(value: str) -> bool:
    """A plain word that does not describe a password, as "weak" and "expired" do."""
    if not re.fullmatch(r"[A-Za-z]{5,}|[a-z]+(?:-[a-z]+){3,}|\d{4,}", value) or is_stand_in(value):
        return False
    return value.lower() not in word_list("descriptions") and not re.search(_ADJECTIVE, value.lower())


def is_random(value: str) -> bool:
    """Like a generated key: a long run that mixes letters and digits, or switches case as no name does."""
    if len(value) < 12 or is_template(value):
        return False
    if re.fullmatch(r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", value):
        return len(set(value)) > 6
    if re.fullmatch(r"(?=.*\d)(?=.*[A-Z]{2})(?=.*[a-z])(?!.*[a-z]{6})[A-Za-z0-9+/]{32,200}={0,2}", value):
        return True
    runs = re.findall(r"[^\s_.:/-]{8,}", value)
    mixed = any(
        len(re.findall(r"\d+", run)) > 1 or re.search(r"[A-Za-z]\d{4}|\d{4}[A-Za-z]", run) for run in runs
    )
    switches = len(re.findall(r"[a-z][A-Z]", value))
    return (mixed and bool(re.search(r"[A-Za-z]", value))) or (
        len(value) >= 20 and switches * 5 >= len(value)
    )
