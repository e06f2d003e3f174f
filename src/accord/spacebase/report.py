"""A space's intents, one intent's tree, and how far a run's publishing has got."""

from accord.reports.blocks import Bullets, Item, Memo, Paragraph, bullets
from accord.reports.text import count, shortened
from accord.spacebase.results import IntentRow, Publication, Scan, TreeRow

QUESTION_CHARS = 200
POST_CHARS = 600


def memo(scan: Scan) -> Memo:
    page = Memo(scan.reason)
    if scan.tree is not None:
        [intent] = scan.intents
        page.subject, page.standing = intent.content, f"{_standing(intent)}, posted by {intent.sender}."
        page.add(
            "Inside",
            Bullets([Item("", intent.intent_id, _branches(scan.tree))] if scan.tree else [], tree=True),
        )
    elif scan.intents:
        page.blocks += [
            Bullets(list(map(_listed, scan.intents))),
            Paragraph("`accord scan INTENT` enters one."),
        ]
    elif scan.station == "local" and not scan.notes:
        page.blocks.append(
            Paragraph("`accord decide --mock --live` and `accord post --mock` post in this space.")
        )
    page.add("Notes", bullets(scan.notes))
    return page


def publication_line(room: Publication, run_id: str) -> str:
    place = "the local space" if room.station == "local" else f"{room.space_id} at {room.station}"
    if room.state == "published":
        return f"Published as {room.intent_id} in {place}. `accord verify {run_id} --room` checks it."
    if room.state == "held":
        return (
            "Not published: this run read files, so its posts wait until you have seen them. "
            f"`accord publish {run_id}` shows them, and asks."
        )
    if room.state == "open":
        return f"{count(room.posted, 'post')} so far in {place}. The rest follow when the run is resumed."
    way_out = ""
    if room.state == "full" and room.intent_id.endswith(run_id):
        way_out = " in another space, which `accord join --new` makes"
    elif room.state == "full":
        way_out = " only if the station makes room, as the intent cannot move"
    return (
        f"Publishing stopped with {count(room.unposted, 'post')} to go. {room.problem} "
        f"The record is safe, and `accord resume {run_id}` finishes the publishing{way_out}."
    )


def _standing(intent: IntentRow) -> str:
    return f"{intent.state}, route: {intent.route}"


def _listed(intent: IntentRow) -> Item:
    return Item(f"({_standing(intent)}) {shortened(intent.content, QUESTION_CHARS)}", intent.intent_id)


def _branches(rows: list[TreeRow]) -> list[Item]:
    levels: list[list[Item]] = [[]]
    for row in rows:
        levels[row.depth + 1 :] = [[]]
        levels[row.depth].append(Item(shortened(row.content, POST_CHARS), _label(row), levels[-1]))
    return levels[0]


def _label(row: TreeRow) -> str:
    """Who posted a message. Anyone can claim a seat's name, so it is shown only for the council's own posts."""
    if row.outsider:
        who = "the steward" if row.sender.startswith("steward-") else f"an outsider, {row.sender}"
        return f"{row.type} from {who}:"
    fields = row.payload if isinstance(row.payload, dict) else {}
    if row.type != "INTENT" or "agent" not in fields:
        return f"{row.type} from {row.sender}:"
    seat = f"{fields['agent']} [{fields.get('lock_state')}] {fields.get('title')}"
    return f"...{row.sender[-6:]} {shortened(seat, QUESTION_CHARS)}:"
