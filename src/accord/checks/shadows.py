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

# What builds a project is in no lock file.
_BUILDERS = """
    setuptools setuptools_scm wheel hatchling hatch_vcs editables packaging pathspec pluggy trove_classifiers tomli
    tomlkit flit_core poetry_core pdm_backend uv_build maturin
""".split()  # noqa: SIM905


def unused_wheels(cache: Path, manifests: str) -> set[str]:
    """uv cannot install from a linked folder, and to link each file of every wheel in its cache would take long."""
    wanted = {*_BUILDERS, *re.findall(r"\w+", re.sub(r"[.-]", "_", manifests.lower()))}
    return {
        str(wheel.relative_to(cache))
        for wheel in cache.glob("archive-v*/*")
        if not any(info.name.lower().partition("-")[0] in wanted for info in wheel.glob("*.dist-info"))
    }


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
