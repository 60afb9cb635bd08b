"""What is measured on one input. Each suite prints its rows, and returns the speed-up if any."""

import resource
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus

import nucleate
from contestants import Fit, Model, fit_as_set, fit_nucleate, fit_sklearn
from inputs import Floats, loss, random_rows
from timing import Timed, alternate, duration

MAX_ITER = 300


@dataclass(frozen=True)
class Case:
    X: Floats
    k: int
    rng: np.random.Generator
    rounds: int
    rivals: dict[str, Fit]


def report(times: Mapping[str, Timed[Any]], notes: Mapping[str, str]) -> float:
    ours = times["nucleate"].seconds
    for name, timed in times.items():
        print(
            f"  {name:13}{duration(timed.seconds):>10}{timed.seconds / ours:8.1f}x  {notes[name]}"
        )
    return min(timed.seconds for name, timed in times.items() if name != "nucleate") / ours


def _finalists(X: Floats, start: Floats, field: dict[str, Fit]) -> dict[str, Fit]:
    """On large inputs, only the rivals within 5% of the best over a short heat."""
    if X.size * len(start) < 2e10 or len(field) == 1:
        return field
    heat = alternate({name: partial(fit, X[:40_000], start, 10) for name, fit in field.items()}, 1)
    print("  heat: " + ", ".join(f"{name} {duration(run.seconds)}" for name, run in heat.items()))
    best = min(run.seconds for run in heat.values())
    return {name: fit for name, fit in field.items() if heat[name].seconds <= 1.05 * best}


def _compare_fits(case: Case, calls: Mapping[str, Callable[[], Model]]) -> float:
    times = alternate(calls, case.rounds)
    notes = {
        name: f"loss {loss(case.X, run.result.centers, run.result.labels):.8g}, "
        f"{run.result.n_iter} iterations"
        for name, run in times.items()
    }
    return report(times, notes)


def lloyd(case: Case) -> float:
    start = random_rows(case.X, case.k, case.rng)
    fits = {"nucleate": fit_nucleate, **_finalists(case.X, start, case.rivals)}
    calls = {name: partial(fit, case.X, start, MAX_ITER) for name, fit in fits.items()}
    return _compare_fits(case, calls)


def predict(case: Case, rows: int | None = None) -> float:
    """Against centres from other rows, so that no row is close to one."""
    X, train = case.X[:rows], case.rng.permuted(case.X[: 30 * case.k], axis=0)
    start = fit_nucleate(train, train[: case.k], MAX_ITER).centers
    fits = {"nucleate": fit_nucleate, **case.rivals}
    if rows is not None:
        fits = {"nucleate": fit_nucleate, "scikit-learn": fit_sklearn}
    models = {name: fit(train, start, 1) for name, fit in fits.items()}
    times = alternate({name: partial(m.predict, X) for name, m in models.items()}, case.rounds)
    notes = {
        name: f"loss {loss(X, models[name].centers, times[name].result):.10g}" for name in times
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
    return _compare_fits(case, calls)


def paper(case: Case, published: float) -> None:
    """Table 1 of the NPU paper, and the process's peak memory so far."""
    model = nucleate.KMeans(case.k, init="random", n_init=1, tol=0, random_state=0)
    model.set_params(algorithm="lloyd", empty_clusters="keep")
    run = alternate({"nucleate": partial(model.fit, case.X)}, 1)["nucleate"]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    print(
        f"  loss {model.inertia_:.6g} ({model.inertia_ / published - 1:+.2%} against the paper's "
        f"{published:.6g}), {model.n_iter_} iterations, {duration(run.seconds)}; "
        f"the process peaked at {peak / 1e6:.0f} MB for {case.X.nbytes / 1e6:.0f} MB of input"
    )
