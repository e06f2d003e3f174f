"""A scripted model server on loopback for the real Codex, Claude Code and Gemini binaries.

    def test_an_edit(agents):                          # the fixture is in tests/support/agents.py
        def script(turn):
            if turn.seat == "implementer" and turn.step == 0:
                return Write("a.txt", "hi\\n")
            return turn.filled(choice="yes")
        server = agents.serve(script, "codex")

One script serves all three. It returns a dict (the reply to the schema), a string, None (the mock's reply),
a tool call (`Read`, `Write`, `Shell`, `Mcp`, `Tool`), or an `Answer` with a `status`, a `delay` or a `body`.
`steps(a, b, c)` is the script that gives these in order, in each conversation.
"""

import asyncio
import inspect
import json
import re
from dataclasses import dataclass, replace

from tests.support.model_server import Answer, ModelServer, Request

__all__ = ["AgentServer", "Answer", "Mcp", "Read", "Shell", "Tool", "Write", "steps"]


@dataclass
class Read:
    path: str


@dataclass
class Write:
    """Create or replace a file. Codex ends the content with a newline."""

    path: str
    content: str


@dataclass
class Shell:
    command: str


@dataclass
class Mcp:
    server: str  # Claude names a plugin's server plugin_PLUGIN_SERVER
    tool: str
    arguments: dict


@dataclass
class Tool:
    """Any tool, by the agent's own name for it."""

    name: str
    arguments: dict


def steps(*answers):
    return lambda turn: answers[turn.step] if turn.step < len(answers) else None


def strings(value):
    """Every string in a JSON value."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from strings(item)
    elif isinstance(value, str):
        yield value


class Turn(Request):
    """One request. `step` counts the model's earlier answers in this conversation."""

    @property
    def prompt(self):
        """All the text that the model would see."""
        return "\n".join(strings(self.body))

    @property
    def seat(self):
        found = re.search(r"^Seat: (\S+)", self.prompt, re.MULTILINE)
        return found and found[1]

    @property
    def key(self):
        names = ("x-api-key", "x-goog-api-key", "authorization")
        return next((self.headers[n].removeprefix("Bearer ") for n in names if n in self.headers), None)

    def error(self, status, message):
        return {"error": message if isinstance(message, dict) else {"code": status, "message": message}}


class CodexTurn(Turn):
    agent = "codex"

    @property
    def schema(self):
        return self.body["text"]["format"]["schema"]

    @property
    def tools(self):
        offered = [*self.body.get("tools", []), *(t for i in self.body["input"] for t in i.get("tools", []))]
        inner = [member for tool in offered for member in tool.get("tools", [tool])]
        return [tool.get("name", tool.get("type")) for tool in inner]

    @property
    def tool_results(self):
        outputs = [
            item["output"] for item in self.body["input"] if item.get("type", "").endswith("_call_output")
        ]
        return [output if isinstance(output, str) else _texts(output) for output in outputs]

    @property
    def step(self):
        return len(self.tool_results)

    def stream(self, reply, usage):
        tokens = {"input_tokens": usage[0], "output_tokens": usage[1], "total_tokens": sum(usage)}
        return _events(
            {"type": "response.created", "response": {"id": "r1"}},
            {"type": "response.output_item.done", "item": self._item(reply)},
            {"type": "response.completed", "response": {"id": "r1", "usage": tokens}},
        )

    def _item(self, reply):
        match reply:
            case Read(path):
                return self._call("exec_command", {"cmd": f"cat '{path}'", "login": False})
            case Shell(command):
                return self._call("exec_command", {"cmd": command, "login": False})
            case Write(path, content):
                lines = "".join(f"+{line}\n" for line in content.splitlines())
                return self._call(
                    "apply_patch", f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
                )
            case Mcp(server, tool, arguments):
                return self._call(tool, arguments, f"mcp__{server}")
            case Tool(name, arguments):
                return self._call(name, arguments)
        content = [{"type": "output_text", "text": _text(reply)}]
        return {"type": "message", "role": "assistant", "id": "m1", "content": content}

    def _call(self, name, arguments, namespace=None):
        if "exec" in self.tools:  # most models call every tool from JavaScript
            function = f"{namespace}__{name}" if namespace else name
            name, arguments = "exec", f"text(await tools.{function}({json.dumps(arguments)}))"
        call = {"call_id": f"c{self.step}", "name": name}
        if isinstance(arguments, str):
            return {"type": "custom_tool_call", **call, "input": arguments}
        return {"type": "function_call", **call, "namespace": namespace, "arguments": json.dumps(arguments)}


class ClaudeTurn(Turn):
    agent = "claude"

    @property
    def schema(self):
        return next(t["input_schema"] for t in self.body["tools"] if t["name"] == "StructuredOutput")

    @property
    def tool_results(self):
        return [result if isinstance(result, str) else _texts(result) for result in super().tool_results]

    @property
    def step(self):
        return sum(message["role"] == "assistant" for message in self.body["messages"])

    def stream(self, reply, usage):
        blocks = self._blocks(reply)
        tokens = {"input_tokens": usage[0], "output_tokens": 1}
        message = {"id": f"msg_{self.step}", "type": "message", "role": "assistant", "model": self.model}
        events = [{"type": "message_start", "message": {**message, "content": [], "usage": tokens}}]
        for index, (block, delta) in enumerate(blocks):
            events += [
                {"type": "content_block_start", "index": index, "content_block": block},
                {"type": "content_block_delta", "index": index, "delta": delta},
                {"type": "content_block_stop", "index": index},
            ]
        stop = {"stop_reason": "end_turn" if blocks[0][0]["type"] == "text" else "tool_use"}
        end = {"type": "message_delta", "delta": stop, "usage": {"output_tokens": usage[1]}}
        return _events(*events, end, {"type": "message_stop"})

    def _blocks(self, reply):
        match reply:
            case Read(path):
                return [self._call("Read", {"file_path": path})]
            case Shell(command):
                return [self._call("Bash", {"command": command})]
            case Write(path, content):  # Claude replaces only a file that it has read
                return [
                    *self._blocks(Read(path)),
                    self._call("Write", {"file_path": path, "content": content}),
                ]
            case Mcp(server, tool, arguments):
                return [self._call(f"mcp__{server}__{tool}", arguments)]
            case Tool(name, arguments):
                return [self._call(name, arguments)]
            case dict() if "StructuredOutput" in self.tools:
                return [self._call("StructuredOutput", reply)]
        return [({"type": "text", "text": ""}, {"type": "text_delta", "text": _text(reply)})]

    def _call(self, name, arguments):
        block = {"type": "tool_use", "id": f"toolu_{self.step}_{name}", "name": name, "input": {}}
        return block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}


