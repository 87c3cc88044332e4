"""What the peers share. xp is NumPy or PyTorch."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], Any]

RATE, VOLATILITY, BANDWIDTH, SOFTENING = 0.02, 0.3, 0.1, 1e-4
BINS = {"histogram": 256, "histogram-4096": 4096, "histogram-equal": 256}
SUM_AXES = {
    f"{which}-sums-{shape}": axis for which, axis in (("row", 1), ("column", 0)) for shape in ("tall", "wide", "narrow")
}


def form_name(request: dict[str, Any]) -> str:
    """One form serves a workload on every element type, so that of sum-float64 is sum."""
    name: str = request["workload"]
    return name.removesuffix("-" + request["inputs"][0]["type"]) if request["inputs"] else name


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
