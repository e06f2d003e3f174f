"""The options of `review`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.domain.options import Option, PathLike, RunOptions, SandboxOptions, Workspace


@dataclass(frozen=True)
class ReviewOptions(SandboxOptions, RunOptions):
    target: Annotated[
        str | None,
        Option(
            "A commit, a range or a pull request's URL. By default, the working tree against HEAD.",
            metavar="[REV | A..B | A...B | PR_URL]",
            mcp="optional",
        ),
    ] = None
    _: KW_ONLY
    staged: Annotated[bool, Option("Review the index.", mcp="optional")] = False
    diff: Annotated[
        PathLike | bytes | None, Option("Review a patch; - for standard input.", metavar="FILE")
    ] = None
    goal: Annotated[
        str | None, Option("What the change must achieve. By default, its stated purpose.", mcp="optional")
    ] = None
    check: Annotated[
        str | Sequence[str] | None,
        Option("Run this on the change, in the sandbox. Implies --reproduce.", metavar="CMD", mcp="optional"),
    ] = None
    reproduce: Annotated[
        bool, Option("Run each finding's script and fix in the sandbox.", mcp="optional")
    ] = False
    fresh: Annotated[bool, Option("Read every file again, whatever earlier reviews found.")] = False
    memory: Annotated[
        PathLike | None, Option("Remember between pushes in this file, as CI must.", metavar="FILE")
    ] = None
    files: Annotated[
        Sequence[PathLike] | None, Option("Context, such as a specification.", "-f", "--file")
    ] = ()
    workspace: Workspace = None
    part_chars: Annotated[int | None, Option("The most characters of diff in one call.")] = None
