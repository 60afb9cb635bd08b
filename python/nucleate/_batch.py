import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.exceptions import ConvergenceWarning

from nucleate import _native
from nucleate._arrays import Floats, Labels, as_matrix, as_rows, as_weights, reject_masked
from nucleate._gpu import following, like, on_host
from nucleate._parameters import RandomState, kmeans_options, settings_from


@dataclass(frozen=True, eq=False)
class KMeansBatchResult:
    centers: Floats
    """Of shape (n_problems, n_clusters, n_features)."""
    labels: Labels
    """Of shape (n_problems, n_samples)."""
    inertia: NDArray[np.float64]
    n_iter: NDArray[np.intp]
    stop_reason: list[str]


def kmeans_batch(
    X: ArrayLike,
    n_clusters: int,
    *,
    init: str | ArrayLike = "k-means++",
    n_init: int | str = "auto",
    max_iter: int = 300,
    tol: float = 1e-4,
    random_state: RandomState = None,
    algorithm: str = "auto",
    effort: str = "medium",
    metric: str = "euclidean",
    empty_clusters: str = "relocate",
    size_min: int | None = None,
    size_max: int | None = None,
    sample_weight: ArrayLike | None = None,
    device: str = "auto",
    n_threads: int | None = None,
    max_memory: int | None = None,
) -> KMeansBatchResult:
    """Solve many k-means problems of one shape, such as a product quantiser's codebooks.

    Each gets the result that `KMeans` with the same parameters and seed would give it.

    Parameters
    ----------
    X : array-like of shape (n_problems, n_samples, n_features)
        A view such as `vectors.reshape(n, m, -1).swapaxes(0, 1)` is used in place.
    n_clusters : int
    init : {"k-means++", "random"} or array-like, default="k-means++"
        Centres of shape (n_problems, n_clusters, n_features), or one set for all.
    sample_weight : array-like of shape (n_problems, n_samples) or (n_samples,), optional
    n_init, max_iter, tol, random_state, algorithm, effort, metric, empty_clusters
        As for `KMeans`.
    size_min, size_max, device, n_threads, max_memory
        As for `KMeans`.
    """
    reject_masked(X, "X")
    stack = np.asarray(on_host(X, "X"))
    if stack.ndim != 3 or stack.size == 0:
        raise ValueError(f"X needs the shape (problems, rows, columns), not {stack.shape}")
    fits = _native.kmeans_batch(
        [as_rows(points) for points in stack],
        _all_weights(sample_weight, stack.shape[:2]),
        None if isinstance(init, str) else _all_centers(init, len(stack), n_clusters),
        kmeans_options(
            n_clusters,
            init,
            n_init,
            max_iter,
            tol,
            random_state,
            algorithm,
            empty_clusters,
            effort,
            metric,
            size_min,
            size_max,
        ),
        settings_from(following(X, device), n_threads, max_memory),
    )
    centers, labels, inertia, n_iter, stop_reason, _, n_empty = zip(*fits, strict=True)
    if size_max is None and (short := np.flatnonzero(n_empty).tolist()):
        warnings.warn(
            f"{len(short)} of the problems have empty clusters, first of all problem {short[0]}. "
            "They may have too few distinct rows.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return KMeansBatchResult(
        like(X, np.array(centers)),
        like(X, np.array(labels)),
        np.array(inertia),
        np.array(n_iter),
        list(stop_reason),
    )


def _all_weights(weights: ArrayLike | None, shape: tuple[int, ...]) -> NDArray[np.float64] | None:
    if weights is None:
        return None
    reject_masked(weights, "sample_weight")
    given = np.asarray(on_host(weights, "sample_weight"))
    if given.shape not in (shape, shape[1:], ()):
        raise ValueError(f"sample_weight.shape == {given.shape}, expected {shape} or {shape[1:]}")
    return as_weights(np.broadcast_to(given, shape).ravel(), shape[0] * shape[1])


def _all_centers(init: ArrayLike, n_problems: int, n_clusters: int) -> Floats:
    reject_masked(init, "init")
    given = np.asarray(on_host(init, "init"))
    if given.ndim == 2:
        given = np.broadcast_to(given, (n_problems, *given.shape))
    if given.ndim != 3 or given.shape[:2] != (n_problems, n_clusters):
        raise ValueError(
            f"init needs {n_clusters} centres for {n_problems} problems, not shape {given.shape}"
        )
    return as_matrix(np.concatenate(given), "init")
