"""Per-test results, read from what each test runner reports."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, cast, get_args
from xml.etree import ElementTree

from accord.domain.checks import Tests

State = Literal["passed", "skipped", "failed", "unloaded"]

_GO_STATES: dict[str, State] = {"PASS": "passed", "FAIL": "failed", "SKIP": "skipped"}
_CARGO_STATES: dict[str, State] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}
_NEXTEST_STATES: dict[str, State] = {"PASS": "passed", "LEAK": "passed", "SKIP": "skipped"}
_JEST_STATES: dict[str, State] = {"passed": "passed", "failed": "failed"}
_TAP = re.compile(r"( *)(?:# Subtest: (.*)|(not )?ok \d+(?: -)? ?(.*?)( # (?i:skip|todo).*)?)$")
_SCRIPT = re.compile(r"\S+\.[cm]?[jt]sx?")


class Case(NamedTuple):
    name: str
    state: State
    detail: str = ""
    file: str = ""


def summarise_cases(cases: Iterable[Case]) -> Tests:
    """Tests of one name are numbered, so that losing one of them shows."""
    tests, seen = Tests(), Counter[str]()
    for name, state, detail, _ in cases:
        seen[name] += 1
        unique = name if seen[name] == 1 else f"{name} [{seen[name]}]"
        if state in ("failed", "unloaded"):
            getattr(tests, state)[unique] = detail
        else:
            getattr(tests, state).append(unique)
    return tests


def from_junit(documents: str) -> Iterator[Case]:
    """The report that pytest, Maven and Gradle share."""
    for document in filter(str.strip, re.split(r"<\?xml[^>]*>", documents)):
        try:
            elements = ElementTree.fromstring(document).iter("testcase")
        except ElementTree.ParseError:
            continue
        # A failure in teardown is a second element for the same test.
        yield from {case.name: case for case in map(_junit_case, elements) if case.name}.values()


def from_jest(report: str) -> Iterator[Case]:
    """The JSON that jest and vitest share."""
    try:
        files = json.loads(report)["testResults"]
    except (ValueError, KeyError):
        return
    for file in files:
        if file["status"] == "failed" and not file["assertionResults"]:
            yield Case(file["name"], "unloaded", file.get("message") or "", file["name"])
        for test in file["assertionResults"]:
            state = _JEST_STATES.get(test["status"], "skipped")
            detail = "\n".join(test.get("failureMessages") or [])
            yield Case(f"{file['name']}::{test['fullName'].strip()}", state, detail, file["name"])


def from_probe(lines: str) -> Iterator[Case]:
    """pytest, unittest and mocha, as Accord's probes heard them. The code under test can write here too."""
    for line in lines.split("\n"):
        try:
            name, state, detail, file = map(str, json.loads(line))
        except (ValueError, TypeError):
            continue
        if state in get_args(State):
            yield Case(name, cast(State, state), detail, file)


def from_output(output: str) -> Iterator[Case]:
    """Runners that report only in their output."""
    if re.search(r"^# tests \d+\n# pass  \d+$", output, re.MULTILINE):
        yield from _tape(output)
    elif re.search(r"^TAP version \d|^1\.\.\d+$", output, re.MULTILINE):
        yield from _tap(output.split("\n"))
    if re.search(r"^\u2139 tests \d+$", output, re.MULTILINE):
        yield from _node_spec(output.partition("\n\u2716 failing tests:")[0])
    if re.search(r"^(ok  |FAIL)\t", output, re.MULTILINE):
        yield from _go(output.split("\n"))
    if re.search(r"^ +Starting \d+ tests? across", output, re.MULTILINE):
        yield from _nextest(output)
    elif re.search(r"^running \d+ tests?$", output, re.MULTILINE):
        yield from _cargo(output)


def _junit_case(element: ElementTree.Element) -> Case:
    file, group, name = (element.get(key, "") for key in ("file", "classname", "name"))
    module = file.removesuffix(".py").replace("/", ".")
    if file and f"{group}.".startswith(f"{module}."):
        group = file + group[len(module) :].replace(".", "::")
    full = f"{group}::{name}" if group else file or name
    for problem in (child for child in element if child.tag in ("failure", "error")):
        message = problem.get("message", "").partition("\n")[0]
        return Case(full, "failed" if group else "unloaded", f"{message}\n{problem.text or ''}", file)
    return Case(full, "passed" if element.find("skipped") is None else "skipped", "", file)


