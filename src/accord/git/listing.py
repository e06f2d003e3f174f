"""Which files make up a working tree, and which only lie beside it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from accord.config.home import cache_dir, config_dir, data_dir
from accord.domain.errors import Refused
from accord.process.git import git, names

MAX_FILES = 500_000
MAX_LOOSE_FILES = 50_000  # outside a repository, where the folder may be a whole home

CACHES = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".tox", ".nox", ".DS_Store"}
)


@dataclass
class Listing:
    files: list[str] = field(default_factory=list)  # tracked or untracked, submodules' files included
    beside: list[str] = field(default_factory=list)  # ignored files and folders, and installed packages
    empty: list[str] = field(default_factory=list)  # untracked folders that hold no file
    nested: list[str] = field(default_factory=list)  # submodules, and other repositories inside this one

    def beside_a_commit(self, root: Path) -> list[str]:
        """A commit's tree lacks the files of submodules too."""
        inside = {f"{path}/{entry.name}" for path in self.nested for entry in (root / path).iterdir()}
        return _outermost({path for path in (*self.beside, *inside) if not path.endswith("/.git")})


def list_repository(root: Path) -> Listing:
    listing = Listing()
    _add_repository(listing, root, "")
    if len(listing.files) > MAX_FILES:
        raise Refused(f"{root} has over {MAX_FILES:,} files that git does not ignore, which is the limit.")
    return _without_our_own(listing, root)


def list_folder(folder: Path, git_dir: Path) -> Listing:
    """A folder outside any repository. `git_dir` is an empty repository, lent so that .gitignore files count."""
    count = 0
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name != ".git" and not is_installed(Path(parent, name))]
        if (count := count + len(files)) > MAX_LOOSE_FILES:
            raise Refused(
                f"{folder} is not a git repository and holds over {MAX_LOOSE_FILES:,} files. "
                "Start from the project's own folder."
            )
    listing = Listing()
    _add_repository(listing, folder, "", {"GIT_DIR": str(git_dir), "GIT_WORK_TREE": str(folder)})
    return _without_our_own(listing, folder)


def is_installed(folder: Path) -> bool:
    """Whether a package manager owns this folder. It is not source, even if nothing ignores it."""
    return folder.name == "node_modules" or any(
        os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta")
    )


def installed_above(root: Path, paths: list[str]) -> Iterator[tuple[str, str | None]]:
    """Each path that is not in a cache, with the installed folder that holds it, if any."""
    holders: dict[str, str | None] = {"": None}

    def holder(path: str) -> str | None:
        if path not in holders:
            holders[path] = holder(path.rpartition("/")[0]) or (path if is_installed(root / path) else None)
        return holders[path]

    for path in paths:
        if CACHES.isdisjoint(path.split("/")):
            yield path, holder(path if (root / path).is_symlink() else path.rstrip("/").rpartition("/")[0])


def _add_repository(listing: Listing, root: Path, prefix: str, env: dict[str, str] | None = None) -> None:
    def ls(*options: str) -> list[str]:
        return names(git(root, "ls-files", "-z", *options, env=env))

    tracked = {entry.partition("\t")[2]: entry[:6] for entry in ls("--stage")}
    nested = [path for path, mode in tracked.items() if mode == "160000"]
    listing.files += [prefix + path for path, mode in tracked.items() if mode != "160000"]
    beside = _ignored(root, ls("--others", "--ignored", "--exclude-standard", "--directory"))
    outermost = ls("--others", "--exclude-standard", "--directory")
    untracked = ls("--others", "--exclude-standard") if any(p.endswith("/") for p in outermost) else outermost
    listing.empty += [prefix + path for path in _empty_folders(root, outermost, beside)]
    for path, holder in installed_above(root, untracked):
        if holder:
            beside.add(holder)
        elif path.endswith("/"):
            nested.append(path.rstrip("/"))
        else:
            listing.files.append(prefix + path)
    listing.beside += [prefix + path for path in _outermost(beside) if CACHES.isdisjoint(path.split("/"))]
    for path in nested:
        if (root / path / ".git").exists() and not (root / path).is_symlink():
            listing.nested.append(prefix + path)
            _add_repository(listing, root / path, f"{prefix}{path}/")


def _ignored(root: Path, listed: list[str]) -> set[str]:
    """Git also lists a folder that merely holds nothing but ignored files, and new source may be put there."""
    paths = {path.rstrip("/") for path in listed}
    holders = {path.rpartition("/")[0] for path in paths}
    return {p for p in paths if p not in holders or f"{p}/.gitignore" in paths or is_installed(root / p)}


def _empty_folders(root: Path, untracked: list[str], ignored: set[str]) -> Iterator[str]:
    """A check may write into one without making it first."""
    for top in (path for path in untracked if path.endswith("/")):
        for parent, folders, files in os.walk(root / top):
            path = os.path.relpath(parent, root)
            if path in ignored or ".git" in folders or is_installed(Path(parent)):
                folders.clear()
            elif not (folders or files):
                yield path


def _outermost(paths: set[str]) -> list[str]:
    def is_inside(path: str) -> bool:
        parent = path.rpartition("/")[0]
        return bool(parent) and (parent in paths or is_inside(parent))

    return sorted(path for path in paths if not is_inside(path))


def _without_our_own(listing: Listing, root: Path) -> Listing:
    """ACCORD_HOME may lie inside the project, and holds keys and the copies themselves."""
    homes = [folder.resolve() for folder in (cache_dir(), config_dir(), data_dir())]
    ours = tuple(f"{home.relative_to(root)}/" for home in homes if home.is_relative_to(root))
    if not ours:
        return listing
    return Listing(*([p for p in paths if not f"{p}/".startswith(ours)] for paths in vars(listing).values()))
