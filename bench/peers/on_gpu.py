"""PyTorch, eager and compiled, and CuPy. A job ends when its result is on the host, or complete on the GPU."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import torch

import cases
import inputs
from cases import Job

Forms = dict[str, Callable[..., Any]]

TURNS = 300

# These results end on the host, as ours do.
FETCHED = {"stats", "top-100", "entropy", *cases.BINS}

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
    if isinstance(answer, tuple):
        answer = torch.cat([part.double().reshape(-1) for part in answer])
    flat = (answer if torch.is_tensor(answer) else torch.tensor(answer, dtype=torch.float64)).reshape(-1)
    return flat.numel(), flat[torch.tensor(places).clamp(max=flat.numel() - 1)].double().tolist()


def partial_gaps(points: Any, centres: Any) -> Any:
    """Squared distances less the points' own norms, by a matrix product."""
    return torch.addmm((centres * centres).sum(1), points, centres.T, alpha=-2)


def nearest_ten(queries: Any, points: Any) -> Any:
    gaps, indices = partial_gaps(queries, points).topk(10, largest=False)
    return gaps + (queries * queries).sum(1, keepdim=True), indices


def k_means(x: Any, k: int) -> Job:
    """It never waits for the host, so it has no test of convergence. An empty cluster stays where it is."""
    ones = x.new_ones(len(x))

    def iterate(times: int) -> tuple[Any, int]:
        centroids = x[:k]
        for _ in range(times):
            labels = nearest_by_addmm(x, centroids)
            sums = torch.zeros_like(centroids).index_add_(0, labels, x)
            sizes = x.new_zeros(k).index_add_(0, labels, ones)[:, None]
            centroids = torch.where(sizes > 0, sums / sizes, centroids)
        torch.cuda.synchronize()
        return centroids, times

    return cases.k_means(iterate)


def chain(x: Any) -> Any:
    x = x * 1.5 + 0.25
    x = (x * x - 0.5) * 0.75 + 2.0
    return (x * x * 0.125).sum()


def fused_gaps(a: Any, b: Any) -> Any:
    """Squared distances in few dimensions, in a form that the compiler fuses with what follows."""
    return sum((a[:, k, None] - b[None, :, k]) ** 2 for k in range(a.shape[1]))


DENSITY_SCALE = -0.5 / cases.BANDWIDTH**2
DENSITY_VOLUME = (cases.BANDWIDTH * math.sqrt(2 * math.pi)) ** 3


def density(queries: Any, points: Any) -> Any:
    sums = [torch.cdist(part, points).square_().mul_(DENSITY_SCALE).exp_().sum(1) for part in queries.split(8192)]
    return torch.cat(sums) / (len(points) * DENSITY_VOLUME)


def fused_density(queries: Any, points: Any) -> Any:
    return (fused_gaps(queries, points) * DENSITY_SCALE).exp().sum(1) / (len(points) * DENSITY_VOLUME)


def entropy(x: Any) -> Any:
    offsets = torch.arange(len(x), device=x.device, dtype=x.dtype)[:, None] * 256
    counts = torch.bincount((x + offsets).reshape(-1), minlength=len(x) * 256).reshape(-1, 256)
    return torch.special.entr(counts / x.shape[1]).sum(1)


def fused_entropy(x: Any) -> Any:
    counts = x.new_zeros(len(x), 256).scatter_add_(1, x.long(), torch.ones_like(x))
    return torch.special.entr(counts / x.shape[1]).sum(1)


def weights(squared_gaps: Any, masses: Any) -> Any:
    nearness = torch.rsqrt(squared_gaps + cases.SOFTENING)
    return masses * nearness * nearness * nearness


def pulls(at: Any, positions: Any, masses: Any) -> Any:
    """Gravity by n × n × 3 gaps."""
    gaps = positions[None] - at[:, None]
    return (gaps * weights((gaps * gaps).sum(2), masses)[..., None]).sum(1)


def pulls_by_axis(x: Any, y: Any, z: Any, masses: Any) -> Any:
    """Gravity by n × n gaps for each axis, whose three sums the compiler can take in one kernel."""
    dx, dy, dz = (axis[None] - axis[:, None] for axis in (x, y, z))
    weight = weights(dx * dx + dy * dy + dz * dz, masses)
    return torch.stack([(dx * weight).sum(1), (dy * weight).sum(1), (dz * weight).sum(1)], 1)


def turns(x: Any, half: Any) -> Any:
    """One launch for each turn, and no wait."""
    x = torch.add(half, x, alpha=0.999)
    for _ in range(TURNS - 1):
        torch.add(half, x, alpha=0.999, out=x)
    return x


def turns_with_mean(x: Any) -> Any:
    x = x.sub(x.mean(), alpha=0.002)
    for _ in range(TURNS - 1):
        x.sub_(x.mean(), alpha=0.002)
    return x


