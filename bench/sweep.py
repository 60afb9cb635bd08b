"""Every feature on random inputs, beside its fastest rival."""

import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import sweep_fits as fits
import sweep_metrics as metrics
import sweep_queries as queries
from case import Case, Measurement
from inputs import Input, uniform
from sweep_commands import command
from sweep_contest import Contest
from timing import duration, warm_sample

CASES_A_ROUND = 6
WINDOW = 0.04
TASKS: dict[str, Callable[[np.random.Generator, Path], Contest]] = {
    "fit": fits.fit,
    "Lloyd": fits.lloyd,
    "cosine": fits.cosine,
    "mini-batch": partial(fits.fit, kind="MiniBatchKMeans"),
    "subcluster": fits.subcluster,
    "sparse": fits.sparse_fit,
    "command line": command,
    "predict": partial(queries.query, method="predict"),
    "transform": partial(queries.query, method="transform"),
    "score": partial(queries.query, method="score"),
    "medoids": metrics.medoids,
    "stored medoids": partial(metrics.medoids, is_stored=True),
    "silhouette": metrics.silhouette,
    "batch": fits.batch,
    "size limits": fits.size_limits,
    "nearest few": queries.nearest,
    "medoid queries": metrics.medoid_query,
    "p-median": metrics.p_median,
}


def _seconds_in_cpp(call: Callable[[], float]) -> float:
    times: list[float] = []
    warm_sample(lambda: times.append(call()), WINDOW)
    return statistics.median(times[1:] or times)


def judge(task: str, contest: Contest) -> tuple[float, float | None]:
    """The ratio, and that of the same call in C++.

    A rival counts if its loss is at most 1% above ours, or is the best of the rivals'.
    """
    runs = {name: warm_sample(call, WINDOW) for name, call in contest.calls.items()}
    losses = {name: (contest.loss_of or (lambda _: 1))(run.result) for name, run in runs.items()}
    ours, our_loss = runs.pop("nucleate").seconds, losses.pop("nucleate")
    most = 1.01 * max(our_loss, min(losses.values()))
    rival = min((name for name in runs if losses[name] <= most), key=lambda own: runs[own].seconds)
    ratio = runs[rival].seconds / ours
    in_cpp = runs[rival].seconds / _seconds_in_cpp(contest.in_cpp) if contest.in_cpp else None
    excess = our_loss / losses[rival] - 1 if losses[rival] else float(our_loss > 0)
    print(
        f"  {ratio:7.2f}x {rival:13}{duration(ours):>9}  loss {excess:+7.1%}  "
        f"{task}: {contest.shape} {contest.options}" + (f" (C++ {in_cpp:.2f}x)" if in_cpp else ""),
        flush=True,
    )
    return ratio, in_cpp


def summarise(name: str, ratios: list[float]) -> None:
    tenth, median = np.quantile(ratios, [0.1, 0.5])
    print(
        f"  {name:16}{len(ratios):4} cases: worst {min(ratios):.2f}x, tenth {tenth:.1f}x, "
        f"median {median:.1f}x, geometric mean {statistics.geometric_mean(ratios):.1f}x; "
        f"{sum(own < 1 for own in ratios)} below 1x, {sum(own < 2 for own in ratios)} below 2x"
    )


def sweep(case: Case) -> None:
    seed = int(case.rng.integers(2**32))
    ratios: dict[str, list[float]] = {task: [] for task in TASKS}
    cpp_ratios: list[float] = []
    with tempfile.TemporaryDirectory() as folder:
        for place, (task, prepare) in enumerate(TASKS.items()):
            for number in range(CASES_A_ROUND * case.rounds):
                rng = np.random.default_rng([seed, place, number])
                ratio, in_cpp = judge(task, prepare(rng, Path(folder)))
                ratios[task].append(ratio)
                cpp_ratios += [in_cpp] if in_cpp else []
    for task, own in ratios.items():
        summarise(task, own)
    summarise("all", [ratio for own in ratios.values() for ratio in own])
    summarise("the same in C++", cpp_ratios)


def suites(_: Path) -> dict[str, list[Measurement]]:
    return {"sweep": [(Input("random inputs", 1, uniform(1, 1, 1).load), sweep)]}
