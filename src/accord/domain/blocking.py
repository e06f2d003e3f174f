"""What may block. Only naming is tested: how persuasive, costly or late an objection is plays no part."""

import re
from collections.abc import Container

from accord.domain.justification import Justification

# The ways in which a model leaves a required field empty.
_NOTHING = re.compile(
    r"(none|no|not|n/?a|nil|null|never|unknown)"
    r"( (known|recorded|applicable|found|observed|reported|given|available|evidence|occurrences?|on record))*"
)


def names_something(text: str) -> bool:
    words = " ".join(re.findall(r"[\w/]+", text.lower()))
    return bool(words) and not _NOTHING.fullmatch(words)


def why_advisory(justification: Justification, terms: Container[str]) -> str | None:
    """The first check that an objection fails, or None when it may block."""
    if justification.goal_term not in terms:
        return "it names no goal term"
    if not names_something(justification.evidence):
        return "it names no evidence"
    if justification.trigger_path == "malicious" and justification.trigger_actor == "trusted":
        return "it needs a trusted role to act maliciously"
    if justification.trigger_path != "ordinary-operation" and not _on_record(
        justification.recorded_occurrence
    ):
        return "its trigger is outside ordinary operation, and has no recorded occurrence"
    return None


def _on_record(occurrence: str) -> bool:
    # "None, but it could happen" is no record.
    return names_something(re.split(r"[,;:.(]| [-\u2013\u2014] ", occurrence.strip(" .("), maxsplit=1)[0])
