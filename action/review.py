"""Run `accord review`, and turn its result into a job's outputs, annotations, summary and exit code."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
from pathlib import Path

from accord.engine.memos import memo_of
from accord.reports.blocks import Heading, Paragraph
from accord.reports.markdown import to_markdown
from accord.review.report import NEXT
from accord.review.results import ReviewResult

NOT_RUN = "could-not-run"
EXIT_CODES = {"rejected": 1, "needs-human": 3}
# These read the change through Accord's own tools. A command or an agent CLI could execute it.
READ_ONLY_WORKERS = (
    *("anthropic", "azure", "bedrock", "compat", "google", "local"),
    *("mock", "ollama", "openai", "openrouter", "vertex"),
)
ACCORD = [sys.executable, "-I", "-m", "accord"]


def given(name: str) -> str:
    return os.environ.get(f"INPUT_{name.upper().replace('-', '_')}", "").strip()


def own_code() -> bool:
    """Whether the change is known to come from this repository. Any other event may be about a fork."""
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    if pull := event.get("pull_request"):
        source = (pull["head"]["repo"] or {}).get("full_name")  # null once a fork is deleted
        return source == os.environ["GITHUB_REPOSITORY"]
    return os.environ["GITHUB_EVENT_NAME"] == "push"


def review(folder: Path) -> dict:
    workers = [spec.strip() for spec in given("workers").split(",") if spec.strip()]
    options = {name: given(name) for name in ("goal", "check", "max-calls", "max-cost", "memory")}
    reproduce = given("reproduce").lower() == "true"
    if not workers:
        return {"reason": "The `workers` input is empty."}
    if not own_code():
        if any(spec.partition(":")[0] not in READ_ONLY_WORKERS for spec in workers):
            return {"reason": "The change may come from a fork, so only API workers may review it."}
        if options.pop("check") or reproduce:
            annotate(
                "warning",
                "The check was not run, nor any script: this may be a fork.",
                title="Accord",
            )
        reproduce = False
    options |= {"out-md": str(folder / "review.md"), "out-sarif": str(folder / "review.sarif")}
    flags = [f"--{name}={value}" for name, value in options.items() if value] + ["--reproduce"] * reproduce
    output = accord(
        folder, "review", "--json", *flags, *(f"--worker={w}" for w in workers), "--", given("range")
    )
    try:
        return json.loads(output)
    except ValueError:
        return {"reason": "Accord stopped without a result."}


def accord(folder: Path, *arguments: str) -> bytes:
    """What Accord prints can quote the change, so the runner is told to take no commands from it."""
    token = secrets.token_hex(16)
    print(f"::stop-commands::{token}", flush=True)
    environment = os.environ | {"ACCORD_HOME": str(folder / "home")}
    done = subprocess.run(
        [*ACCORD, *arguments],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=sys.stdout,
    )
    print(f"\n::{token}::", flush=True)
    return done.stdout


def annotate(level: str, message: str, **properties: object) -> None:
    def escaped(text: object, special: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in special else char for char in str(text))

    listed = ",".join(name + "=" + escaped(value, "%\r\n:,") for name, value in properties.items() if value)
    print(f"::{level} {listed}::" + escaped(message, "%\r\n"))


def outcome_of(result: dict) -> str:
    if result.get("resumable") or result.get("status") not in ("done", "blocked", "needs_human"):
        return NOT_RUN
    if result["status"] != "needs_human":
        return "passed" if result["status"] == "done" else "rejected"
    questions = [finding for finding in result["findings"] if finding["undecided"]]
    only_comments = all(each["kind"] == "doubt" and not each["rejected_by"] for each in questions)
    return "comments" if result["exit"] and only_comments else "needs-human"


def for_github(result: ReviewResult) -> str:
    """The job's ledger is gone when it ends, so the commands that name a run are of no use here."""
    memo, blocks, section = memo_of(result), [], ""
    for block in memo.blocks:
        section = block.text if isinstance(block, Heading) else section
        if section not in (NEXT, "Record"):
            blocks.append(block)
    memo.blocks = blocks
    if given("memory") and (standing := [finding.id for finding in result.findings if finding.stands]):
        words = f"With write access, comment /accord dismiss {standing[0]} REASON and run the job again."
        memo.add("To overrule a finding", Paragraph(words))
    return to_markdown(memo)


def report(result: dict, outcome: str, folder: Path) -> dict[str, object]:
    markdown = folder / "review.md"
    if outcome == NOT_RUN:
        heading = "This is neither a pass nor a rejection."
        annotate("error", f"{heading} {result['reason']}", title="Accord could not run")
        detail = (
            markdown.read_text(encoding="utf-8") if markdown.exists() else "The job's log has the cause.\n"
        )
        markdown.write_text(f"# Accord could not run\n\n{heading}\n\n{detail}", encoding="utf-8")
        return {"markdown": markdown}
    markdown.write_text(for_github(ReviewResult.model_validate(result)), encoding="utf-8")
    (folder / "result.json").write_text(json.dumps(result), encoding="utf-8")
    for finding in (each for each in result["findings"] if each["located"] and not each["dismissal"]):
        level, title = ("error", "Accord: blocking") if finding["blocking"] else ("notice", "Accord: advice")
        if finding["undecided"]:
            level, title = "warning", "Accord: for a person"
        annotate(level, finding["problem"], title=title, file=finding["file"], line=finding["line"])
    annotate(
        {"passed": "notice", "comments": "warning"}.get(outcome, "error"), result["reason"], title="Accord"
    )
    (folder / "record.json").write_bytes(accord(folder, "export", result["run_id"]))
    files = {"sarif": "review.sarif", "record": "record.json", "result": "result.json"}
    return {"markdown": markdown} | {name: folder / file for name, file in files.items()}


def main() -> int:
    folder = Path(tempfile.mkdtemp(prefix="accord-", dir=os.environ["RUNNER_TEMP"]))
    result = review(folder)
    outcome = outcome_of(result)
    outputs = {"outcome": outcome, **report(result, outcome, folder)}
    with Path(os.environ["GITHUB_OUTPUT"]).open("a", encoding="utf-8") as file:
        file.writelines(f"{name}={value}\n" for name, value in outputs.items())
    with Path(os.environ["GITHUB_STEP_SUMMARY"]).open("ab") as file:
        file.write((folder / "review.md").read_bytes())
    if outcome == NOT_RUN:
        return 4
    return 0 if given("fail-on-rejection").lower() == "false" else EXIT_CODES.get(outcome, 0)


if __name__ == "__main__":
    sys.exit(main())
