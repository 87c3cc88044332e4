"""What the peers share. xp is NumPy or PyTorch."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Job = Callable[[], Any]


@dataclass
class Lapped:
    """A job whose steady time is not that of its answer: lap does some work and returns its own seconds."""

    answer: Job
    lap: Callable[[], float]

    def __call__(self) -> Any:
        return self.answer()


RATE, VOLATILITY, BANDWIDTH, SOFTENING = 0.02, 0.3, 0.1, 1e-4
CLUSTERS = {"kmeans": 1024, "kmeans-narrow": 256}
TIMED_ITERATIONS = 10
NEAREST_TEN = ("nearest-10", "nearest-10-few")
BINS = {"histogram": 256, "histogram-4096": 4096, "histogram-equal": 256}
SUM_AXES = {
    f"{which}-sums-{shape}": axis for which, axis in (("row", 1), ("column", 0)) for shape in ("tall", "wide", "narrow")
}


def form_name(request: dict[str, Any]) -> str:
    """One form serves a workload on every element type and on clustered data, so that of sum-float64 is sum."""
    name: str = request["workload"].removesuffix("-clustered")
    return name.removesuffix("-" + request["inputs"][0]["type"]) if request["inputs"] else name


def k_means(iterate: Callable[[int], tuple[Any, int]]) -> Lapped:
    """Times what each iteration after the first adds to a call, as the Go side does.

    iterate takes the most iterations, and returns the centroids and the iterations that it has done.
    """

    def lap() -> float:
        start = time.perf_counter()
        iterate(1)
        middle = time.perf_counter()
        _, done = iterate(1 + TIMED_ITERATIONS)
        return max(time.perf_counter() - middle - (middle - start), 1e-9) / max(done - 1, 1)

    return Lapped(lambda: iterate(1)[0], lap)


def call_price(xp: Any, erf: Callable[[Any], Any], spot: Any, strike: Any, years: Any) -> Any:
    spread = VOLATILITY * xp.sqrt(years)
    d1 = (xp.log(spot / strike) + (RATE + 0.5 * VOLATILITY * VOLATILITY) * years) / spread
    n1 = 0.5 + 0.5 * erf(d1 * 0.70710678)
    n2 = 0.5 + 0.5 * erf((d1 - spread) * 0.70710678)
    return spot * n1 - strike * xp.exp(-RATE * years) * n2


def revenue(xp: Any, price: Any, discount: Any, quantity: Any, day: Any) -> Any:
    wanted = (day >= 730) & (day < 1095) & (discount >= 0.05) & (discount <= 0.07) & (quantity < 24)
    return xp.where(wanted, price * discount, 0.0).sum()


def tree_loss(xp: Any, constants: Any, x: Any, y: Any) -> Any:
    """A chain of 16 leaves to the right. It has a twin in the Go side's learning.go."""
    leaves = [constants[k] if k % 4 == k // 4 else x[:, k % 8] for k in range(16)]
    value = leaves[0]
    for leaf in leaves[1:]:
        value = xp.exp(xp.clip(leaf, -50, 50)) - xp.log(xp.clip(value, 1e-12, 3.4e38))
    return ((value - y) ** 2).mean()
