"""A `cmd` worker that logs all that it can see, and leaves a mark of its own in its reply and its workspace.

`natural-ownership` and the last seat of each other stage wait, and then fail once, so that they are briefed and given
a workspace after their peers have finished.
"""

import json
import os
import secrets
import sys
import time
from pathlib import Path

log, seat, mark = Path(sys.argv[1]), os.environ["ACCORD_SEAT"], f"mark-{secrets.token_hex(6)}"
brief = sys.stdin.read()
if seat in ("natural-ownership", "tests", "claim-integrity") and not (log / seat).exists():
    (log / seat).touch()
    time.sleep(1)
    print("Not JSON")
    sys.exit()


def filled(schema, name=""):
    if "enum" in schema:
        objects = name == "verdict" and seat == "worth" and "The causal chains" not in brief
        return "reject" if objects else schema["enum"][0]
    if schema["type"] == "object":
        return {name: filled(part, name) for name, part in schema["properties"].items()}
    return {"string": mark, "array": [], "integer": 1, "boolean": False}[schema["type"]]


files = {
    str(path): path.read_text() for path in Path().rglob("*") if path.is_file() and ".git" not in path.parts
}
(log / f"{mark}.json").write_text(json.dumps({"brief": brief, "files": files, "folder": str(Path.cwd())}))
if seat == "implementer":
    Path("price.py").write_text("PRICE = 2\n")
elif os.access(".", os.W_OK):
    Path("notes.txt").write_text(mark)
    if Path("price.py").exists():
        Path("price.py").write_text(mark)
print(json.dumps(filled(json.loads(Path(os.environ["ACCORD_SCHEMA"]).read_text()))))
