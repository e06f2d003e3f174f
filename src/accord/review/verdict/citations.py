"""Whether a cited file, line and quotation exist."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate

from accord.domain.base import Model
from accord.git.change import FileChange, Row
from accord.review.replies import Citation

_LONGEST_PATH = 1024
_SHORTEST_TELLING = 12  # a shorter quotation could be of any file
_GUTTER = re.compile(r"^ *(\d+ ?[|:]? ?)?[-+]?", re.MULTILINE)
_FENCE = re.compile(r"^```\w*\n|^[`\"']+|[`\"']+$")
_ELLIPSIS = re.compile(r"\s(?:\.\.\.|\u2026)(?:\s|$)")


class Place(Model):
    """Where a citation points, or what is wrong with it."""

    file: str
    line: int
    fault: str | None = None


def known_path(cited: str, paths: Collection[str]) -> str | None:
    """Seats write a path as git, a shell or an editor would: agents often in full, small models by its end."""
    path = re.sub(r":\d+(-\d+)?$", "", cited.strip(" `")).removeprefix("./")
    # A seat's copy is gone by now, so an absolute path is known by its longest end that names a file.
    ends = (
        [path[slash.end() :] for slash in re.finditer("/", path[:_LONGEST_PATH])] if path[:1] == "/" else []
    )
    spellings = (cited, path, re.sub(r"^[ab]/", "", path), *ends)
    if exact := next((spelling for spelling in spellings if spelling in paths), None):
        return exact
    longer = [known for known in paths if known.endswith(f"/{path}")]
    return longer[0] if len(longer) == 1 else None


def in_diff(citation: Citation, file: FileChange) -> Place:
    """The new version is searched first, then the old, then both as the diff interleaves them."""
    rows = [row for hunk in file.hunks for row in file.rows(hunk)]
    if not rows:
        # A bare rename or a change of mode has no line to cite.
        return Place(file=file.path, line=1)
    versions = [[row for row in rows if row.sign != absent] for absent in ("-", "+", "")]
    return _place(citation, file.path, versions)


def in_change(citation: Citation, files: Mapping[str, FileChange]) -> Place:
    if path := known_path(citation.file, files):
        return in_diff(citation, files[path])
    return no_such_file(citation)


def by_quotation(citation: Citation, files: Iterable[FileChange]) -> Place | None:
    """The one file of the change that holds the quotation, whatever path was cited."""
    if len(squeeze(citation.quote)) < _SHORTEST_TELLING:
        return None
    found = [place for file in files if file.hunks and not (place := in_diff(citation, file)).fault]
    return found[0] if len(found) == 1 else None


def in_text(citation: Citation, path: str, text: str) -> Place:
    rows = [Row(n, " ", line) for n, line in enumerate(text.removesuffix("\n").split("\n"), 1)]
    return _place(citation, path, [rows])


def no_such_file(citation: Citation) -> Place:
    return Place(file=citation.file, line=citation.line, fault="the cited file is not in the reviewed code")


def _place(citation: Citation, path: str, versions: Sequence[Sequence[Row]]) -> Place:
    """Models miscount, so a quotation that stands on another line of the file moves the citation there."""
    for pieces in _readings(citation.quote):
        if lines := [line for rows in versions for line in _occurrences(pieces, rows)]:
            return Place(file=path, line=min(lines, key=lambda line: abs(line - citation.line)))
    return Place(file=path, line=citation.line, fault="the quotation is not in the cited file")


def _readings(quote: str) -> Iterator[list[str]]:
    """The quotation as given, then without what seats put around code, then with `...` as a gap."""
    bare = _GUTTER.sub("", _FENCE.sub("", quote.strip()))
    for reading in ([quote], [_GUTTER.sub("", quote)], [bare], _ELLIPSIS.split(bare)):
        if pieces := [piece for piece in map(squeeze, reading) if piece]:
            yield pieces


def _occurrences(pieces: list[str], rows: Sequence[Row]) -> Iterator[int]:
    lines = [squeeze(row.text) for row in rows]
    text, ends = "".join(lines), list(accumulate(map(len, lines)))
    if all(piece in text for piece in pieces[1:]):
        for match in re.finditer(re.escape(pieces[0]), text):
            yield rows[bisect_right(ends, match.start())].line


def squeeze(code: str) -> str:
    return "".join(code.split())
