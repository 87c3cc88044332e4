"""The workloads that read the same in NumPy and PyTorch. xp is either."""

from collections.abc import Callable
from typing import Any

Job = Callable[[], Any]

RATE, VOLATILITY, BANDWIDTH = 0.02, 0.3, 0.1
BINS = {"histogram": 256, "histogram-4096": 4096, "histogram-equal": 256}


def chain(x: Any) -> Any:
    x = x * 1.5 + 0.25
    x = (x * x - 0.5) * 0.75 + 2.0
    return x * x * 0.125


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


def common(xp: Any) -> dict[str, Callable[..., Any]]:
    cases: dict[str, Callable[..., Any]] = {
        "sum": lambda x: (2.0 * x + 1.0).sum(),
        "chain": lambda x: chain(x).sum(),
        "explog": lambda x: (xp.exp(-x * x) * xp.log(1.0 + abs(x))).sum(),
        "map": lambda x: 2.0 * x + 1.0,
        "query6": lambda *columns: revenue(xp, *columns),
        "compact": lambda x: x[x > 0.5],
        "matmul": lambda a, b: a @ b,
    }
    for shape in ("tall", "wide", "narrow"):
        cases[f"row-sums-{shape}"] = lambda x: x.sum(1)
        cases[f"column-sums-{shape}"] = lambda x: x.sum(0)
    return cases
