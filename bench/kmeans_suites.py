"""What is measured of exact k-means."""

import statistics
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus

import nucleate
from case import Case, Measurement, report
from inputs import (
    Floats,
    blobs,
    gpt2_tokens,
    loss,
    photo,
    random_rows,
    scattered_blobs,
    shifted_mnist,
    uniform,
)
from kmeans_contestants import (
    Fit,
    Model,
    fit_as_set,
    fit_nucleate,
    fit_sklearn,
    rivals,
    tree_rivals,
)
from timing import Timed, alternate, duration, once, with_peak_memory

MAX_ITER = 300

PAPER_LOSSES = [
    (uniform(100, 8, 10), 3218.7),
    (uniform(1000, 16, 500), 29366.9),
    (uniform(10_000, 64, 600), 4060770.0),
    (uniform(50_000, 128, 800), 4.73e7),
    (uniform(100_000, 256, 1000), 2.00e8),
    (uniform(500_000, 1024, 1000), 4.20e9),
]


def _rivals(case: Case) -> dict[str, Fit]:
    return {name: fit for name, fit in rivals(case.X.dtype.name).items() if case.rival in name}


def _finalists(X: Floats, start: Floats, field: dict[str, Fit]) -> dict[str, Fit]:
    """On large inputs, only the rivals within 5% of the best over a short heat."""
    if X.size * len(start) < 2e10 or len(field) <= 1:
        return field
    heat = alternate({name: partial(fit, X[:40_000], start, 10) for name, fit in field.items()}, 1)
    print("  heat: " + ", ".join(f"{name} {duration(run.seconds)}" for name, run in heat.items()))
    best = min(run.seconds for run in heat.values())
    return {name: fit for name, fit in field.items() if heat[name].seconds <= 1.05 * best}


def compare_fits(case: Case, calls: Mapping[str, Callable[[], Model]]) -> float:
    times = alternate(calls, case.rounds)
    notes = {
        name: f"loss {loss(case.X, run.result.centers, run.result.labels):.8g}, "
        f"{run.result.n_iter} iterations"
        for name, run in times.items()
    }
    return report(times, notes)


def lloyd(case: Case) -> float:
    start = random_rows(case.X, case.k, case.rng)
    fits = {"nucleate": fit_nucleate, **_finalists(case.X, start, _rivals(case))}
    calls = {name: partial(fit, case.X, start, MAX_ITER) for name, fit in fits.items()}
    return compare_fits(case, calls)


def lloyd_in_few_columns(case: Case) -> float:
    """mlpack's methods join in. A heat drops the rivals that would take minutes."""
    start = random_rows(case.X, case.k, case.rng)
    fits: dict[str, Fit] = {"nucleate": fit_nucleate}
    field = _rivals(case)
    fits |= {name: field.pop(name) for name in list(field) if name == "AOCL-DA"}
    for family in (field, {n: f for n, f in tree_rivals().items() if case.rival in n}):
        heat = {name: once(partial(fit, case.X, start, 10)).seconds for name, fit in family.items()}
        print("  heat: " + ", ".join(f"{name} {duration(time)}" for name, time in heat.items()))
        fits |= {name: family[name] for name in heat if heat[name] <= 2 * min(heat.values())}
    return compare_fits(case, {n: partial(fit, case.X, start, MAX_ITER) for n, fit in fits.items()})


def predict(case: Case, rows: int | None = None) -> float:
    """Against centres from other rows, so that no row is close to one."""
    X, train = case.X[:rows], case.rng.permuted(case.X[: 30 * case.k], axis=0)
    start = fit_nucleate(train, train[: case.k], MAX_ITER).centers
    fits = {"nucleate": fit_nucleate, **_rivals(case)}
    if rows is not None:
        fits = {"nucleate": fit_nucleate, "scikit-learn": fit_sklearn}
    models = {name: fit(train, start, 1) for name, fit in fits.items()}
    times = alternate({name: partial(m.predict, X) for name, m in models.items()}, case.rounds)
    notes = {
        name: f"loss {loss(X, models[name].centers, run.result):.10g}"
        if np.isin(run.result, range(case.k)).all()
        else "some labels name no centre"
        for name, run in times.items()
    }
    return report(times, notes)


