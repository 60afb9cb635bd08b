"""What is measured of k-medoids and the p-median problem."""

import statistics
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path

from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances

import medoid_contestants as contestants
import nucleate
from case import Case, Measurement, report
from inputs import Floats, Input, blobs, letter, mnist, orlib, tsplib, uniform
from medoid_contestants import Medoids, Search, distance_loss, matrix_loss, search_nucleate
from timing import Timed, alternate, duration, once, with_peak_memory

PAPER_LOSSES = [
    (uniform(10_000, 64, 600), 6.05e6),
    (uniform(50_000, 128, 800), 7.42e7),
    (uniform(100_000, 256, 1000), 3.32e8),
    (uniform(500_000, 1024, 1000), 7.59e9),
]


def _compare(
    case: Case, ours: Search, rivals: Mapping[str, Search], loss: Callable[[Floats, Medoids], float]
) -> float:
    """The median time and the mean loss, with a new seed each round."""
    field = {"nucleate": ours} | {name: r for name, r in rivals.items() if case.rival in name}
    runs = [
        alternate({name: partial(s, case.X, case.k, seed) for name, s in field.items()}, 1)
        for seed in range(case.rounds)
    ]
    times = {name: Timed(statistics.median(r[name].seconds for r in runs), None) for name in field}
    losses = {name: statistics.mean(loss(case.X, r[name].result) for r in runs) for name in field}
    return report(times, {name: f"mean loss {value:.8g}" for name, value in losses.items()})


def paper(case: Case, published: float) -> None:
    """Table 2 of the NPU paper, beside one of scikit-learn's passes over the same data."""
    model = nucleate.KMedoids(
        case.k,
        metric="sqeuclidean",
        method="alternate",
        init="random",
        random_state=0,
        device=case.device,
    )
    start = case.X[: case.k]
    rival = KMeans(case.k, init=start, n_init=1, max_iter=1).fit(start)
    calls = {"fit": partial(model.fit, case.X), "predict": partial(rival.predict, case.X)}
    times = {name: run.seconds for name, run in alternate(calls, case.rounds).items()}
    print(
        f"  loss {model.inertia_:.6g} ({model.inertia_ / published - 1:+.2%} against the paper's "
        f"{published:.3g}), {model.n_iter_} iterations, {duration(times['fit'])}: "
        f"{times['fit'] / times['predict']:.2f} passes of scikit-learn's predict"
    )


def from_matrix(case: Case) -> float:
    ours = partial(search_nucleate, metric="precomputed")
    case = replace(case, X=pairwise_distances(case.X))
    return _compare(case, ours, contestants.fasterpam_settings(), matrix_loss)


def from_vectors(case: Case) -> float:
    return _compare(case, search_nucleate, contestants.matrix_then_fasterpam(), distance_loss)


def at_scale(case: Case) -> None:
    """Where no matrix fits. One run each."""
    field: dict[str, Search] = {
        "nucleate": search_nucleate,
        "nucleate, alternate": partial(search_nucleate, method="alternate"),
        "CLARA": contestants.clara,
        "OneBatchPAM": contestants.onebatch,
    }
    for name, search in field.items():
        if name == "nucleate" or case.rival in name:
            run, peak = with_peak_memory(partial(once, partial(search, case.X, case.k, 0)))
            print(
                f"  {name:26}{duration(run.seconds):>10}{peak / 1e6:8.0f} MB"
                f"  loss {distance_loss(case.X, run.result):.8g}"
            )


def against_optimum(case: Case, optimum: float) -> float:
    D, p = case.X, case.k

    def restarts() -> float:
        return min(matrix_loss(D, contestants.fasterpam(D, p, seed, 1)) for seed in range(200))

    seed = int(case.rng.integers(2**31))
    times = {
        "nucleate": once(lambda: nucleate.p_median(D, p, effort="high", random_state=seed).cost),
        "FasterPAM x 200": once(restarts),
    }
    notes = {
        name: f"{run.result / optimum - 1:+.3%} off the optimum" for name, run in times.items()
    }
    bound = nucleate.p_median(D, p, effort="high", bound=True, random_state=seed).lower_bound or 0
    notes["nucleate"] += f"; the bound is {bound / optimum - 1:+.3%} off it"
    return report(times, notes)


def against_published(case: Case, published: float) -> None:
    run = once(partial(nucleate.p_median, case.X, case.k, effort="high"))
    print(f"  {run.result.cost / published - 1:+.4%} off {published:g}, {duration(run.seconds)}")


def suites(data: Path) -> dict[str, list[Measurement]]:
    vectors: list[Input] = []
    for k in (10, 100):
        vectors += [uniform(10_000, 64, k), mnist(data, k), letter(data, k)]
    return {
        "medoid-paper": [(rows, partial(paper, published=loss)) for rows, loss in PAPER_LOSSES],
        "medoid-matrix": [(uniform(10_000, 64, k), from_matrix) for k in (10, 100, 600)],
        "medoid-vectors": [(rows, from_vectors) for rows in vectors],
        "medoid-scale": [
            (blobs(1_000_000, 2, 1000), at_scale),
            (blobs(200_000, 128, 1000), at_scale),
        ],
        "orlib": [(costs, partial(against_optimum, optimum=best)) for costs, best in orlib(data)],
        "tsplib": [
            (costs, partial(against_published, published=best))
            for costs, best in tsplib(data, 6000)
        ],
    }
