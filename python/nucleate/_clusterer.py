from __future__ import annotations

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from numpy.typing import ArrayLike
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from nucleate._arrays import Floats, Labels
from nucleate._gpu import like

Fitted = TypeVar("Fitted", bound="Clusterer")


class Clusterer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator, ABC
):
    """What the estimators share."""

    verbose: int
    labels_: Labels
    inertia_: float
    n_iter_: int
    stop_reason_: str

    def fit(
        self: Fitted, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Fitted:
        """Cluster the rows of `X`. If that fails, the estimator stays as it was."""
        with self._unchanged_on_failure():
            self._fit(X, sample_weight)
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
