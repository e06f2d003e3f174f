"""The stop: what was found and where, never the value, and the flags that go on."""

import shlex
from typing import NamedTuple

from accord.domain.context import Sensitive
from accord.domain.errors import Refused

SHOWN = 5  # places of each kind, and files that get a flag of their own


class Finding(NamedTuple):
    kind: Sensitive
    place: str
    what: str
    file: str = ""  # as `--allow KIND:FILE` takes it; empty for typed text
    maskable: bool = False


class ScreenedOut(Refused):
    """Attributes:
    allow: The values of `--allow` that let all of it through.
    maskable: Whether `--redact` would go on.
    """

    def __init__(self, findings: list[Finding]) -> None:
        self.findings = findings
        pairs = dict.fromkeys((finding.kind, finding.file) for finding in findings)
        self.allow = [f"{kind}:{file}" if file else kind for kind, file in pairs]
        self.maskable = all(finding.maskable for finding in findings)
        super().__init__(f"{self.found()}\n{self.advice()}")

    def __reduce__(self) -> tuple[type, tuple[list[Finding]]]:
        return type(self), (self.findings,)

    def found(self) -> str:
        lines = ["Screening stopped this run. Nothing was sent or stored."]
        for kind in dict.fromkeys(finding.kind for finding in self.findings):
            of_kind = [finding for finding in self.findings if finding.kind == kind]
            lines += [f"  {finding.place}: {finding.what} ({kind})" for finding in of_kind[:SHOWN]]
            if len(of_kind) > SHOWN:
                lines.append(f"  and {len(of_kind) - SHOWN:,} more ({kind})")
        return "\n".join(lines)

    def advice(self) -> str:
        values = (
            self.allow if len(self.allow) <= SHOWN else dict.fromkeys(each.kind for each in self.findings)
        )
        flags = " ".join(f"--allow {shlex.quote(value)}" for value in values)
        redact = ", pass --redact to go on without it," * self.maskable
        return f"Take it out{redact} or, if the workers may see it, pass {flags}."
