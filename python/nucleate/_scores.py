from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import clone

from nucleate import _native
from nucleate._arrays import Labels, as_costs, as_rows
from nucleate._clusterer import Clusterer, Measured
from nucleate._gpu import on_host
from nucleate._kmedoids import KMedoids
from nucleate._parameters import RandomState, seed_from, settings_from, whole_number


def _as_labels(labels: Any) -> Labels:
    values = np.asarray(on_host(labels, "labels"))
    if values.ndim != 1:
        raise ValueError(f"labels needs one dimension, not the shape {values.shape}")
    return np.unique(values, return_inverse=True)[1].astype(np.int32)


def _size(sample_size: int | None) -> int:
    return 0 if sample_size is None else whole_number("sample_size", sample_size, least=3)


def _reject_sparse(X: Any) -> None:
    if sparse.issparse(X):
        raise TypeError("the scores need dense rows, and X is sparse; pass X.toarray()")


def silhouette_score(
    X: ArrayLike,
    labels: ArrayLike,
    metric: Any = "euclidean",
    *,
    sample_size: int | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
) -> float:
    """The mean silhouette, as `sklearn.metrics.silhouette_score` has it, in bounded memory.

    `metric` is any that `KMedoids` takes. It is exact unless `sample_size` is given, which a
    precomputed matrix or a function does not use.
    """
    _reject_sparse(X)
    data: Measured
    if metric == "precomputed":
        data = as_costs(X, "X"), None
    elif metric == "gower" or callable(metric):
        # One medoid, taken as given, brings the categories and the ranges.
        data = KMedoids(1, metric=metric, init=[0], max_iter=0).fit(X)._measured(X)
    else:
        data = as_rows(X), (metric, [])
    seed = 0 if sample_size is None else seed_from(random_state)
    settings = settings_from("cpu", n_threads, None)
    return _native.silhouette(
        data[0], _as_labels(labels), data[1], _size(sample_size), seed, settings
    )


@dataclass(frozen=True)
class KChoice:
    """A table with an entry for each k. A score is NaN where it is not defined.

    `pandas.DataFrame(dict(choice))` makes a data frame of it.
    """

    k: NDArray[np.intp]
    inertia: NDArray[np.float64]
    silhouette: NDArray[np.float64]
    """Higher is better."""
    silhouette_rows: NDArray[np.intp]
    """How many rows it is from."""
    calinski_harabasz: NDArray[np.float64]
    """Higher is better."""
    davies_bouldin: NDArray[np.float64]
    """Lower is better."""
    best_k: int = field(kw_only=True)
    """The smallest with the highest silhouette."""
    best_estimator: Any = field(kw_only=True)

    def keys(self) -> list[str]:
        return [column.name for column in fields(self) if not column.kw_only]

    def __getitem__(self, name: str) -> NDArray[Any]:
        return dict(vars(self))[name]  # type: ignore[no-any-return]

    def __len__(self) -> int:
        return len(self.k)

    def __repr__(self) -> str:
        columns = [[name, *(f"{value:.6g}" for value in self[name])] for name in self.keys()]
        aligned = [[cell.rjust(max(map(len, cells))) for cell in cells] for cells in columns]
        return "\n".join([*map("  ".join, zip(*aligned, strict=True)), f"best_k = {self.best_k}"])


def choose_k(
    estimator: Any,
    X: ArrayLike,
    ks: Iterable[int] = range(2, 13),
    *,
    sample_weight: ArrayLike | None = None,
    sample_size: int | None = None,
) -> KChoice:
    """Fit a copy of one of nucleate's estimators for each k, and score them under its metric.

    The silhouette is exact up to `sample_size` rows, 20,000 by default, and beyond that is of one
    random sample of so many. Weights count in the fits and the inertia, not in the other scores.
    """
    if not isinstance(estimator, Clusterer):
        raise ValueError(f"choose_k needs one of nucleate's estimators, not {estimator!r}")
    counts = sorted({whole_number("each k", k) for k in ks})
    if not counts:
        raise ValueError("ks is empty")
    _reject_sparse(X)
    state = estimator.random_state
    seed = seed_from(state) if isinstance(state, int | np.integer) else 0
    settings = settings_from("cpu", estimator.n_threads, None)
    losses, scores, best = [], [], estimator
    for k in counts:
        model = clone(estimator).set_params(n_clusters=k)
        labels = _as_labels(model.fit_predict(X, sample_weight=sample_weight))
        data, distance = model._measured(X)
        losses.append(model.inertia_)
        scores.append(
            _native.score_clustering(data, labels, distance, _size(sample_size), seed, settings)
        )
        if _native.recommend(scores) == len(scores) - 1:
            best = model
    names = ("silhouette", "silhouette_rows", "calinski_harabasz", "davies_bouldin")
    columns = [np.array([getattr(score, name) for score in scores]) for name in names]
    return KChoice(
        np.array(counts), np.array(losses), *columns, best_k=best.n_clusters, best_estimator=best
    )
