"""Wording that readers share. It imports nothing, so that the PDF process starts quickly."""

IMAGES = "images, and any text in them"


def first_places(places: list[str]) -> str:
    """The first few places of what may be thousands."""
    more = f" and {len(places) - 12:,} more" if len(places) > 12 else ""
    return ", ".join(places[:12]) + more
