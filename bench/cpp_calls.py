"""Calls of the C++ interface, which cpp_calls.cpp makes and times."""

import ctypes
from ctypes import c_char_p, c_size_t, c_ssize_t, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

LIBRARY = Path(__file__).parents[1] / "build/native/lib/libnucleate_bench.so"


class _Array(ctypes.Structure):
    _fields_ = (
        ("values", c_void_p),
        *((name, c_size_t) for name in ("value_bytes", "rows", "cols")),
        *((name, c_ssize_t) for name in ("row_step", "col_step")),
        *((name, c_void_p) for name in ("starts", "columns")),
    )


class _Call(ctypes.Structure):
    _fields_ = (
        *((name, c_char_p) for name in ("feature", "metric")),
        *((name, _Array) for name in ("points", "centers")),
        *((name, c_void_p) for name in ("weights", "labels")),
        *((name, c_size_t) for name in ("k", "runs", "count")),
    )


@cache
def _seconds_of() -> Any:
    function = ctypes.CDLL(str(LIBRARY)).seconds_of
    function.restype = ctypes.c_double
    return function


class CppCall:
    """Takes uint8 and floats. Calling it returns the seconds by C++'s own clock."""

    def __init__(
        self,
        feature: str,
        X: Any,
        k: int,
        *,
        metric: str = "euclidean",
        centers: Any = None,
        weights: Any = None,
        labels: Any = None,
        runs: int = 0,
        count: int = 0,
    ) -> None:
        self._lent: list[Any] = []
        self._call = _Call(
            feature.encode(),
            metric.encode(),
            self._array(X),
            _Array() if centers is None else self._array(centers),
            None if weights is None else self._lend(weights),
            None if labels is None else self._lend(labels.astype(np.int32)),
            k,
            runs,
            count,
        )

    def __call__(self) -> float:
        return float(_seconds_of()(ctypes.byref(self._call)))

    def _lend(self, array: Any) -> int:
        self._lent.append(array)
        return int(array.ctypes.data)

    def _array(self, X: Any) -> _Array:
        if not sparse.issparse(X):
            return _Array(self._lend(X), X.itemsize, *X.shape, *X.strides)
        lists = self._lend(X.indptr.astype(np.int64)), self._lend(X.indices.astype(np.int32))
        return _Array(self._lend(X.data), X.data.itemsize, *X.shape, 0, 0, *lists)
