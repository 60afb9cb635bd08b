from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from nucleate._arrays import Floats, Labels, Points, Rows
from nucleate._parameters import KMeansOptions, Settings

__version__: str

_Compression: TypeAlias = tuple[str, int, float, str]
_Costs: TypeAlias = Rows | tuple[int, int, Callable[[int, int], float]]
_Distance: TypeAlias = tuple[str, list[float]]
_Fit: TypeAlias = tuple[Floats, Labels, float, int, str, str, int]
_MiniBatchOptions: TypeAlias = tuple[
    int, str, int, int, int, int, float, int | None, float, bool, int
]
_Weights: TypeAlias = NDArray[np.float64] | None

class Wrapped:
    @staticmethod
    def sparse(
        starts: NDArray[np.int64], columns: NDArray[np.int32], values: Floats, cols: int, /
    ) -> Wrapped: ...
    @staticmethod
    def bfloat16(bits: NDArray[Any], /) -> Wrapped: ...
    def __len__(self) -> int: ...
    @property
    def dtype(self) -> str: ...

def as_floats(rows: Rows, /) -> Floats: ...
def tell_ranks(link: Any, message: str, is_bad_input: bool, /) -> None: ...
def instruction_sets() -> list[str]: ...
def devices() -> list[str]: ...
def selftest(n_problems: int, settings: Settings, /) -> tuple[str, int, list[str]]: ...
def gpu_empty(shape: tuple[int, ...], example: NDArray[Any], gpu: int, /) -> Any: ...
def gpu_copy(to: Any, source: Any, /) -> None: ...
def kmeans(
    points: Points,
    weights: _Weights,
    centers: Floats | None,
    options: KMeansOptions,
    settings: Settings,
    link: Any,
) -> _Fit: ...
def kmeans_batch(
    problems: list[Rows],
    weights: _Weights,
    centers: Floats | None,
    options: KMeansOptions,
    settings: Settings,
) -> list[_Fit]: ...
def compress(
    points: Rows, weights: _Weights, compression: _Compression, seed: int, settings: Settings
) -> tuple[Floats, NDArray[np.float64]]: ...
def subcluster(
    points: Rows,
    weights: _Weights,
    n_clusters: int,
    compression: _Compression,
    refine: bool,
    n_init: int,
    max_iter: int,
    tol: float,
    seed: int,
    settings: Settings,
    link: Any,
) -> tuple[_Fit, int, int]: ...
def minibatch(
    points: Points,
    weights: _Weights,
    centers: Floats | None,
    options: _MiniBatchOptions,
    is_partial: bool,
    state: tuple[Floats, list[float], int] | None,
    settings: Settings,
) -> tuple[_Fit, list[float], int]: ...
def predict(points: Points, centers: Floats, metric: str, settings: Settings, /) -> Labels: ...
def assign(
    points: Points,
    centers: Floats,
    metric: str,
    top: int,
    labels: Any,
    distances: Any,
    settings: Settings,
) -> None: ...
def inertia(
    points: Points, centers: Floats, metric: str, weights: _Weights, settings: Settings
) -> float: ...
def transform(
    points: Points, centers: Floats, metric: str, out: Any, settings: Settings, /
) -> None: ...
def kmedoids(
    data: _Costs,
    metric: str | None,
    categorical: list[int],
    weights: _Weights,
    n_clusters: int,
    method: str,
    effort: str,
    init: str | list[int],
    n_init: int,
    max_iter: int,
    seed: int,
    settings: Settings,
    link: Any,
) -> tuple[NDArray[np.intp], Labels, float, int, str, str, str, list[float], Floats]: ...
def nearest_medoids(
    data: _Costs,
    medoids: list[int] | tuple[Floats, _Distance],
    weights: _Weights,
    settings: Settings,
) -> tuple[Labels, float]: ...
def medoid_distances(
    data: _Costs, medoids: list[int] | tuple[Floats, _Distance], out: Floats, settings: Settings, /
) -> None: ...
def p_median(
    costs: Floats,
    p: int,
    weights: _Weights,
    fixed: list[int],
    effort: str,
    bound: bool,
    seed: int,
    settings: Settings,
) -> tuple[NDArray[np.intp], Labels, float, float | None]: ...
def rows_of_costs(costs: Rows, /) -> int: ...
def looks_like_distances(rows: Rows, /) -> bool: ...

class Columns:
    names: list[str]
    positions: list[int]
    file_cols: int
    categories: dict[int, list[str]]

class Scaling:
    offsets: list[float]
    scales: list[float]

class Model:
    estimator: str
    centers: Floats
    distance: _Distance
    columns: Columns
    scaling: Scaling
    medoids: list[int]
    inertia: float
    n_iter: int
    stop_reason: str
    details: str

def save(model: Model, path: bytes, /) -> None: ...
def load(path: bytes, /) -> Model: ...
def scale(points: Rows, offsets: list[float], scales: list[float], undoes: bool, /) -> Floats: ...

class Scores:
    silhouette: float
    silhouette_rows: int
    calinski_harabasz: float
    davies_bouldin: float

def silhouette(
    data: _Costs,
    labels: Labels,
    distance: _Distance | None,
    sample_size: int,
    seed: int,
    settings: Settings,
) -> float: ...
def score_clustering(
    data: _Costs,
    labels: Labels,
    distance: _Distance | None,
    sample_size: int,
    seed: int,
    settings: Settings,
) -> Scores: ...
def recommend(candidates: list[Scores], /) -> int: ...
def project(data: _Costs, distance: _Distance | None) -> tuple[NDArray[np.intp], Floats, bool]: ...
