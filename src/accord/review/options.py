"""The options of `review`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.domain.options import Option, PathLike, RunOptions, Workspace


@dataclass(frozen=True)
class ReviewOptions(RunOptions):
    target: Annotated[
        str | None,
        Option(
            "A commit or a range. By default, the working tree against HEAD.",
            metavar="[REV | A..B | A...B]",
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
        str | None, Option("Run this on the change, for the tests seat.", metavar="CMD", mcp="optional")
    ] = None
    files: Annotated[
        Sequence[PathLike] | None, Option("Context, such as a specification.", "-f", "--file")
    ] = ()
    workspace: Workspace = None
    part_chars: Annotated[int | None, Option("The most characters of diff in one call.")] = None
