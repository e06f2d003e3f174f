"""The bounds on one call to an API worker, and on how many tokens a text can be."""

import string

MAX_TURNS = 40
MAX_TOOL_OUTPUT = 300_000  # characters in all, since each later turn pays for them again
LEAST_OUTPUT_TOKENS = 1000  # a request that cannot be given this many is not worth sending
OUTPUT_TOKENS = 16_000
MAX_OUTPUT_TOKENS = 64_000  # as far as the limit is raised for a model that thinks at length
CHARS_PER_TOKEN = 4  # in ordinary English
LEAST_CACHED_CHARS = 1024 * CHARS_PER_TOKEN  # providers cache no shorter prefix

_LOWER_CASE = string.ascii_lowercase.encode()


def most_tokens(text: str) -> int:
    """A count that tokenizers stay under: one for each byte, except that small letters and spaces join up.

    It is about twice the true count of English, and close to that of numbers and encoded data.
    """
    data = text.encode(errors="replace")
    letters, spaces = len(data) - len(data.translate(None, _LOWER_CASE)), data.count(b" ")
    return len(data) - letters // 2 - spaces * 3 // 4
