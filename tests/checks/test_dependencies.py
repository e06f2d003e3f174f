"""Real package managers in the sandbox: warm caches, new dependencies, lock files, and the fix command."""

import json
import os
import sys
import zipfile
from pathlib import Path

import pytest

import accord
from accord.checks.detect import detect_check
from accord.domain.checks import Check
from tests.support import shell
from tests.support.attempts import attempt, changed_since, state_of
from tests.support.shell import repository, write_files
from tests.support.workspaces import Copied, run_outside, use_back_end, use_program, use_registries

PROJECT = '[project]\nname = "calc"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = [%s]\n'
BUILT_BY = '[build-system]\nrequires = ["%s"]\nbuild-backend = "%s"\n'
SOURCE = {"src/calc/__init__.py": "ok = False\n", ".gitignore": "node_modules\ntarget\n"}


@pytest.fixture(params=["bubblewrap", "landlock"])
def back_end(request, monkeypatch):
    """Caches are overlays in one, and folders of links in the other."""
    use_back_end(request.param, monkeypatch)


@pytest.fixture
def registries(outer_environment, monkeypatch):
    use_registries(outer_environment, monkeypatch)


@pytest.fixture(scope="session")
def tools(tmp_path_factory):
    return tmp_path_factory.mktemp("managers")


def adds_a_dependency(root, edits, check, lock, package):
    """It waits for the user's word. Then the lock file joins the patch, and the user's home stays as it was."""
    folders = [root, *(folder for folder in Path.home().iterdir() if folder.name != "accord")]
    before = list(map(state_of, folders))
    with Copied(root) as copy:
        asked = copy.fix(copy.edited(edits)).needs_network
        assert "--allow-network" in asked and f"({package.split()[0]}" in asked
    with Copied(root, network=True) as copy:
        fixed = copy.fix(copy.edited(edits))
        assert fixed.packages == [package], fixed
        assert copy.changed(fixed.tree) == {*edits, lock}
        assert (run := copy.check(check, fixed.tree)).green, run.output
        assert not copy.check(check).green
    assert not any(map(changed_since, before, folders))


@pytest.mark.slow
def test_uv(back_end, registries):
    manifest = PROJECT + BUILT_BY % ("hatchling", "hatchling.build")
    root = repository(Path.cwd(), SOURCE | {"pyproject.toml": manifest % '"idna"'})
    run_outside(f"uv sync -p {sys.executable} && rm -r .venv")
    with Copied(root) as copy:
        run = copy.check("uv run python -c 'import calc, idna'")
        assert run.green, run.output
    edits = {"pyproject.toml": manifest % '"idna", "six==1.16.0"'}
    adds_a_dependency(root, edits, "uv run python -c 'import calc, six'", "uv.lock", "six 1.16.0")


@pytest.mark.slow
def test_a_new_dependency_is_listed_though_an_extra_had_locked_it(registries):
    manifest = PROJECT + '[project.optional-dependencies]\ndoc = ["python-dateutil==2.8.2"]\n'
    root = repository(Path.cwd(), SOURCE | {"pyproject.toml": manifest % '"idna"'})
    run_outside(f"uv sync -p {sys.executable}")
    assert 'name = "six"' in (root / "uv.lock").read_text()
    with Copied(root, network=True) as copy:
        fixed = copy.fix(copy.edited({"pyproject.toml": manifest % '"idna", "Six>=1"'}))
    assert [each.split()[0] for each in fixed.packages] == ["six"], fixed


@pytest.mark.slow
def test_poetry_and_its_outside_environment(back_end, registries, tools, monkeypatch):
    if not (tools / "poetry").exists():
        run_outside(f"uv venv -p {sys.executable} poetry && uv pip install -p poetry poetry", tools)
    (Path.home() / ".local/bin").mkdir(parents=True)
    (Path.home() / ".local/bin/poetry").symlink_to(tools / "poetry/bin/poetry")
    monkeypatch.setenv("PATH", str(Path.home() / ".local/bin"), prepend=":")
    manifest = PROJECT + BUILT_BY % ("poetry-core", "poetry.core.masonry.api")
    root = repository(Path.cwd(), SOURCE | {"pyproject.toml": manifest % '"idna"', "test_a.py": ""})
    run_outside("poetry install")
    assert detect_check(root, root)[0].startswith("poetry run ") and not (root / ".venv").exists()
    with Copied(root) as copy:
        check = "poetry run python -c 'import calc, idna; assert calc.ok'"
        assert "AssertionError" in copy.baseline(check).output
        assert copy.check(check, copy.edited({"src/calc/__init__.py": "ok = True\n"})).green
    edits = {"pyproject.toml": manifest % '"idna", "six==1.16.0"'}
    adds_a_dependency(root, edits, "poetry run python -c 'import calc, six'", "poetry.lock", "six 1.16.0")


