"""Accord and its peers, each with three members on the scripted server."""

import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.harness import ACCORD, QUESTION, scrubbed, timed

PEERS = ["conclave-cli==1.3.0", "the-llm-council==0.8.5"]
MEMBERS = ["m1", "m2", "m3"]
PROSE = ("The move has real benefits and real risks for a team of this size. " * 15)[:1000]


@dataclass
class Council:
    command: list
    env: dict

    def decide(self):
        """Accord exits 3 where a lower-listed worker has outrun a hung one."""
        return timed(self.command, self.env, codes=(0, 3) if self.command[0] == ACCORD else (0,))

    def help(self):
        return timed([self.command[0], "--help"], self.env)


def install_peers(folder):
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/pip", "install", "--quiet", *PEERS], check=True, stdout=sys.stderr)
    return folder / "bin"


def accord(server, home, _peers=None):
    workers = [word for member in MEMBERS for word in ("--worker", server.spec(member))]
    return Council([ACCORD, "decide", QUESTION, *workers, "--json"], scrubbed(home))


def conclave(server, home, peers):
    config = {
        "models": {name: f"mock/{name}" for name in [*MEMBERS, "judge"]},
        "councils": {"default": MEMBERS},
        "synthesizer": "judge",
        "endpoints": {"mock": {"completions_url": f"{server.url}/chat/completions", "env_var": "MOCK_KEY"}},
    }
    Path(home, ".conclave").mkdir(parents=True)
    Path(home, ".conclave/config.yml").write_text(json.dumps(config))
    command = [
        peers / "conclave",
        "ask",
        QUESTION,
        "-c",
        ",".join(MEMBERS),
        "--mode",
        "adversarial",
        "--json",
    ]
    return Council(command, scrubbed(home, MOCK_KEY="dummy"))


def llm_council(server, home, peers):
    models = ",".join(f"mock/{member}" for member in MEMBERS)
    command = [
        peers / "council",
        "run",
        "planner",
        "--mode",
        "assess",
        QUESTION,
        "--models",
        models,
        "--json",
    ]
    return Council(command, scrubbed(home, OPENROUTER_API_KEY="dummy", OPENROUTER_BASE_URL=server.url))


COUNCILS = {"Accord": accord, "conclave-cli": conclave, "the-llm-council": llm_council}


def reply(request):
    """An agreeable answer of the usual length, in the form that each tool asks for."""
    if request.seat:
        return request.filled(claim=PROSE[:200], reasoning=PROSE[:400], wrong_if=PROSE[:150])
    if "response_format" not in request.body:
        return PROSE
    criteria = [{"criterion": "cost", "weight": 1, "score": 5, "rationale": PROSE[:100]}]
    verdict = {"decision": "reject", "confidence": 80, "criteria_evaluation": criteria}
    return verdict | {"recommendation": PROSE[:200], "reasoning": PROSE[:400]}
