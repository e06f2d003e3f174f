"""Where toolchains, their caches and their settings lie, so that the rest of the home folder can be hidden."""

import contextlib
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from accord.screening.secrets import redact

# From the home folder. Programs on PATH are found wherever they are; these are what shims and launchers lead to.
INSTALLED = """
    .pyenv .nvm .rustup .asdf .volta .sdkman/candidates .rbenv .rvm .bun/bin .deno/bin .jenv .goenv .nodenv .fnm
    .virtualenvs .conda/envs miniconda3 miniforge3 anaconda3 .local/lib .local/pipx/venvs .local/share/pipx/venvs
    .local/share/uv/python .local/share/uv/tools .local/share/mise .local/share/fnm .local/share/virtualenvs
    .local/share/pypoetry/venv .local/share/pnpm/global .local/share/pnpm/.tools .cache/node/corepack
    .cache/ms-playwright .cache/puppeteer .cache/Cypress Library/Python Library/Java Library/pnpm/global
    Library/pnpm/.tools Library/Caches/ms-playwright
""".split()  # noqa: SIM905
# Variables that name a toolchain, or a list of places that one reads.
POINTING = """
    PYENV_ROOT NVM_DIR RUSTUP_HOME ASDF_DIR ASDF_DATA_DIR VOLTA_HOME MISE_DATA_DIR GOROOT JAVA_HOME MAVEN_HOME
    GRADLE_HOME ANDROID_HOME VIRTUAL_ENV CONDA_PREFIX UV_PYTHON_INSTALL_DIR COREPACK_HOME PLAYWRIGHT_BROWSERS_PATH
    PYTHONPATH NODE_PATH LD_LIBRARY_PATH SSL_CERT_FILE SSL_CERT_DIR REQUESTS_CA_BUNDLE CURL_CA_BUNDLE PIP_CERT
    NODE_EXTRA_CA_CERTS
""".split()  # noqa: SIM905
# They name mirrors and versions, and often hold a password too.
SETTINGS = """
    .npmrc .yarnrc .yarnrc.yml .config/pnpm/rc .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .config/go/env
    .config/pypoetry/config.toml .m2/settings.xml .m2/toolchains.xml .python-version .tool-versions .nvmrc
    .config/mise/config.toml .editorconfig
""".split()  # noqa: SIM905
# Without these, a package manager waits for a network that is not there, though its cache would do.
OFFLINE = {
    "UV_OFFLINE": "1",
    "CARGO_NET_OFFLINE": "true",
    "GOPROXY": "off",
    "npm_config_offline": "true",
    "PIP_RETRIES": "0",
    "MAVEN_ARGS": "--offline",
}

_XDG = {".cache": "XDG_CACHE_HOME", ".config": "XDG_CONFIG_HOME", ".local/share": "XDG_DATA_HOME"}
_SECRET_NAME = r"[\w.-]*(?:auth|token|pass(?:word|wd|phrase)|secret|key)[\w.-]*"
_SECRET_PARTS = re.compile(
    rf"""(?ims)<(servers|{_SECRET_NAME})>.*?</\1>|^[^=<\n]*?{_SECRET_NAME}["']? *[=: ][^\n]*|(?<=://)[^/@\s]+@"""
)


@dataclass(frozen=True)
class Cache:
    """A folder that a tool must be able to write to.

    Attributes:
        usual: Its place below the home folder, on Linux and then on macOS if that differs.
        variable: What moves it.
        marks: A project that has a file of one of these names uses it.
        whole: A pattern for the folders in it that never change once they are written.
        settings: The settings files in it.
        credentials: The files in it that hold nothing else.
    """

    usual: tuple[str, ...]
    variable: str = ""
    marks: tuple[str, ...] = ()
    whole: str = ""
    settings: tuple[str, ...] = ()
    credentials: tuple[str, ...] = ()

    def find(self, env: Mapping[str, str], home: Path) -> tuple[str, Path]:
        """Its usual place on this system, and where the user has it, if anywhere."""
        usual = next((name for name in self.usual if place_of(name, env, home).is_dir()), self.usual[0])
        if os.path.isabs(named := env.get(self.variable, "")):  # noqa: PTH117
            return usual, Path(named)
        if self.variable == "GOMODCACHE" and env.get("GOPATH"):
            return usual, Path(env["GOPATH"].partition(os.pathsep)[0], "pkg/mod")
        return usual, place_of(usual, env, home)


