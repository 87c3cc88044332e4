"""NumPy, numexpr, numba and scikit-learn, each in its best form and with the threads that were asked for."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import cases
import inputs
from cases import Job


def sample(answer: Any, places: list[int]) -> tuple[int, list[float]]:
    flat = np.asarray(answer).reshape(-1)
    return flat.size, flat[np.minimum(places, flat.size - 1)].astype(np.float64).tolist()


def in_place(x: Any, steps: Callable[[Any, Any, Any], Any]) -> Job:
    """NumPy is fastest without new temporaries."""
    t, u = np.empty_like(x), np.empty_like(x)
    return lambda: steps(x, t, u)


def linear(x: Any, t: Any, _: Any) -> Any:
    return np.add(np.multiply(x, 2, out=t), 1, out=t)


def chain(x: Any, t: Any, _: Any) -> Any:
    np.multiply(x, 1.5, out=t)
    t += 0.25
    t *= t
    t -= 0.5
    t *= 0.75
    t += 2.0
    t *= t
    t *= 0.125
    return t.sum()


def exp_log(x: Any, t: Any, u: Any) -> Any:
    np.exp(np.negative(np.multiply(x, x, out=t), out=t), out=t)
    np.log(np.add(np.abs(x, out=u), 1.0, out=u), out=u)
    return np.multiply(t, u, out=t).sum()


def compact(x: Any) -> Job:
    """np.compress would copy its out, in case an index were wrong."""
    mask, out = np.empty(x.shape, bool), np.empty_like(x)

    def job() -> Any:
        kept = np.flatnonzero(np.greater(x, 0.5, out=mask))
        return x.take(kept, out=out[: len(kept)], mode="clip")

    return job


def running_sum(x: Any) -> Job:
    out = np.empty(x.shape, np.float64)  # in float32 it drifts past the check

    def job() -> Any:
        np.copyto(out, x)
        return np.cumsum(out, out=out)

    return job


def sort(x: Any, t: Any, _: Any) -> Any:
    np.copyto(t, x)
    t.sort()
    return t


def matmul(a: Any, b: Any) -> Job:
    out = np.empty((len(a), b.shape[1]), a.dtype)
    return lambda: np.matmul(a, b, out=out)


def sums(x: Any, axis: int) -> Job:
    out = np.empty(x.shape[1 - axis], x.dtype)
    return lambda: x.sum(axis, out=out)


def with_numpy(name: str, arrays: list[Any], _: int) -> Job | None:
    """Each array goes to memory that is used again, but for argsort's, which takes no out."""
    if name in cases.BINS:
        return lambda: np.histogram(arrays[0], cases.BINS[name], (0, 1))[0]
    if name in cases.SUM_AXES:
        return sums(arrays[0], cases.SUM_AXES[name])
    set_ups: dict[str, Callable[..., Job]] = {
        "sum": lambda x: in_place(x, lambda x, t, u: linear(x, t, u).sum()),
        "map": lambda x: in_place(x, linear),
        "chain": lambda x: in_place(x, chain),
        "explog": lambda x: in_place(x, exp_log),
        "sort": lambda x: in_place(x, sort),
        "compact": compact,
        "running-sum": running_sum,
        "matmul": matmul,
        "stats": lambda x: lambda: [x.min(), x.max(), x.mean(), x.std(ddof=1)],
        "query6": lambda *columns: lambda: cases.revenue(np, *columns),
        "argsort": lambda x: lambda: np.argsort(x, kind="stable"),
    }
    return set_ups[name](*arrays) if name in set_ups else None


def with_numexpr(name: str, arrays: list[Any], threads: int) -> Job | None:
    import numexpr

    numexpr.set_num_threads(threads)
    text = {"sum": "2 * x + 1", "chain": "(((x * a + b) ** 2 - c) * d + 2) ** 2 * e", "explog": "exp(-x * x) * log(1 + abs(x))"}
    if name not in text:
        return None
    names = {"x": arrays[0]} | dict(zip("abcde", np.float32([1.5, 0.25, 0.5, 0.75, 0.125]), strict=True))
    out = np.empty_like(arrays[0])
    # Its own sum runs on one thread, and is slower than this.
    return lambda: numexpr.evaluate(text[name], names, out=out, casting="same_kind").sum()


def with_numba(name: str, arrays: list[Any], threads: int) -> Job | None:
    import numba

    numba.set_num_threads(threads)
    f = arrays[0].dtype.type if arrays else np.float32

    def chained(x: float) -> float:
        x = x * f(1.5) + f(0.25)
        x = (x * x - f(0.5)) * f(0.75) + f(2)
        return x * x * f(0.125)

    terms = {"sum": lambda x: f(2) * x + f(1), "chain": chained, "explog": lambda x: math.exp(-x * x) * math.log(f(1) + abs(x))}
    if name not in terms:
        return None
    term = numba.njit(fastmath=True, inline="always")(terms[name])

    @numba.njit(fastmath=True, parallel=threads > 1)
    def total(x: Any) -> float:
        block, whole = 8192, 0.0  # float32 within a block vectorises, and float64 across them keeps the sum right
        for start in numba.prange((x.size + block - 1) // block):
            values, part = x[start * block : (start + 1) * block], f(0)
            for k in range(values.size):
                part += term(values[k])
            whole += part
        return whole

    return lambda: total(arrays[0])


def with_sklearn(name: str, arrays: list[Any], threads: int) -> Job | None:
    from sklearn.cluster._k_means_lloyd import lloyd_iter_chunked_dense
    from threadpoolctl import threadpool_limits

    k = {"kmeans": 1024, "kmeans-narrow": 256}.get(name)
    if k is None:
        return None
    threadpool_limits(1, user_api="blas")  # as KMeans does around its iterations
    x = arrays[0]
    old, new, weights, labels = x[:k].copy(), np.empty_like(x[:k]), np.ones(len(x), np.float32), np.empty(len(x), np.int32)

    def iterate() -> Any:
        lloyd_iter_chunked_dense(x, weights, old, new, np.zeros(k, np.float32), labels, np.zeros(k, np.float32), threads)
        return new

    return iterate


def prepare(request: dict[str, Any]) -> tuple[Job, str] | None:
    from threadpoolctl import threadpool_info, threadpool_limits

    runner = request["runner"]
    version = __import__(runner).__version__
    threadpool_limits(request["threads"])
    arrays = [inputs.make(spec, np, "cpu") for spec in request["inputs"] or []]
    set_up = {"numpy": with_numpy, "numexpr": with_numexpr, "numba": with_numba, "sklearn": with_sklearn}[runner]
    job = set_up(cases.form_name(request), arrays, request["threads"])
    blas = ", ".join(sorted({pool["internal_api"] for pool in threadpool_info() if pool["user_api"] == "blas"}))
    return None if job is None else (job, f"{runner} {version} (BLAS: {blas})")
