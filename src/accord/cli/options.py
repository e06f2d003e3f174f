"""Command-line options, derived from the classes that declare them (see domain/options.py)."""

import dataclasses
import functools
import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from types import NoneType
from typing import Annotated, Any, get_args, get_origin

import typer

from accord.domain.options import Declared, declared

Command = Callable[..., int | None]

_METAVARS = {str: "TEXT", list[str]: "TEXT", Path: "FILE", list[Path]: "FILE", int: "N", float: "NUMBER"}


def grouped(command: Command, *, without: Sequence[str] = ()) -> Command:
    """Show typer the fields of each dataclass parameter as options, and hand the command the dataclass.

    Every command passes here, so this is also where its output files are checked.
    """
    parameters = inspect.signature(command).parameters
    groups: dict[str, Any] = {
        name: p.annotation for name, p in parameters.items() if dataclasses.is_dataclass(p.annotation)
    }
    members = {
        name: [field for field in declared(group) if field.option.cli and field.name not in without]
        for name, group in groups.items()
    }

    @functools.wraps(command)
    def flat(**given: Any) -> int | None:
        if any(value for name, value in given.items() if name.startswith("out")):
            from accord.cli.destinations import check_destinations

            check_destinations(given)
        built = {name: groups[name](**_take(fields, given)) for name, fields in members.items()}
        return command(**given, **built)

    own = [p.replace(kind=p.KEYWORD_ONLY) for name, p in parameters.items() if name not in groups]
    first, *rest = [[_parameter(field) for field in fields] for fields in members.values()] or [[]]
    every = [*first, *own, *(parameter for group in rest for parameter in group)]
    flat.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
    flat.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
    return flat


def _take(fields: Sequence[Declared], given: dict[str, Any]) -> dict[str, Any]:
    values = {field: given.pop(field.name) for field in fields}
    return {
        field.name: not value if field.negated else value
        for field, value in values.items()
        if value is not None
    }


def _parameter(field: Declared) -> inspect.Parameter:
    option, default, kind = field.option, field.default, _typed(field.type)
    if field.positional:
        name = field.name.upper() if default is dataclasses.MISSING else f"[{field.name.upper()}]"
        shown: Any = typer.Argument(help=option.help, metavar=option.metavar or name)
    else:
        flag = f"--{'no-' * field.negated}{field.name.replace('_', '-')}"
        metavar = option.metavar or _METAVARS.get(kind)
        shown = typer.Option(*option.flags or [flag], help=option.help, metavar=metavar)
    if default is dataclasses.MISSING:
        default = inspect.Parameter.empty
    elif default in ((), ""):
        default = None
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        default=False if field.negated else default,
        annotation=Annotated[kind, shown],
    )


def _typed(kind: Any) -> Any:
    """The one type that typer should parse, out of all that Python callers may give."""
    choices = [kind] if get_origin(kind) is Sequence else get_args(kind) or [kind]
    for choice in choices:
        if get_origin(choice) is Sequence:
            return list[_typed(get_args(choice)[0])]  # type: ignore[misc]
    return Path if os.PathLike[str] in choices else next(each for each in choices if each is not NoneType)
