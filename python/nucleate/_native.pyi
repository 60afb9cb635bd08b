import numpy as np
from numpy.typing import NDArray

from nucleate._arrays import Floats, Labels
from nucleate._parameters import Settings

__version__: str

def instruction_sets() -> list[str]: ...
def kmeans(
    points: Floats,
    weights: NDArray[np.float64] | None,
    n_clusters: int,
    centers: Floats | None,
    random_init: bool,
    n_init: int,
    max_iter: int,
    tol: float,
    seed: int,
    lloyd: bool,
    keep_empty: bool,
    settings: Settings,
) -> tuple[Floats, Labels, float, int, str, str, int]: ...
def predict(points: Floats, centers: Floats, settings: Settings, /) -> Labels: ...
def assign(
    points: Floats, centers: Floats, settings: Settings, /
) -> tuple[Labels, NDArray[np.float64]]: ...
def inertia(
    points: Floats, centers: Floats, weights: NDArray[np.float64] | None, settings: Settings
) -> float: ...
def transform(points: Floats, centers: Floats, out: Floats, settings: Settings, /) -> None: ...
