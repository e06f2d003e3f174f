"""Each real runner's per-test results in the sandbox: one test fixed, one old failure, one that passes throughout."""

import sys
from pathlib import Path

import pytest

from accord.checks.comparison import compare
from accord.checks.detect import detect_check
from accord.domain.checks import Check
from tests.support.shell import repository, write_files
from tests.support.workspaces import Copied, run_outside, use_back_end, use_program, use_registries

CASES = [("add", "add(1, 2)", 3), ("zero", "add(0, 0)", 0), ("legacy", "1", 2)]
PYTHON = "def add(a, b):\n    return a - b\n"
JAVASCRIPT = "exports.add = (a, b) => a - b;\n"
RUNNERS = {"jest": "jest@29.7.0", "mocha": "mocha@10.8.2", "vitest run --globals": "vitest@2.1.9"}
PYTEST = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python -m pytest -q"
SUBTESTS = """\
import unittest


class Parts(unittest.TestCase):
    def each(self, *steps):
        for step in steps:
            with self.subTest():
                step("why")

    def test_one_skips(self):
        self.each(str, self.skipTest)

    def test_all_skip(self):
        self.each(self.skipTest, self.skipTest)

    def test_two_fail(self):
        self.each(self.fail, self.skipTest, self.fail)
"""


def each(template):
    return "".join(template % case + "\n" for case in CASES)


UNITTEST = "import unittest\nfrom calc import add\n\n\nclass Calc(unittest.TestCase):\n" + each(
    "    def test_%s(self):\n        self.assertEqual(%s, %d)"
)


def javascript(command, head=""):
    head += "const assert = require('assert');\nconst { add } = require('../calc');\n"
    tests = "describe('calc', () => {\n" + each("it('%s', () => assert.strictEqual(%s, %d));") + "});\n"
    package = f'{{"scripts": {{"test": "{command}"}}}}'
    return {"calc.js": JAVASCRIPT, "test/calc.test.js": head + tests, "package.json": package}


def tells_tests_apart(files, source, check, *, holding=None, selects=False):
    root = repository(Path.cwd(), files | {".gitignore": "node_modules\ntarget\n"})
    with Copied(root) as copy:
        before = copy.baseline(check)
        tree = copy.edited({source: files[source].replace("a - b", "a + b")})
        verdict = compare(before, after := copy.check(check, tree))
        assert len(verdict.fixed) == len(verdict.still_failing) == 1, after.output
        assert verdict.fixed[0].endswith("add") and verdict.still_failing[0].endswith("legacy")
        assert not (before.obstacle or verdict.lost or verdict.newly_broken)
        assert holding is None or after.tests.files == [holding]
        if selects:
            alone = copy.check(check, tree, only=verdict.fixed)
            assert alone.green and alone.tests.passed == verdict.fixed, alone


@pytest.fixture
def install(outer_environment, monkeypatch):
    use_program("npm", outer_environment, monkeypatch)
    use_registries(outer_environment, monkeypatch)
    cache = f"{outer_environment['HOME']}/.npm"
    return lambda release: run_outside(
        f"npm i --prefix=. --no-audit --prefer-offline --cache {cache} {release}"
    )


@pytest.mark.parametrize("check", [PYTEST, f"{PYTEST} --junitxml=own.xml", "PYTHONPATH=. python -m unittest"])
def test_python(check):
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST}
    tells_tests_apart(files, "calc.py", check, holding="test_calc.py", selects=True)


@pytest.mark.slow
def test_pytest_in_several_processes():
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST}
    tells_tests_apart(
        files, "calc.py", f"{PYTEST} -p xdist.plugin -n 2", holding="test_calc.py", selects=True
    )


def test_a_pytest_that_the_plugin_cannot_reach():
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST, "check": f"PYTHONPATH=. {PYTEST}"}
    tells_tests_apart(files, "calc.py", "sh check", holding="test_calc.py")


@pytest.mark.parametrize("check", [PYTEST, "python -m unittest"])
def test_a_test_with_a_skipped_subtest_has_run(check):
    with Copied(repository(Path.cwd(), {"test_parts.py": SUBTESTS})) as copy:
        tests = copy.check(check).tests
    names = [
        [name.rpartition("test_")[2] for name in group]
        for group in (tests.passed, tests.skipped, tests.failed)
    ]
    assert names == [["one_skips"], ["all_skip"], ["two_fail"]]


