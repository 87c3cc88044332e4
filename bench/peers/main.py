"""Times the peers. Reads one request on each line of standard input, and writes one reply for each."""

import importlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from itertools import islice
from statistics import median
from typing import Any

from cases import Job, Lapped

Request = dict[str, Any]

NO_FORM = {"skipped": "it has no form of this workload"}
MODULES = {"torch": "on_gpu", "cupy": "on_gpu", "polars": "tables", "duckdb": "tables"}
FEWEST_RUNS, MOST_RUNS = 5, 20000
SHORTEST_BATCH = 20e-6


def timed(job: Job) -> tuple[float, Any]:
    start = time.perf_counter()
    answer = job()
    return time.perf_counter() - start, answer


def laps(job: Job) -> Iterator[float]:
    """Yields the mean times of batches that are long enough to hide the clock, as the Go side does."""
    while isinstance(job, Lapped):
        yield job.lap()
    calls = 1
    while True:
        batch = range(calls)
        start = time.perf_counter()
        for _ in batch:
            job()
        seconds = time.perf_counter() - start
        if seconds < SHORTEST_BATCH:
            calls *= 2
        else:
            yield seconds / calls


def timings(job: Job, sample: Callable[[Any, list[int]], tuple[int, list[float]]], request: Request) -> dict[str, Any]:
    first, answer = timed(job)
    length, values = sample(answer, request["places"])
    del answer
    seconds: list[float] = []
    start = time.perf_counter()
    for lap in islice(laps(job), MOST_RUNS):
        seconds.append(lap)
        spent = time.perf_counter() - start
        if spent > request["time"] and len(seconds) >= FEWEST_RUNS or spent > 10 * request["time"]:
            break
    return {"first": first, "seconds": seconds, "len": length, "values": values}


def measure(request: Request) -> dict[str, Any]:
    module = importlib.import_module(MODULES.get(request["runner"].partition("-")[0], "on_cpu"))
    prepared = module.prepare(request)
    if prepared is None:
        return NO_FORM
    job, name = prepared
    return {"on": name} | timings(job, module.sample, request)


def measure_in_survey(request: Request) -> dict[str, Any]:
    import survey

    try:
        if request["task"] == "answer":
            return survey.right_answer(request)
        jobs, name = survey.prepare(request)
        if request["task"] == "warm":
            return {"first": sum(timed(job)[0] for job in jobs)}
        replies = [{"on": name} | timings(job, survey.sample, request) for job in jobs]
        return min(replies, key=lambda reply: median(reply["seconds"]), default=NO_FORM)
    finally:
        jobs = []
        survey.release(request)


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        request = json.loads(line)
        try:
            reply = json.dumps((measure_in_survey if request["form"] else measure)(request), allow_nan=False)
        except ImportError as error:
            reply = json.dumps({"skipped": f"{error.name or error} is not installed"})
        except Exception as error:
            reply = json.dumps({"failed": f"{type(error).__name__}: {error}"[:300]})
        print(reply, file=replies, flush=True)


if __name__ == "__main__":
    main()
