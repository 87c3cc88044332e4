"""The forms of the survey that are PyTorch's alone. See survey_forms.py."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from cases import BANDWIDTH
from on_gpu import partial_gaps
from survey_forms import NEAREST, Table, crop, density_scale, gaps, in_circle, power, rolled
from survey_groups import forms_by, side_by_side

torch.backends.cudnn.allow_tf32 = False  # as it is for products


def at_keys(how: str, x: Any, keys: Any, groups: int, start: float) -> Any:
    return x.new_full((groups,), start).scatter_reduce_(0, keys, x, how)


def sums_by(x: Any, keys: Any, groups: int) -> Any:
    return x.new_zeros(groups, *x.shape[1:]).index_add_(0, keys, x)


def last_by(x: Any, keys: Any, groups: int) -> Any:
    last = at_keys("amax", torch.arange(len(x), device=x.device), keys, groups, -1)
    return torch.where(last >= 0, x[last], 0)


def scattered(x: Any, index: Any, values: Any) -> Any:
    """PyTorch's own scatter lets any writer win."""
    last = at_keys("amax", torch.arange(len(index), device=x.device), index, len(x), -1)
    return torch.where(last >= 0, values[last], x)


def by_unique(names: list[str], x: Any, keys: Any) -> Any:
    _, labels, counts = keys.unique(return_inverse=True, return_counts=True)
    groups = len(counts)
    ways: dict[str, Callable[[], Any]] = {
        "sum": lambda: sums_by(x, labels, groups),
        "mean": lambda: sums_by(x, labels, groups) / counts,
        "min": lambda: at_keys("amin", x, labels, groups, math.inf),
        "max": lambda: at_keys("amax", x, labels, groups, -math.inf),
        "first": lambda: x[at_keys("amin", torch.arange(len(x), device=x.device), labels, groups, len(x))],
        "last": lambda: last_by(x, labels, groups),
        "largest-size": lambda: at_keys("amax", abs(x), labels, groups, 0),
    }
    return side_by_side([ways[name]() for name in names], torch)


def dense_sums(x: Any, keys: Any) -> Any:
    """For a user who knows that the keys are small."""
    counts = keys.bincount()
    return sums_by(x, keys, len(counts))[counts > 0]


def row_counts(m: Any, bins: int) -> Any:
    ones = torch.ones((), dtype=torch.int32, device=m.device).expand(m.shape)
    return ones.new_zeros(len(m), bins).scatter_add_(1, m.long(), ones)


def first_place(x: Any) -> Any:
    at = torch.where(x > 2, torch.arange(len(x), device=x.device), len(x)).min()
    return torch.where(at < len(x), at, -1)


def running_max(x: Any) -> Any:
    """In blocks, since on a GPU cummax gives each row to one group of threads."""
    blocks = functional.pad(x, (0, -len(x) % 2048)).view(-1, 2048).cummax(1).values
    before = blocks[:-1, -1].cummax(0).values
    blocks[1:].clamp_(min=before[:, None])
    return blocks.view(-1)[: len(x)]


def quantile(x: Any, share: float) -> Any:
    """torch.quantile sorts too, but refuses more than 2^24 values."""
    place = share * (len(x) - 1)
    below = int(place)
    ordered = x.sort().values
    return torch.lerp(ordered[below], ordered[below + 1], place - below)


def sorted_pairs(a: Any, b: Any) -> Any:
    """Both fit one word."""
    words = (a.long() << 32 | b).sort().values
    return torch.stack([words >> 32, words & 0xFFFFFFFF], 1)


def nearest(queries: Any, points: Any, k: int) -> Any:
    return partial_gaps(queries, points).topk(k, largest=False).values + (queries * queries).sum(1, keepdim=True)


def inertia(x: Any, centres: Any, turns: int) -> Any:
    """Lloyd's algorithm, with no test of convergence."""
    ones = x.new_ones(len(x))
    for _ in range(turns):
        labels = partial_gaps(x, centres).argmin(1)
        sizes = sums_by(ones, labels, len(centres))[:, None]
        centres = torch.where(sizes > 0, sums_by(x, labels, len(centres)) / sizes, centres)
    return (partial_gaps(x, centres).amin(1) + (x * x).sum(1)).sum()


def seeds(x: Any, k: int) -> Any:
    """Greedy k-means++, as scikit-learn has it, with no wait for the host."""
    random = torch.Generator(x.device).manual_seed(1)
    draws = torch.rand(k, 2 + int(math.log(k)), generator=random, device=x.device, dtype=x.dtype)
    norms, chosen = (x * x).sum(1), [x[:1]]
    least = ((x - x[0]) ** 2).sum(1)
    for draw in draws[1:]:
        totals = least.cumsum(0)
        candidates = x[torch.searchsorted(totals, draw * totals[-1]).clamp_(max=len(x) - 1)]
        trials = torch.addmm(norms + (candidates * candidates).sum(1, keepdim=True), candidates, x.T, alpha=-2)
        best = trials.clamp_(min=0).clamp_(max=least).sum(1).argmin(0, keepdim=True)
        least = trials[best][0]
        chosen.append(candidates[best])
    return torch.cat(chosen)


def direct_gaps(a: Any, b: Any) -> Any:
    """For few columns, in a form that the compiler fuses with what follows."""
    return sum((a[:, k, None] - b[None, :, k]) ** 2 for k in range(a.shape[1]))


def attention(q: Any, k: Any, v: Any) -> Any:
    return functional.scaled_dot_product_attention(q[None, None], k[None, None], v[None, None])


