"""One feature on one random input. Rivals are timed with the copies that they need."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any

import numpy as np
import sklearn.cluster
import sklearn.metrics

import nucleate
from cpp_calls import CppCall
from sweep_inputs import Array, Shape

MOST_WORK = 1e11
"""In products of the rival's. It keeps a case to a few seconds."""


@dataclass(frozen=True)
class Contest:
    shape: Shape
    options: str
    calls: dict[str, Callable[[], Any]]
    """nucleate's is first."""
    loss_of: Callable[[Any], float] | None = None
    in_cpp: CppCall | None = None


def plain(X: Array) -> Array:
    return np.ascontiguousarray(X, np.float64 if X.dtype == np.float64 else np.float32)


def estimators(kind: str = "KMeans") -> dict[str, Any]:
    modules = {"nucleate": nucleate, "scikit-learn": sklearn.cluster}
    if kind == "KMeans" and find_spec("sklearnex"):
        import sklearnex.cluster

        modules["oneDAL"] = sklearnex.cluster
    return {name: getattr(module, kind) for name, module in modules.items()}
