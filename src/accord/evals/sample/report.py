"""A worker's stored answers to one question."""

from accord.evals.sample.results import Samples
from accord.reports.blocks import Memo, bullets


def memo(result: Samples) -> Memo:
    page = Memo(result.reason, subject=result.question)
    page.add("Answers", bullets([answer.choice or "(cannot decide)" for answer in result.answers]))
    return page
