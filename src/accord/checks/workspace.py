"""One copy of a project, with its packages and its sandbox, reset for each worker and for each check."""

import asyncio
import os
import shutil
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Literal

from accord.checks.baselines import baseline_file, cache_baseline, cached_baseline
from accord.checks.comparison import FIRST_LIMIT
from accord.checks.dependencies import Installer
from accord.checks.environment import CheckEnvironment
from accord.checks.harness import is_test_path
from accord.checks.obstacles import Obstacles
from accord.checks.ports import without_port_clash
from accord.checks.running import OUTPUT_CHARACTERS, Site
from accord.checks.sandbox import Sandbox
from accord.domain.checks import Check, CheckRun, Fixed, ScriptRun
from accord.domain.errors import StorageError
from accord.domain.grants import Grants
from accord.domain.workers import Reach
from accord.git.copies import Copy
from accord.git.edits import shown
from accord.git.snapshots import Snapshot
from accord.git.store import Store
from accord.process.git import git, names, nul_separated
from accord.process.sandbox import has_own_loopback, require_sandbox
from accord.process.scratch import discard, new_scratch_folder

SHELL_LIMIT = 300.0  # seconds for a worker's command, unless the check is allowed longer

# Each has a sandbox of its own, so that nothing a model does to a cache can reach a check.
User = Literal["checks", "models"]


