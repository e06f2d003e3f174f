"""Why no patch could make a failing baseline pass, found before any model is paid and worded with its cure."""

import contextlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from accord.checks.dependencies import required_by
from accord.checks.running import Site
from accord.domain.checks import CheckRun
from accord.domain.grants import Grants
from accord.inputs.text import as_text

_OFFLINE = re.compile(
    r"Network is unreachable|Temporary failure in name resolution|Name or service not known|nodename nor servname"
    r"|Could not resolve host|EAI_AGAIN|ENETUNREACH|ENOTCACHED|getaddrinfo ENOTFOUND|UnknownHostException"
    r"|GOPROXY=off|ERR_PNPM_NO_OFFLINE\w+|[Nn]etwork (?:connectivity is|was) disabled|in offline mode"
    r"|--offline was specified|offline mode \(|dial (?:tcp|udp).*network is unreachable"
)
_REFUSED = re.compile(r"(?i)connection ?refused|ECONNREFUSED|could(n't| not) connect|connect call failed")
_NO_TCP = re.compile(
    r"(?is)connect.{0,2000}?(permission denied|EACCES)|could not connect to the gradle daemon"
)
_DENIED = re.compile(r"(?i)read-only|permission denied|not permitted|EACCES|EROFS")
_MISSING = re.compile(
    r"(?i)no such file|ENOENT|not ?found|can(not|'t) (open|find|read)|not exist|(exists|is_?file|is_?dir)\b"
)
_PATH = re.compile(r"""(?<=['"])(?:~|\.\.)?/[^'"\n]+(?=['"])|(?<![\w./~-])(?:~|\.\.)?/[^\s'"`:;,()<>|&]+""")
_NO_MODULE = re.compile(r"No module named '(\w+)'|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)")
_NO_METADATA = re.compile(r"No package metadata was found for ([\w.-]+)")
_MANIFESTS = re.compile(r"pyproject\.toml|requirements.*\.txt|package\.json")


