import pytest

from accord.workers.models import is_small


@pytest.mark.parametrize(
    "name",
    [
        "qwen3:1.7b",
        "HuggingFaceTB/SmolLM2-135M-Instruct",
        "Llama-3.2-3B-Q4_K_M.gguf",
        "gemma-3n-e4b",
        "phi-4-mini",
    ],
)
def test_a_name_can_show_a_small_model(name):
    assert is_small(name)


@pytest.mark.parametrize(
    "name",
    ["m1", "gpt-5-mini", "qwen3-30b-a3b", "mixtral-8x7b", "Qwen2.5-7B-1M", "llama-3.3-70b-4bit", "glm-4-1m"],
)
def test_any_other_model_is_not_taken_for_small(name):
    assert not is_small(name)
