"""The process that holds the model: one JSON request a line in, and JSON events out.

The library prints, and cannot be interrupted while it loads or generates; a process can be silenced and killed.
This file is run by its path, so it imports nothing of Accord's.
"""

import json
import os
import queue
import sys
import threading
from typing import Any

IDLE_SECONDS = 120


def download(model: str, files: dict[str, Any], tell: Any) -> str:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import tqdm

    class Progress(tqdm):
        """The hub would mute its bars, since this process has no terminal."""

        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **options | {"disable": False})  # type: ignore[no-untyped-call]

        def display(self, *_: object, **__: object) -> None:
            if self.unit == "B":
                tell(downloaded=self.n)

    return str(snapshot_download(model, tqdm_class=Progress, **files))


def load(folder: str) -> Any:
    from mistralrs import Runner, Which

    # With no prefix cache, a reply does not depend on the calls before it.
    which: Any = Which.Plain(model_id=folder)
    return Runner(which=which, in_situ_quant="Q8_0", max_seqs=1, prefix_cache_n=0, token_source="none")


def generate(runner: Any, **request: Any) -> dict[str, Any]:
    """The library cannot seed its sampler on a CPU, so this decodes greedily, which repeats exactly."""
    from mistralrs import ChatCompletionRequest

    request |= {"temperature": 0.0, "top_k": 1, "enable_thinking": False}
    reply = runner.send_chat_completion_request(ChatCompletionRequest(model="default", **request))
    choice, usage = reply.choices[0], reply.usage
    return {
        "text": choice.message.content or "",
        "finish": choice.finish_reason,
        "input_tokens": usage.prompt_tokens,
        "output_tokens": usage.completion_tokens,
    }


def listen(requests: "queue.Queue[dict[str, Any]]") -> None:
    for line in sys.stdin.buffer:
        requests.put(json.loads(line))
    os._exit(0)  # Accord has ended, even if by kill -9


def main() -> None:
    events = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)

    def tell(**event: object) -> None:
        events.write(json.dumps(event).encode() + b"\n")

    requests: queue.Queue[dict[str, Any]] = queue.Queue()
    threading.Thread(target=listen, args=(requests,), daemon=True).start()
    runner = None
    while True:
        try:
            request = requests.get(timeout=IDLE_SECONDS)
        except queue.Empty:
            os._exit(0)
        try:
            if "download" in request:
                tell(done=download(request["download"], request["files"], tell))
            elif "load" in request:
                runner = load(request["load"])
                tell(done=True)
            else:
                tell(done=generate(runner, **request))
        except BaseException as error:  # a Rust panic is not an Exception
            tell(error=str(error) or type(error).__name__)


if __name__ == "__main__":
    main()
