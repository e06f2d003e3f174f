"""Personal data stops no coding task, and `--redact` masks it there all the same."""

import pytest

from accord.domain.options import RunOptions
from accord.engine.intake import screen_input


@pytest.mark.parametrize("redact", [False, True])
def test_personal_data_in_a_task_is_masked_only_when_asked(redact):
    task = "The import fails for the customer whose SSN is 536-90-4399."
    texts, context = screen_input({"task": task}, (), None, RunOptions(redact=redact), code=True)
    assert ("536-90-4399" in texts["task"], bool(context.masked)) == (not redact, redact)
    assert texts["task"].startswith("The import fails")
