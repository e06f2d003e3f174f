"""Material too large to send to every seat. Seats with tools search a copy of it; the others share excerpts."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from accord.decide.prompts import lens
from accord.decide.replies import Quotations, Working
from accord.decide.results import READER, REPLY, DecideRequest, Excerpt, Reading
from accord.decide.verdict.evidence import Material
from accord.domain.context import Context, Document
from accord.domain.workers import WorkerInfo
from accord.engine.asks import Answer, Ask
from accord.engine.briefs import joined, material, quoted, text_of
from accord.engine.run import Run
from accord.process.scratch import discard, new_scratch_folder

# Sizes are in UTF-8 bytes, of which a token takes three or more in any script.
MOST_WHOLE = 600_000
MOST_IN_A_PART = 200_000
MOST_EXCERPTS = 30_000
MOST_INDEX = 8000
USUAL_WINDOW = 200_000  # tokens, where a worker's window is not known
_RESERVED = 3000  # tokens, for the instructions and the case
_EXCERPT = 400  # the usual size of one
_LONGEST_QUOTE = 1500
_LONG_LINE = 300  # a search shows no more of a line than this
_SENTENCE_END = re.compile(r"(?<=[.;!?]) (?=\w)|(?<=。)")


class DataRoom:
    """What the seats are given of the material: all of it, if it is small enough."""

    def __init__(self, request: DecideRequest, workers: Sequence[WorkerInfo]) -> None:
        self._request, self._documents = request, request.context.documents
        window = min((worker.window or USUAL_WINDOW for worker in workers), default=USUAL_WINDOW)
        self._room = min(MOST_WHOLE, max(2000, (window - _RESERVED) * 9 // 4))
        self._whole = material(request.context)
        self.is_large = _size(self._whole) > self._room
        self.has_tools = self.is_large and any(worker.access != "text" for worker in workers)
        self.needs_pass = self.is_large and any(worker.access == "text" for worker in workers)
        earlier = request.earlier.reading if request.earlier else None
        self.reading = earlier.model_copy(deep=True) if earlier else Reading()
        self._folders: list[Path] = []
        self.shared = self._shared()

    async def read(self, run: Run, source: Material) -> list[Answer[Quotations]]:
        """The reading pass."""
        answers = await run.ask_all(self.readers())
        self._keep([answer.reply for answer in answers], source)
        self.note(Working())
        self.shared = self._shared()
        return answers

    def _shared(self) -> str:
        """The same for every seat, and first in its brief, where a provider can cache it."""
        question = quoted("question", self._request.question)
        if not self.is_large:
            return joined(self._whole, question)
        replies = [each for each in self._documents if each.name.startswith(REPLY)]
        excerpts = "\n".join(each.model_dump_json() for each in self.reading.excerpts)
        return joined(
            lens("data-room" if self.has_tools else "data-room-excerpts"),
            quoted("index", self._index),
            excerpts
            and f"A reader of the files drew these quotations from them:\n{quoted('excerpts', excerpts)}",
            material(Context(documents=replies, unread=self._request.context.unread)),
            question,
        )

    def readers(self) -> list[Ask[Quotations]]:
        """One for each part of the material that no earlier run has been through."""
        fresh = [each for each in self._documents if each.name not in self.reading.passed]
        parts = list(_parts([each for each in fresh if not each.name.startswith(REPLY)], self._part_size))
        most = max(3, min(30, self.excerpt_room // _EXCERPT // max(1, len(parts))))
        options = json.dumps(self._request.options, ensure_ascii=False) if self._request.options else ""
        task = joined(quoted("question", self._request.question), options and f"Options: {options}")
        return [
            Ask(
                stage="read",
                seat=READER,
                part=str(number),
                lens=lens("reader"),
                brief=joined(
                    part, task, f"This is part {number} of {len(parts)}. Give at most {most} quotations."
                ),
                reply=Quotations,
            )
            for number, part in enumerate(parts, 1)
        ]

    def _keep(self, replies: Sequence[Quotations], source: Material) -> None:
        """The quotations that are in the material: each reader's first, then each one's second, while they fit."""
        ranked = [self.reading.excerpts, *(list(_checked(reply, source)) for reply in replies)]
        kept: dict[tuple[str, str], Excerpt] = {}
        room = self.excerpt_room
        for excerpt in filter(None, (each for rank in zip_longest(*ranked) for each in rank)):
            size = _size(excerpt.model_dump_json())
            if size > room:
                self.reading.dropped += 1
            elif (excerpt.document, excerpt.quote) not in kept:
                kept[excerpt.document, excerpt.quote] = excerpt
                room -= size
        self.reading.excerpts = sorted(kept.values(), key=lambda each: each.document)
        self.reading.passed = [each.name for each in self._documents]

    def note(self, reply: Working, citations: Sequence[str] = (), activity: Sequence[str] = ()) -> None:
        """Take account of one seat's reading. Its own word counts only if its worker reported no use of tools."""
        opened = [each.removeprefix("reading ") for each in activity if each.startswith("reading ")]
        scopes = [each.split()[1] for each in activity if each.startswith("searching ") and each.split()[1:]]
        if not activity:
            opened, scopes = reply.files_read, ["."] * bool(reply.searched_for)
        files = {name: file for name, file in self._files.items() if not name.startswith(REPLY)}
        everywhere = any(each.rpartition("/")[2] not in files.values() for each in scopes)
        read, searched = {*self.reading.read, *self.reading.passed}, set(self.reading.searched)
        for name, file in files.items():
            if _is_among(name, file, opened) or any(each.startswith(f"{name}, ") for each in citations):
                read.add(name)
            elif everywhere or _is_among(name, file, scopes):
                searched.add(name)
        self.reading.read = [name for name in files if name in read]
        self.reading.searched = [name for name in files if name in searched and name not in read]
        self.reading.unread = [name for name in files if name not in read and name not in searched]

    async def open(self) -> Path:
        """A folder with the text of each file. Each seat has its own, since a command could write in it."""
        self._folders.append(folder := new_scratch_folder("data-room"))
        for name, text in self._copies.items():
            (folder / name).write_bytes(text)
        return folder

    def close(self) -> None:
        while self._folders:
            discard(self._folders.pop())

    @cached_property
    def _copies(self) -> dict[str, bytes]:
        copies = {}
        for document in self._documents:
            lines = text_of(document).split("\n")
            short = (_SENTENCE_END.sub("\n", each) if len(each) > _LONG_LINE else each for each in lines)
            text = "\n".join([f"Name: {document.name}", *short])
            copies[self._files[document.name]] = text.encode(errors="replace")
        return copies

    @property
    def _part_size(self) -> int:
        return min(self._room, MOST_IN_A_PART)

    @property
    def excerpt_room(self) -> int:
        return min(self._room // 2, MOST_EXCERPTS)

    @cached_property
    def _files(self) -> dict[str, str]:
        """Each document's file in the folder. A name may be a path, or hold anything at all."""
        plain = (re.sub(r"[^\w.-]", "_", each.name.rpartition("/")[2])[-50:] for each in self._documents)
        named = zip(self._documents, plain, strict=True)
        return {each.name: f"{number}-{name}.txt" for number, (each, name) in enumerate(named, 1)}

    @cached_property
    def _index(self) -> str:
        lines, room = [], min(MOST_INDEX, self._room // 4)
        opening_chars = min(100, room // len(self._documents) // 2)
        for number, document in enumerate(self._documents):
            text = text_of(document)
            file = f" (file {self._files[document.name]})" * self.has_tools
            lines.append(
                f"{document.name}{file}, {len(text):,} characters: {' '.join(text[:opening_chars].split())}"
            )
            if (room := room - _size(lines[-1])) < 0 and (more := len(self._documents) - number - 1):
                return "\n".join([*lines, f"and {more:,} more files"])
        return "\n".join(lines)


def _is_among(name: str, file: str, paths: Sequence[str]) -> bool:
    return any(each == name or each.rpartition("/")[2] == file for each in paths)


def _checked(reply: Quotations, source: Material) -> Iterator[Excerpt]:
    for each in reply.quotations:
        if each.quote and (found := source.find(each.quote, each.document)):
            quote, note = each.quote[:_LONGEST_QUOTE], each.note[:_EXCERPT]
            yield Excerpt(document=found.document, place=found.place, quote=quote, note=note)


def _parts(documents: Sequence[Document], most: int) -> Iterator[str]:
    """Whole files where they fit, so that a clause is read beside the definitions that it uses."""
    part: list[str] = []
    used = 0
    for document in documents:
        for piece in _pieces(text_of(document).encode(errors="replace"), most):
            text = quoted("document", f"Name: {document.name}\n{piece}")
            if part and used + _size(text) > most:
                yield joined(*part)
                part, used = [], 0
            part.append(text)
            used += _size(text)
    if part:
        yield joined(*part)


def _pieces(text: bytes, most: int) -> Iterator[str]:
    """They overlap, so that a clause on a boundary is whole in one of them."""
    overlap = min(_LONGEST_QUOTE, most // 10)
    for start in range(0, max(1, len(text) - overlap), most - overlap):
        yield text[start : start + most].decode(errors="ignore")


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))
