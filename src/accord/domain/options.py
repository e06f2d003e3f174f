"""Options, declared once.

A command's options are the fields of a dataclass, each annotated with an `Option`. The Python function's signature
(engine/verbs.py), the command line (cli/options.py) and the MCP tool (mcp/tools.py) are derived from that class.
`--help` imports these classes, so they may use only the standard library.
"""

import dataclasses
import inspect
import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, cast, get_args

from accord.domain.errors import Refused

T = TypeVar("T")
PathLike = str | os.PathLike[str]


class Option:
    """How a field is shown to a user.

    Args:
        help: What it means, for `--help` and for the Python function's docstring.
        flags: Its spellings on the command line, where they are not `--field-name`. A field that is true by
            default is `--no-field-name`, and one that is not keyword-only is an argument.
        metavar: What `--help` calls its value.
        cli: False for what only Python can give, such as a callback.
        mcp: Whether the MCP tool takes it. Models write those arguments, so nothing that loosens a guard belongs there.
    """

    def __init__(
        self,
        help: str,
        *flags: str,
        metavar: str | None = None,
        cli: bool = True,
        mcp: Literal["no", "optional", "required"] = "no",
    ) -> None:
        self.help, self.flags, self.metavar, self.cli, self.mcp = help, flags, metavar, cli, mcp


class Declared(NamedTuple):
    name: str
    type: Any
    default: Any
    positional: bool
    option: Option

    @property
    def negated(self) -> bool:
        """Its flag is `--no-NAME`, and its help says what that flag does."""
        return self.default is True and not self.option.flags


def declared(options: Any) -> Iterator[Declared]:
    """The fields of an options class: its own first, then those that it inherits."""
    inherited = [name for base in options.__mro__ for name in inspect.get_annotations(base)]
    for field in sorted(dataclasses.fields(options), key=lambda field: inherited.index(field.name)):
        kind, option = get_args(field.type)
        yield Declared(field.name, kind, field.default, not field.kw_only, option)


def listed(values: Sequence[T] | None) -> list[T]:
    """A lone string or path stands for a list of one, never for its characters."""
    if values is None:
        return []
    return [cast(T, values)] if isinstance(values, str | os.PathLike) else list(values)


Files = Annotated[
    Sequence[PathLike] | None,
    Option("Context: a text file, a document, a folder, or - for standard input.", "-f", "--file"),
]
Stdin = Annotated[bytes | str | None, Option("Context that has no file, as if it were piped in.", cli=False)]
Workspace = Annotated[
    PathLike | None, Option("A folder of the repository. By default, the current folder.", cli=False)
]


@dataclass(frozen=True, kw_only=True)
class WorkerOptions:
    """Who fills the seats, and what they may spend."""

    workers: Annotated[
        Sequence[str] | None,
        Option("Who fills the seats; repeat, strongest first.", "--worker", metavar="SPEC"),
    ] = None
    mock: Annotated[bool, Option("Consult no model.")] = False
    max_calls: Annotated[int | None, Option("Pause after this many calls.")] = None
    max_cost: Annotated[float | None, Option("Pause before passing this many dollars.")] = None
    timeout: Annotated[float | None, Option("Seconds that one call may take.")] = None
    on_event: Annotated[
        Callable[[Any], None] | None, Option("Called with each event once it is stored.", cli=False)
    ] = None

    def __post_init__(self) -> None:
        calls, cost, timeout = self.max_calls, self.max_cost, self.timeout
        if calls is not None and not (isinstance(calls, int) and 1 <= calls <= 10**9):
            raise Refused("--max-calls must be a whole number from 1 to 1,000,000,000.")
        if cost is not None and not 0 <= cost < math.inf:
            raise Refused("--max-cost must be a number of dollars, 0 or more.")
        if timeout is not None and not 0 < timeout <= 10**7:
            raise Refused("--timeout must be a number of seconds above 0, and at most 10,000,000.")
        if self.mock and set(listed(self.workers)) - {"mock"}:
            raise Refused("--mock consults no model, so it cannot be combined with --worker.")


@dataclass(frozen=True, kw_only=True)
class RunOptions(WorkerOptions):
    """What every protocol takes."""

    profile: Annotated[str | None, Option("A profile saved by `accord eval --learn`.")] = None
    allow: Annotated[
        Sequence[str] | None,
        Option("Let one kind of screened material through, or with KIND:FILE in one file.", metavar="KIND"),
    ] = None
    redact: Annotated[bool, Option("Mask what screening finds, list it in the result, and go on.")] = False
    dry_run: Annotated[bool, Option("Show what would go to whom, and the cost.")] = False


@dataclass(frozen=True, kw_only=True)
class SandboxOptions:
    """For every command that runs code. Only the user can give these, never a checkout or a model."""

    allow_network: Annotated[bool, Option("Let code in the sandbox reach the network.")] = False
    allow_paths: Annotated[
        Sequence[PathLike] | None,
        Option("Let code in the sandbox use this path; repeat for each.", "--allow-path", metavar="PATH"),
    ] = None
    sandbox: Annotated[bool, Option("Run model-written code with all of your own access.")] = True
