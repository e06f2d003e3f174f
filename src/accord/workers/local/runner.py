"""A loaded model, which the runs of one Accord process share. It unloads by itself when idle."""

import asyncio
import atexit
import contextlib
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import IO, Any, cast

import psutil

from accord.domain.base import Json
from accord.domain.workers import Fault, WorkerError
from accord.process.environment import child_env
from accord.workers.local import weights
from accord.workers.masking import detail


class Runner:
    def __init__(self, model: str) -> None:
        self._model = model
        self._process: subprocess.Popen[bytes] | None = None
        self._busy = threading.Lock()  # runs may be on different event loops
        atexit.register(self.stop)

    @property
    def loaded(self) -> bool:
        return self._process is not None and self._process.poll() is None

    async def generate(self, request: Json) -> Json:
        while not self._busy.acquire(blocking=False):
            await asyncio.sleep(0.05)
        try:
            if not self.loaded:
                await self._start()
            return cast(Json, await self._ask(request, "transient", "The model failed"))
        finally:
            self._busy.release()

    def stop(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            with contextlib.suppress(OSError), process:  # closes its pipes, and waits
                pass

    async def _start(self) -> None:
        self.stop()
        found = await asyncio.to_thread(weights.find_weights, self._model)
        weights.require_room(found)
        settings = {"HF_HUB_DISABLE_PROGRESS_BARS": "0", **await asyncio.to_thread(_threads)}
        self._process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("child.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=child_env(settings, keep=["HF_*", "HUGGING*"]),
            start_new_session=True,  # so that Ctrl-C reaches Accord alone, which then stops it
        )
        try:
            folder = found.folder or await self._download(found.size)
            _say(f"Loading {self._model}.")
            await self._ask({"load": str(folder)}, "unavailable", "The model could not be loaded")
        except WorkerError:
            self.stop()
            raise

    async def _download(self, size: int) -> str:
        _say(f"Downloading {self._model}: {weights.gigabytes(size)}, once, to {weights.cache_folder()}.")
        shown = 0

        def progress(done: int) -> None:
            nonlocal shown
            if (percent := min(100, round(100 * done / size)) // 5 * 5) > shown:
                shown = percent
                _say(f"Downloaded {percent}% of {weights.gigabytes(size)}.")

        request = {"download": self._model, "files": weights.FILES}
        failed = "The download failed; check the network, and run again"
        return str(await self._ask(request, "unavailable", failed, progress))

    async def _ask(
        self, request: Json, fault: Fault, failed: str, progress: Callable[[int], None] = lambda _: None
    ) -> Any:
        process = cast("subprocess.Popen[bytes]", self._process)
        try:
            event = await asyncio.to_thread(_exchange, process, request, progress)
        except BaseException:
            self.stop()
            raise
        if "done" in event:
            return event["done"]
        if "error" not in event:
            self.stop()
            raise WorkerError(fault, "The model's process ended, most likely for lack of memory.")
        raise WorkerError(fault, f"{failed} ({detail(event['error'])}).")


@cache
def runner_for(model: str) -> Runner:
    return Runner(model)


def _threads() -> dict[str, str]:
    """The library's threads spin while they wait for each other, so one more than the idle cores is far slower."""
    cores = os.cpu_count() or 1
    busy = round(min(os.getloadavg()[0], cores * psutil.cpu_percent(0.2) / 100))
    if not busy or "RAYON_NUM_THREADS" in os.environ:
        return {}
    return {"RAYON_NUM_THREADS": str(max(1, (psutil.cpu_count(logical=False) or cores) - busy))}


def _exchange(process: "subprocess.Popen[bytes]", request: Json, progress: Callable[[int], None]) -> Json:
    """The event that ends a request, or an empty one if the process died."""
    requests, events = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
    with contextlib.suppress(OSError, ValueError):
        requests.write(json.dumps(request).encode() + b"\n")
        requests.flush()
        for event in map(json.loads, events):
            if "downloaded" not in event:
                return cast(Json, event)
            progress(event["downloaded"])
    return {}


def _say(line: str) -> None:
    with contextlib.suppress(OSError):
        print(line, file=sys.stderr, flush=True)
