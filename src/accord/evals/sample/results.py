"""One worker's blind answers to one question, kept so that `accord eval` can replay them."""

from accord.decide.results import DecideRequest
from accord.domain.base import Model
from accord.domain.results import Result


class SampleRequest(DecideRequest):
    """Without options, the answer is free text."""

    first: int  # how many answers earlier runs hold
    count: int


class Drawn(Model):
    choice: str | None
    output_tokens: int


class Samples(Result):
    question: str = ""
    answers: list[Drawn] = []
