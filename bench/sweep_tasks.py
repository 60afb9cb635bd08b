"""Each feature as a contest on a random input. Rivals are timed with the copies that they need."""

import os
import subprocess
import sys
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
from command_line import command_for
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


def _draw(rng: np.random.Generator, passes: float) -> tuple[Shape, Array]:
    shape = draw_shape(
        rng, False, lambda own: passes * own.rows * (own.k + 8) * (own.cols + 32) <= MOST_WORK
    )
    return shape, make_rows(rng, shape)[0]


def _plain(X: Array) -> Array:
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


def _estimators(kind: str = "KMeans") -> dict[str, Any]:
    modules = {"nucleate": nucleate, "scikit-learn": sklearn.cluster}
    if kind == "KMeans" and find_spec("sklearnex"):
        import sklearnex.cluster

        modules["oneDAL"] = sklearnex.cluster
    return {name: getattr(module, kind) for name, module in modules.items()}


def lloyd(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 20)
    start = _plain(X[rng.choice(len(X), shape.k, replace=False)])
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(kmeans_contestants.fit_nucleate, X, start, 20)
    }
    for name, fit in kmeans_contestants.rivals(start.dtype.name).items():
        calls[name] = partial(lambda fit: fit(_plain(X), start, 20), fit)
    return Contest(shape, "", calls, _fit_loss(X))


def fit(rng: np.random.Generator, _: Path, kind: str = "KMeans") -> Contest:
    runs = pick(rng, [1, 1, 1, 4])
    shape, X = _draw(rng, 150 * runs)
    weights = rng.random(len(X)) + 0.1 if rng.random() < 0.25 else None
    calls: dict[str, Callable[[], Any]] = {
        name: partial(own(shape.k, n_init=runs, random_state=0).fit, X, sample_weight=weights)
        for name, own in _estimators(kind).items()
    }
    options = f"{runs} runs" * (runs > 1) + " weights" * (weights is not None)
    return Contest(shape, options, calls, _fit_loss(X, weights))


def cosine(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 150)
    calls: dict[str, Callable[[], Any]] = {
        name: partial(lambda own: own(shape.k, random_state=0).fit(normalize(_plain(X))), own)
        for name, own in _estimators().items()
    }
    X[:, 0] += ~X.any(axis=1)  # Each library has its own rule for a row of zeros.
    calls["nucleate"] = partial(nucleate.KMeans(shape.k, metric="cosine", random_state=0).fit, X)
    units = normalize(X.astype(np.float64))
    return Contest(
        shape, "", calls, lambda own: loss(units, normalize(own.cluster_centers_), own.labels_) / 2
    )


def subcluster(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 150)
    kinds = _estimators() | {"nucleate": nucleate.SubclusterKMeans}
    calls = {name: partial(own(shape.k, random_state=0).fit, X) for name, own in kinds.items()}
    return Contest(shape, "", dict(calls), _fit_loss(X))


def sparse_fit(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 300)
    rows = sparse.csr_matrix(_plain(X) * (rng.random(X.shape) < 4 / (shape.cols + 4) ** 0.75))
    kinds = list(_estimators().items())[:2]
    calls = {name: partial(own(shape.k, random_state=0).fit, rows) for name, own in kinds}
    return Contest(shape, "", dict(calls), _fit_loss(rows.toarray()))


def command(rng: np.random.Generator, folder: Path) -> Contest:
    """The rivals pay for starting a bare Python and for safe writes, but not for their imports."""
    shape = draw_shape(
        rng, False, lambda own: 1e7 < own.rows * (own.k + 8) * (own.cols + 32) <= MOST_WORK / 150
    )
    np.save(path := folder / "x.npy", X := make_rows(rng, shape)[0])
    labels, centers = folder / "labels.npy", folder / "centers.npy"

    def ours() -> kmeans_contestants.Model:
        line = command_for("kmeans", path, n_clusters=shape.k, labels=labels, centers=centers)
        subprocess.run(line, check=True, capture_output=True)
        return kmeans_contestants.Model(np.load(centers), np.load(labels), 0, np.asarray)

    def theirs(kind: Any) -> Any:
        model = kind(shape.k, random_state=0).fit(np.load(path))
        np.save(labels, model.labels_)
        np.save(centers, model.cluster_centers_)
        for output in (labels, centers):
            with output.open() as file:
                os.fsync(file.fileno())
        subprocess.run([sys.executable, "-S", "-c", ""], check=True)
        return model

    calls = {name: partial(theirs, own) for name, own in _estimators().items()}
    return Contest(shape, "", {**calls, "nucleate": ours}, _fit_loss(X))


def query(rng: np.random.Generator, _: Path, method: str) -> Contest:
    most_pairs = MOST_VALUES if method == "transform" else np.inf
    shape = draw_shape(
        rng,
        True,
        lambda own: own.rows * own.k <= min(most_pairs, MOST_WORK / 2 / (own.cols + 32)),
    )
    X, extra = make_rows(rng, shape, shape.k)
    centers = _plain(extra)
    as_fitted = np.asarray if X.dtype == centers.dtype else _plain
    calls: dict[str, Callable[[], Any]] = {}
    for name, kind in _estimators().items():
        if name == "oneDAL" and shape.k == 1:  # It hands that case to scikit-learn.
            continue
        model = kind(2, max_iter=1).fit(rng.random((4, shape.cols), centers.dtype))
        for layer in (model, getattr(model, "_onedal_estimator", model)):
            layer.n_clusters, layer.cluster_centers_ = shape.k, centers
        read = np.asarray if name == "nucleate" else as_fitted
        calls[name] = partial(lambda own, read: own(read(X)), getattr(model, method), read)
    if method == "predict" and centers.dtype == np.float32 and find_spec("faiss"):
        import faiss

        index = faiss.IndexFlatL2(shape.cols)
        index.add(centers)
        calls["Faiss"] = lambda: index.search(_plain(X), 1)[1][:, 0]
    return Contest(shape, "", calls, partial(loss, X, centers) if method == "predict" else None)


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
    D = distances(_plain(X) if is_stored else X.astype(np.float64))
    given, name = (D, "precomputed") if is_stored else (X, metric)
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(medoid_contestants.search_nucleate, given, shape.k, 0, metric=name),
    }

    def fasterpam(threads: int) -> Array:
        matrix = D if is_stored else distances(_plain(X))
        return medoid_contestants.fasterpam(matrix, shape.k, 0, threads)

    calls |= {f"FasterPAM/{threads}": partial(fasterpam, threads) for threads in (1, 2)}
    return Contest(shape, name, calls, partial(medoid_contestants.matrix_loss, D))


def silhouette(rng: np.random.Generator, _: Path) -> Contest:
    metric = pick(rng, METRICS)
    shape, X = _draw_for_pairs(rng, metric)
    labels = np.arange(len(X)) % shape.k
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(nucleate.silhouette_score, X, labels, metric=metric),
        "scikit-learn": lambda: sklearn.metrics.silhouette_score(_plain(X), labels, metric=metric),
    }
    return Contest(shape, metric, calls)


TASKS: dict[str, Callable[[np.random.Generator, Path], Contest]] = {
    "fit": fit,
    "Lloyd": lloyd,
    "cosine": cosine,
    "mini-batch": partial(fit, kind="MiniBatchKMeans"),
    "subcluster": subcluster,
    "sparse": sparse_fit,
    "command line": command,
    "predict": partial(query, method="predict"),
    "transform": partial(query, method="transform"),
    "score": partial(query, method="score"),
    "medoids": medoids,
    "stored medoids": partial(medoids, is_stored=True),
    "silhouette": silhouette,
}
