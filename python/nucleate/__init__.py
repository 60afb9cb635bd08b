"""Fast, exact clustering with scikit-learn's interface."""

from nucleate import plot
from nucleate._assign import assign
from nucleate._batch import KMeansBatchResult, kmeans_batch
from nucleate._kmeans import KMeans
from nucleate._kmedoids import KMedoids
from nucleate._minibatch import MiniBatchKMeans
from nucleate._model_file import load, save
from nucleate._native import __version__, devices, instruction_sets
from nucleate._p_median import PMedianResult, p_median
from nucleate._scores import KChoice, choose_k, silhouette_score
from nucleate._selftest import SelfTestResult, selftest
from nucleate._subcluster import SubclusterKMeans, compress

__all__ = [
    "KChoice",
    "KMeans",
    "KMeansBatchResult",
    "KMedoids",
    "MiniBatchKMeans",
    "PMedianResult",
    "SelfTestResult",
    "SubclusterKMeans",
    "__version__",
    "assign",
    "choose_k",
    "compress",
    "devices",
    "instruction_sets",
    "kmeans_batch",
    "load",
    "p_median",
    "plot",
    "save",
    "selftest",
    "silhouette_score",
]
