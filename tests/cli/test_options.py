"""One declaration gives the command line, the Python function and the MCP tool."""

import importlib
import inspect
import subprocess
import sys

import pytest

import accord
from accord.api.options import ReplyOptions
from accord.decide.options import DecideOptions
from accord.domain.options import declared
from accord.mcp.tools import TOOLS
from accord.plan.options import PlanOptions
from accord.review.options import ReviewOptions
from accord.solve.options import SolveOptions
from tests.support.shell import commands

DECLARED = {
    "decide": DecideOptions,
    "plan": PlanOptions,
    "review": ReviewOptions,
    "solve": SolveOptions,
    "reply": ReplyOptions,
}


@pytest.mark.parametrize("name", DECLARED)
def test_each_option_reaches_every_door_that_it_names(name):
    fields = list(declared(DECLARED[name]))
    assert set(inspect.signature(getattr(accord, name)).parameters) == {field.name for field in fields}
    assert {field.name for field in fields if field.option.cli} <= {p.name for p in commands()[name].params}
    assert {field.name for field in fields if field.option.mcp != "no"} <= set(TOOLS[name].model_fields)


def test_no_tool_can_loosen_a_guard():
    guards = {"allow", "redact", "allow_network", "allow_paths", "sandbox", "live", "setup", "fix"}
    assert not guards & {name for tool in TOOLS.values() for name in tool.model_fields}


@pytest.mark.parametrize("name", [name for name in accord.__all__ if name.islower()])
def test_every_argument_of_the_public_api_is_documented(name):
    function = getattr(accord, name)
    assert [
        each for each in inspect.signature(function).parameters if f"{each}: " not in function.__doc__
    ] == []


@pytest.mark.parametrize("name", ["decide", "plan", "review", "solve"])
def test_a_protocols_package_does_not_hide_its_function(name):
    importlib.import_module(f"accord.{name}.start")
    assert inspect.isfunction(getattr(accord, name))


def test_an_unknown_keyword_is_an_error():
    with pytest.raises(TypeError, match="max_costs"):
        accord.decide("Should we ship?", mock=True, max_costs=1)


def test_help_imports_nothing_heavy():
    code = "import sys; from accord.cli.app import build_app; build_app(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"pydantic", "asyncio", "rich", "sqlite3", "cryptography"} & set(loaded.split())
