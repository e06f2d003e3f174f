"""The ZIP archive of XML parts that DOCX, XLSX, PPTX and ODS files are.

Elements and attributes are known by their local names, so the Strict variants, which differ in their namespaces, need
no code of their own.
"""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import IO, NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from accord.inputs.text import Unreadable

MAX_XML_BYTES = 64 * 2**20
MAX_NODES = 4_000_000  # elements and attributes in one part that is held as a tree
_MAIN_PARTS = {"document": "docx", "workbook": "xlsx", "presentation": "pptx"}


class Link(NamedTuple):
    kind: str  # such as "styles" or "image"
    path: str  # empty if the target is not in the archive


class Package:
    def __init__(self, data: bytes, max_bytes: int = MAX_XML_BYTES) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._members = {_key(member.filename): member for member in self._archive.infolist()}
        self._limit = self._left = max_bytes
        self._links: dict[str, dict[str, Link]] = {}

    def __contains__(self, path: str) -> bool:
        return _key(path) in self._members

    def open(self, path: str) -> IO[bytes]:
        """zipfile never unpacks more than a member declares. Each opening counts, as many links may name one part."""
        member = self._members[_key(path)]
        if member.flag_bits & 1:
            raise Unreadable("it is password-protected; save a copy without the password")
        self._left -= member.file_size
        if self._left < 0:
            raise Unreadable(f"it unpacks to more than the limit of {self._limit >> 20} MiB of markup")
        return self._archive.open(member)

    def tree(self, path: str) -> Element:
        """An empty element if there is no such part."""
        if path not in self:
            return Element("")
        data = self.open(path).read()
        if data.count(b"<") - data.count(b"</") + data.count(b"=") > MAX_NODES:
            raise Unreadable(
                f"it has more than the limit of {MAX_NODES:,} elements and attributes in one part"
            )
        builder, parser, names = TreeBuilder(), xml_parser(), LocalNames()
        parser.StartElementHandler = lambda tag, given: builder.start(names[tag], given and names.of(given))
        parser.EndElementHandler = builder.end
        parser.CharacterDataHandler = builder.data
        parser.Parse(data.lstrip(), True)
        return builder.close()

    def links(self, path: str = "") -> dict[str, Link]:
        """A part's relationships, by id."""
        if path not in self._links:
            folder, name = posixpath.split(path)
            listed = self.tree(posixpath.join(folder, "_rels", f"{name}.rels"))
            self._links[path] = {each.get("Id", ""): self._link(folder, each) for each in listed}
        return self._links[path]

    def linked(self, path: str, kind: str) -> Iterator[str]:
        found = (link.path for link in self.links(path).values() if link.kind == kind and link.path)
        return iter(dict.fromkeys(found))

    def part(self, path: str, kind: str) -> Element:
        return self.tree(next(self.linked(path, kind), ""))

    def target(self, path: str, link_id: str | None) -> str:
        return self.links(path).get(link_id or "", Link("", "")).path

    def main(self) -> str:
        usual = (
            path for path in ("word/document.xml", "xl/workbook.xml", "ppt/presentation.xml") if path in self
        )
        return next(self.linked("", "officeDocument"), next(usual, ""))

    def kind(self) -> str:
        """One of "docx", "xlsx", "pptx" or "ods", or empty for any other archive. Templates and macro files count."""
        if "mimetype" in self:
            return "ods" if b"opendocument.spreadsheet" in self.open("mimetype").read(99) else ""
        name = posixpath.basename(self.main()).lower()
        return next(
            (kind for start, kind in _MAIN_PARTS.items() if name.startswith(start) and name.endswith(".xml")),
            "",
        )

    def _link(self, folder: str, link: Element) -> Link:
        target = link.get("Target", "").replace("\\", "/")
        paths = [posixpath.normpath(posixpath.join(folder, each)) for each in (target, unquote(target))]
        inside = link.get("TargetMode") != "External"
        found = next((path.lstrip("/") for path in [*paths, target] if inside and path in self), "")
        return Link(link.get("Type", "").rpartition("/")[2], found)


class LocalNames(dict[str, str]):
    """Maps "w:p" to "p"."""

    def __missing__(self, name: str) -> str:
        self[name] = name.rpartition(":")[2]
        return self[name]

    def of(self, attributes: dict[str, str]) -> dict[str, str]:
        """Where two share a local name, as `id` and `r:id` do, the prefixed one wins."""
        local = {self[name]: value for name, value in attributes.items()}
        if len(local) < len(attributes):
            local |= {self[name]: value for name, value in attributes.items() if ":" in name}
        return local


def xml_parser() -> expat.XMLParserType:
    """No office program declares entities, and they can swell a small file or name another one."""

    def refuse(*_: object) -> None:
        raise Unreadable("it is damaged (its markup declares entities)")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.EntityDeclHandler = refuse
    return parser


def is_on(value: str | None) -> bool:
    return value in ("1", "true", "on")


def number(value: str | None, default: int = 0) -> int:
    try:
        return int(float(value or ""))
    except (ValueError, OverflowError):
        return default


def value_of(element: Element | None, path: str, default: str = "") -> str:
    """The `val` of a child, which is how most settings are stored."""
    found = None if element is None else element.find(path)
    return default if found is None else found.get("val", default)


def _key(path: str) -> str:
    return path.replace("\\", "/").lstrip("/").lower()
