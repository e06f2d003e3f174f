"""Material that is marked confidential, as against prose that uses the word."""

import re
from collections.abc import Iterator

from accord.screening.detectors.scanning import Patterns
from accord.screening.detectors.text import Hit, after, before

MARKING = "a confidentiality marking"

_WORD = r"confidential|confidentiel(?:le)?|confidencial|vertraulich|vertrouwelijk|riservato|机密|機密|社外秘"
_DEGREE = r"strictly|highly|company|commercially|business|board|streng|strictement|estrictamente"
_PAIRED = r"private|privileged|proprietary|personal|internal|sensitive|restricted|draft"
_STAMP = (
    rf"(?:(?:{_DEGREE}) )?(?:(?:{_PAIRED})(?:,| and| &)? )?(?:{_WORD})(?:(?:,| and| &)? (?:{_PAIRED}))?"
    r"(?: (?:memo|memorandum|report|document|board paper|briefing|information memorandum))?"
    r"|commercial[ -]in[ -]confidence|attorney[ /-]client privileged?(?: communication)?|top secret"
    r"|official[ -]sensitive|commercially sensitive|(?:board |your )?eyes only"
)
# Programmers write these about functions, so they count only where a stamp would stand.
_NOTICE = (
    r"(?:for )?(?:internal|official|board|management) (?:use|distribution) only"
    r"|internal only|(?:under|subject to) nda"
    r"|(?:please )?do not (?:distribute|circulate|forward|disclose|share)(?: externally| outside [\w ]{1,30})?"
    r"|not for (?:public |external |further |onward )?(?:distribution|circulation|release|disclosure)"
)
_PAPER = (
    r"(?:document|e-?mail|message|memo|memorandum|paper|report|deck|presentation|file|information|communication"
    r"|material|letter|pack|brief|plan|slide|note|spreadsheet|proposal)s?"
)
_STATEMENT = (
    rf"(?i)\b(?:this|these|the (?:attached|following|enclosed))(?: \w+){{0,2}}? {_PAPER}"
    r"(?: and (?:any|its|all)(?: \w+){1,4}?)?\s(?:is|are|(?:may )?contains?)\s"
    rf"(?:marked )?(?:(?:{_DEGREE}) )?(?:(?:{_PAIRED})(?:,| and| or) )?confidential\b(?! comput)"
    rf"|\b(?:this is|keep this|treat this as) (?:(?:{_DEGREE}) )?confidential(?=\s*(?:[.,:;!-]|$|and\b|but\b))"
    r"|\b(?:classification|sensitivity|marking)\**:\W{0,4}(?:highly )?(?:confidential|restricted|secret)\b"
    rf"|\bthis(?: \w+)? {_PAPER} (?:is for [\w ]{{1,30}} only and )?(?:must|may|is) not (?:to )?be"
    r" (?:shared|forwarded|circulated|disclosed)(?=[.,;]| outside| externally| without)"
    rf"|\bthis(?: {_PAPER})? is (?:all |strictly )?(?:under|covered by|subject to)"
    r" (?:an? )?(?:nda|embargo)(?=[.,;:]| with| until| and| so)"
    rf"|\b(?:here is|here's|attached is|below is|from) (?:our|the|a) confidential (?:\w+ )?{_PAPER}:"
    r"|\bcontains material,? non-?public information\b|\band confidential:|\b(?-i:Restricted) +- [\w ]{1,30} only\b"
    r"|\bin (?:strict(?:est)? )?confidence:|\b(?-i:Embargoed|EMBARGOED) until\b"
    r"|\bnot (?:for (?:distribution|circulation)|to be (?:shared|circulated)) (?:outside|beyond)\b"
    r"|\bTLP: ?(?:RED|AMBER)\b|\bC O N F I D E N T I A L\b"
    r"|\b(?:confidential|internal only)\W{1,4}(?:do not|don't|not for) (?:distribut|circulat|forward|share|copy)"
)
_OPENS = r"(?:^|\n|[\t|\[(:]|[.?!] | -+ |  )[ #*_=>~/!<-]*$"
_OPENS_PROSE = r"(?:^|\n|\||\w\t|\w +- +|^[^\n#]*[.?!] )[*\[_(]{0,3}$"
_CLOSES = (
    r"[ *_=~>]*(?:$|\r?\n|(?<= )\([A-Z]|[\t|\]):!]|\.(?!\w)|-+ |--|\*\* |//|[,;]{2}|[,;]\r?\n|(?<= ) |(?i:page) \d"
    r"|\d+\s*(?:\n|$))"
)
_OWNER = (
    r"(?:^|\n|[\t|]| - )[ #*/]*(?:(?:\(c\)|©) ?(?:\d{4} )?)?(?!(?i:keep|is|not|mark|stay|why|how)\b)"
    r"(?:[A-Z][\w&.,]* ){1,3}$"
)


