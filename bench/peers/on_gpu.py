"""PyTorch, eager and compiled, and CuPy. A job ends when its result is on the host, or complete on the GPU."""

import math
from collections.abc import Callable
from typing import Any

import torch

import cases
import inputs
from cases import Job

torch.backends.cuda.matmul.allow_tf32 = False

MANDELBROT = """
extern "C" __global__ void escape(unsigned *counts, unsigned side, float pitch) {
    unsigned pixel = blockIdx.x * blockDim.x + threadIdx.x, n = 0;
    if (pixel >= side * side) return;
    float re = (pixel % side) * pitch - 2.0f, im = (pixel / side) * pitch - 1.5f, x = 0, y = 0;
    for (; n < 256 && x * x + y * y <= 4.0f; n++) {
        float next = x * x - y * y + re;
        y = 2.0f * x * y + im;
        x = next;
    }
    counts[pixel] = n;
}"""


def sample(answer: Any, places: list[int]) -> tuple[int, list[float]]:
    flat = torch.as_tensor(answer).reshape(-1)
    return flat.numel(), flat[torch.tensor(places).clamp(max=flat.numel() - 1)].double().tolist()


def partial_gaps(points: Any, centres: Any) -> Any:
    """Squared distances less the points' own norms, by a matrix product."""
    return torch.addmm((centres * centres).sum(1), points, centres.T, alpha=-2)


def nearest_ten(queries: Any, points: Any) -> Any:
    return partial_gaps(queries, points).topk(10, largest=False).values + (queries * queries).sum(1, keepdim=True)


def density(queries: Any, points: Any) -> Any:
    scale = -0.5 / cases.BANDWIDTH**2
    sums = [torch.cdist(part, points).square_().mul_(scale).exp_().sum(1) for part in queries.split(8192)]
    return torch.cat(sums) / (len(points) * (cases.BANDWIDTH * math.sqrt(2 * math.pi)) ** 3)


def entropy(x: Any) -> Any:
    offsets = torch.arange(len(x), device=x.device, dtype=x.dtype)[:, None] * 256
    counts = torch.bincount((x + offsets).reshape(-1), minlength=len(x) * 256).reshape(-1, 256)
    return torch.special.entr(counts / x.shape[1]).sum(1).cpu()


def eager() -> dict[str, Callable[..., Any]]:
    constants = torch.arange(16, device="cuda") / 16 + 0.5
    known = cases.common(torch) | {
        "stats": lambda x: torch.stack([*torch.aminmax(x), *reversed(torch.std_mean(x))]).cpu(),
        "black-scholes": lambda *columns: cases.call_price(torch, torch.erf, *columns),
        "running-sum": lambda x: x.cumsum(0),
        "top-100": lambda x: x.topk(100).values.cpu(),
        "sort": lambda x: x.sort().values,
        "argsort": lambda x: x.sort(stable=True).indices,
        "nearest": lambda x, centres: torch.cdist(x, centres).argmin(1),
        "nearest-narrow": lambda x, centres: torch.cdist(x, centres).argmin(1),
        "density": density,
        "entropy": entropy,
        "eml": lambda x, y: cases.tree_loss(torch, constants, x, y),
    }
    return known | {name: lambda x, bins=bins: torch.histc(x, bins, 0, 1).cpu() for name, bins in cases.BINS.items()}


def by_addmm() -> dict[str, Callable[..., Any]]:
    def nearest(x: Any, centres: Any) -> Any:
        return partial_gaps(x, centres).argmin(1)

    return {"nearest": nearest, "nearest-narrow": nearest, "nearest-10": nearest_ten}


def mandelbrot(side: int) -> tuple[Job, str]:
    import cupy

    kernel, counts = cupy.RawKernel(MANDELBROT, "escape"), torch.empty(side * side, dtype=torch.int32, device="cuda")
    arguments = (cupy.asarray(counts), cupy.uint32(side), cupy.float32(3 / side))

    def job() -> Any:
        kernel(((side * side + 255) // 256,), (256,), arguments)
        torch.cuda.synchronize()
        return counts

    return job, f"cupy {cupy.__version__}"


def prepare(request: dict[str, Any]) -> tuple[Job, str] | None:
    if not torch.cuda.is_available():
        raise ImportError("a GPU for torch")
    runner, name = request["runner"], request["workload"]
    torch.cuda.empty_cache()
    if runner == "cupy":
        return mandelbrot(request["n"]) if name == "mandelbrot" else None
    work = (by_addmm() if runner == "torch-addmm" else eager()).get(name)
    if work is None:
        return None
    if runner == "torch-compile":
        torch.compiler.reset()
        work = torch.compile(work, dynamic=False)
    arrays = [
        inputs.make(spec, torch, torch.arange(inputs.length(spec), device="cuda"), lambda a: a.float())
        for spec in request["inputs"]
    ]
    if name == "entropy":
        arrays = [a.int() for a in arrays]
    from_host = request["host"]
    if from_host:
        arrays = [a.cpu() for a in arrays]

    def job() -> Any:
        answer = work(*(a.cuda() for a in arrays)) if from_host else work(*arrays)
        if answer.dim() == 0:
            return answer.item()
        if from_host:
            return answer.cpu()
        torch.cuda.synchronize()
        return answer

    return job, f"torch {torch.__version__} on {torch.cuda.get_device_name()}"
