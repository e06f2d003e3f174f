"""From a worker's text to the reply that a seat asked for."""

from typing import Any

from accord.domain.replies import R
from accord.domain.workers import WorkerError
from accord.engine.asks import Ask
from accord.engine.parsing import parse_reply


class Malformed(WorkerError):
    """A reply that does not fit its schema."""


def valid_reply(ask: Ask[R], text: str) -> R:
    """Raises `WorkerError`, with words that the model can act on."""
    reply = _parsed(ask, text)
    try:
        if ask.check:
            ask.check(reply)
    except ValueError as error:
        raise WorkerError("invalid", str(error)) from None
    return reply


def fault_in(ask: Ask[Any], text: str) -> str:
    """What is wrong with a reply's form, or ""."""
    try:
        _parsed(ask, text)
    except Malformed as error:
        return str(error)
    return ""


def _parsed(ask: Ask[R], text: str) -> R:
    try:
        return parse_reply(text, ask.reply)
    except ValueError as error:
        if ask.default is None:
            raise Malformed("invalid", str(error)) from None
        return ask.default
