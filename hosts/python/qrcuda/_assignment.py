"""Python's values as the right side of an ASCEND assignment."""

import re

from qrcuda._errors import InputError

_QUANTITY = re.compile(r"\s*([-+]?[\d.]+(?:[eE][-+]?\d+)?)\s*\{?([^{};]*?)\}?\s*")
_SYMBOL = re.compile(r"'?([^'\n]*)'?")


def literal_of(name: str, value: object) -> str:
    """A text is a number with units, or else a symbol: it never becomes a statement."""
    if not isinstance(value, str):
        text = str(value)
        return text.upper() if text in ("True", "False") else text
    if quantity := _QUANTITY.fullmatch(value):
        number, units = quantity.groups()
        return f"{number} {{{units}}}" if units else number
    if value in ("TRUE", "FALSE"):
        return value
    if symbol := _SYMBOL.fullmatch(value):
        return f"'{symbol[1]}'"
    raise InputError(f"{name} cannot be given {value!r}")


def constant_of(name: str, value: object) -> str:
    """Likewise for a constant, which may be a set. A real number is in SI base units."""
    if isinstance(value, list | tuple | set | range):
        return "[" + ", ".join(literal_of(name, member) for member in value) + "]"
    return literal_of(name, value) + (" {?}" if isinstance(value, float) else "")
