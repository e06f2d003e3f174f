"""Three published projects, each broken in one line and then solved by a scripted worker.

    python -m benchmarks.projects

It needs a package index, and npm. The worker's first patch is wrong and its second is right, so each run shows
a failure that is fed back as well as a fix. It approves if asked to examine. The user's tree must end as it was
published, install and all.
"""

import hashlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import ACCORD, print_table, scrubbed
from tests.support.attempts import APPROVES


class Project(NamedTuple):
    release: str
    layout: str
    install: str
    file: str
    right: str
    broken: str
    task: str


VENV = f"{shlex.quote(sys.executable)} -m venv .venv && .venv/bin/pip install -q"
PROJECTS = [
    Project(
        "itsdangerous==2.2.0",
        "`src/`, installed editable",
        f"{VENV} -e . pytest freezegun",
        "src/itsdangerous/encoding.py",
        "_int_to_bytes(num).lstrip(",
        "_int_to_bytes(num).rstrip(",
        "int_to_bytes keeps leading zeros",
    ),
    Project(
        "toolz==1.0.0",
        "flat, tests inside the package",
        f"{VENV} pytest",
        "toolz/itertoolz.py",
        "itertools.islice(seq, 0, None, n)",
        "itertools.islice(seq, 1, None, n)",
        "take_nth starts at the wrong element",
    ),
    Project(
        "minimist@1.2.8",
        "JavaScript, `node_modules`",
        "npm install --no-audit --no-fund --ignore-scripts --loglevel=error",
        "index.js",
        "/^0x[0-9a-f]+$/i",
        "/^0y[0-9a-f]+$/i",
        "Hexadecimal arguments are no longer parsed as numbers",
    ),
]
# Its lint and audit steps need the network and files that the release leaves out.
CHECKS = {"minimist@1.2.8": ["--check", "npm run tests-only"]}
WORKER = f"""\
import os, pathlib, sys
if os.environ["ACCORD_SEAT"] == "examiner":
    print({APPROVES!r})
    sys.exit()
file, broken, right = pathlib.Path(sys.argv[1]), *sys.argv[2:]
text = file.read_text()
file.write_text(text[:-1].replace(broken, right) if text.endswith("\\n\\n") else text + "\\n")
"""


def shell(command, folder):
    subprocess.run(command, shell=True, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def unpack(project, folder):
    pip = f"{shlex.quote(sys.executable)} -m pip download -q --no-deps --no-binary {project.release.split('=')[0]}"
    shell(f"{'npm pack --silent' if '@' in project.release else pip} {project.release}", folder)
    shutil.unpack_archive(next(folder.glob("*gz")), folder / "source", filter="data")
    root = next((folder / "source").iterdir())
    shell(
        f"git init -q && git add -A && git -c user.name=A -c user.email=a@b.example commit -qm A && {project.install}",
        root,
    )
    return root


def digest(root):
    files = sorted(path for path in root.rglob("*") if path.is_file())
    return [(path, hashlib.sha256(path.read_bytes()).digest()) for path in files]


def solve(project, folder):
    root = unpack(project, folder)
    published, file = digest(root), root / project.file
    file.write_text(file.read_text().replace(project.right, project.broken))
    (folder / "worker.py").write_text(WORKER)
    worker = shlex.join(
        [sys.executable, str(folder / "worker.py"), project.file, project.broken, project.right]
    )
    env = scrubbed(folder / "home")
    env["PATH"] += os.pathsep + str(Path(shutil.which("npm")).parent)
    command = [
        ACCORD,
        "solve",
        project.task,
        "--worker",
        f"cmd:{worker}",
        "--json",
        *CHECKS.get(project.release, []),
    ]
    began = time.perf_counter()
    result = json.loads(subprocess.run(command, cwd=root, env=env, capture_output=True).stdout)
    seconds = time.perf_counter() - began
    if not (result.get("verified") and digest(root) == published):
        raise SystemExit(f"{project.release} was not restored: {result['reason']}")
    outcomes = ", ".join(attempt["check"]["outcome"] for attempt in result["attempts"])
    verdict, tests = result["verdict"], result["baseline"]["tests"]
    counts = (tests, len(verdict["fixed"]), len(verdict["still_failing"]))
    return (
        project.release,
        project.layout,
        f"`{result['check']}`",
        *counts,
        outcomes,
        result["calls"],
        seconds,
    )


def main():
    rows = []
    for project in PROJECTS:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(solve(project, Path(folder)))
    print_table(
        ["Release", "Layout", "Check", "Tests", "Fixed", "Still failing", "Attempts", "Calls", "Seconds"],
        rows,
    )


if __name__ == "__main__":
    main()
