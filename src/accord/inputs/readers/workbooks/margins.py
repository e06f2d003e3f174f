"""What is printed above and below each page, where a confidentiality marking usually stands."""

import re

_CODES = re.compile(r'&"[^"]*"|&K\w{2}[\w+-]\w{3}|&\d+|&[A-Z]')


def margin_text(written: str) -> str:
    """Without its codes for fonts, colours, page numbers and alignment."""
    return "&".join(_CODES.sub("\t", piece) for piece in written.split("&&")).strip()
