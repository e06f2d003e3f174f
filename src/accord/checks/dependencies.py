"""Installing the packages that a patch adds to a manifest, and bringing the lock file up to date."""

import contextlib
import json
import os
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from accord.checks.comparison import FIRST_LIMIT
from accord.checks.output import excerpt
from accord.checks.running import Site
from accord.domain.checks import Fixed
from accord.domain.grants import Grants
from accord.git.store import Store
from accord.inputs.text import as_text
from accord.process.git import names


def _toml_packages(lock: str) -> set[str]:
    """uv, Poetry and cargo all list packages so. Those of the project itself are left out."""
    document = tomllib.loads(lock)
    poetry = "content-hash" in document.get("metadata", {})
    return {
        f"{package['name']} {package.get('version', '')}".strip()
        for package in document.get("package", [])
        if poetry or ("source" in package and not {"editable", "virtual"} & set(package["source"]))
    }


def _npm_packages(lock: str) -> set[str]:
    return {
        f"{path.rpartition('node_modules/')[2]} {package['version']}"
        for path, package in json.loads(lock)["packages"].items()
        if "node_modules/" in path and "version" in package
    }


def _pnpm_packages(lock: str) -> set[str]:
    listed = lock.partition("\npackages:\n")[2].partition("\nsnapshots:\n")[0]
    return {" ".join(found) for found in re.findall(r"(?m)^  '?/?(@?[^@\s]+)@([^(\s']+).*:$", listed)}


def _go_packages(lock: str) -> set[str]:
    return {line.rpartition(" ")[0] for line in lock.splitlines() if line and "/go.mod " not in line}


@dataclass(frozen=True)
class Manager:
    manifest: str
    lock: str
    command: str  # locks and installs, and keeps the versions that are locked already
    packages: Callable[[str], set[str]]


MANAGERS = (
    Manager("pyproject.toml", "uv.lock", "uv sync --inexact", _toml_packages),
    Manager(
        "pyproject.toml",
        "poetry.lock",
        # Before Poetry 2, a plain `lock` also upgrades everything.
        "{ poetry check --lock || poetry lock $(poetry lock --help | grep -om1 -- --no-update); } "
        "&& poetry install --no-root --no-interaction",
        _toml_packages,
    ),
    Manager("package.json", "pnpm-lock.yaml", "CI=true pnpm install --no-frozen-lockfile", _pnpm_packages),
    Manager("package.json", "package-lock.json", "npm install --no-audit --no-fund", _npm_packages),
    Manager(
        "Cargo.toml",
        "Cargo.lock",
        # Without the filter, it would want the crates of every other system too.
        "cargo metadata --format-version 1 --filter-platform $(rustc -vV | sed -n 's/^host: //p') >/dev/null",
        _toml_packages,
    ),
    Manager("go.mod", "go.sum", "GOWORK=off go list -mod=mod -deps -test ./... >/dev/null", _go_packages),
)
_OTHER_NODE_LOCKS = ("yarn.lock", "bun.lock", "bun.lockb")
_UNLOCKED = {
    "package.json": Manager(
        "package.json",
        "node_modules/.package-lock.json",
        "npm install --no-audit --no-fund --no-package-lock",
        _npm_packages,
    ),
    "Cargo.toml": MANAGERS[4],
    "go.mod": MANAGERS[5],
}


