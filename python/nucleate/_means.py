"""What the estimators whose centres are means share."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from nucleate import _native
from nucleate._arrays import Floats, Labels, as_matrix, as_samples, as_weights
from nucleate._clusterer import Clusterer
from nucleate._parameters import Settings, settings_from

if TYPE_CHECKING:
    from nucleate._native import _Fit


class MeansClusterer(Clusterer):
    device: str
    n_threads: int | None
    max_memory: int | None

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's nearest centre. Ties go to the lowest index."""
        return _native.predict(*self._query(X))

    def transform(self, X: ArrayLike) -> Floats:
        """Return the Euclidean distance from each row to each centre."""
        points, centers, settings = self._query(X)
        distances = np.empty((len(points), len(centers)), np.result_type(points, centers))
        _native.transform(points, centers, distances, settings)
        return distances

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the inertia of `X`, so that higher is better."""
        points, centers, settings = self._query(X)
        return -_native.inertia(points, centers, as_weights(sample_weight, len(points)), settings)

    def _keep(self, fit: _Fit) -> None:
        self.cluster_centers_, self.labels_, self.inertia_, self.n_iter_ = fit[:4]
        self.stop_reason_, self.device_, n_empty = fit[4:]
        if n_empty:
            n_clusters = len(self.cluster_centers_)
            warnings.warn(
                f"Number of distinct clusters ({n_clusters - n_empty}) found smaller than "
                f"n_clusters ({n_clusters}). X may have too few distinct rows.",
                ConvergenceWarning,
                stacklevel=4,
            )

    def _query(self, X: ArrayLike) -> tuple[Floats, Floats, Settings]:
        self._check_fitted()
        return (
            as_samples(self, X, reset=False),
            as_matrix(self.cluster_centers_, "cluster_centers_"),
            settings_from(self.device, self.n_threads, self.max_memory),
        )

    @property
    def _n_features_out(self) -> int:
        return len(self.cluster_centers_)
