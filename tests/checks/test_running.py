"""The baseline, detection, limits and output."""

import json
from pathlib import Path

import pytest

import accord
from accord.checks import comparison
from accord.checks import ignored_files as ignored
from accord.checks.choosing import choose_check
from accord.checks.detect import detect_check
from accord.config.settings import load_settings
from accord.domain.checks import CheckRun, Tests
from tests.support.attempts import CALC, FIX, PYTEST, attempt, briefs, needs, verdict_on, worker
from tests.support.shell import repository, write_files

NPM = '{"scripts": {"test": "jest"}}'


@pytest.mark.parametrize(
    ("files", "start", "command", "folder"),
    [
        ({"tests/test_a.py": ""}, "", PYTEST, ""),
        ({"tests/test_a.py": ""}, "tests", PYTEST, ""),
        ({"pyproject.toml": "[tool.pytest]", "uv.lock": ""}, "", f"uv run {PYTEST}", ""),
        ({"package.json": f"\ufeff{NPM}", "Makefile": "test:"}, "", "npm test", ""),
        ({"package.json": NPM, "api/test_a.py": "", "api/src/a": ""}, "api/src", PYTEST, "api"),
        ({"Cargo.toml": ""}, "", "cargo test --no-fail-fast", ""),
        ({"pom.xml": ""}, "", "mvn --batch-mode test", ""),
        (
            {"gradlew": "", "app/build.gradle.kts": ""},
            "app",
            "sh ../gradlew --no-daemon --continue test",
            "app",
        ),
        ({"manage.py": "import django", "app/tests/test_a.py": ""}, "", "python manage.py test", ""),
        ({"manage.py": "import django", "pytest.ini": ""}, "", PYTEST, ""),
        ({"go.mod": ""}, "", "go test ./...", ""),
        ({"Makefile": "test := 1\ncheck: all\n"}, "", "make check", ""),
        ({"package.json": '{"scripts": {"test": "echo no test specified"}}'}, "", None, ""),
        ({"package.json": "[1,", "Makefile": "all:"}, "", None, ""),
    ],
)
def test_the_usual_check_is_found_from_the_starting_folder(tmp_path, files, start, command, folder):
    write_files(tmp_path, files)
    assert detect_check(tmp_path, tmp_path / start) == (command and (command, tmp_path / folder))


def test_the_baseline_is_cached_by_tree_command_and_ignored_files():
    root = repository(Path.cwd(), {".gitignore": "built\n"})

    def cached(check="true"):
        return attempt(check=check).baseline.cached

    assert [cached(), cached(), cached("true --other")] == [False, True, False]
    assert [cached("false"), cached("false")] == [False, False]
    for name in ("source", "built"):
        (root / name).touch()
        assert [cached(), cached()] == [False, True]


@pytest.mark.parametrize(
    "check",
    [
        "no-such-runner",
        "./plain.sh",
        "python -S -m pytest",
        "python -S missing.py",
        "python -m pytest missing",
        "make missing",
        "make test",
        "npm test",
        "node missing.js",
        "if then",
    ],
)
def test_a_check_that_cannot_start_is_reported_before_any_call(check):
    needs(*{"make", "npm", "node"} & set(check.split()))
    repository(
        Path.cwd(), {"plain.sh": "true\n", "Makefile": "test:\n\tno-such-runner\n", "package.json": "{}"}
    )
    result = attempt(check=check)
    assert (result.status, result.calls) == ("refused", 0) and "cannot start" in result.reason


def test_setup_runs_before_each_check_and_what_it_makes_stays_out_of_the_patch():
    root = repository(Path.cwd(), {"source": "broken\n"})
    assert attempt(check="true", setup="echo no compiler; false").reason.endswith("no compiler.")
    assert attempt({"source": "fixed\n"}, check="grep fixed built", setup="cp source built").verified
    assert not (root / "built").exists()


@pytest.mark.parametrize(
    "fault", ["echo 'No space left on device'; exit 1", "kill -9 $$", "exec no-such-runner"]
)
def test_a_fault_of_the_machine_climbs_no_rung(tmp_path, fault):
    repository(Path.cwd(), {"a": ""})
    check = f"if test -f {tmp_path}/broken; then {fault}; fi; test -f done"
    result = attempt(
        {"done": ""}, f"touch {tmp_path}/broken", check=check, max_calls=5, allow_paths=[tmp_path]
    )
    assert (result.calls, result.resumable) == (1, True) and "environment is at fault" in result.reason


@pytest.mark.parametrize(("mended", "outcome"), [(True, "harmless"), (False, "failed")])
def test_a_fault_that_was_there_from_the_start_pauses_once_and_its_end_is_not_the_patchs_doing(
    tmp_path, mended, outcome
):
    repository(Path.cwd(), {"a": ""})
    check = f"test -f {tmp_path}/up || {{ echo 'Connection refused'; false; }}"
    paused = attempt({"a": "changed"}, check=check, allow_paths=[tmp_path])
    assert paused.resumable and "Connection refused" in paused.reason and not paused.attempts
    if mended:
        (tmp_path / "up").touch()
    assert accord.resume(paused.run_id).attempts[0].check.outcome == outcome


def test_a_fault_that_the_patch_causes_is_the_patchs():
    repository(Path.cwd(), {"tool": "false\n"})
    assert verdict_on({"tool": "no-such-program\n"}, check="sh tool").outcome == "failed"


def test_a_patch_that_hangs_is_stopped_at_a_limit_that_follows_from_the_baseline(monkeypatch):
    monkeypatch.setattr(comparison, "UNKNOWN_LIMIT", 0.1)
    repository(Path.cwd(), {"a": ""})
    assert "did not finish" in verdict_on({"hang": ""}, check="test -f hang && sleep 999").reason


