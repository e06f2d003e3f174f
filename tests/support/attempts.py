"""One attempt at a task, by a command that makes given edits in its copy."""

import hashlib
import os
import shlex
import shutil
import tempfile
from pathlib import Path

import pytest

import accord
from tests.support.shell import write_files

BROKEN = "def add(a, b):\n    return a - b\n\n\ndef mul(a, b):\n    return a * b\n"
FIXED = BROKEN.replace("a - b", "a + b")
TESTS = """\
from calc import add, mul


def test_add():
    assert add(1, 2) == 3


def test_mul():
    assert mul(2, 3) == 6
"""
CALC = {"calc.py": BROKEN, "tests/test_calc.py": TESTS}
FIX = {"calc.py": FIXED}
PYTEST = "python -m pytest -q"
APPROVES = '{"summary": "Done.", "blocking_findings": [], "comments": [], "verdict": "approve"}'


def worker(edits=None, then=""):
    """The spec of a worker that writes these files, deletes those that are None, and runs a shell command.

    As an examiner, it approves.
    """
    folder = Path(tempfile.mkdtemp(dir=os.environ["HOME"]))
    edits = edits or {}
    (folder / "files").mkdir()
    write_files(folder / "files", {name: text for name, text in edits.items() if text is not None})
    gone = shlex.join(name for name, text in edits.items() if text is None)
    (folder / "work").write_text(
        f"""[ $ACCORD_SEAT = examiner ] && cat >> {folder}/briefs && echo '{APPROVES}' && exit\n"""
        f"set -e\ncat >> {folder}/briefs\ncp -R {folder}/files/. .\nrm -f {gone}\n{then}\n"
    )
    return f"cmd:sh {folder}/work"


def briefs(spec):
    """All that the worker was told."""
    file = Path(spec.rpartition(" ")[2]).with_name("briefs")
    return file.read_text() if file.exists() else ""


def attempt(edits=None, then="", check=PYTEST, task="Fix add", **options):
    """`solve` in the working folder, held to its first attempt and any examiner that it earns."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"  # halves the time that each check takes to start
    try:
        result = accord.solve(
            task, **{"check": check, "workers": [worker(edits, then)], "max_calls": 1} | options
        )
        waits = result.resumable and result.verdict and result.verdict.outcome == "suspect"
        return accord.resume(result.run_id, max_calls=result.calls + 1) if waits else result
    finally:
        del os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"]


def verdict_on(*args, **options):
    result = attempt(*args, **options)
    assert result.attempts, result.reason
    assert result.verified == result.applied == (result.attempts[0].check.outcome == "verified")
    return result.attempts[0].check


def state_of(folder):
    """Every file and link below a folder, .git included, with its mode, its time and its content."""
    return {
        str(path.relative_to(folder)): (
            path.lstat().st_mode,
            path.lstat().st_mtime_ns,
            path.readlink() if path.is_symlink() else hashlib.sha256(path.read_bytes()).digest(),
        )
        for path in folder.rglob("*")
        if path.is_symlink() or path.is_file()
    }


def changed_since(before, folder):
    now = state_of(folder)
    return {path for path in before | now if before.get(path) != now.get(path)}


def needs(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        pytest.skip(f"{missing[0]} is not installed")
