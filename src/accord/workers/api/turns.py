"""Getting one turn from a model: reserved before it is sent, charged when it ends, and sent again if it fails."""

from dataclasses import dataclass

from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart

from accord.domain.workers import Call, Usage, WorkerError
from accord.workers.api import faults, ollama
from accord.workers.api.conversation import Conversation
from accord.workers.api.endpoint import Endpoint, Request, Signs
from accord.workers.api.faults import Unsupported
from accord.workers.api.pricing import Tokens
from accord.workers.limits import LEAST_OUTPUT_TOKENS, MAX_OUTPUT_TOKENS, OUTPUT_TOKENS
from accord.workers.masking import detail

_NOT_THE_ANSWER = ("commentary",)  # a phase of the Responses API, in which the model thinks aloud


@dataclass(frozen=True)
class Turn:
    response: ModelResponse
    tokens: Tokens | None  # None if the server did not count
    limit: int | None  # on its output

    @property
    def text(self) -> str:
        parts = (part for part in self.response.parts if isinstance(part, TextPart))
        return "".join(
            p.content for p in parts if (p.provider_details or {}).get("phase") not in _NOT_THE_ANSWER
        )

    @property
    def thought(self) -> bool:
        hidden = self.response.usage.output_reasoning_tokens
        return bool(hidden) or any(isinstance(part, ThinkingPart) for part in self.response.parts)

    @property
    def problem(self) -> str:
        """Why this is no answer."""
        response, details = self.response, self.response.provider_details or {}
        if refusal := details.get("refusal"):
            return f"The model refused: {refusal}"
        if response.finish_reason == "content_filter":
            return "The model refused, or the provider's content filter stopped the reply."
        if response.finish_reason == "length":
            return faults.CUT_OFF
        if response.finish_reason == "error":
            return f"The provider could not finish the reply ({details.get('finish_reason')})."
        return ""


