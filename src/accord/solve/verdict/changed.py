"""One file of a patch, with its text before and after."""

import re
from dataclasses import dataclass

from accord.git.edits import Edit, changed_lines, shown

_CODE = re.compile(
    r"\.(py[ix]?|[cm]?[jt]sx?|vue|svelte|go|rs|rb|java|kts?|scala|groovy|[cf]s|[ch](pp|xx)?|cc|mm?|php|swift|exs?"
    r"|erl|hs|ml|clj|dart|lua|p[lm]|r|jl|zig|nim|(ba|z)?sh|bats|ps1|awk)$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Changed:
    edit: Edit
    before: str  # "" for no file, or one that is not text
    after: str

    @property
    def path(self) -> str:
        return shown(self.edit.path)

    @property
    def verb(self) -> str:
        return "added" if self.edit.before == "" else "deleted" if self.edit.after == "" else "changed"

    @property
    def is_code(self) -> bool:
        return bool(_CODE.search(self.path)) or (self.after or self.before)[:2] == "#!"

    @property
    def added(self) -> list[str]:
        return changed_lines(self.edit.diff, "+")

    @property
    def removed(self) -> list[str]:
        return changed_lines(self.edit.diff, "-")
