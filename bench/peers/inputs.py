"""Makes the very inputs that the Go side makes: each value is a hash of its index. xp is NumPy or PyTorch."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

Spec = dict[str, Any]

WORD, GOLDEN_RATIO = 0xFFFFFFFF, 0x9E3779B9
NOISE_MEAN, NOISE_DEVIATION = 2 * 0xFFFF, 37837
# The values made at once, each of which takes many temporaries of 8 bytes, and the threads that make them.
PIECES = {"cpu": (1 << 16, 8), "cuda": (1 << 24, 1)}


def mix(h: Any) -> Any:
    h = h & WORD
    h = ((h ^ (h >> 16)) * 0x85EBCA6B) & WORD
    h = ((h ^ (h >> 13)) * 0xC2B2AE35) & WORD
    return h ^ (h >> 16)


def hashes(spec: Spec, index: Any) -> Any:
    return mix(index + spec["seed"] * GOLDEN_RATIO)


def wide_hashes(spec: Spec, index: Any) -> tuple[Any, Any]:
    """Returns the high words and the low ones."""
    low = hashes(spec, index)
    return low ^ mix(low + GOLDEN_RATIO), low


def evenly(spec: Spec, xp: Any, hashed: Any) -> Any:
    unit = xp.asarray(hashed >> 8, dtype=xp.float32) * 2.0**-24
    low, high = (xp.asarray(spec[end], dtype=xp.float32) for end in ("low", "high"))
    return unit * (high - low) + low


def in_blobs(spec: Spec, xp: Any, index: Any) -> Any:
    row, col = index // spec["cols"], index % spec["cols"]
    blob = mix(hashes(spec, row) + 1) % spec["blobs"]
    first = hashes(spec, index)
    second = mix(first + GOLDEN_RATIO)
    total = (first >> 16) + (first & 0xFFFF) + (second >> 16) + (second & 0xFFFF)
    noise = xp.asarray(total - NOISE_MEAN, dtype=xp.float32)
    scale = xp.asarray(spec["deviation"] / NOISE_DEVIATION, dtype=xp.float32)
    return evenly(spec, xp, mix(blob * spec["cols"] + col)) + noise * scale


def singles(spec: Spec, xp: Any, index: Any) -> Any:
    if spec["blobs"]:
        return in_blobs(spec, xp, index)
    values = evenly(spec, xp, hashes(spec, index))
    return xp.floor(values) if spec["whole"] else values


def width(spec: Spec) -> float:
    return float(spec["high"]) - float(spec["low"])


def length_of(spec: Spec) -> int:
    return int(spec["rows"] * max(spec["cols"], 1))


def doubles(spec: Spec, xp: Any, index: Any) -> Any:
    high, low = wide_hashes(spec, index)
    unit = xp.asarray((high << 21) | (low >> 11), dtype=xp.float64) * 2.0**-53
    for _ in range(spec["skew"]):
        unit = unit * unit
    if spec["ascends"]:
        unit = (xp.asarray(index, dtype=xp.float64) + unit) / length_of(spec)
    return unit * width(spec) + float(spec["low"])


def integers(spec: Spec, xp: Any, index: Any) -> Any:
    if width(spec) == 2.0**64:  # all of int64, for which a double has too few bits
        high, low = wide_hashes(spec, index)
        return (high - 2**31) * 2**32 + low
    return xp.floor(doubles(spec, xp, index))


def make(spec: Spec, xp: Any, device: str) -> Any:
    element, length = spec["type"] or "float32", length_of(spec)
    values_at = {"float16": singles, "float32": singles, "float64": doubles}.get(element, integers)
    values = xp.empty(length, dtype=getattr(xp, element), device=device)
    piece, threads = PIECES[device]

    def fill(start: int) -> None:
        end = min(start + piece, length)
        index = xp.arange(start, end, dtype=xp.int64, device=device)
        if spec["distinct"]:
            index = hashes(spec, index) % spec["distinct"]
        values[start:end] = values_at(spec, xp, index)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(0, length, piece)))
    return values.reshape(spec["rows"], spec["cols"]) if spec["cols"] else values
