"""accord init, doctor and info"""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

import accord
from accord.cli.shared import AsJson
from accord.reports.text import one_line, plain

if TYPE_CHECKING:
    from accord.domain.base import Model

Workers = Annotated[
    list[str] | None, Option("--worker", metavar="SPEC", help="A worker; repeat, strongest first.")
]


def register(app: Typer) -> None:
    for command in (init, doctor, info):
        app.command()(command)


def init(
    workers: Workers = None,
    write: Annotated[bool, Option("--write", help="Save the proposed accord.toml in the project.")] = False,
    as_json: AsJson = False,
) -> None:
    """Save your workers, make a signing key, and propose a project's checks."""
    setup = accord.init(workers, write=write)
    heading = "Wrote" if setup.written else "`accord init --write` would save this as"
    project = [f"{heading} {setup.project_file}:", setup.proposal.rstrip()] if setup.project_file else []
    rows = [("settings", setup.config), ("public key", setup.public_key or "")]
    _print(setup, as_json, setup.reason, _table(rows), *project, "`accord doctor --probe` tries the workers.")


def doctor(
    workers: Workers = None,
    probe: Annotated[bool, Option("--probe", help="Pay for one short call to each worker.")] = False,
    as_json: AsJson = False,
) -> int:
    """Find what would stop a run, and say how to mend it."""
    found = accord.doctor(workers, probe=probe)
    rows: list[tuple[str, str]] = [
        (each.state, f"{each.name}: {each.detail}") for each in (*found.checks, *found.workers)
    ]
    rows += [("found", f"{spec}: not used unless you name it.") for spec in found.also_found]
    _print(found, as_json, _table(rows), found.reason)
    return found.exit_code


def info(as_json: AsJson = False) -> None:
    """Show the version, paths, public key, workers and panels."""
    facts = accord.info()
    rows = [
        ("version", facts.version),
        *((name.replace("_", " "), path) for name, path in facts.paths.items()),
        ("public key", facts.public_key or "none yet; `accord init` or the first run makes it"),
        ("workers", ", ".join(facts.workers) or "none named; `accord doctor` shows which would be found"),
        ("worker kinds", ", ".join(facts.worker_kinds)),
        *((name, f"{value:g}") for name, value in facts.limits.items() if value is not None),
    ]
    panels = [
        (panel.name, f"{panel.analyst}, {panel.contrarian}, {panel.validator}") for panel in facts.panels
    ]
    _print(facts, as_json, _table(rows), f"Panels and their seats:\n{_table(panels)}")


def _table(rows: Iterable[tuple[str, str]]) -> str:
    return "\n".join(f"{label:<12}  {one_line(value)}" for label, value in rows)


def _print(result: "Model", as_json: bool, *paragraphs: str) -> None:
    print(json.dumps(result.to_json(), indent=2) if as_json else plain("\n\n".join(paragraphs)))
