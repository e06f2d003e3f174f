"""Reaching the Temporal server. TLS, the API key and the namespace come from Temporal's own settings."""

import asyncio
from datetime import timedelta

from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest
from temporalio.client import Client
from temporalio.envconfig import ClientConfig
from temporalio.runtime import Runtime, TelemetryConfig
from temporalio.service import RPCError

from accord.domain.errors import Refused, Unfilled
from accord.workers.masking import detail

QUEUE = "accord"
PATIENCE = timedelta(seconds=10)


async def connect(address: str) -> Client:
    try:
        settings = ClientConfig.load_client_connect_config()
    except (OSError, RuntimeError, ValueError) as error:
        raise Refused(f"Cannot read Temporal's settings: {detail(str(error))}") from None
    settings["target_host"] = address
    try:
        async with asyncio.timeout(PATIENCE.total_seconds()):
            # Without logging, since the SDK's core would write to standard output, which may be JSON.
            client = await Client.connect(
                **settings, runtime=Runtime(telemetry=TelemetryConfig(logging=None))
            )
    except (RuntimeError, TimeoutError, ValueError) as error:
        raise unreachable(address, error) from None
    await require_answer(client)
    return client


async def require_answer(client: Client) -> None:
    """This also proves the namespace, and the right to use it."""
    try:
        asked = DescribeNamespaceRequest(namespace=client.namespace)
        await client.workflow_service.describe_namespace(asked, retry=True, timeout=PATIENCE)
    except RPCError as error:
        raise unreachable(client.service_client.config.target_host, error) from None


def unreachable(address: str, error: Exception) -> Unfilled:
    return Unfilled(
        f"Cannot use the Temporal server at {detail(address)} ({detail(str(error)) or 'it did not answer'}). Check "
        "that it is running, and your TEMPORAL_* settings. Nothing is lost: the same command goes on."
    )
