from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nucleate import _native
from nucleate._arrays import Labels, as_costs, as_indices, as_weights
from nucleate._parameters import RandomState, name_of, seed_from, settings_from, whole_number


@dataclass(frozen=True, eq=False)
class PMedianResult:
    sites: NDArray[np.intp]
    """The open sites, in rising order."""
    labels: Labels
    """`sites[labels[i]]` serves client i. -1 for a client without demand that none reaches."""
    cost: float
    lower_bound: float | None
    """With `bound=True`: no choice of sites costs less."""


def p_median(
    costs: ArrayLike,
    p: int,
    weights: ArrayLike | None = None,
    fixed: ArrayLike | None = None,
    effort: str = "medium",
    bound: bool = False,
    *,
    random_state: RandomState = 0,
    device: str = "auto",
    n_threads: int | None = None,
    max_memory: int | None = None,
) -> PMedianResult:
    """Open `p` sites so that serving each client from its cheapest one costs least.

    Parameters
    ----------
    costs : array-like of shape (n_clients, n_sites), or a condensed matrix
        `costs[i, j]` serves client i from site j. Infinity means that it cannot.
    p : int
    weights : array-like of shape (n_clients,), optional
        Each client's demand.
    fixed : array-like of int, optional
        Sites that must be among the `p`.
    effort : {"low", "medium", "high"}, default="medium"
        Each ends where no single swap helps; "high" usually finds the optimum.
    bound : bool, default=False
        Whether to compute `lower_bound`, which says how far from optimal `cost` can be.
    random_state, device, n_threads, max_memory
        As for `KMedoids`.

    Raises
    ------
    ValueError
        Also if no sites are found that serve all demand. It says whether none can exist.
    """
    matrix = as_costs(costs, "costs")
    return PMedianResult(
        *_native.p_median(
            matrix,
            whole_number("p", p),
            as_weights(weights, _native.rows_of_costs(matrix), "weights"),
            [] if fixed is None else as_indices(fixed, "fixed"),
            name_of("effort", effort),
            bool(bound),
            seed_from(random_state),
            settings_from(device, n_threads, max_memory),
        )
    )
