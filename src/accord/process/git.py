"""Running git so that it writes nothing unasked and starts no program that a repository names."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from accord.domain.errors import Refused

_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "core.quotePath": "false",
    "diff.autoRefreshIndex": "false",
    "gc.auto": "0",
    "log.showSignature": "false",
    "maintenance.auto": "false",
    "protocol.allow": "never",  # a partial clone would fetch what it lacks
}
_READS_THE_TREE = ("status", "diff", "diff-files", "diff-index")


class GitError(Refused):
    """Git is missing, or refused."""


def git(
    folder: Path,
    *args: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    ok: Iterable[int] = (0,),
) -> bytes:
    """Git's output. With `diff`, `log` or `show`, pass `--no-ext-diff --no-textconv` as well."""
    with start_git(folder, *args, env=env) as process:
        try:
            out, err = process.communicate(stdin)
        finally:
            process.kill()
    if process.returncode not in ok:
        raise git_error(err)
    return out


def start_git(
    folder: Path, *args: str | Path, env: Mapping[str, str] | None = None, stdin: Any = subprocess.PIPE
) -> subprocess.Popen[bytes]:
    """For streaming. The caller's own GIT_ variables are dropped, since a hook sets them to another tree."""
    inherited = {
        k: v for k, v in os.environ.items() if not k.startswith("GIT_") or k.startswith("GIT_CONFIG")
    }
    quiet = {
        "GIT_OPTIONAL_LOCKS": "0",
        "GIT_TERMINAL_PROMPT": "0",
        "GIT_LITERAL_PATHSPECS": "1",
        "LC_ALL": "C",
    }
    settings = _SETTINGS | (_no_filters(folder) if args[0] in _READS_THE_TREE and not env else {})
    options = [part for name, value in settings.items() for part in ("-c", f"{name}={value}")]
    try:
        return subprocess.Popen(
            ["git", "--no-pager", *options, *args],
            bufsize=64 * 1024,
            cwd=folder,
            env={**inherited, **quiet, **(env or {})},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        cause = "git is not installed, or is not on PATH" if error.filename == "git" else error
        raise GitError(f"Cannot run git: {cause}.") from error


def git_error(stderr: bytes) -> GitError:
    return GitError(f"git failed: {stderr.decode(errors='replace').strip()[:1000] or 'it was stopped'}")


def find_root(folder: Path) -> Path | None:
    """The top of the working tree that holds `folder`, or None outside a repository."""
    try:
        return Path(os.fsdecode(git(folder, "rev-parse", "--show-toplevel").removesuffix(b"\n")))
    except GitError as error:
        if "not a git repository" in str(error) or "must be run in a work tree" in str(error):
            return None
        raise


def names(output: bytes) -> list[str]:
    """The fields of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]


def nul_separated(fields: Iterable[str]) -> bytes:
    """Fields as `-z` input."""
    return os.fsencode("".join(f"{field}\0" for field in fields))


def _no_filters(folder: Path) -> dict[str, str]:
    keys = git(folder, "config", "-z", "--name-only", "--get-regexp", r"^filter\.", ok=(0, 1))
    return dict.fromkeys(names(keys), "")
