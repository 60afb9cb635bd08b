"""What a suite is given, and how it reports."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from inputs import Floats, Input
from timing import Timed, duration


@dataclass(frozen=True)
class Case:
    X: Floats
    k: int
    rng: np.random.Generator
    rounds: int
    rival: str
    """Part of the names of the rivals to run."""
    device: str = "auto"
    """For the NPU paper's tables."""


Measurement = tuple[Input, Callable[[Case], float | None]]
"""The function prints its rows, and returns the speed-up if there is one."""


def report(times: Mapping[str, Timed[Any]], notes: Mapping[str, str]) -> float:
    """Prints a row each, and returns nucleate's speed-up over the fastest of the others."""
    ours = times["nucleate"].seconds
    for name, timed in times.items():
        print(
            f"  {name:26}{duration(timed.seconds):>10}{timed.seconds / ours:8.1f}x  {notes[name]}"
        )
    return min((own.seconds for name, own in times.items() if name != "nucleate"), default=0) / ours
