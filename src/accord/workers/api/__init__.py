"""Workers that call a model's HTTP API."""

import importlib
import threading
from contextlib import suppress

from accord.config.models import ModelSettings
from accord.config.settings import load_settings
from accord.domain.errors import Refused
from accord.workers.api.providers import PROVIDERS, Target, parse
from accord.workers.api.worker import IMPORTING, ApiWorker


def build(spec: str) -> ApiWorker:
    target = parse(spec)
    return ApiWorker(target, _settings_for(spec, target))


def preload(spec: str) -> None:
    """Import the model layer in the background. It takes about a second."""

    def load() -> None:
        with IMPORTING, suppress(Exception):  # the worker imports it again, and reports what fails
            importlib.import_module(f"pydantic_ai.models.{PROVIDERS[spec.partition(':')[0]].layer}")

    threading.Thread(target=load, daemon=True).start()


def _settings_for(spec: str, target: Target) -> ModelSettings:
    """Those under the whole spec, or else under the model's name, with or without its kind."""
    try:
        models = load_settings().models
    except Refused:  # a run has been refused already, and `doctor` goes on to report it
        models = {}
    names = (spec, f"{target.kind}:{target.model}", target.model)
    return next((models[name] for name in names if name in models), ModelSettings())
