"""Seeded recordings of made-up workers whose accuracy is known."""

import json
import random
from pathlib import Path


def save(rows, name="recorded.jsonl"):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))
    return name


def answers(accuracy, items=120, each=1):
    """Wrong answers are spread over three others."""
    luck = random.Random(1)

    def sample(model):
        return {
            "model": model,
            "answer": "a" if luck.random() < accuracy[model] else luck.choice("bcd"),
            "cost": 2,
        }

    return [
        {"gold": "a", "samples": [sample(model) for model in accuracy for _ in range(each)]}
        for _ in range(items)
    ]


def attempts(agents, items=200):
    """`agents` maps a name to its resolve rate and its cost."""
    luck = random.Random(1)
    return [
        {
            "attempts": [
                {"model": name, "resolved": luck.random() < rate, "cost": cost}
                for name, (rate, cost) in agents.items()
            ]
        }
        for _ in range(items)
    ]


def policies(result):
    return {policy.name: policy for policy in result.policies}