_PYTHON = ("pyproject.toml", "requirements.txt", "setup.py")
_GRADLE = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
CACHES = (
    Cache((".cache/uv",), "UV_CACHE_DIR", _PYTHON, r"environments-v\d+/[^/]+|sdists-v\d+/.*/src"),
    Cache((".cache/pip", "Library/Caches/pip"), "PIP_CACHE_DIR"),
    Cache((".cache/pypoetry/artifacts", "Library/Caches/pypoetry/artifacts"), "", ("poetry.lock",)),
    Cache((".cache/pypoetry/cache", "Library/Caches/pypoetry/cache")),
    Cache((".npm",), "npm_config_cache", credentials=("_logs",)),
    Cache((".local/share/pnpm/store", "Library/pnpm/store"), "npm_config_store_dir"),
    Cache((".cache/pnpm", "Library/Caches/pnpm")),
    Cache((".cache/yarn", "Library/Caches/Yarn"), "YARN_CACHE_FOLDER"),
    Cache((".yarn/berry",), "", ("yarn.lock",)),
    Cache(
        (".cargo",),
        "CARGO_HOME",
        ("Cargo.toml",),
        r"bin|registry/src/[^/]+/[^/]+|git/db/[^/]+|git/checkouts/[^/]+/[^/]+",
        settings=("config.toml", "config"),
        credentials=("credentials.toml", "credentials"),
    ),
    Cache(("go/pkg/mod",), "GOMODCACHE", ("go.mod",), r".*[^/]@v[^/]+|cache/vcs/[^/]+"),
    Cache((".cache/go-build", "Library/Caches/go-build"), "GOCACHE", ("go.mod",)),
    Cache((".m2/repository",), "", ("pom.xml",)),
    Cache((".m2/wrapper",), "", ("pom.xml",), r"dists/[^/]+"),
    Cache(
        (".gradle",),
        "GRADLE_USER_HOME",
        _GRADLE,
        r"wrapper/dists/[^/]+/[^/]+/[^/]+|jdks/[^/]+|caches/modules-2/files-[^/]+/[^/]+/[^/]+/[^/]+",
        settings=("gradle.properties",),
        credentials=("daemon", "init.d", "init.gradle", "init.gradle.kts"),
    ),
)


def place_of(name: str, env: Mapping[str, str], home: Path) -> Path:
    for usual, variable in _XDG.items():
        if name.startswith(f"{usual}/") and env.get(variable):
            return Path(env[variable], name.removeprefix(f"{usual}/"))
    return home / name


def without_credentials(settings: str) -> str:
    return redact(_SECRET_PARTS.sub("", settings))


def needed_by(program: Path) -> Iterator[Path]:
    """A program, and the installation of each file that its links and its `#!` line lead to."""
    for _ in range(8):
        yield installation(program.parent) or program
        try:
            if program.is_symlink():
                program = Path(os.path.normpath(program.parent.resolve() / program.readlink()))
            elif interpreter := _interpreter(program):
                program = interpreter
            else:
                return
        except OSError:
            return


def base_of(venv: Path) -> Path | None:
    """The Python that a virtual environment was made from."""
    with contextlib.suppress(OSError):
        if home := re.search(rb"(?m)^home *= *(/.*)$", (venv / "pyvenv.cfg").read_bytes()):
            return Path(os.fsdecode(home[1].strip()))
    return None


def installation(folder: Path) -> Path | None:
    """The environment, package or prefix that a folder of programs belongs to.

    Many tools keep a `bin` beside their login, as in ~/.docker, so that name alone is not enough.
    """
    if "node_modules" in folder.parts:
        return Path(*folder.parts[: folder.parts.index("node_modules") + 1])
    top = folder.parent
    if folder.name != "bin" or top.name == ".local" or os.path.lexists(top / ".git"):
        return None
    return top if any(os.path.lexists(top / mark) for mark in ("lib", "libexec", "pyvenv.cfg")) else None


def _interpreter(script: Path) -> Path | None:
    with contextlib.suppress(OSError):
        if script.is_file():
            with script.open("rb") as file:
                line = file.readline(500)
            if line.startswith(b"#!/"):
                return Path(os.fsdecode(line[2:].split()[0]))
    return None
