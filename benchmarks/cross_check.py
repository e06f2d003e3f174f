"""`solve --cross-check` on recorded solutions: how many wrong ones it catches, and how many right ones it holds up.

python -m benchmarks.cross_check [--each 30] [--out FILE]

Every solution passes its task's visible tests. Each in turn is the worker's patch, and the second worker's is drawn
from the same task's solutions by other model families, right or wrong. The examiner is a script: it approves, gives
the arguments of the visible and blind assertions as inputs, and settles nothing. `--each` wrong solutions and as
many right ones are drawn; 0 takes them all. Each finished run is kept in FILE, and is not run again.
"""

import argparse
import ast
import contextlib
import gzip
import json
import os
import random
import subprocess
import tempfile
from pathlib import Path

import accord
from benchmarks.harness import DATA, print_table, scrubbed

DRIVER = """\
exec python -S -c '
import json, signal, sys
out, sys.stdout = sys.stdout, sys.stderr
from solution import {name} as function
def late(*_): raise TimeoutError
signal.signal(signal.SIGVTALRM, late)
for line in sys.stdin:
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.02)
        result = json.dumps(function(*json.loads(line)), default=sorted)
    except Exception as error:
        result = json.dumps({{"error": type(error).__name__}})
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(result, file=out)
'
"""
WORKER = """\
cat > /dev/null
if [ "$ACCORD_SEAT" = implementer ]; then cp "$1/$2.py" solution.py; else cat "$1/reply.json"; fi
"""


def inputs_of(task):
    """The literal arguments of each call to the task's function in its assertions."""
    found = []
    for assertion in (*task["visible"], *task["blind"]):
        with contextlib.suppress(SyntaxError, ValueError, TypeError):
            for node in ast.walk(ast.parse(assertion)):
                if isinstance(node, ast.Call) and getattr(node.func, "id", "") == task["entry_point"]:
                    found.append(json.dumps([ast.literal_eval(each) for each in node.args]))
    return list(dict.fromkeys(found))


def pairs(file):
    """(name, task, solution, second solution), in a seeded random order."""
    chance, found = random.Random(0), []
    for task in map(json.loads, gzip.decompress(file.read_bytes()).splitlines()):
        for solution in task["solutions"]:
            others = [each for each in task["solutions"] if each["family"] != solution["family"]]
            second = chance.choice(others or task["solutions"])
            found.append((f"{task['id']} {solution['model']}", task, solution, second))
    return chance.sample(found, len(found))


def cross_check(task, solution, second):
    reply = {"summary": "", "blocking_findings": [], "comments": [], "verdict": "approve"}
    reply |= {"driver": DRIVER.format(name=task["entry_point"]), "inputs": inputs_of(task)}
    asserts = "".join(f"assert {each}\n" for each in task["visible"])
    with tempfile.TemporaryDirectory() as folder:
        files = {
            "project/solution.py": f"{task['prompt']}\n    raise NotImplementedError\n",
            "project/check.py": f"from solution import *\n{asserts}",
            "first.py": solution["code"],
            "second.py": second["code"],
            "reply.json": json.dumps(reply),
            "worker.sh": WORKER,
        }
        subprocess.run(["git", "init", "-q", f"{folder}/project"], check=True)
        for name, text in files.items():
            Path(folder, name).write_text(text)
        result = accord.solve(
            f"Write {task['entry_point']} in solution.py.\n\n{task['prompt']}",
            check="python -S check.py",
            cross_check=True,
            workspace=f"{folder}/project",
            workers=[f"cmd:sh {folder}/worker.sh {folder} {which}" for which in ("first", "second")],
        )
    compared = result.cross_check.compared if result.cross_check else 0
    return {"held": not result.applied, "differs": bool(result.differences), "compared": compared}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=30)
    parser.add_argument("--out", type=Path, default=Path(os.devnull))
    given = parser.parse_args()
    if not (data := DATA / "solutions.jsonl.gz").exists():
        raise SystemExit(f"{data} is missing.")
    kept = dict(map(json.loads, given.out.read_text().splitlines())) if given.out.exists() else {}
    every, rows = pairs(data), []
    with tempfile.TemporaryDirectory() as home, given.out.open("a") as out:
        os.environ.clear()
        os.environ.update(scrubbed(home))
        for label, correct in (("Wrong", False), ("Right", True)):
            drawn = [each for each in every if each[2]["correct"] == correct][: given.each or None]
            for name, *pair in (each for each in drawn if each[0] not in kept):
                kept[name] = cross_check(*pair)
                print(json.dumps([name, kept[name]]), file=out, flush=True)
            runs = [kept[name] for name, *_ in drawn]
            held, differs = (sum(run[key] for run in runs) for key in ("held", "differs"))
            nothing = sum(not run["compared"] for run in runs)
            rows.append([label, len(runs), f"{held} ({held / len(runs):.1%})", differs, nothing])
    print_table(["Solutions", "Runs", "Not applied", "With a difference", "Nothing compared"], rows)


if __name__ == "__main__":
    main()
