"""What screening stops."""

from accord.screening.policy import Policy
from accord.screening.refusal import ScreenedOut
from accord.screening.screen import screen


def screen_context(context):
    """The findings that would stop a run that was given this material and no flags."""
    try:
        screen({}, context, Policy())
    except ScreenedOut as stop:
        return stop.findings
    return []
