"""Which questions may stand in a public space, and which text may be posted there."""

from collections.abc import Sequence

from accord.decide.framing import options_for
from accord.domain.errors import Refused
from accord.screening.screen import screen_text
from accord.spacebase.messages import Act

MAX_QUESTION_CHARS = 8000


def options_of(intent: Act) -> list[str]:
    options = intent.fields.get("options")
    return options if isinstance(options, list) and all(isinstance(each, str) for each in options) else []


def why_unfit(question: str, options: Sequence[str]) -> str | None:
    """Why a question may not stand in a space, if so. The reason never quotes it, so it can be posted."""
    whole = "\n".join([question, *options])
    if len(whole) > MAX_QUESTION_CHARS:
        return f"A question in a space may have {MAX_QUESTION_CHARS:,} characters at most, with its options."
    if found := [
        finding for text in dict.fromkeys([whole, question, *options]) for finding in screen_text(text, "")
    ]:
        what = " and ".join(dict.fromkeys(f"{finding.what} ({finding.kind})" for finding in found))
        return f"Screened out: the question holds {what}."
    if "\0" in whole or whole != whole.encode(errors="replace").decode():
        return "The question holds bytes that are not UTF-8 text."
    try:
        options_for(question, options)
    except Refused as refusal:
        return str(refusal)
    return None


def public(text: str, max_bytes: int) -> str:
    """The text as it may be posted. It is screened whole, since a cut could hide a value from the screen."""
    if found := screen_text(text, "post"):
        return f"[withheld by screening: {', '.join(dict.fromkeys(finding.kind for finding in found))}]"
    data = text.encode()
    return text if len(data) <= max_bytes else data[:max_bytes].decode(errors="ignore").rstrip() + " [cut]"