def _tap(lines: list[str]) -> Iterator[Case]:
    groups: dict[int, str] = {}
    rows = [(at, match) for at, line in enumerate(lines) if (match := _TAP.match(line))]
    deeper = 0
    for (at, row), (end, _) in zip(rows, [*rows[1:], (len(lines), None)], strict=False):
        depth, group, failed, name, skipped = len(row[1]), *row.groups()[1:]
        if group is not None:
            groups[depth] = group
            continue
        is_group, deeper = deeper > depth, depth
        detail = "\n".join(line.strip() for line in lines[at + 1 : end][:60] if "duration_ms" not in line)
        full = " > ".join([*(groups[level] for level in sorted(groups) if level < depth), name])
        if not is_group:
            yield from _node_case(full, "skipped" if skipped else "failed" if failed else "passed", detail)


def _tape(output: str) -> Iterator[Case]:
    """Its TAP has a line for each assertion, and those of a failure may be gone once it is fixed."""
    for name, body in re.findall(r"(?m)^# (.*)\n((?:(?!# ).*\n)*)", output):
        if failure := re.search(r"(?m)^not ok \d+ (?!.*# TODO)((?:.*\n){1,20})", body):
            yield Case(name, "failed", failure[1])
        elif re.search(r"(?m)^ok \d+(?!.*# SKIP)", body):
            yield Case(name, "passed")


def _node_spec(output: str) -> Iterator[Case]:
    groups: dict[int, str] = {}
    rows = re.findall(r"(?m)^( *)([\u25b6\u2714\u2716\ufe63]) (.*?)( \([\d.]+ms\))?( #.*)?$", output)
    for indent, mark, name, timed, skipped in rows:
        if not timed:
            groups |= {len(indent): name} if mark == "\u25b6" else {}
        elif groups.pop(len(indent), None) != name:  # a group's own result closes it
            full = " > ".join([*(groups[level] for level in sorted(groups) if level < len(indent)), name])
            yield from _node_case(
                full, "skipped" if skipped else "failed" if mark == "\u2716" else "passed", ""
            )


def _node_case(name: str, state: State, detail: str) -> Iterator[Case]:
    """Node reports a file as a test when it registered none, and passes it if it merely exits with 0."""
    if not _SCRIPT.fullmatch(name):
        yield Case(name, state, detail if state == "failed" else "")
    elif state == "failed":
        yield Case(name, "unloaded", detail)


def _go(lines: list[str]) -> Iterator[Case]:
    cases: list[Case] = []
    said: list[str] = []
    for line in lines:
        if result := re.match(r" *--- (PASS|FAIL|SKIP): (\S+)", line):
            cases.append(Case(result[2], _GO_STATES[result[1]], "\n".join(said[-40:])))
        elif package := re.match(r"(ok  |FAIL)\t(\S+)", line):
            if package[1] == "FAIL" and all(case.state != "failed" for case in cases):
                yield Case(package[2], "unloaded", "\n".join(said[-40:]))
            yield from (case._replace(name=f"{package[2]}::{case.name}") for case in cases)
            cases, said = [], []
        elif line.startswith("=== RUN"):
            said = []
        else:
            said.append(line.strip())


def _cargo(output: str) -> Iterator[Case]:
    details = dict(re.findall(r"^---- (.+) stdout ----\n+((?:.+\n){0,40})", output, re.MULTILINE))
    target = ""
    for line in output.split("\n"):
        if header := re.match(r" +(?:Running (?:unittests )?|Doc-tests )(\S+)", line):
            target = header[1]
        elif result := re.match(r"test (.+) \.\.\. (ok|FAILED|ignored)", line):
            name = re.sub(r" \(line \d+\)", "", result[1])
            yield Case(f"{target}::{name}", _CARGO_STATES[result[2]], details.get(result[1], ""))


def _nextest(output: str) -> Iterator[Case]:
    """It lists failures again at the end, and each try of a test that it retries, so the last word counts."""
    cases: dict[str, Case] = {}
    rows = list(re.finditer(r"(?m)^ +(?:TRY \d+ )?([A-Z]+) \[[^]]*] +(?:\([^)]*\) +)?(\S+) +(\S+)$", output))
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        name, state = f"{row[2]}::{row[3]}", _NEXTEST_STATES.get(row[1], "failed")
        if row[1] not in ("SLOW", "START", "TERMINATING") and not (
            name in cases and cases[name].state == state
        ):
            said = output[row.end() : following.start() if following else None][:4000]
            cases[name] = Case(name, state, said.strip() if state == "failed" else "")
    yield from cases.values()
