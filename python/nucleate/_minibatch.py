from __future__ import annotations

import warnings
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from numpy.typing import ArrayLike
from sklearn.utils import Tags

from nucleate import _native
from nucleate._arrays import Floats, Points, as_matrix, as_points, as_weights, for_callback
from nucleate._means import MeansClusterer
from nucleate._parameters import (
    RandomState,
    count_or_auto,
    generator_of,
    progress_line,
    real_number,
    seed_from,
    settings_from,
    truth_value,
    whole_number,
)


class MiniBatchKMeans(MeansClusterer):
    """k-means a batch at a time, with the parameters of `sklearn.cluster.MiniBatchKMeans`.

    It is for rows that arrive in pieces, through `partial_fit`. For rows that are all at hand,
    `KMeans` usually reaches a lower loss sooner.

    Parameters
    ----------
    n_clusters : int, default=8
    init : {"k-means++", "random"}, array-like or callable, default="k-means++"
        The first two start from a `KMeans` fit of a sample, with that `init`.
    max_iter : int, default=100
        Passes over the data.
    batch_size : int, default=1024
    compute_labels : bool, default=True
        If False, there is no `labels_`, and `inertia_` is an estimate from the batches.
    tol : float, default=0.0
        Stop once a step's squared moves sum to at most `tol` times the mean column variance.
    max_no_improvement : int or None, default=10
        Stop after this many steps without a new low of the batches' smoothed loss.
    init_size : int or None, default=None
        Rows in the starting sample. None is three times `batch_size`, or `n_clusters` if more.
    n_init : int or "auto", default="auto"
        Tries at the start. "auto" is 3 for "random", else 1.
    reassignment_ratio : float, default=0.01
        A centre whose count is below this share of the largest moves to a random row.
    verbose, random_state, device, n_threads, max_memory
        As for `KMeans`.

    Attributes
    ----------
    cluster_centers_, labels_, inertia_, n_iter_, stop_reason_, device_
        As for `KMeans`. After `partial_fit`, the labels and the inertia are those of its rows.
    n_steps_ : int
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        max_iter: int = 100,
        batch_size: int = 1024,
        verbose: int = 0,
        compute_labels: bool = True,
        random_state: RandomState = None,
        tol: float = 0.0,
        max_no_improvement: int | None = 10,
        init_size: int | None = None,
        n_init: int | str = "auto",
        reassignment_ratio: float = 0.01,
        device: str = "auto",
        n_threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.max_iter = max_iter
        self.batch_size = batch_size
        self.verbose = verbose
        self.compute_labels = compute_labels
        self.random_state = random_state
        self.tol = tol
        self.max_no_improvement = max_no_improvement
        self.init_size = init_size
        self.n_init = n_init
        self.reassignment_ratio = reassignment_ratio
        self.device = device
        self.n_threads = n_threads
        self.max_memory = max_memory

    def partial_fit(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> MiniBatchKMeans:
        """Take one step with these rows. If that fails, the estimator stays as it was."""
        with self._unchanged_on_failure():
            self._fit(X, sample_weight, is_partial=True)
        return self

    def fit_predict(
        self, X: ArrayLike, y: Any = None, sample_weight: ArrayLike | None = None
    ) -> Any:
        """Fit, and return each row's nearest centre."""
        if self.compute_labels:
            return super().fit_predict(X, y, sample_weight)
        return self.fit(X, y, sample_weight).predict(X)

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None, is_partial: bool = False) -> None:
        goes_on = is_partial and self.__sklearn_is_fitted__()
        points = as_points(X, self.device, self, reset=not goes_on)
        state = None
        if goes_on:
            centers = as_matrix(self.cluster_centers_, "cluster_centers_")
            state = (centers, self._counts, self.n_steps_)
        with progress_line() if self.verbose else nullcontext() as show:
            fit, counts, n_steps = _native.minibatch(
                points,
                as_weights(sample_weight, len(points)),
                None if goes_on else self._given_centers(X, points),
                self._options(),
                is_partial,
                state,
                settings_from(self.device, self.n_threads, self.max_memory, show),
            )
        if not goes_on and self.init_size is not None and self.init_size < self.n_clusters:
            warnings.warn(
                f"init_size={self.init_size} should be larger than n_clusters={self.n_clusters}, "
                "so the default was used.",
                RuntimeWarning,
                stacklevel=3,
            )
        self._counts: list[float] = counts
        self.n_steps_: int = n_steps
        self._keep(fit, warns=not is_partial)
        if not self.compute_labels:
            del self.labels_

    def _options(self) -> _native._MiniBatchOptions:
        patience = self.max_no_improvement
        return (
            whole_number("n_clusters", self.n_clusters),
            self.init if isinstance(self.init, str) else "k-means++",
            count_or_auto("n_init", self.n_init),
            0 if self.init_size is None else whole_number("init_size", self.init_size),
            whole_number("batch_size", self.batch_size),
            whole_number("max_iter", self.max_iter),
            real_number("tol", self.tol),
            None if patience is None else whole_number("max_no_improvement", patience, least=0),
            real_number("reassignment_ratio", self.reassignment_ratio),
            truth_value("compute_labels", self.compute_labels),
            seed_from(self.random_state),
        )

    def _given_centers(self, X: Any, points: Points) -> Floats | None:
        if isinstance(self.init, str):
            return None
        if not callable(self.init):
            return self._explicit_centers(self.init, count_or_auto("n_init", self.n_init))
        state = generator_of(self.random_state)
        rows = for_callback(X, points)
        return as_matrix(self.init(rows, self.n_clusters, random_state=state), "init")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
