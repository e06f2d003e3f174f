"""What the user lets code in the sandbox do. It comes from flags alone, never from a checkout or a model."""

from accord.domain.base import Model


class Grants(Model):
    network: bool = False
    paths: list[str] = []  # absolute; code may read and write them
    sandbox: bool = True
    secrets: bool = (
        True  # variables named like secrets; a serving machine keeps its own from other people's checks
    )

    def plus(self, more: "Grants") -> "Grants":
        return Grants(
            network=self.network or more.network,
            paths=list(dict.fromkeys([*self.paths, *more.paths])),
            sandbox=self.sandbox and more.sandbox,
            secrets=self.secrets and more.secrets,
        )
