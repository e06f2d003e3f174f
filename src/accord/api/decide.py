"""The public `decide`, which may also post its deliberation in a space."""

from pathlib import Path

from accord.decide.options import DecideOptions
from accord.decide.results import Decision
from accord.decide.start import KIND, prepare
from accord.engine.session import Session
from accord.engine.verbs import blocking, verb


@verb(DecideOptions)
async def decide_async(given: DecideOptions) -> Decision:
    """Put a question before an adversarial council.

    Raises `Refused`, with nothing sent or stored, for bad or sensitive input.
    """
    async with Session(given, Path.cwd()) as session:
        if given.live or given.root_intent is not None:
            from accord.spacebase.live import decide_live

            return await decide_live(session, given)
        return await session.run(KIND, await prepare(session, given))


decide = blocking(decide_async)
