"""What is measured on a GPU, beside rivals in PyTorch."""

from collections.abc import Callable, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np

import gpu_contestants as contestants
import nucleate
from case import Case, Measurement, report
from gpu_contestants import Tensor
from inputs import Floats, random_rows, scattered_blobs, uniform
from timing import alternate


def _on_gpu(values: Floats) -> Tensor:
    import torch

    return torch.from_numpy(values).cuda()


def _compare(case: Case, calls: Mapping[str, Callable[[], Tensor]]) -> float:
    """Each call gives centres. Its first run warms the context and compiles a rival's kernels."""

    def finish(call: Callable[[], Tensor]) -> Floats:
        return np.asarray(call().cpu())  # Which waits for the GPU.

    finished = {
        name: partial(finish, call)
        for name, call in calls.items()
        if name == "nucleate" or case.rival in name
    }
    for call in finished.values():
        call()
    times, X = alternate(finished, case.rounds), _on_gpu(case.X)
    losses = {name: contestants.loss(X, _on_gpu(run.result)) for name, run in times.items()}
    return report(times, {name: f"loss {value:.8g}" for name, value in losses.items()})


def _from_host(
    case: Case, model: nucleate.KMeans | nucleate.KMedoids | nucleate.SubclusterKMeans
) -> Tensor:
    return _on_gpu(model.fit(case.X).cluster_centers_)


def lloyd_from_host(case: Case) -> float:
    """75 iterations, as the NPU paper's largest run had."""
    start = random_rows(case.X, case.k, case.rng)
    model = nucleate.KMeans(case.k, init=start, tol=0, max_iter=75, device="cuda")
    return _compare(
        case,
        {
            "nucleate": partial(_from_host, case, model),
            "the paper's chain": lambda: contestants.fit_paper(_on_gpu(case.X), _on_gpu(start), 75),
        },
    )


def medoids_from_host(case: Case) -> float:
    rows = case.rng.choice(len(case.X), case.k, replace=False)
    model = nucleate.KMedoids(
        case.k, metric="sqeuclidean", method="alternate", init=rows, device="cuda"
    )
    start = _on_gpu(case.X[rows])
    return _compare(
        case,
        {
            "nucleate": partial(_from_host, case, model),
            "the paper's medoids": lambda: contestants.medoids_paper(_on_gpu(case.X), start, 300),
        },
    )


def subcluster_from_host(case: Case) -> float:
    new = partial(nucleate.SubclusterKMeans, case.k, random_state=0)
    models = {"nucleate": new(device="cuda"), "nucleate on the CPU": new(device="cpu")}
    return _compare(
        case, {name: partial(_from_host, case, model) for name, model in models.items()}
    )


def lloyd_resident(case: Case) -> float:
    """To convergence, on data that is on the card already."""
    X, start = _on_gpu(case.X), _on_gpu(random_rows(case.X, case.k, case.rng))
    fits = {"nucleate": contestants.fit_nucleate, **contestants.rivals()}
    return _compare(case, {name: partial(fit, X, start, 300) for name, fit in fits.items()})


def suites(_: Path) -> dict[str, list[Measurement]]:
    if "cuda:0" not in nucleate.devices() or not find_spec("torch"):
        return {}
    largest = uniform(500_000, 1024, 1000)
    return {
        "gpu-host": [
            (largest, lloyd_from_host),
            (largest, medoids_from_host),
            (scattered_blobs(500_000, 1000), subcluster_from_host),
        ],
        "gpu-resident": [(uniform(200_000, d, 1000), lloyd_resident) for d in (128, 768)],
    }
