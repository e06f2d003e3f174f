import importlib
import pkgutil

import typer

from accord.cli import commands


def test_the_list_of_commands_is_what_the_modules_register():
    registered = {}
    for module in pkgutil.iter_modules(commands.__path__):
        app = typer.Typer()
        importlib.import_module(f"{commands.__name__}.{module.name}").register(app)
        registered[module.name] = [each.name or each.callback.__name__ for each in app.registered_commands]
    assert registered == {module: list(lines) for module, lines in commands.COMMANDS.items()}
