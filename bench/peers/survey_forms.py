"""The forms of the survey that need no PyTorch. Each has the name of a workload in the Go side's survey_*.go.

A form takes the inputs, and then by name any of the sizes and xp, which is NumPy or PyTorch. A list holds several ways
to do one job, of which the fastest counts.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

import survey_groups
from cases import BANDWIDTH

Table = dict[str, Any]

GENE_RANGE = 1 << 20


def exp_log(x: Any, xp: Any) -> Any:
    return xp.exp(-x * x) * xp.log(1 + abs(x))


def hashed(x: Any) -> Any:
    h = (x ^ (x >> 15)) * 73244475
    return h ^ (h >> 13)


def cube_root(x: Any) -> Any:
    root = 1.0
    for _ in range(8):
        root = (2 * root + x / (root * root)) / 3
    return root


def iterated(x: Any, turns: int) -> Any:
    for _ in range(turns):
        x = 0.9 * x + 0.05 * x.mean()
    return x


def oscillated(place: Any, speed: Any, turns: int) -> Any:
    for _ in range(turns):
        speed = speed - 0.1 * place
        place = place + 0.1 * speed
    return place


def converged(squares: Any) -> Any:
    root, limits = squares, 1.00001 * squares
    while True:
        root = 0.5 * (root + squares / root)
        if (root * root < limits).all():
            return root


def sinkhorn(m: Any, turns: int) -> Any:
    for _ in range(turns):
        m = m / m.sum(1)[:, None]
        m = m / m.sum(0)
    return m


def rolled(x: Any, width: int, op: Callable[[Any, Any], Any]) -> Any:
    """Any associative op over each window, by doubling, in about log(width) passes."""
    count, done, span, result = len(x) - width + 1, 0, 1, None
    while span <= width:
        if width & span:
            part = x[done : done + count]
            result, done = part if result is None else op(result, part), done + span
        if 2 * span <= width:
            x = op(x[:-span], x[span:])
        span *= 2
    return result


def window_sums(x: Any, width: int, xp: Any) -> Any:
    """Differences of a running sum, which needs float64 to keep its digits."""
    sums = x.cumsum(0, dtype=xp.float64)
    return xp.concatenate([sums[width - 1 : width], sums[width:] - sums[:-width]])


def window_deviations(x: Any, width: int, xp: Any) -> Any:
    wide = xp.asarray(x, dtype=xp.float64)
    sums, squares = window_sums(wide, width, xp), window_sums(wide * wide, width, xp)
    return xp.asarray(xp.sqrt(abs(squares - sums * sums / width) / (width - 1)), dtype=x.dtype)


def smoothed(x: Any, xp: Any) -> Any:
    """A linear recurrence by doubling, until its factor is lost in rounding."""
    y, factor, span = 0.25 * x, 0.75, 1
    while factor > 1e-8:
        y = xp.concatenate([y[:span], y[span:] + factor * y[:-span]])
        factor, span = factor * factor, 2 * span
    return y


def padded(m: Any, reach: int, mode: str, xp: Any) -> Any:
    """The mode has NumPy's name."""
    if xp is np:
        return xp.pad(m, reach, mode)
    return xp.nn.functional.pad(m[None], [reach] * 4, {"edge": "replicate", "wrap": "circular"}.get(mode, mode))[0]


def laplacian(m: Any) -> Any:
    return m[:-2, 1:-1] + m[2:, 1:-1] + m[1:-1, :-2] + m[1:-1, 2:] - 4 * m[1:-1, 1:-1]


def edges(image: Any, xp: Any) -> Any:
    m = padded(image, 1, "edge", xp) * xp.ones_like(image[:1, :1], dtype=xp.float32)
    return xp.sqrt((m[1:-1, 2:] - m[1:-1, :-2]) ** 2 + (m[2:, 1:-1] - m[:-2, 1:-1]) ** 2)


def box_sums(m: Any, reach: int, mode: str, xp: Any) -> Any:
    """Down the columns, and then along the rows."""
    wide, (rows, cols) = padded(m, reach, mode, xp), m.shape
    tall = sum((wide[k : k + rows] for k in range(1, 2 * reach + 1)), wide[:rows])
    return sum((tall[:, k : k + cols] for k in range(1, 2 * reach + 1)), tall[:, :cols])


