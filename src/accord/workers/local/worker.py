"""The `local` worker: a reply under a grammar, or in a write seat the named files written anew."""

import asyncio
import importlib.util
import json
import os
import re
from pathlib import Path

from accord.domain.base import Json
from accord.domain.workers import Call, Completion, Usage, WorkerError, WorkerInfo
from accord.workers.files import FileRefused, Files
from accord.workers.local import weights
from accord.workers.local.grammar import block_grammar, fence_for, reply_grammar
from accord.workers.local.runner import runner_for
from accord.workers.masking import mask_spec
from accord.workers.models import SMALL_PARAMETERS, identity
from accord.workers.outline import as_outline

MAX_PROMPT_CHARS = 1_000_000
MAX_REPLY_TOKENS = 3000
TIMEOUT = 3600.0  # the first call may include the download


class LocalWorker:
    def __init__(self, spec: str, model: str) -> None:
        folder = Path(model).expanduser() if model.startswith("~/") else Path(model)
        if os.path.isdir(folder):  # noqa: PTH112
            model = str(folder.resolve())
            spec = f"local:{model}"  # so that a run can be resumed from any folder
        self._model = model
        self.info = WorkerInfo(
            name=mask_spec(spec),
            kind="local",
            model=identity(model),
            access="text",
            billing="free",
            endpoint="local",
            concurrency=1,
            toolless=True,
            small=True,  # until its size is known
            spares="never",
            timeout=TIMEOUT,
            seeded=True,
            rewrites=True,
        )

    async def check(self) -> None:
        if not all(map(importlib.util.find_spec, ("mistralrs", "huggingface_hub"))):
            mend = "In Accord's clone, run: pip install '.[local]'"
            raise WorkerError("unavailable", f"The `local` extra is not installed. {mend}")
        found = await asyncio.to_thread(weights.find_weights, self._model)
        self.info.small = found.size / 2 < SMALL_PARAMETERS
        self.info.window = weights.window(self._model, found)
        if not runner_for(self._model).loaded:
            weights.require_room(found)

    async def complete(self, call: Call) -> Completion:
        usage = Usage(cost_usd=0.0)
        try:
            if call.access == "write":
                return Completion(await self._rewrite(call, usage), usage)
            return Completion(await self._reply(call, call.brief, call.schema, usage), usage)
        except FileRefused as error:
            raise WorkerError("unavailable", f"A file given with -f cannot be rewritten. {error}") from None
        except WorkerError as error:
            error.usage = usage
            raise

    def price(self, input_tokens: int, output_tokens: int) -> float:
        return 0.0

    async def close(self) -> None:
        """The model stays loaded a little longer, for this process's next run."""

    async def _reply(self, call: Call, brief: str, schema: Json, usage: Usage) -> str:
        grammar = json.dumps(reply_grammar(schema, small=self.info.small))
        request = {"grammar": grammar, "grammar_type": "json_schema", "max_tokens": MAX_REPLY_TOKENS}
        # The penalty keeps greedy prose out of loops. Code repeats itself by nature, and gets none.
        request["frequency_penalty"] = 0.15
        return await self._generate(call, f"{brief}\n\n{as_outline(schema)}", request, usage)

    async def _rewrite(self, call: Call, usage: Usage) -> str:
        if not (call.workspace and call.files):
            raise WorkerError("unavailable", "The local model can rewrite only the files given with -f.")
        files, names = Files(call.workspace), await self._choose(call, usage)
        for name in names:
            text = files.read(name) if files.locate(name).exists() else ""
            fence = fence_for(text)
            brief = (
                f"{call.brief}\n\nThis is {name} now:\n{fence}\n{text.rstrip()}\n{fence}\n\n"
                f"You have no tools. Write the whole of {name}, with the task done, in one code block."
            )
            request = {
                "grammar": block_grammar(fence),
                "grammar_type": "regex",
                "max_tokens": len(text) // 2 + 700,
            }
            block = await self._generate(call, brief, request, usage)
            files.rewrite(name, block.partition("\n")[2].removesuffix(fence))
        return f"Rewrote {', '.join(names)}."

    async def _choose(self, call: Call, usage: Usage) -> list[str]:
        """Some of the files may be there only to be read, such as a test."""
        if len(call.files) == 1:
            return list(call.files)
        names = {"type": "array", "items": {"enum": list(call.files)}, "minItems": 1}
        schema = {"type": "object", "properties": {"files": names}, "required": ["files"]}
        brief = f"{call.brief}\n\nWhich files must change? Name as few as you can, and no test."
        reply = await self._reply(call, brief, schema | {"additionalProperties": False}, usage)
        return list(dict.fromkeys(json.loads(reply)["files"]))

    async def _generate(self, call: Call, brief: str, request: Json, usage: Usage) -> str:
        if len(brief) > MAX_PROMPT_CHARS:
            raise _too_long(f"{MAX_PROMPT_CHARS:,} characters")
        texts = {"system": call.lens, "user": brief.encode(errors="replace").decode()}
        messages = [{"role": role, "content": text} for role, text in texts.items()]
        try:
            reply = await runner_for(self._model).generate({"messages": messages, **request})
        except WorkerError as error:
            window = re.search(r"sequence length is greater than (\d+)", str(error))
            raise _too_long(f"{int(window[1]):,} tokens") if window else error from None
        usage.input_tokens += reply["input_tokens"]
        usage.output_tokens += reply["output_tokens"]
        if reply["finish"] == "length" and reply["output_tokens"] < request["max_tokens"] - 1:
            raise _too_long(f"{reply['input_tokens'] + reply['output_tokens']:,} tokens, with its reply")
        if reply["finish"] != "stop":
            raise WorkerError("invalid", "The reply ran on until it was cut off. Answer more briefly.")
        return str(reply["text"])


def _too_long(window: str) -> WorkerError:
    mend = "Give less context, or name another worker."
    return WorkerError("too_long", f"The brief does not fit the local model's window ({window}). {mend}")
