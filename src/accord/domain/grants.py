"""What the user lets code in the sandbox do. It comes from flags alone, never from a checkout or a model."""

from pathlib import Path
from typing import Self

from accord.domain.base import Model
from accord.domain.errors import Refused
from accord.domain.options import SandboxOptions, listed


class Grants(Model):
    network: bool = False
    paths: list[str] = []  # absolute; code may read and write them
    sandbox: bool = True

    @classmethod
    def of(cls, options: object) -> Self:
        """Those that the options give: none, unless they are `SandboxOptions`."""
        if not isinstance(options, SandboxOptions):
            return cls()
        paths = [Path(path).expanduser().absolute() for path in listed(options.allow_paths)]
        for path in paths:
            if not path.exists():
                raise Refused(f"--allow-path names {path}, which does not exist.")
        return cls(network=options.allow_network, paths=list(map(str, paths)), sandbox=options.sandbox)

    def plus(self, more: "Grants") -> "Grants":
        return Grants(
            network=self.network or more.network,
            paths=list(dict.fromkeys([*self.paths, *more.paths])),
            sandbox=self.sandbox and more.sandbox,
        )
