"""A table's questions as screened requests, for a batch and for a live eval."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from accord.batch.bulk import Bulk, fingerprint
from accord.batch.files import files_in
from accord.decide.options import DecideOptions
from accord.decide.results import DecideRequest
from accord.decide.routing import route
from accord.decide.start import prepare
from accord.domain.context import Context, Document, Passage
from accord.domain.errors import Refused
from accord.domain.options import PathLike, listed
from accord.engine.intake import screen_input
from accord.inputs.questions import MAX_ROWS, Question
from accord.inputs.tables import Row, Table
from accord.inputs.templates import Template
from accord.screening.policy import Policy
from accord.screening.refusal import ScreenedOut

MAX_FILE_CHARS = 200_000_000  # of all the rows' files, which are held in memory
CONTEXT, ROW = "context", "row"  # what screening calls those parts of a table


class TooMuch(Refused):
    """It refuses the whole job, not one row."""


def rows_of(table: Table, source: Path, noun: str = "questions") -> list[Row]:
    rows = list(islice(table.rows, MAX_ROWS + 1))
    if not rows:
        raise Refused(f"{source} holds no {noun}.")
    if len(rows) > MAX_ROWS:
        raise Refused(f"{source} has more than {MAX_ROWS:,} rows. Split it.")
    return rows


class Asker:
    """What all rows share is read and screened once, and a fault in it refuses the whole job."""

    def __init__(
        self,
        bulk: Bulk,
        *,
        table: Path | None = None,
        question: str = "",
        template: Template | None = None,
        options: Sequence[str] | None = (),
        files: Sequence[PathLike] | None = (),
        stdin: bytes | str | None = None,
        panel: str | None = None,
        quick: bool = False,
        require: str | None = None,
    ) -> None:
        self._bulk, self._panel, self._quick, self._require = bulk, panel, quick, require
        self._table, self._template = table or Path("the table"), template
        self._asked = bool(question)  # a question from a cell has no placeholders
        self._allow_rows()
        self.options = listed(options)
        typed = {"question": question, "options": "\n".join(self.options)}
        # Each row masks its own copy of the texts, and lists that.
        _, self.context = screen_input(typed, files, stdin, bulk.options)
        self.context.masked = [each for each in self.context.masked if each.name not in typed]
        route("", bulk.settings.panels, panel)
        self._shared = _fingerprint(self.context)
        self.notes = [f"Not read: {unread.name} ({unread.reason})." for unread in self.context.unread]
        self._files: dict[tuple[Path, ...], tuple[Context, str]] = {}
        self._file_chars = 0

    @property
    def files(self) -> set[Path]:
        """Those that rows have named so far."""
        return {path for paths in self._files for path in paths}

    async def request(self, question: Question) -> tuple[DecideRequest, str]:
        """The request, and a fingerprint of all that it asks."""
        text, options, parts = question.text, question.options or self.options, []
        if self._template:
            values, data = self._screen_cells(question.values)
            text = self._template.fill(text, values) if self._asked else text
            options = question.options or [self._template.fill(each, values) for each in self.options]
            parts.append(data)
        panel = question.panel or self._panel
        asked = DecideOptions(text, options=options, panel=panel, quick=self._quick, require=self._require)
        request = await prepare(self._bulk, asked)
        terms = request.model_dump(mode="json", include={"question", "options", "panel", "quick", "require"})
        own, own_print = self._own_files(question.files) if question.files else (Context(), "")
        written = self._written(question.context) if question.context else Context()
        # Shared, not copied, so that ten thousand requests stay small.
        request.panel = self._bulk.settings.panels[request.panel.name]
        request.context = _joined(self.context, [request.context, *parts, own, written])
        return request, fingerprint(terms, self._shared, own_print, _fingerprint(written))

    def _allow_rows(self) -> None:
        """`--allow KIND:TABLE` covers what the table's cells hold, but not the files that they name."""
        options, table = self._bulk.options, self._table
        kinds = Policy.of(listed(options.allow)).by_name([table.name], [str(table)]).only_in(table.name)
        names = [ROW, "question", CONTEXT, *(f"option {number}" for number in range(1, 13))]
        more = [f"{kind}:{name}" for kind in kinds for name in names]
        self._bulk.options = replace(options, allow=[*listed(options.allow), *more])

    def _screen_cells(self, values: dict[str, str]) -> tuple[dict[str, str], Context]:
        """Under their headings, since only a heading says that a bare number is someone's salary."""
        if not values:
            return values, Context()
        lines = {name: " ".join(value.split()) for name, value in values.items()}
        headings = [Passage(text=" ".join(name.split()), place="a heading", joint="\t") for name in lines]
        cells = [Passage(text=text, place=f"column {name}", joint="\t") for name, text in lines.items()]
        passages = [Passage(text="row", joint=""), *headings, Passage(text="-"), *cells]
        try:
            row = Document(name=ROW, passages=passages)
            _, context = screen_input({}, (), None, self._bulk.options, documents=[row])
        except ScreenedOut as stop:
            raise ScreenedOut([each._replace(file=str(self._table)) for each in stop.findings]) from None
        if not context.documents:
            raise Refused("The row is marked confidential as a whole, so --redact leaves nothing to ask.")
        safe = dict(
            zip(values, (cell.text for cell in context.documents[0].passages[-len(cells) :]), strict=True)
        )
        kept = {name: value if safe[name] == lines[name] else safe[name] for name, value in values.items()}
        return kept, Context(masked=context.all_masked())

    def _own_files(self, cell: object) -> tuple[Context, str]:
        paths = tuple(files_in(cell, self._table.parent))
        if paths not in self._files:
            _, context = screen_input({}, paths, None, self._bulk.options)
            if not context.documents:
                why = "; ".join(f"{each.name}: {each.reason}" for each in context.unread[:3])
                raise Refused(f"None of the row's files can be sent ({why}).")
            self._file_chars += sum(len(part.text) for each in context.documents for part in each.passages)
            if self._file_chars > MAX_FILE_CHARS:
                raise TooMuch(
                    f"The rows' files hold more than {MAX_FILE_CHARS:,} characters. Split the table."
                )
            self._files[paths] = context, _fingerprint(context)
        return self._files[paths]

    def _written(self, text: str) -> Context:
        if "\0" in text or text != text.encode(errors="replace").decode():
            raise Refused("The context holds bytes that are not UTF-8 text.")
        own = Document(name=CONTEXT, passages=[Passage(text=text)])
        return screen_input({}, (), None, self._bulk.options, documents=[own]).context


def _fingerprint(context: Context) -> str:
    """Of what seats see."""
    seen = {"documents": {"__all__": {"name", "passages"}}, "unread": True}
    return fingerprint(context.model_dump(mode="json", include=seen))  # type: ignore[arg-type]


def _joined(shared: Context, parts: list[Context]) -> Context:
    """A file that is given both to all rows and to this one is sent once."""
    if not any(part.documents or part.unread or part.masked or part.notes for part in parts):
        return shared
    documents, by_name = list(shared.documents), {each.name: each for each in shared.documents}
    for own in (each for part in parts for each in part.documents):
        if own.name not in by_name:
            documents.append(own)
        elif own.passages != by_name[own.name].passages:
            documents.append(own.model_copy(update={"name": f"{own.name} (of this row)"}))
    every = [shared, *parts]
    return Context(
        documents=documents,
        unread=[each for part in every for each in part.unread],
        masked=[each for part in every for each in part.masked],
        notes=[each for part in every for each in part.notes],
    )
