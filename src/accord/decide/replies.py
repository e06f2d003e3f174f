"""What each seat of a council replies. Reasons come before verdicts, because a model writes in order.

A field with a default may be left out of a reply. A small model is not shown it at all.
Anthropic takes at most 16 nullable fields in a schema, so none is repeated for each option or id.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, cast

from pydantic import Field, create_model
from pydantic.json_schema import SkipJsonSchema
from typing_extensions import TypedDict

from accord.decide.results import CANNOT_DECIDE, NONE_OF_THESE, Meets, Ruling, Severity, Support
from accord.domain.replies import Confidence, R, Reply, Text, advised, keyed, narrow, one_of

NONE = "none"
MAX_ITEMS = 12

# The limit is kept out of the schema, since Gemini refuses long nested arrays that have one.
_LONG = Field(max_length=100, json_schema_extra=lambda schema: schema.pop("maxItems", None))  # type: ignore[arg-type]
# An empty one is valid, so that it fails a gate rather than being argued with.
Said = Annotated[str, advised(minLength=1)]
_SENTENCE = Annotated[str, advised(minLength=20)]
Lines = Annotated[list[str], Field(max_length=MAX_ITEMS)]
# None: no material to quote. Empty: any text. Otherwise the sentences that a small model may pick from.
Quotable = tuple[str, ...] | None


class Shape(NamedTuple):
    """What a reply's fields depend on, besides the options."""

    quotable: Quotable = None
    simple: bool = False  # for a small model
    tools: bool = False  # the seat searches the material for itself


class Framing(Reply):
    options: Annotated[list[Text], Field(max_length=MAX_ITEMS), advised(minItems=2, maxItems=6)]
    question_is: str


class Quotation(Reply):
    document: str = ""
    quote: str | None
    note: str = ""


class Quotations(Reply):
    quotations: Annotated[list[Quotation], advised(minItems=1)]


class InputReply(Reply):
    name: Text
    value: float
    quote: str | None = None


class FigureReply(Reply):
    name: Text
    label: str = ""
    inputs: Annotated[list[InputReply], _LONG] = []
    formula: str
    value: float
    unit: str = ""
    break_even_at: float | None = None


class Working(Reply):
    """A reply that may derive figures. They come first, so that its words can rest on them."""

    files_read: list[str] = []
    searched_for: list[str] = []
    figures: Annotated[list[FigureReply], _LONG] = []


class Claim(Reply):
    claim: Said


class QuotedClaim(Claim):
    document: str | None = None
    quote: str | None


class Analysis(Working):
    premises: list[Claim]
    reasoning: Said
    choice: str
    would_change_if: Said
    missing_facts: Annotated[Lines, advised(maxItems=4)]
    confidence: Confidence = 0.5


class Reconsidered(Analysis):
    moved_by: str


class Attack(Reply):
    claim: Said
    wrong_if: Said


class Challenge(Working):
    objections: dict[str, list[Attack]]
    confidence: Confidence = 0.5


class ObjectionRuling(Reply):
    reason: Said
    severity: Severity = "decisive"
    ruling: Ruling
    condition: str


class SimpleRuling(ObjectionRuling):
    """A small model is not asked how much an objection matters, and can give no standard lock in any case."""

    severity: SkipJsonSchema[Severity] = "material"
    ruling: Literal["mitigated", "refuted", "upheld"]


class PremiseRuling(Reply):
    reason: Said
    support: Support
    role: Literal["needed", "incidental"] = "needed"


class Rewording(Reply):
    id: str
    sentence: str


class CellReply(Reply):
    option: str
    text: str
    document: str | None = None
    quote: str | None = None
    meets: Meets = "not_applicable"


class CriterionReply(Reply):
    criterion: str
    mandatory: bool = False
    cells: list[CellReply]


class ReasonReply(Reply):
    point: str
    detail: str


class TermReply(Reply):
    condition: str
    covers: Annotated[list[str], _LONG] = []


class ScenariosReply(Reply):
    title: str
    header: Annotated[list[str], _LONG]
    rows: Annotated[list[Annotated[list[str], _LONG]], _LONG]


class Draft(Reply):
    """The memo, as the last seat writes it."""

    option_titles: dict[str, str] = {}
    comparison: list[CriterionReply] = []
    scenarios: ScenariosReply | None = None
    terms: Annotated[list[TermReply], Field(max_length=MAX_ITEMS)] | None = None
    recommendation: str = ""
    what_changed: str = ""
    reasons: Annotated[list[ReasonReply], Field(max_length=MAX_ITEMS)] = []
    deciding_figure: str | None = None
    would_change: Lines = []
    assumptions: Lines = []
    dissent: str | None = None
    next_step: str | None = None
    headings: dict[str, str] | None = None


class Validation(Working):
    objections: dict[str, ObjectionRuling]
    premises: dict[str, PremiseRuling]
    corrections: list[Rewording] | None = None
    restated: list[Rewording] | None = None
    flaw: str = ""
    flawed_premise: str = NONE
    memo: Draft = Field(default_factory=Draft)
    confidence: Confidence = 0.5


