"""The options of `decide`."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated

from accord.domain.options import Files, Option, RunOptions, Stdin


@dataclass(frozen=True, kw_only=True)
class CouncilOptions(RunOptions):
    """What one decision and a batch of them both take."""

    options: Annotated[
        Sequence[str] | None, Option("One of the choices; repeat for each.", "--option", mcp="optional")
    ] = ()
    files: Files = ()
    panel: Annotated[str | None, Option("finance, strategy, general or one of your own.")] = None
    quick: Annotated[bool, Option("Ask the analysts alone; nothing is locked.", mcp="optional")] = False
    require: Annotated[
        str | None, Option("Exit 1 unless this choice gets a standard lock.", metavar="CHOICE")
    ] = None


@dataclass(frozen=True)
class DecideOptions(CouncilOptions):
    question: Annotated[str, Option("What is to be decided.", mcp="required")] = ""
    _: KW_ONLY
    stdin: Stdin = None
    live: Annotated[
        bool, Option("Post the deliberation in your Spacebase1 space, in public and for good.")
    ] = False
    root_intent: Annotated[
        str | None, Option("Answer an intent that is in the space already. Implies --live.", metavar="ID")
    ] = None
