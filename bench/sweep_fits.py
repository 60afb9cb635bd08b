"""The contests of k-means fits."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

import kmeans_contestants
import nucleate
from cpp_calls import CppCall
from inputs import loss
from sweep_contest import MOST_WORK, Contest, estimators, plain
from sweep_inputs import MOST_VALUES, Array, Shape, draw_shape, log_uniform, make_rows, pick


def _is_affordable(shape: Shape, passes: float) -> bool:
    return passes * shape.rows * (shape.k + 8) * (shape.cols + 32) <= MOST_WORK


def _draw(rng: np.random.Generator, passes: float) -> tuple[Shape, Array]:
    shape = draw_shape(rng, False, partial(_is_affordable, passes=passes))
    return shape, make_rows(rng, shape)[0]


def _fit_loss(X: Array, weights: Array | None = None) -> Callable[[Any], float]:
    def measure(fit: Any) -> float:
        centers = fit.centers if hasattr(fit, "centers") else fit.cluster_centers_
        labels = fit.labels if hasattr(fit, "labels") else fit.labels_
        centers = centers.reshape(-1, X.shape[1])  # One rival drops an axis of length 1.
        if weights is None:
            return loss(X, centers, labels)
        return float(weights @ np.square(X - centers[labels], dtype=np.float64).sum(axis=1))

    return measure


def lloyd(rng: np.random.Generator, _: Path) -> Contest:
    shape, X = _draw(rng, 20)
    start = plain(X[rng.choice(len(X), shape.k, replace=False)])
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(kmeans_contestants.fit_nucleate, X, start, 20)
    }
    for name, fit in kmeans_contestants.rivals(start.dtype.name).items():
        calls[name] = partial(lambda fit: fit(plain(X), start, 20), fit)
    in_cpp = CppCall("lloyd", X, shape.k, centers=start, count=20)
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


def batch(rng: np.random.Generator, _: Path) -> Contest:
    """The rivals fit one problem after another."""
    count = log_uniform(rng, 2, 128)
    shape = draw_shape(
        rng,
        False,
        lambda own: own.rows * own.cols * count <= MOST_VALUES and _is_affordable(own, 150 * count),
    )
    shape = replace(shape, layout="rows")
    X = np.stack([make_rows(rng, shape)[0] for _ in range(count)])

    def ours() -> Any:
        result = nucleate.kmeans_batch(X, shape.k, random_state=0)
        return result.centers, result.labels

    def in_turn(kind: Any) -> Any:
        fits = [kind(shape.k, random_state=0).fit(rows) for rows in X]
        return [own.cluster_centers_ for own in fits], [own.labels_ for own in fits]

    calls = {name: partial(in_turn, kind) for name, kind in estimators().items()}
    return Contest(
        shape,
        f"{count} problems",
        {**calls, "nucleate": ours},
        lambda found: sum(map(loss, X, *found)),
        CppCall("batch", X.reshape(-1, shape.cols), shape.k, count=count),
    )


def size_limits(rng: np.random.Generator, _: Path) -> Contest:
    """The rival solves a flow of rows times k arcs in each iteration, so the inputs are small."""
    from k_means_constrained import KMeansConstrained

    shape = draw_shape(rng, False, lambda own: own.k > 1 and own.rows * own.k <= 30_000)
    X = make_rows(rng, shape)[0]
    most = int(np.ceil(shape.rows / shape.k * pick(rng, [1, 1.1, 1.5])))
    rival = KMeansConstrained(shape.k, size_max=most, n_init=1, random_state=0)
    calls: dict[str, Callable[[], Any]] = {
        "nucleate": partial(nucleate.KMeans(shape.k, size_max=most, random_state=0).fit, X),
        "constrained": lambda: rival.fit(plain(X)),
    }
    in_cpp = CppCall("KMeans", X, shape.k, count=most)
    return Contest(shape, f"at most {most}", calls, _fit_loss(X), in_cpp)
