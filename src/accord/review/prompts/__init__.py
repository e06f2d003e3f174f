"""What each seat of `review` is told, one Markdown file for each role."""

from accord.engine.briefs import read_prompt


def lens(name: str) -> str:
    return read_prompt("accord.review", name)
