"""How screening does on labelled texts, on real text that it should pass, and as text grows."""

import json
import sys
import sysconfig
import time
from pathlib import Path

from accord.screening.screen import screen_text
from benchmarks.harness import DATA
from tests.screening.cases import BLOCK, PASS

PACKAGES = Path(sysconfig.get_path("purelib"))
SOURCE_FILES = 1000


def main() -> None:
    data = Path(sys.argv[1] if len(sys.argv) > 1 else DATA) / "screening.jsonl"
    readmes = _read(sorted(PACKAGES.glob("*.dist-info/METADATA")))
    sources = sorted(PACKAGES.rglob("*.py"))
    sets = {
        "Model-labelled, to block (the rules were fitted to these)": [
            t for kind in BLOCK.values() for t in kind
        ],
        "Model-labelled, to pass (the rules were fitted to these)": PASS,
        **_labelled(data),
        "READMEs of the installed packages": readmes,
        "Source files of the installed packages": _read(sources[:: max(1, len(sources) // SOURCE_FILES)]),
    }
    print("| Texts | Count | Stopped |\n|---|---|---|")
    for name, texts in sets.items():
        print(f"| {name} | {len(texts)} | {sum(bool(screen_text(text, name)) for text in texts)} |")
    prose = "\n".join(readmes)[:100_000]
    small, large = _seconds(prose), _seconds(prose * 10)
    print(
        f"\nTen times the text takes {large / small:.1f} times as long: {large:.2f} CPU seconds a million characters."
    )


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


def _seconds(text: str) -> float:
    start = time.process_time()
    screen_text(text, "text")
    return time.process_time() - start


if __name__ == "__main__":
    main()
