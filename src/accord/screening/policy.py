"""What the user has said about screening: `--allow` and `--redact`."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, get_args

from accord.domain.context import Sensitive
from accord.domain.errors import Refused

KINDS: tuple[Sensitive, ...] = get_args(Sensitive)


@dataclass(frozen=True)
class Policy:
    """Attributes:
    allowed: Each kind that is let through, with the file or folder that it is let through in, or "" for all.
    redact: Mask what would stop the run.
    code: The input is a coding task and its reports, where invented people are common.
    """

    allowed: Sequence[tuple[Sensitive, str]] = ()
    redact: bool = False
    code: bool = False

    @classmethod
    def of(cls, allow: Iterable[str], *, redact: bool = False, code: bool = False) -> Self:
        """From flags of the form KIND, KIND,KIND or KIND:FILE."""
        allowed = []
        for flag in allow:
            names, colon, file = flag.partition(":")
            kinds = {name.strip().lower() for name in names.split(",")}
            if kinds - set(KINDS) or (colon and not file.strip()):
                raise Refused(f"--allow takes KIND or KIND:FILE, where KIND is one of: {', '.join(KINDS)}.")
            allowed += [(kind, file.strip()) for kind in KINDS if kind in kinds]
        return cls(allowed, redact, code)

    @property
    def everywhere(self) -> list[Sensitive]:
        return [kind for kind in KINDS if (kind, "") in self.allowed]

    def only_in(self, *names: str) -> list[Sensitive]:
        """The kinds that are let through for the file of one of these names, or for a folder or mail that holds it."""
        lifted = {kind for kind, file in self.allowed if file and any(_covers(file, name) for name in names)}
        return [kind for kind in KINDS if kind in lifted]

    def by_name(self, names: Sequence[str], paths: Sequence[str]) -> Self:
        """The same policy with each file, however its path was typed, under the name that its document has.

        `names` are those of the documents that were read from `paths`. Each is the end of its file's full path.
        """
        tops = [_absolute(path) for path in paths]
        allowed = list(self.allowed)
        for kind, file in self.allowed:
            path = _absolute(file)
            for each in [path] * any(map(path.is_relative_to, tops)) + [
                t for t in tops if t.is_relative_to(path)
            ]:
                endings = ("/".join(each.parts[at:]) for at in range(1, len(each.parts)))
                if file and (found := next((e for e in endings if any(_covers(e, n) for n in names)), None)):
                    allowed.append((kind, found))
        return replace(self, allowed=allowed)


def _covers(file: str, name: str) -> bool:
    return file in (name, ".") or name.startswith(file + "/")


def _absolute(path: str) -> Path:
    return Path(os.path.abspath(os.path.expanduser(path)))  # noqa: PTH100, PTH111 (links are not followed)
