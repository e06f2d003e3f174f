"""A goal contract from a caller's words, flags and file."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from accord.config.files import MAX_BYTES, read_toml
from accord.domain.base import Json
from accord.domain.context import Context, Document
from accord.domain.errors import Refused
from accord.domain.goal import Goal, Revision
from accord.domain.options import PathLike, RunOptions, listed
from accord.engine.follow_up import read_as
from accord.engine.intake import screen_input
from accord.plan.results import PlanResult
from accord.record.ledger import Ledger

MAX_TERMS = 100
_KEYS = "goal, constraints, success_criteria, iteration_question, harness and revisions"


def contract(
    words: str | None,
    goal_file: PathLike | None,
    constraints: Sequence[str] | None,
    criteria: Sequence[str] | None,
    provided: Sequence[str] | None,
    base: Goal | None = None,
) -> Goal:
    """Build the goal from the user's words or goal file, or from `base`, and add the flags' terms."""
    constraints, criteria, provided = (listed(texts or ()) for texts in (constraints, criteria, provided))
    if not all(text.strip() for text in (*constraints, *criteria, *provided)):
        raise Refused("A --constraint, --criterion or --provided is empty.")
    if base and goal_file:
        raise Refused("An earlier plan has its goal already, so it cannot be combined with --goal-file.")
    goal = base or _stated(words or "", goal_file)
    goal = goal.completed(goal.normalized_goal, constraints, criteria)
    goal = goal.with_harness(provided_capabilities=[*goal.harness.provided_capabilities, *provided])
    if len(goal.terms) > MAX_TERMS:
        raise Refused(f"A goal may have at most {MAX_TERMS} terms. Give background with -f.")
    return goal


def screened_goal(
    goal: Goal,
    files: Sequence[PathLike] | None,
    stdin: bytes | str | None,
    options: RunOptions,
    *,
    fixed: Mapping[str, str] | None = None,
    documents: Sequence[Document] = (),
    code: bool = False,
) -> tuple[Goal, Context]:
    """A contract and its material, as they may be sent. The other arguments are those of `screen_input`."""
    names = {text: f"goal term {name}" for name, text in goal.terms.items()} | {goal.raw_user_input: "goal"}
    fields = goal.to_json()
    for holder, key in _texts_in(fields):
        names.setdefault(holder[key], f"goal's harness or revisions, text {len(names)}")
    typed = {name: text for text, name in names.items()}
    texts, context = screen_input(typed, files, stdin, options, fixed=fixed, documents=documents, code=code)
    for holder, key in _texts_in(fields):
        holder[key] = texts[names[holder[key]]]
    return Goal.model_validate(fields), context


def _texts_in(fields: Any) -> Iterator[tuple[Any, Any]]:
    """Each text of a JSON value, as the list or object that holds it and its key there."""
    for key, value in fields.items() if isinstance(fields, dict) else enumerate(fields):
        if isinstance(value, str):
            yield fields, key
        elif value:
            yield from _texts_in(value)


def stored_plan(run: str) -> PlanResult:
    """A finished run of `plan`."""
    with Ledger() as ledger:
        record = ledger.record(ledger.find(run, kind="plan"))
    if record.kind != "plan":
        raise Refused(f"Run {record.run_id} is a {record.kind}, not a plan. `accord log` lists the runs.")
    if not record.final:
        raise Refused(f"The plan {record.run_id} is not finished. Go on with: accord resume {record.run_id}")
    return read_as(PlanResult, record.result or {}, record)


def revised(goal: Goal, earlier: PlanResult, change: str) -> Goal:
    """The goal with the user's reply to an earlier plan as its latest term."""
    revision = Revision(
        change=change,
        authorization_source=f"the user, revising run {earlier.run_id}",
        invalidated_completed_work=f"the plan of run {earlier.run_id}" if earlier.plan else "none",
    )
    return goal.revised(revision)


def _stated(words: str, goal_file: PathLike | None) -> Goal:
    fields = _read(Path(goal_file)) if goal_file else {}
    named = fields.pop("goal", None) or fields.get("normalized_goal") or fields.get("raw_user_input")
    if not (any(map(str.isalnum, words)) or named):
        raise Refused('Say what the goal is, in quotes, or as `goal = "..."` in a --goal-file.')
    fields.setdefault("normalized_goal", named or words)
    fields["raw_user_input"] = words.strip() or fields.get("raw_user_input", named)
    try:
        return Goal.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))[:80] or "the goal"
        hint = f" Its keys are {_KEYS}." if fault["type"] == "extra_forbidden" else ""
        raise Refused(f"{goal_file or 'The goal'}: {place}: {fault['msg'].lower()}.{hint}") from None


def _read(path: Path) -> Json:
    if path.suffix.lower() not in (".toml", ".json"):
        raise Refused(f"A --goal-file is TOML or JSON, with the keys {_KEYS}. Give other files with -f.")
    try:
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            raise Refused(f"{path} must be a file that exists, of at most {MAX_BYTES // 1024} KiB.")
        fields = read_toml(path) if path.suffix.lower() == ".toml" else json.loads(path.read_bytes())
    except OSError as error:
        raise Refused(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise Refused(f"{path} is not valid JSON: {error}.") from None
    if not isinstance(fields, dict):
        raise Refused(f"{path} must hold one object, with the keys {_KEYS}.")
    return fields
