"""Where a model's weights are, and whether this machine has room for them."""

import contextlib
import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import psutil

from accord.domain.workers import WorkerError
from accord.workers.masking import detail

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_DEFAULT_BYTES = 3_424_900_000
_DEFAULT_WINDOW = 8192

# Repositories also hold other formats of the same weights, in folders and under other names.
FILES = {"allow_patterns": ["*.json", "*.jinja", "model*.safetensors"], "ignore_patterns": ["*/*"]}


class Weights(NamedTuple):
    size: int  # bytes
    folder: Path | None  # None until they are downloaded


def find_weights(model: str) -> Weights:
    """Asks the hub only about a model that is neither here nor the default."""
    if Path(model).is_dir():
        if size := _size_if_whole(Path(model)):
            return Weights(size, Path(model))
        lacks = "config.json, tokenizer.json or its .safetensors files"
        raise WorkerError("unknown_model", f"The folder {model} lacks {lacks}.")
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", model):
        raise WorkerError("unknown_model", f"{model} is neither a folder nor a Hugging Face OWNER/NAME.")
    return _cached(model) or Weights(_DEFAULT_BYTES if model == DEFAULT_MODEL else _size_on_hub(model), None)


def window(model: str, weights: Weights) -> int | None:
    """The tokens that the model takes, if that is known before a download."""
    if weights.folder:
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            return int(json.loads((weights.folder / "config.json").read_bytes())["max_position_embeddings"])
    return _DEFAULT_WINDOW if model == DEFAULT_MODEL else None


def require_room(weights: Weights) -> None:
    # Loading holds the file and its 8-bit form at once.
    needed, free = int(weights.size * 1.5) + 500_000_000, _free_memory()
    if free < needed:
        problem = f"The model needs about {gigabytes(needed)} of memory, and {gigabytes(free)} is free."
        raise WorkerError(
            "unavailable", f"{problem} Close other programs, or name a smaller one: local:REPO."
        )
    if weights.folder is None:
        cache = cache_folder()
        free = shutil.disk_usage(next(path for path in (cache, *cache.parents) if path.exists())).free
        if free < weights.size * 1.1:
            problem = f"The download takes {gigabytes(weights.size)}, and {cache} has {gigabytes(free)} free."
            raise WorkerError("unavailable", f"{problem} Make room, or set HF_HOME to another disk.")


def cache_folder() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE).absolute()


def gigabytes(size: int) -> str:
    return f"{size / 1e9:.1f} GB"


def _cached(model: str) -> Weights | None:
    from huggingface_hub import try_to_load_from_cache

    with contextlib.suppress(OSError, ValueError):
        config = try_to_load_from_cache(model, "config.json", cache_dir=cache_folder())
        if isinstance(config, str) and (size := _size_if_whole(Path(config).parent)):
            return Weights(size, Path(config).parent)
    return None


def _size_if_whole(folder: Path) -> int:
    """Zero after a download that was interrupted."""
    index = folder / "model.safetensors.index.json"
    try:
        shards = (
            set(json.loads(index.read_bytes())["weight_map"].values())
            if index.exists()
            else {"model.safetensors"}
        )
        return sum((folder / name).stat().st_size for name in (*shards, "config.json", "tokenizer.json"))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return 0


def _size_on_hub(model: str) -> int:
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        with disable_progress_bars():
            files = snapshot_download(model, dry_run=True, **FILES)  # type: ignore[call-overload]
    except Exception as error:  # the hub's errors have no common base
        mend = "Check its name and the network; a gated model needs HF_TOKEN."
        raise WorkerError(
            "unknown_model", f"Cannot find {model} on the hub ({detail(str(error))}). {mend}"
        ) from None
    if not any(file.filename.endswith(".safetensors") for file in files):
        raise WorkerError("unknown_model", f"{model} has no safetensors weights. For GGUF, use Ollama.")
    return sum(file.file_size or 0 for file in files)


def _free_memory() -> int:
    free = psutil.virtual_memory().available
    with contextlib.suppress(OSError, ValueError):  # a container's limit, which psutil does not see
        return min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return free
