"""The options of the commands that go on from a stored run."""

from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.domain.options import Files, Option, RunOptions, SandboxOptions, Stdin

_RUN = Option("An id, a prefix of one, or `last`.", metavar="RUN")


@dataclass(frozen=True)
class ResumeOptions(SandboxOptions, RunOptions):
    run: Annotated[str, _RUN] = "last"
    _: KW_ONLY
    restart: Annotated[
        bool, Option("Start a new run from the stored input, and pay for every call again.")
    ] = False


@dataclass(frozen=True)
class ReplyOptions(SandboxOptions, RunOptions):
    run: Annotated[str, _RUN]
    text: Annotated[
        str, Option("An answer, a new fact, a correction, or a challenge to a finding.", mcp="required")
    ]
    _: KW_ONLY
    files: Files = ()
    stdin: Stdin = None
