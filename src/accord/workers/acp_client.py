"""Accord's side of one Agent Client Protocol session: it answers permission requests and collects the reply."""

import asyncio
import os
from pathlib import Path
from typing import Any

from acp import schema

from accord.domain.workers import Access, Call, Usage, WorkerError
from accord.workers.agent_activity import doing

# The protocol's kinds of tool. No seat may `execute` or `fetch`, since nothing would confine the command.
_READING = {"think", "read", "search"}
_EDITING = {"edit", "delete", "move"}
ALLOWED: dict[Access, set[str]] = {"text": {"think"}, "read": _READING, "write": _READING | _EDITING}
_VERBS = {
    "read": "reading",
    "search": "searching",
    "execute": "running",
    **dict.fromkeys(_EDITING, "editing"),
}
_PATH_ARGUMENTS = ("path", "file_path", "filePath", "filepath", "absolute_path", "dir_path")

ToolEvent = schema.ToolCallUpdate | schema.ToolCallStart | schema.ToolCallProgress


class _Tool:
    """One tool call. Each message about it holds only the fields that changed."""

    def __init__(self) -> None:
        self.kind, self.title = "other", ""
        self.paths: list[str] = []
        self.asked = False

    def update(self, event: ToolEvent) -> None:
        self.kind, self.title = event.kind or self.kind, event.title or self.title
        arguments = event.raw_input if isinstance(event.raw_input, dict) else {}
        named = [
            *(location.path for location in event.locations or ()),
            *(part.path for part in event.content or () if isinstance(part, schema.FileEditToolCallContent)),
            *(arguments.get(name) for name in _PATH_ARGUMENTS),
        ]
        self.paths += [path for path in named if path and isinstance(path, str)]


class SeatClient:
    """`stop` is set to the reason when the call must end before the agent has."""

    def __init__(self, call: Call, folder: Path) -> None:
        self.reply: list[str] = []
        self.usage = Usage()
        self.stop: asyncio.Future[WorkerError] = asyncio.get_running_loop().create_future()
        self._call, self._folder = call, folder.resolve()
        self._tools: dict[str, _Tool] = {}

    async def request_permission(
        self,
        session_id: str,
        tool_call: schema.ToolCallUpdate,
        options: list[schema.PermissionOption],
        **_: Any,
    ) -> schema.RequestPermissionResponse:
        tool = self._tool(tool_call)
        tool.asked = True
        # Never "always": an agent would store that answer, and give it in the user's own sessions.
        wanted = "allow_once" if self._allows(tool) else "reject_once"
        for option in options:
            if option.kind == wanted:
                chosen = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return schema.RequestPermissionResponse(outcome=chosen)
        return schema.RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))

    async def session_update(self, session_id: str, update: object, **_: Any) -> None:
        match update:
            case schema.AgentMessageChunk(content=schema.TextContentBlock(text=text)):
                self.reply.append(text)
                self._call.on_activity("")
            case schema.AgentThoughtChunk():
                self._call.on_activity("")
            case schema.ToolCallStart() | schema.ToolCallProgress():
                self._follow(update)
            case schema.UsageUpdate():
                self._count(update)

    def _follow(self, event: schema.ToolCallStart | schema.ToolCallProgress) -> None:
        tool = self._tool(event)
        verb, target = _VERBS.get(tool.kind, "using"), tool.paths[0] if tool.paths else tool.title
        self._call.on_activity(doing(verb, tool.title if tool.kind == "execute" else target, self._folder))
        if event.status == "completed" and not tool.asked and self._oversteps(tool):
            words = f"The agent went on {doing(verb, target, self._folder)} without asking"
            cure = "Set it to ask before it edits, fetches or runs anything, or switch those tools off"
            self._end(WorkerError("unavailable", f"{words}, which this seat does not allow. {cure}"))

    def _count(self, update: schema.UsageUpdate) -> None:
        """The cost is the session's total so far. The engine ends the call when the cap is reached."""
        if update.cost and update.cost.currency == "USD":
            if (more := update.cost.amount - (self.usage.cost_usd or 0)) > 0:
                self._call.meter.charge(Usage(cost_usd=more))
            self.usage.cost_usd = update.cost.amount

    def _tool(self, event: ToolEvent) -> _Tool:
        if event.tool_call_id not in self._tools:
            self.reply.clear()  # the reply is what the agent says after its last use of a tool
        tool = self._tools.setdefault(event.tool_call_id, _Tool())
        tool.update(event)
        return tool

    def _allows(self, tool: _Tool) -> bool:
        """An edit must say where it goes. So must a read, since agents ask only about those that are unusual."""
        placed = bool(tool.paths) or tool.kind in ("think", "search")
        return tool.kind in ALLOWED[self._call.access] and placed and all(map(self._inside, tool.paths))

    def _oversteps(self, tool: _Tool) -> bool:
        if tool.kind in _EDITING and self._call.access != "write":
            return True
        return tool.kind in ("execute", "fetch") or (
            tool.kind in _EDITING | _READING and not all(map(self._inside, tool.paths))
        )

    def _inside(self, path: str) -> bool:
        """Git runs commands that its own folder names, so that is outside too."""
        if "\0" in path or path.startswith("~"):
            return False
        full = Path(os.path.realpath(self._folder / path))
        return full.is_relative_to(self._folder) and ".git" not in full.relative_to(self._folder).parts

    def _end(self, error: WorkerError) -> None:
        if not self.stop.done():
            self.stop.set_result(error)