# These run eagerly and compiled.
FUSIBLE: Table = {
    "gelu": lambda x: functional.gelu(x),
    "sigmoid": lambda x: x.sigmoid(),
    "to-half": lambda x: x.half(),
    "to-bfloat": lambda x: x.bfloat16(),
    "to-single": lambda x: x.float(),
    "to-double": lambda x: x.double(),
    "ramp": lambda n, device: torch.arange(n, device=device) * 0.5,
    "monte-carlo": lambda n, device: in_circle(*torch.rand(2, n, device=device)).sum() / n,
    "noise-power": lambda n, device: power(torch.randn(n, device=device)),
    "scatter": scattered,
    "reverse": lambda x: x.flip(0),
    "host-rows": lambda m: m.softmax(1),
    "find": first_place,
    "dot": lambda x, y: (x * y).sum(),
    "sum-by": sums_by,
    "min-by": lambda x, keys, groups: at_keys("amin", x, keys, groups, 1),
    "max-by": lambda x, keys, groups: at_keys("amax", x, keys, groups, -100),
    "own-reduce-by": lambda x, keys, groups: at_keys("amax", abs(x), keys, groups, 0),
    "last-by": last_by,
    "centre-by": lambda x, keys, groups: x - (sums_by(x, keys, groups) / sums_by(torch.ones_like(x), keys, groups))[keys],
    "row-sum-by": sums_by,
    "row-histogram": row_counts,
    "log-sum-exp": lambda m: m.logsumexp(1),
    "transpose": lambda m: m.T.contiguous(),
    "softmax": lambda m: m.softmax(1),
    "log-softmax": lambda m: m.log_softmax(1),
    "crop": lambda m: crop(m).clone(),
    "layer-norm": lambda m, gain, bias: functional.layer_norm(m, gain.shape, gain, bias),
    "rms-norm": lambda m, gain: functional.rms_norm(m, gain.shape, gain, 1e-5),
    "cross-entropy": lambda m, labels: functional.cross_entropy(m, labels),
    "grey": lambda m: 0.3 * m[:, 0] + 0.59 * m[:, 1] + 0.11 * m[:, 2],
    "matrix-vector": lambda m, v: (m * v).sum(1),
    "density": lambda q, p: (direct_gaps(q, p) * (-0.5 / BANDWIDTH**2)).exp().sum(1) / density_scale(p),
    "log-density": lambda q, p: (direct_gaps(q, p) * (-0.5 / BANDWIDTH**2)).logsumexp(1) - math.log(density_scale(p)),
    "entropy": lambda m, alphabet: torch.special.entr(row_counts(m, alphabet) / m.shape[1]).sum(1),
}

# These are only compiled. Eagerly they have other forms, or would take too much memory.
COMPILED: Table = {
    "manhattan": lambda a, b: (a[:, None] - b).abs().sum(2),
    "rolling-min": lambda x, width: rolled(x, width, torch.minimum),
    "rolling-max": lambda x, width: rolled(x, width, torch.maximum),
    "own-rolling": lambda x, width: rolled(abs(x), width, torch.maximum),
}

# These are calls of library kernels, or would take minutes to compile.
EAGER: Table = forms_by(by_unique) | {
    "dense-group-sum": [lambda x, keys: by_unique(["sum"], x, keys), dense_sums],
    "group-count": lambda x, keys: keys.unique(return_counts=True)[1],
    "distinct": lambda x: x.unique(),
    "row-running-max": lambda m: m.cummax(1).values,
    "axpy": lambda x, y: torch.add(y, x, alpha=3),
    "search-sorted": lambda x, table: torch.searchsorted(table.sort().values, x, out_int32=True),
    "summary": lambda x: torch.stack([*torch.aminmax(x), *reversed(torch.std_mean(x))]),
    "running-max": running_max,
    "own-scan": lambda x: running_max(abs(x)),
    "drawdown": lambda x: (running_max(x) - x).max(),
    "sort": lambda x: x.sort().values,
    "argsort": lambda x: x.argsort(stable=True),
    "largest": lambda x, k: x.topk(k).values,
    "smallest": lambda x, k: x.topk(k, largest=False).values,
    "row-largest": lambda m, k: m.topk(k).values,
    "row-smallest": lambda m, k: m.topk(k, largest=False).values,
    "sort-short-rows": lambda m: m.sort().values,
    "sort-long-rows": lambda m: m.sort().values,
    "median": lambda x: quantile(x + 2, 0.5),
    "percentile": lambda x: quantile(x, 0.99),
    "sort-records": sorted_pairs,
    "histogram": lambda x, bins: x.histc(bins, 0, bins),
    "embed": lambda table, index: table.index_select(0, index),
    "convolve": lambda x, w: functional.conv1d(x[None, None], w[None, None]),
    "median-filter": lambda x, reach: x.unfold(0, 2 * reach + 1, 1).median(1).values,
    "manhattan": lambda a, b: torch.cdist(a, b, 1),
    "byte-products": lambda a, b: a.float() @ b.float().T,
    "cosine-search": lambda q, p, k: (functional.normalize(q) @ functional.normalize(p).T).topk(k).values,
    "attention": [lambda q, k, v: (q * q.shape[1] ** -0.5 @ k.T).softmax(1) @ v, attention],
    "dense-layer": lambda x, w, bias: functional.linear(x, w, bias).relu_(),
    "assign": lambda x, centres: partial_gaps(x, centres).argmin(1),
    "covariance": lambda m: m.T.cov(),
    "outliers": lambda x, k: gaps(x, x).topk(k + 1, largest=False).values[:, 1:].abs().sqrt().mean(1),
    "kmeans": lambda x, k: inertia(x, x[:k], 10),
    "kmeans-seeded": lambda x, k: inertia(x, seeds(x, k), 2),
    "value-counts": lambda m, alphabet: row_counts(m, alphabet).cpu()[:, 0],
} | dict.fromkeys(NEAREST, nearest)
