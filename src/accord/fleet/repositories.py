"""Where a task's code is fetched from, and a serving machine's snapshot of it."""

import asyncio
import contextlib
import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit

from accord.batch.bulk import fingerprint
from accord.config.home import cache_dir
from accord.domain.errors import Paused, Refused
from accord.process.environment import child_env
from accord.process.git import git
from accord.process.running import run_process
from accord.process.scratch import scratch_folder
from accord.solve.snapshots import alone_in, store_named, stored_snapshot, take_snapshot
from accord.workers.masking import detail

FETCH_SECONDS = 1800
# Every machine must get the same bytes, and run nothing that the repository names.
_SETTINGS = ("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", f"core.hooksPath={os.devnull}")


def remote_of(root: Path) -> str:
    """The address of the branch's remote, or else of `origin` or the only one, without any credential in it."""
    remotes = git(root, "remote").decode().split()
    branch = git(root, "branch", "--show-current").decode(errors="replace").strip()
    upstream = git(root, "config", f"branch.{branch}.remote", ok=(0, 1)).decode().strip()
    if not (name := next((name for name in (upstream, "origin", *remotes) if name in remotes), None)):
        raise Refused(
            "Serving machines fetch the repository from its remote, and it has none. Add one, and push."
        )
    url = git(root, "config", f"remote.{name}.url").decode().strip()
    if "://" not in url:
        return str((root / url).resolve()) if (root / url).exists() else url
    parts = urlsplit(url)
    user = f"{parts.username}@" if parts.scheme == "ssh" and parts.username else ""
    return f"{parts.scheme}://{user}{parts.netloc.rpartition('@')[2]}{parts.path}"


def same_repository(one: str, other: str) -> bool:
    return one.rstrip("/").removesuffix(".git") == other.rstrip("/").removesuffix(".git")


async def snapshot_at(url: str, commit: str, batch: str, *, local_paths: bool) -> tuple[str, Path]:
    """The name of a snapshot of that commit, and a checkout of it. A batch's tasks share both, and so one baseline.

    The checkout lies in the snapshot's folder, and is deleted with it.
    """
    name = f"served{fingerprint(url, commit, batch)}"
    root = store_named(name).folder / "checkout" / "project"
    (lock := cache_dir() / "fetching" / name).mkdir(parents=True, exist_ok=True)
    async with alone_in(lock):
        with contextlib.suppress(Paused):
            if stored_snapshot(name) and (root.parent / "ready").exists():
                return name, root
        with scratch_folder("fetch") as folder:
            (checkout := folder / root.name).mkdir()
            await _fetch(url, commit, checkout, local_paths)
            await asyncio.to_thread(take_snapshot, name, checkout)
            root.parent.mkdir()
            await asyncio.to_thread(shutil.move, checkout, root)
        (root.parent / "ready").touch()
    return name, root


async def _fetch(url: str, commit: str, folder: Path, local_paths: bool) -> None:
    protocols = "https:http:ssh:git" + ":file" * local_paths
    env = child_env({"GIT_TERMINAL_PROMPT": "0", "GIT_ALLOW_PROTOCOL": protocols}, keep=["AWS_*", "AZURE_*"])
    for step in (
        ["init", "--quiet", f"--object-format={'sha1' if len(commit) == 40 else 'sha256'}"],
        ["remote", "add", "--", "origin", url],
        ["fetch", "--quiet", "--depth=1", "origin", commit],
        ["checkout", "--quiet", "--detach", commit],
        ["submodule", "--quiet", "update", "--init", "--recursive"],
    ):
        done = await run_process(["git", *_SETTINGS, *step], cwd=folder, env=env, timeout=FETCH_SECONDS)
        if done.code:
            said = detail(done.stderr.decode(errors="replace")) or "no answer"
            raise Refused(
                f"It cannot fetch commit {commit[:12]} from {detail(url)} ({said}). "
                "Push the commit, and check that the machine's git can read that repository."
            )
