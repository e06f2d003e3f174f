"""What a seat must name before its objection may block."""

from typing import Literal

from pydantic import Field

from accord.domain.replies import Reply


class Justification(Reply):
    goal_term: str
    evidence: str = Field(description="What in the work shows that the term is not met")
    trigger: str = Field(description="The input or event that sets it off")
    trigger_actor: Literal["untrusted", "trusted"]
    trigger_path: Literal["ordinary-operation", "nonstandard-deliberate", "malicious"]
    recorded_occurrence: str = Field(description="Where it is on record as having happened, or: none")
