"""Every test runs with a scrubbed environment and a scratch home, so none can find a login or a live provider."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the processes that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

TOOLS = ("git", "node", "npm", "make", "chromium")

# `scripts/test --quick` leaves these out, with each test that is marked `slow`: they start many processes.
SLOW = (
    *("agents/", "faults/", "hosts/", "manual/", "packaging/", "spacebase/"),
    *("batch/test_batch", "cli/test_decide", "mcp/test_host_worker", "mcp/test_mcp_runs"),
    *("checks/test_installs", "checks/test_running", "checks/test_sandbox", "process/test_run_process"),
    *("reports/test_browser", "review/test_review_agents", "workers/test_local"),
    *(
        "solve/test_cheats",
        "solve/test_cross_check",
        "solve/test_honest",
        "solve/test_passes",
        "solve/test_stops",
    ),
)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def outer_environment():
    """The environment before scrubbing, for the few tests that install a package or download a model."""
    return OUTER


OUTER = dict(os.environ)


@pytest.fixture(scope="session")
def tools_folder(tmp_path_factory):
    """Links to the programs that tests use, so that an agent CLI installed beside them is not found."""
    folder = tmp_path_factory.mktemp("tools")
    for name in TOOLS:
        if found := shutil.which(name, path=OUTER["PATH"]):
            (folder / name).symlink_to(found)
    return folder


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tools_folder, monkeypatch):
    """Accord's home for this test. The working folder is a new, empty one."""
    scratch = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if not name.startswith("PYTEST_") or name == "PYTEST_ADDOPTS":
            monkeypatch.delenv(name)
    path = os.pathsep.join([str(Path(sys.executable).parent), str(tools_folder), "/usr/bin", "/bin"])
    # Port 1 is closed, so discovery cannot meet an Ollama that the developer has running.
    scrubbed = {"HOME": scratch, "ACCORD_HOME": scratch / "accord", "OLLAMA_HOST": "127.0.0.1:1"}
    for name, value in {**scrubbed, "PATH": path, "LANG": "C.UTF-8", "ACCORD_DEBUG": 1}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    return scratch / "accord"
