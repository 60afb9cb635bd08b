from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from nucleate import _native
from nucleate._arrays import (
    Floats,
    Labels,
    Rows,
    as_costs,
    as_floats,
    as_indices,
    as_rows,
    as_weights,
    check_columns,
    float_type,
    reject_masked,
)
from nucleate._clusterer import Clusterer, Measured
from nucleate._gpu import following, is_on_gpu, like, on_host
from nucleate._mixed import Categories, as_cells, as_items, encode, find_categories
from nucleate._parameters import (
    RandomState,
    Settings,
    name_of,
    progress_line,
    seed_from,
    settings_from,
    whole_number,
)
from nucleate._tables import columns_of, without_index

if TYPE_CHECKING:
    from nucleate._native import _Costs, _Distance


class KMedoids(Clusterer):
    """k-medoids clustering: the centres are rows, and the loss is the sum of distances.

    Parameters
    ----------
    n_clusters : int, default=8
    metric : str or callable, default="euclidean"
        "euclidean", "sqeuclidean", "manhattan", "chebyshev", "cosine", "haversine", "hamming",
        "jaccard" or "gower"; a function `metric(row, medoid)`; or "precomputed", where `X[i, j]`
        is the cost of serving row i from medoid j and a 1-D `X` is a condensed matrix.
    method : {"auto", "swap", "alternate", "narrowed"}, default="auto"
        "swap" (also "pam" and "fasterpam") ends where no single swap helps. "alternate" moves each
        medoid within its cluster: quick, but its loss is higher. "auto" is "swap" while that is
        affordable, and else "narrowed": swaps on a sample, then refinement on all rows.
    effort : {"low", "medium", "high"}, default="medium"
        How far swap search goes on past its first optimum. From given medoids, and on small
        problems, "medium" is "low".
    init : {"k-medoids++", "random", "build"} or array-like of row indices, default="k-medoids++"
    n_init : int or "auto", default=1
        Runs, of which the lowest loss is kept. "auto" is 1.
    max_iter : int, default=300
        The most passes over the candidates, or iterations of "alternate". 0 returns the start.
    categorical_features : list of int or str, or None, default=None
        For "gower": numeric columns whose values name categories. Text and a data frame's category
        columns always do.
    verbose : int, default=0
        1 shows a progress bar on standard error, and how the fit ended.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same bytes on any machine and thread count.
    device : str, default="auto"
        "cpu", "cuda", "ascend", "cuda:1", or "auto": wherever `X` is. "cpu:NAME" forces one of
        `instruction_sets()`.
    n_threads : int or None, default=None
        None follows the CPU affinity, the container's quota and OMP_NUM_THREADS.
    max_memory : int or None, default=None
        Bytes of working memory beyond the input and the result. It never changes the result.

    Attributes
    ----------
    medoid_indices_ : ndarray of shape (n_clusters,)
        Different rows of `X`.
    cluster_centers_ : ndarray of shape (n_clusters, n_features), or None if precomputed
    labels_ : ndarray of shape (n_samples,)
        Each row's nearest medoid: `predict(X)`, except that in a tie a medoid takes itself.
    inertia_ : float
        The weighted sum of distances over all rows.
    method_ : {"swap", "alternate", "narrowed"}
        The search that ran.
    n_iter_ : int
    stop_reason_ : {"converged", "cycle", "max_iter"}
    device_ : str
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if `X` had string column names.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        metric: str | Callable[[Any, Any], float] = "euclidean",
        method: str = "auto",
        effort: str = "medium",
        init: str | ArrayLike = "k-medoids++",
        n_init: int | str = 1,
        max_iter: int = 300,
        categorical_features: ArrayLike | None = None,
        verbose: int = 0,
        random_state: RandomState = None,
        device: str = "auto",
        n_threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.metric = metric
        self.method = method
        self.effort = effort
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.categorical_features = categorical_features
        self.verbose = verbose
        self.random_state = random_state
        self.device = device
        self.n_threads = n_threads
        self.max_memory = max_memory

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's nearest medoid. A precomputed `X` has distances to the fitted rows."""
        data, medoids, settings = self._query(X)
        return like(X, _native.nearest_medoids(data, medoids, None, settings)[0])

    def transform(self, X: ArrayLike) -> Floats:
        """Return the distance from each row to each medoid."""
        data, medoids, settings = self._query(X)
        arrays = [data, medoids[0]] if isinstance(medoids, tuple) else [data]
        narrow = all(not isinstance(a, tuple) and float_type(a) == np.float32 for a in arrays)
        shape = (self._row_count(data), self._n_features_out)
        distances: Floats = np.empty(shape, np.float32 if narrow else np.float64)
        _native.medoid_distances(data, medoids, distances, settings)
        return like(X, distances)

    def score(self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the inertia of `X`, so that higher is better."""
        data, medoids, settings = self._query(X)
        weights = as_weights(sample_weight, self._row_count(data))
        return -_native.nearest_medoids(data, medoids, weights, settings)[1]

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        metric = self.metric if callable(self.metric) else name_of("metric", self.metric)
        self._fitted_metric = metric
        self._categories: Categories = {}
        rows = self._checked(X, reset=True)
        if metric == "gower":
            self._categories = find_categories(
                rows if is_on_gpu(X) else X, rows, self._declared_categories()
            )
            if self._categories and self._link is not None:
                raise ValueError("ranks cannot share categorical columns")
        elif self.categorical_features is not None:
            raise ValueError(f"categorical_features needs the metric 'gower', not {metric!r}")
        elif metric == "euclidean" and _native.looks_like_distances(rows):
            warnings.warn(
                "X looks like a distance matrix, but its rows are clustered as points. If it is "
                "one, pass metric='precomputed'.",
                stacklevel=3,
            )
        data = self._measurable(rows, rows)
        init = self.init if isinstance(self.init, str) else as_indices(self.init, "init")
        is_seeded = isinstance(init, str) or self.random_state is not None
        with progress_line() if self.verbose else nullcontext() as show:
            result = _native.kmedoids(
                data,
                None if callable(metric) or metric == "precomputed" else metric,
                list(self._categories),
                as_weights(sample_weight, self._row_count(data)),
                whole_number("n_clusters", self.n_clusters),
                name_of("method", self.method),
                name_of("effort", self.effort),
                init,
                n_init=1 if self.n_init == "auto" else whole_number("n_init", self.n_init),
                max_iter=whole_number("max_iter", self.max_iter, least=0),
                seed=seed_from(self.random_state) if is_seeded else 0,
                settings=settings_from(
                    following(X, self.device), self.n_threads, self.max_memory, show
                ),
                link=self._link,
            )
        self.medoid_indices_, self.labels_, self.inertia_, self.n_iter_ = result[:4]
        self.stop_reason_, self.method_, self.device_, self._ranges, centers = result[4:]
        self.cluster_centers_: Any = None if metric == "precomputed" else centers
        if callable(metric) or (metric == "gower" and self._link is None):
            self.cluster_centers_ = rows[self.medoid_indices_]

    def _declared_categories(self) -> list[int]:
        if self.categorical_features is None:
            return []
        names = list(getattr(self, "feature_names_in_", []))
        columns = []
        for column in np.ravel(np.asarray(self.categorical_features, dtype=object)):
            is_index = isinstance(column, int | np.integer) and not isinstance(column, bool)
            if not (0 <= column < self.n_features_in_ if is_index else column in names):
                raise ValueError(f"categorical_features lists {column!r}, which is not a column")
            columns.append(int(column) if is_index else names.index(column))
        return columns

    def _checked(self, X: Any, *, reset: bool) -> Any:
        """`X` as an array of what its metric takes. Records (`reset`) or checks the columns."""
        metric = self._fitted_metric
        reject_masked(X, "X")
        X = without_index(on_host(X, "X"))
        if metric == "precomputed":
            costs = as_costs(X, "X")
            # A condensed matrix has the columns of the square one.
            columns = X if costs.ndim == 2 else np.empty((0, _native.rows_of_costs(costs)))
            check_columns(columns, self, reset=reset)
            return costs
        if callable(metric):
            items = as_items(X)
            has_columns = items.ndim != 1 if reset else self.cluster_centers_.ndim == 2
            if not has_columns and not reset:
                return items
            options = {"dtype": None, "ensure_all_finite": False, "ensure_2d": has_columns}
            given = X if hasattr(X, "iloc") else items
            return np.asarray(validate_data(self, given, reset=reset, **options))
        if metric != "gower":
            return as_rows(X, self, reset=reset)
        if columns_of(X) or hasattr(X, "iloc") or isinstance(X, list | tuple):
            cells = as_cells(X)
            validate_data(self, X, reset=reset, skip_check_array=True)
            return cells
        options = {"ensure_all_finite": False, "ensure_min_samples": self._least_rows}
        return np.asarray(validate_data(self, X, reset=reset, dtype=None, **options))

    def _measurable(self, rows: NDArray[Any], sites: NDArray[Any]) -> _Costs:
        """Checked rows as the extension takes them. Only a function needs the `sites`."""
        metric = self._fitted_metric
        if callable(metric):
            return len(rows), len(sites), lambda i, j: float(metric(rows[i], sites[j]))
        return self._numbers(rows) if metric == "gower" else rows

    def _numbers(self, rows: NDArray[Any]) -> Floats:
        if self._categories or rows.dtype.kind == "O":
            return encode(rows, self._categories)
        return as_floats(rows)

    def _query(self, X: ArrayLike) -> tuple[_Costs, list[int] | tuple[Floats, _Distance], Settings]:
        self._check_fitted()
        metric = self._fitted_metric
        data = self._measurable(self._checked(X, reset=False), self.cluster_centers_)
        settings = settings_from(following(X, self.device), self.n_threads, self.max_memory)
        if callable(metric):
            return data, list(range(self._n_features_out)), settings
        if metric == "precomputed":
            return data, self.medoid_indices_.tolist(), settings
        centers = self._scaled_centers(self._numbers(self.cluster_centers_))
        return self._scaled(cast(Rows, data)), (centers, (metric, self._ranges)), settings

    def _measured(self, X: ArrayLike) -> Measured:
        self._check_fitted()
        metric, rows = self._fitted_metric, self._checked(X, reset=False)
        data = self._measurable(rows, rows)
        if callable(metric) or metric == "precomputed":
            return data, None
        return self._scaled(cast(Rows, data)), (metric, self._ranges)

    @staticmethod
    def _row_count(data: _Costs) -> int:
        if isinstance(data, tuple):
            return data[0]
        is_condensed = isinstance(data, np.ndarray) and data.ndim == 1
        return _native.rows_of_costs(data) if is_condensed else len(data)

    @property
    def _n_features_out(self) -> int:
        return len(self.medoid_indices_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric == "gower"
        return tags
