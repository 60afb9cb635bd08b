"""Under mpirun: what a rank sends in an iteration, for ROWS x COLUMNS bytes and K clusters."""

import json
import sys
from typing import Any

import numpy as np
from mpi4py import MPI

import nucleate.mpi


class Counter(MPI.Intracomm):
    sent = (0, 0)

    def _count(self, buffer: memoryview) -> None:
        self.sent = (self.sent[0] + buffer.nbytes, self.sent[1] + 1)

    def Allgatherv(self, own: Any, everyones: Any) -> None:
        self._count(own[0])
        super().Allgatherv(own, everyones)

    def Allreduce(self, in_place: Any, values: Any, op: Any = MPI.SUM) -> None:
        self._count(values[0])
        super().Allreduce(in_place, values, op)


def main() -> None:
    rows, cols, k = map(int, sys.argv[1:])
    world = MPI.COMM_WORLD
    # In four true dimensions, where nearly every cluster changes in the second iteration.
    places = np.random.default_rng(world.rank).random((rows // world.size, 4), np.float32)
    X = (places @ np.random.default_rng(0).random((4, cols), np.float32) * 63).astype("u1")

    def sent(kind: Any, max_iter: int, **options: Any) -> Any:
        comm = Counter(world)
        kind(k, comm=comm, init="random", n_init=1, max_iter=max_iter, **options).fit(X)
        return np.array(comm.sent)

    fits: dict[str, tuple[Any, dict[str, Any]]] = {
        "Lloyd": (nucleate.mpi.KMeans, {"algorithm": "lloyd", "tol": 0}),
        "alternating medoids": (nucleate.mpi.KMedoids, {"metric": "sqeuclidean"}),
    }
    counts = {
        name: (sent(kind, 2, random_state=0, **own) - sent(kind, 1, random_state=0, **own)).tolist()
        for name, (kind, own) in fits.items()
    }
    if world.rank == 0:
        print(json.dumps(counts))


if __name__ == "__main__":
    main()
