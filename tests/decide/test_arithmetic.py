"""Code does the arithmetic."""
# ruff: noqa: RUF001

import contextlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import accord
from accord.decide.replies import Shape, analysis_reply
from accord.decide.verdict.arithmetic import check, unchecked_numbers
from accord.decide.verdict.break_evens import add_break_evens
from accord.decide.verdict.evidence import Material
from accord.decide.verdict.figures import known_values
from accord.decide.verdict.formulas import Formula
from accord.domain.replies import schema_of
from accord.engine.memos import memo_of
from accord.reports.markdown import to_markdown
from accord.workers.mock import fill
from tests.support.council import council, is_analyst, is_second_round

PAPER = """The line costs $1,200,000, and saves $273,407 a year for seven years.
Salvage is worth $38,500 today. Our rate is 10%."""
INPUTS = [
    {"name": "price", "value": 1_200_000, "quote": "costs $1,200,000"},
    {"name": "saving", "value": 273_407, "quote": "saves $273,407 a year"},
    {"name": "salvage", "value": 38_500, "quote": "worth $38,500"},
    {"name": "factor", "value": 4.868, "quote": None},
]
RIGHT = 273_407 * 4.868 + 38_500 - 1_200_000


def npv(value, **fields):
    return {
        "name": "npv",
        "formula": "saving * factor + salvage - price",
        "value": value,
        "inputs": INPUTS,
    } | fields


def checked(text="Sound.", figures=(), paper=PAPER):
    kind = analysis_reply(("yes", "no"), Shape())
    reply = kind.model_validate(fill(schema_of(kind)) | {"reasoning": text, "figures": list(figures)})
    return check(reply, Material([], paper))


def published(decision):
    return decision.model_dump_json() + to_markdown(memo_of(decision)) + accord.page_of(decision)


# The expected values of the financial functions are the examples in Excel's own reference.
@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("=NPV(10%, -10000, 3000, 4200, 6800)", 1188.44),
        ("IRR(-70000, 12000, 15000, 18000, 21000, 26000)", 0.0866),
        ("irr({-70000, 12000, 15000, 18000, 21000, 26000}, 0.1)", 0.0866),
        ("PV(0.08/12, 12*20, 500)", -59777.15),
        ("FV(0.06/12, 10, -200, -500, 1)", 2581.40),
        ("PMT(0.08/12, 10, 10000)", -1037.03),
        ("NPER(0.12/12, -100, -1000, 10000, 1)", 59.674),
        ("RATE(4*12, -200, 8000)", 0.0077),
        ("273,407 x 4.868 + 38,500 - 1,200,000", RIGHT),
        ("2^3 × (1 + 50%)", 12),
        ("IF(0 = 0, 7, 1/0) + ROUND(2.5) + ROUNDUP(3.2, 0) + CEILING(11, 5)", 29),
        ("Yield * größe", 6),
    ],
)
def test_formulas_are_a_spreadsheets(text, value):
    assert Formula(text).value({"yield": 2, "größe": 3}) == pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "a.real",
        "9^9^9^9",
        "1/0",
        "{1,2}*(1=1)",
        "(" * 900 + "1",
        "IRR(1, 2)",
        "",
        "b",
        "(-8)^.5",
    ],
)
def test_anything_else_is_a_fault_that_the_seat_is_told(text):
    with pytest.raises(ValueError, match=r"\w"):
        Formula(text).value({"a": 1})


@given(
    st.lists(
        st.sampled_from([*"a1x9+-*/^(),{}%=<;. ", "SUM(", "IF(", "IRR(", "PV(", "RATE(", "1e308"]),
        max_size=14,
    )
)
def test_any_text_gives_a_number_or_a_value_error(pieces):
    with contextlib.suppress(ValueError):
        assert isinstance(Formula("".join(pieces)).value({"a": 2}), float)


@pytest.mark.parametrize("as_figure", [True, False])
def test_a_wrong_value_goes_back_with_the_right_one_and_is_never_published(as_figure):
    def script(request):
        if not is_analyst(request):
            return None
        value = round(RIGHT) if "169445.276" in request.prompt else 269_500
        said = f"The NPV is ${value:,}." if as_figure else f"273,407 x 4.868 + 38,500 - 1,200,000 = {value:,}"
        return request.filled(figures=[npv(value)] * as_figure, reasoning=said, claim=said)

    Path("paper.md").write_text(PAPER)
    decision, _ = council(script, files=["paper.md"])
    assert (decision.outcome, decision.calls) == ("standard", 6)
    assert [each.value for each in decision.figures] == [pytest.approx(RIGHT)] * as_figure
    assert "169,445" in published(decision) and "269,500" not in published(decision)