def test_a_wanted_file_that_does_not_import_does_not_run_the_rest():
    files = {"calc.py": PYTHON, "test_calc.py": UNITTEST, "test_new.py": "from calc import mul\n"}
    with Copied(repository(Path.cwd(), files)) as copy:
        tests = copy.check(PYTEST, only=["test_new.py::test_mul"]).tests
    assert list(tests.failing) == ["test_new.py"] and not tests.passed


def test_large_reports_of_two_pytests_are_both_read():
    many = "import pytest\n@pytest.mark.parametrize('n', range(200))\ndef test_n(n): pass\n"
    with Copied(repository(Path.cwd(), {"test_a.py": many, "test_b.py": many})) as copy:
        assert len(copy.check(f"{PYTEST} test_a.py; {PYTEST} test_b.py").tests.passed) == 400


def test_a_pytest_that_a_test_starts_is_not_counted():
    outer = "import subprocess\ndef test_outer():\n assert subprocess.call(['pytest', 'inner.py']) == 1"
    with Copied(repository(Path.cwd(), {"test_a.py": outer, "inner.py": "def test_x(): assert 0"})) as copy:
        assert copy.check(PYTEST).green


def test_every_one_of_several_checks_runs_and_one_that_breaks_is_named():
    check = Check(command=PYTEST, others=["! grep BAD calc.py"])
    with Copied(repository(Path.cwd(), {"calc.py": PYTHON, "test_calc.py": UNITTEST})) as copy:
        before = copy.baseline(check)
        after = copy.check(check, copy.edited({"calc.py": PYTHON.replace("a - b", "a + b  # BAD")}))
    assert list(before.codes.values()) == [1, 0] and list(after.codes.values()) == [1, 1]
    assert compare(before, after).newly_broken == ["`! grep BAD calc.py`"] and len(after.tests.passed) == 2


@pytest.mark.slow
def test_django(outer_environment, monkeypatch):
    use_registries(outer_environment, monkeypatch)
    run_outside(
        f"uv venv -p {sys.executable} && uv pip install django && .venv/bin/django-admin startproject site1 ."
    )
    files = {
        "calc.py": PYTHON,
        "test_calc.py": UNITTEST.replace("import", "from django import test as", 1),
    }
    tells_tests_apart(files, "calc.py", "python manage.py test", holding="test_calc.py", selects=True)


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node(reporter, outer_environment, monkeypatch):
    use_program("node", outer_environment, monkeypatch)
    files = javascript("", "const { describe, it } = require('node:test');\n")
    check = f"node --test --test-reporter={reporter}"
    tells_tests_apart(files, "calc.js", check, holding="test/calc.test.js")


@pytest.mark.parametrize("reporter", ["tap", "spec"])
def test_node_runs_only_the_group_of_a_wanted_test(reporter, outer_environment, monkeypatch):
    use_program("node", outer_environment, monkeypatch)
    tests = (
        "const test = require('node:test');\ntest('outer', (t) => t.test('inner', () => {}));\ntest('other');"
    )
    with Copied(repository(Path.cwd(), {"a.test.js": tests.replace("'other'", "'other', () => {}")})) as copy:
        run = copy.check(f"node --test --test-reporter={reporter}", only=["outer > inner"])
    assert run.tests.passed == ["outer > inner"]


@pytest.mark.slow
@pytest.mark.parametrize("command", RUNNERS)
def test_a_runner_from_npm(command, install):
    install(RUNNERS[command])
    tells_tests_apart(javascript(command), "calc.js", "npm test", holding="test/calc.test.js", selects=True)


@pytest.mark.slow
def test_a_failure_in_mochas_hook_is_recorded(install):
    install(RUNNERS["mocha"])
    hook = "describe('db', () => { before(() => { throw Error('down'); }); it('reads', () => {}); });\n"
    with Copied(repository(Path.cwd(), {"test/db.js": hook, ".gitignore": "node_modules"})) as copy:
        (detail,) = copy.check("mocha || true").tests.failing.values()
    assert "down" in detail


@pytest.mark.slow
def test_tape(install):
    install("tape@5.9.0")
    tests = each("test('%s', (t) => { if (%s !== %d) t.fail('wrong'); t.pass('ran'); t.end(); });")
    tests = f"const test = require('tape');\nconst {{ add }} = require('./calc');\n{tests}"
    tells_tests_apart({"calc.js": JAVASCRIPT, "test.js": tests}, "calc.js", "tape test.js")


