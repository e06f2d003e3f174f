"""The `host` and `heca` workers, through a real MCP client. The test plays the subagents, and heca."""

import subprocess
import sys
from pathlib import Path

import accord
from accord.plan.replies import THINKERS
from tests.support.council import QUESTION
from tests.support.mcp_host import Sealed, connected, over_stdio
from tests.support.shell import repository

OPT_IN = "Use heca for this one."


async def test_replies_are_validated_and_none_is_shown_before_its_round_is_in():
    async with connected() as host:
        answer = await host.start("decide", question=QUESTION, workers=["host"])
        first, second, _ = await host.briefs(answer, 3)
        reply = (await host.read(first)).filled(reasoning="Said by the first seat.")
        assert (await host.call("submit", id=first["id"], reply=reply, agent="a"))["accepted"]
        assert "No open brief" in (await host.call("submit", id=first["id"], reply=reply))["reason"]
        assert (
            "another brief" in (await host.call("submit", id=second["id"], reply=reply, agent="a"))["reason"]
        )
        refused = await host.call("submit", id=second["id"], reply='{"choice": "perhaps"}')
        assert not refused["accepted"] and "choice" in refused["problem"]

        answer = await host.call("wait", run_id=answer["run_id"])
        texts = [(await host.read(brief)).prompt for brief in await host.briefs(answer, 2)]
        assert "Your last reply was not accepted" in texts[-1]
        cancelled = await host.call("cancel", run_id=answer["run_id"])
        assert "Said by the first seat." not in str([answer, texts, host.progress, cancelled])

        answer = await host.finish(await host.resume(answer["run_id"]))
    assert (answer["state"], answer["cost_usd"]) == ("LOCKED", None)
    assert {worker.model for worker in accord.show().workers} == {"host"}
    assert any("the host's claim" in note for note in accord.show().notes)
    assert (await accord.verify_async("last")).verified


async def test_a_long_brief_comes_in_pages_and_a_failing_host_abstains():
    material = " ".join(f"Fact {n}." for n in range(3000))
    async with connected() as host:
        answer = await host.start("decide", question=QUESTION, context=material, quick=True, workers=["host"])
        brief = (await host.briefs(answer, 2))[0]
        one, two = [await host.text("brief", id=brief["id"], page=page) for page in (1, 2)]
        whole, _, notice = one.rpartition("\n\n")
        assert "page 2" in notice and material in whole + two and Sealed(two).schema
        assert "from 1 to 2" in await host.text("brief", id=brief["id"], page=3)
        while answer["status"] == "running":
            for brief in answer.get("briefs", []):
                await host.call("submit", id=brief["id"], failure="No subagent could start")
            answer = await host.call("wait", run_id=answer["run_id"])
    assert answer["status"] == "abstained" and "No subagent could start" in answer["reason"]


async def test_seven_stages():
    check = f"{sys.executable} -B -c 'import total; assert total.total([1, 2]) == 3'"
    repository(Path.cwd(), {"total.py": "def total(values):\n    return 0\n"})
    mended, seats = "def total(values):\n    return sum(values)\n", []

    def subagent(brief):
        seats.append(brief.seat)
        assert "return 0" in Path("total.py").read_text()
        if brief.seat == "implementer":
            assert str(brief.folder) in brief.prompt
            (brief.folder / "total.py").write_text(mended)

    async with over_stdio() as host:
        answer = await host.start("solve", task="Make total add up", check=check, full=True, workers=["host"])
        answer = await host.finish(answer, subagent)
    assert answer["status"] == "done", answer
    assert answer["verified"] and answer["applied"]
    assert Path("total.py").read_text() == mended
    assert [set(seats[:6]), *seats[6:8]] == [set(THINKERS), "meta-judge", "implementer"]
    assert sorted(seats[8:]) == ["architecture", "quality", "tests"]
    assert any("the host's claim" in note for note in answer["notes"])
    assert (await accord.verify_async(answer["run_id"])).verified


async def test_heca_collects_then_archives_and_reports_what_is_left():
    async with connected() as host:
        answer = await host.start(
            "decide", question=QUESTION, quick=True, workers=["heca"], heca_opt_in=OPT_IN
        )
        run_id = answer["run_id"]
        first, second = await host.briefs(answer, 2)
        reply = (await host.read(first)).filled()

        async def submit(brief, **fields):
            return await host.call("submit", id=brief["id"], **fields)

        assert "Collect first" in (await submit(first, archive="archived"))["reason"]
        assert "Give agent" in (await submit(first, reply=reply))["reason"]
        assert (await submit(first, reply=reply, agent="a1"))["collected"]
        assert len((await host.call("wait", run_id=run_id, seconds=0))["briefs"]) == 2
        assert (await submit(first, archive="daemon is busy"))["accepted"]

        assert "another brief" in (await submit(second, reply=reply, agent="a1"))["reason"]
        assert "No retry" in (await submit(second, failure="No notice", agent="a2"))["reason"]
        await submit(second, failure="No notice", agent="a2", stopped=True, archive="disk is full")
        (retry,) = await host.briefs(await host.call("wait", run_id=run_id), 1)
        await host.read(retry)
        assert "may be running" in str((await host.call("cancel", run_id=run_id))["notes"])

        assert "heca is off" in (await host.resume(run_id))["reason"]
        (last,) = await host.briefs(await host.resume(run_id, heca_opt_in=OPT_IN), 1)
        await submit(last, reply=reply, agent="a4", archive="archived")
        answer = await host.finish(await host.call("wait", run_id=run_id))
    notes = "\n".join(accord.show(run_id).notes)
    assert answer["status"] == "done" and OPT_IN in notes and "a4" not in notes
    assert "Unresolved housekeeping: the heca agent a1 was not archived (daemon is busy)." in notes
    assert "Unresolved housekeeping: the heca agent a2 was not archived (disk is full)." in notes
    assert (await accord.verify_async(run_id)).verified


async def test_a_heca_agent_that_is_never_collected_gets_no_stand_in(home):
    home.mkdir()
    (home / "config.toml").write_text("timeout = 1")
    async with connected() as host:
        answer = await host.start("decide", question=QUESTION, workers=["heca", "mock"], heca_opt_in=OPT_IN)
        while answer["status"] == "running":
            answer = await host.call("wait", run_id=answer["run_id"])
    assert answer["status"] == "needs_human" and "Stop it before you resume" in answer["reason"]
    assert "may be running" in str(answer["notes"]) and "stood in" not in str(answer["notes"])


async def test_a_plan_is_carried_out_and_its_patch_is_kept_for_the_user():
    repository(Path.cwd(), {"rate.txt": "1\n"})

    def subagent(brief):
        if brief.seat == "implementer":
            (brief.folder / "rate.txt").write_text("2\n")

    async with connected(ACCORD_WORKERS="host") as host:
        plan = await host.finish(await host.start("plan", goal="Raise the rate to 2", workers=["mock"]))
        answer = await host.start("solve", from_run=plan["run_id"], check="grep -q 2 rate.txt", apply=False)
        answer = await host.finish(answer, subagent)
    assert answer["verified"] and "+2" in answer["patch"] and Path("rate.txt").read_text() == "1\n"
    subprocess.run(answer["user_applies_with"], shell=True, check=True)
    assert Path("rate.txt").read_text() == "2\n"
