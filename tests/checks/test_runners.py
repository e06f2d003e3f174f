"""Each real runner's per-test results: one test fixed, one old failure, one that passes throughout."""

import shutil
import subprocess
from pathlib import Path

import pytest

from accord.checks import comparison
from tests.support.attempts import needs, verdict_on
from tests.support.shell import repository

CASES = [("add", "add(1, 2)", 3), ("zero", "add(0, 0)", 0), ("legacy", "1", 2)]
JAVASCRIPT = "exports.add = (a, b) => a - b;\n"
RUNNERS = {"jest": "jest@29.7.0", "mocha": "mocha@10.8.2", "vitest run --globals": "vitest@2.1.9"}


def each(template):
    return "".join(template % case + "\n" for case in CASES)


def javascript(command, head=""):
    head += "const assert = require('assert');\nconst { add } = require('../calc');\n"
    tests = "describe('calc', () => {\n" + each("it('%s', () => assert.strictEqual(%s, %d));") + "});\n"
    package = f'{{"scripts": {{"test": "{command}"}}}}'
    return {"calc.js": JAVASCRIPT, "test/calc.test.js": head + tests, "package.json": package}


def solve(files, source, check=None):
    repository(Path.cwd(), files | {".gitignore": "node_modules\ntarget\n"})
    verdict = verdict_on({source: files[source].replace("a - b", "a + b")}, check=check)
    assert verdict.outcome == "verified", verdict
    (fixed,), (failing,) = verdict.fixed, verdict.still_failing
    assert fixed.endswith("add") and failing.endswith("legacy")


def install(release, environment):
    needs("npm")
    command = ["npm", "install", "--prefix=.", "--no-audit", "--fetch-retries=0", "--prefer-offline", release]
    if subprocess.run(command, env=environment, capture_output=True).returncode:
        pytest.skip("the npm registry cannot be reached")


@pytest.fixture(autouse=True)
def failing_tests_first(monkeypatch):
    monkeypatch.setattr(comparison, "QUICK_SECONDS", 0)


@pytest.fixture
def toolchain(outer_environment, monkeypatch):
    """Puts a compiler of the developer's on the scrubbed path."""

    def use(name, version):
        if not (found := shutil.which(name, path=outer_environment["PATH"])):
            pytest.skip(f"{name} is not installed")
        monkeypatch.setenv("PATH", str(Path(found).parent), prepend=":")
        for variable, usual in (("RUSTUP_HOME", ".rustup"), ("GOCACHE", ".cache/go-build")):
            monkeypatch.setenv(
                variable, outer_environment.get(variable, f"{outer_environment['HOME']}/{usual}")
            )
        # rustup leaves a `cargo` on the path even where the home holds no toolchain.
        if subprocess.run([found, version], capture_output=True).returncode:
            pytest.skip(f"{name} is on the path but has no toolchain")

    return use


def test_unittest():
    tests = "import unittest\nfrom calc import add\n\n\nclass Calc(unittest.TestCase):\n"
    tests += each("    def test_%s(self):\n        self.assertEqual(%s, %d)")
    solve(
        {"calc.py": "def add(a, b):\n    return a - b\n", "test_calc.py": tests},
        "calc.py",
        "python -m unittest",
    )


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node(reporter):
    needs("npm")
    head = "const { describe, it } = require('node:test');\n"
    solve(javascript(f"node --test --test-reporter={reporter}", head), "calc.js")


@pytest.mark.parametrize("command", RUNNERS)
def test_a_runner_from_npm(command, outer_environment):
    install(RUNNERS[command], outer_environment)
    solve(javascript(command), "calc.js")


def test_tape(outer_environment):
    install("tape@5.9.0", outer_environment)
    tests = each("test('%s', (t) => { if (%s !== %d) t.fail('wrong'); t.pass('ran'); t.end(); });")
    tests = f"const test = require('tape');\nconst {{ add }} = require('./calc');\n{tests}"
    solve({"calc.js": JAVASCRIPT, "test.js": tests}, "calc.js", "tape test.js")


def test_cargo(toolchain):
    toolchain("cargo", "--version")
    tests = each("    #[test]\n    fn test_%s() {\n        assert_eq!(%s, %d);\n    }")
    source = "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n"
    source += f"#[cfg(test)]\nmod tests {{\n    use super::*;\n{tests}}}\n"
    solve({"Cargo.toml": "[package]\nname = 'calc'\nedition = '2021'\n", "src/lib.rs": source}, "src/lib.rs")


def test_go(toolchain):
    toolchain("go", "version")
    tests = each('func Test_%s(t *testing.T) {\n\tif %s != %d {\n\t\tt.Fatal("wrong")\n\t}\n}')
    files = {"go.mod": "module calc\n", "calc_test.go": f'package calc\n\nimport "testing"\n\n{tests}'}
    solve(files | {"calc.go": "package calc\n\nfunc add(a, b int) int { return a - b }\n"}, "calc.go")
