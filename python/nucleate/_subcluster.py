from __future__ import annotations

from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nucleate import _native
from nucleate._arrays import Floats, as_rows, as_weights
from nucleate._gpu import following, like
from nucleate._means import MeansClusterer
from nucleate._parameters import (
    RandomState,
    count_or_auto,
    name_of,
    progress_line,
    real_number,
    seed_from,
    settings_from,
    truth_value,
    whole_number,
)

if TYPE_CHECKING:
    from nucleate._native import _Compression


def _compression(scheme: Any, n_subclusters: Any, ratio: Any, metric: Any) -> _Compression:
    return (
        name_of("scheme", scheme),
        count_or_auto("n_subclusters", n_subclusters),
        real_number("compression", ratio),
        name_of("landmark_metric", metric),
    )


def compress(
    X: ArrayLike,
    scheme: str = "unequal",
    n_subclusters: int | str = "auto",
    compression: float = 5,
    random_state: RandomState = None,
    *,
    landmark_metric: str = "euclidean",
    sample_weight: ArrayLike | None = None,
    device: str = "auto",
    n_threads: int | None = None,
    max_memory: int | None = None,
) -> tuple[Floats, NDArray[np.float64]]:
    """Replace the rows by fewer, weighted points: the local centres of `SubclusterKMeans`.

    The parameters are that estimator's.

    Returns
    -------
    points : ndarray of shape (about n_samples / compression, n_features)
        In the units of `X`.
    weights : ndarray of shape (len(points),)
        The weight of the rows that each point stands for.
    """
    points = as_rows(X)
    centers, weights = _native.compress(
        points,
        as_weights(sample_weight, len(points)),
        _compression(scheme, n_subclusters, compression, landmark_metric),
        seed_from(random_state),
        settings_from(following(X, device), n_threads, max_memory),
    )
    return like(X, centers), like(X, weights)


class SubclusterKMeans(MeansClusterer):
    """k-means on a summary of the data: the local centres of groups formed by landmarks.

    Parameters
    ----------
    n_clusters : int, default=8
    scheme : {"unequal", "equal"}, default="unequal"
        With each column scaled to [0, 1], rows are grouped by the nearest landmark on the diagonal,
        or into groups of one size by their distance from the lowest corner. The scaling serves
        nothing else.
    n_subclusters : int or "auto", default="auto"
        Groups. "auto" keeps them small, yet large enough to tell the clusters apart.
    compression : float, default=5
        Rows for each local centre. If that leaves fewer centres than clusters, k-means runs on the
        rows themselves.
    landmark_metric : {"euclidean", "manhattan"}, default="euclidean"
    refine : bool, default=False
        Whether to finish with Lloyd's iterations on all rows. That also happens if a cluster would
        otherwise be empty.
    n_init, max_iter, tol, verbose, random_state, device, n_threads, max_memory
        As for `KMeans`.

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, device_, n_features_in_, feature_names_in_
        As for `KMeans`: in the units of `X`, and over all its rows.
    n_iter_, stop_reason_
        Of the k-means on the local centres, or of the refinement.
    n_subclusters_ : int
        Groups that had rows.
    n_points_ : int
        Local centres.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        scheme: str = "unequal",
        n_subclusters: int | str = "auto",
        compression: float = 5,
        landmark_metric: str = "euclidean",
        refine: bool = False,
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: RandomState = None,
        device: str = "auto",
        n_threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.scheme = scheme
        self.n_subclusters = n_subclusters
        self.compression = compression
        self.landmark_metric = landmark_metric
        self.refine = refine
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.device = device
        self.n_threads = n_threads
        self.max_memory = max_memory

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        points = as_rows(X, self, reset=True)
        with progress_line() if self.verbose else nullcontext() as show:
            fit, self.n_subclusters_, self.n_points_ = _native.subcluster(
                points,
                as_weights(sample_weight, len(points)),
                whole_number("n_clusters", self.n_clusters),
                _compression(
                    self.scheme, self.n_subclusters, self.compression, self.landmark_metric
                ),
                refine=truth_value("refine", self.refine),
                n_init=count_or_auto("n_init", self.n_init),
                max_iter=whole_number("max_iter", self.max_iter),
                tol=real_number("tol", self.tol),
                seed=seed_from(self.random_state),
                settings=settings_from(
                    following(X, self.device), self.n_threads, self.max_memory, show
                ),
                link=self._link,
            )
        self._keep(fit)
