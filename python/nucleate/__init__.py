"""Fast, exact clustering with scikit-learn's interface."""

from nucleate._assign import assign
from nucleate._kmeans import KMeans
from nucleate._native import __version__, instruction_sets

__all__ = ["KMeans", "__version__", "assign", "instruction_sets"]
