"""Each library as its users run it: from the data to centres and a label for every row."""

from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

import nucleate
from inputs import Floats

Clustering = tuple[Floats, NDArray[Any]]
Run = Callable[[Floats, int, int], Clustering]
"""Takes the data, k and a seed."""


def _of(estimator: Any, X: Floats) -> Clustering:
    estimator.fit(X)
    return estimator.cluster_centers_, estimator.labels_


def run_nucleate(X: Floats, k: int, seed: int, **options: Any) -> Clustering:
    return _of(nucleate.KMeans(k, random_state=seed, **options), X)


def run_sklearn(X: Floats, k: int, seed: int) -> Clustering:
    from sklearn.cluster import KMeans

    return _of(KMeans(k, random_state=seed), X)


def run_breathing(X: Floats, k: int, seed: int) -> Clustering:
    from bkmeans import BKMeans

    model = BKMeans(n_clusters=k, random_state=seed).fit(X)
    return model.cluster_centers_, model.predict(X)


def run_faiss(X: Floats, k: int, seed: int, rows_per_center: int = 256) -> Clustering:
    import faiss

    model = faiss.Kmeans(
        X.shape[1], k, seed=seed, min_points_per_centroid=1, max_points_per_centroid=rows_per_center
    )
    model.train(X)
    return model.centroids, np.ravel(model.index.search(X, 1)[1])


def run_e_means(X: Floats, k: int, seed: int) -> Clustering:
    from faiss.contrib.e_means import NumpyEmeans

    model = NumpyEmeans(X.shape[1], k, seed=seed)
    centers = model.train(X)[0]
    return centers, np.ravel(model.assign(X)[1])


def run_super(X: Floats, k: int, seed: int, quantizer: str, hierarchical: bool) -> Clustering:
    from superkmeans import SuperKMeans

    model = SuperKMeans(k, X.shape[1], hierarchical, quantizer, seed=seed)
    centers = model.train(X)
    return centers, model.assign_training_points(X, centers)


def run_rabitq(X: Floats, k: int, seed: int, kind: str) -> Clustering:
    import rabitqlib

    model = getattr(rabitqlib, kind)(X.shape[1], k, seed=seed, min_points_per_centroid=1)
    model.train(X)
    return model.centroids, np.ravel(model.assignments)


def rivals(X: Floats, k: int) -> dict[str, Run]:
    """The installed rivals that take this shape, with their default settings but for the mode."""
    known: list[tuple[str, str, Run]] = [
        ("scikit-learn", "sklearn", run_sklearn),
        ("Faiss", "faiss", run_faiss),
        ("e-means", "faiss", run_e_means),
    ]
    if len(X) > 256 * k:
        known.append(("Faiss, all rows", "faiss", partial(run_faiss, rows_per_center=len(X))))
    is_long = X.shape[1] >= 64
    for quantizer in ["f32", "sq8", "lvq4", "rabitq"] if is_long else ["f32"]:
        for mode, hierarchical in (("flat", False), ("tree", True)):
            run = partial(run_super, quantizer=quantizer, hierarchical=hierarchical)
            known.append((f"SuperKMeans {mode} {quantizer}", "superkmeans", run))
    for kind in ["RaBitQKMeans", "QGKMeans"][: is_long * (1 + (k > 32))]:
        known.append((kind, "rabitqlib", partial(run_rabitq, kind=kind)))
    return {name: run for name, module, run in known if find_spec(module)}
