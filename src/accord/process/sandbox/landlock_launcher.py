"""Confines itself with Landlock, then becomes the command. It runs before every check, so it imports little.

    landlock_launcher.py namespaces|plain online|offline [read:PATH | write:PATH]... -- COMMAND...

The numbers come from linux/landlock.h, sched.h, prctl.h, capability.h and sockios.h.
"""

# ruff: noqa: PTH112, PTH123

import ctypes
import os
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
TRUNCATE, IOCTL_DEV, RESOLVE_UNIX = 1 << 14, 1 << 15, 1 << 16
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE | IOCTL_DEV | RESOLVE_UNIX
CONNECT_TCP, ABSTRACT_SOCKETS_AND_SIGNALS = 1 << 1, 0b11
NEW_MOUNTS, NEW_IPC, NEW_USER, NEW_NETWORK = 0x20000, 0x8000000, 0x10000000, 0x40000000
NO_NEW_PRIVILEGES, CAPABILITIES_V3, SET_INTERFACE_FLAGS = 38, 0x20080522, 0x8914
SIGPIPE, SIGXFSZ = 13, 25
OLDEST_ABI = 3  # before it, any file could be truncated

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes | None) -> int:
    wide = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = getattr(libc, function)(*wide)
    if result < 0:
        raise OSError(ctypes.get_errno(), f"{function}: {os.strerror(ctypes.get_errno())}")
    return result


def packed(size: int, *numbers: int) -> bytes:
    return b"".join(number.to_bytes(size, sys.byteorder) for number in numbers)


def enter_namespaces(offline: bool) -> None:
    user, group = os.getuid(), os.getgid()
    call("unshare", NEW_USER | NEW_MOUNTS | NEW_IPC | (NEW_NETWORK if offline else 0))
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{user} {user} 1"),
        ("gid_map", f"{group} {group} 1"),
    ):
        with open(f"/proc/self/{name}", "wb") as file:
            file.write(text.encode())
    call("mount", b"tmpfs", b"/dev/shm", b"tmpfs", 0, None)
    call("mount", b"devpts", b"/dev/pts", b"devpts", 0, b"newinstance,ptmxmode=0666")
    if offline:
        socket = call("socket", 2, 2, 0)
        call("ioctl", socket, SET_INTERFACE_FLAGS, b"lo".ljust(16, b"\0") + packed(2, 1).ljust(24, b"\0"))
        os.close(socket)


def restrict(rules: list[str], refuse_tcp: bool) -> None:
    abi = call("syscall", CREATE_RULESET, None, 0, 1)
    if abi < OLDEST_ABI:
        raise OSError(0, "Landlock is too old here; it needs Linux 6.2")
    everything = (1 << 15) - 1 | (IOCTL_DEV if abi >= 5 else 0) | (RESOLVE_UNIX if abi >= 9 else 0)
    network = CONNECT_TCP if refuse_tcp and abi >= 4 else 0
    handled = packed(8, everything, network, ABSTRACT_SOCKETS_AND_SIGNALS if abi >= 6 else 0)
    ruleset = call("syscall", CREATE_RULESET, handled, len(handled), 0)
    for access, _, path in (rule.partition(":") for rule in rules):
        try:
            handle = os.open(path, os.O_PATH)
        except OSError:
            continue
        rights = everything if access == "write" else EXECUTE | READ_FILE | READ_DIR
        rights &= everything if os.path.isdir(path) else FILE_RIGHTS
        call("syscall", ADD_RULE, ruleset, 1, packed(8, rights) + packed(4, handle), 0)
        os.close(handle)
    call("prctl", NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    call("capset", packed(4, CAPABILITIES_V3, 0), bytes(24))
    call("syscall", RESTRICT_SELF, ruleset, 0)


def main(mode: str, network: str, *rest: str) -> None:
    end, offline = rest.index("--"), network == "offline"
    if mode == "namespaces":
        enter_namespaces(offline)
    restrict(list(rest[:end]), refuse_tcp=offline and mode != "namespaces")
    for number in (SIGPIPE, SIGXFSZ):  # Python ignores these, and the command would inherit that
        libc.signal(number, None)
    os.execv(rest[end + 1], rest[end + 1 :])


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        print(f"landlock: {error.strerror}", file=sys.stderr)
        sys.exit(126)
