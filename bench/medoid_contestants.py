"""Each library's k-medoids, under Euclidean distance. All return the medoids' rows."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances, pairwise_distances_argmin

import nucleate
from inputs import Floats

Medoids = NDArray[Any]
Search = Callable[[Floats, int, int], Medoids]
"""Takes the data, the number of medoids and a seed."""


def search_nucleate(X: Floats, k: int, seed: int, **options: Any) -> Medoids:
    model = nucleate.KMedoids(k, random_state=seed, **options)
    return np.asarray(model.fit(X).medoid_indices_)


def fasterpam(D: Floats, k: int, seed: int, threads: int = -1, transposed: bool = True) -> Medoids:
    """It reads columns, so the transposed view of a symmetric matrix is the quicker."""
    import kmedoids

    result = kmedoids.fasterpam(D.T if transposed else D, k, random_state=seed, n_cpu=threads)
    return np.asarray(result.medoids, dtype=np.intp)


def fasterpam_settings() -> dict[str, Search]:
    return {
        f"FasterPAM {view}, {threads} thread": partial(
            fasterpam, threads=threads, transposed=view == "D.T"
        )
        for view in ("D", "D.T")
        for threads in (1, 2)
    }


def product_matrix(X: Floats) -> Floats:
    """The quickest way to a matrix that we know: one product in the data's own precision."""
    norms = np.einsum("ij,ij->i", X, X)
    D: Floats = X @ np.ascontiguousarray(-2 * X.T)
    D += norms
    D += norms[:, None]
    np.sqrt(np.maximum(D, 0, out=D), out=D)
    np.fill_diagonal(D, 0)
    return D


def matrix_then_fasterpam() -> dict[str, Search]:
    return {
        "NumPy + FasterPAM": lambda X, k, seed: fasterpam(product_matrix(X), k, seed),
        "scikit-learn + FasterPAM": lambda X, k, seed: fasterpam(pairwise_distances(X), k, seed),
    }


def onebatch(X: Floats, k: int, seed: int) -> Medoids:
    from onebatch import OneBatchPAM

    return np.asarray(OneBatchPAM(n_medoids=k, random_state=seed).fit(X).medoid_indices_)


def clara(X: Floats, k: int, seed: int) -> Medoids:
    """The best of FasterPAM on five samples, of the size that Schubert and Rousseeuw advise."""
    rng = np.random.default_rng(seed)
    best, least = np.empty(0, np.intp), np.inf
    for _ in range(5):
        rows = np.union1d(best, rng.choice(len(X), 80 + 4 * k - len(best), replace=False))
        medoids = rows[fasterpam(pairwise_distances(X[rows]), k, seed)]
        if (cost := distance_loss(X, medoids)) < least:
            best, least = medoids, cost
    return best


def distance_loss(X: Floats, medoids: Medoids) -> float:
    """The sum of Euclidean distances in float64, by code that nucleate does not share."""
    centers = X[medoids].astype(np.float64)
    total = 0.0
    for rows in np.array_split(X, 1 + X.size // 2**22):
        nearest = pairwise_distances_argmin(rows.astype(np.float64), centers)
        total += float(np.linalg.norm(rows - centers[nearest], axis=1).sum())
    return total


def matrix_loss(D: Floats, medoids: Medoids) -> float:
    return float(D[:, medoids].min(axis=1).sum(dtype=np.float64))
