"""A writable stand-in for a cache, where the sandbox has no overlays: real folders, filled with links."""

import contextlib
import os
import re
import shutil
from collections.abc import Collection
from pathlib import Path

# Tools open these for writing, which a link to a read-only file would refuse.
_LOCKS = (".lock", ".lck", ".package-cache", ".package-cache-mutate", ".global-cache", "trim.txt")
_REWRITTEN = (".bin", ".properties", ".repositories", ".lastUpdated", ".git", ".gitignore", "CACHEDIR.TAG")


def shadow(cache: Path, into: Path, whole: str, left_out: Collection[str]) -> None:
    """Folders that match the pattern `whole` are linked and not entered."""
    is_whole, waiting = re.compile(whole).fullmatch, [""]
    while waiting:
        folder = waiting.pop()
        with contextlib.suppress(OSError), os.scandir(f"{cache}/{folder}") as entries:
            for entry in entries:
                name = folder + entry.name
                if name in left_out or name.endswith(_LOCKS):
                    continue
                if entry.is_dir(follow_symlinks=False) and not is_whole(name):
                    os.mkdir(f"{into}/{name}")  # noqa: PTH102 (a Path for each is slow)
                    waiting.append(f"{name}/")
                elif name.endswith(_REWRITTEN) and entry.is_file(follow_symlinks=False):
                    shutil.copyfile(entry.path, f"{into}/{name}")
                else:
                    os.symlink(entry.path, f"{into}/{name}")  # noqa: PTH211
