"""One model at one address: a streamed request through pydantic-ai, and what the server has refused so far."""

import asyncio
import json
import warnings
from collections.abc import Callable
from dataclasses import dataclass

from pydantic_ai import exceptions
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.messages import ModelMessage, ModelResponse, PartStartEvent, ThinkingPart
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings

from accord.config import models as configured
from accord.domain.workers import WorkerError
from accord.inputs.text import as_text
from accord.workers.api import faults
from accord.workers.api.clients import OpenAIApi, Setup, build_model, first_api
from accord.workers.api.faults import Feature, Unsupported
from accord.workers.api.pricing import Pricing
from accord.workers.api.providers import Target
from accord.workers.api.transport import EXCHANGE, Exchange, new_client
from accord.workers.masking import detail

_PULSE_SECONDS = 0.5
# The Responses API announces a reasoning item and is then silent. The model layer does not pass that on.
_ITEM_ADDED = b"response.output_item.added"
_LOGIN_ERRORS = ("google.auth.", "azure.")

# These are addressed to whoever wrote the request, and a user could do nothing about them.
warnings.filterwarnings("ignore", category=exceptions.UnsupportedSettingWarning)
warnings.filterwarnings("ignore", category=exceptions.DeprecatedModelWarning)


@dataclass(frozen=True)
class Request:
    api: OpenAIApi
    streamed: bool
    messages: list[ModelMessage]
    settings: ModelSettings
    parameters: ModelRequestParameters


class Signs:
    """Passes on that a reply has begun, and that the model is at work, even while it thinks in silence."""

    def __init__(self, on_life: Callable[[str], None], on_begun: Callable[[], None]) -> None:
        self.begun = False
        self._on_life, self._on_begun = on_life, on_begun
        self._pulse: asyncio.TimerHandle | None = None

    def received(self, data: bytes) -> None:
        self._on_life("")
        if _ITEM_ADDED in data:
            self.part_began(thinking=True)

    def part_began(self, *, thinking: bool) -> None:
        self.begun = True
        self._on_begun()
        self.stop()
        if thinking:
            self._beat()

    def stop(self) -> None:
        if self._pulse:
            self._pulse.cancel()

    def _beat(self) -> None:
        self._on_life("")
        self._pulse = asyncio.get_running_loop().call_later(_PULSE_SECONDS, self._beat)