@pytest.mark.slow
@pytest.mark.parametrize(("manager", "lock"), [("npm", "package-lock.json"), ("pnpm", "pnpm-lock.yaml")])
def test_node(back_end, registries, tools, manager, lock, outer_environment, monkeypatch):
    use_program("npm", outer_environment, monkeypatch)
    if manager == "pnpm" and not (tools / "node_modules").exists():
        run_outside("npm install --prefix=. --no-audit pnpm@10", tools)
    monkeypatch.setenv("PATH", str(tools / "node_modules/.bin"), prepend=":")
    package = {"scripts": {"test": "node -r is-number -r ms -e 0"}, "dependencies": {"is-number": "7.0.0"}}
    root = repository(Path.cwd(), SOURCE | {"package.json": json.dumps(package)})
    run_outside(f"{manager} install")
    package["dependencies"]["ms"] = "2.1.3"
    adds_a_dependency(root, {"package.json": json.dumps(package)}, f"{manager} test", lock, "ms 2.1.3")


@pytest.mark.slow
def test_cargo_takes_a_dependency_from_its_cache(back_end, outer_environment, monkeypatch, tmp_path):
    use_program("cargo", outer_environment, monkeypatch)
    crate = "[package]\nname = '%s'\nversion = '1.0.0'\nedition = '2021'\n[dependencies]\n"
    repository(tmp_path / "one", {"Cargo.toml": crate % "one", "src/lib.rs": "pub const ONE: i32 = 1;"})
    manifest = crate % "calc" + f"one = {{ git = 'file://{tmp_path}/one' }}\n"
    write_files(tmp_path / "other", {"Cargo.toml": manifest, "src/lib.rs": ""})
    run_outside("cargo fetch", tmp_path / "other")
    root = repository(Path.cwd(), SOURCE | {"Cargo.toml": crate % "calc", "src/lib.rs": ""})
    run_outside("cargo generate-lockfile")
    with Copied(root) as copy:
        fixed = copy.fix(copy.edited({"Cargo.toml": manifest, "src/lib.rs": "pub use one::ONE;"}))
        assert fixed.packages == ["one 1.0.0"] and "Cargo.lock" in copy.changed(fixed.tree), fixed
        assert copy.check("cargo check --locked", fixed.tree).green
        assert copy.fix(copy.edited({"Cargo.toml": f"{manifest}absent = '1'\n"})).needs_network


@pytest.mark.slow
def test_go_takes_a_dependency_from_its_cache(back_end, outer_environment, monkeypatch, tmp_path):
    use_program("go", outer_environment, monkeypatch)
    name, proxy = "example.com/one", tmp_path / "example.com/one/@v"
    write_files(proxy, {"v1.0.0.mod": f"module {name}\n", "v1.0.0.info": '{"Version": "v1.0.0"}'})
    with zipfile.ZipFile(proxy / "v1.0.0.zip", "w") as module:
        module.writestr(f"{name}@v1.0.0/go.mod", f"module {name}\n")
        module.writestr(f"{name}@v1.0.0/one.go", "package one\n\nconst One = 1\n")
    for variable, value in {
        "GOPROXY": f"file://{tmp_path}",
        "GOSUMDB": "off",
        "GOFLAGS": "-modcacherw",
    }.items():
        monkeypatch.setenv(variable, value)
    run_outside(f"go mod download {name}@v1.0.0")
    manifest = "module calc\n\ngo 1.20\n"
    with Copied(repository(Path.cwd(), {"go.mod": manifest, "a.go": "package calc\n"})) as copy:
        edits = {
            "go.mod": f"{manifest}\nrequire {name} v1.0.0\n",
            "a.go": f'package calc\n\nimport _ "{name}"\n',
        }
        fixed = copy.fix(copy.edited(edits))
        assert fixed.packages == [f"{name} v1.0.0"] and "go.sum" in copy.changed(fixed.tree), fixed
        assert (run := copy.check("go build ./...", fixed.tree)).green, run.output
        assert copy.fix(
            copy.edited({file: text.replace("one", "two") for file, text in edits.items()})
        ).needs_network


@pytest.mark.parametrize(
    "edit",
    [
        {"package.json": '{"scripts": {"a": "b"}}'},
        {"package.json": "{,"},
        {"pyproject.toml": "[tool.ruff]"},
    ],
)
def test_a_manifest_whose_dependencies_are_as_they_were_starts_no_manager(edit):
    files = {"package.json": "{}", "package-lock.json": "", "pyproject.toml": "[tool.x]", "uv.lock": "broken"}
    with Copied(repository(Path.cwd(), files)) as copy:
        fixed = copy.fix(tree := copy.edited(edit))
    assert (fixed.tree, fixed.failure, fixed.needs_network) == (tree, "", "")


