"""The providers' wire formats, for the scripted server: how each reads a request and writes a reply."""

import json
import struct
import zlib
from dataclasses import dataclass


@dataclass
class Said:
    """A reply, in no provider's form."""

    text: str | None
    calls: list  # as (id, name, arguments)
    finish: str | None
    input: int  # with those cached
    output: int
    read: int = 0
    written: int = 0
    thought: str = ""


def text_of(content):
    if isinstance(content, dict):
        return text_of(content.get("parts"))
    return "".join(block.get("text", "") for block in content) if isinstance(content, list) else content


def _blocks(messages, field="content"):
    return [block for message in messages if isinstance(message.get(field), list) for block in message[field]]


def _event(data, named=True):
    name = f"event: {data['type']}\n" if named else ""
    return f"{name}data: {json.dumps(data)}\n\n".encode()


class Chat:
    """Each `stream` gives the events that come while the model thinks, and then the rest."""

    content_type = "text/event-stream"
    pulse = _event({"choices": [{"index": 0, "delta": {"reasoning_content": "Hm. "}}]}, named=False)

    def contents(self, body):
        return [message.get("content") for message in body["messages"]]

    def schema(self, body):
        return body.get("response_format", {}).get("json_schema", {}).get("schema")

    def tools(self, body):
        return [tool.get("function", tool)["name"] for tool in body.get("tools", [])]

    def tool_results(self, body):
        return [text_of(message["content"]) for message in body["messages"] if message["role"] == "tool"]

    def limit(self, body):
        return body.get("max_tokens") or body.get("max_completion_tokens") or body.get("max_output_tokens")

    def whole(self, said):
        message = {"role": "assistant", "content": said.text} | (
            {"reasoning": said.thought} if said.thought else {}
        )
        if said.calls:
            message["tool_calls"] = [
                {"id": id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
                for id, name, arguments in said.calls
            ]
        finish = said.finish or ("tool_calls" if said.calls else "stop")
        usage = {"prompt_tokens": said.input, "completion_tokens": said.output}
        cached = {"cached_tokens": said.read, "cache_write_tokens": said.written}
        return {
            "object": "chat.completion",
            "created": 1,
            "choices": [{"index": 0, "message": message, "finish_reason": finish}],
            "usage": usage | {"total_tokens": said.input + said.output, "prompt_tokens_details": cached},
        }

    def stream(self, whole):
        [choice] = whole["choices"]
        delta = dict(choice["message"])
        if calls := delta.get("tool_calls"):
            delta["tool_calls"] = [call | {"index": index} for index, call in enumerate(calls)]
        head = whole | {"object": "chat.completion.chunk", "usage": None}
        chunks = [
            head | {"choices": [{"index": 0, "delta": delta, "finish_reason": choice.get("finish_reason")}]},
            head | {"choices": [], "usage": whole.get("usage")},
        ]
        return b"", b"".join(_event(chunk, named=False) for chunk in chunks) + b"data: [DONE]\n\n"


class Responses(Chat):
    pulse = b""  # it thinks in silence

    def contents(self, body):
        return [
            body.get("instructions"),
            *(item.get("content") or item.get("output") for item in body["input"]),
        ]

    def schema(self, body):
        return body.get("text", {}).get("format", {}).get("schema")

    def tool_results(self, body):
        return [
            text_of(item["output"]) for item in body["input"] if item.get("type") == "function_call_output"
        ]

    def whole(self, said):
        output = [{"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "x"}] * bool(
            said.thought
        )
        if said.text:
            content = [{"type": "output_text", "text": said.text, "annotations": []}]
            output += [{"type": "message", "id": "msg_1", "role": "assistant", "content": content}]
        output += [
            {
                "type": "function_call",
                "id": f"fc_{id}",
                "call_id": id,
                "name": name,
                "arguments": json.dumps(arguments),
            }
            for id, name, arguments in said.calls
        ]
        reason = {"length": "max_output_tokens"}.get(said.finish, said.finish)
        return {
            "object": "response",
            "created_at": 1,
            "status": "incomplete" if reason else "completed",
            "incomplete_details": reason and {"reason": reason},
            "output": output,
            "usage": {
                "input_tokens": said.input,
                "input_tokens_details": {"cached_tokens": said.read, "cache_write_tokens": said.written},
                "output_tokens": said.output,
                "output_tokens_details": {"reasoning_tokens": said.output * bool(said.thought)},
                "total_tokens": said.input + said.output,
            },
        }

    def stream(self, whole):
        events = [
            {
                "type": "response.created",
                "response": whole | {"output": [], "usage": None, "status": "in_progress"},
            }
        ]
        for index, item in enumerate(whole["output"]):
            place = {"output_index": index, "item_id": item.get("id")}
            blank = {key: type(item[key])() for key in ("content", "arguments") if item.get(key)}
            events.append({"type": "response.output_item.added", "item": item | blank, **place})
            if item["type"] == "function_call":
                events.append(
                    {"type": "response.function_call_arguments.delta", "delta": item["arguments"], **place}
                )
            elif item["type"] == "message":
                text = {"delta": text_of(item["content"]), "content_index": 0, "logprobs": []}
                events.append({"type": "response.output_text.delta", **text, **place})
            events.append({"type": "response.output_item.done", "item": item, **place})
        events.append({"type": f"response.{whole['status']}", "response": whole})
        lines = [_event(event | {"sequence_number": number}) for number, event in enumerate(events)]
        return b"".join(lines[:2]), b"".join(lines[2:])


class Messages(Chat):
    pulse = _event({"type": "ping"})

    def contents(self, body):
        return [body.get("system"), *super().contents(body)]

    def schema(self, body):
        return body.get("output_config", {}).get("format", {}).get("schema")

    def tool_results(self, body):
        return [
            text_of(block["content"]) for block in _blocks(body["messages"]) if block["type"] == "tool_result"
        ]

    def whole(self, said):
        content = [{"type": "thinking", "thinking": said.thought, "signature": "s"}] * bool(said.thought)
        content += [{"type": "text", "text": said.text}] * bool(said.text)
        content += [
            {"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in said.calls
        ]
        finish = {"length": "max_tokens"}.get(said.finish, said.finish)
        return {
            "type": "message",
            "role": "assistant",
            "content": content,
            "stop_reason": finish or ("tool_use" if said.calls else "end_turn"),
            "usage": {
                "input_tokens": said.input - said.read - said.written,
                "cache_read_input_tokens": said.read,
                "cache_creation_input_tokens": said.written,
                "output_tokens": said.output,
            },
        }

    def stream(self, whole):
        begun = {"content": [], "stop_reason": None, "usage": whole["usage"] | {"output_tokens": 0}}
        events = [{"type": "message_start", "message": whole | begun}]
        for index, block in enumerate(whole["content"]):
            blank, delta = {}, None
            if block["type"] == "text":
                blank, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
            elif block["type"] == "tool_use":
                blank, delta = (
                    {"input": {}},
                    {"type": "input_json_delta", "partial_json": json.dumps(block["input"])},
                )
            events.append({"type": "content_block_start", "index": index, "content_block": block | blank})
            events += [{"type": "content_block_delta", "index": index, "delta": delta}] * bool(delta)
            events.append({"type": "content_block_stop", "index": index})
        ending = {
            "type": "message_delta",
            "delta": {"stop_reason": whole["stop_reason"]},
            "usage": whole["usage"],
        }
        lines = list(map(_event, [*events, ending, {"type": "message_stop"}]))
        return b"".join(lines[:2]), b"".join(lines[2:])


class Gemini(Chat):
    pulse = _event({"candidates": [{"content": {"parts": [{"text": "Hm.", "thought": True}]}}]}, named=False)

    def contents(self, body):
        return [body.get("systemInstruction"), *body["contents"]]

    def schema(self, body):
        return body.get("generationConfig", {}).get("responseJsonSchema")

    def tools(self, body):
        return [tool["name"] for group in body.get("tools", []) for tool in group["functionDeclarations"]]

    def tool_results(self, body):
        parts = _blocks(body["contents"], "parts")
        answers = (part["functionResponse"] for part in parts if "functionResponse" in part)
        return [next(iter(answer["response"].values())) for answer in answers]

    def limit(self, body):
        return body["generationConfig"].get("maxOutputTokens")

    def whole(self, said):
        parts = [{"text": said.thought, "thought": True}] * bool(said.thought) + [{"text": said.text}] * bool(
            said.text
        )
        parts += [{"functionCall": {"id": id, "name": name, "args": given}} for id, name, given in said.calls]
        finish = {"length": "MAX_TOKENS"}.get(said.finish, said.finish) or "STOP"
        counts = {"promptTokenCount": said.input, "candidatesTokenCount": said.output}
        return {
            "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
            "usageMetadata": counts | {"cachedContentTokenCount": said.read},
        }

    def stream(self, whole):
        return b"", _event({key: whole[key] for key in whole.keys() - {"id", "model"}}, named=False)


class Converse(Chat):
    content_type = "application/vnd.amazon.eventstream"
    pulse = b""

    def contents(self, body):
        return [body.get("system"), *super().contents(body)]

    def schema(self, body):
        form = body.get("outputConfig", {}).get("textFormat")
        return form and json.loads(form["structure"]["jsonSchema"]["schema"])

    def tools(self, body):
        return [
            tool["toolSpec"]["name"]
            for tool in body.get("toolConfig", {}).get("tools", [])
            if "toolSpec" in tool
        ]

    def tool_results(self, body):
        return [
            text_of(block["toolResult"]["content"])
            for block in _blocks(body["messages"])
            if "toolResult" in block
        ]

    def limit(self, body):
        return body["inferenceConfig"].get("maxTokens")

    def whole(self, said):
        content = [{"text": said.text}] * bool(said.text)
        content += [
            {"toolUse": {"toolUseId": id, "name": name, "input": given}} for id, name, given in said.calls
        ]
        finish = {"length": "max_tokens"}.get(said.finish, said.finish)
        return {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": finish or ("tool_use" if said.calls else "end_turn"),
            "usage": {
                "inputTokens": said.input,
                "outputTokens": said.output,
                "totalTokens": said.input + said.output,
            },
        }

    def stream(self, whole):
        events = [("messageStart", {"role": "assistant"})]
        for index, block in enumerate(whole["output"]["message"]["content"]):
            place, delta = {"contentBlockIndex": index}, block
            if use := block.get("toolUse"):
                start = {"toolUse": {"toolUseId": use["toolUseId"], "name": use["name"]}}
                events.append(("contentBlockStart", place | {"start": start}))
                delta = {"toolUse": {"input": json.dumps(use["input"])}}
            elif thought := block.get("reasoningContent"):
                delta = {"reasoningContent": {"text": thought.get("reasoningText", {}).get("text", "")}}
            events += [("contentBlockDelta", place | {"delta": delta}), ("contentBlockStop", place)]
        events += [
            ("messageStop", {"stopReason": whole["stopReason"]}),
            ("metadata", {"usage": whole["usage"]}),
        ]
        return b"", b"".join(_frame(*event) for event in events)


def _frame(name, data):
    """One message of AWS's event stream."""
    fields = {
        b":event-type": name.encode(),
        b":message-type": b"event",
        b":content-type": b"application/json",
    }
    headers = b"".join(bytes([len(k)]) + k + struct.pack(">BH", 7, len(v)) + v for k, v in fields.items())
    payload = json.dumps(data).encode()
    prelude = struct.pack(">II", len(headers) + len(payload) + 16, len(headers))
    message = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return message + struct.pack(">I", zlib.crc32(message))


def wire_for(path):
    path = path.partition("?")[0]
    endings = {"/responses": Responses, "/messages": Messages, "awPredict": Messages, "Content": Gemini}
    endings |= {"/converse-stream": Converse, "/converse": Converse}
    return next((wire for ending, wire in endings.items() if path.endswith(ending)), Chat)()
