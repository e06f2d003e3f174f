"""Confinement by bubblewrap: namespaces of its own, and a view of the disk that is built from mounts."""

import os
import shutil
from pathlib import Path

from accord.process.sandbox.policy import Policy

_TMP = Path("/tmp").resolve()
_VAR_TMP = Path("/var/tmp").resolve()
_DEVICES = Path("/dev")


def command(program: str, policy: Policy, *, network: bool) -> list[str]:
    words = [program, "--unshare-all", *["--share-net"] * network, "--die-with-parent", "--cap-drop", "ALL"]
    words += ["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]
    rules = dict(policy.changes()) | dict.fromkeys(_sockets(policy), "none")
    links = {link: to for link, to in policy.links.items() if policy.access(link.parent) == "none"}
    emptied = []
    for path, access in sorted(rules.items()):
        if path in policy.layers:
            layer = policy.layers[path]
            words += ["--overlay-src", str(path), "--overlay", f"{layer}/files", f"{layer}/work", str(path)]
        elif access != "none":
            words += ["--bind" if access == "write" else "--ro-bind", str(path), str(path)]
        elif path == _TMP:
            _clear_mount_points(policy.temporary, [*rules, *links])
            words += ["--bind", str(policy.temporary), str(path)]
        elif not path.is_dir():
            words += ["--ro-bind", os.devnull, str(path)]
        else:
            words += ["--tmpfs", str(path)]
            scratch = any(path.is_relative_to(place) for place in (_DEVICES, *policy.layers))
            emptied += [path] * (path != _VAR_TMP and not scratch)
    words += [word for link, target in links.items() for word in ("--symlink", target, str(link))]
    # Otherwise a write to a hidden folder would seem to work, and be lost.
    return [*words, *(word for path in emptied for word in ("--remount-ro", str(path))), "--"]


def _sockets(policy: Policy) -> list[Path]:
    """A read-only mount does not stop a connection to a Unix socket, so those in plain view are covered."""
    try:
        rows = os.fsdecode(Path("/proc/net/unix").read_bytes()).splitlines()
    except OSError:
        return []
    named = {row[row.index(" /") + 1 :] for row in rows if " /" in row}
    paths = {Path(os.path.realpath(name)) for name in named if os.access(name, os.W_OK)}
    return [path for path in paths if policy.access(path) == "read" and not path.is_relative_to(_DEVICES)]


def _clear_mount_points(temporary: Path, paths: list[Path]) -> None:
    """bubblewrap makes them in the temporary folder, where earlier code could have left a link in their place."""
    for name in {path.relative_to(_TMP).parts[0] for path in paths if _TMP in path.parents}:
        if (temporary / name).is_symlink() or (temporary / name).is_file():
            (temporary / name).unlink()
        else:
            shutil.rmtree(temporary / name, ignore_errors=True)
