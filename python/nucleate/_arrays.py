"""Users' arrays as the extension takes them. It checks the values itself, in its own pass."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.int32]

_FLOAT32 = np.dtype(np.float32)
_FLOAT64 = np.dtype(np.float64)


def _is_plain(array: object) -> bool:
    """Whether scikit-learn's checks, which take longer than a small fit, have nothing to do."""
    return (
        type(array) is np.ndarray
        and array.ndim == 2
        and array.size > 0
        and array.dtype.kind in "fiub"
    )


def _as_floats(array: NDArray[Any]) -> Floats:
    """Rows of adjacent values: float32 if that holds the type exactly. Copies only if it must."""
    dtype = array.dtype
    if dtype is not _FLOAT32 and dtype is not _FLOAT64:
        narrow = dtype.kind in "fiub" and np.can_cast(dtype, _FLOAT32)
        dtype = _FLOAT32 if narrow else _FLOAT64
    row_step, column_step = array.strides
    in_place = (
        array.dtype == dtype
        and array.flags.aligned
        and column_step == dtype.itemsize
        and row_step >= array.shape[1] * dtype.itemsize
    )
    return array if in_place else np.array(array, dtype=dtype, order="C")


def _reject_masked(array: object, name: str) -> None:
    if np.ma.isMaskedArray(array) and np.ma.is_masked(array):
        raise ValueError(f"{name} has masked values; fill them in or drop their rows")


def as_matrix(array: Any, name: str) -> Floats:
    if not _is_plain(array):
        _reject_masked(array, name)
        array = check_array(array, ensure_all_finite=False, input_name=name)
    return _as_floats(array)


def as_samples(estimator: BaseEstimator, X: Any, *, reset: bool) -> Floats:
    """`as_matrix`, and records (`reset`) or checks the estimator's columns."""
    fitted = vars(estimator)
    if _is_plain(X) and "feature_names_in_" not in fitted:
        if reset:
            fitted["n_features_in_"] = X.shape[1]
        if fitted.get("n_features_in_") == X.shape[1]:
            return _as_floats(X)
    _reject_masked(X, "X")
    return _as_floats(validate_data(estimator, X, reset=reset, ensure_all_finite=False))


def as_weights(sample_weight: ArrayLike | None, n_samples: int) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    _reject_masked(sample_weight, "sample_weight")
    given = np.asarray(sample_weight)
    if given.dtype.kind == "c":
        raise ValueError("sample_weight is complex; it needs real numbers")
    if given.ndim == 0:
        return np.full(n_samples, given, dtype=np.float64)
    if given.shape != (n_samples,):
        raise ValueError(f"sample_weight.shape == {given.shape}, expected {(n_samples,)}")
    return np.require(given, np.float64, ["C", "A"])
