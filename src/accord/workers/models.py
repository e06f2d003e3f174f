"""What can be told of a model from its name and its size."""

import re

SMALL_PARAMETERS = 7e9  # below this, a lock is lowered to advisory
_SIZE = re.compile(r"(?<![a-z\d])(?:(\d+)x|e)?(\d+(?:[._]\d)?\d?)([bm])(?![a-z\d])")
_SMALL_FAMILIES = ("smollm", "tinyllama", "phi-2", "phi-3-mini", "phi-3.5-mini", "phi-4-mini", "phi4-mini")


def identity(model: str) -> str:
    """One name for a model, whoever serves it, so that two routes to it do not pass for two models."""
    name = model.rstrip("/").rpartition("/")[2].lower()
    name = re.sub(r"[:-](latest|free|nitro|floor|\d{8}|\d{4}-\d\d-\d\d)$", "", name)
    return name.replace(".", "-") if name.startswith("claude") else name or model


def is_small(model: str) -> bool:
    """Whether its name says that it is small, as in `qwen3:1.7b` or `SmolLM2-135M`. No size means not small."""
    name = identity(model)
    # `1m` is a window, and the `a3b` of `30b-a3b` only the part that is active.
    sizes = [
        int(experts or 1) * float(size.replace("_", ".")) * (1e9 if unit == "b" else 1e6)
        for experts, size, unit in _SIZE.findall(name)
        if unit == "b" or float(size.replace("_", ".")) >= 50
    ]
    return max(sizes) < SMALL_PARAMETERS if sizes else name.startswith(_SMALL_FAMILIES)
