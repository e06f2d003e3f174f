"""Bring the commits under review into the checkout's object store. No file of theirs is checked out."""

import base64
import json
import os
import subprocess
from pathlib import Path

NO_COMMIT = "0" * 40


def ends(event: dict) -> list[str]:
    if pull := event.get("pull_request"):
        return [pull["base"]["sha"], pull["head"]["sha"]]
    if group := event.get("merge_group"):
        return [group["base_sha"], group["head_sha"]]
    before = event.get("before", NO_COMMIT)
    return [os.environ["GITHUB_SHA"]] if before == NO_COMMIT else [before, os.environ["GITHUB_SHA"]]


def fetch(commits: list[str]) -> None:
    login = base64.b64encode(f"x-access-token:{os.environ['INPUT_TOKEN']}".encode()).decode()
    header = f"http.{os.environ['GITHUB_SERVER_URL']}/.extraheader"
    # The token goes in the environment, not in a file. The empty value drops a header that the checkout left.
    settings = {
        "COUNT": "2",
        "KEY_0": header,
        "VALUE_0": "",
        "KEY_1": header,
        "VALUE_1": f"Authorization: basic {login}",
    }
    environment = os.environ | {f"GIT_CONFIG_{name}": value for name, value in settings.items()}
    shallow = subprocess.check_output(["git", "rev-parse", "--is-shallow-repository"], text=True).strip()
    history = ["--unshallow"] if shallow == "true" else []
    # A sparse checkout is a partial clone, whose filter would leave out the very files under review.
    partial = subprocess.run(
        ["git", "config", "remote.origin.partialclonefilter"], capture_output=True
    ).stdout
    history += ["--no-filter", "--refetch"] if partial else []
    command = [
        "git",
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-recurse-submodules",
        *history,
        "origin",
        *commits,
    ]
    subprocess.run(command, env=environment, check=True)


def main() -> None:
    target = os.environ["INPUT_RANGE"].strip()
    if not target:
        commits = ends(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes()))
        fetch(commits)
        target = "...".join(commits)
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as outputs:
        print(f"range={target.splitlines()[0]}", file=outputs)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError:
        raise SystemExit(
            "The change could not be fetched. Is there an actions/checkout step before this?"
        ) from None