@pytest.mark.slow
@pytest.mark.parametrize("check", ["cargo test", "sh quiet", "cargo nextest run --no-fail-fast"])
def test_cargo(check, outer_environment, monkeypatch):
    for program in ("cargo", "cargo-nextest")[: 1 + ("nextest" in check)]:
        use_program(program, outer_environment, monkeypatch)
    tests = each("    #[test]\n    fn test_%s() {\n        assert_eq!(%s, %d);\n    }")
    source = "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n"
    source += f"#[cfg(test)]\nmod tests {{\n    use super::*;\n{tests}}}\n"
    files = {"Cargo.toml": "[package]\nname = 'calc'\nedition = '2021'\n", "src/lib.rs": source}
    tells_tests_apart(files | {"quiet": "cargo test -q -- --quiet"}, "src/lib.rs", check)


@pytest.mark.slow
def test_go(outer_environment, monkeypatch):
    use_program("go", outer_environment, monkeypatch)
    tests = each('func Test_%s(t *testing.T) {\n\tif %s != %d {\n\t\tt.Fatal("wrong")\n\t}\n}')
    files = {"go.mod": "module calc\n", "calc_test.go": f'package calc\n\nimport "testing"\n\n{tests}'}
    files["calc.go"] = "package calc\n\nfunc add(a, b int) int { return a - b }\n"
    tells_tests_apart(files, "calc.go", "go test ./...", selects=True)


JAVA = {
    "src/main/java/Calc.java": "class Calc { static int add(int a, int b) { return a - b; } }",
    "src/test/java/CalcTest.java": "public class CalcTest extends Calc {\n"
    + each("@org.junit.Test public void %s() { org.junit.Assert.assertEquals(%s, %d); }")
    + "}",
}
DEBIAN_JARS = Path("/usr/share/maven-repo")


@pytest.mark.slow
@pytest.mark.parametrize("back_end", ["bubblewrap", "landlock"])
def test_maven_with_the_repository_and_the_mirror_in_the_users_home(
    back_end, outer_environment, monkeypatch, tmp_path
):
    use_back_end(back_end, monkeypatch)
    use_program("mvn", outer_environment, monkeypatch)
    plugins = {}
    for name in ("resources", "compiler", "surefire"):
        versions = sorted(DEBIAN_JARS.glob(f"org/apache/maven/plugins/maven-{name}-plugin/*/*.jar"))
        if not versions:
            pytest.skip("Debian's Maven plugins are not installed")
        plugins[name] = max((jar.parent.name for jar in versions), key=lambda v: list(map(int, v.split("."))))
    build = "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in plugins.items()
    )
    pom = f"""<project><modelVersion>4.0.0</modelVersion><groupId>g</groupId><artifactId>a</artifactId>
        <version>1</version><build><plugins>{build}</plugins></build><properties>
        <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
        </dependency></dependencies></project>"""
    # The mirror lies where the sandbox hides it, so only the warm repository can serve the check.
    (tmp_path / "mirror").symlink_to(DEBIAN_JARS)
    mirror = f"<mirror><id>own</id><mirrorOf>*</mirrorOf><url>file://{tmp_path}/mirror</url></mirror>"
    servers = "<servers><server><id>own</id><password>canary</password></server></servers>"
    write_files(
        Path.home(), {".m2/settings.xml": f"<settings>{servers}<mirrors>{mirror}</mirrors></settings>"}
    )
    write_files(Path.cwd(), JAVA | {"pom.xml": pom})
    run_outside(f"MAVEN_OPTS=-Duser.home={Path.home()} mvn -q test -Dmaven.test.failure.ignore")
    tells_tests_apart(JAVA, "src/main/java/Calc.java", detect_check(Path.cwd(), Path.cwd())[0])


@pytest.mark.slow
def test_gradle(outer_environment, monkeypatch):
    use_back_end("bubblewrap", monkeypatch)
    use_program("gradle", outer_environment, monkeypatch)
    jars = [f"/usr/share/java/{name}.jar" for name in ("junit4", "hamcrest")]
    if not all(Path(jar).exists() for jar in jars):
        pytest.skip("Debian's JUnit is not installed")
    build = f"plugins {{ id 'java' }}\ndependencies {{ testImplementation files({jars}) }}"
    write_files(Path.cwd(), {"build.gradle": build})
    tells_tests_apart(JAVA, "src/main/java/Calc.java", detect_check(Path.cwd(), Path.cwd())[0])
