"""Runs the forms of the survey. PyTorch takes the same path on either device."""

import importlib.util
import inspect
import json
import os
import random
import time
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

import inputs
import survey_forms
from cases import Job

Request = dict[str, Any]
Form = Callable[..., Any]

PROBES = 256
LIBRARIES = {"torch-compile": "torch", "torch-cpu": "torch", "torch-cpu-compile": "torch"}


def is_tensor(value: Any) -> bool:
    return hasattr(value, "is_cuda")


def forms_of(runner: str, name: str) -> list[Form]:
    """Returns the ways in which a runner can do a job. The first is the plainest."""
    tables: list[dict[str, Any]]
    library = LIBRARIES.get(runner, runner)
    if runner.endswith("-compile"):
        module = importlib.import_module("survey_torch")
        tables = [survey_forms.EITHER, module.FUSIBLE, module.COMPILED]
    elif library == "torch":
        module = importlib.import_module("survey_torch")
        tables = [survey_forms.EITHER, module.FUSIBLE, survey_forms.EITHER_EAGER, module.EAGER]
    elif library == "numpy":
        tables = [survey_forms.EITHER, survey_forms.EITHER_EAGER, survey_forms.NUMPY]
    else:
        tables = [survey_forms.OTHERS[library]()]
    found = [table[name] for table in tables if name in table]
    return [form for forms in found for form in (forms if isinstance(forms, list) else [forms])]


@lru_cache(maxsize=1)
def made(specs: str, device: str) -> list[Any]:
    """Keys have 64 bits, as both libraries want them."""
    xp = importlib.import_module("torch") if device == "cuda" else np
    wanted = [spec | {"type": "int64"} if spec["type"] == "uint32" else spec for spec in json.loads(specs) or []]
    return [inputs.make(spec, xp, device) for spec in wanted]


def arrays_for(request: Request, xp: Any, device: str) -> list[Any]:
    arrays = made(json.dumps(request["inputs"]), device)
    return arrays if xp is np else [xp.as_tensor(array) for array in arrays]


def other_arguments(form: Form, request: Request, xp: Any, device: str) -> list[Any]:
    """A form takes its inputs, and then by name any of xp, the device, the threads and the sizes."""
    known = request["shape"] | {"xp": xp, "device": device, "threads": request["threads"]}
    return [known[name] for name in list(inspect.signature(form).parameters)[len(request["inputs"] or []) :]]


@cache
def thread_pools(_: str) -> Any:
    """Finding the pools is slow, and each library may bring new ones."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def set_up(library: str, threads: int) -> tuple[Any, str]:
    """Returns the module of the arrays, and the library's name and version."""
    module = importlib.import_module(library)
    thread_pools(library).limit(limits=threads)
    if library == "torch":
        module.set_num_threads(threads)
    return module if library == "torch" else np, f"{library} {module.__version__}"


@cache
def compiled(form: Form) -> Form:
    """Without a limit on its shapes, past which it would run eagerly."""
    import torch
    import torch._dynamo

    torch._dynamo.config.recompile_limit = torch._dynamo.config.accumulated_recompile_limit = 1 << 20
    return torch.compile(form, dynamic=False, fullgraph=True)


def job_of(form: Form, request: Request, xp: Any, device: str) -> Job:
    """A job ends when its scalars are on the host, and its arrays are complete where the inputs came from."""
    moves = request["host"] and device == "cuda"
    arrays, others = arrays_for(request, xp, device), other_arguments(form, request, xp, device)
    if moves:
        arrays = [array.cpu() for array in arrays]
    work = compiled(form) if request["runner"].endswith("-compile") else form
    wait = xp.cuda.synchronize if device == "cuda" else lambda: None
    arguments = [*arrays, *others]

    def job() -> Any:
        answer = work(*[array.cuda() for array in arrays], *others) if moves else work(*arguments)
        if is_tensor(answer) and answer.dim() == 0:
            return answer.item()
        if moves:
            return answer.cpu()
        wait()
        return answer

    return job


def prepare(request: Request) -> tuple[list[Job], str]:
    runner: str = request["runner"]
    device = "cuda" if request["on_gpu"] else "cpu"
    if runner == "polars":  # it is read once, so the harness starts a process for each number
        os.environ["POLARS_MAX_THREADS"] = str(request["threads"])
    forms = forms_of(runner, request["form"])
    if not forms:
        return [], ""
    xp, about = set_up(LIBRARIES.get(runner, runner), request["threads"])
    if device == "cuda":
        if not xp.cuda.is_available():
            raise ImportError("a GPU for torch")
        about += f" on {xp.cuda.get_device_name()}"
    if request["task"] == "warm" and device == "cpu" and not runner.endswith("-compile"):
        forms = []  # the imports were all that is slow the first time
    return [job_of(form, request, xp, device) for form in forms], about


def flattened(answer: Any) -> Any:
    return answer.reshape(-1) if is_tensor(answer) else np.asarray(answer).reshape(-1)


def sample(answer: Any, places: list[int]) -> tuple[int, list[float]]:
    flat = flattened(answer)
    return len(flat), [float(value) for value in flat[[place for place in places if place < len(flat)]].tolist()]


def is_float(array: Any) -> bool:
    return "float" in str(array.dtype)


def right_answer(request: Request) -> dict[str, Any]:
    """Runs the plainest form on float64, in PyTorch or else in NumPy. Integers are to be matched exactly."""
    library = "torch" if importlib.util.find_spec("torch") else "numpy"
    forms = survey_forms.ANSWERS_ONLY.get(request["form"]) or forms_of(library, request["form"])
    if not forms:
        return {"skipped": f"{library} has no form of it"}
    xp, _ = set_up(library, request["threads"])
    device = "cuda" if request["on_gpu"] and xp is not np and xp.cuda.is_available() else "cpu"
    arrays = [xp.asarray(a, dtype=xp.float64) if is_float(a) else a for a in arrays_for(request, xp, device)]
    flat = flattened(forms[0](*arrays, *other_arguments(forms[0], request, xp, device)))
    places = sorted({0, len(flat) - 1, *random.Random(1).sample(range(len(flat)), min(PROBES, len(flat)))} if len(flat) else [])
    values = np.array(sample(flat, places)[1])
    scales = (np.abs(values) + np.abs(values).mean()) * is_float(flat)
    probes = [{"at": at, "want": want, "scale": scale} for at, want, scale in zip(places, values, scales, strict=True)]
    return {"len": len(flat), "probes": probes}


def wait_for_threads() -> None:
    """Those of OpenMP and of a BLAS spin for a while after their work, which would slow whoever is timed next."""
    nap, most_naps = 0.002, 150
    for _ in range(most_naps):
        before = time.process_time()
        time.sleep(nap)
        if time.process_time() - before < nap / 4:
            return


def release(request: Request) -> None:
    """Gives back the card's memory, since many processes share it, and the cores."""
    if request["threads"] > 1 and not request["task"]:
        wait_for_threads()
    if request["on_gpu"] and importlib.util.find_spec("torch"):
        made.cache_clear()
        importlib.import_module("torch").cuda.empty_cache()
