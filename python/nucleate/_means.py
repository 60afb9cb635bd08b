"""What the estimators whose centres are means share."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from nucleate import _native
from nucleate._arrays import (
    Floats,
    Labels,
    Points,
    as_matrix,
    as_points,
    as_rows,
    as_weights,
    float_type,
)
from nucleate._clusterer import Clusterer, Measured
from nucleate._gpu import GpuArray, empty_beside, like
from nucleate._parameters import Settings, settings_from

if TYPE_CHECKING:
    from nucleate._native import _Fit


class MeansClusterer(Clusterer):
    device: str
    max_memory: int | None
    _metric = "euclidean"
    """That of the fit."""

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's nearest centre. Ties go to the lowest index."""
        points, centers, metric, settings = self._query(X)
        if not isinstance(points, GpuArray) or metric == "cosine":
            return like(X, _native.predict(points, centers, metric, settings))
        labels: Labels = empty_beside(points, (len(points),), np.int32)
        _native.assign(points, centers, metric, 1, labels, None, settings)
        return like(X, labels)

    def transform(self, X: ArrayLike) -> Floats:
        """Return the distance from each row to each centre: Euclidean, or 1 - cos."""
        points, centers, metric, settings = self._query(X)
        dtype = np.promote_types(float_type(points), centers.dtype)
        beside = None if metric == "cosine" else points
        distances: Floats = empty_beside(beside, (len(points), len(centers)), dtype)
        _native.transform(points, centers, metric, distances, settings)
        return like(X, distances)

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the inertia of `X`, so that higher is better."""
        points, centers, metric, settings = self._query(X)
        weights = as_weights(sample_weight, len(points))
        return -_native.inertia(points, centers, metric, weights, settings)

    def _explicit_centers(self, init: Any, n_init: int) -> Floats:
        if n_init > 1:
            warnings.warn(
                "Explicit initial center position passed: performing only one init in "
                f"{type(self).__name__} instead of n_init={n_init}.",
                RuntimeWarning,
                stacklevel=2,
            )
        return as_matrix(init, "init")

    def _keep(self, fit: _Fit, warns: bool = True) -> None:
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = fit[:4]
        self.stop_reason_, self.device_, n_empty = fit[4:]
        if n_empty and warns:
            n_clusters = len(self.cluster_centers_)
            warnings.warn(
                f"Number of distinct clusters ({n_clusters - n_empty}) found smaller than "
                f"n_clusters ({n_clusters}). Possibly due to duplicate points in X.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _query(self, X: ArrayLike) -> tuple[Points, Floats, str, Settings]:
        self._check_fitted()
        centers = as_matrix(self.cluster_centers_, "cluster_centers_")
        settings = settings_from(self.device, self.n_threads, self.max_memory)
        if self._origin is not None and self._origin.offsets:
            return self._measured(X)[0], self._scaled_centers(centers), self._metric, settings
        return as_points(X, self.device, self), centers, self._metric, settings

    def _measured(self, X: ArrayLike) -> Measured:
        self._check_fitted()
        return self._scaled(as_rows(X, self)), (self._metric, [])

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)
