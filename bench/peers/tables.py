"""Polars and DuckDB, on tables in their own memory. They may leave groups in any order: only the check sorts them."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import cases
import inputs
import on_cpu
from cases import Job

Columns = dict[str, Any]

LAST_SHIP_DATE, LINE_STATUSES = 10471, 2
LINE_ITEM = ("quantity", "price", "discount", "tax", "flag", "status", "shipped")
COLUMN_NAMES = {"query1": LINE_ITEM, "few-groups": ("value", "key"), "many-groups": ("value", "key")}

QUERY_1 = f"""
    SELECT flag, status, sum(quantity), sum(price), sum(price * (100 - discount)),
        sum(price * (100 - discount) * (100 + tax)),
        sum(quantity) / count(*), sum(price) / count(*), sum(discount) / count(*), count(*)
    FROM data WHERE shipped <= {LAST_SHIP_DATE} GROUP BY flag, status"""
SUM_BY_KEY = "SELECT key, sum(value)::{} FROM data GROUP BY key"  # an integer sum has 128 bits, which are slower to fetch


def sample(answer: Any, places: list[int]) -> tuple[int, list[float]]:
    """Sums by key are the keys and then the sums. Query 1 is a row after a row."""
    columns = list(answer.values()) if isinstance(answer, dict) else [column.to_numpy() for column in answer.get_columns()]
    order = np.lexsort([columns[1], columns[0]])
    table = np.stack([column[order].astype(np.float64) for column in columns])
    return on_cpu.sample(table if len(columns) == 2 else table.T, places)


def query_1(pl: Any, data: Any) -> Any:
    """Polars groups by one byte much faster than by two, so the keys are joined. The means come from the sums."""
    discounted, kind = pl.col("price") * (100 - pl.col("discount")), pl.col("flag") * LINE_STATUSES + pl.col("status")
    shipped = data.filter(pl.col("shipped") <= LAST_SHIP_DATE)
    totals = shipped.group_by(kind=kind).agg(
        pl.col("quantity", "price", "discount").sum(),
        discounted=discounted.sum(),
        charge=(discounted * (100 + pl.col("tax"))).sum(),
        count=pl.len(),
    )
    flag, status = (pl.col("kind") // LINE_STATUSES).alias("flag"), (pl.col("kind") % LINE_STATUSES).alias("status")
    means = (pl.col("quantity", "price", "discount") / pl.col("count")).name.prefix("mean_")
    return totals.select(flag, status, "quantity", "price", "discounted", "charge", means, "count")


def with_polars(engine: Any, name: str, columns: Columns, threads: int) -> tuple[Job, str]:
    os.environ["POLARS_MAX_THREADS"] = str(threads)  # it is read once, so the harness starts a process for each number
    import polars as pl

    if pl.thread_pool_size() != threads:
        raise RuntimeError(f"Polars has {pl.thread_pool_size()} threads, not {threads}")
    data = pl.DataFrame(columns).lazy()
    query = query_1(pl, data) if name == "query1" else data.group_by("key").agg(pl.col("value").sum())
    return lambda: query.collect(engine=engine), f"polars {pl.__version__}"


def with_duckdb(name: str, columns: Columns, threads: int) -> tuple[Job, str]:
    """Its own table has the statistics by which it picks a perfect hash and leaves out checks for overflow."""
    import duckdb

    connection = duckdb.connect(config={"threads": threads, "preserve_insertion_order": False})
    connection.register("arrays", columns).execute("CREATE TABLE data AS FROM arrays").unregister("arrays")
    query = QUERY_1 if name == "query1" else SUM_BY_KEY.format("BIGINT" if columns["value"].dtype.kind == "i" else "DOUBLE")
    connection.execute("PREPARE query AS " + query)
    return lambda: connection.execute("EXECUTE query").fetchnumpy(), f"duckdb {duckdb.__version__}"


SET_UPS: dict[str, Callable[[str, Columns, int], tuple[Job, str]]] = {
    "polars": partial(with_polars, "in-memory"),
    "polars-streaming": partial(with_polars, "streaming"),
    "duckdb": with_duckdb,
}


def prepare(request: dict[str, Any]) -> tuple[Job, str] | None:
    name = cases.form_name(request)
    if name not in COLUMN_NAMES:
        return None
    arrays = [inputs.make(spec, np, "cpu") for spec in request["inputs"]]
    return SET_UPS[request["runner"]](name, dict(zip(COLUMN_NAMES[name], arrays, strict=True)), request["threads"])
