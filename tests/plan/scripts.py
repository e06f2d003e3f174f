"""Scripted panels."""

from collections import Counter

from accord.plan.replies import THINKERS

OBJECTION = {
    "gap": "The cache goes stale after a price change",
    "evidence": "prices.py never invalidates",
    "prediction": "An old price is charged; false if writes pass through the cache",
    "alternative": "Add an index instead",
}


def panel(judge=None, **turns):
    """Each named seat gives these verdicts in turn and then repeats the last. The others propose."""
    asked = Counter()

    def script(request):
        seat = request.seat
        asked[seat] += 1
        if seat == "meta-judge":
            return request.filled(**judge or {})
        if seat not in THINKERS or seat not in turns:
            return None
        turn = turns[seat][min(asked[seat], len(turns[seat])) - 1]
        return request.filled(**OBJECTION | (turn if isinstance(turn, dict) else {"verdict": turn}))

    return script


def seats(server):
    return [request.seat for request in server.requests]
