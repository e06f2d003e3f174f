"""Putting labelled questions to the workers, for `accord eval`. No label is ever sent."""

import math
from dataclasses import dataclass, field

from accord.batch.bulk import Bulk, fingerprint
from accord.batch.rows import Asker
from accord.decide import start as decide
from accord.decide.results import DecideRequest
from accord.decide.verdict.stopping import ANALYSTS, Ballot
from accord.domain.errors import Refused
from accord.domain.results import Result
from accord.evals.items import Item, Outcome, Sample
from accord.evals.labels import label_of, normal, options_from_labels, with_options
from accord.evals.sample import start as sample
from accord.evals.sample.results import SampleRequest
from accord.inputs.questions import Question, question_in
from accord.inputs.tables import Row
from accord.workers.base import Worker

PROBLEMS_SHOWN = 5


@dataclass
class Labelled:
    request: DecideRequest
    asked: str  # a fingerprint of the question, without its label: mending a label costs nothing
    gold: str
    samples: dict[str, list[Sample]] = field(default_factory=dict)
    council: Outcome | None = None
    stop: Result | None = None  # the run that did not finish

    @property
    def item(self) -> Item:
        return Item(self.gold, self.samples)


async def read_labelled(asker: Asker, rows: list[Row]) -> tuple[list[Labelled], list[str]]:
    """The questions, and notes on how they were read. Any bad row refuses the file, before anything is paid."""
    problems: list[str] = []
    questions: dict[int, Question] = {}
    for row in rows:
        try:
            questions[row.line] = question_in(row)
        except Refused as refusal:
            problems.append(str(refusal))
    classes = [] if asker.options else options_from_labels(list(questions.values()))
    labelled: dict[str, Labelled] = {}
    for line, question in questions.items():
        try:
            request, asked = await asker.request(with_options(question, classes))
            gold = label_of(question, request.options)
            if labelled.setdefault(asked, Labelled(request, asked, gold)).gold != gold:
                raise Refused("It repeats an earlier question with another label.")
        except Refused as refusal:
            problems.append(f"Line {line}: {refusal}")
    if problems:
        more = f" {len(problems) - PROBLEMS_SHOWN:,} more rows have faults." * (
            len(problems) > PROBLEMS_SHOWN
        )
        raise Refused(" ".join(problems[:PROBLEMS_SHOWN]) + more)
    return list(labelled.values()), _notes(list(labelled.values()), len(rows), classes)


def _notes(labelled: list[Labelled], rows: int, classes: list[str]) -> list[str]:
    notes = []
    if classes and classes != ["yes", "no"]:
        notes.append(f"Rows without options were offered the file's labels: {', '.join(classes)}.")
    if open_ended := sum(not question.request.options for question in labelled):
        notes.append(
            f"{open_ended:,} questions have no options. Their analysts answered in free text, while the "
            "council chose among options that it framed. Either is right only if it equals the label."
        )
    if repeats := rows - len(labelled):
        notes.append(f"{repeats:,} repeated questions were counted once.")
    return notes


class Survey:
    """Each worker answers each question alone, and the full council decides it once, without a profile."""

    def __init__(self, bulk: Bulk, workers: list[Worker], samples: int | None, council: bool) -> None:
        self._bulk, self._workers, self._council = bulk, workers, council
        self._depth = samples or math.ceil(ANALYSTS / len(workers))

    def expect(self, question: Labelled) -> None:
        for worker in self._workers:
            first = self._stored(question, worker)
            key = self._key(question, worker, first if first < self._depth else 0)
            self._bulk.expect(key, sample.KIND, self._request(question, first), [worker])
        if self._council:
            self._bulk.expect(self._council_key(question), decide.KIND, question.request, self._workers)

    async def ask(self, questions: list[Labelled]) -> None:
        alone = {worker: await self._bulk.only(worker) for worker in self._workers}

        async def work(job: tuple[Labelled, Worker | None]) -> None:
            question, worker = job
            await (self._sample(question, worker, alone[worker]) if worker else self._convene(question))

        askers = [*self._workers, *([None] if self._council else [])]
        for question in questions:
            question.samples = {worker.info.name: [] for worker in self._workers}
        await self._bulk.each([(question, asker) for question in questions for asker in askers], work)

    async def _sample(self, question: Labelled, worker: Worker, bulk: Bulk) -> None:
        name, samples = worker.info.name, question.samples[worker.info.name]
        while (first := len(samples)) < self._depth:
            key = self._key(question, worker, first)
            result = await bulk.once(key, sample.KIND, self._request(question, first))
            if result.resumable:
                question.stop = result
                return
            cost = None if result.cost_usd is None else result.cost_usd / len(result.answers)
            for answer in result.answers[: self._depth - first]:
                choice = answer.choice and normal(answer.choice)
                samples.append(Sample(Ballot(name, choice, answer.output_tokens or None), cost))

    async def _convene(self, question: Labelled) -> None:
        decision = await self._bulk.once(self._council_key(question), decide.KIND, question.request)
        if decision.resumable:
            question.stop = decision
        right = decision.choice is not None and normal(decision.choice) == question.gold
        question.council = Outcome(right, decision.calls, decision.cost_usd)

    def _stored(self, question: Labelled, worker: Worker) -> int:
        """How many answers earlier commands have asked of this worker."""
        first = 0
        while first < self._depth and (run_id := self._bulk.begun(self._key(question, worker, first))):
            first += self._bulk.ledger.record(run_id).events[0].data["request"]["count"]
        return first

    def _request(self, question: Labelled, first: int) -> SampleRequest:
        return SampleRequest(**dict(question.request), first=first, count=max(0, self._depth - first))

    def _key(self, question: Labelled, worker: Worker, first: int) -> str:
        return fingerprint("sample", question.asked, worker.info.name, worker.info.endpoint, first)

    def _council_key(self, question: Labelled) -> str:
        return fingerprint(
            "council", question.asked, [[each.info.name, each.info.endpoint] for each in self._workers]
        )
