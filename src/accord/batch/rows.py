"""A table's questions as screened requests, for a batch and for a live eval."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from accord.batch.bulk import Bulk, fingerprint
from accord.decide.options import DecideOptions
from accord.decide.results import DecideRequest
from accord.decide.routing import route
from accord.decide.start import prepare
from accord.domain.context import Context, Document, Passage
from accord.domain.errors import Refused
from accord.domain.options import PathLike, listed
from accord.engine.intake import read_screened, screen_input
from accord.inputs.questions import MAX_ROWS, Question
from accord.inputs.tables import Row, Table


def rows_of(table: Table, source: Path) -> list[Row]:
    rows = list(islice(table.rows, MAX_ROWS + 1))
    if not rows:
        raise Refused(f"{source} holds no questions.")
    if len(rows) > MAX_ROWS:
        raise Refused(f"{source} has more than {MAX_ROWS:,} rows. Split it.")
    return rows


class Asker:
    """What all rows share is read and screened once, and a fault in it refuses the whole job."""

    def __init__(
        self,
        bulk: Bulk,
        *,
        options: Sequence[str] | None = (),
        files: Sequence[PathLike] | None = (),
        panel: str | None = None,
        quick: bool = False,
        require: str | None = None,
    ) -> None:
        self._bulk, self._panel, self._quick, self._require = bulk, panel, quick, require
        self.options = listed(options)
        self._context = read_screened({"options": "\n".join(self.options)}, files, None, bulk.options)
        route("", bulk.settings.panels, panel)
        self._shared = fingerprint(self._context.to_json())
        self.notes = [f"Not read: {unread.name} ({unread.reason})." for unread in self._context.unread]

    async def request(self, question: Question) -> tuple[DecideRequest, str]:
        """The request, and a fingerprint of all that it asks."""
        asked = DecideOptions(
            question.text,
            options=question.options or self.options,
            panel=question.panel or self._panel,
            quick=self._quick,
            require=self._require,
        )
        request = await prepare(self._bulk, asked)
        terms = request.model_dump(mode="json", include={"question", "options", "panel", "quick", "require"})
        # Shared, not copied, so that ten thousand requests stay small.
        request.panel = self._bulk.settings.panels[request.panel.name]
        request.context = self._with(question.context) if question.context else self._context
        return request, fingerprint(terms, question.context, self._shared)

    def _with(self, text: str) -> Context:
        if "\0" in text or text != text.encode(errors="replace").decode():
            raise Refused("The context holds bytes that are not UTF-8 text.")
        own = Document(name="context", passages=[Passage(text=text)])
        added = screen_input({}, (), None, self._bulk.options, documents=[own]).context
        return Context(documents=[*self._context.documents, *added.documents], unread=self._context.unread)
