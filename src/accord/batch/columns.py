"""Which of a table's columns a batch of decisions sends, and which it only copies to the output."""

from collections.abc import Sequence

from accord.domain.errors import Refused
from accord.inputs.questions import Question, columns_used, question_in
from accord.inputs.tables import Row, Table, column_key
from accord.inputs.templates import Template, listing


class Columns:
    def __init__(self, table: Table, rows: list[Row], question: str, options: Sequence[str]) -> None:
        """`question` and `options` are the command's own, and may hold placeholders."""
        layouts = dict.fromkeys(tuple(row.cells) for row in rows if not row.problem)  # in JSON, rows differ
        headings = table.columns or {name: name for layout in layouts for name in layout}
        self._question = question
        # Options alone hold no placeholders, so that their braces mean what they do in a single decision.
        self.template = Template([question, *options], headings) if question else None
        self._named = self.template.columns if self.template else []
        used = (columns_used(layout, asked=bool(question)) for layout in layouts or [tuple(headings)])
        sent = set(self._named).union(*used)
        self.sent = [name for name in headings if name in sent]
        if question and not sent:
            raise Refused(
                "Every row would ask the very same thing, since the question names no column. "
                f"Put {{column}} in it for each that matters. The table has: {listing(headings)}."
            )
        filled = {name for row in rows for name, value in row.cells.items() if value not in ("", None)}
        unsent = (name for name in headings if name not in sent)
        self.unsent = [name for name in unsent if headings[name].strip() or name in filled]

    def question_in(self, row: Row) -> Question:
        return question_in(row, self._question, self._named)

    def why_blind(self, rows: list[Row]) -> str:
        """Why rows that ask the very same thing are refused, or "" if nothing but an id tells them apart."""
        if len(rows) == 1:
            return ""
        data = (name for name in self.unsent if column_key(name) != "id")
        differing = [
            name for name in data if len({str(row.cells.get(name) or "").strip() for row in rows}) > 1
        ]
        if not differing:
            return ""
        example = " ".join(f"{{{name}}}" for name in differing[:3])
        how = "Add to the question" if self._question else "Give the command one question that names"
        return (
            f"{len(rows):,} rows ask the very same thing, and differ only in columns that are not sent: "
            f"{listing(differing)}. {how} the ones that matter, as in "
            f'accord decide "... {example}?" --batch FILE, or put them in a column named context.'
        )
