"""Keep one comment on the pull request up to date, and put each new finding on its line."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2

from accord.review.github import inline, summary
from accord.review.github.api import PullRequest
from accord.review.memory import Memory
from accord.review.results import ReviewResult


def given(name: str) -> Path | None:
    return Path(value) if (value := os.environ.get(f"INPUT_{name}")) else None


def kept() -> summary.Kept | None:
    if not (file := given("MEMORY")):
        return None
    heard = json.loads(file.with_name("heard.json").read_bytes())
    return summary.Kept(memory=Memory.model_validate_json(file.read_bytes()), heard=heard)


@contextmanager
def best_effort(what: str) -> Iterator[None]:
    """A fork's token is read-only. That must not turn a pass into a failure."""
    try:
        yield
    except httpx2.HTTPError as error:
        cause = str(error).partition("\n")[0]
        print(f"::warning title=Accord::{what} not posted; see the job's summary. {cause}")


def main() -> None:
    if not (event := json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request")):
        return
    pull = PullRequest(event["number"], os.environ["INPUT_TOKEN"])
    report = Path(os.environ["INPUT_MARKDOWN"]).read_text(encoding="utf-8")
    with best_effort("The comment was"):
        summary.publish(pull, report, kept(), summary.memory_key(os.environ, pull))
    # The lines of a range that the workflow chose need not be the pull request's.
    if (file := given("RESULT")) and not os.environ.get("INPUT_RANGE", "").strip():
        with best_effort("The inline comments were"):
            inline.publish(pull, ReviewResult.model_validate_json(file.read_bytes()), event["head"]["sha"])


if __name__ == "__main__":
    main()