class Turns:
    def __init__(self, call: Call, endpoint: Endpoint, conversation: Conversation) -> None:
        self.usage: Usage | None = None
        self._call, self._endpoint, self._conversation = call, endpoint, conversation
        self._least_output = LEAST_OUTPUT_TOKENS
        self._apis_tried = {endpoint.api}
        self._window = ollama.Window(endpoint.target)

    async def next(self) -> Turn:
        tries = 0
        while True:
            try:
                turn = await self._try()
            except WorkerError as error:
                # A server that fails the first turn may be down, which the engine answers with another worker.
                if error.fault != "rate_limit" and not (
                    error.fault == "transient" and self._conversation.begun
                ):
                    raise
                tries += 1
                await self._call.wait_to_retry(error, tries)
                continue
            if turn and not self._raise_limit(turn):
                if turn.problem:
                    raise WorkerError("invalid", detail(turn.problem, self._endpoint.target.secrets))
                return turn

    async def _try(self) -> Turn | None:
        """None if the request must be sent again in another form."""
        limit, most = await self._reserve()
        request = self._conversation.request(limit)
        try:
            response = await self._endpoint.send(
                request, Signs(self._call.on_activity, self._call.on_reply_begun)
            )
        except WorkerError as error:
            self._charge_failure(error, most)
            if isinstance(error, Unsupported) and any(
                self._do_without(each, request) for each in error.features
            ):
                return None
            raise
        turn = Turn(response, _tokens(response), limit)
        await self._account_for(turn, most)
        return turn

    def _charge_failure(self, error: WorkerError, most: Usage) -> None:
        if not isinstance(error, faults.Interrupted):
            self._charge(Usage(cost_usd=0))
        elif error.before_output:
            cost = self._endpoint.pricing.most(most.input_tokens, 0)
            self._charge(Usage(input_tokens=most.input_tokens, cost_usd=cost), estimated=True)
        else:
            self._charge(most, estimated=True)

    async def _account_for(self, turn: Turn, most: Usage) -> None:
        target, tokens = self._endpoint.target, turn.tokens
        if not tokens:
            self._charge(
                most if most.cost_usd else Usage(cost_usd=most.cost_usd), estimated=bool(most.cost_usd)
            )
            return
        cost = self._endpoint.pricing.cost(tokens)
        self._charge(Usage(input_tokens=tokens.input, output_tokens=tokens.output, cost_usd=cost))
        if (
            target.kind == "ollama"
            or (turn.response.provider_details or {}).get("fingerprint") == "fp_ollama"
        ):
            await self._window.require_fit(tokens, self._conversation.words, self._conversation.added_chars)

    async def _reserve(self) -> tuple[int | None, Usage]:
        """The limit on output that the money allows, and the most that the request can then use."""
        pricing, input = self._endpoint.pricing, self._conversation.most_input()
        input, limit = min(input, pricing.window or input), self._output_limit(input)
        output = limit or LEAST_OUTPUT_TOKENS
        least_output = min(self._least_output, output)
        least, most = pricing.most(input, least_output) or 0, pricing.most(input, output)
        granted = await self._call.meter.reserve(
            least, Usage(input_tokens=input, output_tokens=output, cost_usd=most)
        )
        if most and granted and granted < most and most > least:
            limit = output = least_output + int(
                (output - least_output) * max(0, granted - least) / (most - least)
            )
        return limit, Usage(input_tokens=input, output_tokens=output, cost_usd=granted)

    def _output_limit(self, input: int) -> int | None:
        """None leaves it to a server of unknown size, where there is no cost to bound."""
        endpoint = self._endpoint
        if endpoint.target.kind == "ollama":
            usual: int | None = ollama.OUTPUT_TOKENS
        else:
            usual = OUTPUT_TOKENS if endpoint.target.provider.hosted or endpoint.pricing.most(1, 1) else None
        if not (limit := endpoint.output_limit or usual):
            return None
        # Some servers refuse a limit that their window has no room for. The bound on the input is a loose one.
        window = endpoint.pricing.window
        room = max(window - input, min(window // 16, OUTPUT_TOKENS), 1) if window else limit
        return min(limit, room, endpoint.output_ceiling or limit)

    def _raise_limit(self, turn: Turn) -> bool:
        """Thinking and tool calls count as output, and asking for a briefer answer would shorten neither."""
        if turn.response.finish_reason != "length":
            return False
        endpoint, used = self._endpoint, turn.limit or 0
        input = self._conversation.most_input()
        if self._output_limit(input) == turn.limit:  # or else it was the money that set it
            answering = turn.text.lstrip().startswith(("{", "```"))
            if answering and not (turn.thought or turn.response.tool_calls):
                return False
            endpoint.output_limit = min(MAX_OUTPUT_TOKENS, max(OUTPUT_TOKENS, 4 * used))
        self._least_output = max(self._least_output, 2 * used)
        return (self._output_limit(input) or 0) > used

    def _do_without(self, feature: faults.Feature, sent: Request) -> bool:
        """Learn what the server cannot take. Returns whether the request is worth sending without it."""
        endpoint, had_tools = self._endpoint, bool(sent.parameters.function_tools)
        match feature:
            case "api":
                endpoint.api = "chat" if sent.api == "responses" else "responses"
                untried = endpoint.api not in self._apis_tried
                self._apis_tried.add(endpoint.api)
                return untried
            case "stream":
                endpoint.streams = False
                return sent.streamed
            case "limit":
                limit = sent.settings.get("max_tokens") or 0
                if limit >= 2 * LEAST_OUTPUT_TOKENS:
                    endpoint.output_ceiling = limit // 2
                return limit >= 2 * LEAST_OUTPUT_TOKENS
            case "cache":
                endpoint.caches = False
                return "cache" in sent.settings
            case "schema":
                worth = sent.parameters.output_object is not None
            case "tools":
                worth = had_tools and self._call.access == "read" and not self._conversation.begun
        if worth:
            endpoint.rejected.add((feature, had_tools))
        return worth

    def _charge(self, usage: Usage, *, estimated: bool = False) -> None:
        self.usage = self.usage + usage if self.usage else usage
        self._call.meter.charge(usage, estimated=estimated)


def _tokens(response: ModelResponse) -> Tokens | None:
    usage, details = response.usage, response.provider_details or {}
    given, billed = (
        _sane(usage.input_tokens),
        details.get("cost") if usage.cost is None else float(usage.cost),
    )
    if not given:
        return None
    read = min(given, _sane(usage.cache_read_tokens))
    return Tokens(
        input=given,
        # Some servers leave thinking out of the completion's count, and bill it.
        output=max(_sane(usage.output_tokens), _sane(details.get("total_tokens")) - given),
        cache_read=read,
        cache_write=min(given - read, _sane(usage.cache_write_tokens)),
        billed=float(billed) if isinstance(billed, int | float) and 0 <= billed < 1e6 else None,
    )


def _sane(count: object) -> int:
    return int(count) if isinstance(count, int | float) and 0 <= count < 1e9 else 0
