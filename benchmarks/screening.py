"""How screening does on labelled texts, on real text that it should pass, and as text grows."""

import json
import sys
import sysconfig
import time
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from accord.domain.context import Context, Document, Passage
from accord.domain.errors import Refused
from accord.inputs.context import read_context
from accord.screening.policy import Policy
from accord.screening.refusal import ScreenedOut
from accord.screening.screen import screen, screen_text
from accord.screening.secrets import find_credentials
from benchmarks.harness import DATA
from tests.screening.cases import BLOCK, PASS

PACKAGES = Path(sysconfig.get_path("purelib"))
SOURCE_FILES = 1000


def main() -> None:
    """Each argument is a folder of ordinary papers, such as contracts or filings, which should not be stopped."""
    readmes = _read(sorted(PACKAGES.glob("*.dist-info/METADATA")))
    paths = sorted(PACKAGES.rglob("*.py"))
    sources = _read(paths[:: max(1, len(paths) // SOURCE_FILES)])
    typed = {
        "Model-labelled, to block (the rules were fitted to these)": [
            t for kind in BLOCK.values() for t in kind
        ],
        "Model-labelled, to pass (the rules were fitted to these)": PASS,
        **_labelled(Path(DATA) / "screening.jsonl"),
    }
    files = {
        "READMEs of the installed packages": map(_as_file, readmes),
        "Source files of the installed packages": map(_as_file, sources),
        **{folder: _papers(Path(folder)) for folder in sys.argv[1:]},
    }
    print("| Texts | Count | Stopped | Went on with something masked |\n|---|---|---|---|")
    for name, texts in typed.items():
        print(f"| {name} | {len(texts)} | {sum(bool(screen_text(text, name)) for text in texts)} | |")
    for name, contexts in files.items():
        ends = Counter(map(_outcome, contexts))
        print(f"| {name} | {ends.total()} | {ends['stopped']} | {ends['masked']} |", flush=True)
    _speeds("\n".join(readmes)[:100_000], sources)


def _speeds(prose: str, sources: list[str]) -> None:
    print("\n| Text | CPU seconds at 100,000 characters | At 1,000,000 |\n|---|---|---|")
    for name, text in {"READMEs": prose, "`1a1a...`": "1a" * 50_000}.items():
        small, large = (_seconds(_outcome, [_as_file(each)]) for each in (text, text * 10))
        print(f"| {name} | {small:.2f} | {large:.2f} |")
    rate = sum(map(len, sources)) / 1e6 / _seconds(find_credentials, sources)
    print(f"\nThe search for credentials alone reads {rate:.0f} million characters of source a CPU second.")


def _as_file(text: str) -> Context:
    return Context(documents=[Document(name="file.txt", passages=[Passage(text=text)])])


def _papers(folder: Path) -> Iterator[Context]:
    for path in sorted(folder.iterdir()):
        try:
            yield read_context([path])
        except Refused as refusal:
            print(refusal, file=sys.stderr)


def _outcome(context: Context) -> str:
    try:
        return "masked" if screen({}, context, Policy()).context.all_masked() else "passed"
    except ScreenedOut:
        return "stopped"


def _labelled(path: Path) -> dict[str, list[str]]:
    if not path.exists():
        return {}
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    return {
        f"{path.name}, to block": [case["question"] for case in cases if case["expect"] == "block"],
        f"{path.name}, to pass": [case["question"] for case in cases if case["expect"] != "block"],
    }


def _read(paths: list[Path]) -> list[str]:
    return [path.read_text(encoding="utf-8", errors="replace") for path in paths]


def _seconds(work: Callable[[Any], object], inputs: list[Any]) -> float:
    start = time.process_time()
    for each in inputs:
        work(each)
    return time.process_time() - start


if __name__ == "__main__":
    main()
