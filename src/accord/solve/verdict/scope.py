"""Which old failures belong to the task. One that does makes a fix partial; one that does not is only reported."""

import re
from collections.abc import Iterable

from accord.domain.patches import Inspection

_PLAIN = "test tests fix bug the and for with that this make pass fail failing should when from not are has work works"
_ALL_OF_THEM = re.compile(
    r"(?i)\b(all|every|failing|broken|red|the)( \w+)? (tests|failures|specs)\b"
    r"|\b(tests|suite|build|check|ci) (pass|green)"
)


def in_scope(
    task: str,
    failing: list[str],
    fixed: list[str],
    old: dict[str, str],
    new: dict[str, str],
    patch: Inspection,
) -> list[str]:
    """Those of `failing` that the task or the patch is about. `old` and `new` say how each failed."""
    if any(_is_named(name, task) for name in fixed):
        return [name for name in failing if _is_named(name, task)]
    asked = _words([task])
    met = asked & _words([*map(_title, fixed), *patch.touched])
    if not met and (_ALL_OF_THEM.search(task) or old.keys().isdisjoint(fixed)):
        return failing
    files = set() if met else set(map(_file, fixed))

    def belongs(name: str) -> bool:
        now, own = new[name], asked & _words([_title(name)])
        return (
            _is_named(name, task)
            or bool(own and not own < met)
            or _gist(now) != _gist(old[name])
            or _calls(now, patch.touched)
            or (_file(name) in files and (not now or _calls(now, patch.defined)))
        )

    return list(filter(belongs, failing))


def _title(name: str) -> str:
    return name.rpartition("::")[2].partition("[")[0]


def _file(name: str) -> str:
    return name.partition("::")[0]


def _is_named(name: str, task: str) -> bool:
    title = _title(name).rpartition(".")[2]
    return "test" in title.lower() and bool(re.search(rf"\b{re.escape(title)}\b(?!\.\w)", task))


def _words(texts: Iterable[str]) -> set[str]:
    words = {word.lower() for text in texts for word in re.findall(r"[A-Z]?[a-z]{2,}|[A-Z]{3,}", text)}
    return {
        re.sub(r"(?<=\w{3})(ing|ers?|ed|es|s|e)$", "", word)
        for word in words - set(_PLAIN.split())
        if len(word) > 2
    }


def _gist(detail: str) -> str:
    """A failure's message, without the numbers, addresses and paths that differ from run to run."""
    return re.sub(r"\S*[\d/]\S*", "", detail.partition("\n")[0])


def _calls(detail: str, functions: list[str]) -> bool:
    return not set(functions).isdisjoint(re.findall(r"\w+(?= ?\()|(?<=, in )\w+", detail))
