"""Every feature on random inputs, beside its fastest rival."""

import statistics
import tempfile
from pathlib import Path

import numpy as np

from case import Case, Measurement
from inputs import Input, uniform
from sweep_tasks import TASKS, Contest
from timing import duration, sample

CASES_A_ROUND = 6
WINDOW = 0.04


def judge(task: str, contest: Contest) -> float:
    """A rival counts if its loss is at most 1% above ours, or is the best of the rivals'."""
    runs = {name: sample(call, WINDOW) for name, call in contest.calls.items()}
    losses = {name: (contest.loss_of or (lambda _: 1))(run.result) for name, run in runs.items()}
    ours, our_loss = runs.pop("nucleate").seconds, losses.pop("nucleate")
    most = 1.01 * max(our_loss, min(losses.values()))
    rival = min((name for name in runs if losses[name] <= most), key=lambda own: runs[own].seconds)
    ratio = runs[rival].seconds / ours
    excess = our_loss / losses[rival] - 1 if losses[rival] else float(our_loss > 0)
    print(
        f"  {ratio:7.2f}x {rival:13}{duration(ours):>9}  loss {excess:+7.1%}  "
        f"{task}: {contest.shape} {contest.options}",
        flush=True,
    )
    return ratio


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
    with tempfile.TemporaryDirectory() as folder:
        for place, (task, prepare) in enumerate(TASKS.items()):
            for number in range(CASES_A_ROUND * case.rounds):
                rng = np.random.default_rng([seed, place, number])
                ratios[task].append(judge(task, prepare(rng, Path(folder))))
    for task, own in ratios.items():
        summarise(task, own)
    summarise("all", [ratio for own in ratios.values() for ratio in own])


def suites(_: Path) -> dict[str, list[Measurement]]:
    return {"sweep": [(Input("random inputs", 1, uniform(1, 1, 1).load), sweep)]}
