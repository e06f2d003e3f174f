"""The lines of `accord log`."""

from collections.abc import Iterator, Sequence

from accord.record.ledger import Entry
from accord.reports.text import count, dollars, one_line, shortened

TITLE_CHARS = 60


def log_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """One line for each run. A chain of replies and rulings stands together, newest first, at its latest run."""
    by_id = {entry.run_id: entry for entry in entries}
    first_of: dict[str, str] = {}
    for entry in reversed(entries):
        first_of[entry.run_id] = first_of.get(entry.parent or entry.about or "", entry.run_id)
    chains: dict[str, list[Entry]] = {}
    for entry in by_id.values():
        chains.setdefault(first_of[entry.run_id], []).append(entry)
    for chain in chains.values():
        yield from map(_line, chain)


def total_line(entries: Sequence[Entry]) -> str:
    calls = sum(entry.calls or 0 for entry in entries)
    cost = dollars(sum(entry.cost_usd or 0 for entry in entries))
    unknown = sum(entry.cost_usd is None for entry in entries)
    rest = f", not counting {count(unknown, 'run')} of unknown cost" * bool(unknown)
    return f"Total: {count(len(entries), 'run')}, {count(calls, 'call')}, {cost}{rest}."


def _line(entry: Entry) -> str:
    when = f"{entry.started[:10]} {entry.started[11:16]}Z"
    spent = f"{entry.calls:>3} calls {dollars(entry.cost_usd):>8}" if entry.calls is not None else ""
    link = f"reply to {entry.parent}: " if entry.parent else f"on {entry.about}: " if entry.about else ""
    title = one_line(shortened(entry.title, TITLE_CHARS))
    ruling = f"  [{one_line(entry.ruling)}]" if entry.ruling else ""
    return f"{entry.run_id}  {when}  {entry.kind:<7} {entry.status:<11} {spent:<18}  {link}{title}{ruling}"
