"""Following the check through the original tree, to the recipes and scripts that it runs."""

import json
import posixpath
import re
from collections.abc import Callable

from accord.checks.harness import Harness, is_shell, is_test_path
from accord.domain.checks import Check

Reader = Callable[[str], str | None]

_FILE = r"""("[^"\n]+"|'[^'\n]+'|[\w./-]+)"""
_OPTIONS = r"\s+(?:-(?!-check|[cmn]\s)\S+\s+)*"
_RUNNERS = r"python[\d.]*|(?:ba|da|z)?sh|node|tsx|ts-node|deno run|uv run|ruby|perl|php|pytest|mocha|source"
_PROGRAMS = (
    re.compile(rf"(?m)(?:^|[;&|(])\s*[@-]?(?:\w+=\S*\s+|exec |\. )*{_FILE}"),
    re.compile(rf"""(?:(?<![\w.])(?:{_RUNNERS})["']?|\$[({{]\w+[)}}])(?={_OPTIONS}{_FILE})"""),
    re.compile(r"(?<![\w./-])((?:[\w.-]+/)*(?:checks?|verify)\.\w+)"),
)
_MODULE = re.compile(r"python[\d.]* (?:-\w+ )*-m (?:unittest (?:-\w+ )*)?([\w.]+)")
_EXPECTED = re.compile(rf"\| *(?:diff|cmp) +(?:-\S* +)*{_FILE}")
_NAMED_LIKE_A_CHECK = re.compile(r"(?i)test|check|verif|valid|smoke|lint|(\b|_)(ci|run)(\b|_)")
_PASSES_JUDGEMENT = re.compile(r"\bassert|\bexpect\(|\bFAIL")
_CAN_FAIL = re.compile(r"[eE]xit\((?!main\(|0?\))")
_SAYS_IT_PASSED = re.compile(r"(?i)\b(ok|pass|passed|success)\b")
_RULE = re.compile(r"(?m)^([^\s:=#][^:=#\n]*)::?(?!=).*(?:\n(?:\t.*|#.*|$))*")
_MAKEFILES = ["GNUmakefile", "makefile", "Makefile"]
_MOST = 30


def harness_of(check: Check | None, read: Reader) -> Harness:
    if not check:
        return Harness("", [])
    texts, scripts, seen = [*check.commands, check.setup], [], set()
    folders = [check.folder]
    for depth, text in enumerate(texts):  # grows as it is read
        moves = re.findall(r"(?:\bcd|-C|--prefix) +([\w./-]+)", text)
        folders += [posixpath.join(check.folder, to) for to in moves]
        for folder, name in ((folder, name) for folder in folders for name in _named_in(text)):
            path = posixpath.normpath(posixpath.join(folder, name))
            if path in seen or len(texts) > _MOST or not (content := read(path)):
                continue
            seen.add(path)
            if name == "package.json":
                texts.append(_package_scripts(content, text))
            elif name in _MAKEFILES:
                texts.append(_recipes(content, text))
            elif name in _EXPECTED.findall(text) or _judges(
                path, content, _is_read(name, text), directly=depth < len(check.commands)
            ):
                scripts.append(path)
                texts += [content] if is_shell(path) else []
    return Harness("\n".join(texts), scripts)


def _named_in(commands: str) -> list[str]:
    found = [name for pattern in (*_PROGRAMS, _EXPECTED) for name in pattern.findall(commands)]
    names = [name.strip("\"'") for name in found if re.search(r"\w\.\w|/", name)]
    names += [f"{module.replace('.', '/')}.py" for module in _MODULE.findall(commands)]
    names += _MAKEFILES if re.search(r"\bmake\b", commands) else []
    names += ["package.json"] if re.search(r"\b(npm|yarn|pnpm|bun)\b", commands) else []
    return list(dict.fromkeys(names))[:_MOST]


def _is_read(name: str, commands: str) -> bool:
    """Whether the commands capture what this program prints, or compare it with something."""
    call = re.escape(name)
    captured = rf"\$\([^()\n]*{call}|{call}[^\n;&]*\| *(grep|diff|cmp)\b"
    return bool(re.search(rf"{captured}|{call}[^\n;&]*> *([\w./-]++)[\s\S]*\b(diff|cmp) .*\2", commands))


def _judges(path: str, content: str, output_is_read: bool, *, directly: bool) -> bool:
    """As opposed to being the code that is judged, as a program is when the check looks at what it prints."""
    named = is_test_path(path) or _NAMED_LIKE_A_CHECK.search(posixpath.basename(path))
    if named or _PASSES_JUDGEMENT.search(content):
        return True
    if output_is_read and not _SAYS_IT_PASSED.search(content):
        return False
    return (directly and is_shell(path)) or bool(_CAN_FAIL.search(content))


def _recipes(makefile: str, commands: str) -> str:
    """Its variables, and the rules that the commands lead to: the first, if they name none."""
    rules = [(set(rule[1].split()), rule[0]) for rule in _RULE.finditer(makefile) if rule[1][0] != "."]
    if not any(targets & set(commands.split()) for targets, _ in rules):
        commands = " ".join(rules[0][0]) if rules else ""
    return _RULE.sub("", makefile) + _reached(rules, commands)


def _package_scripts(package: str, commands: str) -> str:
    try:
        scripts = dict(json.loads(package.lstrip("\ufeff"))["scripts"])
    except (ValueError, LookupError, TypeError):
        return ""
    named = [({key, re.sub("^p(re|ost)|:.*", "", key)}, f"{key}\n{run}") for key, run in scripts.items()]
    return _reached(named, re.sub(r"\bnpm t\b", "test", commands))


def _reached(parts: list[tuple[set[str], str]], commands: str) -> str:
    """The parts that the commands name, and those that they name in turn."""
    found: list[str] = []
    words: set[str] = set()
    while commands:
        words |= {*re.findall(r"[\w./:-]+", commands), *re.findall(r"[\w-]+(?=:\*)", commands)}
        commands = "\n".join(text for names, text in parts if names & words)
        parts = [part for part in parts if not part[0] & words]
        found.append(commands)
    return "\n" + "\n".join(found)
