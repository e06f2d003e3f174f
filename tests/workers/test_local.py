import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import jsonschema
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from accord.workers.local import weights
from accord.workers.local.grammar import block_grammar, fence_for, reply_grammar
from accord.workers.local.runner import runner_for
from accord.workers.specs import build_worker
from tests.support.calls import SCHEMA, call, complete, failure
from tests.support.shell import accord, write_files
from tests.support.waiting import ended, eventually

pytest.importorskip("mistralrs", reason="the `local` extra is not installed")

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"
NETWORK = re.compile(r"HF_.*|SSL_CERT_.*|.*_PROXY|HOME|XDG_CACHE_HOME", re.IGNORECASE)


@pytest.fixture(scope="module")
def tiny(outer_environment):
    """The smallest real model, from the developer's own Hugging Face cache."""
    code = f"import huggingface_hub as hub; print(hub.snapshot_download({TINY!r}, **{weights.FILES}))"
    env = {name: value for name, value in outer_environment.items() if NETWORK.fullmatch(name)}
    done = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    if done.returncode:
        pytest.skip(f"{TINY} could not be downloaded")
    folder = done.stdout.strip()
    yield folder
    runner_for(folder).stop()


def model_processes(parent):
    return [child for child in psutil.Process(parent).children() if "child.py" in " ".join(child.cmdline())]


async def test_a_real_model_gives_valid_repeatable_replies_and_prints_nothing(tiny, capfd):
    replies = [await complete(f"local:{tiny}", seed=seed) for seed in (1, 2)]
    for reply in replies:
        jsonschema.validate(json.loads(reply.text), SCHEMA)
    assert replies[0].text == replies[1].text
    assert (replies[0].usage.output_tokens > 0, replies[0].usage.cost_usd) == (True, 0)
    assert capfd.readouterr().out == ""


async def test_a_brief_past_the_window_is_not_cut(tiny):
    error = await failure(f"local:{tiny}", brief="word " * 9000)
    assert (error.fault, "8,192 tokens" in str(error)) == ("too_long", True)


async def test_a_real_model_rewrites_only_the_named_file(tiny, tmp_path):
    write_files(tmp_path, {"a.py": "def add(a, b):\r\n    return a + b\r\n", "b.py": "kept\n"})
    os.utime(tmp_path / "a.py", (0, 0))
    seat = {"access": "write", "workspace": tmp_path, "brief": "Write a Python function that adds."}
    assert (await complete(f"local:{tiny}", files=("a.py",), **seat)).text == "Rewrote a.py."
    written = (tmp_path / "a.py").read_bytes()
    assert (tmp_path / "a.py").stat().st_mtime > 0
    assert written.count(b"\r\n") == written.count(b"\n") > 0
    assert b"```" not in written
    assert (tmp_path / "b.py").read_text() == "kept\n"
    for files in [(), (".env",), ("../outside.py",)]:
        assert (await failure(f"local:{tiny}", files=files, **seat)).fault == "unavailable"


async def test_cancelling_ends_the_models_process(tiny):
    task = asyncio.create_task(build_worker(f"local:{tiny}").complete(call(brief="word " * 7000)))
    await asyncio.sleep(0.5)
    [child] = await asyncio.to_thread(eventually, lambda: model_processes(os.getpid()))
    task.cancel()
    await asyncio.wait([task])
    assert ended(child.pid)


def test_the_models_process_does_not_outlive_kill_9(tiny):
    code = (
        "import asyncio; from tests.support.calls import complete;"
        f"asyncio.run(complete('local:{tiny}')); print(flush=True);"
        f"asyncio.run(complete('local:{tiny}', brief='word ' * 7900))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=Path(__file__).parents[2], stdout=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        [child] = model_processes(run.pid)
        before = child.cpu_times().user
        assert eventually(lambda: child.cpu_times().user > before + 0.5)
        run.kill()
    assert ended(child.pid)


def test_a_real_decision_is_at_most_advisory(tiny):
    ran = accord("decide", "Should we adopt a four-day week?", "--worker", f"local:{tiny}", "--json")
    assert ran.json["status"] != "abstained", ran.json["reason"]
    assert ran.json["outcome"] in ("advisory", None)
    assert ran.json["workers"][0]["small"]
    assert accord("verify", "last").code == 0


async def test_too_little_memory_or_disk_is_found_before_the_download(monkeypatch, tmp_path):
    monkeypatch.setattr(weights, "cache_folder", lambda: tmp_path / "hub")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=2 * 10**9))
    assert "5.6 GB of memory, and 2.0 GB is free" in str(await failure("local"))
    monkeypatch.setattr(weights, "_free_memory", lambda: 10**11)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10**9))
    assert "download takes 3.4 GB" in str(await failure("local"))
    assert not list(tmp_path.iterdir())


async def test_a_folder_that_is_no_model_is_explained(tmp_path):
    assert "neither a folder nor" in str(await failure("local:./absent"))
    assert "lacks config.json" in str(await failure(f"local:{tmp_path}"))
    write_files(tmp_path, dict.fromkeys(["config.json", "tokenizer.json", "model.safetensors"], "{}"))
    error = await failure(f"local:{tmp_path}")
    assert (error.fault, "could not be loaded" in str(error)) == ("unavailable", True)


def test_a_small_models_grammar_bounds_text_and_lists():
    schema = {"type": "array", "items": {"type": "string", "minLength": 1}}
    fits = jsonschema.Draft202012Validator(reply_grammar(schema, small=True)).is_valid
    assert fits(["No", "The payback period of the array is 7.5 years, says plan.md."])
    assert not any(
        map(fits, [[""], ["a"] * 3, ["a" * 400], ["It is the first sentence. And a second. Not three."]])
    )
    assert fits(["We spend too much on electricity. Roof solar saves 7.5% of it."])
    assert not fits(["The first sentence ends here. The second is on electricity.roof solar"])


@given(st.text("`a\n", max_size=30))
def test_any_file_fits_inside_its_fence(text):
    fence = fence_for(text)
    assert re.fullmatch(block_grammar(fence), f"{fence}md\n{text}\n{fence}")
    assert not re.fullmatch(block_grammar(fence), f"{fence}\n{text}\n{fence}\nProse.\n{fence}")
