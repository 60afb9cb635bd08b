"""What is measured of data beyond memory, of sparse rows, and of ranks."""

import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import sklearn.cluster
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

import nucleate
from case import Case, Measurement, report
from command_line import run_nucleate
from inputs import Input, blobs, mnist, shifted_mnist, uniform
from timing import alternate, duration, once

LLOYD = ["kmeans", "--algorithm", "lloyd", "--max-iter", "20"]
COMMANDS = {
    "k-means++ and Lloyd": LLOYD,
    "the default": ["kmeans"],
    "alternating medoids": ["kmedoids", "--method", "alternate", "--metric", "sqeuclidean"],
}


def _compare(case: Case, ways: dict[str, dict[str, Any]]) -> None:
    """Each command on a file, in several ways, by the median of the fit's own time."""
    with tempfile.TemporaryDirectory() as folder:
        np.save(path := Path(folder, "x.npy"), case.X)
        for name, command in COMMANDS.items():
            runs = [
                [run_nucleate(*command, path, "-k", case.k, **way) for way in ways.values()]
                for _ in range(case.rounds)
            ]
            seconds = np.median([[run.summary["seconds"] for run in pair] for pair in runs], axis=0)
            for way, time, run in zip(ways, seconds, runs[0], strict=True):
                memory = "" if "ranks" in ways[way] else f"{run.peak_bytes / 1e6:.0f} MB"
                print(
                    f"  {name:22}{way:16}{duration(time):>10}{time / seconds[0]:6.2f}x the time"
                    f"{memory:>10}  loss {run.summary['inertia']!r}"
                )


def ranks(case: Case) -> None:
    _compare(
        case,
        {
            "2 ranks": {"ranks": 2, "threads": 1},
            "1 rank": {"threads": 1},
            "2 threads": {"threads": 2},
        },
    )


def streaming(case: Case) -> None:
    _compare(case, {"no limit": {}, "a quarter": {"max_memory": case.X.nbytes // 4}})


def traffic(case: Case) -> None:
    script = Path(__file__).with_name("count_traffic.py")
    launcher = ["mpirun", "--allow-run-as-root", "-n", "2", sys.executable, str(script)]
    for rows in (len(case.X), 10 * len(case.X)):
        command = [*launcher, *map(str, (rows, case.X.shape[1], case.k))]
        for name, counts in json.loads(subprocess.check_output(command)).items():
            print(f"  {rows:9,} rows  {name:22}{counts[0]:12,} bytes in {counts[1]} calls")


def eight_million(case: Case) -> None:
    """The images in each of 81 shifts, ten times over with other strengths of ink."""
    images = case.X.reshape(-1, 28, 28)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "x.npy")
        X = np.lib.format.open_memmap(path, "w+", np.uint8, (810 * len(images), 784))
        for ink, copies in enumerate(np.split(X, 10)):
            faded = (images * (1 - ink / 40)).astype(np.uint8)
            for shift, copy in enumerate(np.split(copies, 81)):
                copy[:] = np.roll(faded, (shift // 9 - 4, shift % 9 - 4), (1, 2)).reshape(-1, 784)
        X.flush()
        sample = X[::30].astype(np.float32)
        rival = sklearn.cluster.KMeans(case.k, init="random", n_init=1, max_iter=5, tol=0)
        each = once(partial(rival.fit, sample)).seconds / 6 * len(X) / len(sample)
        print(f"  scikit-learn on {len(sample):,} rows, scaled to all: {duration(each)} a pass")
        for name, options in {
            "Lloyd": ["--algorithm", "lloyd", "--init", "random", "--n-init", 1, "--max-iter", 5],
            "the default": [],
        }.items():
            run = run_nucleate("kmeans", path, "-k", case.k, *options)
            seconds, passes = run.summary["seconds"], run.summary["n_iter"] + 1
            print(
                f"  {name}: {duration(seconds)} in all, {duration(seconds / passes)} for each of "
                f"{passes} passes, {run.own_bytes / 1e6:.0f} MB beside the mapped file, "
                f"loss {run.summary['inertia']:.6g}"
            )


def documents(n: int, words: int, k: int) -> Input:
    """TF-IDF of about 150 words each: common ones by Zipf's law, and a third from a topic."""

    def load(rng: np.random.Generator) -> Any:
        rows = np.repeat(np.arange(n), rng.poisson(150, n))
        rank = (words ** rng.random(len(rows))).astype(np.int64) - 1
        shift = rng.integers(words, size=k)[rng.integers(k, size=n)][rows]
        columns = (rank + shift * (rng.random(len(rows)) < 1 / 3)) % words
        counts = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), (n, words))
        return TfidfTransformer().fit_transform(counts)

    return Input(f"TF-IDF {n:,} x {words:,}, k {k}", k, load)


def sparse_fit(case: Case, kind: str, from_rows: bool = False) -> float:
    X: Any = case.X
    options = {"init": X[: case.k].toarray(), "n_init": 1} if from_rows else {}
    times = alternate(
        {
            name: partial(getattr(module, kind)(case.k, random_state=0, **options).fit, X)
            for name, module in (("nucleate", nucleate), ("scikit-learn", sklearn.cluster))
        },
        case.rounds,
    )
    print(f"  {kind}, from {'the same rows' if from_rows else 'its own seeds'}")
    note = "loss {0.inertia_:.6g}, {0.n_iter_} iterations"
    return report(times, {name: note.format(run.result) for name, run in times.items()})


def suites(data: Path) -> dict[str, list[Measurement]]:
    inputs = [uniform(400_000, 128, 500), blobs(500_000, 192, 256), shifted_mnist(data, 256)]
    text = documents(100_000, 50_000, 100)
    return {
        "ranks": [(own, ranks) for own in inputs],
        "traffic": [(uniform(50_000, 784, 1000), traffic)],
        "streaming": [(own, streaming) for own in inputs],
        "eight-million": [(mnist(data, 1000), eight_million)],
        "sparse": [
            (text, partial(sparse_fit, kind="KMeans")),
            (text, partial(sparse_fit, kind="KMeans", from_rows=True)),
            (text, partial(sparse_fit, kind="MiniBatchKMeans")),
        ],
    }
