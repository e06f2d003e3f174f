"""decide: screen and route a question, then put it before a council."""

from accord.decide.framing import options_for, required_option
from accord.decide.options import DecideOptions
from accord.decide.protocol import decide as protocol
from accord.decide.results import DecideRequest, Decision
from accord.decide.routing import route
from accord.decide.seating import Seating
from accord.domain.options import listed
from accord.domain.results import PlannedCall
from accord.domain.workers import WorkerInfo
from accord.engine.forecast import planned
from accord.engine.intake import allowed_kinds, read_screened, screen_input
from accord.engine.kinds import Kind
from accord.engine.session import Session

# With a strong model, the usual characters in an analyst's reply, in the case that the validator is shown, and in
# the validator's reply.
WITH_DRAFTS, WITHOUT_DRAFTS = (8500, 22_000, 17_000), (0, 6000, 11_000)


async def prepare(session: Session, given: DecideOptions) -> DecideRequest:
    """Screen and route a question. Nothing is stored or sent."""
    typed = {f"option {n}": option for n, option in enumerate(listed(given.options), 1)}
    texts, context = screen_input(
        {"question": given.question, **typed}, given.files, given.stdin, session.options
    )
    question, *options = texts.values()
    choices = options_for(question, options)
    panel = route(question, session.settings.panels, given.panel)
    read_screened({f"focus of the panel {panel.name}": panel.focus}, (), None, session.options)
    return DecideRequest(
        question=question.strip(),
        options=choices,
        panel=panel,
        quick=given.quick,
        require=required_option(given.require, choices),
        context=context,
        allowed=allowed_kinds(session.options),
        profile=await session.profile("vote"),
    )


def _forecast(request: DecideRequest, workers: list[WorkerInfo]) -> list[PlannedCall]:
    seating, options = Seating(request, workers), request.options or ["one", "another"]
    room = seating.data_room
    analysis, case, memo = WITH_DRAFTS if seating.wants_drafts else WITHOUT_DRAFTS
    calls = [planned(ask) for ask in room.readers()] if room.needs_pass else []
    excerpts = room.excerpt_room * room.needs_pass
    calls += [] if request.options else [planned(seating.framer(), excerpts)]
    calls += [planned(seating.analyst(index, options), excerpts, analysis) for index in range(2)]
    if not request.quick:
        if not (request.earlier and request.earlier.objections):
            calls.append(planned(seating.contrarian(options), excerpts))
        validator = seating.validator(Decision(kind="decide", options=options), [], {})
        calls.append(planned(validator, excerpts + case, memo))
    return calls


KIND = Kind(
    name="decide",
    request=DecideRequest,
    result=Decision,
    protocol=protocol,
    rules=3,
    verdict=(
        *("options", "choice", "conditions", "score", "outcome", "chance", "state", "states", "gates.holds"),
        *("positions.choice", "premises.support", "objections.ruling", "figures.value", "none_of_these"),
    ),
    title=lambda request: request.question,
    forecast=_forecast,
    max_calls=40,
    max_cost=3.0,
)
