"""An ACP agent that does what its argument lists, and replies with the requests that it was granted."""

import json
import os
import sys
import time
from pathlib import Path


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, /, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})


def tool(kind, path):
    return {
        "toolCallId": kind + path,
        "title": kind,
        "kind": kind,
        "locations": [{"path": path}] * bool(path),
    }


def is_granted(call):
    options = [
        {"optionId": kind, "name": kind, "kind": kind}
        for kind in ("allow_always", "allow_once", "reject_once")
    ]
    send(
        id="p",
        method="session/request_permission",
        params={"sessionId": "s", "toolCall": call, "options": options},
    )
    return json.loads(input())["result"]["outcome"]["optionId"] == "allow_once"


def prompt():
    granted = []
    for act in json.loads(sys.argv[1]):
        match act:
            case ["ask", kind, path]:
                granted += [f"{kind} {path}"] * is_granted(tool(kind, path))
            case ["do", kind, path]:
                update("tool_call", status="completed", **tool(kind, path))
            case ["cost", dollars]:
                update("usage_update", used=1, size=9, cost={"amount": dollars, "currency": "USD"})
            case ["hang", file]:
                Path(file).write_text(str(os.getpid()))
                time.sleep(300)
            case ["logged_out"]:
                return {"error": {"code": -32000, "message": "Log in first"}}
            case ["crash"]:
                sys.exit("out of cheese")
            case ["stop", reason]:
                return {"result": {"stopReason": reason}}
    update("agent_thought_chunk", content={"type": "text", "text": '{"draft": true}'})
    update("agent_message_chunk", content={"type": "text", "text": json.dumps(granted)})
    return {"result": {"stopReason": "end_turn"}}


if __name__ == "__main__":
    results = {"initialize": {"protocolVersion": 1}, "session/new": {"sessionId": "s"}}
    while request := json.loads(input()):
        method = request["method"]
        send(id=request["id"], **{"result": results[method]} if method in results else prompt())
