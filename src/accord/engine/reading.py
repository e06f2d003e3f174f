"""Asking a seat that may read a tree."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from accord.domain.base import Json
from accord.domain.replies import R
from accord.engine.asks import Answer, Ask
from accord.engine.briefs import file_list
from accord.engine.run import Run
from accord.git.checkouts import ReadOnlyCheckouts


async def ask_reader(
    run: Run,
    ask: Ask[R],
    checkouts: ReadOnlyCheckouts | None,
    inline: Callable[[], Awaitable[str]] | None = None,
) -> Answer[R]:
    """The seat may open the readers' copy, and its reply is stored with the hash of the tree in it.

    A worker that cannot open the copy gets `inline`; by default, the files' names.
    """
    if checkouts is None:
        return await run.ask(ask)

    async def names() -> str:
        return file_list(await checkouts.files())

    async def seen() -> Json:
        trees = await checkouts.trees()
        return {"tree": trees and trees.tree}

    return await run.ask(
        replace(ask, access="read", open=checkouts.open, inline=inline or names, collect=seen)
    )
