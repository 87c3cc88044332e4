"""The survey's forms for groups of any keys. Each gives its results in the order of the keys. See survey_forms.py."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

Table = dict[str, Any]

# What each form takes of a group.
AGGREGATES = {
    "dense-group-sum": ["sum"],
    "group-sum": ["sum"],
    "skewed-group-sum": ["sum"],
    "group-count": ["count"],
    "group-mean": ["mean"],
    "group-summary": ["sum", "min", "max", "mean"],
    "group-ends": ["first", "last"],
    "own-group-reduce": ["largest-size"],
}


def forms_by(aggregate: Callable[..., Any]) -> Table:
    """The function takes the names of the aggregates, and then what a form does."""
    return {form: partial(aggregate, names) for form, names in AGGREGATES.items()}


def side_by_side(columns: list[Any], xp: Any) -> Any:
    return columns[0] if len(columns) == 1 else xp.stack(columns, 1)


def by_sorting(names: list[str], x: Any, keys: Any) -> Any:
    order = np.argsort(keys, kind="stable" if "first" in names else None)
    x, keys = x[order], keys[order]
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    counts = np.diff(starts, append=len(x))
    ways: dict[str, Callable[[], Any]] = {
        "count": lambda: counts,
        "sum": lambda: np.add.reduceat(x, starts),
        "mean": lambda: np.add.reduceat(x, starts) / counts,
        "min": lambda: np.minimum.reduceat(x, starts),
        "max": lambda: np.maximum.reduceat(x, starts),
        "first": lambda: x[starts],
        "last": lambda: x[starts + counts - 1],
        "largest-size": lambda: np.maximum.reduceat(abs(x), starts),
    }
    return side_by_side([ways[name]() for name in names], np)


def dense_sums(x: Any, keys: Any) -> Any:
    """For a user who knows that the keys are small. Long sums of float32 drift, and bincount's do not."""
    present = np.flatnonzero(np.bincount(keys))
    if x.dtype.kind == "f":
        return np.bincount(keys, x)[present]
    sums = np.zeros(present[-1] + 1, x.dtype)
    np.add.at(sums, keys, x)
    return sums[present]


def distinct_by_sorting(x: Any) -> Any:
    ordered = np.sort(x)
    return ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]


NUMPY: Table = forms_by(by_sorting) | {
    "dense-group-sum": [partial(by_sorting, ["sum"]), dense_sums],
    "group-count": lambda x, keys: np.unique(keys, return_counts=True)[1],
    "distinct": [lambda x: np.unique(x), distinct_by_sorting],
}


@cache
def with_polars() -> Table:
    import polars as pl

    x = pl.col("x")
    ways = {
        "count": pl.len(),
        "sum": x.sum(),
        "mean": x.mean(),
        "min": x.min(),
        "max": x.max(),
        "first": x.first(),
        "last": x.last(),
        "largest-size": x.abs().max(),
    }

    def aggregate(engine: Any, names: list[str], values: Any, keys: Any) -> Any:
        groups = pl.LazyFrame({"x": values, "key": keys}).group_by("key")
        query = groups.agg(**{name: ways[name] for name in names}).sort("key")
        return query.collect(engine=engine).drop("key").to_numpy(order="c")

    by_engine = [forms_by(partial(aggregate, engine)) for engine in ("in-memory", "streaming")]
    forms: Table = {form: [table[form] for table in by_engine] for form in AGGREGATES}
    return forms | {"distinct": lambda values: pl.Series(values).unique().sort().to_numpy()}


@cache
def with_duckdb() -> Table:
    """It reads the arrays where they lie. Its first and last need not follow the order of the rows."""
    import duckdb

    connect = cache(lambda threads: duckdb.connect(config={"threads": threads}))

    def fetch(query: str, columns: dict[str, Any], threads: int) -> list[Any]:
        return list(connect(threads).register("data", columns).execute(query).fetchnumpy().values())

    def aggregate(names: list[str], x: Any, keys: Any, threads: int) -> Any:
        total = "sum(x)::BIGINT" if x.dtype.kind == "i" else "sum(x)"  # 128 bits are slower to fetch
        ways = {"count": "count(*)", "sum": total, "largest-size": "max(abs(x))"}
        columns = ", ".join(ways.get(name, f"{name}(x)") for name in names)
        query = f"SELECT key, {columns} FROM data GROUP BY key ORDER BY key"
        return side_by_side(fetch(query, {"x": x, "key": keys}, threads)[1:], np)

    forms = {form: way for form, way in forms_by(aggregate).items() if form != "group-ends"}
    return forms | {"distinct": lambda x, threads: fetch("SELECT DISTINCT x FROM data ORDER BY x", {"x": x}, threads)[0]}