class GeminiTurn(Turn):
    agent = "gemini"

    @property
    def model(self):
        return re.search(r"/models/([^:]+)", self.path)[1]

    @property
    def schema(self):
        return json.loads(re.findall(r"JSON Schema:\n(.+)", self.prompt)[-1])

    @property
    def tools(self):
        return [
            f["name"] for tool in self.body.get("tools", []) for f in tool.get("functionDeclarations", [])
        ]

    @property
    def tool_results(self):
        parts = [part for content in self.body["contents"] for part in content["parts"]]
        return [
            "\n".join(strings(p["functionResponse"]["response"])) for p in parts if "functionResponse" in p
        ]

    @property
    def step(self):
        return sum(content["role"] == "model" for content in self.body["contents"])

    def stream(self, reply, usage):
        return f"data: {json.dumps(self.whole(reply, usage))}\n\n".encode()

    def whole(self, reply, usage):
        tokens = {
            "promptTokenCount": usage[0],
            "candidatesTokenCount": usage[1],
            "totalTokenCount": sum(usage),
        }
        content = {"role": "model", "parts": [self._part(reply)]}
        return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": tokens}

    def _part(self, reply):
        match reply:
            case Read(path):
                return self._part(Tool("read_file", {"file_path": path}))
            case Shell(command):
                return self._part(Tool("run_shell_command", {"command": command}))
            case Write(path, content):
                return self._part(Tool("write_file", {"file_path": path, "content": content}))
            case Mcp(server, tool, arguments):
                return self._part(Tool(f"mcp_{server}_{tool}", arguments))
            case Tool(name, arguments):
                return {"functionCall": {"name": name, "args": arguments}}
        return {"text": _text(reply)}


class QwenTurn(Turn):
    """Qwen Code speaks Chat Completions, and has Gemini CLI's tools."""

    agent = "qwen"
    schema = GeminiTurn.schema
    _part = GeminiTurn._part

    @property
    def tool_results(self):
        results = [m["content"] for m in self.body["messages"] if m["role"] == "tool"]
        return [result if isinstance(result, str) else _texts(result) for result in results]

    @property
    def step(self):
        return len(self.tool_results)

    def stream(self, reply, usage):
        part = self._part(reply)
        delta, finish = {"role": "assistant", "content": part.get("text")}, "stop"
        if call := part.get("functionCall"):
            function = {"name": call["name"], "arguments": json.dumps(call["args"])}
            delta["tool_calls"] = [
                {"index": 0, "id": f"c{self.step}", "type": "function", "function": function}
            ]
            finish = "tool_calls"
        chunk = {
            "id": "r1",
            "object": "chat.completion.chunk",
            "model": self.model,
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
            "usage": {"prompt_tokens": usage[0], "completion_tokens": usage[1], "total_tokens": sum(usage)},
        }
        return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode()


TURNS = {
    "/responses": CodexTurn,
    "/messages": ClaudeTurn,
    ":streamGenerateContent": GeminiTurn,
    "/chat/completions": QwenTurn,
}
ROUTED = {"complexity_reasoning": "scripted", "complexity_score": 1}


class AgentServer(ModelServer):
    """`requests` holds each `Turn`, and `others` every other request."""

    async def _answer(self, request):
        path = request.path.partition("?")[0]
        kind = next((kind for end, kind in TURNS.items() if path.endswith(end)), None)
        if kind and request.method == "POST":
            self.requests.append(turn := kind(**vars(request)))
            try:
                return await self._scripted(turn)
            except Exception as error:
                self.errors.append(error)
                return Answer(status=400, body=b"The script failed")
        self.others.append(request)
        if path.endswith(":generateContent"):  # without a model, Gemini first asks which to use
            return Answer(body=GeminiTurn(**vars(request)).whole(ROUTED, (10, 5)))
        return Answer(status=426 if "upgrade" in request.headers else 404, body=b"{}")

    async def _scripted(self, turn):
        answer = self.script(turn)
        answer = await answer if inspect.isawaitable(answer) else answer
        answer = answer if isinstance(answer, Answer) else Answer(answer)
        await asyncio.sleep(self.delay + answer.delay)
        if answer.body is not None or answer.drop:
            return answer
        if answer.status != 200:
            return replace(answer, body=turn.error(answer.status, answer.reply or "Scripted failure"))
        body = turn.stream(turn.filled() if answer.reply is None else answer.reply, answer.usage or (100, 20))
        return replace(answer, body=body, headers={"Content-Type": "text/event-stream", **answer.headers})


def _events(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events).encode()


def _text(reply):
    return reply if isinstance(reply, str) else json.dumps(reply)


def _texts(blocks):
    return "\n".join(block.get("text", "") for block in blocks)