def gaps(a: Any, b: Any) -> Any:
    """Squared distances by a matrix product, as the libraries compute them."""
    return (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * (a @ b.T)


def unit_rows(m: Any, xp: Any) -> Any:
    return m / xp.sqrt((m * m).sum(1))[:, None]


def rescaled(m: Any, xp: Any) -> Any:
    low = xp.amin(m, 1)[:, None]
    return (m - low) / (xp.amax(m, 1)[:, None] - low + 0.01)


def best_record(x: Any, y: Any, z: Any, xp: Any) -> Any:
    at = x.argmax()
    return xp.stack([x[at], y[at], z[at]])


def mahalanobis(x: Any, xp: Any) -> Any:
    centred = x - x.mean(0)
    inverse = xp.linalg.inv(centred.T @ centred / (len(x) - 1))
    return xp.sqrt((centred @ inverse * centred).sum(1))


def density_scale(points: Any) -> float:
    return float(len(points) * (BANDWIDTH * math.sqrt(2 * math.pi)) ** points.shape[1])


def mutual_information(x: Any, y: Any, alphabet: int, xp: Any) -> Any:
    def entropy(p: Any) -> Any:
        return -(p * xp.log(xp.clip(p, 1e-30, 1))).sum()

    joint = xp.bincount(x * alphabet + y, minlength=alphabet * alphabet).reshape(alphabet, alphabet) / len(x)
    return 1 + entropy(joint.sum(0)) + entropy(joint.sum(1)) - entropy(joint)


def eml(a: Any, b: Any, xp: Any) -> Any:
    """What is constant stays a Python number."""
    grown = math.exp(min(max(a, -50), 50)) if isinstance(a, float) else xp.exp(xp.clip(a, -50, 50))
    return grown - (math.log(max(b, 1e-12)) if isinstance(b, float) else xp.log(xp.clip(b, 1e-12, 3.4e38)))


def tree_losses(x: Any, y: Any, genes: Any, trees: int, leaves: int, xp: Any) -> Any:
    """Growing has a twin in the Go side's survey_trees.go."""
    numbers: Iterator[int] = iter(genes.tolist())
    columns = list(xp.stack(list(x.T)))

    def grow(count: int) -> Any:
        gene = next(numbers)
        if count > 1:
            on_left = 1 + gene % (count - 1)
            return eml(grow(on_left), grow(count - on_left), xp)
        return 0.5 + gene / GENE_RANGE if gene % 4 == 0 else columns[gene // 4 % len(columns)]

    losses = xp.stack([((grow(leaves) - y) ** 2).mean() for _ in range(trees)])
    return xp.log(xp.clip(losses, 0, 1e30))


def in_circle(x: Any, y: Any) -> Any:
    return x * x + y * y < 1


def power(x: Any) -> Any:
    return x @ x / len(x)


def chain_tree(x: Any, xp: Any) -> Any:
    return eml(x[:, 0], eml(1.5, eml(x[:, 1], eml(x[:, 2], 1.0, xp), xp), xp), xp)


# These read the same in NumPy and PyTorch, which also compiles them.
EITHER: Table = {
    "axpy": lambda x, y: 3 * x + y,
    "relu": lambda x: x.clip(0),
    "tanh": lambda x, xp: xp.tanh(x),
    "power": lambda x, y: x**y,
    "polynomial": lambda x: (((0.2 * x + 0.25) * x + 0.3) * x + 0.5) * x + 1,
    "angle": lambda x, y, z, xp: xp.arctan2(xp.sin(x) * xp.cos(y), z),
    "adam": lambda x, y, z, xp: x - 0.001 * y / (xp.sqrt(z) + 1e-8),
    "brighten": lambda x: x.clip(0, 215) + 40,
    "hash": hashed,
    "hour": lambda x: x // 3600 % 24,
    "mask": lambda x: x > 0.5,
    "gather": lambda table, index: table[index],
    "diff": lambda x: x[1:] - x[:-1],
    "concat": lambda x, y, z, xp: xp.concatenate([x, y, z]),
    "concat-map": lambda x, y, z, xp: xp.concatenate([x, y, z]) ** 2,
    "concat-sum": lambda x, y, z: x.sum() + y.sum() + z.sum(),
    "stack": lambda x, y, z, xp: xp.stack([x, y, z], 1),
    "zip-length": lambda x, y, z, xp: xp.sqrt(x * x + y * y + z * z),
    "newton": cube_root,
    "iterate": iterated,
    "oscillate": oscillated,
    "shader": lambda x: (x[:-2] + x[1:-1] + x[2:]) / 3,
    "host-map": exp_log,
    "keep-rows": lambda m: (m * m).sum(),
    "stream": lambda x, xp: exp_log(x, xp).sum(),
    "replay": lambda x, xp: xp.abs(x - x.mean()).sum(),
    "read": lambda x, xp: exp_log(x, xp).sum(),
    "sum": lambda x: x.sum(),
    "max": lambda x: x.max(),
    "min": lambda x: x.min(),
    "argmax": lambda x: x.argmax(),
    "argmin": lambda x: x.argmin(),
    "mean": lambda x: x.mean(),
    "variance": lambda x, xp: xp.var(x, correction=1),
    "deviation": lambda x, xp: xp.std(x, correction=1),
    "any": lambda x: (x > 2).any(),
    "all": lambda x: (x < 2).all(),
    "count": lambda x, xp: xp.count_nonzero(x > 0.5),
    "filtered-mean": lambda x: (x * (x > 0.5)).sum() / (x > 0.5).sum(),
    "slice-sum": lambda x: x[3:-5].sum(),
    "own-reduce": lambda x: abs(x).max(),
    "product": lambda x: x.prod(),
    "summary": lambda x, xp: xp.stack([x.min(), x.max(), x.mean(), xp.std(x, correction=1)]),
    "bounds": lambda x, y, z, xp: xp.stack([x.max(), y.max(), z.max()]),
    "standardise": lambda x, xp: (x - x.mean()) / xp.std(x, correction=1),
    "running-sum": lambda x: x.cumsum(0, dtype=x.dtype),
    "row-running-sum": lambda m: m.cumsum(1),
    "column-running-sum": lambda m: m.cumsum(0),
    "smoothing": smoothed,
    "row-sum": lambda m: m.sum(1),
    "row-max": lambda m, xp: xp.amax(m, 1),
    "row-min": lambda m, xp: xp.amin(m, 1),
    "row-argmax": lambda m: m.argmax(1),
    "row-argmin": lambda m: m.argmin(1),
    "row-mean": lambda m: m.mean(1),
    "row-variance": lambda m, xp: xp.var(m, 1, correction=1),
    "row-deviation": lambda m, xp: xp.std(m, 1, correction=1),
    "own-row-reduce": lambda m, xp: xp.amax(abs(m), 1),
    "column-sum": lambda m: m.sum(0),
    "column-max": lambda m, xp: xp.amax(m, 0),
    "column-argmax": lambda m: m.argmax(0),
    "column-deviation": lambda m, xp: xp.std(m, 0, correction=1),
    "normalise-rows": unit_rows,
    "standardise-columns": lambda m, xp: (m - m.mean(0)) / (xp.std(m, 0, correction=1) + 0.01),
    "rescale-rows": rescaled,
    "bias-relu": lambda m, bias: (m + bias).clip(0),
    "add-transposed": lambda a, b: a + b.T,
    "dequantise": lambda m, scale: m * scale[:, None],
    "threshold-rows": lambda m, limit: m > limit[:, None],
    "embed": lambda table, index: table[index],
    "sinkhorn": sinkhorn,
    "rolling-sum": lambda x, width, xp: xp.asarray(window_sums(x, width, xp), dtype=x.dtype),
    "rolling-mean": lambda x, width, xp: xp.asarray(window_sums(x, width, xp) / width, dtype=x.dtype),
    "rolling-deviation": window_deviations,
    "grid-by-views": laplacian,
    "heat": lambda m, xp: m + 0.2 * laplacian(padded(m, 1, "edge", xp)),
    "edges": edges,
    "life": lambda m, xp: (box_sums(m, 1, "wrap", xp) - m | m) == 3,
    "blur": lambda m, reach, xp: box_sums(m, reach, "constant", xp) / (2 * reach + 1) ** 2,
    "far-neighbour": lambda m, reach, xp: m - xp.roll(m, (-reach, -reach), (0, 1)),
    "linear-step": lambda x, y, w: w - (x @ w - y) @ x / len(x),
    "logistic-step": lambda x, y, w, xp: w - (1 / (1 + xp.exp(-(x @ w))) - y) @ x / len(x),
    "distances": gaps,
    "outer": lambda x, y: x[:, None] * y,
    "cross-sum": lambda x, y, xp: xp.exp(-((x[:, None] - y) ** 2)).sum(1),
    "dense-layer": lambda x, w, bias: (x @ w.T + bias).clip(0),
    "assign": lambda x, centres: ((centres * centres).sum(1) - 2 * (x @ centres.T)).argmin(1),
    "density": lambda q, p, xp: xp.exp(gaps(q, p) * (-0.5 / BANDWIDTH**2)).sum(1) / density_scale(p),
    "tree-values": chain_tree,
    "tree-flow": chain_tree,
}

# These are calls of library kernels, have sizes that depend on the data, or would take minutes to compile.
EITHER_EAGER: Table = {
    "converge": converged,
    "host-sum": lambda x: x.sum(),
    "shards": lambda x: x.sum(),
    "convert": lambda x, xp: xp.asarray(x, dtype=xp.float32).sum(),
    "to-half": lambda x, xp: xp.asarray(x, dtype=xp.float16),
    "to-single": lambda x, xp: xp.asarray(x, dtype=xp.float32),
    "to-double": lambda x, xp: xp.asarray(x, dtype=xp.float64),
    "dot": lambda x, y: x @ y,
    "filter": lambda x, percent: x[x < percent],
    "nonzero": lambda x, percent, xp: xp.where(x < percent)[0],
    "best-record": best_record,
    "running-records": lambda x, y, z, xp: xp.stack([x.cumsum(0), y.cumsum(0), z.cumsum(0)], 1),
    "bincount": lambda keys, groups, xp: xp.bincount(keys, minlength=groups),
    "rolling-min": lambda x, width, xp: rolled(x, width, xp.minimum),
    "rolling-max": lambda x, width, xp: rolled(x, width, xp.maximum),
    "own-rolling": lambda x, width, xp: rolled(abs(x), width, xp.maximum),
    "matrix-vector": lambda m, v: m @ v,
    "matmul-vector": lambda m, v: m @ v,
    "vector-matrix": lambda m, v: v @ m,
    "gram": lambda m: m.T @ m,
    "mahalanobis": mahalanobis,
    "mutual-information": mutual_information,
    "new-trees": tree_losses,
    "seen-trees": tree_losses,
} | {name: lambda a, b: a @ b for name in ("matmul", "matmul-small", "matmul-thin", "matmul-few-rows", "matmul-deep")}

# These give the right answer, and are not timed.
ANSWERS_ONLY: Table = {
    # PyTorch convolves float64 through a matrix of all windows.
    "convolve": [lambda x, w, width: sum(x[k : len(x) - width + 1 + k] * w[k] for k in range(width))],
    # The peer of these is a Go loop.
    **{name: [lambda x, xp: exp_log(x, xp).sum()] for name in ("chunks", "fold", "for-each")},
}


def smallest(m: Any, k: int) -> Any:
    """Finds the indices too, as millrace does."""
    indices = np.argpartition(m, min(k, m.shape[-1]) - 1)[..., :k]
    values = np.take_along_axis(m, indices, -1)
    return np.take_along_axis(values, np.argsort(values), -1)


def at_keys(op: Any, x: Any, keys: Any, groups: int, start: float) -> Any:
    table = np.full((groups, *x.shape[1:]), start, x.dtype)
    op.at(table, keys, x)
    return table


def last_by(x: Any, keys: Any, groups: int) -> Any:
    table = np.zeros(groups, x.dtype)
    table[keys] = x
    return table


def scattered(x: Any, index: Any, values: Any) -> Any:
    result = x.copy()
    result[index] = values
    return result


def row_counts(m: Any, bins: int) -> Any:
    cells = m.astype(np.intp) + np.arange(len(m))[:, None] * bins
    return np.bincount(cells.reshape(-1), minlength=len(m) * bins).reshape(-1, bins)


def row_entropies(m: Any, alphabet: int) -> Any:
    shares = row_counts(m, alphabet) / m.shape[1]
    return -(shares * np.log(np.maximum(shares, 1e-30))).sum(1)


def softmax(m: Any) -> Any:
    powers = np.exp(m - m.max(1, keepdims=True))
    powers /= powers.sum(1, keepdims=True)
    return powers


def log_sum_exp(m: Any) -> Any:
    top = m.max(1)
    return top + np.log(np.exp(m - top[:, None]).sum(1))


def first_place(found: Any) -> Any:
    at = found.argmax()
    return at if found[at] else -1


def centred_by(x: Any, keys: Any, groups: int) -> Any:
    means = np.bincount(keys, x, groups) / np.maximum(np.bincount(keys, minlength=groups), 1)
    return x - means.astype(x.dtype)[keys]


def sorted_pairs(a: Any, b: Any) -> Any:
    """Both fit one word."""
    words = np.sort(a.astype(np.int64) << 32 | b)
    return np.stack([words >> 32, words & 0xFFFFFFFF], 1)


def crop(m: Any) -> Any:
    rows, cols = m.shape
    return m[rows // 8 : rows - rows // 8, cols // 8 : cols - cols // 8]


NEAREST = ("nearest", "nearest-few-queries", "nearest-many")

NUMPY: Table = {
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "ramp": lambda n: np.arange(n, dtype=np.float32) * 0.5,
    "monte-carlo": lambda n: np.count_nonzero(in_circle(*np.random.default_rng(1).random((2, n), np.float32))) / n,
    "noise-power": lambda n: power(np.random.default_rng(1).standard_normal(n, np.float32)),
    "scatter": scattered,
    "row-running-max": lambda m: np.maximum.accumulate(m, 1),
    "reverse": lambda x: x[::-1].copy(),
    "search-sorted": lambda x, table: np.searchsorted(np.sort(table), x),
    "host-rows": softmax,
    "find": lambda x: first_place(x > 2),
    "running-max": lambda x: np.maximum.accumulate(x),
    "own-scan": lambda x: np.maximum.accumulate(abs(x)),
    "drawdown": lambda x: (np.maximum.accumulate(x) - x).max(),
    "sort": lambda x: np.sort(x),
    "argsort": lambda x: np.argsort(x, kind="stable"),
    "largest": lambda x, k: -smallest(-x, k),
    "smallest": smallest,
    "row-largest": lambda m, k: -smallest(-m, k),
    "row-smallest": smallest,
    "sort-short-rows": lambda m: np.sort(m),
    "sort-long-rows": lambda m: np.sort(m),
    "median": lambda x: np.median(x + 2),
    "percentile": lambda x: np.quantile(x, 0.99),
    "sort-records": sorted_pairs,
    "sum-by": [
        lambda x, keys, groups: at_keys(np.add, x, keys, groups, 0),
        lambda x, keys, groups: np.bincount(keys, x, groups),
    ],
    "min-by": lambda x, keys, groups: at_keys(np.minimum, x, keys, groups, 1),
    "max-by": lambda x, keys, groups: at_keys(np.maximum, x, keys, groups, -100),
    "own-reduce-by": lambda x, keys, groups: at_keys(np.maximum, abs(x), keys, groups, 0),
    "last-by": last_by,
    "centre-by": centred_by,
    "row-sum-by": lambda m, keys, groups: at_keys(np.add, m, keys, groups, 0),
    "histogram": lambda x, bins: np.histogram(x, bins, (0, bins))[0],
    "row-histogram": row_counts,
    "log-sum-exp": log_sum_exp,
    "transpose": lambda m: m.T.copy(),
    "softmax": softmax,
    "log-softmax": lambda m: m - log_sum_exp(m)[:, None],
    "crop": lambda m: crop(m).copy(),
    "layer-norm": lambda m, gain, bias: (m - m.mean(1)[:, None]) / np.sqrt(m.var(1) + 1e-5)[:, None] * gain + bias,
    "rms-norm": lambda m, gain: m / np.sqrt((m * m).mean(1) + 1e-5)[:, None] * gain,
    "cross-entropy": lambda m, labels: (log_sum_exp(m) - m[np.arange(len(m)), labels]).mean(),
    "grey": lambda m: m[:, :3] @ np.array([0.3, 0.59, 0.11], np.float32),
    "convolve": lambda x, w: np.correlate(x, w),
    "median-filter": lambda x, reach: np.sort(sliding_window_view(x, 2 * reach + 1))[:, reach].copy(),
    "byte-products": lambda a, b: a.astype(np.float32) @ b.astype(np.float32).T,
    "cosine-search": lambda q, p, k: -smallest(unit_rows(-q, np) @ unit_rows(p, np).T, k),
    "attention": lambda q, k, v: softmax(q @ k.T * q.shape[1] ** -0.5) @ v,
    "covariance": lambda m: np.cov(m.T, dtype=m.dtype),
    "outliers": lambda x, k: np.sqrt(abs(smallest(gaps(x, x), k + 1)[:, 1:])).mean(1),
    "log-density": lambda q, p: log_sum_exp(gaps(q, p) * (-0.5 / BANDWIDTH**2)) - math.log(density_scale(p)),
    "entropy": row_entropies,
    "value-counts": lambda m, alphabet: row_counts(m, alphabet)[:, 0],
} | {name: lambda q, p, k: smallest(gaps(q, p), k) for name in NEAREST} | survey_groups.NUMPY


@cache
def with_scipy() -> Table:
    from scipy import ndimage, signal, spatial, special

    def valid(filtered: Any, width: int) -> Any:
        return filtered[width // 2 : len(filtered) - (width - 1) // 2]

    return {
        "gelu": lambda x: x * special.ndtr(x),
        "smoothing": lambda x: signal.lfilter(np.array([0.25], x.dtype), np.array([1, -0.75], x.dtype), x),
        "rolling-mean": lambda x, width: valid(ndimage.uniform_filter1d(x, width), width),
        "rolling-min": lambda x, width: valid(ndimage.minimum_filter1d(x, width), width),
        "rolling-max": lambda x, width: valid(ndimage.maximum_filter1d(x, width), width),
        "convolve": lambda x, w: signal.oaconvolve(x, w[::-1], "valid"),
        "median-filter": lambda x, reach: valid(ndimage.median_filter(x, 2 * reach + 1), 2 * reach + 1),
        "blur": lambda m, reach: ndimage.uniform_filter(m, 2 * reach + 1, mode="constant"),
        "manhattan": lambda a, b: spatial.distance.cdist(a, b, "cityblock"),
    }


@cache
def with_sklearn() -> Table:
    from sklearn.cluster import KMeans
    from sklearn.neighbors import NearestNeighbors

    def search(queries: Any, points: Any, k: int) -> Any:
        return NearestNeighbors(n_neighbors=k).fit(points).kneighbors(queries)[0]

    return {
        "kmeans": lambda x, k: KMeans(k, init=x[:k], n_init=1, max_iter=10, tol=0).fit(x).inertia_,
        "kmeans-seeded": lambda x, k: KMeans(k, n_init=1, max_iter=2, tol=0, random_state=1).fit(x).inertia_,
        "outliers": lambda x, k: search(x, x, k + 1)[:, 1:].mean(1),
    } | {name: lambda q, p, k: search(q, p, k) ** 2 for name in NEAREST}


@cache
def with_pandas() -> Table:
    import pandas

    def rolling(statistic: str) -> Callable[[Any, int], Any]:
        return lambda x, width: getattr(pandas.Series(x).rolling(width), statistic)().to_numpy()[width - 1 :]

    return {"rolling-sum": rolling("sum"), "rolling-deviation": rolling("std")}


@cache
def with_bottleneck() -> Table:
    import bottleneck

    return {
        "rolling-sum": lambda x, width: bottleneck.move_sum(x, width)[width - 1 :],
        "rolling-mean": lambda x, width: bottleneck.move_mean(x, width)[width - 1 :],
        "rolling-deviation": lambda x, width: bottleneck.move_std(x, width, ddof=1)[width - 1 :],
        "rolling-min": lambda x, width: bottleneck.move_min(x, width)[width - 1 :],
        "rolling-max": lambda x, width: bottleneck.move_max(x, width)[width - 1 :],
        "median-filter": lambda x, reach: bottleneck.move_median(x, 2 * reach + 1)[2 * reach :],
    }


OTHERS: dict[str, Callable[[], Table]] = {
    "scipy": with_scipy,
    "sklearn": with_sklearn,
    "pandas": with_pandas,
    "bottleneck": with_bottleneck,
    "polars": survey_groups.with_polars,
    "duckdb": survey_groups.with_duckdb,
}
