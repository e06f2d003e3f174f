"""Accord's own time for each command, at a usual size and at ten times that, through the CLI, the API and MCP.

No model is asked. The prose is Python's help topics, and the code is its standard library.
"""

import contextlib
import json
import multiprocessing
import os
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from pydoc_data.topics import topics
from unittest.mock import patch

import accord
from benchmarks.harness import ACCORD, QUESTION, measure, medians, print_table, scrubbed, timed
from benchmarks.mcp_server import first_call
from benchmarks.review_prepare import source_lines, write

CHARS, FILES, LINES, ITEMS, INTENTS, ROUNDS = 40_000, 1000, 1000, 300, 50, 3
CHECK = "test -e fixed.py"


def build(env, scale):
    """A project with an uncommitted change, a paper and recorded answers."""
    home, draw, lines = Path(env["HOME"]), random.Random(0), source_lines()
    starts = [draw.randrange(len(lines) - 60) for _ in range(FILES * scale)]
    files = {home / f"p/pkg{n % 50}/m{n}.py": lines[start : start + 60] for n, start in enumerate(starts)}
    write(files)
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        timed(["git", "-C", "p", "-c", "user.name=B", "-c", "user.email=b@example.com", *words], env)
    write({path: files[path] + files[path][:50] for path in list(files)[: LINES * scale // 50]})
    (home / "paper.md").write_text("\n".join(topics.values())[: CHARS * scale], encoding="utf-8")
    with (home / "answers.jsonl").open("w") as out:
        for _ in range(ITEMS * scale):
            samples = [{"model": f"m{n}", "answer": draw.choice("aaabc"), "cost": 1} for n in range(10)]
            print(json.dumps({"gold": "a", "samples": samples}), file=out)
    with inside(env):
        for number in range(INTENTS * scale):
            accord.post(f"Should we open shop {number}?", mock=True)


@contextlib.contextmanager
def inside(env):
    with patch.dict(os.environ, env, clear=True), contextlib.chdir(env["HOME"]):
        yield


def by_api(env, verb, arguments):
    with inside(env):
        began = time.perf_counter()
        getattr(accord, verb)(**arguments)
        return time.perf_counter() - began


def cases(project):
    """Each command's usual size, its words, and its arguments for the API and MCP."""
    paper, there = f"{CHARS:,} characters", {"workspace": str(project)}
    return {
        "decide": (paper, [QUESTION, "-f", "../paper.md"], {"question": QUESTION, "files": ["paper.md"]}),
        "show": ("that record", [], {}),
        "export": ("that record", [], {}),
        "verify": ("that record", [], {}),
        "plan": (f"{FILES:,} files", ["Add a cache"], {"goal": "Add a cache", **there}),
        "review": (f"{LINES:,} changed lines", [], there),
        "solve": (
            f"{FILES:,} files",
            ["Fix it", "--check", CHECK, "--no-apply"],
            {"task": "Fix it", "check": CHECK, "apply": False, **there},
        ),
        "eval": (f"{ITEMS} items", ["../answers.jsonl"], {"file": "answers.jsonl"}),
        "scan": (f"{INTENTS} intents", ["--mock"], {"mock": True}),
    }


def one_command(apart, env, verb, words, arguments):
    env = {**env, "ACCORD_WORKERS": "cmd:touch fixed.py" if verb == "solve" else "mock"}
    command = ["env", "-C", "p", ACCORD, verb, *words, *["--json"] * (verb != "export")]
    doors = {
        "CLI": lambda: measure(command, env)[1],
        "API": lambda: apart.submit(by_api, env, verb, arguments).result(),
    }
    seconds = medians(doors, ROUNDS)
    if verb in ("decide", "plan", "review", "solve"):
        seconds["MCP"] = first_call(env, verb, arguments)
    return {**seconds, "MB": measure(command, env)[3]}


def main():
    found = {}
    for scale in (1, 10):
        # A child's peak memory starts from its parent's, so this process stays small.
        apart = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, apart:
            env = scrubbed(home)
            apart.submit(build, env, scale).result()
            for verb, (size, words, arguments) in cases(Path(home, "p")).items():
                found.setdefault((verb, size), []).append(one_command(apart, env, verb, words, arguments))
    rows = [
        [f"`{verb}`", size]
        + [
            f"{usual[door]:.2f} / {large[door]:.2f}" if door in usual else ""
            for door in ("CLI", "API", "MCP")
        ]
        + [f"{usual['MB']:.0f} / {large['MB']:.0f}"]
        for (verb, size), (usual, large) in found.items()
    ]
    print_table(["Command", "Usual size", "CLI, s", "API, s", "MCP, s", "CLI, peak MB"], rows)


if __name__ == "__main__":
    main()
