"""All that a check needs besides the tree: packages, generated files, secret files and an environment."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from accord.checks.ignored_files import MAX_IGNORED_BYTES, IgnoredFiles
from accord.checks.listening import place_probes
from accord.checks.retarget import MAX_REWRITTEN, Moves, aliases
from accord.checks.venvs import active_venv, poetry_venv
from accord.git.copies import Copy, is_real, remove
from accord.git.listing import is_installed
from accord.git.snapshots import Snapshot
from accord.inputs.text import as_text
from accord.process.environment import child_env
from accord.process.git import GitError, names

_PROVIDER_KEY = re.compile(
    rb"(?m)^(\s*(?:export +)?(?:ANTHROPIC|CODEX|CURSOR|GEMINI|GOOGLE|OPEN\w+)_API_KEY *=).*"
)
# Otherwise uv would link packages to the files in the user's cache, and Poetry would leave an environment in it.
_NO_SHARING = {"UV_LINK_MODE": "copy", "POETRY_VIRTUALENVS_IN_PROJECT": "true", "PIPENV_VENV_IN_PROJECT": "1"}
_VOLATILE = re.compile(r"_|SHLVL|(ACCORD|PYTEST_CURRENT|TERM|SSH|TMUX|XDG_SESSION)\w*|COLUMNS|LINES|WINDOWID")


class CheckEnvironment:
    """Building one reads the user's folders. `place` copies them."""

    def __init__(self, root: Path, snapshot: Snapshot, copy: Copy, *, setup: str) -> None:
        self.notes: list[str] = []
        self.lent = list(snapshot.withheld)  # in the copy only while a check runs
        self.root, self.copy, self.probes = root, copy.path, copy.home / "probes"
        self.outer_venvs: list[Path] = []  # the copies of environments that lie outside the tree
        self.neighbours: list[Path] = []
        self._copy, self._snapshot = copy, snapshot
        self._poetry: dict[Path, Path] = {}  # for the folder of a project in the copy, its environment
        self._ignored: list[IgnoredFiles] = []
        self._digest = hashlib.sha256(repr(snapshot.withheld).encode(errors="replace"))
        self._moves = dict.fromkeys(aliases(root), copy.path)
        for path in snapshot.beside:
            self._provide_beside(path)
        projects = [Path(path).parent for path in self.files if f"/{path}".endswith("/poetry.lock")]
        if active := active_venv(root, setup, poetry=bool(projects)):
            self._provide_venv(active)
        for project in projects:
            if venv := poetry_venv(root / project):
                self._poetry[copy.path / project] = self._provide_venv(venv)
        self._data = {
            each.target: copy.home / f"data-{at}"
            for at, each in enumerate(self._ignored)
            if each.holds_data()
        }
        self.moves = Moves(self._moves)

    @cached_property
    def files(self) -> list[str]:
        """Those of the snapshot."""
        return names(self._copy.store.git("ls-tree", "-r", "-z", "--name-only", self._snapshot.tree))

    @cached_property
    def java_folders(self) -> list[str]:
        builds = ("/pom.xml", "/build.gradle", "/build.gradle.kts")
        return [path.rpartition("/")[0] for path in self.files if f"/{path}".endswith(builds)]

    @property
    def venvs(self) -> list[Path]:
        """The user's own virtual environments that are copied."""
        return [each.source for each in self._ignored if os.path.lexists(each.source / "pyvenv.cfg")]

    def first_named(self, numbers: Sequence[int]) -> int | None:
        """One of these that the snapshot's text holds."""
        patterns = [f"-e{number}" for number in numbers]
        with contextlib.suppress(GitError, ValueError, IndexError):
            if numbers:
                return int(self._copy.store.git("grep", "-IFwoh", *patterns, self._snapshot.tree).split()[0])
        return None

    def place(self, *, data: bool) -> None:
        place_probes(self.probes)
        self.restore(data=data)
        self._keep_ignored()

    def restore(self, *, data: bool) -> None:
        """Without `data`, ignored data is moved out of the copy, which is quicker than copying it again."""
        for folder in (self.copy / path for path in self._snapshot.empty):
            self.make_folder(folder)
        for ignored in self._ignored:
            if not self.make_folder(ignored.target.parent):
                continue
            away = self._data.get(ignored.target)
            if away and os.path.lexists(away):
                remove(ignored.target)
                if not data:
                    continue
                away.rename(ignored.target)
            ignored.restore(self.moves)
            if away and not data and os.path.lexists(ignored.target):
                ignored.target.rename(away)

    def place_neighbour(self, path: Path) -> None:
        """So that `../library` means the same from the copy."""
        if self.root.parent in path.parents and not path.is_relative_to(self.root):
            name = path.relative_to(self.root.parent).parts[0]
            if (link := self.copy.parent / name) not in self.neighbours:
                link.symlink_to(self.root.parent / name)
                self.neighbours.append(link)

    @staticmethod
    def make_folder(folder: Path) -> bool:
        """False if a patch has put a file or a link in the way."""
        if is_real(folder):
            with contextlib.suppress(FileExistsError, NotADirectoryError):
                folder.mkdir(parents=True, exist_ok=True)
                return True
        return False

    def settle(self) -> None:
        """After the check has run on the original code: keep what it installed, so that it need not again."""
        for path in (self.copy / stray for stray in self._copy.strays()):
            if is_installed(path) or (path.name == "target" and (path / "CACHEDIR.TAG").exists()):
                self._ignored.append(IgnoredFiles(path, path, self.copy))
        for ignored in self._ignored:
            if ignored.installed or ignored.source == ignored.target:
                ignored.settle()
        self._keep_ignored()

    @contextlib.contextmanager
    def lending(self, ending: str = "") -> Iterator[None]:
        """Put the secret files in the copy for a while: all, or those whose names have this ending."""
        paths = [path for path in self.lent if path.endswith(ending)]
        targets = [self.copy / path for path in paths]
        try:
            for path, target in zip(paths, targets, strict=True):
                self._lend(self.root / path, target)
            yield
        finally:
            for target in targets:
                if is_real(target.parent):
                    remove(target)

    def secret_texts(self) -> Iterator[str]:
        for file in (self.root / path for path in self.lent):
            with contextlib.suppress(OSError):
                if file.is_file() and file.stat().st_size <= MAX_REWRITTEN:
                    yield as_text(file.read_bytes())

    def variables(self, folder: str) -> dict[str, str]:
        """The user's, without provider keys, as if the copy's own environment had been activated."""
        env = {
            name: value if name == "HOME" else self.moves.in_text(value)
            for name, value in child_env().items()
        }
        start = self.copy / folder
        folders = [place for place in (start, *start.parents) if place.is_relative_to(self.copy)]
        path = [env.get("PATH", os.defpath), *(str(place / "node_modules/.bin") for place in folders)]
        venvs = [place / name for place in folders for name in (".venv", "venv", "env")]
        venvs += [self._poetry[place] for place in folders if place in self._poetry]
        active = Path(env.get("VIRTUAL_ENV", "/")).is_relative_to(self._copy.home)
        if not active and (venv := next((v for v in venvs if (v / "pyvenv.cfg").exists()), None)):
            env["VIRTUAL_ENV"] = str(venv)
            path.insert(0, str(venv / "bin"))
        env.pop("PYTEST_CURRENT_TEST", None)
        return env | {
            "PATH": os.pathsep.join(path),
            "PWD": str(start),
            "PYTHONPATH": os.pathsep.join(filter(None, [str(self.probes), env.get("PYTHONPATH")])),
            "ACCORD_PROBE_ORIGINAL": str(self.root),
            "ACCORD_PROBE_COPY": str(self.copy),
            **_NO_SHARING,
        }

    def for_worker(self) -> dict[str, str]:
        """What to change in a worker's environment, so that its `pip install` cannot change the user's packages."""
        venvs = {
            name: os.environ[name] for name in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT") if name in os.environ
        }
        programs = {f"{venv}/bin" for venv in venvs.values()}
        path = [self.moves.in_text(entry) if entry in programs else entry for entry in os.get_exec_path()]
        changed = {name: self.moves.in_text(venv) for name, venv in venvs.items()}
        if poetry := self._poetry.get(self.copy):
            changed.setdefault("VIRTUAL_ENV", str(poetry))
        return changed | {"PATH": os.pathsep.join(path)} | _NO_SHARING

    def fingerprint(self) -> str:
        """Changes when anything outside the tree does that is likely to change a check's result."""
        env = sorted(pair for pair in child_env().items() if not _VOLATILE.fullmatch(pair[0]))
        programs = [Path(folder) for folder in os.get_exec_path()]
        packages = [site for folder in programs for site in folder.parent.glob("lib/python*/*-packages")]
        times = [folder.stat().st_mtime_ns for folder in (*programs, *packages) if folder.exists()]
        return hashlib.sha256(ascii((self._digest.digest(), env, times)).encode()).hexdigest()

    def _provide_venv(self, venv: Path) -> Path:
        if venv.resolve() not in self._moves:
            self.outer_venvs.append(target := self._copy.home / f"venv-{len(self.outer_venvs)}")
            self._provide(venv.resolve(), target)
            self._moves |= dict.fromkeys([venv, venv.resolve()], target)
        return self._moves[venv.resolve()]

    def _provide_beside(self, path: str) -> None:
        source, target = self.root / path, self.copy / path
        if not source.is_symlink() or source.resolve().is_relative_to(self.root):
            self._provide(source, target)
        elif source.is_dir() and (is_installed(source) or is_installed(source.resolve())):
            self._provide(source.resolve(), target)
            self._moves[source.resolve()] = target
        else:
            self.lent.append(path)

    def _provide(self, source: Path, target: Path) -> None:
        ignored = IgnoredFiles(source, target, self.root if source.is_relative_to(self.root) else source)
        if (rows := ignored.survey()) is None:
            self.notes.append(
                f"{source.name} is ignored and over {MAX_IGNORED_BYTES >> 30} GB, so it was not copied."
            )
            return
        self._digest.update(ascii((source.name, rows)).encode())
        self._ignored.append(ignored)
        self.lent += [os.path.relpath(f"{source}{path}", self.root) for path in ignored.secrets]

    def _keep_ignored(self) -> None:
        inside = [c.target for c in self._ignored if c.target.is_relative_to(self.copy)]
        self._copy.kept = {str(target.relative_to(self.copy)) for target in inside}

    def _lend(self, source: Path, target: Path) -> None:
        if not os.path.lexists(source) or os.path.lexists(target) or not self.make_folder(target.parent):
            return
        if source.is_symlink():
            target.symlink_to(self.moves.link(source, self.root))
        elif source.stat().st_size > MAX_REWRITTEN:
            shutil.copy2(source, target)
        else:
            target.write_bytes(_PROVIDER_KEY.sub(rb"\1withheld", self.moves.in_file(source.read_bytes())))
            shutil.copymode(source, target)
