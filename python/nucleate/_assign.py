import numpy as np
from numpy.typing import ArrayLike, NDArray

from nucleate import _native
from nucleate._arrays import Labels, as_matrix, as_points
from nucleate._gpu import empty_beside, like
from nucleate._parameters import settings_from


def assign(
    X: ArrayLike,
    centers: ArrayLike,
    *,
    device: str = "auto",
    n_threads: int | None = None,
    max_memory: int | None = None,
) -> tuple[Labels, NDArray[np.float64]]:
    """Find each row's nearest centre.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
    centers : array-like of shape (n_clusters, n_features)
    device, n_threads, max_memory
        As for `KMeans`.

    Returns
    -------
    labels : ndarray of shape (n_samples,)
        Ties go to the lowest index.
    distances : ndarray of shape (n_samples,)
        Euclidean, in float64.
    """
    settings = settings_from(device, n_threads, max_memory)
    points = as_points(X, device)
    labels, distances = (empty_beside(points, (len(points),), t) for t in (np.int32, np.float64))
    _native.assign(points, as_matrix(centers, "centers"), labels, distances, settings)
    return like(X, labels), like(X, distances)
