import numpy as np
from numpy.typing import ArrayLike, NDArray

from nucleate import _native
from nucleate._arrays import Labels, as_matrix, as_points
from nucleate._gpu import empty_beside, like
from nucleate._parameters import name_of, settings_from, whole_number


def assign(
    X: ArrayLike,
    centers: ArrayLike,
    top: int = 1,
    *,
    metric: str = "euclidean",
    device: str = "auto",
    n_threads: int | None = None,
    max_memory: int | None = None,
) -> tuple[Labels, NDArray[np.float64]]:
    """Find each row's nearest centre, or its `top` nearest in order.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    centers : array-like of shape (n_clusters, n_features)
    top : int, default=1
    metric, device, n_threads, max_memory
        As for `KMeans`.

    Returns
    -------
    labels : ndarray of shape (n_samples,), or (n_samples, top) if `top` is above 1
        Ties go to the lowest index.
    distances : ndarray of the same shape
        Euclidean or 1 - cos, in float64.
    """
    settings = settings_from(device, n_threads, max_memory)
    points = as_points(X, device)
    targets = as_matrix(centers, "centers")
    top = whole_number("top", top)
    shape = (len(points),) if top == 1 else (len(points), min(top, len(targets)))
    beside = points if top == 1 and metric != "cosine" else None
    labels = empty_beside(beside, shape, np.int32)
    distances = empty_beside(beside, shape, np.float64)
    _native.assign(points, targets, name_of("metric", metric), top, labels, distances, settings)
    return like(X, labels), like(X, distances)
