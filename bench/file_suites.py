"""What is measured of reading files and of choosing k."""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import sklearn.metrics

import nucleate
from case import Case, Measurement, report
from command_line import run_nucleate
from inputs import Floats, Input, blobs, normal
from timing import Timed, alternate

# In a new process like ours, so that neither reuses touched memory. The import is not timed.
PYARROW = """
import sys, time, pyarrow.csv
began = time.perf_counter()
table = pyarrow.csv.read_csv(sys.argv[1])
print(time.perf_counter() - began)
"""


def _load_by_nucleate(path: Path) -> Timed[int]:
    """The whole command less its fit, and its peak memory with the fit."""
    run = run_nucleate("kmeans", path, "-k", 1)
    return Timed(run.seconds - run.summary["seconds"], run.peak_bytes)


def read_csv(case: Case, decimals: int | None) -> float:
    import pyarrow as pa
    import pyarrow.csv

    X: Floats = case.X.astype(np.float64) * np.pi
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.csv")
        columns = (X if decimals is None else X.round(decimals)).T
        pyarrow.csv.write_csv(pa.table({f"x{i}": own for i, own in enumerate(columns)}), path)
        print(f"  {path.stat().st_size / 1e6:.0f} MB of text, {X.nbytes / 1e6:.0f} MB as a matrix")
        os.sync()
        ours, theirs = [], []
        for _ in range(case.rounds):
            ours.append(_load_by_nucleate(path))
            seconds = subprocess.check_output([sys.executable, "-c", PYARROW, str(path)])
            theirs.append(Timed(float(seconds), 0))
    times = {
        name: sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]
        for name, runs in (("nucleate", ours), ("pyarrow", theirs))
    }
    peak = times["nucleate"].result / X.nbytes
    return report(times, {"nucleate": f"peak {peak:.2f}x the matrix", "pyarrow": ""})


def silhouette(case: Case) -> float:
    labels = nucleate.KMeans(case.k, random_state=0).fit_predict(case.X)
    scores = {
        "nucleate": nucleate.silhouette_score,
        "scikit-learn": sklearn.metrics.silhouette_score,
    }
    times = alternate(
        {name: partial(own, case.X, labels) for name, own in scores.items()}, case.rounds
    )
    return report(times, {name: f"score {run.result:.9f}" for name, run in times.items()})


def suites(_: Path) -> dict[str, list[Measurement]]:
    def table(n: int, d: int, what: str) -> Input:
        return Input(f"{n:,} x {d}, {what}", 1, normal(n, d, 1).load)

    return {
        "csv": [
            (table(1_650_000, 32, "full precision"), partial(read_csv, decimals=None)),
            (table(17_000_000, 8, "four decimals"), partial(read_csv, decimals=4)),
        ],
        "silhouette": [(blobs(20_000, 64, 10), silhouette), (blobs(2000, 8, 300), silhouette)],
    }
