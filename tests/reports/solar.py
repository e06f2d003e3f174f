"""Scripted replies for a contested decision on examples/solar.md. No model wrote them for the run."""

import re

import accord
from tests.support.council import is_analyst, is_second_round
from tests.support.model_server import Answer, ModelServer
from tests.support.shell import ROOT

QUESTION = "Should we invest in the rooftop solar array for the north warehouse?"

PREMISES = {
    "value": [
        (
            "The guaranteed savings repay the price in 5 years.",
            "guarantees savings of $96,000 a year for 20 years",
        ),
        ("That is inside our payback policy.", "approves projects that pay back within 7 years"),
    ],
    "downside": [
        ("We can pay from cash, without borrowing.", "hold $2,100,000 in cash, with no debt"),
        ("The roof will carry the array for its whole life.", None),
    ],
}
VIEWS = {
    "value": (
        "The array repays its $480,000 in 5 years, against a policy limit of 7, and the savings are guaranteed "
        "for 20. The warehouse uses its power in daylight, when the array makes it.",
        "The guarantee excludes ordinary weather, or the price is not fixed.",
    ),
    "downside": (
        "The worst case is bearable: the price is fixed, and we pay it from $2,100,000 in cash. The roof is "
        "the real exposure, and a survey settles that before any money is committed.",
        "A survey finds that the roof must be replaced first.",
    ),
}
ROOF = {
    "claim": "The roof was last inspected 6 years ago. If it fails under the array, we pay to lift and refit "
    "the panels as well as for the roof.",
    "wrong_if": "A structural survey finds 20 years of life in the roof.",
}
USAGE = {
    "claim": "The savings are overstated, because the array makes power when the warehouse does not need it.",
    "wrong_if": "Most of the load falls in daylight.",
}
INSTALLER = {
    "claim": "The whole return rests on one installer's guarantee, which is worth nothing if it stops trading.",
    "wrong_if": "An insurer or a bank stands behind the guarantee.",
}
WAITING = {"claim": "Each year of waiting forgoes $96,000.", "wrong_if": "Prices are about to fall by more."}
OPEN = ("upheld", "Nothing in the case speaks to the roof's condition.", "")
RULINGS = {
    "O1": (
        "mitigated",
        "The risk is real, and can be measured before we sign.",
        "Sign only after a structural survey finds 20 years of life in the roof.",
    ),
    "O2": ("refuted", "The proposal says that nearly all of the electricity is used in daylight.", ""),
    "O4": (
        "mitigated",
        "The proposal is silent on backing, and the contract can require it.",
        "Have an insurer or a bank back the savings guarantee.",
    ),
}
PAYBACK = {
    "name": "payback",
    "label": "Payback",
    "formula": "price / saving",
    "value": 5,
    "unit": "years",
    "break_even_at": 7,
    "inputs": [
        {"name": "price", "value": 480_000, "quote": "fixed price of $480,000"},
        {"name": "saving", "value": 96_000, "quote": "savings of $96,000 a year"},
    ],
}
MEMO = {
    "action": "buy the array",
    "comparison": [
        {
            "criterion": "Payback within 7 years",
            "mandatory": True,
            "cells": [
                {"option": "yes", "text": "5 years", "quote": "back in 5 years", "meets": "yes"},
                {"option": "no", "text": "Nothing to pay back"},
            ],
        },
        {
            "criterion": "Roof",
            "cells": [
                {
                    "option": "yes",
                    "text": "Last inspected 6 years ago",
                    "quote": "inspected 6 years ago",
                    "meets": "partly",
                },
                {"option": "no", "text": "No new load"},
            ],
        },
    ],
    "recommendation": "**Buy the array for $480,000**, once a survey clears the roof. It pays back in 5 years.",
    "body": """## Why

- **The saving is guaranteed.** It is $96,000 a year for 20 years.

| | Buy the array | Keep buying power |
|---|---|---|
| Payback within 7 years | **5 years** | Nothing to pay back |
| Roof | Last inspected 6 years ago | No new load |

## What would change the answer

1. The saving falls below $68,571 a year.
""",
}


def analyst(request):
    lens = next(name for name in VIEWS if f"Your lens is {name}." in request.prompt)
    reasoning, change = VIEWS[lens]
    premises = [{"claim": claim, "quote": quote} for claim, quote in PREMISES[lens]]
    return request.filled(
        premises=premises, reasoning=reasoning, would_change_if=change, moved_by="none", figures=[PAYBACK]
    )


def contrarian(request):
    again = list(request.filled()["objections"]) == ["yes"]
    return request.filled(
        objections={"yes": [INSTALLER]} if again else {"yes": [ROOF, USAGE], "no": [WAITING]}
    )


def validator(request):
    reply, rulings = request.filled(), RULINGS if is_second_round(request) else RULINGS | {"O1": OPEN}
    for name in reply["objections"]:
        reply["objections"][name] = dict(zip(("ruling", "reason", "condition"), rulings[name], strict=True))
    for name in reply["premises"]:
        doubted = "whole life" in re.search(rf"^\W*{name}\b.*", request.prompt, re.MULTILINE)[0]
        reply["premises"][name] = (
            {"support": "unverified", "reason": "The last inspection is 6 years old."}
            if doubted
            else {"support": "supported", "reason": "The proposal states it."}
        )
    return reply | {"memo": MEMO}


def decide_solar(pace=0.0):
    """`pace` is the seconds that a thousand characters of reply take."""

    def script(request):
        seat = analyst if is_analyst(request) else validator if "validator" in request.seat else contrarian
        reply = seat(request)
        return Answer(reply, delay=pace * len(str(reply)) / 1000)

    with ModelServer(script) as server:
        workers = [server.spec("scripted-a"), server.spec("scripted-b")]
        return accord.decide(QUESTION, files=[ROOT / "examples" / "solar.md"], workers=workers)
