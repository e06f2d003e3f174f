"""The figures as a plain recommendation. Extra calls are advised only where the interval shows a gain."""

from accord.evals.results import CASCADE, COUNCIL, FIRST_TWO, SOLO, THRIFTY, VOTE, EvalResult, Figures, Policy

FEW_ITEMS = 100


def recommend(result: EvalResult) -> str:
    rows = {policy.name: policy for policy in result.policies}
    sentences = _on_attempts(result, rows) if CASCADE in rows else _on_votes(result, rows)
    return " ".join(filter(None, sentences))


def _on_votes(result: EvalResult, rows: dict[str, Policy]) -> list[str]:
    vote, council = rows[VOTE], rows.get(COUNCIL)
    if council and _gains(council, SOLO) and (_gains(council, VOTE) or not _gains(vote, SOLO)):
        return ["Use the full council: `accord decide`.", _against_solo(council, rows)]
    if not _gains(vote, SOLO):
        return [
            _one_model(result),
            "No gain from voting is shown.",
            _against_solo(vote, rows),
            _too_few(result),
        ]
    learned = ", with the profile that --learn saves" if result.profile else ""
    better = [name for name, difference in vote.versus.items() if difference.accuracy_interval[1] < 0]
    return [
        f"Use a vote: `accord decide --quick`{learned}.",
        _against_solo(vote, rows),
        "The full council shows no further gain in accuracy." if council else "",
        f"{' and '.join(better)} did better still, with more calls." if better else "",
    ]


def _on_attempts(result: EvalResult, rows: dict[str, Policy]) -> list[str]:
    two, three, thrifty = rows[FIRST_TWO], rows[CASCADE], rows.get(THRIFTY)
    if _gains(three, SOLO):
        further = _difference(three.versus[FIRST_TWO])
        advice = [
            "Use the cascade, strongest first: `accord solve`.",
            _against_solo(two, rows),
            f"A third attempt, with `--escalate`, adds {further}." if _gains(three, FIRST_TWO) else "",
        ]
    else:
        advice = [_one_model(result), "No gain from a cascade is shown.", _against_solo(three, rows)]
    saving = thrifty.versus[SOLO].cost_interval if thrifty else None
    if thrifty and thrifty.weak_check and saving and saving[1] < 0:
        advice += [
            "To save money, and only if your check is strong, add `--thrifty`.",
            _against_solo(thrifty, rows),
            f"With a weak check that is {_difference(thrifty.weak_check.versus[SOLO])}.",
        ]
    return advice


def _gains(policy: Policy, other: str) -> bool:
    return policy.versus[other].accuracy_interval[0] > 0


def _one_model(result: EvalResult) -> str:
    return f"Use one model: {result.best_worker}." if result.best_worker else "Use one model."


def _against_solo(policy: Policy, rows: dict[str, Policy]) -> str:
    alone = rows[SOLO]
    price = f"{policy.calls:.1f} times the calls"
    if policy.cost is not None and alone.cost:
        price = f"{policy.cost / alone.cost:.2g} times the cost"
    return f"Against one call, {policy.name} gives {_difference(policy.versus[SOLO])} for {price}."


def _difference(figures: Figures) -> str:
    low, high = figures.accuracy_interval
    return f"{100 * figures.accuracy:+.1f} points ({100 * low:+.1f} to {100 * high:+.1f})"


def _too_few(result: EvalResult) -> str:
    return "More questions would narrow the interval." if result.scored < FEW_ITEMS else ""
