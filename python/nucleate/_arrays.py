"""Users' arrays as the extension takes them. It checks the values itself, in its own pass."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from nucleate._gpu import GpuArray, is_on_gpu, on_host
from nucleate._tables import numbers_of, without_index

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.int32]
Points = Floats | GpuArray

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
        and (len(array) == 1 or row_step >= array.shape[1] * dtype.itemsize)
    )
    return array if in_place else np.array(array, dtype=dtype, order="C")


def reject_masked(array: object, name: str) -> None:
    if np.ma.isMaskedArray(array) and np.ma.is_masked(array):
        raise ValueError(f"{name} has masked values; fill them in or drop their rows")


def as_matrix(array: Any, name: str) -> Floats:
    if not _is_plain(array):
        reject_masked(array, name)
        numbers = numbers_of(array)
        array = on_host(array, name) if numbers is None else numbers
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
    reject_masked(X, "X")
    if (numbers := numbers_of(X)) is not None:
        # A column of vectors has no names for their values.
        X = without_index(X)
        named = X if numbers.shape[1] == X.shape[1] else numbers
        validate_data(estimator, named, reset=reset, skip_check_array=True)
        return as_matrix(numbers, "X")
    return _as_floats(
        validate_data(estimator, on_host(X, "X"), reset=reset, ensure_all_finite=False)
    )


def as_points(
    X: Any, device: Any, estimator: BaseEstimator | None = None, *, reset: bool = False
) -> Points:
    """As `as_samples` or `as_matrix`, but rows on a GPU stay there unless `device` is elsewhere."""
    if not is_on_gpu(X) or device not in ("auto", "cuda", f"cuda:{X.__dlpack_device__()[1]}"):
        return as_matrix(X, "X") if estimator is None else as_samples(estimator, X, reset=reset)
    points = GpuArray(X, "X")
    if len(points.shape) != 2:
        raise ValueError(f"X needs two dimensions, rows and columns, not the shape {points.shape}")
    if estimator is not None:
        validate_data(estimator, np.empty((0, points.shape[1])), reset=reset, skip_check_array=True)
    return points


def as_costs(array: Any, name: str) -> Floats:
    """A condensed matrix, or one in either memory order. Copies only if it must."""
    reject_masked(array, name)
    array = on_host(array, name)
    if np.ndim(array) == 1:
        values = np.asarray(array)
        return as_matrix(values[None], name)[0] if values.size else np.empty(0)
    if not _is_plain(array):
        array = check_array(array, ensure_all_finite=False, input_name=name)
    return _as_floats(array.T).T if array.strides[0] < array.strides[1] else _as_floats(array)


def as_indices(values: Any, name: str) -> list[int]:
    """A list of row or site numbers. The extension checks their range."""
    array = np.asarray(sorted(values) if isinstance(values, set | frozenset) else values)
    if array.ndim != 1 or (array.size > 0 and array.dtype.kind not in "iu"):
        raise ValueError(
            f"{name} must be a list of indices, not {array.dtype} values of shape {array.shape}"
        )
    if negative := np.flatnonzero(array < 0).tolist():
        raise ValueError(f"entry {negative[0]} of {name} is negative: {array[negative[0]]}")
    return list(array.tolist())


def as_weights(
    sample_weight: ArrayLike | None, n_samples: int, name: str = "sample_weight"
) -> NDArray[np.float64] | None:
    if sample_weight is None:
        return None
    reject_masked(sample_weight, name)
    given = np.asarray(on_host(sample_weight, name))
    if given.dtype.kind == "c":
        raise ValueError(f"{name} is complex; it needs real numbers")
    if given.ndim == 0:
        return np.full(n_samples, given, dtype=np.float64)
    if given.shape != (n_samples,):
        raise ValueError(f"{name}.shape == {given.shape}, expected {(n_samples,)}")
    return np.require(given, np.float64, ["C", "A"])
