"""Each feature as a contest on a random input. Rivals are timed with the copies that they need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.cluster
import sklearn.metrics
from scipy import sparse
from sklearn.preprocessing import normalize

import kmeans_contestants
import medoid_contestants
import nucleate
from cpp_calls import CppCall
from inputs import loss
from sweep_inputs import MOST_VALUES, Array, Shape, draw_shape, make_rows, pick

MOST_WORK = 1e11
"""In products of the rival's. It keeps a case to a few seconds."""
METRICS = ["euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "hamming"]


@dataclass(frozen=True)
class Contest:
    shape: Shape
    options: str
    calls: dict[str, Callable[[], Any]]
    """nucleate's is first."""
    loss_of: Callable[[Any], float] | None = None
    in_cpp: CppCall | None = None


def _draw(rng: np.random.Generator, passes: float) -> tuple[Shape, Array]:
    shape = draw_shape(
        rng, False, lambda own: passes * own.rows * (own.k + 8) * (own.cols + 32) <= MOST_WORK
    )
    return shape, make_rows(rng, shape)[0]


def plain(X: Array) -> Array:
    return np.ascontiguousarray(X, np.float64 if X.dtype == np.float64 else np.float32)


def _fit_loss(X: Array, weights: Array | None = None) -> Callable[[Any], float]:
    def measure(fit: Any) -> float:
        centers = fit.centers if hasattr(fit, "centers") else fit.cluster_centers_
        labels = fit.labels if hasattr(fit, "labels") else fit.labels_
        centers = centers.reshape(-1, X.shape[1])  # One rival drops an axis of length 1.
        if weights is None:
            return loss(X, centers, labels)
        return float(weights @ np.square(X - centers[labels], dtype=np.float64).sum(axis=1))

    return measure


def estimators(kind: str = "KMeans") -> dict[str, Any]:
    modules = {"nucleate": nucleate, "scikit-learn": sklearn.cluster}
    if kind == "KMeans" and find_spec("sklearnex"):
        import sklearnex.cluster

        modules["oneDAL"] = sklearnex.cluster
    return {name: getattr(module, kind) for name, module in modules.items()}


def lloyd(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 20)
    start = plain(X[rng.choice(len(X), shape.k, replace=False)])
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(kmeans_contestants.fit_nucleate, X, start, 20)
    }
    for name, fit in kmeans_contestants.rivals(start.dtype.name).items():
        calls[name] = partial(lambda fit: fit(plain(X), start, 20), fit)
    in_cpp = CppCall("lloyd", X, shape.k, centers=start, max_iter=20)
    return Contest(shape, "", calls, _fit_loss(X), in_cpp)


def fit(rng: np.random.Generator, _: Path, kind: str = "KMeans") -> Contest:
    runs = pick(rng, [1, 1, 1, 4])
    shape, X = _draw(rng, 150 * runs)
    weights = rng.random(len(X)) + 0.1 if rng.random() < 0.25 else None
    calls: dict[str, Callable[[], Any]] = {
        name: partial(own(shape.k, n_init=runs, random_state=0).fit, X, sample_weight=weights)
        for name, own in estimators(kind).items()
    }
    options = f"{runs} runs" * (runs > 1) + " weights" * (weights is not None)
    in_cpp = CppCall(kind, X, shape.k, weights=weights, runs=runs)
    return Contest(shape, options, calls, _fit_loss(X, weights), in_cpp)


def cosine(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 150)
    calls: dict[str, Callable[[], Any]] = {
        name: partial(lambda own: own(shape.k, random_state=0).fit(normalize(plain(X))), own)
        for name, own in estimators().items()
    }
    X[:, 0] += ~X.any(axis=1)  # Each library has its own rule for a row of zeros.
    calls["nucleate"] = partial(nucleate.KMeans(shape.k, metric="cosine", random_state=0).fit, X)
    units = normalize(X.astype(np.float64))
    return Contest(
        shape,
        "",
        calls,
        lambda own: loss(units, normalize(own.cluster_centers_), own.labels_) / 2,
        CppCall("KMeans", X, shape.k, metric="cosine"),
    )


