from __future__ import annotations

from collections.abc import Callable, Iterator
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
    kmeans_options,
    progress_line,
    settings_from,
)


class KMeans(MeansClusterer):
    """k-means clustering, with the parameters of `sklearn.cluster.KMeans`.

    Parameters
    ----------
    n_clusters : int, default=8
    init : {"k-means++", "random"}, array-like or callable, default="k-means++"
        Greedy k-means++, random rows, centres of shape (n_clusters, n_features), or a function
        `init(X, n_clusters, random_state)` that returns them.
    n_init : int or "auto", default="auto"
        Runs, of which the lowest loss is kept. "auto" is 10 for "random" or a callable, else 1.
    max_iter : int, default=300
    tol : float, default=1e-4
        Stop once the centres' squared moves sum to at most `tol` times the mean column variance.
    verbose : int, default=0
        1 shows a progress bar on standard error, and how the fit ended.
    random_state : int, RandomState, Generator or None, default=None
        An integer gives the same bytes on any CPU and thread count.
    copy_x : bool, default=True
        Has no effect: the input is never changed.
    algorithm : {"auto", "lloyd", "elkan"}, default="auto"
        "auto" is the quickest way to a low loss; from given centres it is Lloyd. The other two are
        exactly Lloyd's iterations.
    effort : {"low", "medium", "high"}, default="medium"
        How long "auto" searches.
    metric : {"euclidean", "cosine"}, default="euclidean"
        With "cosine", the loss is the weighted sum of 1 - cos, and centres have unit length.
    empty_clusters : {"relocate", "keep"}, default="relocate"
        An empty cluster takes the row farthest from its centre, or keeps its own centre.
    size_min, size_max : int or None, default=None
        Hard limits on the rows in a cluster of `labels_`. `predict` ignores them.
    device : str, default="auto"
        "cpu", "cuda", "ascend", "cuda:1", or "auto": wherever `X` is. "cpu:NAME" forces one of
        `instruction_sets()`.
    n_threads : int or None, default=None
        None follows the CPU affinity, the container's quota and OMP_NUM_THREADS.
    max_memory : int or None, default=None
        Bytes of working memory beyond the input and the result. It never changes the result.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        float32 for float32 and narrower input, else float64.
    labels_ : ndarray of shape (n_samples,)
        Each row's nearest centre, and so equal to `predict(X)`, unless there are size limits.
    inertia_ : float
        The weighted sum of squared distances over all rows.
    n_iter_ : int
    stop_reason_ : {"converged", "tol", "cycle", "max_iter"}
    device_ : str
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Only if `X` had string column names.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike | Callable[..., ArrayLike] = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: RandomState = None,
        copy_x: bool = True,
        algorithm: str = "auto",
        effort: str = "medium",
        metric: str = "euclidean",
        empty_clusters: str = "relocate",
        size_min: int | None = None,
        size_max: int | None = None,
        device: str = "auto",
        n_threads: int | None = None,
        max_memory: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.verbose = verbose
        self.random_state = random_state
        self.copy_x = copy_x
        self.algorithm = algorithm
        self.effort = effort
        self.metric = metric
        self.empty_clusters = empty_clusters
        self.size_min = size_min
        self.size_max = size_max
        self.device = device
        self.n_threads = n_threads
        self.max_memory = max_memory

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        points = as_points(X, self.device, self, reset=True)
        weights = as_weights(sample_weight, len(points))
        options = kmeans_options(
            self.n_clusters,
            self.init,
            self.n_init,
            self.max_iter,
            self.tol,
            self.random_state,
            self.algorithm,
            self.empty_clusters,
            self.effort,
            self.metric,
            self.size_min,
            self.size_max,
        )
        with progress_line() if self.verbose else nullcontext() as show:
            settings = settings_from(self.device, self.n_threads, self.max_memory, show)
            runs = (
                _native.kmeans(points, weights, centers, options, settings, self._link)
                for centers in self._given_centers(X, points, count_or_auto("n_init", self.n_init))
            )
            best = min(runs, key=lambda run: run[2])
        self._metric = self.metric
        self._keep(best, warns=self.size_max is None)

    def _given_centers(self, X: Any, points: Points, n_init: int) -> Iterator[Floats | None]:
        """The start of each call to the extension; None lets it seed and restart by itself."""
        if isinstance(self.init, str):
            yield None
        elif callable(self.init):
            state = generator_of(self.random_state)
            rows = for_callback(X, points)
            for _ in range(n_init or 10):
                yield as_matrix(self.init(rows, self.n_clusters, random_state=state), "init")
        else:
            yield self._explicit_centers(self.init, n_init)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
