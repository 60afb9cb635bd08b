"""What is measured of landmark subclustering, batches and single columns."""

import statistics
from collections.abc import Callable
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

import nucleate
from case import Case, Measurement, report
from inputs import Floats, labelled, loss, normal, scattered_blobs
from kmeans_contestants import fit_as_set
from kmeans_suites import compare_fits, defaults
from timing import alternate, duration, with_peak_memory

SCHEMES = ("unequal", "equal")


def accuracy(case: Case) -> None:
    """The paper's table: rows in the right class, under the best naming of the clusters."""
    X, classes = case.X[:, :-1], case.X[:, -1]

    def right(model: Any) -> int:
        labels = model.fit(X).labels_
        return max(
            int((np.array(names)[labels] == classes).sum()) for names in permutations(range(3))
        )

    plain = right(nucleate.KMeans(3, n_init=100, random_state=0))
    print(f"  k-means, lowest loss of 100 runs: {plain} of {len(X)}")
    for scheme in SCHEMES:
        new = partial(nucleate.SubclusterKMeans, 3, scheme=scheme, n_subclusters=6, compression=6)
        counts = [right(new(random_state=seed)) for seed in range(100)]
        print(
            f"  {scheme}, over 100 seeds: median {statistics.median(counts):g}, best {max(counts)}"
        )


def paper(case: Case) -> float:
    """The paper's timings. The speed-up is that of the defaults over scikit-learn's."""
    new = partial(nucleate.SubclusterKMeans, case.k, random_state=0)
    models = {"nucleate": new(), "scikit-learn": KMeans(case.k, random_state=0)}
    ratio = compare_fits(case, {name: partial(fit_as_set, m, case.X) for name, m in models.items()})
    models = {"nucleate": nucleate.KMeans(case.k, algorithm="lloyd", random_state=0)}
    for scheme in SCHEMES:
        models |= {f"{scheme}, {c}": new(scheme=scheme, compression=c) for c in (5, 10, 15, 20)}
    models["unequal, 5, refined"] = new(refine=True)
    print("  beside our exact k-means:")
    compare_fits(case, {name: partial(fit_as_set, m, case.X) for name, m in models.items()})
    return ratio


def codebooks(case: Case) -> float:
    """A product quantiser of 8-column parts. Faiss's time leaves out the labels."""
    import faiss

    n, d = case.X.shape
    parts = case.X.reshape(n, d // 8, 8).swapaxes(0, 1)

    def train_faiss() -> Floats:
        quantizer = faiss.ProductQuantizer(d, len(parts), 8)
        quantizer.train(case.X)
        return np.reshape(faiss.vector_to_array(quantizer.centroids), (len(parts), case.k, 8))

    def train(init: str) -> Floats:
        return nucleate.kmeans_batch(
            parts, case.k, init=init, n_init=1, max_iter=25, tol=0, random_state=0
        ).centers

    def total_loss(books: Floats) -> float:
        pairs = zip(parts, books, strict=True)
        return sum(loss(X, book, pairwise_distances_argmin(X, book)) for X, book in pairs)

    calls: dict[str, Callable[[], Floats]] = {
        "nucleate": partial(train, "k-means++"),
        "random start": partial(train, "random"),
        "Faiss": train_faiss,
    }
    times = alternate(calls, case.rounds)
    report(times, {name: f"loss {total_loss(run.result):.8g}" for name, run in times.items()})
    return times["Faiss"].seconds / times["nucleate"].seconds


def growth(case: Case) -> None:
    """All the rows against a tenth of them."""
    for model in (nucleate.KMeans(algorithm="lloyd"), nucleate.SubclusterKMeans()):
        model.set_params(n_clusters=case.k, random_state=0)
        calls = {
            "tenth": partial(model.fit, case.X[: len(case.X) // 10]),
            "all": partial(model.fit, case.X),
        }
        small, large = (run.seconds for run in alternate(calls, case.rounds).values())
        less, more = (with_peak_memory(call)[1] / 1e6 for call in calls.values())
        print(
            f"  {type(model).__name__:18}{duration(small)} to {duration(large)} "
            f"({large / small:.1f}x), {less:.0f} MB to {more:.0f} MB ({more / less:.1f}x)"
        )


def suites(data: Path) -> dict[str, list[Measurement]]:
    return {
        "accuracy": [
            (labelled(data, f"uci/{file}"), accuracy) for file in ("iris.data", "seeds_dataset.txt")
        ],
        "subcluster": [(scattered_blobs(n, n // 500), paper) for n in (100_000, 250_000, 500_000)],
        "codebooks": [(normal(65_536, 512, 256), codebooks)],
        "one-column": [(normal(1_000_000, 1, k), defaults) for k in (8, 256)],
        "growth": [(scattered_blobs(n, 1000), growth) for n in (1_000_000, 5_000_000)],
    }
