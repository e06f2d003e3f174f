"""Accord as a stranger installs it: outside the checkout, with nothing but its declared dependencies."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import reviews
from tests.support.model_server import ModelServer
from tests.support.shell import ROOT, commands, write_files

UV = Path(sys.executable).with_name("uv")
INDEX = re.compile(r"(UV|PIP|SSL_CERT)_.*|.*_PROXY|HOME|PATH|XDG_CACHE_HOME", re.IGNORECASE)
FIX = "cmd:sh -c 'git apply fix.diff && rm fix.diff'"
DIFF = """\
--- a/a.txt
+++ b/a.txt
@@ -1 +1 @@
-wrong
+right
"""
TOUR = f"""
init --worker mock
doctor
info
decide "Should we invest?" -f {shlex.quote(str(ROOT / "examples/solar.md"))} --worker SERVER --out-html page.html
export last -o record.json
verify record.json
show last --out-md memo.md
log
resume last
sign last --approve --note "Agreed"
reply last "The roof is sound"
delete last
decide --batch questions.csv --out answers.csv
eval questions.csv --train 2 --no-council
plan "Mend the discount"
review --out-sarif review.sarif
solve "Mend a.txt" --check "grep right a.txt" --worker "{FIX}" --no-apply
apply last
undo last
apply last
!2 dismiss last F1 --note "Only a review has findings"
!2 serve --temporal 127.0.0.1:1
join --mock --yes
post "Should we ship?" --mock
scan --mock
watch --mock --once --max-calls 20
publish last
mcp
"""


@pytest.fixture
def uv(outer_environment):
    env = {name: value for name, value in outer_environment.items() if INDEX.fullmatch(name)}

    def run(*words):
        done = subprocess.run([UV, *words], env=env, capture_output=True, text=True)
        if re.search("error sending request|dns error", done.stderr):
            pytest.skip("no package index can be reached")
        assert done.returncode == 0, done.stderr

    return run


def wheel(uv, folder):
    """By way of the source distribution, so that a file which that leaves out is missed."""
    uv("build", "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(_uv, _folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_runs_every_command(source, uv, tmp_path, outer_environment):
    newest = outer_environment.get("ACCORD_NEWEST_PYTHON") if source is git_url else None
    uv("venv", "--python", newest or sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", tmp_path / "env", source(uv, tmp_path / "dist"))
    questions = "question,answer\n" + "".join(f"Should we open shop {n}?,yes\n" for n in range(6))
    write_files(reviews.shop(Path.cwd()), {"questions.csv": questions, "a.txt": "wrong\n", "fix.diff": DIFF})
    env, toured = {**os.environ, "PYTHONWARNINGS": "error:::accord"}, set()
    with ModelServer() as server:
        for line in TOUR.replace("SERVER", server.spec()).strip().splitlines():
            words = shlex.split(line)
            code = int(words.pop(0)[1:]) if line.startswith("!") else 0
            done = subprocess.run(
                [tmp_path / "env/bin/accord", *words], env=env, input="", capture_output=True, text=True
            )
            assert (done.returncode, "Warning" in done.stderr) == (code, False), (
                f"{line}\n{done.stdout}{done.stderr}"
            )
            toured.add(words[0])
    assert toured == set(commands())
    assert Path("a.txt").read_text() == "right\n"
    assert json.loads(Path("record.json").read_text())["seal"]["run_id"] in Path("page.html").read_text()
    (package,) = tmp_path.glob("env/lib/*/site-packages/accord")
    assert (package / "py.typed").exists()
    assert len(list(package.glob("skills/*/SKILL.md"))) == len(list(ROOT.glob("skills/*/SKILL.md"))) > 0
