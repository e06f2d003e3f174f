"""A question's options: given, plainly yes or no, or to be framed."""

import re
from collections.abc import Iterable, Sequence

from accord.decide.results import CANNOT_DECIDE, NONE_OF_THESE
from accord.domain.errors import Refused

MAX_OPTIONS = 12
MAX_OPTION_CHARS = 300

_AUXILIARY = "should|shall|is|are|was|were|do|does|did|can|could|will|would|must|may|has|have|ought"
_CLOSED = re.compile(rf"\W*(?:{_AUXILIARY})\s", re.IGNORECASE)
_OPEN = re.compile(r"\b(?:or(?!\s+not\b)|vs|versus)\b", re.IGNORECASE)
# "Can you tell me which ...?" is closed in form only.
_REQUEST = re.compile(
    r"(?is)\W*\w+ you\b.*\b(?:which|what|how|who|where|when|pick|choose|suggest|compare|rank|best)\b"
)
_SENTENCE_END = re.compile(r"(?<=[.!?:])\s+(?=[A-Z])|\n\s*\n")


def options_for(question: str, given: Sequence[str]) -> list[str]:
    """Empty when a seat must frame them. Raises `Refused` for what cannot be decided at all."""
    if not re.search(r"\w", question):
        raise Refused("The question is empty.")
    if given:
        return _checked(given)
    if question.isascii() and len(question.split()) == 1 and "?" not in question:
        raise Refused("One word is not a question. Put the whole question in quotes.")
    return ["yes", "no"] if _is_yes_or_no(question) else []


def distinct(options: Iterable[str]) -> list[str]:
    """Tidied, without repeats, blanks or the reserved word."""
    tidy = [" ".join(option.split()) for option in options]
    first = {option.casefold(): option for option in reversed(tidy)}
    kept = (option for option in tidy if option.casefold() not in ("", CANNOT_DECIDE, NONE_OF_THESE))
    return [option for option in dict.fromkeys(kept) if first[option.casefold()] == option]


def required_option(wanted: str | None, options: Sequence[str]) -> str | None:
    if wanted is None:
        return None
    if not options:
        raise Refused("--require needs to know the choices: ask a yes-or-no question, or give each --option.")
    for option in options:
        if option.casefold() == " ".join(wanted.split()).casefold():
            return option
    raise Refused(f"--require must name one of the choices: {', '.join(options)}.")


def _checked(given: Sequence[str]) -> list[str]:
    options = distinct(given)
    if len(options) != len(given):
        raise Refused(
            f"Each --option must differ from the others, and not be empty, {CANNOT_DECIDE} or {NONE_OF_THESE}."
        )
    if not 2 <= len(options) <= MAX_OPTIONS:
        raise Refused(f"Give from 2 to {MAX_OPTIONS} options, or none.")
    if max(map(len, options)) > MAX_OPTION_CHARS:
        raise Refused(f"An option is over {MAX_OPTION_CHARS} characters. Give the detail with -f.")
    return options


def _is_yes_or_no(question: str) -> bool:
    sentences = _SENTENCE_END.split(question.strip())
    asked = [sentence for sentence in sentences if "?" in sentence] or sentences
    if len(asked) > 1 or _OPEN.search(asked[0]) or _REQUEST.match(asked[0]):
        return False
    return bool(_CLOSED.match(asked[0]))
