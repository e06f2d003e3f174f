"""The memo, and what only a record can add to it, as HTML. The page has no script and fetches nothing."""

from collections.abc import Sequence
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from accord.domain.errors import Status
from accord.domain.results import Result
from accord.domain.signoff import Signoff
from accord.record.records import Record
from accord.reports.blocks import Appendix, Block, Heading, Memo, Paragraph, Tone, bold_parts
from accord.reports.cost import cost_line
from accord.reports.html.evidence import add_diffs, cost_by_worker
from accord.reports.html.timeline import timeline_of
from accord.reports.plot import to_svg
from accord.reports.text import count, dollars, plain, shortened

SUBJECT_CHARS = 500  # a longer question would push the answer's standing off the first screen
_BADGES: dict[Status, tuple[str, Tone]] = {
    "done": ("Done", "good"),
    "needs_human": ("Needs a person", "warn"),
    "blocked": ("Blocked", "bad"),
    "refused": ("Refused", "bad"),
    "abstained": ("Could not run", "bad"),
}


def to_html(result: Result, memo: Memo, record: Record | None = None, rulings: Sequence[Signoff] = ()) -> str:
    if record and record.result is None:
        memo.subject = record.start["title"]
    if len(memo.subject) > SUBJECT_CHARS:
        memo.add("What was asked, in full", Paragraph(memo.subject))
        memo.subject = shortened(memo.subject, SUBJECT_CHARS)
    run = None if isinstance(result, Signoff) else record  # a ruling calls no worker
    if run:
        add_diffs(memo, run)
    blocks = list(memo.blocks_for("page"))
    end = next((at for at, block in enumerate(blocks) if isinstance(block, Appendix)), len(blocks))
    return _template().render(
        result=result,
        memo=memo,
        badge=memo.badge or _BADGES[result.status],
        sections=_sections(blocks[:end]),
        appendix=_sections(blocks[end + 1 :]) if end < len(blocks) else None,
        rulings=rulings,
        record=record,
        timeline=timeline_of(run.events) if run else None,
        cost_line=cost_line(result),
        cost_table=cost_by_worker(run.events) if run else None,
    )


def _sections(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    """The first has no heading: it is what the memo says straight after the answer."""
    sections: list[tuple[str, list[Block]]] = [("", [])]
    for block in blocks:
        if isinstance(block, Heading):
            sections.append((block.text, []))
        else:
            sections[-1][1].append(block)
    return sections


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("accord.reports.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping leaves direction overrides alone. A macro's output is a subclass of str, and has been through this.
        finalize=lambda value: plain(value) if type(value) is str else value,
    )
    environment.filters |= {"counted": count, "dollars": dollars, "plain": plain, "svg": to_svg}
    environment.filters |= {"bold_parts": bold_parts, "kind": lambda block: type(block).__name__}
    return environment.get_template("page.html")
