"""What each seat of a council replies. Reasons come before verdicts, because a model writes in order.

A field with a default may be left out of a reply. A small model is not shown it at all.
Anthropic takes at most 16 nullable fields in a schema, so none is repeated for each option or id.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, cast

from pydantic import AfterValidator, Field, create_model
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
    draft: str = ""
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


class ItemReply(Reply):
    text: str
    covers: Annotated[list[str], _LONG] = []  # the ids of objections


Items = Annotated[list[ItemReply], Field(max_length=MAX_ITEMS)]


def _with_line_breaks(text: str) -> str:
    """Some models escape a line break twice in JSON."""
    return text if "\n" in text else text.replace("\\n", "\n")


class MemoReply(Reply):
    """The memo in Markdown, as the last seat writes it, and then what code must know of it."""

    action: str = ""
    recommendation: str = ""
    what_changed: str = ""
    body: Annotated[str, AfterValidator(_with_line_breaks)] = ""
    dissent: str | None = None
    comparison: list[CriterionReply] = []
    terms: Items = []
    costs: Items = []
    deciding_figure: str | None = None
    headings: dict[str, str] | None = None

    @property
    def page(self) -> str:
        """With the recommendation once, though the body may open with it again."""
        return f"{self.recommendation}\n\n{self.body.lstrip().removeprefix(self.recommendation)}".strip()


class Validation(Working):
    objections: dict[str, ObjectionRuling]
    premises: dict[str, PremiseRuling]
    corrections: list[Rewording] | None = None
    flaw: str = ""
    flawed_premise: str = NONE
    memo: MemoReply = Field(default_factory=MemoReply)
    confidence: Confidence = 0.5


# The words that code may add to a written memo. For a question in another language, its writer translates them.
HEADINGS = {
    "yes": "Yes",
    "no": "No",
    "none_of_these": "None of these",
    "to_confirm": "For a person to confirm",
    "leaning": "Not enough to act on. Leaning",
    "changes": "What changed",
    "compared": "The options compared",
    "must": "mandatory",
    "fails": "Fails",
    "required": "Conditions",
    "accepted": "Costs that we accept",
    "risks": "Risks that remain",
    "other_view": "Dissent",
}
_READING = ("files_read", "searched_for")


def framing_reply() -> type[Framing]:
    return narrow(Framing, question_is=one_of(["a_decision", "not_a_decision"]))


@lru_cache(maxsize=64)
def analysis_reply(options: tuple[str, ...], shape: Shape, *, drafts: bool = False) -> type[Analysis]:
    """Without options, the choice is free text."""
    reply = _shaped(narrow(Analysis, **_analysis_fields(options, shape)), shape)
    return reply if drafts else _without(reply, "draft")


def reconsidered_reply(options: tuple[str, ...], shape: Shape, ids: list[str]) -> type[Reconsidered]:
    fields = _analysis_fields(options, shape)
    return _without(_shaped(narrow(Reconsidered, **fields, moved_by=one_of([*ids, NONE])), shape), "draft")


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
    memo: type[MemoReply] | None = None,
) -> type[Validation]:
    ruling = SimpleRuling if shape.simple else ObjectionRuling
    support = _without(PremiseRuling, "role") if shape.simple else PremiseRuling
    reply = narrow(Validation, objections=keyed(objections, ruling), premises=keyed(premises, support))
    if shape.simple:
        reply = _without(reply, "corrections")
    if final:
        reply = narrow(reply, flaw=str, flawed_premise=one_of([NONE, *premises]))
    if memo:
        reply = _optional(reply, memo=memo)
    return _without(_shaped(reply, shape), *["flaw", "flawed_premise"] * (not final), *["memo"] * (not memo))


@lru_cache(maxsize=64)
def memo_reply(options: tuple[str, ...], *, replying: bool) -> type[MemoReply]:
    cell = narrow(CellReply, option=one_of(options))
    row = narrow(CriterionReply, cells=_some(cell, len(options), least=len(options)))
    memo = _optional(MemoReply, comparison=_some(row, 8), headings=_any_of(HEADINGS, str) | None)
    return memo if replying else _without(memo, "what_changed")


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
