"""All that a check needs besides the tree: packages, generated files, secret files and an environment."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from accord.checks.ignored_files import MAX_IGNORED_BYTES, IgnoredFiles
from accord.checks.retarget import MAX_REWRITTEN, Moves, aliases
from accord.git.copies import Copy, is_real, remove
from accord.git.listing import is_installed
from accord.git.snapshots import Snapshot
from accord.process.environment import child_env

_PROVIDER_KEY = re.compile(
    rb"(?m)^(\s*(?:export +)?(?:ANTHROPIC|CODEX|CURSOR|GEMINI|GOOGLE|OPEN\w+)_API_KEY *=).*"
)
# uv would otherwise install hard links to the files that its cache shares with the user's own environments.
_NO_SHARING = {"UV_LINK_MODE": "copy"}
_VOLATILE = re.compile(r"_|SHLVL|(ACCORD|PYTEST_CURRENT|TERM|SSH|TMUX|XDG_SESSION)\w*|COLUMNS|LINES|WINDOWID")


class CheckEnvironment:
    """Building one reads the user's folders. `place` copies them."""

    def __init__(self, root: Path, snapshot: Snapshot, copy: Copy, *, will_install: bool) -> None:
        self.notes: list[str] = []
        self.lent = list(snapshot.withheld)  # in the copy only while a check runs
        self._root, self._copy, self._empty = root, copy, snapshot.empty
        self._ignored: list[IgnoredFiles] = []
        self._digest = hashlib.sha256(repr(snapshot.withheld).encode(errors="replace"))
        self._moves = dict.fromkeys(aliases(root), copy.path)
        for path in snapshot.beside:
            self._carry_beside(path)
        self._outer = _outer_venv(root, will_install)
        if self._outer and self._outer.resolve() not in self._moves:
            self._carry(self._outer.resolve(), copy.home / "venv")
            self._moves |= dict.fromkeys([self._outer, self._outer.resolve()], copy.home / "venv")
        self.moves = Moves(self._moves)

    def place(self) -> None:
        self.restore()
        self._keep_ignored()

    def restore(self) -> None:
        for folder in (self._copy.path / path for path in self._empty):
            _make_folder(folder)
        for ignored in self._ignored:
            if _make_folder(ignored.target.parent):
                ignored.restore(self.moves)

    def settle(self) -> None:
        """After the check has run on the original code: keep what it installed, so that it need not again."""
        for path in (self._copy.path / stray for stray in self._copy.strays()):
            if is_installed(path) or (path.name == "target" and (path / "CACHEDIR.TAG").exists()):
                self._ignored.append(IgnoredFiles(path, path, self._copy.path))
        for ignored in self._ignored:
            if ignored.installed or ignored.source == ignored.target:
                ignored.settle()
        self._keep_ignored()

    @contextlib.contextmanager
    def lending(self) -> Iterator[None]:
        targets = [self._copy.path / path for path in self.lent]
        try:
            for path, target in zip(self.lent, targets, strict=True):
                self._lend(self._root / path, target)
            yield
        finally:
            for target in targets:
                if is_real(target.parent):
                    remove(target)

    def secret_texts(self) -> Iterator[str]:
        for file in (self._root / path for path in self.lent):
            with contextlib.suppress(OSError):
                if file.is_file() and file.stat().st_size <= MAX_REWRITTEN:
                    yield file.read_text(errors="replace")

    def environment(self, folder: str) -> dict[str, str]:
        """The user's, without provider keys, as if the copy's own environment had been activated."""
        env = {
            name: value if name == "HOME" else self.moves.in_text(value)
            for name, value in child_env().items()
        }
        start = self._copy.path / folder
        folders = [place for place in (start, *start.parents) if place.is_relative_to(self._copy.path)]
        path = [env.get("PATH", os.defpath), *(str(place / "node_modules/.bin") for place in folders)]
        venvs = [place / name for place in folders for name in (".venv", "venv", "env")]
        active = Path(env.get("VIRTUAL_ENV", "/")).is_relative_to(self._copy.home)
        if not active and (venv := next((v for v in venvs if (v / "pyvenv.cfg").exists()), None)):
            env["VIRTUAL_ENV"] = str(venv)
            path.insert(0, str(venv / "bin"))
        return env | {"PATH": os.pathsep.join(path), "PWD": str(start), **_NO_SHARING}

    def fingerprint(self) -> str:
        """Changes when anything outside the tree does that is likely to change a check's result."""
        env = sorted(pair for pair in child_env().items() if not _VOLATILE.fullmatch(pair[0]))
        programs = [Path(folder) for folder in os.get_exec_path()]
        packages = [site for folder in programs for site in folder.parent.glob("lib/python*/*-packages")]
        times = [folder.stat().st_mtime_ns for folder in (*programs, *packages) if folder.exists()]
        return hashlib.sha256(ascii((self._digest.digest(), env, times)).encode()).hexdigest()

    def _carry_beside(self, path: str) -> None:
        source, target = self._root / path, self._copy.path / path
        if not source.is_symlink() or source.resolve().is_relative_to(self._root):
            self._carry(source, target)
        elif source.is_dir() and (is_installed(source) or is_installed(source.resolve())):
            self._carry(source.resolve(), target)
            self._moves[source.resolve()] = target
        else:
            self.lent.append(path)

    def _carry(self, source: Path, target: Path) -> None:
        ignored = IgnoredFiles(source, target, self._root if source.is_relative_to(self._root) else source)
        if (rows := ignored.survey()) is None:
            self.notes.append(
                f"{source.name} is ignored and over {MAX_IGNORED_BYTES >> 30} GB, so it was not copied."
            )
            return
        self._digest.update(ascii((source.name, rows)).encode())
        self._ignored.append(ignored)
        self.lent += [os.path.relpath(f"{source}{path}", self._root) for path in ignored.secrets]

    def _keep_ignored(self) -> None:
        inside = [c.target for c in self._ignored if c.target.is_relative_to(self._copy.path)]
        self._copy.kept = {str(target.relative_to(self._copy.path)) for target in inside}

    def _lend(self, source: Path, target: Path) -> None:
        if not os.path.lexists(source) or os.path.lexists(target) or not _make_folder(target.parent):
            return
        if source.is_symlink():
            target.symlink_to(self.moves.link(source, self._root))
        elif source.stat().st_size > MAX_REWRITTEN:
            shutil.copy2(source, target)
        else:
            target.write_bytes(_PROVIDER_KEY.sub(rb"\1withheld", self.moves.in_file(source.read_bytes())))
            shutil.copymode(source, target)


def _make_folder(folder: Path) -> bool:
    if is_real(folder):
        with contextlib.suppress(FileExistsError, NotADirectoryError):
            folder.mkdir(parents=True, exist_ok=True)
            return True
    return False


def _outer_venv(root: Path, will_install: bool) -> Path | None:
    """The active environment, if it lies outside the tree and a check could reach the tree or harm it there."""
    named = os.environ.get("UV_PROJECT_ENVIRONMENT") or os.environ.get("VIRTUAL_ENV")
    venv = root / (named or Path(shutil.which("python") or "/").parent.parent)
    if not (venv / "pyvenv.cfg").exists() or any(venv.is_relative_to(alias) for alias in aliases(root)):
        return None
    records = [file.read_bytes() for file in venv.glob("lib/*/site-packages/*.dist-info/direct_url.json")]
    elsewhere = Moves(dict.fromkeys(aliases(root), Path("/copy")))
    return venv if (named and will_install) or any(elsewhere.in_bytes(r) != r for r in records) else None
