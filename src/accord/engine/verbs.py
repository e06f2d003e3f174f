"""Making the public functions: a signature from a class of options, and a synchronous twin."""

import asyncio
import functools
import inspect
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from dataclasses import MISSING
from typing import Any, ParamSpec, TypeVar

from accord.domain.options import declared

P = ParamSpec("P")
T = TypeVar("T")
Given = TypeVar("Given")
Async = Coroutine[Any, Any, T]


def verb(options: Callable[P, Given]) -> Callable[[Callable[[Given], Async[T]]], Callable[P, Async[T]]]:
    """Turn a function of one options object into one that takes the fields of `options`, typed and documented."""

    def decorate(start: Callable[[Given], Async[T]]) -> Callable[P, Async[T]]:
        @functools.wraps(start)
        async def public(*args: P.args, **kwargs: P.kwargs) -> T:
            return await start(options(*args, **kwargs))

        fields, Parameter = list(declared(options)), inspect.Parameter
        parameters = [
            Parameter(
                field.name,
                Parameter.POSITIONAL_OR_KEYWORD if field.positional else Parameter.KEYWORD_ONLY,
                default=Parameter.empty if field.default is MISSING else field.default,
                annotation=field.type,
            )
            for field in fields
        ]
        public.__signature__ = inspect.signature(start).replace(parameters=parameters)  # type: ignore[attr-defined]
        lines = (f"    {field.name}: {'If False: ' * field.negated}{field.option.help}" for field in fields)
        public.__doc__ = "\n".join([inspect.cleandoc(start.__doc__ or ""), "", "Args:", *lines])
        return public

    return decorate


def blocking(verb: Callable[P, Coroutine[Any, Any, T]]) -> Callable[P, T]:
    @functools.wraps(verb)
    def twin(*args: P.args, **kwargs: P.kwargs) -> T:
        if not _in_a_loop():
            return asyncio.run(verb(*args, **kwargs))
        # A notebook's loop is running already, and loops do not nest.
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(asyncio.run, verb(*args, **kwargs)).result()

    twin.__name__ = twin.__qualname__ = verb.__name__.removesuffix("_async")
    return twin


def _in_a_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
