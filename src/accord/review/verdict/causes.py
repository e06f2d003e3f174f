"""Which findings have one cause.

Wording can show that two reports are the same, never that they differ. So only `repeats` counts as agreement, and
the confirmer is asked about the rest.
"""

import re
from collections.abc import Iterable, Sequence

from accord.review.results import Echo, Finding
from accord.review.verdict.citations import squeeze

NEARBY_LINES = 3
_MOST, _SOME = 0.5, 0.2  # of the words in two texts
_FILLER = frozenset(
    {"a", "an", "and", "any", "are", "as", "at", "be", "by", "can", "for", "from", "here", "if", "in", "into"}
    | {"is", "it", "its", "no", "not", "of", "on", "or", "so", "that", "the", "this", "to", "when", "with"}
)


def merge(findings: Iterable[Finding]) -> list[Finding]:
    """Fold each repeat into the best-founded report of it. No seat's words are lost."""
    by_file: dict[str | None, list[Finding]] = {}
    for finding in sorted(findings, key=_weight):
        kept = by_file.setdefault(finding.file, [])
        if first := next((other for other in kept if repeats(other, finding)), None):
            merge_into(first, finding)
        else:
            kept.append(finding.model_copy(deep=True))
    return [finding for kept in by_file.values() for finding in kept]


def repeats(a: Finding, b: Finding) -> bool:
    """The same thing, said of the same code."""
    if a.located != b.located or not same_code(a, b):
        return False
    if set(a.seats) & set(b.seats):
        # A seat that makes two points means two, unless it repeats itself.
        return (a.line, a.problem) == (b.line, b.problem)
    return says_the_same(a, b)


def says_the_same(a: Finding, b: Finding) -> bool:
    shared = _overlap(a.problem, b.problem)
    return shared > _MOST or (shared > _SOME and _overlap(a.mechanism_family, b.mechanism_family) > _MOST)


def same_code(a: Finding, b: Finding) -> bool:
    return a.file == b.file and abs((a.line or 0) - (b.line or 0)) <= NEARBY_LINES


def resembles(a: Finding, b: Finding) -> bool:
    """Enough to list two findings as one, where each has been checked by itself."""
    return max(_overlap(a.problem, b.problem), _overlap(a.mechanism_family, b.mechanism_family)) > _MOST


def names_id(finding: Finding, id: str) -> bool:
    """Seats are asked to begin `mechanism_family` with the id of a finding that they raise again."""
    return id.lower() in _words(finding.mechanism_family)


def merge_into(first: Finding, other: Finding) -> None:
    first.seats = list(dict.fromkeys(first.seats + other.seats))
    first.rejected_by = list(dict.fromkeys(first.rejected_by + other.rejected_by))
    told = ("problem", "remedy", "place", "downgraded")
    if any(getattr(other, name) != getattr(first, name) for name in told):
        first.echoes.append(Echo(seat=other.seats[0], **{name: getattr(other, name) for name in told}))
    first.echoes += other.echoes
    if _proof(other) > _proof(first):
        first.reproduction, first.fix, first.trial = other.reproduction, other.fix, other.trial


def name_families(findings: Iterable[Finding], earlier: Sequence[Finding]) -> None:
    """Give each mechanism an id. One seen before keeps its id, by name or by code, however it is worded."""
    known: dict[tuple[str, str], Finding] = {}
    for finding in (finding for finding in (*earlier, *findings) if finding.mechanism_family):
        if not finding.family:
            unused = f"M{len({other.family for other in known.values()}) + 1}"
            finding.family = next(
                (other.family for other in known.values() if _related(other, finding)), unused
            )
        known.setdefault(
            (finding.mechanism_family, finding.quote and f"{finding.file} {finding.quote}"), finding
        )


def _related(known: Finding, new: Finding) -> bool:
    quoted = bool(new.quote) and (known.file, squeeze(known.quote)) == (new.file, squeeze(new.quote))
    return (
        names_id(new, known.family)
        or quoted
        or _overlap(known.mechanism_family, new.mechanism_family) > _MOST
    )


def _weight(finding: Finding) -> tuple[bool, bool, int]:
    return finding.kind == "comment", bool(finding.downgraded), -_proof(finding)


def _proof(finding: Finding) -> int:
    return finding.trial.reproduced + finding.trial.tested if finding.trial else 0


def _overlap(a: str, b: str) -> float:
    ours, theirs = _words(a), _words(b)
    return len(ours & theirs) / (len(ours | theirs) or 1)


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[^\W_]+", text.lower())) - _FILLER
