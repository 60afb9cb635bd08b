"""The contests of rows against given centres."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.neighbors import NearestNeighbors

import nucleate
from cpp_calls import CppCall
from inputs import loss
from sweep_contest import MOST_WORK, Contest, estimators, plain
from sweep_inputs import MOST_VALUES, Array, draw_shape, log_uniform, make_rows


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


def _faiss_index(centers: Array) -> Any:
    """None if Faiss is absent, or cannot take their type."""
    if centers.dtype != np.float32 or not find_spec("faiss"):
        return None
    import faiss

    index = faiss.IndexFlatL2(centers.shape[1])
    index.add(centers)
    return index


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
    if method == "predict" and (index := _faiss_index(centers)):
        calls["Faiss"] = lambda: index.search(plain(X), 1)[1][:, 0]
    loss_of = partial(loss, X, centers) if method == "predict" else None
    return Contest(shape, "", calls, loss_of, CppCall(method, X, shape.k, centers=centers))


def nearest(rng: np.random.Generator, _: Path) -> Contest:
    """The rivals' indexes are built beforehand."""
    top = log_uniform(rng, 1, 32)
    shape = draw_shape(
        rng,
        True,
        lambda own: (
            own.k >= top
            and own.rows * top <= MOST_VALUES / 4
            and own.rows * own.k * (own.cols + 32) <= MOST_WORK / 2
        ),
    )
    X, extra = make_rows(rng, shape, shape.k)
    centers = plain(extra)
    calls: dict[str, Callable[[], Any]] = {"nucleate": partial(nucleate.assign, X, centers, top)}
    for method in ["brute", "kd_tree"][: 1 + (shape.cols <= 8)]:
        model = NearestNeighbors(n_neighbors=top, algorithm=method).fit(centers)
        calls[f"sklearn/{method[:2]}"] = partial(lambda own: own.kneighbors(plain(X)), model)
    if index := _faiss_index(centers):
        calls["Faiss"] = lambda: index.search(plain(X), top)
    in_cpp = CppCall("nearest", X, shape.k, centers=centers, count=top)
    return Contest(shape, f"top {top}", calls, None, in_cpp)
