"""One attempt at a seat: a single turn in a text seat, and a bounded tool loop in the others."""

from accord.domain.workers import Call, Completion, Usage, WorkerError
from accord.screening.secrets import mask
from accord.workers.api.conversation import Conversation
from accord.workers.api.endpoint import Endpoint
from accord.workers.api.pricing import Tokens
from accord.workers.api.turns import Turn, Turns
from accord.workers.limits import (
    CHARS_PER_TOKEN,
    LEAST_OUTPUT_TOKENS,
    MAX_TOOL_OUTPUT,
    MAX_TURNS,
    OUTPUT_TOKENS,
)
from accord.workers.tools import MAX_RESULT, Toolbox

NO_MORE_TOOLS = "No more tools can be used. Give your final reply now."
NEAR_THE_CAP = "the cost cap was near, so it had to answer before it had finished reading"


class ToolLoop:
    def __init__(self, call: Call, endpoint: Endpoint, toolbox: Toolbox | None) -> None:
        self._call, self._endpoint, self._toolbox = call, endpoint, toolbox
        self._conversation = Conversation(call, endpoint, toolbox.tools if toolbox else [])
        self._turns = Turns(call, endpoint, self._conversation)
        self._taken = self._tool_output = 0
        self._near_the_cap = self._objected = False

    async def run(self) -> Completion:
        try:
            text = await self._answer()
        except WorkerError as error:
            error.usage = self._turns.usage
            raise
        call, conversation = self._call, self._conversation
        stopped = f"{self._endpoint.target.name} reached its limit on turns, reading or cost in the {call.seat} seat."
        lost = NEAR_THE_CAP if self._near_the_cap and call.access == "read" else ""
        if self._toolbox and not conversation.tools:
            lost = "the server rejected them, so it saw its brief alone"
        remark = stopped if conversation.closing and not lost else ""
        return Completion(
            mask(text, self._endpoint.target.secrets), self._turns.usage or Usage(), remark, lost
        )

    async def _answer(self) -> str:
        while True:
            turn = await self._turns.next()
            self._taken += 1
            if turn.tokens:
                self._conversation.count(turn.tokens)
            if turn.response.tool_calls and self._toolbox:
                await self._use_tools(self._toolbox, turn)
            elif self._taken > 1 and not self._objected and (fault := self._call.fault_in(turn.text)):
                # Asking again from the start would pay for all the reading twice.
                self._objected = True
                words = f"That reply was not accepted: {fault}. Reply again, with one JSON object."
                self._conversation.object_to(turn.response, words)
            elif turn.text.strip() or (self._call.access == "write" and self._taken > 1):  # edits may be all
                return turn.text
            else:
                problem = (
                    "The reply held reasoning and no answer." if turn.thought else "The reply was empty."
                )
                raise WorkerError("invalid", problem)

    async def _use_tools(self, toolbox: Toolbox, turn: Turn) -> None:
        if self._conversation.closing:
            raise WorkerError("invalid", f"The model was still calling tools after {self._taken} turns.")
        results = []
        for use in turn.response.tool_calls:
            arguments = use.args if isinstance(use.args, str) else use.args_as_json_str()
            has_room = self._tool_output < MAX_TOOL_OUTPUT
            results.append(await toolbox.use(use.tool_name, arguments) if has_room else "Not run.")
            self._tool_output += len(results[-1])
        self._conversation.closing = self._must_close(turn.tokens or Tokens(), sum(map(len, results)))
        if self._conversation.closing:
            results[-1] += f"\n\n{NO_MORE_TOOLS}"
        self._conversation.answer_tools(turn.response, results)

    def _must_close(self, last: Tokens, new_chars: int) -> bool:
        """Whether the next turn must be the last, so that there is still room and money for an answer."""
        pricing = self._endpoint.pricing
        input = last.input + last.output + new_chars // CHARS_PER_TOKEN
        after_next = input + 2 * MAX_RESULT // CHARS_PER_TOKEN
        cached = last.input if last.cache_read or last.cache_write else 0
        likely = pricing.cost(Tokens(input, LEAST_OUTPUT_TOKENS, cached)) or last.billed or 0
        self._near_the_cap = not self._call.meter.covers(
            pricing.most(after_next, LEAST_OUTPUT_TOKENS) or 0, 2 * likely
        )
        window = pricing.window
        full = bool(window and input + min(after_next - input + OUTPUT_TOKENS, window // 4) > window)
        return (
            self._near_the_cap or full or self._taken + 1 >= MAX_TURNS or self._tool_output >= MAX_TOOL_OUTPUT
        )
