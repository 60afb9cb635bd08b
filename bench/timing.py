"""Times calls in turn, so that a noisy machine slows them all alike."""

import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Timed(Generic[Result]):
    seconds: float
    result: Result


def _sample(call: Callable[[], Result]) -> Timed[Result]:
    """One call, or the median of as many as fit in a fifth of a second."""
    time.sleep(0.2)  # The last library's threads spin for a while before they sleep.
    times: list[float] = []
    total = 0.0
    while total < 0.2:
        began = time.perf_counter()
        result = call()
        times.append(time.perf_counter() - began)
        total += times[-1]
    return Timed(statistics.median(times), result)


def alternate(calls: Mapping[str, Callable[[], Result]], rounds: int) -> dict[str, Timed[Result]]:
    """The median over the rounds. A call that takes over 20 s runs only once."""
    samples: dict[str, list[Timed[Result]]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            if not samples[name] or samples[name][0].seconds < 20:
                samples[name].append(_sample(call))
    return {
        name: Timed(statistics.median(run.seconds for run in runs), runs[0].result)
        for name, runs in samples.items()
    }


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} us"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.4g} s"