def test_what_the_fix_command_does_to_tracked_files_joins_the_patch_and_nothing_else_does():
    root = repository(Path.cwd(), {"a": "a\n", "generated": "old\n", "stale": ""})
    (root / ".env").write_text("KEY=canary-value\n")
    with Copied(root) as copy:
        command = "tr a-z A-Z < new > log; cp log new; cat .env new > generated; rm stale"
        fixed = copy.fix(copy.edited({"new": "text\n"}), command)
        assert copy.changed(fixed.tree) == {"new", "generated", "stale"} and not fixed.failure
        assert copy.read(fixed.tree, "generated") == "TEXT\n"
        assert copy.check("test ! -e log && grep TEXT new", fixed.tree).green
        assert "cannot parse" in copy.fix(fixed.tree, "echo cannot parse; false").failure


@pytest.mark.parametrize(
    ("files", "cure"),
    [
        ({"src/calc/__init__.py": ""}, "PYTHONPATH=src"),
        ({"lib/calc.py": ""}, "PYTHONPATH=lib"),
        ({"requirements.txt": "Calc>=2\n"}, "--setup"),
        ({"pyproject.toml": PROJECT % '"calc[fast]"'}, "--setup"),
        ({"pyproject.toml": PROJECT % '"idna"'}, None),
        ({"calc.py": "import importlib.metadata as m; m.version('calc')"}, "--setup"),
        ({"README": "the task is to write calc"}, None),
        ({"app/__init__.py": "", "app/calc.py": "# the task is to mend the import"}, None),
    ],
)
def test_a_baseline_that_cannot_import_the_project_is_told_its_cure(files, cure):
    with Copied(repository(Path.cwd(), files | {"tests/test_a.py": "import calc\n"})) as copy:
        obstacle = copy.baseline("python -m unittest discover tests").obstacle
    assert cure in obstacle if cure else not obstacle


def test_setup_installs_in_a_copy_of_the_environment_on_the_path(tmp_path, monkeypatch):
    run_outside(f"{sys.executable} -m venv --without-pip {tmp_path}/env")
    site = "import site; print(site.getsitepackages()[0])"
    write_files(tmp_path, {"env/bin/pip": f"#!/bin/sh\ntouch $(python -c '{site}')/added.py\n"})
    (tmp_path / "env/bin/pip").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin:{os.environ['PATH']}")
    check = Check(command="python -c 'import added'", setup="pip install added")
    with Copied(repository(Path.cwd(), {"a": ""}), setup=check.setup) as copy:
        assert copy.baseline(check).green
    assert not list(tmp_path.rglob("added.py"))


def test_a_node_project_that_was_never_installed_is_told_its_cure(outer_environment, monkeypatch):
    use_program("node", outer_environment, monkeypatch)
    files = {"package.json": '{"dependencies": {"@a/b": "1"}}', "a.test.js": "require('@a/b/c')"}
    with Copied(repository(Path.cwd(), files)) as copy:
        assert "--setup" in copy.baseline("node --test").obstacle


def test_a_library_that_is_installed_from_a_hidden_folder_names_the_flag(tmp_path, monkeypatch):
    run_outside(f"{sys.executable} -m venv --without-pip {tmp_path}/env")
    library, site = Path.home() / "library", next(tmp_path.glob("env/lib/*/site-packages"))
    origin = json.dumps({"url": library.as_uri(), "dir_info": {"editable": True}})
    write_files(library, {"helper.py": ""})
    write_files(site, {"helper.pth": str(library), "helper-1.dist-info/direct_url.json": origin})
    monkeypatch.setenv("PATH", f"{tmp_path}/env/bin:{os.environ['PATH']}")
    root, check = repository(Path.cwd(), {"a": ""}), Check(command="python -c 'import helper'")
    with Copied(root) as copy, Copied(root, paths=[library]) as granted:
        assert copy.baseline(check).obstacle.endswith(f"--allow-path {library}")
        assert granted.baseline(check).green


@pytest.mark.slow
def test_a_run_that_adds_a_dependency_waits_for_the_users_word(registries, outer_environment, monkeypatch):
    use_program("npm", outer_environment, monkeypatch)
    root = repository(
        Path.cwd(), {"package.json": "{}", "a.js": "throw 1;\n", ".gitignore": "node_modules\n"}
    )
    run_outside("npm install")
    edits = {"package.json": '{"dependencies": {"ms": "2.1.3"}}', "a.js": "require('ms');\n"}
    paused = attempt(edits, check="node -r ./a.js -e 0")
    assert f"accord resume {paused.run_id} --allow-network" in shell.accord("show", "last").out
    result = accord.resume(paused.run_id, allow_network=True, max_calls=2)
    assert result.packages == ["ms 2.1.3"] and result.applied, result.reason
    assert "node_modules/ms" in (root / "package-lock.json").read_text()
