"""What each k-medoids method finds."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import cdist

import nucleate
from nucleate import KMedoids
from oracle import best_swap_cost, fitted_medoids, line_distances, service_cost


def on_matrix(D, k, weights=None, **parameters):
    model = KMedoids(k, metric="precomputed", **{"random_state": 0, **parameters})
    return model.fit(D, sample_weight=weights)


def blobs(rng, n, d, count):
    return rng.normal(size=(n, d)) + rng.uniform(-6, 6, (count, d))[rng.integers(count, size=n)]


def test_random_starts_never_repeat_a_row():
    for seed in range(100):
        model = on_matrix(line_distances(2 ** np.arange(8)), 7, init="random", random_state=seed)
        assert len(set(model.medoid_indices_)) == 7
        assert model.inertia_ == 1


@pytest.mark.parametrize("method", ["swap", "alternate"])
@pytest.mark.parametrize("init", ["random", "build", "k-medoids++"])
def test_coinciding_medoids_keep_their_own_rows(method, init):
    model = on_matrix(line_distances([5, 5, 5, 9, 9]), 3, init=init, method=method, n_init=4)
    assert model.labels_[model.medoid_indices_].tolist() == [0, 1, 2]
    assert model.inertia_ == 0


@pytest.mark.parametrize("order", ["C", "F"])
def test_rows_are_served_from_columns(order):
    D = np.array([[0, 1, 2], [9, 0, 9], [9, 3, 0.0]])
    for matrix, expected in [(D, ([1], 4)), (D.T, ([0], 3))]:
        model = on_matrix(np.array(matrix, order=order), 1)
        assert (model.medoid_indices_.tolist(), model.inertia_) == expected


def test_weights_scale_rows_only():
    model = on_matrix(line_distances([0, 1, 10]), 1, [1, 1, 5])
    assert (model.medoid_indices_.tolist(), model.inertia_) == ([2], 19)


def test_swap_moves_a_medoid_to_another_cluster():
    D = line_distances(np.add.outer([0, 100, 200], [0, 1, 2]).ravel())
    model = on_matrix(D, 3, init=[0, 1, 4])
    assert (set(model.medoid_indices_), model.inertia_, model.method_) == ({1, 4, 7}, 6, "swap")
    assert on_matrix(D, 3, init=[0, 1, 4], method="alternate").inertia_ > 6


@pytest.mark.parametrize("seed", range(30))
def test_no_swap_helps_on_any_matrix(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 60)
    D = rng.random((n, n)) ** rng.choice([1, 30]) if seed % 2 else rng.integers(0, 4, (n, n))
    weights = rng.choice([0, 1, 7.5], n) + (np.arange(n) == 0) if seed % 3 else None
    effort = ["low", "medium", "high"][seed % 3]
    model = on_matrix(D, rng.integers(1, min(n, 8) + 1), weights, effort=effort)
    assert model.inertia_ == service_cost(D, model.medoid_indices_, weights)
    assert best_swap_cost(D, model.medoid_indices_, weights) >= model.inertia_ * (1 - 1e-12)


@pytest.mark.parametrize("rows", [300, 1250])
@pytest.mark.parametrize("values", [3, 40])
def test_no_swap_helps_where_most_distances_tie(rng, rows, values):
    X = rng.integers(values, size=(rows, 3))
    model = KMedoids(4, metric="hamming", random_state=0).fit(X)
    least = best_swap_cost(cdist(X, X, "hamming"), model.medoid_indices_)
    assert least >= model.inertia_ * (1 - 1e-12)


@pytest.mark.parametrize("effort", ["low", "high"])
def test_a_start_that_is_far_worse_leaves_no_trace(rng, effort):
    X = np.concatenate([rng.random((60, 2)) * 1e-9, [[1e30, 0], [0, 1e15]]])
    model = KMedoids(6, init=np.arange(6), effort=effort).fit(X)
    assert {60, 61} < set(model.medoid_indices_)
    assert best_swap_cost(cdist(X, X), model.medoid_indices_) >= model.inertia_ * (1 - 1e-12)


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean", "cityblock", "cosine"])
def test_each_alternation_follows_the_papers_rule(rng, metric):
    X, weights = blobs(rng, 600, 5, 9), rng.random(600)
    D = cdist(X, X, metric)
    start = rng.choice(600, 12, replace=False)
    medoids = start.copy()
    for iteration in range(1, 50):
        previous, labels = medoids.copy(), D[:, medoids].argmin(axis=1)
        for cluster in range(12):
            rows = np.flatnonzero(labels == cluster)
            medoids[cluster] = rows[(weights[rows] @ D[np.ix_(rows, rows)]).argmin()]
        model = KMedoids(12, metric=metric, method="alternate", init=start, max_iter=iteration)
        model.fit(X, sample_weight=weights)
        assert model.medoid_indices_.tolist() == medoids.tolist()
        assert model.labels_.tolist() == D[:, medoids].argmin(axis=1).tolist()
        if (medoids == previous).all():
            break
        assert model.stop_reason_ == "max_iter"
    assert (model.stop_reason_, model.n_iter_) == ("converged", iteration)
    assert iteration > 2


@pytest.mark.parametrize("metric", ["sqeuclidean", "euclidean"])
def test_a_tie_keeps_the_medoid(metric):
    X = np.array([[0.1], [0.7], [1e9 + 0.1], [1e9 + 0.7]])
    for start in ([0, 2], [1, 3]):
        model = KMedoids(2, metric=metric, method="alternate", init=start).fit(X)
        assert model.medoid_indices_.tolist() == start


def test_build_adds_the_best_row_each_time(rng):
    D = rng.random((300, 300))
    expected = []
    for _ in range(12):
        expected.append(min(range(300), key=lambda row: service_cost(D, [*expected, row])))
    assert on_matrix(D, 12, init="build", max_iter=0).medoid_indices_.tolist() == expected


@pytest.mark.parametrize("method", ["swap", "alternate", "narrowed"])
@pytest.mark.parametrize(("d", "k"), [(3, 6), (3, 40), (70, 6), (70, 40)])
def test_only_the_seed_decides_the_result(rng, method, d, k):
    X = (blobs(rng, 2200, d, 20) * 0.85 ** np.arange(d)).astype("f4")
    settings = [{"n_threads": 1}, {"n_threads": 3}, {"max_memory": 3_500_000}, {"max_memory": 6e6}]
    settings += [{"device": f"cpu:{name}"} for name in nucleate.instruction_sets()[1:]]
    fits = [KMedoids(k, method=method, random_state=1, **each).fit(X) for each in settings]
    assert all(fitted_medoids(fit) == fitted_medoids(fits[0]) for fit in fits)
    assert fits[0].method_ == method
    assert fits[0].labels_.tolist() == cdist(X, fits[0].cluster_centers_).argmin(axis=1).tolist()


def test_many_rows_are_narrowed_and_a_far_handful_is_found(rng):
    X = blobs(rng, 150_000, 2, 5)
    X[[7, 70_000, 140_000]] += 1e5
    model = KMedoids(6, random_state=0).fit(X)
    assert model.method_ == "narrowed"
    assert np.bincount(model.labels_)[model.labels_[7]] == 3
    assert model.inertia_ == pytest.approx(math.fsum(cdist(X, model.cluster_centers_).min(axis=1)))


def test_more_effort_and_more_runs_lower_the_loss(rng):
    X = rng.random((800, 2))
    losses = {
        name: np.mean([KMedoids(60, random_state=s, **each).fit(X).inertia_ for s in range(3)])
        for name, each in {
            "alternate": {"method": "alternate"},
            "low": {"effort": "low"},
            "restarts": {"effort": "low", "n_init": 5},
            "high": {"effort": "high"},
        }.items()
    }
    assert losses["alternate"] > losses["low"] > losses["restarts"] > losses["high"]


def test_max_iter_stops_the_swaps(rng):
    X = rng.random((3000, 2))
    losses = []
    for max_iter, reason in [(0, "max_iter"), (1, "max_iter"), (300, "converged")]:
        model = KMedoids(8, init=np.arange(8), max_iter=max_iter).fit(X)
        assert (model.stop_reason_, model.n_iter_ <= max_iter) == (reason, True)
        losses.append(model.inertia_)
    assert losses == sorted(losses, reverse=True)


def test_greedy_seeds_differ_whatever_the_diagonal():
    for seed in range(4):
        model = on_matrix(np.ones((2000, 2000), "f4"), 40, method="alternate", random_state=seed)
        assert len(set(model.medoid_indices_)) == 40


def test_build_still_chooses_well_after_an_outlier(rng):
    X = np.concatenate([rng.random((200, 2)), [[1e9, 0]]])
    D = cdist(X, X, "sqeuclidean")
    *earlier, last = on_matrix(D, 6, init="build", max_iter=0).medoid_indices_
    assert last == min(range(201), key=lambda row: service_cost(D, [*earlier, row]))


@pytest.mark.parametrize("effort", ["low", "high"])
def test_distances_too_small_to_search_are_refused(effort):
    with pytest.raises(ValueError, match="rescale the distances"):
        on_matrix(line_distances(range(9)) * 1e-270, 2, effort=effort)


def test_a_start_in_one_corner_spreads_out():
    model = KMedoids(200, init=np.arange(200), max_memory=4e6).fit(np.arange(3000.0)[:, None])
    assert model.inertia_ < 1.05 * 200 * 56


def test_narrowed_search_counts_all_its_stages_against_max_iter(rng):
    model = KMedoids(8, method="narrowed", max_iter=1, random_state=0).fit(rng.random((3000, 2)))
    assert (model.n_iter_, model.stop_reason_) == (1, "max_iter")


def test_the_engine_and_the_costs_draw_the_same_seeds(rng):
    """The smallest budget leaves no room for the k-means engine."""
    X = rng.random((3000, 200), dtype="f4")
    model = KMedoids(150, metric="sqeuclidean", method="alternate", max_iter=0, random_state=0)
    seeds = [
        model.set_params(max_memory=budget).fit(X).medoid_indices_.tolist()
        for budget in (None, 40e6, 5e6)
    ]
    assert seeds[0] == seeds[1] == seeds[2]
