"""The server, on the official SDK. Nothing of the engine is imported before the handshake is answered."""

import asyncio
import json
import os
import re
import signal
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from accord import __version__
from accord.domain.base import Json
from accord.domain.errors import AccordError, Refused
from accord.mcp.launch import Launcher
from accord.mcp.runs import Runs
from accord.mcp.tools import INSTRUCTIONS, TOOLS

Context = ServerRequestContext[Any, Any]

REASON_CHARS = 4000
FLAGS = (
    "Here -f is files, stdin is context, and a flag such as --max-calls is the argument max_calls. "
    "A flag with no such argument, like --allow, is only for the user to give, on the command line."
)


def serve() -> None:
    if home := os.environ.get("ACCORD_HOME"):
        os.environ["ACCORD_HOME"] = os.path.abspath(os.path.expanduser(home))  # noqa: PTH100, PTH111 (runs change folder)
    # The ledger has all the state, so there is nothing to save; a gentler stop would wait on standard input.
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_DFL)
    asyncio.run(_serve(build()))


def build() -> Server[Any]:
    launcher = Launcher()
    runs = Runs(launcher)

    async def list_tools(_context: Context, _page: object) -> types.ListToolsResult:
        launcher.warm()
        return types.ListToolsResult(tools=[types.Tool(**tool.definition()) for tool in TOOLS.values()])

    async def call_tool(context: Context, call: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if call.name not in TOOLS:
                raise Refused(f"There is no such tool. The tools are {', '.join(TOOLS)}.")
            answer = await runs.answer(
                TOOLS[call.name].given(call.arguments or {}), context.session.report_progress
            )
        except (AccordError, OSError) as error:
            answer = {"status": getattr(error, "status", "abstained"), "reason": str(error)}
        text = answer if isinstance(answer, str) else json.dumps(_for_an_agent(answer), ensure_ascii=False)
        content = types.TextContent(type="text", text=text.encode(errors="replace").decode())
        failed = isinstance(answer, dict) and "run_id" not in answer
        return types.CallToolResult(content=[content], is_error=failed)

    return Server(
        "accord",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _for_an_agent(answer: Json) -> Json:
    """Shorten a long reason, and explain any command-line flag that it names."""
    reason, half = answer.get("reason", ""), REASON_CHARS // 2
    if len(reason) > REASON_CHARS:
        answer = answer | {"reason": f"{reason[:half]} [...] {reason[-half:]}"}
    return answer | {"hint": FLAGS} if re.search(r" (-f|--[a-z]+)\b", reason) else answer
