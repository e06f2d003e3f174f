"""Each cloud's own way of finding a login. All of these block, and raise `WorkerError` if there is none."""

import asyncio
import logging
import os
from collections.abc import Awaitable, Callable
from typing import Any

from accord.domain.workers import WorkerError
from accord.workers.api.providers import Target
from accord.workers.masking import detail

BEDROCK_CONNECTIONS = 32  # each holds a thread
_AZURE_SCOPE = "https://cognitiveservices.azure.com/.default"
_GOOGLE_SCOPE = "https://www.googleapis.com/auth/cloud-platform"
_BEDROCK_READ_SECONDS = 3600  # the engine's own limit ends a call


def azure_tokens() -> Callable[[], Awaitable[str]]:
    """Microsoft Entra tokens, renewed as they expire."""
    try:
        from azure.core.exceptions import AzureError
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider
    except ImportError:
        mend = "Set AZURE_OPENAI_API_KEY or, for a Microsoft Entra login, run: pip install '.[azure]'"
        raise WorkerError("auth", f"There is no API key. {mend}") from None
    logging.getLogger("azure.identity").addHandler(logging.NullHandler())  # or it prints each source it tried
    try:
        token = get_bearer_token_provider(DefaultAzureCredential(), _AZURE_SCOPE)
        token()
    except (AzureError, ValueError):
        raise WorkerError(
            "auth", "There is no Azure login. Set AZURE_OPENAI_API_KEY, or run `az login`."
        ) from None
    return lambda: asyncio.to_thread(token)


def google_cloud() -> tuple[Any, str]:
    """Application Default Credentials, and the project that pays."""
    import google.auth
    from google.auth.exceptions import GoogleAuthError

    try:
        login, project = google.auth.default(scopes=[_GOOGLE_SCOPE])
    except GoogleAuthError:
        mend = "Run `gcloud auth application-default login`, or set GOOGLE_APPLICATION_CREDENTIALS."
        raise WorkerError("auth", f"There is no usable Google Cloud login. {mend}") from None
    if not project:
        raise WorkerError("auth", "There is no Google Cloud project. Set GOOGLE_CLOUD_PROJECT.")
    return login, project


def bedrock_client(target: Target) -> Any:
    """With a Bedrock API key, or else with what the AWS CLI would use."""
    try:
        import boto3
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError
    except ImportError:
        mend = "In Accord's clone, run: pip install '.[bedrock]'"
        raise WorkerError("unavailable", f"The `bedrock` extra is not installed. {mend}") from None
    config = Config(
        retries={"total_max_attempts": 1},
        tcp_keepalive=True,
        read_timeout=_BEDROCK_READ_SECONDS,
        max_pool_connections=BEDROCK_CONNECTIONS,
    )
    try:
        session = boto3.Session(region_name=os.environ.get("AWS_REGION") or None)
        if not session.region_name:
            raise WorkerError("unavailable", "There is no AWS region. Set AWS_REGION.")
        if not target.key and not session.get_credentials():
            mend = (
                "Set AWS_PROFILE, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_BEARER_TOKEN_BEDROCK."
            )
            raise WorkerError("auth", f"There is no AWS login. {mend}")
        return session.client("bedrock-runtime", config=config)
    except (BotoCoreError, ClientError, ValueError) as error:
        raise WorkerError("auth", f"The AWS settings cannot be used ({detail(str(error))}).") from None
