"""The tools that an API model gets in a read or write seat."""

import asyncio
import contextlib
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator
from functools import cache
from typing import ClassVar, Self

from pydantic import ConfigDict, Field, ValidationError

from accord.domain.base import Json, Model
from accord.domain.workers import Access, Call
from accord.workers.files import FileRefused, Files

MAX_RESULT = 30_000  # characters in one answer
_MAX_MATCH = 300


class Tool(Model):
    """A tool's docstring and fields are what the model is told about it."""

    model_config = ConfigDict(extra="forbid")
    name: ClassVar[str]

    @property
    @abstractmethod
    def activity(self) -> str:
        """What the user is shown as progress."""

    @classmethod
    @cache
    def parameters(cls) -> Json:
        schema = cls.model_json_schema()
        fields = {
            name: {key: part[key] for key in ("type", "description") if key in part}
            for name, part in schema["properties"].items()
        }
        return {"type": "object", "properties": fields, "required": schema.get("required", [])}


class FileTool(Tool):
    @abstractmethod
    def run(self, files: Files) -> str:
        """What the model is told in answer."""


class List(FileTool):
    """List the files in a folder and below it."""

    name = "list"
    path: str = Field(".", description="Relative to the workspace's root, which is the default")

    @property
    def activity(self) -> str:
        return f"listing {self.path}"

    def run(self, files: Files) -> str:
        return _bounded(files.walk(self.path), "List a subfolder for more.") or "No files."


class Search(FileTool):
    """Find the lines that hold some text, in any case. The text is literal, not a pattern."""

    name = "search"
    text: str = Field(min_length=1)
    path: str = Field(".", description="A file or folder; by default the whole workspace")

    @property
    def activity(self) -> str:
        return f"searching {self.path} for {self.text}"

    def run(self, files: Files) -> str:
        return _bounded(self._matches(files), "Narrow the text or the path for more.") or "No matches."

    def _matches(self, files: Files) -> Iterator[str]:
        wanted = self.text.casefold()
        for name in files.walk(self.path):
            with contextlib.suppress(FileRefused, OSError):
                if wanted in files.unredacted(name).casefold():  # spares most files the cost of redaction
                    for number, line in enumerate(files.read(name).split("\n"), 1):
                        if wanted in line.casefold():
                            yield f"{name}:{number}: {line[:_MAX_MATCH]}"


class Read(FileTool):
    """Read a text file. The number and tab before each line are not part of it."""

    name = "read"
    path: str
    line: int = Field(1, description="The first line to show, for long files")

    @property
    def activity(self) -> str:
        return f"reading {self.path}"

    def run(self, files: Files) -> str:
        lines = files.read(self.path).removesuffix("\n").split("\n")
        numbered = (f"{number}\t{line}" for number, line in enumerate(lines, 1) if number >= self.line)
        more = f"The file has {len(lines)} lines: read on with `line`."
        return _bounded(numbered, more) or f"The file has only {len(lines)} lines."


class Edit(FileTool):
    """Replace text in a file, write a whole file, or delete one."""

    name = "edit"
    path: str
    old: str = Field("", description="Exact text that occurs once. Empty to create or rewrite the whole file")
    new: str = Field(description="The text to put in its place")
    delete: bool = Field(False, description="True to delete the file")

    @property
    def activity(self) -> str:
        return f"{'deleting' if self.delete else 'editing'} {self.path}"

    def run(self, files: Files) -> str:
        if self.delete:
            files.delete(self.path)
        elif self.old:
            files.replace(self.path, self.old, self.new)
        else:
            files.rewrite(self.path, self.new)
        return "Done."


class Run(Tool):
    """Run a shell command at the workspace's root, such as the tests. It is sandboxed, and its time is limited."""

    name = "run"
    command: str = Field(min_length=1)

    @property
    def activity(self) -> str:
        return f"running {self.command}"


class Toolbox:
    def __init__(
        self,
        files: Files,
        access: Access,
        shell: Callable[[str], Awaitable[str]] | None = None,
        on_activity: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._files, self._shell, self._on_activity = files, shell, on_activity
        self.tools: list[type[Tool]] = [List, Search, Read]
        if access == "write":
            self.tools += [Edit, Run] if shell else [Edit]

    @classmethod
    async def for_call(cls, call: Call) -> Self | None:
        if not call.workspace or call.access == "text":
            return None
        files = await asyncio.to_thread(Files, call.workspace)
        return cls(files, call.access, call.shell, call.on_activity)

    async def use(self, name: str, arguments: str) -> str:
        """The tool's answer. A mistake is an answer too, since the model can mend it."""
        kind = next((tool for tool in self.tools if tool.name == name), None)
        if kind is None:
            return f"Error: the only tools are {', '.join(tool.name for tool in self.tools)}."
        try:
            tool = kind.model_validate_json(arguments or "{}")
            self._on_activity(tool.activity)
            answer = await self._run(tool)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc'])) or 'arguments'}: {e['msg']}" for e in error.errors())
            answer = f"Error: {'; '.join(problems)[:_MAX_MATCH]}."
        except (FileRefused, ValueError) as error:
            answer = f"Error: {error}"
        except OSError as error:
            answer = f"Error: {error.strerror}."
        return answer.encode(errors="replace").decode()

    async def _run(self, tool: Tool) -> str:
        if isinstance(tool, Edit):  # on the loop, so that none can land after the call has been cancelled
            return tool.run(self._files)
        if isinstance(tool, FileTool):
            return await asyncio.to_thread(tool.run, self._files)
        assert isinstance(tool, Run) and self._shell
        return (await self._shell(tool.command))[-MAX_RESULT:] or "It printed nothing."


def _bounded(lines: Iterable[str], more: str) -> str:
    kept: list[str] = []
    room = MAX_RESULT
    for line in lines:
        if len(line) >= room:
            return "\n".join([*(kept or [line[:room]]), f"[Cut here. {more}]"])
        kept.append(line)
        room -= len(line) + 1
    return "\n".join(kept)
