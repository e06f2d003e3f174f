"""Finding the people in a sentence, without a language model.

`tagged` lower-cases a sentence and puts one capital letter in place of each possible person, so that the
patterns for pay, health and contact details stay short:

    P  surely a person: a known given name, a title, "she", "our CFO", "employee 4471"
    N  two or three unknown capitalised words, which are usually a name
    W  one unknown capitalised word, which may be a name
    I  the writer
"""

import re

from accord.screening.detectors.words import word_list

_WORD = r"(?:[A-Z]')?[A-Z][a-złøßđæ\u0131]{1,20}(?:-?[A-Z][a-z]{1,20})?(?!\w)"
_PARTICLE = r"(?:van|von|der|de|da|del|di|la|bin|al|[A-Z]\.)"
_RUN = (
    r"(?<![\w@./-])(?P<title>(?:Mr|Mrs|Ms|Mx|Dr|Prof|Miss|Sir"
    rf"|[A-Z])\.? )?{_WORD}(?: (?:{_PARTICLE} ){{0,2}}{_WORD}){{0,4}}"
)
_OFFICE = (
    r"c[efot]o|ciso|cmo|founder|co-?founder|chair(?:man|woman)?|president|boss|vp(?: of \w+)?|head of \w+"
    r"|chief \w+(?: officer)?|managing director|general counsel"
)
_ONE_OF_US = (
    r"manager|colleague|co-?worker|assistant|wife|husband|partner|son|daughter|mother|father|direct report"
)
_SOMEONE = (
    rf"\b(?:s?he|him|(?:our|my) (?:new |current )?(?:{_OFFICE})|the (?:{_OFFICE})|my (?:{_ONE_OF_US})"
    r"|(?:employee|patient|customer|applicant|candidate|staff member) (?:id |no\.? |number )?#?[a-z]?-?\d{2,9})\b"
)
_ABSTRACT = r"(?:tion|sion|ment|ness|ity|ics|ware|ology|\w{4}ing|\w{4}ance|\w{4}ive|\w{4}ly|\w{4}[^e]ed)s?$"


def tagged(sentence: str) -> str:
    """A possessive ("her", "Jane's") comes out as "P's"."""
    text = " ".join(sentence.replace("\t", " | ").replace("*", "").split())
    text = re.sub(r"\b[A-Z]{2,}\b|\b[a-z]{3,}(?='s\b| [a-z]+'s\b)", _recased, text)
    text = re.sub(_RUN, _tag_run, text).lower()
    text = re.sub(r"\x01(\w)", lambda match: match[1].upper(), text)
    text = re.sub(r"\b(?:his|her)\b", "P's", re.sub(_SOMEONE, "P", text))
    return re.sub(r"\bP(?: [PNW]\b)+", "P", re.sub(r"\bi\b", "I", re.sub(r"\bmy\b", "I's", text)))


def person_in(cell: str) -> str:
    """P, N or W if a table's cell holds nothing but a name, in any case or order. Else nothing."""
    words = " ".join(reversed(cell.split(",")))
    name = tagged(words.title() if cell.isupper() or cell.islower() else words)
    return name[0] if re.fullmatch(r"[PNW](?: \w\.?| \(.*\))?", name) else ""


def is_given_name(word: str) -> bool:
    return word.lower() in word_list("given")


def _recased(match: re.Match[str]) -> str:
    """A known name typed in one case: "JANE", "jane's"."""
    return match[0].title() if is_given_name(match[0]) and len(match[0]) > 2 else match[0]


def _tag_run(match: re.Match[str]) -> str:
    title = match["title"] or ""
    if len(title) > 2 and title not in ("A. ", "I. "):
        return "\x01p"
    words = match[0][len(title) :].split()
    given = next((at for at, word in enumerate(words) if is_given_name(word)), None)
    opening = _opening(words) if given is None else given
    name = [word.lower() for word in words[opening:] if not re.fullmatch(_PARTICLE, word)]
    lead = title + "".join(word + " " for word in words[:opening])
    preceded = (match.string[max(0, match.start() - 12) : match.start()] + lead).lower()
    if not name or not word_list("things").isdisjoint(name) or preceded.endswith((" san ", " st ")):
        return match[0]
    if given is not None or (preceded.split() or [""])[-1] in word_list("roles"):
        return lead + "\x01p"
    if _is_thing(name, preceded):
        return match[0]
    return lead + ("\x01n" if len(name) > 1 else "\x01w")


def _opening(words: list[str]) -> int:
    """How many words come before the name in "Should Employee Okafor"."""
    plain, roles = word_list("plain"), word_list("roles")
    lowered = enumerate(map(str.lower, words))
    return next((at for at, word in lowered if word not in plain and word not in roles), len(words))


def _is_thing(name: list[str], preceded: str) -> bool:
    if len(name) > 3 or re.search(r"\b(?:the|an?|our|each|every|this|in) $", preceded):
        return True
    return any(word in word_list("plain") or re.search(_ABSTRACT, word) for word in name)
