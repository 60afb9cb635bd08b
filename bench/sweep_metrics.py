"""The contests under any metric: medoids, sites and silhouettes."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.cluster
import sklearn.metrics

import medoid_contestants
import nucleate
from cpp_calls import CppCall
from sweep_contest import MOST_WORK, Contest, plain
from sweep_inputs import Array, Shape, draw_shape, make_rows, pick

METRICS = [
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "chebyshev",
    "cosine",
    "hamming",
    "jaccard",
    "haversine",
]
"""scikit-learn has no Gower distance."""


def _draw(
    rng: np.random.Generator,
    metric: str,
    pairs_of: Callable[[Shape], float],
    is_query: bool = False,
) -> tuple[Shape, Array, Array]:
    """Rows that the metric can take, and for a query k more."""
    each = 1 if metric in ("euclidean", "cosine") else 30
    shape = draw_shape(
        rng,
        is_query,
        lambda own: (
            pairs_of(own) * (each * own.cols + 1000) <= MOST_WORK
            and (metric != "haversine" or (own.cols == 2 and own.dtype != "uint8"))
        ),
    )
    X, extra = make_rows(rng, shape, shape.k * is_query)
    usual = np.median(X[:100])
    for rows in (X, extra):
        if metric == "haversine":
            rows[:] = np.fmod(rows / 8, 1.5)
        elif metric == "jaccard":
            rows[:] = rows > usual
    return shape, X, extra


def _draw_for_pairs(rng: np.random.Generator, metric: str) -> tuple[Shape, Array]:
    return _draw(rng, metric, lambda own: own.rows**2 if own.k > 1 else np.inf)[:2]


def _fasterpam(matrix: Callable[[], Array], k: int) -> dict[str, Callable[[], Any]]:
    def run(threads: int) -> Array:
        return medoid_contestants.fasterpam(matrix(), k, 0, threads)

    return {f"FasterPAM/{threads}": partial(run, threads) for threads in (1, 2)}


def medoids(rng: np.random.Generator, _: Path, is_stored: bool = False) -> Contest:
    metric = "euclidean" if is_stored else pick(rng, METRICS)
    shape, X = _draw_for_pairs(rng, metric)
    distances = partial(sklearn.metrics.pairwise_distances, metric=metric)
    D = distances(plain(X) if is_stored else X.astype(np.float64))
    given, name = (D, "precomputed") if is_stored else (X, metric)
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(medoid_contestants.search_nucleate, given, shape.k, 0, metric=name),
    }
    calls |= _fasterpam(lambda: D if is_stored else distances(plain(X)), shape.k)
    in_cpp = CppCall("stored medoids" if is_stored else "medoids", given, shape.k, metric=metric)
    return Contest(shape, name, calls, partial(medoid_contestants.matrix_loss, D), in_cpp)


def silhouette(rng: np.random.Generator, _: Path) -> Contest:
    metric = pick(rng, METRICS)
    shape, X = _draw_for_pairs(rng, metric)
    labels = np.arange(len(X)) % shape.k
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(nucleate.silhouette_score, X, labels, metric=metric),
        "scikit-learn": lambda: sklearn.metrics.silhouette_score(plain(X), labels, metric=metric),
    }
    in_cpp = CppCall("silhouette", X, shape.k, metric=metric, labels=labels)
    return Contest(shape, metric, calls, None, in_cpp)


def p_median(rng: np.random.Generator, _: Path) -> Contest:
    """On a square matrix, which is all that the rival takes."""
    shape, X = _draw_for_pairs(rng, "euclidean")
    D = sklearn.metrics.pairwise_distances(plain(X))
    calls = {
        "nucleate": lambda: nucleate.p_median(D, shape.k).sites,
        **_fasterpam(lambda: D, shape.k),
    }
    loss_of = partial(medoid_contestants.matrix_loss, D)
    return Contest(shape, "", calls, loss_of, CppCall("p-median", D, shape.k))


def medoid_query(rng: np.random.Generator, _: Path) -> Contest:
    metric, method = pick(rng, METRICS), pick(rng, ["predict", "transform"])
    shape, X, extra = _draw(rng, metric, lambda own: 4 * own.rows * own.k, is_query=True)
    centers = plain(extra)
    model = nucleate.KMedoids(1, metric=metric).fit(centers[:1])
    model.cluster_centers_, model.medoid_indices_ = centers, np.arange(shape.k)
    pairwise = sklearn.metrics.pairwise
    rival = (
        pairwise.pairwise_distances_argmin if method == "predict" else pairwise.pairwise_distances
    )
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(getattr(model, method), X),
        "scikit-learn": lambda: rival(plain(X), centers, metric=metric),
    }
    in_cpp = CppCall(f"medoid {method}", X, shape.k, metric=metric, centers=centers)
    return Contest(shape, f"{metric} {method}", calls, None, in_cpp)
