import csv
import itertools

import numpy as np
import pytest
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist

from nucleate import p_median
from oracle import best_swap_cost, col, line_distances, service_cost


def test_fixed_sites_stay_open():
    costs = abs(col([0, 1, 5, 6, 20]) - np.array([0, 6, 19, 40]))
    result = p_median(costs, 2, fixed=[3])
    assert (result.sites.tolist(), result.cost, result.lower_bound) == ([1, 3], 26, None)
    assert result.labels.tolist() == [0] * 5
    assert p_median(costs, 2, fixed={3, 0}, bound=True).lower_bound == 32


def test_unreachable_pairs():
    costs = np.where(line_distances(np.arange(6) // 3), np.inf, line_distances(range(6)))
    result = p_median(costs, 2)
    assert (result.sites.tolist(), result.cost) == ([1, 4], 4)
    with pytest.raises(ValueError, match=r"is infeasible: no choice of 1 .* leaves 3 unserved"):
        p_median(costs, 1)
    assert p_median(costs, 1, [1, 1, 1, 0, 0, 0]).labels.tolist() == [0, 0, 0, -1, -1, -1]
    costs[4] = np.inf
    with pytest.raises(ValueError, match="infeasible: no site can serve client 4"):
        p_median(costs, 6)


def test_too_few_sites_for_the_islands_is_proven():
    costs = np.where(line_distances(np.arange(60) // 6), np.inf, line_distances(range(60)))
    assert p_median(costs, 10).cost == 90
    with pytest.raises(ValueError, match="the problem is infeasible"):
        p_median(costs, 9)


@pytest.mark.parametrize("seed", range(60))
def test_against_every_choice(seed):
    rng = np.random.default_rng(seed)
    clients, sites = rng.integers(1, 40), rng.integers(2, 13)
    p = rng.integers(1, sites + 1)
    costs = np.array(
        rng.random((clients, sites)) * 50, dtype="fd"[seed % 2], order="CF"[seed % 3 % 2]
    )
    costs = np.round(costs) if seed % 4 == 0 else costs
    costs[rng.random(costs.shape) < rng.choice([0, 0.5])] = np.inf
    weights = rng.choice([0, 1, 2.5], clients) + (np.arange(clients) == 0) if seed % 3 else None
    fixed = rng.choice(sites, rng.integers(p), replace=False) if seed % 5 < 2 else []
    exact = costs.astype(float)
    choices = (c for c in itertools.combinations(range(sites), p) if set(fixed) <= set(c))
    optimum = min(service_cost(exact, choice, weights) for choice in choices)
    if np.isinf(optimum):
        with pytest.raises(ValueError, match="infeasible"):
            p_median(costs, p, weights, fixed)
        return
    for effort in ("low", "high"):
        result = p_median(costs, p, weights, fixed, effort, bound=True)
        assert set(fixed) <= set(result.sites)
        assert result.cost == service_cost(exact, result.sites, weights)
        assert best_swap_cost(exact, result.sites, weights, fixed) >= result.cost * (1 - 1e-12)
        assert result.lower_bound <= optimum
    assert result.cost == pytest.approx(optimum, rel=1e-12)


def test_the_bound_covers_sites_that_it_did_not_start_with(rng):
    costs = cdist(rng.random((2500, 2)), rng.random((2000, 2))).astype("f4")
    result = p_median(costs, 2, bound=True)
    assert result.cost * 0.99 < result.lower_bound <= result.cost


def test_threads_and_budget_change_nothing(rng):
    costs = cdist(rng.random((300, 2)), rng.random((120, 2)))
    results = [
        p_median(costs, 15, effort="high", bound=True, **settings)
        for settings in ({"n_threads": 1}, {"n_threads": 4}, {"max_memory": 200_000})
    ]
    assert len({(r.sites.tobytes(), r.cost, r.lower_bound) for r in results}) == 1


@pytest.mark.parametrize("number", [2, 5, 10, 15, 16, 19, 25, 30, 37])
def test_or_library_optima(public_data, number):
    first, *edges = np.loadtxt(public_data / "orlib" / f"pmed{number}.txt", dtype=int)
    graph = np.zeros((first[0], first[0]))
    for i, j, cost in edges:
        graph[i - 1, j - 1] = graph[j - 1, i - 1] = cost
    rows = csv.DictReader((public_data / "orlib" / "optima.csv").read_text().splitlines())
    optimum = {row["instance"]: int(row["optimum"]) for row in rows}[f"pmed{number}"]
    result = p_median(shortest_path(graph), first[2], effort="high", bound=True)
    assert result.cost == optimum
    assert 0.985 * optimum <= result.lower_bound <= optimum


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"p": 5}, "p must be 1 to the number of sites, 4, not 5"),
        ({"p": 0}, "p must be an integer of at least 1"),
        ({"fixed": [0, 1, 2]}, "3 fixed sites, but p is 2"),
        ({"fixed": [1, 1]}, "index 1 is repeated in the fixed sites"),
        ({"fixed": [4]}, "entry 0 of the fixed sites is 4"),
        ({"fixed": [True, False, False, False]}, "fixed must be a list of indices"),
        ({"weights": [1, 1]}, r"weights.shape == \(2,\), expected \(3,\)"),
        ({"weights": [1, -1, 1]}, "row 1 has -1"),
        ({"costs": [[1, 2], [np.nan, 1]]}, "NaN .* at row 1, column 0"),
        ({"costs": [[1, -np.inf], [1, 1]]}, "Negative .* at row 0, column 1"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        p_median(**{"costs": np.ones((3, 4)), "p": 2, **arguments})


@pytest.mark.parametrize("has_gap", [False, True])
@pytest.mark.parametrize("effort", ["low", "medium"])
def test_no_swap_helps_on_a_small_square_matrix(rng, effort, has_gap):
    costs = rng.random((45, 45))
    costs[44, 43] = np.inf if has_gap else 0
    demands = rng.integers(3, size=45)
    demands[44] = 1
    result = p_median(costs, 4, demands, effort=effort, bound=True)

    def cost_of(sites):
        return demands @ costs[:, sites].min(axis=1)

    assert result.cost == pytest.approx(cost_of(result.sites))
    assert result.lower_bound <= result.cost
    for slot in range(4):
        kept = np.delete(result.sites, slot).tolist()
        assert min(cost_of([*kept, site]) for site in range(45)) >= result.cost * (1 - 1e-12)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("bad", [-1, np.nan, -np.inf])
def test_a_bad_cost_is_found_in_any_column(dtype, bad):
    for site in range(37):
        costs = np.ones((3, 37), dtype)
        costs[1, site] = bad
        with pytest.raises(ValueError, match=f"row 1, column {site} "):
            p_median(costs, 2)
