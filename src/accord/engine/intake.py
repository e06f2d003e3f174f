"""The checks that all input passes before it is stored or sent."""

import os
from collections.abc import Mapping, Sequence

from accord.domain.context import Context, Document, Sensitive
from accord.domain.errors import Refused
from accord.domain.options import PathLike, RunOptions, listed
from accord.inputs.context import read_context
from accord.screening.policy import Policy
from accord.screening.screen import Screened, screen

MAX_TEXT_CHARS = 100_000
EMPTY_PIPE = "Standard input was empty, so it added no context. If a command fed it, check that command."


def allowed_kinds(options: RunOptions) -> list[Sensitive]:
    """Those that are allowed everywhere. A document says what was allowed in it alone."""
    return Policy.of(listed(options.allow)).everywhere


def screen_input(
    texts: Mapping[str, str],
    files: Sequence[PathLike] | None,
    stdin: bytes | str | None,
    options: RunOptions,
    *,
    fixed: Mapping[str, str] | None = None,
    documents: Sequence[Document] = (),
    code: bool = False,
) -> Screened:
    """Read the files, and return them and the texts as they may be sent and stored, or refuse.

    Args:
        texts: What the user typed, by the name that a refusal gives it. Use the texts that come back.
        files: Files and folders to read.
        stdin: What was piped in. None if nothing was, and empty bytes if the pipe was empty.
        options: For `allow` and `redact`.
        fixed: Texts that are used as they are, such as commands, so that a finding in one always stops.
        documents: Material that has been read already, such as an issue.
        code: It is a coding task, which only a credential or a list of people stops.
    """
    for name, text in {**texts, **(fixed or {})}.items():
        check_text(name, text)
    policy = Policy.of(listed(options.allow), redact=options.redact, code=code)
    paths = [os.fspath(file) for file in listed(files)]
    context = read_context(paths, stdin, code=code)
    context.documents += documents
    if isinstance(stdin, bytes) and not stdin.strip():
        context.notes.append(EMPTY_PIPE)
    names = [each.name for each in context.documents] + [each.name for each in context.unread]
    return screen(texts, context, policy.by_name(names, paths), fixed)


def read_screened(
    texts: Mapping[str, str],
    files: Sequence[PathLike] | None,
    stdin: bytes | str | None,
    options: RunOptions,
    *,
    code: bool = False,
) -> Context:
    """`screen_input` for a caller whose texts are all fixed."""
    return screen_input({}, files, stdin, options, fixed=texts, code=code).context


def check_text(name: str, text: str) -> None:
    if len(text) > MAX_TEXT_CHARS:
        raise Refused(f"The {name} is over {MAX_TEXT_CHARS:,} characters. Give long material with -f.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise Refused(f"The {name} holds bytes that are not UTF-8 text.")