@pytest.mark.parametrize(
    ("baseline", "limit"),
    [
        (CheckRun(code=0, seconds=1), 30),
        (CheckRun(code=0, seconds=100), 500),
        (CheckRun(code=1, tests=Tests(failed={"a": ""})), 30),
        (CheckRun(code=1), 60),
        (CheckRun(code=101, output="error[E0425]: cannot find function"), 300),
        (CheckRun(code=2, tests=Tests(unloaded={"a": ""})), 300),
        (CheckRun(code=-9, timed_out=True), 1800),
    ],
)
def test_a_baseline_that_stopped_early_earns_a_longer_limit(baseline, limit):
    assert comparison.time_limit(baseline) == limit


@pytest.mark.parametrize("size", [300_000, 3_000_000, 12_000_000])
def test_the_traceback_in_a_flood_of_output_is_fed_back(size):
    repository(Path.cwd(), {"boom.py": "def deep():\n    assert 1 == 2, 'the cause'\n\n\ndeep()\n"})
    flood, spec = f"yes 'progress, and more progress' | head -c {size}", worker()
    attempt(check=f"{flood}; echo; python -S boom.py; {flood}; false", workers=[spec])
    told = briefs(spec)
    assert "AssertionError: the cause" in told and "line 2, in deep" in told and len(told) < 20_000


@pytest.mark.parametrize(
    "check",
    [
        f"{PYTEST} --junitxml=report.xml",
        f"{PYTEST} tests/test_calc.py; {PYTEST} tests/test_plain.py",
        "PYTHONPATH=. python -m unittest tests/test_plain.py",
    ],
)
def test_per_test_results_survive_the_commands_own_settings(check):
    plain = (
        "import unittest, calc\nclass T(unittest.TestCase):\n def test_add(s): assert calc.add(1, 2) == 3\n"
    )
    repository(Path.cwd(), CALC | {"tests/test_plain.py": plain})
    fixed = verdict_on(FIX, check=check).fixed
    assert len(fixed) == (2 if "pytest" in check else 1) and all(name.endswith("test_add") for name in fixed)


def test_generated_files_are_copied_and_put_back_after_each_check():
    root = repository(Path.cwd(), {".gitignore": "gen/\n", "a": "broken\n"})
    write_files(root, {"gen/version": "1\n", "gen/where": f"{root}/a\n"})
    (root / "gen/link").symlink_to(root / "a")
    reads = "grep -x 1 gen/version && echo 2 > gen/version && mkdir gen/new && grep fixed gen/link"
    assert attempt(
        {"a": "fixed\n"}, "test ! -e gen", check=f'{reads} && grep fixed "$(cat gen/where)"'
    ).verified
    assert {path.name for path in root.glob("gen/*")} == {"link", "version", "where"}
    assert (root / "gen/version").read_text() == "1\n"


def test_an_ignored_folder_that_is_too_large_to_copy_is_named(monkeypatch):
    monkeypatch.setattr(ignored, "MAX_IGNORED_BYTES", 10_000)
    write_files(repository(Path.cwd(), {".gitignore": "data/\n"}), {"data/big": "x" * 20_000})
    result = attempt(check="test -d data")
    assert not result.baseline.passed and any("data is ignored and over" in note for note in result.notes)


def test_init_proposes_checks_and_a_formatter_and_a_run_then_uses_them():
    scripts = '{"scripts": {"test": "jest", "lint": "eslint .", "format": "prettier --write ."}}'
    root = repository(Path.cwd(), {"package.json": scripts, "package-lock.json": "", "web/a": ""})
    assert accord.init(["mock"]).proposal and not (root / "accord.toml").exists()
    assert accord.init(write=True).written and not accord.init().proposal
    settings = load_settings(root / "web")
    check, _ = choose_check(root, root / "web", settings)
    assert (check.commands, check.folder) == (["npm test", "npm run lint"], "")
    assert (check.setup, check.setup_online, check.fix) == ("npm ci", False, "npm run format")
    check, _ = choose_check(root, root / "web", settings, ["true"], setup="make")
    assert check.setup_online and check.fix.startswith("cd .. ") and check.folder == "web"


@pytest.mark.parametrize(
    ("scripts", "again"),
    [
        ({"test": "pnpm lint && vitest run --typecheck"}, ["typecheck"]),
        ({"test": "run-s lint typecheck unit"}, []),
        ({"pretest": "yarn lint;yarn typecheck", "test": "jest"}, []),
        ({"test": "npm run lint:css && jest"}, ["lint", "typecheck"]),
    ],
)
def test_init_proposes_no_script_that_the_tests_already_run(scripts, again):
    package = json.dumps({"scripts": {"lint": "eslint .", "typecheck": "tsc", **scripts}})
    root = repository(Path.cwd(), {"package.json": package})
    accord.init(["mock"], write=True)
    check, _ = choose_check(root, root, load_settings(root))
    assert check.commands == ["npm test", *(f"npm run {name}" for name in again)]


def test_delete_clears_the_remembered_baselines():
    repository(Path.cwd(), {"a": ""})
    attempt(check="true")
    accord.delete(attempt(check="true").run_id)
    assert not attempt(check="true").baseline.cached


def test_resume_adds_its_grants_to_the_runs_own(tmp_path):
    write_files(tmp_path, {"first/file": "", "second/file": ""})
    check = f"cat {tmp_path}/first/file {tmp_path}/second/file 2>/dev/null || ! echo No space left on device"
    repository(Path.cwd(), {"a.py": "", "check": check})
    paused = attempt({"a.py": "more = 1\n"}, check="sh check", allow_paths=[tmp_path / "first"])
    assert paused.resumable and not paused.attempts
    assert accord.resume(paused.run_id, allow_paths=[tmp_path / "second"]).attempts[0].check.passed
