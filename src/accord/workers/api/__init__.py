"""Workers that call a model's HTTP API."""

from accord.workers.api.providers import parse
from accord.workers.api.worker import ApiWorker


def preload(spec: str) -> None:
    """Nothing yet."""


def build(spec: str) -> ApiWorker:
    return ApiWorker(parse(spec))