class Endpoint:
    """Building one blocks: it imports the provider's SDK, and finds a cloud's login."""

    def __init__(self, target: Target, settings: configured.ModelSettings, pricing: Pricing) -> None:
        self.target, self.settings, self.pricing = target, settings, pricing
        self.api = first_api(target, settings)
        # What the server has rejected, and whether tools were on offer then: some take a schema only without them.
        self.rejected: set[tuple[Feature, bool]] = set()
        self.streams = self.caches = True
        self.output_limit: int | None = None  # once a reply has needed more than the usual
        self.output_ceiling: int | None = None  # once the server has refused a limit as too high
        self.counted: dict[str, int] = {}  # for shared material, the tokens of a request that held it
        self._setup = Setup(target, settings, new_client(target))
        self._models = {self.api: build_model(self._setup, self.api)}

    @property
    def model(self) -> Model:
        if self.api not in self._models:
            self._models[self.api] = build_model(self._setup, self.api)
        return self._models[self.api]

    async def send(self, request: Request, signs: Signs) -> ModelResponse:
        """Raises `WorkerError`, or `faults.Interrupted` if the provider may have billed the request."""
        exchange = Exchange(signs.received)
        token = EXCHANGE.set(exchange)
        try:
            return await self._exchange(request, signs)
        except Exception as error:  # the SDKs let a malformed reply raise anything
            fault = self._fault(error, exchange)
            if isinstance(fault, faults.Interrupted) and isinstance(error, exceptions.ModelAPIError):
                fault.before_output = error.in_stream and not signs.begun
            raise fault from None
        finally:
            signs.stop()
            EXCHANGE.reset(token)

    async def close(self) -> None:
        await self._setup.http.aclose()

    async def _exchange(self, request: Request, signs: Signs) -> ModelResponse:
        model, messages, settings = self._models[request.api], request.messages, request.settings
        if not request.streamed:
            return await model_request(
                model,
                messages,
                model_settings=settings,
                model_request_parameters=request.parameters,
                instrument=False,
            )
        async with model_request_stream(
            model,
            messages,
            model_settings=settings,
            model_request_parameters=request.parameters,
            instrument=False,
        ) as stream:
            async for event in stream:
                signs.received(b"")
                if isinstance(event, PartStartEvent):
                    signs.part_began(thinking=isinstance(event.part, ThinkingPart))
        response = stream.get()
        if response.finish_reason is None:
            raise WorkerError("transient", f"The reply from {self.target.shown_url} stopped before its end.")
        return response

    def _fault(self, error: Exception, exchange: Exchange) -> WorkerError:
        cause = next((each for each in _causes(error) if isinstance(each, WorkerError)), None)
        fault = cause or self._explain(error, exchange)
        # Bedrock's SDK does not use the transport, so its status is known only from the error.
        rejection = isinstance(error, exceptions.ModelHTTPError) and not (error.in_stream or exchange.status)
        unserved = exchange.unsent or exchange.status >= 300 or fault.fault in ("auth", "unavailable")
        return fault if rejection or unserved or isinstance(fault, Unsupported) else faults.Interrupted(fault)

    def _explain(self, error: Exception, exchange: Exchange) -> WorkerError:
        target = self.target
        if isinstance(error, exceptions.UserError):  # the layer knows that this model cannot take the request
            return faults.rejected(target, 400, str(error), {})
        if any(type(each).__module__.startswith(_LOGIN_ERRORS) for each in _causes(error)):
            return WorkerError(
                "auth", f"The login failed ({detail(str(error), target.secrets)}). Log in again."
            )
        if isinstance(error, exceptions.ModelHTTPError):
            return faults.rejected(
                target, error.status_code, _text_of(error), error.headers or {}, _known(error)
            )
        if 300 <= exchange.status < 400:
            return faults.rejected(target, exchange.status, "a redirect, which is not followed", {})
        if isinstance(error, exceptions.ModelConnectionError):
            return faults.unreachable(target, _causes(error)[-1])
        unreadable = (exceptions.ModelEmptyResponseError, exceptions.ModelInvalidResponseError)
        if isinstance(error, exceptions.ModelAPIError) and not isinstance(error, unreadable):
            status = 400 if isinstance(error, exceptions.ModelRequestRejectedError) else 502
            return faults.rejected(target, status, _text_of(error), {}, _known(error))
        if not exchange.status and not isinstance(error, exceptions.AgentRunError):
            return WorkerError(
                "unavailable", f"The request could not be made ({detail(str(error), target.secrets)})."
            )
        return faults.unreadable(target, as_text(exchange.opening))


def _known(error: exceptions.ModelAPIError) -> faults.Known | None:
    """What the model layer makes of an error, where it is sure."""
    meanings: dict[type[Exception], faults.Known] = {
        exceptions.ModelAuthenticationError: "auth",
        exceptions.ModelQuotaExceededError: "usage_limit",
        exceptions.ModelContextWindowExceededError: "too_long",
        exceptions.ModelRateLimitError: "rate_limit",
        exceptions.ModelOverloadedError: "overloaded",
    }
    return next((meaning for kind, meaning in meanings.items() if isinstance(error, kind)), None)


def _text_of(error: exceptions.ModelAPIError) -> str:
    if error.body is None:
        return "" if isinstance(error, exceptions.ModelHTTPError) else error.message
    return error.body if isinstance(error.body, str) else json.dumps(error.body, default=str)


def _causes(error: BaseException) -> list[BaseException]:
    chain = [error]
    while (cause := chain[-1].__cause__) and cause not in chain:
        chain.append(cause)
    return chain
