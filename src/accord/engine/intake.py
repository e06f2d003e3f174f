"""The checks that all input passes before it is stored or sent."""

import os
from collections.abc import Mapping, Sequence
from typing import get_args

from accord.domain.context import Context, Sensitive
from accord.domain.errors import Refused
from accord.domain.options import PathLike, RunOptions, listed
from accord.inputs.context import read_context
from accord.screening.screen import require_clean

MAX_TEXT_CHARS = 100_000


def allowed_kinds(options: RunOptions) -> list[Sensitive]:
    kinds: tuple[Sensitive, ...] = get_args(Sensitive)
    named = {name.strip().lower() for names in listed(options.allow) for name in names.split(",")}
    if named - set(kinds):
        raise Refused(f"--allow takes one of: {', '.join(kinds)}.")
    return [kind for kind in kinds if kind in named]


def read_screened(
    texts: Mapping[str, str], files: Sequence[PathLike] | None, stdin: bytes | str | None, options: RunOptions
) -> Context:
    """Read the files, and refuse unless they and the named texts may be sent and stored."""
    for name, text in texts.items():
        check_text(name, text)
    context = read_context([os.fspath(file) for file in listed(files)], stdin)
    require_clean(texts, context, allowed_kinds(options))
    return context


def check_text(name: str, text: str) -> None:
    if len(text) > MAX_TEXT_CHARS:
        raise Refused(f"The {name} is over {MAX_TEXT_CHARS:,} characters. Give long material with -f.")
    if "\0" in text or text != text.encode(errors="replace").decode():
        raise Refused(f"The {name} holds bytes that are not UTF-8 text.")
