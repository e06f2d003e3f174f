"""One detector for each kind of sensitive text. Each takes folded text and yields hits.

Patterns are kept as strings, which `re` compiles on first use, so a short question pays only for those that it
reaches. Every repeat is bounded or anchored, so time is linear in the text.
"""
