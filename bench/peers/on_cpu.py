"""NumPy, numexpr, numba, scikit-learn and FAISS, each in its best form and with the threads that were asked for."""

import math
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np

import cases
import inputs
from cases import Job


def sample(answer: Any, places: list[int]) -> tuple[int, list[float]]:
    flat = np.concatenate(answer, axis=None) if isinstance(answer, tuple) else np.asarray(answer).reshape(-1)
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
        "matmul-ragged": matmul,
        "matmul-transposed": lambda a, b: matmul(a.T, b.T),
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
    names = {"x": arrays[0]} | dict(zip("abcde", np.array([1.5, 0.25, 0.5, 0.75, 0.125], np.float32), strict=True))
    out = np.empty_like(arrays[0])
    # Its own sum runs on one thread, and is slower than this.
    return lambda: numexpr.evaluate(text[name], names, out=out, casting="same_kind").sum()


def with_numba(name: str, arrays: list[Any], threads: int) -> Job | None:
    import numba

    numba.set_num_threads(threads)
    f: Any = arrays[0].dtype.type if arrays else np.float32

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


def with_sklearn(algorithm: str, name: str, arrays: list[Any], _: int) -> Job | None:
    from sklearn.cluster import KMeans

    if name not in cases.CLUSTERS:
        return None
    x, k = arrays[0], cases.CLUSTERS[name]

    def iterate(times: int) -> tuple[Any, int]:
        model = KMeans(k, init=x[:k], n_init=1, max_iter=times, tol=0, algorithm=algorithm).fit(x)
        return model.cluster_centers_, model.n_iter_

    return cases.k_means(iterate)


def flat_index(points: Any) -> Any:
    import faiss

    index = faiss.IndexFlatL2(points.shape[1])
    index.add(points)
    return index


def with_faiss(name: str, arrays: list[Any], _: int) -> Job | None:
    if name not in cases.NEAREST_TEN:
        return None
    queries, index = arrays[0], flat_index(arrays[1])
    return lambda: index.search(queries, 10)


def with_faiss_shards(name: str, arrays: list[Any], threads: int) -> Job | None:
    """A flat index for each thread, so that they do not meet after each small product."""
    import faiss

    if name not in cases.NEAREST_TEN:
        return None
    queries, parts = arrays[0], np.array_split(arrays[1], threads)
    shards, starts = [flat_index(part) for part in parts], np.cumsum([0] + [len(part) for part in parts[:-1]])
    pool = ThreadPoolExecutor(threads, initializer=faiss.omp_set_num_threads, initargs=(1,))

    def job() -> Any:
        gaps, indices = zip(*pool.map(lambda shard: shard.search(queries, 10), shards), strict=True)
        return faiss.merge_knn_results(np.stack(gaps), np.stack(indices) + starts[:, None, None])

    return job


SET_UPS: dict[str, Callable[[str, list[Any], int], Job | None]] = {
    "numpy": with_numpy,
    "numexpr": with_numexpr,
    "numba": with_numba,
    "sklearn": partial(with_sklearn, "lloyd"),
    "sklearn-elkan": partial(with_sklearn, "elkan"),
    "faiss": with_faiss,
    "faiss-shards": with_faiss_shards,
}


def prepare(request: dict[str, Any]) -> tuple[Job, str] | None:
    from threadpoolctl import threadpool_info, threadpool_limits

    library = request["runner"].partition("-")[0]
    version = __import__(library).__version__
    threadpool_limits(request["threads"])
    arrays = [inputs.make(spec, np, "cpu") for spec in request["inputs"] or []]
    job = SET_UPS[request["runner"]](cases.form_name(request), arrays, request["threads"])
    blas = ", ".join(sorted({pool["internal_api"] for pool in threadpool_info() if pool["user_api"] == "blas"}))
    return None if job is None else (job, f"{library} {version} (BLAS: {blas})")
