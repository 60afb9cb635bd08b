"""Each library's Lloyd on PyTorch's tensors, from a given start. All return the centres."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import nucleate

Tensor = Any
Fit = Callable[[Tensor, Tensor, int], Tensor]
"""Takes the data, the start and the most iterations."""


def fit_nucleate(X: Tensor, start: Tensor, max_iter: int) -> Tensor:
    model = nucleate.KMeans(len(start), init=start, tol=0, max_iter=max_iter, algorithm="lloyd")
    return X.new_tensor(model.set_params(device="cuda").fit(X).cluster_centers_)


def _squared_distances(A: Tensor, B: Tensor) -> Tensor:
    return A.square().sum(1)[:, None] + B.square().sum(1) - 2 * (A @ B.T)


def fit_paper(X: Tensor, start: Tensor, max_iter: int) -> Tensor:
    """The NPU paper's chain of operators: the whole distance matrix, then a one-hot product."""
    centers, norms = start, X.square().sum(1)[:, None]
    for _ in range(max_iter):
        labels = (norms + centers.square().sum(1) - 2 * (X @ centers.T)).argmin(1)
        members = X.new_zeros(len(X), len(centers)).scatter_(1, labels[:, None], 1)
        sizes = members.sum(0)[:, None]
        previous, centers = centers, (members.T @ X / sizes).where(sizes > 0, centers)
        if centers.equal(previous):
            break
    return centers


def medoids_paper(X: Tensor, start: Tensor, max_iter: int) -> Tensor:
    """Its k-medoids: a matrix of squared distances for each cluster."""
    medoids = start
    for _ in range(max_iter):
        labels = _squared_distances(X, medoids).argmin(1)
        previous, medoids = medoids, medoids.clone()
        for cluster in labels.unique().tolist():
            rows = X[labels == cluster]
            medoids[cluster] = rows[_squared_distances(rows, rows).sum(1).argmin()]
        if medoids.equal(previous):
            break
    return medoids


def _fit_flash(
    module: str, function: str, half: bool, X: Tensor, start: Tensor, max_iter: int
) -> Tensor:
    X, start = (X.half(), start.half()) if half else (X, start.clone())
    # It stops once no centre moves by `tol` or more, so 0 would never stop it.
    fit = partial(getattr(import_module(module), function), max_iters=max_iter, tol=1e-12)
    return fit(X[None], len(start), init_centroids=start[None])[1][0].float()


def rivals() -> dict[str, Fit]:
    """The flash libraries' labels are not exact, least of all in float16."""
    found: dict[str, Fit] = {"the paper's chain": fit_paper}
    for module, function in (("flash_kmeans", "batch_kmeans_Euclid"), ("flashlib", "flash_kmeans")):
        for half in (False, True) if find_spec(module) else ():
            found[module + ", float16" * half] = partial(_fit_flash, module, function, half)
    return found


def loss(X: Tensor, centers: Tensor) -> float:
    """In float64, with each row at its nearest centre."""
    return sum(
        float(_squared_distances(rows.double(), centers.double()).amin(1).sum())
        for rows in X.split(2**16)
    )