def seeding(case: Case) -> float:
    """Our time includes two assignment passes and the loss: there is no call that only seeds."""
    X, k = case.X, case.k
    runs = [
        alternate(
            {
                "nucleate": partial(nucleate.KMeans(k, max_iter=1, random_state=seed).fit, X),
                "scikit-learn": partial(kmeans_plusplus, X, k, random_state=seed),
            },
            1,
        )
        for seed in range(case.rounds)
    ]
    # The same Lloyd finishes both, so that only the seeds differ.
    finish = partial(nucleate.KMeans, k, algorithm="lloyd")
    losses = {
        "nucleate": [finish(random_state=seed).fit(X).inertia_ for seed in range(case.rounds)],
        "scikit-learn": [
            finish(init=run["scikit-learn"].result[0]).fit(X).inertia_ for run in runs
        ],
    }
    times = {name: Timed(statistics.median(r[name].seconds for r in runs), None) for name in losses}
    notes = {
        name: f"mean final loss {np.mean(values):.8g}, deviation {np.std(values):.2g}"
        for name, values in losses.items()
    }
    return report(times, notes)


def defaults(case: Case) -> float:
    """`KMeans(k).fit(X)`, as most users call it."""
    estimators = {"nucleate": nucleate.KMeans, "scikit-learn": KMeans}
    calls = {
        name: partial(fit_as_set, new(case.k, random_state=0), case.X)
        for name, new in estimators.items()
    }
    return compare_fits(case, calls)


def paper(case: Case, published: float) -> None:
    """Table 1 of the NPU paper."""
    model = nucleate.KMeans(case.k, init="random", n_init=1, tol=0, random_state=0)
    model.set_params(algorithm="lloyd", empty_clusters="keep", device=case.device)
    run, peak = with_peak_memory(partial(once, partial(model.fit, case.X)))
    print(
        f"  loss {model.inertia_:.6g} ({model.inertia_ / published - 1:+.2%} against the paper's "
        f"{published:.6g}), {model.n_iter_} iterations, {duration(run.seconds)}; "
        f"{peak / 1e6:.0f} MB beyond the {case.X.nbytes / 1e6:.0f} MB of input"
    )


def suites(data: Path) -> dict[str, list[Measurement]]:
    fits = [rows for rows, _ in PAPER_LOSSES]
    fits += [
        uniform(1_000_000, 16, 16),
        blobs(200_000, 32, 100),
        gpt2_tokens(1024),
        shifted_mnist(data, 1000),
    ]
    passes = [uniform(100_000, 256, 1000), uniform(100_000, 1024, 1000)]
    single_rows = [uniform(100, 8, 10), uniform(10_000, 256, 1000)]
    seedings = [uniform(20_000, 16, 1000), blobs(100_000, 2, 1000), uniform(100_000, 256, 1000)]
    everyday = [
        blobs(150, 4, 3),
        blobs(5000, 10, 8),
        blobs(1_000_000, 3, 16),
        blobs(50_000, 384, 50),
    ]
    return {
        "paper": [(rows, partial(paper, published=value)) for rows, value in PAPER_LOSSES],
        "lloyd": [(rows, lloyd) for rows in fits],
        "few-columns": [
            (rows, lloyd_in_few_columns)
            for rows in (scattered_blobs(500_000, 1000), photo(16), photo(256))
        ],
        "predict": [(rows, predict) for rows in passes],
        "one-row": [(rows, partial(predict, rows=1)) for rows in single_rows],
        "seeding": [(rows, seeding) for rows in seedings],
        "defaults": [(rows, defaults) for rows in everyday],
    }
