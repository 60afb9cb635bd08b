"""Users' arrays as the extension takes them. It checks the values itself, in its own pass."""

import sys
from typing import Any, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_array, validate_data

from nucleate import _native
from nucleate._gpu import GpuArray, is_on_gpu, on_host
from nucleate._tables import columns_of, numbers_of, without_index

Floats = NDArray[np.floating[Any]]
Labels = NDArray[np.int32]
Rows: TypeAlias = NDArray[Any] | _native.Wrapped
"""On the host, in the type and layout that they came in."""
Points: TypeAlias = Rows | GpuArray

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


def _is_dense_floats(array: Any) -> TypeGuard[Floats]:
    """The usual case, which is quicker to recognise than to take through every check."""
    return (
        type(array) is np.ndarray
        and (array.dtype is _FLOAT32 or array.dtype is _FLOAT64)
        and array.ndim == 2
        and array.size > 0
        and array.flags.carray
    )


def _has_columns_of(X: NDArray[Any], estimator: BaseEstimator, reset: bool) -> bool:
    """Records (`reset`) or compares their number, unless scikit-learn has names to see to."""
    fitted = estimator.__dict__
    if "feature_names_in_" in fitted:
        return False
    if reset:
        fitted["n_features_in_"] = X.shape[1]
    return bool(fitted.get("n_features_in_") == X.shape[1])


def check_columns(X: Any, estimator: BaseEstimator, *, reset: bool) -> None:
    """Records (`reset`) or checks an estimator's columns."""
    if not (_is_plain(X) and _has_columns_of(X, estimator, reset)):
        validate_data(estimator, X, reset=reset, skip_check_array=True)


def float_type(points: Points) -> np.dtype[Any]:
    """What the extension reads them as: float32 if that holds their type exactly."""
    dtype = np.dtype(points.dtype)
    if dtype is _FLOAT32 or dtype is _FLOAT64:
        return dtype
    return _FLOAT32 if dtype.kind in "fiub" and np.can_cast(dtype, _FLOAT32) else _FLOAT64


def _as_floats(array: NDArray[Any]) -> Floats:
    """Rows of adjacent floats. Copies only if it must."""
    dtype = float_type(array)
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


def _in_place(array: NDArray[Any]) -> NDArray[Any]:
    """The array itself, unless the extension cannot read it."""
    dtype = array.dtype
    is_readable = (
        dtype.kind in "fiub" and dtype.itemsize <= 8 and dtype.isnative and array.flags.aligned
    )
    return array if is_readable else _as_floats(array)


def _as_bfloat16(array: Any) -> _native.Wrapped:
    """From PyTorch, or from ml_dtypes, as in JAX."""
    if hasattr(array, "detach"):
        return _native.Wrapped.bfloat16(array.detach().view(sys.modules["torch"].int16).numpy())
    return _native.Wrapped.bfloat16(np.asarray(array).view(np.uint16))


def _as_sparse(matrix: Any) -> _native.Wrapped:
    """From CSR. A copy of the entries is made if they are out of order or repeated."""
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return _native.Wrapped.sparse(
        np.ascontiguousarray(matrix.indptr, np.int64),
        np.ascontiguousarray(matrix.indices, np.int32),
        np.ascontiguousarray(matrix.data, float_type(matrix)),
        matrix.shape[1],
    )


def as_rows(
    X: Any,
    estimator: BaseEstimator | None = None,
    *,
    reset: bool = False,
    takes_sparse: bool = False,
    name: str = "X",
) -> Rows:
    """Checks the shape, and records (`reset`) or checks any estimator's columns."""
    if _is_plain(X) and (estimator is None or _has_columns_of(X, estimator, reset)):
        return _in_place(X)
    reject_masked(X, name)
    values = numbers_of(X)
    if values is None:
        named = values = on_host(X, name)
    else:  # A column of vectors has no names for their values.
        named = without_index(X)
        named = named if values.shape[1] == named.shape[1] else values
    if str(getattr(values, "dtype", "")).endswith("bfloat16"):
        rows: Rows = _as_bfloat16(values)
    else:
        values = check_array(
            values,
            accept_sparse="csr" if takes_sparse else False,
            ensure_all_finite=False,
            ensure_min_samples=getattr(estimator, "_least_rows", 1),
            estimator=estimator,
            input_name=name,
        )
        rows = _as_sparse(values) if sparse.issparse(values) else _in_place(values)
    if estimator is not None:
        has_names = columns_of(named) is not None
        validate_data(estimator, named if has_names else values, reset=reset, skip_check_array=True)
    return rows


def as_floats(rows: Rows) -> Floats:
    return _as_floats(rows) if isinstance(rows, np.ndarray) else _native.as_floats(rows)


def as_matrix(array: Any, name: str) -> Floats:
    return array if _is_dense_floats(array) else as_floats(as_rows(array, name=name))


def as_points(
    X: Any, device: Any, estimator: BaseEstimator | None = None, *, reset: bool = False
) -> Points:
    """`as_rows` for k-means: they may be sparse, and stay on a GPU unless `device` is elsewhere."""
    if _is_dense_floats(X) and estimator is not None and _has_columns_of(X, estimator, reset):
        return X
    if not is_on_gpu(X) or device not in ("auto", "cuda", f"cuda:{X.__dlpack_device__()[1]}"):
        return as_rows(X, estimator, reset=reset, takes_sparse=True)
    points = GpuArray(X, "X")
    if len(points.shape) != 2:
        raise ValueError(f"X needs two dimensions, rows and columns, not the shape {points.shape}")
    if estimator is not None:
        validate_data(estimator, np.empty((0, points.shape[1])), reset=reset, skip_check_array=True)
    return points


def for_callback(X: Any, points: Points) -> Any:
    """What a user's `init` function is given."""
    return X if isinstance(points, GpuArray) or sparse.issparse(X) else as_floats(points)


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
