"""A data room of invented contracts with one decisive clause, and scripted seats that can only report what they see."""

import random
import re

from tests.support.council import is_analyst
from tests.support.model_server import Answer

QUESTION = "Should we buy the company that holds these customer contracts?"
CLAUSE = "On a change of control the Customer may terminate at once and recover all fees paid."
PARTIES = ("The Supplier", "The Customer", "Each party", "The receiving party")
DUTIES = ("keep records of", "give written notice of", "bear the cost of", "review", "insure against")
THINGS = ("each delivery", "any outage", "the service levels", "approved changes", "subcontracted work")


def write_contracts(folder, planted, files=30, characters=1_400_000):
    """Returns the characters written."""
    draw, total = random.Random(planted), 0
    folder.mkdir()
    for number in range(files):
        lines, size = [f"Master services agreement {number}"], 0
        while size < characters / files:
            duty = f"{draw.choice(PARTIES)} shall {draw.choice(DUTIES)} {draw.choice(THINGS)}"
            lines.append(f"{len(lines)}. {duty} within {draw.randint(5, 90)} days of a request to do so.")
            size += len(lines[-1]) + 1
        if number == planted:
            lines.insert(draw.randrange(len(lines)), CLAUSE)
        total += (folder / f"contract-{number:02}.txt").write_text("\n".join(lines))
    return total


def seats(*, use_tools):
    def script(request):
        if request.seat == "reader":
            found = [CLAUSE] * (CLAUSE in request.prompt)
            # As a real reader would, it fills its quota with lesser clauses.
            found += re.findall(r"^\d+\. .*", request.prompt, re.MULTILINE)[:12]
            return {"quotations": [{"quote": quote, "note": "It bears on the price."} for quote in found]}
        if use_tools and request.tools and not request.tool_results:
            return Answer(tools=[("search", {"text": "change of control"})])
        if use_tools and len(request.tool_results) == 1:
            file, line = request.tool_results[0].split(":")[:2]
            return Answer(tools=[("read", {"path": file, "line": max(1, int(line) - 5)})])
        seen = CLAUSE in request.prompt + "".join(request.tool_results)
        if is_analyst(request):
            premises = [{"claim": "A customer can walk away.", "quote": CLAUSE if seen else None}]
            return request.filled(choice="no" if seen else "yes", premises=premises)
        return None

    return script


def characters_sent(requests):
    return sum(len(str(request.body)) for request in requests)
