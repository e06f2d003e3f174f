"""The user's own command, and what Accord saw when it ran."""

from pydantic import Field

from accord.domain.base import Model
from accord.domain.context import Sensitive


class Check(Model):
    command: str
    others: list[str] = []  # further checks; each runs whatever the one before it said
    folder: str = ""  # where it starts, from the top of the tree
    setup: str = ""  # runs before it, each time
    setup_online: bool = True  # False if a checkout named the setup command, since it can grant nothing
    fix: str = ""  # a formatter or generator, whose changes to tracked files join the patch
    timeout: float | None = None  # the user's own limit; otherwise one follows from the baseline
    allowed: list[Sensitive] = []  # what screening leaves in its output

    @property
    def commands(self) -> list[str]:
        return [self.command, *self.others]

    @property
    def shown(self) -> str:
        """All of the commands, to stand between backticks."""
        return "` and `".join(self.commands)


class Tests(Model):
    """Per-test results. All are empty where the runner gives none."""

    __test__ = False

    passed: list[str] = []
    failed: dict[str, str] = {}  # with the message, then the traceback
    skipped: list[str] = []
    unloaded: dict[str, str] = {}  # files and packages whose tests could not even start
    files: list[str] = []  # where the runner says that they are, from the top of the tree

    @property
    def failing(self) -> dict[str, str]:
        return self.failed | self.unloaded

    def __bool__(self) -> bool:
        return bool(self.passed or self.failed or self.skipped or self.unloaded)


class CheckRun(Model):
    """One run of every command of a check. `code` is that of the first to fail."""

    code: int
    codes: dict[str, int] = {}  # for each command, where there are several
    sandbox: str = ""  # what confined it
    obstacle: str = ""  # of a baseline: why no patch could pass, with the cure, fit to show the user
    output: str = ""  # screened, and cut down to what explains a failure
    seconds: float = 0
    timed_out: bool = False
    tests: Tests = Field(default_factory=Tests)
    fault: str = ""  # why it could not start
    trouble: str = ""  # a sign in the output that the machine is at fault
    reached: bool = False  # it got to a tripwire at the end of its script
    rewrote: list[str] = []  # test files that it changed
    notes: list[str] = []  # what the copy lacks
    cached: bool = False

    @property
    def green(self) -> bool:
        """Per-test results outrank an exit code of 0, which any code under test can force."""
        return not (self.code or self.timed_out or self.tests.failing)


class ScriptRun(Model):
    """What a script or a command printed, with secrets masked. A long stream keeps its start and its end."""

    code: int
    stdout: str = ""
    stderr: str = ""
    seconds: float = 0
    timed_out: bool = False
    truncated: bool = False
    sandbox: str = ""  # what confined it


class Fixed(Model):
    """A tree after its lock files were brought up to date and the fix command ran."""

    tree: str
    packages: list[str] = []  # newly required or locked, each as "name version"
    failure: str = ""  # what a failing lock command or fix command said, for the implementer
    needs_network: str = ""  # why the run cannot go on without --allow-network, fit to show the user
