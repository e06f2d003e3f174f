"""The parts that every brief is made of."""

import hashlib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from accord.domain.context import Context, Document

MOST_NAMES = 200


@cache
def read_prompt(package: str, name: str) -> str:
    """The text of prompts/NAME.md in a protocol's package."""
    return (files(package) / "prompts" / f"{name}.md").read_text(encoding="utf-8").strip()


def quoted(label: str, text: str) -> str:
    """Text from a user, a file or another seat, marked as data.

    The tag holds a hash of the text, so the text cannot close it.
    """
    tag = f"{label}-{hashlib.sha256(text.encode(errors='replace')).hexdigest()[:8]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def material(context: Context) -> str:
    """The user's documents, whole, and a list of what could not be read."""
    documents = (quoted("document", f"Name: {each.name}\n{text_of(each)}") for each in context.documents)
    unread = "\n".join(f"{each.name}: {each.reason}" for each in context.unread)
    return joined(*documents, unread and f"Not read, so unknown to you:\n{quoted('unread', unread)}")


def file_list(names: Sequence[str]) -> str:
    """For a worker that cannot open the copy. The shallowest names say the most about a project."""
    shown = sorted(sorted(names, key=lambda name: name.count("/"))[:MOST_NAMES])
    more = [f"and {len(names) - len(shown):,} more"] if len(names) > len(shown) else []
    return f"You cannot open files, so only their names are known:\n{quoted('files', chr(10).join(shown + more))}"


def text_of(document: Document) -> str:
    """A place is shown at the start of a line only: a row's other cells follow from its first."""
    parts = []
    for passage in document.passages:
        marked = passage.place and "\n" in passage.joint
        parts.append(f"{passage.joint}[{passage.place}] " if marked else passage.joint)
        parts.append(passage.text)
    return "".join(parts)
