"""What each seat of `decide` is told, one Markdown file for each role."""

from accord.engine.briefs import read_prompt


def lens(name: str) -> str:
    return read_prompt("accord.decide", name)
