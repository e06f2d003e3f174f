"""Confinement on macOS, by `sandbox-exec`. In a profile, the last rule that matches decides."""

from accord.process.sandbox.policy import Policy

PROGRAM = "/usr/bin/sandbox-exec"

# Chromium does not start under a profile that denies by default. So this one names the ways out: the keychain,
# the clipboard, and the services that would start a program outside the sandbox.
_BASE = """\
(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper")
  (regex #"^/dev/(fd/|ttys)[0-9]+$"))
(deny appleevent-send lsopen job-creation)
(deny signal)
(allow signal (target same-sandbox))
(deny mach-lookup (global-name "com.apple.SecurityServer" "com.apple.securityd.xpc" "com.apple.pasteboard.1"))
(deny network-outbound)
(allow network-outbound (remote ip "localhost:*"))"""
_ONLINE = """\
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.SecurityServer"))"""  # which checks certificates too
_RULES = {
    "none": "(deny file-read-data file-write* {0})",
    "read": "(allow file-read-data {0})\n(deny file-write* {0})",
    "write": "(allow file-read-data file-write* network-outbound {0})",
}


def command(policy: Policy, *, network: bool) -> list[str]:
    """Paths go in as parameters, so that no name can be read as part of the profile."""
    profile, parameters = [_BASE, *[_ONLINE] * network], []
    for number, (path, access) in enumerate(policy.changes()):
        profile.append(_RULES[access].format(f'(subpath (param "P{number}"))'))
        parameters.append(f"-DP{number}={path}")
    return [PROGRAM, "-p", "\n".join(profile), *parameters, "--"]
