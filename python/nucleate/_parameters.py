"""Users' parameters as the extension takes them."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

ShowBar = Callable[[str], None]
Settings = tuple[str, int, int, ShowBar | None, bool]
KMeansOptions = tuple[int, str, int, int, float, int, str, str, str, str, int, int]
RandomState = int | np.random.RandomState | np.random.Generator | None


def whole_number(name: str, value: Any, least: int = 1) -> int:
    if (type(value) is int or isinstance(value, Integral)) and least <= int(value) < 2**64:
        return int(value)
    raise ValueError(f"{name} must be an integer of at least {least}, not {value!r}")


def count_or_auto(name: str, value: Any) -> int:
    """0 leaves it to the extension."""
    return 0 if isinstance(value, str) and value == "auto" else whole_number(name, value)


def truth_value(name: str, value: Any) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise ValueError(f"{name} must be True or False, not {value!r}")


def real_number(name: str, value: Any) -> float:
    if type(value) is float or isinstance(value, Real):
        return float(value)
    raise ValueError(f"{name} must be a number, not {value!r}")


def name_of(name: str, value: Any) -> str:
    """One of the names that the extension knows and checks."""
    if isinstance(value, str):
        return value
    raise ValueError(f"{name} must be a string, not {value!r}")


def seed_from(random_state: RandomState) -> int:
    """An integer is the seed itself, as on the command line; a generator is drawn from."""
    if isinstance(random_state, int | np.integer):
        return whole_number("random_state", random_state, least=0)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**53))
    return int(check_random_state(random_state).random_sample() * 2**53)


def generator_of(random_state: RandomState) -> Any:
    """What a user's `init` function is given."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    return check_random_state(random_state)


def kmeans_options(
    n_clusters: Any,
    init: Any,
    n_init: Any,
    max_iter: Any,
    tol: Any,
    random_state: RandomState,
    algorithm: Any,
    empty_clusters: Any,
    effort: Any,
    metric: Any,
    size_min: Any,
    size_max: Any,
) -> KMeansOptions:
    is_seeded = isinstance(init, str)
    return (
        whole_number("n_clusters", n_clusters),
        init if is_seeded else "k-means++",
        count_or_auto("n_init", n_init),
        whole_number("max_iter", max_iter),
        real_number("tol", tol),
        seed_from(random_state) if is_seeded else 0,
        name_of("algorithm", algorithm),
        name_of("empty_clusters", empty_clusters),
        name_of("effort", effort),
        name_of("metric", metric),
        0 if size_min is None else whole_number("size_min", size_min, least=0),
        0 if size_max is None else whole_number("size_max", size_max),
    )


def settings_from(
    device: Any, n_threads: Any, max_memory: Any, show: ShowBar | None = None
) -> Settings:
    if not isinstance(device, str):
        raise ValueError(f"device must be a string such as 'cpu', not {device!r}")
    if isinstance(max_memory, float) and max_memory.is_integer():
        max_memory = int(max_memory)  # 2e9 is a natural way to write it.
    return (
        device,
        0 if n_threads is None else whole_number("n_threads", n_threads),
        0 if max_memory is None else whole_number("max_memory", max_memory),
        show,
        threading.current_thread() is threading.main_thread(),
    )


@contextmanager
def progress_line() -> Iterator[ShowBar]:
    """Shows each bar on standard error in place of the last, and clears the line at the end."""
    width = 0

    def show(bar: str) -> None:
        nonlocal width
        width = len(bar)
        print("\r" + bar, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        show(" " * width + "\r")
