"""Estimators whose rows are spread over MPI ranks. They need mpi4py.

Every rank calls `fit` with the same parameters and its own rows, which may be none. It gets the
`labels_` of those, and all else whole; rows are numbered through the ranks in order. The seed is
rank 0's. If `fit` fails on one rank, it raises on all. The other methods involve no other rank.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike

import nucleate
from nucleate import _native
from nucleate._arrays import Floats, Labels
from nucleate._clusterer import Clusterer

__all__ = ["KMeans", "KMedoids", "SubclusterKMeans"]


class _Link:
    """The collective calls that the extension makes."""

    def __init__(self, comm: Any) -> None:
        self.comm = comm
        self.rank: int = comm.Get_rank()
        self.size: int = comm.Get_size()
        self.was_used = False

    def all_gather(self, own: memoryview, everyones: memoryview, sizes: list[int]) -> None:
        self.was_used = True
        self.comm.Allgatherv([own, MPI.BYTE], [everyones, sizes, MPI.BYTE])

    def all_sum(self, values: memoryview) -> None:
        self.comm.Allreduce(MPI.IN_PLACE, [values, MPI.DOUBLE])


def _is_empty(X: Any) -> bool:
    return bool(np.shape(X)[:1] == (0,))


class _Spread(Clusterer):
    _least_rows = 0

    def __init__(self, n_clusters: int = 8, *, comm: Any = None, **parameters: Any) -> None:
        super().__init__(n_clusters, **parameters)
        self.comm = comm

    @classmethod
    def _get_param_names(cls) -> list[str]:
        plain = next(kind for kind in cls.__mro__ if not issubclass(kind, _Spread))
        return sorted([*plain._get_param_names(), "comm"])  # type: ignore[attr-defined]

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "comm": None}

    def __sklearn_clone__(self) -> _Spread:
        """A communicator cannot be copied."""
        return type(self)(**self.get_params())

    def _fit(self, X: ArrayLike, sample_weight: ArrayLike | None) -> None:
        link = self._link = _Link(MPI.COMM_WORLD if self.comm is None else self.comm)
        try:
            for name in ("init", "metric"):
                if callable(getattr(self, name, None)):
                    raise ValueError(f"across ranks, {name} cannot be a function")
            super()._fit(X, sample_weight)  # type: ignore[safe-super]
        except BaseException as error:
            if not link.was_used:  # The others are waiting for this rank.
                _native.tell_ranks(link, str(error), isinstance(error, ValueError | TypeError))
            raise
        finally:
            del self._link
        if self.cluster_centers_ is not None:
            self.n_features_in_ = self.cluster_centers_.shape[1]

    def predict(self, X: ArrayLike) -> Labels:
        """Return each row's nearest centre."""
        self._check_fitted()
        return np.empty(0, np.int32) if _is_empty(X) else super().predict(X)

    def transform(self, X: ArrayLike) -> Floats:
        """Return the distance from each row to each centre."""
        self._check_fitted()
        if _is_empty(X):
            return np.empty((0, len(self.cluster_centers_)), self.cluster_centers_.dtype)
        return super().transform(X)  # type: ignore[safe-super]


class KMeans(_Spread, nucleate.KMeans):
    """`nucleate.KMeans` on the rows of all ranks of `comm`, which defaults to `COMM_WORLD`.

    With `algorithm="lloyd"` the result is the same bytes however the rows are spread.
    """


class KMedoids(_Spread, nucleate.KMedoids):
    """`nucleate.KMedoids` with `method="alternate"` on the rows of all ranks of `comm`.

    The result is the same bytes however the rows are spread.
    """

    def __init__(
        self, n_clusters: int = 8, *, comm: Any = None, method: str = "alternate", **parameters: Any
    ) -> None:
        super().__init__(n_clusters, comm=comm, method=method, **parameters)


class SubclusterKMeans(_Spread, nucleate.SubclusterKMeans):
    """`nucleate.SubclusterKMeans` on the rows of all ranks of `comm`. Each groups its own."""
