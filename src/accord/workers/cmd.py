"""Any command as a worker: the brief on standard input, the reply on standard output."""

import asyncio
import json
import os
import re
import shlex
import shutil
from pathlib import Path

from accord.domain.errors import Refused
from accord.domain.workers import Call, Completion, Usage, WorkerError, WorkerInfo
from accord.inputs.text import as_text
from accord.process.running import MAX_OUTPUT, Finished, child_env, run_process, scratch_folder
from accord.screening.secrets import mask
from accord.workers.masking import detail, embedded_secrets, mask_spec

_TOKEN = re.compile(r"""(?s)(?P<word>(?:[^\s;&|<>()'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")+)|>&|[;&|<>()\n]""")
_RUNS_A_SCRIPT = re.compile(
    r"(python|pypy)[\d.]*|(ba|da|z)?sh|node|deno|bun|tsx|ruby|perl|php|Rscript|java|uv|go"
)
_WRAPPER = re.compile(r"env|exec|nice|time|timeout|npx|poetry|run|[\d.]+[smh]?|\w+=.*")


class CommandWorker:
    def __init__(self, command: str) -> None:
        self._start = Path.cwd()
        # Its name holds the script's whole path, so that a run can be resumed from any folder.
        self._command = command = anchored(command, self._start, None, writing=True)
        self._secrets = embedded_secrets(command)
        name = mask_spec(f"cmd:{command}")
        self.info = WorkerInfo(
            name=name,
            kind="cmd",
            model=name,
            access="write",
            billing="unknown",
            endpoint=name,
            concurrency=16,
        )

    async def check(self) -> None:
        program = shlex.split(self._command)[0]
        if not re.fullmatch(r"/[^;&|<>()$*]+|[\w.+/-]+", program):
            return  # shell syntax, which only running it can judge
        if "/" in program:
            found = os.access(program, os.X_OK) and Path(program).is_file()
        else:
            found = (await run_process(f"command -v {program}", timeout=10)).code == 0
        if not found:
            problem = f"The program {detail(program, self._secrets)} is missing or not executable."
            raise WorkerError("unavailable", f"{problem} Check its path and its permissions.")

    async def complete(self, call: Call) -> Completion:
        writing = call.access == "write"
        with scratch_folder("cmd") as scratch:
            schema, folder = scratch / "schema.json", call.workspace or scratch / "empty"
            schema.write_text(json.dumps(call.schema))
            folder.mkdir(exist_ok=True)
            try:
                if call.workspace and not writing:
                    folder = await _kept_from_peers(folder, scratch)
                seat = {"ACCORD_SEAT": call.seat, "ACCORD_SCHEMA": str(schema), "PWD": str(folder)}
                finished = await run_process(
                    anchored(self._command, self._start, folder, writing=writing),
                    cwd=folder,
                    env=child_env({**call.env, **seat}, worker=True, keep=["*"]),
                    stdin=f"{call.lens}\n\n{call.brief}\n".encode(errors="replace"),
                )
            except OSError as error:
                raise WorkerError("unavailable", f"The command could not start: {error.strerror}.") from None
        return self._reply(finished, writing)

    def _reply(self, finished: Finished, writing: bool) -> Completion:
        text = mask(as_text(finished.stdout).removeprefix("\ufeff"), self._secrets)
        if finished.code:
            said = as_text(finished.stderr).strip() or text.strip()
            last = detail(said.rpartition("\n")[2], self._secrets) or "it printed nothing"
            if finished.code in (126, 127):
                raise WorkerError("unavailable", f"The command could not start: {last}")
            raise WorkerError("transient", f"The command exited with {finished.code}: {last}", usage=Usage())
        if not writing and len(finished.stdout) > MAX_OUTPUT:
            raise WorkerError(
                "invalid", f"The reply is over the limit of {MAX_OUTPUT >> 20} MB.", usage=Usage()
            )
        if not writing and not text.strip():
            raise WorkerError(
                "invalid", "The reply was empty: the command must print one JSON object.", usage=Usage()
            )
        return Completion(text)

    def price(self, input_tokens: int, output_tokens: int) -> None:
        """Unknown."""

    async def close(self) -> None:
        """Each call cleans up after itself."""


async def _kept_from_peers(shared: Path, scratch: Path) -> Path:
    """Modes keep the readers' copy unchanged, but do not bind root, who therefore gets a copy of its own."""
    if not os.access(shared, os.W_OK):
        return shared
    return await asyncio.to_thread(shutil.copytree, shared, scratch / "copy" / shared.name, symlinks=True)


def build(spec: str) -> CommandWorker:
    return CommandWorker(command_in(spec, "cmd:./worker.py"))


def command_in(spec: str, example: str) -> str:
    kind, _, command = spec.partition(":")
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise Refused(f"The command of the {kind}: worker cannot be read: {str(error).lower()}.") from None
    if not words:
        raise Refused(f"Name the command, as in {example}.")
    return command.strip()


def anchored(command: str, start: Path, folder: Path | None, *, writing: bool) -> str:
    """The command, with the relative paths that meant a file in `start` made fit to run in `folder`.

    Programs and scripts are always the user's own. Another argument is left to mean the seat's copy if the seat
    writes or has such a file, so that `sed -i` can never reach the user's tree.
    """
    expecting, redirected = "program", False

    def rewrite(token: re.Match[str]) -> str:
        nonlocal expecting, redirected
        if not token["word"]:
            redirected = token[0].startswith(">")
            expecting = expecting if token[0][0] in "<>" else "program"
            return token[0]
        word, is_target, redirected = "".join(shlex.split(token[0])), redirected, False
        exists = not is_target and os.path.isfile(start / word)  # noqa: PTH113
        if expecting == "program":
            own = exists and "/" in word
            expecting = _after_program(word)
        elif expecting == "script" and (exists or word in ("-c", "-m", "-e", "-pe")):
            own, expecting = exists, "argument"
        else:
            own = exists and not writing and not (folder and (folder / word).exists())
        return shlex.quote(str(start / word)) if own and not word.startswith("/") else token[0]

    return _TOKEN.sub(rewrite, command)


def _after_program(word: str) -> str:
    name = word.rpartition("/")[2]
    if _WRAPPER.fullmatch(name) or re.match(r"\w+=", word):
        return "program"
    return "script" if _RUNS_A_SCRIPT.fullmatch(name) else "argument"
