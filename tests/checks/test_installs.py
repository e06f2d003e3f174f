"""The check tests the copy, however the project is installed, and the user's install is left as it was."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.attempts import BROKEN, FIXED, attempt, changed_since, needs, state_of, verdict_on
from tests.support.shell import repository, write_files

SCRIPT = "from calc import add\n\n\ndef main():\n    assert add(1, 2) == 3\n"
MANIFEST = """\
[build-system]
requires = [{requires}]
build-backend = "{backend}"

[project]
name = "calc"
version = "1"
description = "Sums"
scripts = {{ selftest = "calc.selftest:main" }}
"""
SETUPTOOLS = MANIFEST.format(requires="'setuptools'", backend="setuptools.build_meta")
HATCH = MANIFEST.format(requires="'hatchling', 'editables'", backend="hatchling.build")
UV = MANIFEST.format(requires="'uv_build'", backend="uv_build")
LAYOUTS = {
    "setuptools, src": ("src/calc", SETUPTOOLS, ()),
    "setuptools, finder": ("calc", SETUPTOOLS, ()),
    "setuptools, tree of links": ("src/calc", SETUPTOOLS, ("-C", "editable_mode=strict")),
    "hatch, import hook": ("src/calc", f"{HATCH}[tool.hatch.build]\ndev-mode-exact = true\n", ("editables",)),
    "flit": ("calc", MANIFEST.format(requires="'flit_core'", backend="flit_core.buildapi"), ()),
    "uv": ("src/calc", UV, ()),
}


@pytest.fixture
def uv(outer_environment, monkeypatch, tmp_path_factory):
    for name in filter(re.compile(r"(?i)(UV|SSL_CERT)_.*|.*_PROXY").fullmatch, outer_environment):
        monkeypatch.setenv(name, outer_environment[name])
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path_factory.getbasetemp() / "uv"))
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")

    def run(*words):
        done = subprocess.run(["uv", *words], capture_output=True, text=True)
        if re.search("error sending request|dns error", done.stderr):
            pytest.skip("no package index can be reached")
        assert done.returncode == 0, done.stderr

    return run


def package(folder="src/calc", manifest=UV, root=None):
    files = {f"{folder}/__init__.py": BROKEN, f"{folder}/selftest.py": SCRIPT, "pyproject.toml": manifest}
    root = repository(root or Path.cwd(), files | {".gitignore": "build/\n*.egg-info/\n"})
    return root, f"{folder}/__init__.py"


def venv_at(folder):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


@pytest.mark.parametrize(("folder", "manifest", "options"), LAYOUTS.values(), ids=LAYOUTS)
def test_an_editable_install_points_at_the_copy(uv, folder, manifest, options):
    root, source = package(folder, manifest)
    venv_at(root / ".venv")
    uv("pip", "install", "-p", ".venv", "-e", ".", *options)
    before = state_of(root)
    # With no environment, nothing but the copied install itself can lead to the copy.
    assert attempt({source: FIXED}, check="env -i .venv/bin/selftest").verified
    assert changed_since(before, root) == {source}


@pytest.mark.parametrize("synced", [True, False])
def test_uv_run_pytest_leaves_the_users_install_alone(uv, synced):
    root, source = package(manifest=f"{UV}\n[dependency-groups]\ndev = ['pytest']\n")
    write_files(root, {"tests/test_calc.py": SCRIPT.replace("main", "test_add")})
    uv("sync" if synced else "lock")
    before = state_of(root)
    assert verdict_on({source: FIXED}, check="uv run pytest -q").fixed == ["tests/test_calc.py::test_add"]
    assert changed_since(before, root) == {source}


@pytest.mark.parametrize("place", [".venv", "../outer"])
def test_an_active_environment_is_the_copys_for_the_worker_and_the_check(uv, monkeypatch, tmp_path, place):
    root, source = package(root=tmp_path / "my project")
    monkeypatch.chdir(root)
    site = venv_at(venv := (root / place).resolve())
    monkeypatch.setenv("VIRTUAL_ENV", str(venv))
    monkeypatch.setenv("PATH", f"{venv}/bin:{os.environ['PATH']}")
    uv("pip", "install", "-e", ".")
    before = state_of(site)
    assert attempt({source: FIXED}, "selftest; uv pip uninstall calc", check="selftest").verified
    assert state_of(site) == before


def test_a_change_to_an_installed_package_does_not_count():
    root = repository(Path.cwd(), {"a": ""})
    write_files(site := venv_at(root / ".venv"), {"library.py": "ok = False\n"})
    edits = {f"{site.relative_to(root)}/library.py": "ok = True \n", "a": "changed"}
    assert verdict_on(edits, check="python -c 'import library; assert library.ok'").outcome == "failed"


def test_what_the_check_installed_is_installed_again_whole_if_a_worker_harms_it():
    repository(Path.cwd(), {"a": ""})
    install = "test -d node_modules || { mkdir node_modules; echo sound > node_modules/a; }"
    check = f"{install}; grep sound node_modules/a && test -f done"
    assert attempt({"done": ""}, "grep sound node_modules/a; : > node_modules/a", check=check).verified


@pytest.mark.parametrize("by", ["PYTHONPATH", "a path file"])
def test_an_install_that_is_not_copied_is_redirected(monkeypatch, tmp_path, by):
    root, source = package()
    site = venv_at(tmp_path / "elsewhere")
    if by == "PYTHONPATH":
        monkeypatch.setenv("PYTHONPATH", str(root / "src"))
    else:
        (site / "calc.pth").write_text(str(root / "src"))
    check = f"{tmp_path}/elsewhere/bin/python -c 'import calc.selftest; calc.selftest.main()'"
    assert attempt({source: FIXED}, check=check).verified


def test_a_check_that_loads_the_original_tree_is_refused_before_any_call():
    root, _ = package()
    write_files(root, {"check.py": f"import sys\nsys.path.insert(0, '{root}/src')\nimport calc\n"})
    result = attempt(check="python -B check.py")
    assert (result.status, result.calls) == ("refused", 0) and "PYTHONPATH=src" in result.reason


def test_a_patch_that_loads_the_original_tree_is_not_verified():
    root = repository(Path.cwd(), {"app.py": "raise KeyError\n", "lib/other.py": ""})
    reaches_back = f"import sys\nsys.path.append('{root}/lib')\nimport other\n"
    assert verdict_on({"app.py": reaches_back}, check="python -B app.py").outcome == "failed"


@pytest.mark.parametrize("link", ["../packages/calc", "{root}/packages/calc"])
def test_a_linked_node_package_resolves_to_the_copy(link):
    needs("node")
    source = "packages/calc/index.js"
    root = repository(Path.cwd(), {source: "exports.ok = false;\n", ".gitignore": "node_modules\n"})
    write_files(
        root, {"node_modules/judge/cli.js": "#!/usr/bin/env node\nprocess.exit(+!require('calc').ok);"}
    )
    (root / "node_modules/judge/cli.js").chmod(0o755)
    (root / "node_modules/.bin").mkdir()
    (root / "node_modules/.bin/judge").symlink_to("../judge/cli.js")
    (root / "node_modules/calc").symlink_to(link.format(root=root))
    assert attempt({source: "exports.ok = true;\n"}, check="judge").verified
