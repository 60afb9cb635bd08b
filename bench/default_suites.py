"""What is measured of the default algorithm: its loss against its time."""

import statistics
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import sklearn.cluster
from scipy.spatial.distance import cdist

import nucleate
from case import Case, Measurement, report
from default_contestants import Run, rivals, run_breathing, run_nucleate
from inputs import (
    Floats,
    Input,
    best_known,
    blobs,
    gpt2_tokens,
    letter,
    loss,
    scattered_blobs,
    shifted_mnist,
    sipu,
    uniform,
    xlm_roberta_tokens,
)
from kmeans_contestants import fit_as_set
from kmeans_suites import compare_fits
from timing import alternate, duration, once

EFFORTS = ["low", "medium", "high"]


class Point(NamedTuple):
    seconds: float
    loss: float


def _median_point(name: str, run: Run, case: Case) -> Point:
    """Over the seeds, or as many of them as start within three seconds."""
    points: list[Point] = []
    for seed in range(case.rounds):
        if sum(point.seconds for point in points) < 3:
            timed = alternate({name: partial(run, case.X, case.k, seed)}, 1)[name]
            points.append(Point(timed.seconds, loss(case.X, *timed.result)))
    return Point(*map(statistics.median, zip(*points, strict=True)))


def _print(name: str, point: Point, note: str = "") -> None:
    """plot.py reads these lines."""
    print(f"  {name:26}{point.seconds:10.4f} s  loss {point.loss:<12.7g}{note}", flush=True)


def frontier(case: Case, field: Callable[[Floats, int], dict[str, Run]] = rivals) -> float | None:
    """Returns the least speed-up over any rival, by the quickest effort that reaches its loss.

    That is 0 if none does.
    """
    ours = {e: _median_point(e, partial(run_nucleate, effort=e), case) for e in EFFORTS}
    for effort, point in ours.items():
        _print(f"nucleate {effort}", point)
    ratios = []
    for name, run in field(case.X, case.k).items():
        if case.rival not in name:
            continue
        rival = _median_point(name, run, case)
        reached = [effort for effort in EFFORTS if ours[effort].loss <= rival.loss * (1 + 1e-7)]
        ratios.append(rival.seconds / ours[reached[0]].seconds if reached else 0)
        _print(name, rival, f"{ratios[-1]:7.1f}x by {reached[0]}" if reached else "  not reached")
    return min(ratios, default=None)


def _quick_rivals(X: Floats, k: int) -> dict[str, Run]:
    """The others would take from ten minutes to hours."""
    return {name: run for name, run in rivals(X, k).items() if "tree" in name or "QG" in name}


def true_clusters(case: Case, truth: Callable[[], Floats]) -> None:
    """Centroid index 0: the true centres and the found ones are each other's nearest."""
    true = truth()
    found = 0
    for seed in range(100):
        distances = cdist(run_nucleate(case.X, len(true), seed)[0], true)
        found += all(len(set(distances.argmin(axis))) == len(true) for axis in (0, 1))
    print(f"  every one of {len(true)} clusters found for {found} of 100 seeds")


def optima(case: Case, published: list[dict[str, str]]) -> None:
    """A proven optimum counts as met within 0.01%, and any other to its printed digits."""
    for row in published:
        k, target = int(row["k"]), Decimal(row["objective"])
        digit = 10.0 ** int(target.as_tuple().exponent)
        allowed = float(target) * 1e-4 if row["status"] == "optimal" else digit / 2
        runs = [
            once(partial(run_nucleate, case.X, k, seed, effort="high"))
            for seed in range(case.rounds)
        ]
        excess = [loss(case.X, *run.result) - float(target) for run in runs]
        print(
            f"  k {k:<4}{row['status']:16} met by {sum(e <= allowed for e in excess)} of "
            f"{len(runs)} seeds, at worst {max(excess) / float(target):+.4%}, "
            f"{duration(statistics.median(run.seconds for run in runs))}"
        )


def size_cap(case: Case) -> None:
    cap = len(case.X) * 12 // (10 * case.k)
    for name, size_max in (("free", None), (f"at most {cap}", cap)):
        run = once(partial(run_nucleate, case.X, case.k, 0, size_max=size_max))
        point = Point(run.seconds, loss(case.X, *run.result))
        _print(name, point, f"largest {np.bincount(run.result[1]).max()}")


def minibatch(case: Case) -> float:
    kinds = {"nucleate": nucleate.MiniBatchKMeans, "scikit-learn": sklearn.cluster.MiniBatchKMeans}
    return compare_fits(
        case,
        {n: partial(fit_as_set, new(case.k, random_state=0), case.X) for n, new in kinds.items()},
    )


def nearest(case: Case, top: int) -> float:
    import faiss

    centers = run_nucleate(case.X[: 4 * case.k], case.k, 0, effort="low")[0]
    calls = {
        "nucleate": lambda: nucleate.assign(case.X, centers, top)[0],
        "Faiss": lambda: faiss.knn(case.X, centers, top)[1],
    }
    times = alternate(calls, case.rounds)
    last = {name: run.result.reshape(-1, top)[:, -1] for name, run in times.items()}
    notes = {name: f"loss at rank {top} {loss(case.X, centers, last[name]):.8g}" for name in last}
    return report(times, notes)


def suites(data: Path) -> dict[str, list[Measurement]]:
    sets = [letter(data, k) for k in (10, 100, 1000)]
    sets += [gpt2_tokens(10), gpt2_tokens(1024), shifted_mnist(data, 100)]
    sets += [shifted_mnist(data, 1000), uniform(100_000, 256, 20), uniform(100_000, 256, 1000)]
    sets.append(scattered_blobs(500_000, 1000))
    crowded = Input("500 blobs 200,000 x 128, k 8192", 8192, blobs(200_000, 128, 500).load)
    uneven = Input("300 blobs 1,000,000 x 128, k 1000", 1000, blobs(1_000_000, 128, 300).load)
    names = ["s1", "s2", "s3", "s4", "a1", "a2", "unbalance", "birch1"]
    breathing = partial(frontier, field=lambda _X, _k: {"bkmeans": run_breathing})
    return {
        "frontier": [
            *((rows, frontier) for rows in sets),
            (xlm_roberta_tokens(16384), partial(frontier, field=_quick_rivals)),
        ],
        "breathing": [
            (rows, breathing) for rows in (*sets[:3], gpt2_tokens(10), scattered_blobs(50_000, 100))
        ],
        "true-clusters": [
            (rows, partial(true_clusters, truth=truth))
            for rows, truth in (sipu(data, name) for name in names)
        ],
        "optima": [(rows, partial(optima, published=known)) for rows, known in best_known(data)],
        "size-cap": [(rows, size_cap) for rows in (uniform(1_000_000, 128, 1000), uneven)],
        "minibatch": [(rows, minibatch) for rows in (sets[1], sets[5], sets[9])],
        "nearest": [
            (crowded, partial(nearest, top=1)),
            (gpt2_tokens(8192), partial(nearest, top=1)),
            (gpt2_tokens(1024), partial(nearest, top=10)),
        ],
    }
