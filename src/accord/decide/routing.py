"""Which panel hears a question. Only the question's subject counts: never its files, nor words like "should"."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

from accord.config.panels import GENERAL
from accord.domain.errors import Refused
from accord.domain.panel import Panel

# Chinese, Japanese and Thai put no spaces between words, so each of their characters stands alone.
_WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W_\u0e00-\u0e7f\u3040-\u9fff]+(?:&\w+|[+#]+)?")
MONEY = "$"  # the keyword that stands for any amount of money
_AMOUNT = re.compile(
    r"(?i)(?:[$€£¥₹]|\b(?:usd|eur|gbp|chf)) ?\d"
    r"|\d ?(?:[km]|million|billion)? ?(?:[$€£]|(?:usd|eur|gbp|chf|dollars|euros?)\b)"
)


def route(question: str, panels: Mapping[str, Panel], name: str | None = None) -> Panel:
    """The panel called `name`, else the one with the most keywords in the question; the earlier wins a tie."""
    if name is not None:
        if name.lower() not in panels:
            raise Refused(f"There is no panel {name[:40]!r}. Choose from: {', '.join(sorted(panels))}.")
        return panels[name.lower()]
    words = _words(question)
    # An amount is a weaker sign than a word: "Should we acquire them for $5M?" is about an acquisition.
    amount = 0.5 * bool(_AMOUNT.search(question))
    scores = {name: _score(words, each) + amount * (MONEY in each.keywords) for name, each in panels.items()}
    best = max(scores, key=scores.__getitem__)
    return panels[best if scores[best] else GENERAL]


def _score(words: list[str], panel: Panel) -> int:
    """Each keyword counts once, however often it is said, and a phrase counts for each of its words."""
    phrases = _phrases(tuple(panel.keywords))
    lengths = set(map(len, phrases))
    said = {tuple(words[at : at + length]) for length in lengths for at in range(len(words))}
    return sum(len(phrase) for phrase, forms in phrases.items() if not forms.isdisjoint(said))


@cache
def _phrases(keywords: tuple[str, ...]) -> dict[tuple[str, ...], set[tuple[str, ...]]]:
    """Each keyword as words, with the forms in which a question may say it."""
    phrases = {tuple(_words(keyword)) for keyword in keywords} - {()}
    return {phrase: {(*phrase[:-1], form) for form in _forms(phrase[-1])} for phrase in phrases}


def _words(text: str) -> list[str]:
    letters = unicodedata.normalize("NFKD", text.casefold())
    return _WORD.findall("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")))


def _forms(word: str) -> set[str]:
    """Inflecting the keyword, where stemming the question would find "interest" in "interesting"."""
    if len(word) < 3:
        return {word, word + "s"}
    stem = word.removesuffix("e")
    plural = word[:-1] + "ies" if word.endswith("y") else word + "es"
    return {word, word + "s", plural, stem + "ed", stem + "ing"}
