"""What the user's settings say about a model: its price, its window and how hard it should think."""

from typing import Literal, get_args

from accord.config import files
from accord.domain.base import Json, Model
from accord.domain.errors import Refused

Effort = Literal["minimal", "low", "medium", "high", "xhigh", "max"]

_PRICE = files.Expected("dollars for a million tokens, such as 2.50, without quotes", files.DOLLARS.holds)
_KEYS = {
    "input_price": _PRICE,
    "output_price": _PRICE,
    "cached_price": _PRICE,
    "window": files.COUNT,
    "effort": files.Expected(
        f"one of {', '.join(get_args(Effort))}", lambda value: value in get_args(Effort)
    ),
    "same_as": files.TEXT,
}
MODEL_TABLES = files.Expected('tables, each headed [models."NAME"]', files.TABLES.holds)


class ModelSettings(Model):
    """Prices are in dollars for a million tokens."""

    input_price: float | None = None
    output_price: float | None = None
    cached_price: float | None = None
    window: int | None = None
    effort: Effort | None = None
    same_as: str | None = None  # the public model behind a deployment's private name


def read_models(tables: Json, source: str) -> dict[str, ModelSettings]:
    for number, table in enumerate(tables.values(), 1):
        where = f"{source}, table {number} of [models]"  # its name is a spec, which may hold a login
        if any(isinstance(value, dict) for value in table.values()):
            raise Refused(f'{where}: put a name that holds a dot in quotes, as in [models."gpt-4.1"].')
        files.check_table(table, _KEYS, where)
        priced = {name for name in table if name.endswith("_price")}
        if priced and not priced >= {"input_price", "output_price"}:
            raise Refused(f"{where}: give both input_price and output_price.")
    return {name: ModelSettings(**table) for name, table in tables.items()}