def test_a_seat_that_keeps_its_wrong_value_is_overruled_and_carries_no_standard_lock():
    def script(request):
        said = "The NPV is $269,500."
        return (
            request.filled(figures=[npv(269_500)], reasoning=said, claim=said)
            if is_analyst(request)
            else None
        )

    Path("paper.md").write_text(PAPER)
    decision, _ = council(script, files=["paper.md"])
    assert (decision.outcome, decision.calls) == ("override", 6)
    assert (
        "$169,445" in published(decision)
        and "269" not in to_markdown(memo_of(decision)).partition("How it")[0]
    )


def test_a_slip_in_the_last_digits_is_mended_without_a_call():
    found = checked("It is worth 169.460 €.", [npv(169_460)])
    assert (found.reply.reasoning, found.faults) == ("It is worth 169.445 €.", [])


def test_a_value_of_the_wrong_sign_gets_the_right_one():
    found = checked("It is worth $41,000.", [npv(41_000, formula="salvage - price")])
    assert found.wrong and found.reply.reasoning == "It is worth -$1,161,500."


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("So 420k × $4.25 = $1.785M a year.", False),
        ("(340,000 - 40,000) / 1,200,000 = 25%", False),
        ("Also: 1.200 × 3,5 = 4.200 €", False),
        ("420,000 orders × $4.25 + 132,000 = 1,917,000", False),
        ("It takes 2025-2027 = 3 years, and 100 + 8% = 108.", False),
        ("It is thin (1,200,000 / 297,857 = 3.4 years).", True),
        ("Also: 1.200 × 3,5 = 5.200 €", True),
        ("120 - 200 = 80", True),
    ],
)
def test_a_sum_in_a_sentence_is_redone(text, wrong):
    assert checked(text).wrong == wrong


@pytest.mark.parametrize(
    ("given_input", "cited", "fault"),
    [
        ({"value": 0.1, "quote": "rate is 10%"}, True, False),
        ({"value": 0.12, "quote": "rate is 10%"}, False, True),
        ({"value": 0.12, "quote": "rate is 12%"}, False, True),
        ({"value": 7, "quote": "for seven years"}, True, False),
        ({"value": 0.12, "quote": None}, False, False),
    ],
)
def test_an_input_is_quoted_truly_or_is_an_assumption(given_input, cited, fault):
    figure = {
        "name": "f",
        "formula": "a",
        "value": given_input["value"],
        "inputs": [{"name": "a", **given_input}],
    }
    found = checked(figures=[figure])
    assert (bool(found.figures[0].inputs[0].citation), bool(found.faults)) == (cited, fault)


def test_each_input_of_the_deciding_figure_gets_its_break_even_through_earlier_figures():
    rate = {"name": "rate", "value": 0.1, "quote": "rate is 10%"}
    gains = {
        "name": "gains",
        "formula": "PV(rate, 7, -saving)",
        "value": 1_331_060,
        "inputs": [rate, INPUTS[1]],
    }
    figures = checked(
        figures=[gains, npv(169_560, formula="gains + salvage - price", break_even_at=0)]
    ).figures
    add_break_evens(figures)
    found = {each.input: each.at for each in figures[1].break_evens}
    assert list(found) == ["saving", "price", "rate"]  # no salvage value turns it
    assert found["saving"] == pytest.approx((1_200_000 - 38_500) / 4.868419, rel=1e-5)
    assert 273_407 * (1 - (1 + found["rate"]) ** -7) / found["rate"] == pytest.approx(1_161_500, rel=1e-5)


def test_a_division_by_zero_is_no_break_even():
    figures = checked(figures=[npv(5.1, formula="price / (saving - salvage)", break_even_at=-1e-9)]).figures
    add_break_evens(figures)
    assert figures[0].break_evens == []


@pytest.mark.parametrize("who", ["analyst", "validator"])
def test_a_retracted_figure_leaves_the_page(who):
    lower = npv(130_945, formula="saving * factor - price")

    def script(request):
        if is_analyst(request):
            figure = lower if is_second_round(request) else npv(169_445)
            said = f"The NPV is ${figure['value']:,}."
            return request.filled(figures=[figure], reasoning=said, claim=said, moved_by="none")
        if request.seat == "validator" and who == "validator":
            return request.filled(figures=[lower])
        return request.filled(ruling="refuted" if is_second_round(request) else "upheld")

    Path("paper.md").write_text(PAPER)
    decision, _ = council(script, files=["paper.md"])
    shown = to_markdown(memo_of(decision)) + accord.page_of(decision)
    assert [each.claim for each in decision.premises] == ["The NPV is $130,945."]
    assert "169,445" not in shown


