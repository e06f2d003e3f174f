"""The tools as a host sees them. Every word here stays in the host's context, so there are few."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args, get_origin

from pydantic import ConfigDict, Field, ValidationError, create_model

from accord.api.options import ReplyOptions
from accord.decide.options import DecideOptions
from accord.domain.base import Json, Model
from accord.domain.errors import Refused
from accord.domain.options import Declared, declared
from accord.plan.options import PlanOptions
from accord.review.options import ReviewOptions
from accord.solve.options import SolveOptions

T = TypeVar("T", bound="Tool")
Report = Callable[[float, None, str], Awaitable[None]]  # tells the host of progress

LONGEST_WAIT = 50  # under the 60 s after which the strictest clients give up

INSTRUCTIONS = (
    "Accord puts a decision or a code change before independent model seats. Runs cost tokens. "
    "`workspace` is the project's absolute path, and `files` lie inside it. Leave `workers` out unless the user "
    "names some (claude, codex, gemini, openai:MODEL, ...); `host` means your own subagents. "
    "Follow `next` in each result."
)

# These store a record and pay a model, and touch nothing of the user's.
_CONSULTS = {"readOnlyHint": True, "openWorldHint": True}
_EXECUTES = {"readOnlyHint": False, "destructiveHint": True}
_STEERS = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}
_READS = {"readOnlyHint": True, "openWorldHint": False}


class Tool(Model):
    """A tool's arguments. The name of a subclass is the tool's, and its docstring the description."""

    model_config = ConfigDict(extra="forbid")
    hints: ClassVar[dict[str, bool]]

    @classmethod
    def definition(cls) -> Json:
        whole = cls.model_json_schema()
        properties = {name: _compact(part) for name, part in whole["properties"].items()}
        return {
            "name": cls.__name__.lower(),
            "description": " ".join(whole["description"].split()),
            "inputSchema": {"type": "object", "properties": properties, "required": whole["required"]},
            "annotations": cls.hints,
        }

    @classmethod
    def given(cls, arguments: Json) -> Self:
        try:
            # Models often send null for an argument that they mean to leave out.
            return cls.model_validate({name: value for name, value in arguments.items() if value is not None})
        except ValidationError as error:
            faults = (f"{str(fault['loc'][0])[:40]}: {fault['msg'].lower()}" for fault in error.errors()[:5])
            raise Refused(f"{'; '.join(faults)}. The arguments are {', '.join(cls.model_fields)}.") from None


class Seated(Tool):
    workers: Annotated[
        list[str], Field(description="Only if the user names them; host = your subagents")
    ] = []
    heca_opt_in: Annotated[str, Field(description="The user's words, if they ask for heca")] = ""


class Start(Seated):
    workspace: Annotated[str, Field(description="Absolute path")]
    files: list[str] = []


def taking(options: Any) -> Callable[[type[T]], type[T]]:
    """Give a tool the options that their own declaration offers to MCP."""

    def extend(tool: type[T]) -> type[T]:
        offered = [field for field in declared(options) if field.option.mcp != "no"]
        fields: Json = {field.name: _argument(field) for field in offered}
        return create_model(tool.__name__, __base__=tool, __doc__=tool.__doc__, **fields)

    return extend


def _argument(field: Declared) -> tuple[Any, Any]:
    """One plain type, whose empty value stands for "not given"."""
    kind = (get_args(field.type) or [field.type])[0]
    kind = list[str] if get_origin(kind) is Sequence else kind
    return kind, ... if field.option.mcp == "required" else field.default or kind()


@taking(DecideOptions)
class Decide(Start):
    """Put a consequential question before an adversarial council. Seats see only context and files."""

    hints = _CONSULTS
    context: str = ""


@taking(PlanOptions)
class Plan(Start):
    """Have six isolated planners and a judge plan a risky change. Edits nothing."""

    hints = _CONSULTS
    context: str = ""


@taking(ReviewOptions)
class Review(Start):
    """Three seats review the uncommitted changes, or target (REV, A..B). Runs the shell command check, if given."""

    hints = _EXECUTES


@taking(SolveOptions)
class Solve(Start):
    """Do a task in a copy, run the shell command check, retry on failure, and apply the patch to the workspace.
    escalate allows a panel after failures; full is for high risk."""

    hints = _EXECUTES
    from_run: Annotated[str, Field(description="A plan to carry out, or a failed solve to escalate")] = ""


class Wait(Tool):
    """Wait briefly for a run. Returns its conclusion, its progress, or briefs for subagents."""

    hints = _READS
    run_id: str
    seconds: float = 25


class Cancel(Tool):
    """Stop a run. It can be resumed."""

    hints = _STEERS
    run_id: str


class Resume(Seated):
    """Go on with a stopped run, which may edit files. Repeat its check, if it had one."""

    hints = _EXECUTES
    run_id: str
    check: str = ""
    max_calls: int | None = None
    max_cost: float | None = None


@taking(ReplyOptions)
class Reply(Seated):
    """Go on from an ended run with the user's answer, correction or challenge. May edit files. Repeat its check."""

    hints = _EXECUTES
    run_id: str
    files: list[str] = []
    check: str = ""


class Brief(Tool):
    """For a subagent: read the sealed brief of one seat."""

    hints = _READS
    id: str
    page: int = 1


class Submit(Tool):
    """Hand in a brief's JSON reply unchanged, or its failure. agent, stopped and archive are for heca."""

    hints = _STEERS
    id: str
    reply: str | Json = ""
    failure: str = ""
    agent: str = ""
    stopped: bool = False
    archive: str = ""


TOOLS: dict[str, type[Tool]] = {
    tool.__name__.lower(): tool
    for tool in (Decide, Plan, Review, Solve, Reply, Wait, Cancel, Resume, Brief, Submit)
}


def _compact(schema: Json) -> Json:
    """One plain type, which every host's model can be given, and no default that goes without saying."""
    kept = {name: schema[name] for name in ("type", "items", "description", "default") if schema.get(name)}
    return {**schema.get("anyOf", [{}])[0], **kept}
