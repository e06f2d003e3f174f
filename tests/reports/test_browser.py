"""The page as Chromium shows it."""

import asyncio
import shutil
from pathlib import Path

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright
from pypdf import PdfReader

import accord
from accord.decide.verdict.synthesis import PAGE_CHARS
from tests.reports import runs
from tests.reports.solar import QUESTION, RULINGS, decide_solar
from tests.support.council import council, votes

# Playwright's synchronous API would leave an event loop running under the other tests.
pytestmark = pytest.mark.asyncio(loop_scope="module")

PHONE = {"width": 360, "height": 740}
HOSTILE = "<img src=x onerror=alert(1)></style></pre></title><script>alert(2)</script>{{7*7}}&lt;\"'"
KINDS = ["decision", "signoff", "plan", "review", "solution", "evaluation", "stopped", "dry_run"]
ACTIVE = "script, img, a, link, iframe, object, embed, form, [src], [href], [onerror]"
# The lowest WCAG contrast between any text and the nearest opaque background behind it.
CONTRAST = """() => {
  const light = (colour) => {
    const linear = (v) => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4;
    const [r, g, b] = colour.match(/[\\d.]+/g).map((v) => linear(v / 255));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (node) => {
    const colour = getComputedStyle(node).backgroundColor;
    return colour.startsWith("rgb(") ? colour : behind(node.parentElement);
  };
  const speaks = (node) => [...node.childNodes].some((child) => child.nodeValue?.trim());
  return Math.min(...[...document.querySelectorAll("main *")].filter(speaks).map((node) => {
    const ratio = light(getComputedStyle(node).color) / light(behind(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(outer_environment):
    if not (path := shutil.which("chromium", path=outer_environment["PATH"])):
        pytest.skip("chromium is not on the PATH")
    async with async_playwright() as playwright, await playwright.chromium.launch(executable_path=path) as it:
        yield it


@pytest_asyncio.fixture(loop_scope="module")
async def shown(browser, tmp_path):
    """Opens the page of a run, which must load nothing else, and raise no dialog or complaint."""
    file, heard = tmp_path / "report.html", []
    async with await browser.new_context(viewport={"width": 1180, "height": 800}, offline=True) as context:
        page = await context.new_page()
        for event in ("request", "dialog", "console", "pageerror"):
            page.on(event, lambda what: heard.append(getattr(what, "url", what)))

        async def show(run, *args):
            file.write_text(accord.page_of(await asyncio.to_thread(run, *args)), encoding="utf-8")
            await page.goto(file.as_uri())
            return page

        yield show
    assert set(heard) <= {file.as_uri()}


async def sideways(page):
    return await page.evaluate("document.documentElement.scrollWidth - innerWidth")


async def test_a_decision_reads_from_the_answer_to_how_to_verify_it(shown):
    page = await shown(decide_solar)
    assert await page.inner_text("h1") == "Yes: buy the array, on 2 conditions"
    assert QUESTION in await page.locator("header").first.inner_text()
    assert await page.locator(".gauges b").all_inner_texts() == ["0.88", "1.00", "0.87", "0.90"]
    assert await page.locator(".steps span").all_inner_texts() == accord.show().states
    assert "solar.md, line 7" in await page.inner_text(".comparison")
    assert await page.locator(".cards > li").count() == 2
    assert (await page.locator("h2").all_inner_texts())[-3:] == ["Timeline", "Cost", "How to verify it"]

    objection = page.locator(".beside > li", has_text="O1,")
    assert RULINGS["O1"][1] in await objection.locator("ul").inner_text()
    claim, ruling = [await objection.locator(part).bounding_box() for part in ("> p", "> ul")]
    assert (ruling["y"], ruling["x"]) == pytest.approx((claim["y"], claim["x"] + claim["width"]))

    rows = await page.locator(".timeline > li").all_inner_texts()
    assert (len(rows), rows[4]) == (9, "Escalated to cross-examination: a decisive objection stands (O1)")
    starts = [(await bar.bounding_box())["x"] for bar in await page.locator(".span i").all()]
    assert starts == sorted(starts) and starts[0] < starts[-1]


async def test_it_is_legible_in_light_in_dark_and_on_paper(shown):
    page = await shown(decide_solar)
    ink = "getComputedStyle(document.body).color"
    assert await page.evaluate(CONTRAST) >= 4.5
    by_day = await page.evaluate(ink)
    await page.emulate_media(color_scheme="dark")
    assert await page.evaluate(CONTRAST) >= 4.5
    assert await page.evaluate(ink) != by_day
    await page.emulate_media(media="print")
    assert await page.evaluate(ink) == by_day
    await page.pdf(path="report.pdf", format="A4")
    sheets = [sheet.extract_text() for sheet in PdfReader(Path("report.pdf")).pages]
    assert len(sheets) <= 4
    assert "Yes: buy the array, on 2 conditions" in sheets[0] and RULINGS["O4"][2] in sheets[0]
    assert "$68,571" in sheets[0] and sheets[1].startswith("Appendix")
    assert "accord verify" in sheets[-1]


async def test_a_memo_of_the_stated_length_prints_on_one_sheet(shown):
    table = (
        "| Criterion | One | Another |\n|---|---|---|\n"
        + "| Cost | Less than today | More than today |\n" * 6
    )
    point = "- **It is the cheaper way.** " + "The saving comes early and is written into the contract. " * 3
    section = f"## A reason\n\n{point}\n{point}\n{point}\n\n"
    body = f"{table}\n{section * 10}"[:PAGE_CHARS]
    page = await shown(lambda: council(votes("yes", body=body, comparison=[], ruling="refuted"))[0])
    await page.pdf(path="report.pdf", format="A4")
    assert len(body) == PAGE_CHARS
    assert PdfReader(Path("report.pdf")).pages[1].extract_text().startswith("Appendix")


@pytest.mark.parametrize("kind", KINDS)
async def test_hostile_text_stays_text_and_fits_a_phone(shown, kind):
    page = await shown(getattr(runs, kind), f"{HOSTILE} \u202e{'W' * 60}")
    text = await page.inner_text("main")
    assert "<img src=x onerror=alert(1)>" in text
    assert "\u202e" not in text
    assert await page.locator(ACTIVE).count() == 0
    await page.set_viewport_size(PHONE)
    assert await sideways(page) == 0


async def test_a_solved_task_shows_its_ladder_its_diff_and_what_the_check_said(shown):
    page = await shown(runs.solution, "Checking totals")
    assert await page.locator(".steps span").all_inner_texts() == ["solo", "retry", "fresh"]
    assert "(1 - discount)" in await page.locator(".diff .good").first.inner_text()
    assert "(1 + discount)" in await page.inner_text(".diff .bad")
    assert await page.locator("pre", has_text="AssertionError: wrong total").count() == 2
    assert await page.locator(".mark b").all_inner_texts() == ["Escalated to retry:", "Escalated to fresh:"]


async def test_a_very_long_question_leaves_the_answer_on_the_first_screen(shown):
    page = await shown(lambda: accord.decide("Should we? " + "Consider this. " * 500 + "The end.", mock=True))
    assert (await page.locator(".answer").bounding_box())["y"] < 700
    assert "The end." in await page.inner_text("main")
