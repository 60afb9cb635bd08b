"""Times calls in turn, so that a noisy machine slows them all alike."""

import ctypes
import statistics
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Timed(Generic[Result]):
    seconds: float
    result: Result


def once(call: Callable[[], Result]) -> Timed[Result]:
    began = time.perf_counter()
    result = call()
    return Timed(time.perf_counter() - began, result)


def _status_bytes(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def with_peak_memory(call: Callable[[], Result]) -> tuple[Result, int]:
    """The result, and the most that the process grew meanwhile. Linux only."""
    ctypes.CDLL(None).malloc_trim(0)  # Or the call could reuse freed memory unseen.
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = _status_bytes("VmRSS")
    return call(), _status_bytes("VmHWM") - before


def _wait_until_idle() -> None:
    """The last library's threads spin before they sleep, some for a fifth of a second."""
    for _ in range(50):
        before = time.process_time()
        time.sleep(0.02)
        if time.process_time() - before < 0.002:
            return


def sample(call: Callable[[], Result], window: float = 0.2) -> Timed[Result]:
    """One call, or the median of as many as fit in `window` seconds."""
    _wait_until_idle()
    times: list[float] = []
    total = 0.0
    while total < window:
        run = once(call)
        times.append(run.seconds)
        total += run.seconds
    return Timed(statistics.median(times), run.result)


def warm_sample(call: Callable[[], Result], window: float) -> Timed[Result]:
    """Leaves out the first call, which may set a library up, unless that is a small part of it."""
    _wait_until_idle()
    first = once(call)
    return first if first.seconds > 0.5 else sample(call, window)


def alternate(calls: Mapping[str, Callable[[], Result]], rounds: int) -> dict[str, Timed[Result]]:
    """The median over the rounds. A call that takes over 20 s runs only once."""
    samples: dict[str, list[Timed[Result]]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            if not samples[name] or samples[name][0].seconds < 20:
                samples[name].append(sample(call))
    return {
        name: Timed(statistics.median(run.seconds for run in runs), runs[0].result)
        for name, runs in samples.items()
    }


def duration(seconds: float) -> str:
    if seconds < 1e-3:
        return f"{seconds * 1e6:.3g} us"
    return f"{seconds * 1e3:.3g} ms" if seconds < 1 else f"{seconds:.4g} s"
