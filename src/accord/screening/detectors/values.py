"""Whether a value that stands where a secret would is one, or only a placeholder, a name or a description."""

import re

from accord.screening.detectors.words import word_list

_TEMPLATE = (
    r"^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|\$env:|\{|<|\[|\(|%[(sA-Z]|#\{|@\{|[~.]{0,2}/\w+/|\\[xu]|!\w+$|:[a-z_]+$)"
    r"|\{[\w,]*\}|\$\{|\.\.\.|\*{3}|^[\WxX_]*$|[xX]{4}|^[a-z]+://|^(?i:your|env:|arn:|vault:|enc\[)"
)
_TRIVIAL_ENDING = r"[_-]?(?<!\d)(?:0+|1(?:23(?:4(?:5(?:6(?:78?9?)?)?)?)?)?)?!?$"
_FOR_TESTS = (
    r"(?:my)?(?:test(?:ing)?|dummy|fake|example|sample|mock|demo|dev|local|changeme|placeholder|your){1,2}"
    r"(?:pass(?:word|wd)?|pwd?|secret|key|token|user|only)?"
)
_BLANKED = r"(?i)x{8}|0{16}|[_-](?:your|placeholder|redacted|dummy|fake|example)|[_-]here$|-test[_-]?(?:key|1234|abcd)"
_COUNTING = r"(?=.{10})(?=.*abc)(?:abc|def|ghi|xyz|0|123|456|789)+"
_ADJECTIVE = r"(?:ed|ing|ble|ive|ful|less|ly|ous|al|ant|ent|ary|ory|ic|tion)$"
_TECHNICAL = (
    r"(?i)(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|[hre]s|ed|x|pkcs|tls|iso|rfc|cve|v|u?int|float|scram-sha)"
    r"[-#]?\d[\d.-]*[a-z]{0,2}(?:-\w+)?|\d+\+?-?(?:bit|byte|char|character|digit|day|month|word|factor|fa)s?\b.*"
    r"|1password\w*"
)


def is_template(value: str) -> bool:
    return bool(re.search(_TEMPLATE, value))


def is_sample(value: str) -> bool:
    """A key from a vendor's manual or emulator, or one that only has the shape of a key."""
    blanked = re.search(_BLANKED, value.rpartition("/")[2] or value)
    published = any(fragment in value for fragment in word_list("published"))
    return bool(blanked or published or re.fullmatch(_COUNTING, value))


def is_placeholder(value: str) -> bool:
    """It says what belongs in its place, as "${PASSWORD}" and "your-password" do."""
    if is_template(value) or re.fullmatch(r"(?i)(?:my|db|user|the)(?:pass(?:word)?|secret)", value):
        return True
    words = _words(value)
    return not re.search(r"\d", value) and word_list("stand_ins").issuperset(words) and not _is_default(value)


def is_stand_in(value: str) -> bool:
    """A placeholder, a value that says that it is for tests, a product's default, or a label in any language."""
    if is_placeholder(value) or _is_default(value) or _is_for_tests(value):
        return True
    if re.search(r"[\d@#$%^&]", value):
        return False
    names_a_secret = re.search(
        r"(?i)passw|secret|token|(?:pass|pwd|(?:api|my|[\W_])key)$|(?-i:Key$)|^(?:test|dummy|fake)", value
    )
    translated = any(word in value.lower().replace(" ", "") for word in word_list("translations"))
    return translated or bool(names_a_secret and re.fullmatch(r"[\w .:-]+", value))


def is_weak(value: str) -> bool:
    """Such as "password123" and "admin1": what people set where nothing is to be protected."""
    word = re.sub(_TRIVIAL_ENDING, "", value)
    return not word or is_stand_in(word.replace("0", "o").replace("@", "a"))


def _is_default(value: str) -> bool:
    return value.lower() in word_list("defaults")


def _is_for_tests(value: str) -> bool:
    """Such as "test123", "devpass" and "shop_local"."""
    words = _words(bare := re.sub(_TRIVIAL_ENDING, "", value))
    marked = (re.fullmatch(_FOR_TESTS, word) for word in words)
    return bool(re.fullmatch(r"[A-Za-z_-]+", bare)) and any(marked)


def _words(value: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", value)]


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
