"""Counts one k-means iteration on the Ascend stand-in, beside the NPU paper's chain of operators.

After scripts/test: PYTHONPATH=build/site .venv/bin/python bench/npu_counts.py [ROWS COLUMNS K]
"""

import ctypes
import sys
from pathlib import Path

import numpy as np

import nucleate

FIELDS = "calls operators operand_bytes up down synchronisations allocations live misuses"


class Counts(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in FIELDS.split()]


def papers_chain(m: int, n: int, k: int) -> list[int]:
    """The bytes of each operator's tensors in steps 4 to 9, which the stand-in cannot run."""
    data, centers, matrix, labels = 4 * m * n, 4 * k * n, 4 * m * k, 8 * m
    norms = [centers + 4 * k, 8 * k, 4 * k + matrix]
    distances = [3 * matrix, 2 * matrix + data + centers, matrix + labels]
    history = [2 * centers] * 2
    mask = [2 * labels, labels + 2 * matrix, 8 * k + 2 * matrix, 4 * matrix + m * k, m * k + matrix]
    means = [matrix + data + centers, matrix + 4 * k, 4 * k + centers, 3 * centers, 2 * centers]
    empties = [centers + k * n, 3 * centers + k * n]
    return norms + distances + history + mask + means + empties


def main() -> None:
    m, n, k = map(int, sys.argv[1:] or (10_000, 64, 600))
    stand_in = ctypes.CDLL(
        str(Path(__file__).parents[1] / "build/native/stand_ins/libnucleate_ascend.so")
    )
    stand_in.npu_stand_in_counts.restype = Counts
    X = 10 * np.random.default_rng(0).random((m, n), dtype=np.float32)
    runs = []
    for max_iter in (1, 2):
        stand_in.npu_stand_in_reset(ctypes.c_size_t(2**36), ctypes.c_size_t(0))
        nucleate.KMeans(k, init=X[:k], max_iter=max_iter, tol=0, device="ascend").fit(X)
        runs.append(stand_in.npu_stand_in_counts())
    for name in FIELDS.split()[1:-2]:
        print(f"nucleate, {name}: {getattr(runs[1], name) - getattr(runs[0], name):,}")
    chain = papers_chain(m, n, k)
    print(f"the paper, operators: {len(chain)}\nthe paper, operand_bytes: {sum(chain):,}")


if __name__ == "__main__":
    main()
