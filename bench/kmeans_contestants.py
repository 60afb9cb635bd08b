"""Each library's exact Lloyd, from a given start until no label changes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import pairwise_distances_argmin

import nucleate
from inputs import Floats


@dataclass(frozen=True)
class Model:
    centers: Floats
    labels: NDArray[Any]
    n_iter: int | str
    predict: Callable[[Floats], NDArray[Any]]


Fit = Callable[[Floats, Floats, int], Model]
"""Takes the data, the start and the most iterations."""


def fit_as_set(estimator: Any, X: Floats) -> Model:
    """Fits an estimator that has scikit-learn's interface."""
    estimator.fit(X)
    return Model(
        estimator.cluster_centers_, estimator.labels_, estimator.n_iter_, estimator.predict
    )


def _fit_estimator(estimator: Any, X: Floats, start: Floats, max_iter: int) -> Model:
    model = estimator(len(start), init=start, n_init=1, tol=0, max_iter=max_iter, algorithm="lloyd")
    return fit_as_set(model, X)


def fit_nucleate(X: Floats, start: Floats, max_iter: int) -> Model:
    return _fit_estimator(nucleate.KMeans, X, start, max_iter)


def fit_sklearn(X: Floats, start: Floats, max_iter: int) -> Model:
    from sklearn.cluster import KMeans

    return _fit_estimator(KMeans, X, start, max_iter)


def fit_onedal(X: Floats, start: Floats, max_iter: int) -> Model:
    from sklearnex.cluster import KMeans

    return _fit_estimator(KMeans, X, start, max_iter)


def fit_aocl(X: Floats, start: Floats, max_iter: int) -> Model:
    from aoclda.clustering import kmeans

    model = kmeans(len(start), C=start, n_init=1, max_iter=max_iter, tol=0.0, algorithm="lloyd")
    model.fit(X)
    return Model(model.cluster_centres, model.labels, int(model.n_iter), model.predict)


def fit_faiss(X: Floats, start: Floats, max_iter: int) -> Model:
    import faiss

    # No subsampling. It stops by itself once the loss stays the same.
    model = faiss.Kmeans(
        X.shape[1],
        len(start),
        niter=max_iter,
        max_points_per_centroid=len(X),
        min_points_per_centroid=1,
    )
    model.train(X, init_centroids=start)

    def predict(rows: Floats) -> NDArray[Any]:
        return np.ravel(model.index.search(rows, 1)[1])

    return Model(model.centroids, predict(X), len(model.iteration_stats), predict)


def fit_mlpack(X: Floats, start: Floats, max_iter: int, algorithm: str) -> Model:
    """It computes in float64, and does not tell its iterations."""
    import mlpack

    out = mlpack.kmeans(
        input_=X.astype(np.float64),
        clusters=len(start),
        initial_centroids=start.astype(np.float64),
        algorithm=algorithm,
        max_iterations=max_iter,
        labels_only=True,
        allow_empty_clusters=True,
    )
    labels = np.ravel(out["output"]).astype(np.intp)
    centers = out["centroid"]
    return Model(centers, labels, "untold", partial(pairwise_distances_argmin, Y=centers))


def tree_rivals() -> dict[str, Fit]:
    """mlpack's tree and bound methods, for few columns."""
    names = ["pelleg-moore", "hamerly", "elkan", "dualtree"] if find_spec("mlpack") else []
    return {f"mlpack {name}": partial(fit_mlpack, algorithm=name) for name in names}


def rivals(dtype: str) -> dict[str, Fit]:
    """The installed rivals that compute in this precision."""
    known = [
        ("scikit-learn", "sklearn", fit_sklearn),
        ("oneDAL", "sklearnex", fit_onedal),
        ("AOCL-DA", "aoclda", fit_aocl),
    ]
    if dtype == "float32":
        known.append(("Faiss", "faiss", fit_faiss))
    return {name: fit for name, module, fit in known if find_spec(module)}
