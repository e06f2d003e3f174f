"""The upgrade step for records of release 0.1.0, which sealed a result and no report.

It lays out the stored fields and knows nothing of the rules behind them, so it never needs to change.
"""

from collections.abc import Iterator
from typing import Any

from accord.domain.base import Json
from accord.reports.blocks import Block, Bullets, Code, Item, Memo, Paragraph

# Every report ends with these anyway.
_COMMON = {
    *("run_id", "kind", "status", "reason", "calls", "cost_usd", "notional", "input_tokens", "output_tokens"),
    *("workers", "notes", "resumable", "dry_run"),
}
_SUBJECTS = ("question", "task", "source")
_FIRST = (
    *("conditions", "questions", "objections", "positions", "premises"),
    *("plan", "findings", "verdict", "patch", "attempts"),
)


def memo_from_fields(result: Json) -> Memo:
    subject = next((name for name in _SUBJECTS if result.get(name)), "")
    goal = (result.get("goal") or {}).get("raw_user_input", "")
    memo = Memo(_headline(result), result.get(subject) or goal, result["reason"])
    rest = {
        name: value for name, value in result.items() if name not in {*_COMMON, subject} and _is_given(value)
    }
    long = [name for name, value in rest.items() if isinstance(value, dict | list) or name == "patch"]
    memo.add("Summary", Bullets(list(_items({name: rest[name] for name in rest if name not in long}))))
    for name in sorted(long, key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST)):
        memo.add(_label(name), _block(name, rest[name]))
    return memo


def _headline(result: Json) -> str:
    match result:
        case {"resumable": True}:
            return "Stopped early"
        case {"kind": "decide", "choice": str(choice), "outcome": str(outcome)}:
            return f"{choice} ({outcome} lock)"
        case {"kind": "solve", "verdict": {"outcome": outcome}, "applied": applied}:
            return f"Patch {'applied' if applied else 'not applied'} ({outcome.replace('_', ' ')})"
        case {"kind": "review" | "plan" as kind, "exit": str(exit)}:
            return f"{kind.capitalize()}: {exit}"
    return f"{_label(result['kind'])}: {result['status'].replace('_', ' ')}"


def _block(name: str, value: Any) -> Block:
    if name == "patch":
        return Code(value, "diff")
    return Bullets(list(_items(value))) if value else Paragraph("None.")


def _items(value: Json | list[Any]) -> Iterator[Item]:
    named = value.items() if isinstance(value, dict) else (("", part) for part in value)
    for number, (name, part) in enumerate(named, 1):
        if not _is_given(part):
            continue
        if isinstance(part, dict | list):
            yield Item("", f"{_label(name) or number}:", list(_items(part)))
        else:
            words = ("no", "yes")[part] if isinstance(part, bool) else str(part)
            yield Item(words, f"{_label(name)}:" if name else "")


def _is_given(value: Any) -> bool:
    return value not in (None, "", [], {})


def _label(name: str) -> str:
    """A field's name in words. A key that is data, such as a path, is left as it is."""
    return name.replace("_", " ").capitalize() if name.isidentifier() and name.islower() else name
