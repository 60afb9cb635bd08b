"""Fast, exact clustering with scikit-learn's interface."""

from nucleate._assign import assign
from nucleate._batch import KMeansBatchResult, kmeans_batch
from nucleate._kmeans import KMeans
from nucleate._kmedoids import KMedoids
from nucleate._minibatch import MiniBatchKMeans
from nucleate._native import __version__, devices, instruction_sets
from nucleate._p_median import PMedianResult, p_median
from nucleate._selftest import SelfTestResult, selftest
from nucleate._subcluster import SubclusterKMeans, compress

__all__ = [
    "KMeans",
    "KMeansBatchResult",
    "KMedoids",
    "MiniBatchKMeans",
    "PMedianResult",
    "SelfTestResult",
    "SubclusterKMeans",
    "__version__",
    "assign",
    "compress",
    "devices",
    "instruction_sets",
    "kmeans_batch",
    "p_median",
    "selftest",
]
