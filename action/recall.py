"""Read the memory and any new dismissals from the pull request, for the review that follows."""

import json
import os
import re
import tempfile
from pathlib import Path

import httpx2

from accord.review.github import summary
from accord.review.github.api import PullRequest


def pull_number(event: dict) -> int | None:
    """A merge queue's branch is named after its pull request, whose rulings hold there too."""
    if pull := event.get("pull_request"):
        return pull["number"]
    queued = re.search(r"/pr-(\d+)-\w+$", event.get("merge_group", {}).get("head_ref", ""))
    return int(queued[1]) if queued else None


def main() -> None:
    if not (number := pull_number(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()))):
        return
    pull = PullRequest(number, os.environ["INPUT_TOKEN"])
    if not (key := summary.memory_key(os.environ, pull)):
        print("::warning title=Accord::Nothing is remembered between pushes. Give a secret as `memory-key`.")
        return
    kept = summary.kept_in(pull, key)
    file = Path(tempfile.mkdtemp(prefix="accord-", dir=os.environ["RUNNER_TEMP"]), "memory.json")
    file.write_text(kept.memory.model_dump_json(), encoding="utf-8")
    file.with_name("heard.json").write_text(json.dumps(kept.heard), encoding="utf-8")
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        print(f"memory={file}", file=outputs)


if __name__ == "__main__":
    try:
        main()
    except httpx2.HTTPError as error:
        # Without its memory, a review could pass over a finding that is still open.
        cause = str(error).partition("\n")[0]
        raise SystemExit(f"The pull request's comments could not be read. {cause}") from None
