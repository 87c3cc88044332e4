"""Makes the very inputs that the Go side makes: each value is a hash of its index."""

from collections.abc import Callable
from typing import Any

WORD = 0xFFFFFFFF


def make(spec: dict[str, Any], xp: Any, index: Any, as_float: Callable[[Any], Any]) -> Any:
    """Returns the values at index, an array of 64-bit integers of the array library xp."""
    h = (index + spec["seed"] * 0x9E3779B9) & WORD
    h = ((h ^ (h >> 16)) * 0x85EBCA6B) & WORD
    h = ((h ^ (h >> 13)) * 0xC2B2AE35) & WORD
    unit = as_float((h ^ (h >> 16)) >> 8) * 2.0**-24
    low, high = (as_float(xp.asarray(spec[end])) for end in ("low", "high"))
    values = unit * (high - low) + low
    if spec["corners"]:
        corner, col = index // spec["cols"] % spec["corners"], index % spec["cols"]
        values = values + as_float(4 * ((corner >> (col % 10)) & 1))
    if spec["whole"]:
        values = xp.floor(values)
    return values.reshape(spec["rows"], spec["cols"]) if spec["cols"] else values


def length(spec: dict[str, Any]) -> int:
    return int(spec["rows"] * max(spec["cols"], 1))