class Installer:
    """For the manifests whose dependencies differ between two trees. It is false if there is nothing to install."""

    def __init__(self, store: Store, original: str, tree: str) -> None:
        self._store, self._original, self._tree = store, original, tree
        self._jobs: dict[tuple[str, Manager], str] = {}  # by folder, with the manifest that calls for it
        manifests = {manager.manifest for manager in MANAGERS}
        changed = (
            names(store.git("diff-tree", "-r", "-z", "--name-only", original, tree))
            if tree != original
            else []
        )
        for path in (path for path in changed if posixpath.basename(path) in manifests):
            before, after = (_dependencies(path, self._text(each, path)) for each in (original, tree))
            if after is not None and after != before and (job := self._job(path)):
                self._jobs[job] = path

    def __bool__(self) -> bool:
        return bool(self._jobs)

    @property
    def locks(self) -> list[str]:
        """Those that belong in a patch even if they are new. Go cannot build without its own."""
        return [
            posixpath.join(folder, manager.lock) for folder, manager in self._jobs if manager.lock == "go.sum"
        ]

    async def install(self, site: Site, grants: Grants) -> Fixed:
        """Without the user's word, only what the caches hold can be installed."""
        fixed = Fixed(tree=self._tree)
        for (folder, manager), manifest in self._jobs.items():
            lock = posixpath.join(folder, manager.lock)
            before = _listed(manager, self._text(self._original, lock) or _on_disk(site, lock))
            there = Site(site.environment, site.sandbox, site.check.model_copy(update={"folder": folder}))
            with site.environment.lending(".npmrc"):  # it says which registry a name belongs to
                ran = await there.run_tests(manager.command, FIRST_LIMIT)
            if not ran.code:
                fixed.packages += self._added(manifest, before, _listed(manager, _on_disk(site, lock)))
            elif grants.network or not grants.sandbox or ran.code == 127:
                fixed.failure = (
                    f"The dependencies in {manifest} could not be installed:\n{excerpt(ran.output, 3000)}"
                )
            else:
                fixed.needs_network = self._asking(manifest)
        return fixed

    def _added(self, manifest: str, before: set[str], after: set[str]) -> list[str]:
        """A package that is newly required counts even if it was locked, as for an extra that is not installed."""
        old, new = (
            required_by(manifest, self._text(tree, manifest)) for tree in (self._original, self._tree)
        )
        required = new - old
        return sorted(each for each in after if each not in before or _package_name(each) in required)

    def _asking(self, manifest: str) -> str:
        before, after = (
            [*_entries(_dependencies(manifest, self._text(tree, manifest)))]
            for tree in (self._original, self._tree)
        )
        what = f" ({', '.join(added[:8])})" if (added := [e[:100] for e in after if e not in before]) else ""
        return (
            f"The patch changes the dependencies in {manifest}{what}, and your caches alone cannot install them. "
            "To fetch them, resume with --allow-network."
        )

    def _job(self, manifest: str) -> tuple[str, Manager] | None:
        """The nearest lock file decides, since the members of a workspace share one."""
        name, folders = posixpath.basename(manifest), ["/".join(up.parts) for up in Path(manifest).parents]
        for folder in folders[: 1 if name == "go.mod" else None]:
            present = set(names(self._store.git("ls-tree", "-z", "--name-only", f"{self._tree}:{folder}")))
            for manager in MANAGERS:
                if manager.manifest == name and {name, manager.lock} <= present:
                    return folder, manager
            if name == "package.json" and present.intersection(_OTHER_NODE_LOCKS):
                return None
        return (folders[0], _UNLOCKED[name]) if name in _UNLOCKED else None

    def _text(self, tree: str, path: str) -> str:
        answer = self._store.git("cat-file", "--batch", stdin=os.fsencode(f"{tree}:{path}\n"))
        return as_text(answer.partition(b"\n")[2]).removeprefix("\ufeff").strip()


def _dependencies(path: str, text: str) -> object:
    """The parts of a manifest that a lock file depends on. None if it is gone or broken, which the check will say."""
    if not text or path.endswith("go.mod"):
        return text or None
    try:
        manifest: dict[str, Any] = json.loads(text) if path.endswith(".json") else tomllib.loads(text)
        if path.endswith("Cargo.toml"):
            return manifest
        tools, project = manifest.get("tool", {}), manifest.get("project", {})
        return [
            {
                key: value
                for table in (manifest, project)
                for key, value in table.items()
                if _bears_on_lock(key)
            },
            [tools.get(name) for name in ("uv", "poetry")],
        ]
    except (ValueError, AttributeError):
        return None


def required_by(path: str, text: str) -> set[str]:
    """The names of the packages that a manifest or a requirements file asks for."""
    entries = _entries(text if path.endswith(".txt") else _dependencies(path, text))
    return set(map(_package_name, entries))


def _package_name(entry: str) -> str:
    return re.split(r"[^\w@/.-]", entry)[0].lower().replace("_", "-")


def _entries(part: object, name: str = "") -> Iterator[str]:
    """Each requirement in a part of a manifest, as a person would name it."""
    if isinstance(part, dict):
        for key, value in part.items():
            yield from _entries(value, name if key in ("version", "git", "path") and name else key)
    elif isinstance(part, list):
        yield from (entry for each in part for entry in _entries(each))
    elif isinstance(part, str):
        yield from (f"{name} {line.strip()}".strip() for line in part.splitlines() if line.strip())


def _bears_on_lock(key: str) -> bool:
    return "dependenc" in key.lower() or key in (
        "version",
        "requires-python",
        "overrides",
        "pnpm",
        "workspaces",
    )


def _listed(manager: Manager, lock: str) -> set[str]:
    with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
        return manager.packages(lock)
    return set()


def _on_disk(site: Site, path: str) -> str:
    """A link could lead to a file that the sandbox hides."""
    file = site.environment.copy / path
    return as_text(file.read_bytes()) if file.is_file() and file.resolve() == file else ""
