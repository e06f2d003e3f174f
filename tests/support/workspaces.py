"""A project's check workspace, driven directly, with no worker and no verdict."""

import asyncio
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from accord.checks.workspace import CheckWorkspace
from accord.domain.checks import Check
from accord.domain.errors import Refused
from accord.domain.grants import Grants
from accord.git.snapshots import snapshot_tree
from accord.git.store import Store
from accord.process import sandbox
from accord.process.scratch import new_scratch_folder
from tests.support.shell import write_files


class Copied:
    """Each method takes a command or a `Check`, and the tree to run it on: by default, the snapshot."""

    def __init__(self, root, setup="", **grants):
        self.store = Store.create(new_scratch_folder("store"))
        snapshot = snapshot_tree(self.store, root)
        grants["paths"] = list(map(str, grants.get("paths", [])))
        self.tree = snapshot.tree
        self.workspace = CheckWorkspace(self.store, root, snapshot, Grants(**grants), setup=setup)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.workspace.close()

    def edited(self, files, then=""):
        """The tree that a worker leaves, who writes these files and runs a command outside the sandbox."""
        write_files(copy := asyncio.run(self.workspace.open(self.tree)), files)
        subprocess.run(then, shell=True, cwd=copy, env=os.environ | self.workspace.worker_env(), check=True)
        return asyncio.run(self.workspace.collect())

    def baseline(self, check):
        return asyncio.run(self.workspace.baseline(_check(check)))

    def check(self, check, tree=None, only=()):
        return asyncio.run(self.workspace.check(tree or self.tree, _check(check), only=only))

    def script(self, script, **options):
        return asyncio.run(self.workspace.script(self.tree, script, **options))

    def fix(self, tree, command=""):
        return asyncio.run(self.workspace.fix(tree, Check(command="true", fix=command)))

    def changed(self, tree):
        return set(self.store.git("diff-tree", "-r", "--name-only", self.tree, tree).decode().splitlines())

    def read(self, tree, path):
        return self.store.git("cat-file", "blob", f"{tree}:{path}").decode()


def _check(check):
    return Check(command=check) if isinstance(check, str) else check


def use_back_end(name, monkeypatch):
    monkeypatch.setenv(sandbox.CHOICE, name)
    try:
        sandbox.require_sandbox(Grants())
    except Refused as error:
        pytest.skip(str(error))


def use_program(name, outer, monkeypatch):
    """Puts a program of the developer's on the scrubbed path."""
    if not (found := shutil.which(name, path=outer["PATH"])):
        pytest.skip(f"{name} is not installed")
    if not shutil.which(name):
        monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{Path(found).parent}")
    if name == "cargo":
        monkeypatch.setenv("RUSTUP_HOME", outer.get("RUSTUP_HOME", f"{outer['HOME']}/.rustup"))
        # rustup leaves a `cargo` on the path even where the home holds no toolchain.
        if subprocess.run([found, "--version"], capture_output=True).returncode:
            pytest.skip("cargo is on the path but has no toolchain")


def use_registries(outer, monkeypatch):
    """The developer's mirrors and certificates. The caches are this test's own."""
    for name in filter(
        re.compile(r"(?i)(UV_.*INDEX|SSL_CERT_).*|.*_PROXY|.*_CA_(CERTS|BUNDLE)").fullmatch, outer
    ):
        monkeypatch.setenv(name, outer[name])
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    asked = ["npm", "config", "get", "registry"]
    if shutil.which("npm"):
        monkeypatch.setenv(
            "npm_config_registry", subprocess.check_output(asked, env=outer, text=True).strip()
        )


def run_outside(command, folder="."):
    """As the user would, before Accord is started."""
    done = subprocess.run(command, shell=True, cwd=folder, capture_output=True, text=True)
    said = done.stdout + done.stderr
    if done.returncode and re.search(
        "error sending request|dns error|ENOTFOUND|EAI_AGAIN|All attempts to", said
    ):
        pytest.skip("no package index can be reached")
    assert done.returncode == 0, said
    return done.stdout
