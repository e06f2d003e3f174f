"""The sandbox around one copy: what is hidden, what is shown, and a private home with the user's toolchains."""

import contextlib
import os
import pwd
import secrets
import threading
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from accord.checks import toolchains
from accord.checks.shadows import shadow, unused_wheels
from accord.checks.toolchains import Cache, installation, needed_by, place_of, without_credentials
from accord.config.home import cache_dir, config_dir, data_dir
from accord.domain.grants import Grants
from accord.inputs.text import as_text
from accord.process.git import git
from accord.process.sandbox import UNCONFINED, back_end
from accord.process.sandbox.policy import Policy
from accord.process.scratch import discard
from accord.screening.masking import is_secret_variable

# Other people's files, other programs' files, and the sockets of services.
_PRIVATE = ("/home", "/root", "/Users", "/mnt/c/Users", "/tmp", "/var/tmp", "/run", "/private/var/folders")
_ALWAYS = ("/home/linuxbrew/.linuxbrew", "/run/current-system", "/etc/resolv.conf")
_ELSEWHERE = ("XDG_", "SSH_AUTH_SOCK", "DBUS_", "ACCORD_HOME", "ACCORD_SANDBOX")


class Sandbox:
    """Building one, `reset` and `command` all block. What tools add to their caches lasts until `close`.

    Args:
        folder: An empty folder for its own files.
        root: The user's tree.
        history: Where its repository lies, if elsewhere.
        own: The copy, and what else code may write.
        readable: What the copy needs from Accord's own folders.
        project_files: The project's own, whose names tell what tools it uses.
        neighbours: Links beside the copy, to granted paths that lie beside the user's tree.
    """

    def __init__(
        self,
        folder: Path,
        grants: Grants,
        *,
        root: Path,
        history: Path,
        own: Iterable[Path],
        readable: Iterable[Path],
        project_files: Collection[str],
        neighbours: Iterable[Path] = (),
    ) -> None:
        self._back_end, self._folder, self._grants = back_end(grants), folder, grants
        self.name = self._back_end.name
        self.user_home, self.home, self.policy = (
            Path.home(),
            folder / "now/run/home",
            Policy(folder / "now/tmp"),
        )
        self._closed = [
            Path(os.path.realpath(path)) for path in (root, history, config_dir(), data_dir(), cache_dir())
        ]
        self._in_home: dict[str, Path | str] = {}  # what each name links to, or the text of its file
        self._root, self._project_files = root, project_files
        self._variables: dict[str, str] = {}
        self._short_tmp = Path("/tmp", f"accord-{secrets.token_hex(4)}")
        if self.name == UNCONFINED:
            return
        self._hide()
        self._show_tools()
        for path in readable:
            self.policy.set(path, "read")
        for path in (*own, self.home.parent, self.policy.temporary):
            self.policy.set(path, "write")
        for path in map(Path, grants.paths):
            self._grant(path)
        for link in neighbours:
            self.policy.follow(link)

    def reset(self) -> None:
        """Start an empty temporary folder and a new home, so that no check passes on what an earlier one left."""
        if (used := self.policy.temporary.parent).exists():
            # On a busy disk, deleting even a few folders takes longer than starting the sandbox.
            old = used.rename(used.with_name(f"old-{secrets.token_hex(4)}"))
            threading.Thread(target=discard, args=(old,)).start()
        self.home.mkdir(parents=True)
        self.policy.temporary.mkdir()
        for name, content in sorted(self._in_home.items()):
            if any(str(parent) in self._in_home for parent in Path(name).parents):
                continue
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                (self.home / name).symlink_to(content)
            else:
                (self.home / name).write_text(content)

    def show_programs_in(self, command: str) -> None:
        """A command may name an environment that is not on PATH, as `~/envs/app/bin/pytest` does."""
        for word in command.replace("$HOME", "~").split():
            program = Path(os.path.expanduser(word.strip("\"'")))  # noqa: PTH111 (it raises for an unknown user)
            if program.is_absolute() and installation(program.parent):
                self.show_installations(program)

    def show_installations(self, program: Path) -> None:
        """A checkout may have chosen this program, so no lone file that it leads to is shown."""
        base = toolchains.base_of(program.parent.parent)
        needed = [*needed_by(program), *(needed_by(base / "python3") if base else ())]
        self._show(*(path for path in needed if installation(path / "bin") == path))

    def command(self, script: str, *, network: bool) -> list[str]:
        return [*self._back_end.command(self.policy, network=self._online(network)), "/bin/sh", "-c", script]

    def environment(self, env: Mapping[str, str], *, network: bool) -> dict[str, str]:
        if self.name == UNCONFINED:
            return dict(env)
        inside = {name: value for name, value in env.items() if not name.startswith(_ELSEWHERE)}
        if not (self._grants.secrets or network):  # a setup command that has the network is the user's own
            inside = {name: value for name, value in inside.items() if not is_secret_variable(name)}
        home = self.user_home if self.policy.access(self.user_home.resolve()) == "write" else self.home
        temporary = self._temporary()
        inside |= self._variables | {"HOME": str(home)} | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), temporary)
        # Java takes neither folder from the usual variables.
        java = f'-Duser.home="{home}" -Djava.io.tmpdir={temporary} {env.get("JAVA_TOOL_OPTIONS", "")}'
        return (
            inside
            | {"JAVA_TOOL_OPTIONS": java.strip()}
            | ({} if self._online(network) else toolchains.OFFLINE)
        )

    def made(self, path: Path) -> bool:
        """Whether the last command made a file of its own by this name."""
        private = {self.user_home: self.home, Path("/tmp"): self.policy.temporary}
        inside = (
            own / path.relative_to(place) for place, own in private.items() if path.is_relative_to(place)
        )
        return any(map(os.path.isfile, inside))

    def close(self) -> None:
        self._short_tmp.unlink(missing_ok=True)

    def _online(self, network: bool) -> bool:
        return network or self._grants.network

    def _temporary(self) -> str:
        """A short name, since the path of a Unix socket may have only about 100 bytes."""
        if self.name == "bubblewrap" and self.policy.access(Path("/tmp").resolve()) == "none":
            return "/tmp"
        with contextlib.suppress(OSError):
            self._short_tmp.symlink_to(self.policy.temporary)
        return str(self._short_tmp if self._short_tmp.is_symlink() else self.policy.temporary)

    def _hide(self) -> None:
        places = [*_PRIVATE, str(self.user_home), *map(str, self._closed)]
        places += [os.environ.get(name, "") for name in ("TMPDIR", "XDG_RUNTIME_DIR")]
        places += [os.environ.get(f"XDG_{name}_HOME", "") for name in ("CONFIG", "DATA", "STATE", "CACHE")]
        with contextlib.suppress(KeyError):
            places.append(pwd.getpwuid(os.getuid()).pw_dir)
        for place in map(Path, places):
            # A service's account may have a home such as / or /bin, which no program can do without.
            if place.is_absolute() and not Path("/bin/sh").resolve().is_relative_to(os.path.realpath(place)):
                self.policy.rules[Path(os.path.realpath(place))] = "none"

    def _show_tools(self) -> None:
        """The user's toolchains, with their caches and settings."""
        file_names = {path.rpartition("/")[2] for path in self._project_files}
        self._show_toolchains()
        for number, cache in enumerate(toolchains.CACHES):
            self._show_cache(
                cache, self._folder / f"caches/{number}", not set(cache.marks).isdisjoint(file_names)
            )
        for name in toolchains.SETTINGS:
            self._show_settings(name)
        self._in_home[".gitconfig"] = _git_settings()

    def _show_toolchains(self) -> None:
        for name in toolchains.INSTALLED:
            if (place := place_of(name, os.environ, self.user_home)).exists():
                self._show(place)
                self._in_home[name] = place
        named = [part for name in toolchains.POINTING for part in os.environ.get(name, "").split(os.pathsep)]
        self._show(*map(Path, (*_ALWAYS, *named)))
        for folder in filter(Path.is_absolute, map(Path, os.get_exec_path())):
            for program in self._leading_elsewhere(folder):
                self._show(*needed_by(program))
            self._show(installation(folder) or folder, folder)
            if os.path.lexists(folder.parent / "pyvenv.cfg"):
                self.show_installations(folder / "python")

    def _leading_elsewhere(self, folder: Path) -> list[Path]:
        """The programs in one of the user's own folders on PATH, which may belong to other installations."""
        real = Path(os.path.realpath(folder))
        own = self.policy.access(real) == "none" and not (self.is_closed(real) or real.is_relative_to("/mnt"))
        with contextlib.suppress(OSError):
            if own and not installation(folder):
                return [file for file in folder.iterdir() if file.is_file() and os.access(file, os.X_OK)]
        return []

    def _show(self, *paths: Path) -> None:
        """Let these be read, unless one is a hidden folder itself, or a part of the user's tree or of Accord's."""
        for path in dict.fromkeys(paths):
            real = Path(os.path.realpath(path))
            if not (path.is_absolute() and os.path.lexists(real)) or self.is_closed(real):
                continue
            self.policy.follow(path)
            if self.policy.access(real) == "none" and real not in self.policy.rules:
                self.policy.rules[real] = "read"
                self._link_in_home(path)

    def is_closed(self, real: Path) -> bool:
        """Whether it is a part of the user's tree or of Accord's own folders."""
        return any(real.is_relative_to(closed) for closed in self._closed)

    def _link_in_home(self, path: Path) -> None:
        if self.user_home in path.parents:
            self._in_home[str(path.relative_to(self.user_home))] = path

    def _show_cache(self, cache: Cache, layer: Path, used: bool) -> None:
        """Changes go to `layer`. Without overlays, only a cache that the project uses is worth making warm."""
        usual, place = cache.find(os.environ, self.user_home)
        real, files = Path(os.path.realpath(place)), layer / "files"
        files.mkdir(parents=True)
        warm = real.is_dir() and real not in self.policy.rules and not self.is_closed(real)
        overlaid = warm and self._back_end.overlays and os.access(real, os.W_OK)
        private = [
            name for name in (*cache.settings, *cache.credentials) if warm and os.path.lexists(real / name)
        ]
        if overlaid:
            (layer / "work").mkdir()
            self.policy.set(place, "read")
            self.policy.layers[real] = layer
        else:
            self.policy.set(files, "write")
            if warm and used:
                self.policy.set(place, "read")
                unused = (
                    unused_wheels(real, self._python_manifests())
                    if cache.variable == "UV_CACHE_DIR"
                    else set()
                )
                shadow(real, files, cache.whole, {*private, *unused})
        for name in private:
            text = self._shown_of(real / name) if name in cache.settings else None
            if not overlaid or (real / name).is_dir():
                self.policy.set(real / name, "read" if text == _text(real / name) else "none")
            if not (real / name).is_dir():
                (files / name).write_text(text or "")
        self._in_home[usual] = place if overlaid else files
        if cache.variable:
            self._variables[cache.variable] = str(self._in_home[usual])

    def _python_manifests(self) -> str:
        endings = ("pyproject.toml", "uv.lock", "requirements.txt")
        named = (path for path in self._project_files if path.endswith(endings))
        return "\n".join(_text(self._root / path) for path in named)

    def _show_settings(self, name: str) -> None:
        if os.path.isfile(file := place_of(name, os.environ, self.user_home)):  # noqa: PTH113
            self._in_home[name] = text = self._shown_of(file)
            if text == _text(file):  # tools also look for these in the folders above the copy
                self.policy.set(file, "read")

    def _shown_of(self, settings: Path) -> str:
        granted = any(settings.resolve().is_relative_to(Path(path).resolve()) for path in self._grants.paths)
        return _text(settings) if granted else without_credentials(_text(settings))

    def _grant(self, path: Path) -> None:
        real = path.resolve()
        self.policy.layers = {
            cache: to for cache, to in self.policy.layers.items() if not cache.is_relative_to(real)
        }
        for inner, access in list(self.policy.rules.items()):
            if access == "read" and inner.is_relative_to(real) and not self.is_closed(inner):
                del self.policy.rules[inner]
        self.policy.set(path, "write")
        self._link_in_home(path)


def _git_settings() -> str:
    """Test suites that make repositories need a name to commit under, and count on the user's first branch."""
    branch = as_text(git(Path("/"), "config", "--default=master", "init.defaultBranch", ok=(0, 128))).strip()
    return f"[user]\nname = Accord\nemail = accord@localhost\n[init]\ndefaultBranch = {branch or 'master'}\n"


def _text(file: Path) -> str:
    try:
        return as_text(file.read_bytes())
    except OSError:
        return ""