def subcluster(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 150)
    kinds = estimators() | {"nucleate": nucleate.SubclusterKMeans}
    calls = {name: partial(own(shape.k, random_state=0).fit, X) for name, own in kinds.items()}
    return Contest(shape, "", dict(calls), _fit_loss(X), CppCall("subcluster", X, shape.k))


def sparse_fit(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 300)
    rows = sparse.csr_matrix(plain(X) * (rng.random(X.shape) < 4 / (shape.cols + 4) ** 0.75))
    kinds = list(estimators().items())[:2]
    calls = {name: partial(own(shape.k, random_state=0).fit, rows) for name, own in kinds}
    return Contest(
        shape, "", dict(calls), _fit_loss(rows.toarray()), CppCall("KMeans", rows, shape.k)
    )


def with_centers(centers: Array, rng: np.random.Generator) -> dict[str, Any]:
    """Each library's fitted model."""
    models = {}
    for name, kind in estimators().items():
        if name == "oneDAL" and len(centers) == 1:  # It hands that case to scikit-learn.
            continue
        model = kind(2, max_iter=1).fit(rng.random((4, centers.shape[1]), centers.dtype))
        for layer in (model, getattr(model, "_onedal_estimator", model)):
            layer.n_clusters, layer.cluster_centers_ = len(centers), centers
        models[name] = model
    return models


def query(rng: np.random.Generator, _: Path, method: str) -> Contest:
    most_pairs = MOST_VALUES if method == "transform" else np.inf
    shape = draw_shape(
        rng,
        True,
        lambda own: own.rows * own.k <= min(most_pairs, MOST_WORK / 2 / (own.cols + 32)),
    )
    X, extra = make_rows(rng, shape, shape.k)
    centers = plain(extra)
    as_fitted = np.asarray if X.dtype == centers.dtype else plain
    calls: dict[str, Callable[[], Any]] = {}
    for name, model in with_centers(centers, rng).items():
        read = np.asarray if name == "nucleate" else as_fitted
        calls[name] = partial(lambda own, read: own(read(X)), getattr(model, method), read)
    if method == "predict" and centers.dtype == np.float32 and find_spec("faiss"):
        import faiss

        index = faiss.IndexFlatL2(shape.cols)
        index.add(centers)
        calls["Faiss"] = lambda: index.search(plain(X), 1)[1][:, 0]
    loss_of = partial(loss, X, centers) if method == "predict" else None
    return Contest(shape, "", calls, loss_of, CppCall(method, X, shape.k, centers=centers))


def _draw_for_pairs(rng: np.random.Generator, metric: str) -> tuple[Shape, Array]:
    each = 1 if metric in ("euclidean", "cosine") else 30
    shape = draw_shape(
        rng,
        False,
        lambda own: own.k > 1 and own.rows**2 * (each * own.cols + 1000) <= MOST_WORK,
    )
    return shape, make_rows(rng, shape)[0]


def medoids(rng: np.random.Generator, _: Path, is_stored: bool = False) -> Contest:
    metric = "euclidean" if is_stored else pick(rng, METRICS)
    shape, X = _draw_for_pairs(rng, metric)
    distances = partial(sklearn.metrics.pairwise_distances, metric=metric)
    D = distances(plain(X) if is_stored else X.astype(np.float64))
    given, name = (D, "precomputed") if is_stored else (X, metric)
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(medoid_contestants.search_nucleate, given, shape.k, 0, metric=name),
    }

    def fasterpam(threads: int) -> Array:
        matrix = D if is_stored else distances(plain(X))
        return medoid_contestants.fasterpam(matrix, shape.k, 0, threads)

    calls |= {f"FasterPAM/{threads}": partial(fasterpam, threads) for threads in (1, 2)}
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