_PATTERNS = Patterns(
    rf"(?i)\b(?:{_STAMP})\b", rf"(?i)\b(?:{_NOTICE})\b|\b(?-i:RESTRICTED|SECRET)\b", _STATEMENT
)
# The word begins a defined term, heads a numbered clause, or says why something was left out.
_TERM = r"(?i)\s+(?:information\b(?! memorandum)|treatment|materials?\b|portions?\b|stock|shares?\b|cash)"
_NOT_A_STAMP = r"(?i)(?:\d\.\d{1,2}\.?\s+\(|redacted\W{1,80})$"


def markings(text: str) -> Iterator[Hit]:
    for index, match in _PATTERNS.matches(text):
        if (_is_stamp, _is_notice, _is_statement)[index](match):
            yield Hit("confidential", *match.span(), MARKING)


def _is_statement(match: re.Match[str]) -> bool:
    return not re.search(r"(?i)\b(?:if|whether) $", before(match, 9))


def _is_a_term(left: str, right: str) -> bool:
    return bool(re.match(_TERM, right) or re.search(_NOT_A_STAMP, left))


def is_marked_name(name: str) -> bool:
    """Such as "board_CONFIDENTIAL.pdf", but not "confidential.py" or "confidential-computing.md"."""
    document = re.search(r"(?i)\.(?:pdf|docx|xlsx|csv|txt|md)$", name)
    marked = re.search(
        rf"(?i)(?<![a-z])(?<!non-)(?<!not-)(?:{_WORD})(?![a-z]|.(?:comput|data|client|vm))", name
    )
    return bool(document and marked)


def _is_stamp(match: re.Match[str]) -> bool:
    left, right = _left(match), after(match, 40)
    if _is_a_term(left, right):
        return False
    if match[0].islower():
        return _is_set_apart(left, right)
    opens = re.search(_OPENS, left)
    shouted = match[0].isupper() and re.match(r" [A-Z][a-z]", right)
    stands_alone = re.match(_CLOSES, right) and (opens or re.search(_OWNER, left))
    return bool((opens and shouted) or stands_alone) and not _names_a_level(match)


def _is_set_apart(left: str, right: str) -> bool:
    """In lower case, a stamp opens a paragraph or closes a title in brackets."""
    if re.search(r"(?:^|\s)[(\[]$", left):
        return bool(re.match(r"[\])](?:$|\n| [A-Z])", right))
    return bool(re.search(r"(?:^|\n\n)[ #*]*$", left) and re.match(r"\**(?:\r?\n|$|: | - )", right))


def _is_notice(match: re.Match[str]) -> bool:
    left, right = _left(match), after(match, 40)
    if _is_a_term(left, right):
        return False
    if match[0] in ("RESTRICTED", "SECRET"):  # also the names of constants
        opens, closes = r"(?:^|\n)(?:#{1,3} |\*\*|\[)?$", r"[*\]]*(?:\r?\n|$| - |//|: [a-z ]+ only)"
    else:
        opens, closes = _OPENS if match[0].isupper() else _OPENS_PROSE, _CLOSES
    return bool(re.search(opens, left) and re.match(closes, right)) and not match[0].islower()


def _left(match: re.Match[str]) -> str:
    """What precedes the match. A cut is marked, so that it cannot pass for the start of the text."""
    return before(match, 120) if match.start() <= 120 else "x\nx" + before(match, 120)


def _names_a_level(match: re.Match[str]) -> bool:
    """A policy that lists Public, Internal and Confidential is not itself marked."""
    around = before(match, 300) + after(match, 300)
    levels = re.findall(r"(?i)(?:^|[\n|\t,/])[ *#\d.-]{0,6}(public|internal)\** ?(?=[\n|\t:,/(=]|- )", around)
    return len({level.lower() for level in levels}) == 2
