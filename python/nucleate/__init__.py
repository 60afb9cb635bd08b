"""Fast, exact clustering with scikit-learn's interface."""

from nucleate._assign import assign
from nucleate._kmeans import KMeans
from nucleate._kmedoids import KMedoids
from nucleate._native import __version__, instruction_sets
from nucleate._p_median import PMedianResult, p_median

__all__ = [
    "KMeans",
    "KMedoids",
    "PMedianResult",
    "__version__",
    "assign",
    "instruction_sets",
    "p_median",
]
