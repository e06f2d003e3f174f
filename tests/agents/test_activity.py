"""Agents say what they are doing while they do it."""

import pytest

from accord.domain.workers import Meter
from tests.agents.calls import ask, every_agent, failure
from tests.support.agent_server import Answer, Read, Write, steps
from tests.support.shell import repository


@every_agent
async def test_each_read_and_edit_is_reported_before_the_agent_ends(name, agents, tmp_path):
    folder, said, at_the_end = repository(tmp_path / "my copy", {"a.txt": "old\n"}), [], []

    def script(turn):
        at_the_end[:] = said
        return steps(Read("a.txt"), Write("b.txt", "new\n"), Read("a.txt"))(turn)

    agents.serve(script, name)
    await ask(name, "write", folder, on_activity=said.append)
    assert {"running cat 'a.txt'" if name == "codex" else "reading a.txt", "editing b.txt"} <= set(at_the_end)


@pytest.mark.slow
async def test_claude_reports_each_turn_and_stops_within_its_allowance(agents, tmp_path):
    folder, meter, turns = repository(tmp_path / "copy", {"a.txt": "old\n"}), Meter(), []
    meter.charge = turns.append
    server = agents.serve(lambda turn: Answer(Read("a.txt"), usage=(30_000, 1_000)), "claude")
    error = await failure("claude:claude-sonnet-4-5", "read", folder, max_cost=0.5, meter=meter)
    assert error.fault == "over_budget" and 0.25 < error.usage.cost_usd <= 0.5
    assert len(turns) == len(server.requests)
    assert sum(turn.cost_usd for turn in turns) == pytest.approx(error.usage.cost_usd, rel=0.05)
