"""The numbers of automatic lists."""

_ROMAN = (
    *((1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"), (40, "XL")),
    *((10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")),
)


def numeral(value: int, kind: str, *, doubling: bool = True) -> str:
    """`kind` is how the list begins: "a", "A", "i", "I", "01", "1st" or "1".

    After z, office programs go on with aa, bb (`doubling`), and browsers with aa, ab.
    """
    if kind in ("a", "A") and 0 < value < 800:
        turns, letter = divmod(value - 1, 26)
        last = chr(ord(kind) + letter)
        return (
            last * (turns + 1) if doubling else (numeral(turns, kind, doubling=False) if turns else "") + last
        )
    if kind in ("i", "I") and 0 < value < 4000:
        text = ""
        for worth, letters in _ROMAN:
            times, value = divmod(value, worth)
            text += letters * times
        return text.lower() if kind == "i" else text
    if kind == "1st":
        return f"{value}{'th' if value % 100 in (11, 12, 13) else {1: 'st', 2: 'nd', 3: 'rd'}.get(value % 10, 'th')}"
    return f"{value:02}" if kind == "01" else str(value)
