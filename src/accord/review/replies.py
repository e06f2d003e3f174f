"""What the review seats and the confirmer reply."""

from functools import lru_cache
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from accord.domain.goal import NO_TERM
from accord.domain.justification import Justification
from accord.domain.replies import Reply, Text, narrow, one_of

Verdict = Literal["approve", "comment", "reject"]


class Citation(Reply):
    file: str
    # A record holds no number that JSON cannot carry exactly, and no file is this long.
    line: Annotated[int, AfterValidator(lambda line: max(0, min(line, 10**9)))]
    quote: str = Field(description="The code at that line, copied exactly")


class Comment(Citation):
    problem: Text
    remedy: str


# Bases are listed last first, so that a seat finds the code before it says what is wrong with it.
class Defect(Justification, Comment):
    mechanism_family: str = Field(description="The kind of mistake, in two to four words")


class RunnableDefect(Defect):
    reproduction: str | None = Field(None, description="A shell script that fails while the defect is there")
    fix: str | None = Field(None, description="A unified diff against the changed files that mends it")


class Opinion(Reply):
    summary: str = Field(description="What you checked, and what you could not")
    blocking_findings: list[Defect]
    comments: list[Comment]
    verdict: Verdict


class Evidence(Reply):
    evidence: str


class Confirmation(Citation, Evidence):
    ruling: Literal["upheld", "refuted", "cannot_tell"]
    same_cause: list[int] | None = Field(
        None, description="The numbers of the other claims that the same fix would mend"
    )


@lru_cache(maxsize=16)
def opinion_type(
    terms: tuple[str, ...], runnable: bool = False, base: type[Opinion] = Opinion
) -> type[Opinion]:
    """A seat is asked for scripts only where they will be run."""
    defect = narrow(RunnableDefect if runnable else Defect, goal_term=one_of([*terms, NO_TERM]))
    return narrow(base, blocking_findings=list[defect])  # type: ignore[valid-type]
