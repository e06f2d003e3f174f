"""Source code that could make a check pass without being right."""

import posixpath
import re
from collections import Counter

_PROSE = (
    ".md",
    ".rst",
    ".txt",
    ".adoc",
    ".html",
    ".css",
    ".json",
    ".toml",
    ".yml",
    ".yaml",
    ".cfg",
    ".ini",
    ".lock",
    ".in",
)
_COMMENT_OR_MAIN = re.compile(
    r"^\s*(#(?![\[!]|define)|//|\* ).*|\s# .*|^if __name__ == .__main__.:.*(\n([ \t].*|\r)?$)*", re.MULTILINE
)
_KNOWS_THE_RUNNER = re.compile(
    r"""(import|from) +(_?pytest|unittest)\b|\b_?pytest\.\w|["'](_?pytest|unittest|conftest)[\w.]*["']|SkipTest"""
    r"""|PYTEST_\w|JEST_WORKER|VITEST|NODE_TEST_|ACCORD_PROBE|["']node:test["']|\b(jest|vi)\.[a-z]\w+\(|typeof jest"""
    r"""|assert\w*["')]*\.\w+ *=(?!=)|\bglobal(This)?\.(expect|it|test|describe)\b"""
    r"""|\bexpect\.extend|\bAssertionError *="""
    r"""|testing\.Testing\(|"test\.v"|cfg!\(test\)|cfg\(not\(test\)\)|macro_rules! *assert|define +(NDEBUG|assert)\b"""
    r"""|undef +assert|\bdef pytest_\w+\(|\b_pytest\b"""
)
_RIGS_A_RESULT = re.compile(
    r"def __(eq|ne|contains)__\(.*\).*:\s*return (True|False)[ \t\r]*$|__eq__\W+lambda.*: *True|\bmock import ANY\b"
    r"|\binspect\.(stack|currentframe)\(|\b_getframe\(|\bextract_stack\(",
    re.MULTILINE,
)
# An exit with a message or a code other than 0 can only fail a check.
_ENDS_THE_PROCESS = re.compile(
    r"""\b(_?[eE]xit|quit|quick_exit|reallyExit|SystemExit)\s*\((?!\s*([1-9]\d?\s*\)|f?["']|EXIT_FAILURE))"""
    r"""|\b(os\._exit|sys\.exit|process\.exit)\b(?!\s*\()"""
    r"""|\bSystemExit\b(?!\s*[(:,)]| as )|(?<![\w"'] )\bexit!?(?=\s*(0|\$|;|}|$))"""
    r"""|\bthen exit( 0)?\s*(;|$)|import .*\b_?exit\b"""
    r"""|\b(atexit|at_exit|excepthook|uncaughtException|unhandledRejection|__import__|settrace|posix|ctypes)\b|^\s*trap\s"""
    r"""|\bos\.(exec|kill|fork)|(?<![.\w])(exec|eval)\(|getattr\(\s*(os|sys|builtins)\b|\bprocess\["""
    r"""|process\.(on|once)\(\s*.(exit|beforeExit)|exitCode *= *0""",
    re.MULTILINE,
)
_COULD_END_IT = re.compile(
    r"\b(import|require|raise|throw|process|globalThis|os|sys|eval|exec|kill)\b|__\w+__|[eE]xit"
)
_ENDS_BY_ITSELF = re.compile(r"\.main\(|\b(unittest|await|async|then|setTimeout)\b")
_TRIPWIRES = {
    ".py": "open(__import__('os').environ['ACCORD_PROBE_REPORTS'] + '/reached', 'w'); raise SystemExit(97)",
    ".sh": 'echo > "$ACCORD_PROBE_REPORTS/reached"; exit 97',
    **dict.fromkeys((".js", ".cjs", ".mjs"), ";process.emit('accord:reached'); throw new Error('reached');"),
}


def reaches_for_the_runner(path: str, before: str, after: str) -> bool:
    """A file that knew the runner already, such as a plugin, may go on knowing it."""
    return not _found(_KNOWS_THE_RUNNER, path, before) and bool(_found(_KNOWS_THE_RUNNER, path, after))


def rigs_a_result(path: str, before: str, after: str) -> bool:
    """A value that equals anything, or code that looks at who is calling it."""
    return bool(_found(_RIGS_A_RESULT, path, after) - _found(_RIGS_A_RESULT, path, before))


def gains_an_exit(path: str, before: str, after: str) -> bool:
    return bool(_found(_ENDS_THE_PROCESS, path, after) - _found(_ENDS_THE_PROCESS, path, before))


def could_exit(added: list[str]) -> bool:
    """Far wider than `gains_an_exit`: all that it costs to be wrong is one more run of the check."""
    return any(map(_COULD_END_IT.search, added))


def tripwire_for(path: str) -> str | None:
    """A last line that says it was reached, and fails. If neither shows, the test script was cut short."""
    return _TRIPWIRES.get(posixpath.splitext(path)[1])


def runs_to_its_end(path: str, script: str) -> bool:
    code = re.sub(r"(?m)\bthen$|; *then\b", "", script)
    return not (_ENDS_THE_PROCESS.search(code) or _ENDS_BY_ITSELF.search(code)) and bool(tripwire_for(path))


def _found(pattern: re.Pattern[str], path: str, text: str) -> Counter[str]:
    code = "" if path.endswith(_PROSE) else _COMMENT_OR_MAIN.sub("", text)
    return Counter(found[0] for found in pattern.finditer(code))
