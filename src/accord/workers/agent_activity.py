"""What an agent is doing, in the words that progress shows."""

from pathlib import Path

from accord.screening.secrets import redact

SHOWN_CHARS = 120


def doing(verb: str, target: object, folder: Path) -> str:
    """Such as "reading src/a.py". A model chose the target, so it may hold a credential."""
    name = str(target or "").replace(f"{folder}/", "")
    return " ".join(redact(f"{verb} {name[: 10 * SHOWN_CHARS]}").split())[:SHOWN_CHARS]