class CheckWorkspace:
    """Nothing is copied until it is needed. `setup` is the check's, which may install packages."""

    def __init__(
        self,
        store: Store,
        root: Path,
        snapshot: Snapshot,
        grants: Grants | None = None,
        *,
        setup: str = "",
    ) -> None:
        self.grants = grants or Grants()
        self._root, self._snapshot, self._setup = root.resolve(), snapshot, setup
        self._copy = Copy(store, new_scratch_folder("check"), self._root.name)
        self._sandboxes: dict[User, Sandbox] = {}
        self._shell: Site | None = None  # once the open copy has been made ready for a worker's commands
        self._one_command = asyncio.Lock()
        self._packed: set[str] = set()
        self._placed = False
        self._intact = False  # nothing has run in the copy since its files were last found to match its tree

    @cached_property
    def environment(self) -> CheckEnvironment:
        return CheckEnvironment(self._root, self._snapshot, self._copy, setup=self._setup)

    async def open(self, tree: str) -> Path:
        """The copy for a worker: this tree, with nothing left behind by earlier runs, and no ignored data."""
        await self._open(tree, data=False)
        return self._copy.path

    def worker_env(self) -> dict[str, str]:
        """For `Ask.env`, once the copy is open."""
        return self.environment.for_worker()

    async def collect(self) -> str:
        """The tree as a worker left it."""
        tree = await asyncio.to_thread(self._copy.collect, self.environment.lent)
        self._intact = True
        return tree

    async def baseline(self, check: Check) -> CheckRun:
        """The check on the snapshot. Only a pass is remembered, so a failure is always a fresh one."""
        file = await asyncio.to_thread(self._baseline_file, check)
        if check.setup or not (
            run := cached_baseline(file)
        ):  # what a setup command installs, the worker needs too
            cache_baseline(file, run := await self.check(self._snapshot.tree, check))
        if not run.green:
            site = Site(self.environment, self._sandboxes["checks"], check)
            run.obstacle = await asyncio.to_thread(Obstacles(site, self.grants, run).first)
        return run

    async def check(
        self, tree: str, check: Check, limit: float | None = None, only: Sequence[str] = ()
    ) -> CheckRun:
        """Every command of the check on this tree. With `only`, just those tests, where the runner can select."""
        run = partial(self._check, tree, check, limit, only)
        alone = (
            has_own_loopback(await asyncio.to_thread(require_sandbox, self.grants))
            and not self.grants.network
        )
        return await (run() if alone else without_port_clash(run))

    async def script(
        self,
        tree: str,
        script: str,
        check: Check | None = None,
        *,
        stdin: bytes = b"",
        limit: float = 60,
        size: int = OUTPUT_CHARACTERS,
    ) -> ScriptRun:
        """Run a model's shell script on this tree, after the check's setup and in its folder.

        `limit` is in seconds, and `size` in characters for each stream.
        """
        await self.open(tree)
        site = await self._site("models", check)
        if failed := await self._prepare(site, tree):
            return ScriptRun(code=127, stderr=failed.fault, sandbox=failed.sandbox)
        return await site.run_script(script, limit, size, stdin)

    async def reach(self) -> Reach:
        """For `Ask.reach`: what `shell` may touch, once the copy is open."""
        return (await self._site("models", None)).sandbox.policy.rules

    async def shell(self, command: str, check: Check | None = None) -> str:
        """Run a worker's command in the copy as the worker has it, and say what happened."""
        async with self._one_command:
            self._intact = False
            if not self._shell:
                self._shell = await self._site("models", check)
            limit = max(SHELL_LIMIT, self._shell.check.timeout or 0)
            # Models write for bash.
            script = f"#!{shutil.which('bash', path=os.defpath) or '/bin/sh'}\nexec 2>&1\n{command}"
            ran = await self._shell.run_script(script, limit, OUTPUT_CHARACTERS)
        ending = f"It was stopped after {limit:g} seconds." if ran.timed_out else f"Exit code {ran.code}."
        return f"{ran.stdout.rstrip()}\n{ending}".lstrip("\n")

    async def fix(self, tree: str, check: Check) -> Fixed:
        """Bring lock files up to date and run the fix command. With neither to do, nothing runs."""
        installer = await self._installer(tree)
        if tree == self._snapshot.tree or not (check.fix or installer):
            return Fixed(tree=tree)
        await self._open(tree, data=True)
        site, fixed = await self._site("checks", check), Fixed(tree=tree)
        if installer:
            fixed = await installer.install(site, self.grants)
        if check.fix and not (fixed.failure or fixed.needs_network):
            fixed.failure = await self._run_fix(site)
        if not fixed.needs_network:
            fixed.tree = await asyncio.to_thread(self._tracked_changes, installer.locks)
        return fixed

    def close(self) -> None:
        for sandbox in self._sandboxes.values():
            sandbox.close()
        discard(self._copy.home)

    async def _check(self, tree: str, check: Check, limit: float | None, only: Sequence[str]) -> CheckRun:
        first, limit = not self._placed, check.timeout or limit or FIRST_LIMIT
        await self._open(tree, data=True)
        site = await self._site("checks", check)
        run = await self._prepare(site, tree)
        with self.environment.lending():
            run = run or await site.run_check(limit, only)
        changed = await asyncio.to_thread(self._copy.changed)
        tests = [path for path in changed if is_test_path(path) or path in run.tests.files]
        rewrote = await asyncio.to_thread(self._copy.differing, tests)
        run.rewrote, self._intact = list(map(shown, rewrote)), not changed
        if first and tree == self._snapshot.tree:
            await asyncio.to_thread(self.environment.settle)
        return run

    async def _open(self, tree: str, *, data: bool) -> None:
        self._shell = None
        try:
            await asyncio.to_thread(self._reset, tree, data)
        except OSError as error:
            raise StorageError(f"Cannot make a copy in {self._copy.home}: {error.strerror}.") from error

    def _reset(self, tree: str, data: bool) -> None:
        intact, self._intact = self._intact, False
        self._copy.checkout(tree, intact=intact)
        if self._placed:
            self.environment.restore(data=data)
        else:
            self.environment.place(data=data)
            self._placed = True
        self._copy.give_repository()
        if self._objects != self._copy.store.folder / "objects":
            self._pack_objects()

    @cached_property
    def _objects(self) -> Path:
        """For git in the copy. A store may borrow objects from the user's repository, which the sandbox hides."""
        own = self._copy.store.folder / "objects"
        return self._copy.home / "objects" if (own / "info/alternates").exists() else own

    def _pack_objects(self) -> None:
        repository = self._copy.path / ".git"
        (self._objects / "pack").mkdir(parents=True, exist_ok=True)
        wanted = (repository / "refs/heads/main").read_bytes() + "".join(
            f"^{t}\n" for t in self._packed
        ).encode()
        self._copy.store.git(
            "pack-objects", "-q", "--revs", "--window=0", self._objects / "pack/pack", stdin=wanted
        )
        (repository / "objects/info/alternates").write_bytes(os.fsencode(self._objects))
        self._packed.add(self._copy.tree)

    async def _site(self, user: User, check: Check | None) -> Site:
        return await asyncio.to_thread(self._new_site, user, check or Check(command=""))

    def _new_site(self, user: User, check: Check) -> Site:
        if user not in self._sandboxes:
            self._sandboxes[user] = self._new_sandbox(user)
        site = Site(self.environment, self._sandboxes[user], check)
        site.sandbox.show_programs_in(" ".join([*check.commands, check.setup, check.fix]))
        site.sandbox.reset()
        self.environment.make_folder(site.start)
        return site

    def _new_sandbox(self, user: User) -> Sandbox:
        environment = self.environment
        for path in map(Path, self.grants.paths):
            environment.place_neighbour(path)
        history = git(self._root, "rev-parse", "--git-common-dir", ok=(0, 128))
        repository = (self._root / os.fsdecode(history.removesuffix(b"\n"))).resolve()
        sandbox = Sandbox(
            self._copy.home / user,
            self.grants,
            root=self._root,
            history=repository.parent if repository.name == ".git" else repository,
            own=[self._copy.path, *environment.outer_venvs],
            readable=[environment.probes, self._objects],
            project_files=environment.files,
            neighbours=environment.neighbours,
        )
        for venv in environment.venvs:
            sandbox.show_installations(venv / "bin/python")
        return sandbox

    def _baseline_file(self, check: Check) -> Path:
        setting = f"{self.environment.fingerprint()} {self.grants.to_json()} {require_sandbox(self.grants)}"
        return baseline_file(self._snapshot.tree, check, setting)

    async def _installer(self, tree: str) -> Installer:
        return await asyncio.to_thread(Installer, self._copy.store, self._snapshot.tree, tree)

    async def _prepare(self, site: Site, tree: str) -> CheckRun | None:
        """Install what this tree's manifests add, and run the setup command. Returns its run, if that failed."""
        if installer := await self._installer(tree):
            await installer.install(site, self.grants)  # if it fails, so will whatever needs the package
        return await self._set_up(site)

    async def _set_up(self, site: Site) -> CheckRun | None:
        if not site.check.setup:
            return None
        limit = max(site.check.timeout or 0, FIRST_LIMIT)
        with self.environment.lending():
            run = await site.run_tests(site.check.setup, limit, network=site.check.setup_online)
        fault = f"the setup command failed: {run.output[-1000:]}"
        return (
            CheckRun(code=run.code, sandbox=run.sandbox, output=run.output, fault=fault) if run.code else None
        )

    async def _run_fix(self, site: Site) -> str:
        """What it said, if it failed. It gets no secret, since what it writes goes into the patch."""
        if await self._set_up(site):
            return ""  # the check is about to say so
        ran = await site.run_script(f"exec 2>&1\n{site.check.fix}", FIRST_LIMIT, OUTPUT_CHARACTERS)
        return f"`{site.check.fix}` exited with {ran.code}:\n{ran.stdout}" if ran.code else ""

    def _tracked_changes(self, new_locks: list[str]) -> str:
        """The tree with its files as they are now. Whatever else the commands made stays out."""
        before = self._copy.tree
        after = self._copy.collect(self.environment.lent)
        store = self._copy.store
        added = names(store.git("diff-tree", "-r", "-z", "--name-only", "--diff-filter=A", before, after))
        if not (unwanted := [path for path in added if path not in new_locks]):
            return after
        with store.spare_index() as index:
            store.git("read-tree", after, index=index)
            store.git(
                "update-index", "--force-remove", "-z", "--stdin", stdin=nul_separated(unwanted), index=index
            )
            return store.git("write-tree", index=index).decode().strip()
