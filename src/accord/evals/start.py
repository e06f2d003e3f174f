"""eval: find out whether extra calls pay, on labelled questions or on recorded answers."""

import asyncio
import re
from dataclasses import replace
from itertools import chain
from pathlib import Path

from accord.batch.bulk import Bulk
from accord.batch.rows import Asker, rows_of
from accord.config.profiles import NO_PROFILE, profile_path, save_profile
from accord.domain.errors import Refused
from accord.engine.verbs import blocking, verb
from accord.evals.advice import recommend
from accord.evals.compare import Design, compare_cascades, compare_votes
from accord.evals.labelled import Labelled, Survey, read_labelled
from accord.evals.options import EvalOptions
from accord.evals.recorded import Recorded, fill_costs, read_items, recorded_kind
from accord.evals.results import COUNCIL, EvalResult
from accord.evals.voting import CAP
from accord.inputs.questions import COLUMNS
from accord.inputs.tables import Table, read_table

MOST_LEFT_OUT = 0.1


@verb(EvalOptions)
async def eval_async(given: EvalOptions) -> EvalResult:
    """Measure whether extra calls pay, on labelled questions or on recorded answers."""
    source, design = Path(given.file), Design(given.train, given.splits, given.seed, given.learn)
    name = _profile_name(source, given.name or given.profile, given.learn)
    table = read_table(source, COLUMNS)
    if (first := next(table.rows, None)) is None:
        raise Refused(f"{source} holds no questions.")
    table = replace(table, rows=chain([first], table.rows))
    if kind := recorded_kind(first):
        result = await asyncio.to_thread(_replay, table, kind, source, design)
    else:
        if given.samples is not None and not 1 <= given.samples <= CAP:
            raise Refused(f"--samples must be from 1 to {CAP}.")
        async with Bulk(replace(given, profile=NO_PROFILE), given.concurrency, given.watcher) as bulk:
            questions, notes = await read_labelled(
                Asker(bulk, table=source, options=given.options, files=given.files), rows_of(table, source)
            )
            survey = Survey(bulk, await bulk.workers(), given.samples, given.council)
            result = await _live(bulk, survey, questions, design, source)
            result.notes += notes
    result.source = source.name.encode(errors="replace").decode()
    if given.learn and result.status == "done" and not given.dry_run:
        _save(result, name)
    return result


eval = blocking(eval_async)


def _profile_name(source: Path, name: str | None, learn: bool) -> str:
    if name is not None and not learn:
        raise Refused("eval compares afresh and uses no profile. To save one under this name, add --learn.")
    stem = re.sub(r"(\.(csv|tsv|txt|xlsx|jsonl?|ndjson|gz))+$", "", source.name, flags=re.IGNORECASE)
    stem = re.sub(r"[^\w.-]+", "-", stem, flags=re.ASCII).strip(".-")[:100]
    name = name or (stem if stem not in ("", NO_PROFILE) else "default")
    profile_path(name)
    return name


def _replay(table: Table, kind: Recorded, source: Path, design: Design) -> EvalResult:
    items = read_items(table.rows, kind, str(source))
    filled = fill_costs(items)
    result = (compare_votes if kind == "answers" else compare_cascades)(items, design)
    result.data, result.cost_usd = kind, 0
    if filled:
        result.notes.append(f"{filled:,} missing costs were taken as their model's mean.")
    return _concluded(result)


async def _live(
    bulk: Bulk, survey: Survey, questions: list[Labelled], design: Design, source: Path
) -> EvalResult:
    design.sized(len(questions))
    for question in questions:
        survey.expect(question)
    estimate = bulk.announce()
    if bulk.options.dry_run:
        reason = "Dry run: nothing was sent or stored."
        return EvalResult(
            data="questions", items=len(questions), estimate=estimate, reason=reason, cost_usd=0
        )
    bulk.lock(source)
    await survey.ask(questions)
    result = _compare_answered(questions, design)
    result.data, result.estimate = "questions", estimate
    bulk.report(result, [worker.info for worker in await bulk.workers()])
    return result


def _compare_answered(questions: list[Labelled], design: Design) -> EvalResult:
    """A few questions that a worker could not answer are left out. More would bias the figures."""
    stops = [question.stop for question in questions if question.stop]
    answered = [question for question in questions if not question.stop]
    paused = [stop for stop in stops if stop.status == "needs_human"]
    if paused or len(stops) > MOST_LEFT_OUT * len(questions) or len(answered) <= (design.train or 0):
        stop = (paused or stops)[0]
        done = f"{len(answered):,} of {len(questions):,} questions are answered."
        return EvalResult(
            status=stop.status, reason=f"{done} {stop.reason}", items=len(questions), resumable=True
        )
    councils = [question.council for question in answered if question.council]
    result = compare_votes(
        [each.item for each in answered], design, fixed={COUNCIL: councils} if councils else None
    )
    if stops:
        result.notes.append(f"{len(stops):,} questions are left out, as not answered. {stops[0].reason}")
    return _concluded(result)


def _concluded(result: EvalResult) -> EvalResult:
    result.reason = result.recommendation = recommend(result)
    return result


def _save(result: EvalResult, name: str) -> None:
    if profile := result.profile:
        profile.name, profile.source, profile.recorded = name, result.source, result.data != "questions"
        result.profile_path = str(save_profile(profile))
