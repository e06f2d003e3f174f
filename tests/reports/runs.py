"""A run of each kind, in the working folder, in which `text` stands wherever a user or a model has a say."""

import json
import sys
from pathlib import Path

import accord
from tests.plan.scripts import panel
from tests.support.council import council, votes
from tests.support.model_server import ModelServer
from tests.support.reviews import AFTER, defect, opinion, ruling, shop
from tests.support.shell import repository, write_files

WRONG_TWICE = """\
import pathlib, sys
tries = pathlib.Path(sys.argv[1])
tries.write_text(tries.read_text() + "x")
sign = "-" if len(tries.read_text()) > 2 else "+" * len(tries.read_text()) + " 1 +"
pathlib.Path("cart.py").write_text(pathlib.Path("cart.py").read_text().replace("(1 + ", f"(1 {sign} ") + sys.argv[2])
"""


def decision(text):
    said = dict.fromkeys(("reasoning", "claim", "reason", "wrong_if", "would_change_if", "condition"), text)
    return council(votes(text, "wait", text, **said), f"Which one? {text}", options=[text, "wait"])[0]


def override(text):
    return council(votes("yes", ruling="upheld", support="supported", reason=text), f"Should we? {text}")[0]


def signoff(text):
    return accord.sign(override(text).run_id, approve=True, note=text, by="Dana")


def plan(text):
    script = panel(fidelity=[{"verdict": "revise", "gap": text}, "propose"], judge={"approach": text})
    with ModelServer(script) as server:
        return accord.plan(f"Speed up the price lookup. {text}", criteria=[text], workers=[server.spec()])


def review(text):
    write_files(shop(Path.cwd()), {"notes.txt": f"{text}\n"})
    replies = {"quality": opinion("reject", defect(problem=text)), "confirmer": ruling()}
    with ModelServer(lambda request: replies.get(request.seat, opinion())) as server:
        return accord.review(workers=[server.spec()])


def solution(text):
    check = f"import cart\nprint({text!r})\nassert cart.total([10], 0.5) == 5, 'wrong total'\n"
    repository(Path.cwd(), {"cart.py": AFTER, "check.py": check})
    aside = Path.home()
    write_files(aside, {"worker.py": WRONG_TWICE, "tries": ""})
    worker = f"cmd:{sys.executable} {aside}/worker.py {aside}/tries '# done'"
    return accord.solve(f"Fix the discount. {text}", check=f"{sys.executable} check.py", workers=[worker])


def evaluation(text):
    def row(n):
        workers = {text: n % 5, "small": n % 2, "medium": n % 3}
        samples = [
            {"model": name, "answer": "a" if right else "b", "cost": 1} for name, right in workers.items()
        ]
        return json.dumps({"id": n, "gold": "a", "samples": samples})

    Path("answers.jsonl").write_text("\n".join(map(row, range(40))))
    return accord.eval("answers.jsonl", train=20, splits=2)


def batch(text):
    rows = [{"question": "Should we ship it?"}, {"question": "Which?", "options": [text, text]}]
    Path("questions.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return accord.decide_batch("questions.jsonl", "answers.csv", mock=True)


def stopped(text):
    return accord.decide(f"Should we? {text}", mock=True, max_calls=2)


def dry_run(text):
    name = text.replace("/", "")[:100]
    Path(name).write_text("Some facts.")
    return accord.decide("Should we?", files=[name], mock=True, dry_run=True)
