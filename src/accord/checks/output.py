"""What a check's output says: whether it could start, and which lines explain a failure."""

import re

from accord.inputs.text import as_text

_CANNOT_START = re.compile(
    r"^.{0,300}(?:python[\d.]*: (?:No module named|can't open file)"
    r"|ERROR: (?:file or directory not found|not found:)|error: unrecognized arguments"
    r"|Missing script:|Could not read package\.json|could not determine executable to run"
    r"|make.{0,4}: \*\*\* (?:No rule to make target '[^']*'\.|No targets specified|.*Error 12[67]$)"
    r"|Command not found: |could not be found within PATH"
    r"|error: Failed to spawn|could not find `Cargo\.toml`|rustup could not choose"
    r"|go\.mod file not found|does not contain main module"
    r"|sh: (?:-c: )?(?:line )?[01]: (?:[Ss]yntax error|cannot open|Can't open)|requireStack: \[\]).*",
    re.MULTILINE,
)
_TROUBLE = re.compile(
    r"No space left on device|Disk quota exceeded|Cannot allocate memory|Too many open files"
    r"|Connection refused|Network is unreachable|Temporary failure in name resolution"
    r"|ENOSPC|ECONNREFUSED|EAI_AGAIN"
)
_TELLING = re.compile(r"Traceback|[Aa]ssert|Error|error|FAIL|panic|not ok|[Ee]xpect|^E  |^> ")
_ESCAPES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f]")
_SIGNS = (b"Traceback (most", b"AssertionError", b"panicked at", b"--- FAIL")
_FLOOD = 1024 * 1024
_OURS = re.compile(r"generated xml file:|Test results written to:|JSON report written to")


def without_colour(output: str) -> str:
    return _ESCAPES.sub("", output)


def why_not_started(code: int, excerpt: str) -> str:
    """For a run that reported no tests: the line that shows it never began, or nothing."""
    if code in (126, 127):
        lines = [line for line in excerpt.split("\n") if re.search("not found|denied|No such file", line)]
        return lines[-1] if lines else f"it exited with {code}, which means that a program is missing"
    found = _CANNOT_START.search(excerpt) if code else None
    return found[0].strip() if found else ""


def machine_trouble(code: int, excerpt: str) -> str:
    if code in (-9, 128 + 9):
        return "the check was killed, as happens when memory runs out"
    found = _TROUBLE.search(excerpt) if code else None
    return found[0] if found else ""


def excerpt(output: str, limit: int, widest: int = 400) -> str:
    """All of a short output. Of a long one: the end, then what surrounds errors, then the start."""
    lines = [_clipped(line, widest) for line in output.strip().split("\n") if not _OURS.search(line[:100])]
    if sum(len(line) + 1 for line in lines) <= limit:
        return "\n".join(lines)
    telling = [at for at, line in enumerate(lines) if _TELLING.search(line)]
    kept = _within(range(len(lines) - 1, -1, -1), lines, limit // 6)
    for group in (telling[:100], telling[::-1][:100]):
        kept |= _within(
            [at + step for at in group for step in (0, 1, 2, 3, 4, -1, -2, -3, -4)], lines, limit // 3
        )
    kept |= _within(range(len(lines)), lines, limit // 12)
    return "\n".join(lines[at] if at - 1 in kept or not at else f"[...]\n{lines[at]}" for at in sorted(kept))


def _within(wanted: range | list[int], lines: list[str], room: int) -> set[int]:
    kept: set[int] = set()
    for at in wanted:
        if 0 <= at < len(lines) and at not in kept:
            if (room := room - len(lines[at]) - 7) < 0 and kept:
                break
            kept.add(at)
    return kept


def _clipped(line: str, widest: int) -> str:
    half = widest // 2
    return line if len(line) <= widest else f"{line[:half]} [...] {line[-half:]}"


class Tracebacks:
    """Keeps the first few as they stream past, since most of a flood is dropped."""

    def __init__(self) -> None:
        self._kept: list[bytes] = []
        self._previous, self._wanted = b"", 0

    def watch(self, data: bytes) -> None:
        if self._wanted > 0:
            self._kept[-1] += data[: self._wanted]
            self._wanted -= len(data)
        elif len(self._kept) < 20:
            data = self._previous + data
            if found := [at for sign in _SIGNS if (at := data.find(sign)) >= 0]:
                end = min(found) + 8000
                self._kept.append(data[max(0, min(found) - 2000) : end])
                self._wanted, data = end - len(data), b""
            self._previous = data[-2000:]

    def shortened(self, output: str) -> str:
        """Only whole lines are kept, since a cut can leave half a credential that no rule knows."""
        if len(output) <= _FLOOD:
            return output
        middle = [without_colour(as_text(part)) for part in self._kept]
        parts = [f"\n{output[: _FLOOD // 16]}", *middle, f"{output[-_FLOOD // 4 :]}\n"]
        return "\n[...]\n".join(part.partition("\n")[2].rpartition("\n")[0] for part in parts)
