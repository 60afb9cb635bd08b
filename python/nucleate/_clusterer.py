from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from nucleate import _native
from nucleate._arrays import Floats, Labels, Rows
from nucleate._gpu import like
from nucleate._parameters import RandomState

Fitted = TypeVar("Fitted", bound="Clusterer")
Measured = tuple[Any, tuple[str, list[float]] | None]
"""Rows with their metric and its ranges, or costs with None."""


class Origin(NamedTuple):
    """What a model file knows of the table behind it."""

    positions: list[int]
    file_cols: int
    offsets: list[float]
    scales: list[float]
    scaled_centers: Floats | None


class Clusterer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator, ABC
):
    """What the estimators share."""

    n_clusters: int
    verbose: int
    random_state: RandomState
    n_threads: int | None
    n_features_in_: int
    cluster_centers_: Any
    labels_: Labels
    inertia_: float
    n_iter_: int
    stop_reason_: str
    _origin: Origin | None = None
    """Set by `load`, until the next fit."""
    _least_rows = 1
    _link: Any = None
    """To the other ranks, during a fit that they share."""

    def fit(
        self: Fitted, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Fitted:
        """Cluster the rows of `X`. If that fails, the estimator stays as it was."""
        with self._unchanged_on_failure():
            self._fit(X, sample_weight)
        self.__dict__.pop("_origin", None)
        if self.verbose:
            outcome = f"{self.n_iter_} iterations ({self.stop_reason_}), inertia {self.inertia_}"
            print(outcome, file=sys.stderr)
        return self

    def fit_predict(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Labels:
        """Fit, and return `labels_`."""
        return like(X, self.fit(X, sample_weight=sample_weight).labels_)

    def fit_transform(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Floats:
        """Fit, and return `transform(X)`."""
        return self.fit(X, sample_weight=sample_weight).transform(X)

    @abstractmethod
    def transform(self, X: ArrayLike) -> Floats:
        """Return the distance from each row to each centre."""

    @abstractmethod
    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        """Set the fitted attributes."""

    @abstractmethod
    def _measured(self, X: ArrayLike) -> Measured:
        """`X` as the scores take it, under the fitted metric."""

    def _scaled(self, points: Rows) -> Rows:
        if self._origin is None or not self._origin.offsets:
            return points
        return _native.scale(points, self._origin.offsets, self._origin.scales, False)

    def _scaled_centers(self, centers: Floats) -> Floats:
        """Scaling them again would round them."""
        scaled = self._origin and self._origin.scaled_centers
        return scaled if isinstance(scaled, np.ndarray) else centers

    @contextmanager
    def _unchanged_on_failure(self) -> Iterator[None]:
        before = dict(vars(self))
        try:
            yield
        except BaseException:
            self.__dict__ = before
            raise

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "cluster_centers_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
