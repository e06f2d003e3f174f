"""Any agent that speaks the Agent Client Protocol, as a worker. Each call is a new process and session."""

import asyncio
import contextlib
import logging
import secrets
import shlex
import shutil
import socket
import subprocess
from collections.abc import AsyncIterator
from pathlib import Path
from typing import IO, Any, cast

import acp
import psutil
from acp import schema
from acp.client.connection import ClientSideConnection
from pydantic import ValidationError

from accord import __version__
from accord.domain.workers import Access, Call, Completion, WorkerError, WorkerInfo
from accord.inputs.text import as_text
from accord.process.descendants import Family, env_with_tag
from accord.process.environment import child_env
from accord.process.scratch import own_folder, scratch_folder
from accord.workers.acp_client import SeatClient
from accord.workers.agent_faults import classify, without_secrets
from accord.workers.cmd import anchored, command_in
from accord.workers.masking import mask_spec
from accord.workers.mentions import escape_mentions
from accord.workers.outline import as_schema

AUTH_REQUIRED = -32000  # the protocol's error code
# The protocol leaves it to each agent whether to ask. OpenCode does so only when told.
ASK_FIRST = {
    "OPENCODE_PERMISSION": '{"edit":"ask","bash":"deny","webfetch":"deny","external_directory":"deny"}'
}
# Agents' own names for a mode in which they ask, or cannot act at all, best first.
CAUTIOUS_MODES = ("read-only", "default")
TOOL_RULES: dict[Access, str] = {
    "text": "Use no tools.",
    "read": "You may read and search the files in your folder. Change nothing, and run no commands.",
    "write": "You may read, search and edit the files in your folder. Run no commands.",
}

# The SDK logs a traceback for each message that it does not know. A failure reaches the user as a `WorkerError`.
logging.getLogger("acp").addHandler(logging.NullHandler())


class AcpWorker:
    def __init__(self, command: str) -> None:
        # With whole paths in its name, a run can be resumed from any folder.
        self._command = anchored(command, Path.cwd(), None, writing=True)
        name = mask_spec(f"acp:{self._command}")
        self.info = WorkerInfo(
            name=name, kind="acp", model=name, access="write", billing="unknown", endpoint=name, concurrency=4
        )

    async def check(self) -> None:
        program = next((word for word in shlex.split(self._command) if "=" not in word), "")
        if not shutil.which(program):
            raise WorkerError("unavailable", f"The program {mask_spec(program)} is missing or not executable")

    async def complete(self, call: Call) -> Completion:
        env = child_env({**call.env, **ASK_FIRST}, worker=True, keep=["*"])
        with scratch_folder("acp") as scratch, scratch_folder("seat") as empty:
            folder = call.workspace if call.workspace and call.access != "text" else empty
            client, log = SeatClient(call, folder), scratch / "stderr"
            try:
                with log.open("wb") as errors:
                    async with _started(self._command, folder, env, errors, client) as agent:
                        await _until_stopped(client, asyncio.create_task(_converse(agent, call, folder)))
            except acp.RequestError as error:
                words = without_secrets(f"{error}: {error.data}" if error.data else str(error), env)
                failure = WorkerError("auth" if error.code == AUTH_REQUIRED else classify(words), words)
            except (OSError, ValidationError):
                said = without_secrets(as_text(log.read_bytes()[-230:]).strip(), env)
                words = (
                    f"The agent ended, or left the protocol, before it answered: {said or 'it said nothing'}"
                )
                failure = WorkerError(classify(said), words)
            except WorkerError as error:
                failure = error
            else:
                return Completion("".join(client.reply), client.usage)
        failure.usage = client.usage
        raise failure

    def price(self, input_tokens: int, output_tokens: int) -> None:
        """Unknown: the protocol does not name the model."""

    async def close(self) -> None:
        """Each call cleans up after itself."""


@contextlib.asynccontextmanager
async def _started(
    command: str, folder: Path, env: dict[str, str], errors: IO[bytes], client: SeatClient
) -> AsyncIterator[ClientSideConnection]:
    """The agent, connected. On leaving, everything that it started is killed."""
    tag = f"{own_folder().name}.{secrets.token_hex(4)}"
    family = Family(tag, strangers=psutil.pids())
    ours, theirs = socket.socketpair()  # asyncio's own subprocess transport hangs if cancelled while starting
    async with contextlib.AsyncExitStack() as cleanup:
        cleanup.enter_context(ours)
        with theirs:
            process = subprocess.Popen(
                command,
                shell=True,
                cwd=folder,
                env=env_with_tag(env, tag),
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=errors,
                start_new_session=True,
            )
        family.session = process.pid
        cleanup.callback(process.wait)
        cleanup.callback(family.kill)
        reader, writer = await asyncio.open_connection(sock=ours)
        agent = acp.connect_to_agent(cast(acp.Client, client), writer, reader)
        cleanup.push_async_callback(_close, agent)
        cleanup.callback(writer.transport.abort)
        yield agent


async def _close(agent: ClientSideConnection) -> None:
    with contextlib.suppress(OSError):
        await agent.close()


async def _until_stopped(client: SeatClient, conversation: "asyncio.Task[None]") -> None:
    try:
        either: list[asyncio.Future[Any]] = [conversation, client.stop]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        if client.stop.done():
            raise client.stop.result()
        conversation.result()
    finally:
        conversation.cancel()


async def _converse(agent: ClientSideConnection, call: Call, folder: Path) -> None:
    me = schema.Implementation(name="accord", version=__version__)
    greeting = await agent.initialize(acp.PROTOCOL_VERSION, schema.ClientCapabilities(), me)
    if greeting.protocol_version != acp.PROTOCOL_VERSION:
        versions = f"version {greeting.protocol_version}, and Accord speaks {acp.PROTOCOL_VERSION}"
        raise WorkerError("unavailable", f"The agent speaks the Agent Client Protocol in {versions}")
    session = await agent.new_session(str(folder), mcp_servers=[])
    if modes := session.modes:
        offered = [mode.id for mode in modes.available_modes]
        mode = next((name for name in CAUTIOUS_MODES if name in offered), modes.current_mode_id)
        if mode != modes.current_mode_id:
            await agent.set_session_mode(session.session_id, mode)
    parts = [call.lens, TOOL_RULES[call.access], call.brief, as_schema(call.schema)]
    prompt = schema.TextContentBlock(type="text", text=escape_mentions("\n\n".join(parts), folder))
    ended = await agent.prompt(session.session_id, [prompt])
    if ended.stop_reason != "end_turn":
        raise WorkerError("invalid", f"The agent stopped early ({ended.stop_reason})")


def build(spec: str) -> AcpWorker:
    return AcpWorker(command_in(spec, '"acp:opencode acp"'))
