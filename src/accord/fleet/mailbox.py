"""A task and its growing record, kept on the Temporal server, since the machines share no disk.

Temporal allows 2 MB in a payload and 50 MB in a workflow's history, and a record can be larger than both. So a
message is cut into parts, and each is the input of a workflow of its own, which waits and never runs. An id can
be used once, so of two machines that both believe that they hold a task, only one can write the next part.
"""

import asyncio
import contextlib
import json
import zlib
from datetime import timedelta

from temporalio.client import Client
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from accord.domain.base import Json
from accord.fleet.workflow import LIFETIME
from accord.record.chain import Broken
from accord.record.records import Record, parse_event
from accord.record.seal import Seal

PART_BYTES = 500_000  # Temporal warns from 512 KiB
MAX_MESSAGE_BYTES = 256 * 2**20
_FIRST, _LAST = 1, 2  # flags in a part's first byte


class Overtaken(Exception):
    """Another machine has written to this mailbox since it was read."""


class Mailbox:
    """`read` comes first. The first message is the task; any message may add events to the record."""

    def __init__(self, client: Client, id: str) -> None:
        self.id = id
        self.task: Json | None = None
        self.record = Record([], None)
        self._client, self._parts = client, 0
        self._pieces: list[bytes] = []

    async def read(self) -> None:
        """Catch up. A message that a dying machine left unfinished is passed over."""
        while (part := await self._part(self._parts)) is not None:
            self._parts += 1
            if part[0] & _FIRST:
                self._pieces.clear()
            self._pieces.append(part[1:])
            if part[0] & _LAST:
                self._take(await asyncio.to_thread(_unpacked, b"".join(self._pieces)))

    async def send(self, record: Record, task: Json | None = None) -> None:
        """Add the events of `record` that are not here yet, and its seal."""
        events = [vars(event) for event in record.events[len(self.record.events) :]]
        message = {"task": task, "events": events, "seal": record.seal and record.seal.to_json()}
        packed = await asyncio.to_thread(lambda: zlib.compress(json.dumps(message).encode(), 1))
        for start in range(0, len(packed), PART_BYTES):
            flags = _FIRST * (start == 0) | _LAST * (start + PART_BYTES >= len(packed))
            await self._add(bytes([flags]) + packed[start : start + PART_BYTES])
        self.task, self.record = self.task or task, record

    async def discard(self) -> None:
        """Close the parts, which Temporal then deletes after its retention period."""
        for number in range(self._parts):
            with contextlib.suppress(RPCError):
                await self._client.get_workflow_handle(f"{self.id}/{number}").terminate(reason="collected")

    def _take(self, message: Json) -> None:
        try:
            events = [*self.record.events, *map(parse_event, message["events"])]
            self.record = Record(events, message["seal"] and Seal.model_validate(message["seal"]))
            self.task = self.task or message["task"]
        except (AttributeError, LookupError, TypeError, ValueError) as error:
            raise Broken("a message is not laid out as Accord writes it") from error

    async def _add(self, part: bytes) -> None:
        try:
            await self._client.start_workflow(
                "accord.part",
                part,
                id=f"{self.id}/{self._parts}",
                task_queue="accord.parts",
                id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                start_delay=LIFETIME,
                execution_timeout=timedelta(seconds=1),  # counted from the end of the delay
            )
        except WorkflowAlreadyStartedError:
            raise Overtaken from None
        self._parts += 1

    async def _part(self, number: int) -> bytes | None:
        try:
            history = await self._client.get_workflow_handle(f"{self.id}/{number}").fetch_history()
        except RPCError as error:
            if error.status == RPCStatusCode.NOT_FOUND:
                return None
            raise
        return history.events[0].workflow_execution_started_event_attributes.input.payloads[0].data


def _unpacked(packed: bytes) -> Json:
    try:
        return dict(json.loads(zlib.decompressobj().decompress(packed, MAX_MESSAGE_BYTES)))
    except (zlib.error, TypeError, ValueError, RecursionError) as error:
        raise Broken(f"a message is damaged, or is over {MAX_MESSAGE_BYTES >> 20} MB") from error