def compiled_turns(turn: Callable[[Any], Any], per_call: int) -> Callable[[Any], Any]:
    """The compiler writes loops out, so it is given as many turns as it can take in seconds."""

    def repeat(step: Callable[[Any], Any], times: int, x: Any) -> Any:
        for _ in range(times):
            x = step(x)
        return x

    block = torch.compile(lambda x: repeat(turn, per_call, x), dynamic=False)
    return lambda x: repeat(block, TURNS // per_call, x)


def sum_by_key(values: Any, keys: Any) -> Any:
    distinct, groups = torch.unique(keys, return_inverse=True)
    return distinct, values.new_zeros(len(distinct)).index_add_(0, groups, values)


def sum_of_squares(x: Any) -> Any:
    return torch.dot(x, x)


def plain() -> Forms:
    """The forms that read the same eager and compiled."""
    constants = torch.arange(16, device="cuda") / 16 + 0.5
    forms: Forms = {
        "sum": lambda x: (2 * x + 1).sum(),
        "byte-sum": lambda x: x.sum(),
        "half-sum": lambda x: x.sum(dtype=torch.float32),
        "chain": chain,
        "explog": lambda x: (torch.exp(-x * x) * torch.log(1.0 + abs(x))).sum(),
        "map": lambda x: 2.0 * x + 1.0,
        "query6": lambda *columns: cases.revenue(torch, *columns),
        "stats": lambda x: torch.stack([*torch.aminmax(x), *reversed(torch.std_mean(x))]),
        "black-scholes": lambda *columns: cases.call_price(torch, torch.erf, *columns),
        "running-sum": lambda x: x.cumsum(0),
        "eml": lambda x, y: cases.tree_loss(torch, constants, x, y),
    }
    return forms | {name: lambda x, axis=axis: x.sum(axis) for name, axis in cases.SUM_AXES.items()}


PRODUCTS: Forms = {"matmul": torch.mm, "matmul-ragged": torch.mm, "matmul-transposed": lambda a, b: a.T @ b.T}


def eager() -> Forms:
    half = torch.tensor(0.5, device="cuda")
    forms: Forms = {
        "compact": lambda x: x[x > 0.5],
        "top-100": lambda x: x.topk(min(100, len(x))).values,
        "sort": lambda x: x.sort().values,
        "argsort": lambda x: x.sort(stable=True).indices,
        "nearest": lambda x, centres: torch.cdist(x, centres).argmin(1),
        "nearest-narrow": lambda x, centres: torch.cdist(x, centres).argmin(1),
        "density": density,
        "entropy": entropy,
        "n-body": lambda positions, masses: torch.cat([pulls(at, positions, masses) for at in positions.split(4096)]),
        "turns": lambda x: turns(x, half),
        "turns-with-mean": turns_with_mean,
        "few-groups": sum_by_key,
        "many-groups": sum_by_key,
        "unique": torch.unique,
        "search-sorted": lambda keys, queries: torch.searchsorted(keys, queries, out_int32=True),
        "normal-sum": lambda n: sum_of_squares(torch.randn(n, device="cuda")),
    }
    histograms: Forms = {name: lambda x, bins=bins: torch.histc(x, bins, 0, 1) for name, bins in cases.BINS.items()}
    return plain() | PRODUCTS | forms | histograms


def compile_each(forms: Forms, **options: bool) -> Forms:
    torch.compiler.reset()
    return {name: torch.compile(form, dynamic=False, options=options or None) for name, form in forms.items()}


def compiled() -> Forms:
    """It leaves out the work that is a call of a library kernel, which the compiler would only call too."""
    forms: Forms = {
        "nearest-narrow": lambda x, centres: fused_gaps(x, centres).argmin(1),
        "density": fused_density,
        "entropy": fused_entropy,
        "n-body": lambda positions, masses: pulls(positions, positions, masses),
        "normal-sum": lambda n: torch.randn(n, device="cuda").square().sum(),
    }
    return compile_each(plain() | forms) | {
        "turns": compiled_turns(lambda x: x * 0.999 + 0.5, 100),
        "turns-with-mean": compiled_turns(lambda x: x - 0.002 * x.mean(), 10),
    }


def nearest_by_addmm(x: Any, centres: Any) -> Any:
    return partial_gaps(x, centres).argmin(1)


BY_ADDMM: Forms = {"nearest": nearest_by_addmm, "nearest-narrow": nearest_by_addmm}
EAGER_BY_ADDMM = BY_ADDMM | dict.fromkeys(cases.NEAREST_TEN, nearest_ten)
RUNNERS: dict[str, Callable[[], Forms]] = {
    "torch": eager,
    "torch-compile": compiled,
    "torch-tf32": lambda: PRODUCTS,
    "torch-addmm": lambda: EAGER_BY_ADDMM,
    "torch-addmm-tf32": lambda: EAGER_BY_ADDMM,
    "torch-addmm-compile": lambda: compile_each(BY_ADDMM),
    # The compiler's own block sizes suit reductions that wait for memory, which this one does not.
    "torch-axes-compile": lambda: compile_each({"n-body": pulls_by_axis}, coordinate_descent_tuning=True),
}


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
    runner, name = request["runner"], cases.form_name(request)
    about = f"torch {torch.__version__} on {torch.cuda.get_device_name()}"
    torch.cuda.empty_cache()
    torch.backends.cuda.matmul.allow_tf32 = runner.endswith("-tf32")
    if runner == "cupy":
        return mandelbrot(request["n"]) if name == "mandelbrot" else None
    if name in cases.CLUSTERS and runner in ("torch-addmm", "torch-addmm-tf32"):
        return k_means(inputs.make(request["inputs"][0], torch, "cuda"), cases.CLUSTERS[name]), about
    work = RUNNERS[runner]().get(name)
    if work is None:
        return None
    arrays = [inputs.make(spec, torch, "cuda") for spec in request["inputs"] or []]
    if runner == "torch-axes-compile":
        positions, masses = arrays
        arrays = [*(axis.contiguous() for axis in positions.unbind(1)), masses]
    from_host = request["host"]
    if from_host:
        arrays = [a.cpu() for a in arrays]
    if not arrays:
        work = partial(work, request["n"])

    def job() -> Any:
        answer = work(*(a.cuda() for a in arrays)) if from_host else work(*arrays)
        if torch.is_tensor(answer) and answer.dim() == 0:
            return answer.item()
        if from_host or name in FETCHED:
            return answer.cpu() if torch.is_tensor(answer) else tuple(part.cpu() for part in answer)
        torch.cuda.synchronize()
        return answer

    return job, about
