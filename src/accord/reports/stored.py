"""A result that today's types no longer describe, shown from the report that was sealed with it."""

import dataclasses
from typing import Any

from pydantic import ConfigDict, PrivateAttr

from accord.domain.base import Json
from accord.domain.results import Result
from accord.record.records import Record
from accord.reports import blocks
from accord.reports.blocks import Memo

_PARTS = {
    part.__name__: part
    for part in (
        *(Memo, blocks.Heading, blocks.Paragraph, blocks.Item, blocks.Bullets),
        *(blocks.Table, blocks.Code, blocks.Steps, blocks.Gauge),
        *(blocks.Cell, blocks.Comparison, blocks.Appendix),
    )
}


class Fields(dict[str, Any]):
    """A JSON object whose keys are attributes too, as they were on the type that wrote it."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class StoredResult(Result):
    """Every field that the record holds, as it was stored."""

    model_config = ConfigDict(extra="allow")
    _report: Json = PrivateAttr(default_factory=dict)

    def memo(self) -> Memo:
        memo: Memo = _from_json(self._report) if self._report else Memo(self.reason)
        return memo


def stored_result(record: Record) -> StoredResult:
    from accord.reports.unsealed import memo_from_fields

    finished = record.events[-1].data
    result = StoredResult.model_validate(_as_fields(finished["result"]))
    result._report = finished.get("report") or report_json(memo_from_fields(finished["result"]))
    return result


def report_json(part: Any) -> Any:
    """A memo as JSON, in the form that docs/record.md gives. A field at its default is left out."""
    if dataclasses.is_dataclass(part):
        own = (each for each in dataclasses.fields(part) if getattr(part, each.name) != each.default)
        return {"type": type(part).__name__} | {
            each.name: report_json(getattr(part, each.name)) for each in own
        }
    return list(map(report_json, part)) if isinstance(part, list | tuple) else part


def _from_json(part: Any) -> Any:
    if isinstance(part, dict):
        return _PARTS[part["type"]](
            **{key: _from_json(value) for key, value in part.items() if key != "type"}
        )
    return list(map(_from_json, part)) if isinstance(part, list) else part


def _as_fields(value: Any) -> Any:
    if isinstance(value, dict):
        return Fields({key: _as_fields(part) for key, part in value.items()})
    return list(map(_as_fields, value)) if isinstance(value, list) else value