# The memo's fixed words. For a question in another language, its writer translates them.
HEADINGS = {
    "yes": "Yes",
    "no": "No",
    "none_of_these": "None of these",
    "to_confirm": "For a person to confirm",
    "leaning": "Not enough to act on. Leaning",
    "changes": "What changed",
    "why": "Why",
    "compared": "The options compared",
    "must": "mandatory",
    "fails": "Fails",
    "sources": "Sources",
    "computed": "Derived figures were computed by software from the inputs.",
    "terms": "Conditions",
    "costs": "Costs that we accept",
    "risks": "Risks that remain",
    "reversals": "What would change the answer",
    "basis": "Assumptions and unknowns",
    "other_view": "Dissent",
    "next": "Next step",
}
_READING = ("files_read", "searched_for")


def framing_reply() -> type[Framing]:
    return narrow(Framing, question_is=one_of(["a_decision", "not_a_decision"]))


@lru_cache(maxsize=64)
def analysis_reply(options: tuple[str, ...], shape: Shape) -> type[Analysis]:
    """Without options, the choice is free text."""
    return _shaped(narrow(Analysis, **_analysis_fields(options, shape)), shape)


def reconsidered_reply(options: tuple[str, ...], shape: Shape, ids: list[str]) -> type[Reconsidered]:
    fields = _analysis_fields(options, shape)
    return _shaped(narrow(Reconsidered, **fields, moved_by=one_of([*ids, NONE])), shape)


@lru_cache(maxsize=64)
def challenge_reply(options: tuple[str, ...], shape: Shape) -> type[Challenge]:
    return _shaped(narrow(Challenge, objections=keyed(options, _some(Attack, 3))), shape)


@lru_cache(maxsize=64)
def validation_reply(
    objections: tuple[str, ...],
    premises: tuple[str, ...],
    shape: Shape,
    *,
    final: bool = False,
    memo: type[Draft] | None = None,
) -> type[Validation]:
    ruling = SimpleRuling if shape.simple else ObjectionRuling
    support = _without(PremiseRuling, "role") if shape.simple else PremiseRuling
    reply = narrow(Validation, objections=keyed(objections, ruling), premises=keyed(premises, support))
    if shape.simple:
        reply = _without(reply, "corrections", "restated")
    if final:
        reply = narrow(reply, flaw=str, flawed_premise=one_of([NONE, *premises]))
    if memo:
        reply = _optional(reply, memo=memo)
    return _without(_shaped(reply, shape), *["flaw", "flawed_premise"] * (not final), *["memo"] * (not memo))


@lru_cache(maxsize=64)
def draft_reply(options: tuple[str, ...], *, replying: bool) -> type[Draft]:
    cell = narrow(CellReply, option=one_of(options))
    row = narrow(CriterionReply, cells=_some(cell, len(options), least=len(options)))
    draft = _optional(
        Draft,
        option_titles=_any_of(options, str),
        comparison=_some(row, 8),
        headings=_any_of(HEADINGS, str) | None,
    )
    return draft if replying else _without(draft, "what_changed")


def _analysis_fields(options: tuple[str, ...], shape: Shape) -> dict[str, Any]:
    quotable = shape.quotable
    claim = Claim if quotable is None else QuotedClaim
    if quotable:
        claim = narrow(QuotedClaim, quote=Annotated[str | None, Field(json_schema_extra=_offer(quotable))])
    if shape.simple and quotable is not None:
        claim = _without(claim, "document")
    # Between them, yes and no leave nothing out.
    escapes = [CANNOT_DECIDE] if set(options) == {"yes", "no"} else [NONE_OF_THESE, CANNOT_DECIDE]
    fields = {"premises": _some(claim, 4), "choice": one_of([*options, *escapes]) if options else str}
    # Left free, a small model gives "yes" as its reasoning.
    return fields | dict.fromkeys(["reasoning", "would_change_if"] * shape.simple, _SENTENCE)


def _offer(sentences: tuple[str, ...]) -> dict[str, Any]:
    """Only the schema is narrowed: any other quotation is valid, and is checked like the rest."""
    return {"anyOf": [{"type": "string", "enum": list(sentences)}, {"type": "null"}]}


def _some(item: Any, most: int, least: int = 1) -> Any:
    return Annotated[list[item], Field(max_length=MAX_ITEMS), advised(minItems=least, maxItems=most)]


def _any_of(keys: Iterable[str], value: Any) -> Any:
    """As `keyed`, but a reply that lacks a key is valid."""
    return cast(Any, TypedDict)("Keyed", dict.fromkeys(keys, value), total=False)


def _shaped(reply: type[R], shape: Shape) -> type[R]:
    if shape.simple:
        return _without(reply, *_READING, "figures", "confidence")
    return reply if shape.tools else _without(reply, *_READING)


def _optional(base: type[R], **kinds: Any) -> type[R]:
    """`base` with other types for some fields, which keep their defaults."""
    defaults = {name: base.model_fields[name].get_default(call_default_factory=True) for name in kinds}
    fields: dict[str, Any] = {name: (kind, defaults[name]) for name, kind in kinds.items()}
    return create_model(base.__name__, __base__=base, **fields)


def _without(base: type[R], *names: str) -> type[R]:
    """`base`, with these fields left out of the schema that a seat is shown."""
    hidden = {name: cast(Any, SkipJsonSchema)[base.model_fields[name].annotation] for name in names}
    return _optional(base, **hidden) if names else base