class Obstacles:
    """The output only says where to look. A path or a port counts if it is really there, outside the sandbox."""

    def __init__(self, site: Site, grants: Grants, run: CheckRun) -> None:
        self._site, self._grants, self._run, self._policy = site, grants, run, site.sandbox.policy
        self._commands = " ".join([site.check.setup, *site.check.commands])
        # A test that passes may print any error, so where the runner tells failures apart, only those are read.
        details = list(filter(None, run.tests.failing.values()))
        self._said = "\n".join(details if details and not run.codes else [run.output, *details])
        modules = _NO_MODULE.findall("\n".join([run.output, *details]))
        self._missing = [python or node for python, node in dict.fromkeys(modules)]

    def first(self) -> str:
        if self._grants.sandbox and (cause := self._hidden_path() or self._closed_network()):
            return f"The check fails on your code as it is, because {cause}"
        if self._run.fault:
            return f"The check `{self._site.check.shown}` cannot start: {self._run.fault.rstrip('. ')}."
        if (found := _NO_METADATA.search(self._said)) and not self._run.tests.passed:
            return (
                f"The check cannot import the project: `{found[1]}` is not installed. Activate the environment that "
                'it is installed in, or pass --setup "pip install -e ."'
            )
        return next(filter(None, map(self._cannot_import, self._missing)), "")

    def _hidden_path(self) -> str:
        for path, denied in self._paths_named():
            real = Path(os.path.realpath(path))
            if real.is_relative_to(self._site.environment.root):
                if real.exists() and self._policy.access(real) == "none":
                    return f"it uses {real}, and the sandbox hides the original tree. Use a relative path."
            elif self._site.sandbox.is_closed(real) or real.parts[1:2] in (("proc",), ("sys",), ("dev",), ()):
                continue
            elif self._is_kept_out(real) and not self._site.sandbox.made(path):
                return f"it uses {path}, which the sandbox hides. {_allow(path)}"
            elif denied and (place := self._writable_only_outside(real)):
                return f"it writes to {path}, which the sandbox forbids. {_allow(place)}"
        return ""

    def _is_kept_out(self, real: Path) -> bool:
        if not os.path.exists(real) or real in self._policy.rules:  # noqa: PTH110 (it never raises)
            return False
        access = self._policy.access(real)
        return access == "none" or (access == "read" and real.is_socket())

    def _writable_only_outside(self, real: Path) -> Path | None:
        place = next(place for place in (real, *real.parents) if os.path.exists(place))  # noqa: PTH110
        # A shell starts its complaints with its own name.
        program = place.is_file() and os.access(place, os.X_OK)
        allowed = self._policy.access(place) == "write" or place == place.parent or program
        return place if os.access(place, os.W_OK) and not allowed else None

    def _paths_named(self) -> Iterator[tuple[Path, bool]]:
        """Each with whether it was refused, as opposed to missing."""
        commands = self._site.environment.moves.in_text(self._commands).replace("$HOME", "~")
        lines = [line for line in self._said.splitlines() if _DENIED.search(line) or _MISSING.search(line)]
        original = self._site.environment.root / self._site.check.folder
        lines = [line for line in lines if not line.lstrip().startswith(('File "', "at "))]
        for line in lines if self._run.tests else (*lines, commands):
            for name in _PATH.findall(line):
                path = Path(os.path.normpath(original / os.path.expanduser(name)))  # noqa: PTH111
                if not (name.startswith("..") and path.is_relative_to(self._site.environment.root)):
                    yield path, bool(_DENIED.search(line))
        yield from ((path, False) for path in self._editable_elsewhere())

    def _editable_elsewhere(self) -> Iterator[Path]:
        """The folder of a package that did not import, where it is installed from outside the project."""
        path = self._site.environment.variables(self._site.check.folder)["PATH"].split(os.pathsep)
        for name in self._missing:
            pattern = f"lib/*/site-packages/{name}-*.dist-info/direct_url.json"
            for record in (record for folder in path for record in Path(folder).parent.glob(pattern)):
                with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
                    if (origin := json.loads(record.read_bytes()))["dir_info"]["editable"]:
                        yield Path(unquote(urlsplit(origin["url"]).path))

    def _closed_network(self) -> str:
        if self._grants.network or (self._site.check.setup_online and "setup command" in self._run.fault):
            return ""
        cure = "To let it through, add --allow-network."
        if found := _OFFLINE.search(self._said):
            return f'it needs the network, which the sandbox closes ("{found[0][:100]}"). {cure}'
        if self._run.sandbox == "landlock" and (_NO_TCP.search(self._said)):
            return f"it opens a connection, and this machine's sandbox has no loopback of its own. {cure}"
        if _REFUSED.search(self._said) and (port := self._service()):
            return (
                f"it uses the service on port {port} of this machine, which the sandbox cannot reach. {cure}"
            )
        return ""

    def _service(self) -> int | None:
        """A port that something listens on here, and that the output, the settings or the project names."""
        import psutil

        try:
            ports = {
                each.laddr[1]
                for each in psutil.net_connections("tcp")
                if each.status == "LISTEN" and each.laddr
            }
        except psutil.Error:
            return None
        environment = self._site.environment
        settings = "\n".join([self._said, self._commands, *os.environ.values(), *environment.secret_texts()])
        named = set(re.findall(r"(?<![\w.])\d{4,5}\b", settings))
        likely = sorted(port for port in ports if port > 1024)
        return next((port for port in likely if str(port) in named), None) or environment.first_named(likely)

    def _cannot_import(self, name: str) -> str:
        """A module that the project neither holds nor declares may be the one that the task is to write."""
        environment, check = self._site.environment, self._site.check
        files = set(environment.files)
        for file in (
            file for file in environment.files if f"/{file}".endswith((f"/{name}/__init__.py", f"/{name}.py"))
        ):
            folder = Path(file.removesuffix("/__init__.py")).parent
            if str(folder / "__init__.py") not in files:
                cure = (
                    f"PYTHONPATH={shlex.quote(os.path.relpath(folder, check.folder or '.'))} {check.command}"
                )
                return (
                    f"The check cannot import the project: Python does not find `{name}`. Activate the environment "
                    f"that it is installed in, or pass --check {shlex.quote(cure)}"
                )
        if not self._run.tests.passed and (manifest := self._declaring(name)):
            return (
                f"The check cannot import the project: `{name}`, which {manifest} asks for, is not installed. "
                "Install the dependencies, activate their environment, or give a --setup command that installs them."
            )
        return ""

    def _declaring(self, module: str) -> str:
        """The manifest that requires the package of this module."""
        environment, name = self._site.environment, module.lower().replace("_", "-")
        for path in (path for path in environment.files if _MANIFESTS.fullmatch(path.rpartition("/")[2])):
            text = as_text(file.read_bytes()) if (file := environment.root / path).is_file() else ""
            if {name, f"py{name}", f"python-{name}"} & required_by(path, text):
                return path
        return ""


def _allow(path: Path) -> str:
    return f"To let it through, add --allow-path {shlex.quote(str(path))}"