@pytest.mark.parametrize(
    ("paper", "said", "invented"),
    [
        (
            "Price 480000, saving $96,000.00",
            "$480,000 over $96,000 is 5 years, 20% by Q3 2029, or $1.9M; O1.",
            ["20%", "$1.9M"],
        ),
        (
            "4. Over 12 months: $3 million, 7,000,000, 6 percent",
            "$4M at 12%, against $3M, $7M and 6%",
            ["$4M", "12%"],
        ),
        ("NPV 288580.178 IRR 0.168109", "$288,580, or $289k, at 16.8%, and not $300,000", ["$300,000"]),
        (
            "1,200,000.50 and 3.5%",
            "1.200.000,50 €, 1 200 000, 1,2 Mio., 12,00,000 und 3,5 %, nicht 4,5 %",
            ["4,5 %"],
        ),
        (
            "費用は3,000,000円",
            "費用は300万円、三百万円で、利益は500万円と１２３４５円です",
            ["500万", "１２３４５"],
        ),
        ("45,000", "التكلفة ٤٥٬٠٠٠ والربح ٩٩٠٠٠", ["٩٩٠٠٠"]),
        ("Стоимость 2 500 000", "2,5 млн, а прибыль 7,3 млн к 15.03.2027", ["7,3 млн"]),
    ],
)
def test_a_number_is_stated_however_it_is_spelled_and_invented_in_any_script(paper, said, invented):
    assert unchecked_numbers([said], Material([], paper)) == invented


@given(st.text(alphabet="0123456789٣.,'% kM$万千三=+-x()#{}", max_size=40))
def test_any_text_can_be_checked(text):
    assert all(number in text for number in unchecked_numbers([text], Material([], "")))
    checked(text or "x")


def test_where_no_figure_is_said_to_decide_the_bottom_line_does():
    net = npv(234_907, name="net", formula="saving - salvage")
    figures = checked(figures=[net, npv(-56_473, formula="net * factor - price")]).figures
    add_break_evens(figures)
    assert [bool(each.break_evens) for each in figures] == [False, True]


@pytest.mark.parametrize(("quote", "value"), [("Our rate is 10%", 20), (None, 24_000_000)])
def test_a_quoted_input_is_not_replaced_by_another_seats_figure_of_the_same_name(quote, value):
    earlier = checked(figures=[{"name": "rate", "formula": "price / 10", "value": 120_000, "inputs": INPUTS}])
    inputs = [{"name": "rate", "value": 0.1, "quote": quote}]
    figures = [{"name": "cut", "formula": "rate * 200", "value": 20, "inputs": inputs}]
    reply = type(earlier.reply).model_validate(earlier.reply.model_dump() | {"figures": figures})
    found = check(reply, Material([], PAPER), earlier.figures)
    assert (found.figures[-1].value, found.wrong) == (value, quote is None)


def test_a_share_that_a_formula_takes_may_be_written_without_its_sign():
    assert unchecked_numbers(["The odds are 45/55."], Material([], PAPER), known_values(odds(0.45))) == ["55"]


def odds(chance):
    inputs = [{"name": "chance", "value": chance}, *INPUTS]
    return checked(
        figures=[{"name": "loss", "formula": "chance * price", "value": 0, "inputs": inputs}]
    ).figures


@pytest.mark.parametrize(("text", "unchecked"), [("55 B", []), ("$55 B", ["$55 B"]), ("55B", ["55B"])])
def test_bytes_are_not_billions(text, unchecked):
    assert unchecked_numbers([text], Material([], "The patch has 55 bytes.")) == unchecked


def test_a_quoted_price_under_one_is_no_share():
    paper, inputs = "The surcharge is $0.90.", [{"name": "fee", "value": 0.9, "quote": "surcharge is $0.90"}]
    sheet = checked(
        figures=[{"name": "two", "formula": "fee * 2", "value": 1.8, "inputs": inputs}], paper=paper
    )
    assert unchecked_numbers(["It costs $90."], Material([], paper), known_values(sheet.figures)) == ["$90"]
